// Restructured nests inside parallel loops give the serial bits, however their rows are shared out.
// RUN: %heddle -O2 -fopenmp -fverify -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %cc %s -o %t.plain && %t.plain > %t.expected
// RUN: env OMP_NUM_THREADS=1 %S/Inputs/each-level %t.expected %t
// RUN: env OMP_NUM_THREADS=3 %S/Inputs/each-level %t.expected %t
#include <stdio.h>

enum { N = 75 };
double a[N * N], c[N * N];

__attribute__((noinline)) void triangle(int n, double *c, const double *a)
{
    // CHECK-DAG: remark: tiled nest
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * a[j * n + k];
}

__attribute__((noinline)) void columns(int n, double *c, const double *a)
{
    // CHECK-DAG: remark: interchanged nest
#pragma omp parallel for schedule(dynamic, 20)
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++)
            c[j * n + i] += c[(j - 1) * n + i] * a[j * n + i];
}

int main(void)
{
    for (int i = 0; i < N * N; i++)
        a[i] = 1.0 / (1 + i % 37);
    for (int n = 0; n <= N; n += 15) {
        triangle(n, c, a);
        columns(n, c, a);
        double sum = 0;
        for (int i = 0; i < N * N; i++)
            sum += c[i] * (i % 5);
        printf("%a\n", sum);
    }
}
