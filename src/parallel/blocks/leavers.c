/* Threads that will meet no more barriers, while others of their step will.
 *
 * A barrier waits for such a thread to end, so what it does comes before the barrier. In lanes it might instead be held
 * back, until the other side of its branch is done. So its side is put first, and a kernel in which that is not enough
 * does not run in lanes. */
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

typedef struct Prospects {
    BitSet meets_barrier, works;
} Prospects;

static bool is_busy_leaver(const Prospects *prospects, Block block)
{
    return bitset_has(prospects->works, block) && !bitset_has(prospects->meets_barrier, block);
}

static bool has_busy_leavers(const LaneLoop *loop, const Prospects *prospects, const StepInfo *info)
{
    const Divergence *divergence = &loop->plan.divergence;
    for (const StepList *waiting = info->waiting; waiting; waiting = waiting->rest) {
        if (is_busy_leaver(prospects, divergence->steps[waiting->step].block))
            return true;
    }
    for (const Loop *around = info->loop; around; around = around->parent) {
        const LoopDivergence *facts = &divergence->loops[around->index];
        for (uint32_t i = 0; facts->is_divergent && i < facts->exits.count; i++) {
            if (is_busy_leaver(prospects, facts->exits.at[i]))
                return true;
        }
    }
    return false;
}

bool holds_leavers_back(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    Prospects prospects = {blocks_leading_to(fn, is_barrier, loop->arena),
                           blocks_leading_to(fn, may_write_memory, loop->arena)};
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (is_barrier(fn, value) &&
                has_busy_leavers(loop, &prospects, &divergence->steps[divergence->step_of[block]]))
                return true;
        }
    }
    return false;
}
