/* Links one object into a loadable code object: a shared ELF file of three segments, read-only, executable and
 * writable. A section's address is its offset in the file. Only addresses within data are left to the loader. */
#include "backend/amdgpu/backend.h"

#include <string.h>

enum { PAGE_SIZE = 4096, PROGRAM_HEADER_COUNT = 6, DYNAMIC_ENTRY_COUNT = 9 };

/* Sections are laid out in this order. */
typedef enum { RANK_READ_ONLY, RANK_CODE, RANK_DATA, RANK_ZEROS, RANK_UNLOADED, RANK_COUNT } Rank;

typedef struct Placed {
    uint64_t address;
    uint16_t number; /* of its header */
    uint32_t name;
} Placed;

typedef struct Linker {
    Object *object;
    Section *exports, *export_names, *hash, *relocations, *dynamic, *symbols, *names;
    IndexArray exported, listed; /* the symbols of the two tables */
    uint32_t local_count;
    Placed *placed; /* by section */
    Array(Section *) order;
    uint64_t rank_start[RANK_COUNT], rank_end[RANK_COUNT];
} Linker;

static Rank rank_of(const Section *section)
{
    if (!(section->flags & SHF_ALLOC))
        return RANK_UNLOADED;
    if (section->type == SHT_NOBITS)
        return RANK_ZEROS;
    return section->flags & SHF_WRITE ? RANK_DATA : section->flags & SHF_EXECINSTR ? RANK_CODE : RANK_READ_ONLY;
}

static Section *add_table(Object *object, const char *name, uint32_t type, uint64_t flags, uint32_t entry_size)
{
    Section *section = object_section(object, name, type, flags);
    section->entry_size = entry_size;
    section->alignment = entry_size ? min_u32(entry_size, 8) : 1;
    return section;
}

static uint32_t add_name(Section *table, const Name *name)
{
    uint32_t offset = (uint32_t)table->data.size;
    buffer_append(&table->data, name->text, name->length + 1);
    return offset;
}

static void add_symbol(Section *table, Section *names, const ObjectSymbol *symbol)
{
    Elf64_Sym entry = {.st_name = add_name(names, symbol->name),
                       .st_info = (uint8_t)ELF64_ST_INFO(symbol->binding, symbol->type),
                       .st_other = symbol->visibility,
                       .st_size = symbol->size};
    buffer_append(&table->data, &entry, sizeof entry);
}

/* Values and section numbers are filled in after layout. */
static void list_symbols(Linker *linker)
{
    Object *object = linker->object;
    buffer_u8(&linker->names->data, 0);
    buffer_u8(&linker->export_names->data, 0);
    buffer_fill(&linker->symbols->data, 0, sizeof(Elf64_Sym));
    buffer_fill(&linker->exports->data, 0, sizeof(Elf64_Sym));

    for (uint32_t is_global = 0; is_global < 2; is_global++) {
        linker->local_count = linker->listed.count + 1;
        for (SymbolId id = 1; id < object->symbols.count; id++) {
            const ObjectSymbol *symbol = &object->symbols.at[id];
            if (!symbol->name || !symbol->section || (symbol->binding != STB_LOCAL) != is_global)
                continue;
            add_symbol(linker->symbols, linker->names, symbol);
            array_push(object->arena, &linker->listed, id);
            if (is_global && symbol->visibility != STV_HIDDEN) {
                add_symbol(linker->exports, linker->export_names, symbol);
                array_push(object->arena, &linker->exported, id);
            }
        }
    }
}

static uint32_t elf_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void build_hash_table(const Linker *linker)
{
    uint32_t count = linker->exported.count + 1;
    uint32_t *table = arena_zeroed(linker->object->arena, uint32_t, 2 + 2 * count), *buckets = table + 2,
             *chains = buckets + count;

    table[0] = table[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket =
            &buckets[elf_hash(linker->object->symbols.at[linker->exported.at[i - 1]].name->text) % count];
        chains[i] = *bucket;
        *bucket = i;
    }
    buffer_append(&linker->hash->data, table, (2 + 2 * (size_t)count) * sizeof *table);
}

static bool is_left_to_loader(const Linker *linker, const Section *section, const Relocation *relocation)
{
    return relocation->type == R_AMDGPU_ABS64 && section->flags & SHF_ALLOC &&
           linker->object->symbols.at[relocation->symbol].section;
}

static void reserve_tables(Linker *linker)
{
    const Object *object = linker->object;
    linker->placed = arena_zeroed(object->arena, Placed, object->sections.count);
    for (uint32_t i = 0; i < object->sections.count; i++) {
        const Section *section = object->sections.at[i];
        linker->placed[i].name = add_name(linker->names, section->name);
        for (uint32_t j = 0; j < section->relocations.count; j++) {
            if (is_left_to_loader(linker, section, &section->relocations.at[j]))
                buffer_extend(&linker->relocations->data, sizeof(Elf64_Rela));
        }
    }
    buffer_extend(&linker->dynamic->data, DYNAMIC_ENTRY_COUNT * sizeof(Elf64_Dyn));
}

/* Returns where the file's contents end. */
static uint64_t lay_out(Linker *linker)
{
    const Object *object = linker->object;
    uint64_t end = sizeof(Elf64_Ehdr) + PROGRAM_HEADER_COUNT * sizeof(Elf64_Phdr);

    for (Rank rank = 0; rank < RANK_COUNT; rank++) {
        if (rank == RANK_CODE || rank == RANK_DATA)
            linker->rank_start[rank] = end = align_up(end, PAGE_SIZE);
        if (rank == RANK_UNLOADED)
            end = linker->rank_end[RANK_DATA];
        for (uint32_t i = 0; i < object->sections.count; i++) {
            Section *section = object->sections.at[i];
            if (rank_of(section) != rank)
                continue;
            array_push(object->arena, &linker->order, section);
            linker->placed[i].number = (uint16_t)linker->order.count;
            linker->placed[i].address = align_up(end, section->alignment);
            end = linker->placed[i].address + section_size(section);
        }
        linker->rank_end[rank] = end;
    }
    return end;
}

static uint64_t address_of(const Linker *linker, const Section *section)
{
    return section->flags & SHF_ALLOC ? linker->placed[section->index].address : 0;
}

static uint64_t symbol_value(const Linker *linker, SymbolId id)
{
    const ObjectSymbol *symbol = &linker->object->symbols.at[id];
    return symbol->section ? address_of(linker, symbol->section) + symbol->offset : 0;
}

static void complete_symbols(const Linker *linker, Section *table, IndexArray ids)
{
    Elf64_Sym *entries = (Elf64_Sym *)table->data.at + 1;
    for (uint32_t i = 0; i < ids.count; i++) {
        entries[i].st_value = symbol_value(linker, ids.at[i]);
        entries[i].st_shndx = linker->placed[linker->object->symbols.at[ids.at[i]].section->index].number;
    }
}

static void relocate(const Linker *linker)
{
    Elf64_Rela *for_loader = (Elf64_Rela *)linker->relocations->data.at;
    for (uint32_t i = 0; i < linker->order.count; i++) {
        const Section *section = linker->order.at[i];
        for (uint32_t j = 0; j < section->relocations.count; j++) {
            const Relocation *relocation = &section->relocations.at[j];
            uint64_t place = address_of(linker, section) + relocation->offset;
            uint64_t value = symbol_value(linker, relocation->symbol) + (uint64_t)relocation->addend;

            if (is_left_to_loader(linker, section, relocation))
                *for_loader++ = (Elf64_Rela){place, ELF64_R_INFO(0, R_AMDGPU_RELATIVE64), (int64_t)value};
            if (relocation->type != R_AMDGPU_ABS64 && relocation->type != R_AMDGPU_ABS32)
                value -= place;
            if (relocation->type == R_AMDGPU_REL32_HI)
                value >>= 32;
            memcpy(section->data.at + relocation->offset, &value,
                   relocation->type == R_AMDGPU_ABS64 || relocation->type == R_AMDGPU_REL64 ? 8 : 4);
        }
    }
}

static void complete_dynamic_section(const Linker *linker)
{
    Elf64_Dyn entries[DYNAMIC_ENTRY_COUNT] = {
        {DT_SYMTAB, {address_of(linker, linker->exports)}},      {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {address_of(linker, linker->export_names)}}, {DT_STRSZ, {linker->export_names->data.size}},
        {DT_HASH, {address_of(linker, linker->hash)}},           {DT_RELA, {address_of(linker, linker->relocations)}},
        {DT_RELASZ, {linker->relocations->data.size}},           {DT_RELAENT, {sizeof(Elf64_Rela)}},
    };
    memcpy(linker->dynamic->data.at, entries, sizeof entries);
}

static void write_segment(Buffer *out, uint32_t type, uint32_t flags, uint64_t start, uint64_t end, uint64_t memory_end,
                          uint64_t alignment)
{
    Elf64_Phdr header = {type, flags, start, start, start, end - start, memory_end - start, alignment};
    buffer_append(out, &header, sizeof header);
}

static void write_section_segment(const Linker *linker, Buffer *out, uint32_t type, const Section *section)
{
    uint64_t start = address_of(linker, section), end = start + section->data.size;
    write_segment(out, type, section->flags & SHF_WRITE ? PF_R | PF_W : PF_R, start, end, end, section->alignment);
}

static void write_program_headers(const Linker *linker, Buffer *out)
{
    const uint64_t *start = linker->rank_start, *end = linker->rank_end;
    uint64_t headers_end = sizeof(Elf64_Ehdr) + PROGRAM_HEADER_COUNT * sizeof(Elf64_Phdr);

    write_segment(out, PT_PHDR, PF_R, sizeof(Elf64_Ehdr), headers_end, headers_end, 8);
    write_segment(out, PT_LOAD, PF_R, 0, end[RANK_READ_ONLY], end[RANK_READ_ONLY], PAGE_SIZE);
    write_segment(out, PT_LOAD, PF_R | PF_X, start[RANK_CODE], end[RANK_CODE], end[RANK_CODE], PAGE_SIZE);
    write_segment(out, PT_LOAD, PF_R | PF_W, start[RANK_DATA], end[RANK_DATA], end[RANK_ZEROS], PAGE_SIZE);
    write_section_segment(linker, out, PT_DYNAMIC, linker->dynamic);
    write_section_segment(linker, out, PT_NOTE, object_section(linker->object, ".note", SHT_NOTE, SHF_ALLOC));
}

static Elf64_Shdr section_header(const Linker *linker, const Section *section)
{
    const Section *linked = section == linker->symbols                                  ? linker->names
                            : section == linker->exports || section == linker->dynamic  ? linker->export_names
                            : section == linker->hash || section == linker->relocations ? linker->exports
                                                                                        : NULL;
    return (Elf64_Shdr){
        .sh_name = linker->placed[section->index].name,
        .sh_type = section->type,
        .sh_flags = section->flags,
        .sh_addr = address_of(linker, section),
        .sh_offset = section->type == SHT_NOBITS ? linker->rank_end[RANK_DATA] : linker->placed[section->index].address,
        .sh_size = section_size(section),
        .sh_link = linked ? linker->placed[linked->index].number : 0,
        .sh_info = section == linker->symbols ? linker->local_count : section == linker->exports,
        .sh_addralign = section->alignment,
        .sh_entsize = section->entry_size,
    };
}

static void write_file(const Linker *linker, uint64_t contents_end, Buffer *out)
{
    size_t start = out->size;
    Elf64_Ehdr header = elf_header(&linker->object->format, ET_DYN);

    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = PROGRAM_HEADER_COUNT;
    header.e_shoff = align_up(contents_end, 8);
    header.e_shnum = (uint16_t)(linker->order.count + 1);
    header.e_shstrndx = linker->placed[linker->names->index].number;
    buffer_append(out, &header, sizeof header);
    write_program_headers(linker, out);
    for (uint32_t i = 0; i < linker->order.count; i++) {
        const Section *section = linker->order.at[i];
        if (!section->data.size)
            continue;
        buffer_fill(out, 0, start + linker->placed[section->index].address - out->size);
        buffer_append(out, section->data.at, section->data.size);
    }
    buffer_fill(out, 0, start + header.e_shoff + sizeof(Elf64_Shdr) - out->size);
    for (uint32_t i = 0; i < linker->order.count; i++) {
        Elf64_Shdr entry = section_header(linker, linker->order.at[i]);
        buffer_append(out, &entry, sizeof entry);
    }
}

void write_code_object(Object *object, Buffer *out)
{
    Linker linker = {.object = object};
    linker.exports = add_table(object, ".dynsym", SHT_DYNSYM, SHF_ALLOC, sizeof(Elf64_Sym));
    linker.hash = add_table(object, ".hash", SHT_HASH, SHF_ALLOC, 4);
    linker.export_names = add_table(object, ".dynstr", SHT_STRTAB, SHF_ALLOC, 0);
    linker.relocations = add_table(object, ".rela.dyn", SHT_RELA, SHF_ALLOC, sizeof(Elf64_Rela));
    linker.dynamic = add_table(object, ".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, sizeof(Elf64_Dyn));
    linker.symbols = add_table(object, ".symtab", SHT_SYMTAB, 0, sizeof(Elf64_Sym));
    linker.names = add_table(object, ".strtab", SHT_STRTAB, 0, 0);
    if (object->sections.count >= SHN_LORESERVE)
        report_fatal(&object->context->diagnostics, 0, "a code object cannot have %u sections", object->sections.count);

    list_symbols(&linker);
    build_hash_table(&linker);
    reserve_tables(&linker);
    uint64_t contents_end = lay_out(&linker);
    complete_symbols(&linker, linker.symbols, linker.listed);
    complete_symbols(&linker, linker.exports, linker.exported);
    complete_dynamic_section(&linker);
    relocate(&linker);
    write_file(&linker, contents_end, out);
}
