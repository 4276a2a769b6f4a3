/* Division by a constant becomes multiplication by its reciprocal (Granlund and Montgomery, "Division by Invariant
 * Integers using Multiplication"), and a remainder whose quotient is at hand is computed from that.
 *
 * Keeps:  the control-flow graph.
 * Cost:   linear. */
#include "ir/analysis/known_bits.h"
#include "opt/pass.h"

#include <assert.h>

__extension__ typedef unsigned __int128 Wide;

/* `x * multiplier >> (bits + shift)` is `x / divisor` for every x below 2 to the `precision`. */
typedef struct Reciprocal {
    Wide multiplier; /* up to one bit wider than the type */
    uint32_t shift;
} Reciprocal;

/* The divisor is no power of two, and is under half the type's range. */
static Reciprocal find_reciprocal(uint64_t divisor, uint32_t bits, uint32_t precision)
{
    assert(divisor > 1 && precision <= bits && bits <= 64);
    for (uint32_t shift = 0;; shift++) {
        Wide scale = (Wide)1 << (bits + shift), multiplier = scale / divisor + 1;
        if (multiplier * divisor - scale <= scale >> precision)
            return (Reciprocal){multiplier, shift};
    }
}

/* On the host, a whole 64-bit product is quicker than the high half of a narrow one. */
static Value high_product(Builder *b, Value x, uint64_t multiplier, uint32_t shift, bool is_signed)
{
    Type type = type_of(b->fn, x);
    uint32_t bits = element_bits(type);
    Opcode shift_op = is_signed ? OP_ASHR : OP_LSHR;
    if (is_vector(type) || bits == 64 || is_for_gpu(b->fn))
        return build_binary_const(
            b, shift_op, build_binary_const(b, is_signed ? OP_SMULH : OP_UMULH, x, (int64_t)multiplier), shift);
    Value wide = build_resize(b, TYPE_I64, x, is_signed);
    Value product =
        build_binary_const(b, OP_MUL, wide, is_signed ? sign_extend(multiplier, bits) : (int64_t)multiplier);
    return build_convert(b, OP_TRUNC, type, build_binary_const(b, shift_op, product, bits + shift));
}

static Value unsigned_quotient(Builder *b, Value x, uint64_t divisor, uint32_t precision)
{
    assert(divisor);
    Type type = type_of(b->fn, x);
    uint32_t bits = element_bits(type);
    if (is_power_of_two(divisor))
        return build_binary_const(b, OP_LSHR, x, log2_floor(divisor));
    if (divisor >> (bits - 1))
        return build_convert(b, OP_ZEXT, type, build_compare_const(b, ICMP_UGE, x, (int64_t)divisor));
    Reciprocal reciprocal = find_reciprocal(divisor, bits, precision);
    if (!(reciprocal.multiplier >> bits))
        return high_product(b, x, (uint64_t)reciprocal.multiplier, reciprocal.shift, false);
    uint32_t zeros = trailing_zeros(divisor);
    if (zeros)
        return unsigned_quotient(b, build_binary_const(b, OP_LSHR, x, zeros), divisor >> zeros, precision - zeros);

    /* The multiplier's top bit adds x itself; halving first keeps the sum in range. */
    Value high = high_product(b, x, (uint64_t)reciprocal.multiplier & low_bits_mask(bits), 0, false);
    Value half = build_binary_const(b, OP_LSHR, build_binary(b, OP_SUB, x, high), 1);
    return build_binary_const(b, OP_LSHR, build_binary(b, OP_ADD, half, high), reciprocal.shift - 1);
}

static Value signed_quotient(Builder *b, Value x, uint64_t magnitude)
{
    assert(magnitude);
    uint32_t bits = element_bits(type_of(b->fn, x));
    if (is_power_of_two(magnitude)) {
        uint32_t shift = log2_floor(magnitude);
        Value bias = build_binary_const(b, OP_LSHR, build_binary_const(b, OP_ASHR, x, bits - 1), bits - shift);
        return build_binary_const(b, OP_ASHR, build_binary(b, OP_ADD, x, bias), shift);
    }
    Reciprocal reciprocal = find_reciprocal(magnitude, bits, bits - 1);
    uint64_t multiplier = (uint64_t)reciprocal.multiplier;
    bool looks_negative = multiplier >> (bits - 1);
    Value floor = high_product(b, x, multiplier, looks_negative ? 0 : reciprocal.shift, true);
    if (looks_negative)
        floor = build_binary_const(b, OP_ASHR, build_binary(b, OP_ADD, floor, x), reciprocal.shift);
    return build_binary(b, OP_ADD, floor, build_binary_const(b, OP_LSHR, x, bits - 1));
}

/* With nothing left over, multiplying by the inverse modulo the width undoes the odd factor. */
static Value exact_quotient(Builder *b, Value x, uint64_t magnitude, bool is_signed)
{
    assert(magnitude);
    uint64_t odd = magnitude >> trailing_zeros(magnitude), inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    Value shifted = build_binary_const(b, is_signed ? OP_ASHR : OP_LSHR, x, trailing_zeros(magnitude));
    return build_binary_const(b, OP_MUL, shifted, (int64_t)inverse);
}

static bool is_signed_division(Opcode op)
{
    return op == OP_SDIV || op == OP_SREM;
}

/* Of the division's operands; NO_VALUE if the machine's own division is the way. */
static Value constant_quotient(Builder *b, Value division)
{
    Function *fn = b->fn;
    Value x = left_of(fn, division), y = right_of(fn, division);
    Type type = type_of(fn, x);
    bool is_signed = is_signed_division(op_of(fn, division));
    if (!is_const(fn, y))
        return NO_VALUE;
    bool is_negative = is_signed && signed_const(fn, y) < 0;
    uint64_t magnitude = is_negative ? -(uint64_t)signed_const(fn, y) : immediate_of(fn, y);
    if (magnitude < 2)
        return NO_VALUE;
    if (element_bits(type) < 32)
        x = build_resize(b, with_element(type, TYPE_I32), x, is_signed);
    Value quotient;
    if (flags_of(fn, division) & FLAG_EXACT)
        quotient = exact_quotient(b, x, magnitude, is_signed);
    else if (is_signed)
        quotient = signed_quotient(b, x, magnitude);
    else
        quotient = unsigned_quotient(
            b, x, magnitude, max_u32(64 - leading_zeros(range_unsigned_max(known_range(fn, x))), log2_ceil(magnitude)));
    return build_convert(b, OP_TRUNC, type, is_negative ? build_negate(b, quotient) : quotient);
}

typedef struct Divider {
    Optimizer *opt;
    Map quotients[2]; /* by signedness, then by operands */
} Divider;

static MapValue *quotient_slot(Divider *divider, Value division)
{
    const Function *fn = divider->opt->fn;
    return map_slot(&divider->opt->scratch, &divider->quotients[is_signed_division(op_of(fn, division))],
                    pair_key(left_of(fn, division), right_of(fn, division)));
}

static Value remainder_from(Builder *b, Value remainder, Value quotient)
{
    Value multiple = build_binary(b, OP_MUL, quotient, right_of(b->fn, remainder));
    return build_binary(b, OP_SUB, left_of(b->fn, remainder), multiple);
}

/* The first of a quotient and a remainder of the same operands computes the quotient for both. */
static bool lower_division(Divider *divider, Value division)
{
    Function *fn = divider->opt->fn;
    assert(opcode_has(op_of(fn, division), TRAIT_DIVISION));
    Opcode op = op_of(fn, division);
    bool is_remainder = op == OP_SREM || op == OP_UREM;
    Builder b = builder_before(fn, division);
    Value earlier = resolve(fn, (Value)quotient_slot(divider, division)->number), quotient = NO_VALUE;
    if (earlier && dominates(&divider->opt->analysis.dominators, block_of(fn, earlier), b.block)) {
        quotient = earlier;
        if (op_of(fn, earlier) == (is_signed_division(op) ? OP_SREM : OP_UREM) &&
            left_of(fn, earlier) == left_of(fn, division)) {
            Builder up = builder_before(fn, earlier);
            quotient = build_binary(&up, is_signed_division(op) ? OP_SDIV : OP_UDIV, left_of(fn, earlier),
                                    right_of(fn, earlier));
            replace_value(fn, earlier, remainder_from(&up, earlier, quotient));
        }
    } else {
        quotient = constant_quotient(&b, division);
    }
    if (!(flags_of(fn, division) & FLAG_EXACT))
        quotient_slot(divider, division)->number = quotient ? quotient : division;
    if (quotient)
        replace_value(fn, division, is_remainder ? remainder_from(&b, division, quotient) : quotient);
    return quotient;
}

Change lower_divisions(Optimizer *opt)
{
    Function *fn = opt->fn;
    BlockArray order = require_dominators(opt)->order;
    Divider divider = {.opt = opt};
    bool has_changed = false;
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (opcode_has(op_of(fn, value), TRAIT_DIVISION))
                has_changed |= lower_division(&divider, value);
        }
    }
    return has_changed ? CHANGED_VALUES : UNCHANGED;
}
