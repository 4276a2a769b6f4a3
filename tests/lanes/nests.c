// Which plan each kind of nest gets, and that those which must keep their order get none.
// RUN: %heddle -O2 -fopenmp -fverify -Rpass=vectorize -Rpass-missed=vectorize -c %s -o %t.o 2>&1 | \
// RUN:     grep -E 'nest|jammed|distributed' | grep -v 'vectorized' | grep remark: | sort -t: -k2,2n -s | \
// RUN:     FileCheck %s --implicit-check-not=remark
// RUN: %heddle -O2 -fno-vectorize -Rpass=vectorize -c %s -o %t.o 2>&1 | count 0
// RUN: %heddle -Os -Rpass=vectorize -c %s -o %t.o 2>&1 | count 0

void product(int n, double *c, const double *a, const double *b)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        // CHECK: :[[@LINE+1]]:{{.*}} remark: tiled nest (6 rows by 32 iterations of this loop)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

void rank_update(int n, float c[n][n], float a[n][n])
{
    // CHECK: :[[@LINE+1]]:{{.*}} remark: distributed loop into 2
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            c[i][j] *= 2;
        for (int k = 0; k < n; k++)
            // CHECK: :[[@LINE+1]]:{{.*}} remark: tiled nest (6 rows by 64 iterations of this loop)
            for (int j = 0; j <= i; j++)
                c[i][j] += a[i][k] * a[j][k];
    }
}

void down_columns(int n, double a[][100])
{
    for (int i = 0; i < n; i++)
        // CHECK: :[[@LINE+1]]:{{.*}} remark: interchanged nest to put this loop outside
        for (int j = 1; j < n; j++)
            a[j][i] += a[j - 1][i];
}

void column_sums(int n, double *y, double a[][100])
{
    // CHECK: :[[@LINE+1]]:{{.*}} remark: interchanged nest to sweep along this loop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] += a[j][i];
}

void row_sums(int n, double *y, const double *a, const double *x)
{
    // CHECK: :[[@LINE+1]]:{{.*}} remark: unrolled and jammed loop by 8
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] += a[i * n + j] * x[j];
}

void against_the_diagonal(int n, double a[][100])
{
    // CHECK: :[[@LINE+1]]:{{.*}} remark: nest not restructured: an iteration may depend on another
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            a[j][i] = a[j - 1][i] + a[j + 1][i - 1];
}

void already_in_order(int n, double a[][100], double b[][100])
{
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = b[i - 1][j] + b[i][j];
}

void substitution(int n, double l[n][n], double *x)
{
    // CHECK: :[[@LINE+1]]:{{.*}} remark: unrolled and jammed loop by 8
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            x[i] -= l[i][j] * x[j];
        x[i] /= l[i][i];
    }
}

void lower_triangle(int n, float a[n][n], float b[n][n])
{
    for (int j = 0; j < n; j++)
        // CHECK: :[[@LINE+1]]:{{.*}} remark: interchanged nest to put this loop outside
        for (int i = j; i < n; i++)
            a[i][j] += b[i][j];
}

void marked_twice(int n, float *c, const float *a, const float *b)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < n; k++) {
            float factor = a[i * n + k];
#pragma omp simd
            // CHECK: remark: tiled nest (6 rows by 64 iterations of this loop)
            for (int j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
    }
}

void row_pointers(int n, double **c, double **a, double **b)
{
    for (int i = 0; i < n; i++)
        // CHECK: :[[@LINE+1]]:{{.*}} remark: tiled nest (6 rows by 32 iterations of this loop)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}
