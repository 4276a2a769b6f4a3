// RUN: %passes=switch-tables | FileCheck %s
int other(void);

// CHECK-LABEL: @dense(
// CHECK-NOT:   switch
// CHECK:       icmp u
// CHECK:       load
int dense(int x) { int r = 0; switch (x) { case 1: r = 9; break; case 2: r = 4; break; case 3: r = 70; break; case 4: r = 2; break; case 5: r = 31; break; } return r; }

// CHECK-LABEL: @sparse(
// CHECK:       switch
int sparse(int x) { int r = 0; switch (x) { case 1: r = 9; break; case 200: r = 4; break; case 3000: r = 70; break; case 40000: r = 2; break; case 500000: r = 31; break; } return r; }

// CHECK-LABEL: @has_an_effect(
// CHECK:       switch
// CHECK:       call
int has_an_effect(int x) { int r = 0; switch (x) { case 1: r = 9; break; case 2: r = other(); break; case 3: r = 70; break; case 4: r = 2; break; case 5: r = 31; break; } return r; }

// CHECK-LABEL: @has_a_variable(
// CHECK:       switch
int has_a_variable(int x, int y) { int r = 0; switch (x) { case 1: r = 9; break; case 2: r = y; break; case 3: r = 70; break; case 4: r = 2; break; case 5: r = 31; break; } return r; }
