/* What the branches that lead to a block prove there, kept during a preorder walk of the dominator tree. */
#ifndef HEDDLE_OPT_SCALAR_FACTS_H
#define HEDDLE_OPT_SCALAR_FACTS_H

#include "ir/analysis/range.h"
#include "opt/pass.h"

/* `subject predicate other` holds; or, with no `other`, the subject lies in `range`. */
typedef struct Fact {
    Value subject, other;
    Predicate predicate;
    uint32_t earlier; /* the previous fact about the subject */
    Range range;
} Fact;

typedef struct Facts {
    Function *fn;
    Arena *arena;
    const Dominators *dominators;
    Array(Fact) stack;
    uint32_t *latest; /* by value */
    uint32_t value_count;
    uint32_t *height; /* of the stack, by block */
} Facts;

Facts facts_make(Function *fn, const Dominators *dominators, Arena *arena);
/* Drops the facts of the blocks that the walk has left, and adds those of the only edge into this one. */
void facts_enter_block(Facts *facts, Block block);
/* Adds what taking an edge proves. Entering the next block drops it. */
void facts_assume_edge(Facts *facts, Block from, Block to);
void facts_drop_to(Facts *facts, uint32_t height);

static inline bool has_facts(const Facts *facts, Value value)
{
    return value < facts->value_count && facts->latest[value];
}

/* The constant that the value must equal here, or the value itself. */
Value refined_value(Facts *facts, Value value);
/* Of a scalar of up to 64 bits. */
Range refined_range(const Facts *facts, Value value);
/* False if `decide_compare` can tell no more than folding the comparison does. */
bool facts_may_decide(const Facts *facts, Value x, Value y);
Truth decide_compare(const Facts *facts, Predicate predicate, Value x, Value y);

#endif
