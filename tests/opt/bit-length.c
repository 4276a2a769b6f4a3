// A loop that shifts a number down to zero becomes a count of its bits, and two arms that add constants one addition.
// RUN: %heddle -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %heddle -O2 %s -o %t && %t | FileCheck %s --check-prefix=RESULT
#include <stdio.h>

// CHECK-LABEL: @length(
// CHECK: @llvm.ctlz
__attribute__((noinline)) int length(unsigned long x)
{
    int n = 1;
    while (x >>= 1)
        n++;
    return n;
}

// CHECK-LABEL: @ones(
// CHECK-NOT: ctlz
// CHECK: ret
__attribute__((noinline)) int ones(unsigned x)
{
    int n = 0;
    do
        n += x & 1;
    while (x >>= 1);
    return n;
}

// CHECK-LABEL: @nearest(
// CHECK-NOT: br
// CHECK: select
__attribute__((noinline)) int nearest(float x)
{
    return (int)(x < 0 ? x - 0.5f : x + 0.5f);
}

int main(void)
{
    // RESULT: 1 1 2 2 8 9 64 3 -3 2
    printf("%d %d %d %d %d %d %d ", length(0), length(1), length(2), length(3), length(255), length(256), length(-1));
    printf("%d %d %d\n", ones(0x103), nearest(-2.5f), nearest(2.4f));
}
