/* Functions that only pass their arguments on. They stand in a table of virtual functions when the object or the result
 * must be adjusted, and in a pointer to a virtual function or to a lambda. */
#include "front/cxx/cxx.h"

Callable *new_forwarder(Parser *parser, const Callable *model, Class *owner, Callable *target, int64_t adjustment)
{
    SourceLoc loc = target->decl->loc;
    Prototype *prototype = arena_new(&parser->scratch, Prototype);
    prototype->scope = new_scope(parser, SCOPE_BLOCK, target->home);
    prototype->qualifiers = owner ? model->prototype->qualifiers : 0;
    for (uint32_t i = 0; i < model->type->parameter_count; i++) {
        Decl *parameter = new_variable(parser, NULL, model->type->parameters[i], STORAGE_AUTOMATIC, loc);
        array_push(&parser->scratch, &prototype->parameters, (Parameter){.decl = parameter});
    }
    Callable *callable =
        new_callable(parser, identifier_named(parser, "(forward)"), model->type, prototype, owner, WORD_DEVICE, loc);
    callable->target = target;
    callable->adjustment = adjustment;
    return callable;
}

static Expr *forward_arguments(Parser *parser, const Callable *callable)
{
    Callable *target = callable->target;
    SourceLoc loc = callable->decl->loc;
    if (target->type->is_variadic)
        return fail_at(parser, loc, "device code cannot pass on the variable arguments of '%s'",
                       callable_text(parser, target));
    const CType *object = target->decl->type->parameters[0]->element;
    /* A lambda that has become a pointer has no captures, so any object serves. */
    Expr *self =
        callable->self
            ? make_reference(parser, callable->self, loc)
            : pointer_to_object(parser, materialize(parser, value_from(parser, object, (Initializer){0}, loc)));
    Call call = {.dispatches = target->forwarder == callable, .loc = loc};
    call.passed =
        list_with(parser, moved_pointer(parser, self, long_literal(parser, callable->adjustment, loc), object), NULL);
    for (uint32_t i = 0; i < callable->prototype->parameters.count; i++) {
        Expr *parameter = make_reference(parser, callable->prototype->parameters.at[i].decl, loc);
        bool has_identity = class_of(parameter->type) && parameter->type->tag->has_identity;
        Expr *passed = has_identity ? parameter : make_rvalue(parser, parameter);
        array_push(&parser->scratch, &call.passed, passed);
    }
    return call_with_passed(parser, target, call);
}

void generate_forwarder(Parser *parser, Callable *callable, StmtList *statements)
{
    SourceLoc loc = callable->decl->loc;
    const CType *result = callable->type->element;
    /* A closure's conversion gives the address of its target. */
    Expr *value = callable->role == ROLE_CONVERSION ? function_designator(parser, callable->target, loc)
                                                    : forward_arguments(parser, callable);
    Stmt *stmt = new_stmt(parser, STMT_RETURN, loc);
    stmt->expr = result->kind == CTYPE_VOID ? value : copy_initialize(parser, result, value);
    append_stmt(statements, stmt);
}
