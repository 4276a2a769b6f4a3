/* Threads that will meet no more barriers, while others of their step will.
 *
 * A barrier waits for such a thread to end, so what it does comes before the barrier. In lanes it might instead be held
 * back, until the other side of its branch is done. So its side is put first, and a kernel in which that is not enough
 * does not run in lanes.
 *
 * Lanes that are held back on their way to another barrier would miss this one. Whole warps may part like that, and at
 * an unaligned barrier any threads may. */
#include "parallel/blocks/blocks.h"

#include "parallel/lanes/lane_loop.h"

/* The blocks from whose start such an instruction can be reached. */
static BitSet blocks_leading_to(const Function *fn, bool (*is_sought)(const Function *, Value), Arena *arena)
{
    BitSet leads = bitset_make(arena, fn->blocks.count);
    BlockArray pending = {0};
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (is_sought(fn, value))
                array_push(arena, &pending, block);
        }
    }
    while (pending.count) {
        Block block = array_pop(&pending);
        if (bitset_has(leads, block))
            continue;
        bitset_add(leads, block);
        for (uint32_t i = 0; i < predecessors_of(fn, block).count; i++)
            array_push(arena, &pending, predecessors_of(fn, block).at[i]);
    }
    return leads;
}

void let_leavers_go_first(Function *fn)
{
    Arena arena = scratch_arena(fn);
    BitSet meets_barrier = blocks_leading_to(fn, is_barrier, &arena);
    for_each_block (fn, block) {
        Value branch = terminator_of(fn, block);
        Block *sides = successors_of(fn, block).at;
        if (op_of(fn, branch) != OP_BRANCH || !bitset_has(meets_barrier, sides[0]) ||
            bitset_has(meets_barrier, sides[1]))
            continue;
        Builder b = builder_before(fn, branch);
        Value opposite = build_not(&b, left_of(fn, branch));
        set_operand(fn, branch, 0, opposite);
        Block stayers = sides[0];
        sides[0] = sides[1];
        sides[1] = stayers;
        if (flags_of(fn, branch))
            inst_of(fn, branch)->flags ^= FLAG_LIKELY | FLAG_UNLIKELY;
    }
    arena_release(&arena);
}

/* Whether lanes may be waiting at one of the places while that step of the plan runs. */
static bool may_wait_at(const Divergence *divergence, const StepInfo *info, BitSet places)
{
    for (const StepList *waiting = info->waiting; waiting; waiting = waiting->rest) {
        if (bitset_has(places, divergence->steps[waiting->step].block))
            return true;
    }
    for (const Loop *around = info->loop; around; around = around->parent) {
        const LoopDivergence *facts = &divergence->loops[around->index];
        for (uint32_t i = 0; facts->is_divergent && i < facts->exits.count; i++) {
            if (bitset_has(places, facts->exits.at[i]))
                return true;
        }
    }
    return false;
}

static bool passes_while_waiting_at(const LaneLoop *loop, Intrinsic barrier, BitSet places)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (is_intrinsic(fn, value, barrier) &&
                may_wait_at(divergence, &divergence->steps[divergence->step_of[block]], places))
                return true;
        }
    }
    return false;
}

bool holds_leavers_back(const LaneLoop *loop)
{
    BitSet busy_leavers = blocks_leading_to(loop->iteration, may_write_memory, loop->arena);
    BitSet meets_barrier = blocks_leading_to(loop->iteration, is_barrier, loop->arena);
    for_each_bit (meets_barrier, block)
        bitset_remove(busy_leavers, block);
    return passes_while_waiting_at(loop, INTRINSIC_SYNC_THREADS, busy_leavers) ||
           passes_while_waiting_at(loop, INTRINSIC_SYNC_THREADS_UNALIGNED, busy_leavers);
}

bool holds_comers_back(const LaneLoop *loop, Intrinsic barrier)
{
    return passes_while_waiting_at(loop, barrier, blocks_leading_to(loop->iteration, is_barrier, loop->arena));
}
