/* The gamma function in double precision: Stirling's series from 12 up, the recurrence below that, and
 * reflection far to the left. The float functions round these results. */
#ifndef HEDDLE_MATH_GAMMA_H
#define HEDDLE_MATH_GAMMA_H

#include "power.h"
#include "trigonometric.h"

enum { STIRLING_FROM = 12 };

static Pair shared_extended_log(real x)
{
    return extended_log(x);
}

static Pair log_of_pair(Pair x)
{
    return pair_sum(shared_extended_log(x.high), (Pair){x.low / x.high, 0});
}

static Pair stirling_log_gamma(Pair x)
{
    const Pair half_log_two_pi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
    real inverse = 1 / x.high, z = inverse * inverse;
    real series = 1.0 / 1188 + z * (-691.0 / 360360 + z * (1.0 / 156));
    series = 1.0 / 12 + z * (-1.0 / 360 + z * (1.0 / 1260 + z * (-1.0 / 1680 + z * series)));
    Pair main = pair_product(pair_sum(x, (Pair){-0.5, 0}), pair_sum(log_of_pair(x), (Pair){-1, 0}));
    return pair_normalized(pair_sum(main, pair_sum(half_log_two_pi, exact_sum(-0.5, series * inverse))));
}

/* sin(pi x) for |x| < 2^52. */
INLINE real sin_of_half_turns(real x)
{
    real quarters = round_even(2 * x);
    Pair r = pair_scaled((Pair){HALF_PI, HALF_PI_REST}, 2 * x - quarters);
    return sine_of(angle_in_quadrant(r, (word)(signed_word)quarters));
}

/* gamma(x) = e^exponent / divisor */
typedef struct {
    Pair exponent, divisor;
} Gamma;

static Gamma gamma_parts(real x)
{
    if (x < -STIRLING_FROM) {
        Pair divisor = pair_quotient(exact_product(-x, sin_of_half_turns(x)), (Pair){2 * HALF_PI, 2 * HALF_PI_REST});
        return (Gamma){pair_negated(stirling_log_gamma((Pair){-x, 0})), pair_normalized(divisor)};
    }
    Pair divisor = {1, 0};
    int steps = 0;
    for (; x + steps < STIRLING_FROM; steps++)
        divisor = pair_product(divisor, exact_sum(x, steps));
    return (Gamma){stirling_log_gamma(exact_sum(x, steps)), pair_normalized(divisor)};
}

real PUBLIC(tgamma)(real x)
{
    if (absolute(x) < 0x1p-56)
        return 1 / x;
    if (x != x || (x < 0 && is_integer(x)))
        return NOT_A_NUMBER;
    if (absolute(x) > 200)
        return x > 0 ? INFINITE : 0 * sin_of_half_turns(x);
    Gamma gamma = gamma_parts(x);
    ExpParts parts = exp_parts(gamma.exponent.high, gamma.exponent.low);
    Pair significand = pair_normalized(pair_sum(ordered_sum(1, parts.exact), (Pair){parts.rest, 0}));
    return scale_by_rounded(pair_value(pair_quotient(significand, gamma.divisor)), parts.rounded);
}

real PUBLIC(lgamma)(real x)
{
    if (!is_finite(x))
        return absolute(x);
    if (x <= 0 && is_integer(x))
        return INFINITE;
    if (absolute(x) < 0x1p-56)
        return -PUBLIC(log)(absolute(x));
    if (x > 0x1p70)
        return x * (PUBLIC(log)(x) - 1);
    if (x >= 0.5 && x <= 2.5) { /* around the zeros at 1 and 2 */
        real t = x < 1.5 ? x - 1 : x - 2;
        Pair above = exact_product(t, lgamma_polynomial(t));
        return pair_value(x < 1.5 ? pair_sum(above, pair_negated(shared_extended_log(x))) : above) + 0.0;
    }
    Gamma gamma = gamma_parts(x);
    Pair size = gamma.divisor.high < 0 ? pair_negated(gamma.divisor) : gamma.divisor;
    return pair_value(pair_sum(gamma.exponent, pair_negated(log_of_pair(size))));
}

real KERNEL_ONLY(lgamma_r)(real x, int *sign)
{
    int is_in_odd_interval = x < 0 && !is_integer(x) && !is_integer(round_down(x) / 2);
    *sign = is_in_odd_interval || (x == 0 && is_negative(x)) ? -1 : 1;
    return PUBLIC(lgamma)(x);
}

#endif
