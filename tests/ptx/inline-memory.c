// Memory that inline PTX writes is read again afterwards, and not through the read-only cache.
// RUN: %heddle --target=nvptx64 -march=sm_80 -O2 -S %s -o - | FileCheck %s --implicit-check-not=.nc
#include <gpuintrin.h>

// CHECK: ld.global
// CHECK: st.u32 [
// CHECK: ld.global
__gpu_kernel void through_pointer(int *restrict p, int *restrict out)
{
    int before = *p;
    __asm__ volatile("st.u32 [%0], 5;" : : "l"(p) : "memory");
    *out = before + *p;
}

// CHECK: ld.global
// CHECK: st.u32 [
// CHECK: ld.global
__gpu_kernel void through_number(int *restrict p, int *restrict out)
{
    int before = *p;
    __asm__ volatile("st.u32 [%0], 5;" : : "l"((unsigned long)p) : "memory");
    *out = before + *p;
}
