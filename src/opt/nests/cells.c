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
    const Reference *load = cell->leader;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const Reference *other = &nest->references.at[i];
        if (!other->is_store) {
            bool has_other_type = accessed_type(nest->fn, other->access) != accessed_type(nest->fn, load->access);
            if (has_other_type && have_same_address(other, load))
                return false;
        } else if (may_depend(other, load, timings)) {
            if (cell->source || !feeds_next_iteration(nest->fn, loop->level, other, load) ||
                may_depend(other, load, at_once) || may_meet_in_other_row(other, load, timings, rows))
                return false;
            cell->source = other;
        }
    }
    return cell->source;
}

static bool has_cell(CellArray cells, const Reference *reference)
{
    for (uint32_t i = 0; i < cells.count; i++) {
        if (have_same_address(cells.at[i].leader, reference))
            return true;
    }
    return false;
}

CellArray find_cells(const Nest *nest, const Node *loop, const Level *rows)
{
    CellArray cells = {0};
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const Reference *leader = &nest->references.at[i];
        if (!leader->array || leader->is_conditional || freedom_of(nest, leader->access) == VALUE_STEADY ||
            has_cell(cells, leader))
            continue;
        Cell cell = {.leader = leader};
        bool moves = stride_in(leader, loop->level);
        if (moves ? !leader->is_store && find_source(nest, loop, rows, &cell) : is_alone(nest, loop, rows, &cell))
            array_push(nest->arena, &cells, cell);
    }
    return cells;
}
