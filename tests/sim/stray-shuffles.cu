// A shuffle from a lane that takes no part is reported at its own line, once the value is used.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t 0 2>&1 | count 0
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t 1 2>&1 | FileCheck %s --check-prefixes=CHECK,STORE
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t 2 2>&1 | FileCheck %s --check-prefixes=CHECK,ATOMIC
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t 3 2>&1 | FileCheck %s --check-prefixes=CHECK,ADDRESS
#include <cstdlib>

struct Padded {
    char tag;
    int number;
};

__global__ void sums(int *out, Padded *copies, const Padded *unwritten, int use)
{
    __shared__ int totals[48];
    int x = 1, checked = 1;
    for (int gap = 16; gap; gap /= 2) {
        // CHECK: stray-shuffles.cu:[[@LINE+1]]:{{.*}}: a shuffle reads a lane that has exited, does not exist or is not in
        x += __shfl_down_sync(~0u, x, gap);
        int other = __shfl_down_sync(~0u, checked, gap);
        checked += threadIdx.x + gap < blockDim.x ? other : 0;
    }
    totals[threadIdx.x] = x;
    out[threadIdx.x + 1] = checked;
    copies[threadIdx.x] = unwritten[threadIdx.x];
    __syncthreads();
    if (threadIdx.x)
        return;
    int total = totals[0] + (use ? totals[32] : 0);
    if (use == 2)
        // ATOMIC-NEXT: in thread 0, the value goes into an atomic update at {{.*}}stray-shuffles.cu:[[@LINE+1]]
        atomicAdd(out, total);
    else if (use == 3)
        // ADDRESS-NEXT: in thread 0, the value decides an address at {{.*}}stray-shuffles.cu:[[@LINE+1]]
        out[total % 4] = 0;
    else
        // STORE-NEXT: in thread 0, the value is stored at {{.*}}stray-shuffles.cu:[[@LINE+1]]
        *(volatile int *)out = total;
}

int main(int, char **arguments)
{
    int *out;
    Padded *items;
    cudaMalloc(&out, 49 * sizeof *out);
    cudaMalloc(&items, 96 * sizeof *items);
    sums<<<1, 48>>>(out, items, items + 48, atoi(arguments[1]));
    return cudaDeviceSynchronize() || cudaFree(out) || cudaFree(items);
}
