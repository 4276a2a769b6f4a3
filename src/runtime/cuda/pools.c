/* Each device's default memory pool. It holds no memory, since an allocation from it is made at once and a free goes
 * straight back to the device. So its settings are only remembered. A pool's handle is its Gpu. */
#include "runtime/cuda/runtime.h"

static cudaError_t find_pool(cudaMemPool_t handle, Gpu **gpu)
{
    *gpu = (Gpu *)handle;
    for (int i = 0; handle && i < count_gpus_if_known(); i++) {
        if (*gpu == gpu_if_open(i))
            return cudaSuccess;
    }
    return refuse(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    Gpu *gpu;
    TRY(find_gpu(device, &gpu));
    REQUIRE(pool, cudaErrorInvalidValue);
    *pool = (cudaMemPool_t)gpu;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    return cudaDeviceGetDefaultMemPool(pool, device);
}

static cudaError_t find_setting(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, const void *value, Gpu **gpu)
{
    TRY(find_pool(pool, gpu));
    REQUIRE(value && attribute >= cudaMemPoolReuseFollowEventDependencies, cudaErrorInvalidValue);
    if (attribute > cudaMemPoolAttrReleaseThreshold)
        return refuse_call(cudaErrorNotSupported, "a memory pool keeps no counts");
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    Gpu *gpu;
    TRY(find_setting(pool, attribute, value, &gpu));
    if (attribute == cudaMemPoolAttrReleaseThreshold)
        gpu->pool_threshold = *(const uint64_t *)value;
    else
        gpu->pool_forbids[attribute] = !*(const int *)value;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    Gpu *gpu;
    TRY(find_setting(pool, attribute, value, &gpu));
    if (attribute == cudaMemPoolAttrReleaseThreshold)
        *(uint64_t *)value = gpu->pool_threshold;
    else
        *(int *)value = !gpu->pool_forbids[attribute];
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes)
{
    (void)kept_bytes;
    Gpu *gpu;
    TRY(find_pool(pool, &gpu));
    finish_frees(gpu);
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle)
{
    Gpu *gpu;
    CudaStream *stream;
    TRY(find_pool(pool, &gpu));
    TRY(find_stream(handle, &stream));
    if (stream->gpu != gpu)
        return refuse_call(cudaErrorNotSupported, "the memory pool and the stream are of different devices");
    return cudaMallocAsync(pointer, size, handle);
}
