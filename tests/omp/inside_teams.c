// On the CPU, a target region inside a parallel region starts outside any team, and makes no new thread each time.
// RUN: %openmp -O2 -I%S/Inputs %s -o %t && env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=3 %t
#define _GNU_SOURCE
#include "check.h"

#include <unistd.h>

static void from_a_team(void)
{
    int first = 0;
    for (int round = 0; round < 3; round++) {
        int thread, level, threads, a[16] = {0};
#pragma omp target map(from : thread, level, threads)
        {
            thread = gettid();
            level = omp_get_level();
            threads = omp_get_max_threads();
            omp_set_num_threads(7);
        }
        first = round ? first : thread;
        CHECK(thread == first && level == 0 && threads == 3);
#pragma omp target teams distribute parallel for map(a)
        for (int i = 0; i < 16; i++)
            a[i] += i;
        for (int i = 0; i < 16; i++)
            CHECK_EQUAL(a[i], i);
    }
}

int main(void)
{
#pragma omp parallel num_threads(2)
    from_a_team();
}
