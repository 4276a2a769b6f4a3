/* Squeezing out of a function what passes have removed or replaced. */
#ifndef HEDDLE_IR_EDIT_COMPACT_H
#define HEDDLE_IR_EDIT_COMPACT_H

#include "ir/ir.h"

/* Gives every value a new index, and every block too unless a block's address is taken. `order` lists all the blocks,
 * the entry first: walks in that order then read memory from start to end, and side tables are as small as can be. */
void compact_function(Function *fn, BlockArray order);

#endif
