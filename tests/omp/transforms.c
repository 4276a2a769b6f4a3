// tile and unroll, alone and under other directives.
// RUN: %check_on_every_device
#include "check.h"

static void tiles_change_the_order(int rows)
{
    int times[3][3], now = 0, i;
#pragma omp tile sizes(2, 2)
    for (i = 0; i < rows; i++)
        for (int j = 4; j >= 0; j -= 2) {
            times[i][j / 2] = now++;
            if (j == 2)
                continue;
        }
    static const int expected[3][3] = {{4, 1, 0}, {5, 3, 2}, {8, 7, 6}};
    for (int at = 0; at < 9; at++)
        CHECK_EQUAL(times[at / 3][at % 3], expected[at / 3][at % 3]);
    CHECK_EQUAL(i, 3);
}

static void threads_share_the_new_loops(int n)
{
    int threads[10], counts[7][7] = {0}, i;
#pragma omp target parallel for schedule(static, 1) num_threads(2)
#pragma omp unroll partial(3)
    for (i = 0; i < 10; i++)
        threads[i] = omp_get_thread_num();
    for (i = 0; i < 10; i++)
        CHECK_EQUAL(threads[i], i / 3 % 2);

#pragma omp target teams distribute parallel for collapse(2)
#pragma omp tile sizes(4, 3)
    for (int row = 0; row < n; row++)
        for (int column = 0; column <= n - 1; column++)
            counts[row][column]++;
    for (int at = 0; at < 49; at++)
        CHECK_EQUAL(counts[at / 7][at % 7], 1);
}

static void unrolling_keeps_the_order(void)
{
    int digits = 0, values[] = {1, 2, 3, 4, 5};
#pragma omp unroll full
    for (int i = 0; i < 3; i++)
        digits = 10 * digits + values[i];
#pragma omp tile sizes(2)
#pragma omp unroll partial(2)
    for (int *at = values; at != values + 5; at++)
        digits = 10 * digits + *at;
    CHECK_EQUAL(digits, 12312345);
}

int main(void)
{
    tiles_change_the_order(3);
    threads_share_the_new_loops(7);
    unrolling_keeps_the_order();
}
