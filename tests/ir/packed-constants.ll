; Lanes that are not whole bytes lie bit to bit in a variable, and a vector of one lane can be masked.
; RUN: %heddle -O2 -S -emit-llvm %s -o - | FileCheck %s

; CHECK: @packed = {{.*}} c"A|\C1\07", align 2
@packed = global {<3 x i5>, <8 x i1>, i8} {<3 x i5> <i5 1, i5 2, i5 -1>,
                                           <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 1>, i8 7}

; CHECK-LABEL: @one_lane
; CHECK: @llvm.masked.load.v2f32
define <1 x float> @one_lane(ptr %p, <1 x i1> %mask, <1 x float> %other) {
  %x = call <1 x float> @llvm.masked.load.v1f32.p0(ptr %p, i32 4, <1 x i1> %mask, <1 x float> %other)
  ret <1 x float> %x
}
