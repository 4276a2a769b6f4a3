#include "base/map.h"

#include "base/bits.h"

#include <assert.h>
#include <string.h>

/* The entry that holds the key, or the free one where it belongs. */
static MapEntry *probe(const Map *map, uint64_t inverted_key)
{
    uint32_t mask = map->capacity - 1;
    for (uint32_t i = (uint32_t)hash_mix(inverted_key >> 32, inverted_key) & mask;; i = (i + 1) & mask) {
        MapEntry *entry = &map->entries[i];
        if (entry->inverted_key == inverted_key || !entry->inverted_key)
            return entry;
    }
}

static void grow(Arena *arena, Map *map)
{
    Map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = arena_zeroed(arena, MapEntry, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].inverted_key)
            *probe(&larger, map->entries[i].inverted_key) = map->entries[i];
    }
    *map = larger;
}

MapValue map_get(const Map *map, uint64_t key)
{
    return map->count ? probe(map, ~key)->value : (MapValue){0};
}

MapValue *map_slot(Arena *arena, Map *map, uint64_t key)
{
    assert(key != UINT64_MAX);
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    MapEntry *entry = probe(map, ~key);
    if (!entry->inverted_key) {
        entry->inverted_key = ~key;
        map->count++;
    }
    return &entry->value;
}

void map_clear(Map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}
