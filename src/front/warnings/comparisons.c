/* Comparisons that have only one outcome, or that mix things up. */
#include "front/check.h"
#include "front/tree/constant.h"

void warn_if_never_null(Parser *parser, Warning warning, const Expr *pointer)
{
    if (pointer->kind != EXPR_ADDRESS || !is_written_out(pointer) || source_is_from_macro(parser->token.loc) ||
        (warning == WARNING_POINTER_BOOL_CONVERSION && is_beside_macro(parser)))
        return;
    const Expr *object = pointer->operand;
    const Name *name = NULL;
    if (object->kind == EXPR_DECL && !(object->decl->attributes & (CATTR_WEAK | CATTR_WEAKREF)))
        name = object->decl->name;
    else if (object->kind == EXPR_MEMBER && pointer->is_implicit)
        name = object->member->name;
    bool is_function = object->type->kind == CTYPE_FUNCTION;
    /* `&function` is the way to say that the test is meant. */
    if (name && (pointer->is_implicit || !is_function))
        warn_at(parser, warning, pointer->loc, "the address of '%s' is never null%s", name->text,
                is_function ? "; did you mean to call it?" : "");
}

static bool may_be_negative(const Expr *expr)
{
    Int128 value;
    if (!expr->type->is_signed || is_truth_value(expr))
        return false;
    switch (expr->kind) {
    case EXPR_CONVERT:
        return expr->operand->type->size >= expr->type->size + expr->operand->type->is_signed ||
               !ctype_is_integer(expr->operand->type) || may_be_negative(expr->operand);
    case EXPR_BIT_AND: return may_be_negative(expr->left) && may_be_negative(expr->right);
    case EXPR_SHIFT_LEFT: return expr->left->kind != EXPR_INTEGER || expr->left->integer != 1;
    case EXPR_SHIFT_RIGHT:
    case EXPR_REMAINDER: return may_be_negative(expr->left);
    case EXPR_COMMA:
    case EXPR_ASSIGN: return may_be_negative(expr->right);
    case EXPR_ADD:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_BIT_OR:
    case EXPR_BIT_XOR:
    case EXPR_CONDITIONAL: return may_be_negative(expr->left) || may_be_negative(expr->right);
    default: return !evaluate_integer(expr, &value) || value < 0;
    }
}

/* Whether an unsigned operand leaves the top bit of `type` clear, so that no negative number equals it. */
static bool is_narrow(const Expr *expr, const CType *type)
{
    const Member *field = bit_field_of(expr);
    if (expr->kind == EXPR_INTEGER)
        return !((Uint128)expr->integer >> (8 * type->size - 1));
    if (expr->kind == EXPR_CONVERT && ctype_is_integer(expr->operand->type) && !expr->operand->type->is_signed)
        return is_narrow(expr->operand, type);
    if (expr->kind == EXPR_BIT_AND || expr->kind == EXPR_REMAINDER)
        return is_narrow(expr->right, type) || is_narrow(expr->left, type);
    if (expr->kind == EXPR_SHIFT_RIGHT || expr->kind == EXPR_DIVIDE)
        return expr->right->kind == EXPR_INTEGER;
    return field ? field->bit_width < 8 * type->size : expr->type->size < type->size;
}

static void warn_about_signs(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                             SourceLoc loc)
{
    const Expr *with_sign = left->type->is_signed ? left : right, *other = with_sign == left ? right : left;
    Int128 value;
    if (!is_live(parser) || !may_be_negative(with_sign) || (evaluate_integer(with_sign, &value) && value >= 0))
        return;
    if (IS_AMONG(kind, EXPRS_ORDERING) || !is_narrow(other, type))
        warn_at(parser, WARNING_SIGN_COMPARE, loc, "comparison of integers of different signs: %s and %s",
                quoted(parser, left->type), quoted(parser, right->type));
}

/* For a constant that the other operand's type cannot hold. */
static void warn_about_range(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                             SourceLoc loc)
{
    const Expr *constant = right->kind == EXPR_INTEGER ? right : left, *other = constant == right ? left : right;
    if (other->kind == EXPR_INTEGER || other->type->tag || !type->is_signed || !is_live(parser))
        return;
    bool is_truth = is_truth_value(other);
    Int128 value = constant->integer, always;
    if (is_truth ? value == 0 || value == 1 : wrap_to_type(value, other->type) == value)
        return;
    /* Wider types differ between machines, and portable code tests their range on purpose. */
    if (!is_truth && other->type->size > 2)
        return;
    fold_integers(kind, constant == left ? value : 0, constant == left ? 0 : value, type, &always);
    warn_at(parser, WARNING_TAUTOLOGICAL_CONSTANT_OUT_OF_RANGE_COMPARE, loc,
            "comparison of %s with the constant %lld is always %s",
            is_truth ? "a truth value" : quoted(parser, other->type), (long long)value, always ? "true" : "false");
}

static void warn_about_pointers(Parser *parser, ExprKind kind, const Expr *left, const Expr *right, SourceLoc loc)
{
    if (left->kind != EXPR_ADDRESS && right->kind != EXPR_ADDRESS)
        return;
    if (!is_null_constant(left) && !is_null_constant(right)) {
        if (string_of(left) || string_of(right))
            warn_at(parser, WARNING_STRING_COMPARE, loc,
                    "comparison against a string literal compares addresses; use strcmp");
    } else if (IS_AMONG(kind, EXPRS_EQUALITY)) {
        warn_if_never_null(parser, WARNING_TAUTOLOGICAL_POINTER_COMPARE, left->kind == EXPR_ADDRESS ? left : right);
    }
}

void warn_about_comparison(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                           SourceLoc loc)
{
    bool is_integer = ctype_is_integer(type);
    if (is_integer && !type->is_signed && left->type->is_signed != right->type->is_signed &&
        warns(parser, WARNING_SIGN_COMPARE))
        warn_about_signs(parser, kind, type, left, right, loc);
    if (source_is_from_macro(loc))
        return;
    if (type->kind == CTYPE_POINTER)
        warn_about_pointers(parser, kind, left, right, loc);
    else if (is_integer && (left->kind == EXPR_INTEGER || right->kind == EXPR_INTEGER))
        warn_about_range(parser, kind, type, left, right, loc);

    const Decl *variable = variable_of(left);
    if (variable && variable == variable_of(right) && (is_integer || type->kind == CTYPE_POINTER) &&
        !(variable->type->qualifiers & ~QUALIFIER_CONST) && is_written_out(left) && comes_just_after(right, loc))
        warn_at(parser, WARNING_TAUTOLOGICAL_COMPARE, loc, "a variable is compared with itself");
    const Tag *a = left->type->tag, *b = right->type->tag;
    if (a && b && a->type->plain != b->type->plain && (a->name || a->first_alias) && (b->name || b->first_alias))
        warn_at(parser, WARNING_ENUM_COMPARE, loc, "comparison of different enumeration types (%s and %s)",
                quoted(parser, left->type), quoted(parser, right->type));
}
