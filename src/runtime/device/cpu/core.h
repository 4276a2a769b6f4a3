/* Runs blocks on the calling thread, one after another.
 *
 * When a block's threads only yield, they may be waiting for another block. The core then takes on more blocks, and
 * gives each a turn. It cannot tell a wait from work, so the more it has, the longer it hesitates. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_CORE_H
#define HEDDLE_RUNTIME_DEVICE_CPU_CORE_H

#include "runtime/device/cpu/grid.h"

enum { MOST_SHARED_BYTES = 227 << 10 };

/* What one thread at a time needs for that. */
typedef struct Core Core;

/* Null if memory is short. */
Core *create_core(uint32_t number);
/* It may be null. */
void destroy_core(Core *core);
/* Until none is left to take, or the grid has stopped. Gives how many it ran. */
uint64_t run_blocks(Core *core, Grid *grid);

#endif
