// Short loops and straight-line code become vectors where they stand, and the remarks say so.
// RUN: %heddle -O2 -fopenmp -fverify -S %s -o - | FileCheck %s --check-prefixes=CHECK,SSE
// RUN: %heddle -O2 -fopenmp -fverify -march=znver4 -S %s -o - | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %heddle -O2 -fopenmp -S %s -o /dev/null -Rpass=vectorize -Rpass-missed=vectorize 2>&1 \
// RUN:   | grep remark: | sort -t: -k2 -n | FileCheck %s --check-prefix=REMARK
// RUN: %heddle -O2 -fopenmp -S %s -o /dev/null -Rpass=vectorize -fno-slp-vectorize 2>&1 | not grep 'vectorized [0-9]'
#include <stdint.h>
#include <stdlib.h>

// CHECK-LABEL: marked:
// CHECK-NOT: call
// WIDE: vfmadd{{.*}}zmm
// SSE: mulps
// CHECK-NOT: call
// CHECK: .size
void marked(float *restrict y, const float *restrict x, float a)
{
#pragma omp simd
    for (int i = 0; i < 16; i++) // REMARK: :[[@LINE-1]]:{{.*}} vectorized loop in place (4 iterations at once)
        y[i] += a * x[i];
}

// CHECK-LABEL: any_length:
// CHECK: addpd
void any_length(double *y, const double *x, int n)
{
    // REMARK-DAG: :[[@LINE+2]]:{{.*}} vectorized loop ({{.*}}) from 24 iterations on
    // REMARK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop in place
    for (int i = 0; i < n; i++)
        y[i] += x[i];
}

// CHECK-LABEL: differences:
// CHECK: psadbw
int differences(const uint8_t *a, const uint8_t *b)
{
    int sum = 0;
    for (int i = 0; i < 16; i++)
        sum += abs(a[i] - b[i]); // REMARK: :[[@LINE]]:{{.*}} vectorized 16 terms of a reduction
    return sum;
}

// CHECK-LABEL: dot:
// CHECK: pmaddwd
int dot(const int16_t *a, const int16_t *b, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// CHECK-LABEL: dot_of_bytes:
// WIDE: vpdpbusd
// SSE: pmaddwd
int dot_of_bytes(const uint8_t *a, const int8_t *b, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// CHECK-LABEL: average:
// CHECK: pavgb
void average(uint8_t *restrict c, const uint8_t *a, const uint8_t *b)
{
    for (int i = 0; i < 16; i++)
        c[i] = (a[i] + b[i] + 1) >> 1;
}

// CHECK-LABEL: brighten:
// CHECK: paddusb
void brighten(uint8_t *restrict c, const uint8_t *a, const uint8_t *b)
{
    for (int i = 0; i < 16; i++)
        c[i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];
}

// CHECK-LABEL: statements:
// CHECK: {{mul|fmadd...}}ps
void statements(float *restrict y, const float *x)
{
    y[0] = x[0] * x[4] + 1;
    y[1] = x[5] * x[1] + 2;
    y[2] = x[2] * x[6] + 3;
    y[3] = x[3] * x[7] + 4; // REMARK: :[[@LINE]]:{{.*}} vectorized 4 stores
}

// The first store may change what the second statement reads.
// CHECK-LABEL: may_overlap:
// CHECK-NOT: mulps
// CHECK: .size
void may_overlap(float *y, const float *x)
{
    y[0] = x[0] * x[4];
    y[1] = x[1] * x[5];
    y[2] = x[2] * x[6];
    y[3] = x[3] * x[7];
}

// Each sum keeps its order.
// CHECK-LABEL: tile:
// CHECK: addps
float tile(const float *x, int n)
{
    float a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < n; i += 4) // REMARK: :[[@LINE]]:{{.*}} vectorized 4 running values
        a += x[i], b += x[i + 1], c += x[i + 2], d += x[i + 3];
    return a * b - c * d;
}

// CHECK-LABEL: ordered_sum:
// CHECK-NOT: addps
// CHECK: .size
float ordered_sum(const float *x)
{
    return x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
}

// CHECK-LABEL: too_short:
void too_short(float *restrict y, const float *x, const int *index)
{
#pragma GCC unroll 1
    for (int i = 0; i < 3; i++) // REMARK: :[[@LINE]]:{{.*}} loop not vectorized
        y[i] = x[index[i]] / 3;
}
