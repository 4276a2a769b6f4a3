/* The float format, and constants at its precision. NAME_REST is what rounding took from NAME.
 * scripts/fit-polynomials derives the coefficients. */
#ifndef HEDDLE_MATH_SINGLE_FORMAT_H
#define HEDDLE_MATH_SINGLE_FORMAT_H

#include "linkage.h"

typedef float real;
typedef float _Complex complex_real;
typedef unsigned int word;
typedef int signed_word;

#define PUBLIC(name) __heddle_##name##f
#define BUILTIN(name) __builtin_##name##f

enum { WORD_BITS = 32, FRACTION_BITS = 23, EXPONENT_BIAS = 127 };

#define EXP_OVERFLOWS 89.5F     /* e^x is infinite from here up */
#define EXP_UNDERFLOWS (-105.F) /* and zero from here down */
#define HUGE_ANGLE 0x1p17F      /* three parts of pi/2 are too few to reduce a larger angle */
#define ERFC_UNDERFLOWS 10.2F

/* LN2_SHORT times any exponent is exact. */
#define LN2 0x1.62e43p-1F
#define LN2_REST (-0x1.05c61p-29F)
#define LN2_SHORT 0x1.62e4p-1F
#define LN2_SHORT_REST 0x1.7f7d1cp-20F
#define LOG2_E 0x1.715476p+0F
#define LOG2_E_REST 0x1.4ae0cp-26F
#define LN10 0x1.26bb1cp+1F
#define LN10_REST (-0x1.12aabap-25F)
#define LOG10_E 0x1.bcb7b2p-2F
#define LOG10_E_REST (-0x1.5b235ep-27F)
#define TWO_THIRDS 0x1.555556p-1F
#define TWO_THIRDS_REST (-0x1.555556p-26F)
#define HALF_PI 0x1.921fb6p+0F
#define HALF_PI_REST (-0x1.777a5cp-25F)
#define HALF_PI_LAST (-0x1.ee59dap-50F)

/* (e^x - 1 - x) / x^2, for x in [-0.3475, 0.3475]; error 2^-31.1. */
INLINE real exp_polynomial(real x)
{
    real p = 0x1.9e6ba2p-13F;
    p = p * x + 0x1.6d3ceap-10F;
    p = p * x + 0x1.1112dcp-7F;
    p = p * x + 0x1.5554f6p-5F;
    p = p * x + 0x1.555554p-3F;
    return p * x + 0x1p-1F;
}

/* (log(1 + x) - x) / x^2, for x in [-0.293, 0.4143]; error 2^-27.7. */
INLINE real log_polynomial(real x)
{
    real p = -0x1.3e4e08p-4F;
    p = p * x + 0x1.0a0726p-3F;
    p = p * x - 0x1.0ed41p-3F;
    p = p * x + 0x1.2223c2p-3F;
    p = p * x - 0x1.5429c8p-3F;
    p = p * x + 0x1.99a81cp-3F;
    p = p * x - 0x1.00042ep-2F;
    p = p * x + 0x1.555548p-2F;
    return p * x - 0x1.fffff8p-2F;
}

/* (2 atanh(s) - 2s - 2s^3/3) / s^5 with x = s^2, for x in [0, 0.0295]; error 2^-36.8. */
INLINE real atanh_polynomial(real x)
{
    real p = 0x1.dfa346p-3F;
    p = p * x + 0x1.24527ap-2F;
    return p * x + 0x1.999ap-2F;
}

/* (sin(r) - r) / r^3 with x = r^2, for x in [0, 0.63]; error 2^-27.9. */
INLINE real sin_polynomial(real x)
{
    real p = -0x1.991edp-13F;
    p = p * x + 0x1.1106ccp-7F;
    return p * x - 0x1.555544p-3F;
}

/* (cos(r) - 1 + r^2/2) / r^4 with x = r^2, for x in [0, 0.63]; error 2^-33.1. */
INLINE real cos_polynomial(real x)
{
    real p = 0x1.99e1c2p-16F;
    p = p * x - 0x1.6c0c1cp-10F;
    return p * x + 0x1.55554ap-5F;
}

/* (atan(t) - t) / t^3 with x = t^2, for x in [0, 1]; error 2^-27.5. */
INLINE real atan_polynomial(real x)
{
    real p = -0x1.de5538p-10F;
    p = p * x + 0x1.6a2f12p-7F;
    p = p * x - 0x1.0181aep-5F;
    p = p * x + 0x1.dcdfcp-5F;
    p = p * x - 0x1.58ce56p-4F;
    p = p * x + 0x1.c0cd8ap-4F;
    p = p * x - 0x1.24267ap-3F;
    p = p * x + 0x1.99926ap-3F;
    return p * x - 0x1.55554p-2F;
}

/* (asin(t) - t) / t^3 with x = t^2, for x in [0, 0.25]; error 2^-27.6. */
INLINE real asin_polynomial(real x)
{
    real p = 0x1.59c608p-5F;
    p = p * x + 0x1.8bbc38p-6F;
    p = p * x + 0x1.748994p-5F;
    p = p * x + 0x1.33016ep-4F;
    return p * x + 0x1.5555cap-3F;
}

/* (tanh(t) - t) / t^3 with x = t^2, for x in [0, 1]; error 2^-27.9. */
INLINE real tanh_polynomial(real x)
{
    real p = -0x1.7bd5dp-12F;
    p = p * x + 0x1.2f5c6ap-9F;
    p = p * x - 0x1.04f55p-7F;
    p = p * x + 0x1.603af8p-6F;
    p = p * x - 0x1.b96a7p-5F;
    p = p * x + 0x1.110c34p-3F;
    return p * x - 0x1.55553ep-2F;
}

/* erf(t) / t - 1 with x = t^2, for x in [0, 1]; error 2^-29.4. */
INLINE real erf_polynomial(real x)
{
    real p = 0x1.4c33fep-14F;
    p = p * x - 0x1.a50afcp-11F;
    p = p * x + 0x1.542e0ep-8F;
    p = p * x - 0x1.b7fe9p-6F;
    p = p * x + 0x1.ce2d5p-4F;
    p = p * x - 0x1.81274p-2F;
    return p * x + 0x1.06eba8p-3F;
}

/* erfc(t) e^(t^2) (1 + 2t) - 1 with x = (t - 3) / (t + 3), for x in [-1, 0.81]; error 2^-26.5. */
INLINE real erfc_polynomial(real x)
{
    real p = 0x1.11bb98p-14F;
    p = p * x - 0x1.e41fc8p-14F;
    p = p * x - 0x1.7619ccp-11F;
    p = p * x + 0x1.f60a58p-10F;
    p = p * x + 0x1.476dc6p-9F;
    p = p * x - 0x1.85c14ap-6F;
    p = p * x + 0x1.17d098p-4F;
    p = p * x - 0x1.e8862ap-4F;
    p = p * x + 0x1.098332p-3F;
    p = p * x - 0x1.85a274p-5F;
    p = p * x - 0x1.15c084p-3F;
    return p * x + 0x1.03148cp-2F;
}

/* erfc(t) e^(t^2) with x = (t - 2) / (t + 2), for x in [-0.3334, 0.5]; error 2^-33.6. */
INLINE real erf_tail_polynomial(real x)
{
    real p = 0x1.d83036p-8F;
    p = p * x + 0x1.e88a4p-9F;
    p = p * x - 0x1.438684p-4F;
    p = p * x + 0x1.eeea54p-3F;
    p = p * x - 0x1.b5703p-2F;
    return p * x + 0x1.058672p-2F;
}

/* cbrt(x), for x in [0.5, 4]; error 2^-15.4. */
INLINE real cbrt_polynomial(real x)
{
    real p = 0x1.82b6e6p-14F;
    p = p * x - 0x1.06dde8p-9F;
    p = p * x + 0x1.36daf8p-6F;
    p = p * x - 0x1.a45904p-4F;
    p = p * x + 0x1.67c4dap-2F;
    p = p * x - 0x1.98a1dep-1F;
    p = p * x + 0x1.3c04cp+0F;
    p = p * x - 0x1.584472p+0F;
    p = p * x + 0x1.40de14p+0F;
    return p * x + 0x1.8e9f4ep-2F;
}

#endif
