/* High register pressure: 128 words stay live around a loop that mixes them all. */
#include <gpuintrin.h>
#include <stdint.h>

#define ROW(F, r, q) \
    F(r, 0, q, 1) F(r, 1, q, 2) F(r, 2, q, 3) F(r, 3, q, 4) F(r, 4, q, 5) F(r, 5, q, 6) F(r, 6, q, 7) F(r, 7, q, 0)
#define FOUR(F, before, a, b, c, d) ROW(F, a, before) ROW(F, b, a) ROW(F, c, b) ROW(F, d, c)
#define ALL(F) FOUR(F, 15, 0, 1, 2, 3) FOUR(F, 3, 4, 5, 6, 7) FOUR(F, 7, 8, 9, 10, 11) FOUR(F, 11, 12, 13, 14, 15)

#define LOAD(r, c, q, d) uint32_t v##r##_##c = in[i + 27 * (8 * r + c)];
#define MIX(r, c, q, d) v##r##_##c = (v##r##_##c << (c + 3) | v##r##_##c >> (29 - c)) + (v##q##_##d ^ v##r##_##d);
#define FOLD(r, c, q, d) sum[c] = sum[c] * 31 + v##r##_##c;

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t sum[8] = {0};

    ALL(LOAD)
    for (uint32_t round = 0; round < n / 128; round++) {
        ALL(MIX)
    }
    ALL(FOLD)
    for (uint32_t c = 0; c < 8; c++)
        out[i + c * n] = sum[c];
}
