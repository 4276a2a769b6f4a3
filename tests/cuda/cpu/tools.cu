// gdb stops in a kernel on the CPU, and a profiler finds its code in a file.
// RUN: %openmp -g %s -o %t
#include "../runtime/Inputs/expect.h"

__device__ __noinline__ float climb(float x, int steps)
{
    for (int i = 0; i < steps; i++)
        x = x * 0.5f + 3; // is hot
    return x;
}

__global__ void work(float *values, int steps)
{
    float x = climb(values[threadIdx.x], steps);
    values[threadIdx.x] = x; // is last
}

// RUN: %if gdb && !sanitized %{ gdb -q -batch -nx -iex 'set debuginfod enabled off' -ex 'break tools.cu:8' -ex run \
// RUN:   -ex backtrace -ex delete -ex 'break tools.cu:15' -ex continue -ex delete -ex continue %t 2>&1 | FileCheck %s %}
// CHECK: Breakpoint 1, {{.*}}climb{{.*}} at {{.*}}tools.cu:8
// CHECK-NEXT: is hot
// CHECK: #1 {{.*}}work{{.*}} at {{.*}}tools.cu:14
// CHECK: Breakpoint 2{{[.0-9]*}}, {{.*}}work{{.*}} at {{.*}}tools.cu:15
// CHECK: exited normally

// RUN: rm -rf %t.kept && mkdir %t.kept && env HEDDLE_KEEP_CODE=%t.kept %t | grep 'r-xp 00001000 .*kept/heddle-.*[.]elf'
// RUN: objdump -dlC %t.kept/* | FileCheck %s --check-prefix=KEPT
// KEPT-DAG: <work(float*, int)>:
// KEPT-DAG: tools.cu:8
int main()
{
    float *values;
    OK(cudaMallocManaged(&values, 32 * sizeof *values));
    OK(cudaMemset(values, 0, 32 * sizeof *values));
    work<<<1, 32>>>(values, 100);
    OK(cudaDeviceSynchronize());
    EXPECT(values[31] == 6);
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        putchar(c);
    fclose(maps);
}
