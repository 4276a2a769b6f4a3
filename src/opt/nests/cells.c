/* Places in memory that an innermost loop can keep in registers, as `c[i][j]` in a loop over `k`.
 *
 * The later passes could not do this: they know neither the dependence test nor what the checks have shown. */
#include "opt/nests/nest.h"

static bool is_alone(const Nest *nest, const Node *loop, const Level *rows, Cell *cell)
{
    const Function *fn = nest->fn;
    const Reference *leader = cell->leader;
    Timings timings;
    for (uint32_t depth = 0; depth < MOST_LEVELS; depth++)
        timings.at[depth] = depth == loop->level->depth ? AT_ANY_TIME : IN_SAME_ITERATION;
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
    if (rows) {
        timings.at[rows->depth] = EARLIER;
        if (may_depend(&place, &place, timings))
            return false;
        timings.at[rows->depth] = AT_ANY_TIME;
    }
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const Reference *other = &nest->references.at[i];
        if (!have_same_address(leader, other) && may_depend(&place, other, timings))
            return false;
    }
    return true;
}

CellArray find_cells(const Nest *nest, const Node *loop, const Level *rows)
{
    CellArray cells = {0};
    for (uint32_t i = loop->first; i < loop->end; i++) {
        Cell cell = {.leader = &nest->references.at[i]};
        bool is_new = cell.leader->array && !cell.leader->is_conditional && !stride_in(cell.leader, loop->level);
        for (uint32_t j = 0; is_new && j < cells.count; j++)
            is_new = !have_same_address(cells.at[j].leader, cell.leader);
        if (is_new && is_alone(nest, loop, rows, &cell))
            array_push(nest->arena, &cells, cell);
    }
    return cells;
}
