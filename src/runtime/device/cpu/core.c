#include "runtime/device/cpu/core.h"

#include "base/bits.h"
#include "base/clock.h"
#include "runtime/device/cpu/faults.h"
#include "runtime/device/cpu/warps.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>

enum {
    MARGIN_BYTES = 256 << 10, /* around shared memory and frames, for stray reads */
    IDLE_LANE_REACH = 4096,
    MOST_RESIDENT_BLOCKS = 4096,
    MOST_SPARE_BLOCKS = 32,
    REST_PERIOD = 50 * MICROSECOND,
    LEAST_PATIENCE = 200 * MICROSECOND,
    PATIENCE_BY_PAIR = MICROSECOND, /* of resident blocks */
};

typedef struct Fiber {
    char *saved;
    uint32_t size, capacity; /* its frames have no size until it first waits */
    uint16_t id[3];
} Fiber;

typedef struct Block {
    BlockThread thread;
    TAILQ_ENTRY(Block) link;
    char *memory; /* shared memory and frames, in their margins */
    size_t memory_bytes, touched_bytes;
    uint32_t running;     /* the fiber */
    uint32_t numbered[3]; /* the shape that the fibers have their ids for */
    uint32_t fibers_used;
    Warps warps;
    Fiber fibers[MOST_BLOCK_THREADS];
} Block;

typedef TAILQ_HEAD(BlockList, Block) BlockList;

struct Core {
    KernelStack *stack;
    uint32_t number;
    BlockList residents, spares;
    uint32_t resident_count, spare_count;
    Block *block;    /* that runs */
    Fiber *occupant; /* that waits, with its frames still on the stack */

    Grid *grid;
    uint32_t share;
    BlockRange range;
    uint32_t next_id[3]; /* of the range's next block */
    uint64_t blocks_ended;

    /* Of the residents' turns. */
    Block *upcoming;    /* in this round, or null at its end */
    bool ends_in_order; /* the last block to end was the oldest */
    bool is_oldest_due; /* for an extra turn */
    uint64_t ended_before_round, waiting_since, rested_at;
    uint32_t admissions; /* blocks still to be taken on in this round */
};

static const Resumption nothing = {RESUME_NOTHING, 0};

/* ---- Blocks' memory ---- */

static void free_block(Block *block)
{
    for (uint32_t i = 0; i < block->fibers_used; i++)
        free(block->fibers[i].saved);
    if (block->memory)
        munmap(block->memory, block->memory_bytes);
    free(block);
}

static bool provide_memory(Block *block, uint64_t frame_bytes)
{
    size_t before_frames = MARGIN_BYTES + align_up(MOST_SHARED_BYTES, BLOCK_MEMORY_ALIGN) + MARGIN_BYTES;
    size_t size = before_frames + frame_bytes + MARGIN_BYTES;
    if (size <= block->memory_bytes)
        return true;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    if (block->memory)
        munmap(block->memory, block->memory_bytes);
    block->memory = memory;
    block->memory_bytes = size;
    block->touched_bytes = 0;
    block->thread.shared = memory + MARGIN_BYTES;
    block->thread.frames = memory + before_frames;
    return true;
}

/* A masked access is a hundred times slower if its idle lanes reach into a page that has never been used. */
static void touch_shared_memory(Block *block, uint32_t shared_bytes)
{
    size_t wanted = shared_bytes ? shared_bytes + 2 * (size_t)IDLE_LANE_REACH : 0;
    if (wanted <= block->touched_bytes)
        return;
    memset((char *)block->thread.shared - IDLE_LANE_REACH, 0, wanted);
    block->touched_bytes = wanted;
}

static void number_fibers(Block *block, const BlockProgram *program)
{
    const uint32_t *shape = program->shape;
    if (program->fiber_count == 1 || memcmp(block->numbered, shape, sizeof block->numbered) == 0)
        return;
    memcpy(block->numbered, shape, sizeof block->numbered);
    for (uint32_t i = 0; i < program->fiber_count; i++) {
        uint16_t *id = block->fibers[i].id;
        id[0] = (uint16_t)(i % shape[0]);
        id[1] = (uint16_t)(i / shape[0] % shape[1]);
        id[2] = (uint16_t)(i / shape[0] / shape[1]);
    }
}

/* It becomes the last resident. Null if memory is short. */
static Block *add_resident(Core *core)
{
    const Grid *grid = core->grid;
    Block *block = TAILQ_FIRST(&core->spares);
    if (block) {
        TAILQ_REMOVE(&core->spares, block, link);
        core->spare_count--;
    } else if (!(block = calloc(1, sizeof *block))) {
        return NULL;
    }
    if (!provide_memory(block, grid->program->frame_bytes)) {
        free_block(block);
        return NULL;
    }
    if (grid->program->fiber_count == 1)
        touch_shared_memory(block, grid->shared_bytes);
    block->thread.arguments = grid->arguments;
    block->thread.shared_bytes = grid->shared_bytes;
    memcpy(block->thread.block_size, grid->program->shape, sizeof block->thread.block_size);
    memcpy(block->thread.grid_size, grid->size, sizeof grid->size);
    block->fibers_used = max_u32(block->fibers_used, grid->program->fiber_count);
    number_fibers(block, grid->program);
    TAILQ_INSERT_TAIL(&core->residents, block, link);
    core->resident_count++;
    return block;
}

static void remove_resident(Core *core, Block *block)
{
    if (core->upcoming == block)
        core->upcoming = TAILQ_NEXT(block, link);
    TAILQ_REMOVE(&core->residents, block, link);
    core->resident_count--;
    if (core->spare_count == MOST_SPARE_BLOCKS) {
        free_block(block);
        return;
    }
    TAILQ_INSERT_HEAD(&core->spares, block, link);
    core->spare_count++;
}

/* ---- Stopping ---- */

static Resumption give_up(Core *core, Stop stop)
{
    if (core->block) {
        memcpy(stop.block_id, core->block->thread.block_id, sizeof stop.block_id);
        memcpy(stop.thread_id, core->block->thread.thread_id, sizeof stop.thread_id);
    }
    stop_grid(core->grid, &stop);
    return nothing;
}

static void abandon_residents(Core *core)
{
    for (Block *block; (block = TAILQ_FIRST(&core->residents));) {
        for (uint32_t i = 0; i < block->fibers_used; i++)
            block->fibers[i].size = 0;
        remove_resident(core, block);
    }
    core->block = NULL;
    core->occupant = NULL;
}

/* ---- Fibers ---- */

static bool save_occupant(Core *core)
{
    Fiber *fiber = core->occupant;
    if (fiber->size > fiber->capacity) {
        free(fiber->saved);
        fiber->saved = malloc(fiber->size);
        fiber->capacity = fiber->saved ? fiber->size : 0;
        if (!fiber->saved)
            return false;
    }
    memcpy(fiber->saved, core->stack->top - fiber->size, fiber->size);
    return true;
}

static Resumption resume_fiber(Core *core, uint32_t index)
{
    Block *block = core->block;
    Fiber *fiber = &block->fibers[index];
    char *frames = core->stack->top - fiber->size;
    if (core->occupant != fiber) {
        if (core->occupant && !save_occupant(core))
            return give_up(core, (Stop){.kind = STOP_NO_MEMORY});
        if (fiber->size)
            memcpy(frames, fiber->saved, fiber->size);
    }
    core->occupant = NULL;
    block->running = index;
    if (core->grid->program->fiber_count > 1) {
        for (uint32_t axis = 0; axis < 3; axis++)
            block->thread.thread_id[axis] = fiber->id[axis];
    }
    core->stack->thread = &block->thread;
    if (!fiber->size)
        return (Resumption){RESUME_AT_ENTRY, 0};
    fiber->size = 0;
    return (Resumption){(uintptr_t)frames, block->warps.meetings[index].result};
}

static Resumption report_deadlock(Core *core)
{
    Block *block = core->block;
    uint32_t index = find_stranded_thread(&block->warps);
    const Fiber *fiber = &block->fibers[index];
    for (uint32_t axis = 0; axis < 3; axis++)
        block->thread.thread_id[axis] = fiber->id[axis];
    const char *frames = fiber == core->occupant ? core->stack->top - fiber->size : fiber->saved;
    return give_up(core, (Stop){STOP_DEADLOCK, .fault.instruction = call_site_of(frames),
                                .mask = block->warps.meetings[index].mask});
}

/* ---- Blocks' turns ---- */

static bool take_range(Core *core)
{
    if (!take_blocks(core->grid, &core->share, &core->range))
        return false;
    const uint32_t *size = core->grid->size;
    uint64_t row = core->range.next / size[0];
    core->next_id[0] = (uint32_t)(core->range.next % size[0]);
    core->next_id[1] = (uint32_t)(row % size[1]);
    core->next_id[2] = (uint32_t)(row / size[1]);
    return true;
}

static inline bool has_next_block(Core *core)
{
    return core->range.next < core->range.end || take_range(core);
}

static inline void become_next_block(Core *core, Block *block)
{
    uint32_t *id = core->next_id;
    const uint32_t *size = core->grid->size;
    for (uint32_t axis = 0; axis < 3; axis++)
        block->thread.block_id[axis] = id[axis];
    uint64_t run = core->grid->program->takes_runs ? min_u64(core->range.end - core->range.next, size[0] - id[0]) : 1;
    block->thread.block_count = (uint32_t)run;
    core->range.next += run;
    if ((id[0] += (uint32_t)run) < size[0])
        return;
    id[0] = 0;
    if (++id[1] < size[1])
        return;
    id[1] = 0;
    id[2]++;
}

/* How many more blocks to take on, now that each resident has had a turn. */
static uint32_t count_admissions(Core *core)
{
    uint64_t count = core->resident_count;
    if (!count || core->blocks_ended != core->ended_before_round) {
        core->ended_before_round = core->blocks_ended;
        core->waiting_since = 0;
        return 1;
    }
    uint64_t now = read_clock();
    if (!core->waiting_since)
        core->waiting_since = core->rested_at = now;
    if (now - core->rested_at > REST_PERIOD) {
        sched_yield(); /* what they wait for may have no processor */
        core->rested_at = read_clock();
    }
    if (count < core->grid->resident_quota)
        return (uint32_t)(core->grid->resident_quota - count);
    if (now - core->waiting_since < LEAST_PATIENCE + count * count * PATIENCE_BY_PAIR)
        return 0;
    core->waiting_since = now;
    return (uint32_t)min_u64(count, MOST_RESIDENT_BLOCKS - min_u64(count, MOST_RESIDENT_BLOCKS));
}

static Block *admit_block(Core *core)
{
    Block *block = add_resident(core);
    if (!block) {
        give_up(core, (Stop){.kind = STOP_NO_MEMORY});
        return NULL;
    }
    become_next_block(core, block);
    memset(block->thread.thread_id, 0, sizeof block->thread.thread_id);
    start_warps(&block->warps, core->grid->program->fiber_count);
    return block;
}

static Block *give_turn(Core *core, Block *block)
{
    core->upcoming = block ? TAILQ_NEXT(block, link) : NULL;
    return block;
}

/* Null if the core has nothing more to do. Where each block waits for the one before, only the oldest can go on, so it
 * gets every other turn. */
static Block *choose_block(Core *core)
{
    if (has_stopped(core->grid))
        return NULL;
    bool is_extra = core->is_oldest_due && core->resident_count > 1;
    core->is_oldest_due = core->ends_in_order && !is_extra;
    if (is_extra)
        return TAILQ_FIRST(&core->residents);
    if (core->upcoming)
        return give_turn(core, core->upcoming);
    core->admissions = core->admissions ? core->admissions - 1 : count_admissions(core);
    if (core->admissions && has_next_block(core))
        return admit_block(core);
    core->admissions = 0;
    return give_turn(core, TAILQ_FIRST(&core->residents));
}

static void end_block(Core *core, Block *block)
{
    core->blocks_ended += block->thread.block_count;
    core->ends_in_order = core->is_oldest_due = block == TAILQ_FIRST(&core->residents);
    remove_resident(core, block);
    if (!core->resident_count)
        core->admissions = 0;
}

static Resumption go_on(Core *core)
{
    while (core->block) {
        Block *block = core->block;
        uint32_t choice = choose_thread(&block->warps);
        if (choice < MOST_BLOCK_THREADS)
            return resume_fiber(core, choice);
        if (choice == BLOCK_IS_DEADLOCKED)
            return report_deadlock(core);
        core->block = NULL;
        if (choice == BLOCK_HAS_ENDED)
            end_block(core, block);
        core->block = choose_block(core);
    }
    return nothing;
}

__attribute__((noinline)) static Resumption serve_fiber(uint32_t first, uint32_t second, uint32_t third,
                                                        Request request, char *frames, Core *core)
{
    if (request == REQUEST_FAULT)
        return give_up(core, (Stop){STOP_FAULT, .fault = core->stack->fault});
    if (request == REQUEST_TRAP)
        return give_up(core, (Stop){STOP_TRAP, .fault.instruction = call_site_of(frames)});
    if (request == REQUEST_BEGIN) {
        core->block = choose_block(core);
        return go_on(core);
    }
    Block *block = core->block;
    if (request != REQUEST_EXIT) {
        core->occupant = &block->fibers[block->running];
        core->occupant->size = (uint32_t)(core->stack->top - frames);
    }
    note_request(&block->warps, block->running, request, first, second, third);
    return go_on(core);
}

/* Mostly a block in lanes has ended, and the next can take its place. */
static Resumption serve(uint32_t first, uint32_t second, uint32_t third, Request request, char *frames,
                        KernelStack *stack)
{
    Core *core = stack->owner;
    bool is_replaced = request == REQUEST_EXIT && core->grid->program->fiber_count == 1 && core->resident_count == 1 &&
                       has_next_block(core);
    if (!is_replaced)
        return serve_fiber(first, second, third, request, frames, core);
    core->blocks_ended += core->block->thread.block_count;
    become_next_block(core, core->block);
    return (Resumption){RESUME_AT_ENTRY, 0};
}

uint64_t run_blocks(Core *core, Grid *grid)
{
    core->grid = grid;
    core->share = core->number;
    core->range = (BlockRange){0};
    core->blocks_ended = 0;
    core->admissions = 0;
    core->ends_in_order = core->is_oldest_due = false;
    core->stack->entry = grid->program->entry;
    core->stack->frame_bytes = grid->program->frame_bytes;
    run_catching_faults(core->stack);
    abandon_residents(core);
    return core->blocks_ended;
}

Core *create_core(uint32_t number)
{
    Core *core = aligned_alloc(CACHE_LINE_BYTES, align_up(sizeof *core, CACHE_LINE_BYTES));
    KernelStack *stack = core ? create_kernel_stack(serve, core) : NULL;
    if (!stack) {
        free(core);
        return NULL;
    }
    *core = (Core){.stack = stack, .number = number};
    TAILQ_INIT(&core->residents);
    TAILQ_INIT(&core->spares);
    return core;
}

void destroy_core(Core *core)
{
    if (!core)
        return;
    for (Block *block = TAILQ_FIRST(&core->spares), *next; block; block = next) {
        next = TAILQ_NEXT(block, link);
        free_block(block);
    }
    destroy_kernel_stack(core->stack);
    free(core);
}
