// Threads that `teams` does not spread out are counted as a host team's are: one thread runs its iterations in order.
// RUN: %cc -fopenmp %s -o %t.gcc && env OMP_NUM_THREADS=1 %t.gcc > %t.out
// RUN: %openmp -O2 %s -o %t && env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=1 %S/Inputs/each-level %t.out %t
#include <stdio.h>

enum { N = 1000 };

static int data[N];

#define PRAGMA(text) _Pragma(#text)
#define CASE(name, outer, inner)                                                                                       \
    __attribute__((noinline)) void name(int n, int *to, const int *from, int teams)                                    \
    {                                                                                                                  \
        PRAGMA(omp outer)                                                                                              \
        PRAGMA(omp inner)                                                                                              \
        for (int i = 1; i < n; i++)                                                                                    \
            to[i] = from[i - 1] + i % 3;                                                                               \
    }

CASE(inside, teams num_teams(teams), parallel for)
CASE(distributed, teams num_teams(teams), distribute parallel for)
CASE(inside_target, target teams num_teams(1), parallel for)
CASE(distributed_in_target, target teams num_teams(1), distribute parallel for)

int main(void)
{
    void (*cases[])(int, int *, const int *, int) = {inside, distributed, inside_target, distributed_in_target};
    for (int i = 0; i < 4; i++) {
        data[0] += 10000;
        cases[i](N, data, data, 1);
        printf("%d\n", data[N - 1]);
    }
}
