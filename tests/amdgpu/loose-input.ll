; Generators' IR needs no declarations, data layout or alignments. What is not supported is refused by name.
; RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -S %s -o - | FileCheck %s
; RUN: sed s/amdgcn.rsq/amdgcn.cubeid/ %s > %t.ll
; RUN: not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -S %t.ll -o %t.s 2>&1 | FileCheck %s --check-prefix=REFUSED

; CHECK: v_rsq_f32
; CHECK: v_cmp_{{nle|le}}_f32_e32 vcc_lo, 4.0, v
; REFUSED: .ll:[[@LINE+5]]:{{.*}} error: 'llvm.amdgcn.cubeid.f32' is not supported
define amdgpu_kernel void @k(float addrspace(1)* %values) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr float, float addrspace(1)* %values, i32 %lane
  %x = load float, float addrspace(1)* %place
  %root = call float @llvm.amdgcn.rsq.f32(float %x)
  %is_small = fcmp ult float %root, 4.0
  %answer = select i1 %is_small, float 1.0, float %x
  store float %answer, float addrspace(1)* %place
  ret void
}
