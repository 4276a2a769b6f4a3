// A pointer that one iteration hands to the next may leave the object that it starts in.
// RUN: %cc %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O3 -fverify -Rpass=vectorize -Rpass-missed=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
#include <stdio.h>

#define LOOP __attribute__((noinline))
enum { N = 1000 };

unsigned first = 1, written[N], added[N], *places[N];

static inline unsigned mix(unsigned x, unsigned y)
{
    return ((x * 3 + y) * (x ^ 5) + y) * (x | 7) + y;
}

LOOP void loaded(int n)
{
    unsigned *p = &first;
    // CHECK: :[[@LINE+1]]:{{.*}} two iterations may touch the same memory
    for (int i = 0; i < n; i++) written[i] = mix(*p, added[i]), p = places[i];
}

LOOP void computed(int n)
{
    unsigned *p = &first;
    // CHECK: :[[@LINE+1]]:{{.*}} two iterations may touch the same memory
    for (int i = 0; i < n; i++) written[i] = mix(*p, added[i]), p = &written[i & -2];
}

LOOP void stored_through(int n)
{
    unsigned *p = &first;
    // CHECK: :[[@LINE+1]]:{{.*}} two iterations may touch the same memory
    for (int i = 0; i < n - 2; i++) *p = mix(written[i], added[i]), p = places[i + 2];
}

LOOP void report(void)
{
    unsigned hash = 0;
    for (int i = 0; i < N; i++) {
        hash = hash * 31 + written[i];
        written[i] = i, added[i] = i % 7, places[i] = &written[i];
    }
    printf("%x\n", hash);
}

int main(void)
{
    report();
    loaded(N), report();
    computed(N), report();
    stored_through(N), report();
}
