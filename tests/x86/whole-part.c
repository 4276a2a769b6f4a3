// A double that goes to an int and back stays in a vector register, and gives what the two conversions would.
// RUN: %heddle -O2 -S %s -o - | FileCheck %s
// RUN: %heddle -O2 %s -o %t -lm && %t
#include <fenv.h>

// CHECK-LABEL: whole_part:
// CHECK: cvttpd2dq
// CHECK: cvtdq2pd
__attribute__((noinline)) double whole_part(double x)
{
    return (int)x;
}

// The product's other lane is the constant's zero, not the argument's, which would be too large.
// CHECK-LABEL: scaled:
// CHECK: mulsd
// CHECK-NEXT: cvttpd2dq
typedef double Pair __attribute__((vector_size(16)));
__attribute__((noinline)) double scaled(Pair x)
{
    return (int)(x[0] * 0.3);
}

int main(void)
{
    feclearexcept(FE_INVALID);
    if (scaled((Pair){-25, 1e300}) != -7 || fetestexcept(FE_INVALID))
        return 1;
    return whole_part(2.75) != 2 || whole_part(-2147483648.5) != -2147483648.0 || 1 / whole_part(-0.5) < 0;
}
