// Kernel Tuner names the kernel to nvcc, and skips a variant whose error has ptxas's words.
// RUN: %command exec nvcc --ptx -e stage -rdc=true -DWORDS=6144 %s -o %t
// RUN: not %command exec nvcc --ptx -e stage -rdc=true -DWORDS=6145 %s -o %t 2>&1 | FileCheck %s

// CHECK: autotuner.cu:[[#@LINE+1]]:{{.*}} 'stage' uses too much shared data: 49156 static bytes, and the limit is 49152
extern "C" __global__ void stage(int *values)
{
    __shared__ int first[6144], second[WORDS];
    first[threadIdx.x] = second[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = first[values[0]] + second[values[1]];
}
