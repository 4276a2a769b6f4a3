; gfx1100 counts stores apart from loads.
; REQUIRES: llvm22
; RUN: %amd_faults gfx1100 | FileCheck %s

; CHECK: store_after_the_load: missing wait: {{.*}} reads v2
store_after_the_load:
    global_load_b32 v2, v1, s[4:5]
    global_store_b32 v1, v0, s[4:5] offset:1024
    s_waitcnt vmcnt(0) ; needed
    s_waitcnt vmcnt(1) ; fault
    v_mov_b32 v3, v2

; CHECK: returning_atomic: missing wait: {{.*}} 'global_atomic_add_u32
returning_atomic:
    global_atomic_add_u32 v2, v1, v0, s[4:5] glc
    s_waitcnt vmcnt(0) ; needed
    s_waitcnt_vscnt null, 0 ; fault
    v_mov_b32 v3, v2

; CHECK: permute: missing wait: {{.*}} 'ds_bpermute_b32
permute:
    ds_bpermute_b32 v2, v1, v0
    s_waitcnt lgkmcnt(0) ; needed
    v_mov_b32 v3, v2

; CHECK: message: missing wait: {{.*}} reads s6
message:
    s_sendmsg_rtn_b64 s[6:7], sendmsg(MSG_RTN_GET_REALTIME)
    s_waitcnt lgkmcnt(0) ; needed
    s_mov_b32 s8, s6

; CHECK: store_overtakes_scalar_load: missing wait: {{.*}} reads s6, whose memory was overwritten before the wait
store_overtakes_scalar_load:
    s_load_b32 s6, s[4:5], 0
    s_waitcnt lgkmcnt(0) ; needed
    v_mov_b32 v2, 1
    global_store_b32 v1, v2, s[4:5]
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s7, s6
