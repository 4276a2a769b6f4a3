/* Casts. */
#include "front/cxx/cxx.h"

/* Between pointers to a class and to its base, in either direction. Null stays null. */
Expr *convert_class_pointer(Parser *parser, Expr *pointer, const CType *type, bool may_be_null)
{
    SourceLoc loc = pointer->loc;
    Class *from = class_of(pointer->type->element), *to = class_of(type->element);
    bool is_upward = base_distance(parser, from, to) >= 0;
    int64_t offset = is_upward ? (int64_t)base_offset(parser, from, to) : -(int64_t)base_offset(parser, to, from);
    Expr *again = pointer, *kept = may_be_null && offset ? keep_value(parser, pointer, &again) : NULL;
    Expr *moved = moved_pointer(parser, again, long_literal(parser, offset, loc), type->element);
    return kept ? make_conditional(parser, kept, moved, make_cast(parser, again, type, loc), loc) : moved;
}

static bool are_related(Parser *parser, const CType *a, const CType *b)
{
    return reference_distance(parser, a, b) >= 0 || reference_distance(parser, b, a) >= 0;
}

static Expr *cast_to_reference(Parser *parser, CastKind kind, const CType *type, Expr *operand, SourceLoc loc)
{
    const CType *pointer = ctype_pointer(parser->types, type->element);
    bool is_related = kind != CAST_REINTERPRET && are_related(parser, operand->type, type->element);
    if (kind != CAST_REINTERPRET && !is_related &&
        (kind == CAST_STATIC || rank_conversion(parser, operand, type, ALSO_EXPLICIT).rank != RANK_NONE))
        return as_result(parser, direct_initialize(parser, type, list_with(parser, operand, NULL), loc), type);
    Expr *address = pointer_to_object(parser, materialize(parser, operand));
    if (kind == CAST_STATIC)
        check_base_access(parser, operand->type, type->element, loc);
    if (is_related && class_of(operand->type) && !is_error(address))
        address = convert_class_pointer(parser, address, pointer, false);
    return as_result(parser, make_cast(parser, address, pointer, loc), type);
}

Expr *apply_cast(Parser *parser, CastKind kind, const CType *type, Expr *operand, SourceLoc loc)
{
    if (overloads_of(operand) && type->kind != CTYPE_VOID && referred(type)->kind != CTYPE_ERROR &&
        rank_conversion(parser, operand, type, ONLY_STANDARD).rank != RANK_NONE)
        return as_result(parser, copy_initialize(parser, type, operand), type);
    operand = resolved(parser, operand);
    if (is_error(operand) || type->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    if (type->kind == CTYPE_VOID)
        return new_unary(parser, EXPR_CONVERT, basic_type(parser, CTYPE_VOID), discarded(parser, operand), loc);
    if (type->reference)
        return cast_to_reference(parser, kind, type, operand, loc);
    if (kind != CAST_REINTERPRET && (class_of(type) || class_of(operand->type))) {
        if (class_of(type) || find_conversion_function(parser, operand, type, ALSO_EXPLICIT))
            return direct_initialize(parser, type, list_with(parser, operand, NULL), loc);
        operand = scalar_operand(parser, operand);
    }
    operand = make_rvalue(parser, operand);
    const CType *from = operand->type;
    if (kind == CAST_STATIC && !check_static_cast(parser, type, operand))
        return error_expr(parser, loc);
    if (kind == CAST_STATIC && from->kind == CTYPE_POINTER && type->kind == CTYPE_POINTER)
        check_base_access(parser, from->element, type->element, loc);
    if (kind != CAST_REINTERPRET && from->kind == CTYPE_POINTER && type->kind == CTYPE_POINTER &&
        class_of(from->element) && are_related(parser, from->element, type->element))
        return convert_class_pointer(parser, operand, unqualified(parser, type), true);
    Expr *result =
        type->kind == CTYPE_BOOL && !type->tag ? to_bool(parser, operand) : make_cast(parser, operand, type, loc);
    /* A cast of 0 is no null pointer constant. */
    result->is_folded |= result->kind == EXPR_INTEGER;
    return result;
}

Expr *functional_cast(Parser *parser, const CType *type, ExprList arguments, SourceLoc loc)
{
    if (is_undeduced(type))
        type = deduce_class(parser, type, arguments, loc);
    if (type->kind == CTYPE_VOID && !arguments.count)
        return no_effect(parser, loc);
    if (arguments.count == 1 && !list_of(arguments.at[0]))
        return apply_cast(parser, CAST_ANY, type, arguments.at[0], loc);
    return as_result(parser, direct_initialize(parser, type, arguments, loc), type);
}
