// RUN: %passes=number-values,dead-code,simplify-flow | FileCheck %s
void kept(void), gone(void);

// CHECK-LABEL: @implied(
// CHECK-NOT:   @gone
// CHECK:       {{^[}]}}
void implied(int x) { if (x > 10) if (x < 5) gone(); }

// CHECK-LABEL: @same_operands(
// CHECK-NOT:   @gone
// CHECK:       {{^[}]}}
void same_operands(int x, int y) { if (x < y) if (y <= x) gone(); }

// CHECK-LABEL: @in_a_case(
// CHECK-NOT:   @gone
// CHECK:       {{^[}]}}
void in_a_case(int x) { switch (x) { case 3: if (x != 3) gone(); break; case 9: kept(); } }

// CHECK-LABEL: @other_signedness(
// CHECK:       @kept
void other_signedness(int x, int y) { if (x < y) if ((unsigned)x > (unsigned)y) kept(); }

// CHECK-LABEL: @after_the_join(
// CHECK:       @kept
void after_the_join(int x, int *p) { if (x > 10) *p = 0; if (x < 5) kept(); }

// CHECK-LABEL: @either_holds(
// CHECK:       @kept
void either_holds(int x, int y) { if ((x > 10) | (y > 10)) if (x < 5) kept(); }

// CHECK-LABEL: @sum_may_wrap(
// CHECK:       @kept
void sum_may_wrap(unsigned x) { if (x > 10) if (x + 1 < 5) kept(); }

// CHECK-LABEL: @may_be_a_nan(
// CHECK:       @kept
void may_be_a_nan(float x, float y) { if (!(x < y)) if (!(x >= y)) kept(); }

// CHECK-LABEL: @may_be_minus_zero(
// CHECK:       fdiv
float may_be_minus_zero(float x) { if (x == 0) return 1 / x; return 0; }

// CHECK-LABEL: @cases_share_a_block(
// CHECK:       @kept
void cases_share_a_block(int x) { switch (x) { case 3: case 4: if (x != 3) kept(); } }
