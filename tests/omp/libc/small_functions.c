// <ctype.h>, <string.h>, sorting, random numbers and integer division give the host's results.
// RUN: %check_on_every_device -D_GNU_SOURCE
// RUN: %openmp -O0 -D_GNU_SOURCE %s -lm -o %t && env HEDDLE_DEVICE=sim:gfx942 %t
#include "same.h"

#include <ctype.h>
#include <math.h>

#define CLASSES(X) \
    (X(isalnum) + X(isalpha) + X(isblank) + X(iscntrl) + X(isdigit) + X(isgraph) + X(islower) + X(isprint) + \
     X(ispunct) + X(isspace) + X(isupper) + X(isxdigit))
#define BY_MACRO(name) name(letter)
#define BY_CALL(name) (name)(letter)

static void characters(int letter, Notes *notes)
{
    note(notes, CLASSES(BY_MACRO));
    note(notes, CLASSES(BY_CALL));
    note(notes, tolower(letter) * 1000 + toupper(letter));
    note(notes, (tolower)(letter) * 1000 + (toupper)(letter));
}

static long place(const void *found, const char *text)
{
    return found ? (const char *)found - text : -1;
}

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

static void strings(unsigned long *state, Notes *notes)
{
    char text[16] = "", part[4] = "", *out = notes->text, *rest;
    for (int i = draw(state) % 16; i--;)
        text[i] = "abA,\xe9"[draw(state) % 5];
    for (int i = draw(state) % 4; i--;)
        part[i] = "abA,\xe9"[draw(state) % 5];
    size_t most = draw(state) % 6;
    note(notes, place(strstr(text, part), text));
    note(notes, place(strpbrk(text, part), text));
    note(notes, place(strrchr(text, *part), text));
    note(notes, place(memmem(text, 12, part, most % 4), text));
    note(notes, strspn(text, part) * 100 + strcspn(text, part));
    note(notes, sign(strcasecmp(text, part)) * 100 + sign(strncasecmp(text, part, most)) * 10 + sign(strcoll(text, part)));
    note(notes, place(stpncpy(out, text, most), out));
    note(notes, place(memccpy(out + 20, text, ',', most), out));
    char *copy = strndup(text, 2 * most);
    for (char *token = strtok_r(copy, part, &rest); token; token = strtok_r(NULL, part, &rest))
        strcat(strcat(out + 40, token), "|");
    free(copy);
    for (rest = text; rest;)
        strcat(strcat(out + 80, strsep(&rest, part)), "|");
}

typedef struct Item {
    char key, order, unused;
} Item;

static int by_key(const void *left, const void *right)
{
    return ((const Item *)left)->key - ((const Item *)right)->key;
}

/* Equal items keep their order. */
static void sorting(unsigned long *state, Notes *notes)
{
    Item *items = (Item *)(notes->text + 200);
    int count = draw(state) % 24;
    for (int i = 0; i < count; i++)
        items[i] = (Item){draw(state) % 9, i};
    qsort(items, count, sizeof *items, by_key);
    note(notes, place(bsearch(&(Item){4}, items, count, sizeof *items, by_key), notes->text));
}

static void numbers(unsigned long *state, Notes *notes)
{
    unsigned seed = draw(state);
    unsigned short wide_seed[] = {draw(state), draw(state), draw(state)};
    note(notes, rand_r(&seed));
    note(notes, rand_r(&seed));
    note(notes, erand48(wide_seed) * 0x1p48);
    note(notes, nrand48(wide_seed));
    note(notes, jrand48(wide_seed));
    note(notes, div(seed, -7).quot * 100L + div(seed, -7).rem + abs((int)seed));
    ldiv_t parts = ldiv(draw(state), 1 + seed / 2);
    note(notes, parts.quot ^ parts.rem);

    int gamma_sign;
    double x = (int)seed % 64 / 8.0;
    lgamma_r(x, &gamma_sign);
    note(notes, gamma_sign);
    note(notes, lround(1e9 * (j0(x) + j1(9 * x) + jn(3, x) + yn(2, 9 + x))));
}

static void run_case(int number, Notes *notes)
{
    unsigned long state = number;
    for (int i = 0; i < 6; i++)
        characters((number * 6 + i) % 384 - 128, notes);
    strings(&state, notes);
    sorting(&state, notes);
    numbers(&state, notes);
}

int main(void)
{
    return compare_cases(64);
}
