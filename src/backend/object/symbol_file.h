/* Describes a loaded object to debuggers and profilers, as an ELF executable that was linked for where it lies. */
#ifndef HEDDLE_BACKEND_OBJECT_SYMBOL_FILE_H
#define HEDDLE_BACKEND_OBJECT_SYMBOL_FILE_H

#include "backend/object/elf_reader.h"

/* Its code, in whole pages, starts at this offset, so that it can be mapped from there. */
enum { SYMBOL_FILE_CODE_OFFSET = 4096 };

typedef struct SymbolFile {
    Bytes contents;
    Bytes code; /* where it is loaded */
} SymbolFile;

/* The loaded image starts with `code`. `section_offsets` has the place in it of each section that takes memory. */
SymbolFile write_symbol_file(Arena *arena, const ElfFile *object, Bytes code, const uint64_t *section_offsets);

#endif
