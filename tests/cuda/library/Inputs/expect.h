/* Checks that work on both sides, and inputs that both can reach. */
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#ifdef __HIPCC__
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif

__device__ int checks, failures;
static int host_checks, host_failures;

#define EXPECT(...) \
    (atomicAdd(&checks, 1), (__VA_ARGS__) || atomicAdd(&failures, 1) > 20 || \
                                printf("line %d fails in thread %u\n", __LINE__, threadIdx.x))
#define EXPECT_ON_HOST(holds, ...) (host_checks++, (holds) || host_failures++ > 20 || printf(__VA_ARGS__))

static std::vector<void *> arrays;

template <class T> T *shared_array(size_t count)
{
    T *items = nullptr;
    API(MallocManaged)(&items, count * sizeof(T));
    memset((void *)items, 0, count * sizeof(T));
    arrays.push_back(items);
    return items;
}

inline void finish()
{
    int error = API(DeviceSynchronize)();
    EXPECT_ON_HOST(error == 0, "error %d\n", error);
}

inline int verdict()
{
    finish();
    int checked = 0, failed = 1;
    API(MemcpyFromSymbol)(&checked, checks, sizeof checked);
    API(MemcpyFromSymbol)(&failed, failures, sizeof failed);
    for (void *array : arrays)
        API(Free)(array);
    return failed || host_failures || checked + host_checks < 8;
}

inline uint64_t random_bits()
{
    static uint64_t state = 0x243f6a8885a308d3;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

template <class To, class From> __host__ __device__ To bits_as(From from)
{
    To to;
    memcpy((void *)&to, &from, sizeof to);
    return to;
}

template <class T> bool same(T a, T b)
{
    return a != a ? b != b : a == b && std::signbit(a) == std::signbit(b);
}
