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
