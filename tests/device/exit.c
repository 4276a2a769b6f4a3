// Exit handlers and destructors may use a card, although its driver was started after they were registered.
// RUN: %openmp -O2 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: for flag in -pie -no-pie; do \
// RUN:   %openmp -O2 $flag %s %t.so -o %t && \
// RUN:   %with_cuda %t | FileCheck %s --match-full-lines && \
// RUN:   %with_hip %t | FileCheck %s --match-full-lines && \
// RUN:   %with_cuda %t first-use-at-exit | FileCheck %s --match-full-lines && \
// RUN:   env HEDDLE_DEVICE=sim:sm_90 %t | FileCheck %s --match-full-lines || exit 1; \
// RUN: done
// CHECK: newer handler 1
// CHECK-NEXT: older handler 2
// CHECK-NEXT: destructor 3
// CHECK-NEXT: last destructor 4
// CHECK-NEXT: library is done
// CHECK-NOT: {{.}}

// A library's destructor comes after the driver's end. It may release data, and anything else gets a message.
// RUN: not %with_cuda COPY_BACK=1 %t 2>&1 | grep "exit.c:.* error: cuda:0: the process is exiting, and the card's driver has shut down"
#include <stdio.h>
#include <stdlib.h>

void start_library(void);

#ifdef LIBRARY
static int table[4];

void start_library(void)
{
#pragma omp target enter data map(to : table)
}

__attribute__((destructor)) static void finish_library(void)
{
#pragma omp target update from(table) if (getenv("COPY_BACK"))
#pragma omp target exit data map(delete : table)
    puts("library is done");
}
#else
static int steps;
#pragma omp declare target(steps)

static void step(const char *name)
{
#pragma omp target
    steps++;
#pragma omp target update from(steps)
    printf("%s %d\n", name, steps);
}

static void older(void) { step("older handler"); }
static void newer(void) { step("newer handler"); }
__attribute__((destructor)) static void destructor(void) { step("destructor"); }
__attribute__((destructor(200))) static void last_destructor(void) { step("last destructor"); }

int main(int count, char **arguments)
{
    atexit(older);
    atexit(newer);
    if (count == 1)
        start_library();
}
#endif
