#include "front/cxx/outline/block.h"

#include <assert.h>

/* ---- Statements ---- */

/* From a statement's start, past the heads of the statements that it is made of. Counts the `if`s among them. */
static TokenIndex after_heads(const CxxTokens *tokens, TokenIndex at, uint32_t *open_ifs)
{
    for (;;) {
        TokenKind kind = kind_at(tokens, at = after_attributes(tokens, at));
        if (kind == TOKEN_PRAGMA_LOOP) {
            while (!IS_AMONG(kind_at(tokens, at++), TOKEN_PRAGMA_END, TOKEN_END))
                continue;
        } else if (IS_AMONG(kind, KEYWORD_FOR, KEYWORD_WHILE, KEYWORD_SWITCH, KEYWORD_IF)) {
            *open_ifs += kind == KEYWORD_IF;
            at = after_group(tokens, at + 1 + (kind_at(tokens, at + 1) == KEYWORD_CONSTEXPR));
        } else {
            return at;
        }
    }
}

TokenIndex after_statement(const CxxTokens *tokens, TokenIndex at)
{
    for (uint32_t open_ifs = 0;; open_ifs--, at++) {
        at = after_heads(tokens, at, &open_ifs);
        at = kind_at(tokens, at) == TOKEN_LEFT_BRACE ? after_group(tokens, at) : after_semicolon(tokens, at);
        if (!open_ifs || kind_at(tokens, at) != KEYWORD_ELSE)
            return at;
    }
}

TokenIndex head_of_lambda(const CxxTokens *tokens, TokenIndex at)
{
    at = after_group(tokens, at);
    while (kind_at(tokens, at = after_attributes(tokens, at)) == KEYWORD_CUDA_SPECIFIER)
        at++;
    return at;
}

TokenIndex body_of_lambda(const CxxTokens *tokens, TokenIndex at)
{
    while (!IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_BRACE, TOKENS_CLOSING, TOKEN_COMMA, TOKEN_SEMICOLON, TOKEN_END))
        at = after_group_or_angles(tokens, at);
    return kind_at(tokens, at) == TOKEN_LEFT_BRACE ? at : 0;
}

/* ---- Declarations ---- */

typedef struct Scan {
    const CxxTokens *tokens;
    TokenIndex use;
    LocalList locals;
} Scan;

typedef enum { IN_STATEMENT, IN_CONDITION, IN_PARAMETERS } Setting;

static void add_local(Scan *scan, LocalKind kind, TokenIndex at)
{
    if (at <= scan->use)
        array_push(scan->tokens->arena, &scan->locals, (Local){kind, at});
}

/* 0 if there is no type among them. */
static TokenIndex after_specifiers(const CxxTokens *tokens, TokenIndex at, LocalKind *declared)
{
    for (bool has_type = false;;) {
        TokenKind kind = kind_at(tokens, at = after_attributes(tokens, at));
        if (kind == KEYWORD_TYPEDEF)
            *declared = LOCAL_TYPE;
        if (IS_AMONG(kind, KEYWORD_DECLTYPE, KEYWORD_TYPEOF) ||
            (IS_AMONG(kind, TOKEN_IDENTIFIER, TOKEN_SCOPE) && !has_type)) {
            at = after_qualified_name(tokens, at + IS_AMONG(kind, KEYWORD_DECLTYPE, KEYWORD_TYPEOF));
            has_type = true;
        } else if (IS_AMONG(kind, KEYWORD_STRUCT, KEYWORD_UNION, KEYWORD_ENUM, KEYWORD_TYPENAME)) {
            at++;
        } else if (IS_AMONG(kind, KEYWORDS_STARTING_DECLARATION, KEYWORD_CUDA_SPECIFIER)) {
            has_type |= IS_AMONG(kind, KEYWORDS_TYPE_SPECIFIER, KEYWORD_AUTO);
            at++;
        } else {
            return has_type ? at : 0;
        }
    }
}

/* Whether a name with this token after it is being declared. `a && f(x)` and `if (a * b)` declare nothing. */
static bool may_follow_declared_name(TokenKind next, bool follows_and, Setting setting)
{
    if (IS_AMONG(next, TOKEN_ASSIGN, TOKEN_LEFT_BRACE))
        return true;
    if (setting == IN_CONDITION)
        return next == TOKEN_COLON;
    return IS_AMONG(next, TOKEN_COMMA, TOKEN_SEMICOLON, TOKEN_LEFT_BRACKET, TOKEN_RIGHT_PAREN, KEYWORD_ATTRIBUTE) ||
           (next == TOKEN_LEFT_PAREN && !follows_and);
}

typedef struct Meanings {
    bool is_type, is_value;
} Meanings;

static bool is_same_name(const CxxTokens *tokens, TokenIndex at, TokenIndex name)
{
    return kind_at(tokens, at) == TOKEN_IDENTIFIER &&
           token_at(tokens, at)->identifier == token_at(tokens, name)->identifier;
}

/* What the namespaces and classes of the source declare by this name, and the templates around it. */
static Meanings meanings_outside(const CxxTokens *tokens, TokenIndex name)
{
    Meanings meanings = {0};
    for (TokenIndex next = tokens->first; kind_at(tokens, next) != TOKEN_END;) {
        Outline outline = outline_declaration(tokens, next);
        for (TokenIndex at = outline.first; at < outline.start && outline.first <= name && name < outline.end; at++)
            meanings.is_type |=
                is_same_name(tokens, at, name) && IS_AMONG(kind_at(tokens, at - 1), KEYWORD_STRUCT, KEYWORD_TYPENAME);
        for (uint32_t i = 0; i < outline.names.count && outline.kind != OUTLINE_USING; i++) {
            if (!is_same_name(tokens, outline.names.at[i], name))
                continue;
            if (outline.kind == OUTLINE_ALIAS || outline.words & WORD_TYPEDEF ||
                outline.names.at[i] == outline.tag_name)
                meanings.is_type = true;
            else
                meanings.is_value = true;
        }
        TokenIndex inner = IS_AMONG(outline.kind, OUTLINE_NAMESPACE, OUTLINE_LINKAGE) ? outline.body : 0;
        bool is_class = outline.tag_body && kind_at(tokens, outline.tag_keyword) != KEYWORD_ENUM;
        next = inner || is_class ? (inner ? inner : outline.tag_body) + 1 : outline.end;
    }
    return meanings;
}

/* Whether the tokens up to `opening` name what `g(*p)(1)` calls, and not the type in `T (*f)(int)`. */
static bool names_callee(const Scan *scan, TokenIndex first, TokenIndex opening)
{
    const CxxTokens *tokens = scan->tokens;
    if (!IS_AMONG(kind_at(tokens, first), TOKEN_IDENTIFIER, TOKEN_SCOPE) ||
        after_qualified_name(tokens, first) != opening)
        return false;
    TokenIndex name = first;
    for (TokenIndex at = first; at < opening; at = after_group_or_angles(tokens, at))
        name = kind_at(tokens, at) == TOKEN_IDENTIFIER ? at : name;
    LocalKind local = is_unqualified_name(tokens, name) ? find_local(tokens, scan->locals, name).kind : LOCAL_NONE;
    if (IS_AMONG(local, LOCAL_VALUE, LOCAL_TYPE))
        return local == LOCAL_VALUE;
    Meanings meanings = meanings_outside(tokens, name);
    return meanings.is_value && !meanings.is_type;
}

static bool opens_function_or_array(const CxxTokens *tokens, TokenIndex at)
{
    return kind_at(tokens, at) == TOKEN_LEFT_PAREN && opens_declarator(tokens, at) &&
           IS_AMONG(kind_at(tokens, after_group(tokens, at)), TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACKET);
}

static TokenIndex after_pointer_operators(const CxxTokens *tokens, TokenIndex at)
{
    for (;;) {
        if (IS_AMONG(kind_at(tokens, at), TOKEN_STAR, TOKEN_AMPERSAND, TOKEN_AND, KEYWORDS_QUALIFIER) ||
            opens_function_or_array(tokens, at))
            at++;
        else if (after_member_pointer(tokens, at))
            at = after_member_pointer(tokens, at);
        else
            return at;
    }
}

static bool scan_declarator(Scan *scan, TokenIndex at, LocalKind kind, Setting setting)
{
    const CxxTokens *tokens = scan->tokens;
    bool follows_auto = kind_at(tokens, at - 1) == KEYWORD_AUTO;
    at = after_pointer_operators(tokens, at);
    if (follows_auto && kind_at(tokens, at) == TOKEN_LEFT_BRACKET) {
        for (at++; kind_at(tokens, at) == TOKEN_IDENTIFIER; at += 1 + (kind_at(tokens, at + 1) == TOKEN_COMMA))
            add_local(scan, kind, at);
        return true;
    }
    bool declares = kind_at(tokens, at) == TOKEN_IDENTIFIER &&
                    may_follow_declared_name(kind_at(tokens, at + 1),
                                             kind_at(tokens, at - 1) == TOKEN_AND && !follows_auto, setting);
    if (declares)
        add_local(scan, kind, at);
    return declares;
}

/* Returns whether it is an alias, or the definition of a class or enumeration. Also notes any other `using`. */
static bool scan_type_declaration(Scan *scan, TokenIndex at)
{
    if (!IS_AMONG(kind_at(scan->tokens, at), KEYWORD_USING, KEYWORD_NAMESPACE, KEYWORD_STRUCT, KEYWORD_UNION,
                  KEYWORD_ENUM))
        return false;
    Outline outline = outline_declaration(scan->tokens, at);
    if (outline.kind != OUTLINE_ALIAS && !outline.tag_body) {
        if (IS_AMONG(outline.kind, OUTLINE_USING, OUTLINE_USING_NAMESPACE, OUTLINE_NAMESPACE_ALIAS))
            add_local(scan, LOCAL_USING, at);
        return false;
    }
    for (uint32_t i = 0; i < outline.names.count; i++) {
        bool is_type = outline.kind == OUTLINE_ALIAS || outline.names.at[i] == outline.tag_name;
        add_local(scan, is_type ? LOCAL_TYPE : LOCAL_VALUE, outline.names.at[i]);
    }
    return true;
}

static void scan_declaration(Scan *scan, TokenIndex at, Setting setting)
{
    if (setting == IN_STATEMENT && scan_type_declaration(scan, at))
        return;
    LocalKind kind = LOCAL_VALUE;
    uint32_t count = scan->locals.count;
    TokenIndex first = at;
    at = after_specifiers(scan->tokens, first, &kind);
    if (at && setting != IN_PARAMETERS && opens_function_or_array(scan->tokens, at) && names_callee(scan, first, at))
        return;
    if (!at || !scan_declarator(scan, at, kind, setting) || setting != IN_STATEMENT)
        return;
    while (kind_at(scan->tokens, at = end_of_element(scan->tokens, at, false)) == TOKEN_COMMA)
        scan_declarator(scan, ++at, kind, setting);
    /* Then it was an element of a list, as in `{a * b, c}`. */
    if (kind_at(scan->tokens, at) != TOKEN_SEMICOLON)
        scan->locals.count = count;
}

static void scan_parameters(Scan *scan, TokenIndex at)
{
    do {
        scan_declaration(scan, ++at, IN_PARAMETERS);
        at = end_of_element(scan->tokens, at, false);
    } while (kind_at(scan->tokens, at) == TOKEN_COMMA);
}

static void scan_head(Scan *scan, TokenIndex opening)
{
    TokenIndex semicolon =
        find_outside_brackets(scan->tokens, opening + 1, scan->tokens->partners.at[opening], TOKEN_SEMICOLON);
    if (semicolon)
        scan_declaration(scan, opening + 1, IN_STATEMENT);
    scan_declaration(scan, (semicolon ? semicolon : opening) + 1, IN_CONDITION);
}

/* What stands between them may be in scope in the statement or body after them. */
static void scan_parentheses(Scan *scan, TokenIndex opening)
{
    const CxxTokens *tokens = scan->tokens;
    TokenIndex before = opening - 1 - (kind_at(tokens, opening - 1) == KEYWORD_CONSTEXPR);
    if (IS_AMONG(kind_at(tokens, before), KEYWORD_FOR, KEYWORD_WHILE, KEYWORD_SWITCH, KEYWORD_IF)) {
        if (after_statement(tokens, before) > scan->use)
            scan_head(scan, opening);
    } else if (IS_AMONG(kind_at(tokens, before), TOKEN_RIGHT_BRACKET, KEYWORD_CUDA_SPECIFIER, KEYWORD_HOST_ONLY)) {
        TokenIndex body = body_of_lambda(tokens, opening);
        if (body && after_group(tokens, body) > scan->use)
            scan_parameters(scan, opening);
    }
}

/* In `[n = 3]`. */
static void scan_captures(Scan *scan, TokenIndex opening)
{
    const CxxTokens *tokens = scan->tokens;
    TokenIndex after = after_group(tokens, opening), body = body_of_lambda(tokens, after);
    if (!body || after > scan->use || after_group(tokens, body) <= scan->use)
        return;
    for (TokenIndex at = opening + 1; at < after - 1; at = after_group(tokens, at)) {
        if (kind_at(tokens, at) == TOKEN_IDENTIFIER && kind_at(tokens, at + 1) == TOKEN_ASSIGN)
            add_local(scan, LOCAL_VALUE, at);
    }
}

static TokenIndex after_labels(const CxxTokens *tokens, TokenIndex at, TokenIndex end)
{
    while (kind_at(tokens, at) == KEYWORD_CASE || kind_at(tokens, at + 1) == TOKEN_COLON) {
        TokenIndex colon = find_outside_brackets(tokens, at + 1, end, TOKEN_COLON);
        if (!colon)
            break;
        at = colon + 1;
    }
    return at;
}

LocalList locals_in_scope(const CxxTokens *tokens, TokenIndex first, TokenIndex use)
{
    assert(kind_at(tokens, use) != TOKEN_END);
    Scan scan = {tokens, use, {0}};
    bool is_in_braces = false;
    for (TokenIndex at = first; at <= use;) {
        TokenKind kind = kind_at(tokens, at);
        if (is_in_braces && IS_AMONG(kind_at(tokens, at - 1), TOKEN_SEMICOLON, TOKEN_LEFT_BRACE, TOKEN_RIGHT_BRACE))
            scan_declaration(&scan, after_labels(tokens, at, use), IN_STATEMENT);
        if (kind == TOKEN_LEFT_PAREN)
            (at == first ? scan_parameters : scan_parentheses)(&scan, at);
        else if (kind == TOKEN_LEFT_BRACKET && kind_at(tokens, at - 1) != TOKEN_IDENTIFIER)
            scan_captures(&scan, at);
        bool is_entered = IS_AMONG(kind, TOKENS_OPENING) && after_group(tokens, at) > use;
        is_in_braces = is_entered ? kind == TOKEN_LEFT_BRACE : is_in_braces;
        at = is_entered ? at + 1 : after_group(tokens, at);
    }
    return scan.locals;
}

Local find_local(const CxxTokens *tokens, LocalList locals, TokenIndex use)
{
    while (locals.count) {
        Local local = array_pop(&locals);
        if (token_at(tokens, local.at)->identifier == token_at(tokens, use)->identifier)
            return local;
    }
    return (Local){0};
}

bool is_unqualified_name(const CxxTokens *tokens, TokenIndex at)
{
    return kind_at(tokens, at) == TOKEN_IDENTIFIER &&
           !IS_AMONG(kind_at(tokens, at - 1), TOKEN_DOT, TOKEN_ARROW, TOKEN_SCOPE);
}
