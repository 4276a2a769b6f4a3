/* Floating-point formats as bits. */
#ifndef HEDDLE_RUNTIME_SIM_FLOATS_H
#define HEDDLE_RUNTIME_SIM_FLOATS_H

#include <stdint.h>
#include <string.h>

static inline float f32_value(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint64_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_value(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double f16_value(uint64_t bits);
/* These two round in the host's current mode. */
uint64_t f16_bits(double value);
uint64_t bf16_bits(double value);

static inline double bf16_value(uint64_t bits)
{
    return f32_value(bits << 16);
}

/* For formats with no infinities or NaNs, and for the other values of those with some. */
double finite_value(uint64_t bits, uint32_t exponent_bits, uint32_t fraction_bits, int bias);
double e4m3_value(uint64_t bits);
double e5m2_value(uint64_t bits);
/* These two round likewise, and give their largest number for any beyond it. */
uint64_t e4m3_bits(double value);
uint64_t e5m2_bits(double value);

#endif
