// A copy of a union does not pass through the x87, whose registers have only 64 bits under valgrind.
// RUN: %heddle -O2 -S -emit-llvm %s -o - | FileCheck %s
typedef union {
    long words[2];
    long double real;
} Number;

// CHECK-LABEL: @copy(
// CHECK-NOT: x86_fp80
// CHECK: br i1
// CHECK: fadd x86_fp80
// CHECK-NOT: phi x86_fp80
void copy(Number *to, const Number *from, int is_real)
{
    Number number = *from;
    if (is_real)
        number.real += 1;
    *to = number;
}
