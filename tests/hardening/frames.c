// Options that change how a function is entered and left.
// RUN: %heddle -O2 -S %s -o - | FileCheck %s --check-prefix=PLAIN
// RUN: %heddle -O2 -S -mno-red-zone %s -o - | not grep -- '-[0-9]*(%rsp)'
// RUN: %heddle -O2 -S -fno-omit-frame-pointer %s -o - | FileCheck %s --check-prefix=POINTER
// RUN: %heddle -O2 -S -fzero-call-used-regs=used-gpr %s -o - | FileCheck %s --check-prefix=USED
// RUN: %heddle -O2 -S -fzero-call-used-regs=all %s -o - | FileCheck %s --check-prefix=ALL

// PLAIN: -{{[0-9]+}}(%rsp)
// POINTER: pushq %rbp
// POINTER: movq %rsp, %rbp
// USED-LABEL: leaf:
// USED-NOT: xorl %eax, %eax
// USED: xorl %edi, %edi
// USED-NEXT: ret
// ALL-LABEL: leaf:
// ALL: xorl %r11d, %r11d
// ALL-NEXT: xorps %xmm0, %xmm0
// ALL: xorps %xmm15, %xmm15
// ALL-NEXT: ret
int leaf(int x)
{
    volatile int copy = x;
    return copy;
}

// ALL-LABEL: half:
// ALL: xorl %eax, %eax
// ALL-NOT: xorps %xmm0
// ALL: ret
double half(double x)
{
    return x / 2;
}
