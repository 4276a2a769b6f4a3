/* Induction variables: values that change by the same amount in each iteration of a loop. */
#ifndef HEDDLE_IR_AFFINE_INDUCTION_H
#define HEDDLE_IR_AFFINE_INDUCTION_H

#include "ir/analysis/loops.h"
#include "ir/fold/builder.h"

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

/* A header phi whose next value is itself plus an invariant step. */
typedef struct Counter {
    Value phi, start, step, next;
} Counter;

bool match_counter(const SimpleLoop *loop, Value phi, Counter *counter);

/* Whether an integer or pointer is `start + iteration * step`, without wrapping inside any extension. */
bool is_affine(const SimpleLoop *loop, Value value);
/* These build in the preheader, for an affine value. The step has the type of the value, or of its offsets. */
Value affine_start(const SimpleLoop *loop, Builder *b, Value value);
Value affine_step(const SimpleLoop *loop, Builder *b, Value value);
/* Builds nothing. */
bool match_constant_step(const SimpleLoop *loop, Value value, int64_t *step);

/* The latch's test, if it is the loop's only exit: it repeats while `counter.next stays bound`. */
typedef struct CountedExit {
    Counter counter;
    Predicate stays;
    Value bound;
    Block exit;
} CountedExit;

bool match_counted_exit(const SimpleLoop *loop, CountedExit *counted);
/* How many times the latch jumps back, as an unsigned integer as wide as the counter, built in the preheader. */
Value build_repeat_count(const SimpleLoop *loop, const CountedExit *counted, Builder *b);

/* How many times the header runs at most, found by running the exit tests on constants; 0 if unknown or over `limit`.
 */
uint32_t simulate_trip_count(const SimpleLoop *loop, const Dominators *dominators, uint32_t limit);

#endif
