/* Code for what a loop's counters will do: where they get to, and after how many trips. */
#ifndef HEDDLE_IR_EDIT_INDUCTION_H
#define HEDDLE_IR_EDIT_INDUCTION_H

#include "ir/affine/nest.h"
#include "ir/fold/builder.h"

/* What a value that is affine in the loop, and computed in no inner one, is in the first iteration. */
Value build_affine_start(const SimpleLoop *loop, Builder *b, Value value);
/* The value of a counter `trips` iterations after it was `start`. */
Value build_induction(Builder *b, Value start, Value step, Value trips);

/* How many times the test stays in the loop, as an unsigned integer as wide as the counter, built before the loop.
 * If the counter wraps, that may be too few. */
Value build_repeat_count(const CountedExit *counted, Builder *b);

/* How often the header runs at most, found by running the exit tests on constants; 0 if unknown or over `limit`. */
uint32_t simulate_trip_count(const SimpleLoop *loop, const Dominators *dominators, uint32_t limit);

#endif
