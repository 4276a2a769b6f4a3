/* Loops and tasks on a GPU.
 *
 * Every schedule is dealt out in advance: `dynamic` and `guided` allow any assignment, and this one needs no atomics
 * and gives the same results on every run. A task runs at once, where it is made. */
#include "omp/gpu.h"
#include "omp/schedule.h"

INLINED uint64_t OPERATION(divide)(uint64_t dividend, uint64_t divisor)
{
    if (__builtin_expect((dividend | divisor) >> 32 == 0, true))
        return (uint32_t)dividend / (uint32_t)divisor;
    return dividend / divisor;
}

INLINED uint64_t OPERATION(spread_begin)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return worker;
}

INLINED uint64_t OPERATION(spread_size)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return 1;
}

INLINED uint64_t OPERATION(spread_stride)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return workers;
}

INLINE bool is_static(const HeddleLoop *loop)
{
    return (loop->schedule & HEDDLE_SCHEDULE_KIND) == HEDDLE_SCHEDULE_STATIC;
}

/* Where the choice is free, neighbouring threads take neighbouring iterations, so that their accesses coalesce. */
INLINE uint64_t chunk_of(const HeddleLoop *loop)
{
    return loop->chunk || is_static(loop) ? loop->chunk : 1;
}

INLINED void OPERATION(begin_loop)(HeddleLoop *loop)
{
    take_first_team_range(loop);
    if (loop->schedule & HEDDLE_SCHEDULE_ORDERED)
        loop->next = 0;
    else
        deal_team_range(loop, chunk_of(loop));
}

/* A lane cannot wait for its neighbour, so the chunks of an ordered loop run one at a time, with a barrier after each.
 * Unless the schedule says who runs what, the first thread takes it all. */
INLINE bool take_ordered_chunk(HeddleLoop *loop)
{
    uint64_t turn = loop->next++, begin, end;
    if (turn && is_static(loop))
        OPERATION(barrier)();
    if (!is_static(loop)) {
        begin = turn ? loop->count : 0;
        end = loop->count;
    } else if (loop->chunk) {
        begin = turn * loop->chunk;
        end = least(begin + loop->chunk, loop->count);
    } else {
        begin = block_begin(loop->count, turn, loop->threads);
        end = block_begin(loop->count, turn + 1, loop->threads);
    }
    loop->begin = begin;
    loop->end = turn % loop->threads == loop->thread ? end : begin;
    return begin < loop->count;
}

INLINED int OPERATION(next_chunk)(HeddleLoop *loop)
{
    return loop->schedule & HEDDLE_SCHEDULE_ORDERED ? take_ordered_chunk(loop) : take_dealt_chunk(loop, chunk_of(loop));
}

INLINED void OPERATION(end_loop)(HeddleLoop *loop)
{
}

INLINED void OPERATION(enter_ordered)(void)
{
}

INLINED void OPERATION(leave_ordered)(void)
{
}

INLINED void OPERATION(keep_lanes_apart)(void)
{
}

INLINED void OPERATION(wait_for_iteration)(const uint64_t *name)
{
}

INLINED void OPERATION(finish_iteration)(const uint64_t *name)
{
}

INLINED void OPERATION(task)(Region *region, void *record, size_t size, size_t align, int may_defer, uint32_t flags,
                             void **dependences, int priority, void *event)
{
    if (event)
        OPERATION(stop)("a task cannot be detached on a GPU", "", 0, "");
    region(record);
}

INLINED void OPERATION(wait_for_tasks)(void **dependences)
{
}

INLINED void OPERATION(yield)(void)
{
}

INLINED void OPERATION(begin_taskgroup)(void)
{
}

INLINED void OPERATION(end_taskgroup)(void)
{
}

INLINED uint64_t OPERATION(count_tasks)(uint64_t count, uint64_t grain, uint64_t wanted, uint64_t fixed_grain)
{
    return count_tasks(count, grain, wanted, fixed_grain, 1);
}

INLINED uint64_t OPERATION(task_begin)(uint64_t count, uint64_t task, uint64_t tasks, uint64_t fixed_grain)
{
    return task_begin(count, task, tasks, fixed_grain);
}
