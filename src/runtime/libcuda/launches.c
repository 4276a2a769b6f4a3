/* Launches, and what can be asked and said of a function. */
#include "runtime/libcuda/libcuda.h"

static cudaError_t read_launch_attribute(const CUlaunchAttribute *attribute, bool *is_cooperative)
{
    const CUlaunchAttributeValue *value = &attribute->value;
    switch (attribute->id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: *is_cooperative = value->cooperative; return cudaSuccess;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
        return (value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) == 1 ? cudaSuccess
                                                                                      : lack("a launch in clusters");
    /* These change only speed. */
    case CU_LAUNCH_ATTRIBUTE_IGNORE:
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return cudaSuccess;
    }
    return lack("attribute %d of cuLaunchKernelEx", attribute->id);
}

cudaError_t launch_function(const CUlaunchConfig *shape, CUfunction function, void **arguments, void **extra)
{
    bool is_cooperative = false;
    for (unsigned i = 0; i < shape->numAttrs; i++)
        TRY(read_launch_attribute(&shape->attrs[i], &is_cooperative));
    CUstream stream = chosen(shape->hStream);
    Ownership ownership;
    TRY(describe_stream(stream, &ownership));
    TRY(use_device(ownership.device));
    FunctionFacts facts;
    TRY(resolve_function(&function, &facts));
    if (facts.device != ownership.device)
        return refuse_call(cudaErrorInvalidResourceHandle, "a function was launched on a device other than its own");
    if (arguments && extra)
        return cudaErrorInvalidValue;
    void *parts[facts.parameter_count + 1];
    if (extra)
        TRY(split_argument_buffer(&facts, extra, CU_LAUNCH_PARAM_END, parts));
    dim3 grid = {shape->gridDimX, shape->gridDimY, shape->gridDimZ};
    dim3 block = {shape->blockDimX, shape->blockDimY, shape->blockDimZ};
    return (is_cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel)(
        function, grid, block, extra ? parts : arguments, shape->sharedMemBytes, stream);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *shape, CUfunction function, void **arguments, void **extra)
{
    CHECK(shape && (shape->attrs || !shape->numAttrs));
    return ON_STREAM(shape->hStream, launch_function(shape, function, arguments, extra));
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                        void **extra)
{
    CUlaunchConfig shape = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, NULL, 0};
    return ON_STREAM(stream, launch_function(&shape, function, arguments, extra));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void **arguments)
{
    CUlaunchAttribute together = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
    CUlaunchConfig shape = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, &together, 1};
    return ON_STREAM(stream, launch_function(&shape, function, arguments, NULL));
}

/* ---- Attributes ---- */

cudaError_t use_function(CUfunction *function, FunctionFacts *facts)
{
    TRY(resolve_function(function, facts));
    return use_device(facts->device);
}

static cudaError_t use_kernel(CUfunction *function, CUdevice device)
{
    TRY(use_device(device));
    return use_function(function, &(FunctionFacts){0});
}

/* Evaluates `work` once the variable `function` has been resolved. */
#define ON_FUNCTION(function, work) \
    ANYWHERE(use_function(&(function), &(FunctionFacts){0}) ? cudaErrorInvalidResourceHandle : (work))

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    CHECK(value && (unsigned)attribute <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
    struct cudaFuncAttributes all;
    TRY_CALL(ON_FUNCTION(function, cudaFuncGetAttributes(&all, function)));
    *value = numbered_attribute(&all, attribute);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    return ON_FUNCTION(function, cudaFuncSetAttribute(function, (enum cudaFuncAttribute)attribute, value));
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference)
{
    return ON_FUNCTION(function, cudaFuncSetCacheConfig(function, (enum cudaFuncCache)preference));
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks)
{
    return ON_FUNCTION(function, cudaFuncSetSharedMemConfig(function, (enum cudaSharedMemConfig)banks));
}

/* PyCUDA calls this before each cuLaunchKernel. Only cuLaunchGrid, which Heddle lacks, would use the shape. */
CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z)
{
    CHECK(x > 0 && y > 0 && z > 0);
    return ON_FUNCTION(function, cudaSuccess);
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    FunctionFacts facts;
    TRY_CALL(ANYWHERE(resolve_function(&function, &facts)));
    CHECK(name);
    *name = facts.name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    FunctionFacts facts;
    TRY_CALL(ANYWHERE(resolve_function(&function, &facts)));
    CHECK(module);
    *module = facts.module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    FunctionFacts facts;
    TRY_CALL(ANYWHERE(resolve_function(&function, &facts)));
    CHECK(offset && index < facts.parameter_count);
    *offset = facts.parameters[index].offset;
    if (size)
        *size = facts.parameters[index].size;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device)
{
    CUfunction function = (CUfunction)kernel;
    TRY_CALL(ANYWHERE(use_kernel(&function, device)));
    return cuFuncGetAttribute(value, attribute, function);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device)
{
    CUfunction function = (CUfunction)kernel;
    TRY_CALL(ANYWHERE(use_kernel(&function, device)));
    return cuFuncSetAttribute(function, attribute, value);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    return cuFuncGetName(name, (CUfunction)kernel);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}

/* ---- Occupancy ---- */

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction function, int block_size,
                                                     size_t shared_bytes)
{
    return ON_FUNCTION(function,
                       cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, function, block_size, shared_bytes));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, CUfunction function, int block_size,
                                                              size_t shared_bytes, unsigned flags)
{
    CHECK(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(count, function, block_size, shared_bytes);
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int most_threads)
{
    if (shared_bytes_for)
        return result_of(lack("cuOccupancyMaxPotentialBlockSize with a function for the shared memory"));
    return ON_FUNCTION(function,
                       cudaOccupancyMaxPotentialBlockSize(grid_size, block_size, function, shared_bytes, most_threads));
}
