/* The source of the kept objects. It uses most kinds of stored operation and most entries of the runtime. */
#include <complex.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

typedef struct Samples {
    int count;
    double *values;
} Samples;
#pragma omp declare mapper(Samples s) map(s, s.values[0 : s.count])

#pragma omp declare target
int scale = 3;

static int triangle(int n)
{
    return n ? n + triangle(n - 1) : 0;
}

static int negated(int n)
{
    return -n;
}

static int (*const rules[])(int) = {triangle, negated};
#pragma omp end declare target

int main(void)
{
    Samples samples = {N, calloc(N, sizeof(double))};
    double sum = 0;
    long largest = 0;
    double complex turn = 0;
    int rows[4] = {0}, hits = 0;

    scale = 4;
#pragma omp target update to(scale)
#pragma omp target enter data map(to : samples)
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < N; i++)
        samples.values[i] = floor(sqrt(i) * scale + exp(-i));
#pragma omp target teams distribute parallel for reduction(+ : sum, turn) reduction(max : largest)
    for (int i = 0; i < N; i++) {
        sum += samples.values[i];
        turn += (i + 2 * I) * I;
        largest = largest > i * 7L % 101 ? largest : i * 7L % 101;
    }
#pragma omp target exit data map(from : samples)

#pragma omp target teams distribute num_teams(2) map(hits) nowait depend(out : rows)
    for (int row = 0; row < 4; row++) {
        int total = rules[row % 2](row + 3);
#pragma omp parallel for num_threads(8)
        for (int i = 0; i < 16; i++) {
#pragma omp critical
            total += i;
#pragma omp atomic
            hits++;
        }
        rows[row] = total;
    }
#pragma omp taskwait
#pragma omp target
    printf("rows %d %d %d %d\n", rows[0], rows[1], rows[2], rows[3]);
    printf("%g %g %ld %g %g %d\n", sum, samples.values[N - 1], largest, creal(turn), cimag(turn), hits);
    free(samples.values);
}
