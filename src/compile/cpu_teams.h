/* From a target region whose teams are written like blocks to a kernel for the CPU. The kernel serves this process
 * only: it calls the program's own C library by address. This runs under the context's pool guard. */
#ifndef HEDDLE_COMPILE_CPU_TEAMS_H
#define HEDDLE_COMPILE_CPU_TEAMS_H

#include "compile/offload.h"

typedef struct TeamsSource {
    RegionSource region;
    const uint64_t *arguments; /* of a launch, if the kernel may take some of them as constants; or null */
    uint32_t thread_limit;     /* of its launches, or 0 */
    void *(*find_in_process)(const char *name);
} TeamsSource;

typedef struct CompiledTeams {
    bool is_like_blocks;
    const char *obstacle;           /* why such a region has no kernel, or null */
    CompiledRegion region;          /* its code is an image for compile/blocks.h */
    IndexArray fixed;               /* the positions of the arguments that are constants in it */
    const char *obstacle_to_fibers; /* why it cannot run in that form, nor wait; or null. It outlives the context */
} CompiledTeams;

void compile_teams(Context *context, const TeamsSource *source, CompiledTeams *result);

#endif
