/* Straight-line 32-bit integer arithmetic, comparisons and selects. */
#include <gpuintrin.h>
#include <stdint.h>

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t a = in[i] * 0x9e3779b1u, b = in[i + n], c = in[i + 2 * n];
    int32_t sa = (int32_t)a, sb = (int32_t)b - 0x800000;
    uint32_t s = (c >> 3) & 31;

    out[i] = a + b - c + __gpu_num_blocks_x();
    out[i + n] = a * b + c;
    out[i + 2 * n] = (a & b) | (~a & (b ^ c));
    out[i + 3 * n] = (a << s) ^ (b >> s) ^ (uint32_t)(sa >> s);
    out[i + 4 * n] = a / (b | 1) + a % ((c & 0xfff) + 1);
    out[i + 5 * n] = a / 7 + (uint32_t)(sa / 10) + (uint32_t)(sb % 13) + (uint32_t)(sa / 16);
    out[i + 6 * n] = (a < b * 256 ? a : b) + (uint32_t)(sa > sb ? sa : sb);
    out[i + 7 * n] = (a > c) | (sa <= sb) << 1 | ((b & 3) == (c & 3)) << 2 | (uint32_t)(sb < 0 ? -sb : sb) << 3;
}
