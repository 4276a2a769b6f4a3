/* Starting, and the calls on a device as a whole. */
#include "runtime/device/device.h"
#include "runtime/libcuda/libcuda.h"

#include <stdio.h>
#include <string.h>

EXPORTED const char own_mark __asm__(OWN_LIBCUDA_MARK) = 1;

CUresult cuInit(unsigned flags)
{
    CHECK(!flags);
    CudaThread before = *calling_thread();
    int count;
    cudaError_t status = cudaGetDeviceCount(&count);
    *calling_thread() = before;
    return result_of(status);
}

CUresult cuDriverGetVersion(int *version)
{
    CHECK(version);
    *version = DRIVER_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuProfilerStart(void)
{
    return IN_CONTEXT(cudaProfilerStart());
}

CUresult cuProfilerStop(void)
{
    return IN_CONTEXT(cudaProfilerStop());
}

/* ---- Properties ---- */

CUresult cuDeviceGetCount(int *count)
{
    return ANYWHERE(cudaGetDeviceCount(count));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    CHECK(device);
    *device = ordinal;
    return ANYWHERE(use_device(ordinal));
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    struct cudaDeviceProp properties;
    TRY_CALL(ANYWHERE(cudaGetDeviceProperties(&properties, device)));
    CHECK(name && size > 0);
    snprintf(name, (size_t)size, "%s", properties.name);
    return CUDA_SUCCESS;
}

/* The processor's name and the device's number. */
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    struct cudaDeviceProp properties;
    TRY_CALL(ANYWHERE(cudaGetDeviceProperties(&properties, device)));
    CHECK(uuid);
    *uuid = (CUuuid){.bytes[sizeof uuid->bytes - 1] = (char)device};
    memcpy(uuid->bytes, properties.gcnArchName, strnlen(properties.gcnArchName, sizeof uuid->bytes - 1));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device)
{
    return ANYWHERE(cudaDeviceGetPCIBusId(text, size, device));
}

CUresult cuDeviceTotalMem(size_t *size, CUdevice device)
{
    struct cudaDeviceProp properties;
    TRY_CALL(ANYWHERE(cudaGetDeviceProperties(&properties, device)));
    CHECK(size);
    *size = properties.totalGlobalMem;
    return CUDA_SUCCESS;
}

/* What the runtime does not list is a feature that no device of Heddle's has, or the limit of one. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    enum { MOST_ATTRIBUTES = 200 };
    CHECK(value && attribute > 0 && (int)attribute < MOST_ATTRIBUTES);
    *value = 0;
    CUresult result = ANYWHERE(cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device));
    return result == CUDA_ERROR_INVALID_VALUE ? CUDA_SUCCESS : result;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    TRY_CALL(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

/* ---- Waiting, and settings ---- */

CUresult cuCtxSynchronize(void)
{
    return IN_CONTEXT(cudaDeviceSynchronize());
}

static cudaError_t wait_for_context(CUcontext context)
{
    TRY(use_context(context));
    return cudaDeviceSynchronize();
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    return ANYWHERE(wait_for_context(context));
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    return IN_CONTEXT(cudaDeviceGetLimit(value, (enum cudaLimit)limit));
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    return IN_CONTEXT(cudaDeviceSetLimit((enum cudaLimit)limit, value));
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference)
{
    return IN_CONTEXT(cudaDeviceGetCacheConfig((enum cudaFuncCache *)preference));
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference)
{
    return IN_CONTEXT(cudaDeviceSetCacheConfig((enum cudaFuncCache)preference));
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig *banks)
{
    return IN_CONTEXT(cudaDeviceGetSharedMemConfig((enum cudaSharedMemConfig *)banks));
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks)
{
    return IN_CONTEXT(cudaDeviceSetSharedMemConfig((enum cudaSharedMemConfig)banks));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    return IN_CONTEXT(cudaDeviceGetStreamPriorityRange(least, greatest));
}

/* ---- Peers ---- */

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer)
{
    return ANYWHERE(cudaDeviceCanAccessPeer(can, device, peer));
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    CUdevice device;
    TRY_CALL(cuCtxGetDevice_v2(&device, peer));
    return IN_CONTEXT(cudaDeviceEnablePeerAccess(device, flags));
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
    CUdevice device;
    TRY_CALL(cuCtxGetDevice_v2(&device, peer));
    return IN_CONTEXT(cudaDeviceDisablePeerAccess(device));
}
