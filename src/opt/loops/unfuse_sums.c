/* Takes the multiplication out of the chain of a dot product, each of whose additions must wait for the one before.
 *
 *     sum = fmuladd(a[i], b[i], sum)   =>   sum = sum + a[i] * b[i]
 *
 * Many processors add in half the time that they take for a fused operation.
 *
 * Needs:  promoted slots. It changes rounding, so it runs before inlining and before any choice that a pragma sways.
 * Keeps:  the control-flow graph.
 * Never:  a sum that may be reordered, a short loop, one with other work to hide the wait, or one that walks down
 *         columns, since lanes or interchange will run many of its sums side by side.
 * Cost:   linear. */
#include "ir/edit/induction.h"
#include "opt/pass.h"

enum { LONGEST_CHAIN = 8, LONGEST_SHORT_LOOP = 16, OTHER_WORK_PER_LINK = 2, DEEPEST_INDEX = 8, LARGEST_ELEMENT = 8 };

static bool moves_with_counter(const SimpleLoop *loop, Value value, uint32_t depth)
{
    const Function *fn = loop->fn;
    if (op_of(fn, value) == OP_PHI)
        return block_of(fn, value) == loop->loop->header;
    for (uint32_t i = 0; depth && opcode_has(op_of(fn, value), TRAIT_PURE) && i < operand_count(fn, value); i++) {
        if (moves_with_counter(loop, operand(fn, value, i), depth - 1))
            return true;
    }
    return false;
}

/* Whether a counter is multiplied by more than the size of an element. Nothing is hoisted yet, so the affine form of a
 * nest would not tell. */
static bool has_long_stride(const SimpleLoop *loop, Value index, uint32_t depth)
{
    const Function *fn = loop->fn;
    Opcode op = op_of(fn, index);
    for (uint32_t i = 0; depth && opcode_has(op, TRAIT_PURE) && i < operand_count(fn, index); i++) {
        if (has_long_stride(loop, operand(fn, index, i), depth - 1))
            return true;
    }
    if (op != OP_MUL && op != OP_SHL)
        return false;
    uint64_t factor;
    bool is_small = match_const(fn, right_of(fn, index), &factor) &&
                    factor <= (op == OP_MUL ? LARGEST_ELEMENT : log2_floor(LARGEST_ELEMENT));
    return !is_small && moves_with_counter(loop, index, depth);
}

/* The fused operations that lead from the phi to its next value, or 0 if anything else does. */
static uint32_t find_chain(const SimpleLoop *loop, Value phi, Value *chain)
{
    const Function *fn = loop->fn;
    uint32_t count = 0;
    for (Value link = phi_input(fn, phi, loop->latch); link != phi; link = operand(fn, link, 2)) {
        if (op_of(fn, link) != OP_FMULADD || flags_of(fn, link) & FLAG_REASSOCIATE || count == LONGEST_CHAIN)
            return 0;
        chain[count++] = link;
    }
    return count;
}

static bool is_bound_by_chain(Optimizer *opt, const SimpleLoop *loop, uint32_t links)
{
    const Function *fn = loop->fn;
    uint32_t work = 0;
    for (uint32_t i = 0; i < loop->loop->blocks.count; i++) {
        for_each_value (fn, loop->loop->blocks.at[i], value) {
            Opcode op = op_of(fn, value);
            work += opcode_has(op, TRAIT_FLOAT_ARITHMETIC) && op != OP_FNEG;
            if (op == OP_CALL || (op == OP_LOAD && has_long_stride(loop, left_of(fn, value), DEEPEST_INDEX)))
                return false;
        }
    }
    return work <= links * (1 + OTHER_WORK_PER_LINK) &&
           !simulate_trip_count(loop, &opt->analysis.dominators, LONGEST_SHORT_LOOP + 1);
}

static bool has_fused_sum(const Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_FMULADD && op_of(fn, operand(fn, value, 2)) == OP_PHI)
            return true;
    }
    return false;
}

Change unfuse_sums(Optimizer *opt)
{
    Function *fn = opt->fn;
    if (is_for_gpu(fn) || opt->options->is_for_lanes || !function_has_feature(fn->module, fn->global, FEATURE_FMA) ||
        !has_fused_sum(fn))
        return UNCHANGED;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Change change = UNCHANGED;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        SimpleLoop loop;
        if (forest->loops.at[i]->first_child || !match_simple_loop(fn, forest, forest->loops.at[i], &loop))
            continue;
        for_each_phi (fn, loop.loop->header, phi) {
            Value chain[LONGEST_CHAIN];
            uint32_t links = find_chain(&loop, phi, chain);
            if (!links || !is_bound_by_chain(opt, &loop, links))
                continue;
            while (links--) {
                Value link = chain[links];
                Builder b = builder_before(fn, link);
                uint8_t flags = flags_of(fn, link);
                Value product = build_binary_flagged(&b, OP_FMUL, flags, left_of(fn, link), right_of(fn, link));
                replace_value(fn, link, build_binary_flagged(&b, OP_FADD, flags, operand(fn, link, 2), product));
            }
            change = CHANGED_VALUES;
        }
    }
    return change;
}
