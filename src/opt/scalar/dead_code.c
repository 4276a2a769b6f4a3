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

static bool must_stay(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    uint32_t traits = opcode_table[inst->op].traits;
    if (traits & TRAIT_ACCESS)
        return traits & TRAIT_KEPT || !access_is_plain(inst->access);
    return traits & TRAIT_TERMINATOR ||
           (traits & (TRAIT_KEPT | TRAIT_ROUNDS) && !is_marker(fn, value) && has_effects(fn, value));
}

typedef enum { UNSEEN, DOUBTFUL, LIVE } Liveness;

Change remove_dead_code(Optimizer *opt)
{
    Function *fn = opt->fn;
    uint8_t *liveness = arena_zeroed(&opt->scratch, uint8_t, fn->value_count);
    Value *pending = arena_uninitialized(&opt->scratch, Value, fn->value_count);
    Value *doubtful = arena_uninitialized(&opt->scratch, Value, fn->value_count);
    uint32_t pending_count = 0, doubtful_count = 0;
    /* Going backwards, most values are known to be live by the time they are reached. */
    for (Block block = fn->blocks.count; --block;) {
        for (Value value = terminator_of(fn, block); value; value = previous_value(fn, value)) {
            if (liveness[value] != LIVE && !must_stay(fn, value)) {
                liveness[value] = DOUBTFUL;
                doubtful[doubtful_count++] = value;
                continue;
            }
            liveness[value] = LIVE;
            for (Value user = value;; user = pending[--pending_count]) {
                ValueList operands = raw_operands(fn, user);
                for (uint32_t i = 0; i < operands.count; i++) {
                    Value used = resolve(fn, operands.at[i]);
                    if (liveness[used] == DOUBTFUL)
                        pending[pending_count++] = used;
                    liveness[used] = LIVE;
                }
                if (!pending_count)
                    break;
            }
        }
    }

    Change change = UNCHANGED;
    for (uint32_t i = 0; i < doubtful_count; i++) {
        if (liveness[is_marker(fn, doubtful[i]) ? left_of(fn, doubtful[i]) : doubtful[i]] != LIVE) {
            remove_value(fn, doubtful[i]);
            change = CHANGED_VALUES;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        if (liveness[fn->slots.at[i]] == LIVE)
            fn->slots.at[kept++] = fn->slots.at[i];
        else if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
            remove_value(fn, fn->slots.at[i]);
    }
    fn->slots.count = kept;
    return change;
}
