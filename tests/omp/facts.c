// What a function knows of a variable is known inside its regions too, and nothing else is taken for granted there.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
// RUN: %heddle -O2 -fopenmp -fno-vectorize -I%S/Inputs -DONLY_CODE -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=sdiv
// RUN: %heddle -O2 -fopenmp -I%S/Inputs -DONLY_CODE -c %s -o %t.o
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --check-prefix=PTX --implicit-check-not=div.s

void divide_on_device(int n, int *a)
{
    int width = 4, twice = 2 * width;
    const int mapped = 16;
#pragma omp target teams distribute parallel for map(a[0 : n]) map(to : mapped)
    for (int i = 0; i < n; i++)
        a[i] = a[i] / twice + i / mapped;
}

// PTX: ld.global.nc.
void copy_on_device(int n, int **arrays)
{
    int *restrict to = arrays[0], *restrict from = arrays[1];
#pragma omp target teams distribute parallel for map(to[0 : n], from[0 : n])
    for (int i = 0; i < n; i++)
        to[i] = from[i];
}

// CHECK-LABEL: define {{.*}}@known_bits.parallel
// CHECK: store i32 0,
// CHECK: store i32 1,
void known_bits(int k, int small, int *out)
{
    int multiple = 8 * k;
    if (small < 0 || small > 5)
        return;
#pragma omp parallel num_threads(1)
    {
        out[0] = multiple & 7;
        out[2] = small < 6;
    }
}

// CHECK-LABEL: define {{.*}}@in_task.task({{.*}}noalias
// CHECK: store i32 3,
void in_task(int **arrays)
{
    int *restrict a = arrays[0], *restrict b = arrays[1], three = 3;
#pragma omp task
    {
        a[0] = three;
        b[0] = 4;
        a[1] = a[0];
    }
}

#ifndef ONLY_CODE
#include "check.h"

static int *volatile published;
static _Thread_local int own;

__attribute__((noinline)) static int through_memory(int *restrict a)
{
    int seen = 0;
    published = a;
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(1)
    {
        a[0] = 1;
        published[0] = 2;
        seen = a[0];
    }
    return seen;
}

__attribute__((noinline)) static void publish(int *pointer)
{
    published = pointer;
}

__attribute__((noinline)) static int through_a_call(int **arrays)
{
    int seen = 0, *restrict a = arrays[0];
    publish(a);
#pragma omp parallel num_threads(1)
    {
        a[0] = 1;
        published[0] = 2;
        seen = a[0];
    }
    return seen;
}

/* The pointer is left in memory by an earlier region, or as one of two. */
__attribute__((noinline)) static int through_a_detour(int *restrict a, int *restrict b, int is_first)
{
    int seen = 0;
#pragma omp parallel num_threads(1)
    published = a;
#pragma omp parallel num_threads(1)
    {
        a[0] = 1;
        published[0] = 2;
        seen = a[0];
    }
    published = is_first ? published : b;
#pragma omp parallel num_threads(1)
    {
        b[0] = 10;
        published[0] = 20;
        seen += b[0];
    }
    return seen;
}

static void changing_values(void)
{
    int step = 1, total = 0, linear = 3, mapped = 5, seen = 0;
    for (int round = 0; round < 3; round++, step *= -3) {
#pragma omp parallel for reduction(+ : total)
        for (int i = 0; i < 4; i++)
            total += step + round;
    }
    CHECK(total == 4 * (1 - 3 + 9 + 3));
#pragma omp parallel for linear(linear : 2)
    for (int i = 0; i < 4; i++)
        linear += 2;
#pragma omp target map(mapped)
    mapped++;
#pragma omp target map(from : seen)
    seen = 100 * linear + mapped;
    CHECK(seen == 1106);
}

int main(void)
{
    int a[20], b[20] = {0}, out[3], *first_threads = &own, others = 0;
    for (int i = 0; i < 20; i++)
        a[i] = -9 * i;
    divide_on_device(20, a);
    copy_on_device(20, (int *[]){b, a});
    CHECK(b[1] == -1 && b[19] == -20);
    known_bits(-3, 5, out);
    CHECK(out[0] == 0 && out[2] == 1);
    CHECK(through_memory(a) == 2);
    CHECK(through_a_call((int *[]){b}) == 2);
    CHECK(through_a_detour(a, b, 0) == 22);
    changing_values();
    own = 7;
#pragma omp parallel num_threads(2) reduction(+ : others)
    others += *first_threads != 7;
    CHECK(!others);
    return 0;
}
#endif
