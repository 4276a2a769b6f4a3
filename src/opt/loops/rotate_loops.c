/* Loop rotation: a loop that tests at its top gets a copy of the test in front, and then tests at its bottom.
 *
 *     while (c) S   =>   if (c) do S while (c)
 *
 * That saves a jump in each iteration, and makes the body sure to run once the preheader has, which hoisting needs.
 *
 * Needs:  canonical loops.
 * Cost:   linear, plus the live ranges of the headers' values.
 * Never:  a loop that is marked for lanes. */
#include "opt/scalar/duplicate.h"

#include <assert.h>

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

/* A copy of what does not change would meet its original in a phi, which looks as if it did. */
static void lift_invariants(Function *fn, const LoopForest *forest, const Loop *loop)
{
    Value end = terminator_of(fn, loop_preheader(fn, forest, loop));
    for_each_value (fn, loop->header, value) {
        bool is_invariant = is_speculatable(fn, value) && op_of(fn, value) != OP_ICMP;
        for (uint32_t i = 0; is_invariant && i < operand_count(fn, value); i++)
            is_invariant = is_loop_invariant(fn, forest, loop, operand(fn, value, i));
        if (is_invariant)
            move_value(fn, value, end);
    }
}

static bool is_address_step(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_PTR_ADD || is_extension(fn, value) ||
           (op_of(fn, value) == OP_SHL && is_const(fn, right_of(fn, value)));
}

/* The body computes the header's addresses again. Carried round in phis, they would hide how they step. */
static void repeat_addresses_in_body(Duplicator *duplicator, const LoopForest *forest, const Loop *loop)
{
    Function *fn = duplicator->fn;
    assert(is_exit_test(fn, forest, loop, loop->header));
    BlockArray successors = successors_of(fn, loop->header);
    Block body = successors.at[!loop_contains(forest, loop, successors.at[0])];
    if (body == loop->header || predecessors_of(fn, body).count != 1 || !loop_contains(forest, loop, body) ||
        loop->first_child)
        return;
    Builder b = builder_before(fn, first_non_phi(fn, body));
    b.is_verbatim = true;
    Value first_new = fn->value_count;
    for_each_value (fn, loop->header, value) {
        if (is_address_step(fn, value))
            clone_value(&duplicator->cloner, &b, value);
    }
    for (uint32_t i = 1; fn->value_count != first_new && i < loop->blocks.count; i++) {
        for (Value user = first_non_phi(fn, loop->blocks.at[i]); user; user = next_value(fn, user)) {
            for (uint32_t j = 0; j < operand_count(fn, user); j++)
                set_operand(fn, user, j, value_image(&duplicator->cloner, operand(fn, user, j)));
        }
    }
    forget_images(&duplicator->cloner, (BlockArray){loop->blocks.at, 1, 1});
}

Change rotate_loops(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Duplicator duplicator = duplicator_make(fn, &opt->scratch);
    EdgeArray entries = {0};
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        if (should_rotate(opt, loop)) {
            lift_invariants(fn, forest, loop);
            repeat_addresses_in_body(&duplicator, forest, loop);
            array_push(&opt->scratch, &entries, (Edge){loop_preheader(fn, forest, loop), loop->header});
        }
    }
    if (!entries.count)
        return UNCHANGED;
    for (uint32_t i = 0; i < entries.count; i++)
        duplicate_block(&duplicator, entries.at[i].to, (BlockArray){&entries.at[i].from, 1, 1}, NO_BLOCK);
    repair_ssa(&duplicator);
    return CHANGED_FLOW;
}
