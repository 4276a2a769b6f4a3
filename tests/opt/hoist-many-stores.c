// A load leaves a loop that fills four 5 by 5 blocks in each iteration.
// RUN: %heddle -O2 -fno-vectorize -S -emit-llvm %s -o - | FileCheck %s
double scale, blocks[50][100];

#define FIVE(k) b[k] = x * scale, b[k + 1] = x, b[k + 2] = -x, b[k + 3] = x + 1, b[k + 4] = x + 2
#define BLOCK(k) FIVE(k), FIVE(k + 5), FIVE(k + 10), FIVE(k + 15), FIVE(k + 20)

// CHECK: load double, ptr @scale
// CHECK: phi
// CHECK-NOT: load
void fill(int n)
{
    for (int i = 0; i < n; i++) {
        double *b = blocks[i], x = i;
        BLOCK(0), BLOCK(25), BLOCK(50), BLOCK(75);
    }
}
