/* The specifiers that C++ and CUDA add to those of C. A class's body is only noted here; see check/class.c. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

const CType *decltype_of(Parser *parser, const Expr *expr)
{
    if (!expr->is_parenthesized && expr->declared_as_reference)
        return expr->operand->operand->type->reference ? expr->operand->operand->type : expr->type;
    if (!expr->is_parenthesized && expr->kind == EXPR_DECL)
        return expr->decl->type;
    if (!expr->is_parenthesized && expr->kind == EXPR_MEMBER)
        return expr->member->type;
    if (!expr->is_lvalue)
        return expr->type;
    return reference_to(parser, expr->type, expr->is_expiring ? RVALUE_REFERENCE : LVALUE_REFERENCE);
}

/* The declared type of a variable or field whose name is all that stands before `closing`. Else null, with nothing
 * consumed. */
static const CType *parse_declared_type(Parser *parser, TokenIndex closing)
{
    Mark start = mark(parser);
    if (!at_name(parser) || after_qualified_name(&parser->cxx->tokens, start.position) != closing)
        return NULL;
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    const Entity *entity = name.found.count && position(parser) == closing ? name.found.at[0] : NULL;
    while (entity && entity->captured)
        entity = entity->captured;
    if (entity && IS_AMONG(entity->kind, ENTITY_VALUE, ENTITY_FIELD) && entity->type)
        return entity->type;
    rewind_to(parser, start);
    return NULL;
}

static const CType *parse_expression_type(Parser *parser)
{
    bool was_in_arguments = enter_brackets(parser);
    parser->unevaluated++;
    const CType *type = decltype_of(parser, resolved(parser, parse_comma_expression(parser)));
    parser->unevaluated--;
    leave_brackets(parser, was_in_arguments);
    return type;
}

const CType *parse_decltype(Parser *parser)
{
    Cxx *cxx = parser->cxx;
    advance(parser);
    SourceLoc opening = parser->token.loc;
    TokenIndex closing = after_group(&cxx->tokens, position(parser)) - 1;
    expect(parser, TOKEN_LEFT_PAREN);
    const CType *type = cxx->opaque_type;
    if (accept_token(parser, KEYWORD_AUTO)) {
        type = cxx->decltype_auto;
    } else if (!skip_if_dependent(parser, closing)) {
        type = parse_declared_type(parser, closing);
        type = type ? type : parse_expression_type(parser);
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    return type;
}

/* ---- Classes and enumerations ---- */

static Class *class_among(EntityList found)
{
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.at[i]->kind == ENTITY_TYPE && found.at[i]->type->tag)
            return found.at[i]->type->tag->record;
    }
    return NULL;
}

static Class *declare_class(Parser *parser, NameScope *scope, CTypeKind kind, TokenIndex name_at)
{
    Identifier *name = name_at ? identifier_at(parser, name_at) : NULL;
    Class *record = name ? class_among(declared_in(parser, scope, name)) : NULL;
    if (record)
        return record;
    record =
        new_class(parser, kind, name, scope, name ? token_at(&parser->cxx->tokens, name_at)->loc : parser->token.loc);
    record->request = parser->cxx->context.request;
    if (name)
        declare_name(parser, scope, name, (Entity){ENTITY_TYPE, name_at, .type = record->tag->type});
    return record;
}

static const CType *parse_elaborated(Parser *parser, CTypeKind kind)
{
    Attributes attributes = {0};
    advance(parser);
    parse_attributes(parser, &attributes);
    TokenIndex name_at = position(parser);
    NameUse name = parse_cxx_name(parser, NAME_OF_TAG, NULL);
    if (name.is_type)
        return name.type;
    if (name.qualifier || !name.identifier) {
        report_unknown_name(parser, &name, "type");
        return basic_type(parser, CTYPE_ERROR);
    }
    NameScope *scope = enclosing_namespace(parser->cxx->context.scope);
    look_up_everywhere(parser, scope, name.identifier);
    return declare_class(parser, scope, kind, name_at)->tag->type;
}

static void set_underlying(Class *record, const CType *underlying)
{
    CType *type = record->tag->type;
    type->kind = underlying->kind;
    type->size = underlying->size;
    type->alignment = underlying->alignment;
    type->is_signed = underlying->is_signed;
    type->character = underlying->character;
    ctype_complete_tag(record->tag);
}

static const CType *smallest_underlying(Parser *parser, const Tag *tag, bool is_packed)
{
    Int128 least = 0, most = 0;
    for (uint32_t i = 0; i < tag->enumerators.count; i++) {
        least = tag->enumerators.at[i]->value < least ? tag->enumerators.at[i]->value : least;
        most = tag->enumerators.at[i]->value > most ? tag->enumerators.at[i]->value : most;
    }
    /* Each signed kind is followed by its unsigned one. */
    for (CTypeKind kind = (is_packed ? CTYPE_SCHAR : CTYPE_INT) + (least >= 0);; kind += 2) {
        const CType *type = basic_type(parser, kind);
        if (kind >= CTYPE_LONG || (wrap_to_type(least, type) == least && wrap_to_type(most, type) == most))
            return type;
    }
}

static void parse_enumerator(Parser *parser, Class *record, Int128 *value)
{
    Tag *tag = record->tag;
    Entity entity = {.kind = ENTITY_VALUE, .position = position(parser)};
    SourceLoc loc = parser->token.loc;
    Identifier *name = expect_identifier(parser);
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    if (accept_token(parser, TOKEN_ASSIGN))
        parse_integer_constant(parser, value);
    if (!name)
        return;
    /* Until the list ends, it is a plain number. */
    const CType *type = basic_type(parser, tag->has_fixed_type ? tag->type->kind : CTYPE_INT);
    if (!tag->has_fixed_type && wrap_to_type(*value, type) != *value)
        type = basic_type(parser, *value > INT64_MAX ? CTYPE_ULONG : CTYPE_LONG);
    entity.decl = new_decl(parser, DECL_ENUMERATOR, name->name, type, loc);
    entity.decl->value = wrap_to_type((*value)++, type);
    array_push(parser->arena, &tag->enumerators, entity.decl);
    declare_name(parser, record->scope, name, entity);
    if (!record->is_scoped_enum)
        declare_name(parser, record->home, name, entity);
}

static void parse_enumerators(Parser *parser, Class *record, Attributes attributes)
{
    Tag *tag = record->tag;
    SourceLoc opening = parser->token.loc;
    NameScope *outer = parser->cxx->context.scope;
    parser->cxx->context.scope = record->scope;
    advance(parser);
    Int128 next = 0;
    while (at(parser, TOKEN_IDENTIFIER)) {
        parse_enumerator(parser, record, &next);
        if (!accept_token(parser, TOKEN_COMMA))
            break;
    }
    parser->cxx->context.scope = outer;
    expect_closing(parser, TOKEN_RIGHT_BRACE, opening);
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &attributes);
    bool is_packed = attributes.flags & CATTR_PACKED || parser->options->short_enums;
    if (!tag->has_fixed_type)
        set_underlying(record, smallest_underlying(parser, tag, is_packed));
    for (uint32_t i = 0; i < tag->enumerators.count; i++)
        tag->enumerators.at[i]->type = tag->type;
}

static const CType *parse_enumeration(Parser *parser, const Outline *outline)
{
    Class *record = declare_class(parser, parser->cxx->context.scope, CTYPE_UINT, outline->tag_name);
    record->is_scoped_enum = kind_ahead(parser, 1) == KEYWORD_STRUCT;
    Attributes attributes = {0};
    seek(parser, position(parser) + 1 + record->is_scoped_enum);
    parse_attributes(parser, &attributes);
    if (outline->tag_name)
        seek(parser, outline->tag_name + 1);
    const CType *fixed = record->is_scoped_enum ? basic_type(parser, CTYPE_INT) : NULL;
    if (accept_token(parser, TOKEN_COLON))
        fixed = parse_type_name(parser);
    if (fixed && !ctype_is_integer(fixed)) {
        error_at(parser, record->tag->loc, "%s cannot underlie an enumeration", quoted(parser, fixed));
    } else if (fixed) {
        record->tag->has_fixed_type = true;
        set_underlying(record, fixed);
    }
    if (at(parser, TOKEN_LEFT_BRACE))
        parse_enumerators(parser, record, attributes);
    return record->tag->type;
}

static const CType *parse_tagged(Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex keyword = position(parser);
    CTypeKind kind = at(parser, KEYWORD_ENUM) ? CTYPE_UINT : at(parser, KEYWORD_UNION) ? CTYPE_UNION : CTYPE_STRUCT;
    Outline outline = outline_declaration(tokens, keyword);
    if (outline.tag_keyword != keyword)
        return parse_elaborated(parser, kind);
    if (kind == CTYPE_UINT)
        return parse_enumeration(parser, &outline);
    Class *record = declare_class(parser, parser->cxx->context.scope, kind, outline.tag_name);
    if (outline.tag_body && record->head && record->head != keyword)
        error_at(parser, parser->token.loc, "redefinition of %s", quoted(parser, record->tag->type));
    if (outline.tag_body)
        record->head = keyword;
    seek(parser,
         outline.tag_body ? after_attributes(tokens, after_group(tokens, outline.tag_body)) : outline.tag_name + 1);
    return record->tag->type;
}

/* ---- What C's specifiers ask ---- */

static const CType *parse_named_type(Parser *parser)
{
    accept_token(parser, KEYWORD_TYPENAME);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    if (name.is_dependent)
        return parser->cxx->opaque_type;
    if (name.is_type)
        return name.type;
    TokenKind after_name = kind_ahead(parser, at(parser, TOKEN_IDENTIFIER));
    if (class_template_named(&name) &&
        IS_AMONG(after_name, TOKEN_ASSIGN, TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACE, TOKEN_SEMICOLON))
        return undeduced_class(parser, class_template_named(&name));
    if (!name.found.count)
        report_unknown_name(parser, &name, "type");
    else if (name.found.at[0]->kind == ENTITY_TEMPLATE)
        error_at(parser, name.loc, "'%s' needs its template arguments", name.identifier->name->text);
    else
        error_at(parser, name.loc, "'%s' does not name a type", name.identifier->name->text);
    stall(parser);
    return basic_type(parser, CTYPE_ERROR);
}

const CType *cxx_parse_type_specifier(Parser *parser, bool has_type)
{
    switch (parser->token.kind) {
    case KEYWORD_STRUCT:
    case KEYWORD_UNION:
    case KEYWORD_ENUM: return parse_tagged(parser);
    case KEYWORD_AUTO: {
        const Entity *invented = look_up_local(parser, invented_name(parser, position(parser)));
        advance(parser);
        return invented && invented->kind == ENTITY_TYPE ? invented->type : parser->cxx->auto_type;
    }
    case KEYWORD_TYPEOF: return referred(parse_decltype(parser));
    case KEYWORD_TYPENAME:
    case KEYWORD_DECLTYPE:
    case TOKEN_SCOPE:
    case TOKEN_IDENTIFIER:
        return has_type || position(parser) == parser->cxx->context.declarator_at ? NULL : parse_named_type(parser);
    default: return NULL;
    }
}

bool cxx_parse_modifier(Parser *parser, Specifiers *specifiers)
{
    if (at(parser, KEYWORD_LAUNCH_BOUNDS)) {
        TokenIndex end = after_group(&parser->cxx->tokens, position(parser) + 1);
        Int128 threads = 0;
        advance(parser);
        if (expect(parser, TOKEN_LEFT_PAREN) && !skip_if_dependent(parser, end - 1) &&
            parse_integer_constant(parser, &threads))
            change_details(parser, &specifiers->attributes.details)->max_threads = (uint32_t)threads;
        seek(parser, end);
        return true;
    }
    if (!IS_AMONG(parser->token.kind, KEYWORD_CUDA_SPECIFIER, KEYWORD_MEMBER_SPECIFIER))
        return false;
    specifiers->cxx_words |= keyword_bit(&parser->token);
    advance(parser);
    return true;
}

Specifiers parse_cxx_specifiers(Parser *parser, const Outline *outline)
{
    Specifiers specifiers = {0};
    if (outline && !outline->has_type)
        parser->cxx->context.declarator_at = outline->name_start;
    parse_specifiers(parser, &specifiers, IN_DECLARATION);
    if (specifiers.is_implicit_int)
        specifiers.type = basic_type(parser, CTYPE_VOID);
    specifiers.cxx_words |= (specifiers.storage == KEYWORD_STATIC ? WORD_STATIC : 0) |
                            (specifiers.storage == KEYWORD_EXTERN ? WORD_EXTERN : 0) |
                            (specifiers.is_constexpr ? WORD_CONSTEXPR : 0);
    return specifiers;
}

const CType *cxx_parse_type_name(Parser *parser)
{
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
    if (specifiers.is_implicit_int)
        syntax_error(parser, specifiers.loc, "expected a type");
    return parse_cxx_declarator(parser, &specifiers, DECLARES_NOTHING).type;
}

bool cxx_at_type(Parser *parser)
{
    return at_type(parser);
}
