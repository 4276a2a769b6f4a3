// RUN: %passes=number-values,dead-code,simplify-flow | FileCheck %s
void never(void), opaque(void);

// CHECK-LABEL: @commuted(
// CHECK:       ret i32 0
int commuted(int a, int b, int c) { int x = a * b; if (c) opaque(); return x - b * a; }

// CHECK-LABEL: @implied(
// CHECK-NOT:   @never
// CHECK:       ret void
void implied(int x) { if (x > 10) { opaque(); if (x < 5) never(); } }

// CHECK-LABEL: @signed_cannot_wrap(
// CHECK:       ret i32 1
int signed_cannot_wrap(int x) { return x + 1 > x; }

// CHECK-LABEL: @unsigned_wraps(
// CHECK:       icmp
int unsigned_wraps(unsigned x) { return x + 1 > x; }

// Zero has two signs, and a NaN differs from itself.
// CHECK-LABEL: @equal_floats(
// CHECK:       fdiv double {{.*}}, %v1
double equal_floats(double x) { return x == 0 ? 1 / x : 0; }
// CHECK-LABEL: @maybe_nan(
// CHECK:       fsub
double maybe_nan(double x) { return x - x; }
