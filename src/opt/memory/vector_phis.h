/* The last step of slot promotion, for vectors that were cut into lanes because some access wanted one lane. */
#ifndef HEDDLE_OPT_MEMORY_VECTOR_PHIS_H
#define HEDDLE_OPT_MEMORY_VECTOR_PHIS_H

#include "opt/pass.h"

/* Each of `assembled` is a vector that inserts put together. The list is used up. */
void join_lane_phis(Function *fn, ValueArray *assembled, Arena *arena);

#endif
