/* The rarer integer operations, from additions, products, shifts and comparisons. */
#include "backend/legalize/rules.h"

#include <assert.h>

static uint32_t bits_in(const Builder *b, Value x)
{
    return element_bits(type_of(b->fn, x));
}

static Value shifted_down(Builder *b, Value x, uint32_t count)
{
    return build_binary_const(b, OP_LSHR, x, count);
}

static Value sign_of(Builder *b, Value x)
{
    return build_binary_const(b, OP_ASHR, x, bits_in(b, x) - 1);
}

/* ---- Arithmetic ---- */

static Value expand_overflow(Builder *b, Opcode op, Value x, Value y)
{
    if (op == OP_USUB_OVERFLOWS)
        return build_compare(b, ICMP_ULT, x, y);
    if (op == OP_UMUL_OVERFLOWS)
        return build_compare_const(b, ICMP_NE, build_binary(b, OP_UMULH, x, y), 0);
    Value wrapped = build_binary(b, overflow_tested_operation(op), x, y);
    if (op == OP_UADD_OVERFLOWS)
        return build_compare(b, ICMP_ULT, wrapped, x);
    if (op == OP_SMUL_OVERFLOWS) {
        Value sign = sign_of(b, wrapped);
        return build_compare(b, ICMP_NE, build_binary(b, OP_SMULH, x, y), sign);
    }
    /* Where a comparison takes several instructions, the sign bits are combined first. */
    if (is_vector(type_of(b->fn, x)) || bits_in(b, x) > 64) {
        Value changed_sign = build_binary(b, OP_XOR, x, wrapped);
        Value may_overflow = build_binary(b, OP_XOR, y, op == OP_SADD_OVERFLOWS ? wrapped : x);
        return build_compare_const(b, ICMP_SLT, build_binary(b, OP_AND, changed_sign, may_overflow), 0);
    }
    Value went_down = build_compare(b, op == OP_SADD_OVERFLOWS ? ICMP_SLT : ICMP_SGT, wrapped, x);
    return build_binary(b, OP_XOR, went_down, build_compare_const(b, ICMP_SLT, y, 0));
}

/* From the four products of half-width digits. */
static Value expand_high_product(Builder *b, bool is_signed, Value x, Value y)
{
    uint32_t half = bits_in(b, x) / 2;
    Value digit = const_bits(b->fn, type_of(b->fn, x), low_bits_mask(half));
    Value x0 = build_binary(b, OP_AND, x, digit), x1 = shifted_down(b, x, half);
    Value y0 = build_binary(b, OP_AND, y, digit), y1 = shifted_down(b, y, half);
    Value carry = shifted_down(b, build_binary(b, OP_MUL, x0, y0), half);
    Value first = build_binary(b, OP_ADD, build_binary(b, OP_MUL, x1, y0), carry);
    Value first_low = build_binary(b, OP_AND, first, digit);
    Value second = build_binary(b, OP_ADD, build_binary(b, OP_MUL, x0, y1), first_low);
    Value high = build_binary(b, OP_MUL, x1, y1);
    high = build_binary(b, OP_ADD, high, shifted_down(b, first, half));
    high = build_binary(b, OP_ADD, high, shifted_down(b, second, half));
    if (!is_signed)
        return high;
    high = build_binary(b, OP_SUB, high, build_binary(b, OP_AND, sign_of(b, y), x));
    return build_binary(b, OP_SUB, high, build_binary(b, OP_AND, sign_of(b, x), y));
}

/* Vectors compare more cheaply by a strict order. */
static Value expand_min_max(Builder *b, Opcode op, Value x, Value y)
{
    Predicate strict = predicate_negated(predicate_swapped(min_max_predicate(op)));
    return build_select(b, build_compare(b, strict, x, y), x, y);
}

static Value expand_magnitude(Builder *b, Value x)
{
    Value negated = build_negate(b, x);
    return build_select(b, build_compare(b, ICMP_SGT, x, negated), x, negated);
}

/* ---- Shifts ---- */

/* A splat stays one, since shifting all lanes alike is cheaper. */
static Value adjust_count(Builder *b, Opcode op, Value count, uint32_t mask)
{
    if (op_of(b->fn, count) != OP_SPLAT)
        return build_binary_const(b, op, count, mask);
    return build_splat(b, type_lanes(type_of(b->fn, count)), adjust_count(b, op, operand(b->fn, count, 0), mask));
}

/* The far word moves in two steps, so that a count of zero takes nothing from it. */
static Value expand_funnel_shift(Builder *b, bool is_left, Value high, Value low, Value count)
{
    uint32_t bits = bits_in(b, high);
    Opcode toward = is_left ? OP_SHL : OP_LSHR, back = is_left ? OP_LSHR : OP_SHL;
    Value near = is_left ? high : low, far = is_left ? low : high;
    if (is_const(b->fn, count)) {
        uint32_t shift = immediate_of(b->fn, count) % bits;
        if (!shift)
            return near;
        near = build_binary_const(b, toward, near, shift);
        return build_binary(b, OP_OR, near, build_binary_const(b, back, far, bits - shift));
    }
    count = adjust_count(b, OP_AND, count, bits - 1);
    near = build_binary(b, toward, near, count);
    far = build_binary_const(b, back, far, 1);
    return build_binary(b, OP_OR, near, build_binary(b, back, far, adjust_count(b, OP_XOR, count, bits - 1)));
}

/* ---- Bits ---- */

/* Keeps every other group of bits, from the lowest. */
static Value even_groups(Builder *b, Value x, uint32_t group)
{
    return build_binary(b, OP_AND, x, const_bits(b->fn, type_of(b->fn, x), UINT64_MAX / (((uint64_t)1 << group) + 1)));
}

static Value count_in_parallel(Builder *b, Value x)
{
    x = build_binary(b, OP_SUB, x, even_groups(b, shifted_down(b, x, 1), 1));
    Value pairs = even_groups(b, x, 2);
    x = build_binary(b, OP_ADD, pairs, even_groups(b, shifted_down(b, x, 2), 2));
    x = even_groups(b, build_binary(b, OP_ADD, x, shifted_down(b, x, 4)), 4);
    if (bits_in(b, x) == 8)
        return x;
    Value one_in_each_byte = const_bits(b->fn, type_of(b->fn, x), UINT64_MAX / UINT8_MAX);
    return shifted_down(b, build_binary(b, OP_MUL, x, one_in_each_byte), bits_in(b, x) - 8);
}

static Value count_leading_zeros(Builder *b, Value x)
{
    for (uint32_t shift = 1; shift < bits_in(b, x); shift *= 2)
        x = build_binary(b, OP_OR, x, shifted_down(b, x, shift));
    return build_unary(b, OP_POPCOUNT, build_not(b, x));
}

static Value count_trailing_zeros(Builder *b, Value x)
{
    Value zeros = build_not(b, x);
    return build_unary(b, OP_POPCOUNT, build_binary(b, OP_AND, zeros, build_binary_const(b, OP_ADD, x, -1)));
}

/* Exchanges neighbouring groups of `from` bits, then of twice as many, and so on below `to`. */
static Value exchange_groups(Builder *b, Value x, uint32_t from, uint32_t to)
{
    for (uint32_t group = from; group < to; group *= 2) {
        Value raised = build_binary_const(b, OP_SHL, even_groups(b, x, group), group);
        x = build_binary(b, OP_OR, raised, even_groups(b, shifted_down(b, x, group), group));
    }
    return x;
}

/* A count or a reversal of an i128, from those of its halves. */
static Value expand_by_halves(Builder *b, Opcode op, Value x)
{
    Type type = type_of(b->fn, x), half = with_element(type, TYPE_I64);
    Value low = build_resize(b, half, x, false), high = build_resize(b, half, shifted_down(b, x, 64), false);
    Value first = op == OP_CLZ ? high : low;
    Value of_first = build_unary(b, op, first), of_second = build_unary(b, op, op == OP_CLZ ? low : high);
    if (op == OP_BSWAP || op == OP_BITREVERSE) {
        Value raised = build_binary_const(b, OP_SHL, build_resize(b, type, of_first, false), 64);
        return build_binary(b, OP_OR, raised, build_resize(b, type, of_second, false));
    }
    Value count = build_binary(b, OP_ADD, of_first, of_second);
    if (op != OP_POPCOUNT)
        count = build_select(b, build_compare_const(b, ICMP_EQ, first, 0), count, of_first);
    return build_resize(b, type, count, false);
}

static Value expand_bit_operation(Builder *b, Opcode op, Value x)
{
    if (bits_in(b, x) == 128)
        return expand_by_halves(b, op, x);
    switch (op) {
    case OP_POPCOUNT: return count_in_parallel(b, x);
    case OP_CLZ: return count_leading_zeros(b, x);
    case OP_CTZ: return count_trailing_zeros(b, x);
    case OP_BSWAP: return exchange_groups(b, x, 8, bits_in(b, x));
    default: assert(op == OP_BITREVERSE); return exchange_groups(b, build_unary(b, OP_BSWAP, x), 1, 8);
    }
}

Value build_expanded(Builder *b, Value value)
{
    const Function *fn = b->fn;
    Opcode op = op_of(fn, value);
    Value x = operand(fn, value, 0);
    assert(is_integer(type_of(fn, x)) && bits_in(b, x) >= 8);
    if (operand_count(fn, value) == 1)
        return op == OP_ABS ? expand_magnitude(b, x) : expand_bit_operation(b, op, x);
    Value y = operand(fn, value, 1);
    if (opcode_has(op, TRAIT_OVERFLOW_TEST))
        return expand_overflow(b, op, x, y);
    if (opcode_has(op, TRAIT_MIN_MAX))
        return expand_min_max(b, op, x, y);
    if (op == OP_SMULH || op == OP_UMULH)
        return expand_high_product(b, op == OP_SMULH, x, y);
    assert(op == OP_FSHL || op == OP_FSHR);
    return expand_funnel_shift(b, op == OP_FSHL, x, y, operand(fn, value, 2));
}
