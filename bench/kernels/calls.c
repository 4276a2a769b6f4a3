/* Calls that are not inlined: structs by value and by pointer, many arguments,
   nested calls, and calls from divergent code. */
#include <gpuintrin.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

struct pair {
    uint32_t lo, hi;
};
struct record {
    uint8_t tag;
    int16_t delta;
    uint32_t word[5];
    uint64_t total;
};

NOINLINE static struct pair mix(struct pair p, uint32_t key)
{
    return (struct pair){p.hi, p.lo ^ ((p.hi + key) * 0x85ebca6bu >> 7)};
}

NOINLINE static struct record advance(struct record r, uint32_t x)
{
    struct pair p = mix((struct pair){r.word[x % 5], x}, r.tag);
    r.word[x % 5] = p.hi;
    r.tag += (uint8_t)p.lo;
    r.delta = (int16_t)(r.delta - (int32_t)(p.hi & 0xfff));
    r.total += (uint64_t)p.lo * p.hi;
    return r;
}

NOINLINE static void digest(const struct record *r, uint32_t *result)
{
    uint32_t h = r->tag + (uint32_t)r->delta + (uint32_t)(r->total >> 24);
    for (int k = 0; k < 5; k++)
        h = h * 33 + r->word[k];
    *result = h;
}

NOINLINE static int64_t weigh(int8_t a, uint16_t b, int32_t c, uint64_t d, float e, double f, uint32_t g, uint32_t h,
                              struct pair p, uint32_t j)
{
    return a + 2 * b + 3ll * c + (int64_t)(d >> 8) + (int32_t)e + (int64_t)f + (g ^ h) + p.lo - p.hi + j;
}

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t x = in[i], y = in[i + n], before;
    struct record first = {(uint8_t)x, -5, {x, y, i, n, x ^ y}, y}, r = first;

    for (uint32_t k = 0; k < x % 6; k++)
        r = advance(r, in[(y + k) & 4095]);
    digest(&first, &before); /* passing by value left it alone */
    digest(&r, &out[i]);     /* the same parameter points to global memory */
    out[i + n] = before;

    struct pair p = {x, y};
    if (y & 16)
        p = mix(mix(p, before), r.tag);
    out[i + 2 * n] = p.lo;
    out[i + 3 * n] = p.hi;

    int64_t w = weigh((int8_t)y, (uint16_t)x, r.delta, r.total, (float)x, (double)before, x, i, p, y);
    out[i + 4 * n] = (uint32_t)w;
    out[i + 5 * n] = (uint32_t)(w >> 32);
}
