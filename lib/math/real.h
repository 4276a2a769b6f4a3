/* Bits and extended precision for the type `real`, which a format header has chosen.
 *
 * `a * b + c` in one expression may or may not be fused, and every bound holds either way. Where the
 * rounding matters, the code calls `fused` or puts the product in a statement of its own. */
#ifndef HEDDLE_MATH_REAL_H
#define HEDDLE_MATH_REAL_H

#define REAL(x) ((real)(x))
#define INFINITE BUILTIN(inf)()
#define NOT_A_NUMBER BUILTIN(nan)("")

#define absolute BUILTIN(fabs)
#define fused BUILTIN(fma)
#define square_root BUILTIN(sqrt)
#define with_sign BUILTIN(copysign)
#define round_down BUILTIN(floor)
#define round_even BUILTIN(rint)

#define SIGN_MASK ((word)1 << (WORD_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)

/* Every real at least this large is an integer. */
#define FIRST_WITHOUT_FRACTION REAL((word)1 << FRACTION_BITS)
/* Adding this to a small real rounds it to an integer, which the sum holds in its low bits. */
#define ROUNDER REAL((word)3 << (FRACTION_BITS - 1))
/* Next to 1, the square of a smaller real is lost. */
#define NEGLIGIBLE_SQUARE (1 / REAL((word)4 << FRACTION_BITS / 2))

typedef union {
    real value;
    word bits;
} Representation;

INLINE word bits_of(real x)
{
    return (Representation){.value = x}.bits;
}
INLINE real from_bits(word bits)
{
    return (Representation){.bits = bits}.value;
}

/* `exponent` is that of a normal number. */
INLINE real power_of_two(int exponent)
{
    return from_bits((word)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

#define SMALLEST_NORMAL power_of_two(1 - EXPONENT_BIAS)

INLINE int is_negative(real x)
{
    return (signed_word)bits_of(x) < 0;
}
INLINE int is_finite(real x)
{
    return absolute(x) < INFINITE;
}
INLINE int is_positive_normal(real x)
{
    /* Infinity and NaN wrap around to negative numbers; so does a negative `x`, unless it comes out small. */
    return (signed_word)(bits_of(x) + bits_of(SMALLEST_NORMAL)) >= (signed_word)(2 * bits_of(SMALLEST_NORMAL));
}
INLINE real times_sign(real x, real sign)
{
    return from_bits(bits_of(x) ^ (bits_of(sign) & SIGN_MASK));
}

/* These keep a NaN in `x`. */
INLINE real at_most(real x, real limit)
{
    return limit < x ? limit : x;
}
INLINE real at_least(real x, real limit)
{
    return limit > x ? limit : x;
}

/* A number that is the unrounded sum of two reals, the second much the smaller. */
typedef struct {
    real high, low;
} Pair;

INLINE real pair_value(Pair a)
{
    return a.high + a.low;
}

/* Needs |a| >= |b|, or a = 0. */
INLINE Pair ordered_sum(real a, real b)
{
    real sum = a + b;
    return (Pair){sum, (a - sum) + b};
}

INLINE Pair exact_sum(real a, real b)
{
    real sum = a + b, from_b = sum - a;
    return (Pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

INLINE Pair exact_product(real a, real b)
{
    real product = a * b;
    return (Pair){product, fused(a, b, -product)};
}

INLINE Pair pair_sum(Pair a, Pair b)
{
    Pair sum = exact_sum(a.high, b.high);
    return (Pair){sum.high, sum.low + (a.low + b.low)};
}

INLINE Pair pair_scaled(Pair a, real b)
{
    Pair product = exact_product(a.high, b);
    return (Pair){product.high, a.low * b + product.low};
}

INLINE Pair pair_product(Pair a, Pair b)
{
    Pair product = pair_scaled(a, b.high);
    return (Pair){product.high, a.high * b.low + product.low};
}

INLINE Pair pair_quotient(Pair a, Pair b)
{
    real inverse = 1 / b.high, quotient = a.high * inverse;
    real residue = fused(-quotient, b.high, a.high) + (a.low - quotient * b.low);
    return (Pair){quotient, residue * inverse};
}

INLINE Pair pair_normalized(Pair a)
{
    return ordered_sum(a.high, a.low);
}
INLINE Pair pair_negated(Pair a)
{
    return (Pair){-a.high, -a.low};
}

/* A number that is significand * 2^exponent. */
typedef struct {
    real significand, exponent;
} Scaled;

/* Splits a positive, normal `x` so that its significand lies in [lowest, 2 * lowest), with `lowest` in [1/2, 1]. */
INLINE Scaled split_normal(real x, real lowest)
{
    word bits = bits_of(x) + (bits_of(1) - bits_of(lowest));
    real biased = from_bits(bits >> FRACTION_BITS | bits_of(ROUNDER));
    return (Scaled){from_bits((bits & FRACTION_MASK) + bits_of(lowest)), biased - (ROUNDER + EXPONENT_BIAS)};
}

/* The same for any positive, finite `x`. Both parts are finite whatever it is. */
INLINE Scaled split(real x, real lowest)
{
    int subnormal = x < SMALLEST_NORMAL;
    Scaled parts = split_normal(subnormal ? x * FIRST_WITHOUT_FRACTION : x, lowest);
    return (Scaled){parts.significand, parts.exponent - (subnormal ? FRACTION_BITS : REAL(0))};
}

/* Adding this rounds as ROUNDER does, and leaves the sum of two biased exponents in the low bits. */
#define EXPONENT_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

/* x * 2^k, where `rounded` is k + EXPONENT_ROUNDER. Two factors reach subnormal and infinite results. */
INLINE real scale_by_rounded(real x, real rounded)
{
    word both = bits_of(rounded), first = both >> 1;
    return x * from_bits(first << FRACTION_BITS) * from_bits((both - first) << FRACTION_BITS);
}

/* 2^k for the same `rounded`, if that is a normal number. */
INLINE real unit_of_rounded(real rounded)
{
    return from_bits((bits_of(rounded) - EXPONENT_BIAS) << FRACTION_BITS);
}
INLINE real unit_of_exponent(real exponent)
{
    return from_bits(bits_of(exponent + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

INLINE real scale(real x, real exponent)
{
    return scale_by_rounded(x, exponent + EXPONENT_ROUNDER);
}

#endif
