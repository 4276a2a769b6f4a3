/* The results of instructions that only estimate. */
#ifndef HEDDLE_RUNTIME_SIM_ESTIMATES_H
#define HEDDLE_RUNTIME_SIM_ESTIMATES_H

#include "runtime/sim/lanes.h"

/* `b` is 0 for an operation with one source. */
float estimate_float(const Operation *op, float a, float b);

#endif
