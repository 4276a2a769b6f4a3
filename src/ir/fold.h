/* Constant folding and algebraic simplification, applied to each instruction as it is built. */
#ifndef HEDDLE_IR_FOLD_H
#define HEDDLE_IR_FOLD_H

#include "ir/builder.h"

/* Simplifies `inst`, which is in no function yet and has at most INLINE_OPERANDS resolved operands.
 * Returns a value that stands for it, perhaps newly built at `b`; or NO_VALUE, after putting `inst` in
 * canonical form, which may change its opcode and operands. */
Value fold_inst(Builder *b, Inst *inst);

#endif
