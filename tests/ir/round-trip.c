// What clang prints for C is read, printed, and still means the same to LLVM. So does the IR of our own front end.
// REQUIRES: llvm22
// RUN: %cc -w %s -o %t.gcc -lm && %t.gcc > %t.expected
// RUN: for level in -O0 -O2; do \
// RUN:   clang -w -g $level -S -emit-llvm %s -o %t.ll && %heddle -S -emit-llvm %t.ll -o %t.again.ll && \
// RUN:   %heddle -O2 %t.again.ll -o %t -lm && %t | diff - %t.expected && \
// RUN:   clang -w %t.again.ll -o %t -lm && %t | diff - %t.expected && \
// RUN:   %heddle $level -S -emit-llvm %s -o %t.own.ll && clang -w %t.own.ll -o %t -lm && %t | diff - %t.expected || exit 1; \
// RUN: done
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))

typedef int Four __attribute__((vector_size(16)));
struct three { char a, b, c; };
struct mixed { long n; double x; };
struct large { int at[9]; };
struct bits { int low : 5; unsigned middle : 19; long high : 30; };

static const char *const names[] = {"zero", "one", "\"two\"\n", "three"};
static struct large initial = {{1, 2, 3}};
static int *inside = &initial.at[2];
static int started;
volatile int seed = 3;

__attribute__((constructor)) static void start(void) { started = 41; }
APART struct three rotate(struct three t) { return (struct three){t.b, t.c, t.a}; }
APART struct mixed scale(struct mixed m, float by) { return (struct mixed){m.n * 2, m.x * by}; }
APART struct large bump(struct large l) { l.at[8] += *inside; return l; }
APART unsigned saturated(unsigned a, unsigned b) { return a > b ? a - b : 0; }
APART int order(long a, long b) { return (a > b) - (a < b); }

APART double total(int count, ...)
{
    va_list list;
    double sum = 0;
    va_start(list, count);
    while (count--)
        sum += va_arg(list, double);
    va_end(list);
    return sum;
}

APART int dispatch(int n)
{
    static void *const targets[] = {&&even, &&odd};
    goto *targets[n & 1];
even:
    return n / 2;
odd:
    return 3 * n + 1;
}

APART long triangle(int n)
{
    long rows[n], sum = 0;
    for (int i = 0; i < n; i++)
        rows[i] = (long)i * i;
    for (int i = 0; i < n; i++)
        sum += rows[i] + i;
    return sum;
}

int main(void)
{
    int n = seed, product, counter = 5, expected = 8;
    struct three t = rotate((struct three){1, 2, n});
    struct mixed m = scale((struct mixed){n, 1.5}, 0.1f);
    struct bits b = {-n, 300000 + n, -100000L * n};
    Four v = (Four){1, 2, 3, 4} * n + 1;
    double complex z = (n + 2 * I) * (1 - n * I);
    __int128 wide = (__int128)n << 100;

    printf("%d %d %d %ld %a %d\n", t.a, t.b, t.c, m.n, m.x, bump(initial).at[8]);
    printf("%d %u %ld %d %s %d\n", b.low, b.middle, (long)b.high, v[n] + v[0], names[n - 1], started);
    printf("%g %g %Lg %ld\n", creal(z), cimag(z), n / 7.0L, (long)(wide / 7 >> 64));
    printf("%g %d %d %ld\n", total(3, 1.0, 0.5, n * 1.0), dispatch(n), dispatch(n + 1), triangle(n * 11));
    printf("%d %u %d %d %g\n", __builtin_mul_overflow(n, 1 << 30, &product), saturated(n, 5), order(n, 9), !!isnormal(n * 1e-320), fmod(n, 2));
    __atomic_fetch_add(&counter, n, __ATOMIC_SEQ_CST);
    printf("%d ", __atomic_compare_exchange_n(&counter, &expected, 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    printf("%d\n", counter);
    return 0;
}
