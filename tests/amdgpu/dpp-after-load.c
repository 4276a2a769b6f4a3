// On CDNA, DPP reads a register no sooner than two wait states after the load that writes it. The wait is one.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx950 -O2 -S %s -o - | FileCheck %s
// CHECK:      global_load_dword
// CHECK-NEXT: s_waitcnt vmcnt(0)
// CHECK-NEXT: s_nop 0
// CHECK-NEXT: v_mov_b32_dpp
__attribute__((amdgpu_kernel)) void shift(int *x)
{
    x += __builtin_amdgcn_workitem_id_x();
    *x = __builtin_amdgcn_mov_dpp(*x, 0x113, 15, 15, 1);
}
