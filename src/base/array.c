#include "base/array.h"

#include "base/bits.h"

void *array_storage_grow(Arena *arena, void *storage, uint32_t *capacity, uint64_t needed, size_t element_size)
{
    if (needed > UINT32_MAX)
        pool_escape(arena->pool, ESCAPE_OUT_OF_MEMORY);
    uint64_t larger = min_u64(max_u64(needed, max_u64(2 * (uint64_t)*capacity, 2)), UINT32_MAX);
    storage = arena_grow(arena, storage, *capacity * element_size, larger * element_size);
    *capacity = (uint32_t)larger;
    return storage;
}
