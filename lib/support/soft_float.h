/* Binary floating point in integer arithmetic, for every format: unpack, work on the parts, round and pack.
 * Rounding is always to nearest, ties to even, and no exception flag is raised. */
#ifndef HEDDLE_SOFT_FLOAT_H
#define HEDDLE_SOFT_FLOAT_H

#include "support.h"

typedef struct Format {
    int exponent_bits, fraction_bits;
    bool stores_leading_one;
} Format;

#define HALF ((Format){.exponent_bits = 5, .fraction_bits = 10})
#define BRAIN ((Format){.exponent_bits = 8, .fraction_bits = 7})
#define SINGLE ((Format){.exponent_bits = 8, .fraction_bits = 23})
#define DOUBLE ((Format){.exponent_bits = 11, .fraction_bits = 52})
#define EXTENDED ((Format){.exponent_bits = 15, .fraction_bits = 63, .stores_leading_one = true})
#define QUAD ((Format){.exponent_bits = 15, .fraction_bits = 112})

/* Types that travel in the same registers as _Float16 and __float128, which not every compiler has. */
typedef float Half;
typedef uint64_t Quad __attribute__((vector_size(16)));

typedef enum { FINITE, INFINITE, NOT_A_NUMBER } Category;

/* A finite number is significand * 2^exponent. A NaN's significand is its payload, aligned at the top. */
typedef struct Number {
    Category category;
    bool negative;
    int exponent;
    UInt128 significand;
} Number;

Number __heddle_unpack(Format format, UInt128 bits);
UInt128 __heddle_pack(Format format, Number number);

#define UNPACK(format, value) __heddle_unpack(format, REINTERPRET(__typeof__(value), UInt128, value))
#define PACK(format, Type, number) REINTERPRET(UInt128, Type, __heddle_pack(format, number))

/* Shifts right, and sets the lowest bit if any that was shifted out was set. */
static inline UInt128 shift_right_sticky(UInt128 x, int count)
{
    if (count >= 128)
        return x != 0;
    return x >> count | ((x & (((UInt128)1 << count) - 1)) != 0);
}

#endif
