// Loops with no pragma that carry something from one iteration to the next, or end early, get lanes and gcc's results.
// RUN: %cc -w %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O3 -fverify -Rpass=vectorize -Rpass-missed=vectorize %s -o %t -lm 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
// RUN: %heddle -O2 -Rpass-missed=vectorize -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=O2
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define LOOP __attribute__((noinline))
enum { N = 1003, PAGE = 4096 };

LOOP void axpy(int n, const float *x, int x_step, float *y, int y_step)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop {{.*}} for strides of 1
    for (int i = 0; i < n; i++) y[i * y_step] += 2 * x[i * x_step];
}

LOOP int first_largest(int n, const float *x, float *largest)
{
    float most = x[0];
    int where = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 1; i < n; i++) if (x[i] > most) most = x[i], where = i;
    *largest = most;
    return where;
}

LOOP int last_smallest(int n, const int *x)
{
    int least = x[0], where = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 1; i < n; i++) if (x[i] <= least) least = x[i], where = i;
    return where;
}

LOOP float largest_or_after_nan(int n, const float *x)
{
    float most = x[0];
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 1; i < n; i++) most = x[i] <= most ? most : x[i];
    return most;
}

LOOP float largest_by_fmax(int n, const float *x, float most)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) most = fmaxf(most, x[i]);
    return most;
}

LOOP void histogram(int n, const float *x, int *restrict bins)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) bins[(int)(100 / x[i] + 7 / (x[i] + 1))]++;
}

LOOP int count_records(int n, const int *x)
{
    int most = 0, records = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} not vectorized: an iteration uses a value from the one before
    for (int i = 0; i < n; i++) if (x[i] > most) most = x[i], records++;
    return records;
}

LOOP int length(int most, const char *text)
{
    int i;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (i = 0; i < most; i++) if (!text[i]) break; // O2: :[[@LINE]]:{{.*}} gets lanes only at -O3
    return i;
}

LOOP void invert_up_to_zero(int n, float *x)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) {
        if (x[i] == 0) return;
        x[i] = 1 / x[i];
    }
}

LOOP void reordered(int n, float *a, float *b)
{
    float last = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) {
        a[i] = b[i] + last;
        last = b[i] * 2;
        b[i] = a[i] + a[i + 1];
    }
}

LOOP void crossing(int n, float *a)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) a[i] = a[n - 1 - i] + 1;
}

LOOP void smooth(int n, const float *x, float *y)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop {{.*}} between its ends
    for (int i = 0; i < n; i++) y[i] = (i > 0 ? x[i - 1] : 5) + (i < n - 1 ? x[i + 1] : x[0]);
}

LOOP void tally(const int *count, const int *x, int *sum, int *odd)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < *count; i++) {
        *sum += x[i];
        if (x[i] & 1) ++*odd;
    }
}

LOOP int filter(int n, const int *x, int *kept)
{
    int count = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < n; i++) if (x[i] > 3) kept[count++] = x[i];
    return count;
}

float a[2 * N], b[2 * N];
int whole[2 * N];

LOOP void report(const char *name, double result)
{
    unsigned hash = 0, bits[3];
    for (int i = 0; i < 2 * N; i++) {
        memcpy(bits, &a[i], 4), memcpy(bits + 1, &b[i], 4), memcpy(bits + 2, &whole[i], 4);
        hash = hash * 31 + bits[0] + 3 * bits[1] + 5 * bits[2];
        a[i] = (float)(i * 7 % 13 + 1), b[i] = (float)(i % 5), whole[i] = i * 11 % 17;
    }
    printf("%s: %g %x\n", name, result, hash);
}

int main(void)
{
    report("start", 0);
    for (int step = 0; step < 3; step++) report("axpy", (axpy(N, a, step, b, 1), 0));

    float largest;
    for (int i = 0; i < N; i++) a[i] = i < 300 ? -1 : i == 300 ? -0.0F : i % 7 ? 0 : NAN;
    report("tie of zeros", first_largest(N, a, &largest));
    report("its sign", largest);
    report("last", last_smallest(N, whole));
    a[N - 3] = NAN;
    report("after NaN", largest_or_after_nan(N, a));
    a[5] = NAN, a[700] = 99;
    report("fmax", largest_by_fmax(N, a, 0));
    for (int i = 0; i < N; i++) a[i] = NAN;
    report("fmax of NaNs", isnan(largest_by_fmax(N, a, NAN)) != 0);
    report("histogram", (histogram(N, a, whole), 0));
    report("records", count_records(N, whole));

    char *text = mmap(0, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(text, 'x', 2 * PAGE - 1);
    mprotect(text + 2 * PAGE, PAGE, PROT_NONE);
    for (int start = 5; start < 2 * PAGE; start += 1021) report("length", length(1 << 20, text + start));
    a[777] = 0;
    feenableexcept(FE_DIVBYZERO);
    invert_up_to_zero(N, a);
    fedisableexcept(FE_DIVBYZERO);
    report("inverted", 0);

    report("reordered", (reordered(N, a, b), 0));
    report("reordered in place", (reordered(100, a, a), 0));
    report("crossing", (crossing(N, a), 0));
    report("smooth", (smooth(N, a, b), 0));
    whole[N] = N;
    report("tally", (tally(whole + N, whole, whole + N + 1, whole + N + 2), 0));
    whole[N] = N / 2;
    report("tally into its bound", (tally(whole + N, whole, whole + 100, whole + N), 0));
    for (int offset = -1; offset < 2; offset++) report("filter", filter(N, whole + 1, whole + 1 + offset));
}
