#include "front/cxx/outline/tokens.h"

enum { DEEPEST_ANGLES = 200 };

CxxTokens cxx_tokens_make(Arena *arena)
{
    CxxTokens tokens = {.arena = arena};
    array_push(arena, &tokens.list, (Token){.kind = TOKEN_SEMICOLON});
    return tokens;
}

static void match_brackets(CxxTokens *tokens)
{
    IndexArray open = {0};
    array_extend_zeroed(tokens->arena, &tokens->partners, tokens->list.count);
    for (TokenIndex at = 0; at < tokens->list.count; at++) {
        TokenKind kind = kind_at(tokens, at);
        if (IS_AMONG(kind, TOKENS_OPENING)) {
            tokens->partners.at[at] = tokens->list.count - 1;
            array_push(tokens->arena, &open, at);
        } else if (IS_AMONG(kind, TOKENS_CLOSING) && open.count) {
            TokenIndex opening = array_pop(&open);
            tokens->partners.at[opening] = at;
            tokens->partners.at[at] = opening;
        }
    }
}

/* In `template <int N>`, so that `N < 3` is later known to be a comparison. */
static void find_value_parameters(CxxTokens *tokens)
{
    for (TokenIndex header = 0; header < tokens->list.count; header++) {
        if (kind_at(tokens, header) != KEYWORD_TEMPLATE || kind_at(tokens, header + 1) != TOKEN_LESS)
            continue;
        TokenIndex at = header + 2;
        for (; !IS_AMONG(kind_at(tokens, at), TOKEN_GREATER, TOKEN_LESS, TOKEN_SEMICOLON, TOKEN_END); at++) {
            bool follows_type = IS_AMONG(kind_at(tokens, at - 1), KEYWORD_INT, KEYWORD_UNSIGNED, KEYWORD_LONG,
                                         KEYWORD_SHORT, KEYWORD_BOOL, TOKEN_IDENTIFIER);
            if (follows_type && kind_at(tokens, at) == TOKEN_IDENTIFIER)
                map_slot(tokens->arena, &tokens->value_parameters, token_at(tokens, at)->identifier->name->id)->number =
                    1;
        }
    }
}

void cxx_tokens_add(CxxTokens *tokens, Token token)
{
    Token *last = &array_last(&tokens->list);
    bool touches = !(token.flags & (TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE));
    if (token.kind == TOKEN_COLON && touches && last->kind == TOKEN_COLON) {
        last->kind = TOKEN_SCOPE;
        last->length = 2;
        return;
    }
    /* `<::` is no digraph. */
    if (token.kind == TOKEN_COLON && touches && last->kind == TOKEN_LEFT_BRACKET && last->flags & TOKEN_IS_DIGRAPH) {
        *last = (Token){.kind = TOKEN_LESS, .length = 1, .loc = last->loc};
        token = (Token){.kind = TOKEN_SCOPE, .length = 2, .loc = token.loc - 1};
    }
    if (token.kind == TOKEN_SHIFT_RIGHT) {
        Token half = {.kind = TOKEN_GREATER, .flags = token.flags | TOKEN_JOINS_NEXT, .length = 1, .loc = token.loc};
        array_push(tokens->arena, &tokens->list, half);
        token = (Token){.kind = TOKEN_GREATER, .length = 1, .loc = token.loc + 1};
    }
    array_push(tokens->arena, &tokens->list, token);
    if (token.kind == TOKEN_END) {
        match_brackets(tokens);
        find_value_parameters(tokens);
    }
}

TokenIndex after_group(const CxxTokens *tokens, TokenIndex at)
{
    if (kind_at(tokens, at) == TOKEN_END)
        return at;
    TokenIndex last = IS_AMONG(kind_at(tokens, at), TOKENS_OPENING) ? tokens->partners.at[at] : at;
    return last + (kind_at(tokens, last) != TOKEN_END);
}

static bool may_open_angles(const CxxTokens *tokens, TokenIndex at)
{
    const Token *before = token_at(tokens, at - 1);
    if (kind_at(tokens, at) != TOKEN_LESS)
        return false;
    if (before->kind != TOKEN_IDENTIFIER)
        return IS_AMONG(before->kind, KEYWORD_TEMPLATE, KEYWORD_CAST);
    return !token_is(before, "value") && !map_get(&tokens->value_parameters, before->identifier->name->id).number;
}

TokenIndex after_angles(const CxxTokens *tokens, TokenIndex at)
{
    uint32_t depth = 1;
    for (at++; depth && depth < DEEPEST_ANGLES; at = after_group(tokens, at)) {
        TokenKind kind = kind_at(tokens, at);
        if (IS_AMONG(kind, TOKENS_CLOSING, TOKEN_SEMICOLON, TOKEN_END))
            return 0;
        depth += may_open_angles(tokens, at) - (kind == TOKEN_GREATER);
    }
    return depth ? 0 : at;
}

/* In `f(a < b, c > d)`, the name after the `>` shows that there are no template arguments. */
static TokenIndex after_likely_angles(const CxxTokens *tokens, TokenIndex at)
{
    TokenIndex after = may_open_angles(tokens, at) ? after_angles(tokens, at) : 0;
    return after && kind_at(tokens, after) != TOKEN_NUMBER ? after : after_group(tokens, at);
}

TokenIndex end_of_element(const CxxTokens *tokens, TokenIndex at, bool is_template_argument)
{
    for (;; at = after_likely_angles(tokens, at)) {
        TokenKind kind = kind_at(tokens, at);
        if (IS_AMONG(kind, TOKENS_CLOSING, TOKEN_COMMA, TOKEN_SEMICOLON, TOKEN_END) ||
            (is_template_argument && kind == TOKEN_GREATER))
            return at;
    }
}
