// Threads of one block take different roles, and still meet at its barriers.
// RUN: %openmp -O2 %s -o %t
// RUN: %t && env HEDDLE_CPU=scalar %t
// RUN: %if avx2 %{ env HEDDLE_CPU=avx2 %t %}
#include "../runtime/Inputs/expect.h"

#include <initializer_list>

enum { THREADS = 192 };
__managed__ unsigned char out[THREADS];
__managed__ int sums[64];

// A step of bytes would span two warps, and one of padded rows may straddle them.
template <bool is_flat> __global__ void part_by_warps(unsigned char *results)
{
    __shared__ unsigned char row[THREADS];
    int t = is_flat ? threadIdx.x : threadIdx.x + threadIdx.y * blockDim.x;
    if (t < 96) {
        row[t] = t;
        asm volatile("bar.sync 0;" ::: "memory");
        results[t] = row[THREADS - 1 - t] - 1;
    } else {
        row[t] = t + 1;
        asm volatile("bar.sync 0;" ::: "memory");
        results[t] = row[THREADS - 1 - t];
    }
}

__global__ void part_within_warps(unsigned char *results)
{
    __shared__ unsigned char row[THREADS];
    int t = threadIdx.x;
    if (t % 2) {
        row[t] = t;
        asm volatile("barrier.sync 0;" ::: "memory");
        results[t] = row[THREADS - 1 - t] - 1;
    } else {
        row[t] = t + 1;
        asm volatile("barrier.sync 0;" ::: "memory");
        results[t] = row[THREADS - 1 - t];
    }
}

// A warp in step, as textbooks have it before they come to shared memory.
__global__ void sum_in_global_memory(volatile int *v)
{
    int t = threadIdx.x;
    for (int gap = 32; gap; gap /= 2)
        v[t] += v[t + gap];
}

static void expect_reversed()
{
    OK(cudaDeviceSynchronize());
    for (int t = 0; t < THREADS; t++) {
        EXPECT(out[t] == THREADS - 1 - t);
        out[t] = 0;
    }
}

int main()
{
    part_by_warps<true><<<1, THREADS>>>(out);
    expect_reversed();
    for (dim3 block : {dim3(64, 3), dim3(24, 8), dim3(3, 64)}) {
        part_by_warps<false><<<1, block>>>(out);
        expect_reversed();
    }
    part_within_warps<<<1, THREADS>>>(out);
    expect_reversed();

    for (int i = 0; i < 64; i++)
        sums[i] = i;
    sum_in_global_memory<<<1, 32>>>(sums);
    OK(cudaDeviceSynchronize());
    EXPECT(sums[0] == 63 * 32);
}
