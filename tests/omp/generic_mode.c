// Serial code around parallel regions.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

static void captures_keep_their_bits(void)
{
    double found[5];
#pragma omp target map(from : found)
    {
        float real = 0.1f;
        signed char negative = -3;
        _Bool truth = 1;
        double _Complex both = __builtin_complex(1.5, -2.5);
        struct {
            char bytes[3];
        } odd = {{4, 5, 6}};
#pragma omp parallel num_threads(3) firstprivate(real, negative, truth, both, odd)
#pragma omp master
        {
            found[0] = real;
            found[1] = negative;
            found[2] = truth;
            found[3] = __imag__ both;
            found[4] = odd.bytes[2];
        }
    }
    CHECK_EQUAL(found[0], 0.1f);
    CHECK_EQUAL(found[1], -3);
    CHECK_EQUAL(found[2], 1);
    CHECK_EQUAL(found[3], -2.5);
    CHECK_EQUAL(found[4], 6);
}

#define TEN(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7) f(p##8) f(p##9)
#define HUNDRED(f, p) TEN(f, p##0) TEN(f, p##1) TEN(f, p##2) TEN(f, p##3) TEN(f, p##4) \
    TEN(f, p##5) TEN(f, p##6) TEN(f, p##7) TEN(f, p##8) TEN(f, p##9)
#define MANY(f) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3)
#define DECLARE(n) int v##n = n;
#define ADD(n) +v##n

static void captures_have_no_limit(void)
{
    MANY(DECLARE)
    int total = 0;
#pragma omp target map(total)
    {
        total = 1;
#pragma omp parallel num_threads(2)
#pragma omp master
        total += MANY(ADD);
    }
    CHECK_EQUAL(total, 1 + sum_below(400) - sum_below(100));
}

static void threads_are_counted(int wanted)
{
    int serial_runs = 0, size, sum = 0, alone, level, nested = 0, outside;
#pragma omp target teams num_teams(1) thread_limit(96) map(serial_runs, size, sum, alone, level, nested, outside)
    {
        serial_runs++;
#pragma omp parallel num_threads(wanted) reduction(+ : sum, nested)
        {
            sum += omp_get_thread_num();
#pragma omp single
            size = omp_get_num_threads();
#pragma omp parallel num_threads(4) if (wanted > 1)
            nested += omp_get_num_threads() + omp_get_thread_num() + 10 * omp_get_level();
        }
#pragma omp parallel if (0)
        {
            alone = omp_get_num_threads() + omp_in_parallel();
            level = omp_get_level();
        }
        outside = omp_get_num_teams();
    }
    CHECK_EQUAL(serial_runs, 1);
    CHECK_EQUAL(size, wanted);
    CHECK_EQUAL(sum, sum_below(wanted));
    CHECK_EQUAL(nested, 21 * wanted);
    CHECK_EQUAL(alone, 1);
    CHECK_EQUAL(level, 1);
    CHECK_EQUAL(outside, 1);
}

static void rotate(int *values, int count)
{
    int next = values[(omp_get_thread_num() + 1) % count];
#pragma omp barrier
    values[omp_get_thread_num()] = next;
#pragma omp barrier
}

static void barriers_count_only_the_region(int count)
{
    int values[70];
#pragma omp target map(from : values)
    {
        for (int i = 0; i < 70; i++)
            values[i] = i;
        rotate(values, 1);
#pragma omp parallel num_threads(count)
        for (int round = 0; round < 3; round++)
            rotate(values, count);
    }
    for (int i = 0; i < 70; i++)
        CHECK_EQUAL(values[i], i < count ? (i + 3) % count : i);
}

static void teams_hand_over_their_chunks(void)
{
    int owners[40], teams;
#pragma omp target teams num_teams(3) thread_limit(4) map(from : owners, teams)
    {
        int team = omp_get_team_num();
        if (team == 0)
            teams = omp_get_num_teams();
#pragma omp distribute parallel for dist_schedule(static, 6)
        for (int i = 0; i < 40; i++)
            owners[i] = team;
    }
    for (int i = 0; i < 40; i++)
        CHECK_EQUAL(owners[i], i / 6 % teams);
}

int main(void)
{
    captures_keep_their_bits();
    captures_have_no_limit();
    for (int count = 1; count <= 65; count += 32) {
        threads_are_counted(count);
        barriers_count_only_the_region(count);
    }
    teams_hand_over_their_chunks();
}
