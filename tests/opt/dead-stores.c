// RUN: %passes=dead-stores,dead-code | FileCheck %s
void opaque(void);

// CHECK-LABEL: @overwritten(
// CHECK-NOT:   store i32 1
// CHECK:       ret
void overwritten(int *p, int c) { *p = 1; if (c) *p = 2; else *p = 3; }

// CHECK-LABEL: @never_read(
// CHECK-NOT:   store
// CHECK:       ret
void never_read(int i) { int a[100]; a[i] = 1; }

// CHECK-LABEL: @on_one_path(
// CHECK:       store i32 1
void on_one_path(int *p, int c) { *p = 1; if (c) *p = 2; }

// CHECK-LABEL: @perhaps_read(
// CHECK:       store i32 1
int perhaps_read(int *p, int *q) { *p = 1; int x = *q; *p = 2; return x; }

// CHECK-LABEL: @seen_by_a_callee(
// CHECK:       store i32 1
void seen_by_a_callee(int *p) { *p = 1; opaque(); *p = 2; }

// CHECK-LABEL: @is_volatile(
// CHECK:       store volatile i32 1
void is_volatile(volatile int *p) { *p = 1; *p = 2; }
