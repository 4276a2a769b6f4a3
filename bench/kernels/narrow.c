/* Bytes and shorts: signed and unsigned loads, wrap-around, saturation, and stores
   by neighbouring threads into the same word. */
#include <gpuintrin.h>
#include <stdint.h>

typedef uint16_t __attribute__((may_alias)) u16;
typedef int16_t __attribute__((may_alias)) s16;

static const int8_t taps[8] = {-3, 7, -20, 90, 77, -18, 9, -14};

static int32_t clamp(int32_t x, int32_t lo, int32_t hi)
{
    return x < lo ? lo : x > hi ? hi : x;
}

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    const uint8_t *ub = (const uint8_t *)in;
    const int8_t *sb = (const int8_t *)in;
    const u16 *uh = (const u16 *)in;
    const s16 *sh = (const s16 *)in;
    uint8_t *bytes = (uint8_t *)out;
    u16 *shorts = (u16 *)(out + 2 * n);

    for (uint32_t k = i; k < 8 * n; k += n) {
        int32_t filtered = 0;
        for (uint32_t j = 0; j < 4; j++)
            filtered += ub[k + j] * taps[(k + j) & 7];
        bytes[k] = (uint8_t)clamp(filtered >> 6, 0, 255);
        shorts[k] = (uint16_t)clamp(sh[k] + sb[3 * k] * 200, -32768, 32767);
    }

    uint8_t a = ub[5 * i + 1];
    int8_t b = sb[7 * i + 2];
    uint16_t c = uh[2 * i];
    int16_t d = sh[6 * i];
    for (uint32_t round = 0; round < 5; round++) {
        a = (uint8_t)(a * 13 + b);
        b = (int8_t)((b >> 1) - a);
        c = (uint16_t)(c << 3 | c >> 13) ^ a;
        d = (int16_t)(d / 3 + c * b);
    }
    out[i + 6 * n] = a | (uint32_t)(uint8_t)b << 8 | (uint32_t)c << 16;
    out[i + 7 * n] = (uint32_t)(d * 4 + (b < (int8_t)a) + 2 * (c > (uint16_t)d) + c % (a | 1));
}
