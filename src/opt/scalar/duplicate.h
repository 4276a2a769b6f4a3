/* Giving some predecessors of a block their own copy of it. Many blocks are copied, and SSA is repaired once. */
#ifndef HEDDLE_OPT_SCALAR_DUPLICATE_H
#define HEDDLE_OPT_SCALAR_DUPLICATE_H

#include "ir/edit/clone.h"
#include "opt/pass.h"

typedef struct Duplicator {
    Function *fn;
    Arena *arena;
    Cloner cloner;
    Array(struct Original *) originals; /* by value */
} Duplicator;

enum { NOT_DUPLICABLE = UINT32_MAX };

/* The block's size, or NOT_DUPLICABLE if it cannot be copied or is larger than `limit`. */
uint32_t duplication_cost(const Function *fn, Block block, uint32_t limit);

static inline Duplicator duplicator_make(Function *fn, Arena *arena)
{
    return (Duplicator){.fn = fn, .arena = arena, .cloner = {.from = fn, .into = fn, .arena = arena}};
}

/* The copy jumps to `successor`; or, with NO_BLOCK, ends in the block's own branch. A copy must not be copied. */
Block duplicate_block(Duplicator *duplicator, Block block, BlockArray predecessors, Block successor);
/* Until this is done, uses beyond a copied block are wrong. Removes unreachable blocks. */
void repair_ssa(Duplicator *duplicator);

#endif
