/* Stand-ins for <cstddef>, <cstdint>, <type_traits> and <limits>. */
namespace std {

using ::size_t;
typedef long ptrdiff_t, intptr_t, intmax_t;
typedef unsigned long uintptr_t, uintmax_t;
typedef decltype(nullptr) nullptr_t;
enum class byte : unsigned char {};
#define SIZED(bits, T, Fast) \
    typedef signed T int##bits##_t, int_least##bits##_t; typedef unsigned T uint##bits##_t, uint_least##bits##_t; \
    typedef signed Fast int_fast##bits##_t; typedef unsigned Fast uint_fast##bits##_t;
SIZED(8, char, char) SIZED(16, short, long) SIZED(32, int, long) SIZED(64, long, long)

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const IS(V)
    constexpr T operator()() const IS(V)
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class...> using void_t = void;
template <class T> T &&declval();

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;
template <bool, class T, class F> struct conditional { typedef T type; };
template <class T, class F> struct conditional<false, T, F> { typedef F type; };
template <bool C, class T, class F> using conditional_t = typename conditional<C, T, F>::type;

/* ---- From a type to another ---- */

#define MAPPING(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define MAPS(name, From, To) template <class T> struct name<From> { typedef To type; };
MAPPING(type_identity, T)
MAPPING(remove_const, T) MAPS(remove_const, const T, T)
MAPPING(remove_volatile, T) MAPS(remove_volatile, volatile T, T)
MAPPING(remove_cv, remove_const_t<remove_volatile_t<T>>)
MAPPING(remove_reference, T) MAPS(remove_reference, T &, T) MAPS(remove_reference, T &&, T)
MAPPING(remove_cvref, remove_cv_t<remove_reference_t<T>>)
MAPPING(remove_pointer, T) MAPS(remove_pointer, T *, T) MAPS(remove_pointer, T *const, T)
MAPPING(remove_extent, T) MAPS(remove_extent, T[], T)
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
MAPPING(add_const, const T) MAPPING(add_volatile, volatile T) MAPPING(add_pointer, remove_reference_t<T> *)
MAPPING(add_lvalue_reference, T &) MAPPING(add_rvalue_reference, T &&)
MAPPING(underlying_type, decltype(__heddle_underlying(T)))
template <class T> T __decayed(T);
MAPPING(decay, decltype(__decayed(declval<T>())))
template <> struct decay<void> { typedef void type; };

/* Before C++20 this is `char`, whose own specializations are then chosen. */
typedef decltype(u8' ') __char8;
template <class T, class = T> struct __signs;
template <class T> struct __signs<T, __char8> : __signs<char> {};
#define SIGNS(T, Base) template <> struct __signs<T> { typedef signed Base with; typedef unsigned Base without; };
#define BOTH_SIGNS(T) SIGNS(signed T, T) SIGNS(unsigned T, T)
SIGNS(char, char) BOTH_SIGNS(char) BOTH_SIGNS(short) BOTH_SIGNS(int) BOTH_SIGNS(long) BOTH_SIGNS(long long)
SIGNS(char16_t, short) SIGNS(char32_t, int) SIGNS(wchar_t, int)
MAPPING(make_signed, typename __signs<T>::with) MAPS(make_signed, const T, const typename __signs<T>::with)
MAPPING(make_unsigned, typename __signs<T>::without) MAPS(make_unsigned, const T, const typename __signs<T>::without)

template <class T, class... More> struct common_type { typedef decay_t<T> type; };
template <class T, class U, class... More>
struct common_type<T, U, More...> : common_type<decltype(true ? declval<T>() : declval<U>()), More...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

/* ---- Questions about types ---- */

#define RELATION(name, ...) \
    template <class T, class U> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T, class U> constexpr bool name##_v = name<T, U>::value;
RELATION(is_same, false)
template <class T> struct is_same<T, T> : true_type {};
RELATION(is_base_of, __is_base_of(T, U))
template <class T> void __accepts(T);
template <class T, class U, class = void> struct __converts
    : bool_constant<is_same<T, void>::value && is_same<U, void>::value> {};
template <class T, class U> struct __converts<T, U, decltype(__accepts<U>(declval<T>()))> : true_type {};
RELATION(is_convertible, __converts<T, U>::value)
template <class T, class... U> constexpr bool __is_among = (is_same<remove_cv_t<T>, U>::value || ...);

#define QUESTION(name, ...) \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;
#define HOLDS_FOR(name, Pattern) template <class T> struct name<Pattern> : true_type {};
QUESTION(is_void, __is_among<T, void>)
QUESTION(is_integral, __is_among<T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
        long, unsigned long, long long, ULL, __char8, char16_t, char32_t, wchar_t>)
QUESTION(is_floating_point, __is_among<T, float, double, long double>)
QUESTION(is_arithmetic, is_integral<T>::value || is_floating_point<T>::value)
QUESTION(is_signed, is_floating_point<T>::value || __is_among<T, char, signed char, short, int, long, long long, wchar_t>)
QUESTION(is_unsigned, is_integral<T>::value && !is_signed<T>::value)
QUESTION(is_const, false) HOLDS_FOR(is_const, const T)
QUESTION(is_volatile, false) HOLDS_FOR(is_volatile, volatile T)
QUESTION(is_pointer, false) HOLDS_FOR(is_pointer, T *) HOLDS_FOR(is_pointer, T *const)
QUESTION(is_lvalue_reference, false) HOLDS_FOR(is_lvalue_reference, T &)
QUESTION(is_rvalue_reference, false) HOLDS_FOR(is_rvalue_reference, T &&)
QUESTION(is_reference, is_lvalue_reference<T>::value || is_rvalue_reference<T>::value)
QUESTION(is_array, !is_same<T, remove_extent_t<T>>::value)
QUESTION(is_enum, __is_enum(T)) QUESTION(is_class, __is_class(T)) QUESTION(is_union, __is_union(T))
QUESTION(is_empty, __is_empty(T)) QUESTION(is_trivially_copyable, __is_trivially_copyable(T))
QUESTION(is_fundamental, is_arithmetic<T>::value || __is_among<T, void, nullptr_t>)
QUESTION(is_scalar, is_arithmetic<T>::value || is_pointer<T>::value || __is_enum(T) || __is_among<T, nullptr_t>)
QUESTION(negation, !T::value)
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};

/* ---- Limits. A type that is not listed has none, so that asking is an error. ---- */

template <class T> struct numeric_limits;
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

template <class T> struct __integer_limits {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = (T)-1 < 0;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
    static constexpr int radix = 2, digits = is_same<T, bool>::value ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 643 / 2136;
    static constexpr T max() IS(~0ULL >> (64 - digits))
    static constexpr T min() IS(is_signed ? -max() - 1 : 0)
    static constexpr T lowest() IS(min())
    static constexpr T epsilon() IS(0)
    static constexpr T infinity() IS(0)
    static constexpr T quiet_NaN() IS(0)
};
#define INTEGER_LIMITS(T) template <> struct numeric_limits<T> : __integer_limits<T> {};
#define SIGNED_LIMITS(T) INTEGER_LIMITS(signed T) INTEGER_LIMITS(unsigned T)
INTEGER_LIMITS(bool) INTEGER_LIMITS(char) INTEGER_LIMITS(char16_t) INTEGER_LIMITS(char32_t) INTEGER_LIMITS(wchar_t)
SIGNED_LIMITS(char) SIGNED_LIMITS(short) SIGNED_LIMITS(int) SIGNED_LIMITS(long) SIGNED_LIMITS(long long)

#define REAL_LIMITS(T, P, s) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true; \
        static constexpr int radix = 2, digits = P##_MANT_DIG__, digits10 = P##_DIG__, \
                max_digits10 = P##_DECIMAL_DIG__; \
        static constexpr int min_exponent = P##_MIN_EXP__, min_exponent10 = P##_MIN_10_EXP__; \
        static constexpr int max_exponent = P##_MAX_EXP__, max_exponent10 = P##_MAX_10_EXP__; \
        static constexpr T min() IS(P##_MIN__) \
        static constexpr T max() IS(P##_MAX__) \
        static constexpr T lowest() IS(-P##_MAX__) \
        static constexpr T epsilon() IS(P##_EPSILON__) \
        static constexpr T denorm_min() IS(P##_DENORM_MIN__) \
        static constexpr T round_error() IS(0.5) \
        static constexpr T infinity() IS(__builtin_inf##s()) \
        static constexpr T quiet_NaN() IS(__builtin_nan##s("")) \
        static constexpr T signaling_NaN() IS(__builtin_nans##s("")) \
    };
REAL_LIMITS(float, __FLT, f)
REAL_LIMITS(double, __DBL, )

}
