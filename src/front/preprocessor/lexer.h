/* Text to preprocessing tokens. */
#ifndef HEDDLE_FRONT_PREPROCESSOR_LEXER_H
#define HEDDLE_FRONT_PREPROCESSOR_LEXER_H

#include "base/context.h"
#include "front/token.h"

/* Text must be followed by this many zero bytes, so that it can be read a word at a time. */
enum { TEXT_PADDING = 8 };

typedef struct IdentifierSlot {
    uint64_t head; /* the first eight bytes, padded with zeros */
    Identifier *identifier;
} IdentifierSlot;

typedef struct IdentifierTable {
    Arena *arena;
    NameTable *names;
    IdentifierSlot *slots;
    uint32_t capacity;
    Array(Identifier *) all;
} IdentifierTable;

Identifier *find_identifier(IdentifierTable *table, const char *text, size_t length);
Identifier *find_identifier_string(IdentifierTable *table, const char *text);

typedef struct Lexer {
    const uint8_t *at, *start, *end;
    SourceLoc start_loc;
    uint8_t flags;     /* for the next token */
    bool in_directive; /* the end of the line then reads as TOKEN_NEWLINE, again and again */
    bool has_digit_separators, has_line_comments, has_unicode_literals, has_utf8_characters, has_raw_strings;
    bool is_assembly; /* `$` then marks an immediate, and starts no name */
    IdentifierTable *identifiers;
    Diagnostics *diagnostics;
} Lexer;

/* Rewrites text in place so that no backslash-newline splits a token other than a string or character literal,
 * and replaces trigraphs if asked. Line numbers are kept. Returns the new size. */
size_t prepare_text(uint8_t *text, size_t size, bool has_trigraphs);

void lex(Lexer *lexer, Token *token);
/* If `<name>` or `"name"` comes next, consumes it and returns it with its delimiters. Else `at` is null. */
Bytes lex_header_name(Lexer *lexer);
/* Consumes and returns what is left of the line, as it is written. */
Bytes lex_rest_of_line(Lexer *lexer);
/* Passes over text that a conditional excludes, to just past the next `#` that starts a line. False at the end. */
bool skip_to_directive(Lexer *lexer);

static inline SourceLoc lexer_loc(const Lexer *lexer, const uint8_t *at)
{
    return lexer->start_loc + (SourceLoc)(at - lexer->start);
}

/* Whether two tokens, spelled with these characters where they meet, could read as one. */
bool characters_could_join(uint8_t last, uint8_t first);

#endif
