// A loop keeps what its pragma asks through inlining and rotation, and no other loop gets it.
// RUN: %heddle -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %heddle -O2 --target=nvptx64-nvidia-cuda -S %s -o - | FileCheck %s --check-prefix=PTX
// RUN: %heddle -O2 -fno-unroll-loops -S -emit-llvm %s -o - | FileCheck %s --check-prefix=NONE
#ifdef __NVPTX__
#define visit(i) (*(volatile int *)64 = (i))
#else
void visit(int);
#endif

static inline void rolled(void)
{
#pragma nounroll
    for (int i = 0; i < 2; i++)
        visit(i);
}

// CHECK-LABEL: @inlined(
// CHECK: call void @visit(i32 %
// CHECK-NOT: @visit
// PTX-LABEL: inlined(){{$}}
// PTX: {{^\$.*}}:
// PTX-NEXT: .pragma "nounroll";
void inlined(void) { rolled(); }

// CHECK-LABEL: @only_the_outer(
// CHECK: call void @visit(i32 0)
// CHECK-NEXT: call void @visit(i32 1)
// CHECK-NOT: @visit
// NONE-LABEL: @only_the_outer(
// NONE-NOT: call void @visit(i32 0)
// NONE-LABEL: @over_the_budget(
// NONE: call void @visit(i32 99)
void only_the_outer(void)
{
    int i = 0;
#pragma clang loop unroll(disable)
    for (;;) {
        for (int j = 0; j < 2; j++)
            visit(j);
        if (++i == 2)
            break;
    }
}

// CHECK-LABEL: @over_the_budget(
// CHECK-NOT: phi
// CHECK: call void @visit(i32 99)
void over_the_budget(void)
{
#pragma unroll
    for (int i = 0; i < 100; i++)
        visit(i);
}

// CHECK-LABEL: @exactly_enough(
// CHECK-NOT: phi
// CHECK: call void @visit(i32 99)
void exactly_enough(void)
{
#pragma GCC unroll 100
    for (int i = 0; i < 100; i++)
        visit(i);
}

// Two copies, and the loop that does the rest.
// CHECK-LABEL: @twice(
// CHECK-COUNT-3: call void @visit
// CHECK-NOT: call
// PTX-LABEL: twice({{.*\)$}}
// PTX-COUNT-2: .pragma "nounroll";
void twice(int n)
{
#pragma unroll 2
    for (int i = 0; i < n; i++)
        visit(i);
}
