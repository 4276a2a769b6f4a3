// What a restructured nest checks before it starts: sizes that it reads from memory, which its own stores may change,
// and pointers that are only read if its loops run.
// RUN: %heddle -O2 -fverify -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %heddle -O0 %s -o %t.plain && %t.plain > %t.expected && %S/Inputs/each-level %t.expected %t
#include <stdio.h>

typedef struct Matrix {
    int rows, columns;
    int *at;
} Matrix;

__attribute__((noinline)) void multiply(Matrix *c, const Matrix *a, const Matrix *b)
{
    for (int i = 0; i < c->rows; i++) {
        // CHECK: :[[@LINE+1]]:{{.*}} remark: tiled nest
        for (int j = 0; j < c->columns; j++) {
            int sum = 0;
            for (int k = 0; k < a->columns; k++)
                sum += a->at[i * a->columns + k] * b->at[k * b->columns + j];
            c->at[i * c->columns + j] = sum;
        }
    }
}

enum { N = 40 };
int ones[N * N], digits[N * N];
struct {
    int before[N * N / 2];
    Matrix matrix;
    int after[N * N / 2];
} result;

static void report(void)
{
    unsigned hash = 0;
    for (int i = 0; i < N * N / 2; i++)
        hash = (hash * 31 + result.before[i]) * 31 + result.after[i];
    printf("%x\n", hash);
}

int main(void)
{
    for (int i = 0; i < N * N; i++) {
        ones[i] = i % 11 == 0;
        digits[i] = i % 7;
    }
    Matrix a = {N, N, ones}, b = {N, N, digits};
    multiply(&(Matrix){N / 2, N, result.before}, &a, &b);
    report();
    multiply(&(Matrix){0, N, NULL}, NULL, NULL);
    multiply(&(Matrix){N, 0, NULL}, NULL, NULL);
    multiply(&(Matrix){N / 2, N, result.after}, &(Matrix){N, 0, NULL}, NULL);
    /* The first store after `before` makes the number of rows small. */
    result.matrix = (Matrix){N, N, result.before + 1};
    multiply(&result.matrix, &a, &b);
    report();
}
