/* What the files of the GPU side of OpenMP share. The same C serves waves of 32 and of 64 lanes.
 *
 * No code here may wait for another lane of its own wave, except at a barrier that the whole wave reaches: on AMD
 * processors the lanes of a wave make no progress on their own. */
#ifndef HEDDLE_OMP_GPU_H
#define HEDDLE_OMP_GPU_H

#define OPERATION(name) __heddle_omp_##name
#include "abi/omp_device.h"
#include "omp/operations.h"

/* In a target region, a call of NAME goes to ROUTINE(NAME). The host's code in this library must not find these. */
#define ROUTINE(name) __heddle_device_##name

#define SHARED __attribute__((address_space(3), loader_uninitialized))
#define OUT_OF_LINE __attribute__((noinline))

/* src/parallel defines these for each kernel. */
extern DeviceEnvironment __heddle_environment;
KernelMode OPERATION(mode)(void);
int OPERATION(may_nest)(void); /* whether a thread may start a region that it runs alone */
void OPERATION(run_region)(uint32_t number, void *record);

/* ---- gpu_threads.c ---- */

/* Whether this is the thread that runs a team's own code in a generic kernel. */
int OPERATION(is_main_thread)(void);
int OPERATION(level)(void);
/* The size of the team of the outermost parallel region around this thread, and its number there. */
int OPERATION(outer_threads)(void);
int OPERATION(outer_thread)(void);
int OPERATION(usual_threads)(void);
void OPERATION(set_usual_threads)(int threads);

/* ---- gpu_sync.c ---- */

void OPERATION(lock)(uint32_t *lock);
void OPERATION(unlock)(uint32_t *lock);

/* ---- lib/libc ---- */

/* Null if the heap is full. */
void *OPERATION(heap_allocate)(size_t size, size_t align);
void OPERATION(heap_free)(void *memory);
size_t OPERATION(heap_size)(const void *memory);
/* Each argument is in a word of its own. */
void OPERATION(print)(uint32_t stream, const char *format, const uint64_t *arguments);
_Noreturn void OPERATION(stop)(const char *message, const char *file, uint32_t line, const char *function);

INLINE uint32_t thread_index(void)
{
    return __builtin_heddle_thread_id(0);
}

INLINE uint32_t block_size(void)
{
    return __builtin_heddle_block_size(0);
}

INLINE uint32_t wave_size(void)
{
    return __builtin_heddle_lane_count();
}

INLINE bool is_nvidia(void)
{
    enum { ARCH_NVPTX = 1 };
    return __builtin_heddle_arch() == ARCH_NVPTX;
}

INLINE bool is_cpu(void)
{
    enum { ARCH_BLOCKS = 3 };
    return __builtin_heddle_arch() == ARCH_BLOCKS;
}

#endif
