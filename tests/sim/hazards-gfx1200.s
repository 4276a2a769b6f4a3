; A scalar register that the vector unit has read is written, and read by it again.
; REQUIRES: llvm22
; RUN: %amd_faults gfx1200 | FileCheck %s

; CHECK: scalar_writes: hazard: 'v_mov_b32_e32 v3, s6' needs s_wait_alu after 's_mov_b32 s6, 1'
scalar_writes:
    v_mov_b32 v2, s6
    s_mov_b32 s6, 1
    s_wait_alu 0xfffe ; needed
    v_mov_b32 v3, s6

; CHECK: vector_writes: hazard: {{.*}} needs s_wait_alu after 'v_readfirstlane_b32
vector_writes:
    v_mov_b32 v2, s6
    v_readfirstlane_b32 s6, v0
    s_wait_alu 0xf1ff ; needed
    s_wait_alu 0xfffe ; fault
    v_mov_b32 v3, s6

; CHECK: carry: hazard: 'v_cndmask_b32{{.*}} needs s_wait_alu after 'v_cmp_eq_u32
carry:
    v_cndmask_b32 v2, v0, v1, vcc_lo
    v_cmp_eq_u32 vcc_lo, 0, v0
    s_wait_alu 0xfffd ; needed
    v_cndmask_b32 v2, v0, v1, vcc_lo

; CHECK: barrier_not_signalled: deadlock: the wave waits at a barrier that it has not signalled
barrier_not_signalled:
    s_barrier_signal -1 ; needed
    s_barrier_wait -1
