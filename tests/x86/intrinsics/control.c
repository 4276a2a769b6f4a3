// The control register, aligned memory, and the intrinsics whose results tests/tools/random_intrinsics.py cannot compare.
// RUN: %same_as_gcc
#include <pmmintrin.h>
#include <stdint.h>
#include <stdio.h>

int main(void)
{
    volatile float tiny = 1e-37f, half = 2.5f;
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    printf("%g %d %x\n", tiny / 1000, _mm_cvtss_si32(_mm_set_ss(half)), _MM_GET_ROUNDING_MODE());

    __m128 *rows = _mm_malloc(4 * sizeof *rows, 256);
    _mm_prefetch((const char *)rows, _MM_HINT_T1);
    for (int i = 0; i < 4; i++)
        rows[i] = _mm_setr_ps(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
    for (int i = 0; i < 16; i++)
        printf("%g ", rows[i / 4][i % 4]);
    printf("%d\n", (int)((uintptr_t)rows % 256));
    _mm_free(rows);
}
