/* The words of LLVM's text. */
#include "ir/text/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 256, MAX_ALIGNMENT = 1 << 29 };

_Noreturn void refuse_at(Reader *r, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = arena_vprintf(r->arena, format, arguments);
    va_end(arguments);
    report_error(&r->module->context->diagnostics, loc, "%s", message);
    pool_escape(r->arena->pool, ESCAPE_FATAL_ERROR);
}

void enter_nesting(Reader *r)
{
    if (++r->depth > MAX_NESTING)
        refuse(r, "types or constants are nested more than %d deep", MAX_NESTING);
}

static uint8_t peek(const Reader *r, size_t ahead)
{
    return r->position + ahead < r->text.size ? r->text.at[r->position + ahead] : 0;
}

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(uint8_t c)
{
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '.' || c == '$' || c == '-';
}

static bool skip_space(Reader *r)
{
    if (r->position == 0 && peek(r, 0) == 0xEF && peek(r, 1) == 0xBB && peek(r, 2) == 0xBF)
        r->position = 3;
    bool passed_newline = false, in_comment = false;
    for (; r->position < r->text.size; r->position++) {
        uint8_t c = peek(r, 0);
        bool is_newline = c == '\n' || c == '\r';
        in_comment = c == ';' || (in_comment && !is_newline);
        passed_newline |= is_newline;
        if (!in_comment && !is_newline && c != ' ' && c != '\t')
            break;
    }
    return passed_newline;
}

static const Name *scan_string(Reader *r)
{
    Buffer text = buffer_make(r->arena);
    for (r->position++; peek(r, 0) != '"'; r->position++) {
        uint8_t c = peek(r, 0);
        if (r->position >= r->text.size)
            refuse(r, "unterminated string");
        if (c == '\\' && peek(r, 1) == '\\') {
            r->position++;
        } else if (c == '\\') {
            c = (uint8_t)strtoul((char[]){(char)peek(r, 1), (char)peek(r, 2), 0}, NULL, 16);
            r->position += 2;
        }
        buffer_u8(&text, c);
    }
    r->position++;
    return intern(&r->module->context->names, buffer_string(&text), text.size);
}

static const Name *scan_name(Reader *r, bool is_number)
{
    size_t start = r->position;
    while (is_name_character(peek(r, 0)) || (is_number && peek(r, 0) == '+'))
        r->position++;
    return intern(&r->module->context->names, (const char *)r->text.at + start, r->position - start);
}

static void scan(Reader *r)
{
    Lexeme *next = &r->next;
    next->starts_line = skip_space(r);
    next->loc = r->start + (SourceLoc)min_u64(r->position, r->text.size);
    uint8_t c = peek(r, 0);

    if (r->position >= r->text.size) {
        next->kind = LEXEME_END;
        next->name = intern_string(&r->module->context->names, "end of file");
        next->starts_line = true;
    } else if (c == '%' || c == '@' || c == '!' || c == '#') {
        next->kind = c == '%'   ? LEXEME_LOCAL
                     : c == '@' ? LEXEME_GLOBAL
                     : c == '!' ? LEXEME_METADATA
                                : LEXEME_ATTRIBUTES;
        r->position++;
        next->name = peek(r, 0) == '"' ? scan_string(r) : scan_name(r, false);
    } else if (c == '"' || is_name_character(c)) {
        bool is_number = is_digit(c) || c == '-' || ((c == 'u' || c == 's') && peek(r, 1) == '0' && peek(r, 2) == 'x');
        next->kind = c == '"' ? LEXEME_STRING : is_number ? LEXEME_NUMBER : LEXEME_WORD;
        next->name = c == '"' ? scan_string(r) : scan_name(r, is_number);
        if (peek(r, 0) == ':') {
            next->kind = LEXEME_LABEL;
            r->position++;
        }
    } else {
        next->kind = LEXEME_PUNCTUATION;
        next->name = intern(&r->module->context->names, (const char *)r->text.at + r->position++, 1);
    }
}

Lexeme take_lexeme(Reader *r)
{
    Lexeme taken = r->next;
    scan(r);
    return taken;
}

Lexeme expect_lexeme(Reader *r, LexemeKind kind, const char *description)
{
    if (r->next.kind != kind)
        refuse(r, "expected %s", description);
    return take_lexeme(r);
}

bool at_text(const Reader *r, const char *text)
{
    return (r->next.kind == LEXEME_WORD || r->next.kind == LEXEME_PUNCTUATION) && r->next.name->text[0] == text[0] &&
           strcmp(r->next.name->text, text) == 0;
}

bool accept_text(Reader *r, const char *text)
{
    bool found = at_text(r, text);
    if (found)
        scan(r);
    return found;
}

void expect_text(Reader *r, const char *text)
{
    if (!accept_text(r, text))
        refuse(r, "expected '%s'", text);
}

/* Takes a comma if `word` follows it; with no word, if anything but metadata or an alignment does. */
static bool accept_comma_before(Reader *r, const char *word)
{
    Lexeme comma = r->next;
    size_t position = r->position;
    if (!accept_text(r, ","))
        return false;
    if (word ? accept_text(r, word)
             : r->next.kind != LEXEME_METADATA && !at_text(r, "align") && !at_text(r, "addrspace"))
        return true;
    r->next = comma;
    r->position = position;
    return false;
}

bool accept_comma_and(Reader *r, const char *word)
{
    return accept_comma_before(r, word);
}

bool accept_operand_comma(Reader *r)
{
    return accept_comma_before(r, NULL);
}

int32_t find_one_of(const Reader *r, const char *const *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (words[i] && at_text(r, words[i]))
            return (int32_t)i;
    }
    return -1;
}

int32_t accept_one_of(Reader *r, const char *const *words, uint32_t count)
{
    int32_t found = find_one_of(r, words, count);
    if (found >= 0)
        scan(r);
    return found;
}

uint64_t read_count(Reader *r)
{
    Lexeme number = expect_lexeme(r, LEXEME_NUMBER, "a number");
    char *end;
    errno = 0;
    uint64_t count = strtoull(number.name->text, &end, 10);
    if (*end || errno || number.name->text[0] == '-')
        refuse_at(r, number.loc, "expected a count");
    return count;
}

uint32_t read_alignment(Reader *r)
{
    SourceLoc loc = r->next.loc;
    uint64_t align = read_count(r);
    if (!is_power_of_two(align) || align > MAX_ALIGNMENT)
        refuse_at(r, loc, "an alignment must be a power of two, at most %d", MAX_ALIGNMENT);
    return (uint32_t)align;
}

static int bracket_step(const Reader *r)
{
    const char *text = r->next.name->text;
    if (r->next.kind != LEXEME_PUNCTUATION || !text[0])
        return 0;
    return strchr("([{", text[0]) ? 1 : strchr(")]}", text[0]) ? -1 : 0;
}

void skip_brackets(Reader *r)
{
    int64_t depth = 0;
    do {
        if (r->next.kind == LEXEME_END)
            refuse(r, "unbalanced brackets");
        depth += bracket_step(r);
        scan(r);
    } while (depth > 0);
}

void skip_rest_of_line(Reader *r)
{
    while (!r->next.starts_line && bracket_step(r) >= 0)
        skip_brackets(r);
}
