// A fault inside the library is reported at the line that called it.
// RUN: %openmp -O2 %s -o %t
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t 2>&1 | FileCheck %s
// RUN: not env HEDDLE_DEVICE=sim:gfx942 %t 2>&1 | FileCheck %s
#include <cuda_fp16.h>

__global__ void stray(half *sums)
{
    // CHECK: lines.cu:[[#@LINE+1]]:{{.*}}out of bounds
    atomicAdd(sums + 100, __float2half(1));
}

int main()
{
    half *sums;
    cudaMalloc(&sums, 8);
    stray<<<1, 1>>>(sums);
    return cudaDeviceSynchronize();
}
