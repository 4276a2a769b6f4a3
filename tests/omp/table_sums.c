// A histogram's reduction needs no copy for each thread of a GPU.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
// RUN: %heddle -O2 -fopenmp -I%S/Inputs -DONLY_TABLES -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --implicit-check-not=.local --implicit-check-not=heap
// CHECK: {{atom|red}}{{.*}}.shared.add
#include "check.h"

enum { COUNT = 700, MOST_BINS = 5000 };

void fixed_tables(void)
{
    int counts[3][5] = {{7}};
    long weights[4] = {0};
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : counts, weights, sum) num_teams(3) thread_limit(33)
    for (int i = 0; i < COUNT; i++) {
        counts[i % 2][i % 5]++;
        if (i % 4)
            weights[i % 4] -= 1L << 33;
        sum += i;
    }
    for (int k = 0; k < 15; k++)
        CHECK_EQUAL(counts[k / 5][k % 5], (k < 10 ? COUNT / 10 : 0) + (k ? 0 : 7));
    for (int k = 0; k < 4; k++)
        CHECK_EQUAL(weights[k], k ? -(1L << 33) * (COUNT / 4) : 0);
    CHECK_EQUAL(sum, sum_below(COUNT));
}

void section(unsigned *table, int bins)
{
    for (int k = 0; k < bins + 3; k++)
        table[k] = 1;
#pragma omp target teams distribute parallel for reduction(+ : table[2 : bins])
    for (int i = 0; i < COUNT; i++)
        table[2 + i % bins] += 2;
    for (int k = -2; k <= bins; k++)
        CHECK_EQUAL(table[k + 2], k < 0 || k == bins ? 1 : 1 + 2 * (COUNT / bins + (k < COUNT % bins)));
}

#ifndef ONLY_TABLES
/* Each of these needs a thread's own copy. */
static void other_uses(void)
{
    int read[2] = {0}, rounded[2] = {0}, pointed[2] = {0};
#pragma omp target teams distribute parallel for reduction(+ : read, rounded, pointed)
    for (int i = 0; i < COUNT; i++) {
        read[i % 2] = read[i % 2] + 1;
        rounded[i % 2] += 1.5;
        int *element = &pointed[i % 2];
        ++*element;
    }
    for (int k = 0; k < 2; k++)
        CHECK(read[k] == COUNT / 2 && rounded[k] == COUNT / 2 && pointed[k] == COUNT / 2);
}

int main(void)
{
    static unsigned table[MOST_BINS + 3];
    fixed_tables();
    section(table, 9);
    section(table, 4096);
    section(table, MOST_BINS);
    other_uses();
}
#endif
