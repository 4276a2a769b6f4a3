/* Makes the lanes of a wave take turns through the code between setting a lock and unsetting it.
 *
 *     set(l); ...; unset(l)   =>   for each active lane: if it is this one { set(l); ...; unset(l) }
 *
 * If they all spun on the lock at once, those that lost could keep the one that won from ever unsetting it.
 *
 * Needs:  the functions as lowering left them, where few values live from one statement to the next.
 * Method: inline the functions that only set or only unset a lock. Then search forward from each call that sets one,
 *         and from each loop that tests one. If every path ends at a call that unsets it, and nothing else leads
 *         into the code between, that code goes in a loop. So does all of a loop that both tests and unsets a lock.
 *         Failing that, on AMD, the loop goes around a span of code with one way in and one way out that has all of the
 *         function's lock calls. The library catches the other cases at run time.
 * Cost:   one walk of the function for each such call. */
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/cfg.h"
#include "opt/pipeline.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

#include <assert.h>

enum { DEEPEST_WRAPPING = 3 };

typedef enum { NO_LOCK, SETS, TESTS, UNSETS } LockCall;

static LockCall lock_call(const Function *fn, Value value)
{
    static const struct {
        const char *name;
        LockCall kind;
    } routines[] = {{"omp_set_lock", SETS},        {"omp_set_nest_lock", SETS}, {"omp_test_lock", TESTS},
                    {"omp_test_nest_lock", TESTS}, {"omp_unset_lock", UNSETS},  {"omp_unset_nest_lock", UNSETS}};
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    for (size_t i = 0; callee && !callee->is_defined && i < COUNT_OF(routines); i++) {
        if (strcmp(callee->name->text, routines[i].name) == 0)
            return routines[i].kind;
    }
    return NO_LOCK;
}

/* ---- Wrappers ---- */

static bool is_wrapper(const Function *fn)
{
    bool acquires = false, releases = false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            LockCall call = lock_call(fn, value);
            acquires |= call == SETS || call == TESTS;
            releases |= call == UNSETS;
        }
    }
    return acquires != releases;
}

static bool inline_wrappers(Module *module, Arena *arena)
{
    bool *wrappers = arena_zeroed(arena, bool, module->globals.count), has_changed = false;
    for_each_function (module, fn)
        wrappers[fn->global->id] = is_wrapper(fn);
    for_each_function (module, fn) {
        for (Value value = 1, end = fn->value_count; value < end; value++) {
            const Global *callee = block_of(fn, value) && op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
            if (callee && callee != fn->global && wrappers[callee->id] && can_inline_call(fn, value)) {
                inline_call(fn, value);
                has_changed = true;
            }
        }
        remove_unreachable_blocks(fn);
    }
    return has_changed;
}

/* ---- The code that holds a lock ---- */

typedef struct Search {
    const Function *fn;
    Value acquisition;
    int *depths; /* by block inside: 1 + the locks held at its start, counting the first from the region's start */
    BlockArray inside;
    BlockArray exits; /* those that end with the last lock released, or that lead to `bottom` */
    Block bottom;     /* what follows a span; else none */
} Search;

/* Gives the call at which the last lock is released, or none. A further test is taken to succeed. */
static Value follow_block(const Search *search, Block block, int *depth)
{
    for_each_value (search->fn, block, value) {
        LockCall call = value == search->acquisition ? NO_LOCK : lock_call(search->fn, value);
        *depth += call == UNSETS ? -1 : call != NO_LOCK;
        if (!*depth)
            return value;
    }
    return NO_VALUE;
}

static bool find_unsets(Search *search, Block first, Arena *arena)
{
    const Function *fn = search->fn;
    search->depths = arena_zeroed(arena, int, fn->blocks.count);
    search->depths[first] = 2;
    array_push(arena, &search->inside, first);
    for (uint32_t i = 0; i < search->inside.count; i++) {
        Block block = search->inside.at[i];
        int depth = search->depths[block] - 1;
        Value unset = follow_block(search, block, &depth);
        if (unset) {
            array_push(arena, &search->exits, block);
            continue;
        }
        if (op_of(fn, terminator_of(fn, block)) == OP_RETURN)
            return false;
        BlockArray successors = successors_of(fn, block);
        for (uint32_t k = 0; k < successors.count; k++) {
            int *known = &search->depths[successors.at[k]];
            if (*known && *known != depth + 1)
                return false;
            if (!*known)
                array_push(arena, &search->inside, successors.at[k]);
            *known = depth + 1;
        }
    }
    return search->exits.count;
}

/* A call that unsets a lock ends its block. */
static bool is_self_contained(const Search *search)
{
    const Function *fn = search->fn;
    for (uint32_t i = 1; i < search->inside.count; i++) {
        BlockArray predecessors = predecessors_of(fn, search->inside.at[i]);
        for (uint32_t k = 0; k < predecessors.count; k++) {
            if (!search->depths[predecessors.at[k]])
                return false;
        }
    }
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            for (uint32_t i = 0; !search->depths[block] && i < operand_count(fn, value); i++) {
                if (search->depths[block_of(fn, operand(fn, value, i))])
                    return false;
            }
        }
    }
    return true;
}

/* ---- Rewriting ---- */

/* Leads all the exits through one block, after which each lane goes on its own way. Gives that block. */
static Block join_exits(Function *fn, BlockArray exits, SourceLoc loc)
{
    if (exits.count == 1)
        return exits.at[0];
    Value taken = add_slot(fn, 4, 4);
    Block joint = add_block(fn), parting = add_block(fn);
    Builder b = builder_at_end(fn, joint);
    b.loc = loc;
    build_jump(&b, parting);
    builder_move_to_end(&b, parting);
    Value way = build_load(&b, TYPE_I32, taken, natural_access(TYPE_I32));
    for (uint32_t i = 0; i < exits.count; i++) {
        Block rest = successors_of(fn, exits.at[i]).at[0];
        assert(op_of(fn, first_value(fn, rest)) != OP_PHI);
        remove_terminator(fn, exits.at[i]);
        Builder leaving = builder_at_end(fn, exits.at[i]);
        leaving.loc = loc;
        build_store(&leaving, taken, const_int(fn, TYPE_I32, i), natural_access(TYPE_I32));
        build_jump(&leaving, joint);
        if (i + 1 == exits.count) {
            build_jump(&b, rest);
            break;
        }
        Block other = add_block(fn);
        build_branch(&b, build_compare_const(&b, ICMP_EQ, way, i), rest, other);
        builder_move_to_end(&b, other);
    }
    return joint;
}

static void add_turns(Function *fn, Block before, Block first, Block last, SourceLoc loc)
{
    Block head = split_edge(fn, before, first), rest = successors_of(fn, last).at[0], next = split_edge(fn, last, rest);
    Block own_turn = split_edge(fn, head, first), all_done = split_edge(fn, next, rest);
    remove_terminator(fn, head);
    remove_terminator(fn, next);
    Builder b = builder_before(fn, terminator_of(fn, before));
    b.loc = loc;
    Value all = omp_build_operation(&b, "turns", TYPE_I64, NO_VALUES), turns = add_phi(fn, head, TYPE_I64);
    append_operand(fn, turns, all);
    builder_move_to_end(&b, head);
    build_branch(&b, build_compare_const(&b, ICMP_NE, omp_build_operation(&b, "has_turn", TYPE_I32, VALUES(turns)), 0),
                 own_turn, next);
    builder_move_to_end(&b, next);
    Value waiting = omp_build_operation(&b, "pass_turn", TYPE_I64, VALUES(turns));
    build_branch(&b, build_compare_const(&b, ICMP_NE, waiting, 0), head, all_done);
    append_operand(fn, turns, waiting);
}

/* From the end of `before` to the calls that unset the lock. Returns whether that could be done. */
static bool take_turns_until_unset(Function *fn, Value acquisition, Block before, Arena *arena)
{
    Search search = {.fn = fn, .acquisition = acquisition};
    Block first = successors_of(fn, before).at[0];
    SourceLoc loc = loc_of(fn, acquisition);
    if (!find_unsets(&search, first, arena) || search.depths[before] || !is_self_contained(&search))
        return false;
    add_turns(fn, before, first, join_exits(fn, search.exits, loc), loc);
    return true;
}

static bool is_for_taking_turns(const char *operation)
{
    return operation && (strcmp(operation, "turns") == 0 || strcmp(operation, "has_turn") == 0 ||
                         strcmp(operation, "pass_turn") == 0);
}

/* Whether it is a call that may lead to a construct, such as a barrier, which lanes cannot enter one at a time. */
static bool may_reach_construct(const Function *fn, Value value, uint32_t depth)
{
    if (op_of(fn, value) != OP_CALL || is_for_taking_turns(omp_called_operation(fn, value)))
        return false;
    const Global *callee = direct_callee(fn, value);
    if (!callee || omp_operation_of(callee) || (callee->body && !depth))
        return true;
    for (Value inner = 1; callee->body && inner < callee->body->value_count; inner++) {
        if (block_of(callee->body, inner) && may_reach_construct(callee->body, inner, depth - 1))
            return true;
    }
    return false;
}

/* As in `while (!done) if (test(l)) { ...; unset(l); done = true; }`. Returns whether the loop is of that kind. */
static bool take_turns_through_loop(Function *fn, Value test, const LoopForest *forest, const Loop *loop, Arena *arena)
{
    Search search = {.fn = fn, .depths = arena_zeroed(arena, int, fn->blocks.count), .inside = loop->blocks};
    bool unsets = false;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        search.depths[loop->blocks.at[i]] = 1;
        for_each_value (fn, loop->blocks.at[i], value) {
            if (may_reach_construct(fn, value, DEEPEST_WRAPPING))
                return false;
            unsets |= lock_call(fn, value) == UNSETS;
        }
    }
    EdgeArray exits = loop_exits(fn, forest, loop, arena);
    if (!unsets || exits.count != 1 || !is_self_contained(&search))
        return false;
    Block before = loop_preheader(fn, forest, loop), last = split_edge(fn, exits.at[0].from, exits.at[0].to);
    add_turns(fn, before, loop->header, last, loc_of(fn, test));
    return true;
}

/* ---- Locks whose calls do not pair up along each path, as in `if (c) set(l); ...; if (c) unset(l);` ---- */

/* Collects the blocks from `top` up to the bottom. Returns whether lanes can go through them one at a time. */
static bool find_span(Search *search, Block top, Arena *arena)
{
    const Function *fn = search->fn;
    search->depths = arena_zeroed(arena, int, fn->blocks.count);
    search->depths[top] = 1;
    array_push(arena, &search->inside, top);
    for (uint32_t i = 0; i < search->inside.count; i++) {
        Block block = search->inside.at[i];
        for_each_value (fn, block, value) {
            if (may_reach_construct(fn, value, DEEPEST_WRAPPING))
                return false;
        }
        BlockArray successors = successors_of(fn, block);
        for (uint32_t k = 0; k < successors.count; k++) {
            Block next = successors.at[k];
            if (next == top)
                return false;
            if (next == search->bottom)
                array_push(arena, &search->exits, block);
            else if (!search->depths[next]++)
                array_push(arena, &search->inside, next);
        }
    }
    return is_self_contained(search);
}

static LockCall last_lock_call(const Function *fn, Block block)
{
    LockCall last = NO_LOCK;
    for_each_value (fn, block, value) {
        if (lock_call(fn, value))
            last = lock_call(fn, value);
    }
    return last;
}

static bool leads_to_unset(const Function *fn, Block start, Arena *arena)
{
    bool *is_seen = arena_zeroed(arena, bool, fn->blocks.count);
    BlockArray pending = {0};
    array_push(arena, &pending, start);
    while (pending.count) {
        Block block = array_pop(&pending);
        if (last_lock_call(fn, block) == UNSETS)
            return true;
        BlockArray successors = successors_of(fn, block);
        for (uint32_t i = 0; i < successors.count; i++) {
            if (!is_seen[successors.at[i]])
                array_push(arena, &pending, successors.at[i]);
            is_seen[successors.at[i]] = true;
        }
    }
    return false;
}

/* The least span from `top` or above to `last` or below. A lane may keep a lock from one trip of a loop to the next,
 * so the span takes in as many of the loops around it as it can. It has no exits if there is none. */
static Search choose_span(const Function *fn, Block top, Block last, const Dominators *before, const Dominators *after,
                          Arena *arena)
{
    LoopForest forest = find_loops(fn, before, arena);
    Search chosen = {0};
    for (; top; top = immediate_dominator(before, top)) {
        Block bottom = common_dominator(after, last, top);
        if (bottom == top || (bottom && last_lock_call(fn, bottom)))
            bottom = immediate_dominator(after, bottom);
        Search search = {.fn = fn, .bottom = bottom};
        bool has_plain_ends =
            bottom && predecessors_of(fn, top).count == 1 && op_of(fn, first_value(fn, bottom)) != OP_PHI;
        if (!has_plain_ends || !find_span(&search, top, arena))
            continue;
        chosen = search;
        if (!loop_of(&forest, top))
            break;
    }
    return chosen;
}

static void take_turns_around_all_locks(Function *fn, SourceLoc loc, Arena *arena)
{
    /* So that the turns can start at a branch, without what comes before it. */
    for (Block block = ENTRY_BLOCK, end = fn->blocks.count; block < end; block++) {
        if (first_value(fn, block) && successors_of(fn, block).count > 1)
            start_block_at(fn, terminator_of(fn, block));
    }
    Dominators before = compute_dominators(fn, arena), after = compute_post_dominators(fn, arena);
    Block top = NO_BLOCK, last = NO_BLOCK;
    for_each_block (fn, block) {
        if (!last_lock_call(fn, block) || !is_reachable(&before, block))
            continue;
        if (!leads_to_unset(fn, block, arena))
            return; /* the next lane would wait for ever */
        last = top ? common_dominator(&after, last, block) : block;
        top = top ? common_dominator(&before, top, block) : block;
    }
    Search span = choose_span(fn, top, last, &before, &after, arena);
    if (!span.exits.count)
        return;
    top = span.inside.at[0];
    for (uint32_t i = 0; i < span.exits.count; i++)
        span.exits.at[i] = split_edge(fn, span.exits.at[i], span.bottom);
    Block entry = split_edge(fn, predecessors_of(fn, top).at[0], top);
    add_turns(fn, entry, top, join_exits(fn, span.exits, loc), loc);
}

/* ---- The whole module ---- */

/* Returns false for a call that sets a lock, if the lanes still meet at it. */
static bool take_turns(Function *fn, Value acquisition)
{
    Arena scratch = scratch_arena(fn);
    bool is_settled = true;
    if (lock_call(fn, acquisition) == SETS) {
        Block before = block_of(fn, acquisition);
        start_block_at(fn, acquisition);
        is_settled = take_turns_until_unset(fn, acquisition, before, &scratch);
    } else {
        LoopAnalysis analysis = canonicalize_loops(fn, &scratch);
        const Loop *loop = loop_of(&analysis.forest, block_of(fn, acquisition));
        Block before = loop ? loop_preheader(fn, &analysis.forest, loop) : NO_BLOCK;
        if (before && !take_turns_through_loop(fn, acquisition, &analysis.forest, loop, &scratch))
            take_turns_until_unset(fn, acquisition, before, &scratch);
    }
    arena_release(&scratch);
    return is_settled;
}

static void take_turns_in(Function *fn)
{
    Value end = fn->value_count;
    for (Value value = 1; value < end; value++) {
        if (block_of(fn, value) && lock_call(fn, value) == UNSETS)
            start_block_at(fn, next_value(fn, value));
    }
    Value unsettled = NO_VALUE;
    for (Value value = 1; value < end; value++) {
        LockCall call = block_of(fn, value) ? lock_call(fn, value) : NO_LOCK;
        if ((call == SETS || call == TESTS) && !take_turns(fn, value))
            unsettled = value;
    }
    if (unsettled && fn->module->target.arch == ARCH_AMDGPU) {
        Arena scratch = scratch_arena(fn);
        take_turns_around_all_locks(fn, loc_of(fn, unsettled), &scratch);
        arena_release(&scratch);
    }
}

void omp_take_turns_at_locks(Module *module)
{
    Arena scratch = arena_make(module->arena->pool);
    for (int round = 0; round < DEEPEST_WRAPPING && inline_wrappers(module, &scratch); round++)
        continue;
    arena_release(&scratch);
    for_each_function (module, fn)
        take_turns_in(fn);
}
