/* Stops a thread before it outgrows its stack. src/parallel/omp_gpu_stack.c puts in the calls. */
#include "omp/gpu.h"

/* Each thread's stack is at the same addresses, so they all store one value here. */
static uint64_t stack_start;

INLINED void OPERATION(note_stack_start)(uint64_t position)
{
    if (__scoped_atomic_load_n(&stack_start, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP) != position)
        __scoped_atomic_store_n(&stack_start, position, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

/* The stack grows down on NVIDIA's cards, and up on AMD's. */
INLINED void OPERATION(check_stack)(uint64_t position, size_t size, size_t align)
{
    uint64_t start = __scoped_atomic_load_n(&stack_start, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    uint64_t used = position < start ? start - position : position - start, room = __heddle_environment.stack_bytes;
    if (size > room || used + align > room - size)
        OPERATION(stop)("stack overflow; OMP_STACKSIZE sets the size of a thread's stack", "", 0, "");
}
