// Structs keep their layouts on the way through `...` in clang's IR. The kernel traps at a wrong value.
// REQUIRES: llvm22
// RUN: for level in -O0 -O2; do \
// RUN:   clang --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -nostdlibinc $level -S -emit-llvm %s -o %t.ll && \
// RUN:   %command launch %t.ll check --device sim:gfx942 $level -fverify || exit 1; done
#include <gpuintrin.h>
#include <stdarg.h>

#define EXPECT(condition) ((condition) ? (void)0 : __builtin_trap())

struct narrow { char a, b; short c; int d; };
struct odd { char bytes[3]; };
struct padded { char tag; double weight; };
struct large { long words[20]; char last; };

__attribute__((noinline)) void take(int first, ...)
{
    va_list list;
    va_start(list, first);
    struct narrow narrow = va_arg(list, struct narrow);
    EXPECT(narrow.a * 1000 + narrow.b * 100 + narrow.c * 10 + narrow.d == 1234);
    EXPECT(va_arg(list, struct odd).bytes[2] == 7);
    struct padded padded = va_arg(list, struct padded);
    EXPECT(padded.tag == 8 && padded.weight == 9.5);
    struct large large = va_arg(list, struct large);
    EXPECT(large.words[19] == 10 && large.last == 11);
    EXPECT(__imag__ va_arg(list, _Complex float) == 13);
    EXPECT(va_arg(list, int) == 14);
    va_end(list);
}

__gpu_kernel void check(void)
{
    take(0, (struct narrow){1, 2, 3, 4}, (struct odd){{5, 6, 7}}, (struct padded){8, 9.5},
         (struct large){.words[19] = 10, 11}, __builtin_complex(12.0F, 13.0F), 14);
}
