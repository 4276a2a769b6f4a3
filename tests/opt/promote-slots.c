// RUN: %passes=dead-code | FileCheck %s
struct pair { int a; float b; };
void keep(int *);

// CHECK-LABEL: @through_copies(
// CHECK-NOT:   alloca
// CHECK:       ret float %v1
float through_copies(float x) { struct pair s = {1, x}, t = s; return t.b; }

// CHECK-LABEL: @joined(
// CHECK-NOT:   alloca
// CHECK:       phi i32
int joined(int c, int x) { int a[2] = {0, 1}; if (c) a[1] = x; return a[1]; }

// CHECK-LABEL: @punned(
// CHECK-NOT:   alloca
// CHECK:       bitcast float %v1 to i32
unsigned punned(float x) { union { float f; unsigned u; } u = {x}; return u.u; }

// CHECK-LABEL: @escaped(
// CHECK:       alloca
// CHECK:       load i32
int escaped(void) { int x = 1; keep(&x); return x; }

// CHECK-LABEL: @is_volatile(
// CHECK:       store volatile
// CHECK:       load volatile
int is_volatile(void) { volatile int x = 1; return x; }
