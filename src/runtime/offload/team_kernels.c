/* On the CPU, gives teams that are written like blocks the threads that they ask for.
 *
 * Such a region runs as a kernel of the CPU device, in the program's own memory. Its stored IR decides whether it is
 * one, at its first launch. If no kernel can do what it does, it gets that many threads from libgomp. */
#include "compile/cpu_teams.h"
#include "runtime/device/cpu/core.h"
#include "runtime/device/cpu/machine.h"
#include "runtime/offload/libgomp.h"
#include "runtime/offload/runtime.h"
#include "runtime/offload/team_grids.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIXED_KERNELS = 16 }; /* of one region. One with no constant arguments then serves the rest */

typedef struct FixedArgument {
    uint32_t position;
    uint64_t value;
} FixedArgument;

/* What is known of a region, for the launches with one thread limit and the same fixed arguments. */
typedef struct TeamKernel {
    struct TeamKernel *next;
    const HeddleSite *site;
    uint32_t thread_limit;
    FixedArgument *fixed;
    uint32_t fixed_count;
    bool is_like_blocks, has_foreign_code;
    const char *obstacle_to_fibers;
    atomic_uint users;

    CpuModule *module; /* null if it has no kernel */
    char why_none[160];
    CpuKernel *kernel;
    uint32_t threads, block_size;
    DeviceEnvironment *environment; /* or null */
    pthread_mutex_t reduction_lock; /* a reduction among teams has the module's variables to itself */
} TeamKernel;

/* Taken before the lock of the pieces. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TeamKernel *kernels;

void lock_team_kernels(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_team_kernels(void)
{
    pthread_mutex_unlock(&lock);
}

/* ---- Compiling ---- */

typedef struct Compilation {
    Context *context;
    TeamsSource source;
    const HeddlePiece **pieces;
    size_t piece_count;
    CompiledTeams result;
} Compilation;

static void *find_in_process(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

static void compile(void *argument)
{
    Compilation *c = argument;
    add_images(&c->source.region, &c->context->arena, c->pieces, c->piece_count);
    compile_teams(c->context, &c->source, &c->result);
}

static void give_up(TeamKernel *kernel, const char *reason)
{
    snprintf(kernel->why_none, sizeof kernel->why_none, "on system threads, because %.*s", (int)strcspn(reason, "\n"),
             reason);
    if (kernel->module && !kernel->users)
        unload_cpu_module(kernel->module);
    kernel->module = NULL;
}

/* Gives the reason if a block cannot hold the threads that are asked for, or else null. */
static const char *choose_block(TeamKernel *kernel, const KernelTraits *traits)
{
    uint32_t limit = kernel->thread_limit, asked = traits->region_threads;
    if (limit && (!asked || limit < asked))
        asked = limit;
    kernel->threads = kernel->block_size = asked;
    if (traits->mode == KERNEL_GENERIC)
        kernel->block_size = (uint32_t)align_up(asked, BLOCK_WARP_SIZE) + 1;
    if (traits->mode == KERNEL_SERIAL)
        return "it starts no threads";
    if (!asked)
        return "the sizes of its parallel regions are not known ahead";
    return kernel->block_size > MAX_TEAM_THREADS ? "a block cannot hold its threads" : NULL;
}

static void fill_environment(TeamKernel *kernel, const Compilation *c)
{
    const Bindings *bindings = &c->result.region.bindings;
    kernel->environment->thread_limit = (int32_t)(kernel->thread_limit ? kernel->thread_limit : kernel->threads);
    for (uint32_t i = 0; i < bindings->count; i++)
        kernel->environment->bindings[i] =
            (uintptr_t)find_piece_symbol(kernel->site, c->pieces, c->piece_count, bindings->at[i])->address;
}

/* Gives the reason if it cannot, or else null. */
static const char *load_kernel(TeamKernel *kernel, const Compilation *c, DeviceError *error)
{
    const CompiledRegion *region = &c->result.region;
    const char *reason = c->result.obstacle ? c->result.obstacle : choose_block(kernel, &region->traits);
    if (reason)
        return reason;
    Cpu cpu;
    if (!find_instructions(&cpu, error) || !(kernel->module = load_cpu_module(cpu, region->code, error)) ||
        !(kernel->kernel = find_cpu_kernel(kernel->module, kernel->site->region, error)))
        return error->message;
    if (kernel->kernel->facts.shared_bytes > MOST_SHARED_BYTES)
        return "a block cannot hold its team's variables";
    if (!region->traits.has_environment)
        return NULL;
    DeviceAddress environment;
    if (!find_cpu_variable(kernel->module, DEVICE_ENVIRONMENT_NAME, &environment, &(size_t){0}, error))
        return error->message;
    kernel->environment = (DeviceEnvironment *)environment;
    fill_environment(kernel, c);
    return NULL;
}

static TeamKernel *build_kernel(const HeddleRequest *request, uint32_t thread_limit, bool may_fix_arguments)
{
    const HeddleSite *site = request->site;
    Compilation c = {context_create(), .source = {{.target.arch = ARCH_BLOCKS, .name = site->region},
                                                  may_fix_arguments ? request->arguments : NULL,
                                                  thread_limit,
                                                  find_in_process}};
    c.pieces = list_pieces(site->piece, &c.piece_count);
    if (!c.context || context_guard(c.context, compile, &c) == ESCAPE_OUT_OF_MEMORY)
        fail_at(site, "out of memory");
    if (c.context->diagnostics.error_count && !c.result.obstacle)
        c.result.obstacle = "its device code cannot be compiled";

    const IndexArray *fixed = &c.result.fixed;
    TeamKernel *kernel = resize_memory(NULL, sizeof *kernel);
    *kernel = (TeamKernel){.site = site,
                           .thread_limit = thread_limit,
                           .fixed = resize_memory(NULL, fixed->count * sizeof(FixedArgument)),
                           .fixed_count = fixed->count,
                           .is_like_blocks = c.result.is_like_blocks,
                           .has_foreign_code = c.result.region.has_foreign_code,
                           .obstacle_to_fibers = c.result.obstacle_to_fibers,
                           .reduction_lock = PTHREAD_MUTEX_INITIALIZER};
    for (uint32_t i = 0; i < fixed->count; i++)
        kernel->fixed[i] = (FixedArgument){fixed->at[i], request->arguments[fixed->at[i]]};
    DeviceError error;
    const char *reason = kernel->is_like_blocks ? load_kernel(kernel, &c, &error) : NULL;
    if (reason)
        give_up(kernel, reason);
    free(c.pieces);
    context_destroy(c.context);
    return kernel;
}

/* ---- Finding the kernel for a launch ---- */

static bool serves(const TeamKernel *kernel, const HeddleRequest *request, uint32_t thread_limit)
{
    for (uint32_t i = 0; i < kernel->fixed_count; i++) {
        if (request->arguments[kernel->fixed[i].position] != kernel->fixed[i].value)
            return false;
    }
    return kernel->thread_limit == thread_limit || !kernel->is_like_blocks;
}

/* A new one goes last, so that one with fixed arguments is found before a more general one. */
static TeamKernel *find_kernel(const HeddleRequest *request, uint32_t thread_limit)
{
    TeamKernel **link = &kernels;
    uint32_t fixed_kernels = 0;
    for (; *link; link = &(*link)->next) {
        if ((*link)->site != request->site)
            continue;
        if (serves(*link, request, thread_limit))
            return *link;
        fixed_kernels += (*link)->fixed_count && (*link)->thread_limit == thread_limit;
    }
    return *link = build_kernel(request, thread_limit, fixed_kernels < MOST_FIXED_KERNELS);
}

/* Null if there is none after all. `start` is for the trace. */
static Variant *find_code(TeamKernel *kernel, uint32_t teams, uint64_t start)
{
    LaunchForm form = form_of_launch((uint32_t[]){teams, 1, 1}, (uint32_t[]){kernel->block_size, 1, 1});
    DeviceError error;
    bool is_new;
    Variant *variant = find_variant(kernel->kernel, &form, &is_new, &error);
    if (!variant)
        give_up(kernel, error.message);
    else if (kernel->obstacle_to_fibers && (variant->program.fiber_count > 1 || variant->program.may_yield))
        give_up(kernel, kernel->obstacle_to_fibers);
    else if (is_new)
        finish_trace(start,
                     (TraceEvent){"compile", "cpu", kernel->site, kernel->site->region, .bytes = variant->code_bytes});
    return kernel->module ? variant : NULL;
}

/* One that is running is left in memory: its own code may have called `exit`. */
void forget_team_kernels(const HeddlePiece *piece)
{
    pthread_mutex_lock(&lock);
    for (TeamKernel **link = &kernels; *link;) {
        TeamKernel *kernel = *link;
        if (kernel->site->piece != piece && !kernel->has_foreign_code) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        if (kernel->users)
            continue;
        if (kernel->module)
            unload_cpu_module(kernel->module);
        free(kernel->fixed);
        free(kernel);
    }
    pthread_mutex_unlock(&lock);
}

/* ---- Launching ---- */

static bool may_be_like_blocks(const HeddleRequest *request)
{
    uint32_t flags = request->site->flags;
    return flags & HEDDLE_SITE_HAS_TEAMS && !(flags & (HEDDLE_SITE_DISTRIBUTES_THREADS | HEDDLE_SITE_SELF_CONTAINED)) &&
           (request->thread_limit > 0 || request->threads > 0);
}

/* 0 if there is none. As on a GPU, a huge one is taken to mean no more than a block holds. */
static uint32_t find_thread_limit(const HeddleRequest *request)
{
    int limit = request->thread_limit > 0 ? request->thread_limit : libgomp_teams_thread_limit();
    return min_u32((uint32_t)limit, max_u32(MAX_TEAM_THREADS, (uint32_t)max_i64(request->threads, 0)));
}

static uint32_t count_teams(const HeddleRequest *request)
{
    enum { TEAMS_PER_CORE = 8, MOST_USUAL_TEAMS = 1 << 16, MOST_RESULT_BYTES = 16 << 20 };
    int asked = request->teams > 0 ? request->teams : libgomp_max_teams();
    uint32_t cores = (uint32_t)omp_get_max_threads();
    if (asked || !(request->site->flags & HEDDLE_SITE_IS_LOOP))
        return asked ? (uint32_t)asked : cores;
    uint64_t most = min_u64(MOST_USUAL_TEAMS, MOST_RESULT_BYTES / (request->reduction_bytes + 1) + 1);
    return (uint32_t)min_u64(request->iterations ? request->iterations : (uint64_t)TEAMS_PER_CORE * cores, most);
}

/* A kernel gives each team one core. So a few small teams do better with a core for each thread. */
static bool has_cores_for_threads(uint32_t teams, uint32_t threads)
{
    enum { WORTH_OF_LANES = 8 };
    return threads <= (uint32_t)omp_get_max_threads() && teams <= max_u32(threads / WORTH_OF_LANES, 1);
}

static void run_kernel(const HeddleRequest *request, TeamKernel *kernel, Variant *variant, uint32_t teams)
{
    if (!request->reduction_bytes || !kernel->environment) {
        run_team_grid(request, variant, teams);
        return;
    }
    void *results = resize_memory(NULL, teams * request->reduction_bytes);
    pthread_mutex_lock(&kernel->reduction_lock);
    kernel->environment->team_results = (uintptr_t)results;
    run_team_grid(request, variant, teams);
    pthread_mutex_unlock(&kernel->reduction_lock);
    free(results);
}

static void run_on_system_threads(const HeddleRequest *request, uint32_t thread_limit)
{
    int usual = omp_get_max_threads();
    omp_set_num_threads(thread_limit ? (int)thread_limit : usual);
    request->site->run_on_host(request->arguments);
    omp_set_num_threads(usual);
}

bool run_like_blocks(const HeddleRequest *request)
{
    if (!may_be_like_blocks(request))
        return false;
    uint32_t thread_limit = find_thread_limit(request), teams = count_teams(request);
    uint64_t start = start_trace();
    pthread_mutex_lock(&lock);
    TeamKernel *kernel = find_kernel(request, thread_limit);
    bool is_like_blocks = kernel->is_like_blocks;
    bool wants_kernel = kernel->module && !has_cores_for_threads(teams, kernel->threads);
    Variant *variant = wants_kernel ? find_code(kernel, teams, start) : NULL;
    kernel->users += is_like_blocks;
    pthread_mutex_unlock(&lock);
    if (!is_like_blocks)
        return false;

    const HeddleSite *site = request->site;
    TraceEvent event = {"launch", "cpu", site, site->region, .bytes = site->argument_count * sizeof(uint64_t)};
    start = start_trace();
    if (variant) {
        event.blocks = teams;
        event.block_size = kernel->threads;
        event.form = variant->form;
        run_kernel(request, kernel, variant, teams);
    } else {
        event.form = *kernel->why_none ? kernel->why_none : "on system threads, because each can have a core";
        run_on_system_threads(request, thread_limit);
    }
    finish_trace(start, event);
    kernel->users--;
    return true;
}
