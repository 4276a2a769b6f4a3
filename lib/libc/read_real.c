/* strtod and its kin, correctly rounded. Floating-point arithmetic gives an estimate. That then moves a place at a
 * time, until the text lies between the exact halfway points on its two sides. */
#include "libc/decimal.h"

double __heddle_ldexp(double x, int exponent);

enum { FAR_OUT_OF_RANGE = 1 << 28 };

/* The digits of a number, which may have a point among them. */
typedef struct Numeral {
    const char *first, *end; /* from the first that is not 0 */
    int base;
    int exponent; /* the value is 0.digits times a power: of ten, or of two if the base is 16 */
} Numeral;

typedef union Representation {
    uint64_t bits;
    double wide;
    float narrow;
} Representation;

/* Its leading digits as an integer, and the exponent for that. */
typedef struct Leading {
    uint64_t digits;
    int exponent;
    bool has_more; /* that are not 0 */
} Leading;

INLINE int exponent_of_digit(const Numeral *numeral)
{
    return numeral->base == 16 ? 4 : 1;
}

/* Gives `at` if there is none. */
INLINE const char *read_exponent(const char *at, Numeral *numeral)
{
    if (to_lower(*at) != (numeral->base == 16 ? 'p' : 'e'))
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int64_t size = 0;
    for (; is_digit(*digit); digit++)
        size = size < FAR_OUT_OF_RANGE / 10 ? size * 10 + (*digit - '0') : FAR_OUT_OF_RANGE;
    numeral->exponent += at[1] == '-' ? -size : size;
    return digit;
}

INLINE bool starts_numeral(const char *at, int base)
{
    return digit_value(at[*at == '.']) < base;
}

/* Gives its end. */
INLINE const char *read_numeral(const char *at, Numeral *numeral)
{
    bool is_hexadecimal = *at == '0' && to_lower(at[1]) == 'x' && starts_numeral(at + 2, 16), has_point = false;
    *numeral = (Numeral){.base = is_hexadecimal ? 16 : 10};
    for (at += 2 * is_hexadecimal; digit_value(*at) < numeral->base || (*at == '.' && !has_point); at++) {
        has_point |= *at == '.';
        if (!numeral->first && *at != '0' && *at != '.')
            numeral->first = at;
        if (numeral->first && !has_point)
            numeral->exponent += exponent_of_digit(numeral);
        else if (!numeral->first && has_point && *at == '0')
            numeral->exponent -= exponent_of_digit(numeral);
    }
    numeral->end = at;
    return read_exponent(at, numeral);
}

static Leading leading_digits(const Numeral *numeral)
{
    Leading leading = {.exponent = numeral->exponent};
    for (const char *at = numeral->first; at < numeral->end; at++) {
        if (*at == '.')
            continue;
        if (leading.digits >> 60) {
            leading.has_more |= *at != '0';
            continue;
        }
        leading.digits = leading.digits * numeral->base + digit_value(*at);
        leading.exponent -= exponent_of_digit(numeral);
    }
    return leading;
}

INLINE double estimate(const Numeral *numeral)
{
    enum { EXACT_POWERS = 22 };
    Leading leading = leading_digits(numeral);
    double value = leading.digits;
    if (numeral->base == 16)
        return __heddle_ldexp(value, leading.exponent);
    int left = leading.exponent < 0 ? -leading.exponent : leading.exponent;
    for (; left > 0 && value && value < __builtin_inf(); left -= EXACT_POWERS) {
        double power = 1;
        for (int i = 0; i < left && i < EXACT_POWERS; i++)
            power *= 10;
        value = leading.exponent < 0 ? value / power : value * power;
    }
    return value;
}

/* ---- Comparisons of a numeral with a binary number, neither of them zero ---- */

INLINE int compare_hexadecimal(const Numeral *numeral, Binary binary)
{
    Leading leading = leading_digits(numeral);
    int shift = __builtin_clzll(leading.digits), other_shift = __builtin_clzll(binary.significand);
    int order = (leading.exponent - shift) - (binary.exponent - other_shift);
    uint64_t digits = leading.digits << shift, other = binary.significand << other_shift;
    if (order)
        return order;
    return digits < other ? -1 : digits > other || leading.has_more;
}

INLINE int compare_decimal(const Numeral *numeral, Binary binary)
{
    Decimal decimal;
    __heddle_to_decimal(&decimal, binary.significand, binary.exponent);
    int place = numeral->exponent - 1, order = place - __heddle_highest_place(&decimal);
    for (const char *at = numeral->first; !order && at < numeral->end; at++) {
        if (*at != '.')
            order = *at - '0' - __heddle_digit_at(&decimal, place--);
    }
    while (!order && place >= decimal.lowest_place)
        order = -__heddle_digit_at(&decimal, place--);
    return order;
}

/* With the number that is `quarters` of a last place above `bits`. */
static OUT_OF_LINE int compare(const Numeral *numeral, BinaryFormat format, uint64_t bits, int quarters)
{
    Binary binary = binary_of(bits, format);
    binary = (Binary){4 * binary.significand + quarters, binary.exponent - 2};
    return numeral->base == 16 ? compare_hexadecimal(numeral, binary) : compare_decimal(numeral, binary);
}

/* ---- Rounding ---- */

INLINE bool rounds_above(const Numeral *numeral, BinaryFormat format, uint64_t bits)
{
    int order = compare(numeral, format, bits, 2);
    return order > 0 || (!order && bits % 2);
}

/* It does if it is inexact, and would be below the smallest normal number even with an unbounded exponent. */
INLINE bool underflows(const Numeral *numeral, BinaryFormat format, uint64_t bits)
{
    uint64_t smallest_normal = (uint64_t)1 << format.fraction_bits;
    if (bits >= smallest_normal)
        return bits == smallest_normal && compare(numeral, format, bits - 1, 3) < 0;
    return !bits || compare(numeral, format, bits, 0);
}

INLINE uint64_t round_numeral(const Numeral *numeral, BinaryFormat format)
{
    Representation first = {.bits = 0};
    if (format.fraction_bits == DOUBLE_FORMAT.fraction_bits)
        first.wide = estimate(numeral);
    else
        first.narrow = estimate(numeral);
    uint64_t bits = first.bits;
    while (bits && !rounds_above(numeral, format, bits - 1))
        bits--;
    while (bits >= first.bits && bits < infinity_of(format) && rounds_above(numeral, format, bits))
        bits++;
    if (bits == infinity_of(format) || underflows(numeral, format, bits))
        __heddle_set_errno(ERANGE);
    return bits;
}

/* ---- Whole texts ---- */

unsigned long LIBC(strtoul)(const char *text, char **end, int base);

/* `at` is just past "nan". Gives the end. */
INLINE const char *read_payload(const char *at, uint64_t *payload)
{
    if (*at != '(')
        return at;
    const char *close = at + 1;
    while (digit_value(*close) < MOST_BASE || *close == '_')
        close++;
    if (*close != ')')
        return at;
    char *end;
    uint64_t number = LIBC(strtoul)(at + 1, &end, 0);
    *payload = end == close ? number : 0;
    return close + 1;
}

static OUT_OF_LINE uint64_t read_real(const char *text, char **end, BinaryFormat format)
{
    bool is_negative;
    const char *at = skip_space_and_sign(text, &is_negative);
    uint64_t bits = 0, quiet_bit = (uint64_t)1 << (format.fraction_bits - 1);
    if (starts_numeral(at, 10)) {
        Numeral numeral;
        at = read_numeral(at, &numeral);
        bits = numeral.first ? round_numeral(&numeral, format) : 0;
    } else if (strncasecmp(at, "inf", 3) == 0) {
        at += strncasecmp(at, "infinity", 8) == 0 ? 8 : 3;
        bits = infinity_of(format);
    } else if (strncasecmp(at, "nan", 3) == 0) {
        at = read_payload(at + 3, &bits);
        bits = infinity_of(format) | quiet_bit | (bits & (quiet_bit - 1));
    } else {
        at = text;
        is_negative = false;
    }
    if (end)
        *end = (char *)at;
    return (uint64_t)is_negative << (format.fraction_bits + format.exponent_bits) | bits;
}

double LIBC(strtod)(const char *text, char **end)
{
    return (Representation){read_real(text, end, DOUBLE_FORMAT)}.wide;
}

float LIBC(strtof)(const char *text, char **end)
{
    return (Representation){read_real(text, end, FLOAT_FORMAT)}.narrow;
}

double LIBC(atof)(const char *text)
{
    return LIBC(strtod)(text, NULL);
}
