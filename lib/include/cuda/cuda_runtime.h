/* What every CUDA source starts with: the runtime API, the vector types and the C library's usual headers. */
#ifndef __HEDDLE_CUDA_RUNTIME_H
#define __HEDDLE_CUDA_RUNTIME_H

/* Programs and libraries test for this. */
#define __CUDA_RUNTIME_H__

/* In a CUDA or HIP source, these are keywords. */
#ifndef __HEDDLE_CUDA__
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#endif

#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))

#include "cuda_runtime_api.h"

#ifdef __HEDDLE_CUDA__
#include <assert.h>
/* Sources for NVRTC expect none of these, and define such names as uint64_t themselves. */
#ifndef __HEDDLE_RTC__
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#endif

#include "heddle/host_only.h"
#include "math_functions.h"

/* What launches and kernels' stubs call. */
extern "C" int __heddle_push_launch(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = 0);
extern "C" void __heddle_launch(const void *marker, unsigned count, ...);
#endif

#ifdef __cplusplus
#include "heddle/overloads.h"
#endif

#endif
