/* A simulator's life, its modules, and the host's view of its memory. */
#include "runtime/sim/amd/program.h"
#include "runtime/sim/ptx/program.h"

#include <assert.h>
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
        watch_host_faults(sim);
    }
    return sim;
}

void sim_destroy(Simulator *sim)
{
    end_host_watch(sim);
    stop_watching_host_faults(sim);
    release_sites(&sim->checker);
    while (sim->modules)
        sim_unload(sim, sim->modules);
    space_release(&sim->global);
    free(sim);
}

void sim_set_options(Simulator *sim, SimOptions options)
{
    sim->checker.options = options;
}

void sim_set_place(Simulator *sim, uint32_t place)
{
    enum { PLACES = 16 };
    sim->global.next_address = GLOBAL_START + (GLOBAL_END - GLOBAL_START) / PLACES * (place % PLACES);
}

/* ---- Memory ---- */

bool sim_allocate(Simulator *sim, size_t size, const char *name, const void *host, uint64_t *address, SimReport *report)
{
    if (is_device_address((uintptr_t)host))
        return report_failure(report,
                              "cannot map '%s': %p is a device pointer, and not the host's\n"
                              "  it is on the device already, so name it in 'is_device_ptr' and not in 'map'",
                              name ? name : "", host);
    Allocation *allocation = space_allocate(&sim->global, ALLOCATION_MAPPED, size, name);
    if (!allocation)
        return report_failure(report, "out of memory: cannot allocate %zu bytes", size);
    allocation->host = (uintptr_t)host;
    *address = allocation->address;
    return true;
}

void sim_mark_internal(Simulator *sim, uint64_t address)
{
    Allocation *allocation = space_find(&sim->global, address, 0);
    assert(allocation);
    allocation->is_internal = true;
}

void sim_mark_as_from_call(Simulator *sim, uint64_t address)
{
    space_find(&sim->global, address, 0)->is_from_call = true;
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
    const Simulator *sim;
    uint64_t address, size;
} StrayCopy;

static void explain_stray_copy(const void *context, Buffer *out)
{
    const StrayCopy *copy = context;
    buffer_printf(out, "copy of %" PRIu64 " bytes ", copy->size);
    explain_stray_access(&copy->sim->global, false, copy->address, copy->size, out);
}

static Allocation *find_for_copy(const Simulator *sim, uint64_t address, uint64_t size, SimReport *report)
{
    Allocation *allocation = space_find(&sim->global, address, size);
    if (!allocation)
        report_composed(report, explain_stray_copy, &(StrayCopy){sim, address, size});
    return allocation;
}

static bool copy_to_device(Simulator *sim, Copy copy, SimReport *report)
{
    if (!copy.size)
        return true;
    Allocation *allocation = find_for_copy(sim, copy.to, copy.size, report);
    if (!allocation || !check_copy_for_races(sim, &copy, report))
        return false;
    allocation_write(allocation, copy.to - allocation->address, copy.bytes, copy.fill, copy.size);
    note_copy_to_device(allocation, copy.to - allocation->address, copy.size);
    return true;
}

bool sim_write(Simulator *sim, uint64_t to, const void *from, size_t size, SimReport *report)
{
    return copy_to_device(sim, (Copy){to, (uintptr_t)from, size, .bytes = from}, report);
}

bool sim_fill(Simulator *sim, uint64_t to, uint8_t byte, size_t size, SimReport *report)
{
    return copy_to_device(sim, (Copy){to, .size = size, .fill = byte}, report);
}

bool sim_read(Simulator *sim, void *to, uint64_t from, size_t size, SimReport *report)
{
    if (!size)
        return true;
    Allocation *allocation = find_for_copy(sim, from, size, report);
    if (!allocation)
        return false;
    uint64_t offset = from - allocation->address;
    Copy copy = {(uintptr_t)to, from, size, .bytes = allocation->data + offset};
    if (!check_copy_for_races(sim, &copy, report) || !check_copy_to_host(sim, allocation, offset, size, to, report))
        return false;
    memcpy(to, copy.bytes, size);
    return true;
}

bool sim_copy(Simulator *sim, uint64_t to, uint64_t from, size_t size, SimReport *report)
{
    const Allocation *source = size ? find_for_copy(sim, from, size, report) : NULL;
    if (!source)
        return !size;
    return copy_to_device(sim, (Copy){to, from, size, .bytes = source->data + (from - source->address)}, report);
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
