/* 128-bit integer operations on pairs of 64-bit words. */
#include "backend/gpu/split.h"

static Value word(Builder *b, uint64_t bits)
{
    return const_bits(b->fn, TYPE_I64, bits);
}

static Value sign_word(Builder *b, Value x)
{
    return build_binary_const(b, OP_ASHR, x, 63);
}

static Halves pairwise(Builder *b, Opcode op, Halves x, Halves y)
{
    Value low = build_binary(b, op, x.low, y.low);
    return (Halves){low, build_binary(b, op, x.high, y.high)};
}

static Halves choose(Builder *b, Value condition, Halves x, Halves y)
{
    Value low = build_select(b, condition, x.low, y.low);
    return (Halves){low, build_select(b, condition, x.high, y.high)};
}

static Halves add_or_subtract(Builder *b, Opcode op, Halves x, Halves y)
{
    Halves sum = pairwise(b, op, x, y);
    Value carry = op == OP_ADD ? build_compare(b, ICMP_ULT, sum.low, x.low) : build_compare(b, ICMP_ULT, x.low, y.low);
    return (Halves){sum.low, build_binary(b, op, sum.high, build_resize(b, TYPE_I64, carry, false))};
}

static Halves multiply(Builder *b, Halves x, Halves y)
{
    Halves cross = pairwise(b, OP_MUL, x, (Halves){y.high, y.low});
    Value high = build_binary(b, OP_UMULH, x.low, y.low);
    high = build_binary(b, OP_ADD, high, build_binary(b, OP_ADD, cross.low, cross.high));
    return (Halves){build_binary(b, OP_MUL, x.low, y.low), high};
}

/* The low two of four words after a right shift, or the high two after a left shift, by `count` modulo 128. */
static Halves funnel(Builder *b, Opcode op, Halves upper, Halves lower, Value count)
{
    Value crosses =
        build_compare_const(b, op == OP_FSHR ? ICMP_NE : ICMP_EQ, build_binary_const(b, OP_AND, count, 64), 0);
    Halves outer = choose(b, crosses, (Halves){lower.high, upper.high}, (Halves){lower.low, upper.low});
    Value middle = build_select(b, crosses, upper.low, lower.high);
    Value low = build_ternary(b, op, middle, outer.low, count);
    return (Halves){low, build_ternary(b, op, outer.high, middle, count)};
}

static Value compare(Builder *b, Predicate predicate, Halves x, Halves y)
{
    Predicate below = predicate_as_unsigned(predicate);
    Value is_tied = build_compare(b, ICMP_EQ, x.high, y.high), by_low = build_compare(b, below, x.low, y.low);
    return build_select(b, is_tied, by_low, build_compare(b, predicate, x.high, y.high));
}

static Halves magnitude(Builder *b, Halves x)
{
    Value sign = sign_word(b, x.high);
    return add_or_subtract(b, OP_SUB, pairwise(b, OP_XOR, x, (Halves){sign, sign}), (Halves){sign, sign});
}

bool build_wide_result(Builder *b, Inst inst, const Halves *x, Halves *result)
{
    Opcode op = inst.op;
    Halves zero = {word(b, 0), word(b, 0)};
    switch (op) {
    case OP_ADD:
    case OP_SUB: *result = add_or_subtract(b, op, x[0], x[1]); break;
    case OP_MUL: *result = multiply(b, x[0], x[1]); break;
    case OP_AND:
    case OP_OR:
    case OP_XOR: *result = pairwise(b, op, x[0], x[1]); break;
    case OP_SHL: *result = funnel(b, OP_FSHL, x[0], zero, x[1].low); break;
    case OP_LSHR: *result = funnel(b, OP_FSHR, zero, x[0], x[1].low); break;
    case OP_ASHR:
        *result = funnel(b, OP_FSHR, (Halves){sign_word(b, x[0].high), sign_word(b, x[0].high)}, x[0], x[1].low);
        break;
    case OP_FSHL:
    case OP_FSHR: *result = funnel(b, op, x[0], x[1], x[2].low); break;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: *result = choose(b, compare(b, min_max_predicate(op), x[0], x[1]), x[0], x[1]); break;
    case OP_ABS: *result = magnitude(b, x[0]); break;
    case OP_SELECT: *result = choose(b, x[0].low, x[1], x[2]); break;
    case OP_ZEXT:
    case OP_SEXT:
        result->low = build_resize(b, TYPE_I64, x[0].low, op == OP_SEXT);
        result->high = op == OP_SEXT ? sign_word(b, result->low) : zero.high;
        break;
    default: return false;
    }
    return true;
}

static Value unsigned_product_overflows(Builder *b, Halves x, Halves y)
{
    Halves lost = pairwise(b, OP_UMULH, x, (Halves){y.high, y.low});
    Value both = build_binary(b, OP_UMIN, x.high, y.high);
    Value overflows =
        build_compare_const(b, ICMP_NE, build_binary(b, OP_OR, both, build_binary(b, OP_OR, lost.low, lost.high)), 0);
    Value carry = build_binary(b, OP_UMULH, x.low, y.low);
    return build_binary(b, OP_OR, overflows, build_compare(b, ICMP_ULT, multiply(b, x, y).high, carry));
}

static Value signed_product_overflows(Builder *b, Halves x, Halves y)
{
    Value is_negative = sign_word(b, build_binary(b, OP_XOR, x.high, y.high));
    Halves left = magnitude(b, x), right = magnitude(b, y);
    Halves limit =
        pairwise(b, OP_XOR, (Halves){word(b, UINT64_MAX), word(b, INT64_MAX)}, (Halves){is_negative, is_negative});
    Value is_too_large = compare(b, ICMP_UGT, multiply(b, left, right), limit);
    return build_binary(b, OP_OR, is_too_large, unsigned_product_overflows(b, left, right));
}

Value build_from_wide(Builder *b, Inst inst, const Halves *x)
{
    switch (inst.op) {
    case OP_ICMP: return compare(b, (Predicate)inst.detail, x[0], x[1]);
    case OP_TRUNC: return build_resize(b, inst.type, x[0].low, false);
    case OP_UMUL_OVERFLOWS: return unsigned_product_overflows(b, x[0], x[1]);
    case OP_SMUL_OVERFLOWS: return signed_product_overflows(b, x[0], x[1]);
    default: return NO_VALUE;
    }
}
