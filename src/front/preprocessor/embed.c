/* #embed and __has_embed. */
#include "front/preprocessor/preprocessor.h"

#include <string.h>

typedef struct Embedding {
    HeaderName name;
    uint64_t limit;
    TokenArray prefix, suffix, if_empty;
    Token unknown; /* the first parameter that is not supported; or TOKEN_END */
} Embedding;

static bool is_parameter(const Token *token, const char *name)
{
    const char *text = token->identifier->name->text;
    size_t length = strlen(name);
    return strcmp(text, name) == 0 || (strncmp(text, "__", 2) == 0 && strncmp(text + 2, name, length) == 0 &&
                                       strcmp(text + 2 + length, "__") == 0);
}

static bool read_parameter(Preprocessor *pp, Embedding *embedding, const Token *name)
{
    if (is_parameter(name, "limit")) {
        int64_t limit = evaluate_parenthesized(pp);
        if (limit < 0)
            report_error(pp->diagnostics, name->loc, "the limit of #embed is negative");
        embedding->limit = (uint64_t)limit;
        return limit >= 0;
    }
    TokenArray ignored = {0};
    TokenArray *tokens = is_parameter(name, "prefix")     ? &embedding->prefix
                         : is_parameter(name, "suffix")   ? &embedding->suffix
                         : is_parameter(name, "if_empty") ? &embedding->if_empty
                                                          : &ignored;
    if (tokens == &ignored)
        embedding->unknown = *name;
    return read_parenthesized(pp, tokens);
}

static bool read_embedding(Preprocessor *pp, Embedding *embedding, TokenKind end)
{
    *embedding = (Embedding){.name = read_header_name(pp), .limit = UINT64_MAX};
    if (!embedding->name.text)
        return false;
    Token token;
    for (next_token(pp, &token); token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_COLON;) {
        Token name = token;
        next_token(pp, &token);
        if (name.kind == TOKEN_IDENTIFIER && token.kind == TOKEN_LEFT_PAREN) {
            if (!read_parameter(pp, embedding, &name))
                return false;
            next_token(pp, &token);
        } else if (name.kind == TOKEN_IDENTIFIER) {
            embedding->unknown = name;
        }
    }
    if (token.kind != end)
        report_error(pp->diagnostics, token.loc, "expected a parameter of #embed");
    return token.kind == end;
}

static void append_all(Preprocessor *pp, TokenArray *out, const TokenArray *tokens)
{
    for (uint32_t i = 0; i < tokens->count; i++)
        array_push(pp->arena, out, tokens->at[i]);
}

static void append_bytes(Preprocessor *pp, TokenArray *out, Bytes bytes, SourceLoc loc)
{
    Token numbers[UINT8_MAX + 1] = {0};
    array_reserve(pp->arena, out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        Token *number = &numbers[bytes.at[i]];
        if (number->kind != TOKEN_NUMBER) {
            number->loc = loc;
            become_number(pp, number, bytes.at[i]);
        }
        if (i)
            out->at[out->count++] = (Token){.kind = TOKEN_COMMA, .loc = loc};
        out->at[out->count++] = *number;
    }
}

void run_embed(Preprocessor *pp)
{
    Embedding embedding;
    bool is_valid = read_embedding(pp, &embedding, TOKEN_NEWLINE);
    finish_directive(pp, NULL);
    if (!is_valid)
        return;
    if (embedding.unknown.kind != TOKEN_END) {
        report_error(pp->diagnostics, embedding.unknown.loc, "unknown embed parameter '%s'",
                     embedding.unknown.identifier->name->text);
        return;
    }
    Bytes bytes = read_resource(pp, embedding.name, embedding.limit);
    if (!bytes.at)
        report_fatal(pp->diagnostics, embedding.name.loc, "'%s' file not found", embedding.name.text);
    TokenArray tokens = take_token_array(pp);
    append_all(pp, &tokens, bytes.size ? &embedding.prefix : &embedding.if_empty);
    append_bytes(pp, &tokens, bytes, embedding.name.loc);
    if (bytes.size)
        append_all(pp, &tokens, &embedding.suffix);
    push_tokens(pp, tokens);
    pp->carried_flags = TOKEN_STARTS_LINE | TOKEN_AFTER_SPACE;
}

bool compute_has_embed(Preprocessor *pp, Token *token)
{
    enum { NOT_FOUND, FOUND, EMPTY };
    Token opening;
    next_token(pp, &opening);
    if (opening.kind != TOKEN_LEFT_PAREN || !pp->lexer.in_directive)
        report_fatal(pp->diagnostics, token->loc, "'__has_embed' must be used in a directive, with '(' after it");
    Embedding embedding;
    if (!read_embedding(pp, &embedding, TOKEN_RIGHT_PAREN) || embedding.unknown.kind != TOKEN_END)
        return become_number(pp, token, NOT_FOUND);
    Bytes bytes = read_resource(pp, embedding.name, embedding.limit != 0);
    return become_number(pp, token, !bytes.at ? NOT_FOUND : bytes.size ? FOUND : EMPTY);
}
