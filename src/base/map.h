/* A hash map from 64-bit keys to 64-bit values or pointers. It starts zeroed.
 *
 * It offers no iteration: an order that depends on addresses must never reach the output. */
#ifndef HEDDLE_BASE_MAP_H
#define HEDDLE_BASE_MAP_H

#include "base/arena.h"

typedef union MapValue {
    uint64_t number;
    void *pointer;
} MapValue;

typedef struct MapEntry {
    uint64_t inverted_key; /* zero marks a free entry */
    MapValue value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

/* Any key but UINT64_MAX. An absent key reads as zero. */
MapValue map_get(const Map *map, uint64_t key);
/* The key's value, added as zero if absent. Valid until the next call. */
MapValue *map_slot(Arena *arena, Map *map, uint64_t key);
/* Keeps the room. */
void map_clear(Map *map);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
