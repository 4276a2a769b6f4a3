/* Runs a kernel's blocks on libgomp's threads. The CPU device's own would compete with those for the cores, since both
 * spin for a while when their work is done. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_TEAM_GRIDS_H
#define HEDDLE_RUNTIME_OFFLOAD_TEAM_GRIDS_H

#include "abi/omp.h"
#include "runtime/device/cpu/code.h"

/* For an initial thread. It stops the program if the kernel stops. */
void run_team_grid(const HeddleRequest *request, Variant *variant, uint32_t teams);

#endif
