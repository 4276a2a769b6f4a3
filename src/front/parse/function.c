/* Function definitions, and their labels. */
#include "front/check.h"
#include "front/declaration.h"

#include <string.h>

/* ---- Labels ---- */

Label *new_label(Parser *parser, const Name *name, SourceLoc loc)
{
    Label *label = arena_new(parser->arena, Label);
    *label = (Label){
        .name = name, .loc = loc, .index = parser->function.body->label_count++, .function = parser->function.decl};
    if (name)
        array_push(&parser->scratch, &parser->function.labels, label);
    return label;
}

Label *find_label(Parser *parser, Identifier *identifier, SourceLoc loc, Action action)
{
    note_reference(parser->references, identifier->name, (Reference){loc, action, .entity = ENTITY_LABEL}, NULL);
    if (!identifier->label || identifier->label->function != parser->function.decl || identifier->label->is_finished)
        identifier->label = new_label(parser, identifier->name, loc);
    return identifier->label;
}

void check_jump_barriers(Parser *parser, const JumpLimit *from, const JumpLimit *to, SourceLoc loc)
{
    while (to && from && from != to)
        from = from->outer;
    if (!to || from)
        return;
    error_at(parser, loc, "cannot jump into the scope of %s", to->what);
    note_at(parser, to->loc, "the scope starts here");
}

static void finish_labels(Parser *parser)
{
    FunctionState *state = &parser->function;
    for (uint32_t i = 0; i < state->labels.count; i++) {
        Label *label = state->labels.at[i];
        label->is_finished = true;
        if (!label->is_defined && label->is_used)
            error_at(parser, label->loc, "use of undeclared label '%s'", label->name->text);
        else if (!label->is_used)
            warn_at(parser, WARNING_UNUSED_LABEL, label->loc, "unused label '%s'", label->name->text);
    }
    for (uint32_t i = 0; i < state->gotos.count; i++) {
        const Stmt *jump = state->gotos.at[i].stmt;
        if (jump->label->is_defined && jump->label->omp_region != state->gotos.at[i].omp_region)
            error_at(parser, jump->loc, "'goto' cannot jump into or out of an OpenMP region");
        else
            check_jump_barriers(parser, state->gotos.at[i].barrier, jump->label->barrier, jump->loc);
    }
}

/* ---- Bodies ---- */

OpenFunction open_function(Parser *parser, Decl *function)
{
    OpenFunction open = {.outer = parser->function};
    FunctionBody *body = arena_new(parser->arena, FunctionBody);
    body->is_strict_fp = parser->pragmas.floats.is_strict;
    function->body = body;
    parser->function = (FunctionState){.decl = function, .body = body};
    open.scope = open_scope(parser);
    return open;
}

void close_function(Parser *parser, OpenFunction open, Stmt *block)
{
    parser->function.body->block = block;
    close_scope(parser, open.scope);
    finish_labels(parser);
    parser->function = open.outer;
}

static void bind_parameter_names(Parser *parser, const ParameterList *list)
{
    for (uint32_t i = 0; i < list->binding_count; i++) {
        const Binding *binding = &list->bindings[i];
        if (binding->tag)
            bind_tag(parser, binding->identifier, binding->tag);
        else
            bind_decl(parser, binding->identifier, binding->decl);
    }
}

static void parse_old_style_declaration(Parser *parser)
{
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_PARAMETER);
    if (accept_token(parser, TOKEN_SEMICOLON))
        return;
    do {
        Declarator declarator;
        parse_declarator(parser, &specifiers, NAME_REQUIRED, &declarator);
        if (!declarator.identifier)
            return;
        Decl *decl = look_up(declarator.identifier);
        if (!decl || !decl->is_parameter || !decl->is_implicit) {
            error_at(parser, declarator.loc, "'%s' is not a parameter that lacks a type",
                     declarator.identifier->name->text);
            continue;
        }
        decl->type = adjust_parameter_type(parser, &declarator);
        decl->is_implicit = false;
        note_decl_use(parser, decl, declarator.loc, ACTION_DECLARES);
        decl->attributes = declarator.attributes.flags & CATTR_UNUSED;
    } while (accept_token(parser, TOKEN_COMMA));
    expect_semicolon(parser, "declaration");
}

/* Reads the declarations between the names and the body, as if they were part of the parameter list. */
static void parse_old_style_parameters(Parser *parser, Declarator *declarator)
{
    ParameterList *list = &declarator->parameters;
    uint32_t count = list->variable_count;
    for (uint32_t i = 0; i < count; i++)
        array_push(&parser->scratch, &parser->parameter_stack, list->variables[i]);
    Scope scope = open_scope(parser);
    parser->prototype_depth++;
    bind_parameter_names(parser, list);
    while (!at(parser, TOKEN_LEFT_BRACE) && !at(parser, TOKEN_END))
        parse_old_style_declaration(parser);
    close_parameter_list(parser, scope, 0, 0, list);

    const CType **promoted = arena_uninitialized(parser->arena, const CType *, count);
    for (uint32_t i = 0; i < count; i++) {
        const Decl *decl = list->variables[i];
        if (decl->is_implicit && decl->name && parser->standard >= STANDARD_C99)
            warn_at(parser, WARNING_IMPLICIT_INT, decl->loc, "parameter '%s' was not declared, defaults to 'int'",
                    decl->name->text);
        promoted[i] = promoted_argument_type(parser, ctype_unqualified(parser->types, decl->type));
    }
    CType *type = ctype_function(parser->types, declarator->type->element, promoted, count);
    type->has_prototype = false;
    declarator->type = type;
}

static void adopt_parameters(Parser *parser, const ParameterList *list, StmtList *statements)
{
    FunctionBody *body = parser->function.body;
    body->parameters = arena_uninitialized(parser->arena, Decl *, list->variable_count);
    for (uint32_t i = 0; i < list->variable_count; i++) {
        Decl *decl = list->variables[i];
        if (!require_complete(parser, decl->type, decl->loc, "parameter"))
            decl->type = basic_type(parser, CTYPE_ERROR);
        decl->function = parser->function.decl;
        decl->index = body->local_count++;
        decl->size = decl->type->size;
        decl->alignment = decl->type->alignment;
        decl->details = NULL;
        if (decl->is_parameter)
            body->parameters[body->parameter_count++] = decl;
    }
    bind_parameter_names(parser, list);
    for (uint32_t i = 0; i < list->length_count; i++)
        array_push(&parser->scratch, &parser->pending_lengths, list->lengths[i]);
    append_pending_lengths(parser, 0, statements);
}

static void check_definition(Parser *parser, const Declarator *declarator, const Decl *decl, bool was_prototyped)
{
    const CType *result = decl->type->element;
    if (result->kind != CTYPE_VOID)
        require_complete(parser, result, declarator->loc, "function's result");
    if (declarator->parameters.has_unspecified_length)
        error_at(parser, declarator->loc, "'[*]' is not allowed in a function definition");
    if (decl->attributes & CATTR_KERNEL && result->kind != CTYPE_VOID)
        error_at(parser, declarator->loc, "a kernel must return 'void'");
    if (!was_prototyped && decl->linkage == CLINKAGE_EXTERNAL && !decl->is_inline &&
        strcmp(decl->name->text, "main") != 0)
        warn_at(parser, WARNING_MISSING_PROTOTYPES, declarator->loc, "no previous prototype for function '%s'",
                decl->name->text);
}

void parse_function_definition(Parser *parser, const Specifiers *specifiers, Declarator *declarator)
{
    if (declarator->parameters.is_identifier_list)
        parse_old_style_parameters(parser, declarator);
    check_declarator(parser, specifiers, declarator);
    if (parser->omp)
        omp_note_definition(parser, specifiers, declarator);
    const Decl *previous = declarator->identifier->linked;
    bool was_prototyped = previous && previous->kind == DECL_FUNCTION && previous->type->has_prototype;
    /* Under GNU's rules, an `extern inline` body gives way to a later one. */
    if (previous && previous->is_defined && !(previous->is_declared_extern && !previous->is_declared_plain)) {
        error_at(parser, declarator->loc, "redefinition of '%s'", previous->name->text);
        note_at(parser, previous->loc, "previous definition is here");
        declarator->identifier->linked = NULL;
    }
    Decl *decl = declare_linked(parser, specifiers, declarator, true);
    apply_options_pragmas(parser, decl);
    check_definition(parser, declarator, decl, was_prototyped);
    mark_defined(parser, decl, declarator->loc);
    if (parser->omp)
        omp_note_declaration(parser, decl, &declarator->parameters);

    uint32_t errors_before = hard_error_count(parser->diagnostics);
    OpenFunction open = open_function(parser, decl);
    StmtList statements = {0};
    adopt_parameters(parser, &declarator->parameters, &statements);
    Stmt *block = parse_block_items(parser, statements);
    close_function(parser, open, block);
    if (hard_error_count(parser->diagnostics) == errors_before)
        check_flow(parser, decl);
    /* The closing brace is consumed last, since that may run the pragmas after it. */
    accept_token(parser, TOKEN_RIGHT_BRACE);
}
