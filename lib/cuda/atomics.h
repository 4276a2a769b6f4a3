/* The atomic functions. They order nothing but themselves, and come in three scopes. */
#define ATOMIC(T, name, operation, scope) \
    inline T name(T *p, T value) IS(__scoped_atomic_##operation(p, value, __ATOMIC_RELAXED, scope))

#define SWAP(T, name, scope) \
    inline T name(T *p, T expected, T value) \
    { \
        __scoped_atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
        return expected; \
    }

#define ON_WORDS(...) \
    ATOMIC(int, __VA_ARGS__) ATOMIC(unsigned, __VA_ARGS__) ATOMIC(ULL, __VA_ARGS__) ON_HIP(unsigned long, __VA_ARGS__)
#ifdef __HIPCC__
#define ON_HIP ATOMIC
#define HIP_SWAPS(...) SWAP(unsigned long, __VA_ARGS__) SWAP(float, __VA_ARGS__) SWAP(double, __VA_ARGS__)
#else
#define ON_HIP(...)
#define HIP_SWAPS(...)
#endif
#define ON_HIP_REALS(...) ON_HIP(float, __VA_ARGS__) ON_HIP(double, __VA_ARGS__)
#define ON_INTEGERS(...) ON_WORDS(__VA_ARGS__) ATOMIC(long long, __VA_ARGS__)

#define ATOMICS(s, scope) \
    ON_WORDS(atomicAdd##s, fetch_add, scope) \
    ATOMIC(float, atomicAdd##s, fetch_flushing_add, scope) ATOMIC(double, atomicAdd##s, fetch_add, scope) \
    ATOMIC(int, atomicSub##s, fetch_sub, scope) ATOMIC(unsigned, atomicSub##s, fetch_sub, scope) \
    ON_HIP(ULL, atomicSub##s, fetch_sub, scope) ON_HIP(unsigned long, atomicSub##s, fetch_sub, scope) \
    ON_HIP_REALS(atomicSub##s, fetch_sub, scope) \
    ON_WORDS(atomicExch##s, exchange_n, scope) \
    ATOMIC(float, atomicExch##s, exchange_n, scope) ON_HIP(double, atomicExch##s, exchange_n, scope) \
    ON_INTEGERS(atomicMin##s, fetch_min, scope) ON_HIP_REALS(atomicMin##s, fetch_min, scope) \
    ON_INTEGERS(atomicMax##s, fetch_max, scope) ON_HIP_REALS(atomicMax##s, fetch_max, scope) \
    ON_INTEGERS(atomicAnd##s, fetch_and, scope) \
    ON_INTEGERS(atomicOr##s, fetch_or, scope) \
    ON_INTEGERS(atomicXor##s, fetch_xor, scope) \
    ATOMIC(unsigned, atomicInc##s, fetch_uinc, scope) ATOMIC(unsigned, atomicDec##s, fetch_udec, scope) \
    SWAP(int, atomicCAS##s, scope) SWAP(unsigned, atomicCAS##s, scope) SWAP(ULL, atomicCAS##s, scope) \
    SWAP(unsigned short, atomicCAS##s, scope) HIP_SWAPS(atomicCAS##s, scope)

ATOMICS(, __MEMORY_SCOPE_DEVICE)
ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)

ON_HIP_REALS(unsafeAtomicAdd, fetch_add, __MEMORY_SCOPE_DEVICE)
ON_HIP_REALS(safeAtomicAdd, fetch_add, __MEMORY_SCOPE_DEVICE)
ON_HIP(float, atomicAddNoRet, fetch_add, __MEMORY_SCOPE_DEVICE)
