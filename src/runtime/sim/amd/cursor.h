/* Reading bytes that may be cut short: past the end, everything reads as zero. */
#ifndef HEDDLE_RUNTIME_SIM_AMD_CURSOR_H
#define HEDDLE_RUNTIME_SIM_AMD_CURSOR_H

#include "base/buffer.h"

#include <string.h>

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

static inline uint64_t cursor_number(ByteCursor *cursor, uint32_t size, bool is_big_endian)
{
    Bytes bytes = cursor_take(cursor, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | bytes.at[is_big_endian ? i : bytes.size - 1 - i];
    return number;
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
    ByteCursor cursor = {.rest = table};
    cursor_take(&cursor, offset);
    return cursor_string(&cursor);
}

#endif
