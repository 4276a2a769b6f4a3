// RUN: %passes=convert-branches | FileCheck %s --check-prefix=SELECTS
// RUN: %passes=thread-jumps,simplify-flow,dead-code | FileCheck %s --check-prefix=THREADED
// RUN: %passes=sink | FileCheck %s --check-prefix=SUNK
// RUN: %passes=switch-tables,simplify-flow | FileCheck %s --check-prefix=TABLE
int ask(void);
void act(int);

// SELECTS-LABEL: @short_arm(
// SELECTS:       select i1
int short_arm(int c, int a, int x) { if (c) x = a + 1; return x; }

// SELECTS-LABEL: @filtered_sum(
// SELECTS:       [[TERM:%v[0-9]+]] = select i1 {{.*}}, double -0.0
// SELECTS-NEXT:  fadd double {{.*}}[[TERM]]
double filtered_sum(int n, const double *p)
{
    double sum = 0;
    for (int i = 0; i < n; i++) { double x = p[i]; if (x > 1) sum += x; }
    return sum;
}

// SELECTS-LABEL: @sum_in_its_test(
// SELECTS-NOT:   select
// SELECTS:       ret
double sum_in_its_test(int n, const double *p)
{
    double sum = 0;
    for (int i = 0; i < n; i++) { double x = p[i]; if (x > sum) sum += x; }
    return sum;
}

// SELECTS-LABEL: @may_trap(
// SELECTS-NOT:   select
// SELECTS:       ret
int may_trap(int *p, int a, int b) { return (p ? *p : 0) + (b ? a / b : 0); }

// THREADED-LABEL: @decided_by_one_arm(
// THREADED:       [[ANSWER:%v[0-9]+]] = call i32 @ask
// THREADED-NEXT:  icmp ne i32 [[ANSWER]], 0
// THREADED-NOT:   phi
// THREADED:       ret
void decided_by_one_arm(int a) { int t; if (a) t = 1; else t = ask(); if (t) act(0); }

// SUNK-LABEL: @used_in_one_arm(
// SUNK:       br i1
// SUNK:       mul
void used_in_one_arm(int c, int a, int b) { int x = a * b; if (c) act(x); }

// SUNK-LABEL: @not_past_a_store(
// SUNK:       load
// SUNK:       store
void not_past_a_store(int c, int *p, int *q) { int x = *p; *q = 0; if (c) act(x); }

// TABLE-LABEL: @chooses_constants(
// TABLE-NOT:   switch i32
// TABLE:       load
int chooses_constants(int x)
{
    int y = 0;
    switch (x) {
    case 1: y = 7; break;
    case 2: y = 300; break;
    case 3: y = -2; break;
    case 4: y = 91; break;
    case 6: y = 55; break;
    }
    return y;
}
