/* A simulator's life, its modules, and the host's view of its memory. */
#include "runtime/sim/amd/program.h"
#include "runtime/sim/ptx/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const SimProcessor *sim_processor(uint32_t index)
{
    static const SimProcessor processors[] = {
        {"sm_90", "simulated NVIDIA Hopper", .runs_ptx = true, .warp_size = 32, .max_shared_bytes = 227 << 10},
#define PROCESSOR(name, architecture, lanes, shared_kib, ...) \
    {name, "simulated AMD " architecture, .warp_size = lanes, .max_shared_bytes = (shared_kib) << 10},
#include "ir/amd_processors.def"
#undef PROCESSOR
    };
    return index < COUNT_OF(processors) ? &processors[index] : NULL;
}

const SimProcessor *sim_processor_named(const char *name)
{
    uint32_t index = 0;
    while (sim_processor(index) && strcmp(sim_processor(index)->name, name) != 0)
        index++;
    return sim_processor(index);
}

Simulator *sim_create(const SimProcessor *processor)
{
    Simulator *sim = calloc(1, sizeof *sim);
    if (sim) {
        sim->processor = processor;
        sim->engine = processor->runs_ptx ? &ptx_engine : &amd_engine;
    }
    return sim;
}

void sim_destroy(Simulator *sim)
{
    while (sim->modules)
        sim_unload(sim, sim->modules);
    space_release(&sim->global);
    free(sim);
}

/* ---- Memory ---- */

bool sim_allocate(Simulator *sim, size_t size, const char *name, const void *host, uint64_t *address, SimReport *report)
{
    Allocation *allocation = space_allocate(&sim->global, ALLOCATION_MAPPED, size, name);
    if (!allocation)
        return report_failure(report, "out of memory: cannot allocate %zu bytes", size);
    allocation->host = (uintptr_t)host;
    *address = allocation->address;
    return true;
}

bool sim_free(Simulator *sim, uint64_t address, SimReport *report)
{
    Allocation *allocation = space_find(&sim->global, address, 0);
    if (!allocation || allocation->address != address || allocation->kind != ALLOCATION_MAPPED)
        return report_failure(report, "cannot free 0x%" PRIx64 ": no allocation starts there", address);
    space_free(&sim->global, allocation);
    return true;
}

typedef struct StrayCopy {
    Pool pool;
    const Simulator *sim;
    uint64_t address, size;
    SimReport *report;
} StrayCopy;

static void explain_stray_copy(void *context)
{
    StrayCopy *copy = context;
    Arena arena = arena_make(&copy->pool);
    Buffer reason = buffer_make(&arena);
    explain_stray_access(&copy->sim->global, false, copy->address, copy->size, &reason);
    report_failure(copy->report, "copy of %" PRIu64 " bytes %s", copy->size, buffer_string(&reason));
}

static Allocation *find_for_copy(const Simulator *sim, uint64_t address, uint64_t size, SimReport *report)
{
    Allocation *allocation = space_find(&sim->global, address, size);
    if (!allocation) {
        StrayCopy copy = {.sim = sim, .address = address, .size = size, .report = report};
        report_failure(report, "copy outside the device's memory");
        pool_guard(&copy.pool, explain_stray_copy, &copy);
        pool_release(&copy.pool);
    }
    return allocation;
}

static bool write_or_fill(Simulator *sim, uint64_t to, const void *from, uint8_t fill, size_t size, SimReport *report)
{
    Allocation *allocation = size ? find_for_copy(sim, to, size, report) : NULL;
    if (allocation)
        allocation_write(allocation, to - allocation->address, from, fill, size);
    return allocation || !size;
}

bool sim_write(Simulator *sim, uint64_t to, const void *from, size_t size, SimReport *report)
{
    return write_or_fill(sim, to, from, 0, size, report);
}

bool sim_fill(Simulator *sim, uint64_t to, uint8_t byte, size_t size, SimReport *report)
{
    return write_or_fill(sim, to, NULL, byte, size, report);
}

bool sim_read(Simulator *sim, void *to, uint64_t from, size_t size, SimReport *report)
{
    const Allocation *allocation = size ? find_for_copy(sim, from, size, report) : NULL;
    if (allocation)
        memcpy(to, allocation->data + (from - allocation->address), size);
    return allocation || !size;
}

bool sim_copy(Simulator *sim, uint64_t to, uint64_t from, size_t size, SimReport *report)
{
    const Allocation *source = size ? find_for_copy(sim, from, size, report) : NULL;
    return source ? sim_write(sim, to, source->data + (from - source->address), size, report) : !size;
}

/* ---- Modules ---- */

Allocation *module_allocate(SimModule *module, uint64_t size, const char *name)
{
    array_reserve(&module->arena, &module->allocations, 1);
    Allocation *allocation = space_allocate(&module->sim->global, ALLOCATION_VARIABLE, size, name);
    if (!allocation)
        pool_escape(&module->pool, ESCAPE_OUT_OF_MEMORY);
    array_push(&module->arena, &module->allocations, allocation);
    return allocation;
}

typedef struct Loading {
    SimModule *module;
    Bytes image;
} Loading;

static void load_image(void *context)
{
    const Loading *loading = context;
    loading->module->sim->engine->load(loading->module, loading->image);
}

SimModule *sim_load(Simulator *sim, Bytes image, SimReport *report)
{
    report_failure(report, "out of memory while loading a module");
    SimModule *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    module->sim = sim;
    module->arena = arena_make(&module->pool);
    module->report = report;
    module->next = sim->modules;
    sim->modules = module;
    sim->modules_loaded++;
    if (pool_guard(&module->pool, load_image, &(Loading){module, image}) == ESCAPE_NONE)
        return module;
    sim_unload(sim, module);
    return NULL;
}

void sim_unload(Simulator *sim, SimModule *module)
{
    SimModule **link = &sim->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    for (uint32_t i = module->allocations.count; i-- > 0;)
        space_free(&sim->global, module->allocations.at[i]);
    pool_release(&module->pool);
    free(module);
}

SimKernel *sim_find_kernel(SimModule *module, const char *name, SimReport *report)
{
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (strcmp(module->kernels.at[i].name, name) == 0)
            return &module->kernels.at[i];
    }
    report_failure(report, "the module has no kernel named '%s'", name);
    return NULL;
}

bool sim_find_global(SimModule *module, const char *name, uint64_t *address, size_t *size, SimReport *report)
{
    for (uint32_t i = 0; i < module->globals.count; i++) {
        if (strcmp(module->globals.at[i].name, name) == 0) {
            *address = module->globals.at[i].address;
            *size = module->globals.at[i].size;
            return true;
        }
    }
    return report_failure(report, "the module has no variable named '%s'", name);
}
