/* Functions whose results are exact or rounded once: rounding, remainders, and the parts of a number. */
#ifndef HEDDLE_MATH_EXACT_H
#define HEDDLE_MATH_EXACT_H

#include "real.h"

real PUBLIC(fabs)(real x)
{
    return absolute(x);
}
real PUBLIC(copysign)(real x, real sign)
{
    return with_sign(x, sign);
}
real PUBLIC(fma)(real a, real b, real c)
{
    return fused(a, b, c);
}
real PUBLIC(fmin)(real a, real b)
{
    return ((b < a) | (a != a)) ? b : a;
}
real PUBLIC(fmax)(real a, real b)
{
    return ((b > a) | (a != a)) ? b : a;
}
real PUBLIC(fdim)(real a, real b)
{
    return a <= b ? 0 : a - b;
}

real PUBLIC(nan)(const char *payload)
{
    (void)payload;
    return NOT_A_NUMBER;
}

real PUBLIC(floor)(real x)
{
    return round_down(x);
}
real PUBLIC(ceil)(real x)
{
    return -round_down(-x);
}
real PUBLIC(trunc)(real x)
{
    return with_sign(round_down(absolute(x)), x);
}
real PUBLIC(rint)(real x)
{
    return round_even(x);
}
real PUBLIC(nearbyint)(real x)
{
    return round_even(x);
}

real PUBLIC(round)(real x)
{
    real size = absolute(x), whole = round_down(size);
    return with_sign(size - whole >= REAL(0.5) ? whole + 1 : whole, x);
}

long PUBLIC(lrint)(real x)
{
    return (long)round_even(x);
}
long long PUBLIC(llrint)(real x)
{
    return (long long)round_even(x);
}
long PUBLIC(lround)(real x)
{
    return (long)PUBLIC(round)(x);
}
long long PUBLIC(llround)(real x)
{
    return (long long)PUBLIC(round)(x);
}

real PUBLIC(modf)(real x, real *whole)
{
    real truncated = PUBLIC(trunc)(x);
    *whole = truncated;
    return with_sign(x == truncated ? 0 : x - truncated, x);
}

/* What glibc's classification macros call. */
int PUBLIC(__isnan)(real x)
{
    return x != x;
}
int PUBLIC(__isinf)(real x)
{
    return (x == INFINITE) - (x == -INFINITE);
}
int PUBLIC(__finite)(real x)
{
    return is_finite(x);
}
int PUBLIC(__signbit)(real x)
{
    return is_negative(x);
}

/* Its classes count up from NaN: infinite, zero, subnormal, normal. */
int PUBLIC(__fpclassify)(real x)
{
    return is_finite(x) ? 2 + (x != 0) + (absolute(x) >= SMALLEST_NORMAL) : x == x;
}

INLINE int is_finite_and_nonzero(real x)
{
    return is_finite(x) & (x != 0);
}

real PUBLIC(frexp)(real x, int *exponent)
{
    Scaled parts = split(absolute(x), REAL(0.5));
    *exponent = is_finite_and_nonzero(x) ? (int)parts.exponent : 0;
    return is_finite_and_nonzero(x) ? with_sign(parts.significand, x) : x;
}

real PUBLIC(logb)(real x)
{
    return is_finite_and_nonzero(x) ? split(absolute(x), 1).exponent : (x == 0 ? -INFINITE : absolute(x));
}

int PUBLIC(ilogb)(real x)
{
    int special = absolute(x) == INFINITE ? __INT_MAX__ : -__INT_MAX__ - 1;
    return is_finite_and_nonzero(x) ? (int)split(absolute(x), 1).exponent : special;
}

/* Scaling the significand alone means that only the last product can round. */
INLINE real scale_by_any(real x, real exponent)
{
    Scaled parts = split(absolute(x), 1);
    real total = at_least(at_most(parts.exponent + exponent, EXPONENT_BIAS + 1), -EXPONENT_BIAS - FRACTION_BITS - 2);
    return is_finite_and_nonzero(x) ? with_sign(scale(parts.significand, total), x) : x;
}

real PUBLIC(ldexp)(real x, int exponent)
{
    return scale_by_any(x, (real)exponent);
}
real PUBLIC(scalbn)(real x, int exponent)
{
    return scale_by_any(x, (real)exponent);
}
real PUBLIC(scalbln)(real x, long exponent)
{
    return scale_by_any(x, (real)exponent);
}

real PUBLIC(nextafter)(real x, real toward)
{
    real neighbour = from_bits((x < toward) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
    neighbour = x == 0 ? with_sign(from_bits(1), toward) : neighbour;
    return ((x < toward) | (x > toward)) ? neighbour : (x == toward ? toward : x + toward);
}

/* a mod b for a >= b > 0, where the quotient has fewer bits than a real. A quotient that rounded up is one too large.
 */
INLINE real short_modulo(real a, real b)
{
    real rest = fused(-round_down(a / b), b, a);
    return rest < 0 ? rest + b : rest;
}

/* Long division, nearly a whole significand a step. */
INLINE real modulo(real a, real b)
{
    while (__builtin_expect(a > b * FIRST_WITHOUT_FRACTION, 0))
        a = short_modulo(a, scale(split(b, 1).significand, split(a, 1).exponent - (FRACTION_BITS - 2)));
    return a < b ? a : short_modulo(a, b);
}

INLINE int has_remainder(real x, real y)
{
    return is_finite(x) & (absolute(y) > 0);
}

real PUBLIC(fmod)(real x, real y)
{
    int defined = has_remainder(x, y);
    real rest = modulo(defined ? absolute(x) : 0, absolute(y));
    return defined ? with_sign(rest, x) : NOT_A_NUMBER;
}

real PUBLIC(remquo)(real x, real y, int *quotient)
{
    real divisor = absolute(y), rest = absolute(PUBLIC(fmod)(x, 8 * y));
    int low_bits = 0;
    for (int bit = 4; bit; bit /= 2) {
        int fits = rest >= (real)bit * divisor;
        rest = fits ? rest - (real)bit * divisor : rest;
        low_bits += fits ? bit : 0;
    }
    int up = (rest > divisor - rest) | ((rest == divisor - rest) & low_bits);
    *quotient = is_negative(x) == is_negative(y) ? low_bits + up : -(low_bits + up);
    return times_sign(up ? rest - divisor : rest, x);
}

real PUBLIC(remainder)(real x, real y)
{
    int quotient;
    return PUBLIC(remquo)(x, y, &quotient);
}

#endif
