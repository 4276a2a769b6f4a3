// Older processors give a kernel its thread ids in three registers, and leave flat_scratch for it to set up.
// RUN: for gpu in gfx908 gfx1030 gfx1100; do \
// RUN:   %command launch %s run --device sim:$gpu -O2 -fverify --block 3,5,7 out:%t.$gpu:420 || exit 1; \
// RUN: done
// RUN: cmp %t.gfx908 %t.gfx1100 && cmp %t.gfx1030 %t.gfx1100
// RUN: od -An -td4 -j416 %t.gfx1030 | grep -x ' *642'
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -O2 -S %s -o %t.s && FileCheck %s < %t.s

// CHECK-LABEL: run:
// CHECK:       s_add_u32 [[LOW:s[0-9]+]], [[LOW]], s
// CHECK-NEXT:  s_addc_u32 [[HIGH:s[0-9]+]], [[HIGH]], 0
// CHECK-NEXT:  s_setreg_b32 hwreg(20, 0, 32), [[LOW]]
// CHECK-NEXT:  s_setreg_b32 hwreg(21, 0, 32), [[HIGH]]

// The simulator notices if half of that is missing.
// RUN: %if llvm22 %{ sed '/hwreg(21/d' %t.s | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1030 -filetype=obj -o %t.o && \
// RUN:   ld.lld -shared %t.o -o %t.faulty && \
// RUN:   not %command launch %t.faulty run --device sim:gfx1030 out:%t.out:420 2>&1 | grep 'flat_scratch does not point' %}
#include <gpuintrin.h>

__attribute__((noinline)) static void place(int *digits)
{
    digits[0] = __gpu_thread_id_x();
    digits[1] = __gpu_thread_id_y();
    digits[2] = __gpu_thread_id_z();
}

__gpu_kernel void run(int *out)
{
    int digits[3];
    place(digits);
    out[__gpu_thread_id_x() + 3 * __gpu_thread_id_y() + 15 * __gpu_thread_id_z()] = digits[0] + 10 * digits[1] + 100 * digits[2];
}
