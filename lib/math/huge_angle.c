/* Reduction of huge angles in integer arithmetic (Payne and Hanek, "Radian reduction for trigonometric
 * functions"): of x * 2/pi, only the two bits before the point and 126 after it are computed. */
#include "double_format.h"
#include "real.h"

enum { LEADING_ZERO_LIMBS = 3, WINDOW_LIMBS = 6 };

/* The fraction 2/pi, after LEADING_ZERO_LIMBS that let the window start before its point. */
static const unsigned two_over_pi[] = {
    0,          0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
    0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab};

/* The 32 bits that start `position` bits after the point. */
INLINE word limb_at(int position)
{
    unsigned offset = (unsigned)(position + 32 * LEADING_ZERO_LIMBS);
    word both = (word)two_over_pi[offset / 32] << 32 | two_over_pi[offset / 32 + 1];
    return both << offset % 32 >> 32;
}

double __heddle_reduce_huge_angle(double x, AnglePart part)
{
    word significand = (bits_of(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
    int start = (int)(bits_of(absolute(x)) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS - 2;

    /* Long multiplication from the lowest limb up; each finished limb shifts into high:low. */
    word high = 0, low = 0, carry = 0;
    for (int i = WINDOW_LIMBS - 1; i >= 0; i--) {
        word limb = limb_at(start + 32 * i);
        word sum = limb * (significand & 0xffffffff) + (carry & 0xffffffff);
        carry = (carry >> 32) + (sum >> 32) + limb * (significand >> 32);
        low = low >> 32 | high << 32;
        high = high >> 32 | sum << 32;
    }

    word quadrant = (high + (1ULL << 61)) >> 62;
    if (part == ANGLE_QUADRANT)
        return (double)((x < 0 ? -quadrant : quadrant) & 3);

    /* Three pieces of at most 43 bits, each exact as a double. Where two cancel, their sum is exact. */
    double first = (double)((signed_word)(high << 2) >> 23) * 0x1p-41;
    double second = (double)((high & 0x1fffff) << 21 | low >> 43) * 0x1p-83;
    double third = (double)(low & 0x7ffffffffff) * 0x1p-126;
    Pair leading = exact_sum(first, second);
    Pair turns = exact_sum(leading.high, leading.low + third);
    Pair angle = pair_product(turns, (Pair){HALF_PI, HALF_PI_REST});
    return times_sign(part == ANGLE_REMAINDER ? angle.high : angle.low, x);
}
