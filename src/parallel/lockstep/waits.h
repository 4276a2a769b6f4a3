/* Loops in which a thread may be waiting for another, as at a lock or a flag. Lanes could wait there for ever. */
#ifndef HEDDLE_PARALLEL_LOCKSTEP_WAITS_H
#define HEDDLE_PARALLEL_LOCKSTEP_WAITS_H

#include "ir/analysis/loops.h"

/* An instruction by which a loop may read the same news again and again. Any call that touches memory counts. */
typedef struct Poll {
    Value at;
    const Loop *loop;
    bool has_barrier; /* on every trip of the loop */
} Poll;

typedef Array(Poll) PollArray;

/* Whether it is an access or a fence that may show what another thread is writing. */
bool reads_news(const Function *fn, Value value);

/* Loop by loop, so an instruction may be listed for several. */
PollArray find_polls(const Function *fn, const LoopAnalysis *analysis, Arena *arena);

#endif
