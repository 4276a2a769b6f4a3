/* Runs a launch: one block after another, and within a block each warp in turn.
 *
 * A block is in a deadlock when no warp can run, or when memory stands still and the state of all
 * warps repeats. Repeats are found by hashing the state now and then, with Brent's method. */
#include "runtime/sim/machine.h"

#include <fenv.h>
#include <string.h>

enum { ROUNDS_BETWEEN_HASHES = 32 };

void thread_coordinates(const Machine *machine, uint32_t thread, uint32_t coordinates[3])
{
    const uint32_t *extent = machine->launch->block;
    /* Most blocks are flat, and division is slow. */
    uint32_t row = thread < extent[0] ? 0 : thread / extent[0], plane = row < extent[1] ? 0 : row / extent[1];
    coordinates[0] = thread - row * extent[0];
    coordinates[1] = row - plane * extent[1];
    coordinates[2] = plane;
}

static Allocation *require_memory(Machine *machine, Allocation *allocation)
{
    if (!allocation)
        pool_escape(&machine->pool, ESCAPE_OUT_OF_MEMORY);
    return allocation;
}

Allocation *machine_allocate_arguments(Machine *machine, uint32_t size)
{
    Allocation *arguments =
        require_memory(machine, space_allocate(&machine->sim->global, ALLOCATION_ARGUMENTS, size, NULL));
    allocation_write(arguments, 0, NULL, 0, size);
    allocation_write(arguments, 0, machine->launch->arguments.at, 0, machine->launch->kernel->argument_bytes);
    arguments->read_only_bytes = size;
    return machine->arguments = arguments;
}

void machine_allocate_shared(Machine *machine, uint32_t address, uint32_t size, const char *name)
{
    require_memory(machine, space_allocate_at(&machine->shared, address, ALLOCATION_SHARED, size, name));
}

void thread_resize_stack(Machine *machine, Thread *thread, uint32_t size)
{
    if (size > thread->stack_capacity) {
        thread->stack_capacity = max_u32(size, 2 * thread->stack_capacity);
        uint8_t *stack = arena_allocate(&machine->arena, 2 * (size_t)thread->stack_capacity);
        if (thread->stack_size) {
            memcpy(stack, thread->stack, thread->stack_size);
            memcpy(stack + thread->stack_capacity, thread->stack_written, thread->stack_size);
        }
        thread->stack = stack;
        thread->stack_written = stack + thread->stack_capacity;
    }
    if (size > thread->stack_size) {
        memset(thread->stack + thread->stack_size, GARBAGE_BYTE, size - thread->stack_size);
        memset(thread->stack_written + thread->stack_size, 0, size - thread->stack_size);
    }
    thread->stack_size = size;
}

static void begin_turn(Machine *machine, uint64_t index)
{
    const uint32_t *grid = machine->launch->grid;
    machine->block[0] = (uint32_t)(index % grid[0]);
    machine->block[1] = (uint32_t)(index / grid[0] % grid[1]);
    machine->block[2] = (uint32_t)(index / grid[0] / grid[1]);
    machine->block_start_time = ++machine->time;
    if (machine->checks_races)
        array_push(&machine->arena, &machine->blocks, (BlockTimes){.start = machine->time, .block = index});
}

static void start_block(Machine *machine)
{
    machine->barrier_time = machine->time;
    machine->imported = 0;
    map_clear(&machine->stray_shuffles);
    memset(machine->barriers, 0, sizeof machine->barriers);
    for (size_t i = 0; i < machine->shared.count; i++)
        allocation_forget_contents(machine->shared.sorted[i]);
    for (uint32_t i = 0; i < machine->thread_count; i++) {
        machine->threads[i].stack_size = 0;
        machine->threads[i].horizon = 0;
    }
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        uint32_t first = i * machine->warp_size;
        LaneMask present = low_bits_mask(min_u32(machine->warp_size, machine->thread_count - first));
        machine->warp = &machine->warps[i];
        *machine->warp = (Warp){.first_thread = first, .present = present, .live = present};
        machine->sim->engine->start_warp(machine, machine->warp);
    }
    machine->counters.warps += machine->warp_count;
}

static uint64_t hash_block(Machine *machine)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        if (machine->warps[i].live)
            hash = hash_mix(hash, machine->sim->engine->hash_warp(machine, &machine->warps[i]));
    }
    for (const Thread *thread = machine->threads; thread < machine->threads + machine->thread_count; thread++) {
        for (uint32_t at = 0; at < thread->stack_size; at += 8) {
            uint64_t word = 0;
            memcpy(&word, thread->stack + at, min_u32(8, thread->stack_size - at));
            hash = hash_mix(hash, word);
        }
    }
    return hash;
}

typedef struct RepeatSearch {
    uint64_t quiet_rounds, remembered_hash;
} RepeatSearch;

static bool state_repeats(Machine *machine, RepeatSearch *search)
{
    if (machine->memory_changed) {
        machine->memory_changed = false;
        search->quiet_rounds = 0;
    }
    if (++search->quiet_rounds % ROUNDS_BETWEEN_HASHES)
        return false;
    uint64_t sample = search->quiet_rounds / ROUNDS_BETWEEN_HASHES, hash = hash_block(machine);
    if (sample > 1 && hash == search->remembered_hash)
        return true;
    if (is_power_of_two(sample))
        search->remembered_hash = hash;
    return false;
}

/* Gives each warp a turn. Returns the last that ran, or null if the block has ended. */
static Warp *run_round(Machine *machine)
{
    Warp *last_to_run = NULL;
    bool any_live = false;
    for (Warp *warp = machine->warps; warp < machine->warps + machine->warp_count; warp++) {
        if (!warp->live)
            continue;
        machine->warp = warp;
        if (!warp->held && machine->sim->engine->run_warp(machine))
            last_to_run = warp;
        if (!warp->live && machine->launch->forgives_exits)
            machine_retire_warp(machine);
        any_live |= warp->live != 0;
    }
    if (!any_live)
        return NULL;
    if (!last_to_run)
        machine_fault_stalled(machine);
    return machine->warp = last_to_run;
}

static _Noreturn void fault_endless_loop(Machine *machine)
{
    machine_fault(machine, machine->warp->looping_lanes,
                  "deadlock: this loop never ends, as no running thread changes what it waits for\n"
                  "  a lock is never released, or not all threads reach a barrier, or a block waits for "
                  "another that need not have started");
}

static void prepare_block(Machine *machine)
{
    machine->threads = arena_zeroed(&machine->arena, Thread, machine->warp_count * machine->warp_size);
    machine->sim->engine->start_launch(machine);
}

static uint64_t count_blocks(const Machine *machine)
{
    const uint32_t *grid = machine->launch->grid;
    return (uint64_t)grid[0] * grid[1] * grid[2];
}

static void run_grid(void *context)
{
    Machine *machine = context;
    prepare_block(machine);
    for (uint64_t index = 0; index < count_blocks(machine); index++) {
        begin_turn(machine, index);
        start_block(machine);
        for (RepeatSearch search = {0}; run_round(machine);) {
            if (state_repeats(machine, &search))
                fault_endless_loop(machine);
        }
    }
}

/* ---- Cooperative launches. A block runs until it waits, and then changes places with the next. ---- */

typedef struct ResidentBlock {
    void *engine_state;
    AllocationTable shared;
    Allocation *arguments;
    Thread *threads;
    Warp warps[MAX_WARPS];
    BlockBarrier barriers[BARRIER_COUNT];
    uint64_t barrier_time, imported;
    bool has_ended;
} ResidentBlock;

static void exchange_bytes(void *a, void *b, size_t size)
{
    uint8_t kept[size];
    memcpy(kept, a, size);
    memcpy(a, b, size);
    memcpy(b, kept, size);
}

static void exchange_block(Machine *machine, ResidentBlock *block)
{
#define EXCHANGE(member) exchange_bytes(&machine->member, &block->member, sizeof block->member)
    // NOLINTBEGIN(bugprone-sizeof-expression): the pointers themselves change places.
    EXCHANGE(engine_state), EXCHANGE(shared), EXCHANGE(arguments), EXCHANGE(threads);
    EXCHANGE(warps), EXCHANGE(barriers), EXCHANGE(barrier_time), EXCHANGE(imported);
    // NOLINTEND(bugprone-sizeof-expression)
#undef EXCHANGE
    machine->recent[MEMORY_GLOBAL] = machine->recent[MEMORY_SHARED] = &machine->nothing;
}

/* Returns false if it only went round a loop that changes nothing. A loop that counts its tries never repeats. */
static bool run_turn(Machine *machine, ResidentBlock *block)
{
    enum { LONGEST_QUIET_TURN = 1024 };
    bool has_changed_memory = false;
    for (RepeatSearch search = {0}; search.quiet_rounds < LONGEST_QUIET_TURN;) {
        block->has_ended = !run_round(machine);
        if (block->has_ended)
            break;
        has_changed_memory |= machine->memory_changed;
        if (state_repeats(machine, &search))
            return has_changed_memory;
    }
    return true;
}

static void run_cooperative_grid(void *context)
{
    Machine *machine = context;
    uint32_t count = (uint32_t)count_blocks(machine), unfinished = count, idle_turns = 0;
    machine->residents = arena_zeroed(&machine->arena, ResidentBlock, count);
    machine->resident_count = count;
    for (uint32_t index = 0; unfinished; index = (index + 1) % count) {
        ResidentBlock *block = &machine->residents[index];
        if (block->has_ended)
            continue;
        exchange_block(machine, block);
        begin_turn(machine, index);
        if (!machine->threads) {
            prepare_block(machine);
            start_block(machine);
        }
        idle_turns = run_turn(machine, block) ? 0 : idle_turns + 1;
        if (idle_turns > unfinished)
            fault_endless_loop(machine);
        unfinished -= block->has_ended;
        exchange_block(machine, block);
    }
}

static void release_block(Machine *machine)
{
    if (machine->arguments)
        space_free(&machine->sim->global, machine->arguments);
    space_release(&machine->shared);
}

/* ---- The launch as a whole ---- */

static bool check_launch(const Simulator *sim, const SimLaunch *launch, SimReport *report)
{
    const SimKernel *kernel = launch->kernel;
    const uint32_t *grid = launch->grid, *block = launch->block;
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < 3; axis++)
        threads *= min_u32(block[axis], UINT16_MAX);
    if (threads == 0 || threads > kernel->max_threads)
        return report_failure(report, "kernel '%s' takes 1 to %u threads in a block, not %u x %u x %u", kernel->name,
                              kernel->max_threads, block[0], block[1], block[2]);
    if (!grid[0] || !grid[1] || !grid[2] || grid[0] > INT32_MAX || grid[1] > UINT16_MAX || grid[2] > UINT16_MAX)
        return report_failure(report, "a grid of %u x %u x %u blocks is out of range", grid[0], grid[1], grid[2]);
    /* A caller may pad its buffer as C pads a struct. */
    if (launch->arguments.size < kernel->argument_bytes ||
        launch->arguments.size > align_up(kernel->argument_bytes, 16))
        return report_failure(report, "kernel '%s' takes %u bytes of arguments, not %zu", kernel->name,
                              kernel->argument_bytes, launch->arguments.size);
    if ((uint64_t)kernel->shared_bytes + launch->dynamic_shared_bytes > sim->processor->max_shared_bytes)
        return report_failure(report, "kernel '%s' needs %u + %u bytes of shared memory, but a block has %u",
                              kernel->name, kernel->shared_bytes, launch->dynamic_shared_bytes,
                              sim->processor->max_shared_bytes);
    return true;
}

static void add_counters(LaunchCounters *total, const LaunchCounters *more)
{
    total->instructions += more->instructions;
    total->lane_instructions += more->lane_instructions;
    total->memory_instructions += more->memory_instructions;
    total->branches += more->branches;
    total->barriers += more->barriers;
    total->warps += more->warps;
}

typedef struct Reporting {
    Machine *machine;
    SimReport *report;
} Reporting;

static void report_fault(void *context)
{
    const Reporting *reporting = context;
    compose_fault_report(reporting->machine, reporting->report);
}

static void start_checks(Machine *machine)
{
    const Checker *checker = &machine->sim->checker;
    begin_launch(machine->sim, machine->launch->kernel->name);
    machine->launch_start_time = machine->time = checker->time;
    machine->checks_races = !checker->options.ignores_races;
    machine->looks_for_staleness =
        checker->options.warn && !checker->has_warned_of_staleness && can_survive_host_faults();
    machine->profiles = checker->options.profiles;
}

bool sim_launch(Simulator *sim, const SimLaunch *launch, SimReport *report)
{
    static const Site nowhere;
    if (!check_launch(sim, launch, report))
        return false;
    Machine machine = {.sim = sim, .launch = launch, .site = &nowhere};
    machine.warp_size = launch->kernel->warp_size ? launch->kernel->warp_size : sim->processor->warp_size;
    machine.arena = arena_make(&machine.pool);
    machine.fault = buffer_make(&machine.arena);
    machine.recent[MEMORY_GLOBAL] = machine.recent[MEMORY_SHARED] = &machine.nothing;
    machine.thread_count = launch->block[0] * launch->block[1] * launch->block[2];
    machine.warp_count = (machine.thread_count + machine.warp_size - 1) / machine.warp_size;
    start_checks(&machine);

    /* The host program's rounding mode must not reach the kernel, nor the kernel's exceptions the host. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    Escape escape = pool_guard(&machine.pool, launch->is_cooperative ? run_cooperative_grid : run_grid, &machine);
    fesetenv(&host_environment);
    sim->checker.time = machine.time;

    if (escape != ESCAPE_NONE)
        report_failure(report, "out of memory while simulating kernel '%s'", launch->kernel->name);
    if (escape == ESCAPE_FATAL_ERROR)
        pool_guard(&machine.pool, report_fault, &(Reporting){&machine, report});
    if (launch->counters)
        add_counters(launch->counters, &machine.counters);
    release_block(&machine);
    for (uint32_t i = 0; i < machine.resident_count; i++) {
        exchange_block(&machine, &machine.residents[i]);
        release_block(&machine);
    }
    if (launch->reaches_host_memory)
        forget_host_memory(sim);
    pool_release(&machine.pool);
    return escape == ESCAPE_NONE;
}
