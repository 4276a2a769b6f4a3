/* The part of the HIP runtime API that CUDA's lacks: modules, and copies whose name gives their direction. */
#ifndef __HEDDLE_HIP_MODULE_API_H
#define __HEDDLE_HIP_MODULE_API_H

#include "../cuda_runtime_api.h"

typedef int hipDevice_t;
typedef struct CUmod_st *hipModule_t;
typedef struct CUfunc_st *hipFunction_t;

/* These have no effect. */
typedef enum hipJitOption {
    hipJitOptionMaxRegisters,
    hipJitOptionThreadsPerBlock,
    hipJitOptionWallTime,
    hipJitOptionInfoLogBuffer,
    hipJitOptionInfoLogBufferSizeBytes,
    hipJitOptionErrorLogBuffer,
    hipJitOptionErrorLogBufferSizeBytes,
    hipJitOptionOptimizationLevel
} hipJitOption;

typedef enum hipFunction_attribute {
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_NUM_REGS,
    HIP_FUNC_ATTRIBUTE_PTX_VERSION,
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA,
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    HIP_FUNC_ATTRIBUTE_MAX
} hipFunction_attribute;

/* For a launch's `extra`, which passes all the arguments in one buffer. */
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

#define hipMemcpyHtoD(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost)
#define hipMemcpyDtoD(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice)
#define hipMemcpyHtoDAsync(to, from, size, stream) cudaMemcpyAsync(to, from, size, cudaMemcpyHostToDevice, stream)
#define hipMemcpyDtoHAsync(to, from, size, stream) cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToHost, stream)
#define hipMemcpyDtoDAsync(to, from, size, stream) cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream)
#define hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(count, function, ...) \
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, (const void *)(function), __VA_ARGS__)
#define hipModuleOccupancyMaxPotentialBlockSize(grid_size, block_size, function, ...) \
    cudaOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void *)(function), __VA_ARGS__)

#ifdef __cplusplus
extern "C" {
#endif

#define __HEDDLE_HIP_CALL(name, ...) \
    __attribute__((__visibility__("default"))) cudaError_t name(__VA_ARGS__) __asm__("__heddle_" #name)

__HEDDLE_HIP_CALL(hipInit, unsigned flags);
__HEDDLE_HIP_CALL(hipDeviceGet, hipDevice_t *device, int number);

/* A module is loaded on the current device. */
__HEDDLE_HIP_CALL(hipModuleLoad, hipModule_t *module, const char *path);
__HEDDLE_HIP_CALL(hipModuleLoadData, hipModule_t *module, const void *image);
__HEDDLE_HIP_CALL(hipModuleLoadDataEx, hipModule_t *module, const void *image, unsigned count, hipJitOption *options,
                  void **values);
__HEDDLE_HIP_CALL(hipModuleUnload, hipModule_t module);
__HEDDLE_HIP_CALL(hipModuleGetFunction, hipFunction_t *function, hipModule_t module, const char *name);
__HEDDLE_HIP_CALL(hipModuleGetGlobal, void **address, size_t *size, hipModule_t module, const char *name);
__HEDDLE_HIP_CALL(hipModuleLaunchKernel, hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, cudaStream_t stream,
                  void **arguments, void **extra);
__HEDDLE_HIP_CALL(hipModuleLaunchCooperativeKernel, hipFunction_t function, unsigned grid_x, unsigned grid_y,
                  unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  cudaStream_t stream, void **arguments);
__HEDDLE_HIP_CALL(hipFuncGetAttribute, int *value, hipFunction_attribute attribute, hipFunction_t function);

#undef __HEDDLE_HIP_CALL

#ifdef __cplusplus
}
#endif

#endif
