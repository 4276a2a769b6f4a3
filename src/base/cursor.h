/* Reading bytes that may be cut short: past the end, everything reads as zero. */
#ifndef HEDDLE_BASE_CURSOR_H
#define HEDDLE_BASE_CURSOR_H

#include "base/bits.h"
#include "base/buffer.h"

#include <string.h>

static inline bool bytes_hold(Bytes whole, uint64_t offset, uint64_t size)
{
    return offset <= whole.size && size <= whole.size - offset;
}

typedef struct ByteCursor {
    Bytes rest;
    bool overran;
} ByteCursor;

static inline Bytes cursor_take(ByteCursor *cursor, uint64_t size)
{
    cursor->overran |= size > cursor->rest.size;
    Bytes taken = {cursor->rest.at, size > cursor->rest.size ? cursor->rest.size : size};
    cursor->rest = (Bytes){taken.size ? taken.at + taken.size : taken.at, cursor->rest.size - taken.size};
    return taken;
}

static inline ByteCursor cursor_at(Bytes whole, uint64_t offset)
{
    ByteCursor cursor = {.rest = whole};
    cursor_take(&cursor, offset);
    return cursor;
}

/* Copies out a structure, which may lie at any alignment. */
static inline void cursor_copy(ByteCursor *cursor, void *into, size_t size)
{
    Bytes bytes = cursor_take(cursor, size);
    if (bytes.size == size)
        memcpy(into, bytes.at, size);
    else
        memset(into, 0, size);
}

static inline uint64_t cursor_number(ByteCursor *cursor, uint32_t size, bool is_big_endian)
{
    Bytes bytes = cursor_take(cursor, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | bytes.at[is_big_endian ? i : bytes.size - 1 - i];
    return number;
}

/* A number of more than ten bytes counts as an overrun. */
static inline uint64_t cursor_leb128(ByteCursor *cursor, bool is_signed)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 64 && cursor->rest.size; shift += 7) {
        uint8_t byte = *cursor->rest.at++;
        cursor->rest.size--;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return is_signed ? (uint64_t)sign_extend(number, min_u32(shift + 7, 64)) : number;
    }
    cursor->overran = true;
    return 0;
}

/* Up to a NUL; "" if there is none. */
static inline const char *cursor_string(ByteCursor *cursor)
{
    size_t length = cursor->rest.size ? strnlen((const char *)cursor->rest.at, cursor->rest.size) : 0;
    Bytes text = cursor_take(cursor, length + 1);
    return text.size > length ? (const char *)text.at : "";
}

static inline const char *string_in_table(Bytes table, uint64_t offset)
{
    ByteCursor cursor = cursor_at(table, offset);
    return cursor_string(&cursor);
}

#endif
