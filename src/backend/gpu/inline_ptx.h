/* Inline assembly in a GPU's code, which is PTX whatever the GPU. */
#ifndef HEDDLE_BACKEND_GPU_INLINE_PTX_H
#define HEDDLE_BACKEND_GPU_INLINE_PTX_H

#include "ir/ir.h"

bool is_immediate_constraint(const char *constraint);
/* What is wrong with the operands of an OP_ASM, to be followed by "on a GPU"; or null. */
const char *inline_ptx_operand_fault(const Function *fn, Value value);
/* Replaces it with IR, and reports what cannot be read. Leaves any with faulty operands. Needs inlining to have run,
 * which makes operands constant and brings a carry to its use. */
bool read_inline_ptx(Function *fn);

#endif
