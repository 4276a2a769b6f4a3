// LLVM's tools find the code object, its descriptors and its metadata valid, and in agreement.
// REQUIRES: llvm22
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 %s -o %t.hsaco
// RUN: llvm-readelf -h -l -r --dyn-syms -n %t.hsaco 2>&1 | FileCheck %s --implicit-check-not=Invalid --implicit-check-not=warning
// RUN: llvm-objdump -D -j .rodata %t.hsaco | FileCheck %s --check-prefixes=DESCRIPTOR,CDNA
// RUN: for gpu in gfx1030 gfx1100 gfx1200; do \
// RUN:   %heddle --target=amdgcn-amd-amdhsa -mcpu=$gpu -O2 %s -o %t.$gpu && \
// RUN:   llvm-readelf -n %t.$gpu | FileCheck %s --check-prefix=VALID --implicit-check-not=Invalid && \
// RUN:   llvm-objdump -D -j .rodata %t.$gpu | FileCheck %s --check-prefixes=DESCRIPTOR,RDNA || exit 1; \
// RUN: done
//
// A planted fault, a misspelled key, is noticed.
// RUN: sed s/wavefront_size/wavefront_sise/ %t.hsaco > %t.broken
// RUN: llvm-readelf -n %t.broken | FileCheck %s --check-prefix=BROKEN
// BROKEN: Invalid AMDGPU Metadata
// VALID:  .wavefront_size: 32
#include <gpuintrin.h>

// CHECK:      OS/ABI: {{.*}}HSA
// CHECK-NEXT: ABI Version: 3
// CHECK-NEXT: Type: DYN
// CHECK:      Flags: 0x53f, gfx90a
// CHECK:      LOAD {{.*}} R E 0x1000
// CHECK:      R_AMDGPU_RELATIVE64
// CHECK-DAG:  FUNC GLOBAL PROTECTED {{.*}} scale
// CHECK-DAG:  64 OBJECT GLOBAL PROTECTED {{.*}} scale.kd
// CHECK:      .address_space: global
// CHECK-NEXT: .offset: 0
// CHECK:      .offset: 8
// CHECK-NEXT: .size: 1
// CHECK:      .offset: 16
// CHECK-NEXT: .size: 16
// CHECK:      .offset: 32
// CHECK-NEXT: .size: 4
// CHECK-NEXT: .value_kind: hidden_block_count_x
// CHECK:      .group_segment_fixed_size: 400
// CHECK:      .kernarg_segment_size: 288
// CHECK:      .private_segment_fixed_size: 208
// CHECK:      .uses_dynamic_stack: false
// CHECK:      amdhsa.target: amdgcn-amd-amdhsa--gfx90a

// DESCRIPTOR:      .amdhsa_kernel scale
// DESCRIPTOR-NEXT: .amdhsa_group_segment_fixed_size 400
// DESCRIPTOR-NEXT: .amdhsa_private_segment_fixed_size 208
// DESCRIPTOR-NEXT: .amdhsa_kernarg_size 288
// DESCRIPTOR:      .amdhsa_float_denorm_mode_32 3
// DESCRIPTOR:      .amdhsa_system_vgpr_workitem_id 1
// CDNA:            .amdhsa_user_sgpr_flat_scratch_init 1
// RDNA:            .amdhsa_wavefront_size32 1

struct range { double low, high; };

static __gpu_local float tile[100] __attribute__((loader_uninitialized));
float bias, *where = &bias;

__gpu_kernel void scale(float *x, char index, struct range range)
{
    volatile float history[50];
    history[index] = tile[__gpu_thread_id_y()] + *where;
    x[__gpu_num_threads_x()] = history[0] * (float)range.high;
}
