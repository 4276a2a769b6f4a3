// An offload program through the real driver code, from several threads and on several cards.
// RUN: %openmp -O2 %s -o %t
// RUN: %with_cuda STAND_IN_CARDS=2 %t everything | FileCheck %s --check-prefix=RIGHT
// RUN: for processor in gfx908 gfx90a gfx1030 gfx1100; do \
// RUN:   %with_hip STAND_IN_CARDS=2 STAND_IN_PROCESSOR=$processor %t everything | FileCheck %s --check-prefix=RIGHT || exit 1; \
// RUN: done
// RIGHT: hello from device 1
// RIGHT-NEXT: 2 cards agree

// The grid is what the occupancy allows. Once a kernel has run, a launch allocates and asks for nothing.
// RUN: %with_cuda STAND_IN_LOG=1 %t repeat 2>&1 | FileCheck %s --check-prefix=REPEAT --implicit-check-not=cuCtxSetLimit
// REPEAT: card 0: 9 blocks of 256 threads
// REPEAT: again
// REPEAT-NEXT: cuMemcpyHtoDAsync_v2
// REPEAT-NEXT: cuLaunchKernel
// REPEAT-NEXT: card 0: 9 blocks of 256 threads
// REPEAT-NEXT: cuMemcpyDtoHAsync_v2
// REPEAT-NEXT: cuStreamSynchronize
// REPEAT-NEXT: again

// Blocks that were kept for reuse go back when memory is short.
// RUN: %with_cuda STAND_IN_MEMORY=3500000 %t grow
// RUN: not %with_hip STAND_IN_MEMORY=2500000 %t grow 2>&1 | grep 'cards.c:.* error: hip:0: cannot allocate memory: out of memory'

// PTX is written for the newest target that both Heddle and the card know.
// RUN: for pair in 75:75 88:87 120:90; do \
// RUN:   %with_cuda STAND_IN_PROCESSOR=sm_${pair%:*} STAND_IN_LOG=1 %t repeat 2>&1 | grep "for sm_${pair#*:}" || exit 1; \
// RUN: done

// A card that Heddle has no code for is left out, with one line, unless it is asked for.
// RUN: %with_cuda STAND_IN_PROCESSOR=sm_61 %t repeat 2>&1 | grep 'warning: cuda:0 is not used: the card is an sm_61, but sm_70 or later'
// RUN: %with_old_hip STAND_IN_PROCESSOR=gfx1012 %t repeat 2>&1 | grep 'warning: hip:0 is not used'
// RUN: %with_hip STAND_IN_CARDS=3 STAND_IN_FIRST=gfx1012 %t everything 2>&1 | FileCheck %s --check-prefix=LEFT-OUT
// LEFT-OUT: heddle: warning: hip:0 is not used: the card is a gfx1012, but
// LEFT-OUT-NEXT: hello from device 1
// LEFT-OUT-NEXT: 2 cards agree
// RUN: %with_hip STAND_IN_CARDS=2 STAND_IN_FIRST=gfx1012 HEDDLE_DEVICE=hip HEDDLE_TRACE=1 %t repeat 2>&1 | grep 'launch hip:1'
// RUN: not %with_hip STAND_IN_CARDS=2 STAND_IN_FIRST=gfx1012 HEDDLE_DEVICE=hip:0 %t repeat 2>&1 | grep "error: device 'hip:0' is absent: the card is a gfx1012, but"
// RUN: not %with_cuda STAND_IN_PROCESSOR=sm_61 HEDDLE_DEVICE=cuda %t repeat 2>&1 | grep "error: device 'cuda' is absent: the card is an sm_61"

// A card that fails stops the program with the driver's message, whichever call it is. Pinning can be done without.
// RUN: for vendor in cuda hip; do \
// RUN:   with() { if [ $vendor = cuda ]; then %with_cuda "$@"; else %with_hip "$@"; fi; }; \
// RUN:   with STAND_IN_LOG=1 %t repeat 2>&1 | grep -E "^(${vendor%da})[A-Za-z0-9_]*$" | grep -vE 'GetName|HostAlloc|HostMalloc|HostGetDevice' | sort -u > %t.calls; \
// RUN:   test $(wc -l < %t.calls) -ge 14 || exit 1; \
// RUN:   for call in $(cat %t.calls); do \
// RUN:     ! with STAND_IN_FAIL=$call %t repeat 2> %t.error && grep -q 'error: .*told to fail (error 999)' %t.error || exit 1; \
// RUN:   done; \
// RUN: done
// RUN: not %with_cuda %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 5000 };

#pragma omp declare target
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int launches;
#pragma omp end declare target

static long sum_on(int card)
{
    long sum = 0;
#pragma omp target teams distribute parallel for device(card) reduction(+: sum)
    for (int i = 0; i < N; i++)
        sum += i;
    return sum;
}

static void use_card(int card)
{
    int result, values[3] = {4, 5, 6}, back[3], host = omp_get_initial_device();
    assert(sum_on(card) == N * (N - 1) / 2);
#pragma omp target teams num_teams(1) thread_limit(1024) device(card) map(from: result)
#pragma omp parallel
#pragma omp masked
    {
        result = fibonacci(10);
#pragma omp atomic
        launches++;
    }
    assert(result == 55);
    char *memory = omp_target_alloc(2 * sizeof values, card);
    omp_target_memcpy(memory, values, sizeof values, 0, 0, card, host);
    omp_target_memcpy(memory, memory, sizeof values, sizeof values, 0, card, card);
    omp_target_memcpy(back, memory, sizeof values, 0, sizeof values, host, card);
    omp_target_free(memory, card);
    assert(memcmp(values, back, sizeof values) == 0);
}

static void use_every_card(void)
{
    int cards = omp_get_num_devices();
#pragma omp parallel for num_threads(3) schedule(static, 1)
    for (int i = 0; i < 3 * cards; i++)
        use_card(i % cards);
    for (int card = 0; card < cards; card++) {
#pragma omp target update from(launches) device(card)
        assert(launches == 3);
    }
#pragma omp target device(cards - 1)
    printf("hello from device %d\n", omp_get_device_num());
    printf("%d cards agree\n", cards);
}

int main(int count, char **arguments)
{
    if (strcmp(arguments[1], "everything") == 0)
        use_every_card();
    for (int i = 0; i < 2 && strcmp(arguments[1], "repeat") == 0; i++) {
        assert(sum_on(0) == N * (N - 1) / 2);
        fputs("again\n", stderr);
    }
    for (size_t size = 1000000; size <= 3000000 && strcmp(arguments[1], "grow") == 0; size += 1000000) {
        static char data[3000000];
#pragma omp target map(alloc: data[0:size])
        data[0] = 1;
    }
    if (strcmp(arguments[1], "fault") == 0) {
        int *nowhere = NULL;
        // FAULT: cards.c:[[@LINE+1]]:{{.*}} error: cuda:0: cannot run the kernel: an illegal memory access was encountered (error 700)
#pragma omp target is_device_ptr(nowhere)
        *nowhere = 1;
    }
}
