// RUN: %passes=sink | FileCheck %s
void use(int);

// CHECK-LABEL: @into_its_branch(
// CHECK-NOT:   mul
// CHECK:       br i1
// CHECK:       mul
void into_its_branch(int a, int c) { int x = a * 7; if (c) use(x); }

// CHECK-LABEL: @used_on_both_sides(
// CHECK:       mul
// CHECK:       br i1
void used_on_both_sides(int a, int c) { int x = a * 7; if (c) use(x); else use(-x); }

// CHECK-LABEL: @not_into_a_loop(
// CHECK:       mul
// CHECK:       phi
void not_into_a_loop(int a, int n) { int x = a * 7; for (int i = 0; i < n; i++) use(x); }

// CHECK-LABEL: @load_with_no_write(
// CHECK-NOT:   load
// CHECK:       br i1
// CHECK:       load
void load_with_no_write(int *p, int c) { int x = *p; if (c) use(x); }

// CHECK-LABEL: @load_before_a_store(
// CHECK:       load
// CHECK:       store
void load_before_a_store(int *p, int *q, int c) { int x = *p; *q = 0; if (c) use(x); }

// CHECK-LABEL: @load_before_a_call(
// CHECK:       load
// CHECK:       call
void load_before_a_call(int *p, int c) { int x = *p; use(0); if (c) use(x); }

// CHECK-LABEL: @volatile_load(
// CHECK:       load volatile
// CHECK:       br i1
void volatile_load(volatile int *p, int c) { int x = *p; if (c) use(x); }
