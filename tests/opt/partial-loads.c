// RUN: %passes=number-values,dead-code,partial-loads,dead-code | FileCheck %s
void opaque(void);

// CHECK-LABEL: @reloaded_after_the_call(
// CHECK:       call void @opaque
// CHECK-NEXT:  load i32
// CHECK:       phi i32
// CHECK-NOT:   load
// CHECK:       ret
int reloaded_after_the_call(int *p, int x, int c) { *p = x; if (c) opaque(); return *p; }

// CHECK-LABEL: @recurrence(
// CHECK:       load double
// CHECK:       phi double
// CHECK-NOT:   load
// CHECK:       ret
void recurrence(double *a, long n) { long i = 0; do a[i + 1] = a[i] * 3; while (++i < n); }

// CHECK-LABEL: @clobbered_in_the_loop(
// CHECK-NOT:   phi double
// CHECK:       ret
void clobbered_in_the_loop(double *a, double *b, long n) { long i = 0; do a[i + 1] = a[i] * 3, *b = 0; while (++i < n); }
