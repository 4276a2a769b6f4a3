// Atomic sums of floats keep subnormal numbers, which NVIDIA's instruction flushes to zero.
// RUN: %cc -fopenmp %s -o %t.gcc && %t.gcc > %t.out
// RUN: for level in -O0 -O2; do %openmp $level %s -o %t && for device in cpu sim:sm_90 sim:gfx942; do \
// RUN:   env HEDDLE_DEVICE=$device %t | diff - %t.out || exit 1; done || exit 1; done
#include <stdio.h>

enum { COUNT = 7, THREADS = 64 };

int main(void)
{
    const float addends[COUNT] = {0x1p-140f, -0x1p-149f, 0, -0.0f, 0x1p-102f, 0x1p-101f, 1};
    float sums[COUNT], differences[COUNT], before[COUNT];
    for (int k = 0; k < COUNT; k++)
        sums[k] = differences[k] = 0x1.8p-127f;
#pragma omp target teams distribute parallel for map(sums, differences, before)
    for (int i = 0; i < THREADS; i++) {
        for (int k = 0; k < COUNT; k++) {
#pragma omp atomic
            sums[k] += addends[k];
            if (i == 0) {
#pragma omp atomic capture seq_cst
                {
                    before[k] = differences[k];
                    differences[k] -= addends[k];
                }
            }
        }
    }
    for (int k = 0; k < COUNT; k++)
        printf("%a %a %a\n", sums[k], differences[k], before[k]);
}
