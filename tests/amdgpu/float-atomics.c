// A float sum is one instruction only where that works on every kind of memory.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,SINGLE,DOUBLE
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,SINGLE,LOOP64
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,LOOP32,LOOP64
#include <gpuintrin.h>

// CHECK-LABEL: {{^}}single:
// SINGLE: global_atomic_add_f32
// LOOP32: global_atomic_cmpswap
__gpu_kernel void single(float *sum, float x)
{
    __scoped_atomic_fetch_sub(sum, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// CHECK-LABEL: {{^}}wide:
// DOUBLE: global_atomic_add_f64
// LOOP64: global_atomic_cmpswap
__gpu_kernel void wide(double *sum, double x)
{
    __scoped_atomic_fetch_add(sum, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// CHECK-LABEL: {{^}}with_the_host:
// CHECK: global_atomic_cmpswap
__gpu_kernel void with_the_host(float *sum, float x)
{
    __scoped_atomic_fetch_add(sum, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}
