// In a shared library, a thread-local variable is reached as its attribute, or else the option, says.
// RUN: %heddle -O2 -fPIC -S %s -o - | FileCheck %s --check-prefixes=CHECK,DYNAMIC
// RUN: %heddle -O2 -fPIC -ftls-model=initial-exec -S %s -o - | FileCheck %s --check-prefixes=CHECK,INITIAL
// RUN: %heddle -O2 -fPIC -S -emit-llvm %s -o %t.ll && %heddle -O2 -fPIC -S %t.ll -o - | FileCheck %s
//
// Code of the other dialect sees the same variables.
// RUN: %heddle -O2 -fPIC -mtls-dialect=gnu2 -shared %s -o %t.so
// RUN: %cc -O2 -fPIC -mtls-dialect=gnu2 -DMAIN %s %t.so -o %t && %t
#ifdef MAIN
extern __thread int plain, fast, slow;
int sum(void);

int main(void)
{
    plain = 1, fast = 2, slow = 4;
    return sum() != 7;
}
#else
__thread int plain;
__thread int fast __attribute__((tls_model("initial-exec")));
__thread int slow __attribute__((tls_model("global-dynamic")));

// DYNAMIC-DAG: plain@TLSGD
// INITIAL-DAG: plain@GOTTPOFF
// CHECK-DAG: fast@GOTTPOFF
// CHECK-DAG: slow@TLSGD
int sum(void)
{
    return plain + fast + slow;
}
#endif
