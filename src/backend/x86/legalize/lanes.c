/* Reductions, and the moving of lanes into, out of and within masks. */
#include "backend/x86/legalize/legalizer.h"

static bool is_mask_type(Type type)
{
    return is_vector(type) && type_kind(type) == TYPE_I1;
}

static Value mask_as_integers(const Rewrite *r, Value mask)
{
    return build_resized_elements(r->b, type_lanes(r->from) > 32 ? TYPE_I8 : TYPE_I32, mask, true);
}

static Value reduce_by_halves(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode combine = r->inst.detail;
    Value x = r->x;
    uint32_t lanes = type_lanes(r->from);
    for (; lanes % 2 == 0 && lanes > 2; lanes /= 2) {
        int32_t order[MAX_LANES];
        for (uint32_t i = 0; i < lanes; i++)
            order[i] = (int32_t)i;
        Value low = build_shuffle(b, x, x, lanes / 2, order);
        x = build_binary_flagged(b, combine, r->inst.flags, low, build_shuffle(b, x, x, lanes / 2, order + lanes / 2));
    }
    Value result = build_extract(b, x, 0);
    for (uint32_t lane = 1; lane < lanes; lane++)
        result = build_binary_flagged(b, combine, r->inst.flags, result, build_extract(b, x, lane));
    return result;
}

static Value legalize_mask_reduction(const Rewrite *r)
{
    Opcode combine = r->inst.detail;
    if (combine == OP_AND || combine == OP_OR)
        return NO_VALUE;
    if (combine == OP_ADD || combine == OP_XOR)
        return build_resize(r->b, TYPE_I1, build_reduce(r->b, OP_XOR, mask_as_integers(r, r->x)), false);
    return build_reduce(r->b, combine == OP_UMAX || combine == OP_SMIN ? OP_OR : OP_AND, r->x);
}

static Value spread_bits(const Rewrite *r)
{
    uint32_t lanes = type_lanes(r->inst.type);
    Type element = lanes <= 32 ? TYPE_I32 : TYPE_I64;
    uint64_t bits[64];
    for (uint32_t lane = 0; lane < lanes; lane++)
        bits[lane] = (uint64_t)1 << lane;
    Value each = const_from_lanes(r->fn, vector_type(element, lanes), bits);
    Value all = build_splat(r->b, lanes, build_resize(r->b, element, r->x, false));
    return build_compare(r->b, ICMP_EQ, build_binary(r->b, OP_AND, all, each), each);
}

static Value legalize_mask_bitcast(const Rewrite *r)
{
    Type integer = integer_type(type_bits(r->from));
    if (type_bits(r->from) > 64)
        return NO_VALUE; /* selection reports it */
    if (r->from != integer && r->inst.type != integer)
        return build_convert(r->b, OP_BITCAST, r->inst.type, build_convert(r->b, OP_BITCAST, integer, r->x));
    return r->from == integer && r->level < CPU_AVX512 ? spread_bits(r) : NO_VALUE;
}

/* Does the operation on integers of all ones or all zeros. */
static Value move_mask_lanes(const Rewrite *r)
{
    Builder *b = r->b;
    Value x = mask_as_integers(r, r->x);
    Inst inst = {.op = r->inst.op, .type = with_element(r->inst.type, type_of(r->fn, x))};
    Value result = inst.op == OP_EXTRACT ? build_inst(b, inst, VALUES(x, r->y))
                                         : build_inst(b, inst, VALUES(x, mask_as_integers(r, r->y), r->z));
    return build_compare_const(b, ICMP_SLT, result, 0);
}

Value x86_legalize_lanes(const Rewrite *r)
{
    Builder *b = r->b;
    bool takes_mask = is_mask_type(r->from);
    switch (r->inst.op) {
    case OP_REDUCE: return takes_mask ? legalize_mask_reduction(r) : reduce_by_halves(r);
    case OP_BITCAST: return takes_mask || is_mask_type(r->inst.type) ? legalize_mask_bitcast(r) : NO_VALUE;
    case OP_EXTRACT: return takes_mask && type_lanes(r->from) > 64 ? move_mask_lanes(r) : NO_VALUE;
    case OP_INSERT:
    case OP_SHUFFLE: return takes_mask ? move_mask_lanes(r) : NO_VALUE;
    case OP_SELECT: {
        if (!takes_mask || !is_mask_type(r->inst.type))
            return NO_VALUE;
        if (const_equals(r->fn, r->z, 0) || const_equals(r->fn, r->y, 1))
            return const_equals(r->fn, r->z, 0) ? build_binary(b, OP_AND, r->x, r->y)
                                                : build_binary(b, OP_OR, r->x, r->z);
        Value chosen = build_binary(b, OP_AND, r->x, r->y);
        return build_binary(b, OP_OR, chosen, build_binary(b, OP_AND, build_not(b, r->x), r->z));
    }
    default: return NO_VALUE;
    }
}
