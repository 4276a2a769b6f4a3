/* The blocks of a launch, and how cores divide them. A copy or a fill is a grid too.
 *
 * Each core has a share of the blocks, which it takes in ascending chunks. So it meets the same data in each launch. It
 * then helps with the others' shares. Blocks that may wait for earlier ones are all in one share. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_GRID_H
#define HEDDLE_RUNTIME_DEVICE_CPU_GRID_H

#include "runtime/device/cpu/stack.h"

#include <stdatomic.h>

enum { CACHE_LINE_BYTES = 64 };

/* What each block runs. */
typedef struct BlockProgram {
    BlockEntry *entry;
    uint32_t shape[3];
    uint32_t fiber_count; /* 1 if the entry runs a whole block */
    bool takes_runs;      /* of blocks, as BlockThread.block_count says */
    uint64_t frame_bytes;
    bool may_yield, likes_long_runs;
    _Atomic uint64_t block_time; /* in nanoseconds, as last measured; 0 before that */
} BlockProgram;

typedef enum { STOP_NONE, STOP_FAULT, STOP_TRAP, STOP_DEADLOCK, STOP_NO_MEMORY, STOP_CANCELLED } StopKind;

/* Why a grid was given up. */
typedef struct Stop {
    StopKind kind;
    Fault fault; /* of the other kinds, only the instruction */
    uint32_t block_id[3], thread_id[3];
    uint32_t mask; /* in a deadlock: the lanes that the thread waits for */
} Stop;

typedef struct Share {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t next;
    uint64_t end;
} Share;

typedef struct Grid {
    BlockProgram *program;
    const void *arguments;
    uint32_t size[3], shared_bytes;
    bool is_cooperative;
    atomic_bool has_stopped;
    Stop stop;

    uint64_t block_count, chunk;
    uint64_t resident_quota; /* what a core is known to have to hold at once */
    Share *shares;
    uint32_t share_count;
} Grid;

typedef struct BlockRange {
    uint64_t next, end;
} BlockRange;

/* How long one core would take, in nanoseconds; UINT64_MAX if that is not known. */
uint64_t estimate_grid(const Grid *grid);
/* For `users` of the device's `cores`. The grid has room for that many shares. */
void divide_grid(Grid *grid, uint32_t users, uint32_t cores);
/* `share` is where the caller took its last, and at first its core's number. False if none is left. */
bool take_blocks(Grid *grid, uint32_t *share, BlockRange *range);
bool has_blocks_left(const Grid *grid);
/* The first reason is kept. It may be read once no core has the grid. */
void stop_grid(Grid *grid, const Stop *stop);

static inline bool has_stopped(const Grid *grid)
{
    return atomic_load_explicit(&grid->has_stopped, memory_order_relaxed);
}

#endif
