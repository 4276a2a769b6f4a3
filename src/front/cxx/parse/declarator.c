/* Declarators. The tokens can be read in any order, so what follows an inner declarator is parsed before it. */
#include "front/cxx/cxx.h"
#include "front/tree/input_limits.h"

/* At `Class::*`. */
static const CType *parse_member_pointer(Parser *parser, const CType *type, const Prototype *prototype)
{
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    expect(parser, TOKEN_SCOPE);
    expect(parser, TOKEN_STAR);
    const CType *record = name.is_dependent ? parser->cxx->opaque_type : name.type;
    if (!record || !class_of(record) || type->reference || type->kind == CTYPE_VOID)
        return fail_at(parser, name.loc, "cannot form this pointer to a member")->type;
    if (prototype && type->kind == CTYPE_FUNCTION)
        type = method_type(parser, type, prototype);
    return member_pointer_type(parser, type, record, name.loc);
}

const CType *parse_pointer_operators(Parser *parser, const CType *type, const Prototype *prototype,
                                     Attributes *attributes)
{
    for (;;) {
        Specifiers more = {.attributes = *attributes};
        while (cxx_parse_modifier(parser, &more))
            continue;
        parse_attributes(parser, &more.attributes);
        *attributes = more.attributes;
        Token token = parser->token;
        if (IS_AMONG(token.kind, KEYWORDS_QUALIFIER)) {
            advance(parser);
            type = qualified(parser, type, qualifier_of(token.kind));
            continue;
        }
        if (at_name(parser) && after_member_pointer(&parser->cxx->tokens, position(parser))) {
            type = parse_member_pointer(parser, type, prototype);
            continue;
        }
        if (!IS_AMONG(token.kind, TOKEN_STAR, TOKEN_AMPERSAND, TOKEN_AND))
            return type;
        advance(parser);
        if (type->depth >= MAX_TYPE_DEPTH)
            report_fatal(parser->diagnostics, token.loc, "the type is nested more than %d levels deep", MAX_TYPE_DEPTH);
        if (token.kind == TOKEN_STAR ? type->reference != 0 : type->kind == CTYPE_VOID)
            error_at(parser, token.loc, "cannot form a %s to %s", token.kind == TOKEN_STAR ? "pointer" : "reference",
                     quoted(parser, type));
        else if (token.kind != TOKEN_STAR)
            type = reference_to(parser, type, token.kind == TOKEN_AND ? RVALUE_REFERENCE : LVALUE_REFERENCE);
        else if (type->kind != CTYPE_ERROR)
            type = ctype_pointer(parser->types, type);
    }
}

/* ---- Parameters ---- */

static Entity parse_parameter(Parser *parser, Prototype *prototype, CxxDeclarator *declarator)
{
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_PARAMETER);
    if (specifiers.is_implicit_int)
        syntax_error(parser, specifiers.loc, "expected a parameter declaration");
    *declarator = parse_cxx_declarator(parser, &specifiers, DECLARES_PARAMETER);
    const CType *type = declarator->type;
    if (IS_AMONG(type->kind, CTYPE_ARRAY, CTYPE_FUNCTION))
        type = decayed(parser, type);
    if (type->kind == CTYPE_VOID)
        error_at(parser, declarator->loc, "a parameter cannot have type 'void'");
    const Identifier *name = declarator->name.identifier;
    Parameter parameter = {new_variable(parser, name ? name->name : NULL, type, STORAGE_AUTOMATIC, declarator->loc),
                           .default_scope = prototype->scope->parent};
    parameter.decl->is_parameter = true;
    parameter.is_expansion = declarator->is_pack && is_dependent_type(type);
    if (accept_token(parser, TOKEN_ASSIGN)) {
        parameter.default_at = position(parser);
        seek(parser, end_of_element(&parser->cxx->tokens, position(parser), false));
    }
    array_push(&parser->scratch, &prototype->parameters, parameter);
    return (Entity){ENTITY_VALUE, .is_dependent = is_dependent_type(type), .type = type, .decl = parameter.decl};
}

/* The `...` of a parameter that is a pack; or 0. */
static TokenIndex find_ellipsis(const CxxTokens *tokens, TokenIndex first, TokenIndex end)
{
    for (TokenIndex at = first; at < end; at = after_group_or_angles(tokens, at)) {
        if (kind_at(tokens, at) == TOKEN_ELLIPSIS)
            return at;
    }
    return 0;
}

static void parse_parameter_or_pack(Parser *parser, Prototype *prototype)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex first = position(parser), end = prototype->scope->has_packs ? end_of_element(tokens, first, false) : 0;
    TokenIndex ellipsis = find_ellipsis(tokens, first, end);
    CxxDeclarator declarator;
    PackExpansion expansion;
    if (!ellipsis || !begin_expansion(parser, first, ellipsis, &expansion)) {
        Entity entity = parse_parameter(parser, prototype, &declarator);
        if (declarator.name.identifier)
            declare_name(parser, prototype->scope, declarator.name.identifier, entity);
        return;
    }
    Entity pack = {.kind = ENTITY_PACK};
    while (next_expansion(parser, &expansion, end)) {
        Entity *element = new_entity(parser, parse_parameter(parser, prototype, &declarator));
        array_push(&parser->scratch, &pack.elements, element);
    }
    if (kind_at(tokens, ellipsis + 1) == TOKEN_IDENTIFIER)
        declare_name(parser, prototype->scope, token_at(tokens, ellipsis + 1)->identifier, pack);
}

static void parse_parameters(Parser *parser, Prototype *prototype)
{
    SourceLoc opening = parser->token.loc;
    if (!accept_token(parser, TOKEN_LEFT_PAREN))
        return;
    if (at(parser, KEYWORD_VOID) && kind_ahead(parser, 1) == TOKEN_RIGHT_PAREN)
        advance(parser);
    for (bool more = !at(parser, TOKEN_RIGHT_PAREN); more; more = accept_token(parser, TOKEN_COMMA)) {
        if (!at(parser, TOKEN_ELLIPSIS))
            parse_parameter_or_pack(parser, prototype);
        prototype->is_variadic |= accept_token(parser, TOKEN_ELLIPSIS);
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
}

static void parse_function_qualifiers(Parser *parser, Prototype *prototype)
{
    for (;; advance(parser)) {
        seek(parser, after_attributes(&parser->cxx->tokens, position(parser)));
        TokenKind kind = parser->token.kind;
        if (IS_AMONG(kind, KEYWORDS_QUALIFIER)) {
            prototype->qualifiers |= qualifier_of(kind) & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
        } else if (IS_AMONG(kind, TOKEN_AMPERSAND, TOKEN_AND)) {
            prototype->reference = kind == TOKEN_AND ? RVALUE_REFERENCE : LVALUE_REFERENCE;
        } else if (kind == KEYWORD_NOEXCEPT || token_is(&parser->token, "throw")) {
            prototype->noexcept_at = position(parser);
            if (kind_ahead(parser, 1) == TOKEN_LEFT_PAREN)
                seek(parser, after_group(&parser->cxx->tokens, position(parser) + 1) - 1);
        } else if (IS_AMONG(kind, KEYWORD_MEMBER_SPECIFIER, KEYWORD_CUDA_SPECIFIER, KEYWORD_CONSTEXPR)) {
            prototype->is_mutable |= keyword_bit(&parser->token) == WORD_MUTABLE;
        } else {
            return;
        }
    }
}

const CType *parse_prototype(Parser *parser, const CType *result, Prototype *prototype)
{
    CxxContext *context = &parser->cxx->context;
    NameScope *outer = context->scope;
    bool was_in_arguments = enter_brackets(parser);
    SourceLoc loc = parser->token.loc;
    context->scope = prototype->scope = new_scope(parser, SCOPE_BLOCK, outer);
    parse_parameters(parser, prototype);
    leave_brackets(parser, was_in_arguments);
    parse_function_qualifiers(parser, prototype);
    if (accept_token(parser, TOKEN_ARROW))
        result = parse_type_name(parser);
    context->scope = outer;
    if (IS_AMONG(result->kind, CTYPE_ARRAY, CTYPE_FUNCTION))
        error_at(parser, loc, "a function cannot return type %s", quoted(parser, result));
    uint32_t count = prototype->parameters.count;
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = unqualified(parser, prototype->parameters.at[i].decl->type);
    CType *type = ctype_function(parser->types, unqualified(parser, result), parameters, count);
    type->is_variadic = prototype->is_variadic;
    return type;
}

/* In a block, whatever can be read as parameters is that: `S x(int(a));` declares a function. */
static bool reads_as_parameters(Parser *parser)
{
    Mark start = mark(parser);
    advance(parser);
    bool starts_with_type = at_type(parser);
    rewind_to(parser, start);
    if (!starts_with_type)
        return false;
    parse_prototype(parser, basic_type(parser, CTYPE_VOID), arena_new(&parser->scratch, Prototype));
    bool is_valid = !has_failed_since(parser, start) && !parser->is_stalled;
    rewind_to(parser, start);
    return is_valid;
}

/* After a name, a `(` starts either parameters or an initializer. */
static bool at_parameters(Parser *parser, DeclaratorUse use)
{
    if (!IS_AMONG(use, DECLARES_LOCAL, DECLARES_GLOBAL) ||
        IS_AMONG(kind_ahead(parser, 1), TOKEN_RIGHT_PAREN, TOKEN_ELLIPSIS))
        return true;
    if (use == DECLARES_LOCAL)
        return reads_as_parameters(parser);
    Mark start = mark(parser);
    advance(parser);
    bool is_parameter =
        !starts_only_values(parser->token.kind) && !IS_AMONG(parser->token.kind, TOKEN_AMPERSAND, TOKEN_STAR);
    if (at_name(parser)) {
        NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
        is_parameter = name.is_type || name.is_dependent || !name.found.count || name.found.at[0]->kind == ENTITY_PACK;
    }
    rewind_to(parser, start);
    return is_parameter;
}

/* ---- Arrays ---- */

static const CType *parse_suffixes(Parser *parser, const CType *type, DeclaratorUse use, CxxDeclarator *declarator);

/* In a pattern the length is a variable, whose `value` is one more than the index of the parameter that it is, or 0. */
static Decl *dependent_length(Parser *parser, TokenIndex first)
{
    const Token *token = token_at(&parser->cxx->tokens, first);
    const Entity *entity = position(parser) == first + 1 && token->kind == TOKEN_IDENTIFIER
                               ? look_up_local(parser, token->identifier)
                               : NULL;
    Decl *length = new_decl(parser, DECL_ENUMERATOR, NULL, basic_type(parser, CTYPE_ULONG), token->loc);
    if (entity && entity->kind == ENTITY_ARGUMENT && entity->argument->kind == ARGUMENT_PARAMETER)
        length->value = entity->argument->index + 1;
    return length;
}

const CType *parse_array(Parser *parser, const CType *type, CxxDeclarator *declarator)
{
    SourceLoc loc = parser->token.loc;
    TokenIndex first = position(parser) + 1, closing = after_group(&parser->cxx->tokens, first - 1) - 1;
    bool was_in_arguments = enter_brackets(parser);
    advance(parser);
    Decl *dependent = skip_if_dependent(parser, closing) ? dependent_length(parser, first) : NULL;
    Int128 length = 0;
    bool is_valid = dependent || first == closing || parse_integer_constant(parser, &length);
    leave_brackets(parser, was_in_arguments);
    expect_closing(parser, TOKEN_RIGHT_BRACKET, loc);
    const CType *element =
        at(parser, TOKEN_LEFT_BRACKET) ? parse_suffixes(parser, type, DECLARES_NOTHING, declarator) : type;
    declarator->prototype = NULL;
    if (element->reference || element->kind == CTYPE_FUNCTION)
        error_at(parser, loc, "an array cannot hold %s", quoted(parser, element));
    else if (!is_valid || element->kind == CTYPE_ERROR || !require_complete(parser, element, loc, "array element"))
        return basic_type(parser, CTYPE_ERROR);
    else if (length < 0 || (element->size && length >= MAX_TYPE_SIZE / element->size))
        error_at(parser, loc, length < 0 ? "array has a negative size" : "array is too large");
    else if (dependent)
        return ctype_variable_array(parser->types, element, dependent);
    else
        return first == closing ? ctype_unsized_array(parser->types, element)
                                : ctype_array(parser->types, element, (uint64_t)length);
    return basic_type(parser, CTYPE_ERROR);
}

static const CType *parse_suffixes(Parser *parser, const CType *type, DeclaratorUse use, CxxDeclarator *declarator)
{
    begin_nested(parser);
    if (at(parser, TOKEN_LEFT_BRACKET) && !at_standard_attribute(parser)) {
        type = parse_array(parser, type, declarator);
    } else if (at(parser, TOKEN_LEFT_PAREN) && at_parameters(parser, use)) {
        declarator->prototype = arena_new(&parser->scratch, Prototype);
        type = parse_prototype(parser, type, declarator->prototype);
    }
    end_nested(parser);
    return type;
}

/* ---- Declarators ---- */

/* As in `int (a)`, where `int (T)` would be a function's type. */
static bool at_parenthesized_name(Parser *parser)
{
    Mark start = mark(parser);
    while (accept_token(parser, TOKEN_LEFT_PAREN))
        continue;
    bool is_name = at(parser, TOKEN_IDENTIFIER) &&
                   IS_AMONG(kind_ahead(parser, 1), TOKEN_RIGHT_PAREN, TOKEN_LEFT_PAREN, TOKEN_LEFT_BRACKET) &&
                   !at_type(parser);
    rewind_to(parser, start);
    return is_name;
}

static bool at_inner_declarator(Parser *parser, DeclaratorUse use)
{
    if (!at(parser, TOKEN_LEFT_PAREN))
        return false;
    bool needs_name = IS_AMONG(use, DECLARES_LOCAL, DECLARES_MEMBER, DECLARES_GLOBAL);
    return needs_name || opens_declarator(&parser->cxx->tokens, position(parser)) ||
           (use == DECLARES_PARAMETER && at_parenthesized_name(parser));
}

static void parse_derivations(Parser *parser, const CType *type, DeclaratorUse use, CxxDeclarator *declarator)
{
    type = parse_pointer_operators(parser, type, declarator->prototype, &declarator->attributes);
    if (at_inner_declarator(parser, use)) {
        SourceLoc opening = parser->token.loc;
        TokenIndex inner = position(parser) + 1;
        skip_group(parser);
        type = parse_suffixes(parser, type, DECLARES_NOTHING, declarator);
        TokenIndex after = position(parser);
        seek(parser, inner);
        begin_nested(parser);
        parse_derivations(parser, type, use, declarator);
        end_nested(parser);
        if (expect_closing(parser, TOKEN_RIGHT_PAREN, opening))
            seek(parser, after);
        return;
    }
    declarator->is_pack = use == DECLARES_PARAMETER && accept_token(parser, TOKEN_ELLIPSIS);
    bool is_binding = use == DECLARES_LOCAL && at(parser, TOKEN_LEFT_BRACKET);
    bool is_unnamed_field = use == DECLARES_MEMBER && at(parser, TOKEN_COLON);
    if (use == DECLARES_PARAMETER ? at(parser, TOKEN_IDENTIFIER)
                                  : use != DECLARES_NOTHING && !is_binding && !is_unnamed_field) {
        declarator->name = parse_cxx_name(parser, NAME_DECLARED, NULL);
        declarator->loc = declarator->name.loc;
        parse_attributes(parser, &declarator->attributes);
    }
    if (declarator->name.identifier == parser->cxx->conversion)
        type = declarator->name.type;
    declarator->type = is_binding ? type : parse_suffixes(parser, type, use, declarator);
}

CxxDeclarator parse_cxx_declarator(Parser *parser, const Specifiers *specifiers, DeclaratorUse use)
{
    CxxDeclarator declarator = {.loc = parser->token.loc, .attributes = specifiers->attributes};
    parse_derivations(parser, specifiers->type, use, &declarator);
    if (use != DECLARES_NOTHING)
        parse_attributes(parser, &declarator.attributes);
    declarator.type = apply_type_attributes(parser, declarator.type, &declarator.attributes);
    if (declarator.type->kind != CTYPE_FUNCTION)
        declarator.prototype = NULL;
    return declarator;
}
