// RUN: %heddle --target=nvptx64-nvidia-cuda -march=sm_80 -O2 -S %s -o %t.ptx && FileCheck %s < %t.ptx
// RUN: %if ptxas %{ ptxas -O0 -arch=sm_80 %t.ptx -o %t.cubin %}
#include <gpuintrin.h>

// CHECK: .version 7.0
// CHECK-DAG: .shared .align 4 .b8 tile[256];
// CHECK-DAG: caf$C3$A9[4] = {7};
static __gpu_local float tile[64] __attribute__((loader_uninitialized));
int café = 7;

// CHECK-LABEL: .entry known(
// CHECK-NOT: {{(ld|st)\.f32}}
// CHECK: ld.global.f32
// CHECK: st.shared.f32
// CHECK: bar.sync 0;
// CHECK: ld.shared.f32
// CHECK: st.global.f32
__gpu_kernel void known(float *data, int step)
{
    float *generic = (float *)tile, sum = 0;
    generic[__gpu_thread_id_x()] = data[__gpu_thread_id_x()];
    __gpu_sync_threads();
    for (float *p = generic; p < generic + 64; p += step)
        sum += *p;
    data[__gpu_thread_id_x()] = sum;
}

// CHECK-LABEL: .entry either(
// CHECK: cvta.shared.u64
// CHECK: st.f32
__gpu_kernel void either(float *data, int which) { *(which ? data : (float *)tile) = 1; }

// CHECK-LABEL: .entry by_value(.param .align 8 .b8 $param0[16])
// CHECK-NOT: .local
// CHECK-DAG: ld.param.b64 {{.*}}[$param0];
// CHECK-DAG: ld.param.b32 {{.*}}[$param0+8];
// CHECK: st.global.b32
struct span { int *at; int count; };
__gpu_kernel void by_value(struct span s) { s.at[--s.count] = 1; }

// Memory that a kernel only reads, through a restrict pointer, may go through the read-only cache.
// CHECK-LABEL: .entry read_only(
// CHECK: ld.global.nc.f32
// CHECK: ld.global.f32
__gpu_kernel void read_only(const float *restrict in, float *restrict out)
{
    float x = in[__gpu_thread_id_x()];
    out[__gpu_thread_id_x()] += x;
}
