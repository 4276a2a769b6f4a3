/* Circular functions: x = k pi/2 + r with |r| <= pi/4, then polynomials for sin r and cos r. And their inverses. */
#ifndef HEDDLE_MATH_TRIGONOMETRIC_H
#define HEDDLE_MATH_TRIGONOMETRIC_H

#include "real.h"

typedef struct {
    Pair sine, cosine; /* of the remainder */
    word quadrant;     /* in the low two bits */
} Angle;

INLINE Angle angle_in_quadrant(Pair r, word quadrant)
{
    real z = r.high * r.high, half = r.high / -2;
    Pair leading = {.high = fused(half, r.high, 1)};
    leading.low = fused(half, r.high, 1 - leading.high);
    real sine_rest = r.high * z * sin_polynomial(z) + r.low * leading.high;
    real cosine_rest = z * z * cos_polynomial(z) + (leading.low - r.high * r.low);
    return (Angle){{r.high, sine_rest}, {leading.high, cosine_rest}, quadrant};
}

INLINE Angle reduce_angle(real x)
{
    real rounded = x * REAL(0.63661977236758134) + ROUNDER, k = rounded - ROUNDER;
    /* The first addend may be the smaller, but it is a multiple of the second's last place, which does as well. */
    Pair second = exact_product(k, -HALF_PI_REST), r = ordered_sum(fused(k, -HALF_PI, x), second.high);
    r.low += k * -HALF_PI_LAST + second.low;
    word quadrant = bits_of(rounded);
    if (__builtin_expect(absolute(x) >= HUGE_ANGLE, 0) && is_finite(x)) {
        double remainder = __heddle_reduce_huge_angle((double)x, ANGLE_REMAINDER);
        r.high = (real)remainder;
        r.low = (real)((remainder - (double)r.high) + __heddle_reduce_huge_angle((double)x, ANGLE_REMAINDER_REST));
        quadrant = bits_of((real)__heddle_reduce_huge_angle((double)x, ANGLE_QUADRANT) + ROUNDER);
    }
    return angle_in_quadrant(r, quadrant);
}

INLINE real sine_in_quadrant(Angle angle, word quadrant)
{
    real size = quadrant & 1 ? pair_value(angle.cosine) : pair_value(angle.sine);
    return times_sign(size, from_bits(quadrant << (WORD_BITS - 2)));
}

INLINE real sine_of(Angle angle)
{
    return sine_in_quadrant(angle, angle.quadrant);
}
INLINE real cosine_of(Angle angle)
{
    return sine_in_quadrant(angle, angle.quadrant + 1);
}

real PUBLIC(sin)(real x)
{
    real result = sine_of(reduce_angle(x));
    return x == 0 ? x : result;
}

real PUBLIC(cos)(real x)
{
    return cosine_of(reduce_angle(x));
}

void PUBLIC(sincos)(real x, real *sine, real *cosine)
{
    Angle angle = reduce_angle(x);
    *sine = x == 0 ? x : sine_of(angle);
    *cosine = cosine_of(angle);
}

INLINE Pair choose_pair(int first, Pair a, Pair b)
{
    return (Pair){first ? a.high : b.high, first ? a.low : b.low};
}

real PUBLIC(tan)(real x)
{
    Angle angle = reduce_angle(x);
    int odd = angle.quadrant & 1;
    Pair above = choose_pair(odd, angle.cosine, angle.sine), below = choose_pair(odd, angle.sine, angle.cosine);
    real inverse = 1 / pair_value(below), estimate = pair_value(above) * inverse;
    real residue = fused(-estimate, below.high, above.high) + fused(-estimate, below.low, above.low);
    return x == 0 ? x : times_sign(residue * inverse + estimate, from_bits(angle.quadrant << (WORD_BITS - 1)));
}

/* quarters * pi/2 + angle, for `quarters` of 0, 1 or 2. */
INLINE real add_quarter_turns(real quarters, Pair angle)
{
    Pair sum = ordered_sum(quarters * HALF_PI, angle.high);
    return sum.high + (quarters * HALF_PI_REST + sum.low + angle.low);
}

INLINE Pair atan_within_one(real t)
{
    real square = t * t;
    return (Pair){t, t * square * atan_polynomial(square)};
}

real PUBLIC(atan)(real x)
{
    real size = absolute(x), inverse = -1 / size;
    int steep = size > 1;
    return with_sign(add_quarter_turns(steep ? 1 : 0, atan_within_one(steep ? inverse : size)), x);
}

real PUBLIC(atan2)(real y, real x)
{
    real rise = absolute(y), run = absolute(x);
    int steep = rise > run;
    real ratio = (steep ? run : rise) / (steep ? rise : run);
    ratio = rise == run ? (run == 0 ? 0 : 1) : ratio;
    real quarters = steep ? 1 : (is_negative(x) ? 2 : 0);
    return with_sign(add_quarter_turns(quarters, atan_within_one(steep != is_negative(x) ? -ratio : ratio)), y);
}

/* asin(size) up to 1/2, and past it acos(size) = 2 asin(sqrt((1 - size) / 2)). */
INLINE Pair asin_or_acos(real size)
{
    int large = size > REAL(0.5);
    real square = large ? (1 - size) / 2 : size * size, root = square_root(square);
    real t = large ? 2 * root : size, lost = fused(-root, root, square) / root;
    return (Pair){t, t * square * asin_polynomial(square) + ((large & (size < 1)) ? lost : 0)};
}

real PUBLIC(asin)(real x)
{
    Pair angle = asin_or_acos(absolute(x));
    return with_sign(absolute(x) > REAL(0.5) ? add_quarter_turns(1, pair_negated(angle)) : pair_value(angle), x);
}

real PUBLIC(acos)(real x)
{
    Pair angle = asin_or_acos(absolute(x));
    int large = absolute(x) > REAL(0.5);
    real quarters = large ? (x < 0 ? 2 : 0) : 1, sign = large ? x : -x;
    return add_quarter_turns(quarters, (Pair){times_sign(angle.high, sign), times_sign(angle.low, sign)});
}

#endif
