// A distribution's flags leave target regions working.
// RUN: %openmp -O2 -D_FORTIFY_SOURCE=3 -fexceptions -fstack-clash-protection -fcf-protection -fstack-protector-strong \
// RUN:   -ftrivial-auto-var-init=pattern -fzero-call-used-regs=used-gpr -mcmodel=medium %s -o %t
// RUN: env HEDDLE_DEVICE=cpu %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t | FileCheck %s
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t overflow
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

static void count(int **counter)
{
    ++**counter;
}

int main(int argument_count, char **arguments)
{
    char source[8] = "mesh", joined[32];
    int cleanups = 0;
    size_t size = argument_count > 1 ? 17 : 16;
#pragma omp target map(from : joined) map(tofrom : cleanups)
    {
        __attribute__((cleanup(count))) int *counter = &cleanups;
        char padded[16];
        strncpy(padded, source, size);
        *stpncpy(stpcpy(padded + 4, "-"), source, 2) = 0;
        strncat(strcat(strcpy(joined, padded), "+"), source, 3);
    }
    // CHECK: mesh-me+mes 1
    printf("%s %d\n", joined, cleanups);
}
