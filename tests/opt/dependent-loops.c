// Loops whose trips wait for each other: searches prefetch, and dot products keep multiplication out of their chain.
// RUN: %heddle -O2 -march=x86-64-v3 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - | FileCheck %s
// RUN: %heddle -O2 %s -o %t && %t

// CHECK-LABEL: @bisect(
// CHECK-COUNT-4: @llvm.prefetch
long bisect(long n, const double *keys, double wanted)
{
    long low = 0, high = n;
    while (high - low > 1) {
        long middle = low + (high - low) / 2;
        if (keys[middle] > wanted)
            high = middle;
        else
            low = middle;
    }
    return low;
}

// CHECK-LABEL: @small_table(
// CHECK-NOT: @llvm.prefetch
int table[100];
int small_table(int low, int high, int wanted)
{
    while (high - low > 1) {
        int middle = (low + high) >> 1, is_above = table[middle] > wanted;
        high = is_above ? middle : high;
        low = is_above ? low : middle;
    }
    return low;
}

// CHECK-LABEL: @dot(
// CHECK: fmul
// CHECK: fadd
float dot(int n, int row, const float *a, const float *b)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[row * n + i] * b[i];
    return sum;
}

// CHECK-LABEL: @down_a_column(
// CHECK: @llvm.fmuladd
float down_a_column(int n, const float *a, const float *b)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i * n] * b[i];
    return sum;
}

int main(void)
{
    static double keys[9000];
    for (int i = 0; i < 9000; i++)
        keys[i] = 2 * i;
    for (int wanted = 0; wanted < 18000; wanted++) {
        if (bisect(9000, keys, wanted) != wanted / 2)
            return 1;
    }
    return 0;
}
