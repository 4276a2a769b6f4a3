/* Prints a checksum for each operation that needs a support routine, over seeded operands. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 UInt128;

static uint64_t state = 1;

static uint64_t next(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

/* Long runs of ones and zeros reach the carries and ties that uniform bits miss. */
static UInt128 pattern(void)
{
    UInt128 bits = 0;
    for (uint64_t runs = next() % 8; runs > 0; runs--)
        bits ^= ~(UInt128)0 >> next() % 128;
    if (next() % 2) {
        UInt128 noise = (UInt128)next() << 64;
        noise |= next();
        bits ^= noise >> next() % 128;
    }
    return bits;
}

static __float128 quad(void)
{
    UInt128 bits = pattern();
    if (next() % 4)
        bits = (bits & ~((UInt128)0x7fff << 112)) | (UInt128)(0x3fff - 40 + next() % 100) << 112;
    __float128 x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static uint64_t mix(uint64_t sum, const void *value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = sum * 1099511628211U ^ ((const unsigned char *)value)[i];
    return sum;
}

#define CHECK(condition, expression)                                                                  \
    do {                                                                                              \
        uint64_t sum = 0;                                                                             \
        for (int i = 0; i < 20000; i++) {                                                             \
            UInt128 a = pattern(), b = pattern();                                                     \
            __float128 x = quad(), y = quad();                                                        \
            if (!(condition))                                                                         \
                continue;                                                                             \
            __typeof__(expression) result = expression;                                               \
            if (result == result)                                                                     \
                sum = mix(sum, &result, _Generic(result, long double : 10, default : sizeof result)); \
        }                                                                                             \
        printf("%s %lx\n", #expression, sum);                                                         \
    } while (0)

int main(void)
{
    CHECK(b, a / b);
    CHECK(b, a % b);
    CHECK(b && ~b, (__int128)a / (__int128)b);
    CHECK(b && ~b, (__int128)a % (__int128)b);
    CHECK(1, (float)a);
    CHECK(1, (double)(__int128)a);
    CHECK(1, (long double)a);
    CHECK(1, (__float128)(__int128)a);
    CHECK(1, (__float128)(long)a);
    CHECK(x > -1e38 && x < 1e38, (__int128)(double)x);
    CHECK(x >= 0 && x < 1e38, (UInt128)(long double)x);
    CHECK(x > -1e18 && x < 1e18, (long)x);
    CHECK(1, x + y);
    CHECK(1, x - y);
    CHECK(1, x * y);
    CHECK(1, x / y);
    CHECK(1, (x < y) + 2 * (x >= y) + 4 * (x == y));
    CHECK(1, (float)x);
    CHECK(1, (double)x);
    CHECK(1, (__float128)(long double)x);
    CHECK(1, (_Float16)(double)x);
    CHECK(1, (float)(_Float16)(float)x);
    return 0;
}
