// Loops whose idle lanes must not fault, trap or write, and others that lanes could easily get wrong.
// RUN: %cc -fopenmp %s -o %t.gcc -lm && %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp %s -o %t -lm && %S/Inputs/each-level %t.out %t
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))
enum { PAGE = 4096, INTS = PAGE / sizeof(int) };

static void print(const char *what, const int *x, int n)
{
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 31 + (unsigned)x[i];
    printf("%s %d: %u\n", what, n, hash);
}

/* One page between two that fault. */
static int *fenced_page(void)
{
    char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
    return (int *)(pages + PAGE);
}

APART static void neighbours(int n, int *out, const int *in)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        out[i] = (i > 0 ? in[i - 1] : 7) + (i + 1 < n ? in[i + 1] : 9) + in[n - 1 - i];
}

APART static void every_third(int n, int *out, const int *in)
{
#pragma omp simd simdlen(16)
    for (int i = 0; i < n; i++)
        out[i] = in[3 * i] - in[3 * i + 1];
}

APART static void untaken(int n, int *x, const int *null, long zero)
{
#pragma omp simd simdlen(8)
    for (int i = 0; i < n; i++) {
        if (x[i] == INT_MAX)
            x[i] = *null + (int)(100 / zero);
        else if (x[i])
            x[i] = (int)(LONG_MAX / x[i] % 1000) + INT_MAX / x[i];
    }
}

APART static void wrapping_index(int n, int *out, const int *in, unsigned char start)
{
#pragma omp simd simdlen(16)
    for (int i = 0; i < n; i++)
        out[i] = in[(unsigned char)(start + i)];
}

APART static void near_the_limit(int *out)
{
#pragma omp simd
    for (int i = INT_MAX - 70; i < INT_MAX; i++)
        out[INT_MAX - i] = i;
}

/* Some bins lie beyond the private counters, and before the table. */
APART static void histogram(int n, const int *in, int *bins)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic
        bins[in[i] * 37 % 20000 - 5] += i;
    }
}

/* Each iteration must see its own update. */
APART static void update_then_read(int n, int *out, int *x, const int *where)
{
#pragma omp parallel for simd simdlen(8)
    for (int i = 0; i < n; i++) {
#pragma omp atomic
        x[where[i]] += 3;
        out[i] = x[i];
    }
}

APART static void reductions(int n, const int *x)
{
    int all = 1, least = INT_MAX;
    unsigned char bits = 0xff;
    double most = -INFINITY, product = 1;
    float negative_zero = -0.0F;
#pragma omp simd reduction(&& : all) reduction(min : least) reduction(& : bits) reduction(max : most) reduction(* : product) reduction(+ : negative_zero)
    for (int i = 0; i < n; i++) {
        all = all && x[i] != 40;
        least = x[i] < least ? x[i] : least;
        bits &= x[i] | 0x81;
        most = fmax(most, -x[i]);
        product *= x[i] % 2 ? 2 : -0.5;
        negative_zero += x[i] % 4;
    }
    printf("reductions %d: %d %d %d %g %g %g\n", n, all, least, bits, most, product, fabsf(negative_zero));
}

APART static void huge_angles(int n, int *out)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = (int)(1000 * sin(i % 5 ? i : i * 1e200)) + (int)(1000 * fmod(i * 1e30, 7));
}

int main(void)
{
    static int bins[20000];
    int *in = fenced_page(), *out = fenced_page();
    for (int i = 0; i < INTS; i++)
        in[i] = i;
    for (int n = 1; n <= 256; n += n < 20 ? 3 : 59) {
        neighbours(n, out, in);
        neighbours(n, out + INTS - n, in + INTS - n);
        every_third(n, out + 256, in + INTS - 3 * n + 1);
        wrapping_index(n, out + 512, in + INTS - 256, 250);
        untaken(n, out + 512, NULL, 0);
        print("pages", out, INTS);
        reductions(n, in + 3);
    }
    every_third(64, out, in + INTS - 3 * 64 + 1);
    near_the_limit(out + 64);
    print("limits", out, INTS);
    histogram(INTS, in, bins + 5);
    update_then_read(INTS, out, bins, in);
    print("bins", bins, 20000);
    print("updates", out, INTS);
    huge_angles(99, out);
    print("angles", out, 99);
}
