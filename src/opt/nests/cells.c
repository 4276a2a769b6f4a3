/* Places in memory that an innermost loop can keep in registers, as `c[i][j]` in a loop over `k`, or `a[k - 1]`
 * if the loop stores `a[k]`.
 *
 * The later passes could not do this: they know neither the dependence test nor what the checks have shown. */
#include "opt/nests/nest.h"

static Timings within_loop(const Node *loop, const Level *rows)
{
    Timings timings = {.shared = rows && has_bound_in(loop->level, rows) ? loop->level : NULL};
    for (uint32_t depth = 0; depth < MOST_LEVELS; depth++) {
        bool varies = depth == loop->level->depth || (rows && depth == rows->depth);
        timings.at[depth] = varies ? AT_ANY_TIME : IN_SAME_ITERATION;
    }
    return timings;
}

static bool may_meet_in_other_row(const Reference *a, const Reference *b, Timings timings, const Level *rows)
{
    if (!rows)
        return false;
    timings.at[rows->depth] = EARLIER;
    return may_depend(a, b, timings) || may_depend(b, a, timings);
}

static bool is_alone(const Nest *nest, const Node *loop, const Level *rows, Cell *cell)
{
    const Function *fn = nest->fn;
    const Reference *leader = cell->leader;
    Timings timings = within_loop(loop, rows);
    Reference place = *leader;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const Reference *other = &nest->references.at[i];
        if (!have_same_address(leader, other))
            continue;
        if (accessed_type(fn, other->access) != accessed_type(fn, leader->access))
            return false;
        place.is_store |= other->is_store;
        cell->is_always_written |= other->is_store && !other->is_conditional;
    }
    cell->is_written = place.is_store;
    if (may_meet_in_other_row(&place, &place, timings, rows))
        return false;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const Reference *other = &nest->references.at[i];
        if (!have_same_address(leader, other) && may_depend(&place, other, timings))
            return false;
    }
    return true;
}

static bool feeds_next_iteration(const Function *fn, const Level *level, const Reference *store, const Reference *load)
{
    Reference next = *load;
    for (uint32_t i = 0; i < MOST_DIMENSIONS; i++)
        next.subscripts[i].constant += level->step * load->subscripts[i].counters[level->depth];
    return !store->is_conditional && have_same_address(store, &next) &&
           accessed_type(fn, store->access) == accessed_type(fn, load->access);
}

/* Whether one store, and no other, writes what the cell's loads read, and does so one iteration earlier. */
static bool find_source(const Nest *nest, const Node *loop, const Level *rows, Cell *cell)
{
    Timings timings = within_loop(loop, rows), at_once = timings;
    at_once.at[loop->level->depth] = IN_SAME_ITERATION;
    for (const Reference *store = nest->references.at + loop->first; store < nest->references.at + loop->end; store++) {
        if (!store->is_store) {
            bool has_other_type =
                accessed_type(nest->fn, store->access) != accessed_type(nest->fn, cell->leader->access);
            if (has_other_type && have_same_address(store, cell->leader))
                return false;
        } else if (may_depend(store, cell->leader, timings)) {
            if (cell->source || !feeds_next_iteration(nest->fn, loop->level, store, cell->leader) ||
                may_depend(store, cell->leader, at_once) || may_meet_in_other_row(store, cell->leader, timings, rows))
                return false;
            cell->source = store;
        }
    }
    return cell->source;
}

CellArray find_cells(const Nest *nest, const Node *loop, const Level *rows)
{
    CellArray cells = {0};
    for (uint32_t i = loop->first; i < loop->end; i++) {
        Cell cell = {.leader = &nest->references.at[i]};
        bool is_new =
            cell.leader->array && freedom_of(nest, cell.leader->access) != VALUE_STEADY && !cell.leader->is_conditional;
        for (uint32_t j = 0; is_new && j < cells.count; j++)
            is_new = !have_same_address(cells.at[j].leader, cell.leader);
        if (!is_new)
            continue;
        bool moves = stride_in(cell.leader, loop->level);
        if (moves ? !cell.leader->is_store && find_source(nest, loop, rows, &cell) : is_alone(nest, loop, rows, &cell))
            array_push(nest->arena, &cells, cell);
    }
    return cells;
}
