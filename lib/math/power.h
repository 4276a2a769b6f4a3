/* Powers and roots. */
#ifndef HEDDLE_MATH_POWER_H
#define HEDDLE_MATH_POWER_H

#include "exponential.h"
#include "logarithm.h"

INLINE int is_integer(real x)
{
    return round_down(x) == x;
}
INLINE int is_odd(real x)
{
    return is_integer(x) & !is_integer(x / 2);
}

real PUBLIC(pow)(real x, real y)
{
    real size = absolute(x);
    Pair logarithm = extended_log(size);
    logarithm.high = log_or_limit(size, logarithm.high);
    real result = exp_of_pair(pair_scaled(logarithm, y));
    result = ((size == 1) & (absolute(y) == INFINITE)) ? 1 : result;
    result = is_odd(y) ? times_sign(result, x) : result;
    result = ((x < 0) & (x > -INFINITE) & !is_integer(y)) ? NOT_A_NUMBER : result;
    return ((x == 1) | (y == 0)) ? 1 : result;
}

real PUBLIC(sqrt)(real x)
{
    return square_root(x);
}

/* An estimate by a polynomial, then Newton's steps, the last with an exact residue. */
real PUBLIC(cbrt)(real x)
{
    Scaled parts = split(absolute(x), 1);
    real third = (parts.exponent * REAL(1.0 / 3) + ROUNDER) - ROUNDER;
    real cube = parts.significand * unit_of_exponent(parts.exponent - 3 * third);
    real root = cbrt_polynomial(cube);
    if (WORD_BITS > 32)
        root = (2 * root + cube / (root * root)) * REAL(1.0 / 3);
    Pair square = exact_product(root, root);
    root -= (square.low * root + fused(square.high, root, -cube)) / (3 * square.high);
    return (is_finite(x) & (x != 0)) ? with_sign(root * unit_of_exponent(third), x) : x;
}

real PUBLIC(hypot)(real x, real y)
{
    real a = absolute(x), b = absolute(y);
    real larger = a > b ? a : b, smaller = a > b ? b : a;
    int far = EXPONENT_BIAS * 3 / 4;
    real factor = larger > power_of_two(far / 2) ? power_of_two(-far) : 1;
    factor = larger < power_of_two(-far / 2) ? power_of_two(far) : factor;
    a = larger * factor;
    b = smaller * factor;
    real result = square_root(fused(a, a, b * b)) / factor;
    return ((absolute(x) == INFINITE) | (absolute(y) == INFINITE)) ? INFINITE : result;
}

#endif
