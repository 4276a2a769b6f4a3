/* Loads a code object as AMD's loader does: through its program headers and dynamic symbols. */
#include "base/cursor.h"
#include "runtime/sim/amd/program.h"

#include <elf.h>

enum {
    OS_ABI_HSA = 64,
    ABI_VERSION_V5 = 3,
    ABI_VERSION_V6 = 4,
    NOTE_METADATA = 32,
    XNACK_MASK = 0x300,
    XNACK_OFF = 0x200
};
enum { RELOCATION_ABSOLUTE_64 = 3, RELOCATION_RELATIVE_64 = 13 };
enum { MAX_ARGUMENT_BYTES = 1 << 16, MAX_PRIVATE_BYTES = 1 << 18 };

typedef struct Loader {
    SimModule *module;
    AmdProgram *program;
    Bytes file;
    Elf64_Ehdr header;
    Bytes symbols, symbol_names, metadata;
} Loader;

static Bytes part_of(const Loader *loader, Bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset)
        module_refuse(loader->module, "the code object is cut short or malformed");
    return (Bytes){size ? whole.at + offset : whole.at, size};
}

#define READ_ENTRY(loader, entry, table, offset, index)                                                      \
    memcpy(&(entry), part_of(loader, table, (offset) + (uint64_t)(index) * sizeof(entry), sizeof(entry)).at, \
           sizeof(entry))

static Bytes image_of(const Loader *loader)
{
    return (Bytes){loader->program->image->data, loader->program->image->size};
}

static void check_header(Loader *loader)
{
    static const uint8_t machines[AMD_PROCESSOR_COUNT] = {
        [GFX90A] = 0x3f, [GFX942] = 0x4c, [GFX1100] = 0x41, [GFX1200] = 0x48};
    SimModule *module = loader->module;
    const Elf64_Ehdr *header = &loader->header;
    if (loader->file.size < SELFMAG || memcmp(loader->file.at, ELFMAG, SELFMAG) != 0)
        module_refuse(module, "this is not an AMD code object");
    READ_ENTRY(loader, loader->header, loader->file, 0, 0);
    if (header->e_machine != EM_AMDGPU || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_OSABI] != OS_ABI_HSA)
        module_refuse(module, "this ELF file is not for amdgcn-amd-amdhsa");
    if (header->e_type != ET_DYN)
        module_refuse(module, "the code object is not linked; compile it without -c");
    if (header->e_ident[EI_ABIVERSION] != ABI_VERSION_V5 && header->e_ident[EI_ABIVERSION] != ABI_VERSION_V6)
        module_refuse(module, "the code object is version %u, but 5 or 6 is needed",
                      header->e_ident[EI_ABIVERSION] + 2);
    if ((header->e_flags & 0xff) != machines[loader->program->processor])
        module_refuse(module, "the code object is for another processor than %s", module->sim->processor->name);
    loader->program->may_replay = loader->program->processor <= GFX942 && (header->e_flags & XNACK_MASK) != XNACK_OFF;
}

static void find_metadata(Loader *loader, Bytes notes)
{
    for (ByteCursor cursor = {.rest = notes}; cursor.rest.size;) {
        uint64_t name_size = cursor_number(&cursor, 4, false), size = cursor_number(&cursor, 4, false);
        uint64_t type = cursor_number(&cursor, 4, false);
        const char *owner = string_in_table(cursor_take(&cursor, align_up(name_size, 4)), 0);
        Bytes contents = cursor_take(&cursor, align_up(size, 4));
        if (type == NOTE_METADATA && strcmp(owner, "AMDGPU") == 0)
            loader->metadata = contents;
    }
}

static void load_segments(Loader *loader)
{
    AmdProgram *program = loader->program;
    Elf64_Phdr segment;
    uint64_t end = 0, writable_start = UINT64_MAX;
    for (uint32_t i = 0; i < loader->header.e_phnum; i++) {
        READ_ENTRY(loader, segment, loader->file, loader->header.e_phoff, i);
        if (segment.p_type == PT_LOAD && (segment.p_vaddr >> 32 || segment.p_memsz >> 32))
            module_refuse(loader->module, "the code object's memory is larger than 4 GiB");
        if (segment.p_type == PT_LOAD)
            end = max_u64(end, segment.p_vaddr + segment.p_memsz);
    }
    program->image = module_allocate(loader->module, end, NULL);
    allocation_start_zeroed(program->image);
    for (uint32_t i = 0; i < loader->header.e_phnum; i++) {
        READ_ENTRY(loader, segment, loader->file, loader->header.e_phoff, i);
        if (segment.p_type == PT_NOTE)
            find_metadata(loader, part_of(loader, loader->file, segment.p_offset, segment.p_filesz));
        if (segment.p_type != PT_LOAD)
            continue;
        Bytes contents = part_of(loader, loader->file, segment.p_offset, min_u64(segment.p_filesz, segment.p_memsz));
        allocation_write(program->image, segment.p_vaddr, contents.at, 0, contents.size);
        if (segment.p_flags & PF_W)
            writable_start = min_u64(writable_start, segment.p_vaddr);
        if (segment.p_flags & PF_X) {
            program->text_start = segment.p_vaddr;
            program->text_end = segment.p_vaddr + contents.size;
        }
    }
    program->image->read_only_bytes = writable_start;
    uint64_t words = (program->text_end - program->text_start) / 4 + 1;
    program->steps = arena_zeroed(&loader->module->arena, AmdStep *, words);
    program->sites = arena_zeroed(&loader->module->arena, const Site *, words);
}

static Bytes section_contents(const Loader *loader, uint32_t index, Elf64_Shdr *section)
{
    READ_ENTRY(loader, *section, loader->file, loader->header.e_shoff, index);
    return section->sh_type == SHT_NOBITS ? (Bytes){0}
                                          : part_of(loader, loader->file, section->sh_offset, section->sh_size);
}

static void relocate(Loader *loader, Bytes relocations)
{
    Allocation *image = loader->program->image;
    for (size_t i = 0; i < relocations.size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        READ_ENTRY(loader, relocation, relocations, 0, i);
        uint64_t type = ELF64_R_TYPE(relocation.r_info), value = image->address + (uint64_t)relocation.r_addend;
        if (type == RELOCATION_ABSOLUTE_64) {
            Elf64_Sym symbol;
            READ_ENTRY(loader, symbol, loader->symbols, 0, ELF64_R_SYM(relocation.r_info));
            if (symbol.st_shndx == SHN_UNDEF)
                module_refuse(loader->module, "the code object uses '%s', which nothing defines",
                              string_in_table(loader->symbol_names, symbol.st_name));
            value += symbol.st_value;
        } else if (type != RELOCATION_RELATIVE_64) {
            module_refuse(loader->module, "the code object has a relocation of the unsupported type %u",
                          (uint32_t)type);
        }
        part_of(loader, image_of(loader), relocation.r_offset, sizeof value);
        allocation_write(image, relocation.r_offset, &value, 0, sizeof value);
    }
}

static void read_sections(Loader *loader)
{
    Elf64_Shdr section;
    Bytes names = section_contents(loader, loader->header.e_shstrndx, &section), lines = {0}, line_strings = {0},
          relocations = {0};
    for (uint32_t i = 0; i < loader->header.e_shnum; i++) {
        Bytes contents = section_contents(loader, i, &section);
        const char *name = string_in_table(names, section.sh_name);
        if (strcmp(name, ".debug_line") == 0) {
            lines = contents;
        } else if (strcmp(name, ".debug_line_str") == 0) {
            line_strings = contents;
        } else if (section.sh_type == SHT_RELA && section.sh_flags & SHF_ALLOC) {
            relocations = contents;
        } else if (section.sh_type == SHT_DYNSYM) {
            loader->symbols = contents;
            loader->symbol_names = section_contents(loader, section.sh_link, &section);
        }
    }
    relocate(loader, relocations);
    amd_read_lines(loader->program, &loader->module->arena, lines, line_strings);
}

static void list_globals(Loader *loader)
{
    SimModule *module = loader->module;
    for (size_t i = 0; i < loader->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        READ_ENTRY(loader, symbol, loader->symbols, 0, i);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = arena_printf(&module->arena, "%s", string_in_table(loader->symbol_names, symbol.st_name));
        array_push(&module->arena, &module->globals,
                   (SimGlobal){name, loader->program->image->address + symbol.st_value, symbol.st_size});
    }
}

/* Returns what is wrong with the kernel, or null. */
static const char *check_kernel(const AmdProgram *program, const AmdKernel *kernel, uint32_t wave_size)
{
    enum { CLAMP_AND_IEEE = 1 << 21 | 1 << 23, WORKGROUP_PROCESSOR_MODE_BIT = 29 };
    const KernelDescriptor *descriptor = &kernel->descriptor;
    uint32_t enabled_scalars = (descriptor->resources_2 >> 1 & 31) + count_ones(descriptor->resources_2 >> 7 & 15);
    if (kernel->shared_bytes != descriptor->shared_bytes || kernel->private_bytes != descriptor->private_bytes ||
        kernel->wave_size != (descriptor->properties & PROPERTY_WAVE32 ? 32 : 64))
        return "its metadata and its descriptor disagree";
    if (kernel->workgroup_processor_mode != (descriptor->resources_1 >> WORKGROUP_PROCESSOR_MODE_BIT & 1))
        return "its metadata and its descriptor disagree on '.workgroup_processor_mode'";
    if (kernel->wave_size != wave_size)
        return "the simulator models only this processor's default wave size";
    if (kernel->entry % 256 || kernel->entry < program->text_start || kernel->entry >= program->text_end)
        return "its entry is not code aligned to 256 bytes";
    if (kernel->argument_bytes > MAX_ARGUMENT_BYTES || kernel->explicit_bytes > kernel->argument_bytes)
        return "its arguments do not fit their segment";
    for (uint32_t i = 0; i < kernel->hidden.count; i++) {
        if (kernel->hidden.at[i].offset + kernel->hidden.at[i].size > kernel->argument_bytes)
            return "its hidden arguments do not fit their segment";
    }
    if (kernel->private_bytes > MAX_PRIVATE_BYTES)
        return "it needs more than 256 KiB of scratch memory in a thread";
    if (descriptor->preloaded_arguments)
        return "the simulator does not model preloaded arguments";
    if (program->processor != GFX90A && descriptor->properties & (1 | 1 << 5))
        return "it asks for scratch registers that this processor sets up itself";
    if (program->processor == GFX1200 && descriptor->resources_1 & CLAMP_AND_IEEE)
        return "it sets the clamp or IEEE mode, which gfx1200 lacks";
    if (program->processor == GFX1100 && enabled_scalars < 16)
        return "gfx1100 needs at least 16 initialized scalar registers";
    return NULL;
}

static void add_kernel(Loader *loader, AmdKernel *kernel)
{
    SimModule *module = loader->module;
    uint64_t address;
    size_t size;
    if (!sim_find_global(module, kernel->symbol, &address, &size, module->report) || address % 64)
        module_refuse(module, "kernel '%s' has no descriptor '%s' aligned to 64 bytes", kernel->name, kernel->symbol);
    uint64_t offset = address - loader->program->image->address;
    READ_ENTRY(loader, kernel->descriptor, image_of(loader), offset, 0);
    kernel->entry = offset + (uint64_t)kernel->descriptor.entry_offset;
    const char *problem = check_kernel(loader->program, kernel, module->sim->processor->warp_size);
    if (problem)
        module_refuse(module, "kernel '%s' cannot be loaded: %s", kernel->name, problem);
    array_push(&module->arena, &module->kernels,
               (SimKernel){kernel->name, module, (uint32_t)kernel->explicit_bytes, (uint32_t)kernel->shared_bytes,
                           (uint32_t)min_u64(kernel->max_threads, SIM_MAX_THREADS), kernel,
                           allotted_registers(&kernel->descriptor), kernel->descriptor.private_bytes});
}

void amd_load_code_object(SimModule *module, Bytes file)
{
    Target target;
    target_from_gpu_name(module->sim->processor->name, &target);
    AmdProgram *program = module->code = arena_new(&module->arena, AmdProgram);
    program->processor = target.processor;
    amd_decoder_init(&program->decoder, target.processor);

    Loader loader = {module, program, .file = file};
    check_header(&loader);
    load_segments(&loader);
    read_sections(&loader);
    list_globals(&loader);
    if (!loader.metadata.size)
        module_refuse(module, "the code object has no metadata note");
    AmdKernels kernels = amd_read_metadata(module, loader.metadata);
    for (uint32_t i = 0; i < kernels.count; i++)
        add_kernel(&loader, &kernels.at[i]);
}
