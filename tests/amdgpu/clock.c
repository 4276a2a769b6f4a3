// The clock counts nanoseconds at each processor's own tick rate. In the simulator an instruction takes one.
// RUN: for gpu in gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   %heddle --target=amdgcn-amd-amdhsa -mcpu=$gpu -O2 %s -o %t.hsaco && \
// RUN:   %command launch %t.hsaco timed --device sim:$gpu --stats out:%t.time:8 > %t.stats 2>&1 && \
// RUN:   off=$(( $(od -An -td8 %t.time) - $(grep -m1 instructions %t.stats | tr -dc 0-9) )) && \
// RUN:   test ${off#-} -lt 100 || exit 1; \
// RUN: done
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -S %s -o - | FileCheck %s
#include <gpuintrin.h>

// CHECK: s_memrealtime
// CHECK: s_mul{{.*}}, 40
__gpu_kernel void timed(unsigned long *time)
{
    for (int i = 0; i < 1000; i++)
        __builtin_amdgcn_s_sleep(1);
    *time = __builtin_heddle_clock();
}
