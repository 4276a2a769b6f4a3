/* Allocating memory, and what can be asked of a pointer. */
#include "runtime/libcuda/libcuda.h"

#include <string.h>

/* The runtime writes a pointer, which may not be done through an address of another type. */
static CUresult give_address(CUdeviceptr *address, CUresult result, void *const *pointer)
{
    if (result == CUDA_SUCCESS)
        *address = (uintptr_t)*pointer;
    return result;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    CHECK(address && size);
    void *pointer;
    return give_address(address, IN_CONTEXT(cudaMalloc(&pointer, size)), &pointer);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element_size)
{
    CHECK(address && width && height && (element_size == 4 || element_size == 8 || element_size == 16));
    void *pointer;
    return give_address(address, IN_CONTEXT(cudaMallocPitch(&pointer, pitch, width, height)), &pointer);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    CHECK(address && size);
    void *pointer;
    return give_address(address, IN_CONTEXT(cudaMallocManaged(&pointer, size, flags)), &pointer);
}

/* Such memory belongs to the device's pool, and outlives the context. */
static cudaError_t allocate_on_stream(void **pointer, size_t size, CUmemoryPool pool, CUstream stream)
{
    Ownership ownership;
    TRY(describe_stream(stream, &ownership));
    calling_thread()->context = context_of((Ownership){.device = ownership.device});
    return pool ? cudaMallocFromPoolAsync(pointer, size, pool, stream) : cudaMallocAsync(pointer, size, stream);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream)
{
    CHECK(address);
    void *pointer;
    return give_address(address, ON_STREAM(stream, allocate_on_stream(&pointer, size, NULL, chosen(stream))), &pointer);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream)
{
    CHECK(address && pool);
    void *pointer;
    return give_address(address, ON_STREAM(stream, allocate_on_stream(&pointer, size, pool, chosen(stream))), &pointer);
}

CUresult cuMemAllocHost(void **pointer, size_t size)
{
    return IN_CONTEXT(cudaMallocHost(pointer, size));
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags)
{
    return IN_CONTEXT(cudaHostAlloc(pointer, size, flags));
}

CUresult cuMemHostRegister(void *pointer, size_t size, unsigned flags)
{
    return IN_CONTEXT(cudaHostRegister(pointer, size, flags));
}

CUresult cuMemFree(CUdeviceptr address)
{
    return ANYWHERE(cudaFree((void *)address));
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    return ON_STREAM(stream, cudaFreeAsync((void *)address, chosen(stream)));
}

CUresult cuMemFreeHost(void *pointer)
{
    return ANYWHERE(cudaFreeHost(pointer));
}

CUresult cuMemHostUnregister(void *pointer)
{
    return ANYWHERE(cudaHostUnregister(pointer));
}

/* ---- The default pool ---- */

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
    return ANYWHERE(cudaDeviceGetDefaultMemPool(pool, device));
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device)
{
    return ANYWHERE(cudaDeviceGetMemPool(pool, device));
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    return ANYWHERE(cudaMemPoolGetAttribute(pool, (enum cudaMemPoolAttr)attribute, value));
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    return ANYWHERE(cudaMemPoolSetAttribute(pool, (enum cudaMemPoolAttr)attribute, value));
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes)
{
    return ANYWHERE(cudaMemPoolTrimTo(pool, kept_bytes));
}

/* ---- Questions ---- */

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    return IN_CONTEXT(cudaMemGetInfo(free_bytes, total_bytes));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags)
{
    CHECK(address);
    void *on_device;
    return give_address(address, IN_CONTEXT(cudaHostGetDevicePointer(&on_device, pointer, flags)), &on_device);
}

/* All pinned memory is alike. */
CUresult cuMemHostGetFlags(unsigned *flags, void *pointer)
{
    CHECK(flags);
    *flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    return cuMemHostGetDevicePointer(&(CUdeviceptr){0}, pointer, 0);
}

typedef struct Pointee {
    struct cudaPointerAttributes attributes;
    void *start;
    size_t size; /* 0 if it is not known */
    Ownership ownership;
} Pointee;

static cudaError_t find_pointee(CUdeviceptr address, Pointee *pointee)
{
    *pointee = (Pointee){0};
    TRY(cudaPointerGetAttributes(&pointee->attributes, (void *)address));
    pointee->ownership.device = pointee->attributes.device;
    describe_block((void *)address, &pointee->start, &pointee->size, &pointee->ownership);
    return cudaSuccess;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
    Pointee pointee;
    TRY_CALL(IN_CONTEXT(find_pointee(address, &pointee)));
    if (!pointee.size)
        return CUDA_ERROR_NOT_FOUND;
    if (start)
        *start = (uintptr_t)pointee.start;
    if (size)
        *size = pointee.size;
    return CUDA_SUCCESS;
}

static CUmemorytype memory_type(enum cudaMemoryType type)
{
    return type == cudaMemoryTypeManaged ? CU_MEMORYTYPE_DEVICE : (CUmemorytype)type;
}

#define ANSWER(type, answer) (memcpy(value, &(type){answer}, sizeof(type)), CUDA_SUCCESS)

static CUresult read_attribute(void *value, CUpointer_attribute attribute, const Pointee *pointee)
{
    CHECK(value);
    enum cudaMemoryType type = pointee->attributes.type;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return ANSWER(void *, type == cudaMemoryTypeUnregistered ? NULL : context_of(pointee->ownership));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return ANSWER(unsigned, memory_type(type));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return ANSWER(void *, pointee->attributes.devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return ANSWER(void *, pointee->attributes.hostPointer);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return ANSWER(uint64_t, pointee->ownership.serial);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return ANSWER(unsigned, type == cudaMemoryTypeManaged);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return ANSWER(int, pointee->ownership.device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return ANSWER(void *, pointee->start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return ANSWER(size_t, pointee->size);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return ANSWER(void *, NULL);
    }
    return result_of(lack("attribute %d of cuPointerGetAttribute", attribute));
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    Pointee pointee;
    TRY_CALL(ANYWHERE(find_pointee(address, &pointee)));
    CHECK(pointee.attributes.type != cudaMemoryTypeUnregistered);
    CHECK(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || pointee.attributes.hostPointer);
    return read_attribute(value, attribute, &pointee);
}

/* This one takes any pointer. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address)
{
    Pointee pointee;
    TRY_CALL(ANYWHERE(find_pointee(address, &pointee)));
    CHECK(attributes && values);
    for (unsigned i = 0; i < count; i++)
        TRY_CALL(read_attribute(values[i], attributes[i], &pointee));
    return CUDA_SUCCESS;
}

/* ---- Hints ---- */

static CUdevice device_at(CUmemLocation place)
{
    return place.type == CU_MEM_LOCATION_TYPE_DEVICE ? place.id : CU_DEVICE_CPU;
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device)
{
    return ANYWHERE(cudaMemAdvise((void *)address, size, (enum cudaMemoryAdvise)advice, device));
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation place)
{
    return cuMemAdvise(address, size, advice, device_at(place));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream)
{
    return ON_STREAM(stream, cudaMemPrefetchAsync((void *)address, size, device, chosen(stream)));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation place, unsigned flags, CUstream stream)
{
    CHECK(!flags);
    return cuMemPrefetchAsync(address, size, device_at(place), stream);
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, unsigned flags)
{
    return ON_STREAM(stream, cudaStreamAttachMemAsync(chosen(stream), (void *)address, size, flags));
}
