// A reduction clause on an outer loop lets the loop inside it have lanes, unless the running value is read.
// RUN: %heddle -O2 -fopenmp -fverify -Rpass=vectorize -Rpass-missed=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: echo "24255 24255" > %t.expected
// RUN: env OMP_NUM_THREADS=1 %S/Inputs/each-level %t.expected %t
#include <stdio.h>

enum { N = 99 };
double a[N * N], running[N];

__attribute__((noinline)) double total(int n)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int row = 0; row < n; row++)
        // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: vectorized loop
        for (int column = 0; column < n; column++)
            sum += a[row * n + column] * 0.5;
    return sum;
}

__attribute__((noinline)) void watched(int n)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int row = 0; row < n; row++) {
        // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: loop not vectorized
        for (int column = 0; column < n; column++)
            sum += a[row * n + column] * 0.5;
        running[row] = sum;
    }
}

int main(void)
{
    for (int i = 0; i < N * N; i++)
        a[i] = i % N < 70 ? 7 : 0;
    watched(N);
    printf("%g %g\n", total(N), running[N - 1]);
}
