/* Expressions, in the four ways that they are used: for a value, into a place, for their effects, and as conditions. */
#include "front/tree/constant.h"
#include "lower/lowering.h"

#include <assert.h>

/* A long chain of operators recurses through `lower_rvalue`, whose frame must stay small. */
#define OUT_OF_LINE __attribute__((noinline))

static Rvalue scalar(Value value)
{
    return (Rvalue){.value = value};
}

static Value float_constant(FunctionLowering *fl, long double value, const CType *type)
{
    uint8_t bytes[16] = {0};
    encode_float(value, type, bytes);
    return const_from_bytes(fl->fn, lower_type(fl->unit, type), bytes);
}

/* ---- Conditions ---- */

static bool is_comparison(const Expr *expr)
{
    return IS_AMONG(expr->kind, EXPRS_COMPARISON);
}

static Value compare(FunctionLowering *fl, const Expr *expr)
{
    Rvalue left = lower_rvalue(fl, expr->left), right = lower_rvalue(fl, expr->right);
    fl->b.loc = expr->loc;
    return lower_comparison(fl, expr->kind, expr->left->type, left, right);
}

static Value lower_short_circuit(FunctionLowering *fl, const Expr *expr)
{
    bool is_or = expr->kind == EXPR_OR;
    Block decided = NO_BLOCK;
    lower_branch(fl, expr->left, is_or ? &decided : NULL, is_or ? NULL : &decided);
    Value known = const_bits(fl->fn, TYPE_I1, is_or);
    Value right = flow_is_dead(fl) ? known : lower_condition(fl, expr->right);
    if (!decided || flow_is_dead(fl)) {
        continue_at(fl, &decided);
        return decided ? known : right;
    }
    continue_at(fl, &decided);
    Value phi = add_phi(fl->fn, decided, TYPE_I1);
    for (uint32_t left = predecessors_of(fl->fn, decided).count; left > 0; left--)
        append_operand(fl->fn, phi, left > 1 ? known : right);
    return phi;
}

Value lower_condition(FunctionLowering *fl, const Expr *expr)
{
    if (is_comparison(expr))
        return compare(fl, expr);
    if (expr->kind == EXPR_NOT)
        return build_not(&fl->b, lower_condition(fl, expr->operand));
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR)
        return lower_short_circuit(fl, expr);
    return test_nonzero(fl, lower_rvalue(fl, expr));
}

static bool keeps_truth(const Expr *conversion)
{
    const CType *from = conversion->operand->type, *to = conversion->type;
    return to->kind == CTYPE_BOOL || (ctype_is_integer(from) && ctype_is_integer(to) && to->size >= from->size);
}

static uint8_t opposite_hint(uint8_t hint)
{
    return hint ? hint ^ (FLAG_LIKELY | FLAG_UNLIKELY) : 0;
}

static void branch_on(FunctionLowering *fl, const Expr *expr, uint8_t hint, Block *if_true, Block *if_false);

/* That `a && b` is unlikely says nothing of `a`; that it is likely says so of both. */
static void branch_on_both(FunctionLowering *fl, const Expr *expr, uint8_t hint, Block *if_true, Block *if_false)
{
    Block after = NO_BLOCK;
    if (expr->kind == EXPR_AND)
        branch_on(fl, expr->left, hint & FLAG_LIKELY, NULL, if_false ? if_false : &after);
    else
        branch_on(fl, expr->left, hint & FLAG_UNLIKELY, if_true ? if_true : &after, NULL);
    branch_on(fl, expr->right, hint, if_true, if_false);
    continue_at(fl, &after);
}

static void branch_on_choice(FunctionLowering *fl, const Expr *expr, uint8_t hint, Block *if_true, Block *if_false)
{
    Block otherwise = NO_BLOCK, after = NO_BLOCK;
    branch_on(fl, expr->condition, 0, NULL, &otherwise);
    branch_on(fl, expr->left, hint, if_true, if_false);
    if (otherwise) {
        jump_to(fl, &after);
        continue_at(fl, &otherwise);
        branch_on(fl, expr->right, hint, if_true, if_false);
        continue_at(fl, &after);
    }
}

static bool is_expectation(const Expr *expr)
{
    return expr->kind == EXPR_BUILTIN && expr->builtin == BUILTIN_EXPECT && !has_side_effects(expr->arguments[1]);
}

_Static_assert(offsetof(Expr, left) == offsetof(Expr, operand), "a comparison with zero is read as a unary node");

static bool compares_integer_with_zero(const Expr *expr)
{
    return (expr->kind == EXPR_EQUAL || expr->kind == EXPR_NOT_EQUAL) && expr->right->kind == EXPR_INTEGER &&
           !expr->right->integer;
}

static void branch_on(FunctionLowering *fl, const Expr *expr, uint8_t hint, Block *if_true, Block *if_false)
{
    bool expected;
    if (flow_is_dead(fl))
        return;
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR) {
        branch_on_both(fl, expr, hint, if_true, if_false);
    } else if (expr->kind == EXPR_NOT || (compares_integer_with_zero(expr) && expr->kind == EXPR_EQUAL)) {
        branch_on(fl, expr->operand, opposite_hint(hint), if_false, if_true);
    } else if (compares_integer_with_zero(expr) || (expr->kind == EXPR_CONVERT && keeps_truth(expr))) {
        branch_on(fl, expr->operand, hint, if_true, if_false);
    } else if (expr->kind == EXPR_CONDITIONAL) {
        branch_on_choice(fl, expr, hint, if_true, if_false);
    } else if (expr->kind == EXPR_COMMA) {
        lower_for_effect(fl, expr->left);
        branch_on(fl, expr->right, hint, if_true, if_false);
    } else if (is_expectation(expr) && evaluate_condition(expr->arguments[1], &expected)) {
        branch_on(fl, expr->arguments[0], expected ? FLAG_LIKELY : FLAG_UNLIKELY, if_true, if_false);
    } else {
        branch_to(fl, lower_condition(fl, expr), hint, if_true, if_false);
    }
}

void lower_branch(FunctionLowering *fl, const Expr *condition, Block *if_true, Block *if_false)
{
    branch_on(fl, condition, 0, if_true, if_false);
}

/* ---- Arithmetic ---- */

/* An operand of + or -. A product is left undone, so that it can be fused with the sum. */
typedef struct Term {
    Rvalue value;
    Value factor; /* if set, the term is value * factor */
} Term;

static bool may_fuse(const FunctionLowering *fl, ExprKind operation, const CType *type)
{
    const CType *element = type->kind == CTYPE_VECTOR ? type->element : type;
    return (operation == EXPR_ADD || operation == EXPR_SUBTRACT) &&
           IS_AMONG(element->kind, CTYPE_FLOAT16, CTYPE_FLOAT, CTYPE_DOUBLE) && fl->liberties & MAY_FUSE;
}

static Term lower_term(FunctionLowering *fl, const Expr *expr, bool fuses)
{
    if (!fuses || expr->kind != EXPR_MULTIPLY)
        return (Term){.value = lower_rvalue(fl, expr)};
    Value x = lower_value(fl, expr->left), y = lower_value(fl, expr->right);
    if (is_constant(fl->fn, x) && is_constant(fl->fn, y))
        return (Term){.value = scalar(build_float(fl, OP_FMUL, VALUES(x, y)))};
    return (Term){scalar(x), y};
}

static Rvalue combine_terms(FunctionLowering *fl, ExprKind operation, const CType *type, Term left, Term right)
{
    if (!left.factor && !right.factor)
        return lower_operation(fl, operation, type, left.value, right.value);
    Value x = left.value.value, y = right.value.value;
    if (operation == EXPR_SUBTRACT)
        y = build_float(fl, OP_FNEG, VALUES(y));
    return scalar(build_float(fl, OP_FMULADD, left.factor ? VALUES(x, left.factor, y) : VALUES(y, right.factor, x)));
}

static Rvalue lower_binary(FunctionLowering *fl, const Expr *expr)
{
    bool fuses = may_fuse(fl, expr->kind, expr->type);
    Term left = lower_term(fl, expr->left, fuses), right = lower_term(fl, expr->right, fuses && !left.factor);
    fl->b.loc = expr->loc;
    return combine_terms(fl, expr->kind, expr->type, left, right);
}

static Value negate(FunctionLowering *fl, const CType *type, Value x)
{
    Type value_type = type_of(fl->fn, x);
    if (is_float(value_type))
        return build_float(fl, OP_FNEG, VALUES(x));
    return lower_operation(fl, EXPR_SUBTRACT, type, scalar(const_int(fl->fn, value_type, 0)), scalar(x)).value;
}

static Rvalue lower_unary(FunctionLowering *fl, const Expr *expr)
{
    Rvalue x = lower_rvalue(fl, expr->operand);
    if (expr->type->kind != CTYPE_COMPLEX)
        return scalar(expr->kind == EXPR_NEGATE ? negate(fl, expr->type, x.value) : build_not(&fl->b, x.value));
    if (expr->kind == EXPR_NEGATE)
        x.value = negate(fl, expr->type->element, x.value);
    x.imaginary = negate(fl, expr->type->element, x.imaginary);
    return x;
}

static Value pointer_difference(FunctionLowering *fl, const Expr *expr)
{
    assert(expr->left->type->kind == CTYPE_POINTER && expr->right->type->kind == CTYPE_POINTER);
    Builder *b = &fl->b;
    Value left = lower_value(fl, expr->left), right = lower_value(fl, expr->right);
    Type type = type_of(fl->fn, left);
    right = build_convert(b, OP_PTRTOINT, as_integer(type), convert_pointer(fl, right, type));
    left = build_convert(b, OP_PTRTOINT, as_integer(type), left);
    Value bytes = build_resize(b, TYPE_I64, build_binary(b, OP_SUB, left, right), true);
    Value size = lower_size(fl, expr->left->type->element);
    return const_equals(fl->fn, size, 0) ? bytes : build_binary_flagged(b, OP_SDIV, FLAG_EXACT, bytes, size);
}

static bool is_constant_zero(const Expr *expr)
{
    Int128 number;
    return expr->kind == EXPR_INTEGER ? !expr->integer : evaluate_integer(expr, &number) && !number;
}

/* The IR does not fold `long double`, and GPUs have none. Yet g++'s DBL_MAX and its kin are constants of that type,
 * converted. Gives no value if the conversion must be left to run time. */
OUT_OF_LINE static Value fold_long_double_conversion(FunctionLowering *fl, const Expr *expr)
{
    CConstant constant;
    if (fl->fn->global->attributes & ATTR_STRICT_FP || !evaluate_scalar(expr, &constant))
        return NO_VALUE;
    if (ctype_is_floating(expr->type))
        return float_constant(fl, constant.real, expr->type);
    return ctype_is_integer(expr->type) ? integer_constant(fl, lower_type(fl->unit, expr->type), constant.integer)
                                        : NO_VALUE;
}

static Rvalue lower_conversion(FunctionLowering *fl, const Expr *expr)
{
    const Expr *operand = expr->operand;
    if (expr->type->kind == CTYPE_VOID) {
        lower_for_effect(fl, operand);
        return (Rvalue){0};
    }
    if (ctype_is_short_pointer(expr->type) && is_constant_zero(operand))
        return scalar(null_pointer(fl, lower_type(fl->unit, expr->type)));
    Value folded = operand->type->kind == CTYPE_LDOUBLE ? fold_long_double_conversion(fl, expr) : NO_VALUE;
    if (folded)
        return scalar(folded);
    return convert_rvalue(fl, lower_rvalue(fl, operand), operand->type, expr->type);
}

static Value lower_bitcast(FunctionLowering *fl, const Expr *expr)
{
    assert(expr->type->size == expr->operand->type->size);
    Rvalue x = lower_rvalue(fl, expr->operand);
    Type to = lower_type(fl->unit, expr->type);
    if (type_bits(to) == type_bits(type_of(fl->fn, x.value)))
        return build_reinterpret(&fl->b, to, x.value);
    /* A vector of three has a fourth lane of padding. */
    Place place = spill(fl, x, expr->operand->type);
    return build_load(&fl->b, to, place.address, aligned_access(access_align(place.access)));
}

/* ---- Assignment ---- */

static Rvalue apply_update(FunctionLowering *fl, const Expr *update, Rvalue old, Term right)
{
    const CType *type = update->left->type, *wide = update->operation_type;
    bool stays_real = wide->kind == CTYPE_COMPLEX && ctype_is_floating(wide->element) && type->kind != CTYPE_COMPLEX &&
                      right.value.imaginary;
    Term left = {.value = convert_rvalue(fl, old, type, stays_real ? wide->element : wide)};
    return convert_rvalue(fl, combine_terms(fl, update->operation, wide, left, right), wide, type);
}

Rvalue updated_value(FunctionLowering *fl, const Expr *update, Rvalue old, Rvalue right)
{
    return apply_update(fl, update, old, (Term){.value = right});
}

OUT_OF_LINE static Rvalue lower_update(FunctionLowering *fl, const Expr *expr)
{
    bool is_atomic = expr->left->type->qualifiers & QUALIFIER_ATOMIC;
    Term right = lower_term(fl, expr->right, !is_atomic && may_fuse(fl, expr->operation, expr->operation_type));
    Place place = lower_place(fl, expr->left);
    fl->b.loc = expr->loc;
    Rvalue old =
        is_atomic ? atomic_update_place(fl, place, expr, right.value, SEQUENTIALLY_CONSISTENT) : load_place(fl, place);
    Rvalue updated = apply_update(fl, expr, old, right);
    if (!is_atomic)
        updated = store_place(fl, place, updated);
    return expr->is_postfix ? old : updated;
}

OUT_OF_LINE static Rvalue lower_assignment(FunctionLowering *fl, const Expr *expr)
{
    if (expr->constructs) {
        Place object = plain_place(lower_place(fl, expr->left));
        object.is_private = true;
        lower_into(fl, expr->right, object);
        return (Rvalue){0};
    }
    Rvalue value = lower_rvalue(fl, expr->right);
    Place place = lower_place(fl, expr->left);
    fl->b.loc = expr->loc;
    return store_place(fl, place, value);
}

/* ---- Expressions with control flow ---- */

/* Where an expression's value goes: to the caller, into `place`, or nowhere. */
typedef struct Destination {
    const Place *place;
    bool is_discarded;
} Destination;

static Rvalue deliver(FunctionLowering *fl, const Expr *expr, Destination to)
{
    if (to.place)
        lower_into(fl, expr, *to.place);
    else if (to.is_discarded || expr->type->kind == CTYPE_VOID)
        lower_for_effect(fl, expr);
    else
        return lower_rvalue(fl, expr);
    return (Rvalue){0};
}

static bool is_literal(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT;
}

static Rvalue lower_conditional(FunctionLowering *fl, const Expr *expr, Destination to)
{
    if (is_literal(expr->left) && is_literal(expr->right) && !to.place) {
        Value condition = lower_condition(fl, expr->condition), left = lower_value(fl, expr->left);
        return scalar(build_select(&fl->b, condition, left, lower_value(fl, expr->right)));
    }
    Block otherwise = NO_BLOCK;
    Join join = {0};
    lower_branch(fl, expr->condition, NULL, &otherwise);
    if (!otherwise)
        return deliver(fl, expr->left, to);
    if (!flow_is_dead(fl))
        jump_to_join(fl, &join, deliver(fl, expr->left, to));
    continue_at(fl, &otherwise);
    return finish_join(fl, &join, deliver(fl, expr->right, to));
}

static Rvalue lower_statement_expression(FunctionLowering *fl, const Expr *expr, Destination to)
{
    assert(expr->block->kind == STMT_BLOCK);
    LocalScope scope = open_local_scope(fl);
    uint8_t outer_liberties = obey_float_pragmas(fl, expr->block);
    lower_statement_list(fl, expr->block->body);
    Rvalue result = expr->result ? deliver(fl, expr->result, to) : (Rvalue){0};
    fl->liberties = outer_liberties;
    close_local_scope(fl, scope);
    return result;
}

static Rvalue lower_with_flow(FunctionLowering *fl, const Expr *expr, Destination to)
{
    return expr->kind == EXPR_CONDITIONAL ? lower_conditional(fl, expr, to) : lower_statement_expression(fl, expr, to);
}

static Rvalue lower_value_with_flow(FunctionLowering *fl, const Expr *expr)
{
    if (!ctype_is_record(expr->type))
        return lower_with_flow(fl, expr, (Destination){0});
    Place temporary = new_temporary(fl, expr->type);
    temporary.is_private = true;
    lower_with_flow(fl, expr, (Destination){.place = &temporary});
    return scalar(temporary.address);
}

/* ---- Any expression ---- */

static Rvalue load_lvalue(FunctionLowering *fl, const Expr *expr)
{
    Place place = lower_place(fl, expr);
    fl->b.loc = expr->loc;
    return load_place(fl, place);
}

static Rvalue lower_complex_part(FunctionLowering *fl, const Expr *expr)
{
    Rvalue whole = lower_rvalue(fl, expr->operand);
    return scalar(expr->kind == EXPR_REAL ? whole.value : whole.imaginary);
}

static Value lower_truth_value(FunctionLowering *fl, const Expr *expr)
{
    Opcode extension = expr->type->kind == CTYPE_VECTOR ? OP_SEXT : OP_ZEXT;
    return build_convert(&fl->b, extension, lower_type(fl->unit, expr->type), lower_condition(fl, expr));
}

Rvalue lower_rvalue(FunctionLowering *fl, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER: return scalar(integer_constant(fl, lower_type(fl->unit, expr->type), expr->integer));
    case EXPR_FLOAT: return scalar(float_constant(fl, expr->real, expr->type));
    case EXPR_LOAD: return load_lvalue(fl, expr->operand);
    case EXPR_STRING:
    case EXPR_DECL:
    case EXPR_COMPOUND_LITERAL:
    case EXPR_DEREF:
    case EXPR_MEMBER:
    case EXPR_ELEMENT:
    case EXPR_SWIZZLE: return load_lvalue(fl, expr);
    case EXPR_REAL:
    case EXPR_IMAG: return lower_complex_part(fl, expr);
    case EXPR_ADDRESS:
        return scalar(convert_pointer(fl, lower_address(fl, expr->operand), lower_type(fl->unit, expr->type)));
    case EXPR_CONVERT: return lower_conversion(fl, expr);
    case EXPR_BITCAST: return scalar(lower_bitcast(fl, expr));
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT: return lower_unary(fl, expr);
    case EXPRS_COMPUTING:
    case EXPR_POINTER_ADD:
    case EXPR_POINTER_SUBTRACT: return lower_binary(fl, expr);
    case EXPR_POINTER_DIFFERENCE: return scalar(pointer_difference(fl, expr));
    case EXPRS_COMPARISON:
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR: return scalar(lower_truth_value(fl, expr));
    case EXPR_COMMA: lower_for_effect(fl, expr->left); return lower_rvalue(fl, expr->right);
    case EXPR_CONDITIONAL:
    case EXPR_STATEMENTS: return lower_value_with_flow(fl, expr);
    case EXPR_ASSIGN: return lower_assignment(fl, expr);
    case EXPR_UPDATE: return lower_update(fl, expr);
    case EXPR_CALL: return lower_call(fl, expr, NO_VALUE);
    case EXPR_BUILTIN: return lower_builtin(fl, expr);
    case EXPR_INTRINSIC: return lower_intrinsic(fl, expr);
    case EXPR_ATOMIC: return lower_atomic_call(fl, expr);
    case EXPR_LABEL_ADDRESS: return scalar(const_block_address(fl->fn, address_taken_block(fl, expr->label)));
    case EXPR_VARIABLE_SIZE: return scalar(lower_size(fl, expr->sized_type));
    case EXPR_ERROR:
    case EXPR_UNRESOLVED: break;
    }
    report_fatal(diagnostics_of(fl->unit), expr->loc, "internal error: an invalid expression was accepted");
}

void lower_into(FunctionLowering *fl, const Expr *expr, Place to)
{
    /* An object with an identity is only ever made where it is to live. */
    to.is_private |= has_identity(to.type) || to.type->kind == CTYPE_ARRAY;
    bool takes_result = to.is_private && !to.access.is_volatile && type_of(fl->fn, to.address) == TYPE_PTR &&
                        access_align(to.access) >= to.type->plain->alignment;
    if (!IS_AMONG(to.type->kind, CTYPES_AGGREGATE)) {
        Rvalue value = lower_rvalue(fl, expr);
        store_place(fl, to, value);
    } else if (expr->kind == EXPR_COMMA) {
        lower_for_effect(fl, expr->left);
        lower_into(fl, expr->right, to);
    } else if (expr->kind == EXPR_CALL && takes_result) {
        lower_call(fl, expr, to.address);
    } else if (expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_STATEMENTS) {
        lower_with_flow(fl, expr, (Destination){.place = &to});
    } else if (expr->kind == EXPR_LOAD && expr->operand->kind == EXPR_COMPOUND_LITERAL && to.is_private &&
               !expr->operand->decl->is_address_taken) {
        lower_initializer(fl, to, expr->operand->decl->initializer);
    } else if (expr->kind == EXPR_LOAD && !(expr->operand->type->qualifiers & QUALIFIER_ATOMIC)) {
        copy_place(fl, to, lower_place(fl, expr->operand));
    } else {
        store_place(fl, to, lower_rvalue(fl, expr));
    }
}

void lower_for_effect(FunctionLowering *fl, const Expr *expr)
{
    if (expr->kind == EXPR_COMMA) {
        lower_for_effect(fl, expr->left);
        lower_for_effect(fl, expr->right);
    } else if (expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_STATEMENTS) {
        lower_with_flow(fl, expr, (Destination){.is_discarded = true});
    } else if (expr->kind == EXPR_DECL) {
        return;
    } else if (expr->is_lvalue || expr->kind == EXPR_DEREF) {
        lower_place(fl, expr);
    } else {
        lower_rvalue(fl, expr);
    }
}
