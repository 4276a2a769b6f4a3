// The less usual ways in which programs write device functions, variables and loops.
// RUN: %check_on_every_device %S/Inputs/successor.c
// RUN: %openmp -O0 -I%S/Inputs %s %S/Inputs/successor.c -o %t && env HEDDLE_DEVICE=sim:sm_90 %t
#include "check.h"

inline int successor(int x) { return x + 1; }

#pragma omp declare target
int triple(int x) { return 3 * x; }
int thrice(int) __attribute__((alias("triple")));
int counts[2] = {4, 5};
extern int tallies[2] __attribute__((alias("counts")));
#pragma omp end declare target

static void inline_functions_and_aliases(void)
{
    int found[3];
    int (*volatile chosen)(int) = thrice;
#pragma omp target map(from : found)
    {
        int (*volatile pointer)(int) = thrice;
        found[0] = thrice(successor(4));
        found[1] = pointer(2) + chosen(10);
        found[2] = tallies[1];
    }
    CHECK(found[0] == 15 && found[1] == 36 && found[2] == 5);
}

#define TEAM_SHARED __attribute__((address_space(3)))
enum { TEAMS = 6, WIDTH = 8 };

static TEAM_SHARED int outer_tile[WIDTH];

static int add_up(const int *tile)
{
    int sum = 0;
    for (int i = 0; i < WIDTH; i++)
        sum += tile[i];
    return sum;
}

static void arrays_in_shared_memory(void)
{
    int sums[TEAMS];
#pragma omp target teams distribute num_teams(TEAMS) map(from : sums)
    for (int team = 0; team < TEAMS; team++) {
        static TEAM_SHARED int tile[WIDTH];
#pragma omp parallel for
        for (int i = 0; i < WIDTH; i++) {
            TEAM_SHARED int *cell = &tile[i];
            *cell = team * i;
            outer_tile[i] = team;
        }
        sums[team] = add_up((int *)tile) + add_up((int *)outer_tile);
    }
    for (int team = 0; team < TEAMS; team++)
        CHECK_EQUAL(sums[team], team * (sum_below(WIDTH) + WIDTH));
}

static void variables_of_a_team(void)
{
    int sums[TEAMS], alone[TEAMS];
#pragma omp target teams distribute num_teams(TEAMS) map(from : sums)
    for (int team = 0; team < TEAMS; team++) {
        static int tile[WIDTH];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel for
        for (int i = 0; i < WIDTH; i++)
            tile[i] = team;
        sums[team] = add_up(tile);
    }
    /* With no parallel region, teams would otherwise share a block. */
#pragma omp target teams distribute num_teams(TEAMS) map(from : alone)
    for (int team = 0; team < TEAMS; team++) {
        static volatile TEAM_SHARED int own;
        own = team;
        alone[team] = own;
    }
    for (int team = 0; team < TEAMS; team++)
        CHECK(sums[team] == team * WIDTH && alone[team] == team);
}

static void loops_in_braces(void)
{
    int sum = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
    {
        {
            for (int i = 0; i < 5; i++)
                for (int j = 0; j < 2; j++)
                    sum += i;
        }
    }
#pragma omp unroll partial(2)
    {
        for (int i = 0; i < 5; i++)
            sum += 100;
    }
    CHECK_EQUAL(sum, 520);
}

static void waiting_for_the_previous_iteration(void)
{
    int order[2][24], next[2] = {0};
#pragma omp target parallel num_threads(5) map(order, next)
    {
#pragma omp for ordered(2) schedule(static, 1)
        for (int i = 0; i < 8; i++) {
            for (int j = 6; j > 0; j -= 2) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
                order[0][next[0]++] = 3 * i + (6 - j) / 2;
#pragma omp ordered doacross(source : omp_cur_iteration)
            }
        }
#pragma omp for ordered schedule(static, 2)
        for (int i = 0; i < 48; i += 2) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
            order[1][next[1]++] = i / 2;
#pragma omp ordered doacross(source :)
        }
    }
    for (int i = 0; i < 24; i++)
        CHECK(order[0][i] == i && order[1][i] == i);
}

static void linear_steps(void)
{
    int k = 1, sum = 0;
#pragma omp target simd linear(k : val, step(3)) reduction(+ : sum)
    for (int i = 0; i < 4; i++) {
        sum += k;
        k += 3;
    }
    CHECK(k == 13 && sum == 22);
}

static void bound_on_threads(void)
{
    int bound, team;
#pragma omp target map(from : bound)
    bound = omp_get_max_threads();
#pragma omp target parallel map(from : team)
#pragma omp masked
    team = omp_get_num_threads();
    CHECK(team <= bound);
}

int main(void)
{
    inline_functions_and_aliases();
    arrays_in_shared_memory();
    variables_of_a_team();
    loops_in_braces();
    waiting_for_the_previous_iteration();
    linear_steps();
    bound_on_threads();
}
