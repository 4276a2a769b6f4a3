// Each builtin that the simulator models gives the same values from our code as from clang's, and from clang's IR.
// REQUIRES: llvm22
// DEFINE: %{launch} = run --device sim:$gpu --block 64 out:%t.out:65536
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   clang --target=amdgcn-amd-amdhsa -mcpu=$gpu -nogpulib -ffreestanding -O1 %s -o %t.hsaco && \
// RUN:   %command launch %t.hsaco %{launch} && mv %t.out %t.expected && \
// RUN:   %command launch %s %{launch} -O0 -fverify && cmp %t.out %t.expected && \
// RUN:   %command launch %s %{launch} -O2 -fverify && cmp %t.out %t.expected || exit 1; \
// RUN: done
// RUN: gpu=gfx1200; for level in -O0 -O2; do \
// RUN:   clang --target=amdgcn-amd-amdhsa -mcpu=$gpu -nogpulib -ffreestanding $level -S -emit-llvm %s -o %t.ll && \
// RUN:   %command launch %t.ll %{launch} -O2 -fverify && cmp %t.out %t.expected || exit 1; \
// RUN: done
//
// A wrong control operand shows.
// RUN: gpu=gfx1200; %command launch %s %{launch} -O2 -DROW_SHIFT=0x112 && not cmp -s %t.out %t.expected
#include <stdint.h>

#ifndef ROW_SHIFT
#define ROW_SHIFT 0x113
#endif
#define AMD(name) __builtin_amdgcn_##name
#define SHARED __attribute__((address_space(3)))
#define FLAT __attribute__((address_space(0)))
#define GLOBAL __attribute__((address_space(1)))
#define PUT(x)                                              \
    do {                                                    \
        __typeof__(x) result = (x);                         \
        __builtin_memcpy(&out[64 * row++], &result, sizeof result); \
    } while (0)

typedef _Float16 Half2 __attribute__((ext_vector_type(2)));
typedef short Short2 __attribute__((ext_vector_type(2)));
typedef uint32_t Word2 __attribute__((ext_vector_type(2)));

static SHARED float cells[64] __attribute__((loader_uninitialized));
static SHARED int counter __attribute__((loader_uninitialized));

__attribute__((amdgpu_kernel)) void run(uint64_t *all)
{
    static const float edges[] = {0.0F, -0.0F, __builtin_inff(), 1e-40F, 1e38F, -1, 0.5F, 3};
    uint32_t lane = AMD(workitem_id_x)(), row = 0, u = lane * 0x9e3779b1U + 5, v = u * u >> 3;
    uint64_t *out = all + lane;
    float x = lane < 8 ? edges[lane] : (float)(int32_t)u / 1e7F, y = (float)(v % 1000) + 0.25F, z = 1.5F - (float)lane;
    double dx = x, dy = (double)v + 0.125;
    _Float16 h = (_Float16)y;
    _Bool flag;

    PUT(AMD(workgroup_id_x)() + AMD(workitem_id_y)() + AMD(workgroup_size_x)() + 100 * AMD(grid_size_x)());
    PUT(AMD(wavefrontsize)() + 100 * AMD(mbcnt_hi)(v, AMD(mbcnt_lo)(u, 0)));
    PUT(AMD(is_shared)((FLAT void *)cells) + 2 * AMD(is_shared)((FLAT void *)all) + 4 * AMD(is_private)((FLAT void *)&flag));

    PUT(AMD(rcpf)(y)); PUT(AMD(rcp)(dy)); PUT(AMD(rcph)(h));
    PUT(AMD(rsqf)(y)); PUT(AMD(rsq)(dy)); PUT(AMD(rsqh)(h));
    PUT(AMD(sqrtf)(y)); PUT(AMD(sqrt)(dy)); PUT(AMD(sqrth)(h));
    PUT(AMD(sinf)(z / 50)); PUT(AMD(cosf)(-z / 50)); PUT(AMD(logf)(y)); PUT(AMD(exp2f)(z));
    PUT(AMD(fractf)(z)); PUT(AMD(fract)(dy)); PUT(AMD(fmed3f)(x, y, z)); PUT(AMD(cvt_pkrtz)(x, y));
    PUT(AMD(frexp_mantf)(x)); PUT(AMD(frexp_mant)(dx)); PUT(AMD(frexp_manth)(h));
    PUT(AMD(frexp_expf)(x)); PUT(AMD(frexp_exp)(dx)); PUT(AMD(frexp_exph)(h));
    PUT(AMD(ldexpf)(x, lane - 30)); PUT(AMD(ldexp)(dx, 1000)); PUT(AMD(ldexph)(h, 0x10000 - lane % 8));
    PUT(AMD(classf)(x, v) + 2 * AMD(class)(-dx, 0x264) + 4 * AMD(classh)(h, u));
    PUT(__builtin_scalbnf(x, lane)); PUT(__builtin_logbf(x)); PUT(__builtin_logb(dx));
    PUT(AMD(div_scalef)(x, y, 1, &flag)); PUT(flag); PUT(AMD(div_scale)(1e300, dy, 0, &flag));
    PUT(AMD(div_fmasf)(y, z, 3, lane & 1)); PUT(AMD(div_fmas)(dy, dy, 1e10, 0));
    PUT(AMD(div_fixupf)(z, y, x)); PUT(AMD(div_fixup)(dy, 3.25, dx));
    PUT(AMD(alignbit)(u, v, lane)); PUT(AMD(alignbyte)(u, v, lane % 4)); PUT(AMD(perm)(u, v, 0x0c070105));
    PUT(AMD(ubfe)(u, lane, 7)); PUT(AMD(sbfe)(u, 3, lane));

    PUT(AMD(ballot_w64)(x < y)); PUT(AMD(uicmp)(u, v, 34)); PUT(AMD(sicmp)(u, v, 41));
    PUT(AMD(uicmpl)((uint64_t)u << 9, v, 36)); PUT(AMD(fcmpf)(x, y, 12)); PUT(AMD(fcmp)(dx, dy, 2));
    PUT(AMD(readlane)(u, 17)); PUT(AMD(ds_bpermute)(v & 124, u)); PUT(AMD(ds_permute)((lane ^ 5) * 4, u));
    PUT(AMD(ds_swizzle)(u, 0x041f));
    PUT(AMD(mov_dpp)(u, ROW_SHIFT, 15, 15, 1)); PUT(AMD(update_dpp)(v, u + 1, 0xb1, 5, 3, 0));
    double mirrored = AMD(update_dpp)(dx, dy, 0x140, 15, 7, 0);
    PUT(mirrored);
    if (lane % 3 == 1)
        out[64 * row] = AMD(read_exec)() ^ (uint32_t)AMD(readfirstlane)(v);
    row++;
#ifdef __GFX9__
    PUT(AMD(update_dpp)(v, u, 0x142, 15, 15, 0)); PUT(AMD(update_dpp)(v, u, 0x138, 15, 15, 0));
#else
    PUT(AMD(ballot_w32)(u > v)); PUT(AMD(mov_dpp8)(u, 01234567));
    PUT(AMD(permlane16)(v, u, 0x01234567, 0x89abcdef, 0, 0)); PUT(AMD(permlanex16)(v, u, 0x76543210, 0xfedcba98, 0, 1));
#endif

    cells[lane] = y;
    counter = 0;
    AMD(fence)(__ATOMIC_RELEASE, "workgroup", "local");
    AMD(s_barrier)();
    AMD(fence)(__ATOMIC_ACQUIRE, "workgroup");
    PUT(AMD(ds_faddf)(&cells[lane], z, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP, 0));
    PUT(AMD(ds_fminf)(&cells[lane], 300, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP, 0));
    PUT(AMD(ds_fmaxf)(&cells[lane], z, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE, 1));
    PUT(AMD(ds_atomic_fadd_f32)(&cells[lane], 1));
    if (lane < 5) {
        out[64 * row] = (uint32_t)AMD(ds_append)(&counter);
        out[64 * row] += 100U * (uint32_t)AMD(ds_consume)(&counter);
    }
    row++;

    uint64_t *cell = &out[64 * row++];
    *cell = lane % 4;
    PUT(AMD(atomic_inc32)((uint32_t *)cell, 2, __ATOMIC_RELAXED, "agent"));
    PUT(AMD(atomic_dec64)(cell, 9, __ATOMIC_ACQ_REL, ""));
    cell = &out[64 * row++];
#if !defined(__gfx908__) && !defined(__GFX10__)
    AMD(global_atomic_fadd_f32)((GLOBAL float *)cell, y);
#endif
#if defined(__GFX9__) && !defined(__gfx908__)
    cell = &out[64 * row++];
    AMD(global_atomic_fadd_f64)((GLOBAL double *)cell, dy);
    PUT(AMD(global_atomic_fmin_f64)((GLOBAL double *)cell, 1e8));
    PUT(AMD(flat_atomic_fmax_f64)((FLAT double *)cell, 1e7));
#endif
#if defined(__gfx942__) || defined(__gfx1200__)
    cell = &out[64 * row++];
    AMD(global_atomic_fadd_v2f16)((GLOBAL Half2 *)cell, (Half2){h, 2});
    AMD(global_atomic_fadd_v2bf16)((GLOBAL Short2 *)cell + 1, (Short2){0x3f80, 0x4000});
#endif

    // Odd lanes have a descriptor of their own, and the last lanes are out of range.
    __amdgpu_buffer_rsrc_t buffer = AMD(make_buffer_rsrc)(all + 64 * (row + lane % 2), 0, 480, 0x31027000);
    row += 2;
    AMD(raw_buffer_store_b64)((Word2){u, v}, buffer, 8 * lane, 0, 0);
    AMD(raw_buffer_store_b8)(7, buffer, 8 * lane, 1, 0);
    PUT(AMD(raw_buffer_load_b32)(buffer, 8 * lane, 0, 0));
    PUT(AMD(raw_buffer_load_b16)(buffer, 8 * lane + 4, 0, 1));

    uint64_t environment = AMD(get_fpenv)();
    AMD(set_fpenv)(environment);
    PUT((uint8_t)environment);
}
