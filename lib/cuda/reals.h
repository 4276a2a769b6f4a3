/* <cmath>, and the floating-point intrinsics. <math_functions.h> has what the host can call too. */
template <class... T> using __heddle_if_numbers = std::enable_if_t<(std::is_arithmetic<T>::value && ...), int>;

/* This comes after a name's other overloads, since it shows them to std. */
#define IN_BOTH_SIZES(name, Double, Float, doubles, floats, ...) \
    extern "C" Double name doubles; \
    C_FUNCTION(Float, name##f, UNWRAP floats) \
    inline Float name floats IS(name##f(__VA_ARGS__)) IN_STD(name)
#define UNARY_TO(name, Double, Float) \
    template <class T, __heddle_if_numbers<T> = 0> inline Double name(T x) IS(__builtin_##name(x)) \
    IN_BOTH_SIZES(name, Double, Float, (double), (float x), x)
#define UNARY(name) UNARY_TO(name, double, float)
#define BINARY(name) \
    template <class T, class U, __heddle_if_numbers<T, U> = 0> inline double name(T x, U y) IS(__builtin_##name(x, y)) \
    IN_BOTH_SIZES(name, double, float, (double, double), (float x, float y), x, y)
#define WITH(name, T) IN_BOTH_SIZES(name, double, float, (double, T), (float x, T y), x, y)

UNARY(acos) UNARY(asin) UNARY(atan) UNARY(cos) UNARY(sin) UNARY(tan)
UNARY(acosh) UNARY(asinh) UNARY(atanh) UNARY(cosh) UNARY(sinh) UNARY(tanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(sqrt) UNARY(cbrt) UNARY(fabs) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint)
UNARY_TO(ilogb, int, int) UNARY_TO(lrint, long, long) UNARY_TO(lround, long, long)
UNARY_TO(llrint, long long, long long) UNARY_TO(llround, long long, long long)
BINARY(atan2) BINARY(pow) BINARY(hypot) BINARY(fmod) BINARY(remainder) BINARY(copysign) BINARY(nextafter)
BINARY(fdim) BINARY(fmin) BINARY(fmax)
template <class T, __heddle_if_numbers<T> = 0> inline double ldexp(T x, int n) IS(__builtin_ldexp(x, n))
template <class T, class U, class V, __heddle_if_numbers<T, U, V> = 0>
inline double fma(T x, U y, V z) IS(__builtin_fma(x, y, z))
WITH(frexp, int *) WITH(ldexp, int) WITH(scalbn, int) WITH(scalbln, long)
IN_BOTH_SIZES(modf, double, float, (double, double *), (float x, float *whole), x, whole)
IN_BOTH_SIZES(remquo, double, float, (double, double, int *), (float x, float y, int *quotient), x, y, quotient)
IN_BOTH_SIZES(sincos, void, void, (double, double *, double *), (float x, float *sine, float *cosine), x, sine, cosine)
IN_BOTH_SIZES(fma, double, float, (double, double, double), (float x, float y, float z), x, y, z)
C_FUNCTION(double, nan, const char *) C_FUNCTION(float, nanf, const char *)

#define BESSEL(T, kind, s) \
    extern "C" T __heddle_libc_##kind##n##s(int, T); \
    inline T kind##n##s(int n, T x) IS(__heddle_libc_##kind##n##s(n, x)) \
    inline T kind##0##s(T x) IS(kind##n##s(0, x)) inline T kind##1##s(T x) IS(kind##n##s(1, x))
BESSEL(double, j, ) BESSEL(double, y, ) BESSEL(float, j, f) BESSEL(float, y, f)

#define CLASSIFIER(name) \
    inline bool name(float x) IS(__builtin_##name(x)) inline bool name(double x) IS(__builtin_##name(x)) \
    template <class T, __heddle_if_numbers<T> = 0> inline bool name(T x) IS(name((double)x)) IN_STD(name)
CLASSIFIER(isnan) CLASSIFIER(isinf) CLASSIFIER(isfinite) CLASSIFIER(isnormal) CLASSIFIER(signbit)
#define ALIASES(name, meaning) \
    inline int __##name(double x) IS(meaning(x)) inline int __##name##f(float x) IS(meaning(x))
ALIASES(isnan, isnan) ALIASES(isinf, isinf) ALIASES(finite, isfinite) ALIASES(signbit, signbit)

/* ---- Fast forms. The instructions take subnormal numbers for zero, so those are scaled. ---- */

inline float __exp2f(float x)
{
    bool is_tiny = x < -126;
    float power = __builtin_heddle_estimate_exp2(is_tiny ? x * 0.5f : x);
    return is_tiny ? power * power : power;
}
inline float __log2f(float x)
{
    bool is_tiny = fabsf(x) < 0x1p-126f;
    float exponent = __builtin_heddle_estimate_log2(is_tiny ? x * 0x1p24f : x);
    return is_tiny ? exponent - 24 : exponent;
}
inline float __fdividef(float x, float y)
{
    bool is_tiny = fabsf(y) < 0x1p-126f;
    return (is_tiny ? x * 0x1p24f : x) * __builtin_heddle_estimate_reciprocal(is_tiny ? y * 0x1p24f : y);
}
inline float __heddle_rsqrtf(float x)
{
    bool is_tiny = fabsf(x) < 0x1p-126f;
    float root = __builtin_heddle_estimate_reciprocal_root(is_tiny ? x * 0x1p24f : x);
    return is_tiny ? root * 0x1p12f : root;
}
inline float __expf(float x) IS(__exp2f(x * 1.44269504f))
inline float __exp10f(float x) IS(__exp2f(x * 3.32192809f))
inline float __logf(float x) IS(__log2f(x) * 0.693147181f)
inline float __log10f(float x) IS(__log2f(x) * 0.301029996f)
inline float __powf(float x, float y) IS(__exp2f(y * __log2f(x)))
inline float __sinf(float x) IS(__builtin_heddle_estimate_sine(x))
inline float __cosf(float x) IS(__builtin_heddle_estimate_cosine(x))
inline float __tanf(float x) IS(__fdividef(__sinf(x), __cosf(x)))
inline float __tanhf(float x) IS(tanhf(x))
inline void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
inline float __saturatef(float x) IS(fminf(fmaxf(x, 0), 1))
inline float fdividef(float x, float y) IS(x / y)

/* ---- Rounded forms ---- */

/* lib/libc/rounding.c has each operation in four roundings, which are numbered as here. It never fuses them. */
#define ROUNDINGS(each, ...) \
    each(rn, 0, rint, __VA_ARGS__) each(rz, 1, trunc, __VA_ARGS__) \
    each(ru, 2, ceil, __VA_ARGS__) each(rd, 3, floor, __VA_ARGS__)
#define ROUNDED_FORM(suffix, mode, whole, T, name, routine, parameters, ...) \
    inline T __##name##_##suffix parameters IS(__heddle_rounded_##routine(__VA_ARGS__, mode))
#define ROUNDED(T, name, routine, ...) ROUNDINGS(ROUNDED_FORM, T, name, routine, __VA_ARGS__)
#define ARITHMETIC(T, letter, s) \
    extern "C" { \
    T __heddle_rounded_sum##s(T, T, int); T __heddle_rounded_product##s(T, T, int); \
    T __heddle_rounded_quotient##s(T, T, int); T __heddle_rounded_root##s(T, int); \
    T __heddle_rounded_signed##s(long, int); T __heddle_rounded_unsigned##s(unsigned long, int); \
    } \
    ROUNDED(T, letter##add, sum##s, (T x, T y), x, y) ROUNDED(T, letter##sub, sum##s, (T x, T y), x, -y) \
    ROUNDED(T, letter##mul, product##s, (T x, T y), x, y) ROUNDED(T, letter##div, quotient##s, (T x, T y), x, y) \
    ROUNDED(T, letter##rcp, quotient##s, (T x), 1, x) ROUNDED(T, letter##sqrt, root##s, (T x), x) \
    ROUNDED(T, ll2##T, signed##s, (long long x), x) ROUNDED(T, ull2##T, unsigned##s, (ULL x), x)
ARITHMETIC(float, f, f)
ARITHMETIC(double, d, )
extern "C" float __heddle_rounded_fmaf(float, float, float, int);
extern "C" float __heddle_rounded_narrow(double, int);
ROUNDED(float, fmaf, fmaf, (float x, float y, float z), x, y, z)
ROUNDED(float, double2float, narrow, (double x), x)
#define FROM_WORD(suffix, mode, whole, name, T) \
    inline float __##name##2float_##suffix(T x) IS(mode ? __heddle_rounded_narrow(x, mode) : (float)x)
ROUNDINGS(FROM_WORD, int, int) ROUNDINGS(FROM_WORD, uint, unsigned)
inline double __fma_rn(double x, double y, double z) IS(fma(x, y, z))
inline double __int2double_rn(int x) IS(x)
inline double __uint2double_rn(unsigned x) IS(x)
inline float __frsqrt_rn(float x) IS(1 / sqrt((double)x))

/* Conversions to integers saturate. A NaN gives 0, or only the top bit if either type has 64 bits. */
template <class T, class Real> inline T __heddle_to_integer(Real x)
{
    T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    T of_nan = sizeof(T) == 8 || sizeof x == 8 ? (T)(1ULL << (8 * sizeof(T) - 1)) : 0;
    return x >= (Real)high ? high : x > (Real)low ? (T)x : x == x ? low : of_nan;
}
#define TO_INTEGER(suffix, mode, whole, Real, from, from_kind, name, T, to, kind) \
    inline T __##Real##2##name##_##suffix(Real x) \
    { \
        ON_NVIDIA(T, kind, "cvt." IN_PTX_##suffix "i." #to "." #from " %0, %1;", #from_kind(x)) \
        return __heddle_to_integer<T>(whole(x)); \
    }
#define IN_PTX_rn "rn"
#define IN_PTX_rz "rz"
#define IN_PTX_ru "rp"
#define IN_PTX_rd "rm"
#define TO_INTEGERS(...) \
    ROUNDINGS(TO_INTEGER, __VA_ARGS__, int, int, s32, r) ROUNDINGS(TO_INTEGER, __VA_ARGS__, uint, unsigned, u32, r) \
    ROUNDINGS(TO_INTEGER, __VA_ARGS__, ll, long long, s64, l) ROUNDINGS(TO_INTEGER, __VA_ARGS__, ull, ULL, u64, l)
TO_INTEGERS(float, f32, f)
TO_INTEGERS(double, f64, d)

/* ---- The same bits as another type ---- */

inline int __float_as_int(float x) IS(BITS(int, x))
inline unsigned __float_as_uint(float x) IS(BITS(unsigned, x))
inline float __int_as_float(int x) IS(BITS(float, x))
inline float __uint_as_float(unsigned x) IS(BITS(float, x))
inline long long __double_as_longlong(double x) IS(BITS(long long, x))
inline double __longlong_as_double(long long x) IS(BITS(double, x))
inline int __double2hiint(double x) IS(BITS(long, x) >> 32)
inline int __double2loint(double x) IS(BITS(long, x))
inline double __hiloint2double(int high, int low) IS(BITS(double, (ULL)high << 32 | (unsigned)low))
