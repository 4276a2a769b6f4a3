// A broken promise in a kernel is reported with its line. AMD kernels cannot print, so they trap there.
// RUN: %heddle --target=nvptx64-nvidia-cuda -march=sm_90 -O2 -S -fsanitize=nonnull-attribute %s -o %t.ptx
// RUN: %command launch %t.ptx kernel --device sim:sm_90 --grid 1 --block 1 u32:0 | FileCheck %s
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -g -fsanitize=nonnull-attribute %s -o %t.hsaco
// RUN: %command launch %t.hsaco kernel --device sim:gfx1100 --grid 1 --block 1 u32:1
// RUN: not %command launch %t.hsaco kernel --device sim:gfx1100 --grid 1 --block 1 u32:0 2>&1 | FileCheck %s
#include <gpuintrin.h>

/* The first word of shared memory has address 0 on AMD, and is not null. */
static __gpu_local int first __attribute__((loader_uninitialized));

__attribute__((nonnull)) static void take(__gpu_local int *pointer)
{
}

__gpu_kernel void kernel(int is_present)
{
    take(is_present ? &first : 0); // CHECK: nonnull_kernel.c:[[#@LINE]]:{{.*}}error
}
