/* Bessel functions of integer order, in double precision. The float functions round these results.
 *
 * Below 25 they come from their power series, summed in pairs, which leaves room for the terms to cancel. From there
 * up, orders 0 and 1 come from Hankel's expansion. Other orders follow by recurrence, in the direction in which it is
 * stable. */
#ifndef HEDDLE_MATH_BESSEL_H
#define HEDDLE_MATH_BESSEL_H

#include "gamma.h"

enum { HANKEL_FROM = 25 };

/* Long products carry this factor, so that their low parts do not underflow before the result does. */
#define HEADROOM 0x1p200
#define INVERSE_PI ((Pair){0x1.45f306dc9c883p-2, -0x1.6b01ec5417056p-56})

/* Many steps follow each other here, so each leaves a normalized pair. */
static Pair plus(Pair a, Pair b)
{
    Pair sum = pair_sum(a, b);
    return exact_sum(sum.high, sum.low);
}
INLINE Pair minus(Pair a, Pair b)
{
    return plus(a, pair_negated(b));
}
static Pair times(Pair a, Pair b)
{
    return pair_normalized(pair_product(a, b));
}
static Pair over(Pair a, Pair b)
{
    return pair_normalized(pair_quotient(a, b));
}
INLINE Pair pair_of(real x)
{
    return (Pair){x, 0};
}

typedef enum { FIRST_KIND, SECOND_KIND } BesselKind;

/* The second kind is only for orders 0 and 1. The factor (x/2)^n / n! is left out, and so are the logarithm and pole.
 */
static Pair bessel_series(BesselKind kind, real order, real x)
{
    Pair step = exact_product(x / 2, -x / 2), term = pair_of(1), weight = pair_of(kind == SECOND_KIND ? order : 1);
    Pair sum = weight;
    for (real k = 1; absolute(term.high) > 0x1p-75; k++) {
        term = over(times(term, step), pair_of(k * (k + order)));
        if (kind == SECOND_KIND)
            weight = plus(weight, over(pair_of(2 * k + order), pair_of(k * (k + order))));
        sum = plus(sum, times(term, weight));
    }
    return sum;
}

/* With the headroom. */
static Pair small_bessel_j(real order, real x)
{
    Pair factor = pair_of(HEADROOM);
    for (real k = 1; k <= order && factor.high; k++)
        factor = over(times(factor, pair_of(x)), pair_of(2 * k));
    return times(factor, bessel_series(FIRST_KIND, order, x));
}

INLINE Pair small_bessel_y(int order, real x)
{
    const Pair euler_less_log_two = {-0x1.dadb014541eb2p-4, -0x1.be095d05c0a81p-62};
    Pair logarithm = plus(shared_extended_log(x), euler_less_log_two);
    Pair sum = times(times(logarithm, small_bessel_j(order, x)), pair_of(2 / HEADROOM));
    sum = minus(sum, times(bessel_series(SECOND_KIND, order, x), pair_of(order ? x / 2 : 1)));
    return times(order ? minus(sum, over(pair_of(2), pair_of(x))) : sum, INVERSE_PI);
}

INLINE Pair signed_part(Angle angle, word quadrant)
{
    Pair size = choose_pair(quadrant & 1, angle.cosine, angle.sine);
    return quadrant & 2 ? pair_negated(size) : size;
}

/* The phase is x - pi/4, less a quarter turn for order 1, and less another for the second kind. */
INLINE Pair hankel(BesselKind kind, int order, real x)
{
    real term = 1, even_rest = 0, odd = 0;
    for (int k = 1; absolute(term) > 0x1p-62; k++) {
        term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (k % 2 ? 8.0 * k : -8.0 * k) / x;
        even_rest += k % 2 ? 0 : term;
        odd += k % 2 ? term : 0;
    }
    Angle angle = reduce_angle(x);
    word quadrant = angle.quadrant - order - (kind == SECOND_KIND);
    Pair sine = signed_part(angle, quadrant), cosine = signed_part(angle, quadrant + 1);
    Pair along = plus(sine, cosine), across = minus(sine, cosine);
    Pair wave = plus(along, pair_of(even_rest * along.high - odd * across.high));

    const Pair inverse_root_pi = {0x1.20dd750429b6dp-1, 0x1.1ae3a914fed80p-57};
    real root = square_root(x);
    return over(times(wave, inverse_root_pi), (Pair){root, fused(-root, root, x) / (2 * root)});
}

static Pair low_order_bessel(BesselKind kind, int order, real x)
{
    return x < HANKEL_FROM ? small_bessel_y(order, x) : hankel(kind, order, x);
}

/* For the first kind, x must be at least the order and HANKEL_FROM. */
static Pair bessel_upwards(BesselKind kind, real order, real x)
{
    Pair lower = low_order_bessel(kind, order == 1, x);
    if (order <= 1)
        return lower;
    Pair higher = low_order_bessel(kind, 1, x);
    for (real k = 1; k < order; k++) {
        Pair factor = over(pair_of(2 * k), pair_of(x));
        if (!is_finite(factor.high * higher.high))
            return pair_of(-INFINITE);
        Pair next = minus(times(factor, higher), lower);
        lower = higher;
        higher = next;
    }
    return higher;
}

/* For an order above x, with the headroom. The ratios of neighbouring orders forget where they were started. */
INLINE Pair bessel_j_downwards(real order, real x)
{
    real base = round_down(x);
    Pair ratio = pair_of(0), product = pair_of(HEADROOM);
    for (real k = order + 16 + 4 * round_down(square_root(order)); k > base && product.high; k--) {
        ratio = over(pair_of(x), minus(pair_of(2 * k), times(ratio, pair_of(x))));
        product = k <= order ? times(product, ratio) : product;
    }
    return times(product, bessel_upwards(FIRST_KIND, base, x));
}

real KERNEL_ONLY(jn)(int n, real x)
{
    real order = absolute(n), size = absolute(x), result;
    if (!is_finite(x))
        result = x != x ? x : 0;
    else if (size < HANKEL_FROM)
        result = small_bessel_j(order, size).high / HEADROOM;
    else if (order > size)
        result = bessel_j_downwards(order, size).high / HEADROOM;
    else
        result = bessel_upwards(FIRST_KIND, order, size).high;
    return n % 2 && (n < 0) != is_negative(x) ? -result : result;
}

real KERNEL_ONLY(yn)(int n, real x)
{
    real order = absolute(n), result;
    if (!(x >= 0))
        return NOT_A_NUMBER;
    if (x == INFINITE)
        result = 0;
    else if (x == 0 || (order > 1 && x < 0x1p-600))
        result = -INFINITE;
    else if (order == 1 && x < 0x1p-600)
        result = over(INVERSE_PI, pair_of(x * HEADROOM)).high * (-2 * HEADROOM);
    else
        result = bessel_upwards(SECOND_KIND, order, x).high;
    return n < 0 && n % 2 ? -result : result;
}

real KERNEL_ONLY(j0)(real x)
{
    return KERNEL_ONLY(jn)(0, x);
}
real KERNEL_ONLY(j1)(real x)
{
    return KERNEL_ONLY(jn)(1, x);
}
real KERNEL_ONLY(y0)(real x)
{
    return KERNEL_ONLY(yn)(0, x);
}
real KERNEL_ONLY(y1)(real x)
{
    return KERNEL_ONLY(yn)(1, x);
}

#endif
