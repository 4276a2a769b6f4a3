/* The template behind HIP's short vectors, whose operators work on each element. <vector_types.h> includes it. */
#ifndef __HEDDLE_HIP_VECTOR_TEMPLATES_H
#define __HEDDLE_HIP_VECTOR_TEMPLATES_H

template <class _T, unsigned _N> struct HIP_vector_type;

#define __HEDDLE_MEMBERS_COMMON                               \
    typedef _T value_type;                                    \
    HIP_vector_type() = default;                              \
    __HEDDLE_BOTH _T &operator[](unsigned long i)             \
    {                                                         \
        return ((_T *)this)[i];                               \
    }                                                         \
    __HEDDLE_BOTH const _T &operator[](unsigned long i) const \
    {                                                         \
        return ((const _T *)this)[i];                         \
    }

template <class _T> struct HIP_vector_type<_T, 1> {
    _T x;
    __HEDDLE_MEMBERS_COMMON
    __HEDDLE_BOTH constexpr HIP_vector_type(_T a) : x(a)
    {
    }
};

template <class _T> struct __HEDDLE_ALIGNED(2 * sizeof(_T)) HIP_vector_type<_T, 2> {
    _T x, y;
    __HEDDLE_MEMBERS_COMMON
    __HEDDLE_BOTH constexpr explicit HIP_vector_type(_T a) : x(a), y(a)
    {
    }
    template <class _A, class _B> __HEDDLE_BOTH constexpr HIP_vector_type(_A a, _B b) : x(a), y(b)
    {
    }
};

template <class _T> struct HIP_vector_type<_T, 3> {
    _T x, y, z;
    __HEDDLE_MEMBERS_COMMON
    __HEDDLE_BOTH constexpr explicit HIP_vector_type(_T a) : x(a), y(a), z(a)
    {
    }
    template <class _A, class _B, class _C> __HEDDLE_BOTH constexpr HIP_vector_type(_A a, _B b, _C c) : x(a), y(b), z(c)
    {
    }
};

template <class _T> struct __HEDDLE_ALIGNED(4 * sizeof(_T)) HIP_vector_type<_T, 4> {
    _T x, y, z, w;
    __HEDDLE_MEMBERS_COMMON
    __HEDDLE_BOTH constexpr explicit HIP_vector_type(_T a) : x(a), y(a), z(a), w(a)
    {
    }
    template <class _A, class _B, class _C, class _D>
    __HEDDLE_BOTH constexpr HIP_vector_type(_A a, _B b, _C c, _D d) : x(a), y(b), z(c), w(d)
    {
    }
};

#define __HEDDLE_V HIP_vector_type<_T, _N>
#define __HEDDLE_SCALAR typename HIP_vector_type<_T, _N>::value_type
#define __HEDDLE_GENERIC template <class _T, unsigned _N> __HEDDLE_BOTH

#define __HEDDLE_BINARY(op, assign)                                                  \
    __HEDDLE_GENERIC __HEDDLE_V &operator assign(__HEDDLE_V &a, const __HEDDLE_V &b) \
    {                                                                                \
        for (unsigned i = 0; i < _N; i++)                                            \
            a[i] assign b[i];                                                        \
        return a;                                                                    \
    }                                                                                \
    __HEDDLE_GENERIC __HEDDLE_V &operator assign(__HEDDLE_V &a, __HEDDLE_SCALAR b)   \
    {                                                                                \
        return a assign __HEDDLE_V(b);                                               \
    }                                                                                \
    __HEDDLE_GENERIC __HEDDLE_V operator op(__HEDDLE_V a, const __HEDDLE_V &b)       \
    {                                                                                \
        return a assign b;                                                           \
    }                                                                                \
    __HEDDLE_GENERIC __HEDDLE_V operator op(__HEDDLE_V a, __HEDDLE_SCALAR b)         \
    {                                                                                \
        return a assign __HEDDLE_V(b);                                               \
    }                                                                                \
    __HEDDLE_GENERIC __HEDDLE_V operator op(__HEDDLE_SCALAR a, const __HEDDLE_V &b)  \
    {                                                                                \
        return __HEDDLE_V(a) op b;                                                   \
    }

__HEDDLE_BINARY(+, +=)
__HEDDLE_BINARY(-, -=)
__HEDDLE_BINARY(*, *=)
__HEDDLE_BINARY(/, /=)
__HEDDLE_BINARY(%, %=)
__HEDDLE_BINARY(&, &=)
__HEDDLE_BINARY(|, |=)
__HEDDLE_BINARY(^, ^=)
__HEDDLE_BINARY(<<, <<=)
__HEDDLE_BINARY(>>, >>=)

#define __HEDDLE_UNARY(op)                                \
    __HEDDLE_GENERIC __HEDDLE_V operator op(__HEDDLE_V a) \
    {                                                     \
        for (unsigned i = 0; i < _N; i++)                 \
            a[i] = op a[i];                               \
        return a;                                         \
    }

__HEDDLE_UNARY(+)
__HEDDLE_UNARY(-)
__HEDDLE_UNARY(~)

__HEDDLE_GENERIC bool operator==(const __HEDDLE_V &a, const __HEDDLE_V &b)
{
    bool is_same = true;
    for (unsigned i = 0; i < _N; i++)
        is_same &= a[i] == b[i];
    return is_same;
}

__HEDDLE_GENERIC bool operator!=(const __HEDDLE_V &a, const __HEDDLE_V &b)
{
    return !(a == b);
}

#undef __HEDDLE_UNARY
#undef __HEDDLE_BINARY
#undef __HEDDLE_GENERIC
#undef __HEDDLE_SCALAR
#undef __HEDDLE_V
#undef __HEDDLE_MEMBERS_COMMON

#endif
