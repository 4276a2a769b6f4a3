/* An object file in memory: sections, symbols and relocations, in ELF's terms (see <elf.h>). */
#ifndef HEDDLE_BACKEND_OBJECT_OBJECT_H
#define HEDDLE_BACKEND_OBJECT_OBJECT_H

#include "base/array.h"
#include "base/context.h"
#include "base/map.h"

#include <elf.h>

typedef uint32_t SymbolId; /* 0: none */

/* The x86-64 ABI's flag for data that may lie more than 2 GiB from the code. */
enum { SECTION_IS_RETAINED = 0x200000, SECTION_IS_LARGE = 0x10000000 };

typedef struct Relocation {
    uint64_t offset;
    int64_t addend;
    SymbolId symbol;
    uint32_t type;
} Relocation;

/* Bytes that hold `symbol - base + addend` already; only assembly text needs to be told. */
typedef struct Difference {
    uint64_t offset;
    int64_t addend;
    SymbolId symbol, base;
    uint32_t size;
} Difference;

typedef struct Section {
    const Name *name;
    uint32_t index; /* in the object's list */
    uint32_t type;  /* SHT_* */
    uint64_t flags; /* SHF_* */
    uint32_t alignment, entry_size;
    Buffer data;
    uint64_t zero_size; /* instead of data, for SHT_NOBITS */
    Array(Relocation) relocations;
    Array(Difference) differences;
    SymbolId symbol; /* its start */
} Section;

typedef struct ObjectSymbol {
    const Name *name; /* null: a label, which relocations reach through its section */
    Section *section; /* null: undefined or common */
    uint64_t offset;  /* of a common symbol: its alignment */
    uint64_t size;
    uint8_t binding, type, visibility; /* STB_*, STT_*, STV_* */
    bool is_common;
    SymbolId alias_of;
} ObjectSymbol;

/* What the shared writers need to know of a target. */
typedef struct ObjectFormat {
    uint16_t machine; /* EM_* */
    uint8_t os_abi, abi_version;
    uint32_t flags;
    uint32_t absolute_64, absolute_32, relative_32, relative_64, thread_offset_64; /* relocation types */
} ObjectFormat;

/* Assembly text does not know its offsets. There each of these is a label; they too rise through a function. */
typedef uint32_t CodeOffset;

typedef struct LineRow {
    CodeOffset offset;
    SourceLoc loc;
} LineRow;

/* A function's code, for the unwind and line tables. */
typedef struct CodeRange {
    SymbolId symbol;
    CodeOffset start, end;
    Bytes unwind;                  /* see unwind.h */
    SymbolId call_sites;           /* its table of landing pads, or 0 */
    uint32_t first_row, row_count; /* in the object's `line_rows` */
} CodeRange;

typedef struct Object {
    Context *context;
    Arena *arena;
    ObjectFormat format;
    const char *file_name; /* or null. Without it a linker names the object's file, which may be a temporary one */
    bool is_text;          /* its code is printed for an assembler */
    Array(Section *) sections;
    Array(ObjectSymbol) symbols;
    Map section_of_name, symbol_of_name;
    IndexArray symbol_of_global;
    Map symbol_of_block, cell_of_symbol;
    Array(CodeRange) functions;
    Array(LineRow) line_rows;
    uint32_t finished_rows;
    StringArray files; /* of the line table */
    StringArray prefix_maps;
    Map number_of_file;
} Object;

Object *object_create(Context *context, Arena *arena, ObjectFormat format);

/* Finds or adds. */
Section *object_section(Object *object, const char *name, uint32_t type, uint64_t flags);
Section *object_text_section(Object *object);
Section *object_rodata_section(Object *object);

static inline uint64_t section_size(const Section *section)
{
    return section->type == SHT_NOBITS ? section->zero_size : section->data.size;
}

/* Pads with zeros, raises the section's own alignment, and returns its size. */
uint64_t section_align(Section *section, uint32_t alignment);

/* Finds the symbol, or adds it as global and undefined. An undefined symbol that no relocation names is
 * not written; nor is a local one whose name starts with ".L". */
SymbolId object_symbol(Object *object, const Name *name);
/* A new nameless local symbol: for a constant, a jump table or a block whose address is taken. */
SymbolId object_label(Object *object);
/* The label of eight constant bytes that hold a symbol's address. Unlike the GOT's, no linker optimizes them away. */
SymbolId object_address_cell(Object *object, SymbolId symbol);
void object_define(Object *object, SymbolId symbol, Section *section, uint64_t offset, uint64_t size);
void object_relocate(Object *object, Section *section, uint64_t offset, uint32_t type, SymbolId symbol, int64_t addend);

/* Says that the code from this offset in the current function comes from `loc`. Offsets do not decrease. */
void object_add_line(Object *object, CodeOffset offset, SourceLoc loc);
/* Ends the current function, whose symbol is defined by now, and returns its range. `unwind` is copied, and may be
 * empty. */
CodeRange *object_finish_function(Object *object, SymbolId symbol, Bytes unwind);

/* elf.c: appends a relocatable ELF64 file. */
void write_elf_object(const Object *object, Buffer *out);
/* The fields that do not depend on the contents. */
Elf64_Ehdr elf_header(const ObjectFormat *format, uint16_t type);

#endif
