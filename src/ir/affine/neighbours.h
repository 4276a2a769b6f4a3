/* Loads or stores at constant distances from each other, kept by ascending offset, for passes that do them together.
 * Each pass decides what may come between two of them, and what to make of a run. */
#ifndef HEDDLE_IR_AFFINE_NEIGHBOURS_H
#define HEDDLE_IR_AFFINE_NEIGHBOURS_H

#include "ir/match.h"

typedef struct Neighbour {
    Value access;
    int32_t offset;
    uint32_t size;
    uint32_t order; /* how many were added before it */
} Neighbour;

/* The access, at its offset from what `*base` is set to. */
Neighbour locate_access(Function *fn, Value access, Value *base);
/* There must be room for one more. It goes after those with the same offset. */
void add_neighbour(Neighbour *all, uint32_t *count, Neighbour added);
bool overlaps_neighbour(const Neighbour *all, uint32_t count, Neighbour other);
/* How many, from the first on, lie end to end within `most_bytes`. The first always counts. */
uint32_t count_adjacent(const Neighbour *all, uint32_t count, uint32_t most_bytes);

/* From the start of the first to the end of the last. */
static inline uint32_t neighbours_span(const Neighbour *all, uint32_t count)
{
    return (uint32_t)all[count - 1].offset - (uint32_t)all->offset + all[count - 1].size;
}

#endif
