/* The relocatable ELF64 writer. The file is: header, section contents, relocations, symbols, strings,
 * section headers. One string table serves symbols and sections. */
#include "backend/object/object.h"
#include "base/bits.h"

#include <assert.h>
#include <string.h>

typedef struct ElfWriter {
    const Object *object;
    Arena *arena;
    Buffer *out;
    size_t start;
    Buffer strings, symbols;
    Buffer wide_indices;    /* .symtab_shndx, for section numbers that do not fit a symbol */
    uint32_t *symbol_index; /* 0: not written */
    Array(Elf64_Shdr) headers;
} ElfWriter;

static uint32_t add_string(ElfWriter *writer, const char *prefix, const char *text)
{
    uint32_t offset = (uint32_t)writer->strings.size;
    buffer_puts(&writer->strings, prefix);
    buffer_append(&writer->strings, text, strlen(text) + 1);
    return offset;
}

static uint64_t align_output(ElfWriter *writer, uint64_t alignment)
{
    size_t size = writer->out->size - writer->start;
    buffer_fill(writer->out, 0, align_up(size, alignment) - size);
    return align_up(size, alignment);
}

static void add_section(ElfWriter *writer, Elf64_Shdr header, const Buffer *contents)
{
    header.sh_offset = align_output(writer, min_u64(header.sh_addralign, 64));
    if (contents->size) {
        header.sh_size = contents->size;
        buffer_append(writer->out, contents->at, contents->size);
    }
    array_push(writer->arena, &writer->headers, header);
}

static bool is_label(const ObjectSymbol *symbol)
{
    if (symbol->binding != STB_LOCAL || symbol->type == STT_SECTION || symbol->type == STT_TLS ||
        symbol->type == STT_GNU_IFUNC)
        return false;
    return !symbol->name || strncmp(symbol->name->text, ".L", 2) == 0;
}

/* The linker moves the pieces of a mergeable section apart, so an addend cannot stand in for a label there. */
static bool is_reached_through_section(const ObjectSymbol *symbol)
{
    return is_label(symbol) && symbol->section && !(symbol->section->flags & SHF_MERGE);
}

static void add_symbol(ElfWriter *writer, SymbolId id)
{
    const ObjectSymbol *symbol = &writer->object->symbols.at[id];
    uint32_t section = symbol->section ? symbol->section->index + 1 : 0;
    Elf64_Sym entry = {
        .st_name = symbol->name ? add_string(writer, "", symbol->name->text) : 0,
        .st_info = (uint8_t)ELF64_ST_INFO(symbol->binding, symbol->type),
        .st_other = symbol->visibility,
        .st_shndx = section < SHN_LORESERVE ? (uint16_t)section : SHN_XINDEX,
        .st_value = symbol->offset,
        .st_size = symbol->size,
    };
    if (symbol->is_common)
        entry.st_shndx = SHN_COMMON;
    writer->symbol_index[id] = (uint32_t)(writer->symbols.size / sizeof entry);
    buffer_append(&writer->symbols, &entry, sizeof entry);
    buffer_u32(&writer->wide_indices, section < SHN_LORESERVE ? 0 : section);
}

/* Returns the number of local symbols, which come first. */
static uint32_t add_symbols(ElfWriter *writer)
{
    const Object *object = writer->object;
    bool *is_wanted = arena_zeroed(writer->arena, bool, object->symbols.count);

    for (uint32_t i = 0; i < object->sections.count; i++) {
        const Section *section = object->sections.at[i];
        for (uint32_t j = 0; j < section->relocations.count; j++) {
            SymbolId id = section->relocations.at[j].symbol;
            const ObjectSymbol *symbol = &object->symbols.at[id];
            assert(symbol->section || symbol->binding != STB_LOCAL);
            is_wanted[is_reached_through_section(symbol) ? symbol->section->symbol : id] = true;
        }
    }
    add_symbol(writer, 0);
    if (object->file_name) {
        Elf64_Sym file = {add_string(writer, "", object->file_name), ELF64_ST_INFO(STB_LOCAL, STT_FILE),
                          .st_shndx = SHN_ABS};
        buffer_append(&writer->symbols, &file, sizeof file);
        buffer_u32(&writer->wide_indices, 0);
    }
    for (SymbolId id = 1; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.at[id];
        is_wanted[id] |= symbol->name && !is_label(symbol) && (symbol->section || symbol->is_common);
        if (is_wanted[id] && symbol->binding == STB_LOCAL)
            add_symbol(writer, id);
    }
    uint32_t local_count = (uint32_t)(writer->symbols.size / sizeof(Elf64_Sym));
    for (SymbolId id = 1; id < object->symbols.count; id++) {
        if (is_wanted[id] && object->symbols.at[id].binding != STB_LOCAL)
            add_symbol(writer, id);
    }
    return local_count;
}

static void add_relocations(ElfWriter *writer, const Section *section, uint32_t symbol_table)
{
    Elf64_Shdr header = {
        .sh_name = add_string(writer, ".rela", section->name->text),
        .sh_type = SHT_RELA,
        .sh_flags = SHF_INFO_LINK,
        .sh_offset = align_output(writer, 8),
        .sh_size = section->relocations.count * sizeof(Elf64_Rela),
        .sh_link = symbol_table,
        .sh_info = section->index + 1,
        .sh_addralign = 8,
        .sh_entsize = sizeof(Elf64_Rela),
    };
    array_push(writer->arena, &writer->headers, header);

    uint8_t *out = buffer_extend(writer->out, header.sh_size);
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        Relocation relocation = section->relocations.at[i];
        const ObjectSymbol *symbol = &writer->object->symbols.at[relocation.symbol];
        /* As assemblers do: a local symbol has no entry in the table, and small loaders rely on that. */
        if (writer->object->format.machine == EM_X86_64 && relocation.type == R_X86_64_PLT32 &&
            symbol->binding == STB_LOCAL)
            relocation.type = R_X86_64_PC32;
        if (is_reached_through_section(symbol)) {
            relocation.symbol = symbol->section->symbol;
            relocation.addend += (int64_t)symbol->offset;
        }
        Elf64_Rela entry = {relocation.offset, ELF64_R_INFO(writer->symbol_index[relocation.symbol], relocation.type),
                            relocation.addend};
        memcpy(out + i * sizeof entry, &entry, sizeof entry);
    }
}

static void add_sections(ElfWriter *writer, uint32_t local_count)
{
    const Object *object = writer->object;
    array_push(writer->arena, &writer->headers, (Elf64_Shdr){0});
    for (uint32_t i = 0; i < object->sections.count; i++) {
        const Section *section = object->sections.at[i];
        Elf64_Shdr header = {
            .sh_name = add_string(writer, "", section->name->text),
            .sh_type = section->type,
            .sh_flags = section->flags,
            .sh_size = section_size(section),
            .sh_addralign = section->alignment,
            .sh_entsize = section->entry_size,
        };
        add_section(writer, header, &section->data);
    }

    uint32_t symbol_table = writer->headers.count;
    Elf64_Shdr symbols = {.sh_name = add_string(writer, "", ".symtab"),
                          .sh_type = SHT_SYMTAB,
                          .sh_info = local_count,
                          .sh_addralign = 8,
                          .sh_entsize = sizeof(Elf64_Sym)};
    add_section(writer, symbols, &writer->symbols);
    if (symbol_table > SHN_LORESERVE) {
        Elf64_Shdr indices = {.sh_name = add_string(writer, "", ".symtab_shndx"),
                              .sh_type = SHT_SYMTAB_SHNDX,
                              .sh_link = symbol_table,
                              .sh_addralign = 4,
                              .sh_entsize = 4};
        add_section(writer, indices, &writer->wide_indices);
    }
    for (uint32_t i = 0; i < object->sections.count; i++) {
        if (object->sections.at[i]->relocations.count)
            add_relocations(writer, object->sections.at[i], symbol_table);
    }
    writer->headers.at[symbol_table].sh_link = writer->headers.count;
    Elf64_Shdr strings = {.sh_name = add_string(writer, "", ".strtab"), .sh_type = SHT_STRTAB, .sh_addralign = 1};
    add_section(writer, strings, &writer->strings);
}

Elf64_Ehdr elf_header(const ObjectFormat *format, uint16_t type)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, format->os_abi,
                    format->abi_version},
        .e_type = type,
        .e_machine = format->machine,
        .e_version = EV_CURRENT,
        .e_flags = format->flags,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
    };
}

void write_elf_object(const Object *object, Buffer *out)
{
    Arena scratch = arena_make(object->arena->pool);
    ElfWriter writer = {
        .object = object,
        .arena = &scratch,
        .out = out,
        .start = out->size,
        .strings = buffer_make(&scratch),
        .symbols = buffer_make(&scratch),
        .wide_indices = buffer_make(&scratch),
        .symbol_index = arena_zeroed(&scratch, uint32_t, object->symbols.count),
    };
    Elf64_Ehdr header = elf_header(&object->format, ET_REL);
    for (SymbolId i = 1; i < object->symbols.count; i++) {
        if (object->symbols.at[i].type == STT_GNU_IFUNC)
            header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    }
    for (uint32_t i = 0; i < object->sections.count; i++) {
        if (object->sections.at[i]->flags & SECTION_IS_RETAINED)
            header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    }

    buffer_extend(out, sizeof header);
    buffer_u8(&writer.strings, 0);
    add_sections(&writer, add_symbols(&writer));

    uint32_t count = writer.headers.count;
    if (count < SHN_LORESERVE) {
        header.e_shnum = (uint16_t)count;
        header.e_shstrndx = (uint16_t)(count - 1);
    } else {
        header.e_shstrndx = SHN_XINDEX;
        writer.headers.at[0] = (Elf64_Shdr){.sh_size = count, .sh_link = count - 1};
    }
    header.e_shoff = align_output(&writer, 8);
    buffer_append(out, writer.headers.at, count * sizeof(Elf64_Shdr));
    memcpy(out->at + writer.start, &header, sizeof header);
    arena_release(&scratch);
}
