/* Function bodies. One is parsed only if the function is used: after the present one, or at once for its result's type
 * or for its value as a constant. */
#include "front/cxx/cxx.h"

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
        append_expression(parser, &statements, point_to_tables(parser, object));
    }
    if (callable->source && callable->role == ROLE_CONSTRUCTOR)
        initialize_members(parser, callable, &statements);
    if (callable->source) {
        seek(parser, callable->source->outline.body);
        return parse_block_items(parser, statements);
    }
    (callable->target ? generate_forwarder : generate_special_member)(parser, callable, &statements);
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
    if (callable->is_defaulted || callable->target || (source && is_own_copy && !(callable->words & WORD_GLOBAL))) {
        decl->linkage = CLINKAGE_INTERNAL;
        decl->is_inline = !(decl->attributes & CATTR_NOINLINE);
        decl->symbol = intern_format(&parser->context->names, "%s.%u", callable_text(parser, callable), decl->index);
        return;
    }
    decl->linkage = CLINKAGE_EXTERNAL;
    if (source && callable->generic && parser->options->is_relocatable)
        decl->attributes |= CATTR_WEAK; /* an instance of a kernel */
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
    if (!callable->target)
        find_definition(parser, callable);
    name_symbol(parser, callable);
    if (!callable->source && !callable->is_defaulted && !callable->target) {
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

bool is_usable(Parser *parser, const Callable *callable, SourceLoc loc)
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
    if (!parser->unevaluated)
        require_definition(parser, callable);
    map_slot(&parser->scratch, &parser->cxx->callables, callable->decl->index)->pointer = callable;
    return true;
}

Callable *callable_of(const Parser *parser, const Decl *function)
{
    return map_get(&parser->cxx->callables, function->index).pointer;
}

void require_definition(Parser *parser, Callable *callable)
{
    if (!callable->is_queued)
        array_push(&parser->scratch, &parser->cxx->queue, callable);
    callable->is_queued = true;
}
