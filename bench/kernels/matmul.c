/* A 64x64 float matrix product, tiled through shared memory, 2x4 results per thread.
   The entries are small integers, so every product and sum is exact. */
#include <gpuintrin.h>
#include <stdint.h>

static __gpu_local float as[32][16] __attribute__((loader_uninitialized));
static __gpu_local float bs[16][32] __attribute__((loader_uninitialized));

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t side = n / 8, t = __gpu_thread_id_x();
    uint32_t row0 = __gpu_block_id_x() / 2 * 32, col0 = __gpu_block_id_x() % 2 * 32;
    uint32_t row = t / 8 * 2, col = t % 8 * 4;
    float acc[2][4] = {{0}};

    for (uint32_t k0 = 0; k0 < side; k0 += 16) {
        for (uint32_t e = t; e < 512; e += 128) {
            as[e / 16][e % 16] = (int32_t)(in[(row0 + e / 16) * side + k0 + e % 16] & 255) - 128;
            bs[e / 32][e % 32] = (int32_t)(in[(k0 + e / 32) * side + col0 + e % 32] >> 16) - 128;
        }
        __gpu_sync_threads();
        for (uint32_t k = 0; k < 16; k++)
            for (uint32_t r = 0; r < 2; r++)
                for (uint32_t c = 0; c < 4; c++)
                    acc[r][c] += as[row + r][k] * bs[k][col + c];
        __gpu_sync_threads();
    }
    for (uint32_t r = 0; r < 2; r++)
        for (uint32_t c = 0; c < 4; c++)
            out[(row0 + row + r) * side + col0 + col + c] = (uint32_t)(int32_t)acc[r][c];
}
