// Lanes meet from different branches and iterations, and wait for each other's locks, as they do on NVIDIA.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: %heddle -O2 -fverify --cuda-device-only --offload-arch=gfx942 -S %s -o %t.s
#include "Inputs/expect.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

const unsigned ALL = ~0u;

__global__ void branches()
{
    int self = threadIdx.x, got;
    if (self % 2)
        got = __shfl_xor_sync(ALL, self * 3, 1) + 1000;
    else
        got = __shfl_xor_sync(ALL, self * 5, 1) * 2;
    EXPECT(got == (self % 2 ? (self ^ 1) * 5 + 1000 : (self ^ 1) * 6));

    unsigned votes = 0;
    switch (self % 3) {
    case 0: votes = __ballot_sync(ALL, self % 32 < 8); break;
    case 1: votes = ~__ballot_sync(ALL, self % 32 < 8); break;
    case 2: votes = __ballot_sync(ALL, self % 32 < 8) + 2; break;
    }
    EXPECT(votes == (self % 3 == 0 ? 0xffu : self % 3 == 1 ? ~0xffu : 0x101u));

    if (self & 4)
        EXPECT(__match_any_sync(ALL, self % 2) == 0x55555555u << self % 2);
    else
        EXPECT(__match_any_sync(ALL, self % 2) >> self % 2 == 0x55555555u);
    if (self % 32 < 5)
        EXPECT(__reduce_add_sync(ALL, 2) == 37);
    else
        EXPECT(__reduce_add_sync(ALL, 1) == 37);
}

__global__ void iterations(int rounds)
{
    int self = threadIdx.x;
    double sum = 0;
    bool is_odd = self % 2;
    for (int i = 0; i < 4 * rounds; i++) {
        if (i % 4 == self % 4)
            sum += __shfl_xor_sync(ALL, i + 0.5, 3);
        is_odd = !is_odd;
    }
    EXPECT(sum == rounds * (2 * (rounds - 1) + (self % 4 ^ 3) + 0.5) && is_odd == self % 2);
}

/* Some lanes are one shuffle ahead of the others for a while. A barrier, and lanes that leave, are in the way. */
__global__ void out_of_step(int rounds)
{
    __shared__ int cells[96];
    int self = threadIdx.x;
    if (self % 32 >= 30)
        return;
    for (int i = 0; i < rounds; i++) {
        int first = 0, second = 0;
        if (self % 2)
            first = __shfl_xor_sync(ALL, 10 + i, 1);
        int middle = __shfl_xor_sync(ALL, 20 + i, 1);
        if (self % 2 == 0)
            second = __shfl_xor_sync(ALL, 30 + i, 1);
        EXPECT(self % 2 ? first == 20 + i && middle == 30 + i : middle == 10 + i && second == 20 + i);
        cells[self] = middle;
        __syncthreads();
        EXPECT(cells[(self + 33 - self % 2 * 2) % 96] == (self % 2 ? 10 : 30) + i);
        __syncthreads();
    }
}

__global__ void through_memory()
{
    __shared__ int cells[96];
    int self = threadIdx.x;
    if (self % 2) {
        cells[self] = self;
        __syncwarp();
        EXPECT(cells[self ^ 1] == -(self ^ 1));
    } else {
        cells[self] = -self;
        __syncwarp();
        EXPECT(cells[self ^ 1] == (self ^ 1));
    }
}

__noinline__ __device__ int swap_if(bool takes_part, int x)
{
    return takes_part ? __shfl_xor_sync(ALL, x, 1) : 0;
}

__global__ void in_callees()
{
    int self = threadIdx.x, early = swap_if(self % 2, self), late = swap_if(self % 2 == 0, self);
    EXPECT(early + late == (self ^ 1));
}

__noinline__ __device__ int wait_if(bool waits, int x)
{
    if (waits)
        __syncthreads();
    return x + 1;
}

__global__ void around_calls(bool waits)
{
    int self = threadIdx.x, x = self % 2 ? __shfl_xor_sync(ALL, 5, 1) : __shfl_xor_sync(ALL, 4, 1) - 1;
    for (int i = 0; i < self % 3; i++)
        x = wait_if(waits, x);
    x = wait_if(!waits, x);
    for (int i = 0; i < self % 3; i++)
        x = wait_if(waits, x);
    int y = self % 2 ? __shfl_xor_sync(ALL, x, 1) : -__shfl_xor_sync(ALL, x, 1);
    EXPECT(abs(y) == 4 + (self ^ 1) % 3 * 2 + 1);
}

/* Each tile makes as many trips as it likes. */
__global__ void tiles()
{
    auto tile = cg::tiled_partition<4>(cg::this_thread_block());
    int self = threadIdx.x, x = self, trips = self / 4 % 3 + 1;
    for (int i = 0; i < trips; i++) {
        if (tile.thread_rank() == i)
            x = tile.shfl_xor(x + 1, 2) - (tile.thread_rank() == (i ^ 2));
        else
            x = tile.shfl_xor(x, 2) - (tile.thread_rank() == (i ^ 2));
    }
    EXPECT(x == (trips % 2 ? self ^ 2 : self));
}

__global__ void in_assembly()
{
    int self = threadIdx.x, got;
    if (self % 2)
        asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(got) : "r"(self));
    else
        asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 0x1f, 0xffffffff;" : "=r"(got) : "r"(-self));
    EXPECT(got == (self % 2 ? -(self ^ 1) : self ^ 1));
}

__noinline__ __device__ void lock(int *mutex)
{
    while (atomicCAS(mutex, 0, 1))
        ;
    __threadfence();
}

__global__ void locks(int *mutexes, volatile int *counts)
{
    int which = threadIdx.x % 3;
    lock(&mutexes[which]);
    counts[which] = counts[which] + 1;
    __threadfence();
    atomicExch(&mutexes[which], 0);

    for (bool is_done = false; !is_done;) {
        if (atomicExch(&mutexes[3], 1) == 0) {
            __threadfence();
            counts[3] = counts[3] + 1;
            __threadfence();
            atomicExch(&mutexes[3], 0);
            is_done = true;
        }
    }
}

/* Each lane waits for the next higher one. */
__global__ void chain(volatile int *turn)
{
    while (*turn != blockDim.x - 1 - threadIdx.x)
        ;
    *turn = blockDim.x - threadIdx.x;
}

/* On AMD these two warps may share a wave. */
__global__ void between_warps(volatile int *flag)
{
    if (threadIdx.x < 32) {
        while (flag[0] == 0)
            ;
        flag[1] = __shfl_sync(ALL, 1, 0);
    } else {
        flag[0] = 1;
        while (flag[1] == 0)
            ;
    }
}

int main()
{
    branches<<<1, 96>>>();
    iterations<<<1, 96>>>(3);
    out_of_step<<<1, 96>>>(3);
    through_memory<<<1, 96>>>();
    in_callees<<<1, 96>>>();
    around_calls<<<1, 96>>>(false);
    tiles<<<1, 96>>>();
    in_assembly<<<1, 96>>>();
    int *mutexes = shared_array<int>(4), *counts = shared_array<int>(4), *turn = shared_array<int>(1);
    locks<<<2, 66>>>(mutexes, counts);
    chain<<<1, 70>>>(turn);
    between_warps<<<1, 64>>>(shared_array<int>(2));
    finish();
    EXPECT_ON_HOST(counts[0] == 44 && counts[2] == 44 && counts[3] == 132 && *turn == 70, "a count is wrong\n");
    return verdict();
}
