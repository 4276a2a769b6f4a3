// With floating-point traps on, a loop stops if scalar code does, and only then.
// RUN: %cc %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp %s -o %t -lm && %S/Inputs/each-level %t.out %t
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define APART __attribute__((noinline))
enum { N = 101 };

double x[N], y[N], divisors[N];
int numbers[N], quotients[N];
static sigjmp_buf trapped;

APART void idle_lanes(int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 1 / (x[i] + 1) + 1 / divisors[i];
}

APART void idle_counter(int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        y[i] = 1.0F / (float)(n - i) + 1 / fabs(x[N - 1 - i] + 1);
}

APART void guarded_math(int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        y[i] = x[i] > 0 ? log(x[i]) + sqrt(x[i] - 1) + atan(x[i] - 1) + asin(1 / x[i]) + pow(x[i] - 1, 1.5) : 0;
}

APART void guarded_conversion(int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        quotients[i] = x[i] < 2 ? (int)(x[i] * 2e9) : 0;
}

APART void guarded_integer_division(int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        quotients[i] = numbers[i] ? 1000 / numbers[i] : 0;
}

APART void reduction_identity(int n)
{
    double least = 9;
#pragma omp simd reduction(min : least)
    for (int i = 0; i < n; i++)
        least = fmin(least, 1 / (x[i] + 1));
    y[0] = least;
}

APART void guarded_invariant(int n)
{
    double divisor = x[0];
    for (int i = 0; i < n; i++) {
        if (numbers[i] >= 0 && x[i] * divisor != 0)
            y[i] = 1 / divisor;
    }
}

APART void empty_loop(int n)
{
    n -= N - 2;
#pragma omp simd
    for (int i = 0; i < n; i++)
        y[i] = x[i] * (1.0 / n);
}

APART void guarded_minimum(int n)
{
    x[5] = NAN;
    for (int i = 0; i < n; i++) {
        double value = x[i], limit = y[i];
        y[i] = value != value ? limit : value < limit ? value : limit;
    }
}

APART void true_fault(int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        if (divisors[i] != 5)
            quotients[i] = (int)(1000 / (i - 37.0));
}

static void on_trap(int number)
{
    siglongjmp(trapped, number);
}

static void run(const char *what, void (*loop)(int))
{
    for (int i = 0; i < N; i++)
        x[i] = numbers[i] = i % 4, divisors[i] = i + 1, y[i] = quotients[i] = 0;
    const char *outcome = "trapped";
    if (!sigsetjmp(trapped, 1)) {
        feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
        loop(N - 2);
        outcome = "finished";
    }
    fedisableexcept(FE_ALL_EXCEPT);
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += y[i] + quotients[i];
    printf("%s %s: %.6f\n", what, outcome, sum);
}

int main(void)
{
    signal(SIGFPE, on_trap);
    run("idle lanes", idle_lanes);
    run("idle counter", idle_counter);
    run("math", guarded_math);
    run("conversion", guarded_conversion);
    run("integer division", guarded_integer_division);
    run("reduction", reduction_identity);
    run("invariant", guarded_invariant);
    run("empty loop", empty_loop);
    run("minimum", guarded_minimum);
    run("true fault", true_fault);
}
