// Calls to <math.h> take cheaper forms, each only where the flags allow it.
// RUN: %heddle -O2 -fno-vectorize -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,ERRNO
// RUN: %heddle -O2 -fno-vectorize -ffast-math -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,FAST
#include <errno.h>
#include <math.h>

// CHECK-LABEL: @root(
// CHECK: @llvm.sqrt
// ERRNO: fcmp olt
// ERRNO: call double @sqrt(
double root(double x)
{
    return sqrt(x) + 1;
}

// CHECK-LABEL: @length(
// CHECK-NOT: @sqrtf(
// CHECK: ret
float length(float x, float y)
{
    return sqrtf(x * x + y * y);
}

// CHECK-LABEL: @constants(
// CHECK: store volatile double 0x400921FB54442D18
// CHECK: store volatile double 0x3FE62E4300000000
// CHECK: store volatile double 0x408F400000000000
// CHECK: @exp(double 800
// CHECK: @log(double -1
void constants(volatile double *out)
{
    *out = acos(-1);
    *out = logf(2);
    *out = pow(10, 3);
    *out = exp(800);
    *out = log(-1);
}

// CHECK-LABEL: @turn(
// CHECK: @sincos(
// CHECK-NOT: call double @{{sin|cos}}
// CHECK: ret
void turn(double angle, double *out)
{
    out[0] = cos(angle);
    out[1] = sin(angle);
    out[2] = -sin(angle);
}

// CHECK-LABEL: @watched(
// ERRNO: @sin(
// ERRNO: @cos(
double watched(double angle)
{
    double sine = sin(angle);
    errno = 0;
    return sine + cos(angle);
}

// CHECK-LABEL: @powers(
// ERRNO-COUNT-2: @pow(
// FAST-NOT: @pow(
// FAST: ret
double powers(double x, double y)
{
    const int five = 5;
    return pow(x, five) + pow(y, -1.5);
}

// CHECK-LABEL: @precise(
// CHECK: @pow(
double precise(double x)
{
#pragma float_control(precise, on)
    return pow(x, 5);
}

// CHECK-LABEL: @invariant(
// CHECK: @exp(
// FAST: fdiv
// CHECK: phi
// ERRNO: fdiv
// FAST-NOT: fdiv
// CHECK: ret
void invariant(int n, double rate, double *a)
{
    for (int i = 0; i < n; i++)
        a[i] /= exp(rate);
}

// CHECK-LABEL: @in_order(
// ERRNO: @exp(
// ERRNO: @log(
// ERRNO: phi
void in_order(int n, int k, double x, double *a)
{
    for (int i = 0; i < n; i++) {
        a[i] += exp(x);
        a[i] *= log(k);
    }
}

// CHECK-LABEL: @counts_errors(
// ERRNO: phi
// ERRNO: @log(
void counts_errors(int n, double x, double *a)
{
    for (int i = 0; i < n; i++) {
        errno = 0;
        a[i] = log(x);
        a[i] += errno;
    }
}
