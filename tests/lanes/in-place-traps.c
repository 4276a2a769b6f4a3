// Vectors in place spring no floating-point trap that the scalar code would not.
// RUN: %heddle -O2 %s -o %t -lm && %t | FileCheck %s
// RUN: %heddle -O2 -march=native -mno-avx512f %s -o %t -lm && %t | FileCheck %s
// RUN: %heddle -O2 -march=native %s -o %t -lm && %t | FileCheck %s
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noinline))

APART int count_below(const float *x, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += isless(x[i], 3);
    return count;
}

// Two floats leave half of a register idle.
APART void divide(float *restrict y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 6 / x[i];
}

// Doing both operations in both lanes would overflow.
APART void butterflies(double *restrict y, const double *a, const double *b)
{
    y[0] = a[0] + b[0], y[1] = a[1] - b[1], y[2] = a[2] + b[2], y[3] = a[3] - b[3];
}

// The elements in between are zeros.
APART void every_other(float *restrict y, const float *x)
{
    for (int i = 0; i < 8; i++)
        y[i] = 6 / x[2 * i];
}

int main(int argc, char **argv)
{
    float x[20], y[20];
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    for (int i = 0; i < 20; i++)
        x[i] = i % 4 ? i : NAN;
    printf("%d\n", count_below(x, 19 + argc)); // CHECK: 2

    for (int i = 0; i < 20; i++)
        x[i] = i < 6 ? 2 : 0;
    divide(y, x, 5 + argc);
    printf("%g\n", y[5]); // CHECK-NEXT: 3

    double a[] = {DBL_MAX, DBL_MAX, DBL_MAX, DBL_MAX}, b[] = {-DBL_MAX, DBL_MAX, -DBL_MAX, DBL_MAX}, c[4];
    butterflies(c, a, b);
    printf("%g\n", c[0] + c[1] + c[2] + c[3]); // CHECK-NEXT: 0

    for (int i = 0; i < 20; i++)
        x[i] = i % 2 ? 0 : 3;
    every_other(y, x);
    printf("%g\n", y[7]); // CHECK-NEXT: 2
}
