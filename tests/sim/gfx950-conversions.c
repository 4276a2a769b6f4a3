// The instructions that clang chooses only for gfx950 give what its longer code for gfx942 gives.
// REQUIRES: llvm22
// DEFINE: %{clang} = clang --target=amdgcn-amd-amdhsa -nogpulib -O2 %s
// RUN: %{clang} -mcpu=gfx950 -S -o - | FileCheck %s
// RUN: for gpu in gfx942 gfx950; do \
// RUN:   %{clang} -mcpu=$gpu -o %t.hsaco && %command launch %t.hsaco run --device sim:$gpu --block 64 out:%t.$gpu:2048 || exit 1; \
// RUN: done
// RUN: cmp %t.gfx942 %t.gfx950
// CHECK-DAG: v_cvt_pk_f16_f32
// CHECK-DAG: v_cvt_pk_bf16_f32
// CHECK-DAG: v_minimum3_f32
// CHECK-DAG: v_maximum3_f32
// CHECK-DAG: v_pk_minimum3_f16
// CHECK-DAG: v_pk_maximum3_f16
// CHECK-DAG: v_bitop3_b32
#define PAIR(T) __typeof__(T __attribute__((ext_vector_type(2))))
#define PUT(x) (*out++ = __builtin_bit_cast(unsigned, x))

__attribute__((amdgpu_kernel)) void run(unsigned *all)
{
    unsigned lane = __builtin_amdgcn_workitem_id_x(), u = lane * 0x9e3779b1U, v = u * u, *out = all + 8 * lane;
    PAIR(float) floats = {(float)(int)u / 3e4F, (float)(int)v / 7e13F};
    PAIR(_Float16) halves = __builtin_convertvector(floats, PAIR(_Float16)), others = (_Float16)lane;
    PUT(halves);
    PUT(__builtin_convertvector(floats, PAIR(__bf16)));
    PUT(__builtin_elementwise_minimum(floats.x, floats.y));
    PUT(__builtin_elementwise_maximum(floats.x, floats.y));
    PUT(__builtin_elementwise_minimum(halves, others));
    PUT(__builtin_elementwise_maximum(halves, others));
    PUT((u & v) ^ (~u | lane));
}
