/* A growing run of bytes, for text and for little-endian binary output. */
#ifndef HEDDLE_BASE_BUFFER_H
#define HEDDLE_BASE_BUFFER_H

#include "base/arena.h"

#include <stdarg.h>

typedef struct Bytes {
    const uint8_t *at;
    size_t size;
} Bytes;

typedef struct Buffer {
    uint8_t *at;
    size_t size, capacity;
    Arena *arena;
} Buffer;

static inline Buffer buffer_make(Arena *arena)
{
    return (Buffer){.arena = arena};
}
static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->at, buffer->size};
}

void buffer_grow(Buffer *buffer, size_t extra);

/* Adds `size` uninitialized bytes and returns them. */
static inline uint8_t *buffer_extend(Buffer *buffer, size_t size)
{
    if (size >= buffer->capacity - buffer->size)
        buffer_grow(buffer, size);
    buffer->size += size;
    return buffer->at + buffer->size - size;
}

static inline void buffer_u8(Buffer *buffer, uint8_t x)
{
    *buffer_extend(buffer, 1) = x;
}
static inline void buffer_u16(Buffer *buffer, uint16_t x)
{
    __builtin_memcpy(buffer_extend(buffer, 2), &x, 2);
}
static inline void buffer_u32(Buffer *buffer, uint32_t x)
{
    __builtin_memcpy(buffer_extend(buffer, 4), &x, 4);
}
static inline void buffer_u64(Buffer *buffer, uint64_t x)
{
    __builtin_memcpy(buffer_extend(buffer, 8), &x, 8);
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_fill(Buffer *buffer, uint8_t byte, size_t count);
void buffer_align(Buffer *buffer, size_t alignment); /* with zeros */
void buffer_uleb128(Buffer *buffer, uint64_t x);
void buffer_sleb128(Buffer *buffer, int64_t x);

void buffer_puts(Buffer *buffer, const char *text); /* without its NUL */
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* The contents, followed by a NUL that `size` does not count. */
char *buffer_string(Buffer *buffer);

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
