// Complex division is accurate over the whole range, and gives the same bits in scalar code, in lanes and on GPUs.
// RUN: %check_on_every_device
#include "check.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { N = 3000 };
static double complex x[N], y[N], scalar[N], parallel[N], offloaded[N];

static double random_part(uint64_t *state, int near)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    int spread = *state >> 20 & 3 ? 40 : 2100, exponent = near + (int)(*state >> 24 & 0xfff) % spread - spread / 2;
    double fraction = (1 + (double)(*state >> 40) / 0x1p24) * (*state >> 22 & 1 ? 1 : -1);
    return ldexp(fraction, exponent > 1023 ? 1023 : exponent);
}

static int is_accurate(double complex got, long double a, long double b, long double c, long double d)
{
    long double norm = c * c + d * d, real = (a * c + b * d) / norm, imaginary = (b * c - a * d) / norm;
    long double size = hypotl(real, imaginary), error = hypotl(creal(got) - real, cimag(got) - imaginary);
    return size > DBL_MAX / 2 || error <= 4 * DBL_EPSILON * size + 2 * (long double)DBL_TRUE_MIN;
}

int main(void)
{
    static const int regions[] = {-1040, -1000, -500, 0, 500, 1000, 1023};
    uint64_t state = 1;
    for (int i = 0; i < N; i++) {
        int top = regions[i % 7], bottom = regions[i / 7 % 7];
        x[i] = CMPLX(random_part(&state, top), random_part(&state, top));
        do
            y[i] = CMPLX(random_part(&state, bottom), random_part(&state, bottom));
        while (y[i] == 0);
        scalar[i] = x[i] / y[i];
        CHECK(is_accurate(scalar[i], creal(x[i]), cimag(x[i]), creal(y[i]), cimag(y[i])));
    }
#pragma omp simd simdlen(8)
    for (int i = 0; i < N; i++)
        parallel[i] = x[i] / y[i];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
        offloaded[i] = x[i] / y[i];
    CHECK(memcmp(scalar, parallel, sizeof scalar) == 0);
    CHECK(memcmp(scalar, offloaded, sizeof scalar) == 0);
}
