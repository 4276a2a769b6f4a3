; An address that is built on a constant may be that of any slot whose address has been seen as a number.
; RUN: %heddle -S -emit-llvm -fpasses=number-values,dead-code %s -o - | FileCheck %s

; CHECK-LABEL: @escaped(
; CHECK:       load i32
define i32 @escaped(i64 %offset) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %number = ptrtoint ptr %slot to i64
  %sum = add i64 %number, %offset
  %address = getelementptr i8, ptr null, i64 %sum
  store i32 2, ptr %address
  %x = load i32, ptr %slot
  ret i32 %x
}

; CHECK-LABEL: @hidden(
; CHECK:       ret i32 1
define i32 @hidden(i64 %offset) {
  %slot = alloca i32
  store i32 1, ptr %slot
  %address = getelementptr i8, ptr null, i64 %offset
  store i32 2, ptr %address
  %x = load i32, ptr %slot
  ret i32 %x
}
