/* Splitting values into scalar parts: a vector into its lanes, and an i128 into two i64. */
#ifndef HEDDLE_BACKEND_GPU_SPLIT_H
#define HEDDLE_BACKEND_GPU_SPLIT_H

#include "backend/gpu/gpu.h"

typedef struct Halves {
    Value low, high;
} Halves;

/* An arithmetic operation, select or extension whose result is an i128. `x` holds its operands; a narrower one is in
 * `low`. False if it is not one that can be split. */
bool build_wide_result(Builder *b, Inst inst, const Halves *x, Halves *result);
/* A compare, test of a product's overflow, or truncation of i128 operands; or NO_VALUE. */
Value build_from_wide(Builder *b, Inst inst, const Halves *x);

#endif
