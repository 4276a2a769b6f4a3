// RUN: %passes=rotate-loops,simplify-flow,hoist,promote-slots,dead-code | FileCheck %s
void opaque(void);

// CHECK-LABEL: @invariant(
// CHECK:       phi
// CHECK-NOT:   {{load|sdiv}}
// CHECK:       br i1
void invariant(long *out, int *p, int d, int n) { for (int i = 0; i < n; i++) out[i] = *p / d; }

// CHECK-LABEL: @accumulated(
// CHECK:       phi double
// CHECK:       fadd
// CHECK-NOT:   store
// CHECK:       br i1
// CHECK:       store double
void accumulated(double *sum, float *a, int n) { for (int i = 0; i < n; i++) *sum += a[i]; }

// CHECK-LABEL: @guarded_division(
// CHECK:       phi
// CHECK:       sdiv
void guarded_division(long *out, int x, int d, int n) { for (int i = 0; i < n; i++) if (out[i]) out[i] = x / d; }

// The call may never return, and then the division must not have run.
// CHECK-LABEL: @after_a_call(
// CHECK:       call void @opaque
// CHECK:       sdiv
void after_a_call(long *out, int x, int d, int n) { for (int i = 0; i < n; i++) opaque(), out[i] = x / d; }

// Another thread may own *found on the path that never writes it.
// CHECK-LABEL: @guarded_store(
// CHECK:       fcmp
// CHECK:       store i32 %v
// CHECK:       icmp slt
void guarded_store(int *found, float *a, int n) { for (int i = 0; i < n; i++) if (a[i] > 0) *found = i; }
