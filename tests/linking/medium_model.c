// Under -mcmodel=medium, static data may exceed 2 GiB.
// RUN: %heddle -O2 -mcmodel=medium %s -o %t && %t
// RUN: %heddle -g -mcmodel=medium -fcommon -no-pie %s -o %t && %t
// RUN: %heddle -O2 -mcmodel=medium -fcommon -fdata-sections -S %s -o %t.s && %cc %t.s -o %t && %t
// RUN: %heddle -O2 -mcmodel=medium -S %s -o - | not grep GOTPCREL
// RUN: %heddle -O2 -mcmodel=medium -fPIC -fvisibility=hidden -shared %s -o %t.so
// RUN: %heddle -O2 -mcmodel=medium -c %s -o %t.o && readelf -SW %t.o | FileCheck %s
// RUN: not %heddle -mcmodel=large -c %s -o %t.o 2>&1 | grep "unsupported argument 'large' to option '-mcmodel='"

// CHECK-DAG: .lbss NOBITS {{.*}} WAl
// CHECK-DAG: .ldata PROGBITS {{.*}} WAl
// CHECK-DAG: .lrodata PROGBITS {{.*}} Al
enum { GIB = 1 << 30 };

char first[GIB], second[GIB];
static volatile char third[GIB];
int filled[20000] = {1, 2}, small;
const int constant[20000] = {3, 4};
char *end_of_second = &second[GIB - 1];
volatile int one = 1;

int main(void)
{
    static volatile char last[100000];
    first[one] = 1;
    second[GIB - 1] = 2;
    third[GIB - one] = 3;
    last[99999] = 4;
    small = filled[one] + constant[one];
    return first[1] + *end_of_second + third[GIB - 1] + last[99999] + small != 16 || !__code_model_medium__;
}
