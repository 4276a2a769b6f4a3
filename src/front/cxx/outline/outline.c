#include "front/cxx/outline/outline.h"

#include "base/bits.h"

Word keyword_bit(const Token *token)
{
    static const struct {
        const char *text;
        Word word;
    } named[] = {{"__host__", WORD_HOST},         {"__device__", WORD_DEVICE},          {"__global__", WORD_GLOBAL},
                 {"__shared__", WORD_SHARED},     {"__constant__", WORD_CONSTANT},      {"__managed__", WORD_MANAGED},
                 {"__noinline__", WORD_NOINLINE}, {"__heddle_property", WORD_PROPERTY}, {"friend", WORD_FRIEND},
                 {"virtual", WORD_VIRTUAL},       {"explicit", WORD_EXPLICIT},          {"mutable", WORD_MUTABLE}};
    switch (token->kind) {
    case KEYWORD_STATIC: return WORD_STATIC;
    case KEYWORD_TYPEDEF: return WORD_TYPEDEF;
    case KEYWORD_EXTERN: return WORD_EXTERN;
    case KEYWORD_INLINE: return WORD_INLINE;
    case KEYWORD_CONSTEXPR: return WORD_CONSTEXPR;
    case KEYWORD_CUDA_SPECIFIER:
    case KEYWORD_MEMBER_SPECIFIER:
        for (size_t i = 0; i < COUNT_OF(named); i++) {
            if (token_is(token, named[i].text))
                return named[i].word;
        }
        return 0;
    default: return 0;
    }
}

TokenIndex after_attributes(const CxxTokens *tokens, TokenIndex at)
{
    for (;;) {
        TokenKind kind = kind_at(tokens, at);
        if (IS_AMONG(kind, KEYWORD_ATTRIBUTE, KEYWORD_ALIGNAS, KEYWORD_LAUNCH_BOUNDS))
            at = after_group(tokens, at + 1);
        else if (kind == TOKEN_LEFT_BRACKET && kind_at(tokens, at + 1) == TOKEN_LEFT_BRACKET)
            at = after_group(tokens, at);
        else
            return at;
    }
}

TokenIndex after_operator_name(const CxxTokens *tokens, TokenIndex at)
{
    at = after_group(tokens, at + 1);
    while (!IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_PAREN, TOKEN_SEMICOLON, TOKEN_END))
        at = after_group(tokens, at);
    return at;
}

typedef struct QualifiedName {
    TokenIndex last, end;
    bool is_qualified, is_destructor;
} QualifiedName;

static QualifiedName scan_name(const CxxTokens *tokens, TokenIndex at)
{
    QualifiedName name = {0};
    for (;; name.is_qualified = true) {
        at += kind_at(tokens, at) == TOKEN_SCOPE;
        at += kind_at(tokens, at) == KEYWORD_TEMPLATE;
        name.is_destructor = kind_at(tokens, at) == TOKEN_TILDE;
        name.last = at += name.is_destructor;
        if (kind_at(tokens, at) == KEYWORD_OPERATOR) {
            name.end = after_operator_name(tokens, at);
            return name;
        }
        at = after_group(tokens, at);
        if (kind_at(tokens, at) == TOKEN_LESS && after_angles(tokens, at))
            at = after_angles(tokens, at);
        name.end = at;
        if (kind_at(tokens, at) != TOKEN_SCOPE)
            return name;
    }
}

static void add_name(const CxxTokens *tokens, Outline *outline, TokenIndex name)
{
    if (IS_AMONG(kind_at(tokens, name), TOKEN_IDENTIFIER, KEYWORD_OPERATOR))
        array_push(tokens->arena, &outline->names, name);
}

static void add_enumerators(const CxxTokens *tokens, Outline *outline)
{
    for (TokenIndex at = outline->tag_body; IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_BRACE, TOKEN_COMMA);) {
        add_name(tokens, outline, ++at);
        /* A `<` in a value is a comparison more often than not, and a name too many does no harm. */
        while (!IS_AMONG(kind_at(tokens, at), TOKEN_COMMA, TOKEN_RIGHT_BRACE, TOKEN_END))
            at = after_group(tokens, at);
    }
}

/* From `class` or its kin, to past its name, or past its body if it has one. */
static TokenIndex scan_tag(const CxxTokens *tokens, Outline *outline, TokenIndex keyword)
{
    bool is_enum = kind_at(tokens, keyword) == KEYWORD_ENUM;
    bool is_scoped = is_enum && kind_at(tokens, keyword + 1) == KEYWORD_STRUCT;
    TokenIndex at = after_attributes(tokens, keyword + 1 + is_scoped);
    QualifiedName name = {.end = at};
    if (IS_AMONG(kind_at(tokens, at), TOKEN_IDENTIFIER, TOKEN_SCOPE))
        name = scan_name(tokens, at);
    at = name.end + token_is(token_at(tokens, name.end), "final");
    if (kind_at(tokens, at) == TOKEN_COLON) {
        while (!IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_BRACE, TOKEN_SEMICOLON, TOKEN_END))
            at = after_group(tokens, at);
    }
    if (kind_at(tokens, at) != TOKEN_LEFT_BRACE && (kind_at(tokens, at) != TOKEN_SEMICOLON || !name.last))
        return name.end;
    outline->tag_keyword = keyword;
    outline->tag_name = name.last;
    outline->is_qualified = name.is_qualified;
    if (name.last)
        add_name(tokens, outline, name.last);
    if (kind_at(tokens, at) == TOKEN_SEMICOLON)
        return at;
    outline->tag_body = at;
    if (is_enum && !is_scoped)
        add_enumerators(tokens, outline);
    return after_group(tokens, at);
}

bool opens_declarator(const CxxTokens *tokens, TokenIndex at)
{
    return IS_AMONG(kind_at(tokens, at + 1), TOKEN_STAR, TOKEN_AMPERSAND, TOKEN_AND) ||
           after_member_pointer(tokens, at + 1);
}

/* From the `:` of a constructor to the `{` of its body. */
static TokenIndex after_initializers(const CxxTokens *tokens, TokenIndex at)
{
    for (; !IS_AMONG(kind_at(tokens, at), TOKEN_SEMICOLON, TOKEN_END); at = after_group(tokens, at)) {
        bool follows_name = IS_AMONG(kind_at(tokens, at - 1), TOKEN_IDENTIFIER, TOKEN_GREATER);
        if (kind_at(tokens, at) == TOKEN_LEFT_BRACE && !follows_name)
            break;
    }
    return at;
}

/* From the `(` of a function's parameters, to its end or to a `,`. */
static TokenIndex scan_function(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    while (
        !IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_BRACE, TOKEN_SEMICOLON, TOKEN_COMMA, TOKEN_RIGHT_BRACE, TOKEN_END)) {
        outline->words |= keyword_bit(token_at(tokens, at)) & (WORDS_ON_DEVICE | WORD_HOST);
        if (kind_at(tokens, at) == TOKEN_COLON)
            at = after_initializers(tokens, outline->initializers = at);
        else if (kind_at(tokens, at) == TOKEN_IDENTIFIER)
            at = scan_name(tokens, at).end;
        else
            at = after_group(tokens, at);
    }
    if (kind_at(tokens, at) != TOKEN_LEFT_BRACE)
        return at;
    outline->body = at;
    for (at = after_group(tokens, at); token_is(token_at(tokens, at), "catch");)
        at = after_group(tokens, after_group(tokens, at + 1));
    return at;
}

bool starts_only_values(TokenKind kind)
{
    return IS_AMONG(kind, TOKENS_SPELLED, TOKEN_MINUS, TOKEN_PLUS, TOKEN_TILDE, TOKEN_BANG, TOKEN_LEFT_PAREN) ||
           IS_AMONG(kind, KEYWORD_SIZEOF, KEYWORD_CAST, KEYWORD_TRUE, KEYWORD_FALSE, KEYWORD_NULLPTR);
}

/* Whether `const T name(` declares a constant by value, which a function seldom returns. */
static bool is_plain_constant(const CxxTokens *tokens, const Outline *outline)
{
    bool is_constant = outline->words & WORD_CONSTEXPR;
    for (TokenIndex at = outline->start; at < outline->name_start; at++)
        is_constant |= kind_at(tokens, at) == KEYWORD_CONST;
    return is_constant && !outline->header && kind_at(tokens, outline->name) == TOKEN_IDENTIFIER &&
           IS_AMONG(kind_at(tokens, outline->name_start - 1), KEYWORDS_TYPE_SPECIFIER, KEYWORD_AUTO, TOKEN_IDENTIFIER);
}

/* From a `(`. Only names' meanings could settle `const int area(width * height);`, so that is a guess. */
static bool opens_initializer(const CxxTokens *tokens, const Outline *outline, TokenIndex at)
{
    TokenKind first = kind_at(tokens, at + 1), second = kind_at(tokens, at + 2);
    if (starts_only_values(first))
        return true;
    bool may_be_value = first == TOKEN_IDENTIFIER && !token_is_word(token_at(tokens, at + 2)) &&
                        !IS_AMONG(second, TOKEN_SCOPE, TOKEN_LESS, TOKEN_AMPERSAND, TOKEN_AND);
    return may_be_value && IS_AMONG(kind_at(tokens, after_group(tokens, at)), TOKEN_SEMICOLON, TOKEN_COMMA) &&
           is_plain_constant(tokens, outline);
}

/* A name after the type. The `(` after it starts parameters, unless it plainly starts an initializer. */
static TokenIndex scan_declared_name(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    QualifiedName name = scan_name(tokens, at);
    bool is_first = !outline->name;
    add_name(tokens, outline, name.last);
    if (is_first) {
        outline->name = name.last;
        outline->name_start = at;
        outline->is_qualified = name.is_qualified;
        outline->is_destructor = name.is_destructor;
    }
    at = after_attributes(tokens, name.end);
    /* `T (max)(T a)` */
    if (kind_at(tokens, at) == TOKEN_RIGHT_PAREN && tokens->partners.at[at] + 2 == at)
        at++;
    if (kind_at(tokens, at) != TOKEN_LEFT_PAREN || opens_initializer(tokens, outline, at) ||
        outline->words & WORD_TYPEDEF)
        return at;
    if (is_first) {
        outline->kind = OUTLINE_FUNCTION;
        outline->parameters = at;
    }
    return scan_function(tokens, outline, at);
}

/* Before the type is known, a name is the type, unless it is a constructor's or its kin's. */
static bool starts_declared_name(const CxxTokens *tokens, const Outline *outline, TokenIndex at)
{
    if (outline->has_type)
        return true;
    QualifiedName name = scan_name(tokens, at);
    if (kind_at(tokens, name.last) == KEYWORD_OPERATOR || name.is_destructor)
        return true;
    if (kind_at(tokens, name.end) != TOKEN_LEFT_PAREN || opens_declarator(tokens, name.end))
        return false;
    return kind_at(tokens, after_group(tokens, name.end)) != TOKEN_LEFT_PAREN;
}

static TokenIndex scan_declarators(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    for (bool has_name = false; !outline->body;) {
        TokenKind kind = kind_at(tokens, at = after_attributes(tokens, at));
        outline->words |= keyword_bit(token_at(tokens, at));
        if (IS_AMONG(kind, TOKEN_SEMICOLON, TOKEN_RIGHT_BRACE, TOKEN_END))
            return at + (kind == TOKEN_SEMICOLON);
        if (IS_AMONG(kind, KEYWORD_STRUCT, KEYWORD_UNION, KEYWORD_ENUM)) {
            at = scan_tag(tokens, outline, at);
            outline->has_type = true;
        } else if (outline->has_type && after_member_pointer(tokens, at)) {
            at = after_member_pointer(tokens, at);
        } else if (IS_AMONG(kind, TOKEN_IDENTIFIER, TOKEN_SCOPE, TOKEN_TILDE, KEYWORD_OPERATOR) && !has_name) {
            has_name = starts_declared_name(tokens, outline, at);
            outline->has_type |= !has_name;
            at = has_name ? scan_declared_name(tokens, outline, at) : scan_name(tokens, at).end;
        } else if (IS_AMONG(kind, KEYWORD_DECLTYPE, KEYWORD_TYPEOF)) {
            at = after_group(tokens, at + 1);
            outline->has_type = true;
        } else if (IS_AMONG(kind, TOKEN_ASSIGN, TOKEN_COLON)) {
            at = end_of_element(tokens, at, false);
        } else {
            outline->has_type |= IS_AMONG(kind, KEYWORDS_TYPE_SPECIFIER, KEYWORD_AUTO);
            has_name &= kind != TOKEN_COMMA;
            at = kind == TOKEN_LEFT_PAREN && !has_name ? at + 1 : after_group(tokens, at);
        }
    }
    return at;
}

static TokenIndex scan_namespace(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    at = after_attributes(tokens, at + 1);
    outline->name = kind_at(tokens, at) == TOKEN_IDENTIFIER ? at : 0;
    while (!IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_BRACE, TOKEN_ASSIGN, TOKEN_SEMICOLON, TOKEN_END))
        at = after_group(tokens, at);
    if (kind_at(tokens, at) == TOKEN_LEFT_BRACE) {
        outline->kind = OUTLINE_NAMESPACE;
        return outline->body = at;
    }
    outline->kind = OUTLINE_NAMESPACE_ALIAS;
    add_name(tokens, outline, outline->name);
    return after_semicolon(tokens, at);
}

static TokenIndex scan_using(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    outline->name_start = at + 1 + IS_AMONG(kind_at(tokens, at + 1), KEYWORD_NAMESPACE, KEYWORD_TYPENAME);
    if (kind_at(tokens, at + 1) == KEYWORD_NAMESPACE) {
        outline->kind = OUTLINE_USING_NAMESPACE;
        outline->name = outline->name_start;
    } else {
        QualifiedName name = scan_name(tokens, outline->name_start);
        outline->kind =
            kind_at(tokens, after_attributes(tokens, name.end)) == TOKEN_ASSIGN ? OUTLINE_ALIAS : OUTLINE_USING;
        add_name(tokens, outline, outline->name = name.last);
    }
    return after_semicolon(tokens, at);
}

static TokenIndex scan_prefix(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    for (;;) {
        TokenKind kind = kind_at(tokens, at), next = kind_at(tokens, at + 1);
        if (kind == KEYWORD_EXTERN && next == TOKEN_STRING) {
            outline->words |= token_at(tokens, at + 1)->length == sizeof "\"C\"" - 1 ? WORD_C_LINKAGE : 0;
            outline->words |= WORD_EXTERN;
            at += 2;
        } else if (kind == KEYWORD_TEMPLATE && next == TOKEN_LESS && after_angles(tokens, at + 1)) {
            outline->header = outline->header ? outline->header : at;
            outline->header_count++;
            outline->is_specialization = kind_at(tokens, at + 2) == TOKEN_GREATER;
            at = after_angles(tokens, at + 1);
        } else if (kind == KEYWORD_TEMPLATE || kind == KEYWORD_EXTENSION ||
                   (kind == KEYWORD_EXTERN && next == KEYWORD_TEMPLATE) ||
                   (kind == KEYWORD_INLINE && next == KEYWORD_NAMESPACE)) {
            outline->is_instantiation |= kind == KEYWORD_TEMPLATE;
            outline->words |= keyword_bit(token_at(tokens, at++));
        } else {
            return at;
        }
    }
}

static TokenIndex scan_rest(const CxxTokens *tokens, Outline *outline, TokenIndex at)
{
    switch (kind_at(tokens, at)) {
    case TOKEN_END: return at;
    case TOKEN_SEMICOLON:
    case TOKENS_CLOSING: return at + 1;
    case KEYWORD_ACCESS: outline->kind = OUTLINE_ACCESS; return at + 2;
    case KEYWORD_NAMESPACE: return scan_namespace(tokens, outline, at);
    case KEYWORD_USING: return scan_using(tokens, outline, at);
    case KEYWORD_STATIC_ASSERT: outline->kind = OUTLINE_STATIC_ASSERT; return after_semicolon(tokens, at);
    case KEYWORD_ASM: return after_semicolon(tokens, at);
    case TOKEN_LEFT_BRACE: outline->kind = OUTLINE_LINKAGE; return outline->body = at;
    case TOKEN_PRAGMA_LOOP:
        while (!IS_AMONG(kind_at(tokens, at), TOKEN_PRAGMA_END, TOKEN_END))
            at++;
        return after_group(tokens, at);
    default: outline->kind = OUTLINE_OTHER; return scan_declarators(tokens, outline, at);
    }
}

Outline outline_declaration(const CxxTokens *tokens, TokenIndex first)
{
    Outline outline = {.first = first};
    outline.start = scan_prefix(tokens, &outline, first);
    outline.end = scan_rest(tokens, &outline, outline.start);
    return outline;
}
