; Registers and encodings that hardware would not run as written. The descriptor has 16 vector registers.
; REQUIRES: llvm22
; RUN: %amd_faults gfx942 | FileCheck %s

; CHECK: vector: 'v_mov_b32_e32 v16, 0' uses a register beyond the descriptor's count: 32 scalar, 16 vector and 0 accumulator
vector:
    v_mov_b32 v15, 0
    v_mov_b32 v16, 0 ; fault

; CHECK: end_of_a_tuple: {{.*}} beyond the descriptor's count
end_of_a_tuple:
    global_load_dwordx4 v[12:15], v1, s[4:5] ; needed
    global_load_dwordx4 v[14:17], v1, s[4:5] ; fault

; CHECK: scalar: 's_mov_b32 s40, 0' uses a register beyond
scalar:
    s_mov_b32 s23, 0
    s_mov_b32 s40, 0 ; fault

; CHECK: accumulator: {{.*}}a0{{.*}} uses a register beyond
accumulator:
    v_accvgpr_write_b32 a0, v0 ; fault

; CHECK: indexed: out of bounds: the index 14 is outside a local array
indexed:
    s_mov_b32 s6, 14
    s_mov_b32 s6, 13 ; needed
    s_set_gpr_idx_on s6, gpr_idx(DST)
    v_mov_b32 v2, v0
    s_set_gpr_idx_off

; CHECK: never_set: {{read|write}} of 4 bytes
never_set:
    v_mov_b32 v2, 0 ; needed
    global_store_dword v2, v0, s[4:5]

; The assembler refuses the next two, so they are given as words.
; CHECK: odd_pair: 'v_mov_b64_e32 v[3:4], 0' uses registers that are not aligned
odd_pair:
    .long 0x7e047080 ; needed
    .long 0x7e067080 ; fault

; CHECK: constant_bus: 'v_add_u32_e64 v2, s4, s5' reads more scalar values than the constant bus carries
constant_bus:
    .long 0xd1340002, 0x00000804 ; needed
    .long 0xd1340002, 0x00000a04 ; fault

; CHECK: unmodelled: the simulator does not model 'v_trig_preop_f64
unmodelled:
    v_trig_preop_f64 v[4:5], v[0:1], v2 ; fault

; CHECK: not_an_instruction: the simulator does not know the instruction 0xffffffff
not_an_instruction:
    .long 0xffffffff ; fault
