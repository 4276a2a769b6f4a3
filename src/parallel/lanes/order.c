/* Putting the instructions of an iteration in an order that suits lanes, which run each for all iterations at once.
 *
 *     a[i] = x;  y = a[i + 1];   =>   y = a[i + 1];  a[i] = x;
 *
 * Needs:  the iteration, with its mask plan, which stays valid.
 * Method: a depth-first sort of each block, which moves an instruction up only if an earlier one needs it. Of two
 *         accesses to one place, the earlier iteration's goes first. The feed of a carried value goes before that
 *         value's users, and stops go before all that they do not need.
 * Cost:   quadratic in the accesses of a block, which have a limit. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "opt/pass.h"

typedef enum { UNPLACED, PLACING, PLACED } Progress;

typedef struct Sorter {
    const LaneLoop *loop;
    Function *fn;
    Value *ready_after; /* by carried value: the instruction that its lanes wait for, if any */
    uint8_t *progress;  /* by value */
    Block block;
    ValueArray accesses, sorted; /* of the block; the first include all that have effects */
    bool turns_accesses;
} Sorter;

/* ---- Feeds ---- */

/* Whether all the lanes of a step run the block together, once. */
static bool is_on_main_path(const LaneLoop *loop, Block block)
{
    const Function *fn = loop->iteration;
    return !loop_of(&loop->analysis.forest, block) &&
           dominates(&loop->analysis.dominators, block, block_of(fn, iteration_return(fn)));
}

/* A feed may itself be a carried value that has one. */
static bool find_first_feed(Sorter *s, uint32_t position)
{
    const LaneLoop *loop = s->loop;
    Value feed = feed_of(loop, &loop->carried.at[position]);
    for (uint32_t links = 0; feed && carried_as(loop, feed); links++) {
        const Carried *carried = carried_as(loop, feed);
        if (links == loop->carried.count || (carried->kind != CARRY_INDUCTION && !feed_of(loop, carried)))
            return false;
        feed = feed_of(loop, carried);
    }
    if (!feed || is_floating(s->fn, feed))
        return true;
    s->ready_after[position] = feed;
    return is_on_main_path(loop, block_of(s->fn, feed));
}

/* ---- Pairs of accesses ---- */

typedef enum { ORDER_FREE, ORDER_KEPT, ORDER_TURNED } PairOrder;

static PairOrder order_by_distance(const Sorter *s, Value first, Value second, int64_t distance)
{
    int64_t stride = shape_of(&s->loop->plan.divergence, operand(s->fn, first, 0)).stride;
    int64_t first_size = type_size(accessed_type(s->fn, first)), second_size = type_size(accessed_type(s->fn, second));
    bool meet_at_once = distance < first_size && -distance < second_size;
    if (meet_at_once || nearest_conflict(-distance, stride, second_size, first_size))
        return ORDER_KEPT;
    int64_t apart = nearest_conflict(distance, stride, first_size, second_size);
    return s->turns_accesses && apart && apart < MOST_LANES ? ORDER_TURNED : ORDER_FREE;
}

/* A pair whose addresses are compared before the loop is free, since that test can vouch for either order. */
static PairOrder order_of_pair(const Sorter *s, Value first, Value second)
{
    const LaneLoop *loop = s->loop;
    const Function *fn = s->fn;
    if (!is_load_or_store(fn, first) || !is_load_or_store(fn, second))
        return ORDER_KEPT;
    if ((op_of(fn, first) == OP_LOAD && op_of(fn, second) == OP_LOAD) || never_meet(loop, first, second))
        return ORDER_FREE;
    Value from = operand(fn, first, 0), to = operand(fn, second, 0);
    if (from == to || loop->analysis.forest.loops.count || loop->has_private_slots)
        return ORDER_KEPT;
    int64_t distance;
    if (shape_of(&loop->plan.divergence, from).stride && constant_distance(fn, from, to, &distance) &&
        fits_signed(distance, 48))
        return order_by_distance(s, first, second, distance);
    return has_known_bounds(loop, first) && has_known_bounds(loop, second) ? ORDER_FREE : ORDER_KEPT;
}

static bool must_precede(const Sorter *s, Value one, Value other)
{
    if (s->loop->ranks[one] < s->loop->ranks[other])
        return order_of_pair(s, one, other) == ORDER_KEPT;
    return one != other && order_of_pair(s, other, one) == ORDER_TURNED;
}

/* ---- The sort ---- */

static bool is_ordered(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_LOAD || has_effects(fn, value);
}

static bool place(Sorter *s, Value value);

static bool place_operands(Sorter *s, Value user)
{
    bool is_phi = op_of(s->fn, user) == OP_PHI;
    for (uint32_t i = 0; i < operand_count(s->fn, user); i++) {
        Value needed = operand(s->fn, user, i);
        Value feed = carried_as(s->loop, needed) ? s->ready_after[inst_of(s->fn, needed)->detail] : NO_VALUE;
        Block fed_in = block_of(s->fn, feed);
        if (feed && (!dominates(&s->loop->analysis.dominators, fed_in, s->block) || (is_phi && fed_in == s->block)))
            return false;
        if (!is_phi && !place(s, feed ? feed : needed))
            return false;
    }
    return true;
}

/* False if the value would have to come before itself. */
static bool place(Sorter *s, Value value)
{
    if (block_of(s->fn, value) != s->block || op_of(s->fn, value) == OP_PHI || s->progress[value] == PLACED)
        return true;
    if (s->progress[value] == PLACING)
        return false;
    s->progress[value] = PLACING;
    if (!place_operands(s, value))
        return false;
    for (uint32_t i = 0; is_ordered(s->fn, value) && i < s->accesses.count; i++) {
        Value other = s->accesses.at[i];
        if (s->progress[other] != PLACED && must_precede(s, other, value) && !place(s, other))
            return false;
    }
    s->progress[value] = PLACED;
    array_push(s->loop->arena, &s->sorted, value);
    return true;
}

static bool sort_block(Sorter *s)
{
    const LaneLoop *loop = s->loop;
    Function *fn = s->fn;
    Value end = terminator_of(fn, s->block);
    s->accesses.count = s->sorted.count = 0;
    for_each_value (fn, s->block, value) {
        s->progress[value] = UNPLACED;
        if (value != end && is_ordered(fn, value))
            array_push(loop->arena, &s->accesses, value);
    }
    s->turns_accesses &= s->accesses.count <= MOST_PROVEN_ACCESSES;
    for (uint32_t i = 0; i < loop->stops.count; i++) {
        if (!place(s, iteration_result(loop, loop->stops.at[i])))
            return false;
    }
    for_each_value (fn, s->block, value) {
        bool stays = value == end || op_of(fn, value) == OP_PHI;
        if (!(stays ? place_operands(s, value) : place(s, value)))
            return false;
    }
    for (uint32_t i = 0; i < s->sorted.count; i++)
        move_value(fn, s->sorted.at[i], end);
    return true;
}

/* ---- Stops ---- */

/* Lane 0 makes the load if the scalar loop would. The others must be able to keep to the page that it touches. */
static bool can_load_early(const LaneLoop *loop, Value load)
{
    const Function *fn = loop->iteration;
    Value address = operand(fn, load, 0);
    LaneShape shape = shape_of(&loop->plan.divergence, address);
    bool is_close =
        shape.kind != SHAPE_VARYING && shape.stride <= LONGEST_EARLY_STRIDE && shape.stride >= -LONGEST_EARLY_STRIDE;
    return is_close && is_on_main_path(loop, block_of(fn, load)) && is_known_in_advance(fn, address);
}

/* Of what runs before the lanes know whether an iteration leaves the loop. */
static bool check_early_value(LaneLoop *loop, Value value, Value exit_test)
{
    const Function *fn = loop->iteration;
    Opcode op = op_of(fn, value);
    if (op == OP_PHI || opcode_has(op, TRAIT_TERMINATOR) || is_speculatable(fn, value))
        return true;
    return op == OP_LOAD && loop->ranks[value] < loop->ranks[exit_test] && can_load_early(loop, value);
}

static bool check_stop(LaneLoop *loop, Value stop, bool is_exit)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    if (is_floating(fn, stop) || loop->analysis.forest.loops.count || !is_on_main_path(loop, block_of(fn, stop)))
        return false;
    ValueArray loads = {0};
    for (PlanStep step = FIRST_STEP; step <= divergence->step_of[block_of(fn, stop)]; step++) {
        Block block = divergence->steps[step].block;
        for (Value value = first_value(fn, block); value && value != stop; value = next_value(fn, value)) {
            if (value != terminator_of(fn, block) && has_effects(fn, value))
                return false;
            if (is_exit && !check_early_value(loop, value, stop))
                return false;
            if (is_exit && op_of(fn, value) == OP_LOAD)
                array_push(loop->arena, &loads, value);
        }
    }
    if (loads.count > loop->early_loads.count)
        loop->early_loads = loads;
    return !is_exit || check_early_value(loop, stop, stop);
}

static bool check_stops(LaneLoop *loop)
{
    for (uint32_t i = 0; i < loop->stops.count; i++) {
        bool is_exit = i < loop->early_exits.count;
        if (!check_stop(loop, iteration_result(loop, loop->stops.at[i]), is_exit))
            return refuse(loop, is_exit ? "it can be left early, by a test that lanes cannot safely make in advance"
                                        : "it stores before its search is known to be free of NaN");
    }
    return true;
}

bool order_iteration(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    loop->ranks = arena_zeroed(loop->arena, uint32_t, fn->value_count);
    if (loop->permission != LANES_IF_PROVEN)
        return true;
    uint32_t rank = 0;
    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        for_each_value (fn, divergence->steps[step].block, value)
            loop->ranks[value] = ++rank;
    }
    Sorter s = {.loop = loop,
                .fn = fn,
                .ready_after = arena_zeroed(loop->arena, Value, loop->carried.count),
                .progress = arena_zeroed(loop->arena, uint8_t, fn->value_count)};
    bool is_sorted = true;
    for (uint32_t i = 0; i < loop->carried.count; i++)
        is_sorted &= find_first_feed(&s, i);
    for (s.block = ENTRY_BLOCK; s.block && is_sorted; s.block = next_block(fn, s.block)) {
        /* If accesses depend on each other in a circle, a few lanes may still fit in between. */
        s.turns_accesses = true;
        is_sorted = sort_block(&s);
        s.turns_accesses = false;
        is_sorted = is_sorted || sort_block(&s);
    }
    return is_sorted ? check_stops(loop) : refuse(loop, "an iteration uses a value from the one before");
}
