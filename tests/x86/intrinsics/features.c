// Macros tell of whole families, and a function may use only those that it has.
// RUN: %heddle -dM -E %s | FileCheck %s --check-prefix=PLAIN --implicit-check-not=__AVX --implicit-check-not=__MMX
// RUN: %heddle -dM -E -march=znver4 %s | FileCheck %s --check-prefix=WIDE --implicit-check-not=VBMI
// RUN: %heddle -S %s -o - | FileCheck %s
// RUN: not %heddle -S -DWRONG %s -o %t 2>&1 | FileCheck %s --check-prefix=WRONG
// RUN: not %heddle -S -DWRONG_INSTRUCTION %s -o %t 2>&1 | FileCheck %s --check-prefix=INSTRUCTION
// RUN: not %heddle -fsyntax-only --target=nvptx64-nvidia-cuda %s 2>&1 | FileCheck %s --check-prefix=GPU
// PLAIN: #define __SSE2__ 1
// WIDE: #define __AVX512VNNI__ 1
// GPU: only for x86-64
#include <x86intrin.h>

_Static_assert(__has_attribute(target), "programs ask before they use it");

static inline __m256i unused(__m256i x) { return _mm256_abs_epi8(x); }

// CHECK: vpshufb {{.*}}%ymm
__attribute__((target("avx2"))) void shuffle(__m256i *p) { p[0] = _mm256_shuffle_epi8(p[0], p[1]); }

// CHECK: vprord $7, %zmm
__attribute__((target("avx512f"))) void rotate(__m512i *p) { *p = _mm512_ror_epi32(*p, 7); }

#ifdef WRONG
// WRONG: features.c:[[@LINE+1]]:{{.*}} '_mm_hadd_ps' needs the target feature 'sse3'
__m128 plain(__m128 x) { return _mm_hadd_ps(x, x); }
// WRONG: features.c:[[@LINE+1]]:{{.*}} '_mm256_add_epi32' needs the target feature 'avx2'
__attribute__((target("avx"))) __m256i first(__m256i x) { return _mm256_add_epi32(x, x); }
// WRONG: features.c:[[@LINE+1]]:{{.*}} '_mm512_add_ps' needs the target feature
__attribute__((target("arch=knl"))) __m512 phi(__m512 x) { return _mm512_add_ps(x, x); }
#endif

#ifdef WRONG_INSTRUCTION
// INSTRUCTION: features.c:[[@LINE+1]]:{{.*}} the instruction 'psraq' needs the target feature 'avx512f'
__m128i longs(__m128i x) { return _mm_sra_epi64(x, x); }
#endif
