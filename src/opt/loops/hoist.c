/* Hoisting: what does not change in a loop moves to its preheader, and memory that a loop keeps updating at one
 * address stays in a value until the loop ends.
 *
 * Needs:  canonical loops, best rotated.
 * Keeps:  the control-flow graph. Promoted memory goes through a new slot, so slot promotion must follow.
 * Method: inner loops first. Only what would run more often than the preheader moves, since each hoisted value
 *         holds a register for the whole loop.
 * Cost:   linear for each level of nesting up to a limit; a loop with many writes keeps its loads.
 * Never:  a load that might fault, arithmetic that might trap, or a store, on a path that had none. */
#include "ir/analysis/alias.h"
#include "ir/analysis/frequency.h"
#include "opt/float_traps.h"

enum { MOST_WRITES = 192, MOST_ACCESSES_FOR_PROMOTION = 160, DEEPEST_LOOP = 16, MOST_PROMOTIONS = 32 };

typedef struct Hoister {
    Optimizer *opt;
    Function *fn;
    const LoopForest *forest;
    Aliasing aliasing;
    Frequencies frequencies;
    bool has_changed;

    /* The loop at hand. */
    const Loop *loop;
    Block preheader;
    ValueArray writes, accesses;
    EdgeArray exits;
    Block last_sure_block; /* it and its dominators run whenever the loop is entered, unless a call does not return */
    Block last_block_of_trip; /* the same, given that the test in the header lets a first trip begin */
    bool may_stop;
} Hoister;

static void survey_loop(Hoister *hoister)
{
    const Function *fn = hoister->fn;
    const Dominators *dominators = &hoister->opt->analysis.dominators;
    Arena *arena = &hoister->opt->scratch;
    BlockArray blocks = hoister->loop->blocks;
    hoister->writes.count = hoister->accesses.count = 0;
    hoister->may_stop = false;
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (fn, blocks.at[i], value) {
            if (!opcode_has(op_of(fn, value), TRAIT_READS | TRAIT_WRITES))
                continue;
            array_push(arena, &hoister->accesses, value);
            if (may_write_memory(fn, value))
                array_push(arena, &hoister->writes, value);
            hoister->may_stop |= !always_continues(fn, value);
        }
    }
    hoister->exits = loop_exits(fn, hoister->forest, hoister->loop, arena);
    Block sure = loop_latch(fn, hoister->forest, hoister->loop);
    sure = sure ? sure : hoister->loop->header;
    bool tests_at_top = false;
    for (uint32_t i = 0; i < hoister->exits.count; i++) {
        if (hoister->exits.at[i].from == hoister->loop->header)
            tests_at_top = true;
        else
            sure = common_dominator(dominators, sure, hoister->exits.at[i].from);
    }
    hoister->last_block_of_trip = sure;
    hoister->last_sure_block = tests_at_top ? hoister->loop->header : sure;
}

static bool is_sure_to_run(const Hoister *hoister, Value value)
{
    return !hoister->may_stop &&
           dominates(&hoister->opt->analysis.dominators, block_of(hoister->fn, value), hoister->last_sure_block);
}

/* A loop that is marked for lanes is not rotated, but OpenMP starts it only for a chunk that is not empty. */
static bool is_on_every_trip(const Hoister *hoister, Value value)
{
    Block last = is_lane_loop(hoister->opt, hoister->loop) ? hoister->last_block_of_trip : hoister->last_sure_block;
    return !hoister->may_stop && dominates(&hoister->opt->analysis.dominators, block_of(hoister->fn, value), last);
}

/* These fold into their users, so they move only when a user does. */
static bool is_free(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (is_vector(type_of(fn, value)) || is_for_gpu(fn))
        return op == OP_PTR_ADD && is_const(fn, right_of(fn, value));
    return op == OP_ICMP || op == OP_TRUNC || op == OP_PTRTOINT || op == OP_INTTOPTR ||
           (op == OP_PTR_ADD && is_const(fn, right_of(fn, value)));
}

static bool has_invariant_operands(const Hoister *hoister, Value value, uint32_t depth)
{
    const Function *fn = hoister->fn;
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (!is_loop_invariant(fn, hoister->forest, hoister->loop, operands.at[i]) &&
            !(depth && is_free(fn, operands.at[i]) && has_invariant_operands(hoister, operands.at[i], depth - 1)))
            return false;
    }
    return true;
}

static void move_to_preheader(Hoister *hoister, Value value)
{
    Function *fn = hoister->fn;
    if (is_loop_invariant(fn, hoister->forest, hoister->loop, value))
        return;
    for (uint32_t i = 0; i < operand_count(fn, value); i++)
        move_to_preheader(hoister, operand(fn, value, i));
    move_value(fn, value, terminator_of(fn, hoister->preheader));
    hoister->has_changed = true;
}

static bool can_hoist_load(const Hoister *hoister, Value load)
{
    const Function *fn = hoister->fn;
    if (!access_is_plain(inst_of(fn, load)->access))
        return false;
    Location location = location_of(&hoister->aliasing, load);
    if (!is_sure_to_run(hoister, load) && !is_always_readable(fn, &location))
        return false;
    if (flags_of(fn, load) & FLAG_INVARIANT)
        return true;
    for (uint32_t i = 0; i < hoister->writes.count; i++) {
        if (i == MOST_WRITES || may_clobber(&hoister->aliasing, hoister->writes.at[i], &location))
            return false;
    }
    return true;
}

static bool is_steady_math_call(const Hoister *hoister, Value value)
{
    const Function *fn = hoister->fn;
    return sets_only_errno(fn, value) && loop_of(hoister->forest, block_of(fn, value)) == hoister->loop &&
           is_sure_to_run(hoister, value) && has_invariant_operands(hoister, value, 0);
}

/* Calls that set errno move only all together, so that they keep their order, and only if nothing else uses it. */
static bool hoist_math_calls(Hoister *hoister)
{
    const Function *fn = hoister->fn;
    ValueArray accesses = hoister->accesses;
    bool has_any = false;
    for (uint32_t i = 0; i < accesses.count; i++)
        has_any |= is_steady_math_call(hoister, accesses.at[i]);
    for (uint32_t i = 0; has_any && i < accesses.count; i++) {
        if (!is_loop_invariant(fn, hoister->forest, hoister->loop, accesses.at[i]) &&
            may_touch_errno(&hoister->aliasing, accesses.at[i]) && !is_steady_math_call(hoister, accesses.at[i]))
            return false;
    }
    for (uint32_t i = 0; has_any && i < accesses.count; i++) {
        if (sets_only_errno(fn, accesses.at[i]))
            move_to_preheader(hoister, accesses.at[i]);
    }
    return has_any;
}

static bool can_hoist(const Hoister *hoister, Value value)
{
    const Function *fn = hoister->fn;
    if (op_of(fn, value) == OP_LOAD)
        return can_hoist_load(hoister, value);
    if (is_speculatable(fn, value))
        return !is_free(fn, value) && (!may_spring_trap(hoister->opt, value) || is_on_every_trip(hoister, value));
    bool is_math = op_of(fn, value) == OP_CALL && direct_callee(fn, value) && direct_callee(fn, value)->sets_only_errno;
    bool runs_anyway = is_math ? is_on_every_trip(hoister, value) : is_sure_to_run(hoister, value);
    bool is_computation = opcode_has(op_of(fn, value), TRAIT_PURE) || op_of(fn, value) == OP_CALL;
    return is_computation && runs_anyway && type_of(fn, value) != TYPE_TUPLE && !has_effects(fn, value) &&
           !is_convergent(fn, value) && !(may_read_memory(fn, value) && hoister->writes.count);
}

/* `(varying + a) + b` is `varying + (a + b)`, and the same for an address. */
static void regroup_invariants(Hoister *hoister, Value value)
{
    Function *fn = hoister->fn;
    const LoopForest *forest = hoister->forest;
    Opcode op = op_of(fn, value);
    if (op != OP_PTR_ADD || !is_loop_invariant(fn, forest, hoister->loop, right_of(fn, value)) ||
        is_const(fn, right_of(fn, value)))
        return;
    Value inner = left_of(fn, value);
    if (op_of(fn, inner) != op || !is_loop_invariant(fn, forest, hoister->loop, left_of(fn, inner)) ||
        is_loop_invariant(fn, forest, hoister->loop, inner))
        return;
    Builder b = builder_before(fn, terminator_of(fn, hoister->preheader));
    Value base = build_ptr_add(&b, left_of(fn, inner), right_of(fn, value), 0);
    *inst_of(fn, value) = (Inst){.op = OP_PTR_ADD, .type = type_of(fn, value), .args = {base, right_of(fn, inner)}};
    hoister->has_changed = true;
}

/* Where the flags allow it, `x / invariant` is `x * (1 / invariant)`. */
static void hoist_reciprocal(Hoister *hoister, Value division)
{
    Function *fn = hoister->fn;
    Inst inst = *inst_of(fn, division);
    Value divisor = right_of(fn, division);
    if (!(inst.flags & FLAG_REASSOCIATE) || !is_loop_invariant(fn, hoister->forest, hoister->loop, divisor) ||
        is_literal(fn, divisor) || element_bits(inst.type) < 32 || !is_speculatable(fn, division) ||
        !is_on_every_trip(hoister, division))
        return;
    Builder b = builder_before(fn, terminator_of(fn, hoister->preheader));
    b.loc = loc_of(fn, division);
    Value reciprocal = build_inst(&b, inst, VALUES(const_float(fn, inst.type, 1), divisor));
    inst_of(fn, division)->op = OP_FMUL;
    set_operand(fn, division, 1, reciprocal);
    hoister->has_changed = true;
}

static void hoist_values(Hoister *hoister)
{
    enum { FREE_DEPTH = 2 };
    const Function *fn = hoister->fn;
    const float *frequency = hoister->frequencies.of_block;
    for (uint32_t i = 0; i < hoister->loop->blocks.count; i++) {
        Block block = hoister->loop->blocks.at[i];
        if (frequency[block] < frequency[hoister->preheader] || loop_of(hoister->forest, block) != hoister->loop)
            continue;
        for (Value value = first_non_phi(fn, block), next; value != terminator_of(fn, block); value = next) {
            next = next_value(fn, value);
            bool varies = !has_invariant_operands(hoister, value, FREE_DEPTH);
            if (varies && op_of(fn, value) == OP_FDIV)
                hoist_reciprocal(hoister, value);
            else if (varies)
                regroup_invariants(hoister, value);
            else if (can_hoist(hoister, value))
                move_to_preheader(hoister, value);
        }
    }
}

static bool is_access_to(const Hoister *hoister, Value access, const Location *location, Type type)
{
    const Function *fn = hoister->fn;
    if (!is_plain_access(fn, access) || accessed_type(fn, access) != type)
        return false;
    Location accessed = location_of(&hoister->aliasing, access);
    return accessed.base == location->base && accessed.offset == location->offset &&
           accessed.access.alias_type == location->access.alias_type &&
           accessed.access.alias_member == location->access.alias_member;
}

static bool comes_before(const Hoister *hoister, uint32_t position, Value store)
{
    const Function *fn = hoister->fn;
    Block block = block_of(fn, hoister->accesses.at[position]);
    if (block != block_of(fn, store))
        return dominates(&hoister->opt->analysis.dominators, block, block_of(fn, store));
    while (position < hoister->accesses.count && hoister->accesses.at[position] != store)
        position++;
    return position < hoister->accesses.count;
}

/* A write may give memory a new type, so types do not allow the store to move down past one. */
static bool can_promote(const Hoister *hoister, Value store, const Location *location)
{
    const Function *fn = hoister->fn;
    bool is_private = is_private_object(&hoister->aliasing, location->object) && is_always_readable(fn, location);
    if (!is_loop_invariant(fn, hoister->forest, hoister->loop, location->base) ||
        !(is_private || is_sure_to_run(hoister, store)))
        return false;
    Location untyped = *location;
    untyped.access = (Access){0};
    for (uint32_t i = 0; i < hoister->accesses.count; i++) {
        Value access = hoister->accesses.at[i];
        if (is_loop_invariant(fn, hoister->forest, hoister->loop, access) ||
            is_access_to(hoister, access, location, accessed_type(fn, store)))
            continue;
        if (may_observe(&hoister->aliasing, access, location) || may_clobber(&hoister->aliasing, access, location))
            return false;
        if (may_clobber(&hoister->aliasing, access, &untyped) &&
            !(is_sure_to_run(hoister, store) && comes_before(hoister, i, store)))
            return false;
    }
    return true;
}

static void promote_location(Hoister *hoister, Value store, const Location *location)
{
    Function *fn = hoister->fn;
    Type type = accessed_type(fn, store);
    Value slot = add_slot(fn, type_size(type), max_u32(access_align(location->access), 16));
    for (uint32_t i = 0; i < hoister->accesses.count; i++) {
        Value access = hoister->accesses.at[i];
        if (!is_loop_invariant(fn, hoister->forest, hoister->loop, access) &&
            is_access_to(hoister, access, location, type))
            set_operand(fn, access, 0, slot);
    }
    Builder b = builder_before(fn, terminator_of(fn, hoister->preheader));
    b.loc = loc_of(fn, store);
    Value address = build_offset(&b, location->base, location->offset);
    build_store(&b, slot, build_load(&b, type, address, location->access), location->access);
    for (uint32_t i = 0; i < hoister->exits.count; i++) {
        Edge exit = hoister->exits.at[i];
        if (predecessors_of(fn, exit.to).at[0] == exit.from) {
            builder_move(&b, exit.to, first_non_phi(fn, exit.to));
            build_store(&b, address, build_load(&b, type, slot, location->access), location->access);
        }
    }
    hoister->has_changed = true;
}

static bool has_own_exits(const Hoister *hoister)
{
    for (uint32_t i = 0; i < hoister->exits.count; i++) {
        if (op_of(hoister->fn, terminator_of(hoister->fn, hoister->exits.at[i].from)) == OP_INDIRECT_JUMP ||
            block_info(hoister->fn, hoister->exits.at[i].to)->is_address_taken)
            return false;
    }
    return hoister->exits.count && hoister->exits.count <= MOST_PROMOTIONS;
}

static void promote_memory(Hoister *hoister, Value first_new)
{
    const Function *fn = hoister->fn;
    if (hoister->accesses.count > MOST_ACCESSES_FOR_PROMOTION || !has_own_exits(hoister) ||
        is_lane_loop(hoister->opt, hoister->loop))
        return;
    for (uint32_t i = 0, count = 0; i < hoister->writes.count && count < MOST_PROMOTIONS; i++) {
        Value store = hoister->writes.at[i];
        if (op_of(fn, store) != OP_STORE || !access_is_plain(inst_of(fn, store)->access))
            continue;
        Location location = location_of(&hoister->aliasing, store);
        if (!(op_of(fn, location.base) == OP_SLOT && location.base >= first_new) &&
            can_promote(hoister, store, &location)) {
            promote_location(hoister, store, &location);
            count++;
        }
    }
}

Change hoist_invariants(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    if (!forest->loops.count)
        return UNCHANGED;
    Hoister hoister = {.opt = opt,
                       .fn = fn,
                       .forest = forest,
                       .aliasing = analyze_aliasing(fn, &opt->scratch),
                       .frequencies = estimate_frequencies(fn, forest, &opt->scratch)};
    Value first_new = fn->value_count;
    for (uint32_t i = forest->loops.count; i--;) {
        hoister.loop = forest->loops.at[i];
        hoister.preheader = loop_preheader(fn, forest, hoister.loop);
        if (!hoister.preheader || (hoister.loop->depth > DEEPEST_LOOP && hoister.loop->first_child))
            continue;
        survey_loop(&hoister);
        hoist_values(&hoister);
        if (hoist_math_calls(&hoister))
            hoist_values(&hoister);
        promote_memory(&hoister, first_new);
    }
    return hoister.has_changed ? CHANGED_VALUES : UNCHANGED;
}
