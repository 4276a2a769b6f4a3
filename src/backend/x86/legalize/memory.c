/* Memory operations without an instruction: long copies, some atomics, and vector accesses done lane by lane. */
#include "backend/x86/legalize/legalizer.h"

static Value legalize_block_operation(const Rewrite *r)
{
    Opcode op = r->inst.op;
    uint64_t limit = op == OP_MEMMOVE ? X86_INLINE_MOVE_LIMIT : X86_INLINE_COPY_LIMIT;
    if (is_const(r->fn, r->z) && immediate_of(r->fn, r->z) <= limit && (op != OP_MEMSET || is_const(r->fn, r->y)))
        return NO_VALUE;
    Value second = op == OP_MEMSET ? build_resized_elements(r->b, TYPE_I32, r->y, false) : r->y;
    return build_call_named(r->b,
                            op == OP_MEMSET   ? "memset"
                            : op == OP_MEMCPY ? "memcpy"
                                              : "memmove",
                            TYPE_PTR, VALUES(r->x, second, r->z));
}

/* ---- Atomics ---- */

static Value legalize_atomic_update(const Rewrite *r)
{
    AtomicOperation operation = r->inst.access.operation;
    Type type = r->inst.type;
    bool is_word = (is_integer(type) || is_pointer(type)) && !is_vector(type) && type != TYPE_I128;
    if (is_word && (operation == ATOMIC_XCHG || operation == ATOMIC_ADD || operation == ATOMIC_SUB))
        return NO_VALUE;
    bool has_instruction = operation == ATOMIC_AND || operation == ATOMIC_OR || operation == ATOMIC_XOR;
    return is_word && has_instruction && r->is_unused ? NO_VALUE : build_atomic_loop(r->b, r->value, TYPE_I8);
}

static Value legalize_atomic_access(const Rewrite *r)
{
    Builder *b = r->b;
    bool loads = r->inst.op == OP_LOAD;
    Type type = loads ? r->inst.type : type_of(r->fn, r->y), integer = integer_type(type_bits(type));
    if (integer == TYPE_I128 && loads) {
        Value zero = const_bits(r->fn, integer, 0);
        return build_reinterpret(b, type,
                                 build_memory(b, OP_CMPXCHG, integer, r->inst.access, VALUES(r->x, zero, zero)));
    }
    if (integer == TYPE_I128)
        return build_atomic_loop(b, r->value, TYPE_I8);
    if (loads || (!is_float(type) && !is_vector(type)))
        return NO_VALUE;
    return build_store(b, r->x, build_reinterpret(b, integer, r->y), r->inst.access);
}

/* ---- Vectors ---- */

/* A disabled lane goes to a spare slot, which is cheaper than a branch that is hard to predict. */
static Value access_each_lane(const Rewrite *r, VectorAccess access)
{
    Builder *b = r->b;
    Type element = element_type(access.type);
    Access each = {.is_volatile = r->inst.access.is_volatile};
    bool is_masked = access.mask && !const_equals(r->fn, access.mask, 1);
    Value spare = is_masked ? add_slot(r->fn, type_size(element), 8) : NO_VALUE;
    Value bits = NO_VALUE, result = const_bits(r->fn, access.type, 0);
    if (is_masked && !access.stored)
        build_store(b, spare, const_bits(r->fn, element, 0), each);
    if (is_masked && is_power_of_two(type_lanes(access.type)) && type_lanes(access.type) >= 8 &&
        type_lanes(access.type) <= 64)
        bits = build_convert(b, OP_BITCAST, integer_type(type_lanes(access.type)), access.mask);
    for (uint32_t lane = 0; lane < type_lanes(access.type); lane++) {
        Value address = build_lane_address(b, &access, lane);
        if (is_masked) {
            Value is_enabled =
                bits ? build_compare_const(b, ICMP_NE,
                                           build_binary_const(b, OP_AND, bits, (int64_t)((uint64_t)1 << lane)), 0)
                     : build_extract(b, access.mask, lane);
            address = build_select(b, is_enabled, address, spare);
        }
        result = access.stored ? build_store(b, address, build_extract(b, access.stored, lane), each)
                               : build_insert(b, result, build_load(b, element, address, each), lane);
    }
    return result;
}

static Value legalize_vector_access(const Rewrite *r, VectorAccess access)
{
    uint32_t lanes = type_lanes(access.type), bits = element_bits(access.type);
    bool is_legal = is_power_of_two(lanes);
    if (access.indices)
        is_legal &= (bits == 32 || bits == 64) && lanes >= 4 && r->inst.access.operation <= 3 &&
                    r->level >= (access.stored ? CPU_AVX512 : CPU_AVX2);
    else if (access.mask)
        is_legal &=
            bits <= 64 && (r->level == CPU_AVX512 || (r->level == CPU_AVX2 && bits >= 32 && lanes * bits >= 128));
    return is_legal ? NO_VALUE : access_each_lane(r, access);
}

Value x86_legalize_memory(const Rewrite *r)
{
    switch (r->inst.op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER:
        return r->inst.access.ordering ? legalize_atomic_access(r)
                                       : legalize_vector_access(r, vector_access_of(r->fn, r->value));
    case OP_ATOMIC_RMW: return legalize_atomic_update(r);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return legalize_block_operation(r);
    default: return NO_VALUE;
    }
}
