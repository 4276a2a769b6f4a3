// Lanes that are sure to meet in lockstep get no meeting place, which would show as a slot.
// RUN: %heddle -O2 --cuda-device-only --offload-arch=gfx942 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %heddle -O2 --cuda-device-only --offload-arch=gfx1100 -S -emit-llvm %s -o - | FileCheck %s
// CHECK-NOT: alloca
// CHECK: @z_in_doubt(
// CHECK: alloca
#include <cooperative_groups.h>

const unsigned ALL = ~0u;

__noinline__ __device__ float warp_sum(float x)
{
    for (int gap = 16; gap; gap /= 2)
        x += __shfl_down_sync(ALL, x, gap);
    return x;
}

__global__ void block_sums(float *data, int n)
{
    __shared__ float sums[32];
    for (int row = 0; row < n; row++) {
        float x = warp_sum(data[row * n + threadIdx.x + threadIdx.y]);
        if (threadIdx.x % 32 == 0)
            sums[threadIdx.x / 32] = x;
        __syncthreads();
        if (threadIdx.x < 32)
            data[row] = warp_sum(sums[threadIdx.x]);
        __syncthreads();
    }
}

__global__ void row_for_each_warp(float *data, const int *starts, int n)
{
    for (int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32; row < n; row += gridDim.x * blockDim.x / 32) {
        float x = 0;
        for (int i = starts[row] + threadIdx.x % 32; i < starts[row + 1]; i += 32)
            x += data[i];
        data[row] = warp_sum(x);
    }
}

__global__ void whole_warps_part(float *data, int n)
{
    for (int i = 0; i < n; i++)
        data[i] += threadIdx.x / 32 == i ? warp_sum(data[threadIdx.x]) : threadIdx.x < 64 ? warp_sum(1) : 0;
}

__global__ void other_masks(int *data)
{
    int x = data[threadIdx.x];
    data[threadIdx.x] = threadIdx.x % 32 < 16 ? __shfl_sync(0xffff, x, 0) : __shfl_sync(0xffff0000, x, 16) + 1;
}

__global__ void whoever_is_there(int *data, int n)
{
    for (int i = threadIdx.x; i < n; i += 32) {
        if (data[i]) {
            auto group = cooperative_groups::coalesced_threads();
            data[i] = group.shfl(data[i], 0) + __shfl_up(i, 1) + __match_any_sync(__activemask(), i % 3);
        }
    }
}

__global__ void until_all_agree(int *data)
{
    int x = data[threadIdx.x];
    while (__any_sync(ALL, x > 1))
        x = __match_any_sync(ALL, x) % 7 + __shfl_sync(ALL, x, 0) / 2;
    data[threadIdx.x] = __ballot_sync(ALL, x);
}

__global__ void retries(int *table, int *next, int n)
{
    for (int i; (i = atomicAdd(next, 1)) < n;) {
        int slot = i % 97, old;
        while (atomicCAS(&table[slot], 0, i))
            slot++;
        do
            old = *(volatile int *)table;
        while (atomicCAS(table, old, old * 3) != old);
    }
    cooperative_groups::this_grid().sync();
    *next = 0;
}

extern "C" __global__ void z_in_doubt(int *data)
{
    data[threadIdx.x] = threadIdx.x % 2 ? __shfl_sync(ALL, data[0], 0) : __shfl_sync(ALL, data[1], 1) + 1;
}
