/* The values of numbers, character constants and string literals, for `#if` and for the parser. */
#ifndef HEDDLE_FRONT_LITERAL_H
#define HEDDLE_FRONT_LITERAL_H

#include "base/diagnostic.h"
#include "front/token.h"

typedef struct Number {
    CTypeKind kind; /* CTYPE_ERROR once an error is reported */
    bool is_imaginary;
    union {
        uint64_t integer;
        long double real;
    };
} Number;

Number read_number(Diagnostics *diagnostics, const Token *token);
/* Of type int unless it has a prefix. */
Number read_character(Diagnostics *diagnostics, const Token *token, bool char_is_unsigned);

/* The element type that a literal's prefix asks for: CTYPE_CHAR for none, and CTYPE_UCHAR for u8. */
CTypeKind literal_element_kind(const Token *token);
/* Appends the elements between the quotes. */
void read_string(Diagnostics *diagnostics, const Token *token, uint32_t element_size, Buffer *out);

/* Appends `text` as a string literal. */
void write_quoted(Buffer *out, const char *text);

/* Reports a TOKEN_OTHER. */
void report_stray_token(Diagnostics *diagnostics, const Token *token);

#endif
