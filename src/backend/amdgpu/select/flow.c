/* Control flow: the mask plan as machine blocks.
 *
 * Each step has a gate, which only linear edges reach: it sets exec, and may skip the step. A block's step also
 * has a body, which the logical edges join, so that vector moves on them run with the right lanes.
 *
 * The sets of waiting lanes, and phis that live in SGPRs, are variables along the linear edges. Each edge
 * carries their bindings; where edges disagree, the gate gets a phi. Gates set exec eagerly, and tidy.c drops
 * what turns out to be needless once the allocator has placed its moves. */
#include "backend/amdgpu/select/selector.h"

#include <string.h>

enum {
    SKIP_COST = 7, /* a branch around less than this would cost more than it saves */
    DEEPEST_WEIGHED_LOOP = 6,
};

typedef struct Binding {
    uint64_t key; /* the step that reads it, then its phi; none for the lanes waiting there */
    Source source;
} Binding;

typedef struct Arrival {
    uint32_t from;
    Array(Binding) bindings; /* by ascending key; an absent mask is empty, and anything else undefined */
    Source exec;             /* what it is known to hold */
} Arrival;

typedef struct OpenPhi {
    uint64_t key;
    MachineOperand *back_input;
} OpenPhi;

typedef struct StepState {
    uint32_t gate;
    Array(Arrival) arrivals;
    Array(OpenPhi) open_phis; /* of a loop's header */
    Source lanes;
    bool has_lanes;       /* surely */
    uint64_t cost_before; /* of all earlier steps */
} StepState;

typedef struct Walker {
    Selector *s;
    const Flow *flow;
    StepState *states;
    MachineOperand **vector_phis; /* by value: the operands of each piece's phi, one list after another */
    Map early_inputs;             /* by phi and predecessor */
    Arrival now;
} Walker;

enum { POLLS = 1, SIGNALS = 2 };

static uint8_t signalling_in(const Function *fn, const LoopForest *forest, Block block)
{
    uint8_t found = 0;
    for_each_value (fn, block, value) {
        Opcode op = op_of(fn, value);
        if (op == OP_LOAD && loop_of(forest, block) && !access_is_plain(inst_of(fn, value)->access))
            found |= POLLS;
        if (op == OP_ATOMIC_RMW || op == OP_CMPXCHG || (op == OP_STORE && !access_is_plain(inst_of(fn, value)->access)))
            found |= SIGNALS;
    }
    return found;
}

/* The first side of a branch runs first. If it spins on a flag that only the other side sets, the wave never gets
 * there, so the two change places. */
static bool put_off_polling(Function *fn, const LoopAnalysis *loops, Arena *arena)
{
    BlockArray order = loops->forest.order;
    uint8_t *below = arena_zeroed(arena, uint8_t, fn->blocks.count); /* in all that a block dominates */
    bool has_changed = false;

    for (uint32_t i = loops->forest.loops.count ? order.count : 0; i-- > 0;) {
        Block block = order.at[i], *sides = successors_of(fn, block).at;
        Value branch = terminator_of(fn, block);
        below[block] |= signalling_in(fn, &loops->forest, block);
        below[immediate_dominator(&loops->dominators, block)] |= below[block];
        if (op_of(fn, branch) != OP_BRANCH || !(below[sides[0]] & POLLS) || below[sides[1]] != SIGNALS ||
            loop_of(&loops->forest, sides[0]) != loop_of(&loops->forest, sides[1]))
            continue;
        Builder b = builder_before(fn, branch);
        set_operand(fn, branch, 0, build_not(&b, operand(fn, branch, 0)));
        inst_of(fn, branch)->flags = 0;
        Block first = sides[0];
        sides[0] = sides[1];
        sides[1] = first;
        has_changed = true;
    }
    return has_changed;
}

Flow *plan_flow(Function *fn, Arena *arena)
{
    Flow *flow = arena_new(arena, Flow);
    flow->loops = prepare_for_masks(fn, true, arena);
    if (put_off_polling(fn, &flow->loops, arena))
        flow->loops = prepare_for_masks(fn, true, arena);
    flow->plan = plan_masks(fn, &flow->loops, gpu_divergence_source, NULL, arena);
    return flow;
}

/* ---- Bindings ---- */

static uint32_t binding_position(const Arrival *arrival, uint64_t key)
{
    uint32_t low = 0, high = arrival->bindings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (arrival->bindings.at[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_mask_variable(const Selector *s, uint64_t key)
{
    Value phi = (Value)key;
    return !phi || (type_of(s->fn, phi) == TYPE_I1 && !is_uniform(s->divergence, phi));
}

static uint32_t variable_width(const Selector *s, uint64_t key)
{
    Value phi = (Value)key;
    return !phi || type_of(s->fn, phi) == TYPE_I1 ? s->mask_width : word_count(type_of(s->fn, phi));
}

static Source look_up(const Selector *s, const Arrival *arrival, uint64_t key)
{
    uint32_t at = binding_position(arrival, key);
    if (at < arrival->bindings.count && arrival->bindings.at[at].key == key)
        return arrival->bindings.at[at].source;
    return is_mask_variable(s, key) ? constant_source(0, s->mask_width) : NO_SOURCE;
}

static void bind(Selector *s, Arrival *arrival, uint64_t key, Source source)
{
    uint32_t at = binding_position(arrival, key);
    if (at == arrival->bindings.count || arrival->bindings.at[at].key != key) {
        array_reserve(s->arena, &arrival->bindings, 1);
        memmove(arrival->bindings.at + at + 1, arrival->bindings.at + at,
                (arrival->bindings.count++ - at) * sizeof(Binding));
    }
    arrival->bindings.at[at] = (Binding){key, unflagged(source)};
}

/* A copy, without the variables of one step. */
static Arrival without_step(Selector *s, const Arrival *arrival, PlanStep step)
{
    Arrival copy = {.exec = arrival->exec};
    for (uint32_t i = 0; i < arrival->bindings.count; i++) {
        if (arrival->bindings.at[i].key >> 32 != step)
            array_push(s->arena, &copy.bindings, arrival->bindings.at[i]);
    }
    return copy;
}

static MachineOperand scalar_phi_input(Selector *s, Source source, uint32_t from)
{
    if (source.kind == SOURCE_CONSTANT || source.kind == SOURCE_FIXED) {
        uint32_t block = s->block;
        s->block = from;
        s->is_in_finished_block = true;
        source = source.kind == SOURCE_CONSTANT ? make_scalar_constant(s, source) : in_sgpr(s, source);
        s->block = block;
        s->is_in_finished_block = false;
    }
    MachineOperand input = source_operand(s, source);
    input.predecessor = from;
    return input;
}

/* Returns its operands; a header's phi has room for the back edge. */
static MachineOperand *add_scalar_phi(Walker *walker, uint64_t key, uint32_t extra)
{
    Selector *s = walker->s;
    const StepState *state = &walker->states[s->step];
    Source result = fresh_register(s, SCALAR_FILE, variable_width(s, key));
    MachineOperand *operands =
        machine_append(s->machine, state->gate, MACHINE_PHI, 0, NULL, 1 + state->arrivals.count + extra)->operands;

    operands[0] = def_operand(result.value);
    for (uint32_t i = 0; i < state->arrivals.count; i++)
        operands[1 + i] = scalar_phi_input(s, look_up(s, &state->arrivals.at[i], key), state->arrivals.at[i].from);
    bind(s, &walker->now, key, result);
    return operands;
}

static void merge_arrivals(Walker *walker)
{
    Selector *s = walker->s;
    const StepState *state = &walker->states[s->step];
    Arrival *now = &walker->now;

    *now = without_step(s, state->arrivals.at, NO_STEP);
    for (const Arrival *other = state->arrivals.at + 1; other < state->arrivals.at + state->arrivals.count; other++) {
        for (uint32_t i = 0; i < other->bindings.count; i++)
            bind(s, now, other->bindings.at[i].key, other->bindings.at[i].source);
        if (!same_source(other->exec, now->exec))
            now->exec = NO_SOURCE;
    }
    for (uint32_t i = 0; state->arrivals.count > 1 && i < now->bindings.count; i++) {
        Binding binding = now->bindings.at[i];
        bool differs = false;
        for (uint32_t j = 0; j < state->arrivals.count; j++)
            differs |= !same_source(look_up(s, &state->arrivals.at[j], binding.key), binding.source);
        if (differs)
            add_scalar_phi(walker, binding.key, 0);
    }
}

static bool lives_in_vgprs(const Selector *s, Value phi)
{
    Type type = type_of(s->fn, phi);
    return type != TYPE_I1 && (is_float(type) || !is_uniform(s->divergence, phi));
}

static void open_phi(Walker *walker, uint64_t key)
{
    OpenPhi phi = {key, add_scalar_phi(walker, key, 1) + 2};
    array_push(walker->s->arena, &walker->states[walker->s->step].open_phis, phi);
}

static void open_variables_of(Walker *walker, Block block)
{
    Selector *s = walker->s;
    for_each_phi (s->fn, block, phi) {
        if (!lives_in_vgprs(s, phi))
            open_phi(walker, pair_key(s->divergence->step_of[block], phi));
    }
}

static void open_loop(Walker *walker, const Loop *loop)
{
    const Divergence *divergence = walker->s->divergence;
    const LoopDivergence *info = &divergence->loops[loop->index];

    open_variables_of(walker, loop->header);
    for (uint32_t i = 0; info->is_divergent && i < info->exits.count; i++) {
        open_variables_of(walker, info->exits.at[i]);
        if (!walker->flow->plan.blocks[info->exits.at[i]].same_lanes_as)
            open_phi(walker, pair_key(divergence->step_of[info->exits.at[i]], NO_VALUE));
    }
}

/* ---- Linear edges. Their source block has its terminator by now ---- */

static void add_linear_edge(Walker *walker, Arrival arrival, uint32_t from, PlanStep to, float probability)
{
    Selector *s = walker->s;
    StepState *target = &walker->states[to];

    machine_add_edge(s->machine, EDGES_LINEAR, from, target->gate, probability);
    arrival.from = from;
    if (to > s->step)
        array_push(s->arena, &target->arrivals, arrival);
    for (uint32_t i = 0; i < target->open_phis.count; i++)
        *target->open_phis.at[i].back_input =
            scalar_phi_input(s, look_up(s, &arrival, target->open_phis.at[i].key), from);
}

static void commit_branch(Draft *draft, AmdOpcode opcode)
{
    draft_code(draft, opcode);
    draft_commit(draft, 0)->opcode = AMD_BRANCH_SEQUENCE;
}

static void emit_exec_branch(Selector *s, AmdOpcode opcode)
{
    Draft draft;
    draft_begin(&draft, s);
    commit_branch(&draft, opcode);
}

static void emit_jump(Selector *s, uint32_t block)
{
    machine_append(s->machine, block, MACHINE_JUMP, s->loc, NULL, 0);
}

static void set_exec(Walker *walker, Source lanes)
{
    Selector *s = walker->s;
    Draft draft;
    if (same_source(walker->now.exec, lanes))
        return;
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, by_width(s->mask_width, S_MOV_B32, S_MOV_B64));
    set_field(code, FIELD_DST, AMD_EXEC, s->mask_width);
    code->traits = CODE_PURE;
    draft_read(&draft, 0, unflagged(lanes));
    draft_commit(&draft, 0);
    walker->now.exec = lanes;
}

/* ---- Logical edges ---- */

/* The halves of an integer are carried apart, as they are mostly computed; but a counter is compared and added whole.
 */
static uint32_t piece_count(const Selector *s, Value phi)
{
    const Function *fn = s->fn;
    bool is_counter = operand_count(fn, phi) == 2 && (match_partner(fn, operand(fn, phi, 0), OP_ADD, phi) ||
                                                      match_partner(fn, operand(fn, phi, 1), OP_ADD, phi));
    return type_of(fn, phi) == TYPE_I64 && !is_counter ? 2 : 1;
}

static MachineOperand *vector_phi(Walker *walker, Value phi, uint32_t piece)
{
    Selector *s = walker->s;
    uint32_t size = 1 + operand_count(s->fn, phi);
    if (!walker->vector_phis[phi])
        walker->vector_phis[phi] = arena_zeroed(s->machine->arena, MachineOperand, size * piece_count(s, phi));
    return walker->vector_phis[phi] + piece * size;
}

static Source phi_piece(Selector *s, Value phi, Value input, uint32_t piece)
{
    return piece_count(s, phi) == 1 ? whole_of(s, input) : word_of(s, input, piece);
}

static void give_vector_input(Walker *walker, Value phi, Block from, uint32_t position)
{
    Selector *s = walker->s;
    Value input = operand(s->fn, phi, position);

    for (uint32_t piece = 0; op_of(s->fn, input) != OP_UNDEF && piece < piece_count(s, phi); piece++) {
        const Source *early = map_get(&walker->early_inputs, pair_key(2 * phi + piece, from)).pointer;
        MachineOperand *slot = vector_phi(walker, phi, piece) + 1 + position;
        *slot = source_operand(s, early ? *early : in_vgpr(s, phi_piece(s, phi, input, piece)));
        slot->predecessor = s->block;
    }
}

static Arrival take_edge(Walker *walker, Arrival arrival, Block from, Block to, Source lanes)
{
    Selector *s = walker->s;
    const Function *fn = s->fn;
    PlanStep step = s->divergence->step_of[to];
    uint32_t position = predecessor_index(fn, to, from);
    bool enters_loop = step > s->step && is_loop_header(&walker->flow->loops.forest, to);

    machine_add_edge(s->machine, EDGES_LOGICAL, s->block, s->body_of_step[step],
                     1.0F / (float)successors_of(fn, from).count);
    if (!walker->flow->plan.blocks[to].same_lanes_as && !enters_loop)
        bind(s, &arrival, pair_key(step, NO_VALUE),
             mask_op(s, OP_OR, look_up(s, &arrival, pair_key(step, NO_VALUE)), lanes));
    for_each_phi (fn, to, phi) {
        Value input = operand(fn, phi, position);
        uint64_t key = pair_key(step, phi);
        if (lives_in_vgprs(s, phi)) {
            give_vector_input(walker, phi, from, position);
        } else if (is_mask_variable(s, key)) {
            Source set = mask_op(s, OP_AND, unflagged(whole_of(s, input)), lanes);
            if (block_of(fn, input) == from && successors_of(fn, from).count == 1)
                set = active_mask(s, input);
            bind(s, &arrival, key, mask_op(s, OP_OR, look_up(s, &arrival, key), set));
        } else if (op_of(fn, input) != OP_UNDEF) {
            Source source = whole_of(s, input);
            bind(s, &arrival, key, source.kind == SOURCE_CONSTANT ? source : in_sgpr(s, source));
        }
    }
    return arrival;
}

/* An empty side of a divergent branch needs no exec of its own if its phi inputs are in place beforehand. */
static void place_inputs_early(Walker *walker, Block side)
{
    Selector *s = walker->s;
    const Function *fn = s->fn;
    const LoopForest *forest = &walker->flow->loops.forest;

    if (op_of(fn, first_value(fn, side)) != OP_JUMP || loop_of(forest, side) != s->divergence->steps[s->step].loop)
        return;
    Block join = successors_of(fn, side).at[0];
    for_each_phi (fn, join, phi) {
        Value input = phi_input(fn, phi, side);
        for (uint32_t piece = 0; lives_in_vgprs(s, phi) && op_of(fn, input) != OP_UNDEF && piece < piece_count(s, phi);
             piece++) {
            Source source = phi_piece(s, phi, input, piece);
            if (is_vector_source(source))
                continue;
            source = copy_to_vgpr(s, source);
            map_slot(s->arena, &walker->early_inputs, pair_key(2 * phi + piece, side))->pointer =
                arena_copy(s->arena, &source, sizeof source);
        }
    }
}

static void leave_by_uniform_branch(Walker *walker, Block block)
{
    Selector *s = walker->s;
    const StepInfo *info = &s->divergence->steps[s->step];
    Arrival sides[2];
    Draft draft;

    for (uint32_t i = 0; i < 2; i++)
        sides[i] = take_edge(walker, without_step(s, &walker->now, NO_STEP), block, successors_of(s->fn, block).at[i],
                             walker->states[s->step].lanes);
    draft_test(&draft, s, left_of(s->fn, terminator_of(s->fn, block)));
    commit_branch(&draft, S_CBRANCH_SCC1);
    add_linear_edge(walker, sides[0], s->block, info->next[0], 0.5F);
    if (info->next[0] != info->next[1]) {
        add_linear_edge(walker, sides[1], s->block, info->next[1], 0.5F);
        return;
    }
    uint32_t detour = machine_add_block(s->machine, s->machine->blocks.at[s->block].frequency);
    machine_add_edge(s->machine, EDGES_LINEAR, s->block, detour, 0.5F);
    emit_jump(s, detour);
    add_linear_edge(walker, sides[1], detour, info->next[1], 1);
}

static void leave_block(Walker *walker, Block block)
{
    Selector *s = walker->s;
    const Function *fn = s->fn;
    Value terminator = terminator_of(fn, block);
    BlockArray successors = successors_of(fn, block);

    s->loc = loc_of(fn, terminator);
    if (op_of(fn, terminator) == OP_RETURN) {
        select_return(s, terminator);
        return;
    }
    if (op_of(fn, terminator) == OP_JUMP) {
        walker->now = take_edge(walker, walker->now, block, successors.at[0], walker->states[s->step].lanes);
    } else if (ends_in_divergent_branch(fn, s->divergence, block)) {
        Value condition = left_of(fn, terminator), opposite = match_not(fn, condition);
        Source sides[] = {active_mask(s, condition), opposite
                                                         ? active_mask(s, opposite)
                                                         : mask_without(s, exec_source(s), whole_of(s, condition))};
        for (uint32_t i = 0; i < 2; i++) {
            place_inputs_early(walker, successors.at[i]);
            walker->now = take_edge(walker, walker->now, block, successors.at[i], sides[i]);
        }
    } else {
        leave_by_uniform_branch(walker, block);
        return;
    }
    emit_jump(s, s->block);
    add_linear_edge(walker, walker->now, s->block, s->divergence->steps[s->step].next[0], 1);
}

/* ---- Steps ---- */

static void define_phis(Walker *walker, Block block)
{
    Selector *s = walker->s;
    for_each_phi (s->fn, block, phi) {
        Source pieces[2];
        if (!lives_in_vgprs(s, phi)) {
            Source source = look_up(s, &walker->now, pair_key(s->step, phi));
            hold(s, phi, source.kind == SOURCE_NONE ? constant_source(0, variable_width(s, phi)) : source);
            continue;
        }
        for (uint32_t piece = 0; piece < piece_count(s, phi); piece++) {
            MachineInstruction *instruction =
                machine_append(s->machine, s->body_of_step[s->step], MACHINE_PHI, 0, NULL, 0);
            pieces[piece] = fresh_register(s, VECTOR_FILE, word_count(type_of(s->fn, phi)) / piece_count(s, phi));
            instruction->operands = vector_phi(walker, phi, piece);
            instruction->operand_count = 1 + operand_count(s->fn, phi);
            instruction->operands[0] = def_operand(pieces[piece].value);
        }
        hold_words(s, phi, pieces, piece_count(s, phi));
    }
}

static void pass_gate(Walker *walker, Block block)
{
    Selector *s = walker->s;
    const BlockPlan *plan = &walker->flow->plan.blocks[block];
    const Loop *loop = s->divergence->steps[s->step].loop;
    StepState *state = &walker->states[s->step];
    const StepState *same = plan->same_lanes_as ? &walker->states[s->divergence->step_of[plan->same_lanes_as]] : NULL;
    bool is_header = loop && loop->header == block;

    merge_arrivals(walker);
    if (is_header)
        open_loop(walker, loop);
    define_phis(walker, block);
    state->lanes = same        ? same->lanes
                   : is_header ? in_sgpr(s, exec_source(s))
                               : look_up(s, &walker->now, pair_key(s->step, NO_VALUE));
    state->has_lanes = !plan->skip_to || (same && same->has_lanes);
    walker->now = without_step(s, &walker->now, s->step);
    /* Both edges to a header come with its lanes in exec. */
    if (is_header)
        walker->now.exec = state->lanes;
    set_exec(walker, state->lanes);

    if (!state->has_lanes && walker->states[plan->skip_to].cost_before - state->cost_before >= SKIP_COST) {
        emit_exec_branch(s, S_CBRANCH_EXECZ);
        add_linear_edge(walker, without_step(s, &walker->now, NO_STEP), state->gate, plan->skip_to, 0.125F);
        state->has_lanes = true;
    } else {
        emit_jump(s, state->gate);
    }
    machine_add_edge(s->machine, EDGES_LINEAR, state->gate, s->body_of_step[s->step], 1);
}

static void select_block(Walker *walker, Block block)
{
    Selector *s = walker->s;
    StepState *state = &walker->states[s->step];

    /* A gate belongs to the branch that chose its lanes. */
    BlockArray sources = predecessors_of(s->fn, block);
    s->loc = loc_of(s->fn, sources.count == 1 ? terminator_of(s->fn, sources.at[0]) : first_non_phi(s->fn, block));
    if (block == ENTRY_BLOCK) {
        select_entry(s);
        walker->now.exec = state->lanes = in_sgpr(s, exec_source(s));
        state->has_lanes = true;
    } else {
        pass_gate(walker, block);
    }
    s->block = s->body_of_step[s->step];
    for (Value value = first_non_phi(s->fn, block); value != terminator_of(s->fn, block);
         value = next_value(s->fn, value))
        select_value(s, value);
    leave_block(walker, block);
}

static void select_loop_end(Walker *walker)
{
    Selector *s = walker->s;
    const StepInfo *info = &s->divergence->steps[s->step];

    merge_arrivals(walker);
    set_exec(walker, look_up(s, &walker->now, pair_key(info->next[0], NO_VALUE)));
    emit_exec_branch(s, S_CBRANCH_EXECNZ);
    add_linear_edge(walker, walker->now, s->block, info->next[0], 0.875F);
    walker->now.exec = constant_source(0, s->mask_width);
    add_linear_edge(walker, without_step(s, &walker->now, info->next[0]), s->block, info->next[1], 0.125F);
}

/* Scalar instructions run even with no lanes, so one that may trap or has an effect must be skipped. */
static uint32_t cost_of(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    switch (op_of(fn, value)) {
    case OP_LOAD: return s->is_unwritten[value] && is_uniform(s->divergence, value) ? SKIP_COST : 3;
    case OP_STORE: return 2;
    case OP_INTRINSIC: return has_effects(fn, value) || is_convergent(fn, value) ? SKIP_COST : 1;
    case OP_FDIV:
    case OP_SQRT:
    case OP_CALL:
    case OP_FENCE:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return SKIP_COST;
    case OP_PHI:
    case OP_JUMP:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_BITCAST:
    case OP_SPACE_CAST: return 0;
    default: return 1;
    }
}

static void add_blocks(Walker *walker)
{
    Selector *s = walker->s;
    uint64_t cost = 0;

    for (PlanStep step = FIRST_STEP; step < s->divergence->step_count; step++) {
        const StepInfo *info = &s->divergence->steps[step];
        float frequency = (float)(1U << 3 * min_u32(info->loop ? info->loop->depth : 0, DEEPEST_WEIGHED_LOOP));
        walker->states[step].cost_before = cost;
        if (!step_is_used(s->divergence, step))
            continue;
        s->body_of_step[step] = walker->states[step].gate = machine_add_block(s->machine, frequency);
        if (info->block > ENTRY_BLOCK)
            s->body_of_step[step] = machine_add_block(s->machine, frequency);
        cost += info->loop && info->loop->header == info->block ? SKIP_COST : 0;
        for_each_value (s->fn, info->block, value)
            cost += cost_of(s, value);
    }
}

void select_instructions(Unit *unit, const Flow *flow)
{
    const Divergence *divergence = &flow->plan.divergence;
    Selector s = {
        .unit = unit,
        .program = unit->program,
        .fn = unit->fn,
        .machine = unit->machine,
        .arena = unit->arena,
        .processor = unit->processor,
        .mask_width = unit->program->mask_width,
        .divergence = divergence,
        .body_of_step = arena_zeroed(unit->arena, uint32_t, divergence->step_count),
    };
    Walker walker = {
        .s = &s,
        .flow = flow,
        .states = arena_zeroed(unit->arena, StepState, divergence->step_count),
        .vector_phis = arena_zeroed(unit->arena, MachineOperand *, unit->fn->value_count),
    };
    prepare_selection(&s);
    add_blocks(&walker);
    for (s.step = FIRST_STEP; s.step < divergence->step_count; s.step++) {
        s.block = walker.states[s.step].gate;
        if (divergence->steps[s.step].block)
            select_block(&walker, divergence->steps[s.step].block);
        else if (step_is_used(divergence, s.step))
            select_loop_end(&walker);
    }
}
