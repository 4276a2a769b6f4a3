/* Seeded input for the CUDA benchmarks. */
#pragma once

#include <stdint.h>

inline float noise(long i, uint32_t stream) /* uniform in [0, 1) */
{
    uint32_t h = (uint32_t)i * 0x9e3779b1u + stream * 0x7f4a7c15u;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    return ((h ^ h >> 13) * 0xc2b2ae35u >> 8) * 0x1p-24f;
}
