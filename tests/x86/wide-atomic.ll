; A 16-byte atomic operation takes cmpxchg16b, unless that is forbidden.
; RUN: %heddle -S %s -o - | grep 'lock cmpxchg16b'
; RUN: not %heddle -S -mno-cx16 %s -o - 2>&1 | grep "wide-atomic.ll:5:.* error: .* 'cx16'"
define i128 @add(ptr %p, i128 %x) {
  %old = atomicrmw add ptr %p, i128 %x seq_cst, align 16
  ret i128 %old
}
