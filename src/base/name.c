#include "base/name.h"

#include "base/bits.h"
#include "base/buffer.h"

#include <string.h>

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t state = length, word = 0;
    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        state = hash_mix(state, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (uint8_t)*text++;
    return (uint32_t)hash_mix(state, word);
}

static void grow(NameTable *table)
{
    uint32_t capacity = table->capacity ? 4 * table->capacity : 1024;
    const Name **slots = arena_zeroed(table->arena, const Name *, capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        const Name *name = table->slots[i];
        if (!name)
            continue;
        uint32_t slot = name->hash & (capacity - 1);
        while (slots[slot])
            slot = (slot + 1) & (capacity - 1);
        slots[slot] = name;
    }
    table->slots = slots;
    table->capacity = capacity;
}

const Name *intern(NameTable *table, const char *text, size_t length)
{
    if (table->count >= table->capacity / 2)
        grow(table);
    uint32_t hash = hash_text(text, length), mask = table->capacity - 1, slot = hash & mask;
    for (const Name *name; (name = table->slots[slot]); slot = (slot + 1) & mask) {
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    }
    Name *name = arena_allocate(table->arena, sizeof(Name) + length + 1);
    name->id = ++table->count;
    name->hash = hash;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    name->text[length] = '\0';
    table->slots[slot] = name;
    return name;
}

const Name *intern_string(NameTable *table, const char *text)
{
    return intern(table, text, strlen(text));
}

const Name *intern_format(NameTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(table->arena, format, arguments);
    va_end(arguments);
    return intern_string(table, text);
}
