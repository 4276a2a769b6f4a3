// Neighbouring bytes and halves arrive in one load at any alignment, and keep their values and signs.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O2 -S %s -o - | FileCheck %s
// RUN: %cc %s -o %t.host && %t.host > %t.expected
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --grid 1 --block 64 out:%t.out:4096 && \
// RUN:   cmp %t.out %t.expected || exit 1; \
// RUN: done
#include <stdint.h>

enum { THREADS = 64, RESULTS = 8 };

typedef struct __attribute__((packed)) {
    int8_t a;
    int16_t b;
    uint8_t c, d, e, f;
} Record;

typedef struct {
    int results[RESULTS];
    union {
        uint8_t bytes[32];
        Record records[4];
    };
} Row;

static void work(Row *row, unsigned id)
{
    for (unsigned i = 0; i < sizeof row->bytes; i++)
        row->bytes[i] = (uint8_t)(id * 37 + i * 101);
    const Record *r = &row->records[id % 4];
    uint8_t *p = row->bytes + id % 7;
    row->results[0] = r->a * 3 + r->b * 5 + r->c * 7;
    row->results[1] = r->d * 3 + r->e * 5 + r->f * 7;
    row->results[2] = (int)(p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24);
    row->results[3] = (int)(p[8] | p[7] << 8 | p[6] << 16 | (unsigned)p[5] << 24);
    row->results[4] = (int8_t)p[10] * (int8_t)p[11];
    row->results[5] = (int)((float)p[13] * p[14] + (float)p[15] * p[16]);
    int before = p[20];
    row->bytes[id % 5 + 21] = 9;
    row->results[6] = before * 256 + p[21] * 3;
    row->results[7] = p[23] > p[24];
}

#ifdef __AMDGPU__
#include <gpuintrin.h>
#define LANE __gpu_thread_id_x()

__gpu_kernel void run(Row *rows) { work(&rows[LANE], LANE); }

// CHECK-LABEL: big_endian:
// CHECK:       global_load_dword
// CHECK-NOT:   global_load
// CHECK:       v_perm_b32
__gpu_kernel void big_endian(const uint8_t *p, unsigned *out)
{
    p += 5 * LANE;
    out[LANE] = p[3] | p[2] << 8 | p[1] << 16 | (unsigned)p[0] << 24;
}

// CHECK-LABEL: to_floats:
// CHECK:       global_load_dword
// CHECK-NOT:   global_load
// CHECK:       v_cvt_f32_ubyte3
__gpu_kernel void to_floats(const uint8_t *p, float *out)
{
    p += 4 * LANE;
    out[LANE] = (float)p[0] * p[1] + (float)p[2] * p[3];
}
#else
#include <stdio.h>

int main(void)
{
    static Row rows[THREADS];
    for (unsigned id = 0; id < THREADS; id++)
        work(&rows[id], id);
    return fwrite(rows, sizeof rows, 1, stdout) != 1;
}
#endif
