// The lanes' copies of a large private array, and the counters of a histogram, fit where the scalar loop does.
// RUN: %cc -pthread %s -o %t.gcc && %t.gcc > %t.out
// RUN: %heddle -O2 -fopenmp -pthread -Rpass=vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %S/Inputs/each-level %t.out %t
// The scalar loop runs if the heap has no room.
// RUN: %heddle -O2 -fopenmp -pthread -Wl,--wrap=malloc %s -o %t.full && %S/Inputs/each-level %t.out %t.full
#include <pthread.h>
#include <stdio.h>

enum { N = 100, LENGTH = 4000, STACK_BYTES = 40 << 10 };
unsigned results[N], counts[2][LENGTH];

void *__wrap_malloc(size_t size)
{
    return NULL;
}

static void *work(void *unused)
{
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd
    for (int i = 0; i < N; i++) {
        unsigned table[LENGTH], x = i;
        for (int k = 0; k < LENGTH; k++)
            table[k] = x = (x ^ x >> 9) * 2654435761U + k;
        results[i] = table[x % LENGTH];
    }
    // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        counts[0][results[i] % 50]++;
#pragma omp atomic
        counts[1][results[i] % 70]++;
    }
    return unused;
}

int main(void)
{
    /* A guard wider than any frame, so that an overflow cannot land in other memory. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setguardsize(&attributes, 1 << 20);
    pthread_t thread;
    pthread_create(&thread, &attributes, work, NULL);
    pthread_join(thread, NULL);

    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + results[i] + counts[0][i] * 7 + counts[1][i];
    printf("%u\n", hash);
}
