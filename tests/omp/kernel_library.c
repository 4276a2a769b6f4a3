// The C that kernels may use.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

typedef struct Node {
    struct Node *next;
    int value;
} Node;

static int sum_and_free(Node *node)
{
    if (!node)
        return 0;
    int sum = sum_and_free(node->next) + node->value;
    free(node);
    return sum;
}

static void heap_and_recursion(void)
{
    int sums[40];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 40; i++) {
        Node *list = NULL;
        for (int k = 0; k < i % 6; k++) {
            Node *node = k % 2 ? malloc(sizeof *node) : realloc(calloc(1, 4), sizeof *node);
            assert(node);
            *node = (Node){list, k};
            list = node;
        }
        sums[i] = sum_and_free(list);
    }
    for (int i = 0; i < 40; i++)
        CHECK_EQUAL(sums[i], sum_below(i % 6));
}

static void strings(int length)
{
    char text[16] = "abcdef";
    int facts[3];
#pragma omp target
    {
        memmove(text + 1, text, length);
        memset(text, 'x', length / 3);
        strcat(text, "!");
        facts[0] = strlen(text);
        facts[1] = memcmp(text, "xxc", length / 2) < 0;
        facts[2] = strchr(text, 'e') - text;
    }
    CHECK(strcmp(text, "xxbcdef!") == 0 && facts[0] == 8 && facts[1] && facts[2] == 5);
}

static double mixture(double x)
{
    int exponent;
    double complex z = cexp(I * x) / (x + 2 * I);
    return exp(x) + log1p(x) + sinf(x) + atan2(x, 2) + pow(x, 1.5) + erf(x) + tgamma(x) + fmod(7, x) + cbrtf(x) +
           frexp(x, &exponent) + exponent + lround(x) + hypot(x, 1) + cabs(z) + cimag(z * z);
}

static void mathematics(void)
{
    double found[8];
#pragma omp target teams loop
    for (int i = 0; i < 8; i++)
        found[i] = mixture(0.3 + 0.6 * i);
    for (int i = 0; i < 8; i++)
        CHECK(fabs(found[i] / mixture(0.3 + 0.6 * i) - 1) < 1e-6);
}

typedef struct Pair {
    char tag;
    double value;
} Pair;

static Pair doubled(Pair pair)
{
    pair.value *= 2;
    return pair;
}

static Pair negated(Pair pair)
{
    return (Pair){pair.tag, -pair.value};
}

static double add_up(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count--)
        sum += va_arg(arguments, Pair).value;
    va_end(arguments);
    return sum;
}

static void pointers_to_functions(void)
{
    double found[6];
#pragma omp target parallel for
    for (int i = 0; i < 6; i++) {
        Pair (*const table[])(Pair) = {doubled, negated};
        Pair pair = {'p', i};
        found[i] = add_up(2, table[i % 2](pair), pair);
    }
    for (int i = 0; i < 6; i++)
        CHECK_EQUAL(found[i], i % 2 ? 0 : 3 * i);
}

#pragma omp declare target
static double (*const curves[])(double) = {cbrt, exp2};
#pragma omp end declare target

static void pointers_to_the_library(void)
{
    double found[2];
#pragma omp target parallel for
    for (int i = 0; i < 2; i++)
        found[i] = curves[i](8);
    CHECK_EQUAL(found[0], 2);
    CHECK_EQUAL(found[1], 256);
}

int main(void)
{
    heap_and_recursion();
    strings(6);
    mathematics();
    pointers_to_functions();
    pointers_to_the_library();
}
