/* Constant folding and algebraic simplification, applied to each instruction as it is built. */
#ifndef HEDDLE_IR_FOLD_FOLD_H
#define HEDDLE_IR_FOLD_FOLD_H

#include "ir/analysis/range.h"
#include "ir/fold/builder.h"

/* Simplifies `inst`, which is in no function yet and has at most INLINE_OPERANDS resolved operands.
 * Returns a value that stands for it, perhaps newly built at `b`; or NO_VALUE, after putting `inst` in
 * canonical form, which may change its opcode and operands. */
Value fold_inst(Builder *b, Inst *inst);

/* Whether it works on scalars, or on each lane of vectors alone. */
static inline bool is_lanewise(Opcode op)
{
    return opcode_has(op, TRAIT_LANEWISE);
}

/* For a lanewise instruction whose operands are all literals. NO_VALUE if the result is not known. */
Value evaluate_constant(Function *fn, const Inst *inst);

/* Where the block's jump, branch or switch goes when the value that it tests is `tested`. */
Block successor_for(const Function *fn, Block block, uint64_t tested);

/* What a load from `offset` in a constant variable gives, or NO_VALUE if that is not known. */
Value fold_constant_load(Function *fn, Type type, const Global *global, int64_t offset);

/* Whether `condition` tests that `x` is in a range, which is neither empty nor full. */
bool match_range_test(const Function *fn, Value condition, Value *x, Range *accepted);

/* The outcomes that a predicate accepts, as the bits FCMP_OEQ, FCMP_OGT, FCMP_OLT and FCMP_UNO. */
uint32_t accepted_orders(Predicate predicate);

#endif
