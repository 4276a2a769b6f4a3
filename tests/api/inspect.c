// `heddle inspect` lists the kernels of objects and programs.
// RUN: %heddle -O2 -fopenmp -c %s -o %t.o && %command inspect %t.o 2>&1 | FileCheck %s
// RUN: %openmp -O0 %s -o %t 2>/dev/null && %command inspect %t 2>&1 | FileCheck %s

// With a device it prints their code, and fails for one that the device cannot run.
// RUN: not %command inspect %t --device sim:sm_90 | FileCheck %s --check-prefix=PTX
// PTX: plain mode, registers left to the driver, 0 bytes of shared memory
// PTX: .entry __omp_main_l

// RUN: %heddle -c %s -o %t.o && %command inspect %t.o | grep 'no kernels'
// RUN: not %command inspect %s 2>&1 | grep 'not a whole x86-64 program'
// RUN: head -c 2000 %t > %t.cut && not %command inspect %t.cut 2>&1 | grep 'not a whole x86-64 program'
// RUN: not %command inspect %t --device sim:none 2>&1 | grep "unknown device"
#include <stdio.h>

int main(void)
{
    float values[64];
    // CHECK: inspect.c:[[@LINE+1]]: __omp_main_l[[@LINE+1]]: plain mode
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++)
        values[i] = i;

    // CHECK: inspect.c:[[@LINE+1]]: {{.*}}: serial mode
#pragma omp target
    values[0] = 1;

    // CHECK: inspect.c:[[@LINE+1]]: {{.*}}: generic mode
#pragma omp target
    for (int step = 0; values[step] < 9; step++) {
        values[63] += 1;
#pragma omp parallel for num_threads(step + 1)
        for (int i = 0; i < 32; i++)
            values[i] *= 2;
    }

    // CHECK: inspect.c:[[@LINE+2]]: {{.*}}: cannot be compiled for a GPU
    // CHECK: fopen
#pragma omp target
    fopen("data", "r");
}
