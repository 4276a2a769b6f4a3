/* Per-thread arrays indexed by data: an insertion sort, a tally and a permutation walk. */
#include <gpuintrin.h>
#include <stdint.h>

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t keys[40], tally[8] = {0};
    uint8_t next[16];
    uint32_t count = 8 + in[i] % 33;

    for (uint32_t k = 0; k < count; k++) {
        uint32_t x = in[(i * 7 + k * k * 13) & 4095], j = k;
        for (; j > 0 && keys[j - 1] > x; j--)
            keys[j] = keys[j - 1];
        keys[j] = x;
        tally[(x >> 5) & 7] += k + 1;
    }
    uint32_t hash = 0;
    for (uint32_t k = 0; k < count; k++)
        hash = hash * 31 + keys[k];
    out[i] = hash;
    out[i + n] = keys[count / 2];
    out[i + 2 * n] = keys[count - 1] - keys[0];
    out[i + 3 * n] = tally[i & 7] << 16 | tally[hash & 7];

    for (uint32_t k = 0; k < 16; k++)
        next[k] = (uint8_t)k;
    for (uint32_t k = 15; k > 0; k--) {
        uint32_t j = keys[k % count] % (k + 1);
        uint8_t t = next[k];
        next[k] = next[j];
        next[j] = t;
    }
    uint32_t path = 1;
    for (uint32_t p = next[0]; p != 0; p = next[p])
        path = path * 17 + p;
    out[i + 4 * n] = path;
}
