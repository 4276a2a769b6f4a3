/* Integer operations that x86-64 lacks at some width, or for vectors. */
#include "backend/x86/legalize/legalizer.h"

static Value with_constant(const Rewrite *r, Opcode op, Value x, int64_t y)
{
    return build_binary_const(r->b, op, x, y);
}

static Value with_byte_pattern(const Rewrite *r, Opcode op, Value x, uint8_t byte)
{
    return build_binary(r->b, op, x, const_bits(r->fn, r->from, byte * (UINT64_MAX / UINT8_MAX)));
}

static Value half_of(const Rewrite *r, Value x, bool is_high)
{
    return build_resize(r->b, TYPE_I64, is_high ? with_constant(r, OP_LSHR, x, 64) : x, false);
}

static Value widened(const Rewrite *r, Value x)
{
    return build_resize(r->b, TYPE_I128, x, false);
}

static bool is_signed_operation(const Rewrite *r)
{
    Opcode op = r->inst.op;
    return op == OP_SDIV || op == OP_SREM || op == OP_ASHR || op == OP_SMULH || op == OP_SMIN || op == OP_SMAX ||
           op == OP_SMUL_OVERFLOWS || op == OP_ICMP;
}

/* Computes in a wider element. */
static Value promote(const Rewrite *r, Type element)
{
    Value operands[] = {r->x, r->y, r->z};
    uint32_t count = operand_count(r->fn, r->value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = x86_resize(r->b, element, operands[i], is_signed_operation(r));
    Inst wide = {.op = r->inst.op,
                 .type = with_element(r->from, r->inst.op == OP_ICMP ? TYPE_I1 : element),
                 .detail = r->inst.detail};
    return build_resize(r->b, r->inst.type, build_inst(r->b, wide, (ValueList){operands, count}), false);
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

/* ---- Multiplication and division ---- */

static Value legalize_division(const Rewrite *r)
{
    static const char *const helpers[] = {
        [OP_SDIV] = "__divti3", [OP_UDIV] = "__udivti3", [OP_SREM] = "__modti3", [OP_UREM] = "__umodti3"};
    Builder *b = r->b;
    Opcode op = r->inst.op;
    if (!is_vector(r->from))
        return r->from == TYPE_I128 ? build_call_named(b, helpers[op], TYPE_I128, VALUES(r->x, r->y)) : NO_VALUE;
    if (element_bits(r->from) == 64 || function_has(r->fn, ATTR_STRICT_FP))
        return build_lane_by_lane(r->b, r->value);
    /* A float's quotient of such small integers is never rounded up to the next whole number. */
    bool is_signed = is_signed_operation(r);
    Type real = with_element(r->from, element_bits(r->from) == 32 ? TYPE_F64 : TYPE_F32);
    Value dividend = build_convert(b, is_signed ? OP_SITOFP : OP_UITOFP, real, r->x);
    Value exact = build_binary(b, OP_FDIV, dividend, build_convert(b, is_signed ? OP_SITOFP : OP_UITOFP, real, r->y));
    Value quotient = build_convert(b, is_signed ? OP_FPTOSI : OP_FPTOUI, r->from, exact);
    return op == OP_SDIV || op == OP_UDIV ? quotient
                                          : build_binary(b, OP_SUB, r->x, build_binary(b, OP_MUL, quotient, r->y));
}

static Value double_width_product(const Rewrite *r)
{
    Type wide = integer_type(2 * element_bits(r->from));
    Value x = x86_resize(r->b, wide, r->x, is_signed_operation(r));
    return build_binary(r->b, OP_MUL, x, x86_resize(r->b, wide, r->y, is_signed_operation(r)));
}

/* From the four products of half-width digits. */
static Value long_high_product(const Rewrite *r)
{
    Builder *b = r->b;
    int64_t half = element_bits(r->from) / 2;
    Value digit = const_bits(r->fn, r->from, low_bits_mask((uint32_t)half));
    Value x0 = build_binary(b, OP_AND, r->x, digit), x1 = with_constant(r, OP_LSHR, r->x, half);
    Value y0 = build_binary(b, OP_AND, r->y, digit), y1 = with_constant(r, OP_LSHR, r->y, half);
    Value carry = with_constant(r, OP_LSHR, build_binary(b, OP_MUL, x0, y0), half);
    Value first = build_binary(b, OP_ADD, build_binary(b, OP_MUL, x1, y0), carry);
    Value first_low = build_binary(b, OP_AND, first, digit);
    Value second = build_binary(b, OP_ADD, build_binary(b, OP_MUL, x0, y1), first_low);
    Value high = build_binary(b, OP_MUL, x1, y1);
    high = build_binary(b, OP_ADD, high, with_constant(r, OP_LSHR, first, half));
    high = build_binary(b, OP_ADD, high, with_constant(r, OP_LSHR, second, half));
    for (uint32_t side = 0; side < 2 && r->inst.op == OP_SMULH; side++) {
        Value sign = with_constant(r, OP_ASHR, side ? r->x : r->y, 2 * half - 1);
        high = build_binary(b, OP_SUB, high, build_binary(b, OP_AND, sign, side ? r->y : r->x));
    }
    return high;
}

static Value legalize_high_product(const Rewrite *r)
{
    if (!is_vector(r->from) && r->from != TYPE_I128)
        return NO_VALUE;
    if (element_bits(r->from) >= 64)
        return long_high_product(r);
    if (element_bits(r->from) == 32 && (r->level > CPU_BASELINE || r->inst.op == OP_UMULH))
        return NO_VALUE;
    return build_resize(r->b, r->from, with_constant(r, OP_LSHR, double_width_product(r), element_bits(r->from)),
                        false);
}

static Value legalize_overflow(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode op = r->inst.op;
    if (!is_vector(r->from) && r->from != TYPE_I128 && (r->from != TYPE_I8 || op < OP_SMUL_OVERFLOWS))
        return NO_VALUE;
    if (op == OP_USUB_OVERFLOWS)
        return build_compare(b, ICMP_ULT, r->x, r->y);
    Value result = build_binary(b,
                                op >= OP_SMUL_OVERFLOWS   ? OP_MUL
                                : op == OP_SSUB_OVERFLOWS ? OP_SUB
                                                          : OP_ADD,
                                r->x, r->y);
    if (op == OP_UADD_OVERFLOWS)
        return build_compare(b, ICMP_ULT, result, r->x);
    if (op < OP_SMUL_OVERFLOWS) {
        Value left_sign = build_binary(b, OP_XOR, r->x, result);
        Value other = build_binary(b, OP_XOR, r->y, op == OP_SADD_OVERFLOWS ? result : r->x);
        return build_compare_const(b, ICMP_SLT, build_binary(b, OP_AND, left_sign, other), 0);
    }
    Value high = build_binary(b, op == OP_SMUL_OVERFLOWS ? OP_SMULH : OP_UMULH, r->x, r->y);
    if (op == OP_UMUL_OVERFLOWS)
        return build_compare_const(b, ICMP_NE, high, 0);
    return build_compare(b, ICMP_NE, high, with_constant(r, OP_ASHR, result, element_bits(r->from) - 1));
}

/* ---- Shifts ---- */

static Value legalize_vector_shift(const Rewrite *r)
{
    uint32_t bits = element_bits(r->from);
    bool is_uniform = x86_is_uniform(r->fn, r->y);
    if (!is_uniform && r->level == CPU_BASELINE)
        return build_lane_by_lane(r->b, r->value);
    if (bits == 8 || (bits == 16 && !is_uniform && r->level < CPU_AVX512))
        return promote(r, integer_type(2 * bits));
    if (bits < 64 || r->inst.op != OP_ASHR || r->level == CPU_AVX512)
        return NO_VALUE;
    uint64_t top = (uint64_t)1 << 63;
    Value sign = is_const(r->fn, r->y) ? const_bits(r->fn, r->from, top >> immediate_of(r->fn, r->y) % 64)
                                       : build_binary(r->b, OP_LSHR, const_bits(r->fn, r->from, top), r->y);
    return build_binary(r->b, OP_SUB, build_binary(r->b, OP_XOR, build_binary(r->b, OP_LSHR, r->x, r->y), sign), sign);
}

/* `count` modulo the width; or, with `complements`, what is left of the width less one. */
static Value reduced_count(const Rewrite *r, Value count, bool complements)
{
    Builder *b = r->b;
    if (op_of(r->fn, count) == OP_SPLAT)
        return build_splat(b, type_lanes(r->from), reduced_count(r, operand(r->fn, count, 0), complements));
    return with_constant(r, OP_AND, complements ? build_not(b, count) : count, element_bits(r->from) - 1);
}

static Value legalize_funnel_shift(const Rewrite *r)
{
    Builder *b = r->b;
    uint32_t bits = element_bits(r->from);
    bool is_left = r->inst.op == OP_FSHL, rotates = r->x == r->y;
    if (is_vector(r->from) ? rotates && bits >= 32 && r->level == CPU_AVX512 : bits <= 64 && (rotates || bits >= 32))
        return NO_VALUE;
    if (is_const(r->fn, r->z)) {
        uint32_t count = immediate_of(r->fn, r->z) % bits, left = is_left ? count : bits - count;
        if (!count)
            return is_left ? r->x : r->y;
        Value high = with_constant(r, OP_SHL, r->x, left);
        return build_binary(b, OP_OR, high, with_constant(r, OP_LSHR, r->y, bits - left));
    }
    Value high = is_left ? r->x : with_constant(r, OP_SHL, r->x, 1),
          low = is_left ? with_constant(r, OP_LSHR, r->y, 1) : r->y;
    high = build_binary(b, OP_SHL, high, reduced_count(r, r->z, !is_left));
    return build_binary(b, OP_OR, high, build_binary(b, OP_LSHR, low, reduced_count(r, r->z, is_left)));
}

/* ---- Bits ---- */

static Value count_ones_in_parallel(const Rewrite *r)
{
    Builder *b = r->b;
    uint32_t bits = element_bits(r->from);
    Value x = build_binary(b, OP_SUB, r->x, with_byte_pattern(r, OP_AND, with_constant(r, OP_LSHR, r->x, 1), 0x55));
    Value pairs = with_byte_pattern(r, OP_AND, x, 0x33);
    x = build_binary(b, OP_ADD, pairs, with_byte_pattern(r, OP_AND, with_constant(r, OP_LSHR, x, 2), 0x33));
    x = with_byte_pattern(r, OP_AND, build_binary(b, OP_ADD, x, with_constant(r, OP_LSHR, x, 4)), 0x0f);
    return bits == 8 ? x : with_constant(r, OP_LSHR, with_byte_pattern(r, OP_MUL, x, 1), bits - 8);
}

static Value count_in_halves(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode op = r->inst.op;
    Value first = half_of(r, r->x, op == OP_CLZ), first_count = build_unary(b, op, first);
    Value total = build_binary(b, OP_ADD, first_count, build_unary(b, op, half_of(r, r->x, op != OP_CLZ)));
    return widened(
        r, op == OP_POPCOUNT ? total : build_select(b, build_compare_const(b, ICMP_EQ, first, 0), total, first_count));
}

static Value legalize_bit_count(const Rewrite *r)
{
    Builder *b = r->b;
    Opcode op = r->inst.op;
    uint32_t bits = element_bits(r->from);
    if (bits == 128)
        return count_in_halves(r);
    if (!is_vector(r->from) && bits < 32) {
        Value wide = build_resize(b, TYPE_I32, r->x, false);
        Value count = build_unary(b, op, op == OP_CTZ ? with_constant(r, OP_OR, wide, 1 << bits) : wide);
        return build_resize(b, r->from, op == OP_CLZ ? with_constant(r, OP_SUB, count, 32 - bits) : count, false);
    }
    if (op == OP_POPCOUNT) {
        bool has_instruction =
            is_vector(r->from) ? bits == 64 && r->level > CPU_BASELINE : x86_has_row(r->features, X86_POPCNT);
        return has_instruction ? NO_VALUE : count_ones_in_parallel(r);
    }
    if (!is_vector(r->from) || (op == OP_CLZ && bits >= 32 && r->level == CPU_AVX512))
        return NO_VALUE;
    Value x = r->x;
    for (uint32_t shift = 1; op == OP_CLZ && shift < bits; shift *= 2)
        x = build_binary(b, OP_OR, x, with_constant(r, OP_LSHR, x, shift));
    Value zeros = build_not(b, x);
    return build_unary(b, OP_POPCOUNT,
                       op == OP_CLZ ? zeros : build_binary(b, OP_AND, zeros, with_constant(r, OP_ADD, x, -1)));
}

/* Exchanges neighbouring groups of `from` bits, then of twice as many, and so on below `to`. */
static Value exchange_groups(const Rewrite *r, Value x, uint32_t from, uint32_t to)
{
    for (uint32_t group = from; group < to; group *= 2) {
        Value lower = const_bits(r->fn, r->from, UINT64_MAX / (((uint64_t)1 << group) + 1));
        Value up = with_constant(r, OP_SHL, build_binary(r->b, OP_AND, x, lower), group);
        x = build_binary(r->b, OP_OR, up, build_binary(r->b, OP_AND, with_constant(r, OP_LSHR, x, group), lower));
    }
    return x;
}

static Value legalize_reversal(const Rewrite *r)
{
    Builder *b = r->b;
    uint32_t bits = element_bits(r->from);
    if (bits == 128) {
        Value high = with_constant(r, OP_SHL, widened(r, build_unary(b, r->inst.op, half_of(r, r->x, false))), 64);
        return build_binary(b, OP_OR, high, widened(r, build_unary(b, r->inst.op, half_of(r, r->x, true))));
    }
    if (r->inst.op == OP_BITREVERSE)
        return exchange_groups(r, build_unary(b, OP_BSWAP, r->x), 1, 8);
    return is_vector(r->from) || bits == 8 ? exchange_groups(r, r->x, 8, bits) : NO_VALUE;
}

static Value legalize_extreme(const Rewrite *r)
{
    static const struct {
        Predicate keeps_first;
        X86Opcode family;
    } extremes[] = {[OP_SMIN] = {ICMP_SLT, X86_PMINSB},
                    [OP_SMAX] = {ICMP_SGT, X86_PMAXSB},
                    [OP_UMIN] = {ICMP_ULT, X86_PMINUB},
                    [OP_UMAX] = {ICMP_UGT, X86_PMAXUB},
                    [OP_ABS] = {ICMP_SGT, X86_PABSB}};
    Opcode op = r->inst.op;
    if (is_vector(r->from) ? x86_has_row(r->features, extremes[op].family + log2_floor(element_bits(r->from) / 8))
                           : r->from != TYPE_I128)
        return NO_VALUE;
    Value other = op == OP_ABS ? build_negate(r->b, r->x) : r->y;
    return build_select(r->b, build_compare(r->b, extremes[op].keeps_first, r->x, other), r->x, other);
}

Value x86_legalize_integer(const Rewrite *r)
{
    if (type_kind(r->from) == TYPE_I1)
        return legalize_boolean(r);
    bool has_lanes = is_vector(r->from);
    switch (r->inst.op) {
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return NO_VALUE;
    case OP_MUL: return has_lanes && element_bits(r->from) == 8 ? promote(r, TYPE_I16) : NO_VALUE;
    case OP_ICMP:
        return has_lanes && element_bits(r->from) == 64 && r->level == CPU_BASELINE ? build_lane_by_lane(r->b, r->value)
                                                                                    : NO_VALUE;
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return legalize_division(r);
    case OP_SMULH:
    case OP_UMULH: return legalize_high_product(r);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return has_lanes ? legalize_vector_shift(r) : NO_VALUE;
    case OP_FSHL:
    case OP_FSHR: return legalize_funnel_shift(r);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS: return legalize_extreme(r);
    case OP_POPCOUNT:
    case OP_CLZ:
    case OP_CTZ: return legalize_bit_count(r);
    case OP_BSWAP:
    case OP_BITREVERSE: return legalize_reversal(r);
    default: return legalize_overflow(r);
    }
}
