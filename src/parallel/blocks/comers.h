/* Lanes that are on their way to one barrier, while others of their step pass another. See leavers.c. */
#ifndef HEDDLE_PARALLEL_BLOCKS_COMERS_H
#define HEDDLE_PARALLEL_BLOCKS_COMERS_H

#include "parallel/blocks/blocks.h"

/* Whether that may happen at a barrier of this kind. */
bool holds_comers_back(const LaneLoop *loop, Intrinsic barrier);

#endif
