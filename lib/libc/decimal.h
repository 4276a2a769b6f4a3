/* The exact decimal digits of a binary number, which printing and reading both need in order to round correctly. */
#ifndef HEDDLE_LIBC_DECIMAL_H
#define HEDDLE_LIBC_DECIMAL_H

#include "libc/libc.h"

/* The longest lies between two of the smallest doubles, and has 769 digits. Rounding may add one. */
enum { LIMB_DIGITS = 9, LIMB_BASE = 1000000000, MOST_LIMBS = 86 };

/* A digit's place is its power of ten. */
typedef struct Decimal {
    int lowest_place;
    int count;
    uint32_t limbs[MOST_LIMBS]; /* the least significant first */
} Decimal;

/* A finite number of any binary format, as significand * 2^exponent. */
typedef struct Binary {
    uint64_t significand;
    int exponent;
} Binary;

typedef struct BinaryFormat {
    int fraction_bits, exponent_bits;
} BinaryFormat;

#define DOUBLE_FORMAT ((BinaryFormat){52, 11})
#define FLOAT_FORMAT ((BinaryFormat){23, 8})

INLINE uint64_t infinity_of(BinaryFormat format)
{
    return (((uint64_t)1 << format.exponent_bits) - 1) << format.fraction_bits;
}

/* `bits` has no sign. */
INLINE Binary binary_of(uint64_t bits, BinaryFormat format)
{
    int biased = bits >> format.fraction_bits, steps = biased ? biased - 1 : 0;
    int least_exponent = 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
    return (Binary){bits - ((uint64_t)steps << format.fraction_bits), least_exponent + steps};
}

void __heddle_to_decimal(Decimal *decimal, uint64_t significand, int exponent);
int __heddle_digit_at(const Decimal *decimal, int place);
/* That of the first digit; 0 for zero. */
int __heddle_highest_place(const Decimal *decimal);
/* To nearest, and ties to even. The digits below `place` mean nothing afterwards. */
void __heddle_round_decimal(Decimal *decimal, int place);

#endif
