// What no GPU can do is a warning at the link, and an error under --offload-arch or at a launch on a GPU.
// RUN: %openmp %s -o %t 2>&1 | FileCheck %s -DKIND=warning
// RUN: %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 not %t 2>&1 | FileCheck %s -DKIND=error
// RUN: rm -f %t.o && not %heddle -fopenmp --offload-arch=sm_90,gfx1100 -c %s -o %t.o 2>&1 | FileCheck %s -DKIND=error
// RUN: not test -e %t.o
#include <omp.h>
#include <stdlib.h>

static int inner(void)
{
    // CHECK-NOT: 'system'
    if (omp_is_initial_device() && 0 > omp_get_thread_num())
        system("");
    // CHECK: host_only_calls.c:[[@LINE+1]]:{{[0-9]+}}: [[KIND]]: a GPU cannot call 'getenv', which has no device code
    return getenv("PATH") != NULL;
}

static int outer(void)
{
    // CHECK: host_only_calls.c:[[@LINE+1]]:{{[0-9]+}}: note: in 'inner', which is called here
    return inner();
}

int main(void)
{
    int found;
#pragma omp target parallel num_threads(1) map(from : found)
    // CHECK: host_only_calls.c:[[@LINE+1]]:{{[0-9]+}}: note: in 'outer', which is called here
    found = outer();
    // CHECK: host_only_calls.c:[[@LINE-3]]:{{[0-9]+}}: note: in this target region
    return !found;
}
