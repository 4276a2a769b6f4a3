/* Which thread of a block runs next, and what the threads give each other when they meet.
 *
 * A warp runs until none of its threads can, lowest lane first; then the next warp does. Meetings are settled only
 * then, so each costs one look at the warp. A thread that has yielded goes on when its warp's turn comes again. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_WARPS_H
#define HEDDLE_RUNTIME_DEVICE_CPU_WARPS_H

#include "runtime/device/cpu/stack.h"

enum { MOST_BLOCK_THREADS = 1024, MOST_BLOCK_WARPS = MOST_BLOCK_THREADS / BLOCK_WARP_SIZE };

/* What a thread asks of its warp. */
typedef struct Meeting {
    Request request;
    uint32_t mask; /* or the place at which it converges */
    uint32_t source, word, result;
} Meeting;

/* Masks of lanes. One that lives and is in no other waits at the barrier, or runs. */
typedef struct Warp {
    uint32_t live, ready, yielded, meeting, converging;
} Warp;

typedef struct Warps {
    uint32_t count, current;
    uint32_t live_threads;
    uint32_t yields; /* since the block's turn began */
    Warp at[MOST_BLOCK_WARPS];
    Meeting meetings[MOST_BLOCK_THREADS];
} Warps;

/* Beside threads' numbers. After BLOCK_PAUSES it can go on, but is likely to be waiting for another block. */
enum { BLOCK_HAS_ENDED = MOST_BLOCK_THREADS, BLOCK_PAUSES, BLOCK_IS_DEADLOCKED };

void start_warps(Warps *warps, uint32_t thread_count);
/* The thread that ran has made the request. */
void note_request(Warps *warps, uint32_t thread, Request request, uint32_t first, uint32_t second, uint32_t third);
uint32_t choose_thread(Warps *warps);
/* In a deadlock: one that waits for other lanes. */
uint32_t find_stranded_thread(const Warps *warps);

#endif
