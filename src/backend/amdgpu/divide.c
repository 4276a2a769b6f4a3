/* Integer division, for which there is no instruction: a floating-point reciprocal, made to err low, gives an
 * estimate that a remainder then corrects. Being IR, a quotient and a remainder share their work. */
#include "backend/amdgpu/backend.h"
#include "ir/analysis/known_bits.h"
#include "ir/match.h"

typedef struct Division {
    Value quotient, remainder;
} Division;

static Value reciprocal(Builder *b, Value x)
{
    Type type = type_of(b->fn, x);
    return build_amdgcn(b, type == TYPE_F32 ? AMDGCN_RCPF : AMDGCN_RCP, type, VALUES(x));
}

static Value scaled(Builder *b, Value x, double factor)
{
    return build_binary(b, OP_FMUL, x, const_float(b->fn, type_of(b->fn, x), factor));
}

static Value less_product(Builder *b, Value x, Value quotient, Value divisor)
{
    return build_binary(b, OP_SUB, x, build_binary(b, OP_MUL, quotient, divisor));
}

/* For an estimate that may be one too low. */
static Division correct(Builder *b, Division estimate, Value divisor)
{
    Value is_low = build_compare(b, ICMP_UGE, estimate.remainder, divisor);
    Value reduced = build_binary(b, OP_SUB, estimate.remainder, divisor);
    Value quotient =
        build_binary(b, OP_ADD, estimate.quotient, build_convert(b, OP_ZEXT, type_of(b->fn, divisor), is_low));
    if (type_of(b->fn, divisor) == TYPE_I32)
        return (Division){quotient, build_binary(b, OP_UMIN, estimate.remainder, reduced)};
    return (Division){quotient, build_select(b, is_low, reduced, estimate.remainder)};
}

/* Below 2^20, an error of 2^-21 in the reciprocal is less than one in the quotient. */
static Division divide_small(Builder *b, Value x, Value y)
{
    Value inverse = scaled(b, reciprocal(b, build_convert(b, OP_UITOFP, TYPE_F32, y)), 1 - 0x1p-21);
    Value quotient = build_convert(b, OP_FPTOUI, TYPE_I32,
                                   build_binary(b, OP_FMUL, build_convert(b, OP_UITOFP, TYPE_F32, x), inverse));
    return correct(b, (Division){quotient, less_product(b, x, quotient, y)}, y);
}

/* One step of Newton's method in fixed point leaves the quotient at most two low (Rodeheffer, "Software
 * Integer Division"). */
static Division divide_words(Builder *b, Value x, Value y)
{
    Value inverse = build_convert(b, OP_FPTOUI, TYPE_I32,
                                  scaled(b, reciprocal(b, build_convert(b, OP_UITOFP, TYPE_F32, y)), 0x1p32 - 512));
    Value error = build_binary(b, OP_MUL, build_negate(b, y), inverse);
    inverse = build_binary(b, OP_ADD, inverse, build_binary(b, OP_UMULH, inverse, error));
    Value quotient = build_binary(b, OP_UMULH, x, inverse);
    return correct(b, correct(b, (Division){quotient, less_product(b, x, quotient, y)}, y), y);
}

/* The reciprocal errs low by about 2^-40. So the first quotient is short by under 2^25, and the quotient of what
 * remains by at most one. */
static Division divide_pairs(Builder *b, Value x, Value y)
{
    Value divisor = build_convert(b, OP_UITOFP, TYPE_F64, y), inverse = reciprocal(b, divisor);
    Value error = build_ternary(b, OP_FMA, build_unary(b, OP_FNEG, divisor), inverse, const_float(b->fn, TYPE_F64, 1));
    inverse = scaled(b, build_ternary(b, OP_FMA, error, inverse, inverse), 1 - 0x1p-40);

    Value first = build_convert(b, OP_FPTOUI, TYPE_I64,
                                build_binary(b, OP_FMUL, build_convert(b, OP_UITOFP, TYPE_F64, x), inverse));
    Value rest = less_product(b, x, first, y);
    Value second = build_convert(b, OP_FPTOUI, TYPE_I32,
                                 build_binary(b, OP_FMUL, build_convert(b, OP_UITOFP, TYPE_F64, rest), inverse));
    second = build_convert(b, OP_ZEXT, TYPE_I64, second);
    return correct(b, (Division){build_binary(b, OP_ADD, first, second), less_product(b, rest, second, y)}, y);
}

static uint32_t magnitude_bits(const Function *fn, Value x, bool is_signed)
{
    uint32_t bits = type_bits(type_of(fn, x));
    return is_signed ? bits + 1 - known_sign_bits(fn, x)
                     : 64 - leading_zeros(~known_bits(fn, x).zeros & low_bits_mask(bits));
}

static Value negated_if(Builder *b, Value x, Value sign)
{
    return build_binary(b, OP_SUB, build_binary(b, OP_XOR, x, sign), sign);
}

Value build_division(Builder *b, Value value)
{
    const Function *fn = b->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    Value x = left_of(fn, value), y = right_of(fn, value), x_sign = NO_VALUE, y_sign = NO_VALUE;
    bool wants_quotient = op == OP_SDIV || op == OP_UDIV;
    bool is_signed = (op == OP_SDIV || op == OP_SREM) && !(is_known_nonnegative(fn, x) && is_known_nonnegative(fn, y));
    uint32_t x_bits = magnitude_bits(fn, x, is_signed), y_bits = magnitude_bits(fn, y, is_signed);
    Type working = max_u32(x_bits, y_bits) <= 32 ? TYPE_I32 : TYPE_I64;

    x = build_resize(b, working, x, is_signed);
    y = build_resize(b, working, y, is_signed);
    if (is_signed) {
        x = negated_if(b, x, x_sign = build_binary_const(b, OP_ASHR, x, type_bits(working) - 1));
        y = negated_if(b, y, y_sign = build_binary_const(b, OP_ASHR, y, type_bits(working) - 1));
    }
    Division division = working == TYPE_I64 ? divide_pairs(b, x, y)
                        : x_bits <= 20      ? divide_small(b, x, y)
                                            : divide_words(b, x, y);
    Value result = build_resize(b, type, wants_quotient ? division.quotient : division.remainder, false);
    if (!is_signed)
        return result;
    return negated_if(b, result,
                      build_resize(b, type, wants_quotient ? build_binary(b, OP_XOR, x_sign, y_sign) : x_sign, true));
}
