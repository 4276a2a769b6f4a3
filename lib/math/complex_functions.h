/* <complex.h>. The branch cuts follow Kahan, "Branch Cuts for Complex Elementary Functions"; each circular function is
 * its hyperbolic one, turned by a quarter. */
#ifndef HEDDLE_MATH_COMPLEX_FUNCTIONS_H
#define HEDDLE_MATH_COMPLEX_FUNCTIONS_H

#include "hyperbolic.h"
#include "power.h"
#include "trigonometric.h"

INLINE complex_real make_complex(real x, real y)
{
    complex_real z;
    __real__ z = x;
    __imag__ z = y;
    return z;
}

INLINE complex_real times_i(complex_real z)
{
    return make_complex(-__imag__ z, __real__ z);
}
INLINE complex_real over_i(complex_real z)
{
    return make_complex(__imag__ z, -__real__ z);
}
INLINE int is_infinite(real x)
{
    return absolute(x) == INFINITE;
}

real PUBLIC(creal)(complex_real z)
{
    return __real__ z;
}
real PUBLIC(cimag)(complex_real z)
{
    return __imag__ z;
}
real PUBLIC(cabs)(complex_real z)
{
    return PUBLIC(hypot)(__real__ z, __imag__ z);
}
real PUBLIC(carg)(complex_real z)
{
    return PUBLIC(atan2)(__imag__ z, __real__ z);
}
complex_real PUBLIC(conj)(complex_real z)
{
    return make_complex(__real__ z, -__imag__ z);
}

complex_real PUBLIC(cproj)(complex_real z)
{
    return is_infinite(__real__ z) || is_infinite(__imag__ z) ? make_complex(INFINITE, with_sign(0, __imag__ z)) : z;
}

/* (a cos y, b sin y) for the imaginary part y of `z`, times `factor`, which lets a part be finite although a product of
 * two factors is not. */
static complex_real polar(real a, real b, real factor, complex_real z)
{
    real y = __imag__ z;
    if (!is_finite(y) && is_infinite(__real__ z))
        return a == 0 ? make_complex(0, 0) : make_complex(INFINITE, NOT_A_NUMBER);
    if (!is_finite(y) && __real__ z != 0)
        return make_complex(NOT_A_NUMBER, NOT_A_NUMBER);
    Angle angle = reduce_angle(y);
    return make_complex(a == 0 && !is_finite(y) ? a : a * cosine_of(angle) * factor,
                        y == 0 ? times_sign(y, b) : (b == 0 && !is_finite(y) ? b : b * sine_of(angle) * factor));
}

complex_real PUBLIC(cexp)(complex_real z)
{
    real x = __real__ z;
    int is_large = x > EXP_OVERFLOWS - 2;
    real size = PUBLIC(exp)(is_large ? x / 2 : x);
    return polar(size, size, is_large ? size : 1, z);
}

/* (sinh x cos y, cosh x sin y), or with the two hyperbolic functions exchanged. */
static complex_real hyperbolic_polar(complex_real z, int is_sinh)
{
    real x = __real__ z, factor = 1, odd = PUBLIC(sinh)(x), even = PUBLIC(cosh)(x);
    if (absolute(x) > EXP_OVERFLOWS - 2) {
        factor = PUBLIC(exp)(absolute(x) / 2);
        even = factor / 2;
        odd = with_sign(even, x);
    }
    return polar(is_sinh ? odd : even, is_sinh ? even : odd, factor, z);
}

complex_real PUBLIC(csinh)(complex_real z)
{
    return hyperbolic_polar(z, 1);
}
complex_real PUBLIC(ccosh)(complex_real z)
{
    return hyperbolic_polar(z, 0);
}

complex_real PUBLIC(ctanh)(complex_real z)
{
    real x = __real__ z, y = __imag__ z;
    Angle angle = reduce_angle(y);
    real cosine = cosine_of(angle), product = y == 0 ? y : sine_of(angle) * cosine;
    if (absolute(x) > FRACTION_BITS && (is_finite(y) || is_infinite(x)))
        return make_complex(with_sign(1, x), is_finite(y) ? 4 * product * PUBLIC(exp)(-2 * absolute(x)) : 0);
    real odd = PUBLIC(sinh)(x), divisor = odd * odd + cosine * cosine;
    return make_complex(x == 0 ? x : odd * PUBLIC(cosh)(x) / divisor, y == 0 ? y : product / divisor);
}

complex_real PUBLIC(csin)(complex_real z)
{
    return over_i(PUBLIC(csinh)(times_i(z)));
}
complex_real PUBLIC(ccos)(complex_real z)
{
    return PUBLIC(ccosh)(times_i(z));
}
complex_real PUBLIC(ctan)(complex_real z)
{
    return over_i(PUBLIC(ctanh)(times_i(z)));
}

/* x^2 + y^2 - 1, without cancellation. */
INLINE real norm_less_one(real x, real y)
{
    Pair first = exact_product(x, x), second = exact_product(y, y);
    Pair high = pair_sum(exact_sum(first.high, -1), (Pair){second.high, 0}), low = exact_sum(first.low, second.low);
    return pair_value(pair_sum(exact_sum(high.high, high.low), low));
}

static real log_of_size(real x, real y)
{
    if (is_infinite(x) || is_infinite(y))
        return INFINITE;
    int is_flat = absolute(x) > absolute(y);
    real larger = absolute(is_flat ? x : y), smaller = absolute(is_flat ? y : x),
         ratio = smaller == 0 ? 0 : smaller / larger;
    if (larger > REAL(0.5) && larger < 2)
        return PUBLIC(log1p)(norm_less_one(larger, smaller)) / 2;
    return PUBLIC(log)(larger) + PUBLIC(log1p)(ratio * ratio) / 2;
}

complex_real PUBLIC(clog)(complex_real z)
{
    return make_complex(log_of_size(__real__ z, __imag__ z), PUBLIC(carg)(z));
}

complex_real PUBLIC(cpow)(complex_real base, complex_real exponent)
{
    real a = __real__ exponent, b = __imag__ exponent;
    if (a == 0 && b == 0)
        return make_complex(1, 0);
    if (__real__ base == 0 && __imag__ base == 0 && a > 0)
        return make_complex(0, 0);
    complex_real logarithm = PUBLIC(clog)(base);
    real x = __real__ logarithm, y = __imag__ logarithm;
    return PUBLIC(cexp)(make_complex(a * x - b * y, a * y + b * x));
}

complex_real PUBLIC(csqrt)(complex_real z)
{
    real x = __real__ z, y = __imag__ z;
    if (is_infinite(y))
        return make_complex(INFINITE, y);
    if (x == 0 && y == 0)
        return make_complex(0, y);
    real root_scale = absolute(x) > 1 || absolute(y) > 1 ? REAL(0.5) : FIRST_WITHOUT_FRACTION;
    real a = absolute(x) * root_scale * root_scale, b = y * root_scale * root_scale;
    real larger = square_root((a + PUBLIC(hypot)(a, b)) / 2) / root_scale, smaller = absolute(y) / (2 * larger);
    return make_complex(x < 0 ? smaller : larger, with_sign(x < 0 ? larger : smaller, y));
}

/* What the inverse sine and cosine share. */
typedef struct {
    real cosine;       /* of the real part of asin z, in proportion to the real part of z as its sine */
    real height;       /* the imaginary part of asin z */
    real cosine_angle; /* the real part of acos z */
} InverseSine;

static InverseSine inverse_sine(complex_real z)
{
    real x = __real__ z, y = __imag__ z;
    if (!(absolute(x) < FIRST_WITHOUT_FRACTION && absolute(y) < FIRST_WITHOUT_FRACTION))
        return (InverseSine){absolute(y), with_sign(log_of_size(x, y) + LN2, y),
                             x == 0 ? HALF_PI : PUBLIC(atan2)(absolute(y), x)};
    complex_real below = PUBLIC(csqrt)(make_complex(1 - x, -y)), above = PUBLIC(csqrt)(make_complex(1 + x, y));
    real height = PUBLIC(asinh)(__real__ below * __imag__ above - __imag__ below * __real__ above);
    return (InverseSine){__real__ below * __real__ above - __imag__ below * __imag__ above, with_sign(height, y),
                         2 * PUBLIC(atan2)(__real__ below, __real__ above)};
}

complex_real PUBLIC(casin)(complex_real z)
{
    InverseSine parts = inverse_sine(z);
    return make_complex(__real__ z == 0 ? __real__ z : PUBLIC(atan2)(__real__ z, parts.cosine), parts.height);
}

complex_real PUBLIC(cacos)(complex_real z)
{
    InverseSine parts = inverse_sine(z);
    return make_complex(parts.cosine_angle, -parts.height);
}

complex_real PUBLIC(cacosh)(complex_real z)
{
    InverseSine parts = inverse_sine(z);
    return make_complex(absolute(parts.height),
                        __imag__ z != __imag__ z ? parts.cosine_angle : with_sign(parts.cosine_angle, __imag__ z));
}

complex_real PUBLIC(casinh)(complex_real z)
{
    return over_i(PUBLIC(casin)(times_i(z)));
}

complex_real PUBLIC(catanh)(complex_real z)
{
    real x = absolute(__real__ z), y = __imag__ z, size = PUBLIC(hypot)(x, y), along;
    if (size > FIRST_WITHOUT_FRACTION)
        return make_complex(with_sign(is_finite(size) ? x / size / size : 0, __real__ z),
                            y != y ? y : with_sign(HALF_PI, y));
    if (x == 1 && absolute(y) < NEGLIGIBLE_SQUARE)
        along = (LN2 - PUBLIC(log)(absolute(y))) / 2;
    else
        along = x == 0 ? 0 : PUBLIC(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    real norm = x > absolute(y) ? norm_less_one(x, y) : norm_less_one(y, x);
    return make_complex(with_sign(along, __real__ z), PUBLIC(atan2)(2 * y, 0 - norm) / 2);
}

complex_real PUBLIC(catan)(complex_real z)
{
    return over_i(PUBLIC(catanh)(times_i(z)));
}

#endif
