// What the runtime and the simulator say about mistakes.
// RUN: %openmp %s -o %t
// RUN: export HEDDLE_DEVICE=sim:sm_90
#include "Inputs/expect.h"

template <class T> __global__ void store(T *at) { *at = 1; }
__global__ void insist(int *at) { assert(!at); }
__global__ void only_nvidia(unsigned *at) { asm volatile("cp.async.commit_group;"); }
__global__ void count(int *at) { at[threadIdx.x] += 1; }
int main(int, char **arguments)
{
    int *block, *pinned;
    cudaError_t status = cudaMalloc((void **)&block, 40);
    if (status)
        return puts(cudaGetErrorName(status)), 1;

    switch (*arguments[1]) {
    // RUN: %t leak 2>&1 | FileCheck %s --check-prefix=LEAK
    // LEAK: warning: leak: the 40 bytes from {{.*}}reports.cu:13 were never freed
    case 'l': return 0;

    // Nothing waits for this kernel.
    // RUN: not %t outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
    // OUTSIDE: reports.cu:6:{{.*}} error: write of 4 bytes {{.*}}the block from '{{.*}}reports.cu:13'
    // OUTSIDE: store<int>
    case 'o': store<<<1, 1>>>(block + 10); return 0;

    // RUN: not %t past 2>&1 | FileCheck %s --check-prefix=PAST
    // PAST: reports.cu:6:{{.*}} error: write of 4 bytes out of bounds: 0 bytes past the end of {{.*}}cudaMallocManaged
    case 'p':
        OK(cudaMallocManaged(&pinned, 40));
        store<<<1, 1>>>(pinned + 10);
        return 0;

    // RUN: not %t early 2>&1 | FileCheck %s --check-prefix=EARLY
    // EARLY: error: data race: the host used
    case 'e':
        OK(cudaMallocHost(&pinned, 40));
        OK(cudaMemset(block, 0, 40));
        OK(cudaMemcpyAsync(pinned, block, 40, cudaMemcpyDeviceToHost));
        return *(volatile int *)pinned;

    // RUN: not %t managed 2>&1 | FileCheck %s --check-prefix=MANAGED
    // MANAGED: reports.cu:6:{{.*}} error: data race: write at byte 4
    // MANAGED-NEXT: the host used it after it had queued this work
    // Another part of the block is the host's to use.
    // RUN: %t beside
    case 'm':
    case 'b':
        OK(cudaMallocManaged(&pinned, 40));
        store<<<1, 1>>>(pinned + 1);
        printf("%d\n", pinned[*arguments[1] == 'm']);
        OK(cudaFree(pinned));
        break;

    // RUN: %t grid 2>&1 | FileCheck %s --check-prefix=GRID --implicit-check-not=leak
    // GRID: warning: 'void store<int>(int*)' was not launched: a grid of 0 x 1 x 1 blocks
    case 'g': store<<<0, 1>>>(block); break;

    // RUN: %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
    // RUN: %with_cuda %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
    // ASSERT: assertion `!at' failed at {{.*}}reports.cu:7
    case 'a':
        insist<<<1, 1>>>(block);
        FAILS(cudaErrorAssert, cudaDeviceSynchronize());
        FAILS(cudaErrorAssert, cudaMemset(block, 0, 4));
        cudaDeviceReset();
        return 0;

    // RUN: %t refused && env HEDDLE_DEVICE=sim:gfx942 not %t refused 2>&1 | FileCheck %s --check-prefix=REFUSED
    // REFUSED: the other ran
    // REFUSED-NEXT: reports.cu:8:{{.*}} error:
    // REFUSED: error: the kernel 'only_nvidia(unsigned int*)' cannot run on sim:gfx942
    case 'r':
        store<<<1, 1>>>(block);
        OK(cudaDeviceSynchronize());
        puts("the other ran");
        only_nvidia<<<1, 32>>>((unsigned *)block);
        break;

    // RUN: %t uncleared 2>&1 | FileCheck %s --check-prefix=UNCLEARED
    // RUN: env HEDDLE_DEVICE=sim:gfx942 %t uncleared 2>&1 | FileCheck %s --check-prefix=UNCLEARED
    // UNCLEARED: reports.cu:9:{{.*}} warning: an uninitialized value is updated at byte 0 of the block from '{{.*}}reports.cu:13'
    // UNCLEARED-NEXT: new memory need not hold zeros
    // RUN: %t zeroed 2>&1 | not grep warning
    case 'z': OK(cudaMemset(block, 0, 40)); // fall through
    case 'u': {
        int counts[10];
        count<<<1, 10>>>(block);
        OK(cudaMemcpy(counts, block, 40, cudaMemcpyDeviceToHost));
        break;
    }

    // A card only returns errors.
    // RUN: %with_cuda %t card
    case 'c':
        FAILS(cudaErrorInvalidValue, cudaMemset(block, 0, 41));
        store<<<1, 1>>>(block + 100000);
        FAILS(cudaErrorIllegalAddress, cudaDeviceSynchronize());
        return 0;
    }
    OK(cudaFree(block));
}
