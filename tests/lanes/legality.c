// Which loops get lanes, and the reason given for each that does not.
// RUN: %heddle -O2 -fopenmp -Rpass=vectorize -Rpass-missed=vectorize -c %s -o %t.o 2>&1 | grep remark: | sort -t: -k2n | FileCheck %s
#include <math.h>
#include <omp.h>

float opaque(float);
_Thread_local int *scratch;

void branches_loops_and_math(int n, float *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        while (x[i] > 1)
            x[i] = x[i] < 9 ? logf(x[i]) : sinf(x[i]);
    }
}

void unknown_callee(int n, float *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it calls 'opaque'
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = opaque(x[i]);
}

void thread_query(int n, int *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it calls
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = omp_get_thread_num();
}

void thread_local_scratch(int n, int *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it uses a thread-local variable
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        scratch[x[i] & 3] = i;
        x[i] = scratch[0];
    }
}

void carried_scalar(int n, int *x, int seed)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: an iteration uses a value from the one before
#pragma omp parallel for firstprivate(seed)
    for (int i = 0; i < n; i++)
        x[i] = seed = seed * 5 + 1;
}

void carried_array(int n, int *x)
{
    int seen[4] = {0};
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: {{it writes a local variable that lasts|two iterations may touch}}
#pragma omp parallel for firstprivate(seen)
    for (int i = 0; i < n; i++)
        x[i] = seen[x[i] & 3]++;
}

void volatile_access(int n, volatile int *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it has a volatile access
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = i;
}

void captured_atomic(int n, int *x, int *next)
{
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it has an atomic operation other than a relaxed update
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic capture
        x[i] = (*next)++;
    }
}

void safe_length(int n, float *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop (4 lanes with AVX2, 4 with AVX-512)
#pragma omp simd safelen(6)
    for (int i = 6; i < n; i++)
        x[i] = x[i - 6] + 1;
}

void unmarked(int n, float *x, const float *y, const int *where)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) x[i] += 2 * y[i];
    // CHECK: :[[@LINE+1]]:{{.*}} not vectorized: an iteration {{.*}} the one before
    for (int i = 0; i < n; i++) x[i + 1] = x[i] + y[i];
    // CHECK: :[[@LINE+1]]:{{.*}} not vectorized: two iterations may touch the same memory
    for (int i = 0; i < n; i++) x[where[i]] += x[i];
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n && y[i] > 0; i++) x[i] = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} not vectorized: it can be left early, by a test that lanes cannot safely make
    for (int i = 0; i < n && y[where[i]] > 0; i++) x[i] = 0;
}

float ordered_sum(int n, const float *x)
{
    float sum = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} not vectorized: an iteration uses a value from the one before
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}

void private_array(int n, int *x)
{
    int table[40];
    // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma omp parallel for private(table)
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 40; k++)
            table[k] = (k + i) * (k ^ i) >> 3;
        x[i] = table[x[i] & 31];
    }
}

void private_value_of_an_earlier_iteration(int n, int *x)
{
    int kept;
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: an iteration uses a value from the one before
#pragma omp parallel for private(kept)
    for (int i = 0; i < n; i++) {
        if (x[i])
            kept = i;
        x[i] = kept;
    }
}

int running_total(int n, int *x)
{
    int total = 0;
    // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: it reads the running value of a reduction
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++)
        x[i] = total += x[i];
    return total;
}

int test_that_only_feeds_its_reduction(int n, int *x, const int *y)
{
    int all = 1;
    // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma omp parallel for reduction(&& : all)
    for (int i = 0; i < n; i++) {
        all = all && y[i] > 0;
        x[i] = i * i;
    }
    return all;
}
