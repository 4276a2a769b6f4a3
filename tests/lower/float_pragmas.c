// Each pragma on floating point lasts to the end of its block, and overrides the options there.
// RUN: %heddle -fopenmp -O1 -march=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: %heddle -fopenmp -O1 -march=x86-64-v3 -ffast-math -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: not %heddle -fsyntax-only -DREFUSED %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK-LABEL: @fuses_outside(
// CHECK: fmul
// CHECK: fadd
// CHECK: @llvm.fmuladd
void fuses_outside(double a, double b, double *restrict out)
{
    {
#pragma STDC FP_CONTRACT OFF
        out[0] = a * b + 1;
    }
    out[1] = a * a + b;
}

// CHECK-LABEL: @loose_inside(
// CHECK: fadd reassoc
// PLAIN: fsub double
// FAST: fsub reassoc
void loose_inside(double a, double b, double *restrict out)
{
    {
#pragma clang fp reassociate(on) contract(off)
        out[0] = a + b;
    }
    out[1] = a - b;
}

#pragma float_control(precise, on, push)
// CHECK-LABEL: @precise(
// CHECK: fadd double
// CHECK: fdiv double
double precise(double a) { return (a + 0.0) / 10; }
#pragma float_control(pop)

// CHECK-LABEL: @popped(
// PLAIN: fdiv double
// FAST: fmul reassoc
double popped(double a) { return a / 10; }

// CHECK-LABEL: @full_range(
// CHECK: @__muldc3
_Complex double full_range(_Complex double a, _Complex double b)
{
#pragma STDC CX_LIMITED_RANGE OFF
    return a * b;
}

// CHECK-LABEL: @limited_range(
// CHECK-NOT: @__muldc3
// CHECK: ret
_Complex double limited_range(_Complex double a, _Complex double b)
{
#pragma STDC CX_LIMITED_RANGE ON
    return a * b;
}

// CHECK-LABEL: @in_constructs(
// CHECK-NOT: call {{.*}}@llvm.fm
void in_constructs(double *x, int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma STDC FP_CONTRACT OFF
        x[i] = x[i] * x[i] + 1;
    }
#pragma omp parallel for collapse(2)
    for (int i = 0; i < n; i++) {
#pragma STDC FP_CONTRACT OFF
        for (int j = 0; j < n; j++)
            x[i * n + j] = x[i * n + j] * 3 + 1;
    }
#pragma omp parallel sections
    {
#pragma STDC FP_CONTRACT OFF
        x[0] = x[0] * x[0] + 1;
    }
    {
#pragma STDC FP_CONTRACT OFF
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            x[i] = x[i] * x[i] + 1;
    }
}

#ifdef REFUSED
// REFUSED: :[[@LINE+1]]:14: error: '#pragma STDC FENV_ROUND' is not supported
#pragma STDC FENV_ROUND FE_UPWARD
// REFUSED: :[[@LINE+1]]:18: error: this option of '#pragma clang fp' is not supported
#pragma clang fp eval_method(extended)
#endif
