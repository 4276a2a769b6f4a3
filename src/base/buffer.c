#include "base/buffer.h"

#include "base/bits.h"

#include <stdio.h>
#include <string.h>

void buffer_grow(Buffer *buffer, size_t extra)
{
    size_t capacity = max_u64(buffer->size + extra + 1, max_u64(2 * buffer->capacity, 64));
    buffer->at = arena_grow(buffer->arena, buffer->at, buffer->capacity, capacity);
    buffer->capacity = capacity;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_fill(Buffer *buffer, uint8_t byte, size_t count)
{
    memset(buffer_extend(buffer, count), byte, count);
}

void buffer_align(Buffer *buffer, size_t alignment)
{
    buffer_fill(buffer, 0, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_uleb128(Buffer *buffer, uint64_t x)
{
    for (; x >= 0x80; x >>= 7)
        buffer_u8(buffer, (uint8_t)(x | 0x80));
    buffer_u8(buffer, (uint8_t)x);
}

void buffer_sleb128(Buffer *buffer, int64_t x)
{
    for (; !fits_signed(x, 7); x >>= 7)
        buffer_u8(buffer, (uint8_t)(x | 0x80));
    buffer_u8(buffer, (uint8_t)(x & 0x7f));
}

void buffer_puts(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = (char *)buffer_extend(buffer, 0);
    size_t length = (size_t)vsnprintf(end, buffer->capacity - buffer->size, format, arguments);
    if (length >= buffer->capacity - buffer->size) {
        buffer_grow(buffer, length);
        vsnprintf((char *)buffer->at + buffer->size, length + 1, format, again);
    }
    buffer->size += length;
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_string(Buffer *buffer)
{
    *buffer_extend(buffer, 0) = '\0';
    return (char *)buffer->at;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    Buffer text = buffer_make(arena);
    buffer_vprintf(&text, format, arguments);
    return buffer_string(&text);
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}
