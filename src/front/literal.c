#include "front/literal.h"

#include "base/bits.h"
#include "front/unicode.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Numbers ---- */

typedef struct NumberText {
    const uint8_t *start, *digits, *suffix, *end;
    uint32_t base;
    bool is_floating;
} NumberText;

static const uint8_t *skip_digits(const uint8_t *at, const uint8_t *end, uint32_t base)
{
    while (at < end && (digit_value(*at) < base || (*at == '\'' && at + 1 < end && digit_value(at[1]) < base)))
        at++;
    return at;
}

static const uint8_t *skip_exponent(const uint8_t *at, const uint8_t *end, uint32_t base)
{
    if (at == end || (*at | 0x20) != (base == 16 ? 'p' : 'e'))
        return at;
    const uint8_t *digits = at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-'));
    const uint8_t *after = skip_digits(digits, end, 10);
    return after == digits ? at : after;
}

static NumberText split_number(Bytes spelling)
{
    const uint8_t *start = spelling.at, *end = start + spelling.size;
    NumberText text = {.start = start, .digits = start, .end = end, .base = 10};
    if (*start == '0' && spelling.size > 2) {
        uint8_t letter = start[1] | 0x20;
        uint32_t base = letter == 'x' ? 16 : letter == 'b' ? 2 : letter == 'o' ? 8 : 0;
        if (base && (digit_value(start[2]) < base ||
                     (base == 16 && start[2] == '.' && spelling.size > 3 && digit_value(start[3]) < base))) {
            text.base = base;
            text.digits += 2;
        }
    }
    const uint8_t *whole_end = text.suffix = skip_digits(text.digits, end, max_u32(text.base, 10));
    if (whole_end < end && text.base >= 10) {
        const uint8_t *fraction_end = *whole_end == '.' ? skip_digits(whole_end + 1, end, text.base) : whole_end;
        text.suffix = skip_exponent(fraction_end, end, text.base);
        if (text.base == 16 && text.suffix == fraction_end)
            text.suffix = whole_end;
        text.is_floating = text.suffix != whole_end;
    }
    if (text.base == 10 && *start == '0' && !text.is_floating)
        text.base = 8;
    return text;
}

static Number invalid_suffix(Diagnostics *diagnostics, const Token *token, const NumberText *text)
{
    report_error(diagnostics, token->loc, "invalid suffix '%.*s' on %s constant", (int)(text->end - text->suffix),
                 text->suffix, text->is_floating ? "floating" : "integer");
    return (Number){.kind = CTYPE_ERROR};
}

static bool is_imaginary_suffix(uint8_t letter)
{
    return (letter | 0x20) == 'i' || (letter | 0x20) == 'j';
}

/* Each type is read at its own precision, since rounding twice can be off by one place. */
static long double convert_floating(Arena *arena, const NumberText *text, CTypeKind kind)
{
    char room[64];
    size_t length = (size_t)(text->suffix - text->start);
    char *digits = length < sizeof room ? room : arena_allocate(arena, length + 1), *out = digits;
    for (const uint8_t *at = text->start; at < text->suffix; at++) {
        if (*at != '\'')
            *out++ = (char)*at;
    }
    *out = '\0';
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    long double value = kind == CTYPE_FLOAT    ? strtof_l(digits, NULL, plain)
                        : kind == CTYPE_DOUBLE ? strtod_l(digits, NULL, plain)
                                               : strtold_l(digits, NULL, plain);
    freelocale(plain);
    return value;
}

static Number read_floating(Diagnostics *diagnostics, const Token *token, const NumberText *text)
{
    Number number = {.kind = CTYPE_DOUBLE};
    for (const uint8_t *at = text->suffix; at < text->end; at++) {
        uint8_t letter = *at | 0x20;
        if (is_imaginary_suffix(*at) && !number.is_imaginary) {
            number.is_imaginary = true;
        } else if (number.kind != CTYPE_DOUBLE || (letter != 'f' && letter != 'l')) {
            return invalid_suffix(diagnostics, token, text);
        } else if (letter == 'f' && text->end - at > 2 && at[1] == '1' && at[2] == '6') {
            number.kind = CTYPE_FLOAT16;
            at += 2;
        } else {
            number.kind = letter == 'f' ? CTYPE_FLOAT : CTYPE_LDOUBLE;
        }
    }
    number.real = convert_floating(diagnostics->arena, text, number.kind);
    if (isinf(number.real))
        report_warning(diagnostics, WARNING_LITERAL_RANGE, token->loc,
                       "magnitude of floating-point constant too large");
    return number;
}

static CTypeKind smallest_integer_kind(uint64_t value, uint32_t longs, bool is_unsigned, bool may_be_unsigned)
{
    if (!longs && value <= (is_unsigned || may_be_unsigned ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? CTYPE_UINT : CTYPE_INT;
    if (is_unsigned || value > INT64_MAX)
        return longs == 2 || !(is_unsigned || may_be_unsigned) ? CTYPE_ULLONG : CTYPE_ULONG;
    return longs == 2 ? CTYPE_LLONG : CTYPE_LONG;
}

static bool read_digits(Diagnostics *diagnostics, const Token *token, const NumberText *text, uint64_t *value)
{
    for (const uint8_t *at = text->digits; at < text->suffix; at++) {
        if (*at == '\'')
            continue;
        if (digit_value(*at) >= text->base) {
            report_error(diagnostics, token->loc, "invalid digit '%c' in %s constant", *at,
                         text->base == 8 ? "octal" : "binary");
            return false;
        }
        if (__builtin_mul_overflow(*value, text->base, value) ||
            __builtin_add_overflow(*value, digit_value(*at), value)) {
            report_error(diagnostics, token->loc, "integer literal is too large to be represented in any integer type");
            return false;
        }
    }
    return true;
}

static Number read_integer(Diagnostics *diagnostics, const Token *token, const NumberText *text)
{
    Number number = {.kind = CTYPE_ERROR};
    uint32_t longs = 0;
    bool is_unsigned = false;
    for (const uint8_t *at = text->suffix; at < text->end; at++) {
        if ((*at | 0x20) == 'u' && !is_unsigned) {
            is_unsigned = true;
        } else if ((*at | 0x20) == 'l' && !longs) {
            longs = at + 1 < text->end && at[1] == at[0] ? 2 : 1;
            at += longs - 1;
        } else if (is_imaginary_suffix(*at) && !number.is_imaginary) {
            number.is_imaginary = true;
        } else {
            return invalid_suffix(diagnostics, token, text);
        }
    }
    uint64_t value = 0;
    if (!read_digits(diagnostics, token, text, &value))
        return number;
    if (value > INT64_MAX && text->base == 10 && !is_unsigned)
        report_warning(diagnostics, WARNING_IMPLICITLY_UNSIGNED_LITERAL, token->loc,
                       "integer literal is too large for a signed type, and is taken as unsigned");
    number.integer = value;
    number.kind = smallest_integer_kind(value, longs, is_unsigned, text->base != 10);
    return number;
}

Number read_number(Diagnostics *diagnostics, const Token *token)
{
    if (token->length == 1)
        return (Number){.kind = CTYPE_INT, .integer = (uint64_t)(*token->text - '0')};
    NumberText text = split_number(token_spelling(token));
    return text.is_floating ? read_floating(diagnostics, token, &text) : read_integer(diagnostics, token, &text);
}

/* ---- Characters and strings ---- */

CTypeKind literal_element_kind(const Token *token)
{
    switch (*token->text) {
    case 'L': return CTYPE_INT;
    case 'U': return CTYPE_UINT;
    case 'u': return token->text[1] == '8' ? CTYPE_UCHAR : CTYPE_USHORT;
    default: return CTYPE_CHAR;
    }
}

static void append_character(Buffer *out, uint32_t code, uint32_t element_size)
{
    if (element_size == 1) {
        encode_utf8(out, code);
    } else if (element_size == 2 && code > UINT16_MAX) {
        buffer_u16(out, (uint16_t)(0xd800 + ((code - 0x10000) >> 10)));
        buffer_u16(out, (uint16_t)(0xdc00 + (code & 0x3ff)));
    } else {
        buffer_append(out, &code, element_size);
    }
}

static const uint8_t *read_numeric_escape(Diagnostics *diagnostics, SourceLoc loc, const uint8_t *at,
                                          uint32_t element_size, Buffer *out)
{
    uint32_t base = *at == 'x' ? 16 : 8;
    const uint8_t *digits = at += base == 16;
    uint64_t value = 0;
    for (; digit_value(*at) < base && (base == 16 || at < digits + 3); at++)
        value = min_u64(value * base + digit_value(*at), (uint64_t)UINT32_MAX + 1);
    if (at == digits)
        report_error(diagnostics, loc, "\\x used with no following hex digits");
    else if (value >> 8 * element_size)
        report_error(diagnostics, loc, "%s escape sequence out of range", base == 16 ? "hex" : "octal");
    buffer_append(out, &value, element_size);
    return at;
}

static const uint8_t *read_escape(Diagnostics *diagnostics, SourceLoc loc, const uint8_t *at, uint32_t element_size,
                                  Buffer *out)
{
    static const char letters[] = "abefnrtvE\\'\"?({[%", meanings[] = "\a\b\033\f\n\r\t\v\033\\'\"?({[%";
    uint32_t code = at[1];
    if (code == 'x' || digit_value(at[1]) < 8)
        return read_numeric_escape(diagnostics, loc, at + 1, element_size, out);
    if (code == 'u' || code == 'U') {
        size_t length = decode_universal_name(at, &code);
        if (length)
            append_character(out, code, element_size);
        else
            report_error(diagnostics, loc, "invalid universal character name");
        return at + max_u64(length, 2);
    }
    const char *found = code ? strchr(letters, (int)code) : NULL;
    if (found)
        code = (uint8_t)meanings[found - letters];
    else
        report_warning(diagnostics, WARNING_UNKNOWN_ESCAPE_SEQUENCE, loc, "unknown escape sequence '\\%c'", code);
    buffer_append(out, &code, element_size);
    return at + 2;
}

void read_string(Diagnostics *diagnostics, const Token *token, uint32_t element_size, Buffer *out)
{
    Bytes spelling = token_spelling(token);
    const uint8_t *at = spelling.at, *end = at + spelling.size - 1;
    while (at < end && *at++ != *end)
        continue;
    while (at < end) {
        if (*at == '\\') {
            at = read_escape(diagnostics, token->loc, at, element_size, out);
        } else if (element_size == 1) {
            const uint8_t *escape = memchr(at, '\\', (size_t)(end - at)), *stop = escape ? escape : end;
            buffer_append(out, at, (size_t)(stop - at));
            at = stop;
        } else {
            uint32_t code;
            at += max_u64(decode_utf8(at, &code), 1);
            append_character(out, code, element_size);
        }
    }
}

Number read_character(Diagnostics *diagnostics, const Token *token, bool char_is_unsigned)
{
    if (token->length == 3 && *token->text == '\'' && (uint8_t)token->text[1] < 0x80)
        return (Number){.kind = CTYPE_INT, .integer = (uint8_t)token->text[1]};
    CTypeKind kind = literal_element_kind(token);
    uint32_t element_size = kind >= CTYPE_INT ? 4 : kind == CTYPE_USHORT ? 2 : 1, value = 0;
    Buffer elements = buffer_make(diagnostics->arena);
    read_string(diagnostics, token, element_size, &elements);
    uint32_t code;
    const uint8_t *first = (const uint8_t *)token->text + 1;
    bool is_multibyte = kind == CTYPE_CHAR && elements.size > 1 &&
                        (*first == '\\' ? (first[1] | 0x20) == 'u' : decode_utf8(first, &code) > 1);
    if (!elements.size || is_multibyte || (kind != CTYPE_CHAR && elements.size > element_size)) {
        report_error(diagnostics, token->loc,
                     elements.size ? "character too large for its literal" : "empty character constant");
        return (Number){.kind = CTYPE_ERROR};
    }
    if (kind != CTYPE_CHAR) {
        memcpy(&value, elements.at, element_size);
        return (Number){.kind = kind, .integer = kind == CTYPE_INT ? (uint64_t)sign_extend(value, 32) : value};
    }
    for (size_t i = 0; i < elements.size; i++)
        value = value << 8 | elements.at[i];
    if (elements.size > 1 && elements.size != sizeof value)
        report_warning(diagnostics, WARNING_MULTICHAR, token->loc, "multi-character character constant");
    uint32_t bits = elements.size == 1 && !char_is_unsigned ? 8 : 32;
    return (Number){.kind = CTYPE_INT, .integer = (uint64_t)sign_extend(value, bits)};
}

void write_quoted(Buffer *out, const char *text)
{
    buffer_u8(out, '"');
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_u8(out, '\\');
        if (*at < ' ')
            buffer_printf(out, "\\%03o", *at);
        else
            buffer_u8(out, *at);
    }
    buffer_u8(out, '"');
}

void report_stray_token(Diagnostics *diagnostics, const Token *token)
{
    const char *quote = token->text + strspn(token->text, "LuU8");
    uint32_t code;
    if (*quote == '"' || *quote == '\'')
        report_error(diagnostics, token->loc, "missing terminating %c character", *quote);
    else if (!decode_utf8((const uint8_t *)token->text, &code))
        report_error(diagnostics, token->loc, "stray byte 0x%02X in program; source files must be UTF-8", code);
    else if (code >= 0x2018 && code <= 0x201f)
        report_error(diagnostics, token->loc, "unexpected character <U+%04X>; use a plain ASCII quotation mark", code);
    else if (code <= ' ' || code >= 0x7f)
        report_error(diagnostics, token->loc, "unexpected character <U+%04X>", code);
    else
        report_error(diagnostics, token->loc, "stray '%c' in program", code);
}
