// Code that outgrows an encoding or a register file still gives gcc's results: branches beyond 16 bits, frames beyond
// an offset's reach, and more live values, shared by the lanes or not, than there are registers, around calls.
// RUN: %cc -w %s -o %t.host && %t.host > %t.expected
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --block 2,3,2 out:%t.out:576 u32:5 && \
// RUN:   cmp %t.out %t.expected || exit 1; \
// RUN: done
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -S %s -o - | FileCheck %s
// CHECK-DAG: s_setpc_b64 s[34:35]
// CHECK-DAG: v_writelane_b32
// CHECK-DAG: scratch_store_b32 off, v{{[0-9]+}}, s33
#include <stdint.h>

#ifdef __x86_64__
static uint32_t thread;
#else
#include <gpuintrin.h>
#define thread (__gpu_thread_id_x() + 2 * __gpu_thread_id_y() + 6 * __gpu_thread_id_z())
#endif

#define APART __attribute__((noinline)) static
#define TIMES_4(F, n) F(n##0) F(n##1) F(n##2) F(n##3)
#define TIMES_16(F, n) TIMES_4(F, n##0) TIMES_4(F, n##1) TIMES_4(F, n##2) TIMES_4(F, n##3)
#define TIMES_64(F, n) TIMES_16(F, n##0) TIMES_16(F, n##1) TIMES_16(F, n##2) TIMES_16(F, n##3)
#define TIMES_256(F, n) TIMES_64(F, n##0) TIMES_64(F, n##1) TIMES_64(F, n##2) TIMES_64(F, n##3)
enum { THREADS = 12, RESULTS = 6 };

APART uint32_t walk(uint32_t depth) { return depth ? walk(depth - 1) * 3 + thread : 1; }

APART uint64_t far_branches(uint64_t x, uint64_t y)
{
#define DIVIDE(n) x = x * 0x9e3779b97f4a7c15 / (y + n) + (uint64_t)((double)(x >> 12) / n);
    for (uint32_t round = 0; round < thread % 3; round++) {
        TIMES_256(DIVIDE, 1)
        TIMES_64(DIVIDE, 2)
    }
    return x;
}

static inline __attribute__((always_inline)) uint32_t crowd(uint32_t seed, uint32_t rounds)
{
    volatile uint32_t padding[1200];
    uint32_t sum = padding[seed % 1200] = seed;
#define DECLARE(n) uint32_t v##n = seed = seed * 69069 + n;
#define MIX(n) v##n = (v##n ^ last) * 5, last = v##n >> 3;
#define ADD(n) sum = sum * 31 + v##n;
    TIMES_256(DECLARE, 1)
    for (uint32_t round = 0, last = 0; round < rounds; round++) {
        TIMES_256(MIX, 1)
        if (thread & 1)
            sum += walk(round);
    }
    TIMES_256(ADD, 1)
    return sum;
}

APART uint32_t crowd_in_function(uint32_t seed)
{
#ifndef __x86_64__
    seed = __gpu_read_first_lane_u32(__gpu_lane_mask(), seed);
#endif
    return crowd(seed, 3);
}

static inline void work(uint64_t *out, uint32_t n)
{
    out += RESULTS * thread;
    out[0] = far_branches(thread + 1, n);
    out[1] = crowd(thread, n);
    out[2] = crowd(n, n);
    if (thread > 2)
        out[3] = crowd_in_function(n);
}

#ifdef __x86_64__
long write(int, const void *, unsigned long);
int main(void)
{
    static uint64_t out[THREADS * RESULTS];
    for (thread = 0; thread < THREADS; thread++)
        work(out, 5);
    return write(1, out, sizeof out) != sizeof out;
}
#else
__gpu_kernel void run(uint64_t *out, uint32_t n) { work(out, n); }
#endif
