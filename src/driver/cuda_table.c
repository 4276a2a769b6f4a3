/* Finds the kernels' stubs and the variables' shadows in the host's assembly, and adds the CudaUnit that lists them. */
#include "abi/cuda.h"
#include "base/text.h"
#include "driver/cuda_unit.h"
#include "front/cuda/cuda.h"
#include "ir/link.h"

#include <stdlib.h>
#include <string.h>

/* A local name is mangled as _ZZ, the function, E, and then the name with its length. */
#define MARKER_START "_ZZ"
#define MARKER_END "E15" KERNEL_MARKER

/* Programs may use the priorities above 100. */
#define PRIORITY "00090"

static bool has_name(const Map *names, const Name *name)
{
    return map_get(names, name->id).number;
}

static const Name *add_name(Context *context, Map *names, const char *text)
{
    const Name *name = intern(&context->names, text, strcspn(text, ":,\n"));
    map_slot(&context->arena, names, name->id)->number = true;
    return name;
}

static void add_kernel(Context *context, HostSymbols *host, const char *marker, const char *end)
{
    const char *function = marker + strlen(MARKER_START);
    /* One with C's linkage has no parameters in its name. */
    char *name;
    unsigned long length = strtoul(function + (*function == 'L'), &name, 10);
    const char *symbol = length && name + length == end
                             ? arena_printf(&context->arena, "%.*s", (int)length, name)
                             : arena_printf(&context->arena, "_Z%.*s", (int)(end - function), function);
    array_push(&context->arena, &host->kernels, (KernelRequest){.symbol = symbol});
    array_push(&context->arena, &host->markers, marker);
}

static void read_label(Context *context, HostSymbols *host, const char *line)
{
    const char *label = add_name(context, &host->defined, line)->text;
    const char *marker_end = strstr(label, MARKER_END), *value = strstr(label, MANAGED_MARKER);
    if (marker_end && starts_with(label, MARKER_START))
        add_kernel(context, host, label, marker_end);
    if (value && (value = strstr(line, ".quad\t")))
        add_name(context, &host->managed, value + strlen(".quad\t"));
}

HostSymbols read_host_symbols(Context *context, const char *assembly)
{
    static const char common[] = "\t.comm\t";
    HostSymbols host = {0};
    for (const char *line = assembly; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        if (starts_with(line, common))
            add_name(context, &host.defined, line + strlen(common));
        else if (*line != '.' && line[strcspn(line, ": \t\n")] == ':')
            read_label(context, &host, line);
    }
    return host;
}

/* ---- The table ---- */

static void write_string_field(const char *text, Buffer *out)
{
    buffer_printf(out, "\t.quad 1f\n\t.pushsection .rodata\n1:\t.asciz \"%s\"\n\t.popsection\n", text);
}

static void write_kernels(const HostSymbols *host, Module *module, Buffer *out)
{
    buffer_puts(out, ".Lheddle_kernels:\n");
    for (uint32_t i = 0; i < host->kernels.count; i++) {
        const char *symbol = host->kernels.at[i].symbol;
        Global *kernel = module_find_named(module, symbol);
        /* Only this table names it, and other files may have the same instance. */
        if (kernel) {
            kernel->attributes |= ATTR_USED;
            kernel->linkage = LINKAGE_INTERNAL;
        }
        buffer_printf(out, "\t.quad %s, %s\n", symbol, host->markers.at[i]);
        write_string_field(symbol, out);
    }
}

static uint32_t write_variables(const HostSymbols *host, Module *module, Buffer *out)
{
    uint32_t count = 0;
    buffer_puts(out, ".Lheddle_variables:\n");
    for_each_global (module, global) {
        if (global->kind != GLOBAL_VARIABLE || !global->is_defined || global->space == SPACE_SHARED ||
            !has_name(&host->defined, global->name))
            continue;
        global->attributes |= ATTR_USED;
        /* The source may not have said so. */
        if (global_is_local(global))
            buffer_printf(out, "\t.local %s\n", global->name->text);
        buffer_printf(out, "\t.quad %s\n", global->name->text);
        write_string_field(global->name->text, out);
        buffer_printf(out, "\t.quad %llu, %d\n", (unsigned long long)global->size,
                      has_name(&host->managed, global->name) ? CUDA_VARIABLE_MANAGED : 0);
        count++;
    }
    return count;
}

/* The file that defines a device function or variable has its trap or shadow. Naming that takes it from an archive. */
static void write_imports(Module *module, Buffer *out)
{
    for_each_global (module, global) {
        const char *name = global->name->text;
        bool is_programs = global->kind == GLOBAL_VARIABLE ? strncmp(name, "__", 2) != 0 : strncmp(name, "_Z", 2) == 0;
        if (!global->is_defined && is_programs && !strpbrk(name, ". <("))
            buffer_printf(out, "\t.globl %s\n", name);
    }
}

static void write_image(Bytes image, Buffer *out)
{
    enum { LINE = 64 };
    buffer_printf(out, "\t.section " CUDA_IMAGE_SECTION ", \"a\"\n\t.balign 8\n\t.quad %zu\n.Lheddle_image:\n",
                  image.size);
    for (size_t start = 0; start < image.size; start += LINE) {
        buffer_puts(out, "\t.ascii \"");
        for (size_t i = start; i < start + LINE && i < image.size; i++) {
            uint8_t byte = image.at[i];
            buffer_append(
                out, (char[]){'\\', (char)('0' + byte / 64), (char)('0' + byte / 8 % 8), (char)('0' + byte % 8)}, 4);
        }
        buffer_puts(out, "\"\n");
    }
}

static void write_hook(const char *array, const char *entry, Buffer *out)
{
    buffer_printf(out, "\t.text\n1:\tendbr64\n\tleaq .Lheddle_unit(%%rip), %%rdi\n\tjmp %s@PLT\n", entry);
    buffer_printf(out, "\t.section .%s." PRIORITY ", \"aw\", @%s\n\t.balign 8\n\t.quad 1b\n", array, array);
}

bool write_unit_table(const HostSymbols *host, Module *module, uint32_t flags, Buffer *assembly)
{
    buffer_puts(assembly, "\t.section .data.rel.ro, \"aw\"\n\t.balign 8\n");
    write_kernels(host, module, assembly);
    uint32_t variable_count = write_variables(host, module, assembly);
    remove_unused_globals(module);
    write_imports(module, assembly);
    hold_breakpoints(module, assembly);
    Buffer image = buffer_make(assembly->arena);
    if (!compile_module(module, &(CompileOptions){.output = OUTPUT_STORED_IR, .has_line_tables = true}, &image))
        return false;
    buffer_printf(assembly, ".Lheddle_unit:\n\t.long %d, %u\n", CUDA_UNIT_VERSION, flags);
    buffer_printf(assembly, "\t.quad .Lheddle_image, %zu, .Lheddle_kernels, %u, .Lheddle_variables, %u\n", image.size,
                  host->kernels.count, variable_count);
    write_image(buffer_bytes(&image), assembly);
    write_hook("init_array", "__heddle_register_unit", assembly);
    write_hook("fini_array", "__heddle_unregister_unit", assembly);
    return true;
}
