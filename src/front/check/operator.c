/* Unary, binary, conditional and assignment operators. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"

static bool is_comparison(ExprKind kind)
{
    return IS_AMONG(kind, EXPRS_COMPARISON);
}

static bool is_shift(ExprKind kind)
{
    return kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT;
}

static bool needs_integers(ExprKind kind)
{
    return kind == EXPR_REMAINDER || IS_AMONG(kind, EXPRS_SHIFT, EXPRS_BITWISE);
}

static bool is_pointer_like(const CType *type)
{
    return type->kind == CTYPE_POINTER || type->kind == CTYPE_NULLPTR;
}

static Expr *folded_integer(Parser *parser, Int128 value, const CType *type, SourceLoc loc)
{
    Expr *expr = make_integer(parser, value, type, loc);
    expr->is_folded = true;
    return expr;
}

static Expr *invalid_operands(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc)
{
    if (is_error(left) || is_error(right))
        return error_expr(parser, loc);
    return fail_at(parser, loc, "invalid operands to binary expression (%s and %s)", quoted(parser, left->type),
                   quoted(parser, right->type));
}

/* ---- Vectors ---- */

static const CType *mask_type(Parser *parser, const CType *vector)
{
    CTypeKind kind = CTYPE_SCHAR;
    while (basic_type(parser, kind)->size < vector->element->size)
        kind += 2;
    return ctype_vector(parser->types, basic_type(parser, kind), vector->length, vector->is_ext_vector);
}

/* The type that both operands take, if one is a vector and the other suits it; else null. */
static const CType *common_vector(const CType *a, const CType *b)
{
    const CType *vector = a->kind == CTYPE_VECTOR ? a : b, *other = vector == a ? b : a;
    if (other->kind == CTYPE_VECTOR)
        return a->size == b->size && (!(a->is_ext_vector && b->is_ext_vector) || a->length == b->length) ? vector
                                                                                                         : NULL;
    return ctype_is_integer(other) || (ctype_is_floating(other) && ctype_is_floating(vector->element)) ? vector : NULL;
}

static Expr *convert_elements(Parser *parser, Expr *vector, const CType *type)
{
    return ctypes_compatible_unqualified(vector->type, type)
               ? vector
               : new_unary(parser, EXPR_CONVERT, type, vector, vector->loc);
}

/* ---- Arithmetic ---- */

/* The type in which an operator works on two numbers or vectors; null if they do not suit it. */
static const CType *operation_type(Parser *parser, ExprKind kind, const Expr *left, const Expr *right)
{
    const CType *a = left->type, *b = right->type;
    if (a->kind == CTYPE_VECTOR || b->kind == CTYPE_VECTOR) {
        bool shifts_by_lanes = is_shift(kind) && a->kind == b->kind && a->length == b->length;
        const CType *type = shifts_by_lanes ? a : common_vector(a, b);
        if (!type || type->element->kind == CTYPE_BF16)
            return NULL;
        return !needs_integers(kind) || ctype_is_integer(type->element) ? type : NULL;
    }
    if (needs_integers(kind) ? !ctype_is_integer(a) || !ctype_is_integer(b)
                             : !ctype_is_arithmetic(a) || !ctype_is_arithmetic(b))
        return NULL;
    const CType *type = is_shift(kind) ? promoted_type(parser, left)
                                       : common_type(parser, promoted_type(parser, left), promoted_type(parser, right));
    return type->kind == CTYPE_COMPLEX && IS_AMONG(kind, EXPRS_ORDERING) ? NULL : type;
}

static Expr *convert_operand(Parser *parser, ExprKind kind, Expr *operand, const CType *type)
{
    bool stays_real = type->kind == CTYPE_COMPLEX && ctype_is_floating(type->element) && !is_comparison(kind) &&
                      operand->type->kind != CTYPE_COMPLEX;
    return convert_to(parser, operand, stays_real ? type->element : type);
}

static Expr *convert_right_operand(Parser *parser, ExprKind kind, Expr *right, const CType *type)
{
    if (is_shift(kind) && type->kind != CTYPE_VECTOR)
        return make_promoted(parser, right);
    if (is_shift(kind) && right->type->kind == CTYPE_VECTOR && right->type->length == type->length)
        return convert_elements(parser, right, type);
    return convert_operand(parser, kind, right, type);
}

static Expr *make_arithmetic(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    const CType *type = operation_type(parser, kind, left, right);
    if (!type)
        return invalid_operands(parser, left, right, loc);
    warn_about_operands(parser, kind, type, left, right, loc);
    const CType *result = !is_comparison(kind)         ? type
                          : type->kind == CTYPE_VECTOR ? mask_type(parser, type)
                                                       : basic_type(parser, CTYPE_INT);
    Int128 value;
    if (left->kind == EXPR_INTEGER && right->kind == EXPR_INTEGER &&
        fold_integers(kind, wrap_to_type(left->integer, type),
                      is_shift(kind) ? right->integer : wrap_to_type(right->integer, type), type, &value)) {
        Expr *literal = folded_integer(parser, value, result, left->loc);
        literal->was_comparison = is_comparison(kind) && !source_is_from_macro(loc);
        return literal;
    }
    left = convert_operand(parser, kind, left, type);
    return new_binary(parser, kind, result, left, convert_right_operand(parser, kind, right, type), loc);
}

/* ---- Pointers ---- */

static bool check_pointer_step(Parser *parser, const CType *pointer, SourceLoc loc)
{
    const CType *target = pointer->element;
    if (target->kind == CTYPE_VOID || target->kind == CTYPE_FUNCTION)
        note_extension(parser, WARNING_GNU_POINTER_ARITH, loc, "arithmetic on a pointer to void or to a function");
    if (!target->is_complete && parser->cxx && cxx_complete_type(parser, target, loc))
        return false;
    if (target->is_complete || target->kind == CTYPE_VOID)
        return true;
    error_at(parser, loc, "arithmetic on a pointer to an incomplete type %s", quoted(parser, target));
    return false;
}

static Expr *make_pointer_arithmetic(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    const CType *difference = basic_type(parser, CTYPE_LONG);
    Expr *pointer = left->type->kind == CTYPE_POINTER ? left : right, *other = pointer == left ? right : left;
    if (kind == EXPR_SUBTRACT && other->type->kind == CTYPE_POINTER) {
        if (!ctypes_compatible_unqualified(left->type->element, right->type->element))
            return fail_at(parser, loc, "%s and %s are not pointers to compatible types", quoted(parser, left->type),
                           quoted(parser, right->type));
        if (left->type->element->address_space != right->type->element->address_space)
            return fail_at(parser, loc, "the pointers are in different address spaces");
        return check_pointer_step(parser, left->type, loc)
                   ? new_binary(parser, EXPR_POINTER_DIFFERENCE, difference, left, right, loc)
                   : error_expr(parser, loc);
    }
    if (!ctype_is_integer(other->type) || (kind == EXPR_SUBTRACT && pointer != left))
        return invalid_operands(parser, left, right, loc);
    if (!check_pointer_step(parser, pointer->type, loc))
        return error_expr(parser, loc);
    return new_binary(parser, kind == EXPR_ADD ? EXPR_POINTER_ADD : EXPR_POINTER_SUBTRACT, pointer->type, pointer,
                      convert_to(parser, other, difference), loc);
}

static bool targets_agree(const CType *a, const CType *b)
{
    return a->element->kind == CTYPE_VOID || b->element->kind == CTYPE_VOID ||
           ctypes_compatible_unqualified(a->element, b->element);
}

static Expr *compare_pointers(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    Expr *pointer = left->type->kind == CTYPE_POINTER || !is_pointer_like(right->type) ? left : right,
         *other = pointer == left ? right : left;
    const CType *type = pointer->type;
    if (IS_AMONG(kind, EXPRS_ORDERING) && (type->kind == CTYPE_NULLPTR || other->type->kind == CTYPE_NULLPTR))
        return invalid_operands(parser, left, right, loc);
    if (other->type->kind == CTYPE_POINTER) {
        if (!targets_agree(left->type, right->type))
            warn_at(parser, WARNING_COMPARE_DISTINCT_POINTER_TYPES, loc,
                    "comparison of distinct pointer types (%s and %s)", quoted(parser, left->type),
                    quoted(parser, right->type));
        if (type->element->address_space != other->type->element->address_space) {
            type = is_null_constant(other)     ? type
                   : is_null_constant(pointer) ? other->type
                                               : ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID));
            left = convert_to(parser, left, type);
            right = convert_to(parser, right, type);
        }
        warn_about_operands(parser, kind, type, left, right, loc);
        return new_binary(parser, kind, basic_type(parser, CTYPE_INT), left, right, loc);
    }
    if (!is_null_constant(other)) {
        if (!ctype_is_integer(other->type) || type->kind == CTYPE_NULLPTR)
            return invalid_operands(parser, left, right, loc);
        warn_at(parser, WARNING_POINTER_INTEGER_COMPARE, loc, "comparison between pointer and integer (%s and %s)",
                quoted(parser, left->type), quoted(parser, right->type));
    }
    warn_about_operands(parser, kind, type, left, right, loc);
    left = convert_to(parser, left, type);
    return new_binary(parser, kind, basic_type(parser, CTYPE_INT), left, convert_to(parser, right, type), loc);
}

/* ---- Binary operators ---- */

static Expr *make_logical(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    if (left->type->is_ext_vector && right->type->is_ext_vector) {
        left = make_binary(parser, EXPR_NOT_EQUAL, left, make_integer(parser, 0, type, loc), loc);
        right = make_binary(parser, EXPR_NOT_EQUAL, right, make_integer(parser, 0, type, loc), loc);
        return make_binary(parser, kind == EXPR_AND ? EXPR_BIT_AND : EXPR_BIT_OR, left, right, loc);
    }
    if (!ctype_is_scalar(left->type) || !ctype_is_scalar(right->type))
        return invalid_operands(parser, left, right, loc);
    left = make_condition(parser, left);
    right = make_condition(parser, right);
    warn_about_operands(parser, kind, type, left, right, loc);
    if (left->kind == EXPR_INTEGER && right->kind == EXPR_INTEGER)
        return folded_integer(parser,
                              kind == EXPR_AND ? left->integer && right->integer : left->integer || right->integer,
                              type, left->loc);
    return new_binary(parser, kind, type, left, right, loc);
}

Expr *make_binary(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    left = kind == EXPR_COMMA ? as_discarded(parser, left) : make_rvalue(parser, left);
    right = make_rvalue(parser, right);
    if (kind == EXPR_COMMA)
        return is_error(left) ? left : new_binary(parser, kind, right->type, left, right, loc);
    if (kind == EXPR_AND || kind == EXPR_OR)
        return make_logical(parser, kind, left, right, loc);
    if (left->changes_variable || right->changes_variable)
        warn_if_unsequenced(parser, left, right);
    if (is_comparison(kind) && (is_pointer_like(left->type) || is_pointer_like(right->type)))
        return compare_pointers(parser, kind, left, right, loc);
    if ((kind == EXPR_ADD || kind == EXPR_SUBTRACT) &&
        (left->type->kind == CTYPE_POINTER || right->type->kind == CTYPE_POINTER))
        return make_pointer_arithmetic(parser, kind, left, right, loc);
    return make_arithmetic(parser, kind, left, right, loc);
}

/* ---- Unary operators ---- */

static Expr *make_complex_part(Parser *parser, ExprKind kind, Expr *operand, SourceLoc loc)
{
    const CType *type = operand->type;
    if (type->kind == CTYPE_COMPLEX) {
        const CType *part = ctype_in_address_space(
            parser->types, ctype_qualified(parser->types, type->element, type->qualifiers), type->address_space);
        Expr *expr = new_unary(parser, kind, part, operand, loc);
        expr->is_lvalue = operand->is_lvalue;
        return expr;
    }
    if (!ctype_is_real(type))
        return NULL;
    if (kind == EXPR_REAL)
        return operand;
    Expr *zero = convert_to(parser, make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc), type->plain);
    return make_binary(parser, EXPR_COMMA, operand, zero, loc);
}

static Expr *make_not(Parser *parser, Expr *operand, SourceLoc loc)
{
    const CType *type = basic_type(parser, CTYPE_INT);
    if (operand->type->kind == CTYPE_VECTOR)
        return make_binary(parser, EXPR_EQUAL, operand, make_integer(parser, 0, type, loc), loc);
    if (operand->kind == EXPR_INTEGER)
        return folded_integer(parser, !operand->integer, type, loc);
    return ctype_is_scalar(operand->type) ? new_unary(parser, EXPR_NOT, type, make_condition(parser, operand), loc)
                                          : NULL;
}

static Expr *make_sign_or_complement(Parser *parser, ExprKind kind, Expr *operand, SourceLoc loc)
{
    const CType *type = operand->type, *element = type->kind == CTYPE_VECTOR ? type->element : type;
    if (!ctype_is_arithmetic(element) || (kind == EXPR_COMPLEMENT && ctype_is_floating(element)))
        return NULL;
    if (kind == EXPR_ADD)
        return operand;
    if (kind == EXPR_COMPLEMENT)
        warn_about_complement(parser, operand, loc);
    if (operand->kind == EXPR_INTEGER)
        return folded_integer(parser, (Int128)(~(Uint128)operand->integer + (kind == EXPR_NEGATE)), type, loc);
    if (operand->kind == EXPR_FLOAT)
        return make_float(parser, -operand->real, type, loc);
    return new_unary(parser, kind, type, operand, loc);
}

Expr *make_unary(Parser *parser, ExprKind kind, Expr *operand, SourceLoc loc)
{
    Expr *result;
    switch (kind) {
    case EXPR_ADDRESS: return make_address(parser, operand, loc);
    case EXPR_DEREF: return make_deref(parser, operand, loc);
    case EXPR_REAL:
    case EXPR_IMAG: result = make_complex_part(parser, kind, operand, loc); break;
    case EXPR_NOT: result = make_not(parser, operand = make_rvalue(parser, operand), loc); break;
    default: result = make_sign_or_complement(parser, kind, operand = make_promoted(parser, operand), loc); break;
    }
    if (result || is_error(operand))
        return result ? result : operand;
    return fail_at(parser, loc, "invalid argument type %s to unary expression", quoted(parser, operand->type));
}

/* ---- The conditional operator ---- */

static const CType *common_pointer(Parser *parser, const CType *a, const CType *b, SourceLoc loc)
{
    CTypes *types = parser->types;
    if (a->plain == b->plain)
        return a;
    const CType *target = basic_type(parser, CTYPE_VOID);
    if (!targets_agree(a, b))
        warn_at(parser, WARNING_POINTER_TYPE_MISMATCH, loc, "pointer type mismatch (%s and %s)", quoted(parser, a),
                quoted(parser, b));
    else if (a->element->kind != CTYPE_VOID && b->element->kind != CTYPE_VOID)
        target = ctype_composite(types, a->element, b->element);
    target = ctype_qualified(types, target, a->element->qualifiers | b->element->qualifiers);
    unsigned space = a->element->address_space == b->element->address_space ? a->element->address_space : 0;
    return ctype_pointer(types, ctype_in_address_space(types, target, space));
}

static const CType *conditional_type(Parser *parser, const Expr *left, const Expr *right, SourceLoc loc)
{
    const CType *a = left->type, *b = right->type;
    if (a->kind == CTYPE_VOID || b->kind == CTYPE_VOID)
        return basic_type(parser, CTYPE_VOID);
    if (ctype_is_arithmetic(a) && ctype_is_arithmetic(b))
        return common_type(parser, promoted_type(parser, left), promoted_type(parser, right));
    if (a->kind == CTYPE_VECTOR || b->kind == CTYPE_VECTOR)
        return common_vector(a, b);
    if (a->plain == b->plain ||
        (is_pointer_like(a) && is_null_constant(right) && (a->kind != CTYPE_NULLPTR || b->kind != CTYPE_POINTER)))
        return a;
    if (is_pointer_like(b) && is_null_constant(left))
        return b;
    if (a->kind == CTYPE_POINTER && b->kind == CTYPE_POINTER)
        return common_pointer(parser, a, b, loc);
    if (!(a->kind == CTYPE_POINTER && ctype_is_integer(b)) && !(b->kind == CTYPE_POINTER && ctype_is_integer(a)))
        return NULL;
    warn_at(parser, WARNING_CONDITIONAL_TYPE_MISMATCH, loc,
            "pointer/integer type mismatch in conditional expression (%s and %s)", quoted(parser, a),
            quoted(parser, b));
    return a->kind == CTYPE_POINTER ? a : b;
}

/* Each lane is chosen by the same lane of the condition, so both operands are evaluated. */
static Expr *make_blend(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc)
{
    const CType *type = NULL;
    if (left->type->kind == CTYPE_VECTOR || right->type->kind == CTYPE_VECTOR)
        type = common_vector(left->type, right->type);
    else if (ctype_is_real(left->type) && ctype_is_real(right->type))
        type = ctype_vector(parser->types, common_type(parser, left->type, right->type), condition->type->length, true);
    if (!type || type->length != condition->type->length || type->size != condition->type->size)
        return invalid_operands(parser, left, right, loc);
    Expr *zero = make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc);
    Expr *mask = make_binary(parser, EXPR_NOT_EQUAL, condition, zero, loc);
    if (is_error(mask))
        return mask;
    mask = make_temporary(parser, mask->type, mask);
    Expr *opposite = make_unary(parser, EXPR_COMPLEMENT, make_reference(parser, mask->decl, loc), loc);
    left = convert_to(parser, convert_to(parser, left, type), mask->type);
    right = convert_to(parser, convert_to(parser, right, type), mask->type);
    left = make_binary(parser, EXPR_BIT_AND, mask, left, loc);
    right = make_binary(parser, EXPR_BIT_AND, opposite, right, loc);
    return convert_to(parser, make_binary(parser, EXPR_BIT_OR, left, right, loc), type);
}

Expr *make_conditional(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc)
{
    if (condition->type->is_ext_vector)
        return make_blend(parser, condition, make_rvalue(parser, left), make_rvalue(parser, right), loc);
    condition = make_condition(parser, condition);
    left = make_rvalue(parser, left);
    right = make_rvalue(parser, right);
    if (is_error(condition) || is_error(left) || is_error(right))
        return error_expr(parser, loc);
    const CType *type = conditional_type(parser, left, right, loc);
    if (!type)
        return fail_at(parser, loc, "incompatible operand types (%s and %s)", quoted(parser, left->type),
                       quoted(parser, right->type));
    left = convert_to(parser, left, type);
    right = convert_to(parser, right, type);
    if (condition->kind == EXPR_INTEGER && left->kind == EXPR_INTEGER && right->kind == EXPR_INTEGER)
        return folded_integer(parser, condition->integer ? left->integer : right->integer, type, condition->loc);
    Expr *expr = new_binary(parser, EXPR_CONDITIONAL, type, left, right, loc);
    expr->condition = attach(parser, expr, condition);
    return expr;
}

/* ---- Assignment ---- */

static Expr *new_store(Parser *parser, ExprKind kind, Expr *left, Expr *right, SourceLoc loc)
{
    Expr *store = new_binary(parser, kind, ctype_unqualified(parser->types, left->type), left, right, loc);
    if (store->changes_variable)
        warn_if_store_unsequenced(parser, left, right);
    store->changes_variable |= left->kind == EXPR_DECL;
    return store;
}

Expr *make_assignment(Parser *parser, Expr *left, Expr *right, SourceLoc loc)
{
    if (!check_modifiable(parser, left, loc))
        return error_expr(parser, loc);
    warn_about_assignment(parser, left, right, loc);
    right = convert_as_assigned(parser, right, left->type, ASSIGNING);
    return is_error(right) ? right : new_store(parser, EXPR_ASSIGN, left, right, loc);
}

Expr *make_update(Parser *parser, ExprKind operation, Expr *left, Expr *right, SourceLoc loc)
{
    if (!check_modifiable(parser, left, loc))
        return error_expr(parser, loc);
    right = make_rvalue(parser, right);
    const CType *result = ctype_unqualified(parser->types, left->type), *type = result;
    if (result->kind == CTYPE_POINTER && (operation == EXPR_ADD || operation == EXPR_SUBTRACT) &&
        ctype_is_integer(right->type)) {
        if (!check_pointer_step(parser, type, loc))
            return error_expr(parser, loc);
        operation = operation == EXPR_ADD ? EXPR_POINTER_ADD : EXPR_POINTER_SUBTRACT;
        right = convert_to(parser, right, basic_type(parser, CTYPE_LONG));
    } else {
        type = operation_type(parser, operation, left, right);
        if (!type || (type->kind == CTYPE_VECTOR && result->kind != CTYPE_VECTOR))
            return invalid_operands(parser, left, right, loc);
        type = ctype_unqualified(parser->types, type);
        if (right->kind == EXPR_INTEGER)
            warn_about_operands(parser, operation, type, left, right, loc);
        right = convert_right_operand(parser, operation, right, type);
    }
    Expr *expr = new_store(parser, EXPR_UPDATE, left, right, loc);
    expr->operation = operation;
    expr->operation_type = type;
    return expr;
}

Expr *make_increment(Parser *parser, ExprKind operation, Expr *operand, bool is_postfix, SourceLoc loc)
{
    if (!ctype_is_scalar(operand->type) && operand->type->kind != CTYPE_VECTOR && !is_error(operand))
        return fail_at(parser, loc, "cannot %s value of type %s", operation == EXPR_ADD ? "increment" : "decrement",
                       quoted(parser, operand->type));
    Expr *expr =
        make_update(parser, operation, operand, make_integer(parser, 1, basic_type(parser, CTYPE_INT), loc), loc);
    expr->is_postfix = is_postfix;
    return expr;
}
