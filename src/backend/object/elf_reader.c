#include "backend/object/elf_reader.h"

#include "base/cursor.h"

#include <assert.h>

static bool read_entry(void *entry, size_t size, Bytes whole, uint64_t table_offset, uint64_t index)
{
    ByteCursor cursor = cursor_at(whole, table_offset);
    cursor_take(&cursor, index * size);
    cursor_copy(&cursor, entry, size);
    return !cursor.overran;
}

static bool read_part(Bytes *part, Bytes whole, uint64_t offset, uint64_t size)
{
    ByteCursor cursor = cursor_at(whole, size ? offset : 0);
    *part = cursor_take(&cursor, size);
    return !cursor.overran;
}

static bool read_section(const ElfFile *file, uint32_t index, ElfSection *section)
{
    Elf64_Shdr *header = &section->header;
    if (index >= file->header.e_shnum || !read_entry(header, sizeof *header, file->bytes, file->header.e_shoff, index))
        return false;
    section->name = string_in_table(file->section_names, header->sh_name);
    return read_part(&section->contents, file->bytes, header->sh_offset,
                     header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
}

static bool holds_string(Bytes table, uint64_t offset)
{
    return offset < table.size && !table.at[table.size - 1];
}

static ElfSymbols symbols_of(const ElfSection *table, const ElfSection *names)
{
    return (ElfSymbols){table->contents, names->contents, table->contents.size / sizeof(Elf64_Sym)};
}

static bool has_symbol_names(const ElfFile *file, const ElfSection *table)
{
    ElfSection names;
    if (!read_section(file, table->header.sh_link, &names))
        return false;
    ElfSymbols symbols = symbols_of(table, &names);
    for (uint64_t i = 0; i < symbols.count; i++) {
        if (!holds_string(symbols.names, elf_symbol(&symbols, i).st_name))
            return false;
    }
    return true;
}

static bool is_valid_section(const ElfFile *file, uint32_t index)
{
    ElfSection section;
    if (!read_section(file, index, &section) || !holds_string(file->section_names, section.header.sh_name))
        return false;
    bool has_symbols = section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM;
    return !has_symbols || has_symbol_names(file, &section);
}

ElfVerdict elf_open(ElfFile *file, Bytes bytes)
{
    *file = (ElfFile){.bytes = bytes};
    if (bytes.size < SELFMAG || memcmp(bytes.at, ELFMAG, SELFMAG) != 0)
        return ELF_FOREIGN;
    if (!read_entry(&file->header, sizeof file->header, bytes, 0, 0))
        return ELF_NO_HEADER;
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64)
        return ELF_UNREADABLE;
    ElfSection names;
    if (read_section(file, file->header.e_shstrndx, &names))
        file->section_names = names.contents;
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        if (!is_valid_section(file, i))
            return ELF_UNREADABLE;
    }
    return ELF_VALID;
}

ElfSection elf_section(const ElfFile *file, uint32_t index)
{
    ElfSection section;
    bool is_there = read_section(file, index, &section);
    assert(is_there);
    return section;
}

Bytes elf_named_contents(const ElfFile *file, const char *name)
{
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        ElfSection section = elf_section(file, i);
        if (strcmp(section.name, name) == 0)
            return section.contents;
    }
    return (Bytes){0};
}

ElfSymbols elf_symbols(const ElfFile *file, uint32_t type)
{
    assert(type == SHT_SYMTAB || type == SHT_DYNSYM);
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        ElfSection table = elf_section(file, i);
        if (table.header.sh_type != type)
            continue;
        ElfSection names = elf_section(file, table.header.sh_link);
        return symbols_of(&table, &names);
    }
    return (ElfSymbols){0};
}

Elf64_Sym elf_symbol(const ElfSymbols *symbols, uint64_t index)
{
    assert(index < symbols->count);
    Elf64_Sym symbol;
    read_entry(&symbol, sizeof symbol, symbols->entries, 0, index);
    return symbol;
}

const char *elf_symbol_name(const ElfSymbols *symbols, const Elf64_Sym *symbol)
{
    return string_in_table(symbols->names, symbol->st_name);
}

Elf64_Rela elf_relocation(const ElfSection *section, uint64_t index)
{
    assert(section->header.sh_type == SHT_RELA && index < elf_relocation_count(section));
    Elf64_Rela relocation;
    read_entry(&relocation, sizeof relocation, section->contents, 0, index);
    return relocation;
}

bool elf_segment(const ElfFile *file, uint32_t index, Elf64_Phdr *segment, Bytes *contents)
{
    assert(index < file->header.e_phnum);
    return read_entry(segment, sizeof *segment, file->bytes, file->header.e_phoff, index) &&
           read_part(contents, file->bytes, segment->p_offset, segment->p_filesz);
}
