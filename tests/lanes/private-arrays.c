// A store through a pointer that differs by lane is seen by later reads of a private object, and the other way round.
// RUN: %cc -fopenmp %s -o %t.gcc && %t.gcc > %t.out
// RUN: %openmp -O2 %s -o %t && %S/Inputs/each-level %t.out %t
#include <stdio.h>

enum { N = 150 };
int axis[N];
double out[N], table[3] = {4, 5, 6};

static void show(const char *name)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += out[i] * (i % 7 + 1);
    printf("%s: %g\n", name, sum);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        axis[i] = i * i % 7 % 3;

#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        double u[3] = {0};
        u[axis[i]] = 1;
        out[i] = u[0] + 10 * u[1];
    }
    show("a computed store, then fixed loads");

#pragma omp simd
    for (int i = 0; i < N; i++) {
        int u[3] = {i, 2 * i, 3 * i};
        int before = u[axis[i]];
        u[0] = u[1] = u[2] = 1;
        out[i] = before + u[axis[N - 1 - i]];
    }
    show("fixed stores around a computed load");

#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) {
        float low = 1, high = 2, *chosen = axis[i] ? &low : &high;
        *chosen += i;
        out[i] = low + 3 * high;
    }
    show("a pointer to one of two locals");

#pragma omp simd
    for (int i = 0; i < N; i++) {
        double own[3] = {i, 1, 2};
        const double *source = i % 4 ? own : table;
        out[i] = source[axis[i]];
    }
    show("a pointer to a local or a global");
}
