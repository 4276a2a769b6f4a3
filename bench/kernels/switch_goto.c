// clang-miscompiles: for AMD, clang 22 turns the irreducible loop into an endless one
/* Divergent switches, dense and sparse, and a loop with three entries (irreducible). */
#include <gpuintrin.h>
#include <stdint.h>

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t a = in[i], b = in[i + n];

    for (uint32_t pc = 0; pc < 16; pc++) {
        uint32_t w = in[(i * 3 + pc * 61) & 4095];
        switch ((w >> 6) % 10) {
        case 0: a += b; break;
        case 1: a ^= w; /* fall through */
        case 2: b = b * 5 + 1; break;
        case 3: a = a << 7 | a >> 25; break;
        case 4:
            if (a & 1)
                continue;
            b -= a;
            break;
        case 5:
        case 6: {
            uint32_t t = a;
            a = b;
            b = t;
            break;
        }
        case 7: pc += w & 3; break;
        default: b ^= a >> 3;
        }
        a += pc;
    }
    out[i] = a;
    out[i + n] = b;

    switch (in[i] & 0x1111) {
    case 0x0000: out[i + 2 * n] = a; break;
    case 0x0011: out[i + 3 * n] = b; /* fall through */
    case 0x0101: out[i + 2 * n] = a - b; break;
    case 0x1000: return;
    case 0x1111: out[i + 3 * n] = a * b; break;
    }

    uint32_t fuel = 3 + (a & 15), trace = 0;
    if (b % 3 == 1)
        goto second;
    if (b % 3 == 2)
        goto third;
first:
    a = a * 33 + in[b & 4095];
    trace = trace * 4 + 1;
    if (--fuel == 0)
        goto done;
    if (a & 4)
        goto third;
second:
    b ^= a >> 5;
    trace = trace * 4 + 2;
    if (--fuel == 0)
        goto done;
    if (b & 8)
        goto first;
third:
    a -= b * 7;
    trace = trace * 4 + 3;
    if (--fuel == 0)
        goto done;
    if (a & 16)
        goto second;
    goto first;
done:
    out[i + 4 * n] = a;
    out[i + 5 * n] = b;
    out[i + 6 * n] = trace;
}
