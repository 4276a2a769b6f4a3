// Scalar inline PTX gives the same bits when it is read into IR for AMD as when NVIDIA's simulator runs its text.
// DEFINE: %{run} = %command launch %s scalar -fverify --block 128 --grid 2
// RUN: %{run} --device sim:sm_90 out:%t.ptx:131072 -O2
// RUN: %{run} --device sim:gfx942 out:%t.out:131072 -O2 && cmp %t.out %t.ptx
// RUN: %{run} --device sim:gfx1100 out:%t.out:131072 -O0 && cmp %t.out %t.ptx
// RUN: od -An -v -tx4 -w4 -N12 %t.ptx | FileCheck %s
// RUN: %if ptxas %{ %command --target=nvptx64 -march=sm_80 -S -O2 %s -o %t.s && ptxas -O0 -arch=sm_80 %t.s -o %t.cubin %}
#include <gpuintrin.h>
#include <stdint.h>

#define SCOPE "{ .reg .pred p, q; .reg .b16 h<3>; .reg .b32 t; .reg .b64 w<2>; "
// %1 and %2 are any words, %3 is below 80, %4 and %5 are floats, and %6 is a long word.
#define TRY(text)                                                                                              \
    __asm__ volatile(SCOPE text " }" : "=r"(*out++) : "r"(x), "r"(y), "r"(small), "f"(f), "f"(g), "l"(wide), \
                     "n"(-9), "l"(&cell[2 * thread]) : "memory")
#define TRY_WIDE(text) TRY(text " mov.b64 {%0, t}, w0; xor.b32 %0, %0, t;")
#define TRY_TEST(text) TRY(text " selp.u32 %0, 5, 7, p;")

static __gpu_local _Alignas(8) uint32_t shared[256];

static uint32_t mix(uint32_t x)
{
    x = (x ^ x >> 15) * 0x9e3779b1U;
    return x % 7 ? x ^ x >> 13 : -(x & 1);
}

__gpu_kernel void scalar(uint32_t *out)
{
    uint32_t thread = __gpu_thread_id_x(), index = thread + 128 * __gpu_block_id_x();
    uint32_t x = mix(index + 1), y = mix(index + 999), small = index % 80, *cell = (uint32_t *)shared;
    uint64_t wide = (uint64_t)mix(index + 5000) << 32 | x;
    float f = (int32_t)x * 0x1p-20f, g = index % 5 ? (int32_t)y * 0x1p4f : 0x1p-140f;
    out += 128 * index;

    // CHECK:      fffffff8
    TRY("add.s32 %0, 1, %7;");
    // CHECK-NEXT: 00000000
    TRY("sub.cc.u32 t, 1, 2; addc.u32 %0, 0, 0;");
    // CHECK-NEXT: 40600000
    TRY("fma.rn.f32 %0, 0f40000000, 1.5, 0.5;");
    TRY("mov.u32 %0, %%laneid;");
    TRY("mov.u32 t, %%lanemask_lt; mov.u32 %0, %%lanemask_gt; sub.u32 %0, %0, t;");
    TRY("mov.u32 t, %%lanemask_le; mov.u32 %0, %%lanemask_ge; sub.u32 %0, %0, t;");
    TRY("mov.u32 t, %%ctaid.x; mov.u32 %0, %%ntid.x; mul.lo.u32 %0, %0, t;");
    TRY("add.cc.u32 t, %1, %2; addc.cc.u32 t, %1, 0; addc.u32 %0, t, t;");
    TRY("sub.cc.u32 t, %1, %2; subc.cc.u32 t, %1, 0; subc.u32 %0, t, 9;");
    TRY("mad.lo.cc.u32 t, %1, %2, %1; madc.hi.u32 %0, %1, %2, t;");
    TRY("mul.hi.s32 %0, %1, %2;");
    TRY("add.u32 t, %3, 1; div.s32 %0, %1, t; rem.u32 t, %1, t; add.u32 %0, %0, t;");
    TRY("min.s32 t, %1, %2; max.u32 %0, t, %2; abs.s32 %0, %0; neg.s32 %0, %0;");
    TRY("shl.b32 %0, %1, %3;");
    TRY("shr.s32 %0, %1, %3;");
    TRY("shr.u32 %0, %1, %3;");
    TRY("shf.l.clamp.b32 %0, %1, %2, %3;");
    TRY("shf.r.clamp.b32 %0, %1, %2, %3;");
    TRY("shf.l.wrap.b32 %0, %1, %2, %3;");
    TRY("popc.b64 %0, %6;");
    TRY("clz.b32 t, %1; brev.b32 %0, t; not.b32 %0, %0;");
    TRY("bfind.s32 %0, %1;");
    TRY("bfind.shiftamt.u64 %0, %6;");
    TRY("and.b32 t, %2, 63; bfe.u32 %0, %1, t, %3;");
    TRY("and.b32 t, %2, 63; bfe.s32 %0, %1, t, %3;");
    TRY("and.b32 t, %2, 63; bfi.b32 %0, %1, %2, t, %3;");
    TRY("prmt.b32 %0, %1, %2, %1;");
    TRY("lop3.b32 %0, %1, %2, %3, 0xd2;");
    TRY("dp4a.u32.s32 %0, %1, %2, %3;");
    TRY("mov.b32 {h0, h1}, %1; add.u16 h0, h0, h1; mov.b32 %0, {h1, h0};");
    TRY("mov.u32 %0, 3; setp.lt.s32 p|q, %1, %2; @q add.u32 %0, %0, %1; @!p add.u32 %0, %0, 1;");
    TRY_WIDE("mad.wide.s32 w0, %1, %2, %6;");
    TRY_WIDE("mul.hi.u64 w0, %6, %6;");
    TRY_WIDE("bfe.s64 w0, %6, %3, 13;");
    TRY_WIDE("cvt.f64.f32 w1, %4; sqrt.rn.f64 w0, 0d4000000000000000; div.rn.f64 w0, w1, w0;");
    TRY_WIDE("cvt.rmi.s64.f32 w0, %5;");
    TRY_TEST("setp.hi.u32 q, %1, %2; setp.ltu.xor.f32 p, %4, %5, !q;");
    TRY("mul.ftz.f32 %0, %4, %5;");
    TRY("copysign.f32 %0, %4, %5;");
    TRY("max.f32 t, %4, %5; rcp.rn.f32 %0, t;");
    TRY("cvt.rni.s32.f32 %0, %5;");
    TRY("cvt.rzi.u16.f32 h0, %4; cvt.s32.s16 %0, h0;");
    TRY("cvt.rn.f32.u32 %0, %1;");
    TRY("cvt.rn.f16.f32 h0, %4; mov.b32 t, {h0, h0}; add.f16x2 %0, t, t;");
    TRY("cvt.rn.bf16.f32 h0, %4; cvt.f32.bf16 %0, h0;");
    TRY("ex2.approx.f32 t, -140.0; lg2.approx.f32 %0, t;");
    TRY("shfl.sync.up.b32 t|p, %1, 3, 0x1800, -1; selp.u32 %0, t, 0, p;");
    TRY("shfl.sync.down.b32 %0, %1, 5, 0x101f, -1;");
    TRY("shfl.sync.bfly.b32 %0, %1, 17, 31, -1;");
    TRY("shfl.sync.idx.b32 %0, %1, %3, 0x181f, -1;");
    TRY("setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;");
    TRY_TEST("setp.lt.u32 q, %3, 70; vote.sync.all.pred p, q, -1;");
    TRY("activemask.b32 %0;");
    TRY("st.v2.u32 [%8], {%1, %2}; membar.cta; ld.volatile.s8 %0, [%8+5];");
    TRY("cvta.to.shared.u64 w0, %8; atom.shared.min.s32 t, [w0], %2; bar.sync 0; ld.shared.u32 %0, [w0];");
    TRY("atom.cas.b32 t, [%8+4], %2, 77; red.add.u32 [%8+4], t; ld.v2.u32 {t, %0}, [%8];");

    // A carry outlives its statement, and operands may be tied, narrow or many.
    uint16_t half = (uint16_t)y;
    __asm__ volatile("add.cc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
    __asm__ volatile("addc.u32 %0, %0, 0; not.b16 %1, %1;" : "+r"(small), "+h"(half));
    *out = x + small * half;
}
