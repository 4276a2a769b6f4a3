/* `heddle inspect`: the kernels that a program or object holds, and what a device makes of them. */
#include "abi/omp.h"
#include "base/text.h"
#include "cli/files.h"
#include "cli/inspect_cuda.h"
#include "cli/subcommands.h"
#include "compile/embedded.h"
#include "runtime/device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: heddle inspect FILE [--device DEVICE]\n"
    "Lists the kernels of a program, shared library or object, each with its line and mode.\n"
    "For a GPU or a simulator, adds each one's registers and shared memory, and a region's code.\n"
    "For cpu, says how a CUDA or HIP kernel would run in blocks of 256 threads.\n";

typedef struct Inspection {
    Command command;
    const char *path, *device_name;
    DeviceList chosen;
    Device *device; /* null for `cpu` */
    Target target;
    bool succeeded;
} Inspection;

static bool open_chosen_device(Inspection *inspection)
{
    DeviceError error;
    if (!device_list_chosen(inspection->device_name, &inspection->chosen, &error) ||
        (inspection->chosen.at[0].kind != DEVICE_CPU &&
         !(inspection->device = device_open(inspection->chosen.at, &error)))) {
        command_error(&inspection->command, "%s", error.message);
        return false;
    }
    /* A region has the same mode on every GPU. */
    const char *processor = inspection->device ? device_properties(inspection->device)->processor : "sm_90";
    if (target_from_gpu_name(processor, &inspection->target))
        return true;
    command_error(&inspection->command, "Heddle cannot compile for %s", processor);
    return false;
}

/* One region, in a context of its own, so that one which no GPU can run does not hide the rest. */
typedef struct Kernel {
    Context *context;
    RegionSource source;
    CompiledRegion compiled, printed;
    bool is_compiled;
} Kernel;

static void compile_kernel(void *data)
{
    Kernel *kernel = data;
    RegionSource loadable = kernel->source;
    loadable.wants_assembly = false;
    kernel->is_compiled =
        compile_region(kernel->context, &loadable, &kernel->compiled) &&
        (!kernel->source.wants_assembly || compile_region(kernel->context, &kernel->source, &kernel->printed));
}

static void print_resources(Inspection *inspection, const Kernel *kernel)
{
    DeviceError error;
    KernelProperties properties;
    DeviceModule *module = device_load_module(inspection->device, kernel->compiled.code, &error);
    if (module && device_find_kernel(inspection->device, module, kernel->source.name, &properties, &error)) {
        if (properties.registers)
            printf(", %u registers", properties.registers);
        else
            printf(", registers left to the driver");
        printf(", %u bytes of shared memory", properties.shared_bytes);
    } else {
        command_error(&inspection->command, "%s", error.message);
    }
    if (module)
        device_unload_module(inspection->device, module);
}

static void inspect_region(Inspection *inspection, const EmbeddedRegion *region)
{
    static const char *const modes[] = {
        [KERNEL_SERIAL] = "serial", [KERNEL_PLAIN] = "plain", [KERNEL_GENERIC] = "generic"};
    Command *command = &inspection->command;
    Kernel kernel = {.context = context_create(), .source = region->source};
    kernel.source.target = inspection->target;
    kernel.source.fit = HEDDLE_FIT_COVERED;
    kernel.source.wants_assembly = inspection->device != NULL;
    if (!kernel.context || pool_guard(&kernel.context->pool, compile_kernel, &kernel) == ESCAPE_OUT_OF_MEMORY)
        report_fatal(&command->context->diagnostics, 0, "out of memory");

    SourcePosition position = region->position;
    printf("%s:%u: %s: ", position.file ? position.file->text : inspection->path, position.line, region->source.name);
    if (kernel.is_compiled) {
        printf("%s mode", modes[kernel.compiled.traits.mode]);
        if (inspection->device)
            print_resources(inspection, &kernel);
        putchar('\n');
        if (inspection->device)
            printf("%.*s\n", (int)kernel.printed.code.size, (const char *)kernel.printed.code.at);
    } else {
        puts("cannot be compiled for a GPU from this file");
        fflush(stdout);
        print_diagnostics(command, kernel.context);
        inspection->succeeded &= !inspection->device;
    }
    context_destroy(kernel.context);
}

static void inspect_file(void *data)
{
    Inspection *inspection = data;
    Command *command = &inspection->command;
    Buffer contents = buffer_make(command_arena(command));
    if (!read_input(command, inspection->path, &contents) || !open_chosen_device(inspection))
        return;
    if (!is_elf_file(buffer_bytes(&contents))) {
        command_error(command, "'%s' is not a whole x86-64 program, shared library or object", inspection->path);
        return;
    }
    RegionArray regions = list_regions(
        command->context, find_embedded_images(command->context, buffer_bytes(&contents), OFFLOAD_SECTION));
    ImageArray units = find_embedded_images(command->context, buffer_bytes(&contents), CUDA_IMAGE_SECTION);
    if (command->context->diagnostics.error_count)
        return;
    inspection->succeeded = true;
    for (uint32_t i = 0; i < regions.count; i++)
        inspect_region(inspection, &regions.at[i]);
    uint32_t kernel_count = units.count ? inspect_cuda_units(command, inspection->chosen.at, units) : 0;
    if (!regions.count && !kernel_count)
        printf("%s: no kernels\n", inspection->path);
    inspection->succeeded &= !command->context->diagnostics.error_count;
}

int run_inspect_command(int count, char **arguments)
{
    Inspection inspection = {.device_name = getenv("HEDDLE_DEVICE")};
    bool is_understood = true;
    for (int i = 0; i < count && is_understood; i++) {
        const char *word = arguments[i];
        if (strcmp(word, "--help") == 0)
            return fputs(usage, stdout) == EOF;
        if (strcmp(word, "--device") == 0 && i + 1 < count)
            inspection.device_name = arguments[++i];
        else if (starts_with(word, "--device="))
            inspection.device_name = word + strlen("--device=");
        else if (word[0] != '-' && !inspection.path)
            inspection.path = word;
        else
            is_understood = false;
    }
    if (!is_understood || !inspection.path) {
        fprintf(stderr, "heddle: error: %s", usage);
        return 1;
    }
    with_command(&inspection.command, inspect_file, &inspection);
    if (inspection.device)
        device_close(inspection.device);
    device_list_release(&inspection.chosen);
    return fflush(stdout) == EOF || !inspection.succeeded;
}
