/* Function bodies. One is parsed only if the function is used: after the present one, or at once for its result's type
 * or for its value as a constant. */
#include "front/cxx/cxx.h"

/* ---- Finding the definition ---- */

typedef Array(const NameScope *) ScopeList;

/* The argument scopes around a class's members, innermost first. */
static ScopeList enclosing_arguments(Parser *parser, const NameScope *scope)
{
    ScopeList list = {0};
    for (; scope; scope = scope->parent) {
        if (scope->bound && scope->bound->parameters.count)
            array_push(&parser->scratch, &list, scope);
    }
    return list;
}

/* Binds the parameters in the headers of a definition outside its class to the arguments of that class and function. */
static void bind_headers(Parser *parser, const Callable *callable, const Outline *outline)
{
    CxxContext *context = &parser->cxx->context;
    ScopeList outer = enclosing_arguments(parser, callable->home);
    seek(parser, outline->header);
    for (uint32_t i = 0; i < outline->header_count; i++) {
        Template *header = new_template(parser, TEMPLATE_FUNCTION, callable->name, context->scope);
        header->parameters = parse_template_header(parser);
        ArgumentList arguments = outer.count ? array_pop(&outer)->arguments : callable->arguments;
        if (header->parameters.count && header->parameters.count != arguments.count)
            error_at(parser, parser->token.loc, "the template parameters do not match");
        else if (header->parameters.count)
            context->scope = bind_arguments(parser, header, context->scope, arguments);
    }
}

static void try_definition(Parser *parser, Callable *callable, const Pending *pending)
{
    Detour detour = begin_apart(parser, callable->home, pending->outline.first, NULL);
    bind_headers(parser, callable, &pending->outline);
    CxxDeclarator declarator;
    const Callable *found =
        has_failed_since(parser, detour.mark) ? NULL : parse_function_head(parser, pending, &declarator);
    bool has_own_header = pending->outline.header_count > enclosing_arguments(parser, callable->home).count;
    if (found && declarator.name.qualifier == callable->home && same_parameters(found->type, callable->type) &&
        found->prototype->qualifiers == callable->prototype->qualifiers && (!has_own_header || callable->generic) &&
        (!declarator.name.has_arguments ||
         same_arguments(declarator.name.arguments, flattened(parser, callable->arguments))) &&
        (callable->role != ROLE_CONVERSION || same_type(found->type->element, callable->type->element))) {
        callable->source = found->source;
        callable->defining = found->defining;
        callable->is_defaulted |= found->is_defaulted;
        callable->words |= found->words & WORD_INLINE;
        callable->decl->attributes |= found->decl->attributes;
    }
    take_errors(parser, detour.mark);
    end_detour(parser, &detour);
}

static void use_template_definition(Parser *parser, Callable *callable)
{
    Template *generic = callable->generic;
    if (generic->source)
        look_up_everywhere(parser, generic->scope, generic->name);
    Template *definition = generic->definition;
    if (callable->source || !definition)
        return;
    NameScope *scope = bind_arguments(parser, definition, definition->scope, callable->arguments);
    Detour detour = begin_apart(parser, scope, definition->source->outline.start, callable->request);
    CxxDeclarator declarator;
    const Callable *found = parse_function_head(parser, definition->source, &declarator);
    end_detour(parser, &detour);
    if (found) {
        callable->source = found->source;
        callable->defining = found->defining;
        callable->decl->details = found->decl->details ? found->decl->details : callable->decl->details;
    }
}

static void find_definition(Parser *parser, Callable *callable)
{
    if (callable->generic)
        use_template_definition(parser, callable);
    else if (!callable->source && !callable->owner)
        look_up_everywhere(parser, callable->home, callable->name);
    /* A member that is defined in its class may still be specialized outside it. */
    PendingList outside = qualified_declarations(parser, callable->name);
    for (uint32_t i = 0; i < outside.count; i++) {
        const Outline *outline = &outside.at[i]->outline;
        bool specializes_class = outline->header && kind_at(&parser->cxx->tokens, outline->header + 2) == TOKEN_GREATER;
        if (outline->kind == OUTLINE_FUNCTION && (outline->is_specialization || specializes_class || !callable->source))
            try_definition(parser, callable, outside.at[i]);
    }
}

/* ---- Constructors ---- */

/* The `(` or `{` of each member's initializer, by member. */
typedef struct MemberInitializers {
    IndexArray arguments;
    Array(Expr *) targets; /* where that is a part of an anonymous member */
    TokenIndex delegation;
} MemberInitializers;

static void note_initializer(Parser *parser, Class *record, Expr *object, MemberInitializers *list)
{
    const Tag *tag = record->tag;
    const Member *member =
        at(parser, TOKEN_IDENTIFIER) ? find_member(parser, tag, parser->token.identifier->name) : NULL;
    NameUse name = member ? (NameUse){.loc = parser->token.loc, .identifier = expect_identifier(parser)}
                          : parse_cxx_name(parser, NAME_OF_TAG, NULL);
    for (uint32_t i = 0; name.is_type && i < tag->member_count; i++) {
        if (tag->members[i].is_base && same_unqualified(tag->members[i].type, name.type))
            member = &tag->members[i];
    }
    if (member) {
        list->arguments.at[member - tag->members] = position(parser);
        if (!member->name && !member->is_base)
            list->targets.at[member - tag->members] =
                make_member(parser, object, name.identifier->name, false, name.loc);
    } else if (name.is_type && name.type->tag == tag) {
        list->delegation = position(parser);
    } else if (name.identifier) {
        error_at(parser, name.loc, "'%s' is no member or base of %s", name.identifier->name->text,
                 quoted(parser, tag->type));
    }
    skip_group(parser);
}

static Expr *parse_member_initializer(Parser *parser, Expr *target, TokenIndex arguments)
{
    seek(parser, arguments);
    SourceLoc loc = parser->token.loc;
    WrittenInitializer written = parse_written_initializer(parser);
    return construct(parser, target, initial_value(parser, target->type, written, loc));
}

static void initialize_members(Parser *parser, Callable *callable, StmtList *statements)
{
    Class *record = callable->owner;
    const Tag *tag = record->tag;
    SourceLoc loc = callable->decl->loc;
    Expr *object = pointee(parser, make_reference(parser, callable->self, loc));
    MemberInitializers list = {0};
    array_extend_zeroed(&parser->scratch, &list.arguments, tag->member_count);
    array_extend_zeroed(&parser->scratch, &list.targets, tag->member_count);
    for (bool more = accept_token(parser, TOKEN_COLON); more; more = accept_token(parser, TOKEN_COMMA))
        note_initializer(parser, record, object, &list);
    if (list.delegation)
        append_expression(parser, statements, parse_member_initializer(parser, object, list.delegation));
    for (uint32_t i = 0; i < tag->member_count && !list.delegation; i++) {
        Expr *target = list.targets.at[i] ? list.targets.at[i] : raw_member(parser, object, &tag->members[i]);
        append_expression(parser, statements,
                          list.arguments.at[i] ? parse_member_initializer(parser, target, list.arguments.at[i])
                                               : initialize_member_by_default(parser, object, i));
    }
}

/* ---- Bodies ---- */

static void adopt_parameter(Parser *parser, Decl *parameter, bool is_in_kernel)
{
    FunctionBody *body = parser->function.body;
    if (!require_complete(parser, parameter->type, parameter->loc, "parameter"))
        parameter->type = basic_type(parser, CTYPE_ERROR);
    if (is_in_kernel && parameter->type->reference)
        error_at(parser, parameter->loc, "a kernel's parameter cannot be a reference");
    parameter->function = parser->function.decl;
    parameter->index = body->local_count++;
    parameter->size = parameter->type->size;
    parameter->alignment = parameter->type->alignment;
    parameter->is_parameter = true;
    body->parameters[body->parameter_count++] = parameter;
}

static void adopt_parameters(Parser *parser, Callable *callable)
{
    const Prototype *prototype = callable->defining;
    parser->function.body->parameters = arena_uninitialized(parser->arena, Decl *, prototype->parameters.count + 1);
    if (callable->has_object) {
        Identifier *name = parser->cxx->this_name;
        const CType *type = callable->decl->type->parameters[0];
        callable->self = new_variable(parser, name->name, type, STORAGE_AUTOMATIC, callable->decl->loc);
        adopt_parameter(parser, callable->self, false);
        /* In a lambda, `this` is a capture. */
        if (!callable->owner->is_closure)
            declare_name(parser, parser->cxx->context.scope, name,
                         (Entity){ENTITY_VALUE, .type = type, .decl = callable->self});
    }
    for (uint32_t i = 0; i < prototype->parameters.count; i++)
        adopt_parameter(parser, prototype->parameters.at[i].decl, callable->words & WORD_GLOBAL);
}

static Stmt *parse_body(Parser *parser, Callable *callable)
{
    StmtList statements = {0};
    SourceLoc loc = callable->decl->loc;
    if (callable->role == ROLE_DESTRUCTOR) {
        Expr *object = pointee(parser, make_reference(parser, callable->self, loc));
        Decl *guard = declare_hidden(parser, basic_type(parser, CTYPE_INT),
                                     make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc), &statements);
        add_cleanup(parser, guard, destroy_members(parser, object));
    }
    if (callable->source && callable->role == ROLE_CONSTRUCTOR)
        initialize_members(parser, callable, &statements);
    if (callable->source) {
        seek(parser, callable->source->outline.body);
        return parse_block_items(parser, statements);
    }
    generate_special_member(parser, callable, &statements);
    Stmt *block = new_stmt(parser, STMT_BLOCK, loc);
    block->body = statements.first;
    block->end_loc = loc;
    return block;
}

static bool is_in_instance(const NameScope *scope)
{
    while (scope && (scope->kind == SCOPE_CLASS || (scope->kind == SCOPE_NAMESPACE && (scope->name || !scope->parent))))
        scope = scope->parent;
    return scope != NULL;
}

/* Each file has its own copy of a function that several may define. */
static void name_symbol(Parser *parser, Callable *callable)
{
    Decl *decl = callable->decl;
    const Pending *source = callable->source;
    bool is_in_class = source && source->scope->kind != SCOPE_NAMESPACE;
    bool is_own_copy = callable->generic || is_in_class || is_in_instance(callable->home) || callable->is_built_in ||
                       callable->words & (WORD_INLINE | WORD_CONSTEXPR) ||
                       (callable->words & WORD_STATIC && !callable->owner);
    if (callable->is_defaulted || (source && is_own_copy && !(callable->words & WORD_GLOBAL))) {
        decl->linkage = CLINKAGE_INTERNAL;
        decl->is_inline = !(decl->attributes & CATTR_NOINLINE);
        decl->symbol = intern_format(&parser->context->names, "%s.%u", callable_text(parser, callable), decl->index);
        return;
    }
    decl->linkage = CLINKAGE_EXTERNAL;
    if (!decl->symbol)
        decl->symbol =
            callable->words & WORD_C_LINKAGE && !callable->owner ? decl->name : mangle_function(parser, callable);
    if (is_in_unnamed_namespace(decl->symbol) && !(callable->words & WORD_GLOBAL))
        decl->linkage = CLINKAGE_INTERNAL;
    if (!source && decl->symbol == decl->name && callable->name->library_function)
        add_library_attributes(parser, callable->name, decl);
}

bool define_callable(Parser *parser, Callable *callable)
{
    if (callable->progress != NOT_BEGUN)
        return repeat_failure(parser, callable->failure) && callable->decl->is_defined;
    callable->progress = UNDER_WAY;
    if (!callable->request)
        callable->request =
            new_request(parser, callable->generic ? callable_text(parser, callable) : NULL, parser->token.loc);
    find_definition(parser, callable);
    name_symbol(parser, callable);
    if (!callable->source && !callable->is_defaulted) {
        callable->progress = FINISHED;
        return false;
    }
    callable->defining = callable->source ? callable->defining : callable->prototype;
    const Outline *outline = callable->source ? &callable->source->outline : &(Outline){0};
    Detour detour = begin_apart(parser, callable->defining->scope,
                                outline->initializers ? outline->initializers : outline->body, callable->request);
    parser->cxx->context.callable = callable;
    if (callable->has_object)
        complete_class(parser, callable->owner, callable->decl->loc);
    if (!callable->deduces_result && callable->type->element->kind != CTYPE_VOID)
        require_complete(parser, callable->type->element, callable->decl->loc, "function's result");
    if (!has_failed_since(parser, detour.mark)) {
        OpenFunction open = open_function(parser, callable->decl);
        adopt_parameters(parser, callable);
        close_function(parser, open, parse_body(parser, callable));
    }
    if (callable->deduces_result)
        set_result_type(parser, callable, basic_type(parser, CTYPE_VOID));
    if (has_failed_since(parser, detour.mark))
        explain_request(parser, callable->request);
    callable->failure = end_detour(parser, &detour);
    callable->progress = FINISHED;
    if (!callable->failure.count)
        mark_defined(parser, callable->decl, callable->decl->loc);
    return !callable->failure.count;
}

static bool is_usable(Parser *parser, const Callable *callable, SourceLoc loc)
{
    const char *problem = NULL;
    if (callable->is_deleted)
        problem = "'%s' is deleted";
    else if (parser->unevaluated)
        return true;
    else if (callable->is_host_only)
        problem = "'%s' is a host function, which device code cannot call; mark it __device__";
    else if (callable->words & WORD_GLOBAL)
        problem = "'%s' is a kernel; launching one from device code is not supported";
    else if (callable->words & WORD_VIRTUAL)
        problem = "'%s' is virtual, which is not supported in device code";
    if (!problem)
        return true;
    error_at(parser, loc, problem, callable_text(parser, callable));
    note_at(parser, callable->decl->loc, "declared here");
    return false;
}

bool use_callable(Parser *parser, Callable *callable, SourceLoc loc)
{
    if (!is_usable(parser, callable, loc))
        return false;
    bool is_instance = callable->generic || (callable->owner && callable->owner->generic);
    if (!callable->request && (!parser->unevaluated || callable->deduces_result))
        callable->request = new_request(parser, is_instance ? callable_text(parser, callable) : NULL, loc);
    if (callable->deduces_result && callable->progress == UNDER_WAY) {
        error_at(parser, loc, "'%s' is used before its result's type is deduced", callable_text(parser, callable));
        return false;
    }
    if ((callable->deduces_result || callable->failure.count) && !define_callable(parser, callable))
        return false;
    if (!callable->is_queued && !parser->unevaluated) {
        callable->is_queued = true;
        array_push(&parser->scratch, &parser->cxx->queue, callable);
    }
    map_slot(&parser->scratch, &parser->cxx->callables, callable->decl->index)->pointer = callable;
    return true;
}

Callable *callable_of(const Parser *parser, const Decl *function)
{
    return map_get(&parser->cxx->callables, function->index).pointer;
}
