/* For which processors a function's loops are widened. */
#ifndef HEDDLE_PARALLEL_LANES_VERSIONS_H
#define HEDDLE_PARALLEL_LANES_VERSIONS_H

#include "ir/ir.h"

typedef struct LaneVersions {
    CpuLevel lowest, highest; /* there is one for each level from the one to the other */
    Cpu cpu[CPU_AVX512 + 1];  /* what each may use */
    bool needs_check;         /* they use more than the function assumes, so one is chosen at run time */
} LaneVersions;

LaneVersions lane_versions(const Function *fn);
/* Why a loop of the function can have no version; or null. */
const char *missing_lane_features(const Function *fn, bool has_bundled_math);

#endif
