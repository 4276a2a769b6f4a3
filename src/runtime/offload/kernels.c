/* Compiles a target region for a device at its first launch there, and launches it. */
#include "runtime/offload/launch_shape.h"
#include "runtime/offload/libgomp.h"
#include "runtime/offload/room.h"
#include "runtime/offload/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct LoadedKernel {
    struct LoadedKernel *next;
    const HeddleSite *site;
    HeddleFit fit;       /* that it was compiled for */
    KernelTraits traits; /* with its own copy of the sizes */
    StackUse stack_use;
    bool has_reduction;
    bool has_foreign_code; /* from other pieces */
    DeviceModule *module;
    DeviceKernel *function;
    KernelProperties properties;
    const HeddleSymbol **bindings;
    size_t binding_count;
    DeviceAddress environment;            /* 0 if the kernel has none */
    DeviceEnvironment *written, *pending; /* what is on the device, and what the next launch needs there */
    Resource state;                       /* its environment, and its count of finished teams */
} LoadedKernel;

static size_t environment_size(const LoadedKernel *kernel)
{
    return sizeof(DeviceEnvironment) + kernel->binding_count * sizeof(uint64_t);
}

/* ---- Compiling ---- */

typedef struct Compilation {
    Accelerator *accelerator;
    HeddleFit fit;
    Context *context;
    const HeddlePiece **pieces;
    size_t piece_count;
    CompiledRegion result;
    bool is_compiled;
} Compilation;

static void compile(void *argument)
{
    Compilation *compilation = argument;
    const HeddleSite *site = compilation->accelerator->site;
    const char *processor = device_properties(compilation->accelerator->device)->processor;
    RegionSource source = {.name = site->region, .fit = compilation->fit};
    if (!target_from_gpu_name(processor, &source.target))
        fail_at(site, "Heddle cannot compile for %s", processor);
    add_images(&source, &compilation->context->arena, compilation->pieces, compilation->piece_count);
    compilation->is_compiled = compile_region(compilation->context, &source, &compilation->result);
}

static LoadedKernel *load_kernel(const Compilation *compilation)
{
    Accelerator *accelerator = compilation->accelerator;
    const CompiledRegion *result = &compilation->result;
    LoadedKernel *kernel = resize_memory(NULL, sizeof *kernel);
    *kernel = (LoadedKernel){.site = accelerator->site,
                             .fit = compilation->fit,
                             .traits = result->traits,
                             .stack_use = result->stack_use,
                             .has_foreign_code = result->has_foreign_code,
                             .binding_count = result->bindings.count};
    kernel->traits.sizes.at = duplicate_memory(result->traits.sizes.at, result->traits.sizes.count * sizeof(SizeTerm));
    DeviceError error;
    kernel->module = device_load_module(accelerator->device, result->code, &error);
    if (kernel->module)
        kernel->function =
            device_find_kernel(accelerator->device, kernel->module, kernel->site->region, &kernel->properties, &error);
    if (!kernel->function)
        fail_on_device(accelerator, &error);
    outlast_driver(accelerator);
    if (!kernel->traits.has_environment)
        return kernel;
    if (!device_find_global(accelerator->device, kernel->module, DEVICE_ENVIRONMENT_NAME, &kernel->environment, NULL,
                            &error))
        fail_on_device(accelerator, &error);
    kernel->bindings = resize_memory(NULL, kernel->binding_count * sizeof(HeddleSymbol *));
    for (size_t i = 0; i < kernel->binding_count; i++)
        kernel->bindings[i] =
            find_piece_symbol(kernel->site, compilation->pieces, compilation->piece_count, result->bindings.at[i]);
    kernel->written = memset(resize_memory(NULL, environment_size(kernel)), 0, environment_size(kernel));
    kernel->pending = resize_memory(NULL, environment_size(kernel));
    return kernel;
}

static LoadedKernel *build_kernel(Accelerator *accelerator, HeddleFit fit)
{
    const HeddleSite *site = accelerator->site;
    uint64_t start = start_trace();
    Compilation compilation = {.accelerator = accelerator, .fit = fit, .context = context_create()};
    if (!compilation.context)
        fail_at(site, "out of memory");
    compilation.pieces = list_pieces(site->piece, &compilation.piece_count);
    if (context_guard(compilation.context, compile, &compilation) == ESCAPE_OUT_OF_MEMORY)
        fail_at(site, "out of memory");
    if (!compilation.is_compiled) {
        fflush(stdout);
        fputs(diagnostics_text(compilation.context), stderr);
        fail_at(site, "this target region cannot run on %s", accelerator->entry.name);
    }
    finish_trace(start, (TraceEvent){"compile", accelerator->entry.name, site, site->region,
                                     .bytes = compilation.result.code.size});
    LoadedKernel *kernel = load_kernel(&compilation);
    free(compilation.pieces);
    context_destroy(compilation.context);
    return kernel;
}

/* Whether compiling for `fit` would give this kernel again. */
static bool serves(const LoadedKernel *kernel, const HeddleSite *site, HeddleFit fit)
{
    bool can_use_more = kernel->traits.fit == kernel->fit;
    return kernel->site == site && (can_use_more ? fit == kernel->fit : fit >= kernel->traits.fit);
}

/* A launch with a reduction needs the module's state to itself, so launches that overlap get copies of the kernel. */
static bool is_taken(Accelerator *accelerator, const LoadedKernel *kernel, uint32_t *taken_count)
{
    enum { MOST_COPIES = 4 };
    return kernel->has_reduction && is_resource_busy(accelerator, &kernel->state) && ++*taken_count < MOST_COPIES;
}

/* The one found moves to the front, so that a loop's few kernels stay there. */
static LoadedKernel *find_kernel(Accelerator *accelerator, HeddleFit fit)
{
    LoadedKernel **link = &accelerator->kernels;
    uint32_t taken_count = 0;
    while (*link && (!serves(*link, accelerator->site, fit) || is_taken(accelerator, *link, &taken_count)))
        link = &(*link)->next;
    LoadedKernel *kernel = *link ? *link : build_kernel(accelerator, fit);
    if (*link)
        *link = kernel->next;
    kernel->next = accelerator->kernels;
    return accelerator->kernels = kernel;
}

void forget_kernels(Accelerator *accelerator, const HeddlePiece *piece)
{
    for (LoadedKernel **link = &accelerator->kernels; *link;) {
        LoadedKernel *kernel = *link;
        if (!kernel->traits.calls_by_pointer &&
            !(piece && (kernel->site->piece == piece || kernel->has_foreign_code))) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        if (!accelerator->loss)
            complete_jobs_in_flight(accelerator);
        device_unload_module(accelerator->device, kernel->module);
        free(kernel->traits.sizes.at);
        free(kernel->bindings);
        free(kernel->written);
        free(kernel->pending);
        free(kernel);
    }
}

/* ---- Launching ---- */

/* A linked variable that is not mapped keeps its host address, since the kernel may never touch it. */
static uint64_t bound_address(Accelerator *accelerator, const HeddleSymbol *symbol)
{
    const Mapping *mapping =
        symbol->flags & HEDDLE_SYMBOL_FUNCTION ? NULL : find_mapping(accelerator, symbol->address, symbol->size);
    if (!mapping && !accelerator->shares_host_memory &&
        !(symbol->flags & (HEDDLE_SYMBOL_FUNCTION | HEDDLE_SYMBOL_LINKED | HEDDLE_SYMBOL_RESIDENT)))
        fail_at(accelerator->site,
                "code that this region calls uses '%s', which is neither 'declare target' nor mapped",
                symbol_text(symbol).text);
    return mapping ? device_address(mapping, symbol->address) : (uintptr_t)symbol->address;
}

static void update_environment(Accelerator *accelerator, LoadedKernel *kernel, LaunchShape shape, Room room,
                               DeviceAddress team_results)
{
    DeviceEnvironment *environment = kernel->pending;
    *environment = (DeviceEnvironment){.team_results = team_results,
                                       .stack_bytes = room.allowed_stack,
                                       .device_number = accelerator->number,
                                       .device_count = count_accelerators(),
                                       .thread_limit = (int32_t)shape.thread_limit,
                                       .max_teams = libgomp_max_teams()};
    for (size_t i = 0; i < kernel->binding_count; i++)
        environment->bindings[i] = bound_address(accelerator, kernel->bindings[i]);
    if (memcmp(environment, kernel->written, environment_size(kernel)) == 0)
        return;
    change_resource(accelerator, &kernel->state);
    write_to(accelerator, kernel->environment, environment, environment_size(kernel), NULL);
    kernel->pending = kernel->written;
    kernel->written = environment;
}

/* A launch is shaped on the promise of the whole heap. */
static void order_launch(Accelerator *accelerator, LoadedKernel *kernel)
{
    if (kernel->has_reduction)
        change_resource(accelerator, &kernel->state);
    else
        use_resource(accelerator, &kernel->state);
    if (kernel->traits.uses_heap)
        change_resource(accelerator, &accelerator->heap);
    if (kernel->traits.has_own_locks)
        change_resource(accelerator, &accelerator->kernel_locks);
}

typedef struct LaunchPlan {
    LoadedKernel *kernel;
    Room room;
    LaunchShape shape;
} LaunchPlan;

static LaunchPlan plan_launch(Accelerator *accelerator, const HeddleRequest *request, HeddleFit fit)
{
    LoadedKernel *kernel = find_kernel(accelerator, fit);
    Room room = choose_room(
        accelerator, request,
        &(RoomNeeds){kernel->stack_use, kernel->properties.frame_bytes, kernel->traits.sizes, kernel->bindings});
    LaunchShape shape = choose_launch_shape(request, &kernel->traits, device_properties(accelerator->device),
                                            &kernel->properties, device_heap_size(accelerator->device), room.team);
    return shape.is_too_small ? plan_launch(accelerator, request, HEDDLE_FIT_NARROW)
                              : (LaunchPlan){kernel, room, shape};
}

void launch_region(Accelerator *accelerator, const HeddleRequest *request, const uint64_t *arguments)
{
    const HeddleSite *site = request->site;
    LaunchPlan plan = plan_launch(accelerator, request, best_fit(request));
    LoadedKernel *kernel = plan.kernel;
    LaunchShape shape = plan.shape;
    Room room = plan.room;
    kernel->has_reduction |= request->reduction_bytes != 0;
    DeviceAddress team_results = provide_team_results(accelerator, shape.blocks * request->reduction_bytes);
    if (kernel->environment)
        update_environment(accelerator, kernel, shape, room, team_results);
    order_launch(accelerator, kernel);

    size_t size = site->argument_count * sizeof *arguments;
    DeviceLaunch launch = {.kernel = kernel->function,
                           .grid = {shape.blocks, 1, 1},
                           .block = {shape.block_size, 1, 1},
                           .stack_bytes = room.reserved_stack,
                           .has_independent_lanes = true,
                           .reaches_host_memory = accelerator->shares_host_memory,
                           .arguments = {(const uint8_t *)arguments, size}};
    DeviceAddress array = site->argument_count > MAX_KERNEL_ARGUMENTS ? allocate_on(accelerator, size, NULL, NULL) : 0;
    if (array) {
        write_to(accelerator, array, arguments, size, NULL);
        launch.arguments = (Bytes){(const uint8_t *)&array, sizeof array};
    }
    DeviceError error;
    uint64_t start = start_trace();
    bool has_succeeded = launch_on_queue(accelerator, &launch, start != 0, &error);
    finish_trace(start, (TraceEvent){"launch", accelerator->entry.name, site, site->region, size,
                                     .blocks = shape.blocks, .block_size = shape.block_size});
    if (!has_succeeded)
        fail_on_device(accelerator, &error);
    if (array)
        free_on(accelerator, array);
}
