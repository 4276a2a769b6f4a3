#include "ir/affine/induction.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"
#include "ir/match.h"

enum { AFFINE_DEPTH = 8, SIMULATION_DEPTH = 5, MOST_SIMULATED_PHIS = 8, MOST_SIMULATED_EXITS = 4 };

bool match_simple_loop(Function *fn, const LoopForest *forest, const Loop *loop, SimpleLoop *simple)
{
    *simple = (SimpleLoop){fn, forest, loop, loop_preheader(fn, forest, loop), loop_latch(fn, forest, loop)};
    return simple->preheader && simple->latch;
}

bool match_counter(const SimpleLoop *loop, Value phi, Counter *counter)
{
    const Function *fn = loop->fn;
    if (op_of(fn, phi) != OP_PHI || block_of(fn, phi) != loop->loop->header || is_vector(type_of(fn, phi)))
        return false;
    Value next = phi_input(fn, phi, loop->latch);
    Value step = match_unary(fn, next, OP_PTR_ADD) == phi ? right_of(fn, next) : match_partner(fn, next, OP_ADD, phi);
    *counter = (Counter){phi, phi_input(fn, phi, loop->preheader), step, next};
    return step && !varies_in(loop, step);
}

/* `needed` is the flag that each operation must have for the extension around it to distribute. */
static bool check_affine(const SimpleLoop *loop, Value value, uint8_t needed, uint32_t depth)
{
    const Function *fn = loop->fn;
    if (!varies_in(loop, value))
        return true;
    if (!depth-- || is_vector(type_of(fn, value)))
        return false;
    Counter counter;
    bool is_exact = (flags_of(fn, value) & needed) == needed;
    switch (op_of(fn, value)) {
    case OP_PHI: return match_counter(loop, value, &counter) && (flags_of(fn, counter.next) & needed) == needed;
    case OP_SEXT: return needed != FLAG_NUW && check_affine(loop, left_of(fn, value), FLAG_NSW, depth);
    case OP_ZEXT: return check_affine(loop, left_of(fn, value), FLAG_NUW, depth);
    case OP_TRUNC: return !needed && check_affine(loop, left_of(fn, value), 0, depth);
    case OP_SHL:
        return is_exact && is_const(fn, right_of(fn, value)) && check_affine(loop, left_of(fn, value), needed, depth);
    case OP_MUL:
        if (varies_in(loop, left_of(fn, value)) && varies_in(loop, right_of(fn, value)))
            return false;
        /* fall through */
    case OP_ADD:
    case OP_SUB:
    case OP_PTR_ADD:
        return is_exact && check_affine(loop, left_of(fn, value), needed, depth) &&
               check_affine(loop, right_of(fn, value), needed, depth);
    default: return false;
    }
}

bool is_affine(const SimpleLoop *loop, Value value)
{
    return check_affine(loop, value, 0, AFFINE_DEPTH);
}

/* Computes in the outermost type. The first iteration need not reach the value, so it might wrap in its own. */
typedef struct Expansion {
    const SimpleLoop *loop;
    Builder *b;
    Type type;
    bool is_signed;
} Expansion;

static Value expand_leaf(Expansion expansion, Value value)
{
    if (is_pointer(type_of(expansion.b->fn, value)))
        return value;
    return build_resize(expansion.b, expansion.type, value, expansion.is_signed);
}

static Value expand(Expansion expansion, Value value, bool wants_step)
{
    Function *fn = expansion.b->fn;
    Opcode op = op_of(fn, value);
    Counter counter;
    if (!varies_in(expansion.loop, value))
        return wants_step ? const_bits(fn, expansion.type, 0) : expand_leaf(expansion, value);
    if (match_counter(expansion.loop, value, &counter))
        return expand_leaf(expansion, wants_step ? counter.step : counter.start);
    if (opcode_has(op, TRAIT_CONVERSION)) {
        expansion.is_signed = op == OP_SEXT;
        return expand(expansion, left_of(fn, value), wants_step);
    }
    bool is_product = op == OP_MUL || op == OP_SHL;
    Value x = left_of(fn, value), y = right_of(fn, value);
    x = expand(expansion, x, wants_step && (!is_product || varies_in(expansion.loop, x)));
    y = expand(expansion, y, wants_step && (!is_product || varies_in(expansion.loop, y)));
    return build_binary(expansion.b, op == OP_PTR_ADD && wants_step ? OP_ADD : op, x, y);
}

Value affine_start(const SimpleLoop *loop, Builder *b, Value value)
{
    return expand((Expansion){loop, b, as_integer(type_of(b->fn, value)), true}, value, false);
}

Value affine_step(const SimpleLoop *loop, Builder *b, Value value)
{
    return expand((Expansion){loop, b, as_integer(type_of(b->fn, value)), true}, value, true);
}

static bool find_step(const SimpleLoop *loop, Value value, bool is_signed, uint64_t *step)
{
    const Function *fn = loop->fn;
    Opcode op = op_of(fn, value);
    Counter counter;
    uint64_t other;
    *step = 0;
    if (!varies_in(loop, value))
        return true;
    if (opcode_has(op, TRAIT_CONVERSION))
        return find_step(loop, left_of(fn, value), op != OP_ZEXT, step);
    if (op == OP_ADD || op == OP_SUB || op == OP_PTR_ADD) {
        if (!find_step(loop, left_of(fn, value), is_signed, step) ||
            !find_step(loop, right_of(fn, value), is_signed, &other))
            return false;
        *step += op == OP_SUB ? -other : other;
        return true;
    }
    Value constant = match_counter(loop, value, &counter) ? counter.step : right_of(fn, value);
    if (!is_const(fn, constant) || (op != OP_PHI && !find_step(loop, left_of(fn, value), is_signed, step)))
        return false;
    other = is_signed ? (uint64_t)signed_const(fn, constant) : immediate_of(fn, constant);
    *step = op == OP_PHI ? other : op == OP_MUL ? *step * other : *step << (other & 63);
    return true;
}

bool match_constant_step(const SimpleLoop *loop, Value value, int64_t *step)
{
    uint64_t bits;
    if (!is_affine(loop, value) || !find_step(loop, value, true, &bits))
        return false;
    *step = sign_extend(bits, element_bits(type_of(loop->fn, value)));
    return true;
}

static bool leaves_only_from_latch(const SimpleLoop *loop)
{
    BlockArray blocks = loop->loop->blocks;
    for (uint32_t i = 0; i < blocks.count; i++) {
        BlockArray successors = successors_of(loop->fn, blocks.at[i]);
        for (uint32_t j = 0; blocks.at[i] != loop->latch && j < successors.count; j++) {
            if (!loop_contains(loop->forest, loop->loop, successors.at[j]))
                return false;
        }
    }
    return true;
}

/* Whether the counter is sure to fail the test before it wraps. */
static bool must_reach_bound(const Function *fn, const CountedExit *counted)
{
    const Counter *counter = &counted->counter;
    int64_t step = signed_const(fn, counter->step);
    uint32_t orders = accepted_orders(counted->stays);
    bool is_address = op_of(fn, counter->next) == OP_PTR_ADD;
    uint8_t flags = flags_of(fn, counter->next);
    if (counted->stays == ICMP_NE)
        return step == 1 || step == -1 || flags;
    if (!(orders & (step > 0 ? FCMP_OLT : FCMP_OGT)))
        return false;
    if (!(orders & FCMP_OEQ) && (step == 1 || step == -1))
        return true;
    return is_address                            ? flags & FLAG_INBOUNDS
           : predicate_is_signed(counted->stays) ? flags & FLAG_NSW
                                                 : step > 0 && flags & FLAG_NUW;
}

bool match_counted_exit(const SimpleLoop *loop, CountedExit *counted)
{
    const Function *fn = loop->fn;
    Value branch = terminator_of(fn, loop->latch);
    if (op_of(fn, branch) != OP_BRANCH || op_of(fn, left_of(fn, branch)) != OP_ICMP || !leaves_only_from_latch(loop))
        return false;
    Value test = left_of(fn, branch);
    bool repeats_if_true = successors_of(fn, loop->latch).at[0] == loop->loop->header;
    uint32_t side = !varies_in(loop, left_of(fn, test));
    Predicate predicate = side ? predicate_swapped(predicate_of(fn, test)) : predicate_of(fn, test);
    Value next = operand(fn, test, side);
    counted->stays = repeats_if_true ? predicate : predicate_negated(predicate);
    counted->bound = operand(fn, test, !side);
    counted->exit = successors_of(fn, loop->latch).at[repeats_if_true];
    return (op_of(fn, next) == OP_ADD || op_of(fn, next) == OP_PTR_ADD) && !varies_in(loop, counted->bound) &&
           !loop_contains(loop->forest, loop->loop, counted->exit) &&
           match_counter(loop, left_of(fn, next), &counted->counter) && counted->counter.next == next &&
           is_const(fn, counted->counter.step) && must_reach_bound(fn, counted);
}

/* Whether the way into the loop has tested the counter's start just as the latch tests its next value. */
static bool is_guarded(const SimpleLoop *loop, const CountedExit *counted)
{
    const Function *fn = loop->fn;
    BlockArray before = predecessors_of(fn, loop->preheader);
    Value branch = before.count == 1 ? terminator_of(fn, before.at[0]) : NO_VALUE;
    Value test = match_unary(fn, branch, OP_BRANCH);
    if (op_of(fn, test) != OP_ICMP)
        return false;
    bool enters_if_true = successors_of(fn, before.at[0]).at[0] == loop->preheader;
    Predicate holds = enters_if_true ? predicate_of(fn, test) : predicate_negated(predicate_of(fn, test));
    uint32_t side = left_of(fn, test) == counted->bound;
    return operand(fn, test, side) == counted->counter.start && operand(fn, test, !side) == counted->bound &&
           (side ? predicate_swapped(holds) : holds) == counted->stays;
}

Value build_repeat_count(const SimpleLoop *loop, const CountedExit *counted, Builder *b)
{
    Function *fn = loop->fn;
    const Counter *counter = &counted->counter;
    Type type = as_integer(type_of(fn, counter->phi));
    int64_t step = signed_const(fn, counter->step), stride = step > 0 ? step : (int64_t) - (uint64_t)step;
    bool starts_inside = counted->stays != ICMP_NE && is_guarded(loop, counted);
    Value first = starts_inside ? counter->start
                                : build_binary_flagged(b, op_of(fn, counter->next), flags_of(fn, counter->next),
                                                       counter->start, counter->step);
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
    uint32_t count;
    Value phis[MOST_SIMULATED_PHIS], constants[MOST_SIMULATED_PHIS];
} Simulation;

/* The constant that the value is in this iteration, or NO_VALUE. */
static Value simulate_value(const Simulation *simulation, Value value, uint32_t depth)
{
    Function *fn = simulation->loop->fn;
    if (is_const(fn, value))
        return value;
    for (uint32_t i = 0; i < simulation->count; i++) {
        if (simulation->phis[i] == value)
            return simulation->constants[i];
    }
    Inst inst = *inst_of(fn, value);
    if (!depth || !is_lanewise((Opcode)inst.op))
        return NO_VALUE;
    for (uint32_t i = 0; i < opcode_table[inst.op].operand_count; i++) {
        inst.args[i] = simulate_value(simulation, operand(fn, value, i), depth - 1);
        if (!inst.args[i])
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
        if (is_const(fn, start) && is_integer(type_of(fn, phi)) && simulation.count < MOST_SIMULATED_PHIS) {
            simulation.phis[simulation.count] = phi;
            simulation.constants[simulation.count++] = start;
        }
    }
    Block tests[MOST_SIMULATED_EXITS];
    uint32_t test_count = 0;
    for (Block block = loop->latch; block != loop->preheader; block = immediate_dominator(dominators, block)) {
        Value branch = terminator_of(fn, block);
        if (test_count < MOST_SIMULATED_EXITS && op_of(fn, branch) == OP_BRANCH &&
            simulate_value(&simulation, left_of(fn, branch), SIMULATION_DEPTH))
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
