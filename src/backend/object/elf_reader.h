/* Reads 64-bit little-endian ELF files, whose bytes may have any alignment.
 *
 * Opening a file checks that its sections and names lie inside it, so that nothing which reads them can fail. */
#ifndef HEDDLE_BACKEND_OBJECT_ELF_READER_H
#define HEDDLE_BACKEND_OBJECT_ELF_READER_H

#include "base/buffer.h"

#include <elf.h>

typedef struct ElfFile {
    Bytes bytes;
    Elf64_Ehdr header;
    Bytes section_names;
} ElfFile;

typedef struct ElfSection {
    Elf64_Shdr header;
    const char *name;
    Bytes contents; /* empty if it takes no room in the file */
} ElfSection;

typedef struct ElfSymbols {
    Bytes entries, names;
    uint64_t count;
} ElfSymbols;

typedef enum {
    ELF_VALID,
    ELF_FOREIGN,    /* it does not start as ELF does */
    ELF_NO_HEADER,  /* it ends within its header */
    ELF_UNREADABLE, /* only the header can be used: the rest is cut short, malformed, or not of 64 bits */
} ElfVerdict;

ElfVerdict elf_open(ElfFile *file, Bytes bytes);

/* `index` is below `header.e_shnum`. */
ElfSection elf_section(const ElfFile *file, uint32_t index);
/* The contents of the first section of that name; or nothing. */
Bytes elf_named_contents(const ElfFile *file, const char *name);

/* `type` is SHT_SYMTAB or SHT_DYNSYM. The table is empty if the file has none. */
ElfSymbols elf_symbols(const ElfFile *file, uint32_t type);
Elf64_Sym elf_symbol(const ElfSymbols *symbols, uint64_t index);
const char *elf_symbol_name(const ElfSymbols *symbols, const Elf64_Sym *symbol);

static inline uint64_t elf_relocation_count(const ElfSection *section)
{
    return section->contents.size / sizeof(Elf64_Rela);
}
Elf64_Rela elf_relocation(const ElfSection *section, uint64_t index);

/* False if it is not all there, as in a file that holds only debug information. */
bool elf_segment(const ElfFile *file, uint32_t index, Elf64_Phdr *segment, Bytes *contents);

#endif
