// Constructs overlap where OpenMP lets them, and are ordered where it does not. Queued work runs only when it is waited
// for, so a missing wait gives stale data.
// RUN: %openmp -O2 %s -o %t -pthread
// RUN: for device in cpu sim:sm_90 sim:gfx942 sim:sm_90,sim:gfx1100; do env HEDDLE_DEVICE=$device %t all || exit 1; done
// RUN: %with_cuda STAND_IN_CARDS=2 %t all
// RUN: %with_hip %t all

// A launch with three reductions takes one copy each way and one wait, and nothing else.
// RUN: %with_cuda STAND_IN_LOG=1 %t loop 2>&1 | grep -v '^ ' | FileCheck %s --check-prefix=LOOP --match-full-lines
// LOOP: again
// LOOP-NEXT: cuMemcpyHtoDAsync_v2
// LOOP-NEXT: cuLaunchKernel
// LOOP-NEXT: cuMemcpyDtoHAsync_v2
// LOOP-NEXT: cuStreamSynchronize
// LOOP-NEXT: again
// RUN: %with_hip STAND_IN_LOG=1 %t loop 2>&1 | sed '1,/again/d' > %t.log
// RUN: test $(grep -c ^hip %t.log) = 36 && test $(grep -c Synchronize %t.log) = 9 && not grep pageable %t.log

// The stand-in's first wait blocks until both kernels are in flight.
// RUN: for way in pair team threads; do \
// RUN:   %with_cuda STAND_IN_MEETING=2 STAND_IN_LOG=1 %t $way 2>&1 | grep '2 launches in flight' && \
// RUN:   %with_hip STAND_IN_MEETING=2 %t $way || exit 1; \
// RUN: done

// Chains of dependences go to the card whole, through pinned memory, before the host waits for any.
// RUN: %with_cuda STAND_IN_LOG=1 %t pipeline 2>&1 | FileCheck %s --check-prefix=PIPELINE --implicit-check-not=pageable
// PIPELINE-NOT: Synchronize
// PIPELINE: all queued
// PIPELINE: 4 launches in flight

// With a wait taken out, the results are wrong, or the checker finds the race first.
// RUN: not --crash %with_cuda STAND_IN_IGNORE=cuStreamSynchronize %t loop 2>&1 | grep Assertion
// RUN: not --crash %with_hip STAND_IN_IGNORE=hipStreamSynchronize %t pair 2>&1 | grep Assertion
// RUN: not %with_cuda STAND_IN_LOG=1 STAND_IN_IGNORE=cuStreamWaitEvent %t setup 2>&1 | grep 'data race'
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t early | grep 'before 0, after 1'

// A card that holds one construct's data at a time still runs them all.
// RUN: %with_cuda STAND_IN_MEMORY=2000000 %t crowd

// RUN: not env HEDDLE_DEVICE=sim:gfx942 %t fault 2>&1 | FileCheck %s --check-prefix=SIMULATED
// RUN: not %with_cuda %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %with_cuda %t unawaited | grep -c 'ran before the end' | grep 2
#include <assert.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { N = 100, PARTS = 4, LARGE = 300000 };

static int large[PARTS][LARGE];

static void loop(void)
{
    for (int round = 0; round < 10; round++) {
        long sum = round;
        int most = 0;
        double half = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, half) reduction(max : most)
        for (int i = 0; i < N; i++)
            sum += i, half += 0.5, most = i > most ? i : most;
        assert(sum == 4950 + round && most == N - 1 && half == N / 2);
        fputs("again\n", stderr);
    }
}

/* Both launches are of one kernel, with a reduction. */
static void pair(void)
{
    long sums[2] = {0};
    for (int k = 0; k < 2; k++) {
#pragma omp target teams distribute parallel for num_teams(2 + k) map(sums[k : 1]) reduction(+ : sums[k : 1]) nowait
        for (int i = 0; i < N; i++)
            sums[k] += i + k;
    }
#pragma omp taskwait
    assert(sums[0] == 4950 && sums[1] == 5050);
}

static void team(void)
{
#pragma omp parallel num_threads(2)
    {
        int value = 0;
#pragma omp target map(value) nowait
        value = 7;
#pragma omp taskwait
        assert(value == 7);
    }
}

static void *fill_row(void *argument)
{
    int *row = argument;
#pragma omp target map(row[0 : LARGE])
    row[LARGE - 1] = row[0] + 1;
    assert(row[LARGE - 1] == row[0] + 1);
    return NULL;
}

static void run_threads(void *(*function)(void *), int count)
{
    pthread_t others[PARTS];
    for (int k = 0; k < count; k++)
        pthread_create(&others[k], NULL, function, large[k]);
    for (int k = 0; k < count; k++)
        pthread_join(others[k], NULL);
}

static void threads(void)
{
    run_threads(fill_row, 2);
}

/* Each construct copies the whole array both ways, and no update may be lost. */
static int counts[N];

static void *count_up(void *argument)
{
    int k = (int)(((int *)argument - large[0]) / LARGE);
    for (int round = 0; round < 20; round++) {
#pragma omp target map(counts)
        counts[k]++;
    }
    return NULL;
}

static void sharing(void)
{
    run_threads(count_up, PARTS);
    for (int k = 0; k < PARTS; k++) {
#pragma omp target map(counts) nowait
        counts[k]++;
    }
#pragma omp taskwait
    for (int k = 0; k < PARTS; k++)
        assert(counts[k] == 21);
}

static void pipeline(void)
{
#pragma omp taskgroup
    {
        for (int k = 0; k < PARTS; k++) {
            int *row = large[k];
            row[LARGE - 1] = k;
#pragma omp target enter data map(to : row[0 : LARGE]) depend(out : row[0]) nowait
#pragma omp target depend(inout : row[0]) nowait
            row[LARGE - 1] += 10;
#pragma omp target exit data map(from : row[0 : LARGE]) depend(in : row[0]) nowait
        }
        fputs("all queued\n", stderr);
    }
    for (int k = 0; k < PARTS; k++)
        assert(large[k][LARGE - 1] == 10 + k);
}

/* A region finds data present that is still on its way. Then the data leaves while a kernel is still to write it. */
static void setup(void)
{
    int data[N] = {5}, seen = 0;
#pragma omp target enter data map(to : data) nowait
#pragma omp target map(seen)
    seen = data[0];
    assert(seen == 5);
#pragma omp target nowait
    data[1] = 6;
#pragma omp target exit data map(from : data)
    assert(data[1] == 6);
#pragma omp taskwait
}

static void dependences(void)
{
    int first = 0, second = 0, third = 0, last = omp_get_num_devices() ? omp_get_num_devices() - 1 : 0;
#pragma omp target map(first) depend(out : first) nowait
    first = 1;
#pragma omp target map(to : first) map(second) depend(in : first) depend(out : second) device(last) nowait
    second = first + 1;
#pragma omp task shared(first, second) depend(inout : second)
    second += first;
#pragma omp target map(second) depend(inout : second) nowait
    second *= 2;
#pragma omp target map(third) depend(in : second) depend(out : third) nowait
    third = 1;
#pragma omp target if (0) map(second, third) depend(inout : third) nowait
    third += second;
#pragma omp target map(third) depend(inout : third) nowait
    third++;
#pragma omp target depend(in : third)
    ;
    assert(third == 8);
    for (int i = 0; i < 40; i++) {
#pragma omp target map(counts[i : 1]) nowait
        counts[i] = -i;
    }
#pragma omp barrier
    for (int i = 0; i < 40; i++)
        assert(counts[i] == -i);
}

static void crowd(void)
{
    for (int k = 0; k < PARTS; k++) {
#pragma omp target map(large[k][0 : LARGE]) nowait
        large[k][1] = k + 1;
    }
#pragma omp taskwait
    assert(large[0][1] == 1 && large[PARTS - 1][1] == PARTS);
}

static void early(void)
{
    volatile int value = 0;
#pragma omp target map(from : value) nowait
    value = 1;
    int before = value;
#pragma omp taskwait
    printf("before %d, after %d\n", before, value);
}

static void fault(void)
{
    int *nowhere = NULL, fine;
    // SIMULATED: nowait.c:[[@LINE+2]]:{{.*}} note: in this construct
    // FAULT: nowait.c:[[@LINE+1]]:{{.*}} error: cuda:0: cannot run the kernel
#pragma omp target is_device_ptr(nowhere) depend(out : fine) nowait
    *nowhere = 1;
    // FAULT-NEXT: nowait.c:[[@LINE+1]]:{{.*}} note: this region was also in flight
#pragma omp target map(from : fine) depend(out : fine) nowait
    fine = 1;
#pragma omp taskwait
}

static void *leave_running(void *argument)
{
    int local[N] = {0};
#pragma omp target map(local) nowait
    local[0] = puts("ran before the end");
    return argument;
}

static void unawaited(void)
{
    run_threads(leave_running, 1);
    leave_running(NULL);
}

int main(int count, char **arguments)
{
#define CASE(name, is_among_all) \
    if (strcmp(arguments[1], #name) == 0 || (is_among_all && strcmp(arguments[1], "all") == 0)) \
    name()
    CASE(loop, 1);
    CASE(pair, 1);
    CASE(team, 1);
    CASE(threads, 1);
    CASE(sharing, 1);
    CASE(pipeline, 1);
    CASE(setup, 1);
    CASE(dependences, 1);
    CASE(crowd, 1);
    CASE(early, 0);
    CASE(fault, 0);
    CASE(unawaited, 0);
}
