/* Packing and unpacking, and the conversions that x86-64 lacks. */
#include "soft_float.h"

static UInt128 bit(int position)
{
    return (UInt128)1 << position;
}

/* The exponent of the last place of a subnormal number. */
static int least_exponent(Format format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

Number __heddle_unpack(Format format, UInt128 bits)
{
    int all_ones = (1 << format.exponent_bits) - 1, exponent_at = format.fraction_bits + format.stores_leading_one;
    int biased = (int)(bits >> exponent_at) & all_ones;
    UInt128 fraction = bits & (bit(format.fraction_bits) - 1);
    Number number = {.negative = bits >> (exponent_at + format.exponent_bits) & 1};
    if (biased == all_ones) {
        number.category = fraction ? NOT_A_NUMBER : INFINITE;
        number.significand = fraction << (128 - format.fraction_bits);
    } else {
        number.exponent = least_exponent(format) + (biased ? biased - 1 : 0);
        number.significand = fraction | (biased ? bit(format.fraction_bits) : 0);
    }
    return number;
}

/* The biased exponent and the fraction, side by side, so that a carry out of the fraction raises the exponent. */
static UInt128 round_magnitude(Format format, Number number, UInt128 infinity)
{
    if (!number.significand)
        return 0;
    int last_place = number.exponent + bit_length(number.significand) - 1 - format.fraction_bits;
    if (last_place < least_exponent(format))
        last_place = least_exponent(format);
    if (last_place - least_exponent(format) >= (1 << format.exponent_bits) - 2)
        return infinity;
    int shift = last_place - number.exponent - 2;
    UInt128 guarded = shift > 0 ? shift_right_sticky(number.significand, shift) : number.significand << -shift;
    UInt128 rounded = (guarded + 1 + (guarded >> 2 & 1)) >> 2;
    return ((UInt128)(last_place - least_exponent(format)) << format.fraction_bits) + rounded;
}

UInt128 __heddle_pack(Format format, Number number)
{
    int width = format.fraction_bits;
    UInt128 bits = (bit(format.exponent_bits) - 1) << width;
    if (number.category == FINITE)
        bits = round_magnitude(format, number, bits);
    else if (number.category == NOT_A_NUMBER)
        bits |= bit(width - 1) | number.significand >> (128 - width);
    if (format.stores_leading_one && bits >> width)
        bits = (bits >> width << 1 | 1) << width | (bits & (bit(width) - 1));
    return bits | (UInt128)number.negative << (width + format.stores_leading_one + format.exponent_bits);
}

static UInt128 truncate(Number number)
{
    if (number.category != FINITE || number.exponent <= -128 || number.exponent >= 128)
        return 0;
    UInt128 whole =
        number.exponent < 0 ? number.significand >> -number.exponent : number.significand << number.exponent;
    return number.negative ? -whole : whole;
}

#define CONVERSION(name, from, From, to, To)  \
    To name(From x)                           \
    {                                         \
        return PACK(to, To, UNPACK(from, x)); \
    }

CONVERSION(__extendhfsf2, HALF, Half, SINGLE, float)
CONVERSION(__extendhfdf2, HALF, Half, DOUBLE, double)
CONVERSION(__extendhfxf2, HALF, Half, EXTENDED, long double)
CONVERSION(__extendhftf2, HALF, Half, QUAD, Quad)
CONVERSION(__extendsftf2, SINGLE, float, QUAD, Quad)
CONVERSION(__extenddftf2, DOUBLE, double, QUAD, Quad)
CONVERSION(__extendxftf2, EXTENDED, long double, QUAD, Quad)
CONVERSION(__truncsfhf2, SINGLE, float, HALF, Half)
CONVERSION(__truncdfhf2, DOUBLE, double, HALF, Half)
CONVERSION(__truncxfhf2, EXTENDED, long double, HALF, Half)
CONVERSION(__trunctfhf2, QUAD, Quad, HALF, Half)
CONVERSION(__truncsfbf2, SINGLE, float, BRAIN, Half)
CONVERSION(__truncdfbf2, DOUBLE, double, BRAIN, Half)
CONVERSION(__trunctfsf2, QUAD, Quad, SINGLE, float)
CONVERSION(__trunctfdf2, QUAD, Quad, DOUBLE, double)
CONVERSION(__trunctfxf2, QUAD, Quad, EXTENDED, long double)

/* `real` and `integer` are libgcc's letters for the two types. */
#define FROM_INTEGER(real, format, Real, integer, Signed, Unsigned)                            \
    Real __float##integer##real(Signed x)                                                      \
    {                                                                                          \
        return PACK(format, Real, ((Number){.negative = x < 0, .significand = magnitude(x)})); \
    }                                                                                          \
    Real __floatun##integer##real(Unsigned x)                                                  \
    {                                                                                          \
        return PACK(format, Real, ((Number){.significand = x}));                               \
    }

FROM_INTEGER(hf, HALF, Half, ti, Int128, UInt128)
FROM_INTEGER(tf, QUAD, Quad, ti, Int128, UInt128)
FROM_INTEGER(tf, QUAD, Quad, di, int64_t, uint64_t)
FROM_INTEGER(tf, QUAD, Quad, si, int32_t, uint32_t)

/* In these the processor does the one rounding, so it follows the rounding mode. */
#define FROM_INT128(real, Real)                                                                     \
    static Real scaled_##real(UInt128 size, int64_t sign)                                           \
    {                                                                                               \
        int excess = bit_length(size >> 62);                                                        \
        Real rounded = (Real)(sign * (int64_t)shift_right_sticky(size, excess));                    \
        return rounded * (Real)((int64_t)1 << excess / 2) * (Real)((int64_t)1 << (excess + 1) / 2); \
    }                                                                                               \
    Real __floatti##real(Int128 x)                                                                  \
    {                                                                                               \
        return scaled_##real(magnitude(x), x < 0 ? -1 : 1);                                         \
    }                                                                                               \
    Real __floatunti##real(UInt128 x)                                                               \
    {                                                                                               \
        return scaled_##real(x, 1);                                                                 \
    }

FROM_INT128(sf, float)
FROM_INT128(df, double)

long double __floattixf(Int128 x)
{
    return (long double)(int64_t)(x >> 64) * 0x1p64L + (long double)(uint64_t)x;
}

long double __floatuntixf(UInt128 x)
{
    return (long double)(uint64_t)(x >> 64) * 0x1p64L + (long double)(uint64_t)x;
}

#define TO_INTEGER(real, format, Real, integer, Signed, Unsigned) \
    Signed __fix##real##integer(Real x)                           \
    {                                                             \
        return (Signed)truncate(UNPACK(format, x));               \
    }                                                             \
    Unsigned __fixuns##real##integer(Real x)                      \
    {                                                             \
        return (Unsigned)truncate(UNPACK(format, x));             \
    }

TO_INTEGER(hf, HALF, Half, ti, Int128, UInt128)
TO_INTEGER(sf, SINGLE, float, ti, Int128, UInt128)
TO_INTEGER(df, DOUBLE, double, ti, Int128, UInt128)
TO_INTEGER(xf, EXTENDED, long double, ti, Int128, UInt128)
TO_INTEGER(tf, QUAD, Quad, ti, Int128, UInt128)
TO_INTEGER(tf, QUAD, Quad, di, int64_t, uint64_t)
TO_INTEGER(tf, QUAD, Quad, si, int32_t, uint32_t)
