// What a kernel printed is shown however it ends, though a fault leaves a card's memory unreadable.
// RUN: %openmp -O2 -w %s -o %t
// DEFINE: %{ends} = for end in assert exit trap stray; do not $crash %t $end > %t.out 2>&1 && \
// DEFINE:   FileCheck %s --check-prefixes=CHECK,$end < %t.out || exit 1; done
// RUN: export HEDDLE_DEVICE=sim:sm_90; %{ends}
// RUN: export HEDDLE_DEVICE=sim:gfx1100; %{ends}
// RUN: unset HEDDLE_DEVICE; export LD_LIBRARY_PATH=%build/stand-ins/cuda:%build/stand-ins/hip
// RUN: export STAND_IN_VENDOR=cuda; %{ends}
// RUN: export STAND_IN_VENDOR=hip; %{ends}
// RUN: export STAND_IN_ABORTS=1; crash=--crash; %{ends}
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    char end = arguments[1][0];
    int *volatile stray = NULL;
    // CHECK: on the host
    puts("on the host");
#pragma omp target parallel num_threads(128)
    {
        // CHECK-COUNT-128: step 1 of 2.5
        printf("step %d of %g\n", 1, 2.5);
#pragma omp barrier
        // assert-NEXT: error: {{.*}}assertion `end != 'a'' failed at {{.*}}last-words.c:[[@LINE+1]]
        assert(end != 'a');
        // exit-NEXT: error: {{.*}}a kernel called 'exit'
        if (end == 'e')
            exit(1);
        // trap-NEXT: error:
        if (end == 't')
            __builtin_trap();
        // stray-NEXT: error:
        *stray = 1;
    }
}
