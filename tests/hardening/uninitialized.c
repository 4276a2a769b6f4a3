// -ftrivial-auto-var-init fills each variable without an initializer, whenever its declaration is reached.
// RUN: %heddle -w -ftrivial-auto-var-init=zero -DBYTE=0 %s -o %t && %t
// RUN: %heddle -w -O2 -ftrivial-auto-var-init=zero -DBYTE=0 %s -o %t && %t
// RUN: %heddle -w -O2 -ftrivial-auto-var-init=pattern -DBYTE=0xaa %s -o %t && %t
// RUN: %heddle -w -O2 -ftrivial-auto-var-init=zero -DBYTE=0 -S %s -o - | FileCheck %s
#include <assert.h>

volatile int size = 40;

__attribute__((noinline)) void check_and_spoil(void *memory, int count)
{
    for (unsigned char *byte = memory; count--; *byte++ = 7)
        assert(*byte == BYTE);
}

// CHECK-LABEL: exempt:
// CHECK-NOT: memset
// CHECK: .size exempt
void exempt(void)
{
    __attribute__((uninitialized)) char buffer[4096];
    check_and_spoil(buffer, sizeof buffer);
}

int main(void)
{
    for (int round = 0; round < 2; round++) {
        struct {
            char tag;
            long number;
        } padded;
        char fixed[300], varying[size];
        unsigned scalar;
        double real;
        _Bool truth;
        check_and_spoil(&padded, sizeof padded);
        check_and_spoil(fixed, sizeof fixed);
        check_and_spoil(varying, sizeof varying);
        check_and_spoil(__builtin_alloca(size), size);
        assert(scalar == BYTE * 0x01010101u && !truth && (BYTE ? real != real : real == 0));
        scalar = real = truth = 1;
    }
}
