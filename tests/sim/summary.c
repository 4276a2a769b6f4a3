// HEDDLE_TRACE=summary adds up a run's events, and on a simulator names the lines that a card would run slowly.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_TRACE=summary HEDDLE_DEVICE=sim:sm_90 %t 2> %t.ptx
// RUN: env HEDDLE_TRACE=summary HEDDLE_DEVICE=sim:gfx1100 %t 2> %t.amd
// RUN: FileCheck %s --check-prefixes=CHECK,SIM < %t.ptx
// RUN: FileCheck %s --check-prefixes=CHECK,SIM < %t.amd
// RUN: env HEDDLE_TRACE=summary HEDDLE_DEVICE=cpu %t 2>&1 | FileCheck %s --implicit-check-not=scattered
#include <omp.h>

enum { N = 32 };

// CHECK: heddle: kernels and copies, by time
// CHECK-NEXT: ms share count bytes what
// CHECK-DAG: {{[0-9.]+}}% 3 launch {{.*}}summary.c:[[@LINE+9]] __omp_main
// SIM-DAG: {{[0-9.]+}}% 3 12288 copy sim:{{.*}}summary.c:[[@LINE+8]] to(matrix)
// SIM: heddle: scattered accesses to global memory, on sim:
// SIM-NEXT: accesses sectors each at best line
int main(void)
{
    static float matrix[N][N], row[N], column[N];
    static int odd[N];
    for (int step = 0; step < 3; step++) {
#pragma omp target map(to: matrix) map(from: row, column, odd)
        {
            float tile[N / 2][N];
#pragma omp parallel num_threads(N)
            {
                int i = omp_get_thread_num();
                row[i] = matrix[step][i];
                // SIM-NEXT: 3 32.0 4.0 {{.*}}summary.c:[[@LINE+1]]
                column[i] = matrix[i][step];
                // SIM-NEXT: heddle: bank conflicts in shared memory
                // SIM-NEXT: accesses passes each at best line
                // SIM-NEXT: 3 16.0 1.0 {{.*}}summary.c:[[@LINE+1]]
                tile[i / 2][i % 2] = i;
                // SIM-NEXT: heddle: divergent branches
                // SIM: 3 100.0% {{.*}}summary.c:[[@LINE+1]]
                if (i % 2)
                    odd[i / 2] = i;
            }
            row[0] = tile[step][0];
        }
    }
}
