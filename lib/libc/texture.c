/* Reads CUDA's texture objects, by the rules of its programming guide. A channel is given as the bits of a 32-bit
 * integer or of a float. */
#include "abi/texture.h"

#include <stdbool.h>

#define INLINED __attribute__((always_inline))

static uint32_t bits_of(float x)
{
    return __builtin_bit_cast(uint32_t, x);
}

static uint32_t read_channel(const Texture *texture, uint64_t offset, uint32_t channel)
{
    if (channel >= texture->channels)
        return 0;
    uint32_t bytes = texture->channel_bytes;
    uint64_t address = texture->texels + offset + channel * bytes;
    if (bytes == 4)
        return *(const uint32_t *)address;
    if (texture->kind == CHANNEL_FLOAT)
        return bits_of(*(const _Float16 *)address);
    int32_t value = bytes == 1 ? *(const uint8_t *)address : *(const uint16_t *)address;
    int32_t largest = (1 << (8 * bytes - (texture->kind == CHANNEL_SIGNED))) - 1;
    if (value > largest)
        value -= 1 << 8 * bytes;
    return texture->reads_unit_floats ? bits_of(__builtin_fmaxf((float)value / (float)largest, -1)) : (uint32_t)value;
}

INLINED uint32_t __heddle_fetch_texture(const Texture *texture, uint32_t index, uint32_t channel)
{
    uint64_t texel_bytes = (uint64_t)texture->channels * texture->channel_bytes;
    return index < texture->extent[0] ? read_channel(texture, index * texel_bytes, channel) : 0;
}

/* In texels, and near enough to the texture to fit an integer. Only unit coordinates wrap or mirror. */
static float position_on(const Texture *texture, uint32_t axis, float x)
{
    float extent = (float)texture->extent[axis];
    if (texture->has_unit_coordinates) {
        if (texture->edge[axis] == EDGE_WRAP)
            x -= __builtin_floorf(x);
        else if (texture->edge[axis] == EDGE_MIRROR)
            x = __builtin_fabsf(x - 2 * __builtin_rintf(x / 2));
        x *= extent;
    }
    return __builtin_fminf(__builtin_fmaxf(x, -1), extent + 1);
}

static uint32_t read_texel(const Texture *texture, uint32_t axes, const int32_t *place, uint32_t channel)
{
    uint64_t strides[] = {(uint64_t)texture->channels * texture->channel_bytes, texture->row_bytes,
                          texture->slice_bytes};
    uint64_t offset = 0;
    for (uint32_t axis = 0; axis < axes; axis++) {
        int32_t index = place[axis], last = (int32_t)texture->extent[axis] - 1;
        if (index < 0 || index > last) {
            if (texture->edge[axis] == EDGE_BORDER)
                return bits_of(texture->border[channel]);
            bool wraps = texture->edge[axis] == EDGE_WRAP && texture->has_unit_coordinates;
            index = (index < 0) != wraps ? 0 : last;
        }
        offset += (uint32_t)index * strides[axis];
    }
    return read_channel(texture, offset, channel);
}

/* As in the hardware, a weight has 8 bits after the point. */
static float interpolate(const Texture *texture, uint32_t axes, const float *position, uint32_t channel)
{
    float sum = 0;
    for (uint32_t corner = 0; corner < 1U << axes; corner++) {
        int32_t place[TEXTURE_AXES];
        float weight = 1;
        for (uint32_t axis = 0; axis < axes; axis++) {
            float centred = position[axis] - 0.5F, below = __builtin_floorf(centred);
            float fraction = __builtin_rintf((centred - below) * 256) / 256;
            bool is_above = corner >> axis & 1;
            place[axis] = (int32_t)below + is_above;
            weight *= is_above ? fraction : 1 - fraction;
        }
        if (weight != 0)
            sum += weight * __builtin_bit_cast(float, read_texel(texture, axes, place, channel));
    }
    return sum;
}

INLINED uint32_t __heddle_sample_texture(const Texture *texture, uint32_t axes, float x, float y, float z,
                                         uint32_t channel)
{
    float position[] = {x, y, z};
    int32_t place[TEXTURE_AXES];
    for (uint32_t axis = 0; axis < axes; axis++) {
        position[axis] = position_on(texture, axis, position[axis]);
        place[axis] = (int32_t)__builtin_floorf(position[axis]);
    }
    if (texture->interpolates)
        return bits_of(interpolate(texture, axes, position, channel));
    return read_texel(texture, axes, place, channel);
}
