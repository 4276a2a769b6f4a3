/* Warnings about code that is valid but probably wrong. */
#include "c/check.h"
#include "c/constant.h"

static bool is_live(const Parser *parser)
{
    return !parser->unevaluated && !parser->unreachable;
}

static bool is_written_out(const Expr *expr)
{
    return !source_is_from_macro(expr->loc);
}

void warn_if_result_unused(Parser *parser, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
        if (expr->left->kind == EXPR_DECL && (expr->kind == EXPR_ASSIGN || !expr->left->type->qualifiers))
            expr->left->decl->read_count--;
        return;
    case EXPR_CALL: {
        const Decl *callee = named_callee(expr);
        if (callee && callee->attributes & CATTR_NODISCARD && expr->type->kind != CTYPE_VOID)
            warn_at(parser, WARNING_UNUSED_RESULT, expr->loc,
                    "ignoring the result of '%s', which is declared to need checking", callee->name->text);
        return;
    }
    case EXPR_INTEGER ... EXPR_DECL:
    case EXPR_DEREF ... EXPR_SWIZZLE:
    case EXPR_ADDRESS:
    case EXPR_NEGATE ... EXPR_POINTER_DIFFERENCE:
        if (is_written_out(expr) && expr->type->kind > CTYPE_VOID && is_live(parser))
            warn_at(parser, WARNING_UNUSED_VALUE, expr->loc,
                    expr->kind == EXPR_EQUAL ? "equality comparison result unused; did you mean '='?"
                                             : "expression result unused");
        return;
    default: return;
    }
}

void warn_about_condition(Parser *parser, const Expr *condition)
{
    if (condition->kind != EXPR_ASSIGN || condition->is_parenthesized)
        return;
    warn_at(parser, WARNING_PARENTHESES, condition->loc,
            "using the result of an assignment as a condition without parentheses");
    note_at(parser, condition->loc, "use '==' to compare");
}

static bool is_bare(const Expr *expr, ExprKind first, ExprKind last)
{
    return expr->kind >= first && expr->kind <= last && !expr->is_parenthesized && is_written_out(expr);
}

static bool may_be_negative(const Expr *expr)
{
    Int128 value;
    if (!expr->type->is_signed || (expr->kind >= EXPR_LESS && expr->kind <= EXPR_NOT_EQUAL) || expr->kind == EXPR_NOT ||
        expr->kind == EXPR_AND || expr->kind == EXPR_OR)
        return false;
    if (evaluate_integer(expr, &value))
        return value < 0;
    switch (expr->kind) {
    case EXPR_CONVERT:
        return expr->operand->type->size >= expr->type->size || !ctype_is_integer(expr->operand->type) ||
               may_be_negative(expr->operand);
    case EXPR_BIT_AND: return may_be_negative(expr->left) && may_be_negative(expr->right);
    case EXPR_SHIFT_RIGHT:
    case EXPR_REMAINDER: return may_be_negative(expr->left);
    case EXPR_ADD:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_BIT_OR:
    case EXPR_CONDITIONAL: return may_be_negative(expr->left) || may_be_negative(expr->right);
    default: return true;
    }
}

static void warn_about_comparison(Parser *parser, bool is_equality, const CType *type, const Expr *left,
                                  const Expr *right, SourceLoc loc)
{
    if (type->kind == CTYPE_POINTER && (string_of(left) || string_of(right)) && !is_null_constant(left) &&
        !is_null_constant(right) && !source_is_from_macro(loc))
        warn_at(parser, WARNING_STRING_COMPARE, loc,
                "comparison against a string literal compares addresses; use strcmp");
    if (ctype_is_integer(type) && !type->is_signed && left->type->is_signed != right->type->is_signed &&
        warns(parser, WARNING_SIGN_COMPARE) && (may_be_negative(left) || may_be_negative(right)) &&
        !(is_equality && (left->type->is_signed ? right : left)->kind == EXPR_INTEGER))
        warn_at(parser, WARNING_SIGN_COMPARE, loc, "comparison of integers of different signs: %s and %s",
                quoted(parser, left->type), quoted(parser, right->type));
}

static void warn_about_literal_operand(Parser *parser, ExprKind kind, const CType *type, const Expr *left, Int128 right,
                                       SourceLoc loc)
{
    bool is_shift = kind == EXPR_SHIFT_LEFT || kind == EXPR_SHIFT_RIGHT;
    Int128 exact;
    if ((kind == EXPR_DIVIDE || kind == EXPR_REMAINDER) && !right)
        warn_at(parser, WARNING_DIVISION_BY_ZERO, loc, "%s by zero is undefined",
                kind == EXPR_DIVIDE ? "division" : "remainder");
    else if (is_shift && right < 0)
        warn_at(parser, WARNING_SHIFT_COUNT_NEGATIVE, loc, "shift count is negative");
    else if (is_shift && right >= 8 * type->size)
        warn_at(parser, WARNING_SHIFT_COUNT_OVERFLOW, loc, "shift count >= width of type");
    else if (kind <= EXPR_SUBTRACT && left->kind == EXPR_INTEGER && type->is_signed &&
             fold_integers(kind, left->integer, right, basic_type(parser, CTYPE_INT128), &exact) &&
             exact != wrap_to_type(exact, type))
        warn_at(parser, WARNING_INTEGER_OVERFLOW, loc, "overflow in expression; result is %lld with type %s",
                (long long)wrap_to_type(exact, type), quoted(parser, type));
}

void warn_about_operands(Parser *parser, ExprKind kind, const CType *type, const Expr *left, const Expr *right,
                         SourceLoc loc)
{
    if (kind >= EXPR_LESS && kind <= EXPR_NOT_EQUAL) {
        warn_about_comparison(parser, kind >= EXPR_EQUAL, type, left, right, loc);
    } else if (kind == EXPR_OR) {
        const Expr *inner = is_bare(left, EXPR_AND, EXPR_AND) ? left : right;
        if (is_bare(inner, EXPR_AND, EXPR_AND) && !string_of(inner->right))
            warn_at(parser, WARNING_LOGICAL_OP_PARENTHESES, inner->loc, "'&&' within '||'");
    } else if (kind >= EXPR_BIT_AND && kind <= EXPR_BIT_OR) {
        if (left->kind != EXPR_DECL && !left->is_lvalue &&
            is_bare(left, EXPR_LESS, EXPR_NOT_EQUAL) != is_bare(right, EXPR_LESS, EXPR_NOT_EQUAL))
            warn_at(parser, WARNING_PARENTHESES, loc,
                    "this operator has lower precedence than the comparison, which is evaluated first");
    } else if (right->kind == EXPR_INTEGER && ctype_is_integer(type) && is_live(parser)) {
        warn_about_literal_operand(parser, kind, type, left, right->integer, loc);
    }
}

void warn_about_conversion(Parser *parser, const Expr *expr, const CType *type)
{
    if (type->kind <= CTYPE_BOOL || type->kind > CTYPE_UINT || !is_live(parser))
        return;
    Int128 value = expr->integer, range = (Int128)1 << 8 * type->size;
    if ((value >= range || value < -range) && !source_is_system(parser->context->sources, expr->loc) &&
        (expr->type->is_signed || !expr->is_folded))
        warn_at(parser, WARNING_CONSTANT_CONVERSION, expr->loc,
                "implicit conversion from %s to %s changes value from %lld to %lld", quoted(parser, expr->type),
                quoted(parser, type), (long long)value, (long long)wrap_to_type(value, type));
}

void warn_about_return(Parser *parser, const Expr *value)
{
    if (value->type->kind != CTYPE_POINTER)
        return;
    bool is_object = false;
    for (;; value = value->kind == EXPR_POINTER_ADD ? value->left : value->operand) {
        if (value->kind == EXPR_ADDRESS || value->kind == EXPR_DEREF)
            is_object = value->kind == EXPR_ADDRESS;
        else if (value->kind != EXPR_MEMBER && value->kind != EXPR_POINTER_ADD && value->kind != EXPR_CONVERT)
            break;
    }
    if (is_object && value->kind == EXPR_DECL && value->decl->storage == STORAGE_AUTOMATIC && value->decl->name)
        warn_at(parser, WARNING_RETURN_STACK_ADDRESS, value->loc, "address of local variable '%s' is returned",
                value->decl->name->text);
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

void warn_about_call(Parser *parser, const Expr *call)
{
    const DeclDetails *details = named_callee(call)->details;
    for (uint32_t i = 0; i < call->argument_count && i < 64 && is_live(parser); i++) {
        const Expr *argument = call->arguments[i];
        if (details->nonnull_parameters >> i & 1 && argument->kind == EXPR_CONVERT &&
            is_null_constant(without_conversions(argument)))
            warn_at(parser, WARNING_NONNULL, start_of(argument),
                    "null passed to a callee that requires a non-null argument");
    }
    if (details->format_parameter && details->format_parameter <= call->argument_count && warns(parser, WARNING_FORMAT))
        check_format(parser, call, details);
}

static bool has_case(const SwitchCases *cases, Int128 value)
{
    uint32_t low = 0, high = cases->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (cases->at[middle].high < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cases->count && cases->at[low].low <= value;
}

void warn_about_switch(Parser *parser, const Stmt *stmt)
{
    const CType *type = without_conversions(stmt->condition)->type;
    if (!ctype_is_enum(type) || stmt->cases->default_label)
        return;
    const Decl *first = NULL;
    uint32_t missing = 0;
    for (uint32_t i = 0; i < type->tag->enumerators.count; i++) {
        const Decl *enumerator = type->tag->enumerators.at[i];
        if (!has_case(stmt->cases, wrap_to_type(enumerator->value, stmt->condition->type)) && !missing++)
            first = enumerator;
    }
    stmt->cases->covers_enumeration = !missing;
    if (missing == 1)
        warn_at(parser, WARNING_SWITCH, start_of(stmt->condition), "enumeration value '%s' not handled in switch",
                first->name->text);
    else if (missing)
        warn_at(parser, WARNING_SWITCH, start_of(stmt->condition),
                "%u enumeration values not handled in switch, starting with '%s'", missing, first->name->text);
}

void warn_if_unused(Parser *parser, const Decl *decl)
{
    if (decl->read_count || decl->is_read || decl->kind > DECL_FUNCTION || !decl->name ||
        parser->diagnostics->error_count || (decl->linkage && parser->scope_depth) ||
        decl->attributes & (CATTR_UNUSED | CATTR_USED | CATTR_CONSTRUCTOR | CATTR_DESTRUCTOR))
        return;
    const char *name = decl->name->text;
    bool is_in_header = decl->is_file_scope && source_included_from(parser->context->sources, decl->loc);
    if (decl->is_mentioned) {
        if (decl->is_referenced && !decl->is_file_scope && !decl->is_parameter &&
            !(decl->type->qualifiers & QUALIFIER_VOLATILE))
            warn_at(parser, WARNING_UNUSED_BUT_SET_VARIABLE, decl->loc, "variable '%s' set but not used", name);
    } else if (decl->kind == DECL_FUNCTION) {
        if (!decl->is_inline || !is_in_header)
            warn_at(parser, WARNING_UNUSED_FUNCTION, decl->loc, "unused function '%s'", name);
    } else if (decl->is_parameter) {
        warn_at(parser, WARNING_UNUSED_PARAMETER, decl->loc, "unused parameter '%s'", name);
    } else if (!is_in_header) {
        warn_at(parser, WARNING_UNUSED_VARIABLE, decl->loc, "unused variable '%s'", name);
    }
}
