/* What a simulator counts during a launch. */
#ifndef HEDDLE_RUNTIME_SIM_COUNTERS_H
#define HEDDLE_RUNTIME_SIM_COUNTERS_H

#include <stdint.h>

/* An instruction counts once for each warp that executes it. */
typedef struct LaunchCounters {
    uint64_t instructions;
    uint64_t lane_instructions; /* weighted by the number of active lanes */
    uint64_t memory_instructions;
    uint64_t branches;
    uint64_t barriers;
    uint64_t warps;
} LaunchCounters;

#endif
