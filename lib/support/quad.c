/* Arithmetic on __float128. A statically linked C library needs it too. */
#include "soft_float.h"

/* Significands are worked on with their top bit here, which leaves room for a carry and for rounding. */
enum { WORKING_BITS = 120 };

static const Number invalid = {.category = NOT_A_NUMBER, .negative = true};

static bool is_zero(Number x)
{
    return x.category == FINITE && !x.significand;
}

static Number operand(Quad value)
{
    Number x = UNPACK(QUAD, value);
    if (x.category == FINITE) {
        int shift = WORKING_BITS - bit_length(x.significand);
        x.significand <<= shift;
        x.exponent -= shift;
    }
    return x;
}

static Number add(Number x, Number y)
{
    if (x.category == INFINITE && y.category == INFINITE && x.negative != y.negative)
        return invalid;
    if (x.category != FINITE || y.category != FINITE)
        return x.category >= y.category ? x : y;
    if (x.exponent < y.exponent || (x.exponent == y.exponent && x.significand < y.significand))
        return add(y, x);
    UInt128 aligned = shift_right_sticky(y.significand, x.exponent - y.exponent);
    x.significand += x.negative == y.negative ? aligned : -aligned;
    x.negative &= x.significand || y.negative;
    return x;
}

static Number multiply(Number x, Number y)
{
    if (x.category == NOT_A_NUMBER || y.category == NOT_A_NUMBER)
        return x.category == NOT_A_NUMBER ? x : y;
    bool negative = x.negative != y.negative;
    if (x.category == INFINITE || y.category == INFINITE)
        return is_zero(x) || is_zero(y) ? invalid : (Number){.category = INFINITE, .negative = negative};
    enum { DIGIT = WORKING_BITS / 2 };
    UInt128 mask = ((UInt128)1 << DIGIT) - 1;
    UInt128 x_high = x.significand >> DIGIT, x_low = x.significand & mask;
    UInt128 y_high = y.significand >> DIGIT, y_low = y.significand & mask;
    UInt128 low = x_low * y_low, middle = x_high * y_low + x_low * y_high + (low >> DIGIT);
    UInt128 product = (x_high * y_high + (middle >> DIGIT)) | (((low | middle) & mask) != 0);
    return (Number){.negative = negative, .exponent = x.exponent + y.exponent + WORKING_BITS, .significand = product};
}

static Number divide(Number x, Number y)
{
    if (x.category == NOT_A_NUMBER || y.category == NOT_A_NUMBER)
        return x.category == NOT_A_NUMBER ? x : y;
    Number result = {.negative = x.negative != y.negative};
    if ((x.category == INFINITE && y.category == INFINITE) || (is_zero(x) && is_zero(y)))
        return invalid;
    if (x.category == INFINITE || is_zero(y))
        result.category = INFINITE;
    if (result.category == INFINITE || y.category == INFINITE)
        return result;
    UInt128 rest = x.significand;
    for (int i = 0; i < WORKING_BITS; i++) {
        bool fits = rest >= y.significand;
        result.significand = result.significand << 1 | fits;
        rest = (fits ? rest - y.significand : rest) << 1;
    }
    result.significand |= rest != 0;
    result.exponent = x.exponent - y.exponent - (WORKING_BITS - 1);
    return result;
}

static Number negate(Number x)
{
    x.negative ^= x.category != NOT_A_NUMBER;
    return x;
}

Quad __addtf3(Quad x, Quad y)
{
    return PACK(QUAD, Quad, add(operand(x), operand(y)));
}

Quad __subtf3(Quad x, Quad y)
{
    return PACK(QUAD, Quad, add(operand(x), negate(operand(y))));
}

Quad __multf3(Quad x, Quad y)
{
    return PACK(QUAD, Quad, multiply(operand(x), operand(y)));
}

Quad __divtf3(Quad x, Quad y)
{
    return PACK(QUAD, Quad, divide(operand(x), operand(y)));
}

long __unordtf2(Quad x, Quad y)
{
    return UNPACK(QUAD, x).category == NOT_A_NUMBER || UNPACK(QUAD, y).category == NOT_A_NUMBER;
}

/* An integer that orders as the number does. */
static Int128 rank(Quad value)
{
    UInt128 bits = REINTERPRET(Quad, UInt128, value);
    Int128 size = (Int128)(bits << 1 >> 1);
    return bits >> 127 ? -size : size;
}

/* Each is negative, zero or positive as x is below, equal to or above y. They differ in what a NaN gives. */
#define COMPARISON(name, if_unordered)                                                        \
    long name(Quad x, Quad y)                                                                 \
    {                                                                                         \
        return __unordtf2(x, y) ? (if_unordered) : (rank(x) > rank(y)) - (rank(x) < rank(y)); \
    }

COMPARISON(__eqtf2, 1)
COMPARISON(__netf2, 1)
COMPARISON(__lttf2, 1)
COMPARISON(__letf2, 1)
COMPARISON(__gttf2, -1)
COMPARISON(__getf2, -1)
