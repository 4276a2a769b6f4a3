/* Texture objects of NVIDIA's driver, over plain memory. The numbers and layouts are those of cuda.h. */
#include "base/bits.h"
#include "runtime/device/card.h"

#include <string.h>

enum { RESOURCE_LINEAR = 2, RESOURCE_ROWS = 3 };
enum { FORMAT_UNSIGNED_8 = 0x01, FORMAT_SIGNED_8 = 0x08, FORMAT_HALF = 0x10, FORMAT_FLOAT = 0x20 };
enum { READS_INTEGERS = 1, HAS_UNIT_COORDINATES = 2 };

typedef struct TextureResource {
    int type;
    DeviceAddress texels;
    int format;
    unsigned channels;
    size_t width; /* of linear memory, in bytes */
    size_t height, row_bytes;
    int reserved[24];
} TextureResource;

typedef struct TextureSampling {
    int edge[TEXTURE_AXES];
    int interpolates;
    unsigned flags;
    int for_mipmaps[5];
    float border[TEXTURE_CHANNELS];
    int reserved[12];
} TextureSampling;

_Static_assert(sizeof(TextureResource) == 144 && sizeof(TextureSampling) == 104, "as in cuda.h");

static int format_of(const Texture *texture)
{
    if (texture->kind == CHANNEL_FLOAT)
        return texture->channel_bytes == 2 ? FORMAT_HALF : FORMAT_FLOAT;
    return (texture->kind == CHANNEL_SIGNED ? FORMAT_SIGNED_8 : FORMAT_UNSIGNED_8) +
           (int)trailing_zeros(texture->channel_bytes);
}

bool card_create_texture(Device *device, const Texture *texture, uint64_t *handle, DeviceError *error)
{
    if (texture->extent[2] > 1)
        return device_fail(error, "textures of three dimensions are not supported on NVIDIA cards");
    TextureResource resource = {RESOURCE_LINEAR, texture->texels, format_of(texture), texture->channels,
                                .width = (size_t)texture->extent[0] * texture->channels * texture->channel_bytes};
    if (texture->row_bytes) {
        resource.type = RESOURCE_ROWS;
        resource.width = texture->extent[0];
        resource.height = texture->extent[1];
        resource.row_bytes = texture->row_bytes;
    }
    TextureSampling sampling = {
        {texture->edge[0], texture->edge[1], texture->edge[2]}, texture->interpolates, .flags = 0};
    if (texture->kind != CHANNEL_FLOAT && !texture->reads_unit_floats)
        sampling.flags |= READS_INTEGERS;
    if (texture->has_unit_coordinates)
        sampling.flags |= HAS_UNIT_COORDINATES;
    memcpy(sampling.border, texture->border, sizeof sampling.border);
    return CARD_CALL((Card *)device, error, "create the texture", create_texture, handle, &resource, &sampling, NULL);
}

bool card_destroy_texture(Device *device, uint64_t handle, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "destroy the texture", destroy_texture, handle);
}
