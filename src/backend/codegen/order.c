#include "backend/codegen/order.h"

uint32_t *order_by_key(Arena *arena, const uint8_t *keys, uint32_t count)
{
    uint32_t next[UINT8_MAX + 1] = {0}, highest = 0;
    uint32_t *order = arena_uninitialized(arena, uint32_t, count);

    for (uint32_t i = 0; i < count; i++) {
        next[keys[i]]++;
        highest = max_u32(highest, keys[i]);
    }
    for (uint32_t key = highest + 1, start = 0; key-- > 0;) {
        uint32_t size = next[key];
        next[key] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++)
        order[next[keys[i]]++] = i;
    return order;
}
