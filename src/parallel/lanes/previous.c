/* Values that an iteration takes from the one before, as `a[i - 1]` is once the optimizer has kept the last `a[i]`.
 * In lanes such a value is the vector of its source, moved up by one lane.
 *
 * Method: each source must be ready before anything reads the value, so it moves to the top of the iteration, with its
 *         address. It may itself be such a value.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

enum { DEEPEST_SOURCE = 12 };

typedef struct Mover {
    const LaneLoop *loop;
    BitSet movable, moved;
    Value last_moved;
} Mover;

static const Carried *carried_as(const LaneLoop *loop, Value value)
{
    const Inst *inst = inst_of(loop->iteration, value);
    return inst->op == OP_PARAM && inst->detail < loop->carried.count ? &loop->carried.at[inst->detail] : NULL;
}

static bool move_to_top(Mover *mover, Value value, uint32_t depth)
{
    Function *fn = mover->loop->iteration;
    const Carried *carried = carried_as(mover->loop, value);
    if (is_floating(fn, value) || bitset_has(mover->moved, value))
        return !carried || carried->kind == CARRY_INDUCTION;
    if (!depth || !bitset_has(mover->movable, value))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!move_to_top(mover, operand(fn, value, i), depth - 1))
            return false;
    }
    detach_value(fn, value);
    place_value(fn, value, ENTRY_BLOCK,
                mover->last_moved ? next_value(fn, mover->last_moved) : first_value(fn, ENTRY_BLOCK));
    bitset_add(mover->moved, value);
    mover->last_moved = value;
    return true;
}

/* The load at the end of a chain of such values; or none, if the chain is a cycle. */
static Value first_source(const LaneLoop *loop, Value source)
{
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried *carried = carried_as(loop, source);
        if (!carried || carried->kind != CARRY_PREVIOUS)
            return op_of(loop->iteration, source) == OP_LOAD ? source : NO_VALUE;
        source = carried->source;
    }
    return NO_VALUE;
}

bool prepare_previous_values(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    Mover mover = {loop, bitset_make(loop->arena, fn->value_count), bitset_make(loop->arena, fn->value_count),
                   NO_VALUE};
    for (Value value = first_value(fn, ENTRY_BLOCK); value && !has_effects(fn, value); value = next_value(fn, value))
        bitset_add(mover.movable, value);
    Value end = iteration_return(fn);
    for (uint32_t i = 0, result = 0; i < loop->carried.count; i++) {
        Carried *carried = &loop->carried.at[i];
        if (carried->kind == CARRY_PREVIOUS)
            carried->source = end ? operand(fn, end, result) : NO_VALUE;
        result += carried->kind != CARRY_INDUCTION;
    }
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind != CARRY_PREVIOUS)
            continue;
        Value load = first_source(loop, loop->carried.at[i].source);
        if (!load || !move_to_top(&mover, load, DEEPEST_SOURCE))
            return refuse(loop, "an iteration uses a value from the one before");
    }
    return true;
}
