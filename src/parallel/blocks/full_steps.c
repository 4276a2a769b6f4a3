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
    Value condition;
    bool is_taken_if_true;
} Copy;

typedef struct Copier {
    const LaneLoop *loop;
    const Step *step;
    Map *tested;
    Cloner *cloner;
} Copier;

/* ---- Choosing ---- */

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
            best = (Copy){test, taken, .blocks = blocks};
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
    return starts_full && size_worth_copying(fn, natural->blocks)
               ? (Copy){latch, natural->header, .blocks = natural->blocks}
               : (Copy){0};
}

/* ---- Testing all lanes at once ---- */

/* Of a value that is uniform or strided. What is left when the lane's part is taken out counts as uniform. */
static Value build_in_lane(const Copier *c, Builder *b, Value value, uint32_t lane)
{
    int64_t stride = shape_of(&c->loop->plan.divergence, value).stride;
    Value image = value_image(c->cloner, value);
    if (!stride)
        return image;
    Value own = build_resize(b, type_of(b->fn, value), c->step->lane, false);
    Value first = build_binary(b, OP_SUB, image, build_binary_const(b, OP_MUL, own, stride));
    return build_binary_const(b, OP_ADD, first, stride * lane);
}

/* Then it holds in all lanes if it does in the first and the last. */
static bool is_monotonic(const Copier *c, Value compare)
{
    const Function *fn = c->loop->iteration;
    const Divergence *divergence = &c->loop->plan.divergence;
    uint8_t needed = predicate_is_signed(predicate_of(fn, compare)) ? FLAG_NSW : FLAG_NUW;
    return is_integer(type_of(fn, left_of(fn, compare))) && shape_of(divergence, left_of(fn, compare)).no_wrap &
                                                                shape_of(divergence, right_of(fn, compare)).no_wrap &
                                                                needed;
}

static Value compare_in_lane(const Copier *c, Builder *b, Value compare, bool wanted, uint32_t lane)
{
    Predicate predicate = predicate_of(b->fn, compare);
    Value x = build_in_lane(c, b, left_of(b->fn, compare), lane);
    Value y = build_in_lane(c, b, right_of(b->fn, compare), lane);
    return build_compare(b, wanted ? predicate : predicate_negated(predicate), x, y);
}

/* A uniform value that is true only if the image of the bounds test is `wanted` in all lanes. */
static Value build_all(const Copier *c, Builder *b, Value condition, bool wanted)
{
    Function *fn = b->fn;
    Opcode op = op_of(fn, condition);
    Value image = value_image(c->cloner, condition);
    if (is_uniform(&c->loop->plan.divergence, condition))
        return wanted ? image : build_not(b, image);
    if (match_not(fn, condition))
        return build_all(c, b, match_not(fn, condition), !wanted);
    if (op == OP_AND || op == OP_OR) {
        Value x = build_all(c, b, left_of(fn, condition), wanted), y = build_all(c, b, right_of(fn, condition), wanted);
        return build_binary(b, (op == OP_AND) == wanted ? OP_AND : OP_OR, x, y);
    }
    if (op == OP_ICMP && is_monotonic(c, condition)) {
        Value first = compare_in_lane(c, b, condition, wanted, 0);
        return build_binary(b, OP_AND, first, compare_in_lane(c, b, condition, wanted, c->step->width - 1));
    }
    Value strays = build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64,
                                   VALUES(const_int(fn, TYPE_I64, -1), wanted ? build_not(b, image) : image));
    return build_compare_const(b, ICMP_EQ, strays, 0);
}

/* Puts a test for all lanes in front of the branch that ends `block`, which is the copy's test or its image. */
static void branch_if_all(const Copier *c, const Copy *copy, Block block, Block target)
{
    Function *fn = c->loop->iteration;
    Value branch = terminator_of(fn, block);
    map_slot(c->loop->arena, c->tested, branch)->number = true;
    Builder b = builder_before(fn, branch);
    b.is_verbatim = true;
    Value is_full = build_all(c, &b, copy->condition, copy->is_taken_if_true);
    Block partial = split_block(fn, branch);
    builder_move_to_end(&b, block);
    build_branch(&b, is_full, target, partial);
}

/* ---- Copying ---- */

static void copy_branch(const Copier *c, const Copy *copy)
{
    Cloner *cloner = c->cloner;
    Function *fn = cloner->into;
    for_each_phi (fn, copy->taken, phi)
        set_value_image(cloner, phi, operand(fn, phi, 0));
    branch_if_all(c, copy, copy->test, clone_region(cloner, copy->blocks));
}

/* The copy goes in front. Its own latch leads on to the original, or out. */
static void copy_loop(const Copier *c, const Copy *copy, Block preheader)
{
    Cloner *cloner = c->cloner;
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
    branch_if_all(c, copy, latch, top);
    for (uint32_t i = 0; i < phis.count; i++)
        append_operand(fn, phis.at[i], value_image(cloner, next.at[i]));
}

bool copy_for_full_steps(const LaneLoop *loop, const Step *step, Map *tested)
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
        copy.condition = left_of(fn, branch);
        copy.is_taken_if_true = successors_of(fn, block).at[0] == copy.taken;
        if (copy.test)
            array_push(loop->arena, &copies, copy);
    }
    Cloner cloner = cloner_make(fn, fn, loop->arena);
    Copier c = {loop, step, tested, &cloner};
    for (const Copy *copy = copies.at; copy < copies.at + copies.count; copy++) {
        map_slot(loop->arena, tested, terminator_of(fn, copy->test))->number = true;
        if (is_loop_header(forest, copy->taken))
            copy_loop(&c, copy, loop_preheader(fn, forest, loop_of(forest, copy->taken)));
        else
            copy_branch(&c, copy);
        forget_images(&cloner, copy->blocks);
    }
    return copies.count;
}
