// RUN: not %heddle -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
void f(void)
{
    __asm__("" ::: "memory", "cc", "%rax", "r8d", "xmm15", "st(7)", "mm0");
    // CHECK: [[#@LINE+1]]:5: error: unknown register name 'rxa'
    __asm__("" ::: "rxa");
}
