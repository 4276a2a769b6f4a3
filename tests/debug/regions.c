// Inside OpenMP regions a debugger sees locals, captured variables, and private copies in place of their originals.
// REQUIRES: gdb
// RUN: %openmp -g %s -o %t
// RUN: gdb -batch -nx -ex 'break stop' -ex run -ex up -ex 'print point' -ex 'print row' -ex 'print copied' \
// RUN:   -ex 'print i' -ex 'print total' -ex continue -ex up -ex 'print j' -ex 'print doubled' -ex 'print numbers[0]' \
// RUN:   -ex continue -ex up -ex 'print next' %t | FileCheck %s
// RUN: %openmp -g -DON_DEVICE %s -o %t && env HEDDLE_DEVICE=sim:gfx1100 %t && env HEDDLE_DEVICE=sim:sm_90 %t

#ifdef ON_DEVICE
#define stop() (void)0
#else
void stop(void)
{
}
#endif

int main(void)
{
    struct {
        int x;
        double y;
    } point = {1, 2.5};
    int count = 2, total = 100, copied = 77, numbers[] = {5, 6}, row[count];
    row[0] = row[1] = 9;
#pragma omp parallel num_threads(1) firstprivate(copied)
    {
#pragma omp for reduction(+ : total)
        for (int i = 0; i < count; i++) {
            total += point.x + row[i] + copied;
            if (i == 1)
                stop();
        }
    }
    // CHECK: = {x = 1, y = 2.5}
    // CHECK: = {9, 9}
    // CHECK: = 77
    // CHECK: = 1
    // CHECK: = 174
#pragma omp target teams distribute parallel for map(numbers)
    for (int j = 0; j < count; j++) {
        int doubled = numbers[j] * 2;
        if (j == 1) {
            stop();
            numbers[1] += doubled;
        }
    }
    // CHECK: = 1
    // CHECK: = 12
    // CHECK: = 5
#pragma omp task
    {
        int next = copied + 1;
        stop();
    }
    // CHECK: = 78
    return total != 274 || numbers[1] != 18;
}
