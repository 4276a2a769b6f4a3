/* Arrays, which are rows of texels in plain device memory, and the texture objects that read them. */
#include "abi/texture.h"
#include "base/bits.h"
#include "runtime/cuda/runtime.h"

#include <stdlib.h>
#include <string.h>

struct cudaArray {
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; /* in texels, and at least 1 */
    Region texels;
};

/* 0 if no texture has the format. */
static uint8_t count_channels(struct cudaChannelFormatDesc format)
{
    int bits = format.x;
    bool is_number = format.f == cudaChannelFormatKindFloat
                         ? bits == 16 || bits == 32
                         : format.f < cudaChannelFormatKindFloat && (bits == 8 || bits == 16 || bits == 32);
    if (!is_number || format.z != format.w)
        return 0;
    if (format.y == bits && format.z == bits)
        return 4;
    if (format.z)
        return 0;
    return format.y == bits ? 2 : !format.y;
}

static size_t texel_bytes(struct cudaChannelFormatDesc format)
{
    return count_channels(format) * (size_t)format.x / 8;
}

static size_t row_bytes(cudaArray_const_t array)
{
    return array->extent.width * texel_bytes(array->format);
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

/* ---- Arrays ---- */

static HandleSet array_set;

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                              unsigned flags)
{
    enum { MOST_TEXELS = 1 << 17 };
    REQUIRE(array && format && extent.width && (extent.height || !extent.depth), cudaErrorInvalidValue);
    REQUIRE(extent.width <= MOST_TEXELS && extent.height <= MOST_TEXELS && extent.depth <= MOST_TEXELS,
            cudaErrorInvalidValue);
    REQUIRE(!flags, cudaErrorNotSupported);
    REQUIRE(count_channels(*format), cudaErrorInvalidChannelDescriptor);
    extent = make_cudaExtent(extent.width, max_u64(extent.height, 1), max_u64(extent.depth, 1));
    size_t row = align_up(extent.width * texel_bytes(*format), TEXTURE_ROW_ALIGNMENT), slice = row * extent.height;
    void *start;
    TRY(allocate_here(BLOCK_DEVICE, "cudaMallocArray", &start, slice * extent.depth));
    *array = duplicate_memory(&(struct cudaArray){*format, extent, {start, row, slice}}, sizeof **array);
    add_handle(&array_set, *array);
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width, size_t height,
                            unsigned flags)
{
    return cudaMalloc3DArray(array, format, make_cudaExtent(width, height, 0), flags);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    REQUIRE(!array || has_handle(&array_set, array), cudaErrorInvalidValue);
    TRY(cudaFree(array ? array->texels.start : NULL));
    remove_handle(&array_set, array);
    free(array);
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    REQUIRE(format && has_handle(&array_set, array), cudaErrorInvalidValue);
    *format = array->format;
    return cudaSuccess;
}

/* ---- Copies ---- */

static bool fits(size_t start, size_t count, size_t limit)
{
    return start <= limit && count <= limit - start;
}

static Region move_region(Region region, struct cudaPos by)
{
    region.start += by.z * region.slice_pitch + by.y * region.row_pitch + by.x;
    return region;
}

cudaError_t find_box(cudaArray_const_t array, struct cudaPos at, struct cudaExtent extent, Region *box)
{
    REQUIRE(has_handle(&array_set, array), cudaErrorInvalidValue);
    REQUIRE(fits(at.x, extent.width, row_bytes(array)) && fits(at.y, extent.height, array->extent.height) &&
                fits(at.z, extent.depth, array->extent.depth),
            cudaErrorInvalidValue);
    *box = move_region(array->texels, at);
    return cudaSuccess;
}

static cudaError_t copy_rows_to_array(cudaArray_t to, struct cudaPos at, Transfer copy, cudaStream_t stream,
                                      bool is_async)
{
    TRY(find_box(to, at, copy.extent, &copy.to));
    return start_transfer(copy, stream, is_async);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                size_t height, enum cudaMemcpyKind kind)
{
    Transfer copy = {.from = {(char *)from, pitch, 0}, .extent = {width, height, 1}, .kind = kind};
    return copy_rows_to_array(to, make_cudaPos(x, y, 0), copy, NULL, false);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                     size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    Transfer copy = {.from = {(char *)from, pitch, 0}, .extent = {width, height, 1}, .kind = kind};
    return copy_rows_to_array(to, make_cudaPos(x, y, 0), copy, stream, true);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, enum cudaMemcpyKind kind)
{
    Transfer copy = {.to = {to, pitch, 0}, .extent = {width, height, 1}, .kind = kind};
    TRY(find_box(from, make_cudaPos(x, y, 0), copy.extent, &copy.from));
    return start_transfer(copy, NULL, false);
}

/* The old calls run on from row to row: the rest of one, whole ones, and the start of another. */
static cudaError_t copy_run(cudaArray_const_t array, struct cudaPos at, char *other, size_t size,
                            enum cudaMemcpyKind kind, bool is_to_array)
{
    REQUIRE(has_handle(&array_set, array) && at.x < row_bytes(array), cudaErrorInvalidValue);
    while (size) {
        size_t width = min_u64(size, row_bytes(array) - at.x), height = at.x ? 1 : size / width;
        Transfer copy = {{other, width, 0}, {other, width, 0}, {width, height, 1}, .kind = kind};
        TRY(find_box(array, at, copy.extent, is_to_array ? &copy.to : &copy.from));
        TRY(start_transfer(copy, NULL, false));
        other += width * height;
        size -= width * height;
        at = make_cudaPos(0, at.y + height, 0);
    }
    return cudaSuccess;
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind)
{
    return copy_run(to, make_cudaPos(x, y, 0), (char *)from, size, kind, true);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind)
{
    return copy_run(from, make_cudaPos(x, y, 0), to, size, kind, false);
}

/* A position in an array counts texels, and any other counts bytes. */
static cudaError_t find_end(cudaArray_const_t array, struct cudaPitchedPtr pointer, struct cudaPos at,
                            struct cudaExtent extent, Region *region)
{
    REQUIRE(!array != !pointer.ptr, cudaErrorInvalidValue);
    if (array)
        return find_box(array, make_cudaPos(at.x * texel_bytes(array->format), at.y, at.z), extent, region);
    *region = move_region((Region){pointer.ptr, pointer.pitch, pointer.pitch * pointer.ysize}, at);
    return cudaSuccess;
}

static cudaError_t copy_box(const struct cudaMemcpy3DParms *box, cudaStream_t stream, bool is_async)
{
    REQUIRE(box, cudaErrorInvalidValue);
    Transfer copy = {.extent = box->extent, .kind = box->kind};
    cudaArray_const_t array = box->srcArray ? box->srcArray : box->dstArray;
    REQUIRE(!box->srcArray || has_handle(&array_set, box->srcArray), cudaErrorInvalidValue);
    REQUIRE(!box->dstArray || has_handle(&array_set, box->dstArray), cudaErrorInvalidValue);
    if (array)
        copy.extent.width *= texel_bytes(array->format);
    TRY(find_end(box->dstArray, box->dstPtr, box->dstPos, copy.extent, &copy.to));
    TRY(find_end(box->srcArray, box->srcPtr, box->srcPos, copy.extent, &copy.from));
    return start_transfer(copy, stream, is_async);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *box)
{
    return copy_box(box, NULL, false);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream)
{
    return copy_box(box, stream, true);
}

/* ---- Texture objects ---- */

static cudaError_t view_as_array(const struct cudaResourceDesc *resource, struct cudaArray *array)
{
    if (resource->resType == cudaResourceTypeArray) {
        REQUIRE(has_handle(&array_set, resource->res.array.array), cudaErrorInvalidResourceHandle);
        *array = *resource->res.array.array;
        return cudaSuccess;
    }
    if (resource->resType == cudaResourceTypeLinear) {
        struct cudaChannelFormatDesc format = resource->res.linear.desc;
        size_t count = resource->res.linear.sizeInBytes / max_u64(texel_bytes(format), 1);
        *array = (struct cudaArray){format, {count, 1, 1}, {.start = resource->res.linear.devPtr}};
    } else {
        REQUIRE(resource->resType == cudaResourceTypePitch2D && resource->res.pitch2D.pitchInBytes,
                cudaErrorInvalidValue);
        *array = (struct cudaArray){resource->res.pitch2D.desc,
                                    {resource->res.pitch2D.width, resource->res.pitch2D.height, 1},
                                    {resource->res.pitch2D.devPtr, resource->res.pitch2D.pitchInBytes, 0}};
    }
    REQUIRE(count_channels(array->format), cudaErrorInvalidChannelDescriptor);
    REQUIRE(array->texels.start && array->extent.width - 1 < INT32_MAX && array->extent.height - 1 < INT32_MAX,
            cudaErrorInvalidValue);
    return cudaSuccess;
}

static cudaError_t choose_sampling(Texture *texture, const struct cudaTextureDesc *sampling, bool is_linear)
{
    REQUIRE(!sampling->sRGB, cudaErrorNotSupported);
    bool is_float = texture->kind == CHANNEL_FLOAT;
    texture->reads_unit_floats = sampling->readMode == cudaReadModeNormalizedFloat && !is_float;
    REQUIRE(!texture->reads_unit_floats || texture->channel_bytes < 4, cudaErrorInvalidNormSetting);
    texture->interpolates = sampling->filterMode == cudaFilterModeLinear && !is_linear;
    REQUIRE(!texture->interpolates || is_float || texture->reads_unit_floats, cudaErrorInvalidFilterSetting);
    texture->has_unit_coordinates = sampling->normalizedCoords && !is_linear;
    for (int axis = 0; axis < TEXTURE_AXES; axis++) {
        enum cudaTextureAddressMode mode = sampling->addressMode[axis];
        REQUIRE(mode <= cudaAddressModeBorder, cudaErrorInvalidValue);
        /* Only normalized coordinates wrap or mirror. */
        bool is_clamped = !texture->has_unit_coordinates && mode != cudaAddressModeBorder;
        texture->edge[axis] = is_clamped ? EDGE_CLAMP : (uint8_t)mode;
    }
    memcpy(texture->border, sampling->borderColor, sizeof texture->border);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling, const struct cudaResourceViewDesc *view)
{
    REQUIRE(object && resource && sampling, cudaErrorInvalidValue);
    REQUIRE(!view, cudaErrorNotSupported);
    struct cudaArray array;
    TRY(view_as_array(resource, &array));
    Texture texture;
    memset(&texture, 0, sizeof texture);
    texture.texels = (uintptr_t)array.texels.start;
    texture.row_bytes = array.texels.row_pitch;
    texture.slice_bytes = array.texels.slice_pitch;
    texture.extent[0] = (uint32_t)array.extent.width;
    texture.extent[1] = (uint32_t)array.extent.height;
    texture.extent[2] = (uint32_t)array.extent.depth;
    texture.kind = (uint8_t)array.format.f;
    texture.channels = count_channels(array.format);
    texture.channel_bytes = (uint8_t)(array.format.x / 8);
    TRY(choose_sampling(&texture, sampling, resource->resType == cudaResourceTypeLinear));
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    if (makes_textures(gpu->properties)) {
        DeviceError error;
        uint64_t handle;
        TRY(check_call(gpu, device_create_texture(gpu->device, &texture, &handle, &error), &error));
        *object = handle;
        return cudaSuccess;
    }
    void *copy;
    TRY(allocate_here(BLOCK_DEVICE, "cudaCreateTextureObject", &copy, sizeof texture));
    *object = (uintptr_t)copy;
    return cudaMemcpy(copy, &texture, sizeof texture, cudaMemcpyHostToDevice);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    if (!object || !makes_textures(gpu->properties))
        return cudaFree((void *)(uintptr_t)object);
    DeviceError error;
    TRY(wait_for_gpu(gpu));
    return check_call(gpu, device_destroy_texture(gpu->device, object, &error), &error);
}
