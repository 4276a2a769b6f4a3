/* What the files behind meetings.h share. */
#ifndef HEDDLE_PARALLEL_LOCKSTEP_STOPS_H
#define HEDDLE_PARALLEL_LOCKSTEP_STOPS_H

#include "parallel/lockstep/divergence.h"
#include "parallel/lockstep/meetings.h"

/* A stop is an instruction before which a lane may have to wait. */
typedef enum {
    NO_STOP,
    STOP_SHUFFLE, /* these three wait for the lanes of their mask, which come to one of the same kind and mask */
    STOP_VOTE,
    STOP_SYNC,
    STOP_BARRIER, /* waits for all lanes */
    STOP_CALL,    /* of a function that may have a barrier, so it waits for all lanes that can come */
    STOP_YIELD,   /* only lets the others catch up */
} StopKind;

static inline bool has_members(StopKind kind)
{
    return IS_AMONG(kind, STOP_SHUFFLE, STOP_VOTE, STOP_SYNC);
}

typedef struct Stop {
    StopKind kind;
    Value at;
    const Loop *loop; /* the innermost around it, or null */
} Stop;

/* The code that a meeting place serves. */
typedef struct MeetingSpan {
    Block top;     /* the span starts with its terminator; none if no meeting place is needed */
    BitSet blocks; /* from there to the last stops */
    Array(Stop) stops;
    LoopForest forest;
} MeetingSpan;

/* Leaves the function as `prepare_for_masks` does. */
MeetingSpan find_meeting_span(Function *fn, BlockRows rows, Arena *arena);

/* ---- warp_shapes.c ---- */

typedef struct Warps {
    uint32_t size; /* no mask reaches beyond the warp of its lane */
    bool have_aligned_x, have_one_row;
} Warps;

/* A loop that waits may do so for any lane of the wave. */
Warps describe_warps(const Function *fn, BlockRows rows, bool has_waits);
/* Tells what differs between the lanes of one warp. Its context is the Warps. */
DivergenceSource warp_divergence_source;
StopKind intrinsic_stop(const Function *fn, Value value);
/* A mask without the shift that puts a warp's lanes in their half of a wave. */
Value mask_within_warp(const Function *fn, Value mask);
/* The INTRINSIC_ACTIVE_LANES that has all of a mask's lanes, or none. */
Value active_lanes_behind(const Function *fn, Value mask);

#endif
