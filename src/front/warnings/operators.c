/* Operators whose precedence, or whose constant operand, is probably not what was meant. */
#include "front/check.h"
#include "front/tree/constant.h"

bool is_truth_value(const Expr *expr)
{
    expr = without_conversions(expr);
    if (expr->kind == EXPR_INTEGER && expr->was_comparison)
        return true;
    return expr->type->kind == CTYPE_BOOL || expr->kind == EXPR_NOT || expr->kind == EXPR_AND ||
           expr->kind == EXPR_OR || (IS_AMONG(expr->kind, EXPRS_COMPARISON) && expr->type->kind == CTYPE_INT);
}

/* ---- Precedence ---- */

static bool is_bare(const Expr *expr, ExprKind first, ExprKind last)
{
    return expr->kind >= first && expr->kind <= last && !expr->is_parenthesized && is_written_out(expr);
}

static const Expr *bare_operand(const Expr *left, const Expr *right, ExprKind first, ExprKind last)
{
    return is_bare(left, first, last) ? left : is_bare(right, first, last) ? right : NULL;
}

static void warn_about_nesting(Parser *parser, Warning warning, const Expr *inner, ExprKind outer)
{
    if (inner)
        warn_at(parser, warning, inner->loc, "'%s' within '%s' is evaluated first; add parentheses to say so",
                binary_operator_text(inner->kind), binary_operator_text(outer));
}

static void warn_about_precedence(Parser *parser, ExprKind kind, const Expr *left, const Expr *right, SourceLoc loc)
{
    bool is_comparison = IS_AMONG(kind, EXPRS_COMPARISON);
    if ((is_comparison || kind == EXPR_BIT_AND) && is_bare(left, EXPR_NOT, EXPR_NOT) && !is_truth_value(right) &&
        !is_truth_value(left->operand))
        warn_at(parser, WARNING_LOGICAL_NOT_PARENTHESES, left->loc, "'!' applies only to the left side of this '%s'",
                binary_operator_text(kind));
    const Expr *inner;
    switch (kind) {
    case EXPR_OR:
        inner = bare_operand(left, right, EXPR_AND, EXPR_AND);
        if (inner && !string_of(inner->right))
            warn_about_nesting(parser, WARNING_LOGICAL_OP_PARENTHESES, inner, kind);
        break;
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        inner = bare_operand(left, right, EXPR_ADD, EXPR_SUBTRACT);
        warn_about_nesting(parser, WARNING_SHIFT_OP_PARENTHESES, inner, kind);
        break;
    case EXPRS_BITWISE:
        inner = bare_operand(left, right, EXPR_LESS, EXPR_NOT_EQUAL);
        if (right->kind == EXPR_INTEGER && right->was_comparison && !right->is_parenthesized)
            inner = right;
        if (inner && !is_truth_value(inner == left ? right : left) &&
            !is_bare(inner == left ? right : left, EXPR_BIT_AND, EXPR_BIT_OR))
            warn_at(parser, WARNING_PARENTHESES, loc,
                    "'%s' has lower precedence than the comparison, which is evaluated first",
                    binary_operator_text(kind));
        inner = bare_operand(left, right, EXPR_BIT_AND, kind - 1);
        warn_about_nesting(parser, WARNING_BITWISE_OP_PARENTHESES, inner, kind);
        break;
    case EXPRS_ORDERING:
        if (is_bare(left, EXPR_LESS, EXPR_GREATER_EQUAL))
            warn_at(parser, WARNING_PARENTHESES, loc,
                    "this compares the 0 or 1 that '%s' gives; join the two with '&&'",
                    binary_operator_text(left->kind));
        break;
    default: break;
    }
}

void warn_about_choice(Parser *parser, const Expr *condition, SourceLoc loc)
{
    if (is_bare(condition, EXPR_MULTIPLY, EXPR_BIT_OR) && condition->kind != EXPR_BIT_XOR &&
        is_truth_value(condition->right) && !is_truth_value(condition->left))
        warn_at(parser, WARNING_PARENTHESES, loc, "'?:' has lower precedence than '%s', which is evaluated first",
                binary_operator_text(condition->kind));
}

/* ---- Constant operands ---- */

static void warn_about_shift(Parser *parser, ExprKind kind, const CType *type, const Expr *left, Int128 count,
                             SourceLoc loc)
{
    bool shifts_signed_literal =
        kind == EXPR_SHIFT_LEFT && left->kind == EXPR_INTEGER && type->is_signed && type->kind != CTYPE_INT128;
    if (count < 0)
        warn_at(parser, WARNING_SHIFT_COUNT_NEGATIVE, loc, "shift count is negative");
    else if (count >= 8 * type->size)
        warn_at(parser, WARNING_SHIFT_COUNT_OVERFLOW, loc, "shift count >= width of type");
    else if (shifts_signed_literal && left->integer < 0)
        warn_at(parser, WARNING_SHIFT_NEGATIVE_VALUE, loc, "shifting a negative signed value is undefined");
    else if (shifts_signed_literal && left->integer << count >> 8 * type->size)
        warn_at(parser, WARNING_SHIFT_OVERFLOW, loc, "the result of the shift needs more bits than %s has",
                quoted(parser, type));
}

static void warn_about_literal_operand(Parser *parser, ExprKind kind, const CType *type, const Expr *left,
                                       const Expr *right, SourceLoc loc)
{
    Int128 value = right->integer, exact;
    if (kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT)
        warn_about_shift(parser, kind, type, left, value, loc);
    else if ((kind == EXPR_DIVIDE || kind == EXPR_REMAINDER) && !value)
        warn_at(parser, WARNING_DIVISION_BY_ZERO, loc, "%s by zero is undefined",
                kind == EXPR_DIVIDE ? "division" : "remainder");
    else if (IS_AMONG(kind, EXPRS_ARITHMETIC) && left->kind == EXPR_INTEGER && type->is_signed &&
             fold_integers(kind, left->integer, value, basic_type(parser, CTYPE_INT128), &exact) &&
             exact != wrap_to_type(exact, type))
        warn_at(parser, WARNING_INTEGER_OVERFLOW, loc, "overflow in expression; result is %lld with type %s",
                (long long)wrap_to_type(exact, type), quoted(parser, type));
    else if ((kind == EXPR_AND || kind == EXPR_OR) && value > 1 && is_written_out(right) && !is_truth_value(left) &&
             ctype_is_integer(left->type) && !source_is_from_macro(loc))
        warn_at(parser, WARNING_CONSTANT_LOGICAL_OPERAND, loc, "'%s' with a constant operand; did you mean '%c'?",
                binary_operator_text(kind), *binary_operator_text(kind));
}

static void warn_about_size_division(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc)
{
    const Expr *dividend = left->measured;
    const CType *type = dividend->type;
    if (!variable_of(dividend) || right->kind != EXPR_INTEGER || !right->is_sizeof || !type->element)
        return;
    if (type->kind == CTYPE_POINTER && right->integer == type->element->size && right->integer != type->size)
        warn_at(parser, WARNING_SIZEOF_POINTER_DIV, loc, "'sizeof (%s)' is the size of a pointer, not of an array",
                dividend->decl->name->text);
}

void warn_about_operands(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                         SourceLoc loc)
{
    if (!IS_AMONG(kind, EXPRS_ARITHMETIC) && !source_is_from_macro(loc))
        warn_about_precedence(parser, kind, left, right, loc);
    if (IS_AMONG(kind, EXPRS_COMPARISON))
        warn_about_comparison(parser, kind, type, left, right, loc);
    else if (kind == EXPR_DIVIDE && left->is_sizeof && left->measured && right->is_sizeof)
        warn_about_size_division(parser, left, right, loc);
    else if (right->kind == EXPR_INTEGER && ctype_is_integer(type) && is_live(parser))
        warn_about_literal_operand(parser, kind, type, left, right, loc);
}

/* ---- Other operators ---- */

void warn_about_complement(Parser *parser, const Expr *operand, SourceLoc loc)
{
    if (is_truth_value(operand) && !source_is_from_macro(loc))
        warn_at(parser, WARNING_BOOL_OPERATION, loc, "'~' of a truth value is never zero; did you mean '!'?");
}

void warn_about_assignment(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc)
{
    const Decl *variable = variable_of(left);
    if (variable && variable == variable_of(right) && variable->name && !variable->type->qualifiers &&
        is_written_out(left) && comes_just_after(right, loc))
        warn_at(parser, WARNING_SELF_ASSIGN, loc, "variable '%s' is assigned to itself", variable->name->text);
    if (left->kind == EXPR_MEMBER && left->member->is_bit_field)
        warn_about_bit_field_store(parser, left->member, right);
    if (left->kind == EXPR_DEREF && left->operand->kind == EXPR_CONVERT && !left->type->qualifiers &&
        !left->type->address_space && is_live(parser) && is_null_constant(left->operand->operand))
        warn_at(parser, WARNING_NULL_DEREFERENCE, left->loc,
                "a store through a null pointer may be deleted; to stop the program, use __builtin_trap()");
}

void warn_about_index(Parser *parser, const Expr *array, const Expr *index)
{
    const CType *type = array->type;
    if (index->type->kind == CTYPE_CHAR && index->kind != EXPR_INTEGER)
        warn_at(parser, WARNING_CHAR_SUBSCRIPTS, start_of(index), "array subscript is of type 'char'");
    /* The position just past the end may be wanted for its address, and a member may be an old-style flexible one. */
    if (index->kind != EXPR_INTEGER || type->kind != CTYPE_ARRAY || !type->size || !is_live(parser) ||
        (array->kind == EXPR_MEMBER && type->length == 1))
        return;
    if (index->integer < 0 || index->integer >= type->length + parser->is_under_address)
        warn_at(parser, WARNING_ARRAY_BOUNDS, index->loc, "array index %lld is outside the bounds of %s",
                (long long)index->integer, quoted(parser, type));
}
