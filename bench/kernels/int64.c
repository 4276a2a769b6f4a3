/* 64-bit add, multiply, shifts, comparisons, divide and remainder. */
#include <gpuintrin.h>
#include <stdint.h>

static uint32_t fold(uint64_t x)
{
    return (uint32_t)x + 3 * (uint32_t)(x >> 32);
}

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint64_t a = (in[i] + 1) * 0x9e3779b97f4a7c15ull;
    uint64_t b = (in[i + n] + 1) * 0xc2b2ae3d27d4eb4full;
    uint32_t s = (in[i + 2 * n] >> 4) & 63;
    uint64_t d = (b >> s) | 1; /* divisors of every length */
    int64_t sa = (int64_t)a, sd = (int64_t)((d >> 1) + 2);
    if (i & 1)
        sd = -sd;

    uint64_t product = a * b + (a - b);
    out[i] = (uint32_t)product;
    out[i + n] = (uint32_t)(product >> 32);
    out[i + 2 * n] = fold(a / d) ^ fold((a >> 40) / d);
    out[i + 3 * n] = fold(a % d);
    out[i + 4 * n] = fold((uint64_t)(sa / sd)) + 5 * fold((uint64_t)(sa % sd));
    out[i + 5 * n] = fold(a / 1000000007) + fold((uint64_t)(sa / -12345)) + fold(b % 10);
    out[i + 6 * n] = fold(a << s) + fold(b >> s) * 7 + fold((uint64_t)(sa >> s)) * 11;
    out[i + 7 * n] =
        fold((uint64_t)((int64_t)(int32_t)a * (int32_t)b)) * 8 + (a < b) + 2 * (sa < sd) + 4 * (d > 0xffffffffull);
}
