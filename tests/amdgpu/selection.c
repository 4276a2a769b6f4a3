// The instructions that common source patterns become.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,CDNA
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,RDNA
#include <gpuintrin.h>

#define LANE __gpu_thread_id_x()

// The bound stays within the constants that need no literal.
// CHECK-LABEL: at_most_64:
// CHECK-NOT:   0x41
// CHECK:       v_cmp_{{ge|lt}}_i32_e32 vcc{{(_lo)?}}, 64, v
__gpu_kernel void at_most_64(int *x) { x[LANE] = x[LANE] <= 64 ? 3 : 9; }

// CHECK-LABEL: at_least_minus_16:
// CHECK:       v_cmp_{{le|gt}}_i64_e32 vcc{{(_lo)?}}, -16, v
__gpu_kernel void at_least_minus_16(long *x) { x[LANE] = x[LANE] >= -16 ? 3 : 9; }

// Swapping is not negating: a NaN must still pass.
// CHECK-LABEL: not_at_least:
// CHECK:       v_cmp_{{nle|le}}_f32_e32 vcc{{(_lo)?}}, 2.0, v
__gpu_kernel void not_at_least(float *x) { x[LANE] = !(x[LANE] >= 2) ? 3 : 9; }

// CHECK-LABEL: modifiers:
// CHECK:       v_fma_f32 v{{[0-9]+}}, {{.*}}|v{{[0-9]+}}|
// CHECK-NOT:   v_{{xor|and}}_b32
// CHECK:       s_endpgm
__gpu_kernel void modifiers(float *x, float a) { x[LANE] = __builtin_fmaf(-a, __builtin_fabsf(x[LANE]), 0.5F); }

// Only memory that the kernel cannot have written goes through the scalar cache.
// CHECK-LABEL: scalar_loads:
// CHECK:       s_load_{{dword|b32}} s{{[0-9]+}}, {{.*}}, 0x1c
// CHECK:       global_store
// CHECK:       global_load_{{dword|b32}} {{.*}} offset:36
__gpu_kernel void scalar_loads(int *out, const int *in)
{
    out[LANE] = in[7];
    out[LANE + 100] = in[9];
}

static __gpu_local float tile[64][64] __attribute__((loader_uninitialized));

// Unsigned indexes could wrap, but known zero bits show that these are neighbours.
// CHECK-LABEL: neighbours:
// CHECK:       ds_{{read|load}}_b128 {{.*}} offset:256
// CHECK-NOT:   ds_
// CHECK:       s_endpgm
__gpu_kernel void neighbours(float *out)
{
    unsigned column = LANE % 16 * 4;
    out[LANE] = tile[1][column] + tile[1][column + 1] + tile[1][column + 2] + tile[1][column + 3];
}

// The copies of an unrolled iteration share one pointer, and their loads start together.
// CHECK-LABEL: unrolled:
// CHECK:       global_load_{{dwordx4|b128}} v[{{.*}}], [[ROW:v\[[0-9:]+\]]], off{{$}}
// CHECK-NOT:   s_waitcnt
// CHECK:       global_load_{{dwordx4|b128}} v[{{.*}}], [[ROW]], off offset:16
__gpu_kernel void unrolled(float *out, const float *in, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[(int)LANE * n + k];
    out[LANE] = sum;
}

// A uniform branch stays a branch, and a short divergent one only changes exec.
// CHECK-LABEL: branches:
// CHECK:       s_cbranch_scc
// CDNA:        s_mov_b64 exec, vcc
// RDNA:        v_cmpx_
// CHECK-NOT:   s_cbranch
// CHECK:       global_store
__gpu_kernel void branches(int *out, int n)
{
    if (n > 5) {
        __gpu_thread_suspend();
        if (LANE < 7)
            *out = 1;
    }
}

// CHECK-LABEL: count:
// CDNA:        v_addc_co_u32_e32 v{{[0-9]+}}, vcc, 0, v
// RDNA:        v_add_co_ci_u32_e32 v{{[0-9]+}}, vcc_lo, 0, v
__gpu_kernel void count(int *x) { x[LANE] += x[LANE + 64] > 3; }
