/* Exponentials: x = k ln 2 + r with |r| <= ln 2 / 2, then e^x = 2^k e^r by a polynomial. */
#ifndef HEDDLE_MATH_EXPONENTIAL_H
#define HEDDLE_MATH_EXPONENTIAL_H

#include "real.h"

/* e^x = 2^k (1 + exact + rest) */
typedef struct {
    real exact, rest;
    real rounded; /* k + EXPONENT_ROUNDER */
} ExpParts;

INLINE real clamp_for_exp(real x)
{
    return at_least(at_most(x, EXP_OVERFLOWS), EXP_UNDERFLOWS);
}

/* The parts of e^(x + correction), for a clamped `x`. A correction of -0 folds away. */
INLINE ExpParts exp_parts(real x, real correction)
{
    real rounded = x * LOG2_E + EXPONENT_ROUNDER, k = rounded - EXPONENT_ROUNDER;
    real exact = k * -LN2_SHORT + x, rest = k * -LN2_SHORT_REST + correction;
    real r = exact + rest;
    return (ExpParts){exact, r * r * exp_polynomial(r) + rest, rounded};
}

INLINE real exp_significand(ExpParts parts)
{
    Pair leading = ordered_sum(1, parts.exact);
    return leading.high + (leading.low + parts.rest);
}

INLINE real exp_of_pair(Pair x)
{
    real clamped = clamp_for_exp(x.high);
    ExpParts parts = exp_parts(clamped, clamped == x.high ? x.low : 0);
    return scale_by_rounded(exp_significand(parts), parts.rounded);
}

/* (e^x - 1) / 2 for x >= -64. The half keeps it finite wherever sinh is. */
INLINE real half_expm1(real x)
{
    ExpParts parts = exp_parts(at_most(x, EXP_OVERFLOWS), -REAL(0));
    real half_unit = scale(REAL(0.5), -at_most(parts.rounded - EXPONENT_ROUNDER, 100));
    Pair shifted = exact_sum(REAL(0.5), -half_unit), leading = exact_sum(shifted.high, parts.exact / 2);
    return scale_by_rounded(leading.high + ((leading.low + shifted.low) + parts.rest / 2), parts.rounded);
}

real PUBLIC(exp)(real x)
{
    ExpParts parts = exp_parts(clamp_for_exp(x), -REAL(0));
    return scale_by_rounded(1 + (parts.exact + parts.rest), parts.rounded);
}

real PUBLIC(exp2)(real x)
{
    x = at_least(at_most(x, EXP_OVERFLOWS * LOG2_E), EXP_UNDERFLOWS * LOG2_E);
    real rounded = x + EXPONENT_ROUNDER;
    Pair r = pair_scaled((Pair){LN2, LN2_REST}, x - (rounded - EXPONENT_ROUNDER));
    return scale_by_rounded(1 + (r.high + (r.high * r.high * exp_polynomial(r.high) + r.low)), rounded);
}

real PUBLIC(exp10)(real x)
{
    return exp_of_pair(pair_scaled((Pair){LN10, LN10_REST}, x));
}

real PUBLIC(expm1)(real x)
{
    return absolute(x) < NEGLIGIBLE_SQUARE * NEGLIGIBLE_SQUARE ? x : 2 * half_expm1(at_least(x, -64));
}

#endif
