/* Dead-code removal.
 *
 * Keeps:  the control-flow graph.
 * Method: mark from the instructions that have effects, and sweep the rest, so dead cycles of phis go too. A slot
 *         that only its markers name is dead.
 * Cost:   linear. */
#include "opt/pass.h"

static bool is_marker(const Function *fn, Value value)
{
    return (op_of(fn, value) == OP_SLOT_BEGIN || op_of(fn, value) == OP_SLOT_END) &&
           is_floating(fn, left_of(fn, value));
}

Change remove_dead_code(Optimizer *opt)
{
    Function *fn = opt->fn;
    bool *is_live = arena_zeroed(&opt->scratch, bool, fn->value_count);
    Value *pending = arena_uninitialized(&opt->scratch, Value, fn->value_count);
    Value *doubtful = arena_uninitialized(&opt->scratch, Value, fn->value_count);
    uint32_t pending_count = 0, doubtful_count = 0;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            uint32_t traits = opcode_table[op_of(fn, value)].traits;
            if (traits & (TRAIT_KEPT | TRAIT_ACCESS | TRAIT_ROUNDS) && !is_marker(fn, value) &&
                has_effects(fn, value)) {
                is_live[value] = true;
                pending[pending_count++] = value;
            } else {
                doubtful[doubtful_count++] = value;
            }
        }
    }
    while (pending_count) {
        ValueList operands = operands_of(fn, pending[--pending_count]);
        for (uint32_t i = 0; i < operands.count; i++) {
            if (!is_live[operands.at[i]]) {
                is_live[operands.at[i]] = true;
                pending[pending_count++] = operands.at[i];
            }
        }
    }

    Change change = UNCHANGED;
    for (uint32_t i = 0; i < doubtful_count; i++) {
        if (!is_live[is_marker(fn, doubtful[i]) ? left_of(fn, doubtful[i]) : doubtful[i]]) {
            remove_value(fn, doubtful[i]);
            change = CHANGED_VALUES;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        if (is_live[fn->slots.at[i]])
            fn->slots.at[kept++] = fn->slots.at[i];
        else if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
            remove_value(fn, fn->slots.at[i]);
    }
    fn->slots.count = kept;
    return change;
}
