// critical, locks, atomics and the other ways in which threads take turns.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

enum { THREADS = 37 };

static void critical_with_uneven_arrivals(void)
{
    int plain = 0, named = 0, expected = 0;
#pragma omp target parallel for num_threads(THREADS) map(plain, named)
    for (int i = 0; i < THREADS; i++) {
        for (int round = 0; round < i % 4; round++) {
#pragma omp critical
            {
                plain += i;
#pragma omp critical(inner)
                named++;
            }
        }
        if (i % 3 == 0) {
#pragma omp critical(inner)
            named += 1000;
        }
    }
    for (int i = 0; i < THREADS; i++)
        expected += i % 4 * i;
    CHECK_EQUAL(plain, expected);
    CHECK_EQUAL(named, 13054);
}

static void acquire(omp_lock_t *lock)
{
    omp_set_lock(lock);
}

static void release(omp_lock_t *lock)
{
    omp_unset_lock(lock);
}

static void locks(void)
{
    int counts[3] = {0}, wrapped = 0, polled = 0, retried = 0, nested = 0;
#pragma omp target map(counts, wrapped, polled, retried, nested)
    {
        omp_lock_t locks[3];
        omp_nest_lock_t nest;
        for (int i = 0; i < 3; i++)
            omp_init_lock(&locks[i]);
        omp_init_nest_lock(&nest);
#pragma omp parallel for num_threads(THREADS)
        for (int i = 0; i < THREADS; i++) {
            omp_set_lock(&locks[i % 3]);
            counts[i % 3]++;
            omp_unset_lock(&locks[i % 3]);

            acquire(&locks[0]);
            wrapped++;
            release(&locks[0]);

            while (!omp_test_lock(&locks[1]))
                continue;
            polled++;
            omp_unset_lock(&locks[1]);

            for (int done = 0; !done;) {
                if (omp_test_lock(&locks[2])) {
                    retried++;
                    omp_unset_lock(&locks[2]);
                    done = 1;
                }
            }

            omp_set_nest_lock(&nest);
            nested += omp_test_nest_lock(&nest);
            omp_unset_nest_lock(&nest);
            omp_unset_nest_lock(&nest);
        }
    }
    CHECK_EQUAL(counts[0] * 10000 + counts[1] * 100 + counts[2], 131212);
    CHECK_EQUAL(wrapped, THREADS);
    CHECK_EQUAL(polled, THREADS);
    CHECK_EQUAL(retried, THREADS);
    CHECK_EQUAL(nested, 2 * THREADS);
}

static int take_ticket(omp_lock_t *lock, int *left)
{
    omp_set_lock(lock);
    if (!*left) {
        omp_unset_lock(lock);
        return 0;
    }
    int ticket = (*left)--;
    omp_unset_lock(lock);
    return ticket;
}

static void locks_unset_on_several_paths(void)
{
    int ways[3] = {0}, after[3] = {0}, left = 10, tickets = 0;
#pragma omp target map(ways, after, left, tickets)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
#pragma omp parallel for num_threads(THREADS) reduction(+ : tickets, after)
        for (int i = 0; i < 3 * THREADS; i++) {
            tickets += take_ticket(&lock, &left);
            omp_set_lock(&lock);
            if (ways[0] < 5) {
                ways[0]++;
                omp_unset_lock(&lock);
                after[0]++;
                continue;
            }
            if (ways[1] < 7) {
                ways[1]++;
                omp_unset_lock(&lock);
                after[1]++;
            } else {
                ways[2]++;
                release(&lock);
            }
            after[2]++;
        }
    }
    CHECK_EQUAL(tickets, 55);
    CHECK_EQUAL(ways[2], 3 * THREADS - 12);
    CHECK(after[0] == 5 && after[1] == 7 && after[2] == 3 * THREADS - 5);
}

static void locks_that_do_not_pair_up(void)
{
    int guarded = 0, rounds = 0;
#pragma omp target map(guarded, rounds)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
#pragma omp parallel for num_threads(THREADS)
        for (int i = 0; i < 2 * THREADS; i++) {
            if (i % 2)
                omp_set_lock(&lock);
            if (i % 2)
                guarded++;
            if (i % 2)
                omp_unset_lock(&lock);
        }
#pragma omp parallel num_threads(THREADS)
        {
            omp_set_lock(&lock);
            for (int round = 0; round < 3; round++) {
                rounds++;
                omp_unset_lock(&lock);
                omp_set_lock(&lock);
            }
            omp_unset_lock(&lock);
        }
    }
    CHECK_EQUAL(guarded, THREADS);
    CHECK_EQUAL(rounds, 3 * THREADS);
}

static void atomics_of_every_width(void)
{
    struct {
        unsigned char byte;
        short half;
        unsigned field : 9;
        float real;
        double product, largest;
        long reversed;
        int tickets, winner;
    } s = {.product = 1, .winner = -1};
    int seen[THREADS] = {0}, wins = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(s, seen) reduction(+ : wins)
    for (int i = 0; i < THREADS; i++) {
        int ticket, old;
#pragma omp atomic
        s.byte += 10;
#pragma omp atomic seq_cst
        s.half--;
#pragma omp atomic
        s.field += 3;
#pragma omp atomic
        s.real += 0.5;
#pragma omp atomic
        s.product *= 2;
#pragma omp atomic
        s.reversed = 5 - s.reversed;
#pragma omp atomic capture
        ticket = s.tickets++;
#pragma omp atomic write
        seen[ticket] = 1;
#pragma omp atomic compare
        if (s.largest < i) { s.largest = i; }
#pragma omp atomic compare capture
        { old = s.winner; if (s.winner == -1) { s.winner = i; } }
        wins += old == -1;
    }
    CHECK_EQUAL(s.byte, 10 * THREADS % 256);
    CHECK_EQUAL(s.half, -THREADS);
    CHECK_EQUAL(s.field, 3 * THREADS);
    CHECK_EQUAL(s.real, THREADS / 2.0);
    CHECK_EQUAL(s.product, 1L << THREADS);
    CHECK_EQUAL(s.reversed, 5);
    CHECK_EQUAL(s.largest, THREADS - 1);
    CHECK_EQUAL(wins, 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(seen[i]);
}

static __attribute__((noinline)) void count_atomically(double *counter)
{
#pragma omp atomic
    *counter += 1;
}

static void atomics_on_a_threads_own_memory(void)
{
    double shared = 0, own[8];
#pragma omp target parallel for num_threads(8) map(shared, own)
    for (int i = 0; i < 8; i++) {
        double local = i;
        count_atomically(i % 2 ? &local : &shared);
        own[i] = local;
    }
    CHECK_EQUAL(shared, 4);
    for (int i = 0; i < 8; i++)
        CHECK_EQUAL(own[i], i + i % 2);
}

static void one_thread_at_a_time(void)
{
    int order[20], next = 0, copied = 0, sections = 0, chosen = -1, wave[6][6];
#pragma omp target parallel num_threads(5) map(order, next, sections, chosen, wave) reduction(+ : copied)
    {
        int values[30];
#pragma omp single copyprivate(values)
        values[29] = 7;
        copied += values[29];
#pragma omp masked filter(3)
        chosen = omp_get_thread_num();
#pragma omp sections reduction(+ : sections)
        {
            sections += 1;
#pragma omp section
            sections += 20;
        }
#pragma omp for ordered schedule(static, 3)
        for (int i = 0; i < 20; i++) {
#pragma omp ordered
            order[next++] = i;
        }
#pragma omp for ordered(2)
        for (int i = 0; i < 6; i++) {
            for (int j = 0; j < 6; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
                wave[i][j] = i && j ? wave[i - 1][j] + wave[i][j - 1] : 1;
#pragma omp ordered depend(source)
            }
        }
    }
    CHECK_EQUAL(copied, 35);
    CHECK_EQUAL(chosen, 3);
    CHECK_EQUAL(sections, 21);
    CHECK_EQUAL(wave[5][5], 252);
    for (int i = 0; i < 20; i++)
        CHECK_EQUAL(order[i], i);
}

/* The two threads share a wave, and either side of the branch may be the one that waits. */
static void handing_over_by_a_flag(void)
{
    int ready[2] = {0}, sent[2], received[2];
#pragma omp target parallel num_threads(2) map(ready) map(from : sent, received)
    {
        int seen = 0;
        if (omp_get_thread_num() == 0) {
            sent[0] = 5;
#pragma omp atomic write release
            ready[0] = 1;
        } else {
            while (!seen) {
#pragma omp atomic read acquire
                seen = ready[0];
            }
            received[0] = sent[0];
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            do {
#pragma omp atomic read acquire
                seen = ready[1];
            } while (!seen);
            received[1] = sent[1];
        } else {
            sent[1] = 7;
#pragma omp atomic update release
            ready[1]++;
        }
    }
    CHECK_EQUAL(received[0], 5);
    CHECK_EQUAL(received[1], 7);
}

int main(void)
{
    critical_with_uneven_arrivals();
    locks();
    locks_that_do_not_pair_up();
    locks_unset_on_several_paths();
    atomics_of_every_width();
    atomics_on_a_threads_own_memory();
    one_thread_at_a_time();
    handing_over_by_a_flag();
}
