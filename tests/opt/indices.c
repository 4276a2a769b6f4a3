// RUN: %passes=number-values,dead-code,simplify-flow,rotate-loops,number-values,dead-code,simplify-flow,hoist,widen-indices,number-values,dead-code,reduce-strength,dead-code | FileCheck %s

// CHECK-LABEL: @counter(
// CHECK:       phi i64
// CHECK-NOT:   sext
// CHECK:       {{^[}]}}
void counter(float *a, int n) { for (int i = 0; i < n; i++) a[i] += 1; }

// CHECK-LABEL: @may_wrap(
// CHECK:       phi i32
// CHECK:       sext
void may_wrap(float *a, int from, int n) { for (int i = from; i != n; i = (unsigned)i + 3) a[i] += 1; }

// CHECK-LABEL: @narrow_counter(
// CHECK:       sext i8
void narrow_counter(float *a, int n) { signed char k = 0; for (int i = 0; i < n; i++) a[k++] += 1; }

// CHECK-LABEL: @column(
// CHECK:       phi ptr
// CHECK-NOT:   mul
// CHECK:       {{^[}]}}
void column(float *a, long n) { for (long i = 0; i < n; i++) a[i * n] += 1; }

// CHECK-LABEL: @not_linear(
// CHECK-NOT:   phi ptr
// CHECK:       mul
void not_linear(float *a, long n) { for (long i = 0; i < n; i++) a[i * i] += 1; }
