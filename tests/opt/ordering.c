// RUN: %passes=number-values,partial-loads,dead-stores,convert-branches,rotate-loops,hoist,promote-slots,shape-loads,shape-stores,dead-code | FileCheck %s
/* What no pass may do to memory that another thread, a device or a fault can see. */

// CHECK-LABEL: @across_an_acquire(
// CHECK:       load i32
// CHECK:       load atomic
// CHECK:       load i32
int across_an_acquire(int *p, long *flag) { int x = *p; __atomic_load_n(flag, __ATOMIC_ACQUIRE); return x + *p; }

// CHECK-LABEL: @across_a_release(
// CHECK:       store i32 1
// CHECK:       store atomic
// CHECK:       store i32 2
void across_a_release(int *p, long *flag) { *p = 1; __atomic_store_n(flag, 1, __ATOMIC_RELEASE); *p = 2; }

// CHECK-LABEL: @across_a_clobber(
// CHECK:       asm
// CHECK:       load
int across_a_clobber(int *p) { *p = 1; __asm__ volatile("" ::: "memory"); return *p; }

// CHECK-LABEL: @spins(
// CHECK:       br label
// CHECK:       load atomic
// CHECK:       br i1
void spins(int *p) { while (!__atomic_load_n(p, __ATOMIC_RELAXED)) {} }

// CHECK-LABEL: @invents_no_store(
// CHECK:       phi
// CHECK:       load
// CHECK:       br i1
// CHECK:       store
// CHECK:       br i1
void invents_no_store(int *restrict p, int *restrict a, int n) { for (int i = 0; i < n; i++) if (a[i]) *p = i; }

// CHECK-LABEL: @guards_a_load(
// CHECK:       br i1
// CHECK:       load
int guards_a_load(int *p) { return p ? *p : 0; }

// CHECK-LABEL: @guards_a_division(
// CHECK:       br i1
// CHECK:       sdiv
int guards_a_division(int x, int y) { return y ? x / y : 0; }

// CHECK-LABEL: @guards_the_least_quotient(
// CHECK:       br i1
// CHECK:       sdiv
int guards_the_least_quotient(int x, int y) { return x != -2147483647 - 1 ? x / (y | 1) : 0; }

// CHECK-LABEL: @joins_no_volatile_stores(
// CHECK:       store volatile i8 1
// CHECK:       store volatile i8 2
void joins_no_volatile_stores(volatile char *p) { p[0] = 1; p[1] = 2; }

// CHECK-LABEL: @fills_no_gap(
// CHECK:       store i8 1
// CHECK:       store i8 2
void fills_no_gap(char *p) { p[0] = 1; p[2] = 2; }

// CHECK-LABEL: @narrows_no_volatile_load(
// CHECK:       load volatile i32
char narrows_no_volatile_load(volatile int *p) { return *p; }

// CHECK-LABEL: @characters_alias(
// CHECK:       load i32
int characters_alias(int *p, char *q) { *p = 1; *q = 2; return *p; }
