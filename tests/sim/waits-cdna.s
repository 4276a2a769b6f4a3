; A load's destination is touched before the load is waited for.
; REQUIRES: llvm22
; RUN: %amd_faults gfx90a | FileCheck %s
; RUN: %amd_faults gfx942 | FileCheck %s

; CHECK: vector_load: missing wait: 'v_add_u32_e32 v3, 1, v2' reads v2, which 'global_load_dword v2, v1, s[4:5]' may not
vector_load:
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0) ; needed
    v_add_u32 v3, 1, v2

; CHECK: overwritten: missing wait: {{.*}} overwrites v2
overwritten:
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0) ; needed
    v_mov_b32 v2, 0

; CHECK: count_too_high: missing wait: {{.*}} reads v2
count_too_high:
    global_load_dword v2, v1, s[4:5]
    global_load_dword v3, v1, s[4:5]
    s_waitcnt vmcnt(1) ; needed
    s_waitcnt vmcnt(2) ; fault
    v_mov_b32 v4, v2

; CHECK: wrong_counter: missing wait: {{.*}} 'ds_read_b32 v2, v1'
wrong_counter:
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0) ; needed
    s_waitcnt vmcnt(0) ; fault
    v_mov_b32 v3, v2

; CHECK: scalar_loads_out_of_order: missing wait: {{.*}} reads s6
scalar_loads_out_of_order:
    s_load_dword s6, s[4:5], 0
    s_load_dword s7, s[4:5], 4
    s_waitcnt lgkmcnt(0) ; needed
    s_waitcnt lgkmcnt(1) ; fault
    s_mov_b32 s8, s6

; CHECK: flat_counts_twice: missing wait: {{.*}} 'flat_load_dword
flat_counts_twice:
    v_mov_b32 v2, s4
    v_mov_b32 v3, s5
    flat_load_dword v4, v[2:3]
    s_waitcnt vmcnt(0)
    s_waitcnt lgkmcnt(0) ; needed
    v_mov_b32 v5, v4

; CHECK: next_round_of_a_loop: missing wait: {{.*}} reads v2
next_round_of_a_loop:
    s_mov_b32 s6, 2
1:  v_mov_b32 v3, v2
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0) ; needed
    s_sub_u32 s6, s6, 1
    s_cbranch_scc0 1b

; CHECK: store_overtakes_scalar_load: missing wait: {{.*}} reads s6, whose memory was overwritten before the wait
store_overtakes_scalar_load:
    s_load_dword s6, s[4:5], 0
    s_waitcnt lgkmcnt(0) ; needed
    v_mov_b32 v2, 1
    global_store_dword v1, v2, s[4:5]
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s7, s6
