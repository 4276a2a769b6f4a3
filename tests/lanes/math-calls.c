// A loop with no pragma may call `sqrt`, and errno stays right. Under -ffast-math it may call the rest of <math.h>.
// RUN: %cc %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O2 -Rpass=vectorize -Rpass-missed=vectorize %s -o %t -lm 2>&1 | FileCheck %s --check-prefix=ERRNO
// RUN: %S/Inputs/each-level %t.out %t
// RUN: %cc -DFAST %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O2 -DFAST -ffast-math -Rpass=vectorize %s -o %t -lm 2>&1 | FileCheck %s --check-prefix=FAST
// RUN: %S/Inputs/each-level %t.out %t
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 300 };
double in[N], out[N];

__attribute__((noinline)) void roots(int n, double least, const double *from, double *to)
{
    // ERRNO-DAG: math-calls.c:[[#@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++)
        if (from[i] >= least)
            to[i] = sqrt(from[i]);
}

__attribute__((noinline)) void roots_that_count(int n, const double *from, double *to, const int *watched)
{
    // ERRNO-DAG: math-calls.c:[[#@LINE+1]]:{{.*}} it may use errno
    for (int i = 0; i < n; i++)
        to[i] = fmax(sqrt(from[i]), 0) + *watched;
}

__attribute__((noinline)) void waves(int n, const double *from, double *to)
{
    // FAST: math-calls.c:[[#@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++)
        to[i] = exp(-from[i] / 99) * sin(from[i] * 0x1p34) + tanhf((float)from[i]);
}

static void report(void)
{
    int error = errno;
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += out[i] > 0 ? out[i] : 0;
    printf("%.5g %d\n", sum, error);
    errno = 0;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        in[i] = i == 100 ? -1 : i;
    waves(N, in, out);
    errno = 0;
    report();
#ifndef FAST
    roots(N, 0, in, out);
    report();
    roots(100, -9, in, out);
    report();
    roots(N, -9, in, out);
    report();
    roots_that_count(N, in, out, &errno);
    report();
#endif
    return 0;
}
