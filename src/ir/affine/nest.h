/* Counters, the tests that end loops, and values that are affine in the counters of a nest. Nothing here builds code:
 * see ir/edit/induction.h. */
#ifndef HEDDLE_IR_AFFINE_NEST_H
#define HEDDLE_IR_AFFINE_NEST_H

#include "ir/affine/form.h"
#include "ir/analysis/loops.h"

/* A loop with one way in and one latch. */
typedef struct SimpleLoop {
    Function *fn;
    const LoopForest *forest;
    const Loop *loop;
    Block preheader, latch;
} SimpleLoop;

bool match_simple_loop(Function *fn, const LoopForest *forest, const Loop *loop, SimpleLoop *simple);

static inline bool varies_in(const SimpleLoop *loop, Value value)
{
    return !is_loop_invariant(loop->fn, loop->forest, loop->loop, value);
}

/* A header phi, at most 64 bits wide, whose next value is itself plus an invariant step. */
typedef struct Counter {
    Value phi, start, step, next;
} Counter;

bool match_counter(const SimpleLoop *loop, Value phi, Counter *counter);

/* ---- Exits ---- */

/* A branch that stays in the loop while `counter stays bound`. The step is a constant, and leads towards the bound. */
typedef struct CountedExit {
    Counter counter;
    bool is_after_step; /* it tests the counter's next value */
    Predicate stays;
    Value bound;
    Block block, exit; /* the edge that leaves */
} CountedExit;

/* Whether the block ends in such a branch. The counter might wrap before it meets the bound. */
bool match_exit_test(const SimpleLoop *loop, Block block, CountedExit *counted);
/* The same with any step and any bound, which the caller must vouch for. */
bool match_counter_test(const SimpleLoop *loop, Block block, CountedExit *counted);
bool leads_towards_bound(Predicate stays, int64_t step);
/* Whether the only exit is such a branch in the latch, after the step, and the counter is sure to meet the bound. */
bool match_counted_exit(const SimpleLoop *loop, CountedExit *counted);

/* ---- Forms over a nest ---- */

/* Whether the value is affine in the counters of `nest` and of the loops inside it. Each term then has at most one
 * factor that varies in the nest: a counter whose step does not, and which does not wrap if it is extended. */
bool read_in_nest(const SimpleLoop *nest, Value value, Affine *form);
/* What one step of `loop`, which is in the form's nest, adds to it while the counters of other loops stand still. */
void find_stride(const SimpleLoop *loop, const Affine *form, Affine *stride);
/* The form with the counters of `loop` at their starts. */
void find_start(const SimpleLoop *loop, const Affine *form, Affine *start);
/* For a value that is computed in no inner loop. */
bool match_constant_step(const SimpleLoop *loop, Value value, int64_t *step);

#endif
