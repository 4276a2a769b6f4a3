#include "runtime/sim/floats.h"

#include <fenv.h>
#include <math.h>
#include <stdbool.h>

double f16_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    uint64_t fraction = bits & 1023, sign = (bits >> 15 & 1) << 63;
    if (exponent == 0)
        return f64_value(sign | f64_bits((double)fraction * 0x1p-24));
    return f64_value(sign | (uint64_t)(exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42);
}

static uint64_t round_to_16_bits(double value, int fraction_bits)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0, infinity = 0x7fff >> fraction_bits << fraction_bits;
    if (isnan(value))
        return sign | infinity | 1U << (fraction_bits - 1) |
               (f64_bits(value) >> (52 - fraction_bits) & ~infinity & 0x7fff);
    if (isinf(value))
        return sign | infinity;

    int lowest_exponent = 2 - (1 << (14 - fraction_bits));
    int exponent = value == 0 || ilogb(value) < lowest_exponent ? lowest_exponent : ilogb(value);
    uint64_t significand = (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits - exponent)));
    /* The significand's leading one, or a carry out of it, adds to the exponent field. */
    uint64_t magnitude = ((uint64_t)(exponent - lowest_exponent) << fraction_bits) + significand;
    if (magnitude < infinity)
        return sign | magnitude;
    int mode = fegetround();
    bool to_infinity = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (to_infinity ? infinity : infinity - 1);
}

uint64_t f16_bits(double value)
{
    return round_to_16_bits(value, 10);
}
uint64_t bf16_bits(double value)
{
    return round_to_16_bits(value, 7);
}
