/* Integer operations that x86-64 lacks at some width, or for vectors. */
#include "backend/x86/legalize/legalizer.h"

static Value promote(const Rewrite *r, Type word)
{
    return build_promoted(r->b, r->value, word);
}

static Value legalize_boolean(const Rewrite *r)
{
    switch (r->inst.op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return NO_VALUE;
    case OP_ADD:
    case OP_SUB: return build_binary(r->b, OP_XOR, r->x, r->y);
    case OP_ABS:
    case OP_POPCOUNT:
    case OP_BITREVERSE:
    case OP_FSHL: return r->x;
    case OP_FSHR: return r->y;
    case OP_CLZ:
    case OP_CTZ: return build_not(r->b, r->x);
    default: return promote(r, TYPE_I32);
    }
}

static Value legalize_division(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode op = r->inst.op;
    if (!is_vector(r->from))
        return r->from == TYPE_I128 ? build_support_call(b, op, TYPE_I128, VALUES(r->x, r->y)) : NO_VALUE;
    if (element_bits(r->from) == 64 || function_has(r->fn, ATTR_STRICT_FP))
        return build_lane_by_lane(r->b, r->value);
    /* A float's quotient of such small integers is never rounded up to the next whole number. */
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    Type real = with_element(r->from, element_bits(r->from) == 32 ? TYPE_F64 : TYPE_F32);
    Value dividend = build_convert(b, is_signed ? OP_SITOFP : OP_UITOFP, real, r->x);
    Value exact = build_binary(b, OP_FDIV, dividend, build_convert(b, is_signed ? OP_SITOFP : OP_UITOFP, real, r->y));
    Value quotient = build_convert(b, is_signed ? OP_FPTOSI : OP_FPTOUI, r->from, exact);
    return op == OP_SDIV || op == OP_UDIV ? quotient
                                          : build_binary(b, OP_SUB, r->x, build_binary(b, OP_MUL, quotient, r->y));
}

/* There are no shifts of bytes. One of words serves, once the bits that cross between bytes are cleared. */
static Value shift_bytes_in_pairs(const Rewrite *r)
{
    Builder *b = r->b;
    int64_t count = (int64_t)(immediate_of(r->fn, r->y) % 8);
    if (r->inst.op == OP_SHL && count == 1)
        return build_binary(b, OP_ADD, r->x, r->x);
    Value words = build_convert(b, OP_BITCAST, vector_type(TYPE_I16, type_lanes(r->from) / 2), r->x);
    Value shifted = build_convert(b, OP_BITCAST, r->from, build_binary_const(b, r->inst.op, words, count));
    return build_binary_const(b, OP_AND, shifted, r->inst.op == OP_SHL ? UINT8_MAX << count : UINT8_MAX >> count);
}

static Value legalize_vector_shift(const Rewrite *r)
{
    uint32_t bits = element_bits(r->from);
    bool is_uniform = x86_is_uniform(r->fn, r->y);
    if (!is_uniform && r->level == CPU_BASELINE)
        return build_lane_by_lane(r->b, r->value);
    if (bits == 8 && r->inst.op != OP_ASHR && is_const(r->fn, r->y) && type_lanes(r->from) % 4 == 0)
        return shift_bytes_in_pairs(r);
    if (bits == 8 || (bits == 16 && !is_uniform && r->level < CPU_AVX512))
        return promote(r, integer_type(2 * bits));
    if (bits < 64 || r->inst.op != OP_ASHR || r->level == CPU_AVX512)
        return NO_VALUE;
    uint64_t top = (uint64_t)1 << 63;
    Value sign = is_const(r->fn, r->y) ? const_bits(r->fn, r->from, top >> immediate_of(r->fn, r->y) % 64)
                                       : build_binary(r->b, OP_LSHR, const_bits(r->fn, r->from, top), r->y);
    return build_binary(r->b, OP_SUB, build_binary(r->b, OP_XOR, build_binary(r->b, OP_LSHR, r->x, r->y), sign), sign);
}

static bool has_vector_row(const Rewrite *r, X86Opcode for_bytes)
{
    return x86_has_row(r->features, for_bytes + log2_floor(element_bits(r->from) / 8));
}

/* Of the operations that `build_expanded` knows. */
static bool has_vector_instruction(const Rewrite *r)
{
    uint32_t bits = element_bits(r->from);
    switch (r->inst.op) {
    case OP_SMULH: return bits == 32 && r->level > CPU_BASELINE;
    case OP_UMULH: return bits == 32;
    case OP_FSHL:
    case OP_FSHR: return r->x == r->y && bits >= 32 && r->level == CPU_AVX512;
    case OP_SMIN: return has_vector_row(r, X86_PMINSB);
    case OP_SMAX: return has_vector_row(r, X86_PMAXSB);
    case OP_UMIN: return has_vector_row(r, X86_PMINUB);
    case OP_UMAX: return has_vector_row(r, X86_PMAXUB);
    case OP_ABS: return has_vector_row(r, X86_PABSB);
    case OP_POPCOUNT: return bits == 64 && r->level > CPU_BASELINE;
    case OP_CLZ: return bits >= 32 && r->level == CPU_AVX512;
    default: return false;
    }
}

static bool has_scalar_instruction(const Rewrite *r)
{
    uint32_t bits = element_bits(r->from);
    if (bits > 64)
        return false;
    switch (r->inst.op) {
    case OP_FSHL:
    case OP_FSHR: return r->x == r->y || bits >= 32;
    case OP_POPCOUNT: return bits >= 32 && x86_has_row(r->features, X86_POPCNT);
    case OP_CLZ:
    case OP_CTZ: return bits >= 32;
    case OP_BITREVERSE: return false;
    case OP_BSWAP:
    case OP_SMUL_OVERFLOWS:
    case OP_UMUL_OVERFLOWS: return bits > 8;
    default: return true;
    }
}

static Value legalize_rare_operation(const Rewrite *r)
{
    Opcode op = r->inst.op;
    uint32_t bits = element_bits(r->from);
    if (is_vector(r->from) ? has_vector_instruction(r) : has_scalar_instruction(r))
        return NO_VALUE;
    if ((op == OP_SMULH || op == OP_UMULH) && bits < 64)
        return promote(r, integer_type(2 * bits));
    bool counts_bits = op == OP_POPCOUNT || op == OP_CLZ || op == OP_CTZ;
    if (counts_bits && !is_vector(r->from) && bits < 32)
        return promote(r, TYPE_I32);
    return build_expanded(r->b, r->value);
}

Value x86_legalize_integer(const Rewrite *r)
{
    Opcode op = r->inst.op;
    uint32_t lane_bits = is_vector(r->from) ? element_bits(r->from) : 0;
    if (type_kind(r->from) == TYPE_I1)
        return legalize_boolean(r);
    if (op == OP_ADD || op == OP_SUB || opcode_has(op, TRAIT_BITWISE))
        return NO_VALUE;
    if (op == OP_MUL)
        return lane_bits == 8 ? promote(r, TYPE_I16) : NO_VALUE;
    if (op == OP_ICMP)
        return lane_bits == 64 && r->level == CPU_BASELINE ? build_lane_by_lane(r->b, r->value) : NO_VALUE;
    if (opcode_has(op, TRAIT_DIVISION))
        return legalize_division(r);
    if (opcode_has(op, TRAIT_SHIFT))
        return lane_bits ? legalize_vector_shift(r) : NO_VALUE;
    return legalize_rare_operation(r);
}
