/* The C library's <math.h> where there is one. A GPU, or a machine with no system headers, gets these declarations,
 * which Heddle's own functions fill. */
#if !defined(__NVPTX__) && !defined(__AMDGPU__) && !defined(__HEDDLE_BLOCKS__) && !defined(__cplusplus) && \
    __has_include_next(<math.h>)
#include_next <math.h>
#elif !defined(__HEDDLE_MATH_H)
#define __HEDDLE_MATH_H

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#ifndef __cplusplus
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#endif
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#define __HEDDLE_MATH(T, s)                                                                            \
    T acos##s(T), asin##s(T), atan##s(T), atan2##s(T, T), cos##s(T), sin##s(T), tan##s(T);             \
    T acosh##s(T), asinh##s(T), atanh##s(T), cosh##s(T), sinh##s(T), tanh##s(T);                       \
    T exp##s(T), exp2##s(T), expm1##s(T), log##s(T), log10##s(T), log1p##s(T), log2##s(T), logb##s(T); \
    T frexp##s(T, int *), ldexp##s(T, int), modf##s(T, T *), scalbn##s(T, int), scalbln##s(T, long);   \
    T cbrt##s(T), fabs##s(T), hypot##s(T, T), pow##s(T, T), sqrt##s(T);                                \
    T erf##s(T), erfc##s(T), lgamma##s(T), tgamma##s(T);                                               \
    T ceil##s(T), floor##s(T), nearbyint##s(T), rint##s(T), round##s(T), trunc##s(T);                  \
    T fmod##s(T, T), remainder##s(T, T), remquo##s(T, T, int *);                                       \
    T copysign##s(T, T), nan##s(const char *), nextafter##s(T, T);                                     \
    T fdim##s(T, T), fmax##s(T, T), fmin##s(T, T), fma##s(T, T, T);                                    \
    int ilogb##s(T);                                                                                   \
    long lrint##s(T), lround##s(T);                                                                    \
    long long llrint##s(T), llround##s(T);

__HEDDLE_MATH(double, )
__HEDDLE_MATH(float, f)
#undef __HEDDLE_MATH

#ifdef _GNU_SOURCE
double exp10(double);
float exp10f(float);
void sincos(double, double *, double *), sincosf(float, float *, float *);
#endif

#if defined(__NVPTX__) || defined(__AMDGPU__) || defined(__HEDDLE_BLOCKS__)
double lgamma_r(double, int *), __heddle_libc_jn(int, double), __heddle_libc_yn(int, double);
float lgammaf_r(float, int *), __heddle_libc_jnf(int, float), __heddle_libc_ynf(int, float);

/* Macros, so that variables may still have these names. */
#define j0(x) __heddle_libc_jn(0, x)
#define j1(x) __heddle_libc_jn(1, x)
#define jn(n, x) __heddle_libc_jn(n, x)
#define y0(x) __heddle_libc_yn(0, x)
#define y1(x) __heddle_libc_yn(1, x)
#define yn(n, x) __heddle_libc_yn(n, x)
#define j0f(x) __heddle_libc_jnf(0, x)
#define j1f(x) __heddle_libc_jnf(1, x)
#define jnf(n, x) __heddle_libc_jnf(n, x)
#define y0f(x) __heddle_libc_ynf(0, x)
#define y1f(x) __heddle_libc_ynf(1, x)
#define ynf(n, x) __heddle_libc_ynf(n, x)
#endif

#endif
