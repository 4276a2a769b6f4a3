/* Editing the control-flow graph while phis stay in step with predecessors. */
#ifndef HEDDLE_IR_CFG_H
#define HEDDLE_IR_CFG_H

#include "ir/ir.h"

bool has_edge(const Function *fn, Block from, Block to);
uint32_t predecessor_index(const Function *fn, Block block, Block predecessor);
Value phi_input(const Function *fn, Value phi, Block predecessor);

/* Adds `to` as the last successor and `from` as the last predecessor. The caller extends `to`'s phis. */
void add_edge(Function *fn, Block from, Block to);

/* Removes the terminator, the block's edges and their phi inputs. The last predecessor of each
 * successor takes the place of the removed one. */
void remove_terminator(Function *fn, Block block);
/* Makes the terminator a jump to `kept`, one of its successors, whose phis keep their inputs. */
void keep_only_edge(Function *fn, Block block, Block kept);

/* Sends the edge from `from` to `old_to` to `new_to`, and drops its inputs to `old_to`'s phis.
 * Returns true if the edge is new: the caller then extends `new_to`'s phis. If it already exists, the two
 * merge, and a terminator left with one successor becomes a jump. Not for indirect jumps. */
bool redirect_edge(Function *fn, Block from, Block old_to, Block new_to);

/* Puts a new block on an edge, which keeps its position at both ends. Not for indirect jumps. */
Block split_edge(Function *fn, Block from, Block to);
/* Moves `first`, what follows it and the successors to a new block. The old one is left with no terminator. */
Block split_block(Function *fn, Value first);
/* The same, but the old block jumps to the new one. */
Block start_block_at(Function *fn, Value first);
/* Appends the only successor of `block`, which has no other predecessor, and removes it. */
void merge_with_successor(Function *fn, Block block);

/* Removes a block and its instructions. Its predecessors must be gone, or about to be removed too. */
void remove_block(Function *fn, Block block);
/* Returns whether there were any. */
bool remove_unreachable_blocks(Function *fn);

/* The blocks that the entry reaches, each before its successors except along back edges. */
BlockArray reverse_postorder(const Function *fn, Arena *arena);

#endif
