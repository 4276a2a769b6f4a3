#include "front/cxx/outline/tokens.h"

#include <assert.h>

enum { DEEPEST_ANGLES = 200, USUAL_SOURCE_TOKENS = 1 << 16 };

CxxTokens cxx_tokens_make(Arena *arena)
{
    return cxx_tokens_make_with_room(arena, 1);
}

CxxTokens cxx_tokens_make_with_room(Arena *arena, TokenIndex first)
{
    assert(first);
    CxxTokens tokens = {.arena = arena, .first = first};
    array_reserve(arena, &tokens.list, first + USUAL_SOURCE_TOKENS);
    tokens.list.at[0] = tokens.list.at[first - 1] = (Token){.kind = TOKEN_SEMICOLON};
    tokens.list.count = first;
    return tokens;
}

/* These two go from a token to the end of the list. */
static void match_brackets(CxxTokens *tokens, TokenIndex first)
{
    IndexArray open = {0};
    for (TokenIndex at = first; at < tokens->list.count; at++) {
        tokens->partners.at[at] = 0;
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
static void find_value_parameters(CxxTokens *tokens, TokenIndex first)
{
    for (TokenIndex header = first; header < tokens->list.count; header++) {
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
        array_reserve(tokens->arena, &tokens->partners, tokens->list.count);
        tokens->partners.count = tokens->list.count;
        tokens->partners.at[0] = 0;
        match_brackets(tokens, tokens->first - 1);
        find_value_parameters(tokens, tokens->first);
    }
}

TokenInsertion begin_insertion(CxxTokens *tokens, TokenIndex at)
{
    assert(at < tokens->first && array_last(&tokens->list).kind == TOKEN_END);
    TokenInsertion insertion = {at + 1, tokens->list.count};
    tokens->list.at[at] = (Token){.kind = TOKEN_SEMICOLON};
    tokens->list.count = insertion.first;
    return insertion;
}

TokenIndex end_insertion(CxxTokens *tokens, TokenInsertion insertion, SourceLoc loc)
{
    TokenIndex end = tokens->list.count;
    for (uint32_t i = 1; i < INSERTION_PADDING; i++)
        tokens->list.at[tokens->list.count++] = (Token){.kind = i == 1 ? TOKEN_SEMICOLON : TOKEN_END, .loc = loc};
    assert(tokens->list.count < tokens->first);
    match_brackets(tokens, insertion.first - 1);
    find_value_parameters(tokens, insertion.first);
    tokens->list.count = insertion.saved_count;
    return end;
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

TokenIndex after_group_or_angles(const CxxTokens *tokens, TokenIndex at)
{
    TokenIndex after = kind_at(tokens, at) == TOKEN_LESS ? after_angles(tokens, at) : 0;
    return after ? after : after_group(tokens, at);
}

TokenIndex after_qualified_name(const CxxTokens *tokens, TokenIndex at)
{
    do {
        at += kind_at(tokens, at) == TOKEN_SCOPE;
        at += kind_at(tokens, at) == KEYWORD_TEMPLATE;
        at = after_group(tokens, at);
        if (kind_at(tokens, at) == TOKEN_LESS && after_angles(tokens, at))
            at = after_angles(tokens, at);
    } while (kind_at(tokens, at) == TOKEN_SCOPE && kind_at(tokens, at - 1) != TOKEN_STAR);
    return at;
}

TokenIndex after_member_pointer(const CxxTokens *tokens, TokenIndex at)
{
    bool may_be_qualifier =
        kind_at(tokens, at) == TOKEN_IDENTIFIER && IS_AMONG(kind_at(tokens, at + 1), TOKEN_SCOPE, TOKEN_LESS);
    if (!may_be_qualifier && kind_at(tokens, at) != TOKEN_SCOPE)
        return 0;
    TokenIndex after = after_qualified_name(tokens, at);
    return kind_at(tokens, after - 1) == TOKEN_STAR ? after : 0;
}

TokenIndex find_outside_brackets(const CxxTokens *tokens, TokenIndex at, TokenIndex end, TokenKind kind)
{
    for (; at < end && kind_at(tokens, at) != TOKEN_END; at = after_group(tokens, at)) {
        if (kind_at(tokens, at) == kind)
            return at;
    }
    return 0;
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

TokenIndex after_semicolon(const CxxTokens *tokens, TokenIndex at)
{
    while (!IS_AMONG(kind_at(tokens, at), TOKEN_SEMICOLON, TOKEN_RIGHT_BRACE, TOKEN_END))
        at = after_group(tokens, at);
    return at + (kind_at(tokens, at) == TOKEN_SEMICOLON);
}
