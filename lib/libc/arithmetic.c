/* The integer functions of <stdlib.h>, and the random numbers whose state is the caller's. */
#include "libc/libc.h"

#define DEFINE_FOR(T, absolute, divide)                                   \
    T LIBC(absolute)(T x)                                                 \
    {                                                                     \
        return x < 0 ? -x : x;                                            \
    }                                                                     \
    typedef struct {                                                      \
        T quotient, remainder;                                            \
    } divide##_result;                                                    \
    divide##_result LIBC(divide)(T dividend, T divisor)                   \
    {                                                                     \
        return (divide##_result){dividend / divisor, dividend % divisor}; \
    }

DEFINE_FOR(int, abs, div)
DEFINE_FOR(long, labs, ldiv)
DEFINE_FOR(long long, llabs, lldiv)
DEFINE_FOR(intmax_t, imaxabs, imaxdiv)

/* glibc's sequence: 11, 10 and 10 bits from three steps of the generator in the C standard. */
int LIBC(rand_r)(unsigned *seed)
{
    unsigned result = 0;
    for (int step = 0; step < 3; step++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 | (*seed >> 16) % (step ? 1024 : 2048);
    }
    return result;
}

/* POSIX's generator of 48 bits. */
static uint64_t step_48(unsigned short state[3])
{
    uint64_t bits = ((uint64_t)state[2] << 32 | (uint64_t)state[1] << 16 | state[0]) * 0x5deece66d + 0xb;
    for (int i = 0; i < 3; i++)
        state[i] = bits >> 16 * i;
    return bits % ((uint64_t)1 << 48);
}

double LIBC(erand48)(unsigned short state[3])
{
    return step_48(state) * 0x1p-48;
}

long LIBC(nrand48)(unsigned short state[3])
{
    return step_48(state) >> 17;
}

long LIBC(jrand48)(unsigned short state[3])
{
    return (int32_t)(step_48(state) >> 16);
}
