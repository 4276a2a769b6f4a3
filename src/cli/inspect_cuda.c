#include "cli/inspect_cuda.h"

#include "compile/cuda.h"
#include "compile/embedded.h"

#include <stdio.h>
#include <stdlib.h>

enum { USUAL_BLOCK_THREADS = 256 };

static bool print_resources(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    KernelProperties properties;
    DeviceKernel *kernel = device_find_kernel(device, module, name, &properties, error);
    if (!kernel)
        return false;
    DeviceLaunch launch = {
        kernel, {1, 1, 1}, .block = {min_u32(properties.max_threads_per_block, USUAL_BLOCK_THREADS), 1, 1}};
    Preparation preparation;
    if (!device_prepare_launch(device, &launch, &preparation, error))
        return false;
    if (preparation.form)
        printf("blocks of %u threads run %s", launch.block[0], preparation.form);
    else if (properties.registers)
        printf("%u registers", properties.registers);
    else
        printf("registers left to the driver");
    printf(", %u bytes of shared memory", properties.shared_bytes);
    return true;
}

static void print_kernels(Command *command, Device *device, EmbeddedKernels kernels, const CudaBuild *build)
{
    DeviceError error;
    DeviceModule *module = device_load_module(device, build->code, &error);
    if (!module) {
        command_error(command, "%s", error.message);
        return;
    }
    for (uint32_t i = 0; i < kernels.count; i++) {
        const CudaSymbol *symbol = &build->source.symbols.at[i];
        SourcePosition position = kernels.at[i].position;
        printf("%s:%u: %s: ", position.file ? position.file->text : "?", position.line, symbol->name);
        if (symbol->refusal)
            printf("cannot be compiled for %s from this file", device_properties(device)->name);
        else if (!print_resources(device, module, symbol->loaded_name, &error))
            command_error(command, "%s", error.message);
        printf("\n%s", symbol->refusal ? symbol->refusal : "");
    }
    device_unload_module(device, module);
}

/* As the runtime does, this compiles the unit with those that it is linked to. */
static uint32_t inspect_unit(Command *command, Device *device, Target target, ImageArray images, uint32_t index)
{
    Arena *arena = command_arena(command);
    EmbeddedKernels kernels = list_cuda_kernels(command->context, images.at[index]);
    if (!kernels.count)
        return 0;
    bool *is_linked = arena_zeroed(arena, bool, images.count);
    is_linked[index] = true;
    mark_linked_images(command->context, target, images, is_linked);
    CudaBuild build = {.source.target = target};
    array_push(arena, &build.source.images, images.at[index]);
    for (uint32_t i = 0; i < images.count; i++) {
        if (is_linked[i] && i != index)
            array_push(arena, &build.source.images, images.at[i]);
    }
    for (uint32_t i = 0; i < kernels.count; i++)
        array_push(arena, &build.source.symbols, (CudaSymbol){.name = kernels.at[i].name, .is_kernel = true});
    if (build_cuda(&build)) {
        print_kernels(command, device, kernels, &build);
    } else {
        char *reasons = build.context ? copy_diagnostics(build.context) : NULL;
        command_error(command, "the device code cannot be compiled:\n%s", reasons ? reasons : "out of memory");
        free(reasons);
    }
    for (uint32_t i = 0; i < kernels.count; i++)
        free(build.source.symbols.at[i].refusal);
    context_destroy(build.context);
    return kernels.count;
}

uint32_t inspect_cuda_units(Command *command, const DeviceEntry *entry, ImageArray images)
{
    DeviceError error;
    Device *device = device_open(entry, &error);
    if (!device) {
        command_error(command, "%s", error.message);
        return 0;
    }
    Target target;
    uint32_t count = 0;
    bool has_target = target_of_processor(device_properties(device)->processor, &target);
    for (uint32_t i = 0; has_target && i < images.count; i++)
        count += inspect_unit(command, device, target, images, i);
    device_close(device);
    return count;
}
