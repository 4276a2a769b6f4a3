// Races in global memory. Each function has one when `fault` is set, and is otherwise its nearest correct twin.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in sim:sm_90 sim:gfx942; do \
// RUN:   export HEDDLE_DEVICE=$device && %t && \
// RUN:   for race in 1 2 3 4 5 6 7 8 9; do ! %t $race || exit 1; done 2> %t.reports && %t 10 2>> %t.reports && \
// RUN:   FileCheck %s < %t.reports || exit 1; \
// RUN: done
// On these an atomic store looks like any other.
// RUN: for device in sim:gfx90a sim:gfx1100; do HEDDLE_DEVICE=$device %t && ! HEDDLE_DEVICE=$device %t 1 || exit 1; done
// RUN: env HEDDLE_DEVICE=sim:sm_90 HEDDLE_RACES=0 %t 1
// RUN: not env HEDDLE_DEVICE=sim:sm_90 HEDDLE_RACES=no %t 2>&1 | FileCheck %s --check-prefix=SETTING
// SETTING: HEDDLE_RACES must be 0 or 1, not 'no'
#include <omp.h>
#include <stdlib.h>

enum { N = 300 };

static void forgotten_reduction(int fault)
{
    int sum = 0;
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 1; i < N; i++) {
        if (fault) {
            // CHECK: races.c:[[@LINE+3]]:{{.*}} error: data race: write at byte 0 of the mapped section 'sum'
            // CHECK-NEXT: thread {{[0-9]+}} read it at {{.*}}races.c:[[@LINE+2]]:
            // CHECK-NEXT: reduction
            sum += i;
        } else {
#pragma omp atomic
            sum += i;
        }
    }
}

static void between_teams(int fault)
{
    int values[2][64] = {0}, seen[2][64];
#pragma omp target teams num_teams(2) map(values) map(from: seen)
#pragma omp parallel num_threads(64)
    {
        int team = omp_get_team_num(), thread = omp_get_thread_num();
        values[team][thread] = 1;
#pragma omp barrier
        // CHECK: races.c:[[@LINE-2]]:{{.*}} error: data race: write at byte {{[0-9]+}} of the mapped section 'values'
        // CHECK-NEXT: of block 0 read it at {{.*}}races.c:[[@LINE+2]]:{{.*}}, and nothing orders the two
        // CHECK-NEXT: teams cannot wait for each other
        seen[team][thread] = values[team ^ fault][63 - thread];
    }
}

// The serial part makes the barrier one of atomics.
static void missing_barrier(int fault)
{
    int values[128] = {0}, seen[128];
#pragma omp target map(values) map(from: seen)
    {
        values[0] = -1;
#pragma omp parallel num_threads(128)
        {
            int thread = omp_get_thread_num();
            values[thread] = thread + 1;
            if (!fault) {
#pragma omp barrier
            }
            // CHECK: data race: {{.*}} of the mapped section 'values'
            // CHECK-NEXT: no barrier lies between the two
            // CHECK-NEXT: put a barrier between them
            seen[thread] = values[127 - thread];
        }
        seen[0] += values[5];
    }
}

static void two_locks(int fault)
{
    int count = 0;
#pragma omp target teams distribute parallel for num_teams(3) map(count)
    for (int i = 0; i < N; i++) {
#pragma omp critical(up)
        count++;
        // CHECK: data race: {{.*}} of the mapped section 'count'
        // CHECK: must be the same one
        if (fault) {
#pragma omp critical(down)
            count -= 2;
        } else {
#pragma omp critical(up)
            count -= 2;
        }
    }
}

static void plain_read_of_an_atomic(int fault)
{
    int count = 0, last = 0, seen[N];
#pragma omp target teams distribute parallel for map(count, last) map(from: seen)
    for (int i = 0; i < N; i++) {
        if (fault) {
            seen[i] = count;
        } else {
#pragma omp atomic read
            seen[i] = count;
        }
        // CHECK: data race: {{.*}} of the mapped section 'count'
        // CHECK: only one of the two is atomic
#pragma omp atomic
        count++;
#pragma omp atomic write
        last = i;
    }
}

// The team that finishes last adds up what all have written.
static void missing_fence(int fault)
{
    int parts[4] = {0}, finished = 0, total = 0;
#pragma omp target teams num_teams(4) map(parts, finished, total)
#pragma omp parallel num_threads(1)
    {
        int earlier;
        parts[omp_get_team_num()] = 1;
        if (fault) {
#pragma omp atomic capture
            earlier = finished++;
        } else {
#pragma omp atomic capture acq_rel
            earlier = finished++;
        }
        // CHECK: data race: read at byte 0 of the mapped section 'parts'
        // CHECK-NEXT: of block 0 wrote it
        if (earlier == 3)
            total = parts[0] + parts[1] + parts[2] + parts[3];
    }
}

// Neighbouring bytes are apart, and raising a flag that is up is no race.
static void bytes_and_flags(int fault)
{
    char marks[N + 1] = {0}, flag = 0;
#pragma omp target teams distribute parallel for map(marks, flag)
    for (int i = 0; i < N; i++) {
        marks[i] = 1;
        // CHECK: races.c:[[@LINE+1]]:{{.*}} data race: write at byte 0 of the mapped section 'flag'
        flag = 1 + fault * (i % 2);
    }
}

// It is too large for shared memory. Later teams get the same memory from the heap.
static void large_team_variable(int fault)
{
    int seen[3][64];
#pragma omp target teams num_teams(3) map(from: seen)
    {
        int table[2000];
        for (int i = 0; i <= 64; i++)
            table[30 * i] = omp_get_team_num();
#pragma omp parallel num_threads(64)
        {
            int thread = omp_get_thread_num();
            table[30 * thread] += 5;
            // CHECK: data race: {{.*}} of a team's variable
            seen[omp_get_team_num()][thread] = table[30 * (thread + fault)];
        }
    }
}

static void missing_dependence(int fault)
{
    int first[N] = {0}, second[N];
#pragma omp target data map(to: first) map(from: second)
    {
#pragma omp target teams distribute parallel for nowait depend(out: first[0])
        for (int i = 0; i < N; i++)
            first[i] = i + 1;
        // CHECK: data race: {{.*}} of the mapped section 'first'
        // CHECK-NEXT: kernel '__omp_missing_dependence_l{{[0-9]+}}', on another queue
        // CHECK-NEXT: 'depend'
#pragma omp target teams distribute parallel for nowait depend(in: first[fault])
        for (int i = 0; i < N; i++)
            second[i] = first[i];
#pragma omp taskwait
    }
}

static void any_ticket_will_do(int fault)
{
    int next = 1, tickets[N] = {0};
#pragma omp target teams distribute parallel for map(next, tickets)
    for (int i = 0; i < N; i++) {
        int ticket;
#pragma omp atomic capture
        ticket = next++;
        // CHECK: races.c:[[@LINE+2]]:{{.*}} warning: data race: write at byte 0 of the mapped section 'tickets'
        // CHECK-NOT: data race
        tickets[fault ? 0 : i] = ticket;
    }
}

int main(int argc, char **argv)
{
    void (*const cases[])(int) = {forgotten_reduction, between_teams,   missing_barrier,    two_locks, plain_read_of_an_atomic,
                                  missing_fence,       bytes_and_flags, large_team_variable,
                                  missing_dependence,  any_ticket_will_do};
    for (int i = 0; i < 10; i++) {
        if (argc == 1 || atoi(argv[1]) == i + 1)
            cases[i](argc > 1);
    }
}
