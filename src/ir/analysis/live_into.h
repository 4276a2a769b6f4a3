/* Which values are live at the starts of some chosen blocks, for passes that cut a function there. */
#ifndef HEDDLE_IR_ANALYSIS_LIVE_INTO_H
#define HEDDLE_IR_ANALYSIS_LIVE_INTO_H

#include "ir/ir.h"

/* Where an operand is needed: for a phi, at the end of a predecessor. */
static inline Block block_of_use(const Function *fn, Value user, uint32_t i)
{
    Block block = block_of(fn, user);
    return op_of(fn, user) == OP_PHI ? predecessors_of(fn, block).at[i] : block;
}

/* By value: the positions in `chosen` of the blocks at whose start it is live. Floating values have none. */
IndexArray *find_live_into(const Function *fn, BlockArray chosen, Arena *arena);

#endif
