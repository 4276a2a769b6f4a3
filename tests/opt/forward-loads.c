// RUN: %passes=number-values,dead-code | FileCheck %s --check-prefixes=CHECK,TYPED
// RUN: %passes=number-values,dead-code -fno-strict-aliasing | FileCheck %s --check-prefixes=CHECK,UNTYPED
void opaque(void);

// CHECK-LABEL: @other_offset(
// CHECK:       ret i32 1
int other_offset(int *p) { p[0] = 1; p[1] = 2; return p[0]; }

// CHECK-LABEL: @restricted(
// CHECK:       ret i32 1
int restricted(int *restrict p, int *q) { *p = 1; *q = 2; return *p; }

// CHECK-LABEL: @other_type(
// TYPED:       ret i32 1
// UNTYPED:     load i32
int other_type(int *p, float *q) { *p = 1; *q = 2; return *p; }

// CHECK-LABEL: @part_of_a_store(
// CHECK:       ret i32 18
int part_of_a_store(int *p) { *p = 0x1234; return ((unsigned char *)p)[1]; }

// CHECK-LABEL: @bytes_alias_all(
// CHECK:       load i32
int bytes_alias_all(int *p, char *q) { *p = 1; *q = 2; return *p; }

// CHECK-LABEL: @across_a_call(
// CHECK:       load i32
int across_a_call(int *p) { *p = 1; opaque(); return *p; }

// CHECK-LABEL: @across_an_acquire(
// CHECK:       load atomic
// CHECK:       load i32
int across_an_acquire(int *p, long *flag) { int x = *p; __atomic_load_n(flag, __ATOMIC_ACQUIRE); return x + *p; }
