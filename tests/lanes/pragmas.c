// Pragmas and options choose which loops may run on lanes.
// DEFINE: %{remarks} = %heddle -fopenmp -c %s -o /dev/null -Rpass=vectorize -fno-caret-diagnostics
// RUN: %{remarks} -O2 2>&1 | FileCheck %s --check-prefixes=PLAIN,THREADS,SIMD,WANTED --implicit-check-not=remark:
// RUN: %{remarks} -O2 -fno-vectorize 2>&1 | FileCheck %s --check-prefixes=SIMD,WANTED --implicit-check-not=remark:
// RUN: %{remarks} -O2 -fno-tree-vectorize 2>&1 | FileCheck %s --check-prefixes=SIMD,WANTED --implicit-check-not=remark:
// RUN: %{remarks} -Os 2>&1 | FileCheck %s --check-prefixes=THREADS,SIMD,WANTED --implicit-check-not=remark:

#define SCALE for (int i = 0; i < n; i++) x[i] = x[i] * 3 + 1

// PLAIN-DAG: :[[@LINE+1]]:{{.*}} remark: vectorized
void plain(float *x, int n) { SCALE; }

// THREADS-DAG: :[[@LINE+1]]:{{.*}} remark: vectorized
void threads(float *x, int n) { _Pragma("omp parallel for") SCALE; }

// SIMD-DAG: :[[@LINE+1]]:{{.*}} remark: vectorized
void simd(float *x, int n) { _Pragma("omp simd") SCALE; }

// WANTED-DAG: :[[@LINE+1]]:{{.*}} remark: vectorized
void wanted(float *x, int n) { _Pragma("clang loop vectorize(enable) interleave(enable)") SCALE; }

void disabled(float *x, int n) { _Pragma("clang loop vectorize(disable)") SCALE; }
void one_lane(float *x, int n) { _Pragma("clang loop vectorize_width(1)") _Pragma("nounroll") SCALE; }
void as_in_gcc(float *x, int n) { _Pragma("GCC novector") SCALE; }
