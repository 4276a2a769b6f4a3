/* Teams and threads on a GPU: who a thread is, and how a generic kernel hands work to its threads.
 *
 * In a generic kernel the whole block meets at the hardware barrier twice for each parallel region: to start it and to
 * end it. Barriers inside the region count only its own threads, so they are made of atomics. */
#include "omp/gpu.h"

enum { NO_REGION = 0 };

/* What did not fit the team's stack. */
typedef struct Overflow {
    struct Overflow *previous;
    uint64_t mark;
} Overflow;

static SHARED struct {
    uint32_t region, size, usual_size;
    uint32_t arrived, generation;
    void *record;
    uint64_t stack_top;
    Overflow *overflow;
} team;

static SHARED _Alignas(16) char team_stack[TEAM_STACK_BYTES];

/* How many regions each thread is running alone. */
static SHARED uint8_t nesting[MAX_TEAM_THREADS];

INLINE bool is_generic(void)
{
    return OPERATION(mode)() == KERNEL_GENERIC;
}

INLINE uint32_t depth_alone(void)
{
    return OPERATION(may_nest)() ? nesting[thread_index()] : 0;
}

INLINE bool is_worker(void)
{
    return OPERATION(mode)() != KERNEL_SERIAL && !OPERATION(is_main_thread)();
}

INLINED int OPERATION(is_main_thread)(void)
{
    return is_generic() && thread_index() == block_size() - 1;
}

INLINED int OPERATION(team)(void)
{
    uint32_t block = __builtin_heddle_block_id(0);
    return OPERATION(mode)() == KERNEL_SERIAL ? block * block_size() + thread_index() : block;
}

INLINED int OPERATION(teams)(void)
{
    return __builtin_heddle_grid_size(0) * (OPERATION(mode)() == KERNEL_SERIAL ? block_size() : 1);
}

INLINED int OPERATION(outer_thread)(void)
{
    return is_worker() ? thread_index() : 0;
}

INLINED int OPERATION(outer_threads)(void)
{
    return !is_worker() ? 1 : is_generic() ? team.size : block_size();
}

INLINED int OPERATION(thread)(void)
{
    return depth_alone() ? 0 : OPERATION(outer_thread)();
}

INLINED int OPERATION(threads)(void)
{
    return depth_alone() ? 1 : OPERATION(outer_threads)();
}

INLINED int OPERATION(level)(void)
{
    return is_worker() + depth_alone();
}

INLINED int OPERATION(usual_threads)(void)
{
    return is_generic() ? team.usual_size : __heddle_environment.thread_limit;
}

INLINED void OPERATION(set_usual_threads)(int threads)
{
    if (OPERATION(is_main_thread)() && !depth_alone() && threads > 0)
        team.usual_size = threads;
}

INLINED void OPERATION(barrier)(void)
{
    if (OPERATION(mode)() == KERNEL_SERIAL || depth_alone() || OPERATION(is_main_thread)())
        return;
    if (!is_generic()) {
        __builtin_heddle_sync_threads();
        return;
    }
    uint32_t generation = __scoped_atomic_load_n(&team.generation, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    if (__scoped_atomic_fetch_add(&team.arrived, 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP) == team.size - 1) {
        __scoped_atomic_store_n(&team.arrived, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
        __scoped_atomic_store_n(&team.generation, generation + 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
    }
    while (__scoped_atomic_load_n(&team.generation, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) == generation)
        __builtin_heddle_sleep();
}

/* ---- Starting kernels and regions ---- */

INLINE void wait_for_work(void)
{
    for (;;) {
        __builtin_heddle_sync_threads_unaligned();
        uint32_t region = __builtin_heddle_read_first_lane(UINT64_MAX >> (64 - wave_size()), team.region);
        if (region == NO_REGION)
            return;
        if (thread_index() < team.size)
            OPERATION(run_region)(region, team.record);
        __builtin_heddle_sync_threads_unaligned();
    }
}

/* Says whether this thread runs the target region's code. */
INLINED int OPERATION(start_kernel)(void)
{
    if (OPERATION(may_nest)())
        nesting[thread_index()] = 0;
    if (!is_generic())
        return true;
    /* Asked of the wave, so that a back end can see that its lanes agree. */
    if (__builtin_heddle_read_first_lane(__builtin_heddle_active_lanes(), thread_index()) != block_size() - 1) {
        wait_for_work();
        return false;
    }
    team.usual_size = __heddle_environment.thread_limit;
    team.arrived = team.generation = 0;
    team.stack_top = 0;
    team.overflow = NULL;
    return true;
}

INLINED void OPERATION(finish_kernel)(void)
{
    if (is_generic()) {
        team.region = NO_REGION;
        __builtin_heddle_sync_threads_unaligned();
    }
}

INLINED void OPERATION(fork_alone)(Region *region, void *record)
{
    nesting[thread_index()]++;
    region(record);
    nesting[thread_index()]--;
}

/* For the main thread, outside any region. A region of one thread goes to a worker too, so that its code is needed
 * only there. */
INLINED void OPERATION(fork_workers)(uint32_t number, void *record, uint32_t threads)
{
    uint32_t limit = __heddle_environment.thread_limit;
    threads = threads ? threads : team.usual_size;
    team.size = threads < limit ? threads : limit;
    team.region = number;
    team.record = record;
    __builtin_heddle_sync_threads_unaligned();
    __builtin_heddle_sync_threads_unaligned();
}

/* For code that both the main thread and workers run. */
INLINED void OPERATION(fork_either_way)(uint32_t number, void *record, uint32_t threads, Region *region)
{
    if (OPERATION(is_main_thread)())
        OPERATION(fork_workers)(number, record, threads);
    else
        OPERATION(fork_alone)(region, record);
}

/* ---- The main thread's locals that its workers may see. For any other thread these do nothing. ---- */

static OUT_OF_LINE void *push_overflow(uint64_t mark, size_t size, size_t align)
{
    size_t header = align > sizeof(Overflow) ? align : sizeof(Overflow);
    Overflow *overflow = OPERATION(allocate)(header + size, align, 0);
    *overflow = (Overflow){team.overflow, mark};
    team.overflow = overflow;
    return (char *)overflow + header;
}

static OUT_OF_LINE void pop_overflows(uint64_t mark)
{
    while (team.overflow && team.overflow->mark >= mark) {
        Overflow *overflow = team.overflow;
        team.overflow = overflow->previous;
        OPERATION(heap_free)(overflow);
    }
}

INLINED uint64_t OPERATION(team_stack_mark)(void)
{
    return OPERATION(is_main_thread)() ? team.stack_top : 0;
}

INLINED void *OPERATION(push_team_stack)(size_t size, size_t align)
{
    if (!OPERATION(is_main_thread)())
        return NULL;
    uint64_t mark = team.stack_top;
    team.stack_top = mark + (size / 16 + 1) * 16;
    return team.stack_top <= TEAM_STACK_BYTES && align <= 16 ? (char *)&team_stack[mark]
                                                             : push_overflow(mark, size, align);
}

INLINED void OPERATION(pop_team_stack)(uint64_t mark)
{
    if (!OPERATION(is_main_thread)())
        return;
    if (team.overflow)
        pop_overflows(mark);
    team.stack_top = mark;
}
