; gfx1200 has a counter for each kind of access.
; REQUIRES: llvm22
; RUN: %amd_faults gfx1200 | FileCheck %s

; CHECK: vector_load: missing wait: {{.*}} reads v2
vector_load:
    global_load_b32 v2, v1, s[4:5]
    s_wait_loadcnt 0 ; needed
    s_wait_storecnt 0 ; fault
    v_mov_b32 v3, v2

; CHECK: lds_load: missing wait: {{.*}} 'ds_load_b32
lds_load:
    ds_load_b32 v2, v1
    s_wait_loadcnt_dscnt 0 ; needed
    s_wait_kmcnt 0 ; fault
    v_mov_b32 v3, v2

; CHECK: scalar_load: missing wait: {{.*}} reads s6
scalar_load:
    s_load_b32 s6, s[4:5], 0
    s_wait_kmcnt 0 ; needed
    s_wait_dscnt 0 ; fault
    s_mov_b32 s7, s6

; CHECK: two_loads_of_one_register: missing wait: {{.*}} overwrites v2
two_loads_of_one_register:
    global_load_b32 v2, v1, s[4:5]
    s_wait_loadcnt 0 ; needed
    global_load_b32 v2, v1, s[4:5] offset:4

; CHECK: store_overtakes_scalar_load: missing wait: {{.*}} reads s6, whose memory was overwritten before the wait
store_overtakes_scalar_load:
    s_load_b32 s6, s[4:5], 0
    s_wait_kmcnt 0 ; needed
    v_mov_b32 v2, 1
    global_store_b32 v1, v2, s[4:5]
    s_wait_kmcnt 0
    s_mov_b32 s7, s6

; The last wave to arrive goes on first, and writes what the other is still loading.
; CHECK: barrier_before_scalar_load_ends: missing wait: {{.*}} reads s6, whose memory was overwritten before the wait
barrier_before_scalar_load_ends:
    s_load_b32 s6, s[4:5], 0
    s_wait_kmcnt 0 ; needed
    s_barrier_signal -1
    s_barrier_wait -1
    s_wait_kmcnt 0
    s_mov_b32 s7, s6
    v_mov_b32 v2, 1
    global_store_b32 v1, v2, s[4:5]
