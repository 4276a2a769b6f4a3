#include "runtime/device/cpu/grid.h"

#include "base/bits.h"
#include "base/clock.h"

enum {
    CHUNK_TIME = 8 * MICROSECOND,
    LONG_CHUNK_TIME = 200 * MICROSECOND,
    WAITING_CHUNK_TIME = MICROSECOND,
    FEWEST_CHUNKS = 8,
    CHUNKS_IF_UNKNOWN = 256
};

static uint64_t block_time(const Grid *grid)
{
    return atomic_load_explicit(&grid->program->block_time, memory_order_relaxed);
}

uint64_t estimate_grid(const Grid *grid)
{
    uint64_t each = block_time(grid), total;
    return !each || __builtin_mul_overflow(each, grid->block_count, &total) ? UINT64_MAX : total;
}

/* Each core has several, since the estimate may be far out. */
static uint64_t choose_chunk(const Grid *grid, uint32_t cores)
{
    uint64_t each = block_time(grid), for_core = grid->block_count / cores;
    if (grid->program->likes_long_runs && !grid->program->may_yield)
        return max_u64(for_core / FEWEST_CHUNKS, each ? min_u64(LONG_CHUNK_TIME / each, for_core) : 0);
    if (!each)
        return grid->program->may_yield ? 1 : for_core / CHUNKS_IF_UNKNOWN;
    return min_u64((grid->program->may_yield ? WAITING_CHUNK_TIME : CHUNK_TIME) / each, for_core / FEWEST_CHUNKS);
}

void divide_grid(Grid *grid, uint32_t users, uint32_t cores)
{
    grid->chunk = grid->is_cooperative ? 1 : max_u64(choose_chunk(grid, cores), 1);
    grid->resident_quota = grid->is_cooperative ? (grid->block_count + users - 1) / users : 0;
    grid->share_count = grid->program->may_yield ? 1 : users;
    uint64_t each = grid->block_count / grid->share_count, odd = grid->block_count % grid->share_count, start = 0;
    for (uint32_t i = 0; i < grid->share_count; i++) {
        atomic_init(&grid->shares[i].next, start);
        grid->shares[i].end = start += each + (i < odd);
    }
}

static bool is_spent(const Share *share)
{
    return atomic_load_explicit(&share->next, memory_order_relaxed) >= share->end;
}

bool take_blocks(Grid *grid, uint32_t *share, BlockRange *range)
{
    for (uint32_t tries = 0; tries < grid->share_count && !has_stopped(grid); tries++, ++*share) {
        if (*share >= grid->share_count)
            *share %= grid->share_count;
        Share *source = &grid->shares[*share];
        if (is_spent(source))
            continue;
        uint64_t first = atomic_fetch_add_explicit(&source->next, grid->chunk, memory_order_relaxed);
        if (first < source->end) {
            *range = (BlockRange){first, min_u64(first + grid->chunk, source->end)};
            return true;
        }
    }
    return false;
}

bool has_blocks_left(const Grid *grid)
{
    for (uint32_t i = 0; i < grid->share_count && !has_stopped(grid); i++) {
        if (!is_spent(&grid->shares[i]))
            return true;
    }
    return false;
}

void stop_grid(Grid *grid, const Stop *stop)
{
    if (!atomic_exchange(&grid->has_stopped, true))
        grid->stop = *stop;
}
