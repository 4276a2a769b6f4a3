/* Jumps, branches and phis.
 *
 * A terminator may become several machine blocks. It settles what each successor's phis will get first, and the phis
 * take their operands at the end, when all machine edges are known. */
#include "backend/x86/select/selector.h"
#include "ir/cfg.h"

enum { PREDECESSORS_SCANNED = 8, CONDITION_DEPTH = 6, LONGEST_DELAY = 24 };

/* On an edge less likely than this, constants for phis get a block of their own. */
static const float UNLIKELY_EDGE = 0.4F;

uint32_t x86_add_machine_block(Selector *s, float frequency)
{
    array_push(s->scratch, &s->origins, s->block);
    return machine_add_block(s->machine, frequency);
}

void x86_emit_jump(Selector *s, uint32_t from, uint32_t to)
{
    machine_add_edge(s->machine, EDGES_LINEAR, from, to, 1);
    array_push(s->scratch, &s->code, machine_instruction(s->machine, MACHINE_JUMP, s->loc, NULL, 0));
}

void x86_emit_branch(Selector *s, uint32_t from, X86Condition condition, uint32_t if_true, uint32_t if_false,
                     float odds)
{
    if (if_true == if_false) {
        x86_emit_jump(s, from, if_true);
        return;
    }
    machine_add_edge(s->machine, EDGES_LINEAR, from, if_true, odds);
    machine_add_edge(s->machine, EDGES_LINEAR, from, if_false, 1 - odds);
    x86_emit_raw(s, PSEUDO_BRANCH, (X86Modifiers){.condition = condition}, (OperandList){0}, NULL);
}

/* ---- Phis ---- */

static uint32_t predecessor_position(Selector *s, Block block, Block predecessor)
{
    BlockArray predecessors = predecessors_of(s->fn, block);
    if (predecessors.count <= PREDECESSORS_SCANNED)
        return predecessor_index(s->fn, block, predecessor);
    if (!map_get(&s->predecessor_positions, pair_key(block, predecessor)).number) {
        for (uint32_t i = 0; i < predecessors.count; i++)
            map_slot(s->scratch, &s->predecessor_positions, pair_key(block, predecessors.at[i]))->number = i + 1;
    }
    return (uint32_t)map_get(&s->predecessor_positions, pair_key(block, predecessor)).number - 1;
}

/* The index in `phi_inputs` of what the phi gets from one predecessor. */
static uint32_t inputs_of(Selector *s, Value phi, uint32_t position)
{
    uint32_t parts = x86_held_shape(s, phi).count;
    ValueState *state = &s->values[phi];
    if (!state->place) {
        state->place = 1 + s->phi_inputs.count;
        uint32_t size = s->phi_inputs.count + parts * operand_count(s->fn, phi);
        array_extend_zeroed(s->scratch, &s->phi_inputs, size);
    }
    return state->place - 1 + position * parts;
}

static bool is_made_on_demand(const Function *fn, Value value)
{
    return is_floating(fn, value) && op_of(fn, value) != OP_PARAM;
}

static bool reads(const Function *fn, Value user, Value value)
{
    ValueList operands = operands_of(fn, user);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (operands.at[i] == value)
            return true;
    }
    return false;
}

static bool adds_constant(const Function *fn, Value value)
{
    return (op_of(fn, value) == OP_ADD || op_of(fn, value) == OP_PTR_ADD) && is_const(fn, operand(fn, value, 1));
}

/* The end of a block, but for a closing test and the addition that it tests. */
static Value closing_sequence(const Function *fn, Block block, Value other)
{
    Value terminator = terminator_of(fn, block), test = previous_value(fn, terminator);
    if (op_of(fn, test) != OP_ICMP || test == other)
        return terminator;
    Value tested = previous_value(fn, test);
    return tested != other && tested == operand(fn, test, 0) && adds_constant(fn, tested) ? tested : test;
}

/* Moves a phi's next value past the readers of the last one, so that both can have one register: `*p++` becomes a
 * load, then an addition. An addition goes as far as it can, since those readers may be folded into later ones. */
static void delay_input(Selector *s, Value phi, Value input)
{
    Function *fn = s->fn;
    Block block = block_of(fn, input);
    bool is_increment = adds_constant(fn, input) && s->uses[operand(fn, input, 0)] > 1;
    if (!is_increment && (!block || s->uses[phi] < 2 || !dominates(&s->dominators, block_of(fn, phi), block) ||
                          !opcode_has(op_of(fn, input), TRAIT_PURE) || has_effects(fn, input)))
        return;
    Value limit = closing_sequence(fn, block, input), last_passed = NO_VALUE, next = next_value(fn, input);
    for (uint32_t steps = 0; next != limit && steps < LONGEST_DELAY && !reads(fn, next, input); steps++) {
        last_passed = is_increment || reads(fn, next, phi) ? next : last_passed;
        next = next_value(fn, next);
    }
    if (last_passed) {
        detach_value(fn, input);
        place_value(fn, input, block, next_value(fn, last_passed));
        s->values[input].epoch = s->values[next_value(fn, input)].epoch;
    }
}

/* Takes either the inputs that are made on demand, or the others. */
static void feed_phis(Selector *s, Block successor, uint32_t position, bool takes_constants)
{
    const Function *fn = s->fn;
    for_each_phi (fn, successor, phi) {
        Value input = operand(fn, phi, position);
        if (!s->uses[phi] || op_of(fn, input) == OP_UNDEF || is_made_on_demand(fn, input) != takes_constants)
            continue;
        delay_input(s, phi, input);
        VectorShape shape = x86_held_shape(s, phi);
        uint32_t first = inputs_of(s, phi, position);
        s->level = x86_level_for(s, phi);
        for (uint32_t part = 0; part < shape.count; part++)
            s->phi_inputs.at[first + part] = is_mask(type_of(fn, phi)) ? x86_use_mask_part(s, input, shape.lane, part)
                                                                       : x86_use_part(s, input, part);
        s->level = s->function->level;
    }
}

/* Returns the machine block that the edge should lead to. */
static uint32_t prepare_edge(Selector *s, Opcode terminator, uint32_t index)
{
    Block successor = successors_of(s->fn, s->block).at[index];
    uint32_t target = machine_block_of(s, successor);
    if (op_of(s->fn, first_value(s->fn, successor)) != OP_PHI)
        return target;
    uint32_t position = predecessor_position(s, successor, s->block);
    feed_phis(s, successor, position, false);
    uint32_t mark = s->code.count;
    feed_phis(s, successor, position, true);
    bool is_unlikely = terminator == OP_SWITCH ||
                       (terminator == OP_BRANCH && s->frequencies.probabilities[s->block][index] < UNLIKELY_EDGE);
    if (s->code.count == mark || !is_unlikely)
        return target;
    uint32_t edge = x86_add_machine_block(s, edge_frequency(&s->frequencies, s->block, index));
    x86_emit_jump(s, edge, target);
    x86_move_code(s, mark, edge);
    return edge;
}

/* Until `complete_phis`, a machine phi's modifiers hold the IR phi that it is a part of. */
void x86_select_phi(Selector *s, Value phi)
{
    if (!s->values[phi].first) {
        s->may_have_dead_code = true;
        return;
    }
    for (uint32_t part = 0, count = x86_held_shape(s, phi).count; part < count; part++) {
        MachineOperand def = def_operand(s->values[phi].first + part);
        array_push(s->scratch, &s->code, machine_instruction(s->machine, MACHINE_PHI, 0, &def, 1));
        array_last(&s->code).modifiers = phi;
    }
}

static void complete_phi(Selector *s, Block block, MachineInstruction *instruction)
{
    MachineEdgeArray edges = s->machine->blocks.at[machine_block_of(s, block)].predecessors[EDGES_LINEAR];
    Value phi = instruction->modifiers;
    MachineOperand def = instruction->operands[0];
    *instruction = machine_instruction(s->machine, MACHINE_PHI, 0, NULL, 1 + edges.count);
    instruction->operands[0] = def;
    instruction->operand_count = 1;
    for (uint32_t i = 0; i < edges.count; i++) {
        uint32_t first = inputs_of(s, phi, predecessor_position(s, block, s->origins.at[edges.at[i].block]));
        Virtual input = s->phi_inputs.at[first + def.value - s->values[phi].first];
        if (input)
            instruction->operands[instruction->operand_count++] = phi_operand(input, edges.at[i].block);
    }
}

void x86_complete_phis(Selector *s)
{
    for (uint32_t i = 0; i < s->loops.order.count; i++) {
        for (MachineInstruction *next = s->machine->blocks.at[i].instructions.at; next->opcode == MACHINE_PHI; next++)
            complete_phi(s, s->loops.order.at[i], next);
    }
}

/* ---- Terminators ---- */

static bool is_compound(const Selector *s, Value condition)
{
    if (!is_absorbable(s, condition, OP_AND) && !is_absorbable(s, condition, OP_OR))
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        Value x = operand(s->fn, condition, side);
        if (!is_absorbable(s, x, OP_ICMP) && !is_absorbable(s, x, OP_FCMP) && !is_absorbable(s, x, OP_AND) &&
            !is_absorbable(s, x, OP_OR))
            return false;
    }
    return true;
}

/* Two branches cost less than two comparisons brought into registers and combined. */
static void branch_on(Selector *s, uint32_t from, Value condition, uint32_t if_true, uint32_t if_false, float odds,
                      uint32_t depth)
{
    if (depth == CONDITION_DEPTH || !is_compound(s, condition)) {
        x86_emit_branch(s, from, x86_emit_condition(s, condition), if_true, if_false, odds);
        return;
    }
    bool is_and = op_of(s->fn, condition) == OP_AND;
    float first_odds = is_and ? (1 + odds) / 2 : odds / 2, goes_on = is_and ? first_odds : 1 - first_odds;
    uint32_t second = x86_add_machine_block(s, s->machine->blocks.at[from].frequency * goes_on);
    branch_on(s, from, operand(s->fn, condition, 0), is_and ? second : if_true, is_and ? if_false : second, first_odds,
              depth + 1);
    uint32_t mark = s->code.count;
    branch_on(s, second, operand(s->fn, condition, 1), if_true, if_false, (is_and ? odds : odds / 2) / goes_on,
              depth + 1);
    x86_move_code(s, mark, second);
}

static void select_indirect_jump(Selector *s, Value value, uint32_t from)
{
    BlockArray successors = successors_of(s->fn, s->block);
    for (uint32_t i = 0; i < successors.count; i++)
        machine_add_edge(s->machine, EDGES_LINEAR, from, s->edge_targets[i], s->frequencies.probabilities[s->block][i]);
    EMIT(s, X86_JMP_INDIRECT, .rm = x86_source_of(s, operand(s->fn, value, 0), SIZE_64));
    array_last(&s->code).flags |= INSTRUCTION_JUMPS_INDIRECTLY;
}

void x86_select_terminator(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    uint32_t from = machine_block_of(s, s->block), count = successors_of(s->fn, s->block).count;
    uint32_t *targets = s->edge_targets = arena_uninitialized(s->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        targets[i] = prepare_edge(s, op, i);
    switch (op) {
    case OP_JUMP: x86_emit_jump(s, from, targets[0]); break;
    case OP_BRANCH:
        branch_on(s, from, operand(s->fn, value, 0), targets[0], targets[1], s->frequencies.probabilities[s->block][0],
                  0);
        break;
    case OP_SWITCH: x86_select_switch(s, value); break;
    case OP_INDIRECT_JUMP: select_indirect_jump(s, value, from); break;
    default:
        assert(op == OP_UNREACHABLE);
        x86_emit_raw(s, PSEUDO_UNREACHABLE, (X86Modifiers){0}, (OperandList){0}, NULL);
        break;
    }
}
