// What only the host has.
// RUN: %openmp -O2 -I%S/Inputs %s -o %t && OMP_CANCELLATION=true OMP_SCHEDULE=static,2 %t
// RUN: %openmp -O0 -I%S/Inputs %s -o %t && OMP_CANCELLATION=true OMP_SCHEDULE=static,2 %t
// RUN: export OMP_CANCELLATION=true OMP_SCHEDULE=static,2 && %check_with_gcc
#include "check.h"

#include <stdint.h>

static int own[2];
#pragma omp threadprivate(own)

static void thread_private(void)
{
    int sum = 0;
    own[1] = 10;
#pragma omp parallel num_threads(3) copyin(own)
    own[1] += omp_get_thread_num();
#pragma omp parallel num_threads(3) reduction(+ : sum)
    {
        sum += own[1];
#pragma omp single copyprivate(own)
        own[0] = 100;
        sum += own[0];
    }
    CHECK_EQUAL(sum, 333);
}

static void cancellation(void)
{
    int after_barrier = 0, after_loop = 0, tasks_run = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        after_barrier = 1;
    }
#pragma omp parallel num_threads(3) reduction(+ : after_loop)
    {
#pragma omp for schedule(dynamic)
        for (long i = 0; i < 1L << 60; i++) {
#pragma omp cancel for if (i == 5)
        }
#pragma omp for
        for (long i = 0; i < 1L << 60; i++) {
#pragma omp cancel for if (i == 5)
#pragma omp cancellation point for
        }
        after_loop++;
    }
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
    for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : tasks_run)
        {
            tasks_run++;
#pragma omp cancel taskgroup
        }
    }
    CHECK(!after_barrier && after_loop == 3 && tasks_run == 1);
}

#pragma omp declare simd uniform(scale) linear(i) notinbranch
static double scaled(double scale, int i)
{
    return scale * i;
}

static void lanes_and_schedules(void)
{
    double values[40];
    int threads[12], step = 0;
#pragma omp simd linear(step : 2) safelen(8)
    for (int i = 0; i < 40; i++) {
        values[i] = scaled(0.5, i) + step;
        step += 2;
    }
    CHECK(values[39] == 97.5 && step == 80);
#pragma omp parallel for schedule(runtime) num_threads(3)
    for (int i = 0; i < 12; i++)
        threads[i] = omp_get_thread_num();
    for (int i = 0; i < 12; i++)
        CHECK_EQUAL(threads[i], i / 2 % 3);
}

static void nested_teams_and_regions(void)
{
    int threads = 0, teams = 0, levels = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) reduction(+ : threads, levels)
    {
#pragma omp parallel num_threads(3) reduction(+ : threads)
        threads += omp_get_team_size(1);
#pragma omp target map(levels)
        levels += omp_get_level() + omp_get_thread_num();
    }
#pragma omp teams num_teams(4) reduction(+ : teams)
    teams += 1 << omp_get_team_num();
    CHECK(threads == 12 && teams == 15 && levels == 0);
}

static void wide_atomics(void)
{
    long double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += i;
#ifdef __heddle__ /* gcc would need libatomic */
#pragma omp parallel for
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
        sum -= i;
    }
    sum += sum_below(100);
#endif
    CHECK_EQUAL(sum, sum_below(100));
}

static void allocators(void)
{
    omp_allocator_handle_t aligned =
        omp_init_allocator(omp_default_mem_space, 1, (omp_alloctrait_t[]){{omp_atk_alignment, 512}});
    int value = 3, good = 0;
#pragma omp parallel num_threads(2) firstprivate(value) allocate(aligned : value) reduction(+ : good)
    {
        volatile uintptr_t address = (uintptr_t)&value;
        good += address % 512 == 0 && value == 3;
    }
    omp_destroy_allocator(aligned);
    CHECK_EQUAL(good, 2);
}

int main(void)
{
    thread_private();
    cancellation();
    lanes_and_schedules();
    nested_teams_and_regions();
    wide_atomics();
    allocators();
}
