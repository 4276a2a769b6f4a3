#include "runtime/offload/launch_shape.h"

#include "runtime/offload/libgomp.h"

enum {
    USUAL_PLAIN_THREADS = 256,
    USUAL_GENERIC_THREADS = 128,
    TEAMS_PER_BLOCK = 128,
    MOST_ROUNDS = 32, /* of as many blocks as the device holds at once; a loop's stride covers the rest */
    MOST_RESULT_BYTES = 256 << 20,
};

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

/* 0 if neither a clause nor a setting gives one. */
static uint32_t asked_for(int32_t clause, const KernelTraits *traits, int (*setting)(void))
{
    if (clause > 0)
        return (uint32_t)clause;
    return traits->has_teams ? (uint32_t)setting() : 0;
}

/* How many threads can have a private copy of the reductions on the heap, whose blocks may be half empty. */
static uint64_t threads_that_fit(const HeddleRequest *request, const KernelTraits *traits, size_t heap_size)
{
    if (!traits->uses_heap || !request->reduction_bytes)
        return UINT32_MAX;
    return max_u64(heap_size / 4 / (request->reduction_bytes + 2 * (uint64_t)HEAP_GRAIN), 1);
}

/* The same for the teams' own variables. A card may hold all the teams at once, and in any order. */
static uint64_t teams_that_fit(StackTotal team_stack, size_t heap_size)
{
    return team_stack.bytes > TEAM_STACK_BYTES ? heap_size / 4 / team_stack.bytes : UINT32_MAX;
}

/* In a serial kernel every thread is a team, so a number that was asked for must be made of whole blocks. */
static uint32_t teams_per_block(const HeddleRequest *request, uint32_t teams, uint32_t largest)
{
    uint32_t size = min_u32(TEAMS_PER_BLOCK, largest);
    if (!teams && !(request->site->flags & HEDDLE_SITE_IS_LOOP))
        return 1;
    if (!teams)
        return request->iterations ? (uint32_t)min_u64(request->iterations, size) : size;
    while (teams % size)
        size--;
    return size;
}

static void choose_block(LaunchShape *shape, const HeddleRequest *request, const KernelTraits *traits, uint32_t teams,
                         uint32_t wave, uint32_t largest)
{
    uint32_t limit = asked_for(request->thread_limit, traits, libgomp_teams_thread_limit);
    uint32_t threads = request->threads > 0 ? (uint32_t)request->threads : 0;
    uint32_t team_size = limit ? limit : max_u32(threads, USUAL_GENERIC_THREADS); /* where there is serial code */
    if (traits->has_team_code) {
        shape->thread_limit = min_u32(team_size, largest);
        shape->block_size = min_u32(traits->region_threads ? traits->region_threads : largest, shape->thread_limit);
    } else if (traits->mode == KERNEL_PLAIN) {
        shape->thread_limit = limit ? min_u32(limit, largest) : largest;
        uint32_t usual = limit ? limit : USUAL_PLAIN_THREADS;
        shape->block_size = min_u32(threads ? threads : usual, shape->thread_limit);
    } else if (traits->mode == KERNEL_GENERIC) {
        shape->thread_limit = min_u32(team_size, max_u32((largest - 1) / wave * wave, 1));
        shape->block_size = (uint32_t)align_up(shape->thread_limit, wave) + 1;
    } else {
        /* Programs size buffers for their other kernels by what omp_get_max_threads says here. */
        shape->thread_limit = limit ? min_u32(limit, MAX_TEAM_THREADS) : USUAL_PLAIN_THREADS;
        shape->block_size = traits->has_teams ? teams_per_block(request, teams, largest) : 1;
    }
}

/* With a worker for each iteration. */
static uint64_t covering_blocks(const HeddleRequest *request, const KernelTraits *traits, uint32_t block_size)
{
    bool is_per_thread = traits->mode == KERNEL_SERIAL || request->site->flags & HEDDLE_SITE_DISTRIBUTES_THREADS;
    return divide_up(request->iterations, is_per_thread ? block_size : 1);
}

static uint64_t usual_blocks(const HeddleRequest *request, const KernelTraits *traits, const DeviceProperties *device,
                             const KernelProperties *kernel, uint32_t block_size)
{
    if (traits->fit == HEDDLE_FIT_COVERED)
        return covering_blocks(request, traits, block_size);
    if (!(request->site->flags & HEDDLE_SITE_IS_LOOP))
        return device->multiprocessor_count;
    uint64_t resident = (uint64_t)device->multiprocessor_count *
                        max_u32(kernel->resident_threads / max_u32(block_size, TEAMS_PER_BLOCK), 1);
    if (!request->iterations)
        return resident;
    return min_u64(covering_blocks(request, traits, block_size),
                   request->reduction_bytes ? resident : resident * MOST_ROUNDS);
}

HeddleFit best_fit(const HeddleRequest *request)
{
    if (!request->iterations || request->iterations > INT32_MAX)
        return HEDDLE_FIT_NONE;
    return request->teams > 0 || libgomp_max_teams() ? HEDDLE_FIT_NARROW : HEDDLE_FIT_COVERED;
}

LaunchShape choose_launch_shape(const HeddleRequest *request, const KernelTraits *traits,
                                const DeviceProperties *device, const KernelProperties *kernel, size_t heap_size,
                                StackTotal team_stack)
{
    LaunchShape shape = {.blocks = 1};
    uint32_t teams = asked_for(request->teams, traits, libgomp_max_teams);
    uint64_t most_threads = min_u64(threads_that_fit(request, traits, heap_size), INT32_MAX);
    uint32_t largest = min_u32(kernel->max_threads_per_block, MAX_TEAM_THREADS);
    if (traits->mode != KERNEL_GENERIC)
        largest = (uint32_t)min_u64(largest, most_threads);
    choose_block(&shape, request, traits, teams, device->warp_size, largest);
    if (!traits->has_teams)
        return shape;

    uint64_t blocks = teams / (traits->mode == KERNEL_SERIAL ? shape.block_size : 1);
    if (!teams)
        blocks = usual_blocks(request, traits, device, kernel, shape.block_size);
    if (!teams && team_stack.has_unknown_part)
        blocks = min_u64(blocks, device->multiprocessor_count);
    if (traits->uses_heap)
        blocks = min_u64(blocks, teams_that_fit(team_stack, heap_size));
    blocks = min_u64(blocks, min_u64(device->max_blocks, most_threads / shape.block_size));
    if (request->reduction_bytes)
        blocks = min_u64(blocks, MOST_RESULT_BYTES / request->reduction_bytes);
    shape.blocks = (uint32_t)max_u64(blocks, 1);
    shape.is_too_small =
        traits->fit == HEDDLE_FIT_COVERED && shape.blocks < covering_blocks(request, traits, shape.block_size);
    return shape;
}
