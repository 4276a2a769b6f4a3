// Each misuse is an error at its line, and leaves no output.
// RUN: rm -f %t.o; for case in LACKING WAVE_SIZE FUTURE VARIABLE SCOPE MEMORY ORDER PREDICATE PATTERN MASK WIDE SHARED STACK; do \
// RUN:   not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -c -D$case %s -o %t.o 2> %t.errors && \
// RUN:   FileCheck %s --check-prefix=$case < %t.errors && test ! -e %t.o || exit 1; \
// RUN: done
#include <gpuintrin.h>

typedef int Int4 __attribute__((ext_vector_type(4)));

// SHARED: errors.c:[[@LINE+2]]:{{.*}} error: 'k' needs 80000 bytes of shared memory, and the limit is 65536
// STACK:  errors.c:[[@LINE+1]]:{{.*}} error: 'k' needs 200000 bytes of stack for each thread
__gpu_kernel void k(int *x, int n)
{
#if LACKING
    // LACKING: errors.c:[[@LINE+1]]:10: error: '__builtin_amdgcn_mov_dpp8' {{.*}} gfx90a
    *x = __builtin_amdgcn_mov_dpp8(n, 1);
#elif WAVE_SIZE
    // WAVE_SIZE: errors.c:[[@LINE+1]]:10: error: '__builtin_amdgcn_ballot_w32' {{.*}} gfx90a
    *x = __builtin_amdgcn_ballot_w32(n);
#elif FUTURE
    // FUTURE: errors.c:[[@LINE+1]]:5: error: {{.*}}'__builtin_amdgcn_permlane16_swap'
    __builtin_amdgcn_permlane16_swap(n, n, 0, 0);
#elif VARIABLE
    // VARIABLE: errors.c:[[@LINE+1]]:38: error: {{.*}}constant
    *x = __builtin_amdgcn_mov_dpp(n, n, 15, 15, 0);
#elif SCOPE
    // SCOPE: errors.c:[[@LINE+1]]:46: error: unknown scope or memory 'galaxy'
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "galaxy");
#elif MEMORY
    // MEMORY: errors.c:[[@LINE+1]]:{{.*}} error: argument 2 of '__builtin_amdgcn_fence' is not a scope
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "local");
#elif ORDER
    // ORDER: errors.c:[[@LINE+1]]:{{.*}} error: argument 3 of '__builtin_amdgcn_atomic_inc32' is not a memory order
    __builtin_amdgcn_atomic_inc32(x, n, 9, "agent");
#elif PREDICATE
    // PREDICATE: errors.c:[[@LINE+1]]:{{.*}} error: argument 3 of '__builtin_amdgcn_uicmp' is not a predicate
    *x = __builtin_amdgcn_uicmp(*x, n, 4);
#elif PATTERN
    // PATTERN: errors.c:[[@LINE+1]]:{{.*}} error: 0x161 is not a DPP pattern of gfx90a
    *x = __builtin_amdgcn_mov_dpp(n, 0x161, 15, 15, 0);
#elif MASK
    // MASK: errors.c:[[@LINE+1]]:{{.*}} error: argument 3 of '__builtin_amdgcn_mov_dpp' must be from 0 to 15
    *x = __builtin_amdgcn_mov_dpp(n, 0x111, 16, 15, 0);
#elif WIDE
    // WIDE: errors.c:[[@LINE+1]]:{{.*}} error: '__builtin_amdgcn_mov_dpp' cannot move a value of this type
    *(Int4 *)x = __builtin_amdgcn_mov_dpp(*(Int4 *)x, 0x111, 15, 15, 0);
#elif SHARED
    static __gpu_local int tile[20000] __attribute__((loader_uninitialized));
    tile[n] = *x;
    *x = tile[*x];
#elif STACK
    volatile int history[50000];
    *x = history[n];
#endif
}
