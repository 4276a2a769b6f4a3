// Each kernel is correct when `fault` is 0, and has one mistake when it is 1. Reports name the line, cause and thread.
// RUN: for target in "nvptx64-nvidia-cuda -march=sm_90 -S" "amdgcn-amd-amdhsa -mcpu=gfx942" "amdgcn-amd-amdhsa -mcpu=gfx1200"; do \
// RUN:   %heddle --target=$target -O2 -gline-tables-only %s -o %t.code && rm -f %t.reports && \
// RUN:   device=$(echo $target | sed 's/.*=\([^ ]*\).*/sim:\1/') && \
// RUN:   for kernel in $(sed -n 's/^KERNEL(\(.*\))$/\1/p' %s); do \
// RUN:     launch() { %command launch %t.code $kernel --device $device --grid 2 --block 128 out:%t.data:1024 u32:$1; }; \
// RUN:     launch 0 && ! launch 1 2>> %t.reports || exit 1; \
// RUN:   done && FileCheck %s < %t.reports || exit 1; \
// RUN: done
#include <gpuintrin.h>

#define KERNEL(name) __gpu_kernel void name(uint32_t *data, uint32_t fault)
#define THREAD __gpu_thread_id_x()
#define MINE data[128 * __gpu_block_id_x() + THREAD]

[[clang::loader_uninitialized]] static __gpu_local uint32_t tile[128];

KERNEL(past_the_end)
{
    // CHECK: checks.c:[[@LINE+2]]:{{.*}} error: write of 4 bytes out of bounds: 0 bytes past the end of {{.*}}data' (1024 bytes)
    // CHECK-NEXT: in thread 127 of block 1, kernel 'past_the_end' on sim:
    data[128 * __gpu_block_id_x() + THREAD + fault] = 1;
}

KERNEL(before_the_start)
{
    // CHECK: checks.c:[[@LINE+1]]:{{.*}} error: read of 4 bytes out of bounds: 4 bytes before the start of
    data[THREAD + 128] = data[(int)THREAD - (int)fault];
}

KERNEL(null_pointer)
{
    // CHECK: checks.c:[[@LINE+1]]:{{.*}} error: write of 4 bytes through a null pointer
    ((uint32_t *)((uintptr_t)data * (1 - fault)))[THREAD] = 1;
}

KERNEL(read_too_soon)
{
    tile[THREAD] = THREAD;
    if (!fault)
        __gpu_sync_threads();
    // CHECK: error: data race: {{read|write}} at byte {{[0-9]+}} of {{the shared variable 'tile'|shared memory}}
    // CHECK-NEXT: thread {{[0-9]+}} {{wrote|read}} it at {{.*}}checks.c:{{.*}}, and no barrier lies between the two
    MINE = tile[127 - THREAD];
}

KERNEL(written_too_soon)
{
    tile[THREAD] = THREAD;
    __gpu_sync_threads();
    MINE = tile[127 - THREAD];
    if (!fault)
        __gpu_sync_threads();
    // CHECK: error: data race:
    tile[THREAD] = 1000;
    __gpu_sync_threads();
    MINE += tile[THREAD ^ 1];
}

KERNEL(barrier_for_some_lanes)
{
    if (!fault || THREAD < 7)
        // CHECK: error: {{.*}}not all threads {{.*}}reach this barrier
        // CHECK-NEXT: thread 7 has
        __gpu_sync_threads();
    data[THREAD] = 1;
}

KERNEL(barrier_for_some_waves)
{
    if (!fault || THREAD < 64)
        // CHECK: error: deadlock: not all threads reach this barrier
        // CHECK-NEXT: thread 64 has left the kernel
        __gpu_sync_threads();
    data[THREAD] = 1;
}

KERNEL(waits_for_a_later_block)
{
    if (__gpu_block_id_x() == fault)
        __atomic_store_n(data, 1, __ATOMIC_RELEASE);
    // CHECK: checks.c:[[@LINE+1]]:{{.*}} error: deadlock: this loop never ends
    while (!__atomic_load_n(data, __ATOMIC_ACQUIRE)) {}
}

KERNEL(unwritten_condition)
{
    if (THREAD != 5 || !fault)
        tile[THREAD] = THREAD;
    __gpu_sync_threads();
    // CHECK: checks.c:[[@LINE+3]]:{{.*}} error: an uninitialized value decides a branch
    // CHECK-NEXT: the latest read of bytes that nothing wrote was at {{.*}}checks.c:[[@LINE+2]]
    // CHECK-NEXT: in thread 4 of block 0
    if (tile[THREAD ^ 1] % 3)
        data[THREAD] = 1;
}

KERNEL(unwritten_index)
{
    if (THREAD != 5 || !fault)
        tile[THREAD] = THREAD;
    __gpu_sync_threads();
    // CHECK: checks.c:[[@LINE+1]]:{{.*}} error: an uninitialized value decides an address
    data[tile[THREAD ^ 1] % 128] = 1;
}

static __attribute__((noinline)) uint32_t descend(uint32_t depth, volatile uint32_t *above)
{
    volatile uint32_t here = depth;
    return depth ? descend(depth - 1, &here) + *above : 0;
}

KERNEL(deep_recursion)
{
    // CHECK: {{stack overflow|stack has overflowed}}
    // CHECK: called from {{.*}}checks.c
    MINE = descend(fault ? 100000 : 10, &MINE);
}

KERNEL(trap)
{
    if (THREAD == 70 && fault)
        // CHECK: checks.c:[[@LINE+2]]:{{.*}} error: the kernel stopped at a trap
        // CHECK-NEXT: in thread 70 of block 0
        __builtin_trap();
}
