/* cuRAND's API for device code, with the generators XORWOW and Philox. They give the same numbers as NVIDIA's. */
#ifndef __HEDDLE_CURAND_KERNEL_H
#define __HEDDLE_CURAND_KERNEL_H
#pragma GCC system_header

#include "cuda_runtime.h"
#include "curand.h"

/* clang-format off */

/* Normal numbers come in pairs. The second waits here, with the kind of call that it is for. */
#define __HEDDLE_SPARE_NORMALS \
    int boxmuller_flag, boxmuller_flag_double; float boxmuller_extra; double boxmuller_extra_double;

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    __HEDDLE_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE; /* which word of the output is next */
    __HEDDLE_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

#ifdef __HEDDLE_CUDA__
namespace __curand {

typedef unsigned long long Count;

/* ---- XORWOW is a counter, plus a shift register of 160 bits. The register is linear, so n steps are the polynomial
 * x^n, modulo that of the register. ---- */

enum { WORDS = 5, COUNTER_STEP = 362437 };

struct Polynomial {
    unsigned word[WORDS]; /* from the lowest power */
};

__HEDDLE_DEVICE void shift(unsigned (&v)[WORDS])
{
    unsigned oldest = v[0] ^ v[0] >> 2, newest = v[4] ^ v[4] << 4 ^ oldest ^ oldest << 1;
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4], v[4] = newest;
}

/* Gives `advance` its turn before each power, from the highest, and adds `term` for each power that `p` has. */
template <class Advance> __HEDDLE_DEVICE Polynomial horner(Polynomial p, Polynomial term, Advance advance)
{
    Polynomial sum = {};
#pragma unroll
    for (int i = WORDS - 1; i >= 0; i--) {
#pragma unroll 1
        for (int bit = 31; bit >= 0; bit--) {
            advance(sum.word);
            for (int k = 0; k < WORDS; k++)
                sum.word[k] ^= p.word[i] >> bit & 1 ? term.word[k] : 0;
        }
    }
    return sum;
}

__HEDDLE_DEVICE void times_x(unsigned (&p)[WORDS])
{
    const unsigned modulus[WORDS] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}; /* and x^160 */
    bool overflows = p[WORDS - 1] >> 31;
    for (int k = WORDS - 1; k >= 0; k--)
        p[k] = (p[k] << 1 | (k ? p[k - 1] >> 31 : 0)) ^ (overflows ? modulus[k] : 0);
}

__HEDDLE_DEVICE void jump(curandStateXORWOW *state, Polynomial stride, Count count)
{
    Polynomial now = {state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]};
    for (; count; count /= 2) {
        if (count & 1)
            now = horner(stride, now, [](auto &words) { shift(words); });
        if (count > 1)
            stride = horner(stride, stride, [](auto &words) { times_x(words); });
    }
    for (int k = 0; k < WORDS; k++)
        state->v[k] = now.word[k];
}

/* ---- Philox enciphers a counter of 128 bits, whose upper half is the subsequence. ---- */

__HEDDLE_DEVICE void advance(curandStatePhilox4_32_10 *state, Count blocks, Count subsequences)
{
    uint4 c = state->ctr;
    Count low = ((Count)c.y << 32 | c.x) + blocks, high = ((Count)c.w << 32 | c.z) + subsequences + (low < blocks);
    state->ctr = c = make_uint4(low, low >> 32, high, high >> 32);
#pragma unroll
    for (unsigned round = 0; round < 10; round++) {
        Count left = 0xd2511f53ULL * c.x, right = 0xcd9e8d57ULL * c.z;
        c = make_uint4(right >> 32 ^ c.y ^ (state->key.x + round * 0x9e3779b9), right,
                       left >> 32 ^ c.w ^ (state->key.y + round * 0xbb67ae85), left);
    }
    state->output = c;
}

__HEDDLE_DEVICE unsigned word_of(uint4 block, unsigned n) __HEDDLE_IS(n == 0 ? block.x : n == 1 ? block.y : n == 2 ? block.z : block.w)

/* ---- From bits to distributions. A uniform number is the middle of its interval, so never 0. ---- */

__HEDDLE_DEVICE float uniform(unsigned bits) __HEDDLE_IS(bits * 0x1p-32f + 0x1p-33f)
__HEDDLE_DEVICE double uniform(unsigned low, unsigned high) __HEDDLE_IS((low ^ (Count)high << 21) * 0x1p-53 + 0x1p-54)

/* By Box and Muller's transform. */
__HEDDLE_DEVICE float2 normals(unsigned for_radius, unsigned for_angle)
{
    const float step = 0x1p-32f * 6.2831855f;
    float radius = sqrtf(-2 * logf(uniform(for_radius))), sine, cosine;
    __sincosf(for_angle * step + step / 2, &sine, &cosine);
    return make_float2(sine * radius, cosine * radius);
}

__HEDDLE_DEVICE double2 normals(uint4 bits)
{
    double radius = sqrt(-2 * log(uniform(bits.x, bits.y))), sine, cosine;
    sincospi(2 * uniform(bits.z, bits.w), &sine, &cosine);
    return make_double2(sine * radius, cosine * radius);
}

enum Kind { NONE, NORMAL, LOG_NORMAL };

template <class Real, class MakePair> __HEDDLE_DEVICE Real one_of_pair(Kind kind, int &waiting, Real &spare, MakePair make)
{
    if (waiting == kind)
        return waiting = NONE, spare;
    auto pair = make();
    waiting = kind, spare = pair.y;
    return pair.x;
}

}

/* ---- The generators ---- */

__HEDDLE_DEVICE void skipahead(unsigned long long n, curandStateXORWOW *state)
{
    __curand::jump(state, {2}, n);
    state->d += __curand::COUNTER_STEP * (unsigned)n;
}

/* A subsequence has 2^67 numbers. */
__HEDDLE_DEVICE void skipahead_sequence(unsigned long long n, curandStateXORWOW *state)
    __HEDDLE_IS(__curand::jump(state, {0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}, n))

__HEDDLE_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                 curandStateXORWOW *state)
{
    unsigned a = ((unsigned)seed ^ 0xaad26b49) * 1099087573, b = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    *state = {6615241 + a + b, {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}};
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

__HEDDLE_DEVICE unsigned curand(curandStateXORWOW *state)
{
    __curand::shift(state->v);
    return (state->d += __curand::COUNTER_STEP) + state->v[4];
}

__HEDDLE_DEVICE void skipahead(unsigned long long n, curandStatePhilox4_32_10 *state)
{
    unsigned word = state->STATE + n % 4;
    state->STATE = word % 4;
    __curand::advance(state, n / 4 + word / 4, 0);
}

__HEDDLE_DEVICE void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10 *state)
    __HEDDLE_IS(__curand::advance(state, 0, n))

__HEDDLE_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                 curandStatePhilox4_32_10 *state)
{
    *state = {};
    state->key = make_uint2(seed, seed >> 32);
    state->STATE = offset % 4;
    __curand::advance(state, offset / 4, subsequence);
}

__HEDDLE_DEVICE unsigned curand(curandStatePhilox4_32_10 *state)
{
    unsigned word = __curand::word_of(state->output, state->STATE);
    state->STATE = (state->STATE + 1) % 4;
    if (!state->STATE)
        __curand::advance(state, 1, 0);
    return word;
}

__HEDDLE_DEVICE uint4 curand4(curandStatePhilox4_32_10 *state)
{
    uint4 before = state->output;
    __curand::advance(state, 1, 0);
    auto word = [&](unsigned n) { return n += state->STATE, __curand::word_of(n < 4 ? before : state->output, n % 4); };
    return make_uint4(word(0), word(1), word(2), word(3));
}

/* ---- Distributions ---- */

template <class State> __HEDDLE_DEVICE float curand_uniform(State *state) __HEDDLE_IS(__curand::uniform(curand(state)))

__HEDDLE_DEVICE double curand_uniform_double(curandStateXORWOW *state)
{
    unsigned low = curand(state);
    return __curand::uniform(low, curand(state));
}

__HEDDLE_DEVICE double curand_uniform_double(curandStatePhilox4_32_10 *state) __HEDDLE_IS((curand(state) + 1.0) * 0x1p-32)

__HEDDLE_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10 *state)
{
    uint4 bits = curand4(state);
    return make_float4(__curand::uniform(bits.x), __curand::uniform(bits.y), __curand::uniform(bits.z), __curand::uniform(bits.w));
}

__HEDDLE_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10 *state)
{
    uint4 bits = curand4(state);
    return make_double2(__curand::uniform(bits.x, bits.y), __curand::uniform(bits.z, bits.w));
}

template <class State> __HEDDLE_DEVICE float2 curand_normal2(State *state)
{
    unsigned first = curand(state);
    return __curand::normals(first, curand(state));
}

__HEDDLE_DEVICE double2 curand_normal2_double(curandStateXORWOW *state)
{
    unsigned bits[] = {curand(state), curand(state), curand(state), curand(state)};
    return __curand::normals(make_uint4(bits[0], bits[1], bits[2], bits[3]));
}

__HEDDLE_DEVICE double2 curand_normal2_double(curandStatePhilox4_32_10 *state) __HEDDLE_IS(__curand::normals(curand4(state)))

/* The forms for one number and for four, and the logarithmic ones, come from the pairs. */
#define __HEDDLE_NORMALS(Real, suffix) \
    template <class State> __HEDDLE_DEVICE Real##2 curand_log_normal2##suffix(State *state, Real mean, Real deviation) \
    { \
        Real##2 pair = curand_normal2##suffix(state); \
        return make_##Real##2(exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)); \
    } \
    template <class State> __HEDDLE_DEVICE Real curand_normal##suffix(State *state) \
        __HEDDLE_IS(__curand::one_of_pair(__curand::NORMAL, state->boxmuller_flag##suffix, state->boxmuller_extra##suffix, \
                                          [=] { return curand_normal2##suffix(state); })) \
    template <class State> __HEDDLE_DEVICE Real curand_log_normal##suffix(State *state, Real mean, Real deviation) \
        __HEDDLE_IS(__curand::one_of_pair(__curand::LOG_NORMAL, state->boxmuller_flag##suffix, state->boxmuller_extra##suffix, \
                                          [=] { return curand_log_normal2##suffix(state, mean, deviation); })) \
    __HEDDLE_FOUR(Real, curand_normal4##suffix(curandStatePhilox4_32_10 *state), curand_normal2##suffix(state)) \
    __HEDDLE_FOUR(Real, curand_log_normal4##suffix(curandStatePhilox4_32_10 *state, Real mean, Real deviation), \
                  curand_log_normal2##suffix(state, mean, deviation))
#define __HEDDLE_FOUR(Real, head, pair) \
    __HEDDLE_DEVICE Real##4 head { Real##2 first = pair, second = pair; return make_##Real##4(first.x, first.y, second.x, second.y); }

__HEDDLE_NORMALS(float, )
__HEDDLE_NORMALS(double, _double)
__HEDDLE_FOUR(double, curand_uniform4_double(curandStatePhilox4_32_10 *state), curand_uniform2_double(state))

#endif
#endif
