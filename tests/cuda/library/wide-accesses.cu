// On NVIDIA the members of an aligned vector move together, and constants go into an address's offset.
// RUN: %heddle -O2 -fverify --cuda-device-only --offload-arch=sm_90 -S %s -o - | FileCheck %s
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
#include "Inputs/expect.h"

#include <cuda_fp16.h>

// CHECK-LABEL: .entry a_floats
// CHECK: ld.global.v4.b32
// CHECK-NOT: ld.global
// CHECK: st.global.v4.b32
// CHECK-NOT: st.global
extern "C" __global__ void a_floats(float4 *p)
{
    float4 v = p[threadIdx.x];
    p[threadIdx.x] = make_float4(v.y + 1, v.z, v.w * 2, v.x);
}

struct alignas(16) Mixed {
    char tag, other;
    short small;
    half2 pair;
    double real;
};

// CHECK-LABEL: .entry b_mixed
// CHECK: ld.global.v4.b32
// CHECK-NOT: ld.global
// CHECK: st.global.v4.b32
// CHECK-NOT: st.global
extern "C" __global__ void b_mixed(Mixed *p)
{
    Mixed m = p[threadIdx.x];
    p[threadIdx.x] = {m.other, m.tag, short(m.small - 1), __lowhigh2highlow(m.pair), m.real / 2};
}

// CHECK-LABEL: .entry c_unaligned
// CHECK-NOT: {{\.v[24]}}
// CHECK: ld.global.f32 {{.*}}+1024]
// CHECK-NOT: {{\.v[24]}}
// CHECK: ret
extern "C" __global__ void c_unaligned(float3 *p, const float *terms)
{
    float3 v = p[threadIdx.x];
    p[threadIdx.x] = make_float3(v.z, v.x, v.y + terms[threadIdx.x + 256]);
}

int main()
{
    float4 *fours = shared_array<float4>(4);
    Mixed *mixed = shared_array<Mixed>(4);
    float3 *threes = shared_array<float3>(4);
    float *terms = shared_array<float>(260);
    for (int i = 0; i < 4; i++) {
        fours[i] = make_float4(i, 2, 3, 4);
        mixed[i] = {-1, char(i), -300, __floats2half2_rn(1, -2), 5};
        threes[i] = make_float3(1, 2, 3);
        terms[256 + i] = i;
    }
    a_floats<<<1, 4>>>(fours);
    b_mixed<<<1, 4>>>(mixed);
    c_unaligned<<<1, 4>>>(threes, terms);
    finish();
    for (int i = 0; i < 4; i++) {
        Mixed m = mixed[i];
        EXPECT_ON_HOST(fours[i].x == 3 && fours[i].y == 3 && fours[i].z == 8 && fours[i].w == i, "float4\n");
        EXPECT_ON_HOST(m.tag == i && m.other == -1 && m.small == -301 && __low2float(m.pair) == -2 && m.real == 2.5,
                       "Mixed\n");
        EXPECT_ON_HOST(threes[i].x == 3 && threes[i].y == 1 && threes[i].z == 2 + i, "float3\n");
    }
    return verdict();
}
