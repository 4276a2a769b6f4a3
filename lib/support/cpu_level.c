/* Chooses, once, which version of each widened loop a program runs. */
#include <cpuid.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Compiled code holds these numbers. */
enum { LEVEL_SCALAR, LEVEL_AVX2, LEVEL_AVX512, LEVEL_COUNT };

static const char *const level_names[LEVEL_COUNT] = {"scalar", "avx2", "avx512"};

/* The registers that the operating system saves, as bits of XCR0. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

int __heddle_cpu_level;

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

static int best_level(void)
{
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) ||
        !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT | bit_MOVBE))
        return LEVEL_SCALAR;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !__get_cpuid(0x80000001, &a, &b, &c, &d) || !has_all(c, bit_LZCNT))
        return LEVEL_SCALAR;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2))
        return LEVEL_SCALAR;
    bool has_avx512 = has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);
    return has_avx512 && has_all(saved, SAVES_ZMM) ? LEVEL_AVX512 : LEVEL_AVX2;
}

/* Runs before the program's own constructors. */
__attribute__((constructor(101))) static void choose_cpu_level(void)
{
    int best = best_level(), level = 0;
    const char *wanted = getenv("HEDDLE_CPU");
    if (!wanted || !*wanted)
        wanted = level_names[best];
    while (level < LEVEL_COUNT && strcmp(wanted, level_names[level]) != 0)
        level++;
    if (level > best) {
        fprintf(stderr, "heddle: error: HEDDLE_CPU=%s: %s\n", wanted,
                level == LEVEL_COUNT ? "expected scalar, avx2 or avx512" : "this processor lacks those instructions");
        exit(1);
    }
    __heddle_cpu_level = level;
}
