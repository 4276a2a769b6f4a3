/* Widening control flow: following the mask plan, with masks for divergent branches and blends for their phis.
 *
 * Method: the steps are built in order. Along each linear edge goes a list of arrivals: for each block that lanes are
 *         waiting at, their mask and the values that they bring for its phis. Where linear edges meet, and at the
 *         header of a loop that adds to them, arrivals get phis of their own; so the result is in SSA form at once.
 * Cost:   linear, times the length of those lists. */
#include "parallel/lanes/widen/widen.h"

#include "ir/cfg.h"

#include <assert.h>

/* A test for no lanes is worth making if it skips this much work, in the units of lanes/cost.c. */
static const float worthwhile_skip = 24;

typedef struct Arrival {
    Block block;
    bool has_lanes; /* for certain */
    Value *values;  /* the mask, then one for each phi; never changed once made */
} Arrival;

typedef Array(Arrival) Arrivals;

typedef struct LinearEdge {
    Block from; /* in the wide function, with no terminator yet */
    Arrivals arrivals;
} LinearEdge;

typedef struct OpenLoop {
    Block header;     /* in the wide function */
    Arrivals carried; /* its phis */
} OpenLoop;

typedef struct Walker {
    Widener *w;
    Array(LinearEdge) *incoming; /* by step */
    OpenLoop *loops;             /* by Loop.index */
    Value *masks;                /* by block */
    bool *has_lanes;             /* by block */
    Value *results;
} Walker;

/* ---- Arrivals ---- */

static uint32_t arrival_size(const Widener *w, Block block)
{
    uint32_t size = 1;
    for_each_phi (w->from, block, phi)
        size++;
    return size;
}

static Arrival *find_arrival(Arrivals arrivals, Block block)
{
    for (uint32_t i = 0; i < arrivals.count; i++) {
        if (arrivals.at[i].block == block)
            return &arrivals.at[i];
    }
    return NULL;
}

static Arrival arrival_or_empty(Widener *w, Arrivals arrivals, Block block)
{
    if (find_arrival(arrivals, block))
        return *find_arrival(arrivals, block);
    Arrival empty = {block, false, arena_zeroed(w->arena, Value, arrival_size(w, block))};
    Value *value = empty.values;
    *value++ = const_bits(w->into, wide_type(w, TYPE_I1), 0);
    for_each_phi (w->from, block, phi) {
        Type type = type_of(w->from, phi);
        *value++ = const_undef(w->into, is_varying(w->divergence, phi) ? wide_type(w, type) : type);
    }
    return empty;
}

static Arrivals without_arrival(Widener *w, Arrivals arrivals, Block block)
{
    Arrivals rest = {0};
    for (uint32_t i = 0; i < arrivals.count; i++) {
        if (arrivals.at[i].block != block)
            array_push(w->arena, &rest, arrivals.at[i]);
    }
    return rest;
}

static Arrivals with_arrival(Widener *w, Arrivals arrivals, Arrival added)
{
    Arrivals all = without_arrival(w, arrivals, added.block);
    array_push(w->arena, &all, added);
    return all;
}

static Arrivals take_edge(Widener *w, Arrivals arrivals, Block from, Block to, Value mask, bool has_lanes)
{
    const Arrival *earlier =
        w->divergence->steps[w->divergence->step_of[to]].is_join ? find_arrival(arrivals, to) : NULL;
    Arrival now = {to, has_lanes || (earlier && earlier->has_lanes),
                   arena_zeroed(w->arena, Value, arrival_size(w, to))};
    now.values[0] = earlier ? build_binary(&w->b, OP_OR, earlier->values[0], mask) : mask;
    uint32_t i = 1;
    for_each_phi (w->from, to, phi) {
        Value input = phi_input(w->from, phi, from);
        now.values[i] = is_varying(w->divergence, phi) ? vector_of(w, input) : scalar_of(w, input);
        if (earlier)
            now.values[i] = blend(w, mask, now.values[i], earlier->values[i]);
        i++;
    }
    return with_arrival(w, arrivals, now);
}

/* ---- Linear edges ---- */

/* Ends the builder's block with an edge to a step. */
static void go_to(Walker *walker, PlanStep from, PlanStep to, Arrivals arrivals)
{
    Widener *w = walker->w;
    if (to > from) {
        array_push(w->arena, &walker->incoming[to], (LinearEdge){w->b.block, arrivals});
        return;
    }
    const OpenLoop *loop = &walker->loops[w->divergence->steps[to].loop->index];
    build_jump(&w->b, loop->header);
    for (uint32_t a = 0; a < loop->carried.count; a++) {
        Arrival phis = loop->carried.at[a], next = arrival_or_empty(w, arrivals, phis.block);
        for (uint32_t i = arrival_size(w, phis.block); i--;)
            append_operand(w->into, phis.values[i], next.values[i]);
    }
}

typedef struct Fork {
    Block if_true, if_false;
} Fork;

/* Branches to two new blocks, and leaves the builder in the first. */
static Fork fork_on(Widener *w, Value condition, uint8_t flags)
{
    Fork fork = {add_block(w->into), add_block(w->into)};
    Value branch = build_branch(&w->b, condition, fork.if_true, fork.if_false);
    inst_of(w->into, branch)->flags = flags;
    builder_move_to_end(&w->b, fork.if_true);
    return fork;
}

static Arrival merge_arrival(Widener *w, const LinearEdge *edges, uint32_t count, Block block)
{
    Arrival *each = arena_uninitialized(w->arena, Arrival, count);
    uint32_t size = arrival_size(w, block);
    Arrival merged = {block, true, arena_zeroed(w->arena, Value, size)};
    for (uint32_t e = 0; e < count; e++) {
        each[e] = arrival_or_empty(w, edges[e].arrivals, block);
        merged.has_lanes &= each[e].has_lanes;
    }
    for (uint32_t i = 0; i < size; i++) {
        bool differs = false;
        for (uint32_t e = 1; e < count; e++)
            differs |= each[e].values[i] != each[0].values[i];
        merged.values[i] =
            differs ? add_phi(w->into, w->b.block, type_of(w->into, each[0].values[i])) : each[0].values[i];
        for (uint32_t e = 0; differs && e < count; e++)
            append_operand(w->into, merged.values[i], each[e].values[i]);
    }
    return merged;
}

/* Moves the builder to where the edges meet. */
static Arrivals merge_edges(Widener *w, const LinearEdge *edges, uint32_t count)
{
    if (count == 1) {
        if (w->b.block != edges[0].from)
            builder_move_to_end(&w->b, edges[0].from);
        return edges[0].arrivals;
    }
    Block meeting = add_block(w->into);
    for (uint32_t e = 0; e < count; e++) {
        builder_move_to_end(&w->b, edges[e].from);
        build_jump(&w->b, meeting);
    }
    builder_move_to_end(&w->b, meeting);
    Arrivals merged = {0};
    for (uint32_t e = 0; e < count; e++) {
        for (uint32_t a = 0; a < edges[e].arrivals.count; a++) {
            if (!find_arrival(merged, edges[e].arrivals.at[a].block)) {
                Arrival arrival = merge_arrival(w, edges, count, edges[e].arrivals.at[a].block);
                array_push(w->arena, &merged, arrival);
            }
        }
    }
    return merged;
}

/* ---- Loops ---- */

static Arrivals carry_arrival(Widener *w, OpenLoop *loop, Arrivals arrivals, Block block)
{
    Arrival initial = arrival_or_empty(w, arrivals, block);
    uint32_t size = arrival_size(w, block);
    Arrival phis = {block, initial.has_lanes, arena_zeroed(w->arena, Value, size)};
    for (uint32_t i = 0; i < size; i++) {
        phis.values[i] = add_phi(w->into, loop->header, type_of(w->into, initial.values[i]));
        append_operand(w->into, phis.values[i], initial.values[i]);
    }
    array_push(w->arena, &loop->carried, phis);
    return with_arrival(w, arrivals, phis);
}

static Arrivals open_loop(Walker *walker, const Loop *natural, Arrivals arrivals)
{
    Widener *w = walker->w;
    OpenLoop *loop = &walker->loops[natural->index];
    const LoopDivergence *facts = &w->divergence->loops[natural->index];
    loop->header = add_block(w->into);
    build_jump(&w->b, loop->header);
    builder_move_to_end(&w->b, loop->header);
    arrivals = carry_arrival(w, loop, arrivals, natural->header);
    for (uint32_t i = 0; facts->is_divergent && i < facts->exits.count; i++)
        arrivals = carry_arrival(w, loop, arrivals, facts->exits.at[i]);
    return arrivals;
}

static void widen_loop_end(Walker *walker, PlanStep step, Arrivals arrivals)
{
    Widener *w = walker->w;
    const StepInfo *info = &w->divergence->steps[step];
    Fork fork = fork_on(w, any_lane(w, arrival_or_empty(w, arrivals, info->loop->header).values[0]), 0);
    go_to(walker, step, info->next[0], arrivals);
    builder_move_to_end(&w->b, fork.if_false);
    go_to(walker, step, info->next[1], without_arrival(w, arrivals, info->loop->header));
}

/* ---- Blocks ---- */

/* Whether the block does something once for all its lanes that must not be done for none. */
static bool needs_a_lane(const Widener *w, Block block)
{
    for_each_value (w->from, block, value) {
        Opcode op = op_of(w->from, value);
        if (op == OP_JUMP)
            return is_loop_header(&w->loop->analysis.forest, successors_of(w->from, block).at[0]);
        if (IS_AMONG(op, OP_STORE, OP_ATOMIC_RMW) && is_uniform(w->divergence, operand(w->from, value, 0)))
            return true;
        if (op == OP_INTRINSIC && may_write_memory(w->from, value) &&
            inst_of(w->from, value)->detail != INTRINSIC_SYNC_LANES)
            return true;
        bool may_fail = op == OP_CALL || opcode_has(op, TRAIT_ACCESS) ||
                        (opcode_has(op, TRAIT_MAY_TRAP) && !is_const(w->from, operand(w->from, value, 1)));
        if (may_fail && is_uniform(w->divergence, value))
            return true;
    }
    return false;
}

static bool is_worth_skipping(const Widener *w, PlanStep step, PlanStep skip_to)
{
    const float *costs = w->loop->step_costs;
    float skipped =
        (costs[w->divergence->steps[step].last_dominated + 1] - costs[step]) * (float)register_lanes(w->loop, CPU_AVX2);
    /* The rest of a loop's body is empty only once, in the last iteration. */
    return skipped >= (w->divergence->steps[skip_to].block ? worthwhile_skip : 4 * worthwhile_skip) *
                          (float)register_lanes(w->loop, w->level) / (float)w->width;
}

static void widen_terminator(Walker *walker, PlanStep step, Arrivals arrivals)
{
    Widener *w = walker->w;
    const StepInfo *info = &w->divergence->steps[step];
    Block block = info->block;
    Value end = terminator_of(w->from, block), mask = w->mask;
    const Block *successors = successors_of(w->from, block).at;
    bool has_lanes = walker->has_lanes[block];
    w->b.loc = loc_of(w->from, end);

    if (op_of(w->from, end) == OP_RETURN) {
        for (uint32_t i = 0; i < operand_count(w->from, end); i++)
            walker->results[i] = vector_of(w, operand(w->from, end, i));
    } else if (op_of(w->from, end) == OP_JUMP) {
        go_to(walker, step, info->next[0], take_edge(w, arrivals, block, successors[0], mask, has_lanes));
    } else if (ends_in_divergent_branch(w->from, w->divergence, block)) {
        Value condition = vector_of(w, operand(w->from, end, 0));
        for (uint32_t i = 0; i < 2; i++) {
            Value taken = build_binary(&w->b, OP_AND, mask, i ? build_not(&w->b, condition) : condition);
            arrivals = take_edge(w, arrivals, block, successors[i], taken, false);
        }
        go_to(walker, step, info->next[0], arrivals);
    } else {
        Fork fork = fork_on(w, scalar_of(w, operand(w->from, end, 0)), inst_of(w->from, end)->flags);
        go_to(walker, step, info->next[0], take_edge(w, arrivals, block, successors[0], mask, has_lanes));
        builder_move_to_end(&w->b, fork.if_false);
        go_to(walker, step, info->next[1], take_edge(w, arrivals, block, successors[1], mask, has_lanes));
    }
}

static void widen_block(Walker *walker, PlanStep step, Arrivals arrivals)
{
    Widener *w = walker->w;
    const StepInfo *info = &w->divergence->steps[step];
    Block block = info->block;
    BlockPlan plan = w->loop->plan.blocks[block];
    if (info->loop && info->loop->header == block)
        arrivals = open_loop(walker, info->loop, arrivals);
    Arrival arrival = arrival_or_empty(w, arrivals, block);
    arrivals = without_arrival(w, arrivals, block);

    w->mask = walker->masks[block] = plan.same_lanes_as ? walker->masks[plan.same_lanes_as] : arrival.values[0];
    walker->has_lanes[block] = !plan.skip_to || arrival.has_lanes || walker->has_lanes[plan.same_lanes_as];
    bool is_rare = bitset_has(w->loop->rare_steps, step);
    if (!walker->has_lanes[block] && (is_rare || needs_a_lane(w, block) || is_worth_skipping(w, step, plan.skip_to))) {
        Fork fork = fork_on(w, any_lane(w, w->mask), is_rare ? FLAG_UNLIKELY : 0);
        builder_move_to_end(&w->b, fork.if_false);
        go_to(walker, step, plan.skip_to, arrivals);
        builder_move_to_end(&w->b, fork.if_true);
        walker->has_lanes[block] = true;
    }

    const Value *brought = arrival.values + 1;
    for_each_value (w->from, block, value) {
        if (op_of(w->from, value) == OP_PHI)
            w->images[value] = *brought++;
        else if (value != terminator_of(w->from, block))
            widen_instruction(w, value);
        use_new_image(w, value);
    }
    widen_terminator(walker, step, arrivals);
}

void widen_iteration(Widener *w, Value *results)
{
    const Divergence *divergence = w->divergence;
    Walker walker = {
        .w = w,
        .incoming = arena_allocate_zeroed(w->arena, divergence->step_count * sizeof *walker.incoming),
        .loops = arena_zeroed(w->arena, OpenLoop, w->loop->analysis.forest.loops.count),
        .masks = arena_zeroed(w->arena, Value, w->from->blocks.count),
        .has_lanes = arena_zeroed(w->arena, bool, w->from->blocks.count),
        .results = results,
    };
    go_to(&walker, NO_STEP, FIRST_STEP, with_arrival(w, (Arrivals){0}, (Arrival){ENTRY_BLOCK, true, &w->entry_mask}));
    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        if (!step_is_used(divergence, step))
            continue;
        assert(walker.incoming[step].count);
        Arrivals arrivals = merge_edges(w, walker.incoming[step].at, walker.incoming[step].count);
        if (divergence->steps[step].block)
            widen_block(&walker, step, arrivals);
        else
            widen_loop_end(&walker, step, arrivals);
    }
}
