/* Sorting in linear time, for priorities that need not be exact. */
#ifndef HEDDLE_BACKEND_CODEGEN_ORDER_H
#define HEDDLE_BACKEND_CODEGEN_ORDER_H

#include "base/bits.h"

/* The indices of `keys`: highest key first, and otherwise in order. */
uint32_t *order_by_key(Arena *arena, const uint8_t *keys, uint32_t count);

/* A logarithm with eight steps to a doubling, from 1/1024 up. */
static inline uint8_t frequency_key(float frequency)
{
    uint64_t scaled = max_u64(8, (uint64_t)((frequency < 0x1p21F ? frequency : 0x1p21F) * 0x1p13F));
    uint32_t exponent = log2_floor(scaled) - 3;
    return (uint8_t)(exponent * 8 + (scaled >> exponent & 7));
}

#endif
