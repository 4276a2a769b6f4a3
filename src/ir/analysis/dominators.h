/* Dominator and post-dominator trees. They describe the blocks and edges that existed when they were computed. */
#ifndef HEDDLE_IR_ANALYSIS_DOMINATORS_H
#define HEDDLE_IR_ANALYSIS_DOMINATORS_H

#include "ir/ir.h"

typedef struct DominatorNode {
    Block parent;                    /* the immediate dominator */
    Block first_child, next_sibling; /* in reverse postorder */
    uint32_t depth;                  /* 0 at the root */
    uint32_t position;               /* in Dominators.order */
    uint32_t enter, leave;           /* its subtree's preorder numbers are [enter, leave); both 0 if unreachable */
} DominatorNode;

typedef struct Dominators {
    BlockArray order;     /* the reachable blocks in reverse postorder; of the reversed graph for post-dominators */
    DominatorNode *nodes; /* by block */
    bool has_cycles;
} Dominators;

/* The root is NO_BLOCK, the block of floating values, and its only child is the entry. */
Dominators compute_dominators(const Function *fn, Arena *arena);

/* The root is NO_BLOCK, which stands for leaving the function. One block of each endless loop counts as an exit. */
Dominators compute_post_dominators(const Function *fn, Arena *arena);

static inline bool is_reachable(const Dominators *tree, Block block)
{
    return tree->nodes[block].leave;
}

static inline Block immediate_dominator(const Dominators *tree, Block block)
{
    return tree->nodes[block].parent;
}

/* A reachable block dominates itself. */
static inline bool dominates(const Dominators *tree, Block above, Block below)
{
    uint32_t number = tree->nodes[below].enter;
    return tree->nodes[above].enter <= number && number < tree->nodes[above].leave;
}

/* The reachable blocks, each subtree's side by side. Unless the flow is irreducible, only back edges go backwards. */
BlockArray dominator_preorder(const Dominators *tree, Arena *arena);

/* Of two reachable blocks. Costs their distance in the tree. */
Block common_dominator(const Dominators *tree, Block a, Block b);

#endif
