// A thread's stack holds its frame and its variable-length arrays, and a thread that outgrows it stops the program.
// RUN: %openmp -O2 %s -o %t
// DEFINE: %{with} =
// DEFINE: %{check} = %{with} %t fits && \
// DEFINE:   not %{with} %t deep 2>&1 | grep 'stack overflow; OMP_STACKSIZE' && %{with} OMP_STACKSIZE=' 100 k' %t deep && \
// DEFINE:   not %{with} %t unforeseen 2>&1 | grep 'stack overflow; OMP_STACKSIZE' && %{with} OMP_STACKSIZE=1G %t unforeseen && \
// DEFINE:   not %{with} OMP_STACKSIZE=1G %t huge 2>&1 | grep 'stack overflow; OMP_STACKSIZE'
// REDEFINE: %{with} = env HEDDLE_DEVICE=sim:sm_90
// RUN: %{check}
// REDEFINE: %{with} = env HEDDLE_DEVICE=sim:gfx90a
// RUN: %{check}
// REDEFINE: %{with} = env HEDDLE_DEVICE=sim:gfx1200
// RUN: %{check}
// REDEFINE: %{with} = %with_cuda
// RUN: %{check}
// REDEFINE: %{with} = %with_hip
// RUN: %{check}

// RUN: %with_cuda OMP_STACKSIZE=1 OMP_STACKSIZE_DEV=100000B %t deep
// RUN: not %with_cuda OMP_STACKSIZE=lots %t deep 2>&1 | grep "error: OMP_STACKSIZE must be a size such as 64K, not 'lots'"

// A thread never goes past its stack before it stops, whatever the size.
// RUN: for size in $(seq 1 2 24); do for device in sm_90 gfx942; do \
// RUN:   not env HEDDLE_DEVICE=sim:$device OMP_STACKSIZE_DEV=$((size * 9))B %t deep 2>&1 | grep 'stack overflow; OMP_STACKSIZE' || exit 1; \
// RUN: done; done

// The limit is reserved for every thread of the card. So calls alone do not raise it, and it leaves memory for data.
// RUN: %with_cuda STAND_IN_LOG=1 %t fixed 2>&1 | FileCheck %s --implicit-check-not=cuCtxSetLimit
// CHECK: cuLaunchKernel
// RUN: %with_cuda STAND_IN_LOG=1 STAND_IN_MEMORY=1572864000 OMP_STACKSIZE=1G %t unforeseen 2>&1 | grep 'stack limit 64000$'
#include <assert.h>
#include <math.h>
#include <string.h>

enum { THREADS = 4 };

static int global_count;
#pragma omp declare target(global_count)

__attribute__((noinline)) static int last_of(volatile int *array, int count)
{
    for (int i = 0; i < count; i += 61)
        array[i] = i;
    array[count - 1] = count;
    return array[count - 1];
}

__attribute__((noinline)) static int with_array(int count)
{
    int array[count];
    return last_of(array, count);
}

__attribute__((noinline)) static int with_large_frame(int count)
{
    int fixed[25000];
    return last_of(fixed, 25000) + with_array(count);
}

static int depth_of(int levels)
{
    int frame[32];
    return levels ? depth_of(levels - 1) + last_of(frame, 1) : 0;
}

// Each size is beyond what the one before left the driver's limit at, and reaches the kernel in another way.
static void check_arrays(int one)
{
    int sum = 0, count = 16 * one;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < THREADS; i++) {
        int fixed[3000], varying[count];
        sum += last_of(fixed, 3000) + last_of(varying, count);
    }
    assert(sum == THREADS * 3016);

    int order = 90 * one;
#pragma omp target teams distribute map(from : sum)
    for (int team = 0; team < 1; team++) {
        sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(THREADS)
        for (int i = 0; i < THREADS; i++) {
            int matrix[order][order];
            sum += last_of(matrix[0], order * order);
        }
    }
    assert(sum == THREADS * 8100);

    struct { int other, count; } problem = {0, 6000 * one};
#pragma omp target map(to : problem) map(from : sum)
    sum = with_array(1) + with_array(2 * problem.count + 1);
    assert(sum == 12002);

    global_count = 18000 * one;
#pragma omp target update to(global_count)
#pragma omp target map(from : sum)
    sum = with_array(global_count);
    assert(sum == 18000);

#pragma omp target map(from : sum)
    sum = with_large_frame(one);
    assert(sum == 25001);

    // An array that could not fit is no fault until it is made.
    count = 1 << 28;
#pragma omp target map(from : sum)
    sum = one ? depth_of(10 * one) : with_array(count);
    assert(sum == 10);
}

int main(int count, char **arguments)
{
    int one = count - 1, result = 0;
    if (strcmp(arguments[1], "fits") == 0)
        check_arrays(one);
    if (strcmp(arguments[1], "deep") == 0) {
#pragma omp target map(from : result)
        result = depth_of(300 * one);
        assert(result == 300);
    }
    if (strcmp(arguments[1], "unforeseen") == 0) {
#pragma omp target parallel for reduction(+ : result) num_threads(THREADS)
        for (int i = 0; i < THREADS; i++)
            result += with_array(1 + 2000 * i);
        assert(result == 12004);
    }
    if (strcmp(arguments[1], "huge") == 0) {
#pragma omp target map(from : result)
        result = with_array(one << 30);
    }
    if (strcmp(arguments[1], "fixed") == 0) {
#pragma omp target map(from : result)
        {
            int fixed[3000];
            result = last_of(fixed, 3000) + (int)sinf(1e20F * (float)one);
        }
        assert(result == 3000);
    }
}
