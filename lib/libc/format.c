/* The conversions of printf, and the functions that print to memory. */
#include "libc/decimal.h"

enum { NONE = -1, NEXT_ARGUMENT = 0, MOST_CHARACTERS = INT32_MAX };

/* An argument is named by its number from 1, or is NEXT_ARGUMENT or NONE. */
typedef struct Conversion {
    int argument, width_argument, precision_argument;
    int width, precision; /* NONE if there is no precision */
    bool is_left, is_alternative, pads_with_zeros;
    char positive_sign; /* or NUL */
    uint8_t size;       /* of an integer */
    char letter;
} Conversion;

/* ---- Reading a format ---- */

INLINE int read_number(const char **at)
{
    uint64_t number = 0;
    for (; is_digit(**at); ++*at) {
        number = number * 10 + (**at - '0');
        number = number < MOST_CHARACTERS ? number : MOST_CHARACTERS;
    }
    return number;
}

INLINE int read_argument_number(const char **at)
{
    const char *end = *at;
    int number = read_number(&end);
    if (!number || *end != '$')
        return NEXT_ARGUMENT;
    *at = end + 1;
    return number;
}

INLINE int read_star(const char **at)
{
    if (**at != '*')
        return NONE;
    ++*at;
    return read_argument_number(at);
}

INLINE bool read_flag(Conversion *conversion, char letter)
{
    conversion->is_left |= letter == '-';
    conversion->is_alternative |= letter == '#';
    conversion->pads_with_zeros |= letter == '0';
    if (letter == '+' || (letter == ' ' && !conversion->positive_sign))
        conversion->positive_sign = letter;
    return letter == '-' || letter == '#' || letter == '0' || letter == '+' || letter == ' ' || letter == '\'';
}

INLINE bool is_long_modifier(char letter)
{
    return letter == 'l' || letter == 'j' || letter == 'z' || letter == 't' || letter == 'L' || letter == 'q';
}

/* `at` is just past a `%`. Gives the place of the letter. */
static OUT_OF_LINE const char *read_conversion(const char *at, Conversion *result)
{
    Conversion conversion = {.argument = read_argument_number(&at), NONE, NONE, .precision = NONE, .size = sizeof(int)};
    while (read_flag(&conversion, *at))
        at++;
    conversion.width_argument = read_star(&at);
    conversion.width = read_number(&at);
    if (*at == '.') {
        at++;
        conversion.precision_argument = read_star(&at);
        conversion.precision = read_number(&at);
    }
    for (; *at == 'h' || is_long_modifier(*at); at++)
        conversion.size = *at == 'h' ? (conversion.size + 1) / 2 : sizeof(long);
    conversion.letter = *at;
    *result = conversion;
    return at;
}

/* ---- Arguments. On a GPU, only their sizes tell them apart. ---- */

INLINE bool is_real_letter(char letter)
{
    letter = to_lower(letter);
    return letter == 'a' || letter == 'e' || letter == 'f' || letter == 'g';
}

INLINE bool takes_word(const Conversion *conversion)
{
    char letter = conversion->letter;
    if (letter == 'c' || letter == 'C')
        return false;
    return conversion->size == sizeof(long) || is_real_letter(letter) || letter == 's' || letter == 'S' ||
           letter == 'p' || letter == 'n';
}

INLINE bool is_word_argument(const char *format, int number)
{
    for (const char *at = format; *at; at += *at != '\0') {
        if (*at != '%')
            continue;
        Conversion conversion;
        at = read_conversion(at + 1, &conversion);
        if (conversion.argument == number)
            return takes_word(&conversion);
    }
    return false;
}

typedef struct Arguments {
    const char *format;
    va_list first, next;
} Arguments;

static OUT_OF_LINE uint64_t take_argument(Arguments *arguments, int number, bool is_word)
{
    if (number != NEXT_ARGUMENT) {
        va_end(arguments->next);
        va_copy(arguments->next, arguments->first);
    }
    for (int i = 1; i < number; i++) {
        if (is_word_argument(arguments->format, i))
            va_arg(arguments->next, uint64_t);
        else
            va_arg(arguments->next, uint32_t);
    }
    return is_word ? va_arg(arguments->next, uint64_t) : va_arg(arguments->next, uint32_t);
}

INLINE void take_stars(Arguments *arguments, Conversion *conversion)
{
    if (conversion->width_argument != NONE) {
        int width = take_argument(arguments, conversion->width_argument, false);
        conversion->is_left |= width < 0;
        conversion->width = width < 0 ? -width : width;
    }
    if (conversion->precision_argument != NONE) {
        int precision = take_argument(arguments, conversion->precision_argument, false);
        conversion->precision = precision < 0 ? NONE : precision;
    }
}

/* ---- Fields ---- */

static OUT_OF_LINE void repeat(Writer *writer, char byte, int64_t count)
{
    for (; count > 0 && writer->size < writer->room; count--)
        writer->at[writer->size++] = byte;
    writer->size += count > 0 ? count : 0;
}

INLINE void put(Writer *writer, char byte)
{
    repeat(writer, byte, 1);
}

/* What comes before a body of `length` characters: padding, a sign, and `0` with the letter of a base. Gives the
 * padding that is to follow the body. */
static OUT_OF_LINE int64_t open_field(Writer *writer, const Conversion *conversion, char sign, char base,
                                      int64_t length)
{
    int64_t padding = conversion->width - length - (sign != '\0') - 2 * (base != '\0');
    int64_t before = conversion->is_left ? 0 : padding;
    repeat(writer, ' ', conversion->pads_with_zeros ? 0 : before);
    repeat(writer, sign, sign != '\0');
    repeat(writer, '0', base != '\0');
    repeat(writer, base, base != '\0');
    repeat(writer, '0', conversion->pads_with_zeros ? before : 0);
    return padding - before;
}

/* `length` characters, `stride` bytes apart. */
static OUT_OF_LINE void print_text(Writer *writer, Conversion *conversion, char sign, const char *text, size_t length,
                                   size_t stride)
{
    conversion->pads_with_zeros = false;
    int64_t padding = open_field(writer, conversion, sign, '\0', length);
    for (size_t i = 0; i < length; i++)
        write_byte(writer, text[i * stride]);
    repeat(writer, ' ', padding);
}

enum { LAST_ASCII = 127 };

/* Fails at a wide character that the "C" locale lacks. */
INLINE bool print_string(Writer *writer, Conversion *conversion, const char *text, bool is_wide)
{
    size_t most = conversion->precision == NONE ? SIZE_MAX : (size_t)conversion->precision, length = 0;
    if (!text) {
        text = most < sizeof "(null)" - 1 ? "" : "(null)";
        is_wide = false;
    }
    for (; length < most; length++) {
        uint32_t letter = is_wide ? ((const uint32_t *)text)[length] : text[length] != '\0';
        if (letter > LAST_ASCII)
            return false;
        if (!letter)
            break;
    }
    print_text(writer, conversion, '\0', text, length, is_wide ? sizeof(uint32_t) : 1);
    return true;
}

/* ---- Integers ---- */

INLINE bool is_capital(const Conversion *conversion)
{
    return conversion->letter < 'a';
}

/* Gives the number of digits, of which zero has none. It only counts if `writer` is null. */
static OUT_OF_LINE int put_digits(Writer *writer, uint64_t value, uint32_t base, bool in_capitals)
{
    int count = 0;
    for (uint64_t rest = value; rest; rest = base == 10 ? rest / 10 : rest >> __builtin_ctz(base))
        count++;
    for (int i = count; writer && i-- > 0;) {
        uint64_t rest = base == 10 ? value / 10 : value >> __builtin_ctz(base);
        uint32_t digit = value - rest * base;
        if (writer->size + i < writer->room)
            writer->at[writer->size + i] = digit < 10 ? '0' + digit : (in_capitals ? 'A' : 'a') + digit - 10;
        value = rest;
    }
    if (writer)
        writer->size += count;
    return count;
}

INLINE int count_digits(uint64_t value, uint32_t base)
{
    return put_digits(NULL, value, base, false);
}

static OUT_OF_LINE void print_integer(Writer *writer, Conversion *conversion, uint64_t value, uint32_t base)
{
    int unused_bits = 64 - 8 * conversion->size;
    bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
    bool is_negative = is_signed && (int64_t)(value << unused_bits) < 0;
    value = (is_negative ? -value : value) << unused_bits >> unused_bits;
    char sign = is_negative ? '-' : '\0';
    if (!is_negative && (is_signed || conversion->letter == 'p'))
        sign = conversion->positive_sign;
    char base_letter = '\0';
    if (conversion->is_alternative && value && (base == 2 || base == 16))
        base_letter = conversion->letter == 'p' ? 'x' : conversion->letter;

    int count = count_digits(value, base), least = conversion->precision == NONE ? 1 : conversion->precision;
    int zeros = least > count ? least - count : conversion->is_alternative && base == 8;
    conversion->pads_with_zeros &= conversion->precision == NONE;
    int64_t padding = open_field(writer, conversion, sign, base_letter, (int64_t)zeros + count);
    repeat(writer, '0', zeros);
    put_digits(writer, value, base, is_capital(conversion));
    repeat(writer, ' ', padding);
}

/* ---- Reals. `bits` is without its sign. ---- */

INLINE int exponent_length(int exponent, int least_digits)
{
    int count = count_digits(exponent < 0 ? -exponent : exponent, 10);
    return 2 + (count > least_digits ? count : least_digits);
}

static OUT_OF_LINE void put_exponent(Writer *writer, char letter, int exponent, int least_digits)
{
    uint32_t size = exponent < 0 ? -exponent : exponent;
    put(writer, letter);
    put(writer, exponent < 0 ? '-' : '+');
    repeat(writer, '0', least_digits - count_digits(size, 10));
    put_digits(writer, size, 10, false);
}

INLINE void print_hexadecimal(Writer *writer, const Conversion *conversion, char sign, uint64_t bits)
{
    enum { FRACTION_DIGITS = 13 };
    Binary binary = binary_of(bits, DOUBLE_FORMAT);
    int exponent = bits ? binary.exponent + 4 * FRACTION_DIGITS : 0, precision = conversion->precision;
    if (precision == NONE)
        precision = FRACTION_DIGITS - __builtin_ctzll(binary.significand | (uint64_t)1 << 4 * FRACTION_DIGITS) / 4;
    int kept = precision < FRACTION_DIGITS ? precision : FRACTION_DIGITS, dropped_bits = 4 * (FRACTION_DIGITS - kept);
    uint64_t rounded = binary.significand;
    if (dropped_bits)
        rounded = (rounded + ((uint64_t)1 << (dropped_bits - 1)) - 1 + (rounded >> dropped_bits & 1)) >> dropped_bits;
    uint64_t fraction = rounded & (((uint64_t)1 << 4 * kept) - 1);

    bool has_point = precision || conversion->is_alternative, in_capitals = is_capital(conversion);
    int64_t length = (int64_t)precision + 1 + has_point + exponent_length(exponent, 1);
    int64_t padding = open_field(writer, conversion, sign, in_capitals ? 'X' : 'x', length);
    put(writer, '0' + (rounded >> 4 * kept));
    repeat(writer, '.', has_point);
    repeat(writer, '0', kept - count_digits(fraction, 16));
    put_digits(writer, fraction, 16, in_capitals);
    repeat(writer, '0', precision - kept);
    put_exponent(writer, in_capitals ? 'P' : 'p', exponent, 1);
    repeat(writer, ' ', padding);
}

/* No double has a digit further from its first, or from the point. */
enum { MOST_PLACES = 1100 };

typedef struct Layout {
    bool has_exponent;
    int first_place, unit_place; /* the point follows the second */
    int64_t precision;           /* the digits after the point */
} Layout;

INLINE Layout round_for(const Conversion *conversion, Decimal *decimal)
{
    char style = to_lower(conversion->letter);
    int precision = conversion->precision == NONE ? 6 : conversion->precision;
    precision -= style == 'g' && precision;
    int rounded_places = precision < MOST_PLACES ? precision : MOST_PLACES;
    int last_place = (style == 'f' ? 0 : __heddle_highest_place(decimal)) - rounded_places;
    __heddle_round_decimal(decimal, last_place);

    int highest = __heddle_highest_place(decimal);
    Layout layout = {style == 'e' || (style == 'g' && (highest < -4 || highest > precision)), .precision = precision};
    layout.unit_place = layout.has_exponent ? highest : 0;
    layout.first_place = highest > layout.unit_place ? highest : layout.unit_place;
    if (style == 'g' && conversion->is_alternative) {
        layout.precision += layout.unit_place - highest;
    } else if (style == 'g') {
        while (last_place < layout.unit_place && !__heddle_digit_at(decimal, last_place))
            last_place++;
        layout.precision = layout.unit_place - last_place;
    }
    return layout;
}

INLINE void print_decimal(Writer *writer, const Conversion *conversion, char sign, uint64_t bits)
{
    Decimal decimal;
    Binary binary = binary_of(bits, DOUBLE_FORMAT);
    __heddle_to_decimal(&decimal, binary.significand, binary.exponent);
    Layout layout = round_for(conversion, &decimal);

    bool has_point = layout.precision || conversion->is_alternative;
    int64_t length = layout.first_place - layout.unit_place + 1 + has_point + layout.precision;
    length += layout.has_exponent ? exponent_length(layout.unit_place, 2) : 0;
    int64_t padding = open_field(writer, conversion, sign, '\0', length);
    int places = layout.precision < MOST_PLACES ? layout.precision : MOST_PLACES;
    for (int place = layout.first_place; place >= layout.unit_place - places; place--) {
        put(writer, '0' + __heddle_digit_at(&decimal, place));
        if (has_point && place == layout.unit_place)
            put(writer, '.');
    }
    repeat(writer, '0', layout.precision - places);
    if (layout.has_exponent)
        put_exponent(writer, is_capital(conversion) ? 'E' : 'e', layout.unit_place, 2);
    repeat(writer, ' ', padding);
}

static OUT_OF_LINE void print_real(Writer *writer, Conversion *conversion, uint64_t signed_bits)
{
    uint64_t bits = signed_bits & INT64_MAX, infinity = infinity_of(DOUBLE_FORMAT);
    char sign = bits == signed_bits ? conversion->positive_sign : '-';
    if (bits >= infinity) {
        const char *names = is_capital(conversion) ? "INFNAN" : "infnan";
        print_text(writer, conversion, sign, bits == infinity ? names : names + 3, 3, 1);
    } else if (to_lower(conversion->letter) == 'a') {
        print_hexadecimal(writer, conversion, sign, bits);
    } else {
        print_decimal(writer, conversion, sign, bits);
    }
}

/* ---- Whole formats ---- */

/* 0 if the letter is not that of an integer. */
INLINE uint32_t base_of(char letter)
{
    if (letter == 'd' || letter == 'i' || letter == 'u')
        return 10;
    if (letter == 'x' || letter == 'X' || letter == 'p')
        return 16;
    if (letter == 'b' || letter == 'B')
        return 2;
    return letter == 'o' ? 8 : 0;
}

/* Fails as `print_string` does. */
INLINE bool print_argument(Writer *writer, Conversion *conversion, uint64_t argument)
{
    char letter = conversion->letter;
    bool is_wide = conversion->size == sizeof(long) || is_capital(conversion);
    if (letter == 'p') {
        conversion->is_alternative = true;
        conversion->size = sizeof(void *);
    }
    if (letter == 'p' && !argument) {
        print_text(writer, conversion, '\0', "(nil)", sizeof "(nil)" - 1, 1);
    } else if (base_of(letter)) {
        print_integer(writer, conversion, argument, base_of(letter));
    } else if (is_real_letter(letter)) {
        print_real(writer, conversion, argument);
    } else if (to_lower(letter) == 's') {
        return print_string(writer, conversion, (const char *)argument, is_wide);
    } else if (to_lower(letter) == 'c') {
        if (is_wide && argument > LAST_ASCII)
            return false;
        print_text(writer, conversion, '\0', &(char){argument}, 1, 1);
    } else if (letter == 'n') {
        for (int i = 0; i < conversion->size; i++)
            ((char *)argument)[i] = writer->size >> 8 * i;
    } else {
        stop_kernel("a format has a conversion that a kernel cannot print");
    }
    return true;
}

OUT_OF_LINE int __heddle_format(Writer *writer, const char *format, va_list list)
{
    Arguments arguments;
    arguments.format = format;
    va_copy(arguments.first, list);
    va_copy(arguments.next, list);
    int failure = 0;
    for (const char *at = format; !failure && *at; at++) {
        Conversion conversion;
        if (*at == '%') {
            at = read_conversion(at + 1, &conversion);
            take_stars(&arguments, &conversion);
            if (!*at) {
                failure = EINVAL;
            } else if (*at == '%') {
                put(writer, '%');
            } else {
                uint64_t argument = take_argument(&arguments, conversion.argument, takes_word(&conversion));
                failure = print_argument(writer, &conversion, argument) ? 0 : EILSEQ;
            }
        } else {
            write_byte(writer, *at);
        }
    }
    va_end(arguments.first);
    va_end(arguments.next);
    if (!failure && writer->size <= MOST_CHARACTERS)
        return writer->size;
    __heddle_set_errno(failure ? failure : EOVERFLOW);
    return -1;
}

/* ---- <stdio.h> ---- */

int LIBC(vsnprintf)(char *text, size_t size, const char *format, va_list arguments)
{
    Writer writer = {text, size ? size - 1 : 0};
    int result = __heddle_format(&writer, format, arguments);
    if (size)
        text[writer.size < writer.room ? writer.size : writer.room] = '\0';
    return result;
}

int LIBC(vsprintf)(char *text, const char *format, va_list arguments)
{
    return LIBC(vsnprintf)(text, SIZE_MAX, format, arguments);
}

int LIBC(snprintf)(char *text, size_t size, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vsnprintf)(text, size, format, arguments));
}

int LIBC(sprintf)(char *text, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vsprintf)(text, format, arguments));
}

int LIBC_WITH_CURSOR(vsnprintf)(char *text, size_t size, const char *format, char *cursor)
{
    RETURN_WITH_CURSOR(cursor, LIBC(vsnprintf)(text, size, format, arguments));
}

int LIBC_WITH_CURSOR(vsprintf)(char *text, const char *format, char *cursor)
{
    RETURN_WITH_CURSOR(cursor, LIBC(vsprintf)(text, format, arguments));
}

/* glibc's headers call these under _FORTIFY_SOURCE. `room` is the size of the object at `text`. */

int LIBC(__vsnprintf_chk)(char *text, size_t size, int level, size_t room, const char *format, va_list arguments)
{
    if (size > room)
        stop_kernel("buffer overflow detected");
    return LIBC(vsnprintf)(text, size, format, arguments);
}

int LIBC(__vsprintf_chk)(char *text, int level, size_t room, const char *format, va_list arguments)
{
    int length = LIBC(vsnprintf)(text, room, format, arguments);
    if (length >= 0 && (size_t)length >= room)
        stop_kernel("buffer overflow detected");
    return length;
}

int LIBC(__snprintf_chk)(char *text, size_t size, int level, size_t room, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(__vsnprintf_chk)(text, size, level, room, format, arguments));
}

int LIBC(__sprintf_chk)(char *text, int level, size_t room, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(__vsprintf_chk)(text, level, room, format, arguments));
}
