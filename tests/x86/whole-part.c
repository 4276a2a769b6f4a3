// A double that goes to an int and back stays in a vector register, and gives what the two conversions would.
// RUN: %heddle -O2 -S %s -o - | FileCheck %s
// RUN: %heddle -O2 %s -o %t && %t

// CHECK-LABEL: whole_part:
// CHECK: cvttpd2dq
// CHECK: cvtdq2pd
__attribute__((noinline)) double whole_part(double x)
{
    return (int)x;
}

int main(void)
{
    return whole_part(2.75) != 2 || whole_part(-2147483648.5) != -2147483648.0 || 1 / whole_part(-0.5) < 0;
}
