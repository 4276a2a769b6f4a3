// What lowering tells the optimizer, and the flags that withhold it.
// RUN: %heddle -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: %heddle -S -emit-llvm -fwrapv -ffp-contract=off %s -o - | FileCheck %s --check-prefixes=CHECK,PLAIN

// CHECK-LABEL: @sum(
// DEFAULT: add nsw i32
// PLAIN: add i32
int sum(int a, int b)
{
    return a + b;
}

// CHECK-LABEL: @fused(ptr noalias
// DEFAULT: llvm.fmuladd
// PLAIN: fmul
void fused(float *restrict y, float a, float x)
{
    *y -= a * x;
}

// A product that was rounded into a variable is not fused.
// CHECK-LABEL: @apart(
// CHECK: fmul
// CHECK: fadd
float apart(float a, float b, float c)
{
    float product = a * b;
    return product + c;
}
