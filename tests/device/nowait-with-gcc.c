// A construct that is left to gcc's code to wait for has finished by then, however control gets there.
// RUN: %cc -fopenmp -DWAITER -c %s -o %t.o
// RUN: %openmp -O2 %s %t.o -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: %with_cuda %t
// RUN: %openmp -O0 %s %t.o -o %t && env HEDDLE_DEVICE=sim:gfx942 %t
#include <assert.h>
#include <omp.h>
#include <stdio.h>

typedef void Starter(int *value);
int awaited(const int *value);
Starter start, *hidden_starter(void);
void wait_in_callees(int (*wait)(const int *)), stay_queued(void);

#ifdef WAITER
int awaited(const int *value)
{
#pragma omp taskwait
    return *value;
}

int main(void)
{
    int first = 0, second = 0;
    start(&first);
    assert(awaited(&first) == 1);
    hidden_starter()(&second);
    assert(awaited(&second) == 2);
    wait_in_callees(awaited);
    stay_queued();
}
#else
static void queue(int *value)
{
#pragma omp target map(value[0 : 1]) nowait
    ++*value;
}

void start(int *value)
{
#pragma omp taskwait
    queue(value);
}

static void add_two(int *value)
{
#pragma omp target map(value[0 : 1]) nowait
    *value += 2;
}

Starter *hidden_starter(void)
{
    return add_two;
}

static int pass_on(const int *value, int depth)
{
    return depth ? pass_on(value, depth - 1) : awaited(value);
}

void wait_in_callees(int (*wait)(const int *))
{
    int value = 0;
    queue(&value);
    assert(awaited(&value) == 1);
    queue(&value);
    assert(wait(&value) == 2);
    queue(&value);
    assert(pass_on(&value, 2) == 3);
}

/* Calls that cannot lead to another compiler's wait keep the overlap. */
void stay_queued(void)
{
    int value = 0;
    queue(&value);
    printf("%f\n", omp_get_wtime());
    assert(*(volatile int *)&value == 0);
#pragma omp taskwait
    assert(value == 1);
}
#endif
