// Under unified shared memory, kernels use the host's memory in place. A card that cannot is left out.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in sim:sm_90 sim:gfx942 sim:gfx1100; do env HEDDLE_DEVICE=$device %t | grep 'on a device' || exit 1; done
// RUN: %with_hip STAND_IN_UNIFIED=1 %t | grep 'on a device'
// RUN: %with_cuda STAND_IN_UNIFIED=1 %t | grep 'on a device'
// RUN: %with_cuda %t 2>&1 | FileCheck %s
// CHECK: warning: the program requires unified shared memory, {{.*}} cuda:0
// CHECK: on the host
// RUN: not %with_cuda OMP_TARGET_OFFLOAD=mandatory %t 2>&1 | grep 'error: the program requires unified'
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t constant 2>&1 | grep "shared-memory.c:.* write to the host's memory, which is read-only"
// RUN: not env HEDDLE_DEVICE=sim:sm_90 %t null pointer 2>&1 | grep 'shared-memory.c:.* through a null pointer'
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#pragma omp requires unified_shared_memory

typedef struct Node {
    struct Node *next;
    int value;
} Node;

static int scale = 1;
#pragma omp declare target(scale)

static int scaled(int value)
{
    static int calls;
    return value * scale + calls++;
}

int main(int count, char **arguments)
{
    Node last = {NULL, 2}, *first = malloc(sizeof *first);
    *first = (Node){&last, 1};
    scale = 10;
    int is_host = -1, sum = 0, *block = omp_target_alloc(sizeof(int), 0);
#pragma omp target map(from : is_host)
    {
        for (Node *node = first; node; node = node->next)
            node->value = scaled(node->value);
        *block = 3;
        is_host = omp_is_initial_device();
    }
#pragma omp target teams distribute parallel for reduction(+ : sum) nowait
    for (int i = 0; i < 100; i++)
        sum += first->next->value;
#pragma omp taskwait
    assert(first->value == 10 && last.value == 21 && sum == 2100 && *block == 3);
    assert(omp_target_is_accessible(first, sizeof *first, 0));
    puts(is_host ? "on the host" : "on a device");
    omp_target_free(block, 0);
    free(first);

    char *wrong = count == 2 ? "constant" : NULL;
    if (count > 1) {
#pragma omp target
        *wrong = 1;
    }
}
