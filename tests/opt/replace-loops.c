// RUN: %passes=number-values,dead-code,simplify-flow,rotate-loops,number-values,dead-code,simplify-flow,hoist,widen-indices,number-values,dead-code,replace-loops,number-values,dead-code,simplify-flow | FileCheck %s

// CHECK-LABEL: @fills(
// CHECK:       llvm.memset
void fills(int *a, long n) { for (long i = 0; i < n; i++) a[i] = 0; }

// CHECK-LABEL: @copies(
// CHECK:       llvm.mem{{cpy|move}}
void copies(int *restrict a, int *restrict b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }

// CHECK-LABEL: @only_counts(
// CHECK:       mul
long only_counts(long n) { long k = 0; for (long i = 0; i < n; i++) k += 3; return k; }

// CHECK-LABEL: @bytes_differ(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
void bytes_differ(int *a, long n) { for (long i = 0; i < n; i++) a[i] = 1; }

// CHECK-LABEL: @negative_zero(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
void negative_zero(float *a, long n) { for (long i = 0; i < n; i++) a[i] = -0.0f; }

// CHECK-LABEL: @leaves_gaps(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
void leaves_gaps(int *a, long n) { for (long i = 0; i < n; i++) a[2 * i] = 0; }

// CHECK-LABEL: @may_overlap(
// CHECK-NOT:   llvm.mem
// CHECK:       {{^[}]}}
void may_overlap(int *a, int *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }

// CHECK-LABEL: @spreads_one_value(
// CHECK-NOT:   llvm.mem
// CHECK:       {{^[}]}}
void spreads_one_value(int *a, long n) { for (long i = 0; i < n; i++) a[i + 1] = a[i]; }

// CHECK-LABEL: @is_volatile(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
void is_volatile(volatile int *a, long n) { for (long i = 0; i < n; i++) a[i] = 0; }

// CHECK-LABEL: @reads_on_the_way(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
long reads_on_the_way(int *a, int *b, long n) { long s = 0; for (long i = 0; i < n; i++) { a[i] = 0; s += *b; } return s; }

// CHECK-LABEL: @memset(
// CHECK-NOT:   llvm.memset
// CHECK:       {{^[}]}}
void *memset(void *p, int c, unsigned long n) { for (unsigned long i = 0; i < n; i++) ((char *)p)[i] = c; return p; }

// CHECK-LABEL: @copies_and_counts(
// CHECK:       llvm.memcpy
void copies_and_counts(int *restrict a, int *restrict b, int *restrict counts, long n) { for (long i = 0; i < n; i++) a[i] = b[i], counts[b[i]]++; }

// CHECK-LABEL: @scatters_into_the_source(
// CHECK-NOT:   llvm.mem
// CHECK:       {{^[}]}}
void scatters_into_the_source(int *restrict a, int *restrict b, long n) { for (long i = 0; i < n; i++) a[i] = b[i], b[b[i]]++; }

// CHECK-LABEL: @reads_the_copy(
// CHECK-NOT:   llvm.mem
// CHECK:       {{^[}]}}
void reads_the_copy(int *restrict a, int *restrict b, int *restrict counts, long n) { for (long i = 0; i < n; i++) a[i] = b[i], counts[a[i + 1]]++; }

// CHECK-LABEL: @suits_vectors_whole(
// CHECK-NOT:   llvm.mem
// CHECK:       {{^[}]}}
void suits_vectors_whole(int *restrict a, int *restrict b, int *restrict c, long n) { for (long i = 0; i < n; i++) a[i] = b[i], c[i] += b[i]; }
