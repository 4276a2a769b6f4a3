/* Making nodes, and C's implicit and explicit conversions. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/constant.h"
#include "front/tree/input_limits.h"

/* ---- Nodes ---- */

Expr *new_expr(Parser *parser, ExprKind kind, const CType *type, SourceLoc loc)
{
    Expr *expr = arena_new(parser->arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->loc = loc;
    return expr;
}

Expr *error_expr(Parser *parser, SourceLoc loc)
{
    return new_expr(parser, EXPR_ERROR, basic_type(parser, CTYPE_ERROR), loc);
}

Expr *attach(Parser *parser, Expr *parent, Expr *child)
{
    parent->changes_variable |= child->changes_variable;
    if (child->height < parent->height)
        return child;
    parent->height = child->height + 1;
    if (parent->height > parser->tallest_expression) {
        parser->tallest_expression = parent->height;
        if (parent->height > MAX_EXPRESSION_HEIGHT)
            report_fatal(parser->diagnostics, parent->loc, "the expression is more than %d operators deep",
                         MAX_EXPRESSION_HEIGHT);
    }
    return child;
}

Expr *new_unary(Parser *parser, ExprKind kind, const CType *type, Expr *operand, SourceLoc loc)
{
    Expr *expr = new_expr(parser, kind, type, loc);
    expr->operand = attach(parser, expr, operand);
    return expr;
}

Expr *new_binary(Parser *parser, ExprKind kind, const CType *type, Expr *left, Expr *right, SourceLoc loc)
{
    Expr *expr = new_expr(parser, kind, type, loc);
    expr->left = attach(parser, expr, left);
    expr->right = attach(parser, expr, right);
    return expr;
}

Expr *new_call(Parser *parser, ExprKind kind, const CType *type, Expr *const *arguments, uint32_t count, SourceLoc loc)
{
    Expr *expr = new_expr(parser, kind, type, loc);
    expr->arguments = arena_uninitialized(parser->arena, Expr *, count);
    expr->argument_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (is_error(arguments[i]))
            return arguments[i];
        expr->arguments[i] = attach(parser, expr, arguments[i]);
    }
    return expr;
}

Expr *make_integer(Parser *parser, Int128 value, const CType *type, SourceLoc loc)
{
    Expr *expr = new_expr(parser, EXPR_INTEGER, type, loc);
    expr->integer = wrap_to_type(value, type);
    return expr;
}

Expr *make_float(Parser *parser, long double value, const CType *type, SourceLoc loc)
{
    Expr *expr = new_expr(parser, EXPR_FLOAT, type, loc);
    expr->real = round_to_type(value, type);
    return expr;
}

Expr *make_string(Parser *parser, Bytes bytes, const CType *element, SourceLoc loc)
{
    StringLiteral *string = arena_new(parser->arena, StringLiteral);
    *string = (StringLiteral){bytes, (uint32_t)element->size, parser->unit->string_count++};
    Expr *expr = new_expr(parser, EXPR_STRING, ctype_array(parser->types, element, bytes.size / element->size), loc);
    expr->string = string;
    expr->is_lvalue = true;
    return expr;
}

Expr *make_temporary(Parser *parser, const CType *type, Expr *value)
{
    Expr *expr = new_expr(parser, EXPR_COMPOUND_LITERAL, type, value->loc);
    expr->decl = new_variable(parser, NULL, type, STORAGE_AUTOMATIC, value->loc);
    expr->is_lvalue = true;
    Initializer *initializer = expr->decl->initializer = arena_new(parser->arena, Initializer);
    InitializerItem item = {.type = value->type, .value = attach(parser, expr, value)};
    *initializer =
        (Initializer){.items = arena_copy(parser->arena, &item, sizeof item), 1, type->plain == value->type->plain};
    return expr;
}

/* ---- Looking at nodes ---- */

SourceLoc start_of(const Expr *expr)
{
    for (;;) {
        bool is_unwritten =
            expr->is_implicit || expr->kind == EXPR_LOAD || expr->kind == EXPR_MEMBER || expr->is_subscript;
        if (is_unwritten && !IS_AMONG(expr->kind, EXPRS_PRIMARY))
            expr = expr->operand;
        else if (expr->kind == EXPR_CONDITIONAL)
            expr = expr->condition;
        else if (expr->kind == EXPR_CALL)
            expr = expr->callee;
        else if (IS_AMONG(expr->kind, EXPRS_BINARY, EXPRS_ASSIGNMENT))
            expr = expr->left;
        else
            return expr->loc;
    }
}

const Expr *without_conversions(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT && expr->is_implicit)
        expr = expr->operand;
    return expr;
}

const StringLiteral *string_of(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT || expr->kind == EXPR_ADDRESS)
        expr = expr->operand;
    return expr->kind == EXPR_STRING ? expr->string : NULL;
}

const Member *bit_field_of(const Expr *expr)
{
    while (expr->kind == EXPR_COMMA)
        expr = expr->right;
    if (expr->kind == EXPR_LOAD || expr->kind == EXPR_ASSIGN || (expr->kind == EXPR_UPDATE && !expr->is_postfix))
        expr = expr->kind == EXPR_LOAD ? expr->operand : expr->left;
    return expr->kind == EXPR_MEMBER && expr->member->is_bit_field ? expr->member : NULL;
}

bool is_null_constant(const Expr *expr)
{
    const CType *type = expr->type;
    if (expr->kind == EXPR_CONVERT && type->kind == CTYPE_POINTER && type->element->kind == CTYPE_VOID &&
        !type->element->qualifiers && !type->element->address_space)
        expr = expr->operand;
    Int128 value;
    return expr->type->kind == CTYPE_NULLPTR || (expr->kind != EXPR_COMMA && evaluate_integer(expr, &value) && !value);
}

/* ---- Values and promotions ---- */

Expr *make_rvalue(Parser *parser, Expr *expr)
{
    const CType *type = expr->type;
    if (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION) {
        if (expr->kind == EXPR_DECL && expr->decl->is_register)
            return make_address(parser, expr, expr->loc);
        note_address_taken(expr);
        Expr *address =
            new_unary(parser, EXPR_ADDRESS,
                      ctype_pointer(parser->types, type->kind == CTYPE_ARRAY ? type->element : type), expr, expr->loc);
        address->is_implicit = true;
        return address;
    }
    if (!expr->is_lvalue)
        return expr;
    if (expr->has_rvalue_form)
        return expr->rvalue_form;
    if (type->kind == CTYPE_VOID)
        return convert_to(parser, expr, type->plain);
    if (type->kind == CTYPE_ERROR || (!type->is_complete && !require_complete(parser, type, expr->loc, "expression")))
        return error_expr(parser, expr->loc);
    return new_unary(parser, EXPR_LOAD, type->unqualified ? type->unqualified : type, expr, expr->loc);
}

Expr *as_discarded(Parser *parser, Expr *expr)
{
    const CType *type = expr->type;
    bool is_read = type->is_complete ? type->qualifiers & QUALIFIER_VOLATILE : type->tag != NULL;
    return is_read ? make_rvalue(parser, expr) : expr;
}

static bool is_same_representation(const CType *a, const CType *b)
{
    return a->plain == b->plain ||
           (a->kind == CTYPE_VECTOR && b->kind == CTYPE_VECTOR && ctypes_compatible_unqualified(a, b));
}

Expr *convert_to(Parser *parser, Expr *expr, const CType *type)
{
    const CType *from = expr->type;
    if ((is_same_representation(from, type) && !expr->is_lvalue) || from->kind == CTYPE_ERROR)
        return expr;
    if (type->kind == CTYPE_ERROR)
        return error_expr(parser, expr->loc);
    if (expr->kind == EXPR_INTEGER && ctype_is_integer(type)) {
        Expr *literal = make_integer(parser, expr->integer, type, expr->loc);
        literal->is_folded = expr->is_folded;
        return literal;
    }
    if (type->kind == CTYPE_VECTOR && from->kind != CTYPE_VECTOR)
        expr = convert_to(parser, expr, type->element);
    bool is_reinterpreted = type->kind == CTYPE_VECTOR && from->kind == CTYPE_VECTOR;
    Expr *converted = new_unary(parser, is_reinterpreted ? EXPR_BITCAST : EXPR_CONVERT, type, expr, expr->loc);
    converted->is_implicit = true;
    return converted;
}

static const CType *promote(Parser *parser, const CType *type)
{
    if (type->kind == CTYPE_BF16 || type->kind == CTYPE_FP16)
        return basic_type(parser, CTYPE_FLOAT);
    if (IS_AMONG(type->kind, CTYPES_PROMOTED))
        return basic_type(parser, CTYPE_INT);
    return ctype_is_enum(type) || type->character ? basic_type(parser, type->kind) : type;
}

const CType *promoted_type(Parser *parser, const Expr *expr)
{
    const CType *type = expr->type;
    const Member *field = ctype_is_integer(type) ? bit_field_of(expr) : NULL;
    if (field && field->bit_width <= 32)
        return basic_type(parser, field->bit_width < 32 || type->is_signed ? CTYPE_INT : CTYPE_UINT);
    return promote(parser, type->unqualified ? type->unqualified : type);
}

Expr *make_promoted(Parser *parser, Expr *expr)
{
    expr = make_rvalue(parser, expr);
    return convert_to(parser, expr, promoted_type(parser, expr));
}

const CType *promoted_argument_type(Parser *parser, const CType *type)
{
    return type->kind == CTYPE_FLOAT || type->kind == CTYPE_FP16 ? basic_type(parser, CTYPE_DOUBLE)
                                                                 : promote(parser, type);
}

Expr *promote_argument(Parser *parser, Expr *expr)
{
    expr = make_promoted(parser, expr);
    if (!require_complete(parser, expr->type, start_of(expr), "argument"))
        return error_expr(parser, expr->loc);
    return convert_to(parser, expr, promoted_argument_type(parser, expr->type));
}

const CType *common_type(Parser *parser, const CType *a, const CType *b)
{
    if (a->kind == CTYPE_COMPLEX || b->kind == CTYPE_COMPLEX) {
        const CType *part =
            common_type(parser, a->kind == CTYPE_COMPLEX ? a->element : a, b->kind == CTYPE_COMPLEX ? b->element : b);
        return parser->types->complex[part->kind];
    }
    const CType *higher = a->kind >= b->kind ? a : b, *lower = higher == a ? b : a;
    bool needs_unsigned =
        ctype_is_integer(higher) && higher->is_signed && !lower->is_signed && higher->size == lower->size;
    return needs_unsigned ? basic_type(parser, higher->kind + 1) : higher;
}

Expr *make_condition(Parser *parser, Expr *expr)
{
    expr = make_rvalue(parser, expr);
    if (expr->kind == EXPR_ADDRESS)
        warn_if_never_null(parser, WARNING_POINTER_BOOL_CONVERSION, expr);
    if (expr->type->kind == CTYPE_BF16)
        return make_promoted(parser, expr);
    if (ctype_is_scalar(expr->type) || is_error(expr))
        return expr;
    return fail_at(parser, start_of(expr), "a condition needs a value of scalar type, not %s",
                   quoted(parser, expr->type));
}

/* ---- Assignment ---- */

static const char *describe_assignment(Parser *parser, const CType *from, const CType *to, AssignmentKind why)
{
    const char *source = quoted(parser, from), *target = quoted(parser, to);
    switch (why) {
    case ASSIGNING: return arena_printf(&parser->scratch, "assigning to %s from %s", target, source);
    case INITIALIZING:
        return arena_printf(&parser->scratch, "initializing %s with an expression of type %s", target, source);
    case PASSING: return arena_printf(&parser->scratch, "passing %s to parameter of type %s", source, target);
    default:
        assert(why == RETURNING);
        return arena_printf(&parser->scratch, "returning %s from a function with result type %s", source, target);
    }
}

static void warn_of_assignment(Parser *parser, Warning warning, const char *problem, const Expr *expr,
                               const CType *type, AssignmentKind why)
{
    if (warns(parser, warning))
        warn_at(parser, warning, start_of(expr), "%s %s", problem, describe_assignment(parser, expr->type, type, why));
}

static bool differ_only_in_sign(const CType *a, const CType *b)
{
    bool are_integers = ctype_is_integer(a) && ctype_is_integer(b) && a->kind != CTYPE_BOOL && b->kind != CTYPE_BOOL;
    return are_integers && a->size == b->size &&
           IS_AMONG(a->kind, CTYPES_LONG_LONG) == IS_AMONG(b->kind, CTYPES_LONG_LONG);
}

static bool differ_only_in_inner_qualifiers(const CType *a, const CType *b)
{
    while (a->kind == CTYPE_POINTER && b->kind == CTYPE_POINTER)
        a = a->element, b = b->element;
    return ctypes_compatible_unqualified(a, b);
}

static Expr *assign_pointer(Parser *parser, Expr *expr, const CType *type, AssignmentKind why)
{
    const CType *from = expr->type->element, *to = type->element;
    if (from->address_space != to->address_space && to->address_space && !is_null_constant(expr))
        return fail_at(parser, start_of(expr), "%s changes the address space of the pointer",
                       describe_assignment(parser, expr->type, type, why));
    bool has_void = from->kind == CTYPE_VOID || to->kind == CTYPE_VOID;
    bool differ_in_atomicity = !has_void && (from->qualifiers ^ to->qualifiers) & QUALIFIER_ATOMIC;
    bool is_suitable = has_void || (ctypes_compatible_unqualified(from, to) && !differ_in_atomicity);
    if (is_suitable && !(from->qualifiers & ~to->qualifiers & ~QUALIFIER_ATOMIC))
        return convert_to(parser, expr, type);
    if (is_suitable || (!differ_in_atomicity && differ_only_in_inner_qualifiers(from, to)))
        warn_of_assignment(parser, WARNING_INCOMPATIBLE_POINTER_TYPES_DISCARDS_QUALIFIERS,
                           "qualifiers are discarded in", expr, type, why);
    else if (!differ_in_atomicity && differ_only_in_sign(from, to))
        warn_of_assignment(parser, WARNING_POINTER_SIGN, "pointer targets differ in sign in", expr, type, why);
    else if (from->kind == CTYPE_FUNCTION && to->kind == CTYPE_FUNCTION)
        warn_of_assignment(parser, WARNING_INCOMPATIBLE_FUNCTION_POINTER_TYPES, "incompatible function pointer types",
                           expr, type, why);
    else
        warn_of_assignment(parser, WARNING_INCOMPATIBLE_POINTER_TYPES, "incompatible pointer types", expr, type, why);
    return convert_to(parser, expr, type);
}

/* The first member that can take the value as it is; or null. */
static Expr *convert_to_union(Parser *parser, Expr *expr, const CType *type, bool is_lenient)
{
    for (uint32_t i = 0; i < type->tag->member_count; i++) {
        const CType *member = ctype_unqualified(parser->types, type->tag->members[i].type), *from = expr->type;
        bool takes_pointer =
            is_lenient && member->kind == CTYPE_POINTER &&
            (is_null_constant(expr) || (from->kind == CTYPE_POINTER &&
                                        (from->element->kind == CTYPE_VOID || member->element->kind == CTYPE_VOID ||
                                         ctypes_compatible_unqualified(from->element, member->element))));
        if (takes_pointer || ctypes_compatible(from, member))
            return make_rvalue(parser, make_temporary(parser, type, convert_to(parser, expr, member)));
    }
    return NULL;
}

static Expr *assign_other(Parser *parser, Expr *expr, const CType *type, AssignmentKind why)
{
    const CType *from = expr->type;
    if (type->kind == CTYPE_POINTER && from->kind == CTYPE_POINTER)
        return assign_pointer(parser, expr, type, why);
    if (type->kind == CTYPE_POINTER || type->kind == CTYPE_NULLPTR) {
        if (is_null_constant(expr))
            return convert_to(parser, expr, type);
        if (!ctype_is_integer(from) || type->kind == CTYPE_NULLPTR)
            return NULL;
        warn_of_assignment(parser, WARNING_INT_CONVERSION, "incompatible integer to pointer conversion", expr, type,
                           why);
    } else if (ctype_is_integer(type) && (from->kind == CTYPE_POINTER || from->kind == CTYPE_NULLPTR)) {
        if (type->kind != CTYPE_BOOL)
            warn_of_assignment(parser, WARNING_INT_CONVERSION, "incompatible pointer to integer conversion", expr, type,
                               why);
    } else if (type->kind == CTYPE_VECTOR) {
        /* As in clang, the result of a GPU's builtin converts to any vector of its size. */
        bool is_strict = from->is_ext_vector && type->is_ext_vector && expr->kind != EXPR_INTRINSIC;
        if (from->kind == CTYPE_VECTOR ? from->size != type->size || (is_strict && !is_same_representation(from, type))
                                       : !type->is_ext_vector || !ctype_is_real(from))
            return NULL;
    } else {
        return type->kind == CTYPE_UNION && type->tag->is_transparent_union && why == PASSING
                   ? convert_to_union(parser, expr, type, true)
                   : NULL;
    }
    return convert_to(parser, expr, type);
}

Expr *convert_as_assigned(Parser *parser, Expr *expr, const CType *type, AssignmentKind why)
{
    expr = make_rvalue(parser, expr);
    type = ctype_unqualified(parser->types, type);
    const CType *from = expr->type;
    if (from->plain == type->plain || from->kind == CTYPE_ERROR)
        return expr;
    if (type->kind == CTYPE_ERROR ||
        !require_complete(parser, type, start_of(expr), why == PASSING ? "parameter" : "target"))
        return error_expr(parser, expr->loc);
    if (ctype_is_arithmetic(from) && ctype_is_arithmetic(type)) {
        if (IS_AMONG(expr->kind, EXPR_ERROR, EXPR_INTEGER, EXPR_FLOAT) || type->tag)
            warn_about_conversion(parser, expr, type);
        return convert_to(parser, expr, type);
    }
    Expr *converted = assign_other(parser, expr, type, why);
    return converted
               ? converted
               : fail_at(parser, start_of(expr), "incompatible types %s", describe_assignment(parser, from, type, why));
}

/* ---- Casts ---- */

static Expr *cast_vector(Parser *parser, Expr *expr, const CType *type, SourceLoc loc)
{
    const CType *from = expr->type, *other = type->kind == CTYPE_VECTOR ? from : type;
    if (type->is_ext_vector && ctype_is_real(from))
        return convert_to(parser, expr, type);
    if (from->size == type->size && (other->kind == CTYPE_VECTOR || ctype_is_integer(other)))
        return new_unary(parser, EXPR_BITCAST, type, expr, loc);
    return NULL;
}

static Expr *cast_scalar(Parser *parser, Expr *expr, const CType *type, SourceLoc loc)
{
    const CType *from = expr->type;
    bool gives_address = IS_AMONG(type->kind, CTYPES_ADDRESS), takes_address = IS_AMONG(from->kind, CTYPES_ADDRESS);
    if (gives_address != takes_address && !ctype_is_integer(gives_address ? from : type))
        return NULL;
    if (type->kind == CTYPE_NULLPTR ? !is_null_constant(expr)
                                    : from->kind == CTYPE_NULLPTR && type->kind != CTYPE_BOOL && ctype_is_integer(type))
        return NULL;
    if (expr->kind == EXPR_INTEGER && ctype_is_integer(type))
        return make_integer(parser, expr->integer, type, loc);
    if (type->kind == CTYPE_POINTER && from->kind != CTYPE_BOOL && from->size < type->size && ctype_is_integer(from) &&
        !from->tag && expr->kind != EXPR_INTEGER)
        warn_at(parser, WARNING_INT_TO_POINTER_CAST, loc, "cast to %s from smaller integer type %s",
                quoted(parser, type), quoted(parser, from));
    if (from->kind == CTYPE_POINTER && type->kind != CTYPE_BOOL && type->size < from->size && ctype_is_integer(type))
        warn_at(parser, WARNING_POINTER_TO_INT_CAST, loc, "cast to smaller integer type %s from %s",
                quoted(parser, type), quoted(parser, from));
    /* Even to the same type: the result is no longer a bit-field. */
    return new_unary(parser, EXPR_CONVERT, type, expr, loc);
}

Expr *make_cast(Parser *parser, Expr *expr, const CType *type, SourceLoc loc)
{
    type = ctype_unqualified(parser->types, type);
    expr = type->kind == CTYPE_VOID ? as_discarded(parser, expr) : make_rvalue(parser, expr);
    const CType *from = expr->type;
    if (is_error(expr) || type->kind == CTYPE_ERROR)
        return error_expr(parser, loc);
    if (type->kind == CTYPE_VOID)
        return new_unary(parser, EXPR_CONVERT, type, expr, loc);
    Expr *result = NULL;
    if (ctype_is_scalar(type) && ctype_is_scalar(from) && type->is_complete)
        result = cast_scalar(parser, expr, type, loc);
    else if (type->kind == CTYPE_VECTOR || from->kind == CTYPE_VECTOR)
        result = cast_vector(parser, expr, type, loc);
    if (type->kind == CTYPE_UNION)
        note_extension(parser, WARNING_GNU_UNION_CAST, loc, "a cast to a union");
    if (type->kind == CTYPE_STRUCT)
        note_extension(parser, WARNING_PEDANTIC, loc, "a cast to a struct");
    if (!result && type->plain == from->plain)
        result = expr;
    else if (!result && type->kind == CTYPE_UNION)
        result = convert_to_union(parser, expr, type, false);
    return result ? result
                  : fail_at(parser, loc, "cannot cast from type %s to %s", quoted(parser, from), quoted(parser, type));
}
