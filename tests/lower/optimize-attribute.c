// `optimize` changes what one function means, wherever it is inlined.
// RUN: %heddle -O2 %s -lm -o %t && %t
// RUN: %heddle -O2 -ffast-math -fopenmp %s -lm -o %t && %t
// RUN: %if avx2 %{ %heddle -O3 -mfma %s -lm -o %t && %t %}
// RUN: %heddle -O2 -fstack-protector-all -S -emit-llvm %s -o - | FileCheck %s
// RUN: not %heddle -DERRORS -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=ERROR
#include <assert.h>
#include <limits.h>

__attribute__((optimize("wrapv"))) static int wraps(int x)
{
    return x + 1 < x;
}

#pragma GCC push_options
#pragma GCC optimize("O3", "unroll-loops,-fno-strict-" "overflow")
static int wraps_in_region(int x)
{
    int result;
#pragma omp parallel num_threads(1)
    result = x + 1 < x;
    return result;
}
#pragma GCC pop_options

// CHECK-LABEL: @after_pop(
// CHECK: add nsw
int after_pop(int x)
{
    return x + 1;
}

__attribute__((optimize("no-strict-aliasing"), noinline)) static int punned(int *i, float *f)
{
    *i = 1;
    *f = 0;
    return *i;
}

__attribute__((optimize("fp-contract=off", "no-fast-math"))) static double unfused(double a, double b)
{
    return a * b - 1;
}

#pragma GCC optimize "no-fast-math"
static int is_nan(double x)
{
    return x != x;
}
#pragma GCC reset_options

// CHECK-LABEL: @as_written(
// CHECK: alloca
__attribute__((optimize(0))) double as_written(double x, double y)
{
    double sum = x + y;
    return sum - y;
}

// CHECK-LABEL: @fast(
// CHECK: fadd {{.*}}reassoc
__attribute__((optimize("Ofast"))) double fast(double x, double y)
{
    return x + y;
}

// CHECK-LABEL: @fill(
// CHECK-NOT: {{sspstrong|memset}}
// CHECK: ret void
__attribute__((optimize("no-tree-loop-distribute-patterns,no-stack-protector"))) void fill(char *bytes, long count)
{
    for (long i = 0; i < count; i++)
        bytes[i] = 0;
}

volatile int largest = INT_MAX;
volatile double tenth = 0.1, ten = 10, huge = 1e30;
volatile union {
    long bits;
    double value;
} nan = {-1};

int main(void)
{
    int cell;
    void *volatile same = &cell;
    assert(wraps(largest) && wraps_in_region(largest));
    assert(punned(&cell, same) == 0);
    assert(unfused(tenth, ten) == 0);
    assert(is_nan(nan.value));
    assert(as_written(ten, huge) == 0);
}

#ifdef ERRORS
// ERROR: [[@LINE+1]]:25: error: the option 'short-enums' is not supported for a single function
__attribute__((optimize("short-enums"))) void refused(void);
#endif
