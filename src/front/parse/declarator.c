/* Declarators. Their derivations are stacked from the name outward, then applied in reverse to the base type. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"
#include "front/tree/input_limits.h"

typedef struct Derivation {
    CTypeKind kind; /* CTYPE_POINTER, CTYPE_ARRAY or CTYPE_FUNCTION */
    SourceLoc loc;
    uint8_t qualifiers, address_space;
    enum { LENGTH_ABSENT, LENGTH_CONSTANT, LENGTH_VARIABLE } length_kind;
    uint64_t length;
    Decl *length_variable;
    bool has_prototype, is_variadic, is_static;
    ParameterList parameters;
} Derivation;

bool require_complete(Parser *parser, const CType *type, SourceLoc loc, const char *subject)
{
    if (!type->is_complete && parser->cxx && cxx_complete_type(parser, type, loc))
        return false;
    if (type->is_complete)
        return true;
    error_at(parser, loc, "%s has incomplete type %s", subject, quoted(parser, type));
    if (type->tag)
        note_at(parser, type->tag->loc, "forward declaration is here");
    return false;
}

Expr *after_lengths(Parser *parser, uint32_t mark, Expr *expr)
{
    if (parser->pending_lengths.count == mark)
        return expr;
    /* An lvalue stays one by way of its address. */
    bool is_lvalue = expr->is_lvalue;
    if (is_lvalue)
        expr = make_address(parser, expr, expr->loc);
    while (parser->pending_lengths.count > mark)
        expr = new_binary(parser, EXPR_COMMA, expr->type, array_pop(&parser->pending_lengths), expr, expr->loc);
    return is_lvalue ? make_deref(parser, expr, expr->loc) : expr;
}

/* ---- Arrays ---- */

static void set_array_length(Parser *parser, Derivation *array, Expr *length)
{
    Int128 value = 1;
    array->length_kind = LENGTH_CONSTANT;
    if (!ctype_is_integer(length->type)) {
        if (!is_error(length))
            error_at(parser, start_of(length), "size of array has non-integer type %s", quoted(parser, length->type));
    } else if (evaluate_integer(length, &value)) {
        if (value < 0 || value >= MAX_TYPE_SIZE) {
            error_at(parser, start_of(length), value < 0 ? "array has a negative size" : "array is too large");
            value = 1;
        }
        if (!value)
            note_extension(parser, WARNING_ZERO_LENGTH_ARRAY, start_of(length), "an array of length 0");
    } else if (!parser->function.decl && !parser->prototype_depth && !parser->unevaluated) {
        error_at(parser, start_of(length), "variable-length array is not allowed at file scope");
    } else {
        if (parser->standard < STANDARD_C99)
            note_extension(parser, WARNING_VLA_EXTENSION, start_of(length), "a variable-length array");
        warn_at(parser, WARNING_VLA, start_of(length), "variable-length array used");
        const CType *size_type = basic_type(parser, CTYPE_ULONG);
        Expr *setting = make_temporary(parser, size_type, convert_to(parser, length, size_type));
        array_push(&parser->scratch, &parser->pending_lengths, setting);
        array->length_kind = LENGTH_VARIABLE;
        array->length_variable = setting->decl;
        setting->decl->is_referenced = true;
    }
    array->length = (uint64_t)value;
}

static Derivation parse_array_suffix(Parser *parser)
{
    Derivation array = {.kind = CTYPE_ARRAY, .loc = parser->token.loc};
    advance(parser);
    for (; qualifier_of(parser->token.kind) || at(parser, KEYWORD_STATIC) || at(parser, KEYWORD_NULLABILITY);
         advance(parser)) {
        array.qualifiers |= (uint8_t)qualifier_of(parser->token.kind);
        array.is_static |= at(parser, KEYWORD_STATIC);
    }
    if (array.is_static && at(parser, TOKEN_RIGHT_BRACKET))
        error_at(parser, array.loc, "'static' needs the length of the array after it");
    if (at(parser, TOKEN_STAR) && peek(parser)->kind == TOKEN_RIGHT_BRACKET) {
        if (parser->prototype_depth)
            array.length_kind = LENGTH_VARIABLE;
        else
            error_at(parser, parser->token.loc, "'[*]' is allowed only in a prototype");
        parser->has_unspecified_length = true;
        advance(parser);
    } else if (!at(parser, TOKEN_RIGHT_BRACKET)) {
        set_array_length(parser, &array, make_rvalue(parser, parse_assignment(parser)));
    }
    expect_closing(parser, TOKEN_RIGHT_BRACKET, array.loc);
    return array;
}

static const CType *derive_array(Parser *parser, const CType *element, const Derivation *array)
{
    if (element->kind == CTYPE_FUNCTION)
        error_at(parser, array->loc, "an array cannot hold functions");
    else if (element->size && array->length >= MAX_TYPE_SIZE / element->size + (MAX_TYPE_SIZE % element->size != 0))
        error_at(parser, array->loc, "array is too large");
    else if (element->size % element->alignment && element->is_complete)
        error_at(parser, array->loc, "the size of the element type %s is not a multiple of its alignment",
                 quoted(parser, element));
    else if (!require_complete(parser, element, array->loc, "array element"))
        return basic_type(parser, CTYPE_ERROR);
    else if (array->length_kind == LENGTH_ABSENT)
        return ctype_unsized_array(parser->types, element);
    else if (array->length_kind == LENGTH_VARIABLE)
        return ctype_variable_array(parser->types, element, array->length_variable);
    else
        return ctype_array(parser->types, element, array->length);
    return basic_type(parser, CTYPE_ERROR);
}

/* ---- Parameters ---- */

const CType *adjust_parameter_type(Parser *parser, const Declarator *declarator)
{
    const CType *type = declarator->type;
    if (type->kind == CTYPE_ARRAY)
        return ctype_qualified(parser->types, ctype_pointer(parser->types, type->element),
                               declarator->array_qualifiers);
    return type->kind == CTYPE_FUNCTION ? ctype_pointer(parser->types, type) : type;
}

Decl *add_parameter(Parser *parser, Identifier *identifier, const CType *type, SourceLoc loc)
{
    Decl *decl = new_variable(parser, identifier ? identifier->name : NULL, type, STORAGE_AUTOMATIC, loc);
    decl->is_parameter = true;
    note_decl_use(parser, decl, loc, ACTION_DECLARES);
    if (identifier && look_up_innermost(parser, identifier)) {
        error_at(parser, loc, "redefinition of parameter '%s'", identifier->name->text);
        note_at(parser, look_up(identifier)->loc, "previous declaration is here");
    }
    if (identifier)
        bind_decl(parser, identifier, decl);
    FunctionBody *body = parser->function.body;
    if (!parser->prototype_depth) {
        body->parameters = arena_grow(parser->arena, body->parameters, body->parameter_count * sizeof decl,
                                      (body->parameter_count + 1) * sizeof decl);
        body->parameters[body->parameter_count++] = decl;
    }
    return decl;
}

static void parse_parameter(Parser *parser, bool is_first)
{
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_PARAMETER);
    if (specifiers.is_implicit_int && parser->token.loc == specifiers.loc) {
        if (at(parser, TOKEN_IDENTIFIER))
            report_unknown_type(parser, parser->token.identifier, specifiers.loc);
        else
            syntax_error(parser, specifiers.loc, "expected a parameter declaration");
    }
    Declarator declarator;
    parse_declarator(parser, &specifiers, NAME_OPTIONAL, &declarator);
    const CType *type = adjust_parameter_type(parser, &declarator);
    check_alignas(parser, &declarator.attributes, type, "a parameter");
    if (type->kind == CTYPE_VOID) {
        if (is_first && !declarator.identifier && at(parser, TOKEN_RIGHT_PAREN) && !type->qualifiers &&
            !specifiers.storage)
            return;
        error_at(parser, declarator.loc, "'void' must be the first and only parameter, with no name or qualifier");
        type = basic_type(parser, CTYPE_ERROR);
    }
    Decl *decl = add_parameter(parser, declarator.identifier, type, declarator.loc);
    decl->is_register = specifiers.storage == KEYWORD_REGISTER;
    decl->was_array = declarator.type->kind == CTYPE_ARRAY;
    decl->attributes = declarator.attributes.flags & CATTR_UNUSED;
    if (declarator.attributes.details && declarator.attributes.details->nonnull_parameters)
        decl->details = declarator.attributes.details;
}

static bool at_identifier_list(Parser *parser)
{
    if (!at(parser, TOKEN_IDENTIFIER) || starts_type_name(&parser->token) || parser->standard >= STANDARD_C23)
        return false;
    return peek(parser)->kind == TOKEN_COMMA || peek(parser)->kind == TOKEN_RIGHT_PAREN;
}

static void parse_parameters(Parser *parser, Derivation *function)
{
    function->parameters.is_identifier_list = at_identifier_list(parser);
    function->has_prototype = !function->parameters.is_identifier_list;
    for (bool is_first = true; is_first || accept_token(parser, TOKEN_COMMA); is_first = false) {
        SourceLoc loc = parser->token.loc;
        if (function->parameters.is_identifier_list) {
            add_parameter(parser, expect_identifier(parser), basic_type(parser, CTYPE_INT), loc)->is_implicit = true;
        } else if (accept_token(parser, TOKEN_ELLIPSIS)) {
            if (is_first && parser->standard < STANDARD_C23)
                error_at(parser, loc, "before C23, '...' needs a named parameter before it");
            function->is_variadic = true;
            return;
        } else {
            parse_parameter(parser, is_first);
        }
    }
}

static void keep_bindings(Parser *parser, Scope scope, ParameterList *list)
{
    list->binding_count = parser->shadowed.count - scope.shadowed_count;
    list->bindings = arena_uninitialized(&parser->scratch, Binding, list->binding_count);
    for (uint32_t i = 0; i < list->binding_count; i++) {
        const Shadowed *shadowed = &parser->shadowed.at[scope.shadowed_count + i];
        Identifier *identifier = shadowed->identifier;
        list->bindings[i] = shadowed->space == SHADOWED_TAG ? (Binding){identifier, .tag = look_up_tag(identifier)}
                                                            : (Binding){identifier, .decl = look_up(identifier)};
    }
}

void close_parameter_list(Parser *parser, Scope scope, uint32_t first_variable, uint32_t first_length,
                          ParameterList *list)
{
    keep_bindings(parser, scope, list);
    close_scope(parser, scope);
    parser->prototype_depth--;

    if ((list->variable_count = parser->parameter_stack.count - first_variable))
        list->variables = arena_copy(&parser->scratch, parser->parameter_stack.at + first_variable,
                                     list->variable_count * sizeof(Decl *));
    if ((list->length_count = parser->pending_lengths.count - first_length))
        list->lengths = arena_copy(&parser->scratch, parser->pending_lengths.at + first_length,
                                   list->length_count * sizeof(Expr *));
    parser->parameter_stack.count = first_variable;
    parser->pending_lengths.count = first_length;
}

static Derivation parse_function_suffix(Parser *parser, SourceLoc opening)
{
    Derivation function = {.kind = CTYPE_FUNCTION, .loc = opening, .has_prototype = parser->standard >= STANDARD_C23};
    if (accept_token(parser, TOKEN_RIGHT_PAREN)) {
        if (!function.has_prototype)
            warn_at(parser, WARNING_STRICT_PROTOTYPES, opening,
                    "a function declaration without a prototype is deprecated");
        return function;
    }
    ParameterList *list = &function.parameters;
    uint32_t first_variable = parser->parameter_stack.count, first_length = parser->pending_lengths.count;
    bool had_unspecified_length = parser->has_unspecified_length;
    Scope scope = open_scope(parser);
    parser->prototype_depth++;
    parser->has_unspecified_length = false;
    parse_parameters(parser, &function);
    list->has_unspecified_length = parser->has_unspecified_length;
    parser->has_unspecified_length = had_unspecified_length;
    close_parameter_list(parser, scope, first_variable, first_length, list);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    return function;
}

static const CType *derive_function(Parser *parser, const CType *result, const Derivation *function)
{
    if (result->kind == CTYPE_ARRAY || result->kind == CTYPE_FUNCTION) {
        error_at(parser, function->loc, "a function cannot return type %s", quoted(parser, result));
        result = basic_type(parser, CTYPE_ERROR);
    }
    const ParameterList *list = &function->parameters;
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, list->variable_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->variable_count && function->has_prototype; i++) {
        if (list->variables[i]->is_parameter)
            parameters[count++] = ctype_unqualified(parser->types, list->variables[i]->type);
    }
    CType *type = ctype_function(parser->types, ctype_unqualified(parser->types, result), parameters, count);
    type->has_prototype = function->has_prototype;
    type->is_variadic = function->is_variadic;
    return type;
}

/* ---- Declarators ---- */

static void parse_derivations(Parser *parser, NameRule rule, Declarator *declarator);

static void parse_pointer(Parser *parser, NameRule rule, Declarator *declarator)
{
    SourceLoc loc = parser->token.loc;
    unsigned qualifiers = 0;
    for (advance(parser);; advance(parser)) {
        parse_attributes(parser, &declarator->attributes);
        if (!IS_AMONG(parser->token.kind, KEYWORDS_QUALIFIER))
            break;
        qualifiers |= qualifier_of(parser->token.kind);
    }
    uint8_t address_space = declarator->attributes.address_space;
    declarator->attributes.address_space = 0;
    parse_derivations(parser, rule, declarator);
    Derivation pointer = {
        .kind = CTYPE_POINTER, .loc = loc, .qualifiers = (uint8_t)qualifiers, .address_space = address_space};
    array_push(&parser->scratch, &parser->derivations, pointer);
}

/* A `(` before the name opens either an inner declarator or, if there is no name, a parameter list. */
static void parse_parenthesized(Parser *parser, NameRule rule, Declarator *declarator)
{
    SourceLoc opening = parser->token.loc;
    advance(parser);
    parse_attributes(parser, &declarator->attributes);
    bool has_parameters = at(parser, TOKEN_RIGHT_PAREN) || at(parser, TOKEN_ELLIPSIS) || at(parser, KEYWORD_REGISTER) ||
                          starts_type_name(&parser->token);
    if (rule != NAME_REQUIRED && has_parameters) {
        Derivation function = parse_function_suffix(parser, opening);
        array_push(&parser->scratch, &parser->derivations, function);
    } else {
        parse_derivations(parser, rule, declarator);
        expect_closing(parser, TOKEN_RIGHT_PAREN, opening);
    }
}

static void parse_direct_declarator(Parser *parser, NameRule rule, Declarator *declarator)
{
    if (at(parser, TOKEN_LEFT_PAREN)) {
        parse_parenthesized(parser, rule, declarator);
    } else if (at(parser, TOKEN_IDENTIFIER) && rule != NAME_ABSENT) {
        declarator->loc = parser->token.loc;
        declarator->identifier = expect_identifier(parser);
    } else if (rule == NAME_REQUIRED) {
        syntax_error(parser, parser->token.loc, "expected identifier or '('");
    }
    while (at(parser, TOKEN_LEFT_PAREN) || at(parser, TOKEN_LEFT_BRACKET)) {
        SourceLoc opening = parser->token.loc;
        if (at_standard_attribute(parser)) {
            parse_attributes(parser, &declarator->attributes);
            continue;
        }
        Derivation suffix = accept_token(parser, TOKEN_LEFT_PAREN) ? parse_function_suffix(parser, opening)
                                                                   : parse_array_suffix(parser);
        array_push(&parser->scratch, &parser->derivations, suffix);
    }
}

static void parse_derivations(Parser *parser, NameRule rule, Declarator *declarator)
{
    begin_nested(parser);
    if (at(parser, TOKEN_STAR))
        parse_pointer(parser, rule, declarator);
    else
        parse_direct_declarator(parser, rule, declarator);
    end_nested(parser);
}

static const CType *derive(Parser *parser, const CType *type, const Derivation *derivation)
{
    if (type->depth >= MAX_TYPE_DEPTH)
        report_fatal(parser->diagnostics, derivation->loc, "the type is nested more than %d levels deep",
                     MAX_TYPE_DEPTH);
    if (derivation->kind == CTYPE_FUNCTION)
        return derive_function(parser, type, derivation);
    if (type->kind == CTYPE_ERROR)
        return type;
    if (derivation->kind == CTYPE_ARRAY)
        return derive_array(parser, type, derivation);
    if (type->kind == CTYPE_FUNCTION && derivation->qualifiers & QUALIFIER_RESTRICT)
        error_at(parser, derivation->loc, "a pointer to a function cannot be 'restrict'");
    type = ctype_qualified(parser->types, ctype_pointer(parser->types, type), derivation->qualifiers);
    return ctype_in_address_space(parser->types, type, derivation->address_space);
}

/* `is_outermost`: it gives the declared name its kind of type. */
static void check_placement(Parser *parser, const Derivation *derivation, const Specifiers *specifiers,
                            bool is_outermost)
{
    if (derivation->kind == CTYPE_ARRAY && (derivation->qualifiers || derivation->is_static) &&
        (!is_outermost || specifiers->context != IN_PARAMETER))
        error_at(parser, derivation->loc, "'static' and qualifiers may stand only in the first '[]' of a parameter");
    if (!derivation->parameters.is_identifier_list)
        return;
    bool may_define = is_outermost && specifiers->context == IN_DECLARATION && specifiers->storage != KEYWORD_TYPEDEF &&
                      (at(parser, TOKEN_LEFT_BRACE) || starts_declaration(parser));
    const Decl *first = derivation->parameters.variables[0];
    if (!may_define)
        report_unknown_type(parser, identifier_of(parser, first->name), first->loc);
}

static const CType *as_noreturn(Parser *parser, const CType *type)
{
    if (type->kind == CTYPE_POINTER && type->element->kind == CTYPE_FUNCTION)
        return ctype_qualified(parser->types, ctype_pointer(parser->types, as_noreturn(parser, type->element)),
                               type->qualifiers);
    if (type->kind != CTYPE_FUNCTION)
        return type;
    CType *copy = ctype_copy(parser->types, type);
    copy->is_noreturn = true;
    return copy;
}

void parse_declarator(Parser *parser, const Specifiers *specifiers, NameRule rule, Declarator *declarator)
{
    *declarator = (Declarator){.loc = parser->token.loc, .attributes = specifiers->attributes};
    Attributes *attributes = &declarator->attributes;
    uint32_t first = parser->derivations.count;
    parse_attributes(parser, attributes);
    parse_derivations(parser, rule, declarator);
    if (rule == NAME_REQUIRED && accept_token(parser, KEYWORD_ASM)) {
        expect(parser, TOKEN_LEFT_PAREN);
        declarator->asm_label = intern_string(&parser->context->names, parse_string_text(parser));
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    parse_attributes(parser, attributes);

    /* A vector attribute belongs to the base type, and an address space to what is declared. */
    uint8_t address_space = attributes->address_space;
    attributes->address_space = 0;
    const CType *type = apply_type_attributes(parser, specifiers->type, attributes);
    while (parser->derivations.count > first) {
        const Derivation *derivation = &array_pop(&parser->derivations);
        check_placement(parser, derivation, specifiers, parser->derivations.count == first);
        type = derive(parser, type, derivation);
        declarator->has_parameters = derivation->kind == CTYPE_FUNCTION;
        declarator->array_qualifiers = derivation->qualifiers;
        if (declarator->has_parameters)
            declarator->parameters = derivation->parameters;
    }
    attributes->address_space = address_space;
    type = apply_type_attributes(parser, type, attributes);
    declarator->type = attributes->flags & CATTR_NORETURN ? as_noreturn(parser, type) : type;
}
