; An instruction comes one wait state too soon.
; REQUIRES: llvm22
; RUN: %amd_faults gfx90a | FileCheck %s --check-prefixes=CHECK,GFX90A
; RUN: %amd_faults gfx942 | FileCheck %s --check-prefixes=CHECK,GFX942

; CHECK: address_from_vector_unit: hazard: 'global_load_dword v3, v1, s[4:5]' needs 5 wait states after 'v_readfirstlane
address_from_vector_unit:
    v_mov_b32 v2, s4
    s_nop 0
    v_readfirstlane_b32 s4, v2
    s_nop 3
    s_nop 0 ; needed
    global_load_dword v3, v1, s[4:5]

; CHECK: division_flag: hazard: 'v_div_fmas_f32 {{.*}} needs 4 wait states
division_flag:
    v_cmp_eq_u32 vcc, 0, v0
    s_nop 2
    s_nop 0 ; needed
    v_div_fmas_f32 v2, v0, v0, v0

; CHECK: lane_select: hazard: 'v_readlane_b32 {{.*}} needs 4 wait states
lane_select:
    v_readfirstlane_b32 s6, v0
    s_nop 2
    s_nop 0 ; needed
    v_readlane_b32 s7, v0, s6

; CHECK: dpp_across_a_branch: hazard: {{.*}}row_shr:1{{.*}} needs 2 wait states
dpp_across_a_branch:
    v_mov_b32 v2, v0
    s_branch 1
    s_nop 7
    s_nop 0 ; needed
    v_mov_b32 v3, v2 row_shr:1

; CHECK: dpp_after_exec: hazard: {{.*}} needs 5 wait states after 'v_cmpx
dpp_after_exec:
    v_cmpx_gt_u32 vcc, 9, v0
    s_nop 3
    s_nop 0 ; needed
    v_mov_b32 v3, v0 row_shr:1

; GFX90A: wide_store: hazard: {{.*}} needs 1 wait state after 'global_store_dwordx4
; GFX942: wide_store: hazard: {{.*}} needs 2 wait states after 'global_store_dwordx4
wide_store:
    global_store_dwordx4 v1, v[4:7], s[4:5]
    s_nop 1 ; needed
    v_mov_b32 v6, 0

; CHECK: mode_register: hazard: 's_getreg_b32 {{.*}} needs 2 wait states
mode_register:
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
    s_nop 0
    s_nop 0 ; needed
    s_getreg_b32 s6, hwreg(HW_REG_MODE)

; CHECK: replayed_loads: hazard: {{.*}} in case of a replay
replayed_loads:
    global_load_dword v2, v1, s[4:5]
    s_nop 0 ; needed
    global_load_dword v1, v0, s[4:5]

; GFX90A: compare_then_select: passes
; GFX942: compare_then_select: hazard: 'v_cndmask_b32{{.*}} needs 2 wait states
compare_then_select:
    v_cmp_eq_u32 vcc, 0, v0
    s_nop 0
    s_nop 0 ; needed
    v_cndmask_b32 v2, v0, v1, vcc

; GFX90A: transcendental: passes
; GFX942: transcendental: hazard: {{.*}} needs 1 wait state after 'v_rcp_f32
transcendental:
    v_rcp_f32 v2, v0
    s_nop 0 ; needed
    v_add_f32 v3, v2, v2

; GFX90A: first_lane: passes
; GFX942: first_lane: hazard: 'v_readfirstlane_b32 {{.*}} needs 1 wait state
first_lane:
    v_mov_b32 v2, v0
    s_nop 0 ; needed
    v_readfirstlane_b32 s6, v2
