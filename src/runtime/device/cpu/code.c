#include "runtime/device/cpu/code.h"

#include "compile/compile.h"
#include "ir/stored/format.h"
#include "runtime/device/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Compiling and loading ---- */

typedef struct Compilation {
    Context *context;
    CpuModule *module;
    Bytes image;
    const CpuKernel *kernel; /* null for the module's own object */
    LaunchForm form;
    bool succeeded;
    BlockModule parts;
    BlockCode code;
} Compilation;

static void compile_part(void *argument)
{
    Compilation *c = argument;
    BlockSource source = {c->image, c->module->cpu, NULL};
    c->succeeded = c->kernel ? compile_block_kernel(c->context, &source, c->kernel->facts.name, &c->form, &c->code)
                             : compile_block_module(c->context, &source, &c->parts);
}

/* The caller destroys the context. */
static bool compile(Compilation *c, DeviceError *error)
{
    c->context = context_create();
    if (c->context)
        context_guard(c->context, compile_part, c);
    return c->succeeded || device_fail_to_compile(error, c->context, c->kernel ? c->kernel->facts.name : NULL, "cpu");
}

typedef struct Imports {
    const LoadedObject *module; /* or null */
    bool *may_yield;
} Imports;

static void *find_symbol(const void *context, const char *name)
{
    const Imports *imports = context;
    *imports->may_yield |= strcmp(name, "__heddle_block_yield") == 0;
    void *address = find_block_routine(name);
    return address || !imports->module ? address : find_loaded_symbol(imports->module, name);
}

static bool load(LoadedCode *loaded, Bytes object, Imports imports, DeviceError *error)
{
    char reason[256];
    SymbolFile symbols;
    LoadRequest request = {object, bundled_support(), find_symbol, &imports, reason, sizeof reason, &symbols};
    if (load_object(&request, &loaded->object) != ESCAPE_NONE)
        return device_fail_as(error, STATUS_INVALID_CODE, "the code cannot be loaded: %s", reason);
    publish_symbols(&loaded->symbols, symbols);
    return true;
}

static void unload(LoadedCode *loaded)
{
    if (loaded->object)
        withdraw_symbols(&loaded->symbols);
    unload_object(loaded->object);
}

/* ---- Modules ---- */

static void keep_parts(void *argument)
{
    const Compilation *c = argument;
    CpuModule *module = c->module;
    Arena *arena = &module->arena;
    module->image = (Bytes){arena_copy(arena, c->image.at, c->image.size), c->image.size};
    for (uint32_t i = 0; i < c->parts.kernels.count; i++) {
        BlockKernel facts = c->parts.kernels.at[i];
        facts.name = arena_printf(arena, "%s", facts.name);
        array_push(arena, &module->kernels, (CpuKernel){module, .facts = facts});
    }
    for (uint32_t i = 0; i < c->parts.variables.count; i++) {
        BlockVariable variable = c->parts.variables.at[i];
        variable.name = arena_printf(arena, "%s", variable.name);
        array_push(arena, &module->variables, variable);
    }
}

CpuModule *load_cpu_module(Cpu cpu, Bytes image, DeviceError *error)
{
    if (image.size < STORED_MAGIC_SIZE || memcmp(image.at, STORED_MAGIC, STORED_MAGIC_SIZE) != 0) {
        device_fail_as(error, STATUS_INVALID_CODE,
                       "this is not code for the CPU's kernels; compile with --target=x86_64-heddle-blocks");
        return NULL;
    }
    CpuModule *module = malloc(sizeof *module);
    if (!module) {
        device_fail_for_memory(error);
        return NULL;
    }
    *module = (CpuModule){.cpu = cpu, .arena = arena_make(&module->pool), .lock = PTHREAD_MUTEX_INITIALIZER};
    Compilation c = {.module = module, .image = image};
    if (compile(&c, error) &&
        (pool_guard(&module->pool, keep_parts, &c) == ESCAPE_NONE || device_fail_for_memory(error)))
        load(&module->loaded, c.parts.object, (Imports){.may_yield = &module->may_yield}, error);
    context_destroy(c.context);
    if (module->loaded.object)
        return module;
    unload_cpu_module(module);
    return NULL;
}

void unload_cpu_module(CpuModule *module)
{
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        for (Variant *variant = module->kernels.at[i].variants, *next; variant; variant = next) {
            next = variant->next;
            unload(&variant->loaded);
            free(variant);
        }
    }
    unload(&module->loaded);
    pool_release(&module->pool);
    pthread_mutex_destroy(&module->lock);
    free(module);
}

CpuKernel *find_cpu_kernel(CpuModule *module, const char *name, DeviceError *error)
{
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (strcmp(module->kernels.at[i].facts.name, name) == 0)
            return &module->kernels.at[i];
    }
    device_fail_as(error, STATUS_NO_SUCH_NAME, "there is no kernel named '%s'", name);
    return NULL;
}

bool find_cpu_variable(const CpuModule *module, const char *name, DeviceAddress *address, size_t *size,
                       DeviceError *error)
{
    for (uint32_t i = 0; i < module->variables.count; i++) {
        if (strcmp(module->variables.at[i].name, name) != 0)
            continue;
        *address = (uintptr_t)find_loaded_symbol(module->loaded.object, name);
        *size = module->variables.at[i].size;
        if (*address)
            return true;
    }
    return device_fail_as(error, STATUS_NO_SUCH_NAME, "there is no variable named '%s'", name);
}

/* ---- Variants ---- */

static Variant *load_variant(const Compilation *c, DeviceError *error)
{
    const BlockCode *code = &c->code;
    const uint32_t *shape = c->form.shape;
    Variant *variant = malloc(sizeof *variant);
    if (!variant) {
        device_fail_for_memory(error);
        return NULL;
    }
    *variant = (Variant){.kernel = c->kernel,
                         .program = {.shape = {shape[0], shape[1], shape[2]},
                                     .fiber_count = code->runs_in_fibers ? shape[0] * shape[1] * shape[2] : 1,
                                     .likes_long_runs = code->likes_long_runs,
                                     .frame_bytes = code->frame_bytes,
                                     .may_yield = c->module->may_yield},
                         .has_huge_grid = c->form.has_huge_grid,
                         .stack_bytes = code->stack_bytes,
                         .code_bytes = code->object.size};
    if (!load(&variant->loaded, code->object, (Imports){c->module->loaded.object, &variant->program.may_yield},
              error)) {
        free(variant);
        return NULL;
    }
    /* A block might wait for a later one of its run. */
    variant->program.takes_runs = !code->runs_in_fibers && !variant->program.may_yield;
    variant->program.entry = (BlockEntry *)find_loaded_symbol(variant->loaded.object, BLOCK_ENTRY_NAME);
    snprintf(variant->form, sizeof variant->form, "%s", code->description);
    return variant;
}

static bool serves(const Variant *variant, const LaunchForm *form)
{
    return memcmp(variant->program.shape, form->shape, sizeof form->shape) == 0 &&
           variant->has_huge_grid == form->has_huge_grid;
}

static Variant *find_compiled(const CpuKernel *kernel, const LaunchForm *form)
{
    Variant *variant = kernel->variants;
    while (variant && !serves(variant, form))
        variant = variant->next;
    return variant;
}

static Variant *add_variant(CpuKernel *kernel, const LaunchForm *form, DeviceError *error)
{
    Compilation c = {.module = kernel->module, .image = kernel->module->image, .kernel = kernel, .form = *form};
    Variant *variant = compile(&c, error) ? load_variant(&c, error) : NULL;
    context_destroy(c.context);
    if (variant) {
        variant->next = kernel->variants;
        kernel->variants = variant;
    }
    return variant;
}

Variant *find_variant(CpuKernel *kernel, const LaunchForm *form, bool *is_new, DeviceError *error)
{
    Variant *variant = find_compiled(kernel, form);
    *is_new = false;
    if (variant)
        return variant;
    pthread_mutex_lock(&kernel->module->lock);
    variant = find_compiled(kernel, form);
    *is_new = !variant;
    if (!variant)
        variant = add_variant(kernel, form, error);
    pthread_mutex_unlock(&kernel->module->lock);
    return variant;
}
