// Loop forms and schedules: each iteration runs once, on the thread that OpenMP names.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

#include <limits.h>

#define CHECK_LOOP(header, value)                                                          \
    do {                                                                                   \
        long found = 0, expected = 0;                                                      \
        _Pragma("omp target teams distribute parallel for reduction(+ : found)") header    \
            found += (long)(value) % 1000 + 1000;                                          \
        header expected += (long)(value) % 1000 + 1000;                                    \
        CHECK_EQUAL(found, expected);                                                      \
    } while (0)

static void counters(int zero)
{
    CHECK_LOOP(for (int i = INT_MAX - 70; i < INT_MAX + zero; i++), i);
#ifdef __heddle__ /* gcc 12 overflows when it counts these iterations */
    CHECK_LOOP(for (int i = -1000000000; i <= 1000000000; i += 100000000 + zero), i / 7);
    CHECK_LOOP(for (signed char i = 100; i >= -100 + zero; i -= 7), i);
#endif
    CHECK_LOOP(for (unsigned i = UINT_MAX; i > UINT_MAX - 50u; i -= 3), i);
    CHECK_LOOP(for (long i = 1L << 40; i != (1L << 40) - 33; i--), i);
    CHECK_LOOP(for (int i = 5; i < zero; i++), i);
}

static void nests(int n)
{
    int box[3][4][5] = {0}, triangle[8][8] = {0}, i, j, k;
#pragma omp target teams distribute parallel for collapse(3) lastprivate(i, j, k)
    for (i = 0; i < 3; i++)
        for (j = 6; j >= 0; j -= 2)
            for (k = 0; k < n - 3; k++)
                box[i][j / 2][k] += 100 * i + 10 * j + k;
    CHECK(i == 3 && j == -2 && k == 5);
    for (int at = 0; at < 60; at++)
        CHECK_EQUAL(box[at / 20][at / 5 % 4][at % 5], at / 20 * 100 + at / 5 % 4 * 20 + at % 5);

#pragma omp target teams loop collapse(2)
    for (int row = 0; row < n; row++)
        for (int column = row; column < n; column++)
            triangle[row][column]++;
    for (int at = 0; at < 64; at++)
        CHECK_EQUAL(triangle[at / 8][at % 8], at % 8 >= at / 8);

#ifdef __heddle__ /* gcc 12 takes only perfect nests */
#pragma omp target parallel for collapse(2)
    for (int row = 0; row < n; row++) {
        int scale = row + 1;
        for (int column = 0; column < n; column++)
            triangle[row][column] = scale * column;
    }
    CHECK_EQUAL(triangle[7][7] + triangle[2][1], 59);
#endif
}

static void last_values(int n)
{
    int i, last = -1, count = 0;
#pragma omp target teams distribute parallel for simd map(from : i)
    for (i = 0; i < n; i += 3)
        continue;
    CHECK_EQUAL(i, 9);

    /* The last row is empty. */
#pragma omp target parallel for simd collapse(2) lastprivate(last) linear(count) map(count)
    for (int row = 0; row < n; row++)
        for (int column = row + 1; column < n; column++) {
            last = 10 * row + column;
            count++;
        }
    CHECK(last == 67 && count == 28);
}

static void schedules(void)
{
    int blocks[20], chunks[20], others[20] = {0}, position = 10, last, changed = -1;
#pragma omp target parallel num_threads(4) map(position, last, changed)
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 20; i++)
            blocks[i] = omp_get_thread_num();
#pragma omp for schedule(static, 3) linear(position : 2) lastprivate(last)
        for (int i = 0; i < 20; i++) {
            chunks[i] = omp_get_thread_num();
            last = position;
            position += 2;
        }
#pragma omp for schedule(dynamic, 2) lastprivate(conditional : changed)
        for (int i = 0; i < 20; i++) {
            if (++others[i] && i % 7 == 0)
                changed = i;
        }
#pragma omp for schedule(guided)
        for (int i = 0; i < 20; i++)
            others[i]++;
#pragma omp for simd schedule(runtime)
        for (int *at = others; at < others + 20; at++)
            ++*at;
    }
    for (int i = 0; i < 20; i++)
        CHECK(blocks[i] == i / 5 && chunks[i] == i / 3 % 4 && others[i] == 3);
    CHECK(position == 50 && last == 48 && changed == 14);
}

int main(void)
{
    counters(0);
    nests(8);
    last_values(8);
    schedules();
}
