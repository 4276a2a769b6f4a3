#include "base/arena.h"

#include "base/bits.h"

#include <assert.h>

#include <stdlib.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* A chunk's size is a power of two, so that a released one fits a later request of its class. */
struct Chunk {
    Chunk *next_owned;
    Chunk *next; /* in its arena, or among the pool's spares */
    size_t size_class;
    _Alignas(16) char bytes[];
};

enum { SMALLEST_CLASS = 12, LARGEST_ROUTINE_CLASS = 20 };

Escape pool_guard(Pool *pool, void (*work)(void *context), void *context)
{
    jmp_buf point;
    jmp_buf *const outer = pool->escape;
    Escape reason;

    pool->escape = &point;
    switch (setjmp(point)) {
    case ESCAPE_NONE:
        work(context);
        reason = ESCAPE_NONE;
        break;
    case ESCAPE_OUT_OF_MEMORY: reason = ESCAPE_OUT_OF_MEMORY; break;
    default: reason = ESCAPE_FATAL_ERROR; break;
    }
    pool->escape = outer;
    return reason;
}

_Noreturn void pool_escape(Pool *pool, Escape reason)
{
    assert(pool->escape && "allocation and fatal errors need pool_guard");
    longjmp(*pool->escape, (int)reason);
}

void pool_release(Pool *pool)
{
    for (Chunk *chunk = pool->owned, *next; chunk; chunk = next) {
        next = chunk->next_owned;
        free(chunk);
    }
    *pool = (Pool){.escape = pool->escape};
}

static size_t chunk_capacity(const Chunk *chunk)
{
    return ((size_t)1 << chunk->size_class) - sizeof(Chunk);
}

static Chunk *take_chunk(Pool *pool, size_t size_class)
{
    if (size_class >= CHUNK_SIZE_CLASSES)
        pool_escape(pool, ESCAPE_OUT_OF_MEMORY);
    Chunk *chunk = pool->spare[size_class];
    if (chunk) {
        pool->spare[size_class] = chunk->next;
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk_capacity(chunk));
        return chunk;
    }
    chunk = malloc((size_t)1 << size_class);
    if (!chunk)
        pool_escape(pool, ESCAPE_OUT_OF_MEMORY);
    chunk->size_class = size_class;
    chunk->next_owned = pool->owned;
    pool->owned = chunk;
    return chunk;
}

void *arena_allocate_from_new_chunk(Arena *arena, size_t size)
{
    size_t doubled = arena->chunks ? arena->chunks->size_class + 1 : SMALLEST_CLASS;
    size_t needed = size >> CHUNK_SIZE_CLASSES ? CHUNK_SIZE_CLASSES : log2_ceil(size + sizeof(Chunk));
    Chunk *chunk = take_chunk(arena->pool, max_u64(needed, min_u64(doubled, LARGEST_ROUTINE_CLASS)));

    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + chunk_capacity(chunk);
    return chunk->bytes;
}

void arena_release(Arena *arena)
{
    Pool *pool = arena->pool;
    for (Chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        chunk->next = pool->spare[chunk->size_class];
        pool->spare[chunk->size_class] = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk_capacity(chunk));
    }
    *arena = arena_make(pool);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size)
{
    char *start = memory;
    if (start && start + arena_round(old_size) == arena->next &&
        arena_round(new_size) <= (size_t)(arena->end - start)) {
        arena->next = start + arena_round(new_size);
        return memory;
    }
    void *larger = arena_allocate(arena, new_size);
    return start ? memcpy(larger, memory, old_size) : larger;
}
