// Mistakes in mapping. Each function has one when `fault` is set, and is otherwise its nearest correct twin.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in sim:sm_90 sim:gfx942; do \
// RUN:   export HEDDLE_DEVICE=$device && %t 2> %t.quiet && test ! -s %t.quiet && \
// RUN:   { for mistake in 1 2 3 4 5 6; do %t $mistake; test $? = 1 || exit 1; done && %t 7; } 2> %t.reports && \
// RUN:   FileCheck %s < %t.reports || exit 1; \
// RUN: done
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 100, PAGE = 4096 };

static void from_for_tofrom(int fault)
{
    float y[N] = {0}, scratch[N];
    struct { char tag; double value; } padded[N];
#pragma omp target data map(from: y, padded) map(alloc: scratch)
    {
#pragma omp target update to(y) if(!fault)
#pragma omp target teams distribute parallel for
        for (int i = 0; i < N; i++) {
            // CHECK: maps.c:[[@LINE+2]]:{{.*}} error: an uninitialized value is updated at byte 0 of the mapped section 'y'
            // CHECK-NEXT: map it with 'tofrom'
            y[i] += i;
        }
        // Garbage that stays on the device is harmless, and so is padding that moves.
#pragma omp target
        {
            scratch[0] *= 2;
            for (int i = 0; i < N; i++)
                padded[i].tag = 1, padded[i].value = i;
            for (int i = 1; i < N; i++)
                __builtin_memmove(&padded[i], &padded[i / 2], sizeof *padded);
        }
    }
}

static void count_from_nothing(int fault)
{
    int count = 0;
#pragma omp target data map(from: count)
    {
#pragma omp target update to(count) if(!fault)
#pragma omp target teams distribute parallel for map(count)
        for (int i = 0; i < N; i++) {
            // CHECK: error: an uninitialized value is updated at byte 0 of the mapped section 'count'
#pragma omp atomic
            count++;
        }
    }
}

static char *page_before_a_hole(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    return pages;
}

static void past_the_block(int fault)
{
    char *block = page_before_a_hole();
    // CHECK: maps.c:[[@LINE+1]]:{{.*}} cannot copy 4097 bytes to the mapped section 'block[0:{{.*}}': the host's memory ends within the first 4096
#pragma omp target map(to: block[0:PAGE + fault])
    block[0] = 1;
}

static void back_into_a_constant(int fault)
{
    char *block = page_before_a_hole();
    mprotect(block, PAGE, fault ? PROT_READ : PROT_READ | PROT_WRITE);
    // CHECK: maps.c:[[@LINE+1]]:{{.*}} cannot copy 8 bytes back from the mapped section 'block[0:8]': the host's memory is read-only
#pragma omp target map(block[0:8])
    block[0] = 1;
}

static void map_of_a_device_pointer(int fault)
{
    int host[N] = {0}, *device = omp_target_alloc(sizeof host, 0), *data = fault ? device : host;
    // CHECK: maps.c:[[@LINE+2]]:{{.*}} cannot map 'data[0:100]': 0x{{.*}} is a device pointer
    // CHECK-NEXT: is_device_ptr
#pragma omp target map(data[0:N])
    data[0] = 1;
    omp_target_free(device, 0);
}

static void host_uses_a_device_pointer(int fault)
{
    int data[N] = {0};
#pragma omp target data map(data)
    {
        volatile int *pointer = fault ? omp_get_mapped_ptr(data, 0) : data;
        // CHECK: error: the host used a device pointer: 0x{{.*}} is at byte 12 of 'data' on the simulated device
        pointer[3] = 1;
    }
}

// A kernel may change its copy, an attached pointer differs, and the host's memory may be gone.
static void stale_copy(int fault)
{
    int in[N] = {0}, work[N] = {0}, out[N];
    char *gone = page_before_a_hole();
    struct { int *values; } holder = {in};
#pragma omp target enter data map(to: in, work, gone[0:PAGE])
#pragma omp target enter data map(to: holder, holder.values[0:N])
    munmap(gone, PAGE);
    in[7] = 1;
#pragma omp target update to(in[7:1]) if(!fault)
    for (int step = 0; step < 2; step++) {
#pragma omp target teams distribute parallel for map(from: out)
        for (int i = 0; i < N; i++) {
            ((volatile int *)work)[i] += i;
            // CHECK: maps.c:[[@LINE+3]]:{{.*}} warning: read of a stale copy: the host has changed byte 28 of the mapped section 'in'
            // CHECK-NEXT: target update to
            // CHECK-NOT: warning:
            out[i] = holder.values[i] + ((volatile int *)work)[i] + gone[i];
        }
    }
}

int main(int argc, char **argv)
{
    void (*const cases[])(int) = {from_for_tofrom,         count_from_nothing,         past_the_block, back_into_a_constant,
                                  map_of_a_device_pointer, host_uses_a_device_pointer, stale_copy};
    for (int i = 0; i < 7; i++) {
        if (argc == 1 || atoi(argv[1]) == i + 1)
            cases[i](argc > 1);
    }
}
