// Division, square roots and conversions, which take many instructions, are exact for awkward operands.
// RUN: %cc -w -ffp-contract=off %s -lm -o %t.host && %t.host > %t.expected
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do for level in -O0 -O2; do \
// RUN:   %command launch %s run --device sim:$gpu $level -ffp-contract=off -fverify --grid 4 --block 256 out:%t.out:262144 && \
// RUN:   cmp %t.out %t.expected || exit 1; \
// RUN: done; done
#include <stdint.h>

enum { THREADS = 1024, RESULTS = 32 };

#define AS(T, x) (((union { __typeof__(x) from; T to; }){x}).to)

/* Runs of ones and zeros reach the edges of every type sooner than random bits do. */
static uint64_t awkward(uint64_t seed)
{
    uint64_t random = (seed + 1) * 0x9e3779b97f4a7c15;
    random = (random ^ random >> 31) * 0xc2b2ae3d27d4eb4f;
    uint64_t run = ~0UL << (random >> 58) >> (random >> 52 & 63);
    return random >> 40 & 1 ? run + (random >> 20 & 3) - 1 : random >> 41 & 1 ? ~run : random >> (random >> 42 & 63);
}

static uint64_t canonical(double x) { return x == x ? AS(uint64_t, x) : 1; }

static void work(uint64_t *out, uint32_t thread)
{
    uint64_t a = awkward(thread), b = awkward(thread + THREADS) | (thread & 1);
    uint32_t c = (uint32_t)a, d = (uint32_t)(b >> 16 | b);
    double x = AS(double, a), y = AS(double, b), real = (double)(int64_t)a / 3;
    float u = AS(float, c), v = AS(float, d);
    _Float16 g = AS(_Float16, (uint16_t)(c >> 5)), h = AS(_Float16, (uint16_t)(d >> 3)), half;

    out += RESULTS * thread;
    if (b && b != ~0UL) {
        *out++ = a / b, *out++ = a % b;
        *out++ = (uint64_t)((int64_t)a / (int64_t)b), *out++ = (uint64_t)((int64_t)a % (int64_t)b);
    }
    if (d && d != ~0U)
        *out++ = c / d, *out++ = c % d, *out++ = (uint64_t)((int32_t)c / (int32_t)d), *out++ = (c >> 12) / d;
    *out++ = canonical(x / y), *out++ = canonical(u / v);
    *out++ = canonical(__builtin_sqrt(x)), *out++ = canonical(__builtin_sqrtf(u));
    *out++ = canonical((float)a), *out++ = canonical((float)(int64_t)a);
    *out++ = canonical((double)a), *out++ = canonical((double)(int64_t)a);
    *out++ = (uint64_t)(int64_t)real, *out++ = (uint64_t)__builtin_fabs(real), *out++ = (uint64_t)(int64_t)(float)real;
    *out++ = canonical(half = (_Float16)(real * 0x1p-50)), *out++ = canonical(half = (_Float16)u);
    *out++ = canonical(half = (_Float16)(int32_t)(c >> 14));
    *out++ = canonical(half = g + h), *out++ = canonical(half = g * h), *out++ = canonical(half = g / h);
    *out++ = canonical(half = -g - (_Float16)1.5), *out++ = (g < h) + 2 * (g != (_Float16)2) + 4 * (g >= (_Float16)7.25);
    *out++ = canonical(__builtin_logb(x)), *out++ = canonical(__builtin_scalbnf(u, (int8_t)d));
    *out++ = canonical(__builtin_copysign(__builtin_rint(real * 0x1p-60), y));
}

#ifdef __x86_64__
long write(int, const void *, unsigned long);
int main(void)
{
    static uint64_t out[THREADS * RESULTS];
    for (uint32_t thread = 0; thread < THREADS; thread++)
        work(out, thread);
    return write(1, out, sizeof out) != sizeof out;
}
#else
#include <gpuintrin.h>
__gpu_kernel void run(uint64_t *out) { work(out, __gpu_block_id_x() * 256 + __gpu_thread_id_x()); }
#endif
