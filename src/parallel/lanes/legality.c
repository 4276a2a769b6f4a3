/* Whether the iterations of a loop may run side by side.
 *
 * Needs:  the iteration, with its mask plan.
 * Method: a loop that OpenMP calls parallel may, unless something ties its iterations to a thread or an order. Any
 *         other loop needs a proof. So does a parallel loop whenever its team turns out to have one thread.
 * Cost:   linear, and that of the proof. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "opt/calls/math_calls.h"

/* ---- Single instructions ---- */

bool fits_a_lane(Type type)
{
    TypeKind kind = type_kind(type);
    return !is_vector(type) &&
           IS_AMONG(kind, TYPE_VOID, TYPE_I1, TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64, TYPE_PTR);
}

static bool check_types(LaneLoop *loop, Value value)
{
    const Function *fn = loop->iteration;
    bool fits = fits_a_lane(type_of(fn, value));
    for (uint32_t i = 0; i < operand_count(fn, value); i++)
        fits &= fits_a_lane(type_of(fn, operand(fn, value, i)));
    return fits || refuse(loop, "it has a value of a type that lanes cannot hold");
}

/* An access that walks through an array in every iteration cannot be of errno. */
static bool may_use_errno(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (!opcode_has(op_of(fn, value), TRAIT_ACCESS) || !has_type_of_errno(inst_of(fn, value)->access))
                continue;
            bool is_walk = IS_AMONG(op_of(fn, value), OP_LOAD, OP_STORE) && !is_masked(loop, value) &&
                           access_pattern(loop, value) == PATTERN_CONSECUTIVE;
            if (!is_walk)
                return true;
        }
    }
    return false;
}

/* All that is left of a square root is a call that sets errno to EDOM, in whatever order lanes make it. */
static bool check_plain_call(LaneLoop *loop, Value call, const Global *callee)
{
    if (callee->id >= loop->first_bundled && callee->attributes & ATTR_NO_MEMORY)
        return true;
    if (!is_math_call(loop->iteration, call, "sqrt", 1))
        return refuse(loop, "it calls '%s', which has no vector form", callee->name->text);
    return (runs_lane_by_lane(loop, call) && !may_use_errno(loop)) ||
           refuse(loop, "it may use errno, which '%s' sets unless -fno-math-errno is given", callee->name->text);
}

static bool check_call(LaneLoop *loop, Value call)
{
    const Global *callee = direct_callee(loop->iteration, call);
    if (!callee)
        return refuse(loop, "it calls a function through a pointer");
    if (loop->is_plain_c)
        return check_plain_call(loop, call, callee);
    if (!(callee->attributes & ATTR_NO_MEMORY) || depends_on_thread(loop->iteration, call))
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
        if (op_of(fn, operand(fn, value, i)) == OP_GLOBAL && depends_on_thread(fn, operand(fn, value, i)))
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
        return opcode_has(op, TRAIT_LANEWISE | TRAIT_ACROSS_LANES | TRAIT_TERMINATOR) ||
               refuse(loop, "it has an operation with no vector form");
    }
}

/* ---- Tallies ---- */

/* An update of `table[index]` may be delayed if nothing else in the loop could see that. */
static void consider_tally(LaneLoop *loop, Value update, ValueArray accesses)
{
    const Function *fn = loop->iteration;
    LaneAddress address = split_address(loop, operand(fn, update, 0));
    int64_t size = type_size(type_of(fn, update));
    bool is_table = !address.index || (is_varying(&loop->plan.divergence, address.index) && address.scale == size);
    for (uint32_t i = 0; i < address.shared.count; i++)
        is_table &= is_known_in_advance(fn, address.shared.terms[i].factors[0].value);

    uint32_t old_checks = loop->tally_checks.count;
    for (uint32_t i = 0; is_table && i < accesses.count; i++) {
        Value other = accesses.at[i];
        if (is_counter_update(loop, other) && type_of(fn, other) == type_of(fn, update))
            continue;
        is_table = op_of(fn, other) == OP_LOAD || op_of(fn, other) == OP_STORE || op_of(fn, other) == OP_ATOMIC_RMW;
        if (is_table && !never_meet(loop, update, other)) {
            is_table = has_known_bounds(loop, other);
            array_push(loop->arena, &loop->tally_checks, (OverlapCheck){.first = update, .second = other});
        }
    }
    if (is_table && address.shared.count)
        array_push(loop->arena, &loop->tallies, update);
    else
        loop->tally_checks.count = old_checks;
}

bool check_legality(LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        if (!fits_a_lane(type_of(fn, fn->params.at[i])))
            return refuse(loop, "it has a value of a type that lanes cannot hold");
    }
    if (loop->permission == LANES_IF_UNTIED && inputs_depend_on_thread(loop))
        return refuse(loop, "it uses a thread-local variable");

    const uint32_t *uses = count_uses(fn, loop->arena);
    BitSet frame_pointers = find_frame_pointers(loop);
    ValueArray accesses = {0};
    for (PlanStep step = FIRST_STEP; step < loop->plan.divergence.step_count; step++) {
        for_each_value (fn, loop->plan.divergence.steps[step].block, value) {
            if (!check_instruction(loop, value, uses, frame_pointers))
                return false;
            if (opcode_has(op_of(fn, value), TRAIT_ACCESS))
                array_push(loop->arena, &accesses, value);
        }
    }
    if (wants_proof(loop))
        loop->proof = prove_independence(loop, accesses);
    if (loop->permission == LANES_IF_PROVEN) {
        loop->hint.safe_lanes = loop->proof.safe_lanes;
        return !loop->proof.flaw || refuse(loop, "%s", loop->proof.flaw);
    }
    /* A team of many threads should not have fewer lanes for the sake of a team of one. */
    if (!loop->proof.flaw && loop->proof.safe_lanes)
        loop->proof = (Proof){.flaw = "an iteration touches memory that an earlier one does"};
    for (uint32_t i = 0; i < accesses.count && loop->tallies.count < MOST_TALLIES; i++) {
        if (is_counter_update(loop, accesses.at[i]))
            consider_tally(loop, accesses.at[i], accesses);
    }
    return true;
}
