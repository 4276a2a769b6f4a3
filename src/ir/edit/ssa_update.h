/* Rebuilding SSA for a variable that has definitions in several blocks. */
#ifndef HEDDLE_IR_EDIT_SSA_UPDATE_H
#define HEDDLE_IR_EDIT_SSA_UPDATE_H

#include "ir/analysis/loops.h"

/* Starts as `{.fn = ..., .arena = ..., .type = ...}`. Give every definition before the first query. A query costs
 * the blocks that it newly finds the variable live in. A path with no definition gives undef. */
typedef struct SsaVariable {
    Function *fn;
    Arena *arena;
    Type type;
    Map at_end, at_start; /* by block */
    /* For closed SSA: the only definition is `escaping`, and a phi stays wherever a value leaves its loop. */
    const LoopForest *forest;
    Value escaping;
} SsaVariable;

void ssa_define(SsaVariable *variable, Block block, Value value_at_end);
/* These add phis as needed. */
Value ssa_value_at_start(SsaVariable *variable, Block block);
Value ssa_value_at_end(SsaVariable *variable, Block block);

#endif
