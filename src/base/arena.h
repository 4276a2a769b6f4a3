/* Memory: bump allocation from arenas, which draw their chunks from one pool per compilation.
 *
 * Allocation never returns null. When memory runs out, or a fatal diagnostic is reported, control
 * returns to the pool's escape point, and releasing the pool frees whatever was in flight. */
#ifndef HEDDLE_BASE_ARENA_H
#define HEDDLE_BASE_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Chunk Chunk;

typedef enum { ESCAPE_NONE, ESCAPE_OUT_OF_MEMORY, ESCAPE_FATAL_ERROR } Escape;

enum { CHUNK_SIZE_CLASSES = 48 };

/* Starts zeroed. One thread uses a pool at a time. */
typedef struct Pool {
    Chunk *owned;
    Chunk *spare[CHUNK_SIZE_CLASSES];
    jmp_buf *escape;
} Pool;

typedef struct Arena {
    char *next, *end;
    Chunk *chunks;
    Pool *pool;
} Arena;

/* Runs `work(context)` with an escape point set, and says whether it was taken. Calls may nest. */
Escape pool_guard(Pool *pool, void (*work)(void *context), void *context);
_Noreturn void pool_escape(Pool *pool, Escape reason);
void pool_release(Pool *pool);

/* Making and releasing an arena is cheap enough to do for each pass over each function. */
static inline Arena arena_make(Pool *pool)
{
    return (Arena){.pool = pool};
}
void arena_release(Arena *arena);

void *arena_allocate_from_new_chunk(Arena *arena, size_t size);

enum { ARENA_ALIGNMENT = 16 };

static inline size_t arena_round(size_t size)
{
    return (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

/* Uninitialized memory, aligned to ARENA_ALIGNMENT. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    size = arena_round(size);
    if (size >= (size_t)(arena->end - arena->next))
        return arena_allocate_from_new_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size)
{
    return __builtin_memset(arena_allocate(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* Moves an allocation to a larger one, in place if it was the arena's last. */
void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size);

#define arena_new(arena, T) ((T *)arena_allocate_zeroed(arena, sizeof(T)))
#define arena_zeroed(arena, T, count) ((T *)arena_allocate_zeroed(arena, sizeof(T) * (size_t)(count)))
#define arena_uninitialized(arena, T, count) ((T *)arena_allocate(arena, sizeof(T) * (size_t)(count)))

#endif
