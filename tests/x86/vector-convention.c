// Wide vectors are passed as gcc passes them under the same features, in both directions.
// REQUIRES: avx2
// DEFINE: %{features} =
// DEFINE: %{gcc} = %cc -O1 -Wno-psabi %{features} -c %s
// DEFINE: %{ours} = %heddle %{features} %s -o %t
// DEFINE: %{check} = %{gcc} -DCALLEE -o %t.callee.o && %{gcc} -o %t.caller.o && \
// DEFINE:   %{ours} -O0 %t.callee.o && %t && %{ours} -O2 %t.callee.o && %t && \
// DEFINE:   %{ours} -O0 -DCALLEE %t.caller.o && %t && %{ours} -O2 -DCALLEE %t.caller.o && %t
// RUN: %{check}
// REDEFINE: %{features} = -mavx
// RUN: %{check}
// REDEFINE: %{features} = -mavx2
// RUN: %{check}
// REDEFINE: %{features} = -DTARGET=avx
// RUN: %{check}
// REDEFINE: %{features} = -mavx512f
// RUN: %if avx512 %{ %{check} %}
// REDEFINE: %{features} = -march=x86-64-v4
// RUN: %if avx512 %{ %{check} %}
#include <assert.h>
#include <stdarg.h>
#include <string.h>

#define PRAGMA(text) _Pragma(#text)
#define USE(name) PRAGMA(GCC target(#name))
#define USE_EXPANDED(name) USE(name)
#ifdef TARGET
USE_EXPANDED(TARGET)
#endif

typedef double Four __attribute__((vector_size(32)));
typedef int Sixteen __attribute__((vector_size(64)));
typedef struct {
    Four only;
} Wrapped;

Four many(Four a, double b, Four c, Four d, Four e, Four f, Four g, Four h, Four on_stack);
Sixteen difference(Sixteen a, Four b, Sixteen c);
Wrapped swapped(Wrapped a, Wrapped b);
double variadic(Four named, ...);

#ifdef CALLEE
Four many(Four a, double b, Four c, Four d, Four e, Four f, Four g, Four h, Four on_stack)
{
    return a * b + c + d + e + f + g - h + 100 * on_stack;
}

Sixteen difference(Sixteen a, Four b, Sixteen c)
{
    return a - c + (int)b[3];
}

Wrapped swapped(Wrapped a, Wrapped b)
{
    return a.only[3] > 0 ? b : a;
}

double variadic(Four named, ...)
{
    va_list list;
    va_start(list, named);
    Four unnamed = va_arg(list, Four);
    double last = va_arg(list, double);
    va_end(list);
    return named[3] + 10 * unnamed[2] + last;
}
#else
#define SAME(x, y) assert(memcmp((__typeof__(x)[]){x}, (__typeof__(x)[]){y}, sizeof(x)) == 0)

int main(void)
{
    Four x = {1, 2, 3, 4}, y = {50, 60, 70, 80};
    Sixteen z = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    SAME(many(x, 2, y, x, y, x, y, x, y), 3 * x + 103 * y);
    SAME(difference(3 * z, x, z), 2 * z + 4);
    SAME(swapped((Wrapped){x}, (Wrapped){y}).only, y);
    assert(variadic(x, y, 0.5) == 704.5);
}
#endif
