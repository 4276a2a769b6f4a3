/* What each function asks of the threads beside it. That decides the form in which a kernel can run.
 *
 * Method: a fixed point over the call graph. A call by pointer may reach any function whose address is taken.
 * Cost:   linear, times the depth of calls. */
#include "parallel/blocks/blocks.h"

#include "ir/affine/form.h"
#include "ir/cfg.h"
#include "parallel/lockstep/waits.h"

enum { DEEPEST_CHOICE = 4, LONGEST_STATEMENT = 12 };

typedef enum { MAY_BE_SHARED = 1, MAY_BE_OTHER = 2 } Whereabouts;

static bool is_argument(const Function *fn, Value pointer)
{
    bool is_field = op_of(fn, pointer) == OP_LOAD && flags_of(fn, pointer) & FLAG_INVARIANT;
    return function_has(fn, ATTR_KERNEL) && (op_of(fn, pointer) == OP_PARAM || is_field);
}

/* `came_from` is the phi that asks, whose own value adds nothing. */
static uint32_t whereabouts(const Function *fn, Value address, Value came_from, uint32_t depth)
{
    Value root = address_root(fn, address);
    Opcode op = op_of(fn, root);
    if (root == came_from)
        return 0;
    if (op == OP_GLOBAL)
        return global_of(fn, root)->space == SPACE_SHARED ? MAY_BE_SHARED : MAY_BE_OTHER;
    if (op == OP_SLOT || is_argument(fn, root))
        return MAY_BE_OTHER;
    if (!depth || (op != OP_PHI && op != OP_SELECT))
        return MAY_BE_SHARED | MAY_BE_OTHER;
    uint32_t found = 0;
    for (uint32_t i = op == OP_SELECT; i < operand_count(fn, root); i++)
        found |= whereabouts(fn, operand(fn, root, i), op == OP_PHI ? root : came_from, depth - 1);
    return found;
}

bool is_in_shared_memory(const Function *fn, Value address)
{
    return whereabouts(fn, address, NO_VALUE, DEEPEST_CHOICE) == MAY_BE_SHARED;
}

static bool is_volatile_access(const Function *fn, Value value, Opcode op)
{
    return op_of(fn, value) == op && inst_of(fn, value)->access.is_volatile;
}

/* The store combines the load's element with another of its array, as in `v[t] += v[t + 16]`. */
static bool folds_in(const Function *fn, Value store, Value load)
{
    if (!is_volatile_access(fn, store, OP_STORE) || !is_volatile_access(fn, load, OP_LOAD))
        return false;
    Value to = left_of(fn, store), from = left_of(fn, load), stored = right_of(fn, store);
    return to != from && address_root(fn, to) == address_root(fn, from) &&
           opcode_has(op_of(fn, stored), TRAIT_COMMUTES) &&
           (left_of(fn, stored) == load || right_of(fn, stored) == load);
}

static bool is_part_of_fold(const Function *fn, Value access)
{
    bool is_load = op_of(fn, access) == OP_LOAD;
    Value other = access;
    for (uint32_t i = 0; i < LONGEST_STATEMENT && other; i++) {
        if (is_load ? folds_in(fn, other, access) : folds_in(fn, access, other))
            return true;
        other = is_load ? next_value(fn, other) : previous_value(fn, other);
    }
    return false;
}

/* In global memory, `volatile` mostly serves flags, which ask nothing of a warp. */
bool counts_on_lockstep(const Function *fn, Value value)
{
    if (!is_volatile_access(fn, value, OP_LOAD) && !is_volatile_access(fn, value, OP_STORE))
        return false;
    return whereabouts(fn, left_of(fn, value), NO_VALUE, DEEPEST_CHOICE) & MAY_BE_SHARED || is_part_of_fold(fn, value);
}

static uint32_t needs_of_intrinsic(Intrinsic intrinsic)
{
    if (IS_AMONG(intrinsic, INTRINSIC_SYNC_THREADS, INTRINSIC_SYNC_THREADS_UNALIGNED))
        return NEEDS_BARRIER;
    if (IS_AMONG(intrinsic, INTRINSIC_THREAD_ID, INTRINSIC_LANE_ID))
        return NEEDS_THREAD_ID;
    if (intrinsic == INTRINSIC_EXIT)
        return NEEDS_EXIT;
    return intrinsic_info(intrinsic)->traits & INTRINSIC_CONVERGENT ? NEEDS_WARP : 0;
}

uint32_t needs_of(const Needs *needs, const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_INTRINSIC)
        return needs_of_intrinsic((Intrinsic)inst_of(fn, value)->detail);
    if (op_of(fn, value) != OP_CALL)
        return (counts_on_lockstep(fn, value) ? NEEDS_WARP : 0) | (reads_news(fn, value) ? NEEDS_NEWS : 0);
    const Global *callee = direct_callee(fn, value);
    if (!callee)
        return needs->by_pointer;
    return callee->id < needs->global_count ? needs->by_global[callee->id] : 0;
}

static bool needs_progress(const Needs *needs, const Function *fn, Poll poll)
{
    if (!opcode_has(op_of(fn, poll.at), TRAIT_ACCESS) || op_of(fn, poll.at) == OP_FENCE)
        return needs_of(needs, fn, poll.at) & NEEDS_NEWS;
    /* The barrier gives all that can write there a turn. */
    return !poll.has_barrier || !is_in_shared_memory(fn, left_of(fn, poll.at));
}

static BlockArray find_waiting_blocks(const Needs *needs, const Function *fn, Arena *arena)
{
    LoopAnalysis analysis = {.dominators = compute_dominators(fn, arena)};
    analysis.forest = find_loops(fn, &analysis.dominators, arena);
    BlockArray order = analysis.forest.order, waiting = {0};
    /* A cycle with several entries is no loop, so any block that reads news may be in one. */
    for (uint32_t i = 0; analysis.forest.is_irreducible && i < order.count; i++) {
        uint32_t found = 0;
        for_each_value (fn, order.at[i], value)
            found |= needs_of(needs, fn, value);
        if (found & NEEDS_NEWS)
            array_push(arena, &waiting, order.at[i]);
    }
    PollArray polls = analysis.forest.is_irreducible ? (PollArray){0} : find_polls(fn, &analysis, arena);
    for (uint32_t i = 0; i < polls.count; i++) {
        Block header = polls.at[i].loop->header;
        if ((!waiting.count || array_last(&waiting) != header) && needs_progress(needs, fn, polls.at[i]))
            array_push(arena, &waiting, header);
    }
    return waiting;
}

void mark_waits(const Needs *needs, Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (is_intrinsic(fn, value, INTRINSIC_SLEEP))
            remove_value(fn, value);
    }
    if (fn->global->id >= needs->global_count || !(needs->by_global[fn->global->id] & NEEDS_PROGRESS))
        return;
    remove_unreachable_blocks(fn);
    BlockArray waiting = find_waiting_blocks(needs, fn, needs->arena);
    for (uint32_t i = 0; i < waiting.count; i++) {
        Builder b = builder_before(fn, first_non_phi(fn, waiting.at[i]));
        build_intrinsic(&b, INTRINSIC_SLEEP, TYPE_VOID, NO_VALUES);
    }
}

static uint32_t needs_of_function(const Needs *needs, const Function *fn)
{
    uint32_t found = 0;
    for_each_block (fn, block) {
        for_each_value (fn, block, value)
            found |= needs_of(needs, fn, value);
    }
    /* One that never returns is stopping the launch. It waits only for a thread that is doing the same. */
    bool stops_launch = function_has(fn, ATTR_NORETURN) && !function_has(fn, ATTR_KERNEL) && !(found & NEEDS_EXIT);
    if (stops_launch)
        return found & ~(uint32_t)(NEEDS_NEWS | NEEDS_PROGRESS);
    if (found & NEEDS_NEWS && !(found & NEEDS_PROGRESS)) {
        Arena scratch = scratch_arena(fn);
        found |= find_waiting_blocks(needs, fn, &scratch).count ? NEEDS_PROGRESS : 0;
        arena_release(&scratch);
    }
    return found;
}

static BitSet find_taken_addresses(const Module *module, Arena *arena)
{
    BitSet is_taken = bitset_make(arena, module->globals.count);
    for_each_global (module, global) {
        for (uint32_t i = 0; i < global->addresses.count; i++) {
            if (global->addresses.at[i].target->body)
                bitset_add(is_taken, global->addresses.at[i].target->id);
        }
    }
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                for (uint32_t i = op_of(fn, value) == OP_CALL; i < operand_count(fn, value); i++) {
                    Value used = operand(fn, value, i);
                    if (op_of(fn, used) == OP_GLOBAL && global_of(fn, used)->body)
                        bitset_add(is_taken, global_of(fn, used)->id);
                }
            }
        }
    }
    return is_taken;
}

void update_needs(Needs *needs, const Function *fn)
{
    needs->by_global[fn->global->id] = (uint8_t)needs_of_function(needs, fn);
}

Needs find_needs(const Module *module, Arena *arena)
{
    Needs needs = {.arena = arena,
                   .by_global = arena_zeroed(arena, uint8_t, module->globals.count),
                   .global_count = module->globals.count,
                   .is_address_taken = find_taken_addresses(module, arena)};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for_each_function (module, fn) {
            uint32_t id = fn->global->id, found = needs_of_function(&needs, fn);
            has_grown |= (found & ~needs.by_global[id]) != 0;
            needs.by_global[id] |= found;
            if (bitset_has(needs.is_address_taken, id))
                needs.by_pointer |= found;
        }
    }
    return needs;
}
