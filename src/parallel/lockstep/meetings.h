/* Meetings: how lanes in lockstep wait for each other where NVIDIA's, which run independently, simply would.
 *
 *     if (c) x = shuffle(all, ...); else y = shuffle(all, ...);          both sides take part in one shuffle
 *     while (!try_lock(l)); ...; unlock(l);                              the winner goes on while the losers spin
 *
 * In lockstep the second branch has not begun while the first runs, and the winner stays at the loop's exit. */
#ifndef HEDDLE_PARALLEL_LOCKSTEP_MEETINGS_H
#define HEDDLE_PARALLEL_LOCKSTEP_MEETINGS_H

#include "opt/pipeline.h"

/* What is known of the blocks that run a function. */
typedef enum {
    ROWS_UNKNOWN,
    ROWS_OF_WHOLE_WARPS, /* a block has one row, or its rows are multiples of a warp */
    ROWS_SHARING_WARPS,
} BlockRows;

/* The others look at one function, so this inlines those that have shuffles, votes or waiting loops, unless they are
 * recursive. For an optimized module, before its convention is applied. */
void inline_meetings(Module *module, const OptOptions *options);

/* Whether plain lockstep may leave a lane without those that it waits for. Changes nothing. The answer is more often
 * no once address spaces are inferred. */
bool lanes_may_miss_each_other(const Function *fn, BlockRows rows);

/* If so, rewrites the function so that plain lockstep is right for it, and returns true. It gains a slot. */
bool add_meeting_place(Function *fn, BlockRows rows);

/* Once lanes are sure to meet, masks tell nothing more. Makes them all ones, and each vote a ballot. */
bool drop_member_masks(Function *fn);

#endif
