/* Copies and fills. Each is one transfer of the runtime's. */
#include "runtime/libcuda/libcuda.h"

/* ---- Copies of bytes ---- */

static cudaError_t copy(CUdeviceptr to, CUdeviceptr from, size_t size, enum cudaMemcpyKind kind, CUstream stream,
                        bool is_async)
{
    Transfer transfer = {{(char *)to, size, 0}, {(char *)from, size, 0}, {size, 1, 1}, .kind = kind};
    return start_transfer(transfer, chosen(stream), is_async);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return IN_CONTEXT(copy(to, from, size, cudaMemcpyDefault, NULL, false));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return ON_STREAM(stream, copy(to, from, size, cudaMemcpyDefault, stream, true));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    return IN_CONTEXT(copy(to, (uintptr_t)from, size, cudaMemcpyHostToDevice, NULL, false));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return ON_STREAM(stream, copy(to, (uintptr_t)from, size, cudaMemcpyHostToDevice, stream, true));
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return IN_CONTEXT(copy((uintptr_t)to, from, size, cudaMemcpyDeviceToHost, NULL, false));
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return ON_STREAM(stream, copy((uintptr_t)to, from, size, cudaMemcpyDeviceToHost, stream, true));
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return IN_CONTEXT(copy(to, from, size, cudaMemcpyDeviceToDevice, NULL, false));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return ON_STREAM(stream, copy(to, from, size, cudaMemcpyDeviceToDevice, stream, true));
}

/* An address tells its device. */
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size)
{
    (void)to_context, (void)from_context;
    return IN_CONTEXT(copy(to, from, size, cudaMemcpyDeviceToDevice, NULL, false));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
                           CUstream stream)
{
    (void)to_context, (void)from_context;
    return ON_STREAM(stream, copy(to, from, size, cudaMemcpyDeviceToDevice, stream, true));
}

/* ---- Copies of rows and boxes ---- */

typedef struct End {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t pitch, height;
    struct cudaPos at;
} End;

static cudaError_t find_region(End end, struct cudaExtent extent, Region *region)
{
    if (end.type == CU_MEMORYTYPE_ARRAY)
        return find_box((cudaArray_t)end.array, end.at, extent, region);
    if (end.type < CU_MEMORYTYPE_HOST || end.type > CU_MEMORYTYPE_UNIFIED)
        return cudaErrorInvalidValue;
    uintptr_t start = end.type == CU_MEMORYTYPE_HOST ? (uintptr_t)end.host : end.device;
    size_t row = end.pitch ? end.pitch : extent.width, slice = row * (end.height ? end.height : extent.height);
    *region = (Region){(char *)(start + end.at.z * slice + end.at.y * row + end.at.x), row, slice};
    return cudaSuccess;
}

static enum cudaMemcpyKind kind_of_copy(CUmemorytype to, CUmemorytype from)
{
    if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED)
        return cudaMemcpyDefault;
    if (to == CU_MEMORYTYPE_HOST)
        return from == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyDeviceToHost;
    return from == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToDevice;
}

static cudaError_t copy_between(End to, End from, struct cudaExtent extent, CUstream stream, bool is_async)
{
    Transfer transfer = {.extent = extent, .kind = kind_of_copy(to.type, from.type)};
    TRY(find_region(to, extent, &transfer.to));
    TRY(find_region(from, extent, &transfer.from));
    return start_transfer(transfer, chosen(stream), is_async);
}

/* The end whose members have that prefix. */
#define END_OF(copy, prefix, height, z)                                                                  \
    (End)                                                                                                \
    {                                                                                                    \
        (copy)->prefix##MemoryType, (copy)->prefix##Host, (copy)->prefix##Device, (copy)->prefix##Array, \
            (copy)->prefix##Pitch, height,                                                               \
        {                                                                                                \
            (copy)->prefix##XInBytes, (copy)->prefix##Y, z                                               \
        }                                                                                                \
    }

static cudaError_t copy_rows(const CUDA_MEMCPY2D *rows, CUstream stream, bool is_async)
{
    if (!rows)
        return cudaErrorInvalidValue;
    return copy_between(END_OF(rows, dst, 0, 0), END_OF(rows, src, 0, 0),
                        make_cudaExtent(rows->WidthInBytes, rows->Height, 1), stream, is_async);
}

cudaError_t copy_box(const CUDA_MEMCPY3D *box, CUstream stream, bool is_async)
{
    if (!box)
        return cudaErrorInvalidValue;
    return copy_between(END_OF(box, dst, box->dstHeight, box->dstZ), END_OF(box, src, box->srcHeight, box->srcZ),
                        make_cudaExtent(box->WidthInBytes, box->Height, box->Depth), stream, is_async);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *rows)
{
    return IN_CONTEXT(copy_rows(rows, NULL, false));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *rows, CUstream stream)
{
    return ON_STREAM(stream, copy_rows(rows, stream, true));
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *rows)
{
    return cuMemcpy2D(rows);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *box)
{
    return IN_CONTEXT(copy_box(box, NULL, false));
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *box, CUstream stream)
{
    return ON_STREAM(stream, copy_box(box, stream, true));
}

/* ---- Fills ---- */

cudaError_t fill_rows(Fill fill, CUstream stream, bool is_async)
{
    uint32_t pattern = fill.value;
    if (fill.elementSize == 1)
        pattern = (uint8_t)pattern * 0x01010101U;
    else if (fill.elementSize == 2)
        pattern = (uint16_t)pattern * 0x00010001U;
    else if (fill.elementSize != 4)
        return cudaErrorInvalidValue;
    size_t width;
    if (__builtin_mul_overflow(fill.width, fill.elementSize, &width))
        return cudaErrorInvalidValue;
    size_t pitch = fill.height > 1 ? fill.pitch : width;
    if ((fill.dst | pitch) % fill.elementSize)
        return refuse_call(cudaErrorInvalidValue, "a fill is not aligned to the size of its elements");
    Transfer transfer = {.to = {(char *)fill.dst, pitch, 0},
                         .extent = {width, fill.height, 1},
                         .kind = cudaMemcpyHostToDevice,
                         .is_fill = true,
                         .pattern = pattern};
    return start_transfer(transfer, chosen(stream), is_async);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count)
{
    return IN_CONTEXT(fill_rows((Fill){to, 0, value, sizeof value, count, 1}, NULL, false));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, 0, value, sizeof value, count, 1}, stream, true));
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count)
{
    return IN_CONTEXT(fill_rows((Fill){to, 0, value, sizeof value, count, 1}, NULL, false));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, 0, value, sizeof value, count, 1}, stream, true));
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count)
{
    return IN_CONTEXT(fill_rows((Fill){to, 0, value, sizeof value, count, 1}, NULL, false));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, 0, value, sizeof value, count, 1}, stream, true));
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height)
{
    return IN_CONTEXT(fill_rows((Fill){to, pitch, value, sizeof value, width, height}, NULL, false));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, pitch, value, sizeof value, width, height}, stream, true));
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height)
{
    return IN_CONTEXT(fill_rows((Fill){to, pitch, value, sizeof value, width, height}, NULL, false));
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, pitch, value, sizeof value, width, height}, stream, true));
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height)
{
    return IN_CONTEXT(fill_rows((Fill){to, pitch, value, sizeof value, width, height}, NULL, false));
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height, CUstream stream)
{
    return ON_STREAM(stream, fill_rows((Fill){to, pitch, value, sizeof value, width, height}, stream, true));
}
