// RUN: %same_as_gcc
#include "Inputs/show.h"

__asm__(".text\nfortytwo: movl $42, %eax\nret");
int fortytwo(void);

int main(void)
{
    unsigned long low, high, x = OPAQUE(-3L);
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(x), "rm"(x) : "cc");
    SHOW(low), SHOW(high), SHOW(fortytwo());
    int total = 5, cell = 7;
    __asm__("addl %[step], %[total]; incl %1" : [total] "+r"(total), "+m"(cell) : [step] "i"(3));
    SHOW(total), SHOW(cell);
    register long pinned __asm__("r10") = 11;
    __asm__("leaq 1(%%r10), %q0" : "=&r"(low) : "r"(pinned));
    __asm__ volatile("" ::: "memory");
    SHOW(low);
    for (int i = 0; i < 3; i++) {
        __asm__ goto("cmpl $1, %0; jl %l[below]; je %l2" : : "r"(i) : "cc" : below, equal);
        SHOW(i);
    below:
        SHOW(i);
    equal:
        SHOW(i);
    }
}
