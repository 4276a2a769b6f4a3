/* Jump threading: a predecessor that decides a short block's branch goes straight to the outcome.
 *
 *     if (a) t = 1; else t = f();  if (t) X   =>   if (a) X; else if (f()) X
 *
 * Needs:  dominators.
 * Method: a walk of the dominator tree decides each edge from phi inputs and from what earlier branches prove. Then
 *         the edges with one outcome share one copy of the block.
 * Cost:   linear, plus the live ranges of the copied values.
 * Never:  through a loop's header, which would give the loop a second entry. */
#include "ir/fold/fold.h"
#include "opt/scalar/duplicate.h"
#include "opt/scalar/facts.h"

/* Where lanes run together, code that is copied to both sides of a branch runs twice. */
enum { SIZE_LIMIT = 8, SIZE_LIMIT_WITH_LANES = 2, EVALUATION_DEPTH = 3, MOST_PREDECESSORS = 64 };

typedef struct Thread {
    Block from;
    uint32_t outcome; /* a position among the block's successors */
} Thread;

typedef struct Candidate {
    bool is_suitable;
    Array(Thread) threads;
} Candidate;

typedef struct Threader {
    Function *fn;
    Facts facts;
    Block from, block; /* the edge at hand */
} Threader;

/* What a value of the block is when control comes along the edge: a value known before it, or NO_VALUE. */
static Value value_on_edge(Threader *threader, Value value, uint32_t depth)
{
    Function *fn = threader->fn;
    bool is_local = block_of(fn, value) == threader->block;
    if (is_local && op_of(fn, value) == OP_PHI) {
        value = phi_input(fn, value, threader->from);
        is_local = false;
    }
    Inst inst = *inst_of(fn, value);
    Value fallback = is_local ? NO_VALUE : refined_value(&threader->facts, value);
    if (is_const(fn, fallback) || !depth || !is_lanewise((Opcode)inst.op) || is_vector(inst.type) ||
        (!is_local && inst.op != OP_ICMP))
        return fallback;
    bool are_constant = true;
    for (uint32_t i = 0; i < opcode_table[inst.op].operand_count; i++) {
        inst.args[i] = is_local ? value_on_edge(threader, operand(fn, value, i), depth - 1) : operand(fn, value, i);
        if (!inst.args[i])
            return fallback;
        are_constant &= is_const(fn, inst.args[i]);
    }
    if (are_constant)
        return evaluate_constant(fn, &inst);
    if (inst.op != OP_ICMP)
        return NO_VALUE;
    Truth truth = decide_compare(&threader->facts, (Predicate)inst.detail, inst.args[0], inst.args[1]);
    return truth == UNKNOWN ? fallback : const_bits(fn, TYPE_I1, truth == KNOWN_TRUE);
}

static bool is_suitable(const Function *fn, const Dominators *dominators, Block block, uint32_t limit)
{
    BlockArray predecessors = predecessors_of(fn, block);
    Opcode op = op_of(fn, terminator_of(fn, block));
    if (predecessors.count < 2 || predecessors.count > MOST_PREDECESSORS || (op != OP_BRANCH && op != OP_SWITCH))
        return false;
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (dominators->nodes[predecessors.at[i]].position >= dominators->nodes[block].position)
            return false;
    }
    return duplication_cost(fn, block, limit) != NOT_DUPLICABLE;
}

static bool decide_edge(Threader *threader, Candidate *candidate, Arena *arena)
{
    Function *fn = threader->fn;
    uint32_t height = threader->facts.stack.count;
    facts_assume_edge(&threader->facts, threader->from, threader->block);
    Value tested = value_on_edge(threader, left_of(fn, terminator_of(fn, threader->block)), EVALUATION_DEPTH);
    facts_drop_to(&threader->facts, height);
    if (!is_const(fn, tested))
        return false;
    Block target = successor_for(fn, threader->block, immediate_of(fn, tested));
    Thread thread = {.from = threader->from};
    while (successors_of(fn, threader->block).at[thread.outcome] != target)
        thread.outcome++;
    array_push(arena, &candidate->threads, thread);
    return true;
}

static void apply_threads(Duplicator *duplicator, Block block, Candidate *candidate)
{
    while (candidate->threads.count) {
        uint32_t outcome = candidate->threads.at[0].outcome, kept = 0;
        BlockArray group = {0};
        for (uint32_t i = 0; i < candidate->threads.count; i++) {
            Thread thread = candidate->threads.at[i];
            if (thread.outcome == outcome)
                array_push(duplicator->arena, &group, thread.from);
            else
                candidate->threads.at[kept++] = thread;
        }
        candidate->threads.count = kept;
        duplicate_block(duplicator, block, group, successors_of(duplicator->fn, block).at[outcome]);
    }
}

Change thread_jumps(Optimizer *opt)
{
    Function *fn = opt->fn;
    const Dominators *dominators = require_dominators(opt);
    BlockArray order = dominator_preorder(dominators, &opt->scratch);
    Candidate *candidates = arena_zeroed(&opt->scratch, Candidate, fn->blocks.count);
    uint32_t limit =
        runs_in_lockstep(opt) || opt->has_lane_loops || opt->options->prefers_size ? SIZE_LIMIT_WITH_LANES : SIZE_LIMIT;
    bool has_candidate = false, has_thread = false;
    for (uint32_t i = 0; i < order.count; i++)
        has_candidate |= candidates[order.at[i]].is_suitable = is_suitable(fn, dominators, order.at[i], limit);
    if (!has_candidate)
        return UNCHANGED;

    Threader threader = {.fn = fn, .facts = facts_make(fn, dominators, &opt->scratch)};
    for (uint32_t i = 0; i < order.count; i++) {
        threader.from = order.at[i];
        facts_enter_block(&threader.facts, threader.from);
        BlockArray successors = successors_of(fn, threader.from);
        for (uint32_t j = 0; j < successors.count && op_of(fn, terminator_of(fn, threader.from)) != OP_INDIRECT_JUMP;
             j++) {
            threader.block = successors.at[j];
            if (candidates[threader.block].is_suitable)
                has_thread |= decide_edge(&threader, &candidates[threader.block], &opt->scratch);
        }
    }
    if (!has_thread)
        return UNCHANGED;

    /* Later blocks first, so that a copy made afterwards goes on to the copy that its original goes to. */
    Duplicator duplicator = duplicator_make(fn, &opt->scratch);
    for (uint32_t i = dominators->order.count; i--;)
        apply_threads(&duplicator, dominators->order.at[i], &candidates[dominators->order.at[i]]);
    repair_ssa(&duplicator);
    return CHANGED_FLOW;
}
