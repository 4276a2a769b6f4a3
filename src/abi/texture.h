/* A texture object is the device address of one of these, but on NVIDIA's cards. texture_sampling.h reads it. */
#ifndef HEDDLE_ABI_TEXTURE_H
#define HEDDLE_ABI_TEXTURE_H

#include <stdint.h>

/* Numbered as cudaChannelFormatKind and cudaTextureAddressMode are. */
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;
typedef enum { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } TextureEdge;

enum { TEXTURE_AXES = 3, TEXTURE_CHANNELS = 4 };

typedef struct Texture {
    uint64_t texels;
    uint64_t row_bytes, slice_bytes;
    uint32_t extent[TEXTURE_AXES]; /* in texels, and at least 1 */
    float border[TEXTURE_CHANNELS];
    uint8_t edge[TEXTURE_AXES]; /* TextureEdge */
    uint8_t kind;               /* ChannelKind */
    uint8_t channels;           /* 1, 2 or 4 */
    uint8_t channel_bytes;      /* 1, 2 or 4 */
    uint8_t interpolates, has_unit_coordinates, reads_unit_floats;
} Texture;

#endif
