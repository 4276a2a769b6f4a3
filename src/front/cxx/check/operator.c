/* Operators: a program's overloads if any suit, else those of C, with the types and lvalues that C++ gives them.
 *
 * Where C++ has an lvalue and C an rvalue, as for `a = b`, both forms are made. The lvalue costs an address, so it is
 * used only if its place is really wanted. */
#include "front/cxx/cxx.h"
#include "front/tree/constant.h"

/* ---- Operands ---- */

/* The type that a class's conversion functions agree on for arithmetic; or null. */
static const CType *scalar_type_of(Parser *parser, const Expr *expr)
{
    EntityList found = conversions_of(parser, class_of(expr->type), NULL);
    const CType *type = NULL;
    Conversion best = {.rank = RANK_NONE};
    for (uint32_t i = 0; i < found.count; i++) {
        const Callable *function = found.at[i]->kind == ENTITY_FUNCTION ? found.at[i]->callable : NULL;
        const CType *result = function && !(function->words & WORD_EXPLICIT) ? referred(function->type->element) : NULL;
        if (!result || !ctype_is_scalar(result))
            continue;
        Conversion as_object = rank_object(parser, function, expr);
        int order = compare_conversions(&as_object, &best);
        if (order < 0 || (!order && type && ctype_is_floating(result) && !ctype_is_floating(type))) {
            type = unqualified(parser, result);
            best = as_object;
        }
    }
    return type;
}

Expr *scalar_operand(Parser *parser, Expr *expr)
{
    expr = resolved(parser, expr);
    const CType *converted = class_of(expr->type) ? scalar_type_of(parser, expr) : NULL;
    expr = converted ? copy_initialize(parser, converted, expr) : make_rvalue(parser, expr);
    if (expr->type->kind == CTYPE_POINTER && class_of(expr->type->element))
        try_completing(parser, class_of(expr->type->element), expr->loc);
    return ctype_is_enum(expr->type) ? convert_to(parser, expr, promoted_enum(parser, expr->type)) : expr;
}

Expr *to_bool(Parser *parser, Expr *expr)
{
    const CType *type = basic_type(parser, CTYPE_BOOL);
    if (class_of(expr->type))
        return direct_initialize(parser, type, list_with(parser, expr, NULL), expr->loc);
    expr = make_condition(parser, resolved(parser, expr));
    return expr->kind == EXPR_INTEGER ? make_integer(parser, expr->integer != 0, type, expr->loc)
                                      : convert_to(parser, expr, type);
}

static Expr *as_truth(Parser *parser, Expr *expr)
{
    return expr->type->kind == CTYPE_INT ? convert_to(parser, expr, basic_type(parser, CTYPE_BOOL)) : expr;
}

/* ---- Results that are lvalues ---- */

static bool has_address(const Expr *expr)
{
    return expr->is_lvalue && !bit_field_of(expr) && !IS_AMONG(expr->kind, EXPR_ELEMENT, EXPR_SWIZZLE, EXPR_ERROR);
}

static Expr *quiet_address(Parser *parser, Expr *lvalue)
{
    return new_unary(parser, EXPR_ADDRESS, ctype_pointer(parser->types, lvalue->type), lvalue, lvalue->loc);
}

static Expr *as_stored_place(Parser *parser, Expr *store)
{
    if (!IS_AMONG(store->kind, EXPRS_ASSIGNMENT) || !has_address(store->left))
        return store;
    SourceLoc loc = store->loc;
    Expr *address = quiet_address(parser, store->left);
    if (store->left->kind == EXPR_DECL)
        return with_both_forms(parser, new_binary(parser, EXPR_COMMA, address->type, store, address, loc), store);
    Expr *again, *kept = keep_value(parser, address, &again);
    Expr *through = arena_copy(parser->arena, store, sizeof *store);
    through->left = pointee(parser, kept);
    return with_both_forms(parser, new_binary(parser, EXPR_COMMA, again->type, through, again, loc), store);
}

/* Copies no more than the class's own bytes, since a derived class may use its padding. */
Expr *assign_bytes(Parser *parser, Expr *left, Expr *right, SourceLoc loc)
{
    if (is_error(right) || !check_modifiable(parser, left, loc))
        return error_expr(parser, loc);
    const Tag *tag = left->type->tag;
    bool is_whole = tag->data_size == left->type->size || left->kind == EXPR_DECL || left->is_subscript ||
                    (left->kind == EXPR_MEMBER && !left->member->is_base);
    if (is_whole)
        return as_stored_place(parser, new_binary(parser, EXPR_ASSIGN, unqualified(parser, left->type), left,
                                                  make_rvalue(parser, right), loc));
    ExprList arguments =
        list_with(parser, pointer_to_object(parser, left), pointer_to_object(parser, materialize(parser, right)));
    array_push(&parser->scratch, &arguments,
               make_integer(parser, tag->data_size, basic_type(parser, CTYPE_ULONG), loc));
    Expr *move = make_call(parser, make_reference(parser, new_library_function(parser, "memmove", loc), loc),
                           arguments.at, arguments.count, loc);
    named_callee(move)->is_builtin = true;
    return pointee(parser, make_cast(parser, move, ctype_pointer(parser->types, left->type), loc));
}

static Expr *apply_comma(Parser *parser, Expr *left, Expr *right)
{
    right = resolved(parser, right);
    if (!has_address(right))
        return sequence(parser, left, make_rvalue(parser, right));
    left = discarded(parser, left);
    Expr *pointer = sequence(parser, left, quiet_address(parser, right));
    Expr *result = ctype_is_scalar(right->type)
                       ? with_both_forms(parser, pointer, sequence(parser, left, make_rvalue(parser, right)))
                       : pointee(parser, pointer);
    result->is_expiring = right->is_expiring;
    return result;
}

/* ---- The operators of C ---- */

static void share_base(Parser *parser, Expr **left, Expr **right)
{
    const CType *a = (*left)->type, *b = (*right)->type;
    if (a->kind != CTYPE_POINTER || b->kind != CTYPE_POINTER || !class_of(a->element) || !class_of(b->element))
        return;
    unsigned qualifiers = cv_of(a->element) | cv_of(b->element);
    if (base_distance(parser, class_of(a->element), class_of(b->element)) > 0)
        *left = copy_initialize(parser, ctype_pointer(parser->types, qualified(parser, b->element, qualifiers)), *left);
    else if (base_distance(parser, class_of(b->element), class_of(a->element)) > 0)
        *right =
            copy_initialize(parser, ctype_pointer(parser->types, qualified(parser, a->element, qualifiers)), *right);
}

static Expr *assignable(Parser *parser, Expr *expr, SourceLoc loc)
{
    expr = resolved(parser, expr);
    return expr->is_expiring ? fail_at(parser, loc, "expression is not assignable") : expr;
}

static Expr *built_in_binary(Parser *parser, TokenKind sign, Expr *left, Expr *right, SourceLoc loc)
{
    ExprKind kind = token_operation(sign);
    if (sign == TOKEN_COMMA)
        return apply_comma(parser, left, right);
    if (sign == TOKEN_LEFT_BRACKET)
        return make_subscript(parser, left->type->kind == CTYPE_VECTOR ? left : scalar_operand(parser, left),
                              scalar_operand(parser, right), loc);
    if (sign == TOKEN_ASSIGN)
        return as_stored_place(parser, make_assignment(parser, assignable(parser, left, loc),
                                                       copy_initialize(parser, left->type, right), loc));
    if (IS_AMONG(sign, TOKENS_COMPOUND_ASSIGNMENT))
        return as_stored_place(
            parser, make_update(parser, kind, assignable(parser, left, loc), scalar_operand(parser, right), loc));
    if (IS_AMONG(kind, EXPRS_LOGICAL))
        return as_truth(parser, make_binary(parser, kind, to_bool(parser, left), to_bool(parser, right), loc));
    bool has_scoped = is_scoped_enum(left->type) || is_scoped_enum(right->type);
    if (has_scoped && (!IS_AMONG(kind, EXPRS_COMPARISON) || left->type->tag != right->type->tag))
        return fail_at(parser, loc, "invalid operands to binary expression (%s and %s)", quoted(parser, left->type),
                       quoted(parser, right->type));
    left = scalar_operand(parser, left);
    right = scalar_operand(parser, right);
    if (IS_AMONG(kind, EXPRS_COMPARISON) && !check_comparison(parser, left, right, loc))
        return error_expr(parser, loc);
    share_base(parser, &left, &right);
    Expr *result = make_binary(parser, kind, left, right, loc);
    return IS_AMONG(kind, EXPRS_COMPARISON) ? as_truth(parser, result) : result;
}

static Expr *built_in_unary(Parser *parser, TokenKind sign, Expr *operand, SourceLoc loc)
{
    switch (sign) {
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS:
        return as_stored_place(parser, make_increment(parser, sign == TOKEN_PLUS_PLUS ? EXPR_ADD : EXPR_SUBTRACT,
                                                      assignable(parser, operand, loc), false, loc));
    case TOKEN_AMPERSAND:
        /* Its type may yet choose among the functions. */
        if (overloads_of(operand) && !choose_overload(parser, operand, NULL))
            return operand;
        return make_address(parser, resolved(parser, operand), loc);
    case TOKEN_STAR: return make_deref(parser, scalar_operand(parser, operand), loc);
    case TOKEN_BANG: return as_truth(parser, make_unary(parser, EXPR_NOT, to_bool(parser, operand), loc));
    case TOKEN_ARROW:
        return fail_at(parser, loc, "member reference type %s is not a pointer; did you mean to use '.'?",
                       quoted(parser, operand->type));
    case TOKEN_TILDE: return make_unary(parser, EXPR_COMPLEMENT, scalar_operand(parser, operand), loc);
    default:
        assert(IS_AMONG(sign, TOKEN_PLUS, TOKEN_MINUS));
        operand = scalar_operand(parser, operand);
        return operand->type->kind == CTYPE_POINTER && sign == TOKEN_PLUS
                   ? operand
                   : make_unary(parser, sign == TOKEN_PLUS ? EXPR_ADD : EXPR_NEGATE, operand, loc);
    }
}

/* ---- Overloaded operators ---- */

static EntityList find_operators(Parser *parser, TokenKind sign, const Identifier *name, ExprList operands)
{
    EntityList found = {0};
    Class *record = class_of(operands.at[0]->type);
    if (record && complete_class(parser, record, operands.at[0]->loc))
        found = sign == TOKEN_ASSIGN ? look_up_everywhere(parser, record->scope, name)
                                     : look_up_in(parser, record->scope, name);
    if (IS_AMONG(sign, TOKEN_ASSIGN, TOKEN_LEFT_BRACKET, TOKEN_ARROW))
        return found;
    /* A member's name does not hide the operators outside its class. */
    NameScope *outer = parser->cxx->context.scope, *scope = outer;
    for (NameScope *around = outer; around; around = around->parent)
        scope = around->kind == SCOPE_CLASS ? around->parent : scope;
    parser->cxx->context.scope = scope;
    EntityList visible = look_up_name(parser, name);
    parser->cxx->context.scope = outer;
    add_associated_functions(parser, name, operands, &visible);
    for (uint32_t i = 0; i < visible.count; i++)
        array_push(&parser->scratch, &found, visible.at[i]);
    return found;
}

static bool has_built_in_meaning(Parser *parser, TokenKind sign, ExprList operands)
{
    if (sign == TOKEN_COMMA || (sign == TOKEN_AMPERSAND && operands.count == 1) ||
        IS_AMONG(sign, TOKEN_BANG, TOKEN_AND, TOKEN_OR))
        return true;
    bool changes_first = IS_AMONG(sign, TOKEN_ASSIGN, TOKENS_COMPOUND_ASSIGNMENT, TOKEN_PLUS_PLUS, TOKEN_MINUS_MINUS);
    for (uint32_t i = 0; i < operands.count; i++) {
        bool converts = i || !changes_first;
        if (class_of(operands.at[i]->type) && sign != TOKEN_ASSIGN &&
            !(converts && scalar_type_of(parser, operands.at[i])))
            return false;
    }
    return sign != TOKEN_ASSIGN || !class_of(operands.at[0]->type);
}

/* Null if the built-in operator is meant. */
static Expr *apply_overloaded(Parser *parser, TokenKind sign, ExprList operands, SourceLoc loc)
{
    if (!operands.at[0]->type->tag && !array_last(&operands)->type->tag)
        return NULL;
    const char *text = sign == TOKEN_LEFT_BRACKET ? "[]" : token_kind_text(sign);
    const Identifier *name = identifier_named(parser, arena_printf(&parser->scratch, "operator%s", text));
    EntityList found = find_operators(parser, sign, name, operands);
    CallSite site = {loc, .arguments = operands, .is_operator = true};
    Resolution resolution = resolve_overloads(parser, found, &site);
    if ((!resolution.best || resolution.converts_all_classes) &&
        (sign == TOKEN_ARROW || has_built_in_meaning(parser, sign, operands)))
        return NULL;
    Callable *callable =
        resolution.best && !resolution.rival
            ? resolution.best
            : require_overload(parser, found, &site, arena_printf(&parser->scratch, "'%s'", name->name->text));
    if (!callable)
        return error_expr(parser, loc);
    ExprList rest = {operands.at + 1, operands.count - 1, 0};
    bool assigns = IS_AMONG(sign, TOKEN_ASSIGN, TOKENS_COMPOUND_ASSIGNMENT);
    return (assigns ? call_assignment : call_callable)(parser, callable, callable->owner ? operands.at[0] : NULL,
                                                       callable->owner ? rest : operands, loc);
}

/* As in C, a plain struct may be read from or written to volatile memory. */
static bool is_plain_assignment(Parser *parser, const Expr *left, const Expr *right)
{
    Class *record = class_of(left->type);
    return record && record == class_of(right->type) && left->is_lvalue && complete_class(parser, record, left->loc) &&
           !checks_access(parser, record) && record->assignments.count == 1 && record->has_trivial_assignment &&
           !record->tag->has_identity && record->assignments.at[0]->kind == ENTITY_FUNCTION &&
           is_trivial(record->assignments.at[0]->callable);
}

Expr *apply_operator(Parser *parser, TokenKind sign, Expr *left, Expr *right, SourceLoc loc)
{
    if (is_error(left) || (right && is_error(right)))
        return error_expr(parser, loc);
    if (sign == TOKEN_ASSIGN && is_plain_assignment(parser, left, right))
        return assign_bytes(parser, left, right, loc);
    bool has_tag = left->type->tag || (right && right->type->tag);
    Expr *call = has_tag ? apply_overloaded(parser, sign, list_with(parser, left, right), loc) : NULL;
    if (call)
        return call;
    return right ? built_in_binary(parser, sign, left, right, loc) : built_in_unary(parser, sign, left, loc);
}

Expr *apply_postfix(Parser *parser, TokenKind sign, Expr *operand, SourceLoc loc)
{
    Expr *zero = make_integer(parser, 0, basic_type(parser, CTYPE_INT), loc);
    Expr *call = operand->type->tag ? apply_overloaded(parser, sign, list_with(parser, operand, zero), loc) : NULL;
    return call ? call
                : make_increment(parser, sign == TOKEN_PLUS_PLUS ? EXPR_ADD : EXPR_SUBTRACT,
                                 assignable(parser, operand, loc), true, loc);
}

/* ---- The conditional operator ---- */

static Expr *new_choice(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc)
{
    if (is_error(left) || is_error(right))
        return error_expr(parser, loc);
    if (condition->kind == EXPR_INTEGER)
        return condition->integer ? left : right;
    Expr *choice = new_binary(parser, EXPR_CONDITIONAL, left->type, left, right, loc);
    choice->condition = attach(parser, choice, condition);
    return choice;
}

static Expr *choose_value(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc)
{
    const CType *a = decayed(parser, left->type), *b = decayed(parser, right->type), *type = NULL;
    if (same_unqualified(a, b))
        type = a;
    else if ((class_of(a) || class_of(b)) && rank_conversion(parser, left, b, ALSO_IMPLICIT).rank != RANK_NONE)
        type = b;
    else if ((class_of(a) || class_of(b)) && rank_conversion(parser, right, a, ALSO_IMPLICIT).rank != RANK_NONE)
        type = a;
    if (type && type->kind != CTYPE_VOID)
        return new_choice(parser, condition, copy_initialize(parser, type, left), copy_initialize(parser, type, right),
                          loc);
    left = scalar_operand(parser, left);
    right = scalar_operand(parser, right);
    share_base(parser, &left, &right);
    return make_conditional(parser, condition, left, right, loc);
}

Expr *apply_conditional(Parser *parser, Expr *condition, Expr *left, Expr *right, SourceLoc loc)
{
    condition = to_bool(parser, condition);
    left = resolved(parser, left);
    right = resolved(parser, right);
    if (is_error(condition) || is_error(left) || is_error(right))
        return error_expr(parser, loc);
    if (has_address(left) && has_address(right) && reference_distance(parser, left->type, right->type) > 0)
        left = as_base(parser, left, class_of(right->type));
    else if (has_address(left) && has_address(right) && reference_distance(parser, right->type, left->type) > 0)
        right = as_base(parser, right, class_of(left->type));
    if (!has_address(left) || !has_address(right) || left->is_expiring != right->is_expiring ||
        !same_unqualified(left->type, right->type))
        return choose_value(parser, condition, left, right, loc);
    const CType *type = ctype_pointer(parser->types, qualified(parser, left->type, cv_of(right->type)));
    Expr *pointer = new_choice(parser, condition, convert_to(parser, quiet_address(parser, left), type),
                               convert_to(parser, quiet_address(parser, right), type), loc);
    bool is_bytes = ctype_is_scalar(left->type) ||
                    (class_of(left->type) && left->type->is_complete && !left->type->tag->has_identity);
    Expr *chosen =
        is_bytes
            ? with_both_forms(parser, pointer,
                              new_choice(parser, condition, make_rvalue(parser, left), make_rvalue(parser, right), loc))
            : pointee(parser, pointer);
    chosen->is_expiring = left->is_expiring;
    return chosen;
}
