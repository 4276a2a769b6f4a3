// RUN: %passes=number-values,find-sizes,settle-sizes,constant-queries,number-values,size-checks,dead-code | FileCheck %s
void use(void *);
char small[8], large[32];

// CHECK-LABEL: @rest_of_an_array(
// CHECK:       ret i64 30
long rest_of_an_array(void) { return __builtin_object_size(large + 2, 0); }

// CHECK-LABEL: @beyond_the_end(
// CHECK:       ret i64 0
long beyond_the_end(void) { return __builtin_object_size(small + 9, 0); }

// CHECK-LABEL: @at_most(
// CHECK:       ret i64 32
long at_most(int c) { return __builtin_object_size(c ? small : large, 0); }

// CHECK-LABEL: @at_least(
// CHECK:       ret i64 8
long at_least(int c) { return __builtin_object_size(c ? small : large, 2); }

// CHECK-LABEL: @one_path_is_unknown(
// CHECK:       ret i64 -1
long one_path_is_unknown(int c, char *p) { return __builtin_object_size(c ? small : p, 0); }

// CHECK-LABEL: @fits(
// CHECK-NOT:   _chk
// CHECK:       {{^[}]}}
void fits(char *p) { __builtin___memcpy_chk(small, p, 8, __builtin_object_size(small, 0)); }

// CHECK-LABEL: @may_not_fit(
// CHECK:       @__memcpy_chk
void may_not_fit(char *p, long n) { __builtin___memcpy_chk(small, p, n, __builtin_object_size(small, 0)); }

// CHECK-LABEL: @is_not_constant(
// CHECK:       ret i32 0
int is_not_constant(int x) { return __builtin_constant_p(x); }

// CHECK-LABEL: @becomes_constant(
// CHECK:       ret i32 1
int becomes_constant(void) { int x = 3; return __builtin_constant_p(x); }
