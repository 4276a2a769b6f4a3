// A child of fork can run target regions on the CPU and on simulators. On a card it gets a message, unless it is the
// one to start the driver.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in cpu sim:sm_90 sim:gfx942; do env HEDDLE_DEVICE=$device OMP_NUM_THREADS=2 %t launch || exit 1; done
// RUN: env HEDDLE_DEVICE=cpu OMP_NUM_THREADS=2 %t threads
// RUN: %with_cuda %t threads
// RUN: not %with_cuda %t launch 2>&1 | FileCheck %s
// RUN: not %with_hip %t count 2>&1 | FileCheck %s
// CHECK: fork.c:{{.*}} error: {{cuda|hip}}:0: a child of fork cannot use a card once its parent has started the driver
#include <assert.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void launch(void)
{
    int sum = 0;
#pragma omp target teams distribute parallel for num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 10; i++)
        sum += i;
#pragma omp target parallel num_threads(2) reduction(+ : sum)
    sum += omp_get_num_threads();
    assert(sum == 49);
}

int main(int count, char **arguments)
{
    int status = 0;
    if (strcmp(arguments[1], "launch") == 0)
        launch();
    if (strcmp(arguments[1], "count") == 0)
        assert(omp_get_num_devices() == 1);
    if (strcmp(arguments[1], "threads") == 0) {
#pragma omp parallel num_threads(2) reduction(+ : status)
        status++;
    }
    if (fork() == 0) {
        alarm(60);
        launch();
        exit(0);
    }
    wait(&status);
    launch();
    return status != 0;
}
