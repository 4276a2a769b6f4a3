// RUN: %heddle -O2 -ftrapv -fstack-protector-strong %s -o %t
// RUN: %t fits
// RUN: not --crash %t overflow
// RUN: not --crash %t "smash the stack with a text that is longer than the array" 2>&1 | grep 'stack smashing'
// RUN: %heddle -fstack-protector -S -emit-llvm %s -o - | FileCheck %s
#include <limits.h>
#include <string.h>

// CHECK: define {{.*}} @plain(
// CHECK-NOT: ssp
int plain(int x)
{
    return -x * 2;
}

// CHECK: define {{.*}} @allocates({{.*}} ssp
int allocates(const char *text)
{
    return *strcpy(__builtin_alloca(strlen(text) + 1), text);
}

__attribute__((noinline)) static int first_letter(const char *text)
{
    char copy[12];
    for (int i = 0; text[i]; i++)
        ((volatile char *)copy)[i] = text[i];
    return *(volatile char *)copy;
}

int main(int count, char **arguments)
{
    return plain(first_letter(arguments[1]) == 'o' ? INT_MAX : count) != -4;
}
