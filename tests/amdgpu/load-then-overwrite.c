// A load of memory that the kernel writes later stays before that write, and a scalar one is also awaited before it.
// RUN: for gpu in gfx90a gfx942 gfx1100 gfx1200; do for kernel in same_wave other_wave indexed indexed_by_lane; do \
// RUN:   %heddle --target=amdgcn-amd-amdhsa -mcpu=$gpu -O2 %s -o %t.hsaco && \
// RUN:   head -c 1024 /dev/zero > %t.zeros && \
// RUN:   %command launch %t.hsaco $kernel --device sim:$gpu --block 128 in:%t.zeros out:%t.seen:4 && \
// RUN:   od -An -td4 %t.seen | FileCheck %s || exit 1; \
// RUN: done; done
// CHECK: {{^ *0$}}
#include <gpuintrin.h>

#define LANE __gpu_thread_id_x()

__gpu_kernel void same_wave(int *restrict cells, int *restrict seen)
{
    if (__gpu_read_first_lane_u32(__gpu_lane_mask(), LANE))
        return;
    int old = cells[64];
    cells[64] = 1;
    *seen = old;
}

__gpu_kernel void other_wave(int *restrict cells, int *restrict seen)
{
    int old = cells[64];
    __gpu_sync_threads();
    *seen = old;
    cells[64] = 1;
}

__gpu_kernel void indexed(int *restrict cells, int *restrict seen)
{
    if (__gpu_read_first_lane_u32(__gpu_lane_mask(), LANE))
        return;
    int old = cells[cells[3] + 64];
    cells[64] = 1;
    *seen = old;
}

// The second load waits for the first, and the store must not be scheduled into that gap.
__gpu_kernel void indexed_by_lane(int *restrict cells, int *restrict seen)
{
    int old = cells[cells[LANE] + LANE];
    cells[LANE] = (int)LANE;
    *seen = old;
}
