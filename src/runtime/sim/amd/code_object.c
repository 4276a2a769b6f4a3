/* Loads a code object as AMD's loader does: through its program headers and dynamic symbols. */
#include "backend/object/elf_reader.h"
#include "base/cursor.h"
#include "runtime/sim/amd/program.h"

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
    ElfFile file;
    ElfSymbols symbols;
    Bytes metadata;
} Loader;

static void require_valid(const Loader *loader, bool holds)
{
    if (!holds)
        module_refuse(loader->module, "the code object is cut short or malformed");
}

static Bytes image_of(const Loader *loader)
{
    return (Bytes){loader->program->image->data, loader->program->image->size};
}

static void open_file(Loader *loader, Bytes bytes)
{
    SimModule *module = loader->module;
    const Elf64_Ehdr *header = &loader->file.header;
    ElfVerdict verdict = elf_open(&loader->file, bytes);
    if (verdict == ELF_FOREIGN)
        module_refuse(module, "this is not an AMD code object");
    require_valid(loader, verdict != ELF_NO_HEADER);
    if (header->e_machine != EM_AMDGPU || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_OSABI] != OS_ABI_HSA)
        module_refuse(module, "this ELF file is not for amdgcn-amd-amdhsa");
    if (header->e_type != ET_DYN)
        module_refuse(module, "the code object is not linked; compile it without -c");
    if (header->e_ident[EI_ABIVERSION] != ABI_VERSION_V5 && header->e_ident[EI_ABIVERSION] != ABI_VERSION_V6)
        module_refuse(module, "the code object is version %u, but 5 or 6 is needed",
                      header->e_ident[EI_ABIVERSION] + 2);
    if ((header->e_flags & 0xff) != (loader->program->processor->elf_flags & 0xff))
        module_refuse(module, "the code object is for another processor than %s", module->sim->processor->name);
    require_valid(loader, verdict == ELF_VALID);
    loader->program->may_replay =
        amd_supports(loader->program->processor, AMD_FEATURE_XNACK) && (header->e_flags & XNACK_MASK) != XNACK_OFF;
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
    Bytes contents;
    uint64_t end = 0, writable_start = UINT64_MAX;
    for (uint32_t i = 0; i < loader->file.header.e_phnum; i++) {
        require_valid(loader, elf_segment(&loader->file, i, &segment, &contents));
        if (segment.p_type == PT_LOAD && (segment.p_vaddr >> 32 || segment.p_memsz >> 32))
            module_refuse(loader->module, "the code object's memory is larger than 4 GiB");
        if (segment.p_type == PT_LOAD)
            end = max_u64(end, segment.p_vaddr + segment.p_memsz);
    }
    program->image = module_allocate(loader->module, end, NULL);
    allocation_start_zeroed(program->image);
    for (uint32_t i = 0; i < loader->file.header.e_phnum; i++) {
        require_valid(loader, elf_segment(&loader->file, i, &segment, &contents));
        if (segment.p_type == PT_NOTE)
            find_metadata(loader, contents);
        if (segment.p_type != PT_LOAD)
            continue;
        contents.size = min_u64(contents.size, segment.p_memsz);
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

static void relocate(Loader *loader, const ElfSection *relocations)
{
    Allocation *image = loader->program->image;
    for (size_t i = 0; i < elf_relocation_count(relocations); i++) {
        Elf64_Rela relocation = elf_relocation(relocations, i);
        uint64_t type = ELF64_R_TYPE(relocation.r_info), value = image->address + (uint64_t)relocation.r_addend;
        if (type == RELOCATION_ABSOLUTE_64) {
            require_valid(loader, ELF64_R_SYM(relocation.r_info) < loader->symbols.count);
            Elf64_Sym symbol = elf_symbol(&loader->symbols, ELF64_R_SYM(relocation.r_info));
            if (symbol.st_shndx == SHN_UNDEF)
                module_refuse(loader->module, "the code object uses '%s', which nothing defines",
                              elf_symbol_name(&loader->symbols, &symbol));
            value += symbol.st_value;
        } else if (type != RELOCATION_RELATIVE_64) {
            module_refuse(loader->module, "the code object has a relocation of the unsupported type %u",
                          (uint32_t)type);
        }
        require_valid(loader, bytes_hold(image_of(loader), relocation.r_offset, sizeof value));
        allocation_write(image, relocation.r_offset, &value, 0, sizeof value);
    }
}

static void read_sections(Loader *loader)
{
    const ElfFile *file = &loader->file;
    loader->symbols = elf_symbols(file, SHT_DYNSYM);
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        ElfSection section = elf_section(file, i);
        if (section.header.sh_type == SHT_RELA && section.header.sh_flags & SHF_ALLOC)
            relocate(loader, &section);
    }
    amd_read_lines(loader->program, &loader->module->arena, elf_named_contents(file, ".debug_line"),
                   elf_named_contents(file, ".debug_line_str"));
}

static void list_globals(Loader *loader)
{
    SimModule *module = loader->module;
    for (size_t i = 0; i < loader->symbols.count; i++) {
        Elf64_Sym symbol = elf_symbol(&loader->symbols, i);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = arena_printf(&module->arena, "%s", elf_symbol_name(&loader->symbols, &symbol));
        array_push(&module->arena, &module->globals,
                   (SimGlobal){name, loader->program->image->address + symbol.st_value, symbol.st_size});
    }
}

/* Returns what is wrong with the kernel, or null. */
static const char *check_kernel(const AmdProgram *program, const AmdKernel *kernel)
{
    enum { CLAMP_AND_IEEE = 1 << 21 | 1 << 23, WORKGROUP_PROCESSOR_MODE_BIT = 29 };
    const KernelDescriptor *descriptor = &kernel->descriptor;
    uint32_t enabled_scalars = (descriptor->resources_2 >> 1 & 31) + count_ones(descriptor->resources_2 >> 7 & 15);
    if (kernel->shared_bytes != descriptor->shared_bytes || kernel->private_bytes != descriptor->private_bytes ||
        kernel->wave_size != (descriptor->properties & PROPERTY_WAVE32 ? 32 : 64))
        return "its metadata and its descriptor disagree";
    if (kernel->workgroup_processor_mode != (descriptor->resources_1 >> WORKGROUP_PROCESSOR_MODE_BIT & 1))
        return "its metadata and its descriptor disagree on '.workgroup_processor_mode'";
    if (kernel->wave_size != program->processor->wave_size)
        return "its wave size is not the processor's, or not that of the first kernel";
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
    if (amd_supports(program->processor, AMD_FEATURE_READY_SCRATCH) && descriptor->properties & (1 | 1 << 5))
        return "it asks for scratch registers that this processor sets up itself";
    if (!amd_supports(program->processor, AMD_FEATURE_IEEE_MODE) && descriptor->resources_1 & CLAMP_AND_IEEE)
        return "it sets the clamp or IEEE mode, which RDNA 4 lacks";
    if (amd_suffers(program->processor, AMD_ERRATUM_FEW_INITIAL_SGPRS) && kernel->wave_size == 32 &&
        enabled_scalars < 16)
        return "this processor needs at least 16 initialized scalar registers";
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
    ByteCursor cursor = cursor_at(image_of(loader), offset);
    cursor_copy(&cursor, &kernel->descriptor, sizeof kernel->descriptor);
    require_valid(loader, !cursor.overran);
    kernel->entry = offset + (uint64_t)kernel->descriptor.entry_offset;
    const char *problem = check_kernel(loader->program, kernel);
    if (problem)
        module_refuse(module, "kernel '%s' cannot be loaded: %s", kernel->name, problem);
    array_push(&module->arena, &module->kernels,
               (SimKernel){.name = kernel->name,
                           .module = module,
                           .argument_bytes = (uint32_t)kernel->explicit_bytes,
                           .shared_bytes = (uint32_t)kernel->shared_bytes,
                           .max_threads = (uint32_t)min_u64(kernel->max_threads, SIM_MAX_THREADS),
                           .code = kernel,
                           .registers = allotted_registers(loader->program->processor, &kernel->descriptor),
                           .frame_bytes = kernel->descriptor.private_bytes,
                           .warp_size = (uint32_t)kernel->wave_size});
}

void amd_load_code_object(SimModule *module, Bytes file)
{
    Target target;
    target_from_gpu_name(module->sim->processor->name, &target);
    AmdProgram *program = module->code = arena_new(&module->arena, AmdProgram);
    program->processor = target.processor;

    Loader loader = {.module = module, .program = program};
    open_file(&loader, file);
    load_segments(&loader);
    read_sections(&loader);
    list_globals(&loader);
    if (!loader.metadata.size)
        module_refuse(module, "the code object has no metadata note");
    AmdKernels kernels = amd_read_metadata(module, loader.metadata);
    /* Kernels may share functions, and each instruction is decoded once, so a module has one wave size. */
    if (kernels.count && kernels.at[0].wave_size == 64)
        program->processor = amd_in_wave64(program->processor);
    amd_decoder_init(&program->decoder, program->processor);
    for (uint32_t i = 0; i < kernels.count; i++)
        add_kernel(&loader, &kernels.at[i]);
}
