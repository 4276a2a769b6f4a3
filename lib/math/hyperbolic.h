/* Hyperbolic functions and their inverses, arranged around e^x - 1 and log(1 + x) so that nothing cancels. */
#ifndef HEDDLE_MATH_HYPERBOLIC_H
#define HEDDLE_MATH_HYPERBOLIC_H

#include "exponential.h"
#include "logarithm.h"

real PUBLIC(sinh)(real x)
{
    real half = half_expm1(absolute(x)), capped = at_most(half, FIRST_WITHOUT_FRACTION);
    return absolute(x) < NEGLIGIBLE_SQUARE ? x : with_sign(half + capped / (2 * capped + 1), x);
}

real PUBLIC(cosh)(real x)
{
    ExpParts parts = exp_parts(at_most(absolute(x), EXP_OVERFLOWS), -REAL(0));
    real half = scale_by_rounded(exp_significand(parts) / 2, parts.rounded);
    return half + REAL(0.25) / half;
}

real PUBLIC(tanh)(real x)
{
    ExpParts parts = exp_parts(at_most(2 * absolute(x), 64), -REAL(0));
    real unit = unit_of_rounded(parts.rounded), excess = unit * parts.rest + (unit * parts.exact + (unit - 1));
    return times_sign(excess / (excess + 2), x);
}

/* log(1 + excess) while x is moderate, else log(2x). */
INLINE real log1p_or_log_twice(real excess, real x)
{
    int large = x > 1 / NEGLIGIBLE_SQUARE;
    Pair sum = exact_sum(1, excess);
    return corrected_log(large ? x : sum.high, large ? LN2 : sum.low / sum.high);
}

real PUBLIC(asinh)(real x)
{
    real size = absolute(x), square = x * x;
    real result = log1p_or_log_twice(size + square / (1 + square_root(1 + square)), size);
    return size < NEGLIGIBLE_SQUARE ? x : with_sign(result, x);
}

real PUBLIC(acosh)(real x)
{
    real above = x - 1, result = log1p_or_log_twice(above + square_root(above * above + 2 * above), x);
    return x < 1 ? NOT_A_NUMBER : result;
}

real PUBLIC(atanh)(real x)
{
    real size = absolute(x), result = PUBLIC(log1p)(2 * size / (1 - size)) / 2;
    return size < NEGLIGIBLE_SQUARE ? x : with_sign(size > 1 ? NOT_A_NUMBER : result, x);
}

#endif
