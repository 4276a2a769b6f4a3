// Intrinsics work inside OpenMP regions. On a GPU only those that are plain vector C do.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=cpu %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t | FileCheck %s
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t | FileCheck %s
// RUN: not %openmp -DINSTRUCTION --offload-arch=sm_90 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=GPU
// CHECK: 240
#include <immintrin.h>
#include <stdio.h>

int main(void)
{
    float numbers[20], sum = 0;
    for (int i = 0; i < 20; i++)
        numbers[i] = (float)(i * i);
#pragma omp parallel for default(none) shared(numbers)
    for (int i = 0; i < 20; i += 4)
        _mm_storeu_ps(numbers + i, _mm_sqrt_ps(_mm_loadu_ps(numbers + i)));
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 16; i++) {
        __m128 four = _mm_loadu_ps(numbers + i);
#ifdef INSTRUCTION
        // GPU: regions.c:[[@LINE+1]]:{{.*}} this x86 intrinsic is not supported on a GPU
        four = _mm_rcp_ps(four);
#endif
        sum += _mm_cvtss_f32(_mm_add_ps(four, four));
    }
    printf("%g\n", sum);
}
