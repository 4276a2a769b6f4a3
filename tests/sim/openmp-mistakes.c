// Offload programs with one mistake each, which the CPU would let pass. With no argument, all run without it.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in sim:sm_90 sim:gfx942; do \
// RUN:   export HEDDLE_DEVICE=$device && %t && \
// RUN:   for mistake in 1 2 3 4 5 6 7 8; do ! %t $mistake || exit 1; done 2> %t.reports && FileCheck %s < %t.reports || exit 1; \
// RUN: done
#include <omp.h>
#include <stdlib.h>

enum { N = 100 };

static void section_too_short(int fault)
{
    static float in[N + 1], out[N];
    int length = fault ? N : N + 1;
#pragma omp target teams distribute parallel for map(to: in[0:length]) map(from: out)
    for (int i = 0; i < N; i++)
        // CHECK: mistakes.c:[[@LINE+2]]:{{.*}} read of 4 bytes out of bounds: 0 bytes past the end of the mapped section 'in[0:length]'
        // CHECK-NEXT: in thread 99 of block 0
        out[i] = in[i + 1];
}

static void pointer_not_attached(int fault)
{
    static struct { double *values, storage[N]; } series;
    series.values = series.storage;
#pragma omp target enter data map(to: series)
    if (!fault) {
#pragma omp target
        series.values = series.storage;
    }
#pragma omp target
    // CHECK: mistakes.c:[[@LINE+2]]:{{.*}} write of {{[48]}} bytes through a host pointer
    // CHECK-NEXT: on the host, that address is at byte 32 of the mapped section 'series'
    series.values[3] = 1;
#pragma omp target exit data map(delete: series)
}

static void used_after_unmapping(int fault)
{
    int data[N] = {0}, *host = data, *device;
#pragma omp target enter data map(to: data)
#pragma omp target data use_device_ptr(host)
    device = host;
#pragma omp target exit data map(delete: data) if(fault)
#pragma omp target is_device_ptr(device)
    // CHECK: mistakes.c:[[@LINE+1]]:{{.*}} in the mapped section 'data', which has been unmapped or freed
    device[0] = 1;
#pragma omp target exit data map(delete: data)
}

static void never_copied(int fault)
{
    int flags[N] = {0}, count = 0;
#pragma omp target data map(alloc: flags)
    {
#pragma omp target update to(flags) if(!fault)
#pragma omp target teams distribute parallel for map(count)
        for (int i = 0; i < N; i++) {
            // CHECK: mistakes.c:[[@LINE+2]]:{{.*}} an uninitialized value decides a branch
            // CHECK-NEXT: from the mapped section 'flags'
            if (flags[i]) {
#pragma omp atomic
                count++;
            }
        }
    }
}

// The optimizer leaves no branch here.
static void never_copied_and_counted(int fault)
{
    int values[N] = {0}, count = 0;
#pragma omp target data map(alloc: values)
    {
#pragma omp target update to(values) if(!fault)
#pragma omp target teams distribute parallel for reduction(+: count)
        for (int i = 0; i < N; i++) {
            // CHECK: mistakes.c:[[@LINE+2]]:{{.*}} an uninitialized value decides a branch
            // CHECK-NEXT: from the mapped section 'values'
            if (values[i] > 3)
                count++;
        }
    }
}

// The threads are all in one wave.
static void unprotected_sum(int fault)
{
    int total;
#pragma omp target teams num_teams(1) map(from: total)
    {
        int sum = 0;
#pragma omp parallel num_threads(16)
        if (fault) {
            // CHECK: mistakes.c:[[@LINE+1]]:{{.*}} data race: write of a team's variable
            sum += 1;
        } else {
#pragma omp atomic
            sum += 1;
        }
        total = sum;
    }
}

static void barrier_in_a_branch(int fault)
{
#pragma omp target parallel num_threads(64)
    if (!fault || omp_get_thread_num() < 7) {
        // CHECK: mistakes.c:[[@LINE+1]]:{{.*}} not all threads {{.*}}reach this barrier
#pragma omp barrier
    }
}

static void lock_never_released(int fault)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp target teams num_teams(2) map(lock)
#pragma omp parallel num_threads(1)
    {
        // CHECK: mistakes.c:[[@LINE+1]]:{{.*}} deadlock: this loop never ends
        omp_set_lock(&lock);
        if (!fault)
            omp_unset_lock(&lock);
    }
}

int main(int count, char **arguments)
{
    void (*const programs[])(int) = {section_too_short, pointer_not_attached, used_after_unmapping, never_copied,
                                     never_copied_and_counted, unprotected_sum, barrier_in_a_branch, lock_never_released};
    int mistake = count > 1 ? atoi(arguments[1]) : 0;
    for (int i = 1; i <= (int)(sizeof programs / sizeof *programs); i++) {
        if (!mistake || mistake == i)
            programs[i - 1](mistake);
    }
}
