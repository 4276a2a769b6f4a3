/* Runs each of a program's cases on the host and in a kernel, and checks that the two note the same. */
#include "../Inputs/check.h"

#include <string.h>

enum { MOST_NUMBERS = 48, TEXT_SIZE = 1200 };

typedef struct Notes {
    int count;
    long numbers[MOST_NUMBERS];
    char text[TEXT_SIZE];
} Notes;

static void run_case(int number, Notes *notes);

static void note(Notes *notes, long number)
{
    notes->numbers[notes->count++] = number;
}

/* Each case has a seed of its own. */
static inline unsigned long draw(unsigned long *state)
{
    unsigned long x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

#define PICK(state, table) (table)[draw(state) % (sizeof(table) / sizeof *(table))]

/* The variable CASES asks for a longer run. */
static int compare_cases(int count)
{
    count = getenv("CASES") ? atoi(getenv("CASES")) : count;
    Notes *found = calloc(count, sizeof *found);
    int failures = 0;
#pragma omp target teams distribute parallel for map(found[:count])
    for (int i = 0; i < count; i++)
        run_case(i, &found[i]);
    for (int i = 0; i < count && failures < 10; i++) {
        Notes expected = {0};
        run_case(i, &expected);
        CHECK(expected.count > 0 && expected.count <= MOST_NUMBERS);
        if (memcmp(&expected, &found[i], sizeof expected) == 0)
            continue;
        failures++;
        fprintf(stderr, "case %d: '%s', where the host has '%s'\n", i, found[i].text, expected.text);
        for (int k = 0; k < expected.count; k++) {
            if (found[i].numbers[k] != expected.numbers[k])
                fprintf(stderr, "  number %d is %#lx, not %#lx\n", k, found[i].numbers[k], expected.numbers[k]);
        }
    }
    free(found);
    return failures != 0;
}
