/* OpenMP's operations on the host, over libgomp. They are inlined into each object, so that a program without target
 * regions needs no library of Heddle's. */
#define OPERATION(name) __heddle_host_##name
#include "abi/libgomp.h"
#include "omp/schedule.h"

#include <omp.h>

void GOMP_parallel(Region *region, void *record, unsigned threads, unsigned flags);
typedef bool LoopStart(long begin, long end, long step, long chunk, long *first, long *limit);
typedef bool RuntimeLoopStart(long begin, long end, long step, long *first, long *limit);
typedef bool DoacrossStart(unsigned depth, const uint64_t *counts, long chunk, long *first, long *limit);
LoopStart GOMP_loop_dynamic_start, GOMP_loop_guided_start;
LoopStart GOMP_loop_ordered_static_start, GOMP_loop_ordered_dynamic_start, GOMP_loop_ordered_guided_start;
RuntimeLoopStart GOMP_loop_runtime_start, GOMP_loop_ordered_runtime_start;
DoacrossStart GOMP_loop_doacross_static_start, GOMP_loop_doacross_dynamic_start, GOMP_loop_doacross_guided_start;
bool GOMP_loop_doacross_runtime_start(unsigned depth, const uint64_t *counts, long *first, long *limit);
bool GOMP_loop_runtime_next(long *first, long *limit);
bool GOMP_loop_ordered_runtime_next(long *first, long *limit);
void GOMP_loop_end_nowait(void);
void GOMP_ordered_start(void), GOMP_ordered_end(void);
void GOMP_doacross_post(const uint64_t *name), GOMP_doacross_wait(long first, ...);
void GOMP_barrier(void);
bool GOMP_barrier_cancel(void), GOMP_cancel(int construct, bool cancels), GOMP_single_start(void);
void GOMP_critical_start(void), GOMP_critical_end(void);
void GOMP_critical_name_start(void *lock), GOMP_critical_name_end(void *lock);
void GOMP_atomic_start(void), GOMP_atomic_end(void);
void GOMP_taskwait(void), GOMP_taskyield(void);
void GOMP_taskgroup_start(void), GOMP_taskgroup_end(void);
void *GOMP_single_copy_start(void);
void GOMP_single_copy_end(void *record);

/* abi/libgomp.h has <stdlib.h> where there is one. */
#if !__STDC_HOSTED__
void *aligned_alloc(size_t align, size_t size);
void free(void *memory);
_Noreturn void exit(int status);
#endif
int dprintf(int file, const char *format, ...);

/* ---- Regions ---- */

INLINED void OPERATION(fork_threads)(Region *region, void *record, uint32_t flags, uint32_t threads)
{
    GOMP_parallel(region, record, threads, flags >> HEDDLE_FORK_PLACEMENT_SHIFT);
}

INLINE uint32_t teams_wanted(uint32_t teams)
{
    teams = teams ? teams : (uint32_t)libgomp_max_teams();
    return teams ? teams : 1;
}

/* libgomp runs teams one after another, so there is one unless the program asks for more. */
INLINED void OPERATION(fork_teams)(Region *region, void *record, uint32_t flags, uint32_t teams, uint32_t thread_limit)
{
    libgomp_run_teams(region, record, teams_wanted(teams), thread_limit);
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

INLINE bool open_doacross_range(const HeddleLoop *loop, long chunk, long *first, long *limit)
{
    uint32_t depth = loop->ordered_depth;
    const uint64_t *counts = loop->ordered_counts;
    switch (loop->schedule & HEDDLE_SCHEDULE_KIND) {
    case HEDDLE_SCHEDULE_RUNTIME: return GOMP_loop_doacross_runtime_start(depth, counts, first, limit);
    case HEDDLE_SCHEDULE_DYNAMIC: return GOMP_loop_doacross_dynamic_start(depth, counts, chunk, first, limit);
    case HEDDLE_SCHEDULE_GUIDED: return GOMP_loop_doacross_guided_start(depth, counts, chunk, first, limit);
    default: return GOMP_loop_doacross_static_start(depth, counts, loop->chunk, first, limit);
    }
}

INLINE bool open_ordered_range(const HeddleLoop *loop, long chunk, long *first, long *limit)
{
    long begin = loop->team_begin, end = loop->team_end;
    switch (loop->schedule & HEDDLE_SCHEDULE_KIND) {
    case HEDDLE_SCHEDULE_RUNTIME: return GOMP_loop_ordered_runtime_start(begin, end, 1, first, limit);
    case HEDDLE_SCHEDULE_DYNAMIC: return GOMP_loop_ordered_dynamic_start(begin, end, 1, chunk, first, limit);
    case HEDDLE_SCHEDULE_GUIDED: return GOMP_loop_ordered_guided_start(begin, end, 1, chunk, first, limit);
    default: return GOMP_loop_ordered_static_start(begin, end, 1, loop->chunk, first, limit);
    }
}

/* Each of these schedules is monotonic, which serves for `nonmonotonic` too. */
INLINE bool open_team_range(const HeddleLoop *loop, long *first, long *limit)
{
    long begin = loop->team_begin, end = loop->team_end, chunk = loop->chunk ? loop->chunk : 1;
    if (loop->ordered_depth)
        return open_doacross_range(loop, chunk, first, limit);
    if (loop->schedule & HEDDLE_SCHEDULE_ORDERED)
        return open_ordered_range(loop, chunk, first, limit);
    switch (loop->schedule & HEDDLE_SCHEDULE_KIND) {
    case HEDDLE_SCHEDULE_RUNTIME: return GOMP_loop_runtime_start(begin, end, 1, first, limit);
    case HEDDLE_SCHEDULE_GUIDED: return GOMP_loop_guided_start(begin, end, 1, chunk, first, limit);
    default: return GOMP_loop_dynamic_start(begin, end, 1, chunk, first, limit);
    }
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

/* libgomp does not know of the `nowait` constructs that stay on a device's queues outside a parallel region. */
void OFFLOAD_ENTRY(wait_for_jobs)(void) __attribute__((weak));

INLINE void wait_for_jobs(void)
{
    if (OFFLOAD_ENTRY(wait_for_jobs))
        OFFLOAD_ENTRY(wait_for_jobs)();
}

INLINED void OPERATION(barrier)(void)
{
    wait_for_jobs();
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

/* From thread 0. The first thread to come lends the team a place for the address. */
void OPERATION(broadcast)(void *object, size_t size)
{
    void *own_place, **source = GOMP_single_copy_start();
    if (!source)
        GOMP_single_copy_end(source = &own_place);
    if (omp_get_thread_num() == 0)
        *source = object;
    GOMP_barrier();
    if (*source != object)
        __builtin_memcpy(object, *source, size);
    GOMP_barrier();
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

INLINED int OPERATION(fold_record)(Combiner *combine, char *mine, char *other, size_t size, size_t align, int among)
{
    return true;
}

INLINED void *OPERATION(open_table)(void *original, size_t offset, size_t size, size_t element_size)
{
    return original;
}

INLINED void OPERATION(close_table)(void *original, size_t offset, size_t size, size_t element_size)
{
}

static __attribute__((noinline)) void wait_for_earlier_threads(void)
{
    long begin, end;
    GOMP_loop_ordered_static_start(0, omp_get_num_threads(), 1, 1, &begin, &end);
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
    if (dependences)
        wait_for_jobs();
    libgomp_add_task(region, record, size, align, may_defer, flags, dependences, priority, event);
}

INLINED void OPERATION(wait_for_tasks)(void **dependences)
{
    wait_for_jobs();
    if (dependences)
        libgomp_wait_for(dependences);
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
    wait_for_jobs();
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

INLINED void OPERATION(error)(const char *message, int is_fatal)
{
    enum { STANDARD_ERROR = 2 };
    dprintf(STANDARD_ERROR, is_fatal ? "error: %s\n" : "warning: %s\n", message);
    if (is_fatal)
        exit(1);
}

/* ---- Memory ---- */

static void *allocate_plainly(size_t size, size_t align)
{
    void *memory = aligned_alloc(align, (size + align) & -align);
    if (!memory)
        OPERATION(error)("out of memory", true);
    return memory;
}

/* Before libgomp 11 a program cannot make allocators, and the predefined ones all give ordinary memory. */
void *OPERATION(allocate)(size_t size, size_t align, uintptr_t allocator)
{
    void *(*allocate)(size_t align, size_t size, uintptr_t allocator) = find_GOMP_alloc();
    return allocate ? allocate(align, size, allocator) : allocate_plainly(size, align);
}

void OPERATION(free)(void *memory)
{
    void (*release)(void *memory, uintptr_t allocator) = find_GOMP_free();
    if (release)
        release(memory, omp_null_allocator);
    else
        free(memory);
}

INLINED void *OPERATION(move_to_allocator)(const void *object, size_t size, size_t align, uintptr_t allocator)
{
    return __builtin_memcpy(OPERATION(allocate)(size, align, allocator), object, size);
}

/* On cache lines of its own, since a thread works in it. */
INLINED void *OPERATION(allocate_scratch)(size_t size)
{
    enum { CACHE_LINE = 64 };
    return allocate_plainly(size, CACHE_LINE);
}

INLINED void OPERATION(free_scratch)(void *memory)
{
    free(memory);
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
