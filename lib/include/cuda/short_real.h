/* A floating-point type of 16 bits, and its pair. <cuda_fp16.h> and <cuda_bf16.h> each include this once, after they
 * define:
 *
 *   __HEDDLE_T, __HEDDLE_T2    the two types, and __HEDDLE_RAW and __HEDDLE_RAW2, their bits
 *   __HEDDLE_NAMED(a, b)       the format's word between a and b, as in __float2half_rn
 *   __HEDDLE_WORD_TWICE(a, b, c)   that word between each two
 *   __HEDDLE_INFINITY          its bits
 *   __HEDDLE_WHOLE(x)          an integer as a float or double that rounds as the integer does
 *
 * and the functions on bits, such as __heddle_widen_half. */
#pragma GCC system_header

#define __HEDDLE_PRIMITIVE(name) __HEDDLE_NAMED(__heddle_##name##_, )
#define __HEDDLE_PAIRED(name) __HEDDLE_NAMED(__heddle_##name##_, 2)

/* clang-format off */
struct __HEDDLE_ALIGNED(2) __HEDDLE_RAW { unsigned short x; };
struct __HEDDLE_ALIGNED(4) __HEDDLE_RAW2 { unsigned short x, y; };

#define __HEDDLE_FROM_INTEGER(I) __HEDDLE_BOTH __HEDDLE_T(I x) : __HEDDLE_T(__HEDDLE_WHOLE(x)) {}
struct __HEDDLE_ALIGNED(2) __HEDDLE_T {
    typedef unsigned short __heddle_bits;
    unsigned short __x;

    __HEDDLE_T() = default;
    __HEDDLE_BOTH constexpr __HEDDLE_T(__HEDDLE_RAW raw) : __x(raw.x) {}
    __HEDDLE_BOTH __HEDDLE_T(float x) : __x(__HEDDLE_PRIMITIVE(narrow)(x)) {}
    __HEDDLE_BOTH __HEDDLE_T(double x) : __HEDDLE_T(__heddle_odd_float(x)) {}
    __HEDDLE_FROM_INTEGER(int) __HEDDLE_FROM_INTEGER(long) __HEDDLE_FROM_INTEGER(long long)
    __HEDDLE_FROM_INTEGER(unsigned) __HEDDLE_FROM_INTEGER(unsigned long) __HEDDLE_FROM_INTEGER(unsigned long long)
    /* From the other format. */
    template <class _U, class = decltype(_U().__x)> __HEDDLE_BOTH explicit __HEDDLE_T(_U x) : __HEDDLE_T((float)x) {}
    __HEDDLE_BOTH operator float() const __HEDDLE_IS(__HEDDLE_PRIMITIVE(widen)(__x))
    __HEDDLE_BOTH operator __HEDDLE_RAW() const __HEDDLE_IS(__HEDDLE_RAW{__x})
};

struct __HEDDLE_ALIGNED(4) __HEDDLE_T2 {
    typedef unsigned __heddle_bits;
    __HEDDLE_T x, y;

    __HEDDLE_T2() = default;
    __HEDDLE_BOTH constexpr __HEDDLE_T2(__HEDDLE_T low, __HEDDLE_T high) : x(low), y(high) {}
    __HEDDLE_BOTH constexpr __HEDDLE_T2(__HEDDLE_RAW2 raw) : x(__HEDDLE_RAW{raw.x}), y(__HEDDLE_RAW{raw.y}) {}
    __HEDDLE_BOTH operator __HEDDLE_RAW2() const __HEDDLE_IS(__HEDDLE_RAW2{x.__x, y.__x})
};

#define __HEDDLE_OF_BITS(bits) __HEDDLE_T(__HEDDLE_RAW{(unsigned short)(bits)})
#define __HEDDLE_WORD(pair) __heddle_cast<unsigned>(pair)
#define __HEDDLE_ONE __HEDDLE_BOTH __HEDDLE_T
#define __HEDDLE_TWO __HEDDLE_BOTH __HEDDLE_T2

/* ---- Conversions ---- */

__HEDDLE_ONE __HEDDLE_NAMED(__float2, )(float x) __HEDDLE_IS(x)
__HEDDLE_ONE __HEDDLE_NAMED(__double2, )(double x) __HEDDLE_IS(x)
__HEDDLE_BOTH float __HEDDLE_NAMED(__, 2float)(__HEDDLE_T x) __HEDDLE_IS(x)
__HEDDLE_ONE __HEDDLE_NAMED(__short_as_, )(short x) __HEDDLE_IS(__HEDDLE_OF_BITS(x))
__HEDDLE_ONE __HEDDLE_NAMED(__ushort_as_, )(unsigned short x) __HEDDLE_IS(__HEDDLE_OF_BITS(x))
__HEDDLE_BOTH short __HEDDLE_NAMED(__, _as_short)(__HEDDLE_T x) __HEDDLE_IS((short)x.__x)
__HEDDLE_BOTH unsigned short __HEDDLE_NAMED(__, _as_ushort)(__HEDDLE_T x) __HEDDLE_IS(x.__x)

/* Rounds to the neighbour that is further from zero, or to the nearer. */
template <class Real> __HEDDLE_ONE __HEDDLE_PRIMITIVE(directed)(Real x, bool is_outwards)
{
    __HEDDLE_T nearest = x;
    Real size = x < 0 ? -x : x, found = __builtin_fabsf(nearest);
    return __HEDDLE_OF_BITS(is_outwards ? nearest.__x + (found < size) : nearest.__x - (found > size));
}

#define __HEDDLE_ROUNDINGS_FROM(name, From, exact) \
    __HEDDLE_ONE __HEDDLE_NAMED(__##name##2, _rn)(From x) __HEDDLE_IS(exact) \
    __HEDDLE_ONE __HEDDLE_NAMED(__##name##2, _rz)(From x) __HEDDLE_IS(__HEDDLE_PRIMITIVE(directed)(exact, false)) \
    __HEDDLE_ONE __HEDDLE_NAMED(__##name##2, _ru)(From x) __HEDDLE_IS(__HEDDLE_PRIMITIVE(directed)(exact, x > 0)) \
    __HEDDLE_ONE __HEDDLE_NAMED(__##name##2, _rd)(From x) __HEDDLE_IS(__HEDDLE_PRIMITIVE(directed)(exact, !(x > 0)))
#define __HEDDLE_TO_INTEGER(I, suffix, whole) \
    __HEDDLE_ON_DEVICE(I __HEDDLE_NAMED(__, suffix)(__HEDDLE_T x) __HEDDLE_IS(__heddle_to_integer<I>(whole(x))))
#define __HEDDLE_INTEGER(name, I) \
    __HEDDLE_ROUNDINGS_FROM(name, I, __HEDDLE_WHOLE(x)) \
    __HEDDLE_TO_INTEGER(I, 2##name##_rn, rintf) __HEDDLE_TO_INTEGER(I, 2##name##_rz, truncf) \
    __HEDDLE_TO_INTEGER(I, 2##name##_ru, ceilf) __HEDDLE_TO_INTEGER(I, 2##name##_rd, floorf)
__HEDDLE_ROUNDINGS_FROM(float, float, x)
__HEDDLE_INTEGER(short, short) __HEDDLE_INTEGER(ushort, unsigned short)
__HEDDLE_INTEGER(int, int) __HEDDLE_INTEGER(uint, unsigned)
__HEDDLE_INTEGER(ll, long long) __HEDDLE_INTEGER(ull, unsigned long long)

__HEDDLE_TWO __HEDDLE_NAMED(make_, 2)(__HEDDLE_T x, __HEDDLE_T y) __HEDDLE_IS({x, y})
__HEDDLE_TWO __HEDDLE_NAMED(__halves2, 2)(__HEDDLE_T x, __HEDDLE_T y) __HEDDLE_IS({x, y})
__HEDDLE_TWO __HEDDLE_WORD_TWICE(__, 2, 2)(__HEDDLE_T x) __HEDDLE_IS({x, x})
__HEDDLE_TWO __HEDDLE_NAMED(__float2, 2_rn)(float x) __HEDDLE_IS({x, x})
__HEDDLE_TWO __HEDDLE_NAMED(__floats2, 2_rn)(float x, float y) __HEDDLE_IS({x, y})
__HEDDLE_TWO __HEDDLE_NAMED(__float22, 2_rn)(float2 v) __HEDDLE_IS({v.x, v.y})
__HEDDLE_BOTH float2 __HEDDLE_NAMED(__, 22float2)(__HEDDLE_T2 v) __HEDDLE_IS(make_float2(v.x, v.y))
__HEDDLE_BOTH float __low2float(__HEDDLE_T2 v) __HEDDLE_IS(v.x)
__HEDDLE_BOTH float __high2float(__HEDDLE_T2 v) __HEDDLE_IS(v.y)
__HEDDLE_ONE __HEDDLE_NAMED(__low2, )(__HEDDLE_T2 v) __HEDDLE_IS(v.x)
__HEDDLE_ONE __HEDDLE_NAMED(__high2, )(__HEDDLE_T2 v) __HEDDLE_IS(v.y)
__HEDDLE_TWO __HEDDLE_NAMED(__low2, 2)(__HEDDLE_T2 v) __HEDDLE_IS({v.x, v.x})
__HEDDLE_TWO __HEDDLE_NAMED(__high2, 2)(__HEDDLE_T2 v) __HEDDLE_IS({v.y, v.y})
__HEDDLE_TWO __HEDDLE_NAMED(__lows2, 2)(__HEDDLE_T2 a, __HEDDLE_T2 b) __HEDDLE_IS({a.x, b.x})
__HEDDLE_TWO __HEDDLE_NAMED(__highs2, 2)(__HEDDLE_T2 a, __HEDDLE_T2 b) __HEDDLE_IS({a.y, b.y})
__HEDDLE_TWO __lowhigh2highlow(__HEDDLE_T2 v) __HEDDLE_IS({v.y, v.x})

/* ---- Arithmetic ---- */

#define __HEDDLE_EACH_1(paired, single) __HEDDLE_TWO paired(__HEDDLE_T2 a) __HEDDLE_IS({single(a.x), single(a.y)})
#define __HEDDLE_EACH_2(paired, single) \
    __HEDDLE_TWO paired(__HEDDLE_T2 a, __HEDDLE_T2 b) __HEDDLE_IS({single(a.x, b.x), single(a.y, b.y)})

__HEDDLE_BOTH bool __hisnan(__HEDDLE_T a) __HEDDLE_IS((a.__x & 0x7fff) > __HEDDLE_INFINITY)
__HEDDLE_BOTH int __hisinf(__HEDDLE_T a)
    __HEDDLE_IS((a.__x == __HEDDLE_INFINITY) - (a.__x == (0x8000 | __HEDDLE_INFINITY)))
__HEDDLE_EACH_1(__hisnan2, __hisnan)

__HEDDLE_ONE __hneg(__HEDDLE_T a) __HEDDLE_IS(__HEDDLE_OF_BITS(a.__x ^ 0x8000))
__HEDDLE_ONE __habs(__HEDDLE_T a) __HEDDLE_IS(__HEDDLE_OF_BITS(a.__x & 0x7fff))
__HEDDLE_ONE __hadd(__HEDDLE_T a, __HEDDLE_T b) __HEDDLE_IS(__HEDDLE_OF_BITS(__HEDDLE_PRIMITIVE(add)(a.__x, b.__x)))
__HEDDLE_ONE __hsub(__HEDDLE_T a, __HEDDLE_T b) __HEDDLE_IS(__hadd(a, __hneg(b)))
__HEDDLE_ONE __hmul(__HEDDLE_T a, __HEDDLE_T b)
    __HEDDLE_IS(__HEDDLE_OF_BITS(__HEDDLE_PRIMITIVE(multiply)(a.__x, b.__x)))
__HEDDLE_ONE __hdiv(__HEDDLE_T a, __HEDDLE_T b) __HEDDLE_IS((float)a / (float)b)
__HEDDLE_ONE __hfma(__HEDDLE_T a, __HEDDLE_T b, __HEDDLE_T c)
    __HEDDLE_IS(__HEDDLE_OF_BITS(__HEDDLE_PRIMITIVE(fuse)(a.__x, b.__x, c.__x)))

#define __HEDDLE_PAIR_OF(word) __heddle_cast<__HEDDLE_T2>(word)
__HEDDLE_TWO __hneg2(__HEDDLE_T2 a) __HEDDLE_IS(__HEDDLE_PAIR_OF(__HEDDLE_WORD(a) ^ 0x80008000))
__HEDDLE_TWO __habs2(__HEDDLE_T2 a) __HEDDLE_IS(__HEDDLE_PAIR_OF(__HEDDLE_WORD(a) & 0x7fff7fff))
__HEDDLE_TWO __hadd2(__HEDDLE_T2 a, __HEDDLE_T2 b)
    __HEDDLE_IS(__HEDDLE_PAIR_OF(__HEDDLE_PAIRED(add)(__HEDDLE_WORD(a), __HEDDLE_WORD(b))))
__HEDDLE_TWO __hsub2(__HEDDLE_T2 a, __HEDDLE_T2 b) __HEDDLE_IS(__hadd2(a, __hneg2(b)))
__HEDDLE_TWO __hmul2(__HEDDLE_T2 a, __HEDDLE_T2 b)
    __HEDDLE_IS(__HEDDLE_PAIR_OF(__HEDDLE_PAIRED(multiply)(__HEDDLE_WORD(a), __HEDDLE_WORD(b))))
__HEDDLE_TWO __hfma2(__HEDDLE_T2 a, __HEDDLE_T2 b, __HEDDLE_T2 c)
    __HEDDLE_IS(__HEDDLE_PAIR_OF(__HEDDLE_PAIRED(fuse)(__HEDDLE_WORD(a), __HEDDLE_WORD(b), __HEDDLE_WORD(c))))
__HEDDLE_EACH_2(__h2div, __hdiv)

/* -0 counts as less than +0. A NaN loses, but in the _nan forms. */
#define __HEDDLE_CHOICE(name, beats, merge) \
    __HEDDLE_ONE __h##name(__HEDDLE_T a, __HEDDLE_T b) \
    { \
        float x = a, y = b; \
        int better = (x beats y) | (y != y) ? +a.__x : +b.__x, merged = a.__x merge b.__x; \
        return __HEDDLE_OF_BITS(x == y ? merged : better); \
    } \
    __HEDDLE_ONE __h##name##_nan(__HEDDLE_T a, __HEDDLE_T b) \
        __HEDDLE_IS(__hisnan(a) || __hisnan(b) ? __HEDDLE_OF_BITS(0x7fff) : __h##name(a, b)) \
    __HEDDLE_EACH_2(__h##name##2, __h##name) __HEDDLE_EACH_2(__h##name##2_nan, __h##name##_nan)
__HEDDLE_CHOICE(min, <, |)
__HEDDLE_CHOICE(max, >, &)

__HEDDLE_ONE __heddle_saturated(__HEDDLE_T a) __HEDDLE_IS((float)a > 0 ? __builtin_fminf(a, 1) : 0.0f)
__HEDDLE_ONE __heddle_rectified(__HEDDLE_T a) __HEDDLE_IS(__hmax_nan(a, __HEDDLE_OF_BITS(0)))
__HEDDLE_EACH_1(__heddle_saturated, __heddle_saturated)
__HEDDLE_EACH_1(__heddle_rectified, __heddle_rectified)

#define __HEDDLE_VARIANTS(T, name) \
    __HEDDLE_BOTH T name##_rn(T a, T b) __HEDDLE_IS(name(a, b)) \
    __HEDDLE_BOTH T name##_sat(T a, T b) __HEDDLE_IS(__heddle_saturated(name(a, b)))
#define __HEDDLE_OPERATOR(T, op, name) \
    __HEDDLE_BOTH T operator op(const T &a, const T &b) __HEDDLE_IS(name(a, b)) \
    __HEDDLE_BOTH T &operator op##=(T &a, const T &b) __HEDDLE_IS(a = name(a, b))
#define __HEDDLE_STEP(T, op, name, one) \
    __HEDDLE_BOTH T &operator op(T &a) __HEDDLE_IS(a = name(a, one)) \
    __HEDDLE_BOTH T operator op(T &a, int) { T before = a; op a; return before; }
#define __HEDDLE_ARITHMETIC(T, s, one) \
    __HEDDLE_VARIANTS(T, __hadd##s) __HEDDLE_VARIANTS(T, __hsub##s) __HEDDLE_VARIANTS(T, __hmul##s) \
    __HEDDLE_BOTH T __hfma##s##_sat(T a, T b, T c) __HEDDLE_IS(__heddle_saturated(__hfma##s(a, b, c))) \
    __HEDDLE_BOTH T __hfma##s##_relu(T a, T b, T c) __HEDDLE_IS(__heddle_rectified(__hfma##s(a, b, c))) \
    __HEDDLE_OPERATOR(T, +, __hadd##s) __HEDDLE_OPERATOR(T, -, __hsub##s) \
    __HEDDLE_OPERATOR(T, *, __hmul##s) __HEDDLE_OPERATOR(T, /, __h##s##div) \
    __HEDDLE_STEP(T, ++, __hadd##s, one) __HEDDLE_STEP(T, --, __hsub##s, one) \
    __HEDDLE_BOTH T operator+(const T &a) __HEDDLE_IS(a) \
    __HEDDLE_BOTH T operator-(const T &a) __HEDDLE_IS(__hneg##s(a)) \
    __HEDDLE_ON_DEVICE(T atomicAdd(T *p, T x) __HEDDLE_IS(__heddle_atomic_sum(p, x)))
__HEDDLE_ARITHMETIC(__HEDDLE_T, , __HEDDLE_T(1))
__HEDDLE_ARITHMETIC(__HEDDLE_T2, 2, __HEDDLE_T2(1, 1))

/* ---- Comparisons. Those that end in u hold for a NaN. ---- */

#define __HEDDLE_COMPARISON(name, test) \
    __HEDDLE_BOTH bool __h##name(__HEDDLE_T x, __HEDDLE_T y) { float a = x, b = y; return test; } \
    __HEDDLE_EACH_2(__h##name##2, __h##name) \
    __HEDDLE_BOTH bool __hb##name##2(__HEDDLE_T2 a, __HEDDLE_T2 b) \
        __HEDDLE_IS(__h##name(a.x, b.x) && __h##name(a.y, b.y)) \
    __HEDDLE_BOTH unsigned __h##name##2_mask(__HEDDLE_T2 a, __HEDDLE_T2 b) \
        __HEDDLE_IS(__h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U)
#define __HEDDLE_RELATION(name, op, meaning, ordered, unordered) \
    __HEDDLE_COMPARISON(name, ordered) __HEDDLE_COMPARISON(name##u, unordered) \
    __HEDDLE_BOTH bool operator op(const __HEDDLE_T &a, const __HEDDLE_T &b) __HEDDLE_IS(__h##meaning(a, b)) \
    __HEDDLE_BOTH bool operator op(const __HEDDLE_T2 &a, const __HEDDLE_T2 &b) __HEDDLE_IS(__hb##meaning##2(a, b))
__HEDDLE_RELATION(eq, ==, eq, a == b, !(a < b || a > b))
__HEDDLE_RELATION(ne, !=, neu, a < b || a > b, a != b)
__HEDDLE_RELATION(lt, <, lt, a < b, !(a >= b))
__HEDDLE_RELATION(le, <=, le, a <= b, !(a > b))
__HEDDLE_RELATION(gt, >, gt, a > b, !(a <= b))
__HEDDLE_RELATION(ge, >=, ge, a >= b, !(a < b))

/* ---- Functions ---- */

#define __HEDDLE_FUNCTION(name, of_float) \
    __HEDDLE_ON_DEVICE(__HEDDLE_T h##name(__HEDDLE_T a) __HEDDLE_IS(of_float((float)a))) \
    __HEDDLE_ON_DEVICE(__HEDDLE_T2 h2##name(__HEDDLE_T2 a) __HEDDLE_IS({h##name(a.x), h##name(a.y)}))
__HEDDLE_FUNCTION(ceil, ceilf) __HEDDLE_FUNCTION(floor, floorf) __HEDDLE_FUNCTION(rint, rintf)
__HEDDLE_FUNCTION(trunc, truncf)
__HEDDLE_FUNCTION(exp, expf) __HEDDLE_FUNCTION(exp2, exp2f) __HEDDLE_FUNCTION(exp10, exp10f)
__HEDDLE_FUNCTION(log, logf) __HEDDLE_FUNCTION(log2, log2f) __HEDDLE_FUNCTION(log10, log10f)
__HEDDLE_FUNCTION(sin, sinf) __HEDDLE_FUNCTION(cos, cosf) __HEDDLE_FUNCTION(tanh, tanhf)
__HEDDLE_FUNCTION(sqrt, sqrtf) __HEDDLE_FUNCTION(rsqrt, __heddle_rsqrtf) __HEDDLE_FUNCTION(rcp, 1 /)
/* clang-format on */

#undef __HEDDLE_T
#undef __HEDDLE_T2
#undef __HEDDLE_RAW
#undef __HEDDLE_RAW2
#undef __HEDDLE_NAMED
#undef __HEDDLE_WORD_TWICE
#undef __HEDDLE_INFINITY
#undef __HEDDLE_WHOLE
