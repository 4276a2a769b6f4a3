#include "front/preprocessor/lexer.h"

#include "base/bits.h"
#include "front/unicode.h"

#include <string.h>

/* ---- Identifiers ---- */

static uint64_t load_word(const uint8_t *text, size_t length)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return length < sizeof word ? word & (((uint64_t)1 << 8 * length) - 1) : word;
}

static uint32_t hash_padded(const uint8_t *text, size_t length)
{
    uint64_t state = hash_mix(0, load_word(text, length));
    for (size_t i = sizeof state; i < length; i += sizeof state)
        state = hash_mix(state, load_word(text + i, length - i));
    return (uint32_t)state;
}

static void grow_table(IdentifierTable *table)
{
    uint32_t capacity = table->capacity ? 4 * table->capacity : 4096;
    IdentifierSlot *slots = arena_zeroed(table->arena, IdentifierSlot, capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].identifier)
            continue;
        uint32_t slot = table->slots[i].identifier->hash & (capacity - 1);
        while (slots[slot].identifier)
            slot = (slot + 1) & (capacity - 1);
        slots[slot] = table->slots[i];
    }
    table->slots = slots;
    table->capacity = capacity;
}

static Identifier *add_identifier(IdentifierTable *table, IdentifierSlot *slot, const uint8_t *text, size_t length)
{
    Identifier *identifier = arena_new(table->arena, Identifier);
    identifier->name = intern(table->names, (const char *)text, length);
    identifier->hash = hash_padded(text, length);
    identifier->kind = TOKEN_IDENTIFIER;
    *slot = (IdentifierSlot){load_word(text, length), identifier};
    array_push(table->arena, &table->all, identifier);
    if (table->all.count > table->capacity / 2)
        grow_table(table);
    return identifier;
}

/* A short name is settled by its slot alone, with no look at the name table. */
static inline Identifier *find_padded(IdentifierTable *table, const uint8_t *text, size_t length)
{
    uint64_t head = load_word(text, length);
    for (uint32_t i = hash_padded(text, length);; i++) {
        IdentifierSlot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->identifier)
            return add_identifier(table, slot, text, length);
        if (slot->head != head)
            continue;
        if (length < sizeof head)
            return slot->identifier;
        const Name *name = slot->identifier->name;
        if (name->length == length && memcmp(name->text, text, length) == 0)
            return slot->identifier;
    }
}

Identifier *find_identifier(IdentifierTable *table, const char *text, size_t length)
{
    uint8_t room[128];
    uint8_t *padded = length + TEXT_PADDING <= sizeof room ? room : arena_allocate(table->arena, length + TEXT_PADDING);
    memcpy(padded, text, length);
    memset(padded + length, 0, TEXT_PADDING);
    if (!table->capacity)
        grow_table(table);
    return find_padded(table, padded, length);
}

Identifier *find_identifier_string(IdentifierTable *table, const char *text)
{
    return find_identifier(table, text, strlen(text));
}

/* ---- Characters and line splices ---- */

enum { IS_WORD = 1, IS_BLANK = 2, IS_OPERATOR = 4, STOPS_SKIPPING = 8 };

static const uint8_t classes[256] = {
    ['0' ... '9'] = IS_WORD,
    ['A' ... 'Z'] = IS_WORD,
    ['a' ... 'z'] = IS_WORD,
    ['_'] = IS_WORD,
    ['$'] = IS_WORD,
    [' '] = IS_BLANK,
    ['\t'] = IS_BLANK,
    ['\r'] = IS_BLANK,
    ['\f'] = IS_BLANK,
    ['\v'] = IS_BLANK,
    ['+'] = IS_OPERATOR,
    ['-'] = IS_OPERATOR,
    ['*'] = IS_OPERATOR,
    ['%'] = IS_OPERATOR,
    ['<'] = IS_OPERATOR,
    ['>'] = IS_OPERATOR,
    ['='] = IS_OPERATOR,
    ['!'] = IS_OPERATOR,
    ['&'] = IS_OPERATOR,
    ['|'] = IS_OPERATOR,
    ['^'] = IS_OPERATOR,
    ['#'] = IS_OPERATOR,
    ['.'] = IS_OPERATOR,
    [':'] = IS_OPERATOR,
    ['/'] = IS_OPERATOR | STOPS_SKIPPING,
    ['"'] = STOPS_SKIPPING,
    ['\''] = STOPS_SKIPPING,
    ['\\'] = STOPS_SKIPPING,
    ['\n'] = STOPS_SKIPPING,
    [0] = STOPS_SKIPPING,
};

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool could_be_in_word(uint8_t c)
{
    return classes[c] & IS_WORD || c >= 0x80 || c == '\\';
}

static bool is_exponent_sign(uint8_t last, uint8_t c)
{
    return (c == '+' || c == '-') && ((last | 0x20) == 'e' || (last | 0x20) == 'p');
}

bool characters_could_join(uint8_t last, uint8_t first)
{
    if (could_be_in_word(last))
        return could_be_in_word(first) || first == '"' || first == '\'' || first == '.' ||
               is_exponent_sign(last, first);
    return (classes[last] & classes[first] & IS_OPERATOR) || (last == '.' && could_be_in_word(first));
}

/* The length of the backslash-newline at `at`, or 0. As in gcc and clang, blanks may lie between the two. */
static size_t splice_length(const uint8_t *at)
{
    if (*at != '\\')
        return 0;
    size_t length = 1;
    while (classes[at[length]] & IS_BLANK)
        length++;
    return at[length] == '\n' ? length + 1 : 0;
}

/* Moves the splice at `at`, and any that it meets, past the characters that could continue the token before it. */
static uint8_t *postpone_splices(uint8_t *at)
{
    uint8_t *out = at;
    size_t count = 0;
    for (;;) {
        size_t length = splice_length(at);
        if (length) {
            at += length;
            count++;
        } else if (characters_could_join(out[-1], *at)) {
            *out++ = *at++;
        } else {
            break;
        }
    }
    if (count == 1 && splice_length(out) == (size_t)(at - out))
        return at;
    memset(out, ' ', (size_t)(at - out));
    for (; count; count--, out += 2) {
        out[0] = '\\';
        *(count == 1 ? at - 1 : out + 1) = '\n';
    }
    return at;
}

static size_t replace_trigraphs(uint8_t *text, size_t size)
{
    static const char spellings[] = "=(/)'<!>-", meanings[] = "#[\\]^{|}~";
    uint8_t *end = text + size, *out = memmem(text, size, "??", 2);
    if (!out)
        return size;
    for (const uint8_t *at = out; at < end;) {
        const char *found = at[0] == '?' && at[1] == '?' && at[2] ? strchr(spellings, at[2]) : NULL;
        *out++ = found ? (uint8_t)meanings[found - spellings] : *at;
        at += found ? 3 : 1;
    }
    memset(out, 0, (size_t)(end - out));
    return (size_t)(out - text);
}

size_t prepare_text(uint8_t *text, size_t size, bool has_trigraphs)
{
    if (!memchr(text, '\n', size)) {
        for (uint8_t *at = text; (at = memchr(at, '\r', size - (size_t)(at - text)));)
            *at = '\n';
    }
    if (has_trigraphs)
        size = replace_trigraphs(text, size);
    uint8_t *end = text + size;
    for (uint8_t *at = text + 1; at < end && (at = memchr(at, '\\', (size_t)(end - at)));)
        at = splice_length(at) ? postpone_splices(at) : at + 1;
    return size;
}

/* ---- Comments ---- */

static const uint8_t *skip_block_comment(Lexer *lexer, const uint8_t *opening)
{
    for (const uint8_t *at = opening + 3; at < lexer->end && (at = memchr(at, '/', (size_t)(lexer->end - at))); at++) {
        if (at[-1] == '*')
            return at + 1;
    }
    report_fatal(lexer->diagnostics, lexer_loc(lexer, opening), "unterminated /* comment");
}

/* The first newline that no backslash hides, or the end. `at` is not the start of the text. */
static const uint8_t *find_line_end(const Lexer *lexer, const uint8_t *at)
{
    for (; (at = memchr(at, '\n', (size_t)(lexer->end - at))); at++) {
        const uint8_t *last = at - 1;
        while (classes[*last] & IS_BLANK)
            last--;
        if (*last != '\\')
            return at;
    }
    return lexer->end;
}

/* Past the comment that the slash at `at` opens; or `at` itself. */
static const uint8_t *skip_comment(Lexer *lexer, const uint8_t *at)
{
    if (at[1] == '*')
        return skip_block_comment(lexer, at);
    return at[1] == '/' && (lexer->has_line_comments || at[2] != '*') ? find_line_end(lexer, at) : at;
}

static const uint8_t *skip_within_line(Lexer *lexer, const uint8_t *at)
{
    for (const uint8_t *before = NULL; at != before;) {
        before = at;
        while (classes[*at] & IS_BLANK)
            at++;
        at = *at == '/' ? skip_comment(lexer, at) : at + splice_length(at);
    }
    return at;
}

/* ---- Tokens ---- */

/* Past the closing quote; or, if the line has none, at its end. */
static const uint8_t *scan_quoted(const Lexer *lexer, const uint8_t *at, bool *is_closed, bool *has_splice)
{
    for (uint8_t quote = *at++; *at != quote; at++) {
        if (!(classes[*at] & STOPS_SKIPPING))
            continue;
        if (*at == '\n' || at == lexer->end) {
            *is_closed = false;
            return at;
        }
        size_t length = splice_length(at);
        *has_splice |= length != 0;
        if (length)
            at += length - 1;
        else if (*at == '\\' && at + 1 < lexer->end)
            at++;
    }
    *is_closed = true;
    return at + 1;
}

static void set_text(Lexer *lexer, Token *token, TokenKind kind, const uint8_t *start, const uint8_t *end,
                     bool is_split)
{
    size_t length = (size_t)(end - start);
    token->kind = kind;
    token->text = (const char *)start;
    if (is_split || length >= LONG_TOKEN) {
        char *copy = arena_allocate(lexer->identifiers->arena, length + 1);
        for (length = 0; start < end;) {
            size_t skipped = splice_length(start);
            if (!skipped)
                copy[length++] = (char)*start++;
            start += skipped;
        }
        copy[length] = '\0';
        token->text = copy;
    }
    token->length = (uint16_t)min_u64(length, LONG_TOKEN);
    lexer->at = end;
}

static void lex_quoted(Lexer *lexer, Token *token, const uint8_t *start, const uint8_t *quote)
{
    bool is_closed, has_splice = false;
    const uint8_t *end = scan_quoted(lexer, quote, &is_closed, &has_splice);
    TokenKind kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    set_text(lexer, token, is_closed ? kind : TOKEN_OTHER, start, end, has_splice);
}

static void lex_number(Lexer *lexer, Token *token, const uint8_t *start)
{
    const uint8_t *at = start + 1;
    while (classes[*at] & IS_WORD || *at == '.' || is_exponent_sign(at[-1], *at) ||
           (*at == '\'' && lexer->has_digit_separators && classes[at[1]] & IS_WORD))
        at++;
    set_text(lexer, token, TOKEN_NUMBER, start, at, false);
}

/* The length of the letter outside ASCII at `at`, as UTF-8 or as a universal character name; or 0. */
static size_t extended_letter(const uint8_t *at, uint32_t *code)
{
    size_t length = *at == '\\' ? decode_universal_name(at, code) : *at >= 0x80 ? decode_utf8(at, code) : 0;
    return length && is_identifier_letter(*code) ? length : 0;
}

/* Spells the identifier in UTF-8, so that each way to write it gives the same name. */
static void lex_extended_identifier(Lexer *lexer, Token *token, const uint8_t *start)
{
    Buffer name = buffer_make(lexer->identifiers->arena);
    const uint8_t *at = start;
    for (;;) {
        uint32_t code = *at;
        size_t length = classes[*at] & IS_WORD ? 1 : extended_letter(at, &code);
        if (!length)
            break;
        encode_utf8(&name, code);
        at += length;
    }
    if (at == start) {
        uint32_t code;
        set_text(lexer, token, TOKEN_OTHER, start, start + max_u64(1, decode_utf8(start, &code)), false);
        return;
    }
    token->kind = TOKEN_IDENTIFIER;
    token->identifier = find_identifier(lexer->identifiers, (const char *)name.at, name.size);
    token->length = (uint16_t)(at - start);
    lexer->at = at;
}

static bool is_encoding_prefix(const Lexer *lexer, const uint8_t *start, size_t length)
{
    if (length == 1)
        return *start == 'L' || (lexer->has_unicode_literals && (*start | 0x20) == 'u');
    return length == 2 && memcmp(start, "u8", 2) == 0 &&
           (start[2] == '"' ? lexer->has_unicode_literals : lexer->has_utf8_characters);
}

/* R"delimiter(text)delimiter", whose token is the ordinary literal with that value. False if it is none. */
static bool lex_raw_string(Lexer *lexer, Token *token, const uint8_t *start, const uint8_t *quote)
{
    enum { LONGEST_DELIMITER = 16 };
    size_t prefix = (size_t)(quote - start) - 1;
    if (quote[-1] != 'R' || (prefix && !is_encoding_prefix(lexer, start, prefix)))
        return false;
    const uint8_t *opening = memchr(quote, '(', min_u64(LONGEST_DELIMITER + 2, (size_t)(lexer->end - quote)));
    if (!opening)
        return false;
    Buffer text = buffer_make(lexer->identifiers->arena);
    const char *closing = arena_printf(text.arena, ")%.*s\"", (int)(opening - quote - 1), quote + 1);
    const uint8_t *end = memmem(opening, (size_t)(lexer->end - opening), closing, strlen(closing));
    if (!end)
        return false;
    buffer_printf(&text, "%.*s\"", (int)prefix, start);
    for (const uint8_t *at = opening + 1; at < end; at++)
        buffer_printf(&text, *at == '"' || *at == '\\' || *at == '\n' ? "\\%03o" : "%c", *at);
    buffer_puts(&text, "\"");
    token->kind = TOKEN_STRING;
    token->length = (uint16_t)min_u64(text.size, LONG_TOKEN);
    token->text = buffer_string(&text);
    lexer->at = end + strlen(closing);
    return true;
}

static inline void lex_word(Lexer *lexer, Token *token, const uint8_t *start)
{
    const uint8_t *at = start + 1;
    while (classes[*at] & IS_WORD)
        at++;
    size_t length = (size_t)(at - start);
    if (*at >= 0x80 || classes[*at] & STOPS_SKIPPING) {
        if ((*at == '"' || *at == '\'') && is_encoding_prefix(lexer, start, length)) {
            lex_quoted(lexer, token, start, at);
            return;
        }
        if (*at == '"' && lexer->has_raw_strings && lex_raw_string(lexer, token, start, at))
            return;
        if (*at >= 0x80 || (*at == '\\' && (at[1] | 0x20) == 'u')) {
            lex_extended_identifier(lexer, token, start);
            return;
        }
    }
    token->kind = TOKEN_IDENTIFIER;
    token->length = (uint16_t)length;
    lexer->at = at;
    token->identifier = find_padded(lexer->identifiers, start, length);
}

typedef struct Punctuator {
    TokenKind kind : 8;
    uint8_t length, flags;
} Punctuator;

/* An operator alone, or followed by `=`. */
static inline Punctuator assigning(const uint8_t *at, uint8_t length, TokenKind alone, TokenKind with_equals)
{
    return at[length] == '=' ? (Punctuator){with_equals, length + 1, 0} : (Punctuator){alone, length, 0};
}

static inline Punctuator scan_operator(const uint8_t *at)
{
    bool is_doubled = at[1] == at[0];
    switch (*at) {
    case '=': return assigning(at, 1, TOKEN_ASSIGN, TOKEN_EQUAL);
    case '!': return assigning(at, 1, TOKEN_BANG, TOKEN_NOT_EQUAL);
    case '*': return assigning(at, 1, TOKEN_STAR, TOKEN_STAR_ASSIGN);
    case '/': return assigning(at, 1, TOKEN_SLASH, TOKEN_SLASH_ASSIGN);
    case '^': return assigning(at, 1, TOKEN_CARET, TOKEN_CARET_ASSIGN);
    case '#': return is_doubled ? (Punctuator){TOKEN_HASH_HASH, 2, 0} : (Punctuator){TOKEN_HASH, 1, 0};
    case '.': return is_doubled && at[2] == '.' ? (Punctuator){TOKEN_ELLIPSIS, 3, 0} : (Punctuator){TOKEN_DOT, 1, 0};
    case '&':
        return is_doubled ? (Punctuator){TOKEN_AND, 2, 0} : assigning(at, 1, TOKEN_AMPERSAND, TOKEN_AMPERSAND_ASSIGN);
    case '|': return is_doubled ? (Punctuator){TOKEN_OR, 2, 0} : assigning(at, 1, TOKEN_BAR, TOKEN_BAR_ASSIGN);
    case '+': return is_doubled ? (Punctuator){TOKEN_PLUS_PLUS, 2, 0} : assigning(at, 1, TOKEN_PLUS, TOKEN_PLUS_ASSIGN);
    case '-':
        if (at[1] == '>')
            return (Punctuator){TOKEN_ARROW, 2, 0};
        return is_doubled ? (Punctuator){TOKEN_MINUS_MINUS, 2, 0} : assigning(at, 1, TOKEN_MINUS, TOKEN_MINUS_ASSIGN);
    case '>':
        return is_doubled ? assigning(at, 2, TOKEN_SHIFT_RIGHT, TOKEN_SHIFT_RIGHT_ASSIGN)
                          : assigning(at, 1, TOKEN_GREATER, TOKEN_GREATER_EQUAL);
    case '<':
        if (at[1] == ':' || at[1] == '%')
            return (Punctuator){at[1] == ':' ? TOKEN_LEFT_BRACKET : TOKEN_LEFT_BRACE, 2, TOKEN_IS_DIGRAPH};
        return is_doubled ? assigning(at, 2, TOKEN_SHIFT_LEFT, TOKEN_SHIFT_LEFT_ASSIGN)
                          : assigning(at, 1, TOKEN_LESS, TOKEN_LESS_EQUAL);
    case '%':
        if (at[1] == ':' && at[2] == '%' && at[3] == ':')
            return (Punctuator){TOKEN_HASH_HASH, 4, TOKEN_IS_DIGRAPH};
        if (at[1] == ':' || at[1] == '>')
            return (Punctuator){at[1] == ':' ? TOKEN_HASH : TOKEN_RIGHT_BRACE, 2, TOKEN_IS_DIGRAPH};
        return assigning(at, 1, TOKEN_PERCENT, TOKEN_PERCENT_ASSIGN);
    default:
        return at[1] == '>' ? (Punctuator){TOKEN_RIGHT_BRACKET, 2, TOKEN_IS_DIGRAPH} : (Punctuator){TOKEN_COLON, 1, 0};
    }
}

static const uint8_t lone_punctuators[256] = {
    ['('] = TOKEN_LEFT_PAREN, [')'] = TOKEN_RIGHT_PAREN, ['['] = TOKEN_LEFT_BRACKET, [']'] = TOKEN_RIGHT_BRACKET,
    ['{'] = TOKEN_LEFT_BRACE, ['}'] = TOKEN_RIGHT_BRACE, [','] = TOKEN_COMMA,        [';'] = TOKEN_SEMICOLON,
    ['~'] = TOKEN_TILDE,      ['?'] = TOKEN_QUESTION,
};

static inline void lex_at(Lexer *lexer, Token *token, const uint8_t *at)
{
    uint8_t c = *at;
    if (lone_punctuators[c]) {
        token->kind = lone_punctuators[c];
        token->length = 1;
        lexer->at = at + 1;
    } else if (is_digit(c) || (c == '.' && is_digit(at[1]))) {
        lex_number(lexer, token, at);
    } else if (c == '$' && lexer->is_assembly) {
        set_text(lexer, token, TOKEN_OTHER, at, at + 1, false);
    } else if (classes[c] & IS_WORD) {
        lex_word(lexer, token, at);
    } else if (classes[c] & IS_OPERATOR) {
        Punctuator punctuator = scan_operator(at);
        token->kind = punctuator.kind;
        token->flags |= punctuator.flags;
        token->length = punctuator.length;
        lexer->at = at + punctuator.length;
    } else if (c == '"' || c == '\'') {
        lex_quoted(lexer, token, at, at);
    } else if (c == '\n' || at == lexer->end) {
        token->kind = lexer->in_directive ? TOKEN_NEWLINE : TOKEN_END;
        token->length = 0;
        lexer->at = at;
    } else {
        lex_extended_identifier(lexer, token, at);
    }
}

void lex(Lexer *lexer, Token *token)
{
    const uint8_t *at = lexer->at;
    uint8_t flags = lexer->flags;
    lexer->flags = 0;
    for (uint8_t class; (class = classes[*at]) & (IS_BLANK | STOPS_SKIPPING);) {
        const uint8_t *next = at + 1;
        if (class & IS_BLANK) {
            while (*next == ' ')
                next++;
        } else if (*at == '\n' && !lexer->in_directive) {
            flags |= TOKEN_STARTS_LINE;
        } else if (*at == '/') {
            if ((next = skip_comment(lexer, at)) == at)
                break;
        } else if (splice_length(at)) {
            at += splice_length(at);
            continue;
        } else if (*at || at == lexer->end) {
            break;
        }
        flags |= TOKEN_AFTER_SPACE;
        at = next;
    }
    token->flags = flags;
    token->loc = lexer_loc(lexer, at);
    lex_at(lexer, token, at);
}

Bytes lex_header_name(Lexer *lexer)
{
    const uint8_t *start = skip_within_line(lexer, lexer->at);
    if (*start != '<' && *start != '"')
        return (Bytes){0};
    for (const uint8_t *at = start + 1; *at && *at != '\n'; at++) {
        if (*at == (*start == '<' ? '>' : '"')) {
            lexer->at = at + 1;
            return (Bytes){start, (size_t)(lexer->at - start)};
        }
    }
    return (Bytes){0};
}

Bytes lex_rest_of_line(Lexer *lexer)
{
    const uint8_t *start = skip_within_line(lexer, lexer->at), *end = lexer->at = find_line_end(lexer, start);
    while (end > start && classes[end[-1]] & IS_BLANK)
        end--;
    return (Bytes){start, (size_t)(end - start)};
}

bool skip_to_directive(Lexer *lexer)
{
    for (const uint8_t *at = lexer->at;;) {
        while (!(classes[*at] & STOPS_SKIPPING))
            at++;
        if (at == lexer->end) {
            lexer->at = at;
            return false;
        }
        if (*at == '\n') {
            at = skip_within_line(lexer, at + 1);
            if (*at == '#' || (at[0] == '%' && at[1] == ':')) {
                lexer->at = at + (*at == '#' ? 1 : 2);
                return true;
            }
        } else if (*at == '"' || *at == '\'') {
            bool is_closed, has_splice = false;
            at = scan_quoted(lexer, at, &is_closed, &has_splice);
        } else {
            const uint8_t *next = *at == '/' ? skip_comment(lexer, at) : at + splice_length(at);
            at = next == at ? at + 1 : next;
        }
    }
}
