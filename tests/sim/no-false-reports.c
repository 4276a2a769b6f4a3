// Correct programs that come close to what the simulator reports.
// RUN: %openmp -O2 %s -o %t && %openmp -O0 %s -o %t.plain
// RUN: for device in sm_90 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200; do \
// RUN:   env HEDDLE_DEVICE=sim:$device %t && env HEDDLE_DEVICE=sim:$device %t.plain || exit 1; \
// RUN: done
#include <assert.h>
#include <omp.h>

enum { THREADS = 96 };

// The word around each of these is not all mapped.
static void narrow_atomics_at_the_end(void)
{
    unsigned char byte = 0;
    short shorts[3] = {0};
#pragma omp target parallel num_threads(THREADS) map(byte, shorts)
    {
#pragma omp atomic
        byte += 2;
#pragma omp atomic
        shorts[2] -= 1;
    }
    assert(byte == 2 * THREADS && shorts[2] == -THREADS);
}

// One byte is updated atomically, one is written plainly meanwhile, and two are never written.
static void narrow_atomics_beside_other_data(void)
{
    int result;
#pragma omp target teams num_teams(1) map(from: result)
    {
        _Alignas(4) unsigned char bytes[4];
        bytes[1] = 0;
#pragma omp parallel num_threads(THREADS)
        {
            if (omp_get_thread_num() == THREADS / 2)
                bytes[2] = 9;
#pragma omp atomic
            bytes[1]++;
        }
        result = bytes[1] + bytes[2];
    }
    assert(result == THREADS + 9);
}

static void padding_is_copied(void)
{
    struct item { char tag; double weight; } items[THREADS];
    int heavy = 0;
#pragma omp target parallel for map(alloc: items) reduction(+: heavy)
    for (int i = 0; i < THREADS; i++) {
        struct item made;
        made.tag = (char)i, made.weight = i;
        items[i] = made;
        if (((volatile struct item *)items)[i].tag > 9)
            heavy++;
    }
    assert(heavy == THREADS - 10);
}

static void bit_field_beside_unwritten_bits(void)
{
    struct { unsigned ready : 1, rest : 31; } state;
    int seen = 0;
#pragma omp target data map(alloc: state)
    {
#pragma omp target
        state.ready = 1;
#pragma omp target map(seen)
        if (state.ready)
            seen = 1;
    }
    assert(seen);
}

// An optimizer may compare a value before it knows that the value is used.
static void unwritten_values_are_skipped(void)
{
    int values[THREADS], positive = 0;
#pragma omp target data map(alloc: values)
    {
#pragma omp target parallel for
        for (int i = 0; i < THREADS; i += 2)
            values[i] = i;
#pragma omp target teams distribute parallel for reduction(+: positive)
        for (int i = 0; i < THREADS; i++) {
            int value = values[i];
            if (i % 2 == 0 && value > 0)
                positive++;
        }
    }
    assert(positive == THREADS / 2 - 1);
}

static void flag_publishes_data(void)
{
    int received = 0;
#pragma omp target teams num_teams(1) map(received)
    {
        int message = 0, flag = 0;
#pragma omp parallel num_threads(THREADS)
        if (omp_get_thread_num() == THREADS - 1) {
            message = 42;
#pragma omp atomic write seq_cst
            flag = 1;
        } else if (omp_get_thread_num() == 0) {
            for (int is_set = 0; !is_set;) {
#pragma omp atomic read seq_cst
                is_set = flag;
            }
            received = message;
        }
    }
    assert(received == 42);
}

static void critical_orders_accesses(void)
{
    int total;
#pragma omp target teams num_teams(1) map(from: total)
    {
        int sum = 0, any = 0;
#pragma omp parallel num_threads(THREADS)
        {
            any = 1;
#pragma omp critical
            sum += omp_get_thread_num();
        }
        total = sum + any;
    }
    assert(total == THREADS * (THREADS - 1) / 2 + 1);
}

// Memory stands still for a long time, but the loop ends.
static void long_quiet_loop(void)
{
    unsigned state = 1;
#pragma omp target map(state)
    {
        unsigned x = state;
        for (int i = 0; i < 300000; i++)
            x ^= x << 13, x ^= x >> 17, x ^= x << 5;
        state = x;
    }
    assert(state != 1);
}

int main(void)
{
    narrow_atomics_at_the_end();
    narrow_atomics_beside_other_data();
    padding_is_copied();
    bit_field_beside_unwritten_bits();
    unwritten_values_are_skipped();
    flag_publishes_data();
    critical_orders_accesses();
    long_quiet_loop();
}
