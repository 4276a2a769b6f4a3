/* A loop of one block on its way to vectors in place. */
#ifndef HEDDLE_PARALLEL_PACKS_SHORT_LOOP_H
#define HEDDLE_PARALLEL_PACKS_SHORT_LOOP_H

#include "parallel/packs/packer.h"

typedef enum {
    PHI_COUNTER,
    PHI_SUM,
    PHI_RELOADED, /* what the trip before loaded, which is still in memory */
} PhiKind;

typedef struct LoopPhi {
    Value phi, next;
    PhiKind kind;
    Value step; /* of a counter */
    Sum sum;    /* without the phi among its terms */
} LoopPhi;

enum { LONGEST_ROW = MOST_PACKED / 2 }; /* that a trip stores at once */

/* Stores of one type that lie end to end in each trip. */
typedef struct StoreGroup {
    const Place **members; /* by address */
    uint32_t count;
} StoreGroup;

/* Two streams that must be shown at run time not to meet. If they are one, its rows must not. */
typedef struct StreamPair {
    uint32_t written, other;
} StreamPair;

typedef struct ShortLoop {
    SimpleLoop simple;
    CountedExit exit;
    Array(LoopPhi) phis;
    Array(Stream) streams;
    Array(StoreGroup) groups;
    Array(StreamPair) checks;
    const Value *starts; /* of the phis, where the steps begin; set when they are built */
    uint32_t most_trips; /* that may be done at once */
} ShortLoop;

/* ---- read_loop.c ---- */

/* Also fills in the packer's places. */
bool read_short_loop(Packer *p, const Loop *natural, ShortLoop *loop);

/* ---- overlap.c ---- */

/* A step does all of its loads, and then all of its stores. This finds how many trips that is right for. */
bool find_overlaps(Packer *p, ShortLoop *loop);
/* An i1 that says whether steps of `width` trips are safe, in a run of `trips`. */
Value build_overlap_checks(Packer *p, const ShortLoop *loop, Builder *b, uint32_t width, Value trips);

/* ---- step.c ---- */

/* Builds the packer's step. `carried` has a value for each phi, which it takes on by that many trips. */
void build_step(Packer *p, const ShortLoop *loop, Value *carried);
/* The stream's pointer when the phis have these values. */
void find_stream_pointer(const ShortLoop *loop, const Stream *stream, const Value *carried, Affine *form);
Value build_stream_pointer(const ShortLoop *loop, Builder *b, const Stream *stream, const Value *carried);

#endif
