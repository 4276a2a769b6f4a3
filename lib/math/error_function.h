/* The error function, by a polynomial near zero, and its complement, as e^(-x^2) times a slowly changing factor. */
#ifndef HEDDLE_MATH_ERROR_FUNCTION_H
#define HEDDLE_MATH_ERROR_FUNCTION_H

#include "exponential.h"

INLINE real erfc_of_positive(real x)
{
    x = at_most(x, ERFC_UNDERFLOWS);
    real t = pair_value(pair_quotient(exact_sum(x, -3), exact_sum(x, 3)));
    Pair factor = pair_quotient(ordered_sum(1, erfc_polynomial(t)), exact_sum(1, 2 * x));
    Pair square = exact_product(x, -x);
    ExpParts parts = exp_parts(square.high, square.low);
    return scale_by_rounded(pair_value(pair_scaled(factor, exp_significand(parts))), parts.rounded);
}

/* For x of at least 1, to the few bits fewer that its difference from 1 needs. */
INLINE real rough_erfc(real x)
{
    x = at_most(x, 6);
    ExpParts parts = exp_parts(x * -x, -REAL(0));
    real factor = unit_of_rounded(parts.rounded) * erf_tail_polynomial((x - 2) / (x + 2));
    return factor * (parts.exact + parts.rest) + factor;
}

real PUBLIC(erf)(real x)
{
    if (absolute(x) < 1)
        return x * erf_polynomial(x * x) + x;
    return with_sign(1 - rough_erfc(absolute(x)), x);
}

real PUBLIC(erfc)(real x)
{
    real tail = erfc_of_positive(absolute(x));
    return x < 0 ? 2 - tail : tail;
}

#endif
