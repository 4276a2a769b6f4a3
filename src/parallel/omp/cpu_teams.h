/* Teams that are written like a GPU's blocks, which the CPU runs as kernels. Each of these takes a module that holds
 * one target region and the code that it reaches. */
#ifndef HEDDLE_PARALLEL_OMP_CPU_TEAMS_H
#define HEDDLE_PARALLEL_OMP_CPU_TEAMS_H

#include "ir/ir.h"

/* Whether it has a parallel region that is more than one shared-out loop, and whose threads ask who they are. */
bool omp_is_written_like_blocks(const Module *module);

/* Whether a call does the same on any thread of a team, in a parallel region or outside. */
bool omp_is_same_on_any_thread(const Module *module, Global *function);

/* Why a kernel could not do what the host's code does, apart from what no GPU can do; or null. */
const char *omp_find_need_of_host(const Module *module);

/* Makes constants of the arguments that decide the sizes of its parallel regions and of its teams' arrays, and gives
 * their positions. Then gives each array of a constant size a fixed place. `arguments` may be null, and the limit 0. */
IndexArray omp_fix_sizes(Function *region, const uint64_t *arguments, uint32_t thread_limit);

/* Whether a thread might get the address of another's local. This one is for the finished kernel. */
bool omp_may_lend_locals(const Module *module);

#endif
