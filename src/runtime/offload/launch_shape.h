/* Chooses how many blocks and threads a launch gets. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_LAUNCH_SHAPE_H
#define HEDDLE_RUNTIME_OFFLOAD_LAUNCH_SHAPE_H

#include "abi/omp.h"
#include "compile/offload.h"
#include "runtime/device/device.h"
#include "runtime/offload/room.h"

typedef struct LaunchShape {
    uint32_t blocks, block_size;
    uint32_t thread_limit; /* of a team */
    bool is_too_small;     /* for the kernel's fit, so that the launch needs a narrow kernel */
} LaunchShape;

/* The most that the request alone allows a kernel to assume. */
HeddleFit best_fit(const HeddleRequest *request);

/* It depends on nothing but its arguments and OpenMP's settings, so that reductions repeat. */
LaunchShape choose_launch_shape(const HeddleRequest *request, const KernelTraits *traits,
                                const DeviceProperties *device, const KernelProperties *kernel, size_t heap_size,
                                StackTotal team_stack);

#endif
