/* The routines of <omp.h> on a GPU, apart from the locks. One that is not here cannot be called in a kernel. */
#include "omp/gpu.h"

#include <omp.h>

#define ANSWER(routine, value)         \
    INLINED int ROUTINE(routine)(void) \
    {                                  \
        return value;                  \
    }

ANSWER(omp_get_thread_num, OPERATION(thread)())
ANSWER(omp_get_num_threads, OPERATION(threads)())
ANSWER(omp_get_max_threads, OPERATION(usual_threads)())
ANSWER(omp_get_thread_limit, __heddle_environment.thread_limit)
ANSWER(omp_get_num_procs, __heddle_environment.thread_limit)
ANSWER(omp_get_team_num, OPERATION(team)())
ANSWER(omp_get_num_teams, OPERATION(teams)())
ANSWER(omp_get_max_teams, __heddle_environment.max_teams)
ANSWER(omp_get_teams_thread_limit, __heddle_environment.thread_limit)
ANSWER(omp_get_level, OPERATION(level)())
ANSWER(omp_get_active_level, OPERATION(outer_threads)() > 1)
ANSWER(omp_in_parallel, OPERATION(outer_threads)() > 1)
ANSWER(omp_get_max_active_levels, 1)
ANSWER(omp_get_supported_active_levels, 1)
ANSWER(omp_get_nested, false)
ANSWER(omp_get_dynamic, false)
ANSWER(omp_get_cancellation, false)
ANSWER(omp_in_final, true)
ANSWER(omp_get_max_task_priority, 0)
ANSWER(omp_get_num_places, 0)
ANSWER(omp_get_place_num, -1)
ANSWER(omp_get_partition_num_places, 0)
ANSWER(omp_is_initial_device, false)
ANSWER(omp_get_device_num, __heddle_environment.device_number)
ANSWER(omp_get_default_device, __heddle_environment.device_number)
ANSWER(omp_get_num_devices, __heddle_environment.device_count)
ANSWER(omp_get_initial_device, __heddle_environment.device_count)

int ROUTINE(omp_get_ancestor_thread_num)(int level)
{
    return level < 0 || level > OPERATION(level)() ? -1 : level == 1 ? OPERATION(outer_thread)() : 0;
}

int ROUTINE(omp_get_team_size)(int level)
{
    return level < 0 || level > OPERATION(level)() ? -1 : level == 1 ? OPERATION(outer_threads)() : 1;
}

void ROUTINE(omp_set_num_threads)(int threads)
{
    OPERATION(set_usual_threads)(threads);
}

/* OpenMP lets these four have no effect where there is no choice. */

void ROUTINE(omp_set_dynamic)(int is_dynamic)
{
}

void ROUTINE(omp_set_nested)(int is_nested)
{
}

void ROUTINE(omp_set_max_active_levels)(int levels)
{
}

void ROUTINE(omp_set_schedule)(omp_sched_t kind, int chunk)
{
}

void ROUTINE(omp_get_schedule)(omp_sched_t *kind, int *chunk)
{
    *kind = omp_sched_static;
    *chunk = 1;
}

omp_proc_bind_t ROUTINE(omp_get_proc_bind)(void)
{
    return omp_proc_bind_false;
}

double ROUTINE(omp_get_wtick)(void)
{
    return 1e-9;
}

double ROUTINE(omp_get_wtime)(void)
{
    return (double)__builtin_heddle_clock() * ROUTINE(omp_get_wtick)();
}

/* ---- Allocators. All draw on the heap; one that is made here is a mark and an alignment. ---- */

#define MADE_ON_DEVICE ((uintptr_t)1 << 63)

omp_allocator_handle_t ROUTINE(omp_init_allocator)(omp_memspace_handle_t space, int count,
                                                   const omp_alloctrait_t traits[])
{
    uintptr_t align = 1;
    for (int i = 0; i < count; i++) {
        if (traits[i].key == omp_atk_alignment && traits[i].value != omp_atv_default)
            align = traits[i].value;
    }
    return MADE_ON_DEVICE | align;
}

void ROUTINE(omp_destroy_allocator)(omp_allocator_handle_t allocator)
{
}

omp_allocator_handle_t ROUTINE(omp_get_default_allocator)(void)
{
    return omp_default_mem_alloc;
}

void *ROUTINE(omp_aligned_alloc)(size_t align, size_t size, omp_allocator_handle_t allocator)
{
    size_t least = allocator & MADE_ON_DEVICE ? allocator - MADE_ON_DEVICE : 1;
    return size ? OPERATION(heap_allocate)(size, align > least ? align : least) : NULL;
}

void *ROUTINE(omp_alloc)(size_t size, omp_allocator_handle_t allocator)
{
    return ROUTINE(omp_aligned_alloc)(1, size, allocator);
}

void *ROUTINE(omp_aligned_calloc)(size_t align, size_t count, size_t size, omp_allocator_handle_t allocator)
{
    void *memory =
        __builtin_mul_overflow(count, size, &size) ? NULL : ROUTINE(omp_aligned_alloc)(align, size, allocator);
    return memory ? __builtin_memset(memory, 0, size) : NULL;
}

void *ROUTINE(omp_calloc)(size_t count, size_t size, omp_allocator_handle_t allocator)
{
    return ROUTINE(omp_aligned_calloc)(1, count, size, allocator);
}

void ROUTINE(omp_free)(void *memory, omp_allocator_handle_t allocator)
{
    OPERATION(heap_free)(memory);
}

void *ROUTINE(omp_realloc)(void *memory, size_t size, omp_allocator_handle_t allocator,
                           omp_allocator_handle_t old_allocator)
{
    void *moved = ROUTINE(omp_alloc)(size, allocator);
    if (!memory || (size && !moved))
        return moved;
    size_t old_size = OPERATION(heap_size)(memory);
    __builtin_memcpy(moved, memory, size < old_size ? size : old_size);
    OPERATION(heap_free)(memory);
    return moved;
}

void *OPERATION(allocate)(size_t size, size_t align, uintptr_t allocator)
{
    void *memory = ROUTINE(omp_aligned_alloc)(align, size ? size : 1, allocator);
    if (!memory)
        OPERATION(stop)("the device's heap is full; HEDDLE_HEAP sets its size in MiB", "", 0, "");
    return memory;
}

void OPERATION(free)(void *memory)
{
    OPERATION(heap_free)(memory);
}

void *OPERATION(move_to_allocator)(const void *object, size_t size, size_t align, uintptr_t allocator)
{
    return __builtin_memcpy(OPERATION(allocate)(size, align, allocator), object, size);
}

void *OPERATION(allocate_scratch)(size_t size)
{
    return OPERATION(allocate)(size, HEAP_GRAIN, omp_default_mem_alloc);
}

void OPERATION(free_scratch)(void *memory)
{
    OPERATION(heap_free)(memory);
}

void OPERATION(error)(const char *message, int is_fatal)
{
    if (is_fatal)
        OPERATION(stop)(message, "", 0, "");
    OPERATION(print)(STREAM_ERROR, "warning: %s\n", &(uint64_t){(uintptr_t)message});
}
