; Arithmetic on addresses, which older clangs fold into operands, and a long double's bits.
; RUN: for level in -O0 -O2; do %heddle $level -fverify %s -o %t && %t | FileCheck %s || exit 1; done

@numbers = global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17], align 32
@format = constant [5 x i8] c"%ld\0A\00"
@minus_two = global x86_fp80 0xKC0008000000000000000

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define i32 @main() {
entry:
; CHECK: {{^}}12{{$}}
  call void @show(i64 and (i64 ptrtoint (ptr getelementptr (i32, ptr @numbers, i64 3) to i64), i64 31))
; CHECK-NEXT: {{^}}4{{$}}
  call void @show(i64 urem (i64 ptrtoint (ptr getelementptr (i32, ptr @numbers, i64 5) to i64), i64 16))
; CHECK-NEXT: {{^}}-8{{$}}
  call void @show(i64 sext (i8 trunc (i64 sub (i64 ptrtoint (ptr @numbers to i64), i64 ptrtoint (ptr getelementptr (i8, ptr @numbers, i64 264) to i64)) to i8) to i64))
; CHECK-NEXT: {{^}}12{{$}}
  %third = load i32, ptr inttoptr (i64 or (i64 ptrtoint (ptr @numbers to i64), i64 8) to ptr)
  %wide = sext i32 %third to i64
  call void @show(i64 %wide)
  br i1 icmp ult (ptr @numbers, ptr getelementptr (i32, ptr @numbers, i64 1)), label %join, label %never
never:
  br label %join
join:
; CHECK-NEXT: {{^}}7{{$}}
  %chosen = phi i64 [ select (i1 icmp eq (ptr @numbers, ptr null), i64 6, i64 7), %entry ], [ 0, %never ]
  call void @show(i64 %chosen)
; CHECK-NEXT: {{^}}15{{$}}
  %second = extractelement <2 x ptr> getelementptr (i32, ptr @numbers, <2 x i64> <i64 1, i64 5>), i32 1
  %sixth = load i32, ptr %second
  %wider = sext i32 %sixth to i64
  call void @show(i64 %wider)

; CHECK-NEXT: {{^}}49152{{$}}
  %real = load volatile x86_fp80, ptr @minus_two
  %bits = bitcast x86_fp80 %real to i80
  %top = lshr i80 %bits, 64
  %exponent = trunc i80 %top to i64
  call void @show(i64 %exponent)
; CHECK-NEXT: {{^}}-4{{$}}
  %doubled = add i80 %bits, 18446744073709551616
  %back = bitcast i80 %doubled to x86_fp80
  %whole = fptosi x86_fp80 %back to i64
  call void @show(i64 %whole)
  ret i32 0
}
