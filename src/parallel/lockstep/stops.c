/* Finds the stops at which lockstep may leave a lane without those that it waits for.
 *
 * Method: divergence analysis, within one warp, tells where other lanes stand while a block runs. A shuffle or vote is
 *         in doubt if they can go on from there to one that may have its mask. A waiting loop is if they can go on to a
 *         write. Either search ends at a barrier, which those lanes could never pass.
 * Cost:   a search of the blocks for each stop that is under divergent control. */
#include "parallel/lockstep/stops.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"
#include "ir/intrinsics/match.h"
#include "ir/link.h"
#include "ir/match.h"
#include "opt/calls/summary.h"
#include "parallel/lockstep/mask_plan.h"
#include "parallel/lockstep/waits.h"

enum { DEEPEST_LOOK = 6 };

/* ---- Loops that wait for another thread ---- */

/* Whether the loop computes `value` from `origin`. */
static bool comes_from(const Function *fn, const LoopForest *forest, const Loop *loop, Value value, Value origin,
                       uint32_t depth)
{
    if (value == origin || !depth || is_loop_invariant(fn, forest, loop, value))
        return value == origin;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (comes_from(fn, forest, loop, operand(fn, value, i), origin, depth - 1))
            return true;
    }
    return false;
}

static void add_sleeps(const Function *fn, Block block, BitSet into)
{
    for_each_value (fn, block, value) {
        if (is_intrinsic(fn, value, INTRINSIC_SLEEP))
            bitset_add(into, value);
    }
}

/* The polls by whose results their loops are left. Callees that poll have been inlined. A loop that polls and starts
 * each trip with a sleep has said that it waits, so the sleep counts as one. */
static BitSet find_deciding_polls(const Function *fn, const LoopAnalysis *analysis, Arena *arena)
{
    BitSet deciding = bitset_make(arena, fn->value_count);
    PollArray polls = find_polls(fn, analysis, arena);
    for (const Poll *poll = polls.at; poll < polls.at + polls.count; poll++) {
        add_sleeps(fn, poll->loop->header, deciding);
        EdgeArray exits =
            reads_news(fn, poll->at) ? loop_exits(fn, &analysis->forest, poll->loop, arena) : (EdgeArray){0};
        for (uint32_t i = 0; i < exits.count; i++) {
            if (comes_from(fn, &analysis->forest, poll->loop, terminator_of(fn, exits.at[i].from), poll->at,
                           DEEPEST_LOOK))
                bitset_add(deciding, poll->at);
        }
    }
    return deciding;
}

static bool has_any(BitSet set)
{
    return bitset_next(set, 0) != UINT32_MAX;
}

/* Heddle's library is written for lockstep. */
static bool waits_for_lanes(const Function *fn)
{
    bool has_news = false;
    for (Value value = 1; value < fn->value_count && !fn->global->is_bundled; value++) {
        if (block_of(fn, value) && has_members(intrinsic_stop(fn, value)))
            return true;
        has_news |= block_of(fn, value) && reads_news(fn, value);
    }
    if (!has_news)
        return false;
    Arena scratch = scratch_arena(fn);
    LoopAnalysis analysis = {.dominators = compute_dominators(fn, &scratch)};
    analysis.forest = find_loops(fn, &analysis.dominators, &scratch);
    bool may_wait = analysis.forest.is_irreducible || has_any(find_deciding_polls(fn, &analysis, &scratch));
    arena_release(&scratch);
    return may_wait;
}

/* ---- The search ---- */

typedef struct Search {
    Function *fn;
    Arena *arena;
    LoopAnalysis analysis;
    Divergence divergence;
    BitSet polls;    /* by value */
    BitSet astray;   /* the blocks that lanes may run while others wait at a stop, or after they have missed it */
    BitSet awaited;  /* those of them whose writes a loop may wait for */
    BitSet involved; /* those that the span must hold */
} Search;

/* Where other lanes may stand while `block` runs. Those at the end of a loop are on their way out of it. */
static BlockArray places_of_others(const Search *search, Block block)
{
    const Divergence *divergence = &search->divergence;
    const StepInfo *info = &divergence->steps[divergence->step_of[block]];
    BlockArray places = {0};
    for (const StepList *waiting = info->waiting; waiting; waiting = waiting->rest) {
        if (divergence->steps[waiting->step].block)
            array_push(search->arena, &places, divergence->steps[waiting->step].block);
    }
    for (const Loop *loop = info->loop; loop; loop = loop->parent) {
        const LoopDivergence *state = &divergence->loops[loop->index];
        for (uint32_t i = 0; state->is_divergent && i < state->exits.count; i++)
            array_push(search->arena, &places, state->exits.at[i]);
    }
    return places;
}

/* A stop that is an intrinsic starts its block. */
static StopKind stop_of_block(const Function *fn, Block block)
{
    return intrinsic_stop(fn, first_non_phi(fn, block));
}

static BitSet reach_before_barrier(const Search *search, BlockArray starts)
{
    const Function *fn = search->fn;
    BitSet reached = bitset_make(search->arena, fn->blocks.count);
    BlockArray pending = {0};
    for (uint32_t i = 0; i < starts.count; i++)
        array_push(search->arena, &pending, starts.at[i]);
    while (pending.count) {
        Block block = array_pop(&pending);
        if (bitset_has(reached, block) || stop_of_block(fn, block) == STOP_BARRIER)
            continue;
        bitset_add(reached, block);
        for (uint32_t i = 0; i < successors_of(fn, block).count; i++)
            array_push(search->arena, &pending, successors_of(fn, block).at[i]);
    }
    return reached;
}

/* Whether some lanes that ran `above` may be waiting somewhere while others run `below`, which it dominates. */
static bool may_part_between(const Search *search, Block above, Block below)
{
    const Divergence *divergence = &search->divergence;
    const LoopForest *forest = &search->analysis.forest;
    PlanStep first = divergence->step_of[above], end = divergence->step_of[below];
    for (const Loop *loop = loop_of(forest, below); loop && !loop_contains(forest, loop, above); loop = loop->parent)
        end = divergence->loops[loop->index].end;

    BlockArray places = places_of_others(search, below);
    bool may_part = false, may_wait = false;
    for (PlanStep step = first; step < end; step++) {
        Block block = divergence->steps[step].block;
        may_part |= block && ends_in_divergent_branch(search->fn, divergence, block);
        for (uint32_t i = 0; block && i < places.count; i++)
            may_wait |= has_edge(search->fn, block, places.at[i]);
    }
    return may_part && may_wait;
}

static bool names_only_present_lanes(const Search *search, Value stop)
{
    const Function *fn = search->fn;
    Value active = active_lanes_behind(fn, operand(fn, stop, 0));
    return active && !may_part_between(search, block_of(fn, active), block_of(fn, stop));
}

static bool may_meet(const Search *search, Value stop, Value other)
{
    const Function *fn = search->fn;
    if (intrinsic_stop(fn, stop) != intrinsic_stop(fn, other) || names_only_present_lanes(search, other))
        return false;
    Value mask = mask_within_warp(fn, operand(fn, stop, 0)), other_mask = mask_within_warp(fn, operand(fn, other, 0));
    return mask == other_mask || !is_const(fn, mask) || !is_const(fn, other_mask);
}

static bool has_write(const Function *fn, Block block)
{
    for_each_value (fn, block, value) {
        if (IS_AMONG(op_of(fn, value), OP_STORE, OP_ATOMIC_RMW, OP_CMPXCHG, OP_CALL) && may_write_memory(fn, value))
            return true;
    }
    return false;
}

static void add_all(BitSet into, BitSet from)
{
    for_each_bit (from, i)
        bitset_add(into, i);
}

static void weigh_stop(Search *search, Value stop, bool is_polling)
{
    const Function *fn = search->fn;
    Block own = block_of(fn, stop);
    BlockArray places = places_of_others(search, own);
    if (!places.count)
        return;
    BitSet reached = reach_before_barrier(search, places);
    bool is_in_doubt = false;
    for_each_bit (reached, block)
        is_in_doubt =
            is_in_doubt || (is_polling ? has_write(fn, block) : may_meet(search, stop, first_non_phi(fn, block)));
    if (!is_in_doubt)
        return;
    add_all(reached, reach_before_barrier(search, successors_of(fn, own)));
    bitset_add(reached, own);
    add_all(search->astray, reached);
    if (is_polling)
        add_all(search->awaited, reached);
    bitset_add(search->involved, own);
}

static void weigh_stops(Search *search)
{
    const Function *fn = search->fn;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (has_members(intrinsic_stop(fn, value)) && !names_only_present_lanes(search, value))
                weigh_stop(search, value, false);
            else if (bitset_has(search->polls, value))
                weigh_stop(search, value, true);
        }
    }
    for_each_bit (search->astray, block) {
        if (bitset_has(search->awaited, block) && !has_write(fn, block))
            bitset_remove(search->awaited, block);
        if (bitset_has(search->awaited, block) || has_members(stop_of_block(fn, block)))
            bitset_add(search->involved, block);
    }
}

/* ---- The span ---- */

/* Whether all the lanes that may come to an involved block run this one together first. */
static bool can_be_top(const Search *search, Block block)
{
    BlockArray places = places_of_others(search, block);
    for (uint32_t i = 0; i < places.count; i++) {
        if (bitset_has(search->astray, places.at[i]))
            return false;
    }
    return !bitset_has(search->astray, block);
}

static Block choose_top(const Search *search)
{
    const Dominators *tree = &search->analysis.dominators;
    Block top = NO_BLOCK;
    for_each_bit (search->involved, block)
        top = top ? common_dominator(tree, top, block) : block;
    while (top && !can_be_top(search, top))
        top = immediate_dominator(tree, top);
    return top;
}

static BitSet blocks_below(const Search *search, Block top)
{
    BitSet below = bitset_make(search->arena, search->fn->blocks.count);
    BlockArray pending = {0};
    for_each_bit (search->involved, block)
        array_push(search->arena, &pending, block);
    while (pending.count) {
        Block block = array_pop(&pending);
        if (block == top || bitset_has(below, block))
            continue;
        bitset_add(below, block);
        for (uint32_t i = 0; i < predecessors_of(search->fn, block).count; i++)
            array_push(search->arena, &pending, predecessors_of(search->fn, block).at[i]);
    }
    return below;
}

static bool leads_to_barrier(const Function *fn, Value value, BitSet visited);

static bool has_barrier(const Function *fn, BitSet visited)
{
    if (bitset_has(visited, fn->global->id))
        return false;
    bitset_add(visited, fn->global->id);
    for (Value value = 1; value < fn->value_count; value++) {
        if (block_of(fn, value) && leads_to_barrier(fn, value, visited))
            return true;
    }
    return false;
}

static bool leads_to_barrier(const Function *fn, Value value, BitSet visited)
{
    if (op_of(fn, value) != OP_CALL)
        return intrinsic_stop(fn, value) == STOP_BARRIER;
    const Global *callee = direct_callee(fn, value);
    if (callee)
        return callee->body && has_barrier(callee->body, visited);
    for_each_function (fn->module, any) {
        if (!function_has(any, ATTR_KERNEL) && has_barrier(any, visited))
            return true;
    }
    return false;
}

/* A lane that leaves the span waits for all the others, so a stop after each awaited write keeps that inside. */
static StopKind kind_of_stop(const Search *search, Value value)
{
    const Function *fn = search->fn;
    Block block = block_of(fn, value);
    if (op_of(fn, value) == OP_CALL)
        return leads_to_barrier(fn, value, bitset_make(search->arena, fn->module->globals.count)) ? STOP_CALL : NO_STOP;
    bool follows_awaited_write = value == terminator_of(fn, block) && bitset_has(search->awaited, block);
    if (follows_awaited_write || bitset_has(search->polls, value))
        return STOP_YIELD;
    return intrinsic_stop(fn, value);
}

MeetingSpan find_meeting_span(Function *fn, BlockRows rows, Arena *arena)
{
    for (Value value = 1, end = fn->value_count; value < end; value++) {
        if (block_of(fn, value) && intrinsic_stop(fn, value))
            start_block_at(fn, value);
    }
    Search search = {.fn = fn, .arena = arena, .analysis = prepare_for_masks(fn, false, arena)};
    search.polls = find_deciding_polls(fn, &search.analysis, arena);
    Warps warps = describe_warps(fn, rows, has_any(search.polls));
    search.divergence = analyze_divergence(fn, &search.analysis, warp_divergence_source, &warps, arena);
    search.astray = bitset_make(arena, fn->blocks.count);
    search.awaited = bitset_make(arena, fn->blocks.count);
    search.involved = bitset_make(arena, fn->blocks.count);
    weigh_stops(&search);

    MeetingSpan span = {.top = choose_top(&search), .forest = search.analysis.forest};
    span.blocks = blocks_below(&search, span.top);
    for_each_bit (span.blocks, block) {
        for_each_value (fn, block, value) {
            StopKind kind = kind_of_stop(&search, value);
            if (kind)
                array_push(arena, &span.stops, (Stop){kind, value, loop_of(&span.forest, block)});
        }
    }
    return span;
}

/* The analysis reshapes what it looks at, so it gets a copy. */
bool lanes_may_miss_each_other(const Function *fn, BlockRows rows)
{
    if (!waits_for_lanes(fn))
        return false;
    Arena scratch = scratch_arena(fn);
    Global global = *fn->global;
    global.body = NULL;
    Function *copy = function_create(fn->module, &global);
    Cloner cloner = cloner_make(fn, copy, &scratch);
    for (uint32_t i = 0; i < fn->params.count; i++)
        set_value_image(&cloner, fn->params.at[i], copy->params.at[i]);
    Builder b = builder_at_end(copy, ENTRY_BLOCK);
    build_jump(&b, clone_region(&cloner, reverse_postorder(fn, &scratch)));

    bool may_miss = find_meeting_span(copy, rows, &scratch).top;
    function_release(copy);
    arena_release(&scratch);
    return may_miss;
}

/* ---- Callees ---- */

void inline_meetings(Module *module, const OptOptions *options)
{
    Arena scratch = arena_make(module->arena->pool);
    BitSet is_wanted = bitset_make(&scratch, module->globals.count);
    GlobalArray order = order_callees_first(module, &scratch);
    bool has_changed_any = false;
    for (uint32_t i = 0; i < order.count; i++) {
        Function *fn = order.at[i]->body;
        bool has_changed = false, is_recursive = false;
        for (Value value = 1, end = fn->value_count; value < end; value++) {
            const Global *callee = block_of(fn, value) && op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
            is_recursive |= callee == fn->global;
            if (callee && bitset_has(is_wanted, callee->id) && can_inline_call(fn, value)) {
                inline_call(fn, value);
                has_changed = true;
            }
        }
        if (has_changed) {
            remove_unreachable_blocks(fn);
            clean_up_function(fn, options);
        }
        has_changed_any |= has_changed;
        if (!is_recursive && !function_has(fn, ATTR_KERNEL) && waits_for_lanes(fn))
            bitset_add(is_wanted, fn->global->id);
    }
    if (has_changed_any)
        remove_unused_globals(module);
    arena_release(&scratch);
}
