// RUN: %passes=dead-code | FileCheck %s
int opaque(void);
int constant(int) __attribute__((const));

// CHECK-LABEL: @arithmetic(
// CHECK-NOT:   mul
// CHECK-NOT:   sdiv
// CHECK:       {{^[}]}}
void arithmetic(int a, int b) { a * b + a / b; }

// CHECK-LABEL: @cycle_of_phis(
// CHECK-NOT:   phi
// CHECK-NOT:   mul
// CHECK:       {{^[}]}}
void cycle_of_phis(int n) { int dead = 1; while (opaque()) dead *= n; }

// CHECK-LABEL: @unused_load(
// CHECK-NOT:   load
// CHECK:       {{^[}]}}
void unused_load(int *p) { int x = *p; }

// CHECK-LABEL: @constant_call(
// CHECK-NOT:   call
// CHECK:       {{^[}]}}
void constant_call(int x) { constant(x); }

// CHECK-LABEL: @other_call(
// CHECK:       call
void other_call(void) { opaque(); }

// CHECK-LABEL: @volatile_load(
// CHECK:       load volatile
void volatile_load(volatile int *p) { int x = *p; }

// CHECK-LABEL: @acquiring_load(
// CHECK:       load atomic
void acquiring_load(int *p) { __atomic_load_n(p, __ATOMIC_ACQUIRE); }

// CHECK-LABEL: @atomic_update(
// CHECK:       atomicrmw
void atomic_update(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }

// CHECK-LABEL: @volatile_assembly(
// CHECK:       rdtsc
void volatile_assembly(void) { int x; __asm__ volatile("rdtsc" : "=a"(x) : : "edx"); }
