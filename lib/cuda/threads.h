/* A thread's place in the launch; barriers, fences, clocks and cache hints. */
#define GEOMETRY(T, name, builtin) __heddle_property inline T name() IS(T{builtin(0), builtin(1), builtin(2)})
GEOMETRY(uint3, threadIdx, __builtin_heddle_thread_id)
GEOMETRY(uint3, blockIdx, __builtin_heddle_block_id)
GEOMETRY(dim3, blockDim, __builtin_heddle_block_size)
GEOMETRY(dim3, gridDim, __builtin_heddle_grid_size)

inline void __syncthreads() IS(__builtin_heddle_sync_threads())

/* Each thread clears the count, since any one of them may have returned. */
inline int __syncthreads_count(int vote)
{
    __shared__ int count;
    __scoped_atomic_store_n(&count, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    __syncthreads();
    if (vote)
        atomicAdd_block(&count, 1);
    __syncthreads();
    int total = count;
    __syncthreads();
    return total;
}
inline int __syncthreads_and(int vote) IS(__syncthreads_count(!vote) == 0)
inline int __syncthreads_or(int vote) IS(__syncthreads_count(vote) != 0)

inline void __threadfence_block() IS(__scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP))
inline void __threadfence() IS(__scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE))
inline void __threadfence_system() IS(__scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM))

inline void __trap() IS(__builtin_trap())
inline void __brkpt() IS(__builtin_debugtrap())
inline void __nanosleep(unsigned) IS(__builtin_heddle_sleep())
inline long long clock64() IS(__builtin_heddle_clock())
typedef long clock_t;
inline long clock() IS(__builtin_heddle_clock())

inline unsigned __isShared(const void *p) IS(__builtin_heddle_is_shared(p))
inline unsigned __isLocal(const void *p) IS(__builtin_heddle_is_private(p))
inline size_t __cvta_generic_to_shared(const void *p)
{
    size_t offset;
    asm("cvta.to.shared.u64 %0, %1;" : "=l"(offset) : "l"(p));
    return offset;
}
inline void *__cvta_shared_to_generic(size_t offset)
{
    void *p;
    asm("cvta.shared.u64 %0, %1;" : "=l"(p) : "l"(offset));
    return p;
}

#define HINTED_LOAD(name) template <class T> inline T name(const T *p) IS(*p)
#define HINTED_STORE(name) template <class T> inline void name(T *p, std::type_identity_t<T> value) { *p = value; }
HINTED_LOAD(__ldg) HINTED_LOAD(__ldca) HINTED_LOAD(__ldcs) HINTED_LOAD(__ldlu)
HINTED_STORE(__stwb) HINTED_STORE(__stcs) HINTED_STORE(__stcg)

/* Programs count on these to pass the nearest cache, so they are volatile. */
template <int Size> struct __heddle_word { typedef ULL type; };
template <> struct __heddle_word<1> { typedef unsigned char type; };
template <> struct __heddle_word<2> { typedef unsigned short type; };
template <> struct __heddle_word<4> { typedef unsigned type; };
template <class T> inline T __ldcv(const T *p)
{
    typedef typename __heddle_word<alignof(T)>::type Word;
    T value;
    for (unsigned i = 0; i < sizeof(T) / sizeof(Word); i++) {
        Word word = ((const volatile Word *)p)[i];
        __builtin_memcpy((Word *)&value + i, &word, sizeof word);
    }
    return value;
}
template <class T> inline T __ldcg(const T *p) IS(__ldcv(p))
template <class T> inline void __stwt(T *p, std::type_identity_t<T> value)
{
    typedef typename __heddle_word<alignof(T)>::type Word;
    for (unsigned i = 0; i < sizeof(T) / sizeof(Word); i++) {
        Word word;
        __builtin_memcpy(&word, (Word *)&value + i, sizeof word);
        ((volatile Word *)p)[i] = word;
    }
}

/* A barrier for a grid whose blocks all run at once. Their addends come to 2^31, so the last to arrive flips that
 * bit. */
inline void __heddle_sync_grid()
{
    static unsigned arrivals;
    __syncthreads();
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
        unsigned addend = blockIdx.x | blockIdx.y | blockIdx.z ? 1 : 0x80000000 - others;
        unsigned before = __scoped_atomic_fetch_add(&arrivals, addend, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE);
        while ((before ^ __scoped_atomic_load_n(&arrivals, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)) >> 31 == 0)
            __builtin_heddle_sleep();
    }
    __syncthreads();
}
