; REQUIRES: llvm22
; RUN: %amd_faults gfx1100 | FileCheck %s

; CHECK: transcendental: hazard: 'v_add_f32{{.*}} needs s_waitcnt_depctr with va_vdst(0) after 'v_rcp_f32
transcendental:
    v_rcp_f32 v2, v0
    v_mov_b32 v4, 0
    s_waitcnt_depctr 0xfff ; needed
    v_add_f32 v3, v2, v2

; CHECK: wide_multiply: hazard: on gfx1100 the result of 'v_mad_u64_u32 {{.*}} must not overlap a source
wide_multiply:
    v_mad_u64_u32 v[2:3], null, v0, v1, 0 ; needed
    v_mad_u64_u32 v[1:2], null, v0, v1, 0 ; fault

; CHECK: permute_after_exec: hazard: 'v_permlane16_b32 {{.*}} needs a vector instruction after 'v_cmpx
permute_after_exec:
    v_cmpx_gt_u32 9, v0
    v_mov_b32 v1, v1 ; needed
    v_permlane16_b32 v2, v1, 0, 0
