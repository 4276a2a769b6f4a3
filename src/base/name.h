/* Interned strings. Names from one table are equal exactly when their pointers are. */
#ifndef HEDDLE_BASE_NAME_H
#define HEDDLE_BASE_NAME_H

#include "base/arena.h"

typedef struct Name {
    uint32_t id; /* dense from 1, for side tables */
    uint32_t hash;
    uint32_t length;
    char text[]; /* NUL-terminated */
} Name;

/* Starts as `{.arena = ...}`. */
typedef struct NameTable {
    Arena *arena;
    const Name **slots;
    uint32_t count, capacity;
} NameTable;

const Name *intern(NameTable *table, const char *text, size_t length);
const Name *intern_string(NameTable *table, const char *text);
const Name *intern_format(NameTable *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
