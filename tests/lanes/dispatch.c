// HEDDLE_CPU is checked; an object links without Heddle's libraries; plain C rounds alike at each level.
// RUN: %heddle -O2 -Rpass=vectorize -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WIDE
// RUN: %cc %t.o -o %t.alone && %t.alone > %t.out
// RUN: %heddle %t.o -o %t && %S/Inputs/each-level %t.out %t
// RUN: not env HEDDLE_CPU=neon %t 2>&1 | FileCheck %s
// WIDE: vectorized loop
// CHECK: HEDDLE_CPU=neon: expected scalar, avx2 or avx512
#include <stdio.h>

float x[100];

__attribute__((noinline)) void fill(int n, float third)
{
    for (int i = 0; i < n; i++)
        x[i] = (float)i * third - (float)(i / 3);
}

int main(void)
{
    fill(100, 1 / 3.0F);
    for (int i = 0; i < 100; i++)
        printf("%a\n", x[i]);
}
