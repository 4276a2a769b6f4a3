#include "ir/edit/induction.h"

#include "ir/analysis/alias.h"
#include "ir/cfg.h"
#include "ir/fold/fold.h"

#include <assert.h>

enum { SIMULATION_DEPTH = 5, MOST_SIMULATED_PHIS = 8, MOST_SIMULATED_EXITS = 4 };
#define SIMULATED_BASE ((uint64_t)1 << 46)

Value build_affine_start(const SimpleLoop *loop, Builder *b, Value value)
{
    Affine form, start;
    bool is_affine = read_in_nest(loop, value, &form);
    assert(is_affine);
    (void)is_affine;
    find_start(loop, &form, &start);
    return build_affine(b, &start);
}

Value build_induction(Builder *b, Value start, Value step, Value trips)
{
    Value distance = build_binary(b, OP_MUL, build_resize(b, type_of(b->fn, step), trips, false), step);
    return build_binary(b, is_pointer(type_of(b->fn, start)) ? OP_PTR_ADD : OP_ADD, start, distance);
}

/* Whether the way into the block has tested the counter's start, just as the loop tests the counter. */
static bool is_guarded(const Function *fn, Block block, const CountedExit *counted)
{
    BlockArray before = predecessors_of(fn, block);
    Value branch = before.count == 1 ? terminator_of(fn, before.at[0]) : NO_VALUE;
    Value test = match_unary(fn, branch, OP_BRANCH);
    if (op_of(fn, test) != OP_ICMP)
        return false;
    bool enters_if_true = successors_of(fn, before.at[0]).at[0] == block;
    Predicate holds = enters_if_true ? predicate_of(fn, test) : predicate_negated(predicate_of(fn, test));
    uint32_t side = left_of(fn, test) == counted->bound;
    return operand(fn, test, side) == counted->counter.start && operand(fn, test, !side) == counted->bound &&
           (side ? predicate_swapped(holds) : holds) == counted->stays;
}

Value build_repeat_count(const CountedExit *counted, Builder *b)
{
    Function *fn = b->fn;
    const Counter *counter = &counted->counter;
    assert(is_const(fn, counter->step) && counted->stays != ICMP_EQ);
    Type type = as_integer(type_of(fn, counter->phi));
    int64_t step = signed_const(fn, counter->step), stride = step > 0 ? step : (int64_t) - (uint64_t)step;
    bool starts_inside = counted->is_after_step && counted->stays != ICMP_NE && is_guarded(fn, b->block, counted);
    Value first = counter->start;
    if (counted->is_after_step && !starts_inside)
        first = build_binary_flagged(b, op_of(fn, counter->next), flags_of(fn, counter->next), first, counter->step);

    Value from = build_reinterpret(b, type, first), to = build_reinterpret(b, type, counted->bound);
    Value distance = step > 0 ? build_binary(b, OP_SUB, to, from) : build_binary(b, OP_SUB, from, to);
    if (counted->stays == ICMP_NE)
        return build_binary_const(b, OP_UDIV, distance, stride);
    if (!(accepted_orders(counted->stays) & FCMP_OEQ))
        distance = build_binary_const(b, OP_ADD, distance, -1);
    if (starts_inside)
        return build_binary_const(b, OP_UDIV, distance, stride);
    Value count = build_binary_const(b, OP_ADD, build_binary_const(b, OP_UDIV, distance, stride), 1);
    return build_select(b, build_compare(b, counted->stays, first, counted->bound), count, const_bits(fn, type, 0));
}

typedef struct Simulation {
    const SimpleLoop *loop;
    Value base; /* pointers are simulated as integers, as if this one were SIMULATED_BASE; or NO_VALUE */
    uint32_t count;
    Value phis[MOST_SIMULATED_PHIS], constants[MOST_SIMULATED_PHIS];
} Simulation;

static Value simulate_address(const Simulation *simulation, Value pointer)
{
    Function *fn = simulation->loop->fn;
    int64_t offset = 0;
    bool has_base = simulation->base && address_base(fn, pointer, &offset) == simulation->base;
    return has_base ? const_bits(fn, TYPE_I64, SIMULATED_BASE + (uint64_t)offset) : NO_VALUE;
}

static bool joins_tests(const Function *fn, Value value)
{
    return type_of(fn, value) == TYPE_I1 && IS_AMONG(op_of(fn, value), OP_AND, OP_OR);
}

/* The constant that the value is in this iteration, or NO_VALUE. */
static Value simulate_value(const Simulation *simulation, Value value, uint32_t depth)
{
    Function *fn = simulation->loop->fn;
    bool is_address = is_pointer(type_of(fn, value));
    if (is_const(fn, value))
        return is_address ? NO_VALUE : value;
    for (uint32_t i = 0; i < simulation->count; i++) {
        if (simulation->phis[i] == value)
            return simulation->constants[i];
    }
    Inst inst = *inst_of(fn, value);
    Value address = is_address ? simulate_address(simulation, value) : NO_VALUE;
    if (address || !depth || !is_lanewise((Opcode)inst.op) || (is_address && inst.op != OP_PTR_ADD))
        return address;
    if (joins_tests(fn, value)) {
        Value x = simulate_value(simulation, left_of(fn, value), depth - 1);
        Value y = simulate_value(simulation, right_of(fn, value), depth - 1);
        Value decisive = const_bits(fn, TYPE_I1, inst.op == OP_OR);
        if (x == decisive || y == decisive)
            return decisive;
        return y ? x : NO_VALUE;
    }
    if (is_address)
        inst = (Inst){.op = OP_ADD, .type = TYPE_I64};
    for (uint32_t i = 0; i < opcode_table[inst.op].operand_count; i++) {
        Value used = operand(fn, value, i);
        inst.args[i] = simulate_value(simulation, used, depth - 1);
        /* Only the order of addresses is known, not their bits. */
        bool sees_bits = is_pointer(type_of(fn, used)) && !is_address && inst.op != OP_ICMP;
        if (!inst.args[i] || sees_bits || (is_address && type_of(fn, inst.args[i]) != TYPE_I64))
            return NO_VALUE;
    }
    return evaluate_constant(fn, &inst);
}

static void simulate_back_edge(Simulation *simulation)
{
    const SimpleLoop *loop = simulation->loop;
    Simulation before = *simulation;
    for (uint32_t i = 0; i < simulation->count; i++) {
        if (before.constants[i])
            simulation->constants[i] =
                simulate_value(&before, phi_input(loop->fn, before.phis[i], loop->latch), SIMULATION_DEPTH);
    }
}

uint32_t simulate_trip_count(const SimpleLoop *loop, const Dominators *dominators, uint32_t limit)
{
    Function *fn = loop->fn;
    Simulation simulation = {.loop = loop};
    for_each_phi (fn, loop->loop->header, phi) {
        Value start = phi_input(fn, phi, loop->preheader);
        if (is_pointer(type_of(fn, phi))) {
            simulation.base = simulation.base ? simulation.base : address_base(fn, start, &(int64_t){0});
            start = simulate_address(&simulation, start);
        }
        if (start && is_const(fn, start) && is_integer(type_of(fn, start)) && simulation.count < MOST_SIMULATED_PHIS) {
            simulation.phis[simulation.count] = phi;
            simulation.constants[simulation.count++] = start;
        }
    }
    Block tests[MOST_SIMULATED_EXITS];
    uint32_t test_count = 0;
    for (Block block = loop->latch; block != loop->preheader; block = immediate_dominator(dominators, block)) {
        Value branch = terminator_of(fn, block);
        if (test_count < MOST_SIMULATED_EXITS && op_of(fn, branch) == OP_BRANCH &&
            (joins_tests(fn, left_of(fn, branch)) ||
             simulate_value(&simulation, left_of(fn, branch), SIMULATION_DEPTH)))
            tests[test_count++] = block;
    }
    for (uint32_t trips = 1; test_count && trips <= limit; trips++) {
        for (uint32_t i = 0; i < test_count; i++) {
            Value outcome = simulate_value(&simulation, left_of(fn, terminator_of(fn, tests[i])), SIMULATION_DEPTH);
            if (outcome &&
                !loop_contains(loop->forest, loop->loop, successor_for(fn, tests[i], immediate_of(fn, outcome))))
                return trips;
        }
        simulate_back_edge(&simulation);
    }
    return 0;
}
