// RUN: %passes=tail-recursion,tail-calls | FileCheck %s
int other(int);
int reads(int *);

// CHECK-LABEL: @self(
// CHECK-NOT:   call
// CHECK:       {{^[}]}}
int self(int a, int b) { return b ? self(b, a % b) : a; }

// CHECK-LABEL: @last(
// CHECK:       tail call
int last(int a) { return other(a + 1); }

// CHECK-LABEL: @not_last(
// CHECK-NOT:   tail call
// CHECK:       {{^[}]}}
int not_last(int a) { return other(a) + 1; }

// CHECK-LABEL: @lends_its_frame(
// CHECK-NOT:   tail call
// CHECK:       {{^[}]}}
int lends_its_frame(int a) { return reads(&a); }

// CHECK-LABEL: @lends_to_itself(
// CHECK:       = call
int lends_to_itself(int *p, int n) { int x = *p + 1; return n ? lends_to_itself(&x, n - 1) : *p; }

// CHECK-LABEL: @lends_an_array(
// CHECK-NOT:   tail call
// CHECK:       {{^[}]}}
int lends_an_array(int n) { int a[n]; return reads(a); }

// CHECK-LABEL: @widens_the_result(
// CHECK-NOT:   tail call
// CHECK:       {{^[}]}}
long widens_the_result(int a) { return other(a); }
