// Teams that are written like a GPU's blocks get the teams and threads that they ask for, on every device.
// RUN: %openmp -O2 %s -lm -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=1 %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=3 HEDDLE_TRACE=1 %t 2> %t.trace | FileCheck %s
// RUN: grep launch %t.trace | FileCheck %s --check-prefix=TRACE
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=70 OMP_WAIT_POLICY=passive HEDDLE_CPU=scalar %t | FileCheck %s
// RUN: %openmp -O0 %s -lm -o %t && env HEDDLE_DEVICE=cpu %t | FileCheck %s
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { TEAMS = 6, MOST = 1024 };
static int out[TEAMS * MOST];

static void report(const char *name, int count)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * 31 + (unsigned)out[i];
    printf("%s: %d %d %u\n", name, out[0], out[count - 1], sum);
    memset(out, 0, sizeof out);
}

static void reverse(void)
{
#pragma omp target teams num_teams(TEAMS) thread_limit(64) map(out)
    {
        int tile[64];
#pragma omp parallel
        {
            int t = omp_get_thread_num(), base = omp_get_team_num() * 64;
            tile[t] = base + t;
#pragma omp barrier
            out[base + t] = tile[63 - t];
        }
    }
    report("reverse", TEAMS * 64);
}

static void without_barrier(int threads)
{
#pragma omp target teams num_teams(TEAMS) thread_limit(threads) map(out)
#pragma omp parallel
    out[omp_get_team_num() * threads + omp_get_thread_num()] = 1000 * omp_get_num_teams() + omp_get_num_threads();
    report("without_barrier", TEAMS * threads);
}

__attribute__((noinline)) void sized_by_argument(int threads)
{
#pragma omp target teams num_teams(TEAMS) map(out)
    {
        int sums[threads];
#pragma omp parallel num_threads(threads)
        {
            int t = omp_get_thread_num();
            sums[t] = t + omp_get_team_num();
            for (int half = threads / 2; half; half /= 2) {
#pragma omp barrier
                if (t < half)
                    sums[t] += sums[t + half];
            }
        }
        out[omp_get_team_num()] = sums[0];
    }
    report("sized_by_argument", TEAMS);
}

static void serial_parts(void)
{
    int total = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(96) map(out) reduction(+ : total)
    {
        int count = omp_get_team_num(), tile[96];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel reduction(+ : count)
        count += tile[omp_get_thread_num()] = omp_get_thread_num();
        count = (int)sqrt(count);
#pragma omp parallel num_threads(96)
        out[omp_get_team_num() * 96 + omp_get_thread_num()] = count + tile[95 - omp_get_thread_num()];
        total += count;
    }
    out[1] = total;
    report("serial_parts", TEAMS * 96);
}

static void distributed(int tiles)
{
#pragma omp target teams distribute thread_limit(32) map(out)
    for (int i = 0; i < tiles; i++) {
        int tile[32];
#pragma omp parallel
        {
            int t = omp_get_thread_num();
            tile[t] = i * t;
#pragma omp barrier
#pragma omp for
            for (int k = 0; k < 100; k++)
                out[i * 100 + k] = tile[k % 32];
        }
    }
    report("distributed", tiles * 100);
}

static void two_sizes(void)
{
#pragma omp target teams num_teams(TEAMS) thread_limit(64) map(out)
    {
        int tile[2000];
#pragma omp parallel
        tile[omp_get_thread_num()] = omp_get_thread_num() * omp_get_num_threads();
#pragma omp parallel num_threads(40)
        {
            int t = omp_get_thread_num();
            tile[1000 + t] = tile[63 - t];
#pragma omp barrier
            out[omp_get_team_num() * 40 + t] = tile[1039 - t] + omp_get_num_threads();
        }
    }
    report("two_sizes", TEAMS * 40);
}

static void exclusive(void)
{
#pragma omp target teams num_teams(TEAMS) thread_limit(48) map(out)
    {
        int count;
#pragma omp parallel
        {
#pragma omp single
            count = 0;
#pragma omp atomic
            count += omp_get_thread_num();
#pragma omp barrier
#pragma omp critical
            out[0] += count;
        }
    }
    report("exclusive", 1);
}

int main(void)
{
    reverse();
    // CHECK: reverse: 63 320 1504864064
    // TRACE: 6 blocks of 64 threads, in {{[0-9]+}} lanes
    without_barrier(1);
    // CHECK: without_barrier: 6001 6001 1436660320
    // TRACE: 6 blocks of 1 threads
    without_barrier(33);
    // CHECK: without_barrier: 6033 6033 422709856
    // TRACE: 6 blocks of 33 threads, in {{[0-9]+}} lanes
    without_barrier(MOST);
    // CHECK: without_barrier: 7024 7024 2116550656
    // TRACE: 6 blocks of 1024 threads, in {{[0-9]+}} lanes
    sized_by_argument(16);
    // CHECK: sized_by_argument: 120 200 3565792560
    // TRACE: 6 blocks of 16 threads, in {{[0-9]+}} lanes
    sized_by_argument(128);
    // CHECK: sized_by_argument: 8128 8768 62384512
    // TRACE: 6 blocks of 128 threads, in {{[0-9]+}} lanes
    serial_parts();
    // CHECK: serial_parts: 162 67 2499741713
    // TRACE: 6 blocks of 96 threads, in {{[0-9]+}} lanes
    distributed(20);
    // CHECK: distributed: 0 57 3974338844
    // TRACE: 20 blocks of 32 threads, in {{[0-9]+}} lanes
    two_sizes();
    // CHECK: two_sizes: 1576 4072 337409536
    // TRACE: 6 blocks of 64 threads, in fibers
    exclusive();
    // CHECK: exclusive: 324864 324864 324864
    // TRACE: 6 blocks of 48 threads, in {{[0-9]+}} lanes
}
