/* Arithmetic with a chosen rounding, for CUDA's functions such as __fadd_rd. Each operation rounds to nearest, finds on
 * which side the exact result lies, and steps there if the rounding asks for it. */
#pragma STDC FP_CONTRACT OFF

#include <stdbool.h>
#include <stdint.h>

#define INLINED __attribute__((always_inline))
#define ROUNDED(name) __heddle_rounded_##name

typedef enum { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD } Rounding;

/* How far to move a result's bits. `excess` has the sign of the exact result less `nearest`; a NaN means exact. */
static int step(double nearest, double excess, Rounding rounding)
{
    bool is_negative = __builtin_signbit(nearest);
    bool is_short = is_negative ? excess < 0 : excess > 0, is_long = is_negative ? excess > 0 : excess < 0;
    if (rounding == TO_NEAREST)
        return 0;
    return rounding == (is_negative ? DOWNWARD : UPWARD) ? is_short : -is_long;
}

static double direct(double nearest, double excess, Rounding rounding)
{
    return __builtin_bit_cast(double, __builtin_bit_cast(int64_t, nearest) + step(nearest, excess, rounding));
}

INLINED float ROUNDED(narrow)(double x, Rounding rounding)
{
    float nearest = (float)x;
    if (rounding == TO_NEAREST)
        return nearest;
    return __builtin_bit_cast(float, __builtin_bit_cast(int32_t, nearest) + step(nearest, x - nearest, rounding));
}

INLINED double ROUNDED(sum)(double x, double y, Rounding rounding)
{
    /* Rounding down, a sum that cancels is -0. */
    double nearest = rounding == DOWNWARD && x == -y && __builtin_isfinite(x) ? -(-x - y) : x + y;
    if (rounding == TO_NEAREST)
        return nearest;
    bool is_ordered = __builtin_fabs(x) >= __builtin_fabs(y);
    double larger = is_ordered ? x : y, smaller = is_ordered ? y : x;
    return direct(nearest, smaller - (nearest - larger), rounding);
}

/* The next three scale their operands to about 1, where the remainder cannot underflow. */
INLINED double ROUNDED(product)(double x, double y, Rounding rounding)
{
    double nearest = x * y;
    if (rounding == TO_NEAREST)
        return nearest;
    int x_exponent, y_exponent;
    x = __builtin_frexp(x, &x_exponent);
    y = __builtin_frexp(y, &y_exponent);
    return direct(nearest, __builtin_fma(x, y, -__builtin_ldexp(nearest, -x_exponent - y_exponent)), rounding);
}

INLINED double ROUNDED(quotient)(double x, double y, Rounding rounding)
{
    double nearest = x / y;
    if (rounding == TO_NEAREST)
        return nearest;
    int x_exponent, y_exponent;
    x = __builtin_frexp(x, &x_exponent);
    y = __builtin_frexp(y, &y_exponent);
    return direct(nearest, y * __builtin_fma(-__builtin_ldexp(nearest, y_exponent - x_exponent), y, x), rounding);
}

INLINED double ROUNDED(root)(double x, Rounding rounding)
{
    double nearest = __builtin_sqrt(x);
    if (rounding == TO_NEAREST)
        return nearest;
    double scale = x < 1 ? 0x1p200 : 1;
    return direct(nearest, __builtin_fma(-nearest * scale, nearest * scale, x * scale * scale), rounding);
}

/* Each half of the integer is exact in a double. */
INLINED double ROUNDED(signed)(int64_t x, Rounding rounding)
{
    return rounding == TO_NEAREST || x == 0 ? (double)x
                                            : ROUNDED(sum)((double)(x >> 32) * 0x1p32, (uint32_t)x, rounding);
}

INLINED double ROUNDED(unsigned)(uint64_t x, Rounding rounding)
{
    return rounding == TO_NEAREST ? (double)x : ROUNDED(sum)((double)(x >> 32) * 0x1p32, (uint32_t)x, rounding);
}

/* Rounding twice in one direction is the same as rounding once. */
#define THROUGH_DOUBLE(nearest, wide) rounding == TO_NEAREST ? (nearest) : ROUNDED(narrow)(wide, rounding)

INLINED float ROUNDED(sumf)(float x, float y, Rounding rounding)
{
    return THROUGH_DOUBLE(x + y, ROUNDED(sum)(x, y, rounding));
}

INLINED float ROUNDED(productf)(float x, float y, Rounding rounding)
{
    return THROUGH_DOUBLE(x * y, (double)x * y);
}

INLINED float ROUNDED(fmaf)(float x, float y, float z, Rounding rounding)
{
    return THROUGH_DOUBLE(__builtin_fmaf(x, y, z), ROUNDED(sum)((double)x * y, z, rounding));
}

/* An inexact quotient or root of floats is too far from any float for a double to confuse them. */
INLINED float ROUNDED(quotientf)(float x, float y, Rounding rounding)
{
    return THROUGH_DOUBLE(x / y, (double)x / y);
}

INLINED float ROUNDED(rootf)(float x, Rounding rounding)
{
    return THROUGH_DOUBLE(__builtin_sqrtf(x), __builtin_sqrt(x));
}

INLINED float ROUNDED(signedf)(int64_t x, Rounding rounding)
{
    return THROUGH_DOUBLE((float)x, ROUNDED(signed)(x, rounding));
}

INLINED float ROUNDED(unsignedf)(uint64_t x, Rounding rounding)
{
    return THROUGH_DOUBLE((float)x, ROUNDED(unsigned)(x, rounding));
}
