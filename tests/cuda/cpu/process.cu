// What kernels on the CPU take from the process around them, and what they do not.
// RUN: %openmp -O2 %s -o %t
// RUN: %t 3 && env OMP_NUM_THREADS=5,2 %t 5
// RUN: cpu=$(taskset -cp $$ | sed 's/.* //; s/[-,].*//') && env OMP_NUM_THREADS= taskset -c $cpu %t 1
// RUN: not env HEDDLE_CPU=mmx %t 3 2>&1 | grep 'HEDDLE_CPU=mmx: expected scalar, avx2 or avx512'
// RUN: env HEDDLE_TRACE=1 %t 3 2>&1 | FileCheck %s
// CHECK: heddle: compile cpu CUDA code
// CHECK: heddle: compile cpu add({{.*}}), in {{.*}}
// CHECK-NEXT: heddle: launch cpu add({{.*}}), 1024 blocks of 64 threads, in
// CHECK-NOT: compile cpu add
#include "../runtime/Inputs/expect.h"
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1 << 16 };
static float *sums;

__global__ void add(float *to, float a, float b) { to[blockIdx.x * blockDim.x + threadIdx.x] = a + b; }
__global__ void fold(float *to) { *to = 1 + 0x1p-60f * blockDim.x; }

static void expect_sum(float a, float b, float expected)
{
    add<<<COUNT / 64, 64>>>(sums, a, b);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < COUNT; i++)
        EXPECT(((volatile unsigned *)sums)[i] == __builtin_bit_cast(unsigned, expected));
}

#ifndef __CUDA_ARCH__
static void change_arithmetic()
{
    enum { UPWARD_WITHOUT_DENORMALS = 0xdfc0 };
    unsigned usual = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(UPWARD_WITHOUT_DENORMALS);
    expect_sum(1, 0x1p-30f, 1);
    fold<<<1, 1>>>(sums);
    OK(cudaDeviceSynchronize());
    EXPECT(*sums == 1);
    expect_sum(0x1p-140f, 0x1p-140f, 0x1p-139f);
    EXPECT((__builtin_ia32_stmxcsr() & ~0x3f) == UPWARD_WITHOUT_DENORMALS);
    __builtin_ia32_ldmxcsr(usual);
}
#endif

static void fork_and_go_on()
{
    pid_t child = fork();
    expect_sum(2, 3, 5);
    if (!child)
        _exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

int main(int, char **arguments)
{
    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    EXPECT(device.multiProcessorCount == atoi(arguments[1]) && device.major < 7 && device.warpSize == 32);
    OK(cudaMallocManaged(&sums, COUNT * sizeof *sums));
    change_arithmetic();
    fork_and_go_on();
}
