#include "base/floats.h"

#include "base/bits.h"

#include <math.h>

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_BIAS = 1023,
    DOUBLE_MAX_EXPONENT = 2047,
    QUAD_BIAS = 16383,
    QUAD_MAX_EXPONENT = 32767
};

uint32_t narrow_float(double x, FloatFormat format)
{
    uint64_t bits = double_to_bits(x), fraction = bits & low_bits_mask(DOUBLE_FRACTION_BITS);
    uint32_t sign = (uint32_t)(bits >> 63) << (format.exponent_bits + format.fraction_bits);
    uint32_t infinity = (uint32_t)low_bits_mask(format.exponent_bits) << format.fraction_bits;
    uint32_t dropped = DOUBLE_FRACTION_BITS - format.fraction_bits;
    int64_t exponent = (int64_t)(bits >> DOUBLE_FRACTION_BITS & DOUBLE_MAX_EXPONENT);

    if (exponent == DOUBLE_MAX_EXPONENT) {
        uint32_t payload = (uint32_t)(fraction >> dropped);
        return sign | infinity | (fraction && !payload ? 1U << (format.fraction_bits - 1) : payload);
    }
    exponent += (int64_t)low_bits_mask(format.exponent_bits - 1) - DOUBLE_BIAS;
    if (exponent < -(int64_t)format.fraction_bits)
        return sign;
    if (exponent < 1) {
        dropped += (uint32_t)(1 - exponent);
        exponent = 1;
    }
    uint64_t significand = fraction | (uint64_t)1 << DOUBLE_FRACTION_BITS;
    uint64_t rounded = (significand + low_bits_mask(dropped - 1) + (significand >> dropped & 1)) >> dropped;
    /* The leading one adds to the exponent, and so does a carry out of the fraction. */
    return sign | (uint32_t)min_u64(((uint64_t)(exponent - 1) << format.fraction_bits) + rounded, infinity);
}

double widen_float(uint32_t bits, FloatFormat format)
{
    uint64_t max_exponent = low_bits_mask(format.exponent_bits);
    uint64_t sign = (uint64_t)(bits >> (format.exponent_bits + format.fraction_bits) & 1) << 63;
    uint64_t exponent = bits >> format.fraction_bits & max_exponent;
    uint64_t fraction = (bits & low_bits_mask(format.fraction_bits)) << (DOUBLE_FRACTION_BITS - format.fraction_bits);

    if (exponent == max_exponent) {
        exponent = DOUBLE_MAX_EXPONENT;
    } else if (exponent) {
        exponent += DOUBLE_BIAS - max_exponent / 2;
    } else if (fraction) {
        uint32_t shift = DOUBLE_FRACTION_BITS - log2_floor(fraction);
        exponent = DOUBLE_BIAS - max_exponent / 2 + 1 - shift;
        fraction = fraction << shift & low_bits_mask(DOUBLE_FRACTION_BITS);
    }
    return double_from_bits(sign | exponent << DOUBLE_FRACTION_BITS | fraction);
}

double round_to_odd_double(long double x)
{
    double nearest = (double)x;
    uint64_t bits = double_to_bits(nearest);
    if (bits & 1 || !islessgreater(x, nearest))
        return nearest;
    return double_from_bits(fabsl(x) > fabs(nearest) ? bits + 1 : bits - 1);
}

void double_to_quad(double x, uint64_t words[2])
{
    uint64_t bits = double_to_bits(x), fraction = bits & low_bits_mask(DOUBLE_FRACTION_BITS);
    uint64_t exponent = bits >> DOUBLE_FRACTION_BITS & DOUBLE_MAX_EXPONENT;

    if (exponent == DOUBLE_MAX_EXPONENT) {
        exponent = QUAD_MAX_EXPONENT;
    } else if (exponent) {
        exponent += QUAD_BIAS - DOUBLE_BIAS;
    } else if (fraction) {
        uint32_t shift = DOUBLE_FRACTION_BITS - log2_floor(fraction);
        exponent = QUAD_BIAS - DOUBLE_BIAS + 1 - shift;
        fraction = fraction << shift & low_bits_mask(DOUBLE_FRACTION_BITS);
    }
    words[0] = fraction << 60;
    words[1] = (bits >> 63 << 63) | exponent << 48 | fraction >> 4;
}
