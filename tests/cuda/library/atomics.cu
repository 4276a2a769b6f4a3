// Each atomic function gives the old value and stores the new one, in each scope.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <cuda_bf16.h>

#define TRY(T, call, before, after, ...) \
    do { \
        T *p = (T *)place; \
        *p = before; \
        EXPECT(call(p, __VA_ARGS__) == (T)before && *p == (T)after); \
    } while (0)

#define TRY_ALL(s) \
    TRY(int, atomicAdd##s, 5, 2, -3); \
    TRY(unsigned long long, atomicAdd##s, ~0u, 1ull << 32, 1); \
    TRY(float, atomicAdd##s, 1.5, 1.75, 0.25f); \
    TRY(double, atomicAdd##s, 0.1, (0.1 + 0.2), 0.2); \
    TRY(unsigned, atomicSub##s, 1, ~0u, 2); \
    TRY(float, atomicExch##s, 1, 2, 2); \
    TRY(int, atomicMin##s, 1, -1, -1); \
    TRY(unsigned, atomicMin##s, 1, 1, ~0u); \
    TRY(long long, atomicMax##s, -9, 4, 4); \
    TRY(unsigned, atomicInc##s, 3, 4, 4); \
    TRY(unsigned, atomicInc##s, 4, 0, 4); \
    TRY(unsigned, atomicDec##s, 0, 4, 4); \
    TRY(unsigned, atomicDec##s, 9, 4, 4); \
    TRY(unsigned, atomicDec##s, 4, 3, 4); \
    TRY(int, atomicAnd##s, 6, 2, 3); \
    TRY(unsigned long long, atomicOr##s, 6, 7, 3); \
    TRY(unsigned, atomicXor##s, 6, 5, 3); \
    TRY(int, atomicCAS##s, 1, 9, 1, 9); \
    TRY(unsigned long long, atomicCAS##s, 1, 1, 2, 9); \
    TRY(unsigned short, atomicCAS##s, 1, 9, 1, 9)

__global__ void alone(void *global)
{
    __shared__ double shared;
    unsigned word;
    shared = 0x1p-1074;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"((unsigned)__cvta_generic_to_shared(&shared)) : "memory");
    EXPECT(word == 1 && __isShared(&shared) && !__isShared(global));
    EXPECT(__cvta_shared_to_generic(__cvta_generic_to_shared(&shared)) == &shared);
    for (int i = 0; i < 2; i++) {
        void *place = i ? global : &shared;
        TRY_ALL();
        TRY_ALL(_block);
        TRY_ALL(_system);
    }
}

__global__ void together(half *halves, nv_bfloat162 *pair)
{
    atomicAdd(&halves[threadIdx.x % 2], __float2half(0.5f));
    atomicAdd(pair, __floats2bfloat162_rn(1, -2));
}

/* The last block to finish adds up what all have written. */
__global__ void publish(int *parts, unsigned *finished)
{
    __stcg(&parts[blockIdx.x], blockIdx.x + 1);
    __threadfence();
    if (atomicInc(finished, gridDim.x) == gridDim.x - 1) {
        __threadfence();
        EXPECT(__ldcg(&parts[0]) + __ldcv(&parts[1]) + __ldca(&parts[2]) == 6);
    }
}

int main()
{
    half *halves = shared_array<half>(2);
    nv_bfloat162 *pair = shared_array<nv_bfloat162>(1);
    double *place = shared_array<double>(1);
    int *parts = shared_array<int>(4);
    alone<<<1, 1>>>(place);
    together<<<2, 40>>>(halves, pair);
    publish<<<3, 1>>>(parts, (unsigned *)parts + 3);
    finish();
    EXPECT_ON_HOST((float)halves[0] == 20 && (float)halves[1] == 20, "halves differ\n");
    EXPECT_ON_HOST((float)pair->x == 80 && (float)pair->y == -160, "the pair differs\n");
    return verdict();
}
