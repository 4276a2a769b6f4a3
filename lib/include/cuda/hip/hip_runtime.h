/* What every HIP source starts with. */
#ifndef __HEDDLE_HIP_RUNTIME_H
#define __HEDDLE_HIP_RUNTIME_H

#include "hip_runtime_api.h"

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];

/* Old names. */
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

/* A kernel's name may hold commas, as an argument that HIP_KERNEL_NAME has expanded does. */
/* clang-format off */
#define hipLaunchKernelGGL(kernel, ...) __HEDDLE_HIP_LAUNCH((kernel), __VA_ARGS__)
#define __HEDDLE_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
/* clang-format on */

#endif
