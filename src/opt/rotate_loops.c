/* Loop rotation: a loop that tests at its top gets a copy of the test in front, and then tests at its bottom.
 *
 *     while (c) S   =>   if (c) do S while (c)
 *
 * That saves a jump in each iteration, and makes the body sure to run once the preheader has, which hoisting needs.
 *
 * Needs:  canonical loops.
 * Cost:   linear, plus the live ranges of the headers' values.
 * Never:  a loop that is marked for lanes. */
#include "opt/duplicate.h"

enum { SIZE_LIMIT = 16 };

static bool is_exit_test(const Function *fn, const LoopForest *forest, const Loop *loop, Block block)
{
    BlockArray successors = successors_of(fn, block);
    return op_of(fn, terminator_of(fn, block)) == OP_BRANCH &&
           !(loop_contains(forest, loop, successors.at[0]) && loop_contains(forest, loop, successors.at[1]));
}

static bool tests_at_bottom(const Function *fn, const LoopForest *forest, const Loop *loop, Block latch)
{
    if (op_of(fn, first_value(fn, latch)) == OP_JUMP && predecessors_of(fn, latch).count == 1)
        latch = predecessors_of(fn, latch).at[0];
    return is_exit_test(fn, forest, loop, latch);
}

static bool should_rotate(const Optimizer *opt, const Loop *loop)
{
    const Function *fn = opt->fn;
    const LoopForest *forest = &opt->analysis.forest;
    Block latch = loop_latch(fn, forest, loop);
    return latch && loop_preheader(fn, forest, loop) && is_exit_test(fn, forest, loop, loop->header) &&
           !tests_at_bottom(fn, forest, loop, latch) && !is_lane_loop(opt, loop) &&
           duplication_cost(fn, loop->header, opt->options->prefers_size ? 2 : SIZE_LIMIT) != NOT_DUPLICABLE;
}

Change rotate_loops(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    EdgeArray entries = {0};
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        if (should_rotate(opt, loop))
            array_push(&opt->scratch, &entries, (Edge){loop_preheader(fn, forest, loop), loop->header});
    }
    if (!entries.count)
        return UNCHANGED;
    Duplicator duplicator = duplicator_make(fn, &opt->scratch);
    for (uint32_t i = 0; i < entries.count; i++)
        duplicate_block(&duplicator, entries.at[i].to, (BlockArray){&entries.at[i].from, 1, 1}, NO_BLOCK);
    repair_ssa(&duplicator);
    return CHANGED_FLOW;
}
