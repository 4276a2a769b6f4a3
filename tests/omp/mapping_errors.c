// A construct that the runtime cannot carry out stops the program at its line.
// RUN: %openmp %s -o %t
// RUN: export HEDDLE_DEVICE=sim:sm_90
// RUN: not %t extended 2>&1 | FileCheck %s --check-prefix=EXTENDED
// RUN: not %t absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not %t null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: not %t global 2>&1 | FileCheck %s --check-prefix=GLOBAL
int global;

static int read_global(void)
{
    return global;
}

int main(int count, char **arguments)
{
    int a[8] = {0}, *null = 0;
    char mistake = arguments[1][0];
#pragma omp target enter data map(to : a[0 : 4])
    // EXTENDED: :[[@LINE+1]]:{{.*}} error: 'a[2:6]' (24 bytes) overlaps 'a[0:4]' (16 bytes)
#pragma omp target enter data map(to : a[2 : 6]) if (mistake == 'e')
    // ABSENT: :[[@LINE+1]]:{{.*}} error: 'count' must be present
#pragma omp target update to(present : count) if (mistake == 'a')
    // NULL: :[[@LINE+1]]:{{.*}} error: 'null[0:2]' is mapped through a null pointer
#pragma omp target enter data map(to : null[0 : 2]) if (mistake == 'n')
    // GLOBAL: :[[@LINE+1]]:{{.*}} error: {{.*}} uses 'global', which is neither 'declare target' nor mapped
#pragma omp target if (mistake == 'g') map(count)
    count = read_global();
}
