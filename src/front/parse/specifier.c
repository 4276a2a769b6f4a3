/* Declaration specifiers and type names. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"

/* The type specifiers seen so far. */
typedef struct TypeWords {
    const CType *type; /* from the one word or construct that names a type by itself */
    TokenKind sign;
    uint32_t longs;
    bool is_short, is_complex, is_basic, is_inferred;
} TypeWords;

static bool is_typedef_name(const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER && look_up(token->identifier) &&
           look_up(token->identifier)->kind == DECL_TYPEDEF;
}

bool starts_type_name(const Token *token)
{
    return IS_AMONG(token->kind, KEYWORDS_STARTING_TYPE_NAME) || is_typedef_name(token);
}

/* An undeclared name where only a type would make sense. */
static bool at_unknown_type(Parser *parser, SpecifierContext context)
{
    if (!at(parser, TOKEN_IDENTIFIER) || look_up(parser->token.identifier))
        return false;
    const Token *next = peek(parser);
    if (next->kind == TOKEN_IDENTIFIER || next->kind == TOKEN_STAR)
        return !(next->flags & TOKEN_STARTS_LINE) || !parser->function.decl;
    return context == IN_TYPE_NAME ||
           (IS_AMONG(next->kind, KEYWORDS_TYPE_SPECIFIER, KEYWORD_CONST, KEYWORD_VOLATILE, KEYWORD_RESTRICT) &&
            !parser->function.decl);
}

bool starts_declaration(Parser *parser)
{
    if (parser->cxx)
        return cxx_starts_declaration(parser);
    if (at(parser, TOKEN_IDENTIFIER))
        return is_typedef_name(&parser->token) ? peek(parser)->kind != TOKEN_COLON
                                               : at_unknown_type(parser, IN_DECLARATION);
    return IS_AMONG(parser->token.kind, KEYWORDS_STARTING_DECLARATION);
}

unsigned qualifier_of(TokenKind kind)
{
    switch (kind) {
    case KEYWORD_CONST: return QUALIFIER_CONST;
    case KEYWORD_VOLATILE: return QUALIFIER_VOLATILE;
    case KEYWORD_RESTRICT: return QUALIFIER_RESTRICT;
    case KEYWORD_ATOMIC: return QUALIFIER_ATOMIC;
    default: return 0;
    }
}

static const CType *parse_typeof(Parser *parser)
{
    bool keeps_qualifiers = at(parser, KEYWORD_TYPEOF);
    advance(parser);
    SourceLoc opening = parser->token.loc;
    expect(parser, TOKEN_LEFT_PAREN);
    const CType *type;
    if (starts_type_name(&parser->token)) {
        type = parse_type_name(parser);
    } else {
        parser->unevaluated++;
        Expr *operand = parse_expression(parser);
        parser->unevaluated--;
        type = operand->type;
        if (operand->kind == EXPR_MEMBER && operand->member->is_bit_field)
            error_at(parser, operand->loc, "invalid application of 'typeof' to a bit-field");
        if (type->is_variably_modified && operand->kind != EXPR_DECL)
            array_push(&parser->scratch, &parser->pending_lengths, operand);
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    return keeps_qualifiers ? type : ctype_unqualified(parser->types, type);
}

static const CType *make_atomic(Parser *parser, const CType *type, SourceLoc loc)
{
    if (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION) {
        error_at(parser, loc, "_Atomic cannot be applied to type %s", quoted(parser, type));
        return type;
    }
    return ctype_qualified(parser->types, type, QUALIFIER_ATOMIC);
}

static const CType *parse_atomic_specifier(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    advance(parser);
    advance(parser);
    const CType *type = parse_type_name(parser);
    if (type->qualifiers)
        error_at(parser, loc, "_Atomic cannot be applied to qualified type %s", quoted(parser, type));
    expect(parser, TOKEN_RIGHT_PAREN);
    return make_atomic(parser, type, loc);
}

static bool has_type(const TypeWords *words)
{
    return words->type || words->sign || words->longs || words->is_short || words->is_complex || words->is_inferred;
}

static const CType *parse_named_type(Parser *parser, const TypeWords *words, SpecifierContext context)
{
    Token name = parser->token;
    if (has_type(words))
        return NULL;
    if (is_typedef_name(&name)) {
        Decl *decl = look_up(name.identifier);
        decl->is_mentioned = true;
        note_decl_use(parser, decl, name.loc, ACTION_READS);
        if (decl->attributes & CATTR_DEPRECATED)
            warn_at(parser, WARNING_DEPRECATED_DECLARATIONS, name.loc, "'%s' is deprecated", decl->name->text);
        advance(parser);
        return decl->type;
    }
    if (!at_unknown_type(parser, context))
        return NULL;
    report_unknown_type(parser, name.identifier, name.loc);
    advance(parser);
    return look_up_tag(name.identifier) ? look_up_tag(name.identifier)->type : basic_type(parser, CTYPE_ERROR);
}

/* A specifier that names a type by itself; or null. */
static const CType *parse_whole_type(Parser *parser, const TypeWords *words, SpecifierContext context)
{
    static const CTypeKind kinds[] = {
        [KEYWORD_VOID] = CTYPE_VOID,    [KEYWORD_BOOL] = CTYPE_BOOL,       [KEYWORD_CHAR] = CTYPE_CHAR,
        [KEYWORD_INT] = CTYPE_INT,      [KEYWORD_INT128] = CTYPE_INT128,   [KEYWORD_BF16] = CTYPE_BF16,
        [KEYWORD_FP16] = CTYPE_FP16,    [KEYWORD_FLOAT16] = CTYPE_FLOAT16, [KEYWORD_FLOAT] = CTYPE_FLOAT,
        [KEYWORD_DOUBLE] = CTYPE_DOUBLE};
    Token token = parser->token;
    if (parser->cxx && !IS_AMONG(token.kind, KEYWORDS_BASIC_TYPE, KEYWORD_UNSUPPORTED_TYPE))
        return cxx_parse_type_specifier(parser, has_type(words));
    switch (token.kind) {
    case KEYWORDS_BASIC_TYPE: advance(parser); return basic_type(parser, kinds[token.kind]);
    case TOKEN_IDENTIFIER: return parse_named_type(parser, words, context);
    case KEYWORD_STRUCT:
    case KEYWORD_UNION: return parse_record(parser);
    case KEYWORD_ENUM: return parse_enum(parser);
    case KEYWORD_TYPEOF:
    case KEYWORD_TYPEOF_UNQUAL: return parse_typeof(parser);
    case KEYWORD_ATOMIC: return peek(parser)->kind == TOKEN_LEFT_PAREN ? parse_atomic_specifier(parser) : NULL;
    case KEYWORD_UNSUPPORTED_TYPE:
        error_at(parser, token.loc, "the type '%s' is not supported", token.identifier->name->text);
        advance(parser);
        if (token_is(&token, "_BitInt") && at(parser, TOKEN_LEFT_PAREN))
            skip_balanced(parser);
        return basic_type(parser, CTYPE_ERROR);
    default: return NULL;
    }
}

static void add_storage_word(Parser *parser, Specifiers *specifiers, SpecifierContext context)
{
    TokenKind kind = parser->token.kind;
    const char *word = parser->token.identifier->name->text;
    if (token_is(&parser->token, "_Thread_local") || kind == KEYWORD_NORETURN)
        note_later_feature(parser, STANDARD_C11, parser->token.loc, word);
    if (context == IN_TYPE_NAME || (context == IN_PARAMETER && kind != KEYWORD_REGISTER))
        error_at(parser, parser->token.loc, "'%s' is not allowed here", word);
    else if (kind == KEYWORD_THREAD_LOCAL)
        specifiers->is_thread_local = true;
    else if (kind == KEYWORD_CONSTEXPR)
        specifiers->is_constexpr = true;
    else if (kind == KEYWORD_INLINE)
        specifiers->is_inline = true;
    else if (kind == KEYWORD_NORETURN)
        specifiers->is_noreturn = true;
    else if (specifiers->storage && specifiers->storage != kind && specifiers->storage != KEYWORD_AUTO &&
             kind != KEYWORD_AUTO)
        error_at(parser, parser->token.loc, "cannot combine '%s' with the previous storage class", word);
    else if (!specifiers->storage || kind != KEYWORD_AUTO)
        specifiers->storage = kind;
}

/* Any other specifier. False if there is none. */
static bool parse_modifier(Parser *parser, Specifiers *specifiers, TypeWords *words, SpecifierContext context)
{
    TokenKind kind = parser->token.kind;
    switch (kind) {
    case KEYWORD_SHORT: words->is_short = true; break;
    case KEYWORD_LONG:
        if (++words->longs == 2 && parser->standard < STANDARD_C99)
            note_extension(parser, WARNING_LONG_LONG, parser->token.loc, "'long long'");
        break;
    case KEYWORD_SIGNED:
    case KEYWORD_UNSIGNED:
        if (words->sign && words->sign != kind)
            error_at(parser, parser->token.loc, "cannot combine 'signed' and 'unsigned'");
        words->sign = kind;
        break;
    case KEYWORD_COMPLEX:
        note_later_feature(parser, STANDARD_C99, parser->token.loc, "'_Complex'");
        words->is_complex = true;
        break;
    case KEYWORD_AUTO_TYPE:
        note_extension(parser, WARNING_GNU_AUTO_TYPE, parser->token.loc, "'__auto_type'");
        words->is_inferred = true;
        break;
    case KEYWORDS_QUALIFIER: specifiers->qualifiers |= qualifier_of(kind); break;
    case KEYWORD_EXTENSION: break;
    case KEYWORDS_STORAGE:
        specifiers->has_auto |= kind == KEYWORD_AUTO;
        add_storage_word(parser, specifiers, context);
        break;
    case KEYWORD_ALIGNAS:
        note_later_feature(parser, STANDARD_C11, parser->token.loc, "'_Alignas'");
        parse_alignas(parser, &specifiers->attributes);
        return true;
    default:
        if (kind != KEYWORD_ATTRIBUTE && !at_standard_attribute(parser))
            return parser->cxx && cxx_parse_modifier(parser, specifiers);
        parse_attributes(parser, &specifiers->attributes);
        return true;
    }
    advance(parser);
    return true;
}

/* CTYPE_ERROR if the words do not go together. */
static CTypeKind modified_kind(const TypeWords *words)
{
    bool is_sized = words->longs || words->is_short;
    CTypeKind kind = words->type                                      ? words->type->kind
                     : words->is_complex && !is_sized && !words->sign ? CTYPE_DOUBLE
                                                                      : CTYPE_INT;
    if ((words->type && !words->is_basic) || words->longs > 2 || (words->longs && words->is_short))
        return CTYPE_ERROR;
    if (kind == CTYPE_DOUBLE && words->longs == 1 && !words->sign)
        return CTYPE_LDOUBLE;
    if (kind == CTYPE_INT)
        kind = words->is_short ? CTYPE_SHORT : words->longs == 2 ? CTYPE_LLONG : words->longs ? CTYPE_LONG : CTYPE_INT;
    else if (is_sized || kind < CTYPE_CHAR || (words->sign && kind > CTYPE_INT128))
        return CTYPE_ERROR;
    if (kind == CTYPE_CHAR && words->sign)
        kind = CTYPE_SCHAR;
    return kind + (words->sign == KEYWORD_UNSIGNED);
}

static const CType *combine_words(Parser *parser, const TypeWords *words, SourceLoc loc)
{
    bool is_modified = words->sign || words->longs || words->is_short || words->is_complex;
    if (words->type && (!is_modified || words->type->kind == CTYPE_ERROR))
        return words->type;
    CTypeKind kind = modified_kind(words);
    if (words->is_complex && (kind == CTYPE_BF16 || kind == CTYPE_FP16))
        kind = CTYPE_ERROR;
    if (kind == CTYPE_ERROR)
        error_at(parser, loc, "invalid combination of type specifiers");
    return words->is_complex && kind ? parser->types->complex[kind] : basic_type(parser, kind);
}

static const CType *qualify(Parser *parser, const CType *type, const Specifiers *specifiers)
{
    if (type->reference)
        return type;
    const CType *innermost = type;
    while (innermost->kind == CTYPE_ARRAY)
        innermost = innermost->element;
    if (specifiers->qualifiers & QUALIFIER_RESTRICT && innermost->kind != CTYPE_POINTER &&
        innermost->kind != CTYPE_ERROR && !parser->cxx)
        error_at(parser, specifiers->loc, "'restrict' requires a pointer, not %s", quoted(parser, type));
    if (specifiers->qualifiers & QUALIFIER_ATOMIC)
        type = make_atomic(parser, type, specifiers->loc);
    return ctype_qualified(parser->types, type, specifiers->qualifiers & ~QUALIFIER_ATOMIC);
}

/* A definition that ends its line without `;`, and is followed by another declaration. */
static bool lacks_semicolon(Parser *parser, const TypeWords *words)
{
    TokenKind kind = parser->token.kind;
    return words->type && words->type->tag && parser->token.flags & TOKEN_STARTS_LINE &&
           IS_AMONG(kind, KEYWORDS_NAMED_TYPE);
}

void parse_specifiers(Parser *parser, Specifiers *specifiers, SpecifierContext context)
{
    TypeWords words = {0};
    specifiers->loc = parser->token.loc;
    specifiers->context = context;
    begin_nested(parser);
    while (!(specifiers->lacks_semicolon = lacks_semicolon(parser, &words))) {
        Token token = parser->token;
        const CType *type = parse_whole_type(parser, &words, context);
        if (!type && !parse_modifier(parser, specifiers, &words, context))
            break;
        if (type && words.type && words.type->kind != CTYPE_ERROR)
            error_at(parser, token.loc, "cannot combine with the previous type specifier");
        if (type) {
            words.type = type;
            words.is_basic = IS_AMONG(token.kind, KEYWORDS_BASIC_TYPE);
        }
    }
    end_nested(parser);
    bool is_auto = specifiers->has_auto && !has_type(&words) && parser->standard >= STANDARD_C23;
    if (specifiers->is_noreturn)
        specifiers->attributes.flags |= CATTR_NORETURN;
    if (specifiers->has_auto && !is_auto && specifiers->storage && specifiers->storage != KEYWORD_AUTO)
        error_at(parser, specifiers->loc, "cannot combine 'auto' with another storage class");
    if (words.is_inferred && (words.type || words.sign || words.longs || words.is_short || words.is_complex))
        error_at(parser, specifiers->loc, "cannot combine '__auto_type' with a type specifier");
    if ((is_auto || words.is_inferred) && context == IN_DECLARATION)
        return;
    if (words.is_inferred)
        error_at(parser, specifiers->loc, "'__auto_type' is not allowed here");
    specifiers->is_implicit_int = !has_type(&words);
    if (specifiers->is_implicit_int && context != IN_DECLARATION && parser->token.loc != specifiers->loc &&
        parser->standard >= STANDARD_C99)
        warn_at(parser, WARNING_IMPLICIT_INT, specifiers->loc, "type specifier missing, defaults to 'int'");
    const CType *type = combine_words(parser, &words, specifiers->loc);
    type = apply_type_attributes(parser, type, &specifiers->attributes);
    specifiers->type = specifiers->qualifiers ? qualify(parser, type, specifiers) : type;
}

const CType *parse_type_name(Parser *parser)
{
    if (parser->cxx)
        return cxx_parse_type_name(parser);
    Specifiers specifiers = {0};
    SourceLoc loc = parser->token.loc;
    parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
    if (parser->token.loc == loc && specifiers.is_implicit_int)
        syntax_error(parser, loc, "expected a type");
    Declarator declarator;
    parse_declarator(parser, &specifiers, NAME_ABSENT, &declarator);
    /* A compound literal is an object, and may be aligned. */
    if (declarator.attributes.alignas_loc) {
        bool is_literal = at(parser, TOKEN_RIGHT_PAREN) && peek(parser)->kind == TOKEN_LEFT_BRACE;
        check_alignas(parser, &declarator.attributes, declarator.type, is_literal ? NULL : "a type name");
        CType *aligned = ctype_copy(parser->types, declarator.type);
        aligned->alignment = max_u32(aligned->alignment, declarator.attributes.alignment);
        return aligned;
    }
    return declarator.type;
}
