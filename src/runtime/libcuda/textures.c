/* Arrays and texture objects: the driver's descriptions of them become the runtime's. */
#include "runtime/libcuda/libcuda.h"

#include <string.h>

/* The runtime refuses what this makes of a bad format. */
static struct cudaChannelFormatDesc describe_texel(CUarray_format format, unsigned channels)
{
    static const struct {
        int bits;
        enum cudaChannelFormatKind kind;
    } formats[CU_AD_FORMAT_FLOAT + 1] = {
        [CU_AD_FORMAT_UNSIGNED_INT8] = {8, cudaChannelFormatKindUnsigned},
        [CU_AD_FORMAT_UNSIGNED_INT16] = {16, cudaChannelFormatKindUnsigned},
        [CU_AD_FORMAT_UNSIGNED_INT32] = {32, cudaChannelFormatKindUnsigned},
        [CU_AD_FORMAT_SIGNED_INT8] = {8, cudaChannelFormatKindSigned},
        [CU_AD_FORMAT_SIGNED_INT16] = {16, cudaChannelFormatKindSigned},
        [CU_AD_FORMAT_SIGNED_INT32] = {32, cudaChannelFormatKindSigned},
        [CU_AD_FORMAT_HALF] = {16, cudaChannelFormatKindFloat},
        [CU_AD_FORMAT_FLOAT] = {32, cudaChannelFormatKindFloat},
    };
    if ((unsigned)format > CU_AD_FORMAT_FLOAT || channels < 1 || channels > 4)
        return (struct cudaChannelFormatDesc){0};
    int bits = formats[format].bits;
    return cudaCreateChannelDesc(bits, bits * (channels > 1), bits * (channels > 2), bits * (channels > 3),
                                 formats[format].kind);
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    CHECK(array && shape);
    if (shape->Flags)
        return result_of(lack("cuArray3DCreate for layers, cubes or surfaces"));
    struct cudaChannelFormatDesc texel = describe_texel(shape->Format, shape->NumChannels);
    cudaArray_t made;
    TRY_CALL(
        IN_CONTEXT(cudaMalloc3DArray(&made, &texel, make_cudaExtent(shape->Width, shape->Height, shape->Depth), 0)));
    *array = (CUarray)made;
    return CUDA_SUCCESS;
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    CHECK(shape);
    return cuArray3DCreate(
        array, &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0});
}

CUresult cuArrayDestroy(CUarray array)
{
    return ANYWHERE(cudaFreeArray((cudaArray_t)array));
}

/* Also gives the format of its texels. */
static cudaError_t describe_resource(const CUDA_RESOURCE_DESC *from, struct cudaResourceDesc *to,
                                     struct cudaChannelFormatDesc *texel)
{
    to->resType = (enum cudaResourceType)from->resType;
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = (cudaArray_t)from->res.array.hArray;
        return cudaGetChannelDesc(texel, to->res.array.array);
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = (void *)from->res.linear.devPtr;
        to->res.linear.desc = *texel = describe_texel(from->res.linear.format, from->res.linear.numChannels);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return cudaSuccess;
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
        to->res.pitch2D.desc = *texel = describe_texel(from->res.pitch2D.format, from->res.pitch2D.numChannels);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return cudaSuccess;
    }
    return lack("cuTexObjectCreate for a mipmap");
}

static cudaError_t create_texture(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                                  const CUDA_TEXTURE_DESC *sampling)
{
    struct cudaResourceDesc texels;
    struct cudaChannelFormatDesc texel;
    TRY(describe_resource(resource, &texels, &texel));
    /* 32-bit integers are never normalized, whatever the flag says. */
    bool normalizes = !(sampling->flags & CU_TRSF_READ_AS_INTEGER) && texel.x < 32;
    struct cudaTextureDesc settings = {
        .filterMode = (enum cudaTextureFilterMode)sampling->filterMode,
        .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .normalizedCoords = (sampling->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
    };
    memcpy(settings.addressMode, sampling->addressMode, sizeof settings.addressMode);
    memcpy(settings.borderColor, sampling->borderColor, sizeof settings.borderColor);
    return cudaCreateTextureObject(object, &texels, &settings, NULL);
}

CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                           const CUDA_RESOURCE_VIEW_DESC *view)
{
    CHECK(resource && sampling);
    if (view || sampling->flags & CU_TRSF_SRGB)
        return result_of(lack("cuTexObjectCreate with a view or sRGB"));
    return IN_CONTEXT(create_texture(object, resource, sampling));
}

CUresult cuTexObjectDestroy(CUtexObject object)
{
    return IN_CONTEXT(cudaDestroyTextureObject(object));
}
