// On the host a loop carries what it has stored to the next iteration, but loads again what it has only loaded.
// RUN: %heddle -O2 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @stored(
// CHECK: phi double
void stored(int n, double *a)
{
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] / 3;
}

// CHECK-LABEL: @loaded(
// CHECK-NOT: phi double
void loaded(int n, double *restrict a, const double *b)
{
    for (int i = 1; i < n; i++)
        a[i] = b[i - 1] / b[i];
}
