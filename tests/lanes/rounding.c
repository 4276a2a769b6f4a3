// A pragma on the host changes no bit of + - * / and sqrt. Only target regions and the math library fuse on their own.
// RUN: %cc -ffp-contract=off %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp %s -o %t -lm && %S/Inputs/each-level %t.out %t
// RUN: %heddle -O2 -fopenmp -DOFFLOADED -S %s -o - | FileCheck %s
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 999 };
double a[N], b[N], results[N];

#ifdef OFFLOADED
// CHECK: vfmadd
void offloaded(void)
{
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
        results[i] += a[i] * b[i];
}
#else
static void report(const char *what)
{
    unsigned long hash = 0, bits;
    for (int i = 0; i < N; i++) {
        memcpy(&bits, &results[i], sizeof bits);
        hash = hash * 31 + bits;
    }
    printf("%s: %lx\n", what, hash);
}

__attribute__((noinline)) static void add_product(double *sum, double x, double y)
{
    *sum += x * y;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        a[i] = 0.1 * i + 0.3, b[i] = 1.0 / (i + 3);

#pragma omp parallel for
    for (int i = 0; i < N; i++)
        results[i] = sqrt(a[i] * b[i] - b[i] * a[i]) + (a[i] * a[i] + b[i]) / 3;
    report("parallel for");

#pragma omp simd
    for (int i = 0; i < N; i++)
        add_product(&results[i], a[i], b[i]);
    report("simd, in a callee");

#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        double complex z = CMPLX(a[i], b[i]) * CMPLX(b[i], a[N - 1 - i]);
        results[i] = creal(z) - cimag(z);
    }
    report("complex");

#pragma omp parallel for
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < N / 3 * argc; i++)
            results[row * (N / 3) + i] += a[i] * b[i];
        fflush(stdout);
    }
    report("a loop inside a marked one");
}
#endif
