/* Branch probabilities come from a few heuristics (Ball and Larus, "Branch Prediction for Free"). They are
 * propagated through each loop, inner ones first, to find how often it repeats, and then through the whole
 * function (Wu and Larus, "Static Branch Frequency and Program Profile Analysis"). */
#include "ir/analysis/frequency.h"

#include "ir/cfg.h"

/* Weights of an edge, beside an ordinary one of weight 1. */
static const float cold_weight = 1.0F / 2048;
static const float unlikely_weight = 1.0F / 256;
static const float exit_weight = 1.0F / 24;
static const float equality_weight = 0.6F;
/* Of an arm that calls; that calls something like printf; that returns; that returns an error code. */
static const float call_weight = 0.6F, report_weight = 0.15F, early_return_weight = 0.7F, error_weight = 0.12F;

static const float most_trips = 64, deep_loop_trips = 2;
static const float least_frequency = 1e-12F, greatest_frequency = 1e18F;

/* Measuring a loop costs a walk over all that it contains, so deeper ones get a fixed count. */
enum { DEEPEST_MEASURED_LOOP = 10 };
/* Finding one edge among more than this would cost too much. */
enum { MOST_RETURNS = 64 };

static float weigh_calls(const Function *fn, Block block)
{
    float weight = 1;
    for_each_value (fn, block, value) {
        if (op_of(fn, value) != OP_CALL)
            continue;
        const Global *callee = direct_callee(fn, value);
        if (callee && callee->attributes & (ATTR_COLD | ATTR_NORETURN))
            return cold_weight;
        weight = signature_of(fn, value)->is_variadic || weight == report_weight ? report_weight : call_weight;
    }
    return weight;
}

static BitSet find_cold_blocks(const Function *fn, const LoopForest *forest, const float *call_weights, Arena *arena)
{
    BitSet cold = bitset_make(arena, fn->blocks.count);
    for (uint32_t i = forest->order.count; i--;) {
        Block block = forest->order.at[i];
        BlockArray successors = successors_of(fn, block);
        bool is_cold = op_of(fn, terminator_of(fn, block)) != OP_RETURN;
        for (uint32_t j = 0; j < successors.count; j++)
            is_cold &= bitset_has(cold, successors.at[j]);
        if (is_cold || call_weights[block] == cold_weight)
            bitset_add(cold, block);
    }
    return cold;
}

/* The weight of a branch's true edge. Pointers are seldom equal, and integers seldom zero or negative. */
static float condition_weight(const Function *fn, Value condition)
{
    Predicate predicate = (Predicate)inst_of(fn, condition)->detail;
    if (op_of(fn, condition) == OP_FCMP)
        return predicate == FCMP_UNO ? unlikely_weight : predicate == FCMP_OEQ ? equality_weight : 1;
    if (op_of(fn, condition) != OP_ICMP)
        return 1;
    Value x = operand(fn, condition, 0), y = operand(fn, condition, 1);
    bool is_zero = const_equals(fn, y, 0), is_minus_one = is_const(fn, y) && signed_const(fn, y) == -1;
    if (!is_pointer(type_of(fn, x)) && (op_of(fn, x) == OP_AND || !(is_zero || is_minus_one)))
        return 1;
    /* A function that returns an int mostly says by zero that all is well. */
    if (is_zero && op_of(fn, x) == OP_CALL && type_of(fn, x) == TYPE_I32 && predicate <= ICMP_NE)
        return predicate == ICMP_NE ? equality_weight : 1 / equality_weight;
    if (predicate == ICMP_EQ || predicate == ICMP_SLT)
        return equality_weight;
    return predicate == ICMP_NE || predicate == ICMP_SGT ? 1 / equality_weight : 1;
}

/* The weight of an edge that may lead straight to a return. */
static float return_weight(const Function *fn, Block from, Block block)
{
    bool is_own_arm = predecessors_of(fn, block).count == 1;
    if (is_own_arm && op_of(fn, terminator_of(fn, block)) == OP_JUMP) {
        from = block;
        block = successors_of(fn, block).at[0];
    }
    Value exit = terminator_of(fn, block);
    if (op_of(fn, exit) != OP_RETURN)
        return 1;
    Value result = operand_count(fn, exit) == 1 ? operand(fn, exit, 0) : NO_VALUE;
    bool is_chosen = op_of(fn, result) == OP_PHI && block_of(fn, result) == block;
    if (is_chosen && predecessors_of(fn, block).count <= MOST_RETURNS)
        result = phi_input(fn, result, from);
    if (!is_const(fn, result) || (!is_chosen && predecessors_of(fn, block).count > 1))
        return is_own_arm ? early_return_weight : 1;
    return type_of(fn, result) == TYPE_I32 && immediate_of(fn, result) > 1 ? error_weight : early_return_weight;
}

/* The weight of a branch's edge, by what it leads to. */
static float arm_weight(const Function *fn, const float *call_weights, Block from, Block arm)
{
    return (predecessors_of(fn, arm).count == 1 ? call_weights[arm] : 1) * return_weight(fn, from, arm);
}

static void weigh_edges(const Function *fn, const LoopForest *forest, BitSet cold, const float *call_weights,
                        Block block, float *weights)
{
    BlockArray successors = successors_of(fn, block);
    const Loop *loop = loop_of(forest, block);
    Value terminator = terminator_of(fn, block);
    bool is_branch = op_of(fn, terminator) == OP_BRANCH;
    uint8_t hint = is_branch ? inst_of(fn, terminator)->flags & (FLAG_LIKELY | FLAG_UNLIKELY) : 0;
    for (uint32_t i = 0; i < successors.count; i++) {
        if (hint)
            weights[i] = (hint == FLAG_LIKELY) == (i == 0) ? 1 : unlikely_weight;
        else if (loop && !loop_contains(forest, loop, successors.at[i]))
            weights[i] = bitset_has(cold, successors.at[i]) ? cold_weight : exit_weight;
        else
            weights[i] = bitset_has(cold, successors.at[i]) ? cold_weight : 1;
    }
    if (is_branch && weights[0] == weights[1]) {
        weights[0] *=
            condition_weight(fn, operand(fn, terminator, 0)) * arm_weight(fn, call_weights, block, successors.at[0]);
        weights[1] *= arm_weight(fn, call_weights, block, successors.at[1]);
    }

    float sum = 0;
    for (uint32_t i = 0; i < successors.count; i++)
        sum += weights[i];
    for (uint32_t i = 0; i < successors.count; i++)
        weights[i] /= sum;
}

/* Sends one run of the first block through `blocks`, a slice of the forest's order. Returns how much comes back. */
static float propagate(const Function *fn, const LoopForest *forest, Frequencies *result, const float *trips,
                       BlockArray blocks)
{
    float *frequency = result->of_block, returning = 0;
    for (uint32_t i = 0; i < blocks.count; i++)
        frequency[blocks.at[i]] = i == 0;
    for (uint32_t i = 0; i < blocks.count; i++) {
        Block block = blocks.at[i];
        float runs = frequency[block];
        if (i && is_loop_header(forest, block))
            runs *= trips[loop_of(forest, block)->index];
        frequency[block] = runs < least_frequency      ? least_frequency
                           : runs > greatest_frequency ? greatest_frequency
                                                       : runs;
        BlockArray successors = successors_of(fn, block);
        for (uint32_t j = 0; j < successors.count; j++) {
            if (successors.at[j] == blocks.at[0])
                returning += edge_frequency(result, block, j);
            else if (forest->position[successors.at[j]] > forest->position[block])
                frequency[successors.at[j]] += edge_frequency(result, block, j);
        }
    }
    return returning;
}

Frequencies estimate_frequencies(const Function *fn, const LoopForest *forest, Arena *arena)
{
    float *call_weights = arena_uninitialized(arena, float, fn->blocks.count);
    for_each_block (fn, block)
        call_weights[block] = weigh_calls(fn, block);
    Frequencies result = {
        .of_block = arena_zeroed(arena, float, fn->blocks.count),
        .probabilities = arena_zeroed(arena, float *, fn->blocks.count),
        .cold = find_cold_blocks(fn, forest, call_weights, arena),
    };
    for_each_block (fn, block) {
        result.probabilities[block] = arena_uninitialized(arena, float, successors_of(fn, block).count);
        weigh_edges(fn, forest, result.cold, call_weights, block, result.probabilities[block]);
    }
    float *trips = arena_uninitialized(arena, float, forest->loops.count);
    for (uint32_t i = forest->loops.count; i--;) {
        trips[i] = deep_loop_trips;
        if (forest->loops.at[i]->depth <= DEEPEST_MEASURED_LOOP) {
            float leaving = 1 - propagate(fn, forest, &result, trips, forest->loops.at[i]->blocks);
            trips[i] = leaving * most_trips > 1 ? 1 / leaving : most_trips;
        }
    }
    propagate(fn, forest, &result, trips, forest->order);
    return result;
}
