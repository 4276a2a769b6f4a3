// Intrinsics fold where C can say them, and otherwise select their one instruction.
// RUN: %heddle -O2 -Wall -Wextra -Werror -pedantic -S %s -o - | FileCheck %s
#include <immintrin.h>

// The rows' text sees none of these.
#define a not a parameter
#define V not a type
typedef int u32, b, half;

// CHECK-LABEL: folds:
// CHECK: movl $42, %eax
int folds(void) { return _mm_cvtsi128_si32(_mm_slli_epi32(_mm_add_epi32(_mm_set1_epi32(20), _mm_set1_epi32(1)), 1)); }

// CHECK-LABEL: first_lane:
// CHECK: movss (%rdi), %xmm0
// CHECK-NEXT: ret
__m128 first_lane(const float *p) { return _mm_load_ss(p); }

// CHECK-LABEL: widens:
// CHECK: vpmovzxbd (%rdi), %ymm0
__attribute__((target("avx2"))) __m256i widens(const void *p) { return _mm256_cvtepu8_epi32(_mm_loadl_epi64(p)); }

// CHECK-LABEL: masks:
// CHECK: vcmpps $1, %zmm1, %zmm0, %k1
// CHECK-NOT: kmov
// CHECK: vaddps {rz-sae}, %zmm1, %zmm0, %zmm0{%k1}{z}
__attribute__((target("avx512f"))) __m512 masks(__m512 x, __m512 y)
{
    return _mm512_maskz_add_round_ps(_mm512_cmplt_ps_mask(x, y), x, y, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

// CHECK-LABEL: first_avx:
// CHECK-NOT: xmm{{.*}}ymm
// CHECK: vmulps {{.*}}), %ymm
// CHECK-NEXT: vaddps %ymm
// CHECK-NOT: f128
// CHECK: ret
__attribute__((target("avx"))) __m256 first_avx(__m256 sum, const float *p, const float *end)
{
    _Pragma("nounroll") for (; p < end; p += 16)
        sum = _mm256_add_ps(sum, _mm256_mul_ps(_mm256_broadcast_ss(p), _mm256_loadu_ps(p + 8)));
    return sum;
}

// CHECK-LABEL: through_union:
// CHECK: vpaddd
// CHECK-NEXT: vpextrd $1
__attribute__((target("avx2"))) int through_union(__m128i x, __m128i y)
{
    union {
        __m128i vector;
        int lanes[4];
    } u = {x};
    u.vector = _mm_add_epi32(u.vector, y);
    return u.lanes[1];
}

// CHECK-LABEL: sums_in_array:
// CHECK: .LBB{{.*}}:
// CHECK-NOT: {{vmovq|vpextr|vpinsr}}
// CHECK: vpaddq
// CHECK-NOT: {{vmovq|vpextr|vpinsr}}
// CHECK: j{{[a-z]+}} .LBB
__attribute__((target("avx2"))) long long sums_in_array(const __m256i *p, const __m256i *end)
{
    _Alignas(32) long long sums[4] = {1, 2, 3, 4};
    _Pragma("nounroll") do
        *(__m256i *)sums = _mm256_add_epi64(*(__m256i *)sums, *p);
    while (++p < end);
    return sums[0] * sums[1] + sums[2] * sums[3];
}

// CHECK-LABEL: sums_twice:
// CHECK: vpaddd 32(%rdi), [[FIRST:%ymm[1-9]]], [[BOTH:%ymm[1-9]]]
// CHECK-NEXT: vpaddd [[BOTH]], %ymm0, %ymm0
__attribute__((target("avx2"))) __m256i sums_twice(__m256i sum, const __m256i *p, const __m256i *end)
{
    _Pragma("nounroll") for (; p < end; p += 2)
        sum = _mm256_add_epi32(_mm256_add_epi32(sum, p[0]), p[1]);
    return sum;
}
