/* The floating-point helpers of AMD's instruction sets, as their manuals define them. */
#include "runtime/sim/amd/functions.h"

#include "runtime/sim/floats.h"

#include <float.h>
#include <math.h>

static double value_of(uint64_t x, uint64_t width)
{
    return width == 16 ? f16_value(x) : width == 32 ? f32_value(x) : f64_value(x);
}

static uint64_t bits_of(double x, uint64_t width)
{
    return width == 16 ? f16_bits(x) : width == 32 ? f32_bits((float)x) : f64_bits(x);
}

static int exponent_field(uint64_t x, uint64_t width)
{
    return (int)(width == 32 ? x >> 23 & 255 : x >> 52 & 2047);
}

typedef struct Scaling {
    int denominator, numerator; /* powers of two; div_fmas undoes their difference */
} Scaling;

/* Keeps each step of a division by Newton's method away from overflow and subnormal numbers. */
static Scaling division_scaling(uint64_t denominator, uint64_t numerator, uint64_t width)
{
    int step = width == 32 ? 64 : 128;
    double smallest = width == 32 ? FLT_MIN : DBL_MIN, d = fabs(value_of(denominator, width)),
           n = fabs(value_of(numerator, width));
    if (exponent_field(numerator, width) - exponent_field(denominator, width) >= (width == 32 ? 96 : 768))
        return (Scaling){.denominator = step};
    if (d < smallest)
        return (Scaling){step, step};
    if (1 / d < smallest)
        return (Scaling){-step, n / d < smallest ? 0 : -step};
    if (n / d < smallest)
        return (Scaling){.numerator = step};
    return exponent_field(numerator, width) <= (width == 32 ? 23 : 53) ? (Scaling){step, step} : (Scaling){0};
}

uint64_t amd_divide_scale(uint64_t x, uint64_t denominator, uint64_t numerator, uint64_t width)
{
    if (value_of(denominator, width) == 0 || value_of(numerator, width) == 0)
        return bits_of(NAN, width);
    Scaling scaling = division_scaling(denominator, numerator, width);
    bool is_denominator = value_of(x, width) == value_of(denominator, width);
    return bits_of(ldexp(value_of(x, width), is_denominator ? scaling.denominator : scaling.numerator), width);
}

uint64_t amd_divide_scale_flag(uint64_t x, uint64_t denominator, uint64_t numerator, uint64_t width)
{
    (void)x;
    Scaling scaling = division_scaling(denominator, numerator, width);
    return value_of(denominator, width) != 0 && value_of(numerator, width) != 0 &&
           scaling.denominator != scaling.numerator;
}

uint64_t amd_divide_fma_32(uint64_t a, uint64_t b, uint64_t c, uint64_t scales)
{
    float x = f32_value(a), y = f32_value(b), z = f32_value(c);
    return f32_bits(scales & 1 ? (float)ldexp(fma(x, y, z), fabsf(z) >= 1 ? 64 : -64) : fmaf(x, y, z));
}

uint64_t amd_divide_fma_64(uint64_t a, uint64_t b, uint64_t c, uint64_t scales)
{
    double x = f64_value(a), y = f64_value(b), z = f64_value(c), sum = fma(x, y, z);
    if (!(scales & 1) || fabs(z) >= 1)
        return f64_bits(ldexp(sum, scales & 1 ? 128 : 0));
    /* Scaling may round again. If the first rounding landed on a tie, what it dropped decides. */
    double scaled = ldexp(sum, -128), lost = sum - ldexp(scaled, 128), dropped = fma(x, y, z - sum);
    bool goes_on = fabs(lost) == 0x1p-947 && dropped != 0 && (dropped > 0) == (lost > 0);
    return f64_bits(goes_on ? scaled + copysign(DBL_TRUE_MIN, lost) : scaled);
}

uint64_t amd_divide_fix_up(uint64_t quotient, uint64_t denominator, uint64_t numerator, uint64_t width)
{
    double q = value_of(quotient, width), d = value_of(denominator, width), n = value_of(numerator, width);
    if (!isfinite(d) || !isfinite(n) || d == 0 || n == 0)
        return bits_of(n / d, width);
    bool underflows = width > 16 && exponent_field(numerator, width) - exponent_field(denominator, width) <
                                        (width == 32 ? -150 : -1075);
    double magnitude = underflows ? 0 : isfinite(q) ? fabs(q) : INFINITY;
    return bits_of(!signbit(d) == !signbit(n) ? magnitude : -magnitude, width);
}

static double split(uint64_t x, uint64_t width, int *exponent)
{
    double value = value_of(x, width);
    *exponent = 0;
    return isfinite(value) ? frexp(value, exponent) : value;
}

static double fraction_of(double x, uint64_t width)
{
    double below_one = value_of(bits_of(1, width) - 1, width);
    return isfinite(x) ? fmin(x - floor(x), below_one) : NAN;
}

static double median(double a, double b, double c)
{
    return isnan(a) || isnan(b) || isnan(c) ? fmin(fmin(a, b), c) : fmax(fmin(a, b), fmin(fmax(a, b), c));
}

static uint64_t truncate_to_half(uint64_t x)
{
    uint64_t nearest = f16_bits(f32_value(x));
    return nearest - (fabs(f16_value(nearest)) > fabsf(f32_value(x)));
}

/* The argument counts whole turns. */
static double angle_of(uint64_t x, uint64_t width)
{
    return 2 * M_PI * remainder(value_of(x, width), 1);
}

#define FLOAT_FUNCTION(name, ...)                                     \
    uint64_t name(uint64_t a, uint64_t b, uint64_t c, uint64_t width) \
    {                                                                 \
        int exponent;                                                 \
        (void)b, (void)c, (void)width, (void)&exponent;               \
        return __VA_ARGS__;                                           \
    }

FLOAT_FUNCTION(amd_load_exponent, bits_of(ldexp(value_of(a, width), (int)sign_extend(b, width == 16 ? 16 : 32)), width))
FLOAT_FUNCTION(amd_exponent_of, (split(a, width, &exponent), (uint64_t)exponent))
FLOAT_FUNCTION(amd_mantissa_of, bits_of(split(a, width, &exponent), width))
FLOAT_FUNCTION(amd_fraction, bits_of(fraction_of(value_of(a, width), width), width))
FLOAT_FUNCTION(amd_median_float, bits_of(median(value_of(a, width), value_of(b, width), value_of(c, width)), width))
FLOAT_FUNCTION(amd_sine, bits_of(sin(angle_of(a, width)), width))
FLOAT_FUNCTION(amd_cosine, bits_of(cos(angle_of(a, width)), width))
FLOAT_FUNCTION(amd_round_half_up,
               isnan(f32_value(a)) ? 0 : (uint64_t)(int64_t)fmax(fmin(floor(f32_value(a) + 0.5), INT32_MAX), INT32_MIN))
FLOAT_FUNCTION(amd_pack_truncated_halves, truncate_to_half(a) | truncate_to_half(b) << 16)
FLOAT_FUNCTION(amd_dot_halves,
               f32_bits((float)(f16_value(a) * f16_value(b) + f16_value(a >> 16) * f16_value(b >> 16) + f32_value(c))))
