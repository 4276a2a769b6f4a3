// An intrinsic that is missing or misused is refused by name.
// RUN: %diagnoses
#include <immintrin.h>

void misuse(__m128 x, __m512 z, __m64 old, int n, float *p)
{
    _mm_add_pi16(old, old); // error: '_mm_add_pi16' is not supported: it belongs to MMX
    _mm512_popcnt_epi32(z); // error: '_mm512_popcnt_epi32' is not supported: it is not in SSE to AVX2
    _mm512_hadd_ps(z, z); // error: '_mm512_hadd_ps' is not supported
    _mm_shuffle_ps(x, x, n); // error: not an integer constant expression
    _mm_add_ps(x); // error: too few arguments
    _mm_add_ps(x, z); // error: incompatible
    _mm_i32gather_ps(p, (__m128i)x, 3); // error: this argument must be 1, 2, 4 or 8
    _mm512_add_round_ps(z, z, 1); // error: this argument must be _MM_FROUND_CUR_DIRECTION
    void *address = _mm_add_ps; // error: the intrinsic '_mm_add_ps' can only be called
}
