/* Whether the iterations of a loop may run side by side.
 *
 * Needs:  the iteration, with its mask plan.
 * Method: a loop that OpenMP calls parallel may, unless something ties its iterations to a thread or an order. Any
 *         other loop needs a proof for each pair of accesses that has a store: by type, by object, by a constant
 *         distance, or by a comparison of addresses that is left for run time.
 * Cost:   linear; the proof is quadratic in the number of accesses, which has a limit. */
#include "parallel/lane_loop.h"

#include "ir/cfg.h"

enum { MOST_ACCESSES = 128, MOST_CHECKS = 64, DEEPEST_INPUT = 5 };

/* ---- Where the iteration's pointers come from ---- */

/* What the loop's own function passes for a parameter of the iteration. */
static Value argument_of(const LaneLoop *loop, Value param)
{
    uint32_t position = inst_of(loop->iteration, param)->detail;
    if (position >= loop->carried.count)
        return loop->inputs.at[position - loop->carried.count];
    return phi_input(loop->fn, loop->carried.at[position].phi, loop->preheader);
}

static bool is_thread_local(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_GLOBAL && global_of(fn, value)->attributes & ATTR_THREAD_LOCAL;
}

/* The optimizer may have moved the access itself out of the loop. */
static bool comes_from_thread_local(const Function *fn, Value value, uint32_t depth)
{
    if (is_thread_local(fn, value))
        return true;
    for (uint32_t i = 0; depth && op_of(fn, value) != OP_PHI && i < operand_count(fn, value); i++) {
        if (comes_from_thread_local(fn, operand(fn, value, i), depth - 1))
            return true;
    }
    return false;
}

/* The values of the iteration that may point into the stack frame of the thread that runs the loop. */
static BitSet find_frame_pointers(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    BitSet found = bitset_make(loop->arena, fn->value_count);
    bool has_grown = false;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        Opcode root = op_of(loop->fn, address_root(loop->fn, argument_of(loop, fn->params.at[i])));
        if (root == OP_SLOT || root == OP_ALLOCA) {
            bitset_add(found, fn->params.at[i]);
            has_grown = true;
        }
    }
    while (has_grown) {
        has_grown = false;
        for (Value value = 1; value < fn->value_count; value++) {
            bool passes_on = is_pointer(type_of(fn, value)) && block_of(fn, value) && op_of(fn, value) != OP_LOAD;
            for (uint32_t i = 0; passes_on && !bitset_has(found, value) && i < operand_count(fn, value); i++) {
                if (bitset_has(found, operand(fn, value, i))) {
                    bitset_add(found, value);
                    has_grown = true;
                }
            }
        }
    }
    return found;
}

/* ---- Single instructions ---- */

static bool fits_a_lane(Type type)
{
    TypeKind kind = type_kind(type);
    return !is_vector(type) && (kind <= TYPE_I64 || kind == TYPE_F32 || kind == TYPE_F64 || kind == TYPE_PTR);
}

static bool check_types(LaneLoop *loop, Value value)
{
    const Function *fn = loop->iteration;
    bool fits = fits_a_lane(type_of(fn, value));
    for (uint32_t i = 0; i < operand_count(fn, value); i++)
        fits &= fits_a_lane(type_of(fn, operand(fn, value, i)));
    return fits || refuse(loop, "it has a value of a type that lanes cannot hold");
}

static bool check_call(LaneLoop *loop, Value call)
{
    const Global *callee = direct_callee(loop->iteration, call);
    if (!callee)
        return refuse(loop, "it calls a function through a pointer");
    /* A const function with no argument, such as the one behind errno, can only be asking which thread this is. */
    if (!(callee->attributes & ATTR_NO_MEMORY) || operand_count(loop->iteration, call) == 1 || loop->keeps_rounding)
        return refuse(loop, "it calls '%s', which can be neither inlined nor assumed const", callee->name->text);
    return true;
}

static bool check_access(LaneLoop *loop, Value value, const uint32_t *uses, BitSet frame_pointers)
{
    const Function *fn = loop->iteration;
    Access access = inst_of(fn, value)->access;
    Opcode op = op_of(fn, value);
    if (access.is_volatile)
        return refuse(loop, "it has a volatile access");
    bool is_update =
        op == OP_ATOMIC_RMW && access.ordering == ORDER_RELAXED && !uses[value] && access.operation != ATOMIC_XCHG;
    if (access.ordering != ORDER_NONE && (!is_update || loop->permission == LANES_IF_PROVEN))
        return refuse(loop, "it has an atomic operation other than a relaxed update");
    if (loop->permission == LANES_IF_PROVEN)
        return op == OP_LOAD || op == OP_STORE || refuse(loop, "it copies or fills memory");

    Value address = operand(fn, value, 0);
    bool is_per_iteration =
        loop->permission == LANES_ASSERTED && op == OP_STORE && shape_of(&loop->plan.divergence, address).stride;
    if (op != OP_LOAD && !is_update && !is_per_iteration && bitset_has(frame_pointers, address))
        return refuse(loop, "it writes a local variable that lasts from one iteration to the next");
    return true;
}

static bool check_instruction(LaneLoop *loop, Value value, const uint32_t *uses, BitSet frame_pointers)
{
    const Function *fn = loop->iteration;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (is_thread_local(fn, operand(fn, value, i)))
            return refuse(loop, "it uses a thread-local variable");
    }
    if (!check_types(loop, value))
        return false;
    Opcode op = op_of(fn, value);
    switch (op) {
    case OP_CALL: return check_call(loop, value);
    case OP_FENCE: return refuse(loop, "it has a fence");
    case OP_ALLOCA: return refuse(loop, "it has an array of variable length");
    case OP_ASM: return refuse(loop, "it has inline assembly");
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
    case OP_PHI: return true;
    default:
        if (opcode_has(op, TRAIT_ACCESS))
            return check_access(loop, value, uses, frame_pointers);
        return (op >= OP_ADD && op <= OP_PTR_ADD) || opcode_has(op, TRAIT_TERMINATOR) ||
               refuse(loop, "it has an operation with no vector form");
    }
}

/* ---- Pairs of accesses ---- */

/* The pointer in the loop's own function that an access is at some offset from, if there is one. */
static Value outer_pointer(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    Value root = address_root(fn, operand(fn, access, 0));
    if (op_of(fn, root) == OP_GLOBAL)
        return const_global(loop->fn, global_of(fn, root), 0);
    return op_of(fn, root) == OP_PARAM ? argument_of(loop, root) : NO_VALUE;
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

bool never_meet(const LaneLoop *loop, Value first, Value second)
{
    Access a = inst_of(loop->iteration, first)->access, b = inst_of(loop->iteration, second)->access;
    return (a.alias_type && b.alias_type && a.alias_type != b.alias_type) ||
           (a.alias_member && b.alias_member && a.alias_member != b.alias_member) ||
           are_in_different_objects(loop, first, second);
}

/* Lanes run `first` for later iterations before `second` for earlier ones. Gives the fewest iterations apart at which
 * those two touch the same bytes, or 0 if they never do. */
static int64_t nearest_conflict(int64_t distance, int64_t stride, int64_t first_size, int64_t second_size)
{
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

static bool check_distance(LaneLoop *loop, Value first, Value second, int64_t distance)
{
    const Function *fn = loop->iteration;
    int64_t stride = shape_of(&loop->plan.divergence, operand(fn, first, 0)).stride;
    int64_t apart =
        nearest_conflict(distance, stride, type_size(accessed_type(fn, first)), type_size(accessed_type(fn, second)));
    if (apart && apart < MOST_LANES && (!loop->hint.safe_lanes || apart < loop->hint.safe_lanes))
        loop->hint.safe_lanes = (uint8_t)apart;
    return apart != 1 || refuse(loop, "an iteration touches memory that the one before does");
}

static bool check_pair(LaneLoop *loop, Value first, Value second)
{
    const Function *fn = loop->iteration;
    Value from = operand(fn, first, 0), to = operand(fn, second, 0);
    if (first != second && never_meet(loop, first, second))
        return true;
    /* An inner loop runs its accesses in both orders, and perhaps at many addresses. */
    bool repeats = is_in_inner_loop(loop, first) && is_in_inner_loop(loop, second);
    bool is_fixed = (!is_in_inner_loop(loop, first) && !is_in_inner_loop(loop, second)) ||
                    (is_known_in_advance(fn, from) && is_known_in_advance(fn, to));
    if (is_fixed && from == to && is_own_element(loop, first) && is_own_element(loop, second))
        return true;
    int64_t distance;
    if (is_fixed && shape_of(&loop->plan.divergence, from).stride && constant_distance(fn, from, to, &distance) &&
        fits_signed(distance, 48))
        return check_distance(loop, first, second, distance) &&
               (!repeats || check_distance(loop, second, first, -distance));
    if (from == to || !has_known_bounds(loop, first) || !has_known_bounds(loop, second) ||
        loop->checks.count >= MOST_CHECKS)
        return refuse(loop, "two iterations may touch the same memory");
    array_push(loop->arena, &loop->checks, (OverlapCheck){first, second});
    if (repeats)
        array_push(loop->arena, &loop->checks, (OverlapCheck){second, first});
    return true;
}

static bool prove_independence(LaneLoop *loop, ValueArray accesses)
{
    if (accesses.count > MOST_ACCESSES || loop->has_private_slots)
        return refuse(loop, "it has too many accesses, or a local array, to prove its iterations independent");
    for (uint32_t i = 0; i < accesses.count; i++) {
        for (uint32_t j = i; j < accesses.count; j++) {
            bool stores = op_of(loop->iteration, accesses.at[i]) == OP_STORE ||
                          op_of(loop->iteration, accesses.at[j]) == OP_STORE;
            if (stores && !check_pair(loop, accesses.at[i], accesses.at[j]))
                return false;
        }
    }
    return true;
}

/* ---- Tallies ---- */

static bool is_counter_update(const LaneLoop *loop, Value access)
{
    const Function *fn = loop->iteration;
    Access how = inst_of(fn, access)->access;
    return op_of(fn, access) == OP_ATOMIC_RMW && (how.operation == ATOMIC_ADD || how.operation == ATOMIC_SUB);
}

/* An update of `table[index]` may be delayed if nothing else in the loop could see that. */
static void consider_tally(LaneLoop *loop, Value update, ValueArray accesses)
{
    const Function *fn = loop->iteration;
    LaneAddress address = split_address(loop, operand(fn, update, 0));
    int64_t size = type_size(type_of(fn, update));
    bool is_table = !address.index || (is_varying(&loop->plan.divergence, address.index) && address.scale == size);
    for (uint32_t i = 0; i < address.term_count; i++)
        is_table &= is_known_in_advance(fn, address.terms[i].value);

    uint32_t old_checks = loop->checks.count;
    for (uint32_t i = 0; is_table && i < accesses.count; i++) {
        Value other = accesses.at[i];
        if (is_counter_update(loop, other) && type_of(fn, other) == type_of(fn, update))
            continue;
        is_table = op_of(fn, other) == OP_LOAD || op_of(fn, other) == OP_STORE || op_of(fn, other) == OP_ATOMIC_RMW;
        if (is_table && !never_meet(loop, update, other)) {
            is_table = has_known_bounds(loop, other);
            array_push(loop->arena, &loop->checks, (OverlapCheck){update, other});
        }
    }
    if (is_table && address.term_count)
        array_push(loop->arena, &loop->tallies, update);
    else
        loop->checks.count = old_checks;
}

bool check_legality(LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        if (!fits_a_lane(type_of(fn, fn->params.at[i])))
            return refuse(loop, "it has a value of a type that lanes cannot hold");
    }
    for (uint32_t i = 0; loop->permission == LANES_IF_UNTIED && i < loop->inputs.count; i++) {
        if (comes_from_thread_local(loop->fn, loop->inputs.at[i], DEEPEST_INPUT))
            return refuse(loop, "it uses a thread-local variable");
    }

    const uint32_t *uses = count_uses(fn, loop->arena);
    BitSet frame_pointers = find_frame_pointers(loop);
    ValueArray accesses = {0};
    for (Step step = FIRST_STEP; step < loop->plan.divergence.step_count; step++) {
        for_each_value (fn, loop->plan.divergence.steps[step].block, value) {
            if (!check_instruction(loop, value, uses, frame_pointers))
                return false;
            if (opcode_has(op_of(fn, value), TRAIT_ACCESS))
                array_push(loop->arena, &accesses, value);
        }
    }
    if (loop->permission == LANES_IF_PROVEN)
        return prove_independence(loop, accesses);
    for (uint32_t i = 0; i < accesses.count && loop->tallies.count < MOST_TALLIES; i++) {
        if (is_counter_update(loop, accesses.at[i]))
            consider_tally(loop, accesses.at[i], accesses);
    }
    return true;
}
