/* HIP's calls for modules, which load what hipRTC and `hipcc --genco` write; and the calls that go with them. */
#include "../../../lib/include/cuda/hip/hip_module_api.h"
#include "base/text.h"
#include "runtime/cuda/runtime.h"

#include <elf.h>
#include <stdlib.h>

cudaError_t hipInit(unsigned flags)
{
    REQUIRE(!flags, cudaErrorInvalidValue);
    return cudaGetDeviceCount(&(int){0});
}

cudaError_t hipDeviceGet(hipDevice_t *device, int number)
{
    int count;
    TRY(cudaGetDeviceCount(&count));
    REQUIRE(device, cudaErrorInvalidValue);
    REQUIRE(number >= 0 && number < count, cudaErrorInvalidDevice);
    *device = number;
    return cudaSuccess;
}

cudaError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    REQUIRE(module && image, cudaErrorInvalidValue);
    if (starts_with(image, ELFMAG) || starts_with(image, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(image, "CCOB"))
        return refuse_call(cudaErrorInvalidKernelImage,
                           "a code object from AMD's compilers is not supported; use Heddle's hipRTC or hipcc --genco");
    return load_client_module(image, module, NULL, 0);
}

cudaError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned count, hipJitOption *options,
                                void **values)
{
    REQUIRE(!count || (options && values), cudaErrorInvalidValue);
    return hipModuleLoadData(module, image);
}

cudaError_t hipModuleLoad(hipModule_t *module, const char *path)
{
    char *text = read_image_file(path);
    cudaError_t status = text ? hipModuleLoadData(module, text) : refuse(cudaErrorFileNotFound);
    free(text);
    return status;
}

cudaError_t hipModuleUnload(hipModule_t module)
{
    return unload_client_module(module);
}

cudaError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    REQUIRE(function && name, cudaErrorInvalidValue);
    return find_client_function(module, name, function);
}

cudaError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name)
{
    REQUIRE(name && (address || size), cudaErrorInvalidValue);
    uint64_t start;
    TRY(find_client_variable(module, name, &start, size ? size : &(size_t){0}));
    if (address)
        *address = (void *)start;
    return cudaSuccess;
}

cudaError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                  cudaStream_t stream, void **arguments, void **extra)
{
    FunctionFacts facts;
    REQUIRE(describe_function(function, &facts), cudaErrorInvalidResourceHandle);
    REQUIRE(!arguments || !extra, cudaErrorInvalidValue);
    void *parts[facts.parameter_count + 1];
    if (extra)
        TRY(split_argument_buffer(&facts, extra, HIP_LAUNCH_PARAM_END, parts));
    return cudaLaunchKernel(function, (dim3){grid_x, grid_y, grid_z}, (dim3){block_x, block_y, block_z},
                            extra ? parts : arguments, shared_bytes, stream);
}

cudaError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                             unsigned block_x, unsigned block_y, unsigned block_z,
                                             unsigned shared_bytes, cudaStream_t stream, void **arguments)
{
    return cudaLaunchCooperativeKernel(function, (dim3){grid_x, grid_y, grid_z}, (dim3){block_x, block_y, block_z},
                                       arguments, shared_bytes, stream);
}

cudaError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
    REQUIRE(value && (unsigned)attribute < HIP_FUNC_ATTRIBUTE_MAX, cudaErrorInvalidValue);
    struct cudaFuncAttributes all;
    TRY(cudaFuncGetAttributes(&all, function));
    *value = numbered_attribute(&all, attribute);
    return cudaSuccess;
}
