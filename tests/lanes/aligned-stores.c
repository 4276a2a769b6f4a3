// A long loop starts with a short step that aligns its stores. Wherever its arrays lie, it touches only their elements.
// RUN: %cc %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O2 -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
#include <stdio.h>

#define UPDATE(T)                                                                      \
    __attribute__((noinline)) static void update_##T(int n, T *to, const T *from)      \
    {                                                                                  \
        for (int i = 0; i < n; i++)                                                    \
            to[i] += from[i] + (T)i;                                                   \
    }                                                                                  \
    static unsigned check_##T(int n, int start, int distance)                          \
    {                                                                                  \
        static _Alignas(64) T all[1400];                                               \
        unsigned hash = 0;                                                             \
        for (int i = 0; i < 1400; i++)                                                 \
            all[i] = (T)(i % 50);                                                      \
        update_##T(n, all + 100 + start, all + 100 + start + distance);                \
        for (int i = 0; i < 1400; i++)                                                 \
            hash = hash * 31 + (unsigned)all[i];                                       \
        return hash;                                                                   \
    }

// CHECK-DAG: aligned-stores.c:[[#@LINE+1]]:{{.*}} vectorized loop
UPDATE(char)
// CHECK-DAG: aligned-stores.c:[[#@LINE+1]]:{{.*}} vectorized loop
UPDATE(int)
// CHECK-DAG: aligned-stores.c:[[#@LINE+1]]:{{.*}} vectorized loop
UPDATE(double)

int main(void)
{
    for (int start = 0; start < 66; start++) {
        int distance = start % 3 * 70 - 70;
        printf("%x %x %x\n", check_char(1020 + start, start, distance), check_int(250 + start, start, distance),
               check_double(120 + start, start, distance));
    }
    return 0;
}
