// Division by constants uses no divide instruction, and agrees with one.
// RUN: %passes=divide,dead-code -DONLY_CONSTANTS | FileCheck %s
// RUN: %heddle -O2 %s -o %t && %t
// CHECK-NOT: {{ [su](div|rem) }}
// CHECK:     mul
// CHECK-NOT: {{ [su](div|rem) }}
#include <assert.h>
#include <stdint.h>

#define DIVISORS(X, T) \
    X(T, 2) X(T, 3) X(T, 7) X(T, 10) X(T, 14) X(T, 64) X(T, 127) X(T, -2) X(T, -7) X(T, -128) X(T, 641) X(T, 0x7fffffff) \
    X(T, 0x80000001) X(T, 1000000000039) X(T, INT64_MAX - 2) X(T, INT64_MIN + 9)
#define TYPES(X) X(int8_t) X(uint8_t) X(int16_t) X(uint16_t) X(int32_t) X(uint32_t) X(int64_t) X(uint64_t)

#define USABLE(T, d) ((T)(d) != 0 && (T)(d) != (T)-1)
#define BY_CONSTANT(T, d) if (USABLE(T, d)) *out++ = x / (T)(d), *out++ = x % (T)(d);
#define DEFINE(T) __attribute__((noinline)) void divide_##T(T x, T *out) { DIVISORS(BY_CONSTANT, T) }
TYPES(DEFINE)

#ifndef ONLY_CONSTANTS
#define BY_VARIABLE(T, d) \
    if (USABLE(T, d)) { volatile T divisor = (T)(d); assert(at[0] == (T)((T)x / divisor) && at[1] == (T)((T)x % divisor)); at += 2; }
#define COMPARE(T) { T results[32], *at = results; divide_##T((T)x, results); DIVISORS(BY_VARIABLE, T) }

static void compare(uint64_t x) { TYPES(COMPARE) }

int main(void)
{
    uint64_t state = 1;
    for (int bit = 0; bit < 64; bit++) {
        for (int near = -300; near <= 300; near++) {
            state = state * 6364136223846793005 + 1;
            compare((UINT64_C(1) << bit) + near);
            compare(state >> bit);
            compare(-(state >> bit));
        }
    }
}
#endif
