/* PTX text to tokens, one at a time. */
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/reader.h"

#include <stdio.h>
#include <stdlib.h>

void ptx_refuse(PtxReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = arena_vprintf(&reader->scratch, format, arguments);
    va_end(arguments);
    module_refuse(reader->module, "line %u of the PTX: %s", reader->token.line, message);
}

void ptx_refuse_token(PtxReader *reader, const char *expected)
{
    if (reader->token.kind == PTX_TOKEN_END)
        ptx_refuse(reader, "expected %s at the end of the text", expected);
    ptx_refuse(reader, "expected %s before '%s'", expected, reader->token.name->text);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool continues_word(char c)
{
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$';
}

/* The text ends with a NUL. */
static const char *skip_space(PtxReader *reader, const char *at)
{
    for (;; at++) {
        if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        if (at[0] == '/' && at[1] == '*') {
            for (at += 2; at[0] != '*' || at[1] != '/'; at++) {
                if (!*at)
                    ptx_refuse(reader, "unterminated comment");
                reader->line += *at == '\n';
            }
            at++;
        } else if (*at == '\n') {
            reader->line++;
        } else if (*at != ' ' && *at != '\t' && *at != '\r') {
            return at;
        }
    }
}

/* Not strtod, which follows the host program's locale. */
static const char *scan_decimal_float(const char *at, PtxToken *token)
{
    char digits[128];
    size_t count = 0;
    long exponent = 0;
    for (bool in_fraction = false; (is_digit(*at) || (*at == '.' && !in_fraction)) && count < 100; at++) {
        if (*at != '.') {
            digits[count++] = *at;
            exponent -= in_fraction;
        }
        in_fraction |= *at == '.';
    }
    char *end = (char *)at;
    if ((*at | 32) == 'e')
        exponent += (int)strtol(at + 1, &end, 10);
    snprintf(digits + count, sizeof digits - count, "e%ld", exponent);
    token->kind = PTX_TOKEN_FLOAT64;
    token->bits = f64_bits(strtod(digits, NULL));
    return end;
}

static const char *scan_number(const char *at, PtxToken *token)
{
    char *end;
    int prefix = at[0] == '0' ? at[1] | 32 : 0;
    token->kind = prefix == 'f' ? PTX_TOKEN_FLOAT32 : prefix == 'd' ? PTX_TOKEN_FLOAT64 : PTX_TOKEN_INTEGER;
    if (prefix == 'f' || prefix == 'd' || prefix == 'b')
        token->bits = strtoull(at + 2, &end, prefix == 'b' ? 2 : 16);
    else
        token->bits = strtoull(at, &end, 0);
    if (token->kind == PTX_TOKEN_INTEGER && (*end == '.' || (*end | 32) == 'e'))
        return scan_decimal_float(at, token);
    return end + (*end == 'U');
}

static const char *scan_string(PtxReader *reader, const char *at, PtxToken *token)
{
    Buffer text = buffer_make(&reader->scratch);
    for (at++; *at != '"'; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        if (!*at || *at == '\n')
            ptx_refuse(reader, "unterminated string");
        uint8_t byte = (uint8_t)*at;
        if (is_escaped && is_digit(at[0]) && is_digit(at[1]) && is_digit(at[2])) {
            byte = (uint8_t)((at[0] & 7) << 6 | (at[1] & 7) << 3 | (at[2] & 7));
            at += 2;
        }
        buffer_u8(&text, byte);
    }
    token->kind = PTX_TOKEN_STRING;
    token->name = intern_string(&reader->names, buffer_string(&text));
    return at + 1;
}

PtxToken ptx_advance(PtxReader *reader)
{
    PtxToken previous = reader->token, *token = &reader->token;
    const char *start = skip_space(reader, reader->next), *at = start;
    *token = (PtxToken){.line = reader->line};
    if (*at == '"') {
        reader->next = scan_string(reader, at, token);
        return previous;
    }
    if (is_digit(*at)) {
        at = scan_number(at, token);
    } else if (continues_word(*at) || *at == '%' || *at == '.') {
        token->kind = *at++ == '.' ? PTX_TOKEN_DOTTED : PTX_TOKEN_WORD;
        while (continues_word(*at) || (at[0] == ':' && at[1] == ':'))
            at += *at == ':' ? 2 : 1;
    } else if (*at > ' ' && *at <= '~') {
        token->kind = PTX_TOKEN_PUNCTUATION;
        at++;
    } else if (*at) {
        ptx_refuse(reader, "unexpected byte 0x%02x; this is not PTX text", (uint8_t)*at);
    }
    token->name = intern(&reader->names, start, (size_t)(at - start));
    reader->next = at;
    return previous;
}

bool ptx_at(const PtxReader *reader, const char *spelling)
{
    const char *text = reader->token.name->text;
    return text[0] == spelling[0] && reader->token.kind != PTX_TOKEN_STRING && strcmp(text, spelling) == 0;
}

bool ptx_accept(PtxReader *reader, const char *spelling)
{
    if (!ptx_at(reader, spelling))
        return false;
    ptx_advance(reader);
    return true;
}

void ptx_expect(PtxReader *reader, const char *spelling)
{
    if (!ptx_accept(reader, spelling))
        ptx_refuse_token(reader, arena_printf(&reader->scratch, "'%s'", spelling));
}

PtxToken ptx_expect_kind(PtxReader *reader, PtxTokenKind kind, const char *expected)
{
    if (reader->token.kind != kind)
        ptx_refuse_token(reader, expected);
    return ptx_advance(reader);
}

uint32_t ptx_expect_count(PtxReader *reader)
{
    if (reader->token.bits > UINT32_MAX)
        ptx_refuse(reader, "the number '%s' is too large", reader->token.name->text);
    return (uint32_t)ptx_expect_kind(reader, PTX_TOKEN_INTEGER, "a number").bits;
}

void ptx_skip_line(PtxReader *reader, uint32_t line)
{
    while (reader->token.line == line && reader->token.kind != PTX_TOKEN_END)
        ptx_advance(reader);
}
