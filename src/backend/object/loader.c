/* A loaded image has three parts, which become executable, read-only and writable. Each symbol gets a table entry and a
 * jump through it, so that code reaches the rest of the process however far away that lies. The routines that a link
 * would take from Heddle's support library come from a copy of it, loaded the same way. An ifunc's address is its jump,
 * which goes through a variable that the resolver fills once the code can run. */
#include "backend/object/loader.h"

#include "abi/libgomp.h"
#include "backend/object/elf_reader.h"
#include "base/array.h"
#include "base/bits.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef enum { PART_CODE, PART_CONSTANTS, PART_VARIABLES, PART_COUNT } Part;

enum { PAGE_SIZE = 4096, JUMP_SIZE = 8, MAX_IMAGE_SIZE = INT32_MAX };

typedef void Routine(void);

typedef struct RoutineList {
    Routine **at;
    size_t count;
    unsigned long priority;
} RoutineList;

typedef Array(RoutineList) RoutineLists;

typedef struct Export {
    const char *name;
    void *address;
} Export;

struct LoadedObject {
    Pool pool;
    Arena arena;
    uint8_t *image;
    size_t image_size;
    Array(Export) exports;
    RoutineLists destructors;
    LoadedObject *support;
};

typedef struct Loader {
    LoadedObject *loaded;
    const LoadRequest *request;

    ElfFile file;
    const Elf64_Shdr *sections;
    uint32_t section_count;
    ElfSymbols symbol_table;
    const Elf64_Sym *symbols;
    uint64_t symbol_count;

    uint64_t *section_offsets;  /* in the image */
    uint64_t *variable_offsets; /* by symbol: of a common one, or of what an ifunc resolves to */
    uint64_t part_starts[PART_COUNT + 1], jumps, table;
} Loader;

__attribute__((format(printf, 2, 3))) _Noreturn static void refuse(Loader *loader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(loader->request->message, loader->request->message_size, format, arguments);
    va_end(arguments);
    pool_escape(&loader->loaded->pool, ESCAPE_FATAL_ERROR);
}

static void require_valid(Loader *loader, bool holds)
{
    if (!holds)
        refuse(loader, "this is not a valid relocatable x86-64 object");
}

static const Elf64_Shdr *section_at(Loader *loader, uint64_t index)
{
    require_valid(loader, index < loader->section_count);
    return &loader->sections[index];
}

static void read_headers(Loader *loader)
{
    Arena *arena = &loader->loaded->arena;
    const Elf64_Ehdr *header = &loader->file.header;
    require_valid(loader, elf_open(&loader->file, loader->request->object) == ELF_VALID && header->e_type == ET_REL &&
                              header->e_machine == EM_X86_64 && header->e_shnum);
    Elf64_Shdr *sections = arena_uninitialized(arena, Elf64_Shdr, header->e_shnum);
    for (uint32_t i = 0; i < header->e_shnum; i++) {
        sections[i] = elf_section(&loader->file, i).header;
        if (sections[i].sh_flags & SHF_TLS)
            refuse(loader, "thread-local variables are not supported in code that is loaded from memory");
    }
    loader->sections = sections;
    loader->section_count = header->e_shnum;

    loader->symbol_table = elf_symbols(&loader->file, SHT_SYMTAB);
    loader->symbol_count = loader->symbol_table.count;
    Elf64_Sym *symbols = arena_uninitialized(arena, Elf64_Sym, loader->symbol_count);
    for (uint64_t i = 0; i < loader->symbol_count; i++)
        symbols[i] = elf_symbol(&loader->symbol_table, i);
    loader->symbols = symbols;
}

static Part part_of(const Elf64_Shdr *section)
{
    if (!(section->sh_flags & SHF_ALLOC))
        return PART_COUNT;
    return section->sh_flags & SHF_EXECINSTR ? PART_CODE
           : section->sh_flags & SHF_WRITE   ? PART_VARIABLES
                                             : PART_CONSTANTS;
}

static uint64_t reserve(Loader *loader, uint64_t size, uint64_t align)
{
    size_t *end = &loader->loaded->image_size;
    align = max_u64(align, 1);
    if (!is_power_of_two(align) || align > PAGE_SIZE || size > MAX_IMAGE_SIZE || *end + size > MAX_IMAGE_SIZE)
        refuse(loader, "the object needs more than 2 GiB, or an alignment above %d bytes", PAGE_SIZE);
    uint64_t offset = align_up(*end, align);
    *end = offset + size;
    return offset;
}

static bool is_ifunc(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC && symbol->st_shndx != SHN_UNDEF;
}

static void lay_out(Loader *loader)
{
    Arena *arena = &loader->loaded->arena;
    loader->section_offsets = arena_zeroed(arena, uint64_t, loader->section_count);
    loader->variable_offsets = arena_zeroed(arena, uint64_t, loader->symbol_count);
    for (Part part = 0; part < PART_COUNT; part++) {
        loader->part_starts[part] = reserve(loader, 1, PAGE_SIZE);
        for (uint32_t i = 0; i < loader->section_count; i++) {
            if (part_of(&loader->sections[i]) == part)
                loader->section_offsets[i] = reserve(loader, loader->sections[i].sh_size,
                                                     max_u64(loader->sections[i].sh_addralign, sizeof(void *)));
        }
        if (part == PART_CODE)
            loader->jumps = reserve(loader, loader->symbol_count * JUMP_SIZE, JUMP_SIZE);
        if (part == PART_CONSTANTS)
            loader->table = reserve(loader, loader->symbol_count * sizeof(void *), sizeof(void *));
    }
    for (uint64_t i = 0; i < loader->symbol_count; i++) {
        if (is_ifunc(&loader->symbols[i]))
            loader->variable_offsets[i] = reserve(loader, sizeof(void *), sizeof(void *));
        else if (loader->symbols[i].st_shndx == SHN_COMMON)
            loader->variable_offsets[i] = reserve(loader, loader->symbols[i].st_size, loader->symbols[i].st_value);
    }
    loader->part_starts[PART_COUNT] = reserve(loader, 0, PAGE_SIZE);
}

static void map_image(Loader *loader)
{
    LoadedObject *loaded = loader->loaded;
    void *image = mmap(NULL, loaded->image_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image == MAP_FAILED)
        pool_escape(&loaded->pool, ESCAPE_OUT_OF_MEMORY);
    loaded->image = image;
    for (uint32_t i = 0; i < loader->section_count; i++) {
        Bytes contents = elf_section(&loader->file, i).contents;
        if (part_of(&loader->sections[i]) != PART_COUNT && contents.size)
            memcpy(loaded->image + loader->section_offsets[i], contents.at, contents.size);
    }
}

static void *find_in_support(Loader *loader, const char *name)
{
    LoadedObject *loaded = loader->loaded;
    const LoadRequest *request = loader->request;
    if (!request->support.size || strncmp(name, "__", 2) != 0)
        return NULL;
    if (!loaded->support) {
        LoadRequest nested = {
            .object = request->support, .message = request->message, .message_size = request->message_size};
        Escape escape = load_object(&nested, &loaded->support);
        if (escape != ESCAPE_NONE)
            pool_escape(&loaded->pool, escape);
    }
    return find_loaded_symbol(loaded->support, name);
}

/* A link takes these from libc_nonshared.a, since they pass on the handle of the caller's own library. */
static void *find_handler_routine(Loader *loader, const char *name)
{
    if (strcmp(name, "atexit") != 0 && strcmp(name, "at_quick_exit") != 0 && strcmp(name, "pthread_atfork") != 0)
        return NULL;
    return find_in_support(loader, arena_printf(&loader->loaded->arena, "__heddle_loaded_%s", name));
}

/* The libraries stay open: libgomp's threads outlive the code that started them. */
static void *find_outside(Loader *loader, const char *name)
{
    static const char *const libraries[] = {"libm.so.6", "libgomp.so.1", "libgcc_s.so.1"};
    if (starts_with(name, LINKED_ENTRY_PREFIX))
        name += strlen(LINKED_ENTRY_PREFIX);
    const LoadRequest *request = loader->request;
    void *address = request->find_symbol ? request->find_symbol(request->context, name) : NULL;
    address = address ? address : find_handler_routine(loader, name);
    address = address ? address : dlsym(RTLD_DEFAULT, name);
    address = address ? address : find_in_support(loader, name);
    for (size_t i = 0; !address && i < COUNT_OF(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_NOW | RTLD_NODELETE);
        if (library) {
            address = dlsym(library, name);
            dlclose(library);
        }
    }
    return address;
}

/* __start_SECTION and __stop_SECTION, which a linker would define. */
static void *find_section_bound(Loader *loader, const char *name)
{
    bool is_stop = starts_with(name, "__stop_");
    if (!is_stop && !starts_with(name, "__start_"))
        return NULL;
    const char *wanted = name + strlen(is_stop ? "__stop_" : "__start_");
    uint8_t *bound = NULL;
    for (uint32_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *section = &loader->sections[i];
        if (part_of(section) == PART_COUNT || strcmp(elf_section(&loader->file, i).name, wanted) != 0)
            continue;
        if (bound)
            refuse(loader, "'%s' is not supported, since several sections have that name", name);
        bound = loader->loaded->image + loader->section_offsets[i] + (is_stop ? section->sh_size : 0);
    }
    return bound;
}

static void *symbol_address(Loader *loader, uint64_t index, const char *name)
{
    const Elf64_Sym *symbol = &loader->symbols[index];
    uint8_t *image = loader->loaded->image;
    if (symbol->st_shndx == SHN_COMMON)
        return image + loader->variable_offsets[index];
    if (symbol->st_shndx == SHN_ABS)
        return (void *)(uintptr_t)symbol->st_value;
    if (symbol->st_shndx != SHN_UNDEF) {
        require_valid(loader, symbol->st_value <= section_at(loader, symbol->st_shndx)->sh_size);
        return image + loader->section_offsets[symbol->st_shndx] + symbol->st_value;
    }
    void *address =
        !*name || strcmp(name, "_GLOBAL_OFFSET_TABLE_") == 0 ? image + loader->table : find_section_bound(loader, name);
    address = address ? address : find_outside(loader, name);
    if (!address && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
        refuse(loader, "undefined symbol '%s'", name);
    return address;
}

static void bind_symbols(Loader *loader)
{
    enum { JUMP_OPCODE_SIZE = 2, JUMP_LENGTH = 6 };
    LoadedObject *loaded = loader->loaded;
    for (uint64_t i = 0; i < loader->symbol_count; i++) {
        const Elf64_Sym *symbol = &loader->symbols[i];
        const char *name = elf_symbol_name(&loader->symbol_table, symbol);
        uint8_t *entry = loaded->image + loader->table + i * sizeof(void *),
                *jump = loaded->image + loader->jumps + i * JUMP_SIZE;
        const uint8_t *target = is_ifunc(symbol) ? loaded->image + loader->variable_offsets[i] : entry;
        void *address = is_ifunc(symbol) ? jump : symbol_address(loader, i, name);
        memcpy(entry, &address, sizeof address);
        memcpy(jump, (uint8_t[]){0xff, 0x25}, JUMP_OPCODE_SIZE); /* jmp *target(%rip) */
        memcpy(jump + JUMP_OPCODE_SIZE, &(int32_t){(int32_t)(target - jump - JUMP_LENGTH)}, sizeof(int32_t));
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)
            array_push(&loaded->arena, &loaded->exports, (Export){arena_printf(&loaded->arena, "%s", name), address});
    }
}

static void relocate(Loader *loader, const Elf64_Rela *relocation, uint32_t section)
{
    uint8_t *image = loader->loaded->image;
    uint64_t index = ELF64_R_SYM(relocation->r_info), type = ELF64_R_TYPE(relocation->r_info), value;
    uint64_t size = type == R_X86_64_64 || type == R_X86_64_PC64 ? sizeof(uint64_t) : sizeof(uint32_t),
             limit = loader->sections[section].sh_size;
    require_valid(loader, index < loader->symbol_count && relocation->r_offset <= limit &&
                              size <= limit - relocation->r_offset);
    uint8_t *place = image + loader->section_offsets[section] + relocation->r_offset,
            *entry = image + loader->table + index * sizeof value;
    const char *name = elf_symbol_name(&loader->symbol_table, &loader->symbols[index]);

    memcpy(&value, entry, sizeof value);
    if (type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX)
        value = (uintptr_t)entry;
    else if (type == R_X86_64_PLT32 && loader->symbols[index].st_shndx == SHN_UNDEF)
        value = (uintptr_t)(image + loader->jumps + index * JUMP_SIZE);
    else if (type != R_X86_64_64 && type != R_X86_64_PC64 && type != R_X86_64_PC32 && type != R_X86_64_PLT32)
        refuse(loader, "relocation type %u against '%s' is not supported", (unsigned)type, name);
    value += (uint64_t)relocation->r_addend - (type == R_X86_64_64 ? 0 : (uintptr_t)place);
    if (size == sizeof(uint32_t) && !fits_signed((int64_t)value, 32))
        refuse(loader, "'%s' is out of reach; compile with -fPIC", name);
    memcpy(place, &value, size);
}

static void apply_relocations(Loader *loader)
{
    for (uint32_t i = 0; i < loader->section_count; i++) {
        ElfSection section = elf_section(&loader->file, i);
        if (section.header.sh_type != SHT_RELA || part_of(section_at(loader, section.header.sh_info)) == PART_COUNT)
            continue;
        for (uint64_t k = 0; k < elf_relocation_count(&section); k++) {
            Elf64_Rela relocation = elf_relocation(&section, k);
            relocate(loader, &relocation, section.header.sh_info);
        }
    }
}

static void run_resolvers(Loader *loader)
{
    for (uint64_t i = 0; i < loader->symbol_count; i++) {
        const Elf64_Sym *symbol = &loader->symbols[i];
        if (!is_ifunc(symbol))
            continue;
        const Elf64_Shdr *section = section_at(loader, symbol->st_shndx);
        require_valid(loader, part_of(section) == PART_CODE && symbol->st_value < section->sh_size);
        void *(*resolver)(void) = (void *(*)(void))symbol_address(loader, i, "");
        void *chosen = resolver();
        memcpy(loader->loaded->image + loader->variable_offsets[i], &chosen, sizeof chosen);
    }
}

/* In order of the priorities that end the sections' names; a section without one comes last. */
static RoutineLists routines_of(Loader *loader, uint32_t type)
{
    RoutineLists lists = {0};
    for (uint32_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *section = &loader->sections[i];
        if (section->sh_type != type || part_of(section) == PART_COUNT)
            continue;
        const char *digits = strpbrk(elf_section(&loader->file, i).name, "0123456789");
        RoutineList list = {(void *)(loader->loaded->image + loader->section_offsets[i]),
                            section->sh_size / sizeof(Routine *), digits ? strtoul(digits, NULL, 10) : UINT32_MAX};
        array_push(&loader->loaded->arena, &lists, list);
        uint32_t position = lists.count - 1;
        for (; position && lists.at[position - 1].priority > list.priority; position--)
            lists.at[position] = lists.at[position - 1];
        lists.at[position] = list;
    }
    return lists;
}

static void load_and_start(void *argument)
{
    static const int protections[] = {[PART_CODE] = PROT_READ | PROT_EXEC, [PART_CONSTANTS] = PROT_READ};
    Loader *loader = argument;
    read_headers(loader);
    lay_out(loader);
    map_image(loader);
    bind_symbols(loader);
    apply_relocations(loader);
    for (Part part = 0; part < PART_VARIABLES; part++) {
        if (mprotect(loader->loaded->image + loader->part_starts[part],
                     loader->part_starts[part + 1] - loader->part_starts[part], protections[part]) != 0)
            refuse(loader, "this process may not make memory executable");
    }
    if (loader->request->symbol_file) {
        Bytes code = {loader->loaded->image, loader->part_starts[PART_CODE + 1]};
        *loader->request->symbol_file =
            write_symbol_file(&loader->loaded->arena, &loader->file, code, loader->section_offsets);
    }
    run_resolvers(loader);
    RoutineLists constructors = routines_of(loader, SHT_INIT_ARRAY);
    loader->loaded->destructors = routines_of(loader, SHT_FINI_ARRAY);
    for (uint32_t i = 0; i < constructors.count; i++) {
        for (size_t k = 0; k < constructors.at[i].count; k++)
            constructors.at[i].at[k]();
    }
}

Escape load_object(const LoadRequest *request, LoadedObject **result)
{
    LoadedObject *loaded = calloc(1, sizeof *loaded);
    Escape escape = ESCAPE_OUT_OF_MEMORY;
    if (loaded) {
        loaded->arena = arena_make(&loaded->pool);
        escape = pool_guard(&loaded->pool, load_and_start, &(Loader){.loaded = loaded, .request = request});
    }
    if (escape == ESCAPE_OUT_OF_MEMORY)
        snprintf(request->message, request->message_size, "out of memory");
    if (escape != ESCAPE_NONE)
        unload_object(loaded);
    *result = escape == ESCAPE_NONE ? loaded : NULL;
    return escape;
}

void *find_loaded_symbol(const LoadedObject *loaded, const char *name)
{
    for (uint32_t i = 0; i < loaded->exports.count; i++) {
        if (strcmp(loaded->exports.at[i].name, name) == 0)
            return loaded->exports.at[i].address;
    }
    return NULL;
}

void unload_object(LoadedObject *loaded)
{
    if (!loaded)
        return;
    while (loaded->destructors.count) {
        for (RoutineList list = array_pop(&loaded->destructors); list.count;)
            list.at[--list.count]();
    }
    unload_object(loaded->support);
    if (loaded->image)
        munmap(loaded->image, loaded->image_size);
    pool_release(&loaded->pool);
    free(loaded);
}
