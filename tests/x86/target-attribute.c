// `target` gives one function other features: for its code, its calls, its inline assembly and its regions.
// RUN: %heddle -O2 -fopenmp -S %s -o - | FileCheck %s
// RUN: %if avx2 %{ %heddle -O0 -fopenmp %s -o %t && %t && %heddle -O2 -fopenmp %s -o %t && %t %}
// RUN: not %heddle -DERRORS -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: not %heddle -DWRONG_CALL -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=CALL
#include <assert.h>

typedef int Eight __attribute__((vector_size(32)));

__attribute__((target("popcnt"))) static int ones(unsigned x)
{
    return __builtin_popcount(x);
}

// CHECK-LABEL: with_less:
// CHECK-NOT: popcnt
// CHECK: {{call|jmp}} ones
int with_less(unsigned x)
{
    return ones(x);
}

// CHECK-LABEL: with_more:
// CHECK: popcnt
__attribute__((target("arch=haswell", "tune=generic"))) int with_more(unsigned x);
int with_more(unsigned x)
{
    return ones(x);
}

#pragma GCC push_options
#pragma GCC target("avx,bmi2")
// CHECK-LABEL: shifted:
// CHECK: shlx
int shifted(int x, int count)
{
    return x << count;
}

// CHECK-LABEL: not_shifted:
// CHECK-NOT: shlx
// CHECK: ret
__attribute__((target("no-bmi2"))) int not_shifted(int x, int count)
{
    return x << count;
}

// CHECK-LABEL: mirrored:
// CHECK: vperm2f128 $1, %ymm
__attribute__((noinline)) Eight mirrored(Eight x)
{
    __asm__("vperm2f128 $1, %0, %0, %0" : "+x"(x));
    return x;
}
#pragma GCC pop_options

// CHECK-LABEL: after_pop:
// CHECK-NOT: shlx
// CHECK: ret
int after_pop(int x, int count)
{
    return x << count;
}

#define BMI "bmi"
#pragma clang attribute push(__attribute__((target(BMI))), apply_to = function)
// CHECK-LABEL: as_for_clang:
// CHECK: andn
int as_for_clang(int x, int y)
{
    return x & ~y;
}
#pragma clang attribute pop

// CHECK-LABEL: masked:
// CHECK: kmovq {{.*}}, %k[[MASK:[1-7]]]
// CHECK: vmovdqa32 %ymm{{[0-9]+}}, %ymm{{[0-9]+}}{%k[[MASK]]}{z}
__attribute__((target("avx512vl,avx512bw"))) Eight masked(Eight x, unsigned char mask)
{
    __asm__("vmovdqa32 %0, %0%{%1%}%{z%}" : "+v"(x) : "Yk"(mask));
    return x;
}

__attribute__((noinline)) Eight in_memory(Eight x)
{
    return x + 1;
}

/* Its call passes the vector in memory, also when a caller with AVX would like to inline it. */
Eight (*volatile pointer)(Eight) = in_memory;
static int through_pointer(void)
{
    return pointer((Eight){0, 0, 0, 0, 0, 0, 0, 4})[7];
}

__attribute__((target("avx2"))) static void check(void)
{
    Eight x = {1, 2, 3, 4, 5, 6, 7, 8};
    assert(mirrored(x)[0] == 5 && mirrored(x)[7] == 4);
    assert(in_memory(x)[7] == 9 && through_pointer() == 5);
#pragma omp parallel num_threads(2) firstprivate(x)
    {
        __asm__("vpaddd %0, %0, %0" : "+x"(x));
        assert(x[7] == 16);
    }
}

int main(void)
{
    check();
}

#ifdef ERRORS
// ERROR: [[@LINE+1]]:23: error: unknown target feature 'avx3'
__attribute__((target("avx2,avx3"))) void unknown(void);
// ERROR: [[@LINE+1]]:13: error: unknown target CPU 'z80'
#pragma GCC target "arch=z80"
// ERROR: [[@LINE+1]]:23: error: the target option 'no-sse' is not supported
__attribute__((target("no-sse"))) void integers(void);
void inside(void)
{
// ERROR: [[@LINE+1]]:13: error: '#pragma GCC target' is not allowed inside a function
#pragma GCC target("avx")
}
#endif

#ifdef WRONG_CALL
void wrong(Eight *x)
{
    // CALL: [[@LINE+1]]:{{.*}} error: calling 'mirrored' needs the target feature 'avx'
    *x = mirrored(*x);
}
#endif
