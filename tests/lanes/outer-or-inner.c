// A gather counts against an inner loop as it does against the loop around it, which then keeps its lanes.
// RUN: %heddle -O2 -fopenmp -Rpass=vectorize -c %root/bench/raysphere.c -o %t.o 2>&1 | FileCheck %s

// CHECK-NOT: iterations on
// CHECK: vectorized loop (8 lanes with AVX2, 32 with AVX-512) [
// CHECK-NOT: iterations on
