/* Unmasked copies of the code behind a bounds test, for the steps whose lanes all pass it. That is nearly all of them.
 *
 *     if (i < n) body;           =>   if (all(i < n)) body; else if (i < n) body;
 *     do body; while (i < n);    =>   do body; while (all(i < n));  while (i < n) body;
 *
 * Needs:  the iteration, with its mask plan, which is stale afterwards.
 * Method: takes the tests that all lanes reach, and that compare a value which counts along the lanes with one that
 *         does not. What is copied is all that the taken side dominates, or the loop.
 * Cost:   linear; the function grows to twice its size at most. */
#include "parallel/blocks/blocks.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"
#include "parallel/lanes/lane_loop.h"

enum { DEEPEST_TEST = 4, LARGEST_COPY = 4000 };

typedef struct Copy {
    Block test;
    Block taken;       /* its successor that full steps go to */
    BlockArray blocks; /* from that one on */
} Copy;

static bool is_bounds_test(const LaneLoop *loop, Value condition, uint32_t depth)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    Opcode op = op_of(fn, condition);
    if (is_uniform(divergence, condition))
        return true;
    if (op == OP_ICMP)
        return !is_equality(predicate_of(fn, condition)) && !is_varying(divergence, left_of(fn, condition)) &&
               !is_varying(divergence, right_of(fn, condition));
    if (!depth || !(opcode_has(op, TRAIT_BITWISE) || op == OP_SELECT))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, condition); i++) {
        if (!is_bounds_test(loop, operand(fn, condition, i), depth - 1))
            return false;
    }
    return true;
}

/* 0 if masks cost it nothing worth the copy, or if it is too large. */
static uint32_t size_worth_copying(const Function *fn, BlockArray blocks)
{
    uint32_t size = 0;
    bool has_access = false;
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (fn, blocks.at[i], value) {
            size++;
            has_access |= opcode_has(op_of(fn, value), TRAIT_ACCESS);
        }
    }
    return has_access && size <= LARGEST_COPY ? size : 0;
}

static BlockArray dominated_blocks(const LaneLoop *loop, Block top)
{
    const Divergence *divergence = &loop->plan.divergence;
    BlockArray blocks = {0};
    for (PlanStep step = divergence->step_of[top]; step <= divergence->steps[divergence->step_of[top]].last_dominated;
         step++) {
        if (divergence->steps[step].block)
            array_push(loop->arena, &blocks, divergence->steps[step].block);
    }
    return blocks;
}

static Copy plan_for_branch(const LaneLoop *loop, Block test)
{
    const Function *fn = loop->iteration;
    const LoopForest *forest = &loop->analysis.forest;
    Copy best = {0};
    uint32_t largest = 0;
    for (uint32_t i = 0; i < 2; i++) {
        Block taken = successors_of(fn, test).at[i];
        if (predecessors_of(fn, taken).count != 1 || loop_of(forest, taken) != loop_of(forest, test))
            continue;
        BlockArray blocks = dominated_blocks(loop, taken);
        uint32_t size = size_worth_copying(fn, blocks);
        if (size > largest)
            best = (Copy){test, taken, blocks};
        largest = max_u32(largest, size);
    }
    return best;
}

/* The loop's lanes may part only at its latch. */
static Copy plan_for_loop(const LaneLoop *loop, Block latch)
{
    const Function *fn = loop->iteration;
    const LoopForest *forest = &loop->analysis.forest;
    const Loop *natural = loop_of(forest, latch);
    if (!natural || loop_latch(fn, forest, natural) != latch || loop_exits(fn, forest, natural, loop->arena).count != 1)
        return (Copy){0};
    bool starts_full = !is_masked(loop, terminator_of(fn, loop_preheader(fn, forest, natural)));
    return starts_full && size_worth_copying(fn, natural->blocks) ? (Copy){latch, natural->header, natural->blocks}
                                                                  : (Copy){0};
}

/* Puts a test for all lanes in front of the block's branch, and gives the block that now holds that branch. */
static Block branch_if_all(Function *fn, Block test, bool wants_true, Block target)
{
    Value branch = terminator_of(fn, test), condition = left_of(fn, branch);
    Builder b = builder_before(fn, branch);
    Value strays =
        build_intrinsic(&b, INTRINSIC_BALLOT, TYPE_I64,
                        VALUES(const_int(fn, TYPE_I64, -1), wants_true ? build_not(&b, condition) : condition));
    Value is_full = build_compare_const(&b, ICMP_EQ, strays, 0);
    Block partial = split_block(fn, branch);
    builder_move_to_end(&b, test);
    build_branch(&b, is_full, target, partial);
    return partial;
}

static void copy_branch(Cloner *cloner, const Copy *copy)
{
    Function *fn = cloner->into;
    for_each_phi (fn, copy->taken, phi)
        set_value_image(cloner, phi, operand(fn, phi, 0));
    branch_if_all(fn, copy->test, successors_of(fn, copy->test).at[0] == copy->taken,
                  clone_region(cloner, copy->blocks));
}

/* The copy goes in front. Its own latch leads on to the original, or out. */
static void copy_loop(Cloner *cloner, const Copy *copy, Block preheader, Map *tested)
{
    Function *fn = cloner->into;
    Block header = copy->taken, top = add_block(fn);
    ValueArray phis = {0}, next = {0};
    for_each_phi (fn, header, phi) {
        array_push(cloner->arena, &phis, add_phi(fn, top, type_of(fn, phi)));
        array_push(cloner->arena, &next, phi_input(fn, phi, copy->test));
        append_operand(fn, array_last(&phis), phi_input(fn, phi, preheader));
        set_value_image(cloner, phi, array_last(&phis));
    }
    Block body = clone_region(cloner, copy->blocks), latch = block_image(cloner, copy->test);
    redirect_edge(fn, preheader, header, top);
    Builder b = builder_at_end(fn, top);
    build_jump(&b, body);
    if (!latch || op_of(fn, terminator_of(fn, latch)) != OP_BRANCH)
        return;
    map_slot(cloner->arena, tested, terminator_of(fn, latch))->number = true;
    branch_if_all(fn, latch, successors_of(fn, latch).at[0] == header, top);
    for (uint32_t i = 0; i < phis.count; i++)
        append_operand(fn, phis.at[i], value_image(cloner, next.at[i]));
}

bool copy_for_full_steps(const LaneLoop *loop, Map *tested)
{
    Function *fn = loop->iteration;
    const LoopForest *forest = &loop->analysis.forest;
    Array(Copy) copies = {0};
    for_each_block (fn, block) {
        Value branch = terminator_of(fn, block);
        if (!ends_in_divergent_branch(fn, &loop->plan.divergence, block) || map_get(tested, branch).number ||
            !is_bounds_test(loop, left_of(fn, branch), DEEPEST_TEST))
            continue;
        Copy copy = is_masked(loop, branch) ? plan_for_loop(loop, block) : plan_for_branch(loop, block);
        if (copy.test)
            array_push(loop->arena, &copies, copy);
    }
    Cloner cloner = cloner_make(fn, fn, loop->arena);
    for (const Copy *copy = copies.at; copy < copies.at + copies.count; copy++) {
        map_slot(loop->arena, tested, terminator_of(fn, copy->test))->number = true;
        if (is_loop_header(forest, copy->taken))
            copy_loop(&cloner, copy, loop_preheader(fn, forest, loop_of(forest, copy->taken)), tested);
        else
            copy_branch(&cloner, copy);
        forget_images(&cloner, copy->blocks);
    }
    return copies.count;
}
