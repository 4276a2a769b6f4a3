/* Small steps between values, objects, addresses and references. */
#include "front/cxx/cxx.h"

ExprList list_with(Parser *parser, Expr *first, Expr *second)
{
    ExprList list = {0};
    if (first)
        array_push(&parser->scratch, &list, first);
    if (second)
        array_push(&parser->scratch, &list, second);
    return list;
}

Expr *new_unresolved(Parser *parser, Unresolved unresolved, SourceLoc loc)
{
    Expr *expr = new_expr(parser, EXPR_UNRESOLVED, basic_type(parser, CTYPE_VOID), loc);
    expr->unresolved = arena_copy(&parser->scratch, &unresolved, sizeof unresolved);
    return expr;
}

Expr *resolved(Parser *parser, Expr *expr)
{
    if (expr->kind != EXPR_UNRESOLVED)
        return expr;
    if (list_of(expr))
        return fail_at(parser, expr->loc, "a braced list is not allowed here");
    if (expr->unresolved->member_pointer)
        return fail_at(parser, expr->loc, "this member function must be called");
    const NameUse *name = &expr->unresolved->name;
    Callable *only = choose_overload(parser, expr, NULL);
    if (only && !only->has_object)
        return function_designator(parser, only, expr->loc);
    if (name->found.count)
        return fail_at(parser, expr->loc,
                       only ? "member function '%s' must be called" : "cannot tell which '%s' is meant",
                       name->identifier->name->text);
    report_unknown_name(parser, name, "member");
    return error_expr(parser, expr->loc);
}

/* ---- Objects and their addresses ---- */

Expr *pointer_to_object(Parser *parser, Expr *lvalue)
{
    if (lvalue->kind != EXPR_DEREF)
        return make_address(parser, lvalue, lvalue->loc);
    return convert_to(parser, lvalue->operand, ctype_pointer(parser->types, lvalue->type));
}

Expr *pointee(Parser *parser, Expr *pointer)
{
    return make_deref(parser, pointer, pointer->loc);
}

Expr *long_literal(Parser *parser, int64_t value, SourceLoc loc)
{
    return make_integer(parser, value, basic_type(parser, CTYPE_LONG), loc);
}

Expr *moved_pointer(Parser *parser, Expr *pointer, Expr *bytes, const CType *target)
{
    SourceLoc loc = pointer->loc;
    if (bytes->kind != EXPR_INTEGER || bytes->integer) {
        pointer = make_cast(parser, pointer, ctype_pointer(parser->types, basic_type(parser, CTYPE_CHAR)), loc);
        pointer = make_binary(parser, EXPR_ADD, pointer, bytes, loc);
    }
    return make_cast(parser, pointer, ctype_pointer(parser->types, target), loc);
}

Expr *through_reference(Parser *parser, Expr *reference)
{
    Expr *object = pointee(parser, reference);
    object->declared_as_reference = object->kind == EXPR_DEREF && object->operand->kind == EXPR_LOAD;
    return object;
}

Expr *as_result(Parser *parser, Expr *value, const CType *type)
{
    if (!type->reference || is_error(value))
        return value;
    Expr *object = pointee(parser, convert_to(parser, value, ctype_pointer(parser->types, type->element)));
    object->is_expiring = type->reference == RVALUE_REFERENCE && type->element->kind != CTYPE_FUNCTION;
    return object;
}

Expr *as_expiring(Parser *parser, Expr *lvalue)
{
    Expr *copy = arena_copy(parser->arena, lvalue, sizeof *lvalue);
    copy->is_expiring = true;
    return copy;
}

Expr *variable_lvalue(Parser *parser, Decl *variable, SourceLoc loc)
{
    Expr *expr = make_reference(parser, variable, loc);
    return variable->type->reference ? through_reference(parser, expr) : expr;
}

Expr *with_both_forms(Parser *parser, Expr *pointer, Expr *rvalue)
{
    Expr *lvalue = pointee(parser, pointer);
    lvalue->has_rvalue_form = !is_error(lvalue);
    if (lvalue->has_rvalue_form)
        lvalue->rvalue_form = rvalue;
    return lvalue;
}
