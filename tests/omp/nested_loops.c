// Loops over teams around loops over threads run in plain mode, with the threads on the inner loop.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
// RUN: %heddle -O2 -fopenmp -I%S/Inputs -c %s -o %t.o
// RUN: %command inspect %t.o | FileCheck %s --implicit-check-not=generic
// RUN: %command inspect %t.o --device sim:sm_90 | FileCheck %s --check-prefix=PTX --implicit-check-not=heap
#include "check.h"

#include <math.h>

enum { ROWS = 5, COLUMNS = 150 };

static float table[ROWS][COLUMNS], sums[ROWS];

static void fill(void)
{
    for (int i = 0; i < ROWS * COLUMNS; i++)
        table[i / COLUMNS][i % COLUMNS] = (float)(i / COLUMNS + i % COLUMNS + 1);
}

/* Every thread must have read the first element before one of them changes it. */
// CHECK: read_before_region{{.*}}: plain mode
void read_before_region(int rows)
{
#pragma omp target teams distribute
    for (int i = 0; i < rows; i++) {
        float first = table[i][0] * expf(table[i][1] - table[i][1]);
#pragma omp parallel for
        for (int j = 0; j < COLUMNS; j++)
            table[i][j] -= first;
        table[i][0] += table[i][COLUMNS - 1];
    }
    for (int i = 0; i < ROWS * COLUMNS; i++)
        CHECK_EQUAL(table[i / COLUMNS][i % COLUMNS], i % COLUMNS ? i % COLUMNS : COLUMNS - 1);
}

// CHECK: reductions_on_both_levels{{.*}}: plain mode
void reductions_on_both_levels(int rows)
{
    double total = 3;
    int tickets = 0, ticket_sum = 0;
#pragma omp target teams distribute reduction(+ : total, ticket_sum) map(tickets) num_teams(2)
    for (int i = 0; i < rows; i++) {
        float sum = 0;
        int ticket;
#pragma omp parallel for reduction(+ : sum, total) num_threads(33)
        for (int j = 0; j < COLUMNS; j++)
            sum += table[i][j], total += 1;
#pragma omp atomic capture
        ticket = tickets++;
        ticket_sum += ticket;
        sums[i] = sum;
    }
    CHECK_EQUAL(total, 3 + ROWS * COLUMNS);
    CHECK_EQUAL(ticket_sum, sum_below(ROWS));
    for (int i = 0; i < ROWS; i++)
        CHECK_EQUAL(sums[i], sum_below(COLUMNS) + (i + 1) * COLUMNS);
}

// CHECK: loop_in_loop{{.*}}: plain mode
// PTX-LABEL: loop_in_loop{{.*}}: plain mode
// PTX: shfl
void loop_in_loop(int rows, int columns)
{
#pragma omp target teams loop
    for (int i = 0; i < rows; i++) {
        float sum = 1;
#pragma omp loop reduction(+ : sum)
        for (int j = 0; j < columns; j++)
            sum += table[i][j];
        sums[i] = sum;
    }
    for (int i = 0; i < ROWS; i++)
        CHECK_EQUAL(sums[i], 1 + sum_below(COLUMNS) + (i + 1) * COLUMNS);
}

// PTX-LABEL: shared_temporary{{.*}}: plain mode
// PTX-NOT: bar.sync
void shared_temporary(int rows, int columns)
{
#pragma omp target teams loop
    for (int i = 0; i < rows; i++) {
        float twice;
#pragma omp loop
        for (int j = 0; j < columns; j++) {
            twice = 2 * table[i][j];
            table[i][j] = twice;
        }
    }
    CHECK_EQUAL(table[2][70], 2 * 73);
}

int main(void)
{
    fill();
    reductions_on_both_levels(ROWS);
    loop_in_loop(ROWS, COLUMNS);
    read_before_region(ROWS);
    fill();
    shared_temporary(ROWS, COLUMNS);
}
