// printf and assert in kernels.
// RUN: %openmp -O2 %s -o %t
// RUN: for d in cpu sim:sm_90 sim:gfx942 sim:gfx1200; do HEDDLE_DEVICE=$d %t | FileCheck %s || exit 1; done
// RUN: for d in sim:sm_90 sim:gfx942; do HEDDLE_DEVICE=$d not %t fail 2>&1 | FileCheck %s --check-prefix=STOPS || exit 1; done
// RUN: for d in sim:sm_90 sim:gfx942; do HEDDLE_DEVICE=$d not %t and exit 2>&1 | grep "error: a kernel called 'exit'" || exit 1; done
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    puts("before");
#pragma omp target
    {
        char word[] = "local";
        printf("%d %5.2f %-4s| %.3s %c %lx %*d %hhd %%\n", -1, 2.5f, "ab", word, 'z', 1L << 40, 3, 7, 255);
#pragma omp parallel num_threads(2)
        puts("thread");
        if (count == 3)
            exit(1);
        // STOPS: output.c:[[@LINE+1]]{{.*}}count == 1
        assert(count == 1);
    }
    puts("after");
}
// CHECK: before
// CHECK-NEXT: -1  2.50 ab  | loc z 10000000000   7 -1 %
// CHECK-COUNT-2: thread
// CHECK-NEXT: after
