// With 32 vectors live, those that an instruction without an EVEX form touches stay in the low registers.
// REQUIRES: avx512
// RUN: %same_as_gcc -march=x86-64-v4
// RUN: %heddle -O2 -march=x86-64-v4 -S %s -o - | FileCheck %s
// CHECK: %ymm2{{[0-9]}}
#include <immintrin.h>
#include <stdio.h>

#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define ALL(DO) EIGHT(DO, 1) EIGHT(DO, 2) EIGHT(DO, 3) EIGHT(DO, 4)
#define START(n) __m256i v##n = _mm256_set1_epi32(n * seed);
#define STEP(n) last = v##n = n % 3 ? _mm256_add_epi32(v##n, last) : _mm256_hadd_epi32(v##n, _mm256_cmpgt_epi8(last, v##n));
#define JOIN(n) last = _mm256_xor_si256(_mm256_rol_epi32(last, 1), v##n);

int main(int seed, char **arguments)
{
    __m256i last = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8);
    ALL(START)
    for (int i = 0; i < 100 * seed; i++) {
        ALL(STEP)
    }
    ALL(JOIN)
    printf("%llx %llx\n", (long long)_mm256_extract_epi64(last, 0), (long long)_mm256_extract_epi64(last, 3));
}
