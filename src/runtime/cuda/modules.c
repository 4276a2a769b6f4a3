/* Compiles a unit for a device at its first use there, and loads it.
 *
 * Units that use each other's functions or variables become one module, so that each variable exists once. If the
 * module does not compile, each kernel is tried alone, and those that the device cannot run are left out. */
#include "runtime/cuda/runtime.h"

#include <stdlib.h>
#include <string.h>

typedef struct Build {
    Gpu *gpu;
    Unit *wanted, *all;
    Context *lists;      /* holds this structure's arrays */
    Array(Unit *) units; /* the one that is wanted comes first */
    CudaBuild cuda;      /* its symbols are each unit's kernels, and then its variables */
} Build;

LoadedUnit *find_loaded_unit(const Unit *unit, const Gpu *gpu)
{
    LoadedUnit *loaded = unit->loaded;
    while (loaded && loaded->gpu != gpu)
        loaded = loaded->next;
    return loaded;
}

static Context *create_context(void)
{
    Context *context = context_create();
    if (!context)
        fail_at(NULL, "out of memory");
    return context;
}

static void guard(Context *context, void (*work)(void *), void *argument)
{
    if (context_guard(context, work, argument) == ESCAPE_OUT_OF_MEMORY)
        fail_at(NULL, "out of memory");
}

/* ---- What goes into the module ---- */

/* The host's copy of a managed variable is the only one. */
static DeviceAddress share_variable(Gpu *gpu, const CudaVariableEntry *variable)
{
    DeviceAddress address;
    DeviceError error;
    if (!device_pin(gpu->device, variable->shadow, variable->size, &address, &error))
        fail_in_construct(gpu->accelerator, NULL, &error);
    return address;
}

static void choose_units(void *argument)
{
    Build *build = argument;
    Arena *arena = &build->lists->arena;
    CudaSource *source = &build->cuda.source;
    array_push(arena, &build->units, build->wanted);
    for (Unit *unit = build->all; unit; unit = unit->next) {
        if (unit != build->wanted && !find_loaded_unit(unit, build->gpu))
            array_push(arena, &build->units, unit);
    }
    ImageArray images = {0};
    for (uint32_t i = 0; i < build->units.count; i++)
        array_push(arena, &images, (Bytes){build->units.at[i]->table->image, build->units.at[i]->table->image_size});
    bool *is_linked = arena_zeroed(arena, bool, images.count);
    is_linked[0] = true;
    mark_linked_images(build->lists, source->target, images, is_linked);

    build->units.count = 0;
    for (uint32_t i = 0; i < images.count; i++) {
        if (!is_linked[i])
            continue;
        uint32_t image = build->units.count++;
        const CudaUnit *table = (build->units.at[image] = build->units.at[i])->table;
        array_push(arena, &source->images, images.at[i]);
        for (uint32_t k = 0; k < table->kernel_count; k++)
            array_push(arena, &source->symbols, (CudaSymbol){image, table->kernels[k].symbol, .is_kernel = true});
        for (const CudaVariableEntry *at = table->variables; at < table->variables + table->variable_count; at++) {
            DeviceAddress address = at->flags & CUDA_VARIABLE_MANAGED ? share_variable(build->gpu, at) : 0;
            array_push(arena, &source->symbols, (CudaSymbol){image, at->symbol, .address = address});
        }
    }
}

static _Noreturn void fail_to_compile(const Build *build, Context *context)
{
    if (!context)
        fail_at(NULL, "out of memory");
    fail_readably("the program's device code cannot be compiled for %s:\n%s", build->gpu->properties->name,
                  diagnostics_text(context));
}

/* ---- Loading ---- */

static void *allocate_zeroed(size_t count, size_t size)
{
    return memset(resize_memory(NULL, count * size), 0, count * size);
}

static void find_symbols(const Build *build, uint32_t first, const CudaUnit *table, LoadedUnit *loaded)
{
    Gpu *gpu = build->gpu;
    DeviceModule *module = loaded->shared->module;
    const CudaSymbol *symbol = &build->cuda.source.symbols.at[first];
    DeviceError error;
    for (uint32_t i = 0; i < table->kernel_count; i++, symbol++) {
        Kernel *kernel = &loaded->kernels[i];
        *kernel = (Kernel){symbol->name, table->flags & CUDA_UNIT_HIP, table->flags & CUDA_UNIT_ASSUMES_WAVES_OF_32,
                           .refusal = symbol->refusal};
        if (!symbol->loaded_name)
            continue;
        kernel->code = device_find_kernel(gpu->device, module, symbol->loaded_name, &kernel->properties, &error);
        if (!kernel->code)
            fail_in_construct(gpu->accelerator, NULL, &error);
        kernel->parameter_count = symbol->parameter_count;
        kernel->parameters = duplicate_memory(symbol->parameters, symbol->parameter_count * sizeof(KernelParameter));
    }
    for (uint32_t i = 0; i < table->variable_count; i++, symbol++) {
        loaded->variables[i] = symbol->address;
        if (!symbol->loaded_name)
            continue;
        size_t size;
        if (!device_find_global(gpu->device, module, symbol->loaded_name, &loaded->variables[i], &size, &error))
            fail_in_construct(gpu->accelerator, NULL, &error);
        if (size < table->variables[i].size)
            fail_readably("the variable '%s' has %zu bytes on the device, but %zu on the host", symbol->name, size,
                          (size_t)table->variables[i].size);
        add_variable_block(gpu, loaded->variables[i], size);
    }
}

static void load_module(const Build *build)
{
    Gpu *gpu = build->gpu;
    DeviceError error;
    SharedModule shared = {device_load_module(gpu->device, build->cuda.code, &error), build->units.count};
    if (!shared.module)
        fail_in_construct(gpu->accelerator, NULL, &error);
    outlast_driver(gpu->accelerator);
    SharedModule *kept = duplicate_memory(&shared, sizeof shared);
    uint32_t first_symbol = 0;
    for (uint32_t i = 0; i < build->units.count; i++) {
        Unit *unit = build->units.at[i];
        const CudaUnit *table = unit->table;
        LoadedUnit loaded = {unit->loaded, gpu, kept, allocate_zeroed(table->kernel_count, sizeof(Kernel)),
                             allocate_zeroed(table->variable_count, sizeof(DeviceAddress))};
        find_symbols(build, first_symbol, table, &loaded);
        first_symbol += (uint32_t)(table->kernel_count + table->variable_count);
        unit->loaded = duplicate_memory(&loaded, sizeof loaded);
    }
}

void load_unit(Gpu *gpu, Unit *unit, Unit *all)
{
    uint64_t start = start_trace();
    Build build = {gpu, unit, all, .lists = create_context()};
    if (!target_of_processor(gpu->properties->processor, &build.cuda.source.target))
        fail_at(NULL, "Heddle cannot compile for %s", gpu->properties->processor);
    guard(build.lists, choose_units, &build);
    if (build.lists->diagnostics.error_count)
        fail_to_compile(&build, build.lists);
    if (!build_cuda(&build.cuda))
        fail_to_compile(&build, build.cuda.context);
    finish_trace(start, (TraceEvent){"compile", gpu->properties->name, NULL,
                                     unit->table->flags & CUDA_UNIT_HIP ? "HIP code" : "CUDA code",
                                     .bytes = build.cuda.code.size});
    load_module(&build);
    context_destroy(build.cuda.context);
    context_destroy(build.lists);
}

void unload_unit(Gpu *gpu, Unit *unit)
{
    LoadedUnit **link = &unit->loaded;
    while (*link && (*link)->gpu != gpu)
        link = &(*link)->next;
    LoadedUnit *loaded = *link;
    if (!loaded)
        return;
    *link = loaded->next;
    const CudaUnit *table = unit->table;
    for (uint32_t i = 0; i < table->kernel_count; i++) {
        forget_kernel_in_graphs(loaded->kernels[i].code);
        free(loaded->kernels[i].refusal);
        free(loaded->kernels[i].parameters);
    }
    for (uint32_t i = 0; i < table->variable_count; i++) {
        DeviceError ignored;
        if (table->variables[i].flags & CUDA_VARIABLE_MANAGED)
            device_unpin(gpu->device, table->variables[i].shadow, &ignored);
        else
            remove_variable_block(loaded->variables[i]);
    }
    if (!--loaded->shared->user_count) {
        device_unload_module(gpu->device, loaded->shared->module);
        free(loaded->shared);
    }
    free(loaded->kernels);
    free(loaded->variables);
    free(loaded);
}
