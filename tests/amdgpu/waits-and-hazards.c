// Waits, cache control and hazards that the simulator cannot see the lack of. docs/amdgpu.md lists the rules.
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   %heddle --target=amdgcn-amd-amdhsa -mcpu=$gpu -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,${gpu^^} || exit 1; \
// RUN: done
#include <gpuintrin.h>

#define LANE __gpu_thread_id_x()

static __gpu_local int tile[64] __attribute__((loader_uninitialized));

// Writes are finished before the barrier, not after it.
// CHECK-LABEL:  barrier:
// CHECK:        ds_{{write|store}}_b32
// CHECK-NEXT:   {{s_waitcnt lgkmcnt\(0\)|s_wait_dscnt 0}}
// CHECK-NEXT:   s_barrier
// GFX1030-NEXT: buffer_gl0_inv
// GFX1100-NEXT: buffer_gl0_inv
// GFX1200-NEXT: s_barrier_wait
// GFX1200-NEXT: global_inv scope:SCOPE_SE
__gpu_kernel void barrier(int *out)
{
    tile[LANE] = 1;
    __gpu_sync_threads();
    out[LANE] = tile[0];
}

// gfx908 cannot leave a barrier to handle a fault, so even a store to global memory is finished first.
// CHECK-LABEL:  stored_before:
// CHECK:        global_store
// GFX908-NEXT:  s_waitcnt vmcnt(0)
// GFX90A-NOT:   vmcnt
// CHECK:        s_barrier
__gpu_kernel void stored_before(int *out)
{
    out[LANE] = 1;
    __builtin_amdgcn_s_barrier();
}

// CHECK-LABEL:  release:
// CHECK:        global_store
// GFX908-NOT:   buffer_
// GFX908:       s_waitcnt vmcnt(0)
// GFX90A:       buffer_wbl2
// GFX90A-NEXT:  s_waitcnt vmcnt(0)
// GFX942:       buffer_wbl2 sc0 sc1
// GFX942-NEXT:  s_waitcnt vmcnt(0)
// GFX1030:      s_waitcnt_vscnt null, 0
// GFX1100:      s_waitcnt_vscnt null, 0
// GFX1200:      global_wb scope:SCOPE_SYS
// GFX1200-NEXT: s_wait_storecnt 0
// CHECK:        global_store
// GFX942-SAME:  sc0 sc1
// GFX1200-SAME: scope:SCOPE_SYS
__gpu_kernel void release(int *data, int *flag)
{
    data[LANE] = 1;
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

// CHECK-LABEL:  acquire:
// CHECK:        global_load_{{.*}} {{glc|sc0 sc1|scope:SCOPE_SYS}}
// GFX1030-SAME: dlc
// CHECK-NEXT:   {{s_waitcnt vmcnt\(0\)|s_wait_loadcnt 0}}
// GFX908-NEXT:  buffer_wbinvl1_vol
// GFX90A-NEXT:  buffer_invl2
// GFX90A-NEXT:  buffer_wbinvl1_vol
// GFX942-NEXT:  buffer_inv sc0 sc1
// GFX1030-NEXT: buffer_gl1_inv
// GFX1030-NEXT: buffer_gl0_inv
// GFX1100-NEXT: buffer_gl1_inv
// GFX1100-NEXT: buffer_gl0_inv
// GFX1200-NEXT: global_inv scope:SCOPE_SYS
// CHECK-NOT:    s_load
// CHECK:        global_load
__gpu_kernel void acquire(int *data, int *flag)
{
    int ready = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
    data[LANE] = ready + *data;
}

// CHECK-LABEL:  neighbour:
// CHECK:        v_mul_f32
// GFX908-NEXT:  s_nop 1
// GFX90A-NEXT:  s_nop 1
// GFX942-NEXT:  s_nop 1
// CHECK-NEXT:   v_mov_b32_dpp
__gpu_kernel void neighbour(float *x) { x[LANE] = __builtin_amdgcn_mov_dpp(x[LANE] * 3, 0x111, 15, 15, 1); }

// CHECK-LABEL:  transcendental:
// CHECK:        v_rcp_f32
// GFX942-NEXT:  s_nop 0
// GFX1100-NEXT: s_waitcnt_depctr 0xf9f
// CHECK-NEXT:   v_add_f32
__gpu_kernel void transcendental(float *x) { x[LANE] = __builtin_amdgcn_rcpf(x[LANE]) + 1; }

// A chain on one accumulator runs without a pause, but its result is not ready at once.
// CHECK-LABEL:  matrices:
// GFX90A:       v_mfma
// GFX90A-NEXT:  v_mfma
// GFX90A-NEXT:  s_nop 7
// GFX90A-NEXT:  s_nop 2
// GFX1200:      v_wmma
// GFX1200-NEXT: v_nop
// GFX1200-NEXT: v_wmma
typedef float Float4 __attribute__((ext_vector_type(4)));
typedef _Float16 Half8 __attribute__((ext_vector_type(8)));
__gpu_kernel void matrices(void *memory)
{
#if defined(__GFX9__) && !defined(__gfx908__)
    Float4 *c = (Float4 *)memory + LANE;
    float a = (float)LANE;
    *c = __builtin_amdgcn_mfma_f32_16x16x4f32(a, a, __builtin_amdgcn_mfma_f32_16x16x4f32(a, a, *c, 0, 0, 0), 0, 0, 0);
#elif defined(__GFX12__)
    Half8 *c = (Half8 *)memory + LANE, a = c[32], product = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12(a, a, c[64]);
    *c = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12(product, a, *c);
#endif
}

// A count must not be in the last register, so it is always in an even one.
// CHECK-LABEL:    shifts:
// GFX90A-COUNT-4: v_lshlrev_b64 v[{{[0-9:]+}}], v{{[0-9]*[02468]}},
typedef unsigned Unsigned4 __attribute__((ext_vector_type(4)));
__gpu_kernel void shifts(unsigned long *x, const Unsigned4 *counts)
{
    Unsigned4 n = counts[LANE];
    x[LANE] = (x[LANE] << n.x) + (3UL << n.y) + (5UL << n.z) + (7UL << n.w);
}

// A replay would repeat the store, whose address the load has overwritten by then.
// CHECK-LABEL:  replayed:
// GFX942:       flat_store_dword
// GFX942-NEXT:  s_nop 0
// GFX942-NEXT:  flat_load_dword v0
int replayed(int *to, int *from, int x)
{
    *to = x;
    return *from;
}

// A product of doubles holds up even a multiply-add that has nothing to do with it.
// CHECK-LABEL: doubles:
// GFX90A:      v_mfma_f64
// GFX90A-NEXT: s_nop 1
// GFX90A-NEXT: v_fma{{c?}}_f64
double doubles(double a, double b, double c)
{
#if defined(__GFX9__) && !defined(__gfx908__)
    c = __builtin_amdgcn_mfma_f64_4x4x4f64(a, b, c, 0, 0, 0);
#endif
    return __builtin_fma(a, b, a) * c;
}
