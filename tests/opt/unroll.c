// RUN: %passes=number-values,dead-code,simplify-flow,rotate-loops,number-values,dead-code,simplify-flow,unroll-fully,number-values,dead-code,simplify-flow | FileCheck %s
void use(int);
int more(void);

// CHECK-LABEL: @three_trips(
// CHECK-NOT:   phi
// CHECK:       @use(i32 0)
// CHECK:       @use(i32 1)
// CHECK:       @use(i32 2)
// CHECK-NOT:   @use
// CHECK:       {{^[}]}}
void three_trips(void) { for (int i = 0; i < 3; i++) use(i); }

// CHECK-LABEL: @counter_wraps(
// CHECK:       @use(i32 254)
// CHECK:       @use(i32 255)
// CHECK:       @use(i32 0)
// CHECK-NOT:   @use
// CHECK:       {{^[}]}}
void counter_wraps(void) { for (unsigned char i = 254; i != 1; i++) use(i); }

// CHECK-LABEL: @keeps_other_exits(
// CHECK:       @more
// CHECK:       br i1
// CHECK:       @use(i32 0)
// CHECK:       @more
// CHECK:       br i1
void keeps_other_exits(void) { for (int i = 0; i < 2; i++) { if (!more()) break; use(i); } }

// CHECK-LABEL: @unknown_count(
// CHECK:       phi
// CHECK:       @use
// CHECK-NOT:   @use
// CHECK:       {{^[}]}}
void unknown_count(int n) { for (int i = 0; i < n; i++) use(i); }

// CHECK-LABEL: @too_many(
// CHECK:       phi
// CHECK:       @use
// CHECK-NOT:   @use
// CHECK:       {{^[}]}}
void too_many(void) { for (int i = 0; i < 100000; i++) use(i); }

// CHECK-LABEL: @steps_over_its_end(
// CHECK:       phi
// CHECK:       @use
// CHECK-NOT:   @use
// CHECK:       {{^[}]}}
void steps_over_its_end(void) { for (unsigned i = 0; i != 3; i += 2) use(i); }
