/* Calls the functions of random_operations.py on several inputs, and prints a hash of what each stores. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { REGION_SIZE = 4096, ROUNDS = 12 };

#define REGION(T, name) T name[REGION_SIZE / sizeof(T)]

static struct {
    _Alignas(64) REGION(uint8_t, bytes);
    REGION(_Float16, halves);
    REGION(float, floats);
    REGION(double, doubles);
    REGION(long double, extended);
    REGION(__float128, quads);
} inputs[ROUNDS];

extern void (*const functions[])(const void *in, void *out);

static uint32_t next(void)
{
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static long double next_real(void)
{
    static const long double special[] = {0, -0.0, 1, -1, 0.5, -0.5, 2.5, 100, 0x1p31, 0x1p63, INFINITY, NAN};
    if (next() % 3 == 0)
        return special[next() % (sizeof special / sizeof *special)];
    return ldexpl((int32_t)next() / 3.0L, (int)(next() % 2 ? next() % 12 : next() % 70) - 32);
}

#define FILL(array, expression)                                 \
    for (size_t i = 0; i < sizeof(array) / sizeof *(array); i++) \
    (array)[i] = (expression)

int main(void)
{
    static const uint8_t common[] = {0, 0, 0, 0xff, 0xff, 0x80, 1, 3};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        FILL(inputs[round].bytes, round == 0 ? (i % 16 ? 0 : next() % 12) : next() % 4 < round % 5 ? common[next() % 8] : next());
        FILL(inputs[round].halves, (float)next_real());
        FILL(inputs[round].floats, next_real());
        FILL(inputs[round].doubles, next_real());
        FILL(inputs[round].extended, next_real());
        FILL(inputs[round].quads, next_real());
    }
    for (uint32_t i = 0; functions[i]; i++) {
        uint64_t hash = 0;
        for (uint32_t round = 0; round < ROUNDS; round++) {
            static _Alignas(64) uint64_t out[1024];
            memset(out, 0x35, sizeof out);
            functions[i](&inputs[round], out);
            for (size_t word = 0; word < sizeof out / sizeof *out; word++)
                hash = (hash ^ hash >> 29 ^ out[word]) * 0x9e3779b97f4a7c15U;
        }
        printf("f%u %016llx\n", i, (unsigned long long)hash);
        fflush(stdout);
    }
    return 0;
}
