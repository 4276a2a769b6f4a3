/* Finds what a GPU cannot do, before any back end meets it.
 *
 * A target region is checked as it was written, so that its errors do not depend on the optimizer. A whole module is
 * checked after optimization, since library code has branches that only some targets take. */
#ifndef HEDDLE_COMPILE_GPU_CHECK_H
#define HEDDLE_COMPILE_GPU_CHECK_H

#include "base/map.h"
#include "ir/ir.h"

/* Reports each such thing as an error, with the chain of calls that reaches it. Returns whether there is none. */
bool check_gpu_module(Module *module);
/* Whether it uses what only another module could define. Removes the globals that nothing uses. */
bool lacks_definitions(Module *module);

typedef struct RegionCheck {
    bool (*is_supplied)(void *context, const Global *global);
    void *context;
    bool is_partial; /* other pieces may yet define what is `declare target` */
    bool is_warning; /* the program may never run on a GPU */
    Map *reported;   /* so that regions which share code report it once */
} RegionCheck;

/* Reports what the region reaches that no GPU can do, each with the calls that lead there. Its code must be
 * specialized, so that a branch for the host alone does not count. */
void check_target_region(Global *region, const RegionCheck *check);

#endif
