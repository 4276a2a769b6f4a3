// A team of one thread runs its iterations in order, whether a proof, a test at run time or the scalar loop sees to it.
// RUN: %cc -fopenmp %s -o %t.gcc -lm && env OMP_NUM_THREADS=1 %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp -Rpass=vectorize %s -o %t -lm 2>&1 | grep remark: | sort -t: -k2n | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %S/Inputs/each-level %t.out %t
#include <omp.h>
#include <stdio.h>

#define APART __attribute__((noinline))
enum { N = 1000 };

static unsigned data[3 * N];
static int where[N];

static unsigned mix(unsigned x)
{
    for (int k = 0; k < 8; k++)
        x = (x ^ x >> 13) * 2654435761U + k;
    return x;
}

static void report(const char *what, unsigned hash)
{
    for (int i = 0; i < 3 * N; i++) {
        hash = hash * 31 + data[i];
        data[i] = mix(i);
    }
    printf("%s: %u\n", what, hash);
}

APART void shift(int n, unsigned *to, const unsigned *from)
{
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        to[i] = mix(from[i]);
}

APART void recurrence(int n, unsigned *x)
{
    // CHECK: :[[@LINE+2]]:{{.*}} but not for a team of one thread: an iteration touches memory that an earlier one does
#pragma omp parallel for
    for (int i = 5; i < n; i++)
        x[i] = mix(x[i - 5]);
}

APART unsigned gather(int n, unsigned *to, const unsigned *from, unsigned *last)
{
    unsigned sum = 0, latest = 0;
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for reduction(+ : sum) lastprivate(latest)
    for (int i = 0; i < n; i++) {
        latest = mix(from[where[i]] ^ from[where[i] + 1]);
        sum += to[i] = latest;
    }
    *last = latest;
    return sum;
}

APART void rows(int n, int length, unsigned *to, const unsigned *from)
{
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        unsigned x = 0;
        for (int k = 0; k < length; k++)
            x = (x ^ x >> 7) * 77 + (x >> 20) * x + from[where[i] + (long)k];
        to[i] = x;
    }
}

APART void scatter(int n, unsigned *restrict to, const int *restrict places)
{
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        to[places[i] % 7] = mix(i);
}

APART void update(int n, unsigned *counts)
{
    // CHECK: :[[@LINE+2]]:{{.*}} but not for a team of one thread: two iterations may touch the same memory
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        counts[where[i] % 7] += mix(i);
}

APART void private_table(int n, unsigned *x)
{
    unsigned table[40];
    // CHECK: :[[@LINE+2]]:{{.*}} but not for a team of one thread: a private array may pass values
#pragma omp parallel for private(table)
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 40; k++)
            table[k] = mix(i ? table[k] : k);
        x[i] = table[i % 40];
    }
}

typedef struct {
    unsigned char *to, *from;
} Buffers;

/* A byte may be part of a pointer, so these are loaded in each iteration. */
APART void through_members(int n, Buffers *buffers)
{
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        buffers->to[i] = (unsigned char)mix(buffers->from[i]);
}

/* Lanes that are done with the inner loop run ahead. */
APART void histories(int n, unsigned *to, const unsigned *from)
{
    // CHECK: :[[@LINE+2]]:{{.*}} with AVX-512) [
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        unsigned x = from[i];
        do
            x = mix(mix(mix(mix(mix(mix(mix(mix(x + 1))))))));
        while (x % 9);
        to[i] = x;
    }
}

static void run_all(void)
{
    static const int distances[] = {0, 1, 7, 70, N};
    for (int i = 0; i < 5; i++) {
        shift(N, data + distances[i], data);
        report("shift", 0);
        histories(N, data + distances[i], data);
        report("histories", 0);
        through_members(N, &(Buffers){(unsigned char *)data + distances[i], (unsigned char *)data});
        report("members", 0);
    }
    /* One load strays among the results: in the first step, a later one, the masked last, or never. */
    static const int strays[] = {1, 300, N - 2, N};
    for (int s = 0; s < 4; s++) {
        for (int i = 0; i < N; i++)
            where[i] = i == strays[s] ? i - 1 : N + (int)(mix(i) % N);
        unsigned last, sum = gather(N - 1, data, data, &last);
        report("gather", sum ^ last);
        rows(N - 1, 12, data, data);
        report("rows", 0);
    }
    recurrence(N, data);
    report("recurrence", 0);
    scatter(N, data, where);
    report("scatter", 0);
    update(N, data);
    report("update", 0);
    private_table(N, data);
    report("private table", 0);
}

int main(void)
{
    report("start", 0);
    run_all();

    omp_set_num_threads(2);
    omp_set_max_active_levels(1);
#pragma omp parallel
#pragma omp single
    {
        if (omp_get_num_threads() == 1)
            omp_set_num_threads(1);
        run_all();
    }
}
