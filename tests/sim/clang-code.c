// clang's code gives gcc's results, so the simulator does not merely agree with Heddle. These operations reach
// packed, 16-bit and indexed instructions, division's helpers, and atomics.
// REQUIRES: llvm22
// RUN: %cc -O1 -w -ffp-contract=off -DHOST %s -o %t.host -lm && %t.host > %t.expected
// RUN: for processor in sm_90 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   case $processor in \
// RUN:     sm_*) target="--target=nvptx64-nvidia-cuda -S -march";; \
// RUN:     *) target="--target=amdgcn-amd-amdhsa -nogpulib -mcpu";; \
// RUN:   esac; \
// RUN:   clang $target=$processor -O2 -ffreestanding -ffp-contract=off %s -o %t.code && \
// RUN:   %command launch %t.code run --device sim:$processor --grid 2 --block 64 out:%t.out:65536 && \
// RUN:   cmp %t.out %t.expected || exit 1; \
// RUN: done
#include <stdint.h>

enum { THREADS = 128, RESULTS = 64 };

typedef int16_t Shorts __attribute__((vector_size(4)));
typedef _Float16 Halves __attribute__((vector_size(4)));
typedef float Floats __attribute__((vector_size(8)));
typedef uint32_t Words __attribute__((vector_size(128)));

#define BITS(x) ({ __typeof__(x) value = (x); uint64_t bits = 0; if (value == value) __builtin_memcpy(&bits, &value, sizeof value); bits; })
#define AS(T, ...) ({ __auto_type from = (__VA_ARGS__); T to; __builtin_memcpy(&to, &from, sizeof to); to; })
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static uint64_t scramble(uint64_t x)
{
    x = (x + 1) * 0x9e3779b97f4a7c15;
    return (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
}

static inline __attribute__((always_inline)) uint64_t *integers(uint64_t *out, uint64_t x, uint64_t y)
{
    uint32_t a = (uint32_t)x, b = (uint32_t)(y >> 32), c = (uint32_t)y;
    *out++ = x / (y >> (a & 63) | 1) + (uint64_t)((int64_t)x % ((int64_t)y >> 9 | 1));
    *out++ = a / (b >> (c & 31) | 1) ^ (uint32_t)((int32_t)a % ((int32_t)b >> 7 | 1));
    *out++ = (uint64_t)((unsigned __int128)x * y >> 64) + (uint64_t)((int64_t)(int32_t)a * (int32_t)b);
    *out++ = MAX(a, b) - MIN(a, b) + c;
    *out++ = (uint32_t)MIN(MAX((int32_t)a >> 20, -100), 100) + (a + b < a ? UINT32_MAX : a + b);
    *out++ = __builtin_popcountll(~x) + 64 * __builtin_clzll(y >> (a & 63) | 1) + 4096 * __builtin_ctz(c | 1 << 20);
    *out++ = __builtin_bswap32(a) ^ (b << (c & 31) | b >> (-c & 31)) ^ (uint32_t)((int32_t)(c << 5) >> 19);
    *out++ = (uint32_t)((int8_t)a * (int8_t)b + (int8_t)(a >> 8) * (int8_t)(b >> 8) + (int8_t)(a >> 16) * (int8_t)(b >> 16) +
                        (int8_t)(a >> 24) * (int8_t)(b >> 24) + (int32_t)(c >> 4));
    *out++ = (uint16_t)((uint16_t)a * 77u + (uint16_t)b) | (uint32_t)(uint8_t)MAX((int16_t)c >> 3, (int16_t)b) << 16;
    return out;
}

static uint64_t *floats(uint64_t *out, uint64_t x, uint64_t y)
{
    float a = AS(float, (uint32_t)x), b = AS(float, (uint32_t)(y >> 32)), small = (float)(int16_t)x / 64;
    double c = AS(double, x), d = AS(double, y);
    _Float16 h = (_Float16)small, k = (_Float16)(int8_t)y;
    *out++ = BITS(a / b) | BITS(__builtin_sqrtf(__builtin_fabsf(a))) << 32;
    *out++ = BITS(c / d);
    *out++ = BITS(__builtin_sqrt(__builtin_fabs(c)));
    *out++ = BITS(__builtin_fma(c, d, c));
    *out++ = BITS((float)c) | BITS((float)x) << 32;
    *out++ = BITS((double)(int64_t)y + (uint8_t)(x >> 8));
    *out++ = (uint64_t)(int64_t)(small * 1e9) + (uint64_t)(int32_t)small;
    *out++ = BITS(__builtin_floorf(small) * 3 + __builtin_rintf(-small) + __builtin_copysignf(__builtin_truncf(small), b));
    *out++ = BITS((_Float16)(h * k)) | BITS((_Float16)(h - k)) << 16 | BITS((_Float16)a) << 32;
    *out++ = (a < b) | !(c >= d) << 1 | __builtin_isnormal(a) << 2 | (h > k) << 3;
    return out;
}

static uint64_t *vectors(uint64_t *out, uint64_t x, uint64_t y, uint32_t uniform)
{
    Shorts a = AS(Shorts, (uint32_t)x & 0x807f807f), b = AS(Shorts, (uint32_t)y & 0x3f003f);
    Halves h = {(int8_t)x, (int8_t)(x >> 8)}, k = {(int8_t)y, 0.5};
    Floats f = {(int16_t)x, (int16_t)y}, g = {0.25f, (int8_t)y};
    *out++ = AS(uint32_t, ((a >> 8) * b - (Shorts){b[1], b[0]}) >> (b & 7));
    *out++ = AS(uint32_t, h + k) | (uint64_t)AS(uint32_t, -h * (Halves){k[1], k[0]}) << 32;
    *out++ = AS(uint64_t, f * g + (Floats){f[1], f[0]});

    Words words = {0};
    for (uint32_t i = 0; i < 32; i++)
        words[i] = (uint32_t)(x >> i);
    words[uniform % 32] = 7;
    words[y % 32] += 9;
    *out++ = words[(uniform + 1) % 32] + (uint64_t)words[x % 32] * words[(y + x % 2) % 32];
    return out;
}

static uint64_t *atomics(uint64_t *out, uint64_t x)
{
    uint64_t *cell = out++, expected = 1;
    *out++ = __atomic_add_fetch((uint8_t *)cell + x % 8, (uint8_t)x, __ATOMIC_RELAXED);
    *out++ = __atomic_fetch_xor((uint32_t *)cell, (uint32_t)x, __ATOMIC_RELAXED) + __atomic_fetch_sub(cell, x, __ATOMIC_RELAXED);
    *out++ = __atomic_compare_exchange_n(cell, &expected, 5, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    *out++ = __atomic_compare_exchange_n(cell, &expected, ~x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return out;
}

// What depends on the block alone goes to AMD's scalar unit.
static void compute(uint64_t *out, uint32_t block, uint32_t thread)
{
    uint64_t x = scramble(64 * block + thread), y = scramble(x);
    out = integers(out + (64 * block + thread) * RESULTS, x, y);
    out = integers(out, scramble(block), scramble(block + 7));
    atomics(vectors(floats(out, x, y), x, y, 5 * block + 3), x);
}

#ifdef HOST
#include <stdio.h>
int main(void)
{
    static uint64_t out[THREADS * RESULTS];
    for (uint32_t i = 0; i < THREADS; i++)
        compute(out, i / 64, i % 64);
    return fwrite(out, sizeof out, 1, stdout) != 1;
}
#else
#include <gpuintrin.h>
__gpu_kernel void run(uint64_t *out) { compute(out, __gpu_block_id_x(), __gpu_thread_id_x()); }
#endif
