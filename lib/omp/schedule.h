/* The arithmetic of sharing out iterations, which the host and the GPUs have in common. */
#ifndef HEDDLE_OMP_SCHEDULE_H
#define HEDDLE_OMP_SCHEDULE_H

#include "omp/operations.h"

INLINE uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Where a part starts, if `count` is cut into parts whose sizes differ by at most one. The larger ones come first. */
INLINE uint64_t block_begin(uint64_t count, uint64_t part, uint64_t parts)
{
    uint64_t size = OPERATION(divide)(count, parts);
    return part * size + least(part, count - size * parts);
}

INLINE void take_first_team_range(HeddleLoop *loop)
{
    if (loop->team_chunk) {
        loop->team_begin = least(loop->team * loop->team_chunk, loop->count);
        loop->team_end = least(loop->team_begin + loop->team_chunk, loop->count);
    } else {
        loop->team_begin = block_begin(loop->count, loop->team, loop->teams);
        loop->team_end = block_begin(loop->count, loop->team + 1, loop->teams);
    }
}

INLINE bool take_next_team_range(HeddleLoop *loop)
{
    if (!loop->team_chunk)
        return false;
    loop->team_begin += loop->teams * loop->team_chunk;
    loop->team_end = least(loop->team_begin + loop->team_chunk, loop->count);
    return loop->team_begin < loop->count;
}

/* Starts a thread on its team's range: on every so many chunks, or on one block if `chunk` is 0. */
INLINE void deal_team_range(HeddleLoop *loop, uint64_t chunk)
{
    uint64_t count = loop->team_end - loop->team_begin;
    if (chunk) {
        loop->next = loop->team_begin + loop->thread * chunk;
        loop->limit = loop->team_end;
        loop->size = chunk;
    } else {
        loop->next = loop->team_begin + block_begin(count, loop->thread, loop->threads);
        loop->limit = loop->team_begin + block_begin(count, loop->thread + 1, loop->threads);
        loop->size = loop->limit - loop->next;
    }
}

INLINE bool take_dealt_chunk(HeddleLoop *loop, uint64_t chunk)
{
    while (loop->next >= loop->limit) {
        if (!take_next_team_range(loop))
            return false;
        deal_team_range(loop, chunk);
    }
    loop->begin = loop->next;
    loop->end = least(loop->next + loop->size, loop->limit);
    loop->next += loop->size * loop->threads;
    return true;
}

INLINE uint64_t count_tasks(uint64_t count, uint64_t grain, uint64_t wanted, uint64_t fixed_grain, uint64_t usual)
{
    if (fixed_grain)
        return (count + fixed_grain - 1) / fixed_grain;
    if (grain)
        return count < grain ? count != 0 : count / grain;
    return least(count, wanted ? wanted : usual);
}

INLINE uint64_t task_begin(uint64_t count, uint64_t task, uint64_t tasks, uint64_t fixed_grain)
{
    return fixed_grain ? least(task * fixed_grain, count) : block_begin(count, task, tasks);
}

#endif
