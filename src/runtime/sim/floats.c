#include "runtime/sim/floats.h"

#include "base/bits.h"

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

/* Of a finite value, in a format with no upper limit. */
static uint64_t rounded_magnitude(double value, int exponent_bits, int fraction_bits)
{
    int lowest_exponent = 2 - (1 << (exponent_bits - 1));
    int exponent = value == 0 || ilogb(value) < lowest_exponent ? lowest_exponent : ilogb(value);
    uint64_t significand = (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits - exponent)));
    /* The significand's leading one, or a carry out of it, adds to the exponent field. */
    return ((uint64_t)(exponent - lowest_exponent) << fraction_bits) + significand;
}

static uint64_t round_to_16_bits(double value, int fraction_bits)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0, infinity = 0x7fff >> fraction_bits << fraction_bits;
    if (isnan(value))
        return sign | infinity | 1U << (fraction_bits - 1) |
               (f64_bits(value) >> (52 - fraction_bits) & ~infinity & 0x7fff);
    if (isinf(value))
        return sign | infinity;

    uint64_t magnitude = rounded_magnitude(value, 15 - fraction_bits, fraction_bits);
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

double finite_value(uint64_t bits, uint32_t exponent_bits, uint32_t fraction_bits, int bias)
{
    int exponent = (int)(bits >> fraction_bits & low_bits_mask(exponent_bits));
    uint64_t significand = (bits & low_bits_mask(fraction_bits)) | (uint64_t)(exponent != 0) << fraction_bits;
    double magnitude = ldexp((double)significand, (exponent ? exponent : 1) - bias - (int)fraction_bits);
    return bits >> (exponent_bits + fraction_bits) & 1 ? -magnitude : magnitude;
}

double e4m3_value(uint64_t bits)
{
    return (bits & 0x7f) == 0x7f ? NAN : finite_value(bits, 4, 3, 7);
}

double e5m2_value(uint64_t bits)
{
    return f16_value(bits << 8);
}

static uint64_t round_to_8_bits(double value, int fraction_bits, double largest)
{
    if (isnan(value))
        return 0x7f;
    return (signbit(value) ? 0x80 : 0) |
           rounded_magnitude(fmax(fmin(value, largest), -largest), 7 - fraction_bits, fraction_bits);
}

uint64_t e4m3_bits(double value)
{
    return round_to_8_bits(value, 3, 448);
}

uint64_t e5m2_bits(double value)
{
    return round_to_8_bits(value, 2, 57344);
}
