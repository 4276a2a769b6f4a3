/* Makes the lanes of a wave take turns through the code between setting a lock and unsetting it.
 *
 *     set(l); ...; unset(l)   =>   for each active lane: if it is this one { set(l); ...; unset(l) }
 *
 * If they all spun on the lock at once, those that lost could keep the one that won from ever unsetting it.
 *
 * Needs:  the function as lowering left it, where no value of one statement is used by another.
 * Method: search forward from each call that sets a lock. If every path ends at the one call that unsets it, and
 * nothing else leads into the code between, that code goes in a loop. The library catches the other cases at run time.
 * Cost:   one search for each such call. */
#include "ir/cfg.h"
#include "parallel/omp_calls.h"
#include "parallel/omp_gpu.h"

/* 1 if the instruction sets a lock, -1 if it unsets one, else 0. */
static int lock_change(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    const char *name = callee && !callee->is_defined ? callee->name->text : "";
    return (strcmp(name, "omp_set_lock") == 0 || strcmp(name, "omp_set_nest_lock") == 0) -
           (strcmp(name, "omp_unset_lock") == 0 || strcmp(name, "omp_unset_nest_lock") == 0);
}

/* `set` starts its block. Gives the call that matches it, or none. */
static Value find_unset(const Function *fn, Value set, Arena *arena)
{
    int *depths = arena_zeroed(arena, int, fn->blocks.count); /* 1 + the locks held at the start of a block inside */
    BlockArray inside = {0};
    Block first = block_of(fn, set);
    Value unset = NO_VALUE;
    array_push(arena, &inside, first);
    depths[first] = 1;
    for (uint32_t i = 0; i < inside.count; i++) {
        int depth = depths[inside.at[i]] - 1;
        Value value = first_value(fn, inside.at[i]);
        while (value && (depth += lock_change(fn, value)))
            value = next_value(fn, value);
        if ((value && unset) || (!value && op_of(fn, terminator_of(fn, inside.at[i])) == OP_RETURN))
            return NO_VALUE;
        unset = value ? value : unset;
        BlockArray successors = value ? (BlockArray){0} : successors_of(fn, inside.at[i]);
        for (uint32_t k = 0; k < successors.count; k++) {
            if (depths[successors.at[k]] && depths[successors.at[k]] != depth + 1)
                return NO_VALUE;
            if (!depths[successors.at[k]])
                array_push(arena, &inside, successors.at[k]);
            depths[successors.at[k]] = depth + 1;
        }
    }
    for (uint32_t i = 1; i < inside.count; i++) {
        BlockArray predecessors = predecessors_of(fn, inside.at[i]);
        for (uint32_t k = 0; k < predecessors.count; k++) {
            if (!depths[predecessors.at[k]] || (unset && predecessors.at[k] == block_of(fn, unset)))
                return NO_VALUE;
        }
    }
    return unset;
}

static void take_turns(Function *fn, Value set)
{
    Arena scratch = scratch_arena(fn);
    Builder b = builder_at_end(fn, block_of(fn, set));
    b.loc = loc_of(fn, set);
    Block inside = split_block(fn, set);
    Value unset = find_unset(fn, set, &scratch);
    arena_release(&scratch);
    if (!unset) {
        build_jump(&b, inside);
        return;
    }
    Block head = add_block(fn), next = add_block(fn), last = block_of(fn, unset),
          rest = split_block(fn, next_value(fn, unset));
    Value all = omp_build_operation(&b, "turns", TYPE_I64, NO_VALUES), turns = add_phi(fn, head, TYPE_I64);
    build_jump(&b, head);
    append_operand(fn, turns, all);
    builder_move_to_end(&b, head);
    build_branch(&b, build_compare_const(&b, ICMP_NE, omp_build_operation(&b, "has_turn", TYPE_I32, VALUES(turns)), 0),
                 inside, next);
    builder_move_to_end(&b, last);
    build_jump(&b, next);
    builder_move_to_end(&b, next);
    Value waiting = omp_build_operation(&b, "pass_turn", TYPE_I64, VALUES(turns));
    build_branch(&b, build_compare_const(&b, ICMP_NE, waiting, 0), head, rest);
    append_operand(fn, turns, waiting);
}

void omp_take_turns_at_locks(Function *fn)
{
    for (Value value = 1, end = fn->value_count; value < end; value++) {
        if (block_of(fn, value) && lock_change(fn, value) > 0)
            take_turns(fn, value);
    }
}
