// RUN: %same_as_gcc
#include "Inputs/show.h"

#include <float.h>
#include <stdarg.h>

typedef unsigned long Unsigned;
typedef unsigned __int128 Wide;

#define CHECK_OVERFLOW(A, B, Result) \
    for (int i = 0; i < 81; i++) { \
        A a = (A)edges[i / 9]; \
        B b = (B)edges[i % 9]; \
        Result sum, difference, product; \
        int flags = __builtin_add_overflow(a, b, &sum) + 2 * __builtin_sub_overflow(a, b, &difference) + \
                    4 * __builtin_mul_overflow(a, b, &product); \
        SHOW(flags), SHOW(sum ^ difference ^ product); \
    }

#define CLASSIFY(T, smallest) \
    for (int i = 0; i < 6; i++) { \
        T x = OPAQUE(((T[]){-0.0, smallest, smallest / 2, -__builtin_inf(), __builtin_nan(""), 3})[i]); \
        SHOW(__builtin_fpclassify(1, 2, 3, 4, 5, x)), SHOW(__builtin_isinf_sign(x)), SHOW(!__builtin_signbit(x)); \
        SHOW(__builtin_isfinite(x)), SHOW(__builtin_islessgreater(x, (T)3)), SHOW(__builtin_isunordered(x, x)); \
    }

struct Pair {
    double d;
    int i;
};

static double total(int count, ...)
{
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    double sum = va_arg(copy, int);
    while (count--) {
        sum += va_arg(list, int);
        sum += va_arg(list, struct Pair).d;
        sum += va_arg(list, long double);
    }
    va_end(copy), va_end(list);
    return sum;
}

int main(void)
{
    static const __int128 edges[] = {0, 1, -1, 127, -128, 1L << 31, -1UL >> 1, (Wide)1 << 63, (Wide)1 << 127};
    CHECK_OVERFLOW(int, int, int)
    CHECK_OVERFLOW(Unsigned, Unsigned, Unsigned)
    CHECK_OVERFLOW(long, Unsigned, long)
    CHECK_OVERFLOW(int, long, Unsigned)
    CHECK_OVERFLOW(unsigned, int, signed char)
    CHECK_OVERFLOW(Wide, long, __int128)
    CLASSIFY(float, FLT_MIN)
    CLASSIFY(double, DBL_MIN)
    CLASSIFY(long double, LDBL_MIN)
    for (int i = 0; i < 8; i++) {
        long x = (long)edges[i];
        SHOW(__builtin_clrsbl(x)), SHOW(__builtin_ffsl(x)), SHOW(__builtin_parityl(x)), SHOW(__builtin_bswap64(x));
        SHOW(x ? __builtin_clzl(x) * 100 + __builtin_ctzl(x) : -1), SHOW(__builtin_popcount(x));
    }
    SHOW_REAL(total(2, 1, (struct Pair){2.5}, 4.0L, 8, (struct Pair){16}, 32.0L));
}
