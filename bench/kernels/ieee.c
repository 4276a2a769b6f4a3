/* Correctly rounded float and double divide, square root and conversions.
   No product feeds a sum, so contraction cannot change the result. */
#include <gpuintrin.h>
#include <stdint.h>

static uint32_t bits(float x)
{
    union {
        float f;
        uint32_t u;
    } v = {x};
    return v.u;
}

static uint32_t fold(uint64_t x)
{
    return (uint32_t)x + 3 * (uint32_t)(x >> 32);
}

static uint32_t dbits(double x)
{
    union {
        double f;
        uint64_t u;
    } v = {x};
    return fold(v.u);
}

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t u = in[i] * 0x9e3779b1u, w = in[i + n] | 1;
    uint64_t big = (in[i + 2 * n] + 1) * 0x9e3779b97f4a7c15ull;

    float a = (float)(int32_t)u, b = (float)w, q = a / b;
    out[i] = bits(q);
    out[i + n] = bits(__builtin_sqrtf((float)u)) + 3 * bits(1.0f / b);
    out[i + 2 * n] = bits((a + b) * q) + 3 * bits(__builtin_fmaf(q, b, -a));

    double x = (double)big, y = (double)(int32_t)(u | 1), r = x / y;
    out[i + 3 * n] = dbits(r);
    out[i + 4 * n] = dbits(__builtin_sqrt(x)) + 3 * dbits((x - y) * r);
    out[i + 5 * n] = bits((float)r) + 3 * dbits((double)q / 3.0) + 5 * bits((float)(int64_t)big);
    out[i + 6 * n] = (uint32_t)(int32_t)(a / 7.0f) + 3 * (uint32_t)((double)u / 1.25) + 5 * (uint32_t)(b * 200.5f);
    out[i + 7 * n] =
        fold((uint64_t)(x / 1.5)) + 3 * fold((uint64_t)(int64_t)(y * 4099.75)) + (q < -100.0f) + 2 * (r >= 1e10);
}
