// An inlined call has a frame of its own, also where inline assembly sends the file through the assembler.
// REQUIRES: gdb
// DEFINE: %{backtrace} = gdb -batch -nx -ex 'break stop' -ex run -ex backtrace
// RUN: %heddle -g -O2 %s -o %t && %{backtrace} %t | FileCheck %s
// RUN: %heddle -g -O2 -DASSEMBLY %s -o %t && %{backtrace} %t | FileCheck %s
// RUN: %heddle -g -DASSEMBLY %s -o %t && %{backtrace} -ex 'up 3' -ex 'info locals' -ex 'print per_thread' %t \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LOCALS

#define INLINED __attribute__((always_inline)) static inline

_Thread_local volatile struct {
    int count;
} per_thread = {4};

__attribute__((noinline)) void stop(void)
{
    per_thread.count++;
#ifdef ASSEMBLY
    __asm__("nop");
#endif
}

INLINED int inner(int x)
{
    stop(); // CHECK: #1 {{.*}} inner ({{.*}}) at {{.*}}inlined.c:[[#@LINE]]
    return x + per_thread.count;
}

INLINED int outer(int x)
{
    return inner(x) * 2; // CHECK: #2 {{.*}}outer ({{.*}}) at {{.*}}inlined.c:[[#@LINE]]
}

int main(void)
{
    int sum = 0;
    for (int i = 3; i < per_thread.count; i += 5)
        sum += outer(i); // CHECK: #3 {{.*}}main () at {{.*}}inlined.c:[[#@LINE]]
    return sum != 16;
}
// LOCALS: i = 3
// LOCALS: sum = 0
// LOCALS: = {count = 4}
