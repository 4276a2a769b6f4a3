/* Names, with their qualifiers and template arguments. */
#include "front/cxx/cxx.h"

#include <string.h>

bool at_name(const Parser *parser)
{
    return IS_AMONG(parser->token.kind, TOKEN_IDENTIFIER, TOKEN_SCOPE, KEYWORD_DECLTYPE);
}

static const char *scope_text(Parser *parser, const NameScope *scope)
{
    if (scope->record)
        return quoted(parser, scope->record->tag->type);
    return scope->name ? arena_printf(&parser->scratch, "namespace '%s'", scope->name->name->text)
                       : "the global namespace";
}

void report_unknown_name(Parser *parser, const NameUse *name, const char *what)
{
    if (!name->identifier)
        return;
    const char *text = name->identifier->name->text;
    const NameScope *qualifier = name->qualifier;
    bool is_standard = qualifier && is_namespace_std(qualifier);
    if (map_get(&parser->cxx->host_names, name->identifier->name->id).number && !(qualifier && qualifier->record))
        error_at(parser, name->loc, "'%s' is a host function, which device code cannot call", text);
    else if (is_standard)
        error_at(parser, name->loc, "'std::%s' is not available in device code", text);
    else if (qualifier)
        error_at(parser, name->loc, "no %s named '%s' in %s", what, text, scope_text(parser, qualifier));
    else if (strcmp(text, "thrust") == 0)
        error_at(parser, name->loc, "the library '%s' is not supported", text);
    else
        error_at(parser, name->loc, "use of undeclared %s '%s'", strcmp(what, "type") == 0 ? what : "identifier", text);
}

/* ---- Template arguments ---- */

bool skip_if_dependent(Parser *parser, TokenIndex end)
{
    if (!parser->cxx->context.scope->has_placeholders)
        return false;
    const CxxTokens *tokens = &parser->cxx->tokens;
    for (TokenIndex at = position(parser); at < end; at++) {
        const Entity *entity =
            kind_at(tokens, at) == TOKEN_IDENTIFIER ? look_up_local(parser, token_at(tokens, at)->identifier) : NULL;
        if (entity && entity->is_dependent) {
            seek(parser, end);
            return true;
        }
    }
    return false;
}

static bool at_end_of_argument(const Parser *parser)
{
    return IS_AMONG(parser->token.kind, TOKEN_COMMA, TOKEN_GREATER, TOKEN_ELLIPSIS);
}

static bool is_static_name(const Expr *expr)
{
    return expr->kind == EXPR_DECL && expr->decl->storage == STORAGE_STATIC;
}

static bool is_null_address(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = expr->operand;
    return is_null_constant(expr);
}

static TemplateArgument address_argument(Decl *decl, const CType *type)
{
    return (TemplateArgument){ARGUMENT_VALUE, .type = type, .address = decl};
}

TemplateArgument value_argument(Parser *parser, Expr *expr)
{
    if (overloads_of(expr) && overloads_of(expr)->name.found.count && !choose_overload(parser, expr, NULL))
        return (TemplateArgument){ARGUMENT_VALUE, .type = expr->type, .overloads = expr};
    if (overloads_of(expr))
        expr = resolved(parser, expr);
    if (member_pointed_to(expr->type))
        return member_pointer_argument(parser, expr);
    const Expr *named = expr->kind == EXPR_ADDRESS ? expr->operand : expr;
    if (is_static_name(named) && (named != expr || named->type->kind == CTYPE_FUNCTION))
        return address_argument(named->decl, ctype_pointer(parser->types, named->type));
    if (is_static_name(expr) && (expr->type->kind == CTYPE_ARRAY || !(cv_of(expr->type) & QUALIFIER_CONST)))
        return address_argument(expr->decl, reference_to(parser, expr->type, LVALUE_REFERENCE));
    if (expr->type->kind == CTYPE_POINTER && is_null_address(expr))
        return (TemplateArgument){ARGUMENT_VALUE, .type = unqualified(parser, expr->type)};
    if (class_of(expr->type))
        expr = scalar_operand(parser, expr);
    const Expr *literal = is_error(expr) ? NULL : fold_constant(parser, make_rvalue(parser, expr));
    if (literal && literal->kind == EXPR_INTEGER)
        return (TemplateArgument){ARGUMENT_VALUE, .type = unqualified(parser, literal->type),
                                  .value = literal->integer};
    if (!is_error(expr))
        error_at(parser, start_of(expr), "a template argument must be a type or an integer constant");
    return (TemplateArgument){ARGUMENT_TYPE, .type = basic_type(parser, CTYPE_ERROR)};
}

/* A bare name: the usual case, which is then parsed only once. */
static bool parse_named_argument(Parser *parser, TemplateArgument *argument)
{
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    const Entity *entity = name.found.count ? name.found.at[0] : NULL;
    if (!at_end_of_argument(parser))
        return false;
    if (name.is_type && !name.is_dependent)
        *argument = (TemplateArgument){ARGUMENT_TYPE, .type = name.type};
    else if (entity && entity->kind == ENTITY_TEMPLATE && !is_function_entity(entity) && !name.has_arguments)
        *argument = (TemplateArgument){ARGUMENT_TEMPLATE, .generic = entity->generic};
    else if (entity && entity->kind == ENTITY_ARGUMENT)
        *argument = *entity->argument;
    else
        return false;
    argument->is_expansion = false;
    return true;
}

/* A demangler writes a function as `name(parameters)`, after its result if it is an instance of a template. It writes
 * the function's address as `&(function)`. */
static Callable *parse_demangled_function(Parser *parser)
{
    bool is_address = accept_token(parser, TOKEN_AMPERSAND) && accept_token(parser, TOKEN_LEFT_PAREN);
    if (at_type(parser))
        parse_pointer_operators(parser, parse_cxx_specifiers(parser, NULL).type, NULL, &(Attributes){0});
    if (!at_name(parser))
        return NULL;
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    if (!name.found.count || !is_function_entity(name.found.at[0]) || !at(parser, TOKEN_LEFT_PAREN))
        return NULL;
    const CType *type = parse_prototype(parser, basic_type(parser, CTYPE_VOID), &(Prototype){0});
    if (is_address)
        expect(parser, TOKEN_RIGHT_PAREN);
    Expr *overloads = new_unresolved(parser, (Unresolved){.name = name}, name.loc);
    Callable *only = choose_overload(parser, overloads, NULL);
    return only ? only : choose_overload(parser, overloads, type);
}

TemplateArgument parse_template_argument(Parser *parser)
{
    TemplateArgument argument;
    Mark start = mark(parser);
    Callable *function = start.position >= parser->cxx->requests_at ? parse_demangled_function(parser) : NULL;
    if (function)
        return value_argument(parser, function_designator(parser, function, parser->token.loc));
    rewind_to(parser, start);
    if (at_name(parser) && parse_named_argument(parser, &argument))
        return argument;
    rewind_to(parser, start);
    if (at_type(parser)) {
        argument = (TemplateArgument){ARGUMENT_TYPE, .type = parse_type_name(parser)};
        if (at_end_of_argument(parser))
            return argument;
        rewind_to(parser, start);
    }
    TokenIndex end = end_of_element(&parser->cxx->tokens, position(parser), true);
    if (skip_if_dependent(parser, end - (kind_at(&parser->cxx->tokens, end - 1) == TOKEN_ELLIPSIS)))
        return (TemplateArgument){.kind = ARGUMENT_OPAQUE};
    bool was_in_arguments = parser->cxx->context.in_arguments;
    parser->cxx->context.in_arguments = true;
    Expr *expr = parse_constant_expression(parser);
    parser->cxx->context.in_arguments = was_in_arguments;
    return value_argument(parser, expr);
}

ArgumentList parse_template_arguments(Parser *parser)
{
    ArgumentList arguments = {0};
    SourceLoc opening = parser->token.loc;
    advance(parser);
    begin_nested(parser);
    for (bool more = !at(parser, TOKEN_GREATER); more; more = accept_token(parser, TOKEN_COMMA)) {
        PackExpansion expansion;
        TokenIndex first = position(parser);
        bool expands = begin_list_expansion(parser, true, &expansion);
        TokenIndex end = expands ? end_of_element(&parser->cxx->tokens, first, true) : 0;
        while (!expands || next_expansion(parser, &expansion, end)) {
            TemplateArgument argument = parse_template_argument(parser);
            argument.is_expansion = expands ? expansion.packs.at[0]->elements.at[expansion.next - 1]->is_expansion
                                            : accept_token(parser, TOKEN_ELLIPSIS);
            array_push(&parser->scratch, &arguments, argument);
            if (!expands)
                break;
        }
    }
    end_nested(parser);
    if (!expect(parser, TOKEN_GREATER))
        note_at(parser, opening, "to match this '<'");
    return arguments;
}

/* ---- One component of a name ---- */

static bool is_type_or_scope(const Entity *entity)
{
    return IS_AMONG(entity->kind, ENTITY_TYPE, ENTITY_SCOPE) ||
           (entity->kind == ENTITY_TEMPLATE && IS_AMONG(entity->generic->kind, TEMPLATE_CLASS, TEMPLATE_ALIAS));
}

/* A variable or function hides a class of its name, except where only a class can be meant. */
static EntityList of_one_sort(Parser *parser, EntityList found, bool prefers_types)
{
    EntityList preferred = {0};
    for (uint32_t i = 0; i < found.count; i++) {
        if (is_type_or_scope(found.at[i]) == prefers_types)
            array_push(&parser->scratch, &preferred, found.at[i]);
    }
    return preferred.count ? preferred : found;
}

/* The template that a name means before a `<`; or null. */
static Template *template_of(const Entity *entity)
{
    if (entity->kind == ENTITY_TEMPLATE)
        return entity->generic;
    const Class *record = entity->kind == ENTITY_TYPE ? class_of(entity->type) : NULL;
    return record && !record->placeholder ? record->generic : NULL;
}

static void apply_arguments(Parser *parser, NameUse *name)
{
    const Entity *entity = name->found.at[0];
    Template *generic = template_of(entity);
    bool is_dependent = is_dependent_argument(&(TemplateArgument){ARGUMENT_PACK, .pack = name->arguments});
    Entity *instance = NULL;
    if (!generic && entity->kind != ENTITY_ARGUMENT) {
        error_at(parser, name->loc, "'%s' is no template", name->identifier->name->text);
    } else if (entity->kind == ENTITY_ARGUMENT || (is_dependent && generic->kind == TEMPLATE_CLASS)) {
        TemplateArgument head = generic ? (TemplateArgument){ARGUMENT_TEMPLATE, .generic = generic} : *entity->argument;
        instance =
            new_entity(parser, (Entity){ENTITY_TYPE, .type = instance_type(parser, head, name->arguments, name->loc)});
    } else if (is_dependent && generic->kind == TEMPLATE_VARIABLE) {
        name->is_dependent = true;
        return;
    } else {
        instance = instantiate_as_written(parser, generic, name->arguments, name->loc);
    }
    if (!instance)
        instance = new_entity(parser, (Entity){ENTITY_TYPE, .type = basic_type(parser, CTYPE_ERROR)});
    name->found = (EntityList){0};
    array_push(&parser->scratch, &name->found, instance);
}

static bool takes_arguments(const NameUse *name)
{
    for (uint32_t i = 0; i < name->found.count; i++) {
        const Entity *entity = name->found.at[i];
        if (template_of(entity) || (entity->kind == ENTITY_ARGUMENT && !entity->argument->type))
            return true;
    }
    return false;
}

static void parse_last_word(Parser *parser, NameUse *name)
{
    Cxx *cxx = parser->cxx;
    if (accept_token(parser, TOKEN_TILDE)) {
        if (expect_identifier(parser) && at(parser, TOKEN_LESS))
            seek(parser, after_angles(&cxx->tokens, position(parser)));
        name->identifier = cxx->destructor;
    } else if (!at(parser, KEYWORD_OPERATOR)) {
        name->identifier = expect_identifier(parser);
    } else if ((name->identifier = operator_name(parser, position(parser))) == cxx->conversion) {
        advance(parser);
        Specifiers specifiers = {0};
        parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
        name->type = parse_pointer_operators(parser, specifiers.type, NULL, &specifiers.attributes);
    } else {
        advance(parser);
        TokenKind first = parser->token.kind, second = kind_ahead(parser, 1);
        if (parser->token.flags & TOKEN_JOINS_NEXT || first == TOKEN_STRING ||
            (first == TOKEN_ARROW && second == TOKEN_STAR) ||
            (IS_AMONG(first, KEYWORD_NEW, KEYWORD_DELETE) && second == TOKEN_LEFT_BRACKET))
            advance(parser);
        skip_group(parser);
    }
}

static bool precedes_scope(const Parser *parser)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex next = at(parser, TOKEN_LESS) ? after_angles(tokens, position(parser)) : position(parser);
    return kind_at(tokens, next) == TOKEN_SCOPE && next;
}

static void parse_component(Parser *parser, NameUse *name, NamePurpose purpose, NameScope *members)
{
    bool is_template = accept_token(parser, KEYWORD_TEMPLATE);
    *name = (NameUse){.loc = parser->token.loc,
                      .first = name->first,
                      .qualifier = name->qualifier,
                      .is_dependent = name->is_dependent};
    parse_last_word(parser, name);
    if (!name->identifier)
        return;
    bool is_declared = purpose == NAME_DECLARED && !precedes_scope(parser);
    if (name->is_dependent || is_declared) {
        name->has_arguments = (is_template || is_declared) && at(parser, TOKEN_LESS);
        if (name->has_arguments)
            name->arguments = parse_template_arguments(parser);
        return;
    }
    NameScope *scope = name->qualifier ? name->qualifier : members;
    if (scope)
        name->found = look_up_in(parser, scope, name->identifier);
    if (!scope || (!name->qualifier && !name->found.count && precedes_scope(parser)))
        name->found = look_up_name(parser, name->identifier);
    Class *converted =
        name->identifier == parser->cxx->conversion && name->found.count ? owner_of_entity(name->found.at[0]) : NULL;
    if (converted)
        name->found =
            conversions_named(parser, scope && scope->record ? scope->record : converted, name->type, name->loc);
    name->found = of_one_sort(parser, name->found, purpose == NAME_OF_TAG || at(parser, TOKEN_SCOPE));
    if (scope)
        check_name_access(parser, scope->record, name);
    name->has_arguments = at(parser, TOKEN_LESS) && takes_arguments(name);
    if (name->has_arguments) {
        name->arguments = parse_template_arguments(parser);
        if (!is_function_entity(name->found.at[0]))
            apply_arguments(parser, name);
    }
    if (name->found.count && name->found.at[0]->kind == ENTITY_TYPE) {
        name->is_type = true;
        name->type = name->found.at[0]->type;
    }
}

/* Makes what the name means the qualifier of what follows. */
static void enter_qualifier(Parser *parser, NameUse *name)
{
    if (name->is_dependent || (name->is_type && is_dependent_type(name->type))) {
        name->is_dependent = true;
    } else if (name->is_type && name->type->tag && name->type->tag->record) {
        name->qualifier = name->type->tag->record->scope;
    } else if (name->found.count && name->found.at[0]->kind == ENTITY_SCOPE) {
        name->qualifier = name->found.at[0]->scope;
    } else {
        if (name->is_type && name->type->kind != CTYPE_ERROR)
            error_at(parser, name->loc, "type %s has no members", quoted(parser, name->type));
        else if (!name->is_type)
            report_unknown_name(parser, name, "class or namespace");
        stall(parser);
    }
}

NameUse parse_cxx_name(Parser *parser, NamePurpose purpose, NameScope *members)
{
    NameUse name = {.loc = parser->token.loc, .first = position(parser)};
    if (at(parser, KEYWORD_DECLTYPE)) {
        name.type = parse_decltype(parser);
        name.is_type = true;
    } else {
        name.qualifier = accept_token(parser, TOKEN_SCOPE) ? parser->cxx->global : NULL;
        parse_component(parser, &name, purpose, members);
    }
    while (at(parser, TOKEN_SCOPE) && kind_ahead(parser, 1) != TOKEN_STAR) {
        enter_qualifier(parser, &name);
        advance(parser);
        parse_component(parser, &name, purpose, NULL);
    }
    return name;
}

NameScope *parse_namespace_name(Parser *parser)
{
    NameUse name = parse_cxx_name(parser, NAME_OF_TAG, NULL);
    if (name.found.count && name.found.at[0]->kind == ENTITY_SCOPE)
        return name.found.at[0]->scope;
    report_unknown_name(parser, &name, "namespace");
    return NULL;
}

bool at_type(Parser *parser)
{
    if (!at_name(parser))
        return IS_AMONG(parser->token.kind, KEYWORDS_STARTING_TYPE_NAME, KEYWORD_TYPENAME, KEYWORD_AUTO);
    Mark start = mark(parser);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    rewind_to(parser, start);
    return name.is_type;
}

Template *class_template_named(const NameUse *name)
{
    const Entity *entity = name->found.count && !name->has_arguments ? name->found.at[0] : NULL;
    return entity && entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_CLASS ? entity->generic
                                                                                                : NULL;
}
