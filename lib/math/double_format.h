/* The double format, and constants at its precision. NAME_REST is what rounding took from NAME.
 * scripts/fit-polynomials derives the coefficients. */
#ifndef HEDDLE_MATH_DOUBLE_FORMAT_H
#define HEDDLE_MATH_DOUBLE_FORMAT_H

#include "linkage.h"

typedef double real;
typedef double _Complex complex_real;
typedef unsigned long long word;
typedef long long signed_word;

#define PUBLIC(name) __heddle_##name
#define BUILTIN(name) __builtin_##name

enum { WORD_BITS = 64, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

#define EXP_OVERFLOWS 711.0     /* e^x is infinite from here up */
#define EXP_UNDERFLOWS (-746.0) /* and zero from here down */
#define HUGE_ANGLE 0x1p40       /* three parts of pi/2 are too few to reduce a larger angle */
#define ERFC_UNDERFLOWS 27.3

/* LN2_SHORT times any exponent is exact. */
#define LN2 0x1.62e42fefa39efp-1
#define LN2_REST 0x1.abc9e3b39803fp-56
#define LN2_SHORT 0x1.62e42fefa4p-1
#define LN2_SHORT_REST (-0x1.8432a1b0e2634p-43)
#define LOG2_E 0x1.71547652b82fep+0
#define LOG2_E_REST 0x1.777d0ffda0d24p-56
#define LN10 0x1.26bb1bbb55516p+1
#define LN10_REST (-0x1.f48ad494ea3e9p-53)
#define LOG10_E 0x1.bcb7b1526e50ep-2
#define LOG10_E_REST 0x1.95355baaafad3p-57
#define TWO_THIRDS 0x1.5555555555555p-1
#define TWO_THIRDS_REST 0x1.5555555555555p-55
#define HALF_PI 0x1.921fb54442d18p+0
#define HALF_PI_REST 0x1.1a62633145c07p-54
#define HALF_PI_LAST (-0x1.f1976b7ed8fbcp-110)

/* (e^x - 1 - x) / x^2, for x in [-0.3475, 0.3475]; error 2^-61.6. */
INLINE real exp_polynomial(real x)
{
    real p = 0x1.1f20e5bb60fbp-29;
    p = p * x + 0x1.af5fd39fd6bf7p-26;
    p = p * x + 0x1.27e50ee76b82bp-22;
    p = p * x + 0x1.71ddf7c23e406p-19;
    p = p * x + 0x1.a01a01901bbf5p-16;
    p = p * x + 0x1.a01a01b019a6p-13;
    p = p * x + 0x1.6c16c16c1a442p-10;
    p = p * x + 0x1.111111110f636p-7;
    p = p * x + 0x1.555555555554ep-5;
    p = p * x + 0x1.5555555555559p-3;
    return p * x + 0x1p-1;
}

/* (log(1 + x) - x) / x^2, for x in [-0.293, 0.4143]; error 2^-59.2. */
INLINE real log_polynomial(real x)
{
    real p = -0x1.995bacc6a0b04p-6;
    p = p * x + 0x1.da5740489373cp-5;
    p = p * x - 0x1.018a5189a1a35p-4;
    p = p * x + 0x1.b913fe740f154p-5;
    p = p * x - 0x1.b3682468d326cp-5;
    p = p * x + 0x1.dcebe1dbee121p-5;
    p = p * x - 0x1.00e877c2a711ap-4;
    p = p * x + 0x1.1167f16db5833p-4;
    p = p * x - 0x1.2486d1b484664p-4;
    p = p * x + 0x1.3b0d70a80d4fcp-4;
    p = p * x - 0x1.55559afb8af83p-4;
    p = p * x + 0x1.745d5aecd4204p-4;
    p = p * x - 0x1.999999675bf7dp-4;
    p = p * x + 0x1.c71c70151e17fp-4;
    p = p * x - 0x1.fffffff9b14c5p-4;
    p = p * x + 0x1.24924927a0a1fp-3;
    p = p * x - 0x1.55555555637d4p-3;
    p = p * x + 0x1.9999999994387p-3;
    p = p * x - 0x1.ffffffffffeefp-3;
    p = p * x + 0x1.555555555556fp-2;
    return p * x - 0x1p-1;
}

/* (2 atanh(s) - 2s - 2s^3/3) / s^5 with x = s^2, for x in [0, 0.0295]; error 2^-66.3. */
INLINE real atanh_polynomial(real x)
{
    real p = 0x1.0e54c3706e264p-3;
    p = p * x + 0x1.0f7e01dd9928dp-3;
    p = p * x + 0x1.3b1f007765981p-3;
    p = p * x + 0x1.745ce97502026p-3;
    p = p * x + 0x1.c71c722e9f3dep-3;
    p = p * x + 0x1.2492492456fd1p-2;
    return p * x + 0x1.9999999999b37p-2;
}

/* (sin(r) - r) / r^3 with x = r^2, for x in [0, 0.63]; error 2^-57.8. */
INLINE real sin_polynomial(real x)
{
    real p = 0x1.5d7f1fc141b1dp-33;
    p = p * x - 0x1.ae5e22dd22263p-26;
    p = p * x + 0x1.71de352352f6fp-19;
    p = p * x - 0x1.a01a019bb243ap-13;
    p = p * x + 0x1.111111110f58fp-7;
    return p * x - 0x1.5555555555547p-3;
}

/* (cos(r) - 1 + r^2/2) / r^4 with x = r^2, for x in [0, 0.63]; error 2^-63.9. */
INLINE real cos_polynomial(real x)
{
    real p = -0x1.8f96f47ea5db1p-37;
    p = p * x + 0x1.1ee9beb91f19fp-29;
    p = p * x - 0x1.27e4f7c82d52bp-22;
    p = p * x + 0x1.a01a019c5799cp-16;
    p = p * x - 0x1.6c16c16c14de9p-10;
    return p * x + 0x1.555555555554ap-5;
}

/* (atan(t) - t) / t^3 with x = t^2, for x in [0, 1]; error 2^-57.7. */
INLINE real atan_polynomial(real x)
{
    real p = 0x1.c4659918392bep-17;
    p = p * x - 0x1.447dd9f007af9p-13;
    p = p * x + 0x1.ba112f85db787p-11;
    p = p * x - 0x1.7e87d6eb1ab48p-9;
    p = p * x + 0x1.dbe70dca30d14p-8;
    p = p * x - 0x1.ca830b8868381p-7;
    p = p * x + 0x1.69cdb25818da8p-6;
    p = p * x - 0x1.eb4080a19b3e8p-6;
    p = p * x + 0x1.2c95681c4af91p-5;
    p = p * x - 0x1.59d6a4da186adp-5;
    p = p * x + 0x1.82ee32a9f5e8ep-5;
    p = p * x - 0x1.ae64297fb2d02p-5;
    p = p * x + 0x1.e1bcefef57155p-5;
    p = p * x - 0x1.110e6cf247803p-4;
    p = p * x + 0x1.3b136a04a9863p-4;
    p = p * x - 0x1.745d11f9b1851p-4;
    p = p * x + 0x1.c71c7184147e6p-4;
    p = p * x - 0x1.2492492391f77p-3;
    p = p * x + 0x1.9999999995adep-3;
    return p * x - 0x1.555555555552ap-2;
}

/* (asin(t) - t) / t^3 with x = t^2, for x in [0, 0.25]; error 2^-55.9. */
INLINE real asin_polynomial(real x)
{
    real p = 0x1.05c8e09e2c963p-5;
    p = p * x - 0x1.0ae4c7a114bddp-6;
    p = p * x + 0x1.40a7a1047fa2ap-6;
    p = p * x + 0x1.aac2a04e75e17p-8;
    p = p * x + 0x1.8ee2ef7cd23a8p-7;
    p = p * x + 0x1.c6f8bf826e4d9p-7;
    p = p * x + 0x1.1c6c2482e83a4p-6;
    p = p * x + 0x1.6e89efae052b2p-6;
    p = p * x + 0x1.f1c72c6b503a5p-6;
    p = p * x + 0x1.6db6db41d9203p-5;
    p = p * x + 0x1.333333336f82dp-4;
    return p * x + 0x1.5555555555387p-3;
}

/* erf(t) / t - 1 with x = t^2, for x in [0, 1]; error 2^-55.9. */
INLINE real erf_polynomial(real x)
{
    real p = -0x1.a467d7c20490bp-31;
    p = p * x + 0x1.d4ad3b3e128p-27;
    p = p * x - 0x1.5bada61545805p-23;
    p = p * x + 0x1.b9714aae16629p-20;
    p = p * x - 0x1.f4c8d6c787c8p-17;
    p = p * x + 0x1.f9a2a275dddd7p-14;
    p = p * x - 0x1.c02daf3d0109ap-11;
    p = p * x + 0x1.565bccf285e55p-8;
    p = p * x - 0x1.b82ce311c6f1fp-6;
    p = p * x + 0x1.ce2f21a040004p-4;
    p = p * x - 0x1.812746b0379a7p-2;
    return p * x + 0x1.06eba8214db68p-3;
}

/* erfc(t) e^(t^2) (1 + 2t) - 1 with x = (t - 3) / (t + 3), for x in [-1, 0.81]; error 2^-56.0. */
INLINE real erfc_polynomial(real x)
{
    real p = 0x1.a379566cca91ep-32;
    p = p * x - 0x1.c7de9115cc5c2p-32;
    p = p * x - 0x1.0bdd13982838ap-27;
    p = p * x - 0x1.1df1a083a9437p-27;
    p = p * x + 0x1.72b5ba71a49e7p-25;
    p = p * x + 0x1.94ad2224e098fp-24;
    p = p * x - 0x1.39517fd083a3ep-23;
    p = p * x - 0x1.478dd341aca12p-21;
    p = p * x + 0x1.84686da402626p-22;
    p = p * x + 0x1.d19a455543effp-19;
    p = p * x - 0x1.8a65f23b417d2p-21;
    p = p * x - 0x1.51368582ecf9ap-16;
    p = p * x + 0x1.4c3c7cde83b83p-18;
    p = p * x + 0x1.065a15be97612p-13;
    p = p * x - 0x1.b912cca56302bp-14;
    p = p * x - 0x1.98db4ffcec48p-11;
    p = p * x + 0x1.ef1bde1734c3p-10;
    p = p * x + 0x1.4b884e3f31062p-9;
    p = p * x - 0x1.8574c40cf0867p-6;
    p = p * x + 0x1.17ca2877f2471p-4;
    p = p * x - 0x1.e88b803a45e21p-4;
    p = p * x + 0x1.098366a5b46afp-3;
    p = p * x - 0x1.85a15c58aa7bfp-5;
    p = p * x - 0x1.15c084bb9e8f3p-3;
    return p * x + 0x1.03148b5f9261dp-2;
}

/* erfc(t) e^(t^2) with x = (t - 2) / (t + 2), for x in [-0.3334, 0.5]; error 2^-55.2. */
INLINE real erf_tail_polynomial(real x)
{
    real p = -0x1.90142ac6b790dp-17;
    p = p * x + 0x1.12ba9e6654841p-15;
    p = p * x + 0x1.6d1304881b333p-13;
    p = p * x + 0x1.691198bbdf3ap-15;
    p = p * x - 0x1.0170a213efc83p-10;
    p = p * x - 0x1.bc248c26b2261p-11;
    p = p * x + 0x1.ca95f967b241p-8;
    p = p * x + 0x1.e9471671f1c9fp-9;
    p = p * x - 0x1.437f0b6a37627p-4;
    p = p * x + 0x1.eeea7dc89ada6p-3;
    p = p * x - 0x1.b57034efd3e68p-2;
    return p * x + 0x1.058671b52c78ep-2;
}

/* cbrt(x), for x in [0.5, 4]; error 2^-15.7. */
INLINE real cbrt_polynomial(real x)
{
    real p = 0x1.82b77b45fa001p-14;
    p = p * x - 0x1.06de39f82414bp-9;
    p = p * x + 0x1.36db41e04da55p-6;
    p = p * x - 0x1.a4594b9918381p-4;
    p = p * x + 0x1.67c501a2950ccp-2;
    p = p * x - 0x1.98a1f79ddf005p-1;
    p = p * x + 0x1.3c04c8ab30f6cp+0;
    p = p * x - 0x1.5844744407feep+0;
    p = p * x + 0x1.40de13b6a54c4p+0;
    return p * x + 0x1.8e9f4ebc6fp-2;
}

/* lgamma(2 + x) / x, for x in [-0.5, 0.5]; error 2^-56.5. */
INLINE real lgamma_polynomial(real x)
{
    real p = -0x1.d99f05ae94becp-26;
    p = p * x + 0x1.1be4fa93e17cap-22;
    p = p * x - 0x1.2992a399c9e97p-21;
    p = p * x + 0x1.f5cdf286cc26dp-21;
    p = p * x - 0x1.0a646a27f0287p-19;
    p = p * x + 0x1.25d79ec460c9ap-18;
    p = p * x - 0x1.3d3b3878a7f5bp-17;
    p = p * x + 0x1.580ca073b85b3p-16;
    p = p * x - 0x1.78d96a902e405p-15;
    p = p * x + 0x1.a127af09156e6p-14;
    p = p * x - 0x1.d3fd695d69124p-13;
    p = p * x + 0x1.0b36af9b596e3p-11;
    p = p * x - 0x1.38ac5bfc81c17p-10;
    p = p * x + 0x1.7add6ead69781p-9;
    p = p * x - 0x1.e404fc21ddbedp-8;
    p = p * x + 0x1.51322ac7d87acp-6;
    p = p * x - 0x1.13e001a55753dp-4;
    p = p * x + 0x1.4a34cc4a60fa6p-2;
    return p * x + 0x1.b0ee6072093cep-2;
}

#endif
