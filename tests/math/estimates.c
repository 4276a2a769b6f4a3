// On a GPU, tanhf and the functions of -ffast-math keep their bounds, with each instruction as wrong as it may be.
// RUN: %openmp -O2 %s -o %t -lm
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: %openmp -O2 -ffast-math -DFAST %s -o %t -lm
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: %openmp -O2 -ffast-math -DFAST -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --implicit-check-not=call \
// RUN:   --implicit-check-not=div.rn --implicit-check-not=sqrt.rn
// CHECK-DAG: ex2.approx
// CHECK-DAG: lg2.approx
// CHECK-DAG: sin.approx
// CHECK-DAG: cos.approx
// CHECK-DAG: sqrt.approx
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>

#ifndef SAMPLES
#define SAMPLES 4000
#endif

static float arguments[SAMPLES], results[SAMPLES];
static int failures;

static double last_place(double exact)
{
    return ldexp(1, ilogb(exact) - 23);
}

/* `allowed` may name the argument x and the result `exact`. */
#define TRY(low, high, on_device, on_host, allowed)                                          \
    do {                                                                                     \
        for (int i = 0; i < SAMPLES; i++)                                                    \
            arguments[i] = (low) + ((high) - (low)) * (i + 0.37) / SAMPLES;                  \
        _Pragma("omp target teams loop map(to : arguments) map(from : results)")             \
        for (int i = 0; i < SAMPLES; i++) {                                                  \
            float x = arguments[i];                                                          \
            results[i] = on_device;                                                          \
        }                                                                                    \
        double worst = 0;                                                                    \
        for (int i = 0; i < SAMPLES; i++) {                                                  \
            double x = arguments[i], exact = on_host;                                        \
            worst = fmax(worst, isnan(results[i]) ? 9 : fabs(results[i] - exact) / (allowed)); \
        }                                                                                    \
        printf("%s: %.2f of its bound\n", #on_device, worst);                                \
        failures += worst > 1;                                                               \
    } while (0)

static void try_special_values(void)
{
    float x[] = {-0.0F, 0x1p-140F, 100, -INFINITY, NAN};
#pragma omp target
    for (int i = 0; i < 5; i++)
        x[i] = tanhf(x[i]);
    failures += !(x[0] == 0 && signbit(x[0]) && x[1] == 0x1p-140F && x[2] == 1 && x[3] == -1 && isnan(x[4]));
}

int main(void)
{
    TRY(0.5, 1.5, tanhf(x), tanh(x), 2.5 * last_place(exact));
    TRY(-10, 10, tanhf(x), tanh(x), 2.5 * last_place(exact));
#ifdef FAST
    TRY(-120, 120, exp2f(x), exp2(x), 2 * last_place(exact));
    TRY(-80, 80, expf(x), exp(x), (3 + 2 * fabs(x)) * last_place(exact));
    TRY(-35, 35, exp10f(x), exp10(x), (3 + 5 * fabs(x)) * last_place(exact));
    TRY(0, 20, log2f(x), log2(x), 0x1p-21 * fmax(fabs(exact), 1));
    TRY(0, 20, logf(x), log(x), 0x1p-21 * fmax(fabs(exact), 1));
    TRY(0, 20, log10f(x), log10(x), 0x1p-21 * fmax(fabs(exact), 1));
    TRY(-3000, 3000, sinf(x), sin(x), 0x1p-20 * fmax(fabs(x) / 6, 1));
    TRY(-9, 9, cosf(x), cos(x), 0x1p-20 * fmax(fabs(x) / 6, 1));
    TRY(0, 9, powf(x, x), pow(x, x), (3 + 4 * (fabs(x) + fabs(log2(exact)))) * last_place(exact));
    TRY(-9, -1, powf(x, floorf(x)), pow(x, floor(x)), (3 + 4 * (9 + fabs(log2(fabs(exact))))) * last_place(exact));
    TRY(0, 9, sqrtf(x), sqrt(x), 2 * last_place(exact));
    TRY(1, 9, 3 / x, 3 / x, 2.5 * last_place(exact));
#else
    try_special_values();
#endif
    return failures;
}
