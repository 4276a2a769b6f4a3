/* Texture objects on devices that have no `tex` instruction for them. */
#include "abi/texture_sampling.h"

#include <stddef.h>

#define INLINED __attribute__((always_inline))

static uint32_t load_channel(TexelReader *reader, uint64_t address, uint32_t bytes)
{
    (void)reader;
    if (bytes == 4)
        return *(const uint32_t *)address;
    return bytes == 2 ? *(const uint16_t *)address : *(const uint8_t *)address;
}

static float widen_half(uint16_t bits)
{
    __fp16 half;
    __builtin_memcpy(&half, &bits, sizeof half);
    return half;
}

INLINED uint32_t __heddle_fetch_texture(const Texture *texture, uint32_t index, uint32_t channel)
{
    return fetch_texture(NULL, texture, index, channel);
}

INLINED uint32_t __heddle_sample_texture(const Texture *texture, uint32_t axes, float x, float y, float z,
                                         uint32_t channel)
{
    return sample_texture(NULL, texture, axes, x, y, z, channel);
}
