// Operations that PTX lacks give gcc's results on the simulator: narrow and 128-bit integers, vectors, halves,
// misaligned members, narrow atomics, variadic calls, and copies.
// RUN: %cc -O1 -w -DHOST %s -o %t.host && %t.host > %t.expected
// RUN: for level in -O0 -O2; do \
// RUN:   %heddle --target=nvptx64-nvidia-cuda -march=sm_90 $level -S %s -o %t.ptx && \
// RUN:   %command launch %t.ptx run --device sim:sm_90 --block 32 out:%t.out:16384 && cmp %t.out %t.expected || exit 1; \
// RUN: done
// RUN: %if ptxas %{ ptxas -O0 -arch=sm_90 %t.ptx -o %t.cubin %}
#include <stdarg.h>
#include <stdint.h>

#define APART __attribute__((noinline)) static
enum { THREADS = 32, RESULTS = 64 };

typedef unsigned __int128 Wide;
typedef int16_t Shorts __attribute__((vector_size(16)));
typedef uint32_t Words __attribute__((vector_size(16)));
struct __attribute__((packed)) tight { char tag; uint64_t number; float real; };
struct small { char a, b, c; };
struct big { uint64_t at[20]; };
struct link { const struct link *next; int weight; };

extern const struct link second;
const struct link first = {&second, 3}, second = {&first, 5};

APART Wide mix(Wide a, Wide b, int shift) { return (a * b + (a >> shift)) ^ (b << shift) ^ (Wide)((__int128)a >> shift); }
APART Shorts blend(Shorts a, Shorts b) { return (a * b >> 3) + (a < b); }
APART struct small turn(struct small s) { return (struct small){s.c, s.a, s.b}; }
APART struct big spoil(struct big b, int i) { b.at[i % 20] ^= 1; return b; }
APART uint64_t unpack(struct tight *t) { t->real += 1; return t->number + (uint64_t)t->real; }

APART uint64_t add_up(int count, ...)
{
    va_list list;
    uint64_t sum = 0;
    va_start(list, count);
    while (count--) {
        sum = sum * 3 + (uint64_t)va_arg(list, int);
        sum += (uint64_t)va_arg(list, double);
        sum += (uint64_t)va_arg(list, struct small).b;
    }
    va_end(list);
    return sum;
}

static void compute(uint64_t *out, uint32_t i)
{
    uint64_t x = (i + 1) * 0x9e3779b97f4a7c15u, y = x * x >> i;
    int8_t s = (int8_t)x, r8;
    uint16_t u = (uint16_t)(y >> 7), r16;
    int32_t r32;
    int64_t r64;
    __int128 r128;
    Wide a = (Wide)x << 64 | y, b = (Wide)y << 31, w = mix(a, b, i * 4);
    uint64_t *shared = out;

    out += 2;
    *out++ = (uint64_t)w, *out++ = (uint64_t)(w >> 64), *out++ = (uint64_t)(a / (b | 1)), *out++ = (uint64_t)((__int128)a % 1000003);
    *out++ = (a < w) + 2 * ((__int128)a <= (__int128)w), *out++ = (uint64_t)((double)a / 0x1p70), *out++ = (uint64_t)((Wide)(x * 0x1p40) >> 50);
    *out++ = (uint64_t)(s / (int8_t)(u | 1)), *out++ = (uint16_t)(u << (i & 15) | u >> (-i & 15)), *out++ = x << i | x >> (-i & 63);
    *out++ = __builtin_bswap16(u) + __builtin_bswap32((uint32_t)x) + __builtin_bswap64(y);
    *out++ = (uint64_t)(__builtin_ctzll(y | 1ull << 63) + 64 * __builtin_clzll(y | 1) + 4096 * __builtin_popcountll(x));
    *out++ = __builtin_add_overflow(s, (int8_t)y, &r8) + 2 * __builtin_mul_overflow(u, (uint16_t)i, &r16) +
             4 * __builtin_sub_overflow((int32_t)x, (int32_t)y, &r32) + 8 * __builtin_mul_overflow((int64_t)y, (int64_t)i, &r64) +
             16 * __builtin_mul_overflow((__int128)b, (__int128)(int64_t)y, &r128);

    Shorts v = blend((Shorts)(Words){(uint32_t)x, (uint32_t)y, i, u}, (Shorts){1, -2, 3, -4, 5, -6, 7, s});
    v[i % 8] += 9;
    *out++ = (uint64_t)v[(i + 3) % 8] + ((Words)v)[1];
    _Float16 half = (_Float16)(s * 0.37f);
    *out++ = (uint64_t)(int64_t)((_Float16)(half * half) * 64.0f);

    struct tight packed[2] = {{0}, {1, x, i}};
    struct big large = {{x, y}};
    char text[24] = "0123456789abcdefghijklm";
    *out++ = unpack(&packed[1]) + (uint64_t)packed[1].real;
    *out++ = spoil(large, (int)i).at[i & 1] + large.at[1] + (uint64_t)turn((struct small){s, 2, 3}).b;
    __builtin_memmove(text + i % 5, text + i % 3, 10 + i % 7);
    __builtin_memset(text + 1, 'x', i % 4);
    __builtin_memcpy(out, text, 24), out += 3;
    *out++ = add_up(2, (int)i, 2.5, (struct small){1, 2, 3}, -1, (double)u, (struct small){4, s, 6});
    *out++ = (uint64_t)(i & 1 ? &first : &second)->next->weight;

    *out++ = __atomic_add_fetch((uint8_t *)shared + i % 4, (uint8_t)s, __ATOMIC_RELAXED);
    *out++ = __atomic_nand_fetch((uint16_t *)shared + 2 + i % 2, u, __ATOMIC_SEQ_CST);
    *out++ = __atomic_sub_fetch(shared + 1, x, __ATOMIC_ACQ_REL) + __atomic_exchange_n(&r64, 1, __ATOMIC_RELAXED);
    switch (s) {
    case -128: case -107: case 21: *out = 1; break;
    case -44: *out = 2; break;
    case 42: case 63: *out = 3; break;
    case 84: case 105: case 126: *out = 4; break;
    default: *out = 5;
    }
}

#ifdef HOST
#include <stdio.h>
int main(void)
{
    static uint64_t out[THREADS * RESULTS];
    for (uint32_t i = 0; i < THREADS; i++)
        compute(out + i * RESULTS, i);
    return fwrite(out, sizeof out, 1, stdout) != 1;
}
#else
#include <gpuintrin.h>
__gpu_kernel void run(uint64_t *out) { compute(out + __gpu_thread_id_x() * RESULTS, __gpu_thread_id_x()); }
#endif
