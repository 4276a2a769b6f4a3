/* Running the iterations of host loops side by side, in vector lanes. */
#ifndef HEDDLE_PARALLEL_LANES_LANES_H
#define HEDDLE_PARALLEL_LANES_LANES_H

#include "parallel/packs/packs.h"

typedef struct LaneOptions {
    const OptOptions *optimizer;
    const Pass *pass;       /* as which each new function is reported */
    VectorRemarks *remarks; /* as for packs */
    /* Gives the module an internal copy of the bundled library's function of that name, with all that it reaches, and
     * returns it, the same one each time; or null if there is none. */
    Global *(*link_bundled)(void *context, const char *name);
    void *context;
} LaneOptions;

/* Widens the loops that OP_LANE_LOOP marks, and from level 2 on others that are provably independent. Each becomes a
 * call to a new, cleaned-up function for each CPU level; the scalar loop stays for CPUs without AVX2. Leaves no
 * OP_LANE_LOOP or OP_LANE_PARTIAL, at any level. Runs after `optimize_module` and before `finish_function`. */
void widen_loops(Module *module, const LaneOptions *options);

#endif
