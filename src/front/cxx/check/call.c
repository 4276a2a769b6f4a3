/* Calls. A member function gets its object's address first, and a class that cannot be copied as bytes is passed as the
 * address of a temporary. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

Expr *function_designator(Parser *parser, Callable *callable, SourceLoc loc)
{
    return use_callable(parser, callable, loc) ? make_reference(parser, callable->decl, loc) : error_expr(parser, loc);
}

static Expr *default_argument(Parser *parser, const Parameter *parameter, const CType *type)
{
    Detour detour = begin_detour(parser, parameter->default_scope, parameter->default_at);
    Expr *value = copy_initialize(parser, type, parse_initializer_clause(parser));
    end_detour(parser, &detour);
    return value;
}

static Expr *as_passed(Parser *parser, Expr *value)
{
    return class_of(value->type) && value->type->tag->has_identity ? materialize(parser, value) : value;
}

static Expr *as_unnamed_argument(Parser *parser, Expr *argument)
{
    argument = resolved(parser, argument);
    return class_of(argument->type) ? as_passed(parser, copy_initialize(parser, argument->type, argument))
                                    : promote_argument(parser, argument);
}

/* `prototype` gives the defaults, and may be null. */
static void pass_arguments(Parser *parser, const CType *type, const Prototype *prototype, ExprList arguments,
                           ExprList *passed)
{
    for (uint32_t i = 0; i < max_u32(arguments.count, type->parameter_count); i++) {
        Expr *value;
        if (i >= type->parameter_count)
            value = as_unnamed_argument(parser, arguments.at[i]);
        else if (i < arguments.count)
            value = as_passed(parser, copy_initialize(parser, type->parameters[i], arguments.at[i]));
        else
            value = as_passed(parser, default_argument(parser, &prototype->parameters.at[i], type->parameters[i]));
        array_push(&parser->scratch, passed, value);
    }
}

static Expr *build_call(Parser *parser, Expr *callee, ExprList passed, SourceLoc loc)
{
    const CType *result = callee->type->element->element;
    if (result->kind != CTYPE_VOID && !require_complete(parser, result, loc, "the call's result"))
        return error_expr(parser, loc);
    Expr *call = new_call(parser, EXPR_CALL, result, passed.at, passed.count, loc);
    if (call->kind != EXPR_CALL || is_error(call))
        return error_expr(parser, loc);
    call->callee = attach(parser, call, callee);
    return as_result(parser, call, result);
}

Expr *call_callable(Parser *parser, Callable *callable, Expr *object, ExprList arguments, SourceLoc loc)
{
    if (is_trivial(callable) && callable->role == ROLE_DESTRUCTOR)
        return sequence(parser, object, no_effect(parser, loc));
    if (is_trivial(callable) && callable->role == ROLE_PLAIN) {
        Expr *source = pointee(parser, copy_initialize(parser, callable->type->parameters[0], arguments.at[0]));
        return assign_bytes(parser, as_base(parser, materialize(parser, object), callable->owner), source, loc);
    }
    if (!use_callable(parser, callable, loc))
        return error_expr(parser, loc);
    ExprList passed = {0};
    if (callable->has_object) {
        Expr *address = pointer_to_object(parser, as_base(parser, materialize(parser, object), callable->owner));
        array_push(&parser->scratch, &passed, convert_to(parser, address, callable->decl->type->parameters[0]));
    }
    pass_arguments(parser, callable->type, callable->prototype, arguments, &passed);
    bool was_taken = callable->decl->is_address_taken;
    Expr *callee = make_rvalue(parser, make_reference(parser, callable->decl, loc));
    callable->decl->is_address_taken = was_taken;
    return build_call(parser, callee, passed, loc);
}

static bool has_members(EntityList found)
{
    const Entity *first = found.count ? found.at[0] : NULL;
    return first && (first->kind == ENTITY_FUNCTION ? first->callable->owner != NULL
                                                    : first->kind == ENTITY_TEMPLATE && first->generic->scope->record);
}

static Expr *call_overloads(Parser *parser, const Unresolved *overloads, ExprList arguments, SourceLoc loc)
{
    const NameUse *name = &overloads->name;
    EntityList found = name->found;
    CallSite site = {loc,  overloads->object, arguments, name->has_arguments ? &name->arguments : NULL, false, false,
                     false};
    if (!has_members(found) && overloads->allows_argument_lookup)
        add_associated_functions(parser, name->identifier, arguments, &found);
    if (!found.count) {
        report_unknown_name(parser, name, "member");
        return error_expr(parser, loc);
    }
    if (!site.object && has_members(found) && look_up_local(parser, parser->cxx->this_name)) {
        Mark start = mark(parser);
        site.object = pointee(parser, this_pointer(parser, loc));
        if (take_errors(parser, start).count)
            site.object = NULL;
    }
    const char *what = arena_printf(&parser->scratch, "call of '%s'", name->identifier->name->text);
    Callable *callable = require_overload(parser, found, &site, what);
    if (!callable)
        return error_expr(parser, loc);
    if (callable->has_object && !site.object)
        site.object = parser->unevaluated
                          ? dummy_of(parser, reference_to(parser, callable->owner->tag->type, LVALUE_REFERENCE), loc)
                          : pointee(parser, this_pointer(parser, loc));
    Expr *call = call_callable(parser, callable, site.object, arguments, loc);
    bool drops_object = overloads->object && !callable->has_object && has_side_effects(overloads->object);
    return drops_object ? apply_operator(parser, TOKEN_COMMA, overloads->object, call, loc) : call;
}

Expr *call_named(Parser *parser, const char *name, ExprList arguments, SourceLoc loc)
{
    Unresolved overloads = {.name = {.loc = loc, .identifier = identifier_named(parser, name)},
                            .allows_argument_lookup = true};
    overloads.name.found = look_up_name(parser, overloads.name.identifier);
    return call_overloads(parser, &overloads, arguments, loc);
}

static Expr *call_pointer(Parser *parser, Expr *callee, ExprList arguments, SourceLoc loc)
{
    callee = make_rvalue(parser, callee);
    if (callee->type->kind != CTYPE_POINTER || callee->type->element->kind != CTYPE_FUNCTION)
        return is_error(callee) ? callee
                                : fail_at(parser, loc, "called object type %s is not a function or function pointer",
                                          quoted(parser, callee->type));
    const CType *type = callee->type->element;
    if (!check_argument_count(parser, arguments.count, type->parameter_count,
                              type->is_variadic ? UINT32_MAX : type->parameter_count, loc))
        return error_expr(parser, loc);
    ExprList passed = {0};
    pass_arguments(parser, type, NULL, arguments, &passed);
    return build_call(parser, callee, passed, loc);
}

Expr *call_expression(Parser *parser, Expr *callee, ExprList arguments, SourceLoc loc)
{
    if (overloads_of(callee))
        return call_overloads(parser, callee->unresolved, arguments, loc);
    Class *record = class_of(callee->type);
    if (!record)
        return call_pointer(parser, resolved(parser, callee), arguments, loc);
    Unresolved overloads = {.name = {.loc = loc, .identifier = identifier_named(parser, "operator()")},
                            .object = callee};
    overloads.name.found = look_up_in(parser, record->scope, overloads.name.identifier);
    if (!overloads.name.found.count)
        return fail_at(parser, loc, "type %s has no 'operator()' that device code can call",
                       quoted(parser, callee->type));
    return call_overloads(parser, &overloads, arguments, loc);
}
