/* OpenMP's operations on the host, over libgomp. They are inlined into each object, so that a program without target
 * regions needs no library of Heddle's. */
#define OPERATION(name) __heddle_host_##name
#include "omp/schedule.h"

#include <omp.h>

void GOMP_parallel(Region *region, void *record, unsigned threads, unsigned flags);
void GOMP_teams_reg(Region *region, void *record, unsigned teams, unsigned thread_limit, unsigned flags);
bool GOMP_loop_start(long begin, long end, long step, long schedule, long chunk, long *first, long *limit,
                     void *reductions, void **shared);
bool GOMP_loop_ordered_start(long begin, long end, long step, long schedule, long chunk, long *first, long *limit,
                             void *reductions, void **shared);
bool GOMP_loop_doacross_start(unsigned depth, const uint64_t *counts, long schedule, long chunk, long *first,
                              long *limit, void *reductions, void **shared);
bool GOMP_loop_runtime_next(long *first, long *limit);
bool GOMP_loop_ordered_runtime_next(long *first, long *limit);
void GOMP_loop_end(void), GOMP_loop_end_nowait(void);
void GOMP_ordered_start(void), GOMP_ordered_end(void);
void GOMP_doacross_post(const uint64_t *name), GOMP_doacross_wait(long first, ...);
void GOMP_barrier(void);
bool GOMP_barrier_cancel(void), GOMP_cancel(int construct, bool cancels), GOMP_single_start(void);
void GOMP_critical_start(void), GOMP_critical_end(void);
void GOMP_critical_name_start(void *lock), GOMP_critical_name_end(void *lock);
void GOMP_atomic_start(void), GOMP_atomic_end(void);
void GOMP_task(Region *region, void *record, void *copy, long size, long align, bool may_defer, unsigned flags,
               void **dependences, int priority, void *event);
void GOMP_taskwait(void), GOMP_taskwait_depend(void **dependences), GOMP_taskyield(void);
void GOMP_taskgroup_start(void), GOMP_taskgroup_end(void);
void *GOMP_alloc(size_t align, size_t size, uintptr_t allocator);
void GOMP_free(void *memory, uintptr_t allocator);
void GOMP_error(const char *message, size_t length), GOMP_warning(const char *message, size_t length);

enum { GOMP_RUNTIME, GOMP_STATIC, GOMP_DYNAMIC, GOMP_GUIDED };
#define GOMP_MONOTONIC 0x80000000L

/* ---- Regions ---- */

INLINED void OPERATION(fork_threads)(Region *region, void *record, uint32_t flags, uint32_t threads)
{
    GOMP_parallel(region, record, threads, flags >> HEDDLE_FORK_PLACEMENT_SHIFT);
}

INLINE uint32_t teams_wanted(uint32_t teams)
{
    teams = teams ? teams : (uint32_t)omp_get_max_teams();
    return teams ? teams : 1;
}

/* libgomp runs teams one after another, so there is one unless the program asks for more. */
INLINED void OPERATION(fork_teams)(Region *region, void *record, uint32_t flags, uint32_t teams, uint32_t thread_limit)
{
    GOMP_teams_reg(region, record, teams_wanted(teams), thread_limit, 0);
}

typedef struct Team {
    Region *region;
    void *record;
    uint32_t flags, threads;
} Team;

static void run_team(void *record)
{
    Team *team = record;
    OPERATION(fork_threads)(team->region, team->record, team->flags, team->threads);
}

INLINED void OPERATION(fork_league)(Region *region, void *record, uint32_t flags, uint32_t teams, uint32_t thread_limit,
                                    uint32_t threads)
{
    OPERATION(fork_teams)(run_team, &(Team){region, record, flags, threads}, flags, teams, thread_limit);
}

/* The next two are for regions that cannot tell teams from threads, and so get a thread for each core. */

INLINED void OPERATION(fork_teams_as_threads)(Region *region, void *record, uint32_t flags, uint32_t teams,
                                              uint32_t thread_limit)
{
    GOMP_parallel(region, record, teams ? least(teams, omp_get_max_threads()) : 0, 0);
}

INLINED void OPERATION(fork_league_as_threads)(Region *region, void *record, uint32_t flags, uint32_t teams,
                                               uint32_t thread_limit, uint32_t threads)
{
    uint64_t each = threads && thread_limit ? least(threads, thread_limit) : threads | thread_limit;
    uint64_t all = each == 1 && !teams ? 1 : each * teams;
    OPERATION(fork_threads)(region, record, flags, all ? least(all, omp_get_max_threads()) : 0);
}

INLINED int OPERATION(team)(void)
{
    return omp_get_team_num();
}

INLINED int OPERATION(teams)(void)
{
    return omp_get_num_teams();
}

INLINED int OPERATION(thread)(void)
{
    return omp_get_thread_num();
}

INLINED int OPERATION(threads)(void)
{
    return omp_get_num_threads();
}

/* ---- Loops ---- */

INLINED uint64_t OPERATION(divide)(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor;
}

/* A distributed loop was written for a machine that evens out its load, so each thread gets several chunks, dealt in
 * turn. They are whole multiples of the lanes and of cache lines where the loop is long enough. */
INLINE uint64_t distributed_chunk(uint64_t count, uint32_t workers)
{
    enum { CHUNKS_PER_WORKER = 8, ROUNDING = 64 };
    uint64_t chunk = count / ((uint64_t)workers * CHUNKS_PER_WORKER);
    return workers == 1        ? count
           : chunk >= ROUNDING ? (chunk + ROUNDING - 1) & -ROUNDING
                               : (count + workers - 1) / workers;
}

INLINED uint64_t OPERATION(spread_begin)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return is_distributed ? worker * distributed_chunk(count, workers) : block_begin(count, worker, workers);
}

INLINED uint64_t OPERATION(spread_size)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return is_distributed ? distributed_chunk(count, workers) : count / workers + (worker < count % workers);
}

INLINED uint64_t OPERATION(spread_stride)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed)
{
    return is_distributed ? workers * distributed_chunk(count, workers) : count;
}

INLINE bool needs_libgomp(const HeddleLoop *loop)
{
    return (loop->schedule & HEDDLE_SCHEDULE_KIND) > HEDDLE_SCHEDULE_STATIC || loop->schedule & HEDDLE_SCHEDULE_ORDERED;
}

INLINED void OPERATION(begin_loop)(HeddleLoop *loop)
{
    take_first_team_range(loop);
    loop->is_open = false;
    if (!needs_libgomp(loop))
        deal_team_range(loop, loop->chunk);
}

INLINE bool open_team_range(const HeddleLoop *loop, long *begin, long *end)
{
    uint32_t kind = loop->schedule & HEDDLE_SCHEDULE_KIND;
    long schedule = kind == HEDDLE_SCHEDULE_RUNTIME ? GOMP_RUNTIME : kind ? kind : GOMP_STATIC;
    long chunk = loop->chunk ? loop->chunk : schedule != GOMP_STATIC;
    if (loop->schedule & (HEDDLE_SCHEDULE_MONOTONIC | HEDDLE_SCHEDULE_ORDERED))
        schedule |= GOMP_MONOTONIC;
    if (loop->ordered_depth)
        return GOMP_loop_doacross_start(loop->ordered_depth, loop->ordered_counts, schedule, chunk, begin, end, NULL,
                                        NULL);
    if (loop->schedule & HEDDLE_SCHEDULE_ORDERED)
        return GOMP_loop_ordered_start(loop->team_begin, loop->team_end, 1, schedule, chunk, begin, end, NULL, NULL);
    return GOMP_loop_start(loop->team_begin, loop->team_end, 1, schedule, chunk, begin, end, NULL, NULL);
}

INLINED int OPERATION(next_chunk)(HeddleLoop *loop)
{
    if (!needs_libgomp(loop))
        return take_dealt_chunk(loop, loop->chunk);
    long begin, end;
    bool is_taken;
    if (!loop->is_open)
        is_taken = open_team_range(loop, &begin, &end);
    else if (loop->schedule & HEDDLE_SCHEDULE_ORDERED && !loop->ordered_depth)
        is_taken = GOMP_loop_ordered_runtime_next(&begin, &end);
    else
        is_taken = GOMP_loop_runtime_next(&begin, &end);
    loop->is_open = true;
    loop->begin = is_taken ? begin : 0;
    loop->end = is_taken ? end : 0;
    if (is_taken || !take_next_team_range(loop))
        return is_taken;
    GOMP_loop_end_nowait();
    loop->is_open = false;
    return true;
}

INLINED void OPERATION(end_loop)(HeddleLoop *loop)
{
    if (needs_libgomp(loop) && loop->is_open)
        GOMP_loop_end_nowait();
}

INLINED void OPERATION(enter_ordered)(void)
{
    GOMP_ordered_start();
}

INLINED void OPERATION(leave_ordered)(void)
{
    GOMP_ordered_end();
}

/* No loop with a volatile access is widened, even one that gets here through a call. */
INLINED void OPERATION(keep_lanes_apart)(void)
{
    volatile char mark = 0;
    (void)mark;
}

/* libgomp reads as many numbers as the loop has. */
INLINED void OPERATION(wait_for_iteration)(const uint64_t *name)
{
    GOMP_doacross_wait(name[0], name[1], name[2], name[3], name[4], name[5], name[6], name[7]);
}

INLINED void OPERATION(finish_iteration)(const uint64_t *name)
{
    GOMP_doacross_post(name);
}

/* ---- Synchronization ---- */

INLINED void OPERATION(barrier)(void)
{
    GOMP_barrier();
}

INLINED int OPERATION(cancellable_barrier)(void)
{
    return GOMP_barrier_cancel();
}

INLINED int OPERATION(cancel)(int construct, int cancels)
{
    return GOMP_cancel(construct, cancels);
}

INLINED int OPERATION(single)(void)
{
    return GOMP_single_start();
}

/* An empty loop is how libgomp lends a team some memory. */
void OPERATION(broadcast)(void *object, size_t size)
{
    void *shared = (void *)sizeof(void *);
    GOMP_loop_start(0, 0, 1, GOMP_STATIC, 0, NULL, NULL, NULL, &shared);
    void **source = shared;
    if (omp_get_thread_num() == 0)
        *source = object;
    GOMP_barrier();
    if (*source != object)
        __builtin_memcpy(object, *source, size);
    GOMP_loop_end();
}

INLINED uint64_t OPERATION(turns)(void)
{
    return 1;
}

INLINED int OPERATION(has_turn)(uint64_t turns)
{
    return true;
}

INLINED uint64_t OPERATION(pass_turn)(uint64_t turns)
{
    return 0;
}

INLINED void OPERATION(enter_critical)(void *lock)
{
    if (lock)
        GOMP_critical_name_start(lock);
    else
        GOMP_critical_start();
}

INLINED void OPERATION(leave_critical)(void *lock)
{
    if (lock)
        GOMP_critical_name_end(lock);
    else
        GOMP_critical_end();
}

INLINED void OPERATION(enter_atomic)(void)
{
    GOMP_atomic_start();
}

INLINED void OPERATION(leave_atomic)(void)
{
    GOMP_atomic_end();
}

/* ---- Reductions. Threads add their parts in order of their numbers, so that every run gives the same bits. ---- */

INLINED void OPERATION(fold_in_team)(Combiner *combine, char *mine, char *other, size_t size, size_t align,
                                     size_t count, size_t offset, int among)
{
}

INLINED int OPERATION(is_last_team)(void)
{
    return true;
}

INLINED void OPERATION(fold_teams)(Combiner *combine, char *mine, char *other, size_t size, size_t align, size_t count,
                                   size_t offset, int among)
{
}

static __attribute__((noinline)) void wait_for_earlier_threads(void)
{
    long begin, end;
    GOMP_loop_ordered_start(0, omp_get_num_threads(), 1, GOMP_STATIC, 1, &begin, &end, NULL, NULL);
    GOMP_ordered_start();
}

INLINED int OPERATION(enter_reduction)(int among)
{
    wait_for_earlier_threads();
    return true;
}

__attribute__((noinline)) void OPERATION(leave_reduction)(void)
{
    long begin, end;
    GOMP_ordered_end();
    GOMP_loop_ordered_runtime_next(&begin, &end);
    GOMP_loop_end_nowait();
}

/* ---- Tasks ---- */

INLINED void OPERATION(task)(Region *region, void *record, size_t size, size_t align, int may_defer, uint32_t flags,
                             void **dependences, int priority, void *event)
{
    GOMP_task(region, record, NULL, size, align, may_defer, flags, dependences, priority, event);
}

INLINED void OPERATION(wait_for_tasks)(void **dependences)
{
    if (dependences)
        GOMP_taskwait_depend(dependences);
    else
        GOMP_taskwait();
}

INLINED void OPERATION(yield)(void)
{
    GOMP_taskyield();
}

INLINED void OPERATION(begin_taskgroup)(void)
{
    GOMP_taskgroup_start();
}

INLINED void OPERATION(end_taskgroup)(void)
{
    GOMP_taskgroup_end();
}

INLINED uint64_t OPERATION(count_tasks)(uint64_t count, uint64_t grain, uint64_t wanted, uint64_t fixed_grain)
{
    enum { TASKS_PER_THREAD = 4 };
    return count_tasks(count, grain, wanted, fixed_grain, TASKS_PER_THREAD * (uint64_t)omp_get_num_threads());
}

INLINED uint64_t OPERATION(task_begin)(uint64_t count, uint64_t task, uint64_t tasks, uint64_t fixed_grain)
{
    return task_begin(count, task, tasks, fixed_grain);
}

/* ---- Memory ---- */

INLINED void *OPERATION(allocate)(size_t size, size_t align, uintptr_t allocator)
{
    return GOMP_alloc(align, size, allocator);
}

INLINED void OPERATION(free)(void *memory)
{
    GOMP_free(memory, omp_null_allocator);
}

INLINED void *OPERATION(move_to_allocator)(const void *object, size_t size, size_t align, uintptr_t allocator)
{
    return __builtin_memcpy(GOMP_alloc(align, size, allocator), object, size);
}

/* On cache lines of its own, since a thread works in it. */
INLINED void *OPERATION(allocate_scratch)(size_t size)
{
    enum { CACHE_LINE = 64 };
    return GOMP_alloc(CACHE_LINE, size + CACHE_LINE, omp_default_mem_alloc);
}

INLINED void OPERATION(free_scratch)(void *memory)
{
    GOMP_free(memory, omp_default_mem_alloc);
}

INLINED void OPERATION(error)(const char *message, int is_fatal)
{
    if (is_fatal)
        GOMP_error(message, SIZE_MAX);
    else
        GOMP_warning(message, SIZE_MAX);
}

/* ---- Routines that libgomp lacks, or that can be folded ---- */

INLINED int OPERATION(omp_is_initial_device)(void)
{
    return true;
}

INLINED void OPERATION(omp_init_lock_with_hint)(omp_lock_t *lock, omp_sync_hint_t hint)
{
    omp_init_lock(lock);
}

INLINED void OPERATION(omp_init_nest_lock_with_hint)(omp_nest_lock_t *lock, omp_sync_hint_t hint)
{
    omp_init_nest_lock(lock);
}
