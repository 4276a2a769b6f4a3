/* A variable that one operand changes and another uses, with no order between the two: `a[i] = i++`.
 *
 * Cost: operands that change no variable are passed over at once, and the others are searched within a budget. */
#include "front/check.h"
#include "front/tree/walk.h"

enum { SEARCH_BUDGET = 200 };

typedef struct Search {
    uint32_t budget;
    const Expr *other; /* the operand in which to look for a use */
    const Expr *change;
} Search;

typedef bool Test(Search *search, const Expr *expr);

static bool any_part(Search *search, const Expr *expr, Test *test)
{
    /* These order their operands in ways of their own, and some builtins evaluate none. */
    if (expr->kind == EXPR_BUILTIN || expr->kind == EXPR_INTRINSIC || expr->kind == EXPR_ATOMIC ||
        expr->kind == EXPR_STATEMENTS)
        return false;
    for_each_operand (expr, operand) {
        if (test(search, operand))
            return true;
        if (expr->kind == EXPR_CALL && !search->budget)
            break;
    }
    return false;
}

static const Decl *changed_variable(const Expr *expr)
{
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE ? variable_of(expr->left) : NULL;
}

static bool spend(Search *search)
{
    return search->budget && search->budget--;
}

static bool uses_changed_variable(Search *search, const Expr *expr)
{
    const Decl *used = expr->kind == EXPR_LOAD ? variable_of(expr) : changed_variable(expr);
    return used == changed_variable(search->change) || (spend(search) && any_part(search, expr, uses_changed_variable));
}

static bool changes_what_other_uses(Search *search, const Expr *expr)
{
    if (!expr->changes_variable || !spend(search))
        return false;
    if (changed_variable(expr)) {
        search->change = expr;
        if (uses_changed_variable(search, search->other))
            return true;
    }
    return any_part(search, expr, changes_what_other_uses);
}

static void report(Parser *parser, const Expr *change)
{
    const Name *name = changed_variable(change)->name;
    if (name && is_live(parser))
        warn_at(parser, WARNING_UNSEQUENCED, change->loc, "unsequenced modification and access to '%s'", name->text);
}

void warn_if_unsequenced(Parser *parser, const Expr *left, const Expr *right)
{
    Search forward = {SEARCH_BUDGET, .other = right}, backward = {SEARCH_BUDGET, .other = left};
    if (changes_what_other_uses(&forward, left))
        report(parser, forward.change);
    else if (changes_what_other_uses(&backward, right))
        report(parser, backward.change);
}

/* Calls and the operators with a sequence point finish their operands' changes before they give a value. */
static bool leaves_change_pending(Search *search, const Expr *expr)
{
    if (!expr->changes_variable || !spend(search) ||
        IS_AMONG(expr->kind, EXPRS_LOGICAL, EXPR_COMMA, EXPR_CONDITIONAL) || expr->kind == EXPR_CALL)
        return false;
    search->change = expr;
    return changed_variable(expr) == search->other->decl || any_part(search, expr, leaves_change_pending);
}

void warn_if_store_unsequenced(Parser *parser, const Expr *target, const Expr *value)
{
    Search search = {SEARCH_BUDGET, .other = target};
    if (target->kind != EXPR_DECL)
        warn_if_unsequenced(parser, target, value);
    else if (leaves_change_pending(&search, value))
        report(parser, search.change);
}
