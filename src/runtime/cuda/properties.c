/* What a device says of itself. An attribute is a member of its properties. */
#include "runtime/cuda/runtime.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CUDA_WARP_SIZE = 32, MOST_BLOCKS_ACROSS = 65535 };

static struct cudaDeviceProp describe(const Gpu *gpu, const int *asked, size_t memory)
{
    const DeviceProperties *own = gpu->properties;
    int threads = (int)own->max_threads_per_block;
    struct cudaDeviceProp properties = {
        .totalGlobalMem = memory,
        .totalConstMem = (size_t)asked[DEVICE_CONSTANT_BYTES],
        .memPitch = INT32_MAX,
        .textureAlignment = 512,
        .texturePitchAlignment = TEXTURE_ROW_ALIGNMENT,
        .sharedMemPerBlock = (size_t)asked[DEVICE_USUAL_SHARED_BYTES_PER_BLOCK],
        .sharedMemPerBlockOptin = own->max_shared_bytes,
        .sharedMemPerMultiprocessor = (size_t)asked[DEVICE_SHARED_BYTES_PER_MULTIPROCESSOR],
        .maxSharedMemoryPerMultiProcessor = (size_t)asked[DEVICE_SHARED_BYTES_PER_MULTIPROCESSOR],
        .major = asked[DEVICE_CAPABILITY_MAJOR],
        .minor = asked[DEVICE_CAPABILITY_MINOR],
        .multiProcessorCount = (int)own->multiprocessor_count,
        .warpSize = (int)own->warp_size,
        .maxThreadsPerBlock = threads,
        .maxThreadsDim = {threads, threads, own->code == DEVICE_CODE_AMDGPU ? threads : 64},
        .maxGridSize = {(int)own->max_blocks, MOST_BLOCKS_ACROSS, MOST_BLOCKS_ACROSS},
        .maxThreadsPerMultiProcessor = asked[DEVICE_THREADS_PER_MULTIPROCESSOR],
        .maxBlocksPerMultiProcessor = asked[DEVICE_BLOCKS_PER_MULTIPROCESSOR],
        .regsPerBlock = asked[DEVICE_REGISTERS_PER_BLOCK],
        .regsPerMultiprocessor = asked[DEVICE_REGISTERS_PER_MULTIPROCESSOR],
        .clockRate = asked[DEVICE_CLOCK_KHZ],
        .memoryClockRate = asked[DEVICE_MEMORY_CLOCK_KHZ],
        .memoryBusWidth = asked[DEVICE_MEMORY_BUS_BITS],
        .l2CacheSize = asked[DEVICE_L2_CACHE_BYTES],
        .maxTexture1D = 1 << 17,
        .maxTexture1DLinear = 1 << 28,
        .maxTexture2D = {1 << 17, 1 << 16},
        .maxTexture3D = {1 << 14, 1 << 14, 1 << 14},
        .pciDomainID = asked[DEVICE_PCI_DOMAIN],
        .pciBusID = asked[DEVICE_PCI_BUS],
        .pciDeviceID = asked[DEVICE_PCI_DEVICE],
        .integrated = asked[DEVICE_IS_INTEGRATED],
        .ECCEnabled = asked[DEVICE_HAS_ECC],
        .deviceOverlap = asked[DEVICE_COPY_ENGINES] > 0,
        .asyncEngineCount = asked[DEVICE_COPY_ENGINES],
        .concurrentKernels = asked[DEVICE_RUNS_KERNELS_TOGETHER],
        .globalL1CacheSupported = 1,
        .localL1CacheSupported = 1,
        .unifiedAddressing = 1,
        .canMapHostMemory = 1,
        .hostRegisterSupported = 1,
        .managedMemory = asked[DEVICE_HAS_MANAGED_MEMORY],
        .concurrentManagedAccess = asked[DEVICE_SHARES_MANAGED_MEMORY_WHILE_BUSY],
        .pageableMemoryAccess = asked[DEVICE_REACHES_HOST_MEMORY] && !own->simulated,
        .cooperativeLaunch = 1,
    };
    snprintf(properties.name, sizeof properties.name, "%.255s", gpu->accelerator->entry.description);
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", own->processor);
    return properties;
}

/* Programs ask in their loops, so the driver is asked once. */
cudaError_t describe_gpu(Gpu *gpu)
{
    if (gpu->description)
        return cudaSuccess;
    DeviceError error;
    int asked[DEVICE_ATTRIBUTE_COUNT];
    for (int i = 0; i < DEVICE_ATTRIBUTE_COUNT; i++)
        TRY(check_call(gpu, device_attribute(gpu->device, (DeviceAttribute)i, &asked[i], &error), &error));
    size_t free_bytes, total_bytes;
    TRY(check_call(gpu, device_measure_memory(gpu->device, &free_bytes, &total_bytes, &error), &error));
    struct cudaDeviceProp properties = describe(gpu, asked, total_bytes);
    struct cudaDeviceProp *copy = duplicate_memory(&properties, sizeof properties), *none = NULL;
    if (!atomic_compare_exchange_strong(&gpu->description, &none, copy))
        free(copy);
    return cudaSuccess;
}

cudaError_t __heddle_hip_properties(struct cudaDeviceProp *properties, int device)
{
    Gpu *gpu;
    TRY(find_gpu(device, &gpu));
    REQUIRE(properties, cudaErrorInvalidValue);
    TRY(describe_gpu(gpu));
    *properties = *gpu->description;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    TRY(__heddle_hip_properties(properties, device));
    properties->warpSize = CUDA_WARP_SIZE;
    if (gpu_if_open(device)->properties->code != DEVICE_CODE_PTX) {
        properties->major = PLAIN_CAPABILITY_MAJOR;
        properties->minor = PLAIN_CAPABILITY_MINOR;
    }
    return cudaSuccess;
}

static cudaError_t read_attribute(int *value, enum cudaDeviceAttr attribute, const struct cudaDeviceProp *properties)
{
    REQUIRE(value, cudaErrorInvalidValue);
    switch (attribute) {
#define __HEDDLE_ATTRIBUTE(cuda, hip, number, member) \
    case cuda:                                        \
        *value = (int)properties->member;             \
        return cudaSuccess;
#include "../../../lib/include/cuda/heddle/attributes.h"
#undef __HEDDLE_ATTRIBUTE
    }
    return refuse(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
    return read_attribute(value, attribute, &properties);
}

cudaError_t __heddle_hip_attribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    struct cudaDeviceProp properties;
    TRY(__heddle_hip_properties(&properties, device));
    return read_attribute(value, attribute, &properties);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
    REQUIRE(text && size > 0, cudaErrorInvalidValue);
    snprintf(text, (size_t)size, "%04x:%02x:%02x.0", properties.pciDomainID, properties.pciBusID,
             properties.pciDeviceID);
    return cudaSuccess;
}
