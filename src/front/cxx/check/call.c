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

void pass_arguments(Parser *parser, const CType *type, const Prototype *prototype, ExprList arguments, ExprList *passed)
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

Expr *finish_call(Parser *parser, Expr *callee, Call call)
{
    if (is_error(callee))
        return callee;
    const CType *result = callee->type->element->element;
    if (result->kind != CTYPE_VOID && !require_complete(parser, result, call.loc, "the call's result"))
        return error_expr(parser, call.loc);
    Expr *expr = new_call(parser, EXPR_CALL, result, call.passed.at, call.passed.count, call.loc);
    if (expr->kind != EXPR_CALL || is_error(expr))
        return error_expr(parser, call.loc);
    expr->callee = attach(parser, expr, callee);
    return as_result(parser, sequence(parser, call.first, expr), result);
}

Expr *call_with_passed(Parser *parser, Callable *callable, Call call)
{
    note_call(parser, callable);
    if (call.dispatches && !parser->unevaluated && is_virtual(parser, callable)) {
        if (!is_usable(parser, callable, call.loc))
            return error_expr(parser, call.loc);
        Expr *kept = make_rvalue(parser, keep_value(parser, call.passed.at[0], &call.passed.at[0]));
        call.first = sequence(parser, call.first, kept);
        return finish_call(parser, virtual_callee(parser, callable, call.passed.at[0]), call);
    }
    bool was_taken = callable->decl->is_address_taken;
    Expr *callee = make_rvalue(parser, function_designator(parser, callable, call.loc));
    callable->decl->is_address_taken = was_taken;
    return finish_call(parser, callee, call);
}

/* Whether the object may be a base of another, whose functions override those of its type. */
static bool may_be_overridden(const Expr *object, const Callable *callable)
{
    bool is_whole = !object->is_lvalue || IS_AMONG(object->kind, EXPR_DECL, EXPR_COMPOUND_LITERAL, EXPR_MEMBER);
    return !is_whole || class_of(object->type) != callable->owner;
}

static Call prepare_call(Parser *parser, const Callable *callable, Expr *object, ExprList arguments, SourceLoc loc)
{
    Call call = {.loc = loc};
    check_call_access(parser, callable, object, loc);
    if (callable->has_object) {
        call.dispatches = may_be_overridden(object, callable);
        Expr *address = pointer_to_object(parser, as_base(parser, materialize(parser, object), callable->owner));
        call.passed = list_with(parser, convert_to(parser, address, callable->decl->type->parameters[0]), NULL);
    }
    pass_arguments(parser, callable->type, callable->prototype, arguments, &call.passed);
    return call;
}

Expr *call_callable(Parser *parser, Callable *callable, Expr *object, ExprList arguments, SourceLoc loc)
{
    if (is_trivial(callable))
        check_call_access(parser, callable, object, loc);
    if (is_trivial(callable) && callable->role == ROLE_DESTRUCTOR)
        return sequence(parser, object, no_effect(parser, loc));
    if (is_trivial(callable) && callable->role == ROLE_PLAIN) {
        Expr *source = pointee(parser, copy_initialize(parser, callable->type->parameters[0], arguments.at[0]));
        return assign_bytes(parser, as_base(parser, materialize(parser, object), callable->owner), source, loc);
    }
    return call_with_passed(parser, callable, prepare_call(parser, callable, object, arguments, loc));
}

Expr *call_assignment(Parser *parser, Callable *callable, Expr *object, ExprList arguments, SourceLoc loc)
{
    if (is_trivial(callable))
        return call_callable(parser, callable, object, arguments, loc);
    Call call = prepare_call(parser, callable, object, arguments, loc);
    Expr **last = &array_last(&call.passed);
    if (has_side_effects(call.passed.at[0]) && (*last)->is_lvalue) {
        call.first = keep_value(parser, pointer_to_object(parser, *last), last);
        *last = pointee(parser, *last);
    } else if (has_side_effects(call.passed.at[0])) {
        call.first = keep_value(parser, *last, last);
    }
    return call_with_passed(parser, callable, call);
}

/* A name with a qualifier means that very function, even if it is virtual. */
static Expr *call_as_named(Parser *parser, Callable *callable, const NameUse *name, const CallSite *site)
{
    if (!name->qualifier || is_trivial(callable))
        return call_callable(parser, callable, site->object, site->arguments, site->loc);
    Expr *object = callable->has_object ? as_named_base(parser, site->object, name) : NULL;
    Call call = prepare_call(parser, callable, object, site->arguments, site->loc);
    call.dispatches = false;
    return call_with_passed(parser, callable, call);
}

static bool has_members(EntityList found)
{
    return found.count && owner_of_entity(found.at[0]);
}

static Expr *call_overloads(Parser *parser, const Unresolved *overloads, ExprList arguments, SourceLoc loc)
{
    const NameUse *name = &overloads->name;
    EntityList found = name->found;
    CallSite site = {loc, overloads->object, arguments, .written = name->has_arguments ? &name->arguments : NULL};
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
    Expr *call = call_as_named(parser, callable, name, &site);
    bool drops_object = overloads->object && !callable->has_object && has_side_effects(overloads->object);
    return drops_object ? apply_operator(parser, TOKEN_COMMA, overloads->object, call, loc) : call;
}

Expr *call_found(Parser *parser, NameUse name, ExprList arguments)
{
    return call_overloads(parser, &(Unresolved){.name = name, .allows_argument_lookup = true}, arguments, name.loc);
}

Expr *call_member_or_free(Parser *parser, NameUse name, Expr *object)
{
    if (class_of(object->type))
        name.found = look_up_in(parser, class_of(object->type)->scope, name.identifier);
    if (name.found.count)
        return call_expression(parser, member_access(parser, object, &name), (ExprList){0}, name.loc);
    return is_error(object) ? object : call_found(parser, name, list_with(parser, object, NULL));
}

bool check_call_through_pointer(Parser *parser, const CType *function, ExprList arguments, SourceLoc loc)
{
    note_call(parser, NULL);
    uint32_t least = function->parameter_count;
    return check_argument_count(parser, arguments.count, least, function->is_variadic ? UINT32_MAX : least, loc);
}

static Expr *call_pointer(Parser *parser, Expr *callee, ExprList arguments, SourceLoc loc)
{
    callee = make_rvalue(parser, callee);
    if (callee->type->kind != CTYPE_POINTER || callee->type->element->kind != CTYPE_FUNCTION)
        return is_error(callee) ? callee
                                : fail_at(parser, loc, "called object type %s is not a function or function pointer",
                                          quoted(parser, callee->type));
    const CType *type = callee->type->element;
    if (!check_call_through_pointer(parser, type, arguments, loc))
        return error_expr(parser, loc);
    Call call = {.loc = loc};
    pass_arguments(parser, type, NULL, arguments, &call.passed);
    return finish_call(parser, callee, call);
}

Expr *call_expression(Parser *parser, Expr *callee, ExprList arguments, SourceLoc loc)
{
    if (overloads_of(callee) && callee->unresolved->member_pointer)
        return call_member_pointer(parser, callee->unresolved, arguments, loc);
    if (overloads_of(callee))
        return call_overloads(parser, callee->unresolved, arguments, loc);
    Class *record = class_of(callee->type);
    if (!record)
        return call_pointer(parser, resolved(parser, callee), arguments, loc);
    Unresolved overloads = {.name = {.loc = loc, .identifier = identifier_named(parser, "operator()")},
                            .object = callee};
    overloads.name.found = look_up_in(parser, record->scope, overloads.name.identifier);
    Expr *converted = overloads.name.found.count ? callee : scalar_operand(parser, callee);
    if (converted->type->kind == CTYPE_POINTER)
        return call_pointer(parser, converted, arguments, loc);
    if (!overloads.name.found.count)
        return fail_at(parser, loc, "type %s has no 'operator()' that device code can call",
                       quoted(parser, callee->type));
    return call_overloads(parser, &overloads, arguments, loc);
}
