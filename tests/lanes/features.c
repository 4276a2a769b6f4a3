// The features decide which versions a loop has, and what they use.
// DEFINE: %{code} = %heddle -O2 -fopenmp -fno-math-errno -S %s -o -
// RUN: %{code} -mavx2 | FileCheck %s --check-prefixes=AVX2,AVX512,CHOSEN
// RUN: %{code} -mavx512f | FileCheck %s --check-prefixes=AVX2,AVX512,CHOSEN
// RUN: %{code} -mno-avx512f | FileCheck %s --check-prefixes=AVX2,CHOSEN --implicit-check-not=zmm
// RUN: %{code} -mno-avx512bw -mno-bmi2 | FileCheck %s --check-prefix=AVX2 --implicit-check-not='{{zmm|shlx}}'
// RUN: %{code} -mavx2 -mfma | FileCheck %s --check-prefix=AVX2 --implicit-check-not='{{zmm|shlx|cpu_level}}'
// RUN: %{code} -march=x86-64-v4 -mno-fma -Rpass-missed=vectorize 2>&1 | FileCheck %s --check-prefix=NO-FMA --implicit-check-not='{{zmm|vfmadd}}'
// RUN: %{code} -mno-avx -Rpass-missed=vectorize 2>&1 | FileCheck %s --check-prefix=NO-AVX --implicit-check-not=ymm
// AVX2-DAG: scale.avx2:
// AVX512-DAG: scale.avx512:
// CHOSEN-DAG: __heddle_cpu_level
// NO-FMA-DAG: vector math needs FMA, which is switched off
// NO-FMA-DAG: scale.avx2:
// NO-AVX: lanes need AVX2, which is switched off
#include <math.h>

void scale(float *x, int *y, int shift, int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        x[i] = x[i] * 3 + (float)(y[i] + (1 << shift));
}

void exponentials(float *x, int n)
{
#pragma omp simd
    for (int i = 0; i < n; i++)
        x[i] = expf(x[i]);
}
