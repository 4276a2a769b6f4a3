/* Small tests for which intrinsic a value is. */
#ifndef HEDDLE_IR_INTRINSICS_MATCH_H
#define HEDDLE_IR_INTRINSICS_MATCH_H

#include "ir/intrinsics/intrinsic.h"
#include "ir/ir.h"

static inline bool is_intrinsic(const Function *fn, Value value, Intrinsic intrinsic)
{
    return op_of(fn, value) == OP_INTRINSIC && inst_of(fn, value)->detail == intrinsic;
}

/* Of a whole block. */
static inline bool is_barrier(const Function *fn, Value value)
{
    return is_intrinsic(fn, value, INTRINSIC_SYNC_THREADS) || is_intrinsic(fn, value, INTRINSIC_SYNC_THREADS_UNALIGNED);
}

#endif
