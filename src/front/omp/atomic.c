/* The atomic construct: matches its statement against the forms that OpenMP allows, and rewrites it in terms of the
 * target's value before and after. */
#include "front/omp/omp_parser.h"

typedef struct Matcher {
    Parser *parser;
    OmpAtomic *atomic;
    SourceLoc loc;
} Matcher;

static Decl *add_temporary(Matcher *matcher, const CType *type)
{
    Parser *parser = matcher->parser;
    Decl *temporary =
        new_variable(parser, NULL, ctype_unqualified(parser->types, type), STORAGE_AUTOMATIC, matcher->loc);
    array_push(parser->arena, &matcher->atomic->temporaries, temporary);
    return temporary;
}

static Expr *refer(Matcher *matcher, Decl *temporary)
{
    return make_reference(matcher->parser, temporary, matcher->loc);
}

static Expr *read_temporary(Matcher *matcher, Decl *temporary)
{
    return make_rvalue(matcher->parser, refer(matcher, temporary));
}

static Expr *convert(Matcher *matcher, Expr *value, const CType *type)
{
    return make_cast(matcher->parser, value, ctype_unqualified(matcher->parser->types, type), matcher->loc);
}

/* Evaluates a value once, ahead of the atomic step. */
static Expr *set_aside(Matcher *matcher, Expr *value)
{
    Decl *temporary = add_temporary(matcher, value->type);
    Expr *assignment = make_assignment(matcher->parser, refer(matcher, temporary), value, matcher->loc);
    array_push(matcher->parser->arena, &matcher->atomic->setup, assignment);
    return read_temporary(matcher, temporary);
}

static bool set_target(Matcher *matcher, Expr *target)
{
    if (!target->is_lvalue || !ctype_is_scalar(target->type))
        return false;
    matcher->atomic->target = target;
    matcher->atomic->before = add_temporary(matcher, target->type);
    matcher->atomic->after = add_temporary(matcher, target->type);
    return true;
}

static bool is_same(Expr *a, Expr *b)
{
    return omp_same_expression(omp_as_written(a), omp_as_written(b));
}

static void capture(Matcher *matcher, Expr *into, Decl *from)
{
    Expr *value = convert(matcher, read_temporary(matcher, from), into->type);
    array_push(matcher->parser->arena, &matcher->atomic->capture,
               make_assignment(matcher->parser, into, value, matcher->loc));
}

static const Expr *expression_of(const Stmt *stmt)
{
    while (stmt && stmt->kind == STMT_BLOCK && stmt->body && !stmt->body->next)
        stmt = stmt->body;
    return stmt && stmt->kind == STMT_EXPRESSION ? stmt->expr : NULL;
}

static const Expr *assignment_of(const Stmt *stmt)
{
    const Expr *expr = expression_of(stmt);
    return expr && expr->kind == EXPR_ASSIGN ? expr : NULL;
}

/* ---- Writes and updates ---- */

static bool match_write(Matcher *matcher, const Expr *expr)
{
    if (!expr || expr->kind != EXPR_ASSIGN || !set_target(matcher, expr->left))
        return false;
    matcher->atomic->operation = EXPR_ASSIGN;
    matcher->atomic->result = matcher->atomic->operand = set_aside(matcher, expr->right);
    return true;
}

static void note_direct_update(Matcher *matcher, ExprKind operation, Expr *operand)
{
    const CType *type = matcher->atomic->target->type;
    bool is_additive = operation == EXPR_ADD || operation == EXPR_SUBTRACT;
    bool is_bitwise = operation == EXPR_BIT_AND || operation == EXPR_BIT_OR || operation == EXPR_BIT_XOR;
    bool wraps = ctype_is_integer(type) && type->kind != CTYPE_BOOL && ctype_is_integer(operand->type);
    bool rounds = (type->kind == CTYPE_FLOAT || type->kind == CTYPE_DOUBLE) && operand->type->kind == type->kind;
    if ((wraps && (is_additive || is_bitwise)) || (rounds && is_additive)) {
        matcher->atomic->operation = operation;
        matcher->atomic->operand = convert(matcher, operand, type);
    }
}

static bool match_update(Matcher *matcher, const Expr *expr)
{
    if (!expr || (expr->kind != EXPR_UPDATE && expr->kind != EXPR_ASSIGN))
        return false;
    ExprKind operation = expr->operation;
    Expr *operand = expr->right;
    bool is_reversed = false;
    if (expr->kind == EXPR_ASSIGN) {
        const Expr *binary = omp_as_written(expr->right);
        operation = binary->kind;
        if (!IS_AMONG(operation, EXPRS_COMPUTING) && operation != EXPR_POINTER_ADD &&
            operation != EXPR_POINTER_SUBTRACT)
            return false;
        is_reversed = !is_same(binary->left, expr->left);
        if (is_reversed && !is_same(binary->right, expr->left))
            return false;
        operand = is_reversed ? binary->left : binary->right;
    }
    if (!set_target(matcher, expr->left))
        return false;
    operation = operation == EXPR_POINTER_ADD        ? EXPR_ADD
                : operation == EXPR_POINTER_SUBTRACT ? EXPR_SUBTRACT
                                                     : operation;
    operand = set_aside(matcher, operand);
    Expr *before = read_temporary(matcher, matcher->atomic->before);
    Expr *result = make_binary(matcher->parser, operation, is_reversed ? operand : before,
                               is_reversed ? before : operand, matcher->loc);
    matcher->atomic->result = convert(matcher, result, expr->left->type);
    if (!is_reversed || operation != EXPR_SUBTRACT)
        note_direct_update(matcher, operation, operand);
    return true;
}

/* ---- Comparisons ---- */

/* `if (test) target = value`, where the test compares the target with something. */
static bool match_conditional_store(Matcher *matcher, Expr *test, Expr *target, Expr *value)
{
    test = omp_as_written(test);
    if (test->kind != EXPR_LESS && test->kind != EXPR_GREATER && test->kind != EXPR_EQUAL)
        return false;
    bool is_reversed = !is_same(test->left, target);
    if ((is_reversed && !is_same(test->right, target)) || !set_target(matcher, target))
        return false;
    Expr *other = is_reversed ? test->left : test->right;
    if (test->kind != EXPR_EQUAL && !is_same(other, value))
        return false;

    OmpAtomic *atomic = matcher->atomic;
    Expr *limit = set_aside(matcher, other), *before = read_temporary(matcher, atomic->before);
    atomic->result = convert(matcher, test->kind == EXPR_EQUAL ? set_aside(matcher, value) : limit, target->type);
    atomic->condition = make_binary(matcher->parser, test->kind, is_reversed ? limit : before,
                                    is_reversed ? before : limit, matcher->loc);
    if (test->kind != EXPR_EQUAL && ctype_is_integer(target->type) && limit->type->kind == target->type->kind) {
        atomic->operation = (test->kind == EXPR_LESS) == is_reversed ? EXPR_LESS : EXPR_GREATER;
        atomic->operand = atomic->result;
    }
    return true;
}

/* `x = test ? value : x` */
static bool match_conditional_expression(Matcher *matcher, const Expr *expr)
{
    const Expr *choice = expr && expr->kind == EXPR_ASSIGN ? omp_as_written(expr->right) : NULL;
    return choice && choice->kind == EXPR_CONDITIONAL && is_same(choice->right, expr->left) &&
           match_conditional_store(matcher, choice->condition, expr->left, choice->left);
}

/* `if (test) { x = value; }`, and with `may_capture` an `else { v = x; }`. */
static bool match_if(Matcher *matcher, const Stmt *stmt, Expr *test, bool may_capture)
{
    const Expr *store = assignment_of(stmt->body), *fetch = assignment_of(stmt->otherwise);
    if (!store || !match_conditional_store(matcher, test, store->left, store->right))
        return false;
    if (!stmt->otherwise)
        return true;
    if (!may_capture || !fetch || !is_same(fetch->right, store->left))
        return false;
    OmpAtomic *atomic = matcher->atomic;
    capture(matcher, fetch->left, atomic->before);
    array_last(&atomic->capture) = make_binary(
        matcher->parser, EXPR_OR, atomic->condition,
        make_binary(matcher->parser, EXPR_COMMA, array_last(&atomic->capture), atomic->condition, matcher->loc),
        matcher->loc);
    return true;
}

static bool match_change(Matcher *matcher, const Stmt *stmt, bool compares)
{
    while (stmt->kind == STMT_BLOCK && stmt->body && !stmt->body->next)
        stmt = stmt->body;
    if (!compares)
        return match_update(matcher, expression_of(stmt));
    if (stmt->kind == STMT_IF)
        return match_if(matcher, stmt, stmt->condition, false);
    return match_conditional_expression(matcher, expression_of(stmt));
}

/* ---- Captures ---- */

/* The lvalue that a statement stores to, if it has one of the forms that change a target. */
static Expr *changed_by(const Stmt *stmt)
{
    const Expr *expr = expression_of(stmt->kind == STMT_IF ? stmt->body : stmt);
    return expr && (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) ? expr->left : NULL;
}

static bool match_capturing_pair(Matcher *matcher, const Stmt *first, const Stmt *second, bool compares)
{
    const Expr *early = assignment_of(first), *late = assignment_of(second);
    if (early && changed_by(second) && is_same(early->right, changed_by(second))) {
        if (!match_change(matcher, second, compares) && (compares || !match_write(matcher, late)))
            return false;
        capture(matcher, early->left, matcher->atomic->before);
        return true;
    }
    if (late && changed_by(first) && is_same(late->right, changed_by(first))) {
        if (!match_change(matcher, first, compares))
            return false;
        capture(matcher, late->left, matcher->atomic->after);
        return true;
    }
    /* `r = x == e; if (r) { x = d; }` */
    if (!compares || !early || second->kind != STMT_IF || !is_same(second->condition, early->left) ||
        !match_if(matcher, second, early->right, true))
        return false;
    Expr *outcome = convert(matcher, matcher->atomic->condition, early->left->type);
    array_push(matcher->parser->arena, &matcher->atomic->capture,
               make_assignment(matcher->parser, early->left, outcome, matcher->loc));
    return true;
}

static bool match_capture(Matcher *matcher, const Stmt *stmt, bool compares)
{
    while (stmt->kind == STMT_BLOCK && stmt->body && !stmt->body->next)
        stmt = stmt->body;
    if (stmt->kind == STMT_BLOCK)
        return stmt->body && !stmt->body->next->next &&
               match_capturing_pair(matcher, stmt->body, stmt->body->next, compares);
    if (stmt->kind == STMT_IF)
        return compares && stmt->otherwise && match_if(matcher, stmt, stmt->condition, true);
    const Expr *outer = assignment_of(stmt), *inner = outer ? omp_as_written(outer->right) : NULL;
    if (!(compares ? match_conditional_expression(matcher, inner) : match_update(matcher, inner)))
        return false;
    capture(matcher, outer->left, inner->is_postfix ? matcher->atomic->before : matcher->atomic->after);
    return true;
}

static bool match_read(Matcher *matcher, const Expr *expr)
{
    if (!expr || !set_target(matcher, omp_as_written(expr->right)))
        return false;
    capture(matcher, expr->left, matcher->atomic->before);
    return true;
}

void omp_check_atomic(Parser *parser, OmpDirective *directive)
{
    const OmpOpenDirective *open = directive->open;
    const Stmt *body = directive->body;
    OmpAtomic *atomic = directive->atomic = arena_new(parser->arena, OmpAtomic);
    Matcher matcher = {.parser = parser, .atomic = atomic, .loc = body->loc};
    const char *expected = NULL;
    if (open->atomic_form == ATOMIC_FORM_READ)
        expected = match_read(&matcher, assignment_of(body)) ? NULL : "'v = x'";
    else if (open->atomic_form == ATOMIC_FORM_WRITE)
        expected = match_write(&matcher, assignment_of(body)) ? NULL : "'x = value'";
    else if (open->captures && !match_capture(&matcher, body, open->compares))
        expected = open->compares ? "'{ v = x; if (x == old) { x = value; } }'"
                                  : "'v = x += value' or '{ v = x; x += value; }'";
    else if (!open->captures && !match_change(&matcher, body, open->compares))
        expected = open->compares ? "'if (x < value) { x = value; }' or 'x = x == old ? value : x'"
                                  : "'x++', 'x += value' or 'x = x + value'";
    if (expected) {
        error_at(parser, body->loc, "the statement of this 'atomic' must have a form such as %s, where 'x' is a scalar",
                 expected);
        return;
    }
    if (omp_find_clause(directive, "weak") && omp_as_written(atomic->condition)->kind != EXPR_EQUAL)
        error_at(parser, body->loc, "the comparison of a 'weak' atomic must be '=='");
    if (directive->order == OMP_ORDER_UNSET) {
        directive->order = parser->omp->default_order;
        parser->omp->has_default_order_atomics = true;
    }
}
