/* Natural loops, their nesting, and their canonical form. A cycle with several entries is not a loop. */
#ifndef HEDDLE_IR_ANALYSIS_LOOPS_H
#define HEDDLE_IR_ANALYSIS_LOOPS_H

#include "ir/analysis/dominators.h"

typedef struct Loop Loop;

struct Loop {
    Block header;
    Loop *parent, *first_child, *next_sibling;
    uint32_t index;    /* in LoopForest.loops */
    uint32_t depth;    /* 1 for an outermost loop */
    BlockArray blocks; /* a slice of LoopForest.order: the header first, inner loops included */
};

typedef struct LoopForest {
    Array(Loop *) loops; /* each before the loops inside it; walk backwards for inner loops first */
    /* The reachable blocks, each loop's side by side. Unless the flow is irreducible, only an edge to a
     * header from inside its loop goes backwards. A block always follows its dominators. */
    BlockArray order;
    uint32_t *position; /* by block, in `order`; UINT32_MAX if unreachable */
    Loop **innermost;   /* by block, or null */
    uint32_t block_count;
    bool is_irreducible; /* some cycle has several entries */
} LoopForest;

LoopForest find_loops(const Function *fn, const Dominators *dominators, Arena *arena);

/* NO_BLOCK, and blocks added since the analysis, are in no loop. */
static inline Loop *loop_of(const LoopForest *forest, Block block)
{
    return block < forest->block_count ? forest->innermost[block] : NULL;
}

static inline bool is_loop_header(const LoopForest *forest, Block block)
{
    return loop_of(forest, block) && loop_of(forest, block)->header == block;
}

static inline bool loop_contains(const LoopForest *forest, const Loop *loop, Block block)
{
    return block < forest->block_count && forest->position[block] - forest->position[loop->header] < loop->blocks.count;
}

static inline bool is_loop_invariant(const Function *fn, const LoopForest *forest, const Loop *loop, Value value)
{
    return !loop_contains(forest, loop, block_of(fn, value));
}

/* The header's only predecessor outside the loop, if it has no other successor; else NO_BLOCK. */
Block loop_preheader(const Function *fn, const LoopForest *forest, const Loop *loop);
/* The header's only predecessor inside the loop, or NO_BLOCK. */
Block loop_latch(const Function *fn, const LoopForest *forest, const Loop *loop);

typedef struct Edge {
    Block from, to;
} Edge;
typedef Array(Edge) EdgeArray;

EdgeArray loop_exits(const Function *fn, const LoopForest *forest, const Loop *loop, Arena *arena);

LoopHint hint_of_loop(const Function *fn, const LoopForest *forest, const Loop *loop);
/* For what no pragma has said, gives every loop this hint. */
void hint_all_loops(Module *module, LoopHint usual);

/* The OP_LANE_LOOP that marks this loop, or NO_VALUE. */
Value loop_lane_marker(const Function *fn, const LoopForest *forest, const Loop *loop);

/* ---- Canonical form (loop_form.c) ---- */

typedef struct LoopAnalysis {
    Dominators dominators;
    LoopForest forest;
} LoopAnalysis;

/* Removes unreachable blocks, and gives each loop a preheader, one latch, and exit blocks whose predecessors are all
 * inside it, except where an indirect jump prevents that. Returns the analyses of the result. */
LoopAnalysis canonicalize_loops(Function *fn, Arena *arena);
/* The same for a function with no unreachable blocks. Says whether it added blocks, which makes `forest` stale. */
bool shape_loops(Function *fn, const LoopForest *forest);

/* Closed SSA: afterwards a value of a loop is used outside it only by phis of its exit blocks. Needs canonical
 * loops. With `only`, closes that loop and those inside it; with null, all. */
void close_loops(Function *fn, const LoopAnalysis *analysis, const Loop *only);

/* Sends the edges from `predecessors` (some of the block's; no indirect jumps) through one new block, with the phis
 * that this needs, and returns it. */
Block merge_predecessors(Function *fn, Block block, BlockArray predecessors);

#endif
