/* Reads texture objects by the rules of CUDA's programming guide, for the device library and for the simulator's `tex`.
 * A channel is given as the bits of a 32-bit integer or of a float. */
#ifndef HEDDLE_ABI_TEXTURE_SAMPLING_H
#define HEDDLE_ABI_TEXTURE_SAMPLING_H

#include "abi/texture.h"

#include <stdbool.h>

/* The file that includes this one defines these. */
typedef struct TexelReader TexelReader;
static uint32_t load_channel(TexelReader *reader, uint64_t address, uint32_t bytes);
static float widen_half(uint16_t bits);

typedef union FloatBits {
    float value;
    uint32_t bits;
} FloatBits;

static uint32_t bits_of(float x)
{
    return (FloatBits){x}.bits;
}

static uint32_t read_channel(TexelReader *reader, const Texture *texture, uint64_t offset, uint32_t channel)
{
    if (channel >= texture->channels)
        return 0;
    uint32_t bytes = texture->channel_bytes;
    uint32_t bits = load_channel(reader, texture->texels + offset + channel * bytes, bytes);
    if (bytes == 4)
        return bits;
    if (texture->kind == CHANNEL_FLOAT)
        return bits_of(widen_half((uint16_t)bits));
    int32_t value = (int32_t)bits;
    int32_t largest = (1 << (8 * bytes - (texture->kind == CHANNEL_SIGNED))) - 1;
    if (value > largest)
        value -= 1 << 8 * bytes;
    return texture->reads_unit_floats ? bits_of(__builtin_fmaxf((float)value / (float)largest, -1)) : (uint32_t)value;
}

static uint32_t fetch_texture(TexelReader *reader, const Texture *texture, uint32_t index, uint32_t channel)
{
    uint64_t texel_bytes = (uint64_t)texture->channels * texture->channel_bytes;
    return index < texture->extent[0] ? read_channel(reader, texture, index * texel_bytes, channel) : 0;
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

static uint32_t read_texel(TexelReader *reader, const Texture *texture, uint32_t axes, const int32_t *place,
                           uint32_t channel)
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
    return read_channel(reader, texture, offset, channel);
}

/* As in the hardware, a weight has 8 bits after the point. */
static float interpolate(TexelReader *reader, const Texture *texture, uint32_t axes, const float *position,
                         uint32_t channel)
{
    float sum = 0;
    for (uint32_t corner = 0; corner < 1U << axes; corner++) {
        int32_t place[TEXTURE_AXES] = {0};
        float weight = 1;
        for (uint32_t axis = 0; axis < axes; axis++) {
            float centred = position[axis] - 0.5F, below = __builtin_floorf(centred);
            float fraction = __builtin_rintf((centred - below) * 256) / 256;
            bool is_above = corner >> axis & 1;
            place[axis] = (int32_t)below + is_above;
            weight *= is_above ? fraction : 1 - fraction;
        }
        if (weight != 0)
            sum += weight * (FloatBits){.bits = read_texel(reader, texture, axes, place, channel)}.value;
    }
    return sum;
}

static uint32_t sample_texture(TexelReader *reader, const Texture *texture, uint32_t axes, float x, float y, float z,
                               uint32_t channel)
{
    float position[] = {x, y, z};
    int32_t place[TEXTURE_AXES] = {0};
    for (uint32_t axis = 0; axis < axes; axis++) {
        position[axis] = position_on(texture, axis, position[axis]);
        place[axis] = (int32_t)__builtin_floorf(position[axis]);
    }
    if (texture->interpolates)
        return bits_of(interpolate(reader, texture, axes, position, channel));
    return read_texel(reader, texture, axes, place, channel);
}

#endif
