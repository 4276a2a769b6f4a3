// Lanes do not share what belongs to their thread, however its address reaches a store.
// RUN: %openmp -O2 %s -o %t -lm && echo "0 wrong" > %t.out
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=2 %S/Inputs/each-level %t.out %t
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { N = 2048 };

int key[N], got[N], flag = 1, wrong;
double other[N];

/* The math makes lanes worth while. */
static inline __attribute__((always_inline)) void use(int *scratch, int i)
{
    scratch[0] = key[i];
    scratch[1] = key[i] + 1;
    scratch[2] = key[i] + 2;
    got[i] = scratch[key[i] % 3];
    other[i] = sin(0.1 * got[i]) + exp(1e-4 * got[i]);
}

static void check(const char *what)
{
    int before = wrong;
    for (int i = 0; i < N; i++)
        wrong += got[i] != key[i] + key[i] % 3;
    if (wrong != before)
        puts(what);
    memset(got, 0, sizeof got);
}

typedef struct {
    int *buffers[2];
} Work;

APART static int *pick(const Work *work, int i)
{
    return work->buffers[key[i] & 1];
}

static void copies(int which)
{
    int even[4] = {0}, odd[4] = {0}, large[32] = {0};
#pragma omp parallel for firstprivate(even, odd)
    for (int i = 0; i < N; i++)
        use((int *[]){even, odd}[key[i] & 1], i);
    check("a table");

#pragma omp parallel for firstprivate(even, odd)
    for (int i = 0; i < N; i++)
        use(pick(&(Work){{even, odd}}, i), i);
    check("a struct, in a callee");

#pragma omp parallel for firstprivate(even, odd, which)
    for (int i = 0; i < N; i++)
        use(which ? even : odd, i);
    check("a hoisted choice");

#pragma omp parallel for private(even, odd) firstprivate(which)
    for (int i = 0; i < N; i++)
        use(which ? even : odd, i);
    check("a hoisted choice of private arrays");

#pragma omp parallel for firstprivate(large)
    for (int i = 0; i < N; i++)
        use((int *)(((uintptr_t)large + 63) & -64), i);
    check("an aligned address");

#pragma omp parallel for firstprivate(even, odd)
    for (int i = 0; i < N; i++)
        use((int *)(uintptr_t[]){(uintptr_t)even, (uintptr_t)odd}[key[i] & 1], i);
    check("a table of integers");

#pragma omp parallel for lastprivate(even, odd)
    for (int i = 0; i < N; i++)
        use((int *[]){even, odd}[key[i] & 1], i);
    check("lastprivate");

#pragma omp target teams distribute parallel for firstprivate(even, odd) map(key, got, other)
    for (int i = 0; i < N; i++)
        use((int *[]){even, odd}[key[i] & 1], i);
    check("teams");
}

static int own[2][4];
#pragma omp threadprivate(own)

APART static int *own_row(int row)
{
    return own[row];
}

static void identities(int which)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        use(own_row(key[i] & 1), i);
    check("threadprivate, from a const callee");

#pragma omp parallel for firstprivate(which)
    for (int i = 0; i < N; i++)
        use(own_row(which), i);
    check("the same, hoisted");

    static int pool[2][16];
    pthread_t first = pthread_self();
#pragma omp parallel for firstprivate(first)
    for (int i = 0; i < N; i++)
        use(pool[pthread_self() == first], i);
    check("pthread_self");
}

int main(void)
{
    for (int i = 0; i < N; i++)
        key[i] = i * 7 % 101;
    copies(flag);
    identities(flag);
    printf("%d wrong\n", wrong);
}
