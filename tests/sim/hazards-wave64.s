; RDNA 3's hazards in waves of 64.
; REQUIRES: llvm22
; RUN: %amd_faults gfx1151 64 | FileCheck %s

; CHECK: scalar_mask_write: hazard: 's_mov_b32 s10, s8' needs s_waitcnt_depctr after 's_mov_b64
scalar_mask_write:
    s_mov_b64 s[8:9], 1
    v_cndmask_b32 v2, v0, v1, s[8:9]
    s_mov_b64 s[8:9], 2
    s_waitcnt_depctr 0xfffe ; needed
    s_mov_b32 s10, s8

; CHECK: vector_mask_write: hazard: 'v_cndmask_b32{{.*}} needs s_waitcnt_depctr after 'v_cmp_lt
vector_mask_write:
    v_cmp_gt_u32 vcc, 9, v0
    v_cndmask_b32 v2, v0, v1, vcc
    v_cmp_lt_u32 vcc, 3, v0
    s_waitcnt_depctr 0xfffd ; needed
    v_cndmask_b32 v3, v0, v1, vcc

; CHECK: partial_forwarding: hazard: 'v_add_nc_u32{{.*}} needs s_waitcnt_depctr with va_vdst(0) after 's_mov_b64 exec
partial_forwarding:
    v_mov_b32 v2, 1
    s_mov_b64 exec, 5
    v_mov_b32 v3, 2
    s_waitcnt_depctr 0xfff ; needed
    v_add_nc_u32 v4, v2, v3
