/* Looks backwards from each use, puts a phi at every join on the way, and then removes those that merge nothing
 * (after Braun and others, "Simple and Efficient Construction of Static Single Assignment Form"). */
#include "ir/edit/ssa_update.h"

/* A leftover phi is only a missed simplification, so the rounds are bounded. */
enum { PRUNING_ROUNDS = 4 };

void ssa_define(SsaVariable *variable, Block block, Value value_at_end)
{
    map_slot(variable->arena, &variable->at_end, block)->number = value_at_end;
}

static Value definition_in(const SsaVariable *variable, Block block)
{
    if (!variable->escaping)
        return (Value)map_get(&variable->at_end, block).number;
    const Loop *loop = loop_of(variable->forest, block_of(variable->fn, variable->escaping));
    return loop_contains(variable->forest, loop, block) ? variable->escaping : NO_VALUE;
}

static bool leaves_loop(const SsaVariable *variable, Block from, Block to)
{
    const Loop *loop = variable->forest ? loop_of(variable->forest, from) : NULL;
    return loop && !loop_contains(variable->forest, loop, to);
}

/* New phis go to `phis`, without their inputs. */
static Value look_up(SsaVariable *variable, Block start, ValueArray *phis)
{
    Function *fn = variable->fn;
    Block block = start;
    Value found = NO_VALUE;
    uint32_t steps = 0;
    for (; !found; steps++) {
        found = (Value)map_get(&variable->at_start, block).number;
        if (found)
            break;
        BlockArray predecessors = predecessors_of(fn, block);
        if (!predecessors.count || steps > fn->blocks.count) { /* the entry, or an unreachable cycle */
            found = const_undef(fn, variable->type);
        } else if (predecessors.count > 1 || leaves_loop(variable, predecessors.at[0], block)) {
            found = add_phi(fn, block, variable->type);
            array_push(variable->arena, phis, found);
        } else {
            block = predecessors.at[0];
            found = definition_in(variable, block);
        }
    }
    for (block = start; steps--; block = steps ? predecessors_of(fn, block).at[0] : NO_BLOCK)
        map_slot(variable->arena, &variable->at_start, block)->number = found;
    return resolve(fn, found);
}

static bool prune_phi(SsaVariable *variable, Value phi)
{
    Function *fn = variable->fn;
    if (op_of(fn, phi) != OP_PHI)
        return false;
    Value only = NO_VALUE;
    ValueList inputs = operands_of(fn, phi);
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (inputs.at[i] == phi || inputs.at[i] == only)
            continue;
        if (only)
            return false;
        only = inputs.at[i];
    }
    if (leaves_loop(variable, block_of(fn, only), block_of(fn, phi)))
        return false;
    replace_value(fn, phi, only ? only : const_undef(fn, variable->type));
    return true;
}

Value ssa_value_at_start(SsaVariable *variable, Block block)
{
    Function *fn = variable->fn;
    ValueArray phis = {0};
    Value result = look_up(variable, block, &phis);
    for (uint32_t i = 0; i < phis.count; i++) {
        BlockArray predecessors = predecessors_of(fn, block_of(fn, phis.at[i]));
        for (uint32_t j = 0; j < predecessors.count; j++) {
            Value input = definition_in(variable, predecessors.at[j]);
            input = input ? resolve(fn, input) : look_up(variable, predecessors.at[j], &phis);
            append_operand(fn, phis.at[i], input);
        }
    }
    bool changed = true;
    for (uint32_t round = 0; changed && round < PRUNING_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = phis.count; i--;)
            changed |= prune_phi(variable, phis.at[i]);
    }
    return resolve(fn, result);
}

Value ssa_value_at_end(SsaVariable *variable, Block block)
{
    Value defined = definition_in(variable, block);
    return defined ? resolve(variable->fn, defined) : ssa_value_at_start(variable, block);
}
