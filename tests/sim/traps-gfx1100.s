; On gfx1100 `s_trap 2` does nothing, and a wave must ask the driver to stop it.
; REQUIRES: llvm22
; RUN: %amd_faults gfx1100 | FileCheck %s

; CHECK: interrupt: the kernel stopped at a trap
interrupt:
    s_trap 2
    s_mov_b32 m0, 0x400
    s_sendmsg sendmsg(MSG_INTERRUPT) ; fault

; CHECK: halt: deadlock: the wave halts without telling the driver
halt:
    s_sethalt 5 ; fault
