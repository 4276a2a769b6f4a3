// -fcf-protection marks every target of an indirect branch, and says so in the object.
// RUN: %heddle -O2 -fcf-protection -c %s -o %t.o && objdump -d --no-show-raw-insn %t.o | FileCheck %s
// RUN: readelf -n %t.o | grep 'x86 feature: IBT, SHSTK$'
// RUN: %heddle -O2 -fcf-protection=branch -S %s -o %t.s && %cc -c %t.s -o %t.o
// RUN: objdump -d --no-show-raw-insn %t.o | FileCheck %s && readelf -n %t.o | grep 'x86 feature: IBT$'
// RUN: %heddle -O2 -fcf-protection=return -c %s -o %t.o && readelf -n %t.o | grep 'x86 feature: SHSTK$'
// RUN: objdump -d %t.o | not grep endbr64
//
// Heddle's own libraries do not take the note from what links them.
// RUN: ld -r --whole-archive %build/lib/libheddle-support.a %build/lib/libheddle-offload.a %build/lib/libheddle.a -o %t.o
// RUN: readelf -n %t.o | grep 'IBT, SHSTK'
#include <setjmp.h>

_Static_assert(__CET__, "defined");
int other(int);

// CHECK-LABEL: <table>:
// CHECK-NEXT: endbr64
// CHECK: notrack jmp
int table(int x)
{
    switch (x) {
    case 0: return other(3) + 1;
    case 1: return other(5) * 3;
    case 2: return other(7) - 9;
    case 3: return other(1) ^ 5;
    case 4: return other(2) | 8;
    case 5: return other(9) & 6;
    }
    return 0;
}

// CHECK-LABEL: <labels>:
// CHECK-COUNT-3: endbr64
int labels(int x)
{
    static void *const targets[] = {&&one, &&two};
    goto *targets[x];
one:
    return other(1);
two:
    return other(2) + 1;
}

// CHECK-LABEL: <twice>:
// CHECK: call
// CHECK-NEXT: endbr64
int twice(jmp_buf state)
{
    return setjmp(state) ? 3 : other(0);
}
