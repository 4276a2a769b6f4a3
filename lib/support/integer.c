/* 128-bit division, and population counts. */
#include "support.h"

/* Divides by a 64-bit divisor whose top bit is set, in two 32-bit digits (Knuth's algorithm D).
 * `high` is less than the divisor. */
static uint64_t divide_normalized(uint64_t high, uint64_t low, uint64_t divisor)
{
    uint64_t quotient = 0;
    for (int shift = 32; shift >= 0; shift -= 32) {
        UInt128 part = (UInt128)high << 32 | (uint32_t)(low >> shift);
        uint64_t digit = high / (divisor >> 32);
        while ((UInt128)digit * divisor > part)
            digit--;
        high = (uint64_t)(part - (UInt128)digit * divisor);
        quotient = quotient << 32 | digit;
    }
    return quotient;
}

static UInt128 divide_by_word(UInt128 dividend, uint64_t divisor)
{
    uint64_t high = (uint64_t)(dividend >> 64);
    if (!high)
        return (uint64_t)dividend / divisor;
    uint64_t upper = high / divisor;
    int shift = __builtin_clzll(divisor);
    UInt128 rest = ((UInt128)(high % divisor) << 64 | (uint64_t)dividend) << shift;
    return (UInt128)upper << 64 | divide_normalized((uint64_t)(rest >> 64), (uint64_t)rest, divisor << shift);
}

UInt128 __udivti3(UInt128 dividend, UInt128 divisor)
{
    int excess = bit_length(divisor) - 64;
    if (excess <= 0)
        return divide_by_word(dividend, (uint64_t)divisor);
    /* Dividing by the divisor's top 64 bits gives the quotient or one more. */
    UInt128 quotient = divide_by_word(dividend, (uint64_t)(divisor >> excess)) >> excess;
    if (quotient)
        quotient--;
    return quotient + (dividend - quotient * divisor >= divisor);
}

UInt128 __umodti3(UInt128 dividend, UInt128 divisor)
{
    return dividend - __udivti3(dividend, divisor) * divisor;
}

Int128 __divti3(Int128 dividend, Int128 divisor)
{
    UInt128 quotient = __udivti3(magnitude(dividend), magnitude(divisor));
    return (Int128)((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

Int128 __modti3(Int128 dividend, Int128 divisor)
{
    UInt128 remainder = __umodti3(magnitude(dividend), magnitude(divisor));
    return (Int128)(dividend < 0 ? -remainder : remainder);
}

UInt128 __udivmodti4(UInt128 dividend, UInt128 divisor, UInt128 *remainder)
{
    UInt128 quotient = __udivti3(dividend, divisor);
    if (remainder)
        *remainder = dividend - quotient * divisor;
    return quotient;
}

Int128 __divmodti4(Int128 dividend, Int128 divisor, Int128 *remainder)
{
    Int128 quotient = __divti3(dividend, divisor);
    *remainder = dividend - quotient * divisor;
    return quotient;
}

int __popcountdi2(uint64_t x)
{
    x -= x >> 1 & 0x5555555555555555U;
    x = (x & 0x3333333333333333U) + (x >> 2 & 0x3333333333333333U);
    x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    return (int)(x * 0x0101010101010101U >> 56);
}

int __clrsbdi2(int64_t x)
{
    return 63 - bit_length((uint64_t)(x < 0 ? ~x : x));
}
