/* A proof that lanes give what running the iterations in order would.
 *
 * Needs:  the iteration, with its mask plan.
 * Method: each pair of accesses of which one writes is kept apart: by type, by object, by a constant distance, or by a
 *         comparison of addresses that is left for run time: before the loop if possible, else at each load.
 *         A lane's own slots take no part.
 * Cost:   quadratic in the number of accesses, which has a limit. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

#include <assert.h>
#include <stdlib.h>

enum { MOST_CHECKS = 64 };

typedef struct Prover {
    const LaneLoop *loop;
    Proof proof;
    Value first_write;
} Prover;

static bool fail(Prover *prover, const char *flaw)
{
    prover->proof = (Proof){.flaw = flaw};
    return false;
}

/* ---- Objects ---- */

Value argument_of(const LaneLoop *loop, Value param)
{
    assert(op_of(loop->iteration, param) == OP_PARAM);
    uint32_t position = inst_of(loop->iteration, param)->detail;
    if (position >= loop->carried.count)
        return loop->inputs.at[position - loop->carried.count];
    return phi_input(loop->fn, loop->carried.at[position].phi, loop->preheader);
}

/* The pointer in the loop's own function that an access is at some offset from, if there is one. */
static Value outer_pointer(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    Value root = address_root(fn, operand(fn, access, 0));
    if (op_of(fn, root) == OP_GLOBAL)
        return const_global(loop->fn, global_of(fn, root), 0);
    /* Any other carried pointer is replaced, and may then be in another object than it started in. */
    const Carried *carried = carried_as(loop, root);
    bool keeps_object = !carried || IS_AMONG(carried->kind, CARRY_INDUCTION, CARRY_CURSOR);
    return op_of(fn, root) == OP_PARAM && keeps_object ? argument_of(loop, root) : NO_VALUE;
}

static bool is_private(const LaneLoop *loop, Value access)
{
    return op_of(loop->iteration, address_root(loop->iteration, operand(loop->iteration, access, 0))) == OP_SLOT;
}

bool are_in_different_objects(const LaneLoop *loop, Value first, Value second)
{
    Value x = outer_pointer(loop, first), y = outer_pointer(loop, second);
    if (!x || !y)
        return (x && is_private(loop, second)) || (y && is_private(loop, first));
    if (!loop->aliasing->fn)
        *loop->aliasing = analyze_aliasing(loop->fn, loop->arena);
    Location here = location_at(loop->aliasing, x, UNKNOWN_SIZE, (Access){0}),
             there = location_at(loop->aliasing, y, UNKNOWN_SIZE, (Access){0});
    return !may_alias(loop->aliasing, &here, &there);
}

/* Whether no access of the loop can change what this one reads. */
static bool reads_constant(const Function *fn, Value access)
{
    Value root = address_root(fn, operand(fn, access, op_of(fn, access) == OP_MEMCPY));
    return (op_of(fn, access) == OP_LOAD || op_of(fn, access) == OP_MEMCPY) && op_of(fn, root) == OP_GLOBAL &&
           global_of(fn, root)->attributes & ATTR_CONSTANT;
}

/* Whether nothing that another iteration does can matter to it, or it to them. */
static bool is_self_contained(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    if (op_of(fn, access) != OP_MEMCPY && op_of(fn, access) != OP_MEMMOVE)
        return is_private(loop, access) || reads_constant(fn, access);
    bool reads_own_slot = op_of(fn, address_root(fn, operand(fn, access, 1))) == OP_SLOT;
    return is_private(loop, access) && (reads_own_slot || reads_constant(fn, access));
}

bool never_meet(const LaneLoop *loop, Value first, Value second)
{
    Access a = inst_of(loop->iteration, first)->access, b = inst_of(loop->iteration, second)->access;
    return (a.alias_type && b.alias_type && a.alias_type != b.alias_type) ||
           (a.alias_member && b.alias_member && a.alias_member != b.alias_member) ||
           are_in_different_objects(loop, first, second);
}

/* ---- Pairs of accesses ---- */

bool is_counter_update(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    Access how = inst_of(fn, access)->access;
    return op_of(fn, access) == OP_ATOMIC_RMW && (how.operation == ATOMIC_ADD || how.operation == ATOMIC_SUB);
}

int64_t nearest_conflict(int64_t distance, int64_t stride, int64_t first_size, int64_t second_size)
{
    assert(stride);
    if (stride < 0)
        return nearest_conflict(first_size - second_size - distance, -stride, first_size, second_size);
    int64_t apart = distance < first_size ? 1 : (distance - first_size) / stride + 1;
    return apart * stride < distance + second_size ? apart : 0;
}

static bool is_in_inner_loop(const LaneLoop *loop, Value value)
{
    return loop_of(&loop->analysis.forest, block_of(loop->iteration, value));
}

/* Whether each iteration has an element of its own, unless they are hundreds apart. */
static bool is_own_element(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    Value index = split_address(loop, operand(fn, access, 0)).index;
    return access_pattern(loop, access) == PATTERN_MOSTLY_CONSECUTIVE && !is_varying(&loop->plan.divergence, index);
}

static bool check_distance(Prover *prover, Value first, Value second, int64_t distance)
{
    const Function *fn = prover->loop->iteration;
    Proof *proof = &prover->proof;
    int64_t stride = shape_of(&prover->loop->plan.divergence, operand(fn, first, 0)).stride;
    int64_t first_size = type_size(accessed_type(fn, first)), second_size = type_size(accessed_type(fn, second));
    int64_t apart = nearest_conflict(distance, stride, first_size, second_size);
    if (apart && apart < MOST_LANES && (!proof->safe_lanes || apart < proof->safe_lanes))
        proof->safe_lanes = (uint8_t)apart;
    proof->needs_lockstep |= apart || nearest_conflict(-distance, stride, second_size, first_size);
    return apart != 1 || fail(prover, "an iteration touches memory that the one before does");
}

/* Where lanes of one instruction may write the same place, they do so in ascending order, that of the iterations. */
static bool keeps_own_order(const LaneLoop *loop, Value access)
{
    bool is_strided = shape_of(&loop->plan.divergence, operand(loop->iteration, access, 0)).stride;
    return !is_strided && !is_in_inner_loop(loop, access);
}

static bool updates_commute(const LaneLoop *loop, Value first, Value second)
{
    return is_counter_update(loop, first) && is_counter_update(loop, second) &&
           type_of(loop->iteration, first) == type_of(loop->iteration, second);
}

/* Whether a step has written nothing yet when it gets to the load, and so can still be abandoned. */
static bool precedes_all_writes(const Prover *prover, Value load)
{
    assert(prover->first_write);
    const LaneLoop *loop = prover->loop;
    const Function *fn = loop->iteration;
    Block block = block_of(fn, load), writing = block_of(fn, prover->first_write);
    const Loop *repeated = loop_of(&loop->analysis.forest, writing);
    while (repeated && repeated->parent)
        repeated = repeated->parent;
    const PlanStep *step_of = loop->plan.divergence.step_of;
    if (repeated || block != writing)
        return step_of[block] < step_of[repeated ? repeated->header : writing];
    Value later = load;
    while (later && later != prover->first_write)
        later = next_value(fn, later);
    return later;
}

/* The test at each load is too dear for a loop that has only its cost model to vouch for it. */
static bool watch(Prover *prover, Value load, Value store)
{
    const LaneLoop *loop = prover->loop;
    if (loop->permission == LANES_IF_PROVEN || op_of(loop->iteration, load) != OP_LOAD ||
        !has_known_bounds(loop, store) || !precedes_all_writes(prover, load))
        return false;
    ValueArray *stores = &prover->proof.watched_stores;
    uint32_t position = 0;
    while (position < stores->count && stores->at[position] != store)
        position++;
    if (position == MOST_WATCHED_STORES)
        return false;
    if (position == stores->count)
        array_push(loop->arena, stores, store);
    map_slot(loop->arena, &prover->proof.watched_loads, load)->number |= 1U << position;
    prover->proof.needs_lockstep = true;
    return true;
}

/* Strides that are nearly equal would keep two accesses close for long. */
static bool draw_apart_quickly(LaneShape one, LaneShape other)
{
    int64_t larger = max_i64(llabs(one.stride), llabs(other.stride));
    return one.kind != SHAPE_VARYING && other.kind != SHAPE_VARYING &&
           4 * llabs((int64_t)one.stride - other.stride) > larger;
}

static bool cross_each_other(const LaneLoop *loop, Value first, Value second)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    if (loop->permission != LANES_IF_PROVEN || loop->bound_load || loop->analysis.forest.loops.count ||
        is_packed(loop, first) || is_packed(loop, second))
        return false;
    Value x = outer_pointer(loop, first), y = outer_pointer(loop, second);
    return x && y && object_of(loop->aliasing, x) == object_of(loop->aliasing, y) &&
           draw_apart_quickly(shape_of(divergence, operand(fn, first, 0)),
                              shape_of(divergence, operand(fn, second, 0)));
}

static bool check_pair(Prover *prover, Value first, Value second)
{
    const LaneLoop *loop = prover->loop;
    const Function *fn = loop->iteration;
    Value from = operand(fn, first, 0), to = operand(fn, second, 0);
    if ((first != second && never_meet(loop, first, second)) || updates_commute(loop, first, second))
        return true;
    /* An inner loop runs its accesses in both orders, and perhaps at many addresses. */
    bool repeats = is_in_inner_loop(loop, first) && is_in_inner_loop(loop, second);
    bool is_fixed = (!is_in_inner_loop(loop, first) && !is_in_inner_loop(loop, second)) ||
                    (is_known_to_checks(loop, from) && is_known_to_checks(loop, to));
    bool have_own_element = is_fixed && from == to && is_own_element(loop, first) && is_own_element(loop, second);
    if (have_own_element || (first == second && keeps_own_order(loop, first))) {
        prover->proof.needs_lockstep = true;
        return true;
    }
    int64_t distance;
    if (is_fixed && shape_of(&loop->plan.divergence, from).stride && constant_distance(fn, from, to, &distance) &&
        fits_signed(distance, 48))
        return check_distance(prover, first, second, distance) &&
               (!repeats || check_distance(prover, second, first, -distance));
    OverlapChecks *checks = &prover->proof.checks;
    bool can_check =
        from != to && checks->count < MOST_CHECKS && has_known_bounds(loop, first) && has_known_bounds(loop, second);
    if (!can_check)
        return (from != to && watch(prover, first, second)) || fail(prover, "two iterations may touch the same memory");
    OverlapCheck check = {first, second, .is_turned = loop->ranks[first] > loop->ranks[second]};
    check.is_crossing = !check.is_turned && cross_each_other(loop, first, second);
    prover->proof.has_crossing |= check.is_crossing;
    array_push(loop->arena, checks, check);
    if (repeats)
        array_push(loop->arena, checks, (OverlapCheck){.first = second, .second = first});
    return true;
}

/* ---- The whole loop ---- */

/* Whether the access is a load of one place that the first iteration is sure to make, before it could write there. */
static bool is_steady_load(const LaneLoop *loop, ValueArray accesses, uint32_t position)
{
    const Function *fn = loop->iteration;
    Value load = accesses.at[position], address = operand(fn, load, 0);
    if (op_of(fn, load) != OP_LOAD || !is_uniform(&loop->plan.divergence, load) || !is_known_to_checks(loop, address))
        return false;
    for (uint32_t i = 0; i < position; i++) {
        if (op_of(fn, accesses.at[i]) != OP_LOAD && !never_meet(loop, accesses.at[i], load))
            return false;
    }
    return !is_in_inner_loop(loop, load) &&
           dominates(&loop->analysis.dominators, block_of(fn, load), block_of(fn, iteration_return(fn)));
}

/* It does not if the optimizer has found a store to take the bound from. */
static bool still_loads_bound(const LaneLoop *loop)
{
    return match_unary(loop->iteration, iteration_result(loop, loop->bound_result), OP_LOAD) ==
           iteration_result(loop, loop->bound_result + 1);
}

Proof prove_independence(LaneLoop *loop, ValueArray accesses)
{
    const Function *fn = loop->iteration;
    if (loop->has_thread_slots)
        return (Proof){.flaw = "a private array may pass values from one iteration to the next"};
    if (loop->bound_load && !still_loads_bound(loop))
        return (Proof){.flaw = "it changes its own bound"};
    ValueArray shared = {0};
    for (uint32_t i = 0; i < accesses.count; i++) {
        Opcode op = op_of(fn, accesses.at[i]);
        if (is_self_contained(loop, accesses.at[i]))
            continue;
        if (op != OP_LOAD && op != OP_STORE && op != OP_ATOMIC_RMW)
            return (Proof){.flaw = "it copies or fills memory"};
        array_push(loop->arena, &shared, accesses.at[i]);
    }
    if (shared.count > MOST_PROVEN_ACCESSES || (loop->has_private_slots && loop->permission == LANES_IF_PROVEN))
        return (Proof){.flaw = "it has too many accesses, or a local array, to prove its iterations independent"};

    for (uint32_t i = 0; i < shared.count && !loop->early_exits.count; i++) {
        if (is_steady_load(loop, shared, i))
            map_slot(loop->arena, &loop->steady_loads, shared.at[i])->number = true;
    }
    Prover prover = {.loop = loop};
    for (uint32_t i = 0; i < shared.count && !prover.first_write; i++) {
        if (op_of(fn, shared.at[i]) != OP_LOAD)
            prover.first_write = shared.at[i];
    }
    for (uint32_t i = 0; i < shared.count; i++) {
        for (uint32_t j = i; j < shared.count; j++) {
            bool writes = op_of(fn, shared.at[i]) != OP_LOAD || op_of(fn, shared.at[j]) != OP_LOAD;
            if (writes && !check_pair(&prover, shared.at[i], shared.at[j]))
                return prover.proof;
        }
    }
    return prover.proof;
}
