/* Type-generic math (C17 7.25). */
#ifndef __HEDDLE_TGMATH_H
#define __HEDDLE_TGMATH_H

#include <complex.h>
#include <math.h>

/* Has the type that an argument counts as: its own, or double for an integer. */
#define __tg_type(x)                                               \
    _Generic((x), float : 0.0F, long double : 0.0L, float _Complex \
             : (float _Complex)0, double _Complex                  \
             : (double _Complex)0, long double _Complex            \
             : (long double _Complex)0, default : 0.0)

#define __tg_real(type, name) _Generic(type, float : name##f, double : name, long double : name##l)
#define __tg_either(type, name, complex_name)     \
    _Generic(type, float                          \
             : name##f, double                    \
             : name, long double                  \
             : name##l, float _Complex            \
             : complex_name##f, double _Complex   \
             : complex_name, long double _Complex \
             : complex_name##l)

#undef acos
#define acos(x) __tg_either(__tg_type(x), acos, cacos)(x)
#undef asin
#define asin(x) __tg_either(__tg_type(x), asin, casin)(x)
#undef atan
#define atan(x) __tg_either(__tg_type(x), atan, catan)(x)
#undef acosh
#define acosh(x) __tg_either(__tg_type(x), acosh, cacosh)(x)
#undef asinh
#define asinh(x) __tg_either(__tg_type(x), asinh, casinh)(x)
#undef atanh
#define atanh(x) __tg_either(__tg_type(x), atanh, catanh)(x)
#undef cos
#define cos(x) __tg_either(__tg_type(x), cos, ccos)(x)
#undef sin
#define sin(x) __tg_either(__tg_type(x), sin, csin)(x)
#undef tan
#define tan(x) __tg_either(__tg_type(x), tan, ctan)(x)
#undef cosh
#define cosh(x) __tg_either(__tg_type(x), cosh, ccosh)(x)
#undef sinh
#define sinh(x) __tg_either(__tg_type(x), sinh, csinh)(x)
#undef tanh
#define tanh(x) __tg_either(__tg_type(x), tanh, ctanh)(x)
#undef exp
#define exp(x) __tg_either(__tg_type(x), exp, cexp)(x)
#undef log
#define log(x) __tg_either(__tg_type(x), log, clog)(x)
#undef sqrt
#define sqrt(x) __tg_either(__tg_type(x), sqrt, csqrt)(x)
#undef fabs
#define fabs(x) __tg_either(__tg_type(x), fabs, cabs)(x)
#undef pow
#define pow(x, y) __tg_either(__tg_type(x) + __tg_type(y), pow, cpow)(x, y)

#undef carg
#define carg(x) __tg_either(__tg_type(x), carg, carg)(x)
#undef cimag
#define cimag(x) __tg_either(__tg_type(x), cimag, cimag)(x)
#undef conj
#define conj(x) __tg_either(__tg_type(x), conj, conj)(x)
#undef cproj
#define cproj(x) __tg_either(__tg_type(x), cproj, cproj)(x)
#undef creal
#define creal(x) __tg_either(__tg_type(x), creal, creal)(x)

#undef cbrt
#define cbrt(x) __tg_real(__tg_type(x), cbrt)(x)
#undef ceil
#define ceil(x) __tg_real(__tg_type(x), ceil)(x)
#undef erf
#define erf(x) __tg_real(__tg_type(x), erf)(x)
#undef erfc
#define erfc(x) __tg_real(__tg_type(x), erfc)(x)
#undef exp2
#define exp2(x) __tg_real(__tg_type(x), exp2)(x)
#undef expm1
#define expm1(x) __tg_real(__tg_type(x), expm1)(x)
#undef floor
#define floor(x) __tg_real(__tg_type(x), floor)(x)
#undef ilogb
#define ilogb(x) __tg_real(__tg_type(x), ilogb)(x)
#undef lgamma
#define lgamma(x) __tg_real(__tg_type(x), lgamma)(x)
#undef llrint
#define llrint(x) __tg_real(__tg_type(x), llrint)(x)
#undef llround
#define llround(x) __tg_real(__tg_type(x), llround)(x)
#undef log10
#define log10(x) __tg_real(__tg_type(x), log10)(x)
#undef log1p
#define log1p(x) __tg_real(__tg_type(x), log1p)(x)
#undef log2
#define log2(x) __tg_real(__tg_type(x), log2)(x)
#undef logb
#define logb(x) __tg_real(__tg_type(x), logb)(x)
#undef lrint
#define lrint(x) __tg_real(__tg_type(x), lrint)(x)
#undef lround
#define lround(x) __tg_real(__tg_type(x), lround)(x)
#undef nearbyint
#define nearbyint(x) __tg_real(__tg_type(x), nearbyint)(x)
#undef rint
#define rint(x) __tg_real(__tg_type(x), rint)(x)
#undef round
#define round(x) __tg_real(__tg_type(x), round)(x)
#undef tgamma
#define tgamma(x) __tg_real(__tg_type(x), tgamma)(x)
#undef trunc
#define trunc(x) __tg_real(__tg_type(x), trunc)(x)
#undef frexp
#define frexp(x, y) __tg_real(__tg_type(x), frexp)(x, y)
#undef ldexp
#define ldexp(x, y) __tg_real(__tg_type(x), ldexp)(x, y)
#undef nexttoward
#define nexttoward(x, y) __tg_real(__tg_type(x), nexttoward)(x, y)
#undef scalbn
#define scalbn(x, y) __tg_real(__tg_type(x), scalbn)(x, y)
#undef scalbln
#define scalbln(x, y) __tg_real(__tg_type(x), scalbln)(x, y)
#undef atan2
#define atan2(x, y) __tg_real(__tg_type(x) + __tg_type(y), atan2)(x, y)
#undef copysign
#define copysign(x, y) __tg_real(__tg_type(x) + __tg_type(y), copysign)(x, y)
#undef fdim
#define fdim(x, y) __tg_real(__tg_type(x) + __tg_type(y), fdim)(x, y)
#undef fmax
#define fmax(x, y) __tg_real(__tg_type(x) + __tg_type(y), fmax)(x, y)
#undef fmin
#define fmin(x, y) __tg_real(__tg_type(x) + __tg_type(y), fmin)(x, y)
#undef fmod
#define fmod(x, y) __tg_real(__tg_type(x) + __tg_type(y), fmod)(x, y)
#undef hypot
#define hypot(x, y) __tg_real(__tg_type(x) + __tg_type(y), hypot)(x, y)
#undef nextafter
#define nextafter(x, y) __tg_real(__tg_type(x) + __tg_type(y), nextafter)(x, y)
#undef remainder
#define remainder(x, y) __tg_real(__tg_type(x) + __tg_type(y), remainder)(x, y)
#undef remquo
#define remquo(x, y, quotient) __tg_real(__tg_type(x) + __tg_type(y), remquo)(x, y, quotient)
#undef fma
#define fma(x, y, z) __tg_real(__tg_type(x) + __tg_type(y) + __tg_type(z), fma)(x, y, z)

#endif
