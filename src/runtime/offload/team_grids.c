#include "runtime/offload/team_grids.h"

#include "abi/omp_device.h"
#include "base/clock.h"
#include "runtime/device/cpu/core.h"
#include "runtime/offload/libgomp.h"
#include "runtime/offload/runtime.h"

#include <string.h>

enum { TIME_FOR_THREAD = 4 * MICROSECOND, MOST_THREADS = 512 };

typedef struct Run {
    const HeddleSite *site;
    Grid grid;
    _Atomic uint64_t time_spent;
} Run;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t core_key;
static bool has_key;

static void release_core(void *core)
{
    destroy_core(core);
}

static void create_key(void)
{
    has_key = pthread_key_create(&core_key, release_core) == 0;
}

static void attend(void *context)
{
    Run *run = context;
    Core *core = has_key ? pthread_getspecific(core_key) : NULL;
    bool is_new = !core;
    if (is_new && !(core = create_core((uint32_t)omp_get_thread_num())))
        fail_at(run->site, "out of memory");
    uint64_t start = read_clock();
    run_blocks(core, &run->grid);
    atomic_fetch_add_explicit(&run->time_spent, read_clock() - start, memory_order_relaxed);
    if (is_new && (!has_key || pthread_setspecific(core_key, core) != 0))
        destroy_core(core);
}

static const char *describe_stop(StopKind kind)
{
    if (kind == STOP_TRAP)
        return "the target region trapped";
    if (kind == STOP_FAULT) /* which is caught only while the CPU is also open as a device */
        return "the target region faulted";
    return kind == STOP_DEADLOCK ? "the threads of a team wait for each other in different places" : "out of memory";
}

void run_team_grid(const HeddleRequest *request, Variant *variant, uint32_t teams)
{
    _Alignas(CACHE_LINE_BYTES) uint64_t arguments[MAX_KERNEL_ARGUMENTS];
    uint32_t count = request->site->argument_count;
    if (count > MAX_KERNEL_ARGUMENTS)
        arguments[0] = (uintptr_t)request->arguments;
    else if (count)
        memcpy(arguments, request->arguments, count * sizeof *arguments);

    Share shares[MOST_THREADS];
    Run run = {request->site, .grid = {.program = &variant->program,
                                       .arguments = arguments,
                                       .size = {teams, 1, 1},
                                       .shared_bytes = variant->kernel->facts.shared_bytes,
                                       .block_count = teams,
                                       .shares = shares}};
    /* libgomp ends the threads that a smaller team leaves out, so it is all of them or one. */
    uint32_t threads = min_u32((uint32_t)omp_get_max_threads(), MOST_THREADS);
    if (teams == 1 || estimate_grid(&run.grid) < 2 * (uint64_t)TIME_FOR_THREAD)
        threads = 1;
    divide_grid(&run.grid, min_u32(threads, teams), threads);
    pthread_once(&key_once, create_key);
    if (threads == 1)
        attend(&run);
    else
        GOMP_parallel(attend, &run, threads, 0);
    if (has_stopped(&run.grid))
        fail_at(request->site, "%s", describe_stop(run.grid.stop.kind));
    atomic_store_explicit(&variant->program.block_time, run.time_spent / teams + 1, memory_order_relaxed);
}
