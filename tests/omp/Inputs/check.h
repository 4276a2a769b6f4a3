/* For programs that check themselves. A failed check names its line, and ends the program. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK_EQUAL(found, expected) check_equal((double)(found), (double)(expected), #found, __FILE__, __LINE__)
#define CHECK(condition) CHECK_EQUAL(!!(condition), 1)

static void check_equal(double found, double expected, const char *text, const char *file, int line)
{
    if (found == expected)
        return;
    fprintf(stderr, "%s:%d: %s is %.17g, not %.17g\n", file, line, text, found, expected);
    exit(1);
}

/* Whether target regions get copies of their data. */
static inline int has_own_memory(void)
{
    return omp_get_num_devices() > 0;
}

static inline long sum_below(long n)
{
    return n * (n - 1) / 2;
}
