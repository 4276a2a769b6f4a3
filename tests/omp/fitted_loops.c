// A kernel that is compiled for the size of its launch runs each iteration once, and needs no division or loop.
// RUN: %check_on_every_device
// RUN: env OMP_NUM_TEAMS=2 HEDDLE_DEVICE=sim:sm_90 %t
// RUN: %heddle -O2 -fopenmp -I%S/Inputs -DONLY_BOX -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --implicit-check-not=div. --implicit-check-not=rem. \
// RUN:   --implicit-check-not=nctaid
// CHECK: st.global
#include "check.h"

enum { ROOM = 3000 };

static int visits[ROOM];

void box(int depth, int height, long width)
{
#pragma omp target teams distribute parallel for collapse(3)
    for (int z = 0; z < depth; z++)
        for (int y = height; y > 0; y--)
            for (long x = 1; x <= width; x++)
                visits[(z * height + y - 1) * width + x - 1] += 1;
}

#ifndef ONLY_BOX
static void check_visits(int count)
{
    for (int i = 0; i < ROOM; i++) {
        CHECK_EQUAL(visits[i], i < count);
        visits[i] = 0;
    }
}

static long sum_of_places(int height, int width)
{
    long sum = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum) num_teams(2) thread_limit(40)
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            sum += y * 1000L + x;
    return sum;
}

/* The device's copy of a mapped bound counts, not the host's. */
static void stale_bound(void)
{
    int count = 300;
#pragma omp target data map(to : count)
    {
        count = has_own_memory() ? 5 : count;
#pragma omp target teams distribute parallel for map(to : count)
        for (int i = 0; i < count; i++)
            visits[i] += 1;
    }
    check_visits(300);
}

int main(void)
{
    static const int sizes[][3] = {{1, 1, 1}, {3, 1, 257}, {9, 7, 1}, {2, 64, 16}, {5, 17, 33}, {0, 4, 4}, {4, 0, 4}, {4, 4, -2}};
    for (int i = 0; i < 8; i++) {
        box(sizes[i][0], sizes[i][1], sizes[i][2]);
        check_visits(sizes[i][0] * sizes[i][1] * sizes[i][2]);
    }
    CHECK_EQUAL(sum_of_places(13, 31), 1000 * sum_below(13) * 31 + 13 * sum_below(31));
    stale_bound();
    /* The same site again, with a launch that does not cover it. */
    omp_set_num_teams(2);
    box(5, 17, 33);
    check_visits(5 * 17 * 33);
}
#endif
