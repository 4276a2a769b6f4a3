// Locals that a team's first thread shares with its parallel regions.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

#include <stdint.h>

typedef struct Triple {
    long parts[3];
} Triple;

static void add_from_threads(long *total)
{
#pragma omp parallel for num_threads(5)
    for (int i = 0; i < 10; i++) {
#pragma omp atomic
        *total += i;
    }
}

static __attribute__((noinline)) long shares_parameter(long start)
{
    add_from_threads(&start);
    return start;
}

static __attribute__((noinline)) long shares_struct_parameter(Triple triple)
{
    add_from_threads(&triple.parts[1]);
    return triple.parts[0] + triple.parts[1];
}

static __attribute__((noinline)) Triple shares_result(long start)
{
    Triple result = {{1, start, 3}};
    add_from_threads(&result.parts[1]);
    return result;
}

static long shares_at_each_depth(int depth)
{
    long own = depth, below = depth ? shares_at_each_depth(depth - 1) : 0;
    add_from_threads(&own);
    return own + below;
}

static __attribute__((noinline)) int shares_aligned(void)
{
    char before = 1;
    _Alignas(128) char aligned[3] = {0};
#pragma omp parallel num_threads(2)
#pragma omp master
    before += aligned[2] = 1;
    return (uintptr_t)aligned % 128 == 0 && before == 2;
}

/* It has three exits, and the array is too large for the team's stack. */
static __attribute__((noinline)) long shares_array(int length, int way)
{
    {
        long array[length];
        array[length - 1] = 0;
        add_from_threads(&array[length - 1]);
        if (way == 0)
            return array[length - 1];
        if (way == 1)
            goto left;
    }
left:
    return 45;
}

static void each_team_has_its_own(void)
{
    long found[3][6];
#pragma omp target teams distribute num_teams(3) thread_limit(8)
    for (int team = 0; team < 3; team++) {
        Triple triple = {{team, 100, 0}};
        found[team][0] = shares_parameter(team);
        found[team][1] = shares_struct_parameter(triple);
        found[team][2] = triple.parts[1];
        found[team][3] = shares_result(team).parts[1];
        found[team][4] = shares_at_each_depth(4 + team);
        found[team][5] = shares_aligned();
    }
    for (int team = 0; team < 3; team++) {
        CHECK_EQUAL(found[team][0], 45 + team);
        CHECK_EQUAL(found[team][1], 145 + team);
        CHECK_EQUAL(found[team][2], 100);
        CHECK_EQUAL(found[team][3], 45 + team);
        CHECK_EQUAL(found[team][4], 45 * (5 + team) + sum_below(5 + team));
        CHECK(found[team][5]);
    }
}

/* Together the arrays are larger than the heap. */
static void every_exit_frees(void)
{
    long total = 0;
#pragma omp target map(total)
    for (int i = 0; i < 60; i++)
        total += shares_array(250000, i % 3);
    CHECK_EQUAL(total, 60 * 45);
}

/* A worker's nested region has one thread, so its locals stay on its own stack. */
static void workers_call_the_same_code(void)
{
    long serial, nested[4];
#pragma omp target map(from : serial, nested)
    {
        serial = shares_parameter(1) + shares_array(3, 0);
#pragma omp parallel for num_threads(4)
        for (int i = 0; i < 4; i++)
            nested[i] = shares_parameter(i) + shares_array(i + 1, 0) + shares_result(i).parts[1];
    }
    CHECK_EQUAL(serial, 91);
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(nested[i], 135 + 2 * i);
}

static void shared_through_other_memory(void)
{
    long total = 0;
#pragma omp target map(total)
    {
        long first = 1, second = 2, *both[] = {&first, &second}, *literal = (long[]){7, 8};
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 2; i++)
            *both[i] += literal[i];
        total = 100 * first + second;
    }
    CHECK_EQUAL(total, 810);
}

int main(void)
{
    each_team_has_its_own();
    every_exit_frees();
    workers_call_the_same_code();
    shared_through_other_memory();
}
