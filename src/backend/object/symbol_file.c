/* Sections keep their numbers. Those of data lose their contents, which a debugger reads from the process. */
#include "backend/object/symbol_file.h"

#include "base/cursor.h"

typedef struct SymbolWriter {
    const ElfFile *object;
    Elf64_Shdr *headers;
    Buffer out;
    const Elf64_Shdr *unwinding; /* or null */
} SymbolWriter;

static void place_section(SymbolWriter *writer, uint32_t index, Bytes code, uint64_t offset_in_image)
{
    ElfSection section = elf_section(writer->object, index);
    Elf64_Shdr *header = &writer->headers[index];
    *header = section.header;
    Bytes contents = section.contents;
    if (header->sh_type == SHT_RELA || header->sh_type == SHT_GROUP || header->sh_type == SHT_NULL) {
        *header = (Elf64_Shdr){0};
        return;
    }
    if (header->sh_flags & SHF_ALLOC) {
        header->sh_addr = (uintptr_t)code.at + offset_in_image;
        header->sh_offset = SYMBOL_FILE_CODE_OFFSET + offset_in_image;
        if (header->sh_flags & SHF_EXECINSTR)
            return;
        if (strcmp(section.name, ".eh_frame") == 0)
            writer->unwinding = header;
        else
            header->sh_type = SHT_NOBITS;
        contents = (Bytes){code.at + offset_in_image, header->sh_type == SHT_NOBITS ? 0 : contents.size};
    }
    buffer_align(&writer->out, sizeof(uint64_t));
    header->sh_offset = writer->out.size;
    buffer_append(&writer->out, contents.at, contents.size);
}

static uint64_t address_of_symbol(const SymbolWriter *writer, Elf64_Sym symbol)
{
    bool has_section = symbol.st_shndx < writer->object->header.e_shnum;
    return symbol.st_value + (has_section ? writer->headers[symbol.st_shndx].sh_addr : 0);
}

static void place_symbols(SymbolWriter *writer, const ElfSymbols *symbols, const Elf64_Shdr *table)
{
    for (uint64_t i = 0; i < min_u64(symbols->count, table->sh_size / sizeof(Elf64_Sym)); i++) {
        Elf64_Sym symbol = elf_symbol(symbols, i);
        symbol.st_value = address_of_symbol(writer, symbol);
        memcpy(writer->out.at + table->sh_offset + i * sizeof symbol, &symbol, sizeof symbol);
    }
}

/* Debug information has only absolute addresses and offsets. */
static void relocate_debug_section(SymbolWriter *writer, const ElfSymbols *symbols, const ElfSection *relocations)
{
    const Elf64_Shdr *section = &writer->headers[relocations->header.sh_info];
    if (section->sh_flags & SHF_ALLOC || section->sh_type != SHT_PROGBITS)
        return;
    Bytes contents = {writer->out.at + section->sh_offset, section->sh_size};
    for (uint64_t i = 0; i < elf_relocation_count(relocations); i++) {
        Elf64_Rela relocation = elf_relocation(relocations, i);
        uint64_t index = ELF64_R_SYM(relocation.r_info);
        size_t size = ELF64_R_TYPE(relocation.r_info) == R_X86_64_64 ? sizeof(uint64_t) : sizeof(uint32_t);
        if (index >= symbols->count || !bytes_hold(contents, relocation.r_offset, size))
            continue;
        uint64_t value = address_of_symbol(writer, elf_symbol(symbols, index)) + (uint64_t)relocation.r_addend;
        memcpy(writer->out.at + section->sh_offset + relocation.r_offset, &value, size);
    }
}

static Elf64_Phdr segment_at(uint64_t address, uint64_t offset, uint64_t size, uint32_t flags)
{
    return (Elf64_Phdr){PT_LOAD, flags, offset, address, address, size, size, 1};
}

static void write_headers(SymbolWriter *writer, Bytes code)
{
    Elf64_Ehdr header = writer->object->header;
    const Elf64_Shdr *unwinding = writer->unwinding;
    Elf64_Phdr segments[2] = {segment_at((uintptr_t)code.at, SYMBOL_FILE_CODE_OFFSET, code.size, PF_R | PF_X)};
    if (unwinding)
        segments[1] = segment_at(unwinding->sh_addr, unwinding->sh_offset, unwinding->sh_size, PF_R);
    buffer_align(&writer->out, sizeof(uint64_t));
    header.e_type = ET_EXEC;
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = COUNT_OF(segments);
    header.e_shoff = writer->out.size;
    buffer_append(&writer->out, writer->headers, header.e_shnum * sizeof(Elf64_Shdr));
    memcpy(writer->out.at, &header, sizeof header);
    memcpy(writer->out.at + sizeof header, segments, sizeof segments);
}

SymbolFile write_symbol_file(Arena *arena, const ElfFile *object, Bytes code, const uint64_t *section_offsets)
{
    uint32_t count = object->header.e_shnum;
    SymbolWriter writer = {object, arena_zeroed(arena, Elf64_Shdr, count), .out = buffer_make(arena)};
    buffer_fill(&writer.out, 0, SYMBOL_FILE_CODE_OFFSET);
    buffer_append(&writer.out, code.at, code.size);
    for (uint32_t i = 0; i < count; i++)
        place_section(&writer, i, code, section_offsets[i]);
    ElfSymbols symbols = elf_symbols(object, SHT_SYMTAB);
    for (uint32_t i = 0; i < count; i++) {
        ElfSection section = elf_section(object, i);
        if (section.header.sh_type == SHT_SYMTAB)
            place_symbols(&writer, &symbols, &writer.headers[i]);
        else if (section.header.sh_type == SHT_RELA && section.header.sh_info < count)
            relocate_debug_section(&writer, &symbols, &section);
    }
    write_headers(&writer, code);
    return (SymbolFile){buffer_bytes(&writer.out), code};
}
