/* Logarithms: x = 2^k (1 + f) with 1 + f within a factor of sqrt 2 of 1, then log(1 + f) by a polynomial. */
#ifndef HEDDLE_MATH_LOGARITHM_H
#define HEDDLE_MATH_LOGARITHM_H

#include "real.h"

#define SQRT_HALF REAL(0.70710678118654752)

/* `ordinary` if `x` is positive and finite, else the logarithm of `x`. */
INLINE real log_or_limit(real x, real ordinary)
{
    real result = x < INFINITE ? ordinary : x;
    result = x < 0 ? NOT_A_NUMBER : result;
    return x == 0 ? -INFINITE : result;
}

/* log(x) + correction. For an `x` with no finite logarithm, the correction takes the limit into the sum. */
INLINE real corrected_log(real x, real correction)
{
    Scaled parts = split_normal(x, SQRT_HALF);
    if (__builtin_expect(!is_positive_normal(x), 0)) {
        parts = split(x, SQRT_HALF);
        correction = log_or_limit(x, correction);
    }
    real f = parts.significand - 1, k = parts.exponent;
    real rest = f * f * log_polynomial(f) + (k * LN2_SHORT_REST + correction);
    return k * LN2_SHORT + (f + rest);
}

/* log(x) to about 12 bits more than a real holds, as 2 atanh(f / (2 + f)); `x` is positive and finite. */
INLINE Pair extended_log(real x)
{
    Scaled parts = split(x, SQRT_HALF);
    real f = parts.significand - 1, k = parts.exponent;
    Pair s = pair_quotient((Pair){f, 0}, ordered_sum(2, f));
    Pair square = pair_product(s, s), cube = pair_product(square, s);
    Pair factor = ordered_sum(TWO_THIRDS, square.high * atanh_polynomial(square.high) + TWO_THIRDS_REST);
    Pair odd_terms = pair_product(cube, factor);

    Pair first = ordered_sum(k * LN2_SHORT, 2 * s.high), second = ordered_sum(first.high, odd_terms.high);
    real rest = (first.low + second.low) + (2 * s.low + odd_terms.low);
    return ordered_sum(second.high, k * LN2_SHORT_REST + rest);
}

real PUBLIC(log)(real x)
{
    return corrected_log(x, -REAL(0));
}

real PUBLIC(log1p)(real x)
{
    Pair sum = exact_sum(1, x);
    real correction = sum.low / sum.high;
    return absolute(x) < NEGLIGIBLE_SQUARE * NEGLIGIBLE_SQUARE ? x : corrected_log(sum.high, correction);
}

real PUBLIC(log2)(real x)
{
    Scaled parts = split(x, SQRT_HALF);
    real f = parts.significand - 1;
    Pair leading = pair_scaled((Pair){LOG2_E, LOG2_E_REST}, f), sum = ordered_sum(parts.exponent, leading.high);
    return log_or_limit(x, sum.high + (f * f * log_polynomial(f) * LOG2_E + (leading.low + sum.low)));
}

real PUBLIC(log10)(real x)
{
    return log_or_limit(x, pair_value(pair_product(extended_log(x), (Pair){LOG10_E, LOG10_E_REST})));
}

#endif
