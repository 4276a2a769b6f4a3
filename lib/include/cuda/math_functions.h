/* The functions that CUDA adds to <math.h>, and its min and max, for the host and the device. */
#ifndef __HEDDLE_MATH_FUNCTIONS_H
#define __HEDDLE_MATH_FUNCTIONS_H
#pragma GCC system_header

#include "vector_types.h"

#ifdef __HEDDLE_CUDA__
#ifndef __HEDDLE_RTC__
#include <math.h>
#include <stdlib.h>
#endif

#define __HEDDLE_CHOICES(Result, A, B)                        \
    __HEDDLE_BOTH constexpr Result min(A a, B b)              \
    {                                                         \
        return (Result)a < (Result)b ? (Result)a : (Result)b; \
    }                                                         \
    __HEDDLE_BOTH constexpr Result max(A a, B b)              \
    {                                                         \
        return (Result)a > (Result)b ? (Result)a : (Result)b; \
    }
#define __HEDDLE_INTEGER_CHOICES(T)                      \
    __HEDDLE_CHOICES(T, T, T)                            \
    __HEDDLE_CHOICES(unsigned T, unsigned T, unsigned T) \
    __HEDDLE_CHOICES(unsigned T, T, unsigned T)          \
    __HEDDLE_CHOICES(unsigned T, unsigned T, T)
#define __HEDDLE_NAMED_CHOICES(T, A, B, least, greatest, of_least, of_greatest) \
    __HEDDLE_BOTH T least(A a, B b)                                             \
    {                                                                           \
        return of_least(a, b);                                                  \
    }                                                                           \
    __HEDDLE_BOTH T greatest(A a, B b)                                          \
    {                                                                           \
        return of_greatest(a, b);                                               \
    }

/* A program may have macros of these names by now. */
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
__HEDDLE_INTEGER_CHOICES(int)
__HEDDLE_INTEGER_CHOICES(long)
__HEDDLE_INTEGER_CHOICES(long long)
__HEDDLE_NAMED_CHOICES(float, float, float, min, max, __builtin_fminf, __builtin_fmaxf)
__HEDDLE_NAMED_CHOICES(double, double, double, min, max, __builtin_fmin, __builtin_fmax)
__HEDDLE_NAMED_CHOICES(double, float, double, min, max, __builtin_fmin, __builtin_fmax)
__HEDDLE_NAMED_CHOICES(double, double, float, min, max, __builtin_fmin, __builtin_fmax)
__HEDDLE_NAMED_CHOICES(unsigned, unsigned, unsigned, umin, umax, min, max)
__HEDDLE_NAMED_CHOICES(long long, long long, long long, llmin, llmax, min, max)
__HEDDLE_NAMED_CHOICES(unsigned long long, unsigned long long, unsigned long long, ullmin, ullmax, min, max)
#pragma pop_macro("min")
#pragma pop_macro("max")

/* These are templates, so that they give way to a newer C library's functions of the same names, and to a program's. */
#define __HEDDLE_MATH template <class = void> __HEDDLE_BOTH

/* The device has its own. */
inline float __heddle_rsqrtf(float x)
{
    return (float)(1 / __builtin_sqrt(x));
}

__HEDDLE_MATH float rsqrtf(float x)
{
    return __heddle_rsqrtf(x);
}

__HEDDLE_MATH double rsqrt(double x)
{
    return 1 / sqrt(x);
}

__HEDDLE_MATH double rcbrt(double x)
{
    return 1 / cbrt(x);
}

/* The nearest multiple of 1/2 comes off exactly. What pi lacks in type T corrects the rest. */
template <class _T> __HEDDLE_BOTH void __heddle_sincospi(_T x, _T *sine, _T *cosine)
{
    const _T pi = (_T)3.141592653589793, pi_rest = (_T)(3.141592653589793 - pi + 1.2246467991473532e-16);
    _T within_turn = x - 2 * trunc(x / 2), halves = rint(2 * within_turn), rest = within_turn - halves / 2;
    _T angle = rest * pi, lost = fma(rest, pi, -angle) + rest * pi_rest, s = sin(angle), c = cos(angle);
    _T near_sine = s + lost * c, near_cosine = c - lost * s;
    int quadrant = halves == halves ? (int)halves : 0;
    s = quadrant & 1 ? near_cosine : near_sine;
    c = quadrant & 1 ? near_sine : near_cosine;
    *sine = s == 0 ? copysign((_T)0, x) : quadrant & 2 ? -s : s;
    *cosine = c == 0 ? 0 : (quadrant + 1) & 2 ? -c : c;
}

#define __HEDDLE_HALF_TURNS(T, s)                           \
    __HEDDLE_MATH void sincospi##s(T x, T *sine, T *cosine) \
    {                                                       \
        __heddle_sincospi(x, sine, cosine);                 \
    }                                                       \
    __HEDDLE_MATH T sinpi##s(T x)                           \
    {                                                       \
        T sine, cosine;                                     \
        __heddle_sincospi(x, &sine, &cosine);               \
        return sine;                                        \
    }                                                       \
    __HEDDLE_MATH T cospi##s(T x)                           \
    {                                                       \
        T sine, cosine;                                     \
        __heddle_sincospi(x, &sine, &cosine);               \
        return cosine;                                      \
    }
__HEDDLE_HALF_TURNS(float, f)
__HEDDLE_HALF_TURNS(double, )
__HEDDLE_HALF_TURNS(float, )

/* e^(x^2) erfc(x). Where erfc would underflow, its asymptotic series has long converged. */
__HEDDLE_MATH double erfcx(double x)
{
    if (x > 25) {
        double ratio = -0.5 / x / x, sum = 1;
        for (int k = 17; k > 0; k -= 2)
            sum = 1 + k * ratio * sum;
        return sum * 0.5641895835477563 / x;
    }
    double square = x * x, value = exp(square) * erfc(x);
    return value - value == 0 ? value + value * fma(x, x, -square) : value;
}

/* The x at which erf is `y` and erfc is `rest`; the smaller of the two must be exact. It takes Newton's steps. In the
 * tail they are on the logarithm, which is nearly a parabola. */
__HEDDLE_MATH double __heddle_invert_erf(double y, double rest)
{
    const double slope = 1.1283791670955126;
    if (!(rest > 0))
        return rest == 0 ? HUGE_VAL : NAN;
    double x = y < 0.5 ? y / slope : sqrt(-log(rest));
    for (int i = 0; i < 6; i++) {
        if (y < 0.5) {
            x -= (erf(x) - y) * exp(x * x) / slope;
        } else {
            double scaled = erfcx(x), miss = x < 25 ? log(erfc(x) / rest) : log(scaled) - x * x - log(rest);
            x += miss * scaled / slope;
        }
    }
    return x;
}

__HEDDLE_MATH double erfinv(double y)
{
    return copysign(__heddle_invert_erf(fabs(y), 1 - fabs(y)), y);
}

__HEDDLE_MATH double erfcinv(double rest)
{
    return rest > 1 ? -__heddle_invert_erf(rest - 1, 2 - rest) : __heddle_invert_erf(1 - rest, rest);
}

/* In the tail, the rounding of x / sqrt(2) would be magnified by x^2. */
__HEDDLE_MATH double normcdf(double x)
{
    double t = x * -0.7071067811865476, value = erfc(t) / 2;
    double lost = fma(x, -0.7071067811865476, -t) + x * 4.833646656726457e-17;
    return t > 1 && t < 28 ? value - value * 2 * t * lost : value;
}

__HEDDLE_MATH double normcdfinv(double p)
{
    return 0 - 1.4142135623730951 * erfcinv(2 * p);
}

#define __HEDDLE_THROUGH_DOUBLE(name)    \
    __HEDDLE_MATH float name##f(float x) \
    {                                    \
        return (float)name((double)x);   \
    }
__HEDDLE_THROUGH_DOUBLE(rcbrt)
__HEDDLE_THROUGH_DOUBLE(erfcx)
__HEDDLE_THROUGH_DOUBLE(erfinv)
__HEDDLE_THROUGH_DOUBLE(erfcinv)
__HEDDLE_THROUGH_DOUBLE(normcdf)
__HEDDLE_THROUGH_DOUBLE(normcdfinv)

/* Each also takes a float under its plain name, and an integer as a double. */
#define __HEDDLE_OF_INTEGER(name)                                                   \
    template <class _T, class = decltype(_T() % 1)> __HEDDLE_BOTH double name(_T x) \
    {                                                                               \
        return name((double)x);                                                     \
    }
#define __HEDDLE_OVERLOADS(name)      \
    __HEDDLE_MATH float name(float x) \
    {                                 \
        return name##f(x);            \
    }                                 \
    __HEDDLE_OF_INTEGER(name)
__HEDDLE_OVERLOADS(rsqrt)
__HEDDLE_OVERLOADS(rcbrt)
__HEDDLE_OVERLOADS(erfcx)
__HEDDLE_OVERLOADS(erfinv)
__HEDDLE_OVERLOADS(erfcinv)
__HEDDLE_OVERLOADS(normcdf)
__HEDDLE_OVERLOADS(normcdfinv)
__HEDDLE_OF_INTEGER(sinpi)
__HEDDLE_OF_INTEGER(cospi)

template <class _T> __HEDDLE_BOTH _T __heddle_length(int count, const _T *parts)
{
    double length = 0;
    for (int i = 0; i < count; i++)
        length = hypot(length, (double)parts[i]);
    return (_T)length;
}

#define __HEDDLE_NORM(T, name, s, parameters, length) \
    __HEDDLE_MATH T name##s parameters                \
    {                                                 \
        return length;                                \
    }                                                 \
    __HEDDLE_MATH T r##name##s parameters             \
    {                                                 \
        return 1 / length;                            \
    }
#define __HEDDLE_NORMS(T, s)                                                              \
    __HEDDLE_NORM(T, norm, s, (int count, const T *parts), __heddle_length(count, parts)) \
    __HEDDLE_NORM(T, norm3d, s, (T x, T y, T z), hypot(hypot(x, y), z))                   \
    __HEDDLE_NORM(T, norm4d, s, (T x, T y, T z, T w), hypot(hypot(x, y), hypot(z, w)))    \
    __HEDDLE_MATH T rhypot##s(T x, T y)                                                   \
    {                                                                                     \
        return 1 / hypot(x, y);                                                           \
    }
__HEDDLE_NORMS(float, f)
__HEDDLE_NORMS(double, )

#endif
#endif
