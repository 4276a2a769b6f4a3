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

typedef enum {
    SIM_SCATTERING,     /* accesses to global memory, and the 32-byte sectors that they touch */
    SIM_BANK_CONFLICTS, /* accesses to shared memory, and their passes through its 32 banks */
    SIM_DIVERGENCE,     /* branches, and those at which the lanes part */
    SIM_COST_COUNT,
} SimCost;

typedef struct SimTally {
    uint64_t count;
    uint64_t spent, needed; /* in all, and at best */
} SimTally;

typedef struct SimLineCost {
    const char *file;
    uint32_t line;
    SimTally tally;
} SimLineCost;

#endif
