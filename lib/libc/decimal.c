#include "libc/decimal.h"

INLINE uint32_t small_power(uint32_t base, int exponent)
{
    uint32_t power = 1;
    while (exponent--)
        power *= base;
    return power;
}

/* Replaces the limbs from `first` up with limbs * factor + carry. */
static OUT_OF_LINE void multiply_add(Decimal *decimal, int first, uint32_t factor, uint64_t carry)
{
    int i = first;
    for (; i < decimal->count || carry; i++) {
        carry += i < decimal->count ? (uint64_t)decimal->limbs[i] * factor : 0;
        decimal->limbs[i] = carry % LIMB_BASE;
        carry /= LIMB_BASE;
    }
    decimal->count = i;
}

/* Halving is multiplying by five and moving the point. */
OUT_OF_LINE void __heddle_to_decimal(Decimal *decimal, uint64_t significand, int exponent)
{
    enum { TWOS_AT_ONCE = 31, FIVES_AT_ONCE = 13 };
    int zeros = significand ? __builtin_ctzll(significand) : 0;
    exponent = significand ? exponent + zeros : 0;
    decimal->lowest_place = exponent < 0 ? exponent : 0;
    decimal->count = 0;
    multiply_add(decimal, 0, 1, significand >> zeros);
    int at_once = exponent < 0 ? FIVES_AT_ONCE : TWOS_AT_ONCE;
    for (int left = exponent < 0 ? -exponent : exponent; left > 0; left -= at_once)
        multiply_add(decimal, 0, small_power(exponent < 0 ? 5 : 2, left < at_once ? left : at_once), 0);
}

OUT_OF_LINE int __heddle_digit_at(const Decimal *decimal, int place)
{
    uint32_t index = (uint32_t)place - decimal->lowest_place;
    if (index >= decimal->count * LIMB_DIGITS)
        return 0;
    return decimal->limbs[index / LIMB_DIGITS] / small_power(10, index % LIMB_DIGITS) % 10;
}

int __heddle_highest_place(const Decimal *decimal)
{
    if (!decimal->count)
        return 0;
    int place = decimal->lowest_place + (decimal->count - 1) * LIMB_DIGITS;
    for (uint32_t limb = decimal->limbs[decimal->count - 1]; limb >= 10; limb /= 10)
        place++;
    return place;
}

void __heddle_round_decimal(Decimal *decimal, int place)
{
    if (place <= decimal->lowest_place)
        return;
    int dropped = __heddle_digit_at(decimal, place - 1);
    bool goes_up = dropped > 5 || (dropped == 5 && __heddle_digit_at(decimal, place) % 2);
    for (int below = decimal->lowest_place; dropped == 5 && !goes_up && below < place - 1; below++)
        goes_up = __heddle_digit_at(decimal, below);
    int index = place - decimal->lowest_place;
    if (goes_up)
        multiply_add(decimal, index / LIMB_DIGITS, 1, small_power(10, index % LIMB_DIGITS));
}
