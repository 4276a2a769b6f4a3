; Generators' text: typed pointers, no declarations, layout or alignments, and uses before definitions.
; RUN: %heddle -fpasses= -S -emit-llvm %s -o - | FileCheck %s

%pair = type { i8, double }
@table = constant [2 x i32*] [i32* getelementptr ([4 x i32], [4 x i32]* @numbers, i64 0, i64 2), i32* null]
@numbers = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
; CHECK-DAG: @table = dso_local constant <{ ptr, [8 x i8] }> <{ ptr getelementptr (i8, ptr @numbers, i64 8),
; CHECK-DAG: @numbers = dso_local global [16 x i8] c"\01\00\00\00\02\00\00\00\03\00\00\00\04\00\00\00", align 4

; CHECK-LABEL: define {{.*}} @member(
; CHECK: [[INDEX:%v[0-9]+]] = sext i32 %v2 to i64
; CHECK: mul i64 [[INDEX]], 16
; CHECK: getelementptr i8, ptr {{.*}}, i64 8
; CHECK: load double, ptr {{.*}}, align 8
; CHECK: call double @llvm.sqrt.f64
; CHECK: call double @outside(
define double @member(%pair* %pairs, i32 %i) {
  %address = getelementptr %pair, %pair* %pairs, i32 %i, i32 1
  %x = load double, double* %address
  %root = call double @llvm.sqrt.f64(double %x)
  %result = call double @outside(double %root)
  ret double %result
}

; Two cases with one target are one edge here, and two again in the text.
; CHECK-LABEL: define {{.*}} @edges(
; CHECK: phi i32 [ 7, %b1 ], [ 7, %b1 ], [ {{%v[0-9]+}}, {{%b[0-9]+}} ]
define i32 @edges(i32) {
  switch i32 %0, label %other [ i32 1, label %join
                                i32 2, label %join ]
join:
  %result = phi i32 [ 7, %1 ], [ 7, %1 ], [ %later, %other ]
  ret i32 %result
other:
  %later = add i32 %0, 1
  br label %join
}

; An i24 touches three bytes, and no more.
; CHECK-LABEL: define {{.*}} @odd_width(
; CHECK: load i16
; CHECK: load i8
; CHECK: store i16
; CHECK: store i8
define void @odd_width(i24* %p) {
  %x = load i24, i24* %p
  %y = ashr i24 %x, 3
  store i24 %y, i24* %p
  ret void
}

; CHECK: declare double @outside(double)
