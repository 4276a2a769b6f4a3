// What a thread carries from one iteration to the next survives, whether or not the loop could have had lanes.
// RUN: %cc -fopenmp %s -o %t.gcc && env OMP_NUM_THREADS=2 %t.gcc > %t.out
// RUN: %openmp -O2 %s -o %t && env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=2 %S/Inputs/each-level %t.out %t
#include <omp.h>
#include <stdio.h>

enum { N = 256, HALF = N / 2 };

static void print(const char *what, const int *x)
{
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned)x[i];
    printf("%s: %u\n", what, hash);
}

static void privates(int *x)
{
    int scalar, array[50];
#pragma omp parallel for private(scalar) schedule(static)
    for (int i = 0; i < N; i++) {
        if (i % HALF == 0)
            scalar = i + 100;
        x[i] = scalar;
    }
    print("scalar", x);

#pragma omp parallel for private(array) schedule(static)
    for (int i = 0; i < N; i++) {
        for (int k = 0; i % HALF == 0 && k < 50; k++)
            array[k] = i + k;
        x[i] = array[i % 50]++;
    }
    print("array", x);

#pragma omp parallel for private(scalar)
    for (int i = 0; i < N; i++) {
        if (i == HALF * omp_get_thread_num())
            scalar = i + 7;
        x[i] = scalar;
    }
    print("thread's first iteration", x);
}

static void running_values(int *x)
{
    int total = 0, count = 0, kept = 0, largest = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < N; i++)
        x[i] = total += i;
    print("stored", x);

#pragma omp parallel for reduction(+ : count, kept)
    for (int i = 0; i < N; i++) {
        count += 1 + (x[i] & 1);
        kept += count <= 5;
    }
    printf("in another reduction: %d %d\n", count, kept);

#pragma omp parallel for reduction(max : largest)
    for (int i = 0; i < N; i++) {
        if (i * 37 % 101 > largest) {
            largest = i * 37 % 101;
            x[i] = -1;
        }
    }
    print("tested", x);
}

static void one_thread_in_each_team(int *x)
{
    int scratch[4];
#pragma omp target teams num_teams(2) thread_limit(1) map(x[0 : N])
    {
        int *own = scratch + 2 * omp_get_team_num();
#pragma omp distribute parallel for
        for (int i = 0; i < N; i++) {
            own[0] = i;
            own[1] = i * i;
            x[i] = own[i & 1];
        }
    }
    print("scratch", x);
}

int main(void)
{
    int x[N];
    privates(x);
    running_values(x);
    one_thread_in_each_team(x);
}
