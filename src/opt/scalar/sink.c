/* Sinking: a computation moves down to the branch that uses it, so the other paths neither run it nor hold its result.
 *
 * Needs:  loops.
 * Keeps:  the control-flow graph.
 * Method: walk backwards, keeping for each value the common dominator of its uses. Never into a loop. A load moves
 *         only into a successor, and only if no write follows it in its block.
 * Cost:   linear, because the search for a common dominator is bounded. */
#include "opt/pass.h"

enum { LONGEST_CLIMB = 32 };

typedef struct Sinker {
    Function *fn;
    const LoopAnalysis *analysis;
    Block *needed_in; /* by value */
} Sinker;

static void note_use(Sinker *sinker, Value value, Block block)
{
    const Dominators *dominators = &sinker->analysis->dominators;
    Block home = block_of(sinker->fn, value), common = sinker->needed_in[value];
    if (!home || common == home)
        return;
    common = common ? common : block;
    for (uint32_t steps = 0; !dominates(dominators, common, block); steps++)
        common = steps < LONGEST_CLIMB ? immediate_dominator(dominators, common) : home;
    sinker->needed_in[value] = common;
}

/* The lowest block on the way to the uses that is a branch's own arm, in the value's own loop. */
static Block choose_block(const Sinker *sinker, Value value)
{
    const LoopForest *forest = &sinker->analysis->forest;
    Block home = block_of(sinker->fn, value), block = sinker->needed_in[value];
    for (uint32_t steps = 0; block && block != home && steps < LONGEST_CLIMB; steps++) {
        BlockArray predecessors = predecessors_of(sinker->fn, block);
        bool is_arm = predecessors.count == 1 && (op_of(sinker->fn, value) != OP_LOAD || predecessors.at[0] == home);
        if (is_arm && loop_of(forest, block) == loop_of(forest, home))
            return block;
        block = immediate_dominator(&sinker->analysis->dominators, block);
    }
    return home;
}

Change sink_values(Optimizer *opt)
{
    Function *fn = opt->fn;
    Sinker sinker = {fn, require_loops(opt), arena_zeroed(&opt->scratch, Block, fn->value_count)};
    BlockArray order = sinker.analysis->forest.order;
    if (sinker.analysis->forest.is_irreducible || order.count == 1)
        return UNCHANGED;
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_phi (fn, order.at[i], phi) {
            for (uint32_t j = 0; j < operand_count(fn, phi); j++)
                note_use(&sinker, operand(fn, phi, j), predecessors_of(fn, order.at[i]).at[j]);
        }
    }
    Change change = UNCHANGED;
    for (uint32_t i = order.count; i--;) {
        bool moves_loads = !is_for_gpu(fn); /* there, a load should be issued early */
        for_each_value_reversed (fn, order.at[i], value) {
            Opcode op = op_of(fn, value);
            if (op == OP_PHI)
                break;
            if (opcode_has(op, TRAIT_READS | TRAIT_WRITES) && may_write_memory(fn, value))
                moves_loads = false;
            Block block = order.at[i];
            if (sinker.needed_in[value] != block &&
                (op == OP_LOAD ? moves_loads : opcode_has(op, TRAIT_PURE) && !has_effects(fn, value)))
                block = choose_block(&sinker, value);
            if (block != order.at[i]) {
                move_value(fn, value, first_non_phi(fn, block));
                change = CHANGED_VALUES;
            }
            ValueList operands = operands_of(fn, value);
            for (uint32_t j = 0; j < operands.count; j++)
                note_use(&sinker, operands.at[j], block);
        }
    }
    return change;
}
