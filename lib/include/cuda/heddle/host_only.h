/* What the host's side of a source needs. Device code does not see this file. */
#ifndef __HEDDLE_HOST_ONLY_H
#define __HEDDLE_HOST_ONLY_H

/* For default arguments, and for functions of both sides that the host never calls. */
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

/* ---- A `__device__` lambda becomes a `__heddle_lambda`, whose arguments tell the device what it captures. ---- */

/* A scalar is passed by value, so that a constant needs no address. */
template <class T, bool IsScalar = !__is_class(T) && !__is_union(T)> struct __heddle_passed {
    typedef const T &type;
};
template <class T> struct __heddle_passed<T, true> {
    typedef T type;
};
template <class T, size_t N> struct __heddle_passed<T[N], true> {
    typedef const T (&type)[N];
};

/* Holds a captured value, so that even an array can be copied. */
template <class T> struct __heddle_box {
    typedef T type;
    T value;
    static __heddle_box copy(typename __heddle_passed<T>::type from)
    {
        return *(const __heddle_box *)__builtin_addressof(from);
    }
};
template <class T> struct __heddle_plain {
    typedef __heddle_box<T> box;
};
template <class T> struct __heddle_plain<const T> : __heddle_plain<T> {
};
template <class T> struct __heddle_plain<T *__restrict> : __heddle_plain<T *> {
};

/* The value of an integer or an enumerator, which alone may be a template's argument. For any other type, it is no
 * constant. */
template <class T, T> struct __heddle_argument_of {
    typedef void type;
};
template <class T, class = void> struct __heddle_integer {
    static long long of(typename __heddle_passed<T>::type)
    {
        return 0;
    }
};
template <class T>
struct __heddle_integer<T, typename __heddle_argument_of<T, T(0 * sizeof(static_cast<long long>(T())))>::type> {
    static constexpr long long of(T value)
    {
        return static_cast<long long>(value);
    }
};

template <class T, unsigned long long Name, size_t Size = 0, size_t Alignment = 0, bool IsConstant = false,
          long long Value = 0>
struct __heddle_local;

struct __heddle_no_call {
};
/* `End` shows where its name ends, in a demangled symbol. */
template <class Captures, class Call, class End = struct __heddle_end> struct __heddle_closure : Captures, Call {
    __heddle_closure(const Captures &captures, const Call &call) : Captures(captures), Call(call)
    {
    }
};
template <class Closure, unsigned long long Key, size_t Size, size_t Alignment, class... Locals>
struct __heddle_lambda : Closure {
    explicit __heddle_lambda(const Closure &closure) : Closure(closure)
    {
    }
};

template <unsigned long long Key, class... Locals> struct __heddle_lambda_maker {
    template <class Captures, class Call, class Closure = __heddle_closure<Captures, Call>,
              class Lambda = __heddle_lambda<Closure, Key, sizeof(Closure), alignof(Closure), Locals...>>
    static Lambda make(const Captures &captures, const Call &call)
    {
        return Lambda(Closure(captures, call));
    }
};

#endif
