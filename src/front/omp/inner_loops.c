/* Chooses which loop of a nest of `loop` constructs gets a device's threads.
 *
 * Neighbouring iterations of an inner loop mostly touch neighbouring elements, so it should have the threads, and the
 * outer one the teams. But then a whole team runs the code around it, which must therefore be short. */
#include "front/omp/omp_parser.h"
#include "front/tree/constant.h"
#include "front/tree/walk.h"

enum { FEWEST_ITERATIONS = 32, DEEPEST_EXPRESSION = 32 };

static bool is_short(const Expr *expr, uint32_t depth)
{
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_STATEMENTS || depth == DEEPEST_EXPRESSION)
        return false;
    for_each_operand (expr, operand) {
        if (!is_short(operand, depth + 1))
            return false;
    }
    return true;
}

static bool is_short_declaration(const Decl *variable)
{
    if (variable->storage != STORAGE_AUTOMATIC || !ctype_is_scalar(variable->type))
        return false;
    for (uint32_t i = 0; variable->initializer && i < variable->initializer->count; i++) {
        if (!is_short(variable->initializer->items[i].value, 0))
            return false;
    }
    return true;
}

static bool has_few_iterations(const OmpLoopNest *nest)
{
    Int128 count = 1;
    for (uint32_t i = 0; i < nest->shared_count && count < FEWEST_ITERATIONS; i++) {
        Int128 start, bound;
        if (!evaluate_integer(nest->loops.at[i].start, &start) || !evaluate_integer(nest->loops.at[i].bound, &bound))
            return false;
        count *= (bound < start ? start - bound : bound - start) + nest->loops.at[i].includes_bound;
    }
    return count < FEWEST_ITERATIONS;
}

/* A variable of the outer iteration that the inner ones write in turn, with no clause, works only on one thread. */
static bool writes_outer_private(const OmpDirective *outer, const OmpDirective *inner)
{
    for (uint32_t i = 0; i < inner->variables.count; i++) {
        const OmpVariable *variable = &inner->variables.at[i];
        if (variable->sharing & OMP_OWN_COPY || !omp_changes_original(variable))
            continue;
        const OmpVariable *around = omp_find_variable(outer, variable->decl);
        if (omp_is_declared_inside(outer, variable->decl) || (around && around->sharing & OMP_OWN_COPY))
            return true;
    }
    return false;
}

static bool can_take_threads(const OmpDirective *outer, const OmpDirective *inner)
{
    /* As in a product of matrices, where the collapsed loops have the neighbouring elements already. */
    bool sums_one_element = inner->reductions.count && outer->nest.shared_count > 1;
    return inner->open->is_free_to_bind && !sums_one_element && !has_few_iterations(&inner->nest) &&
           !writes_outer_private(outer, inner);
}

static bool suits_team(const OmpDirective *outer, const Stmt *stmt)
{
    for (; stmt; stmt = stmt->next) {
        bool suits = false;
        switch (stmt->kind) {
        case STMT_EMPTY: suits = true; break;
        case STMT_EXPRESSION: suits = is_short(stmt->expr, 0); break;
        case STMT_DECLARATION: suits = is_short_declaration(stmt->decl); break;
        case STMT_BLOCK: suits = suits_team(outer, stmt->body); break;
        case STMT_OMP: suits = can_take_threads(outer, stmt->omp); break;
        default: break;
        }
        if (!suits)
            return false;
    }
    return true;
}

static bool reduces_only_scalars(const OmpDirective *directive)
{
    for (uint32_t i = 0; i < directive->reductions.count; i++) {
        const Expr *first = directive->reductions.at[i].item.first;
        if (first->kind != EXPR_DECL || !ctype_is_scalar(first->type))
            return false;
    }
    return true;
}

bool omp_give_threads_to_inner_loops(OmpDirective *outer)
{
    const OmpLoopNest *nest = &outer->nest;
    if (!omp_is_in_target_region(outer) || !outer->open->children.count || !reduces_only_scalars(outer) ||
        !suits_team(outer, nest->loops.at[nest->shared_count - 1].stmt->body))
        return false;
    for (uint32_t i = 0; i < outer->open->children.count; i++)
        outer->open->children.at[i]->leaves |= LEAF(PARALLEL) | LEAF(FOR);
    return true;
}
