/* Stops a thread before it outgrows its stack. src/parallel/omp/gpu_stack.c puts in the calls. */
#include "omp/gpu.h"

/* On NVIDIA. Each thread's stack is at the same addresses, so they all store one value here. */
static uint64_t stack_start;

INLINE uint64_t read_stack_start(void)
{
    return __scoped_atomic_load_n(&stack_start, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

INLINED void OPERATION(note_stack_start)(uint64_t position)
{
    if (is_nvidia() && read_stack_start() != position)
        __scoped_atomic_store_n(&stack_start, position, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

/* On AMD the stack grows up from offset 0. PTX says neither where it starts nor which way it grows. */
INLINE uint64_t stack_in_use(uint64_t position)
{
    if (!is_nvidia())
        return (uint32_t)position;
    uint64_t start = read_stack_start();
    return position < start ? start - position : position - start;
}

INLINED void OPERATION(check_stack)(uint64_t position, size_t size, size_t align)
{
    uint64_t used = stack_in_use(position), room = __heddle_environment.stack_bytes;
    if (size > room || used + align > room - size)
        OPERATION(stop)("stack overflow; OMP_STACKSIZE sets the size of a thread's stack", "", 0, "");
}
