/* What the writers of DWARF's sections share. */
#ifndef HEDDLE_BACKEND_OBJECT_DWARF_H
#define HEDDLE_BACKEND_OBJECT_DWARF_H

#include "backend/object/object.h"

#include <string.h>

enum { DWARF_VERSION = 4 };

static inline Section *dwarf_section(Object *object, const char *name)
{
    return object_section(object, name, SHT_PROGBITS, 0);
}

static inline void dwarf_string(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

/* The address of what this object defines, whatever else takes its name. */
static inline void dwarf_address(Object *object, Section *section, SymbolId id, uint64_t offset)
{
    const ObjectSymbol *symbol = &object->symbols.at[id];
    if (symbol->section && !object->is_text) {
        offset += symbol->offset;
        id = symbol->section->symbol;
    }
    object_relocate(object, section, section->data.size, object->format.absolute_64, id, (int64_t)offset);
    buffer_u64(&section->data, 0);
}

/* Fills in the 4 bytes before `start` with the size of what follows them. */
static inline void dwarf_patch_length(Buffer *out, size_t start)
{
    uint32_t length = (uint32_t)(out->size - start);
    memcpy(out->at + start - sizeof length, &length, sizeof length);
}

#endif
