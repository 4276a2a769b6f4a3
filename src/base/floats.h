/* Conversions between doubles and the bits of other floating-point formats. */
#ifndef HEDDLE_BASE_FLOATS_H
#define HEDDLE_BASE_FLOATS_H

#include <stdint.h>

static inline uint64_t double_to_bits(double x)
{
    return (union {
               double x;
               uint64_t bits;
           }){.x = x}
        .bits;
}
static inline double double_from_bits(uint64_t bits)
{
    return (union {
               uint64_t bits;
               double x;
           }){.bits = bits}
        .x;
}
static inline uint32_t float_to_bits(float x)
{
    return (union {
               float x;
               uint32_t bits;
           }){.x = x}
        .bits;
}
static inline float float_from_bits(uint32_t bits)
{
    return (union {
               uint32_t bits;
               float x;
           }){.bits = bits}
        .x;
}

/* An IEEE format narrower than double, by the widths of its exponent and fraction. */
typedef struct FloatFormat {
    uint32_t exponent_bits, fraction_bits;
} FloatFormat;

#define HALF_FORMAT ((FloatFormat){5, 10})
#define BFLOAT_FORMAT ((FloatFormat){8, 7})
#define SINGLE_FORMAT ((FloatFormat){8, 23})

/* Rounds to nearest, ties to even. A NaN keeps the top of its payload. */
uint32_t narrow_float(double x, FloatFormat format);
double widen_float(uint32_t bits, FloatFormat format);
/* The neighbour whose last bit is set, unless `x` is exact. Narrowing that gives what narrowing `x` at once would. */
double round_to_odd_double(long double x);

/* The low and high words of the equal 128-bit float. */
void double_to_quad(double x, uint64_t words[2]);

#endif
