// RUN: %diagnoses -Wall
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct Pair { int a, b, c; };
__attribute__((nonnull(2))) void second_needed(void *, void *);
__attribute__((deprecated)) void old(void);
[[deprecated("use another")]] extern int old_variable;
__attribute__((warn_unused_result)) int checked(void);
static int old_style(a) int a; { return a; }

int library(double real, long wide, short narrow, struct Pair *pair, char *text, char **list)
{
    char small[4];
    memcpy(small, text, 8); // -Wfortify-source
    memcpy(small, text, sizeof small);
    strcpy(small, "four"); // -Wfortify-source
    strcpy(small, "two");
    memset(pair, 0, sizeof pair); // -Wsizeof-pointer-memaccess
    memset(pair, 0, sizeof *pair);
    memcpy(&pair, list, sizeof pair);
    memset(text, 10, 0); // -Wmemset-transposed-args
    memset(text, 0, 0);
    free(small); // -Wfree-nonheap-object
    free(&pair->a);
    if (memcmp(text, small, 3 != wide)) // -Wmemsize-comparison
        return abs(real); // -Wabsolute-value
    if (memcmp(text, small, 3) != 0)
        return abs(wide); // -Wabsolute-value
    return abs(narrow) + abs((int)real) + labs(wide);
}

int attributes(void *p)
{
    second_needed(p, NULL); // -Wnonnull
    second_needed(NULL, p);
    old(); // -Wdeprecated-declarations
    checked(); // -Wunused-result
    (void)checked();
    old_style(1, 2); // -Wdeprecated-non-prototype
    return old_style(checked()) + old_variable; // -Wdeprecated-declarations
}

__attribute__((deprecated)) void also_old(void)
{
    old();
}

double variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = va_arg(list, float); // -Wvarargs
    sum += va_arg(list, char); // -Wvarargs
    sum += va_arg(list, double) + va_arg(list, unsigned);
    va_end(list);
    return sum;
}
