/* Growing arrays in an arena. An array starts zeroed; growing it invalidates pointers into it. */
#ifndef HEDDLE_BASE_ARRAY_H
#define HEDDLE_BASE_ARRAY_H

#include "base/arena.h"

#define Array(T)                  \
    struct {                      \
        T *at;                    \
        uint32_t count, capacity; \
    }

typedef Array(uint32_t) IndexArray;
typedef Array(const char *) StringArray;

void *array_storage_grow(Arena *arena, void *storage, uint32_t *capacity, uint64_t needed, size_t element_size);

/* These macros evaluate `array` more than once. */

/* Makes room for `extra` more elements. */
#define array_reserve(arena, array, extra)                                                                   \
    ((uint64_t)(array)->count + (extra) > (array)->capacity                                                  \
         ? (void)((array)->at = array_storage_grow(arena, (array)->at, &(array)->capacity,                   \
                                                   (uint64_t)(array)->count + (extra), sizeof *(array)->at)) \
         : (void)0)

/* The element must not itself push to this array. */
#define array_push(arena, array, ...) \
    (array_reserve(arena, array, 1), (array)->at[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

/* Grows the array to at least `size` elements; the new ones are zero. */
#define array_extend_zeroed(arena, array, size)                                                                 \
    ((size) > (array)->count                                                                                    \
         ? (array_reserve(arena, array, (size) - (array)->count),                                               \
            __builtin_memset((array)->at + (array)->count, 0, ((size) - (array)->count) * sizeof *(array)->at), \
            (void)((array)->count = (size)))                                                                    \
         : (void)0)

#define array_pop(array) ((array)->at[--(array)->count])
#define array_last(array) ((array)->at[(array)->count - 1])

#endif
