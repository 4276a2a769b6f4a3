// RUN: %same_as_gcc
#include "Inputs/show.h"

struct __attribute__((packed)) Straddling {
    char before;
    signed a : 3;
    unsigned long b : 64;
    long c : 47;
    _Bool d : 1;
    char after;
};
struct Odd {
    unsigned a : 9, b : 13, : 0;
    short c : 5;
    unsigned __int128 wide : 100;
};

static struct Straddling global = {1, -2, 0xfedcba9876543210, -77, 1, 2};

int main(void)
{
    struct Straddling s = {OPAQUE(1), OPAQUE(-2), .c = OPAQUE(-5), .after = 9};
    SHOW(s.a), SHOW(s.b), SHOW(s.c), SHOW(s.d);
    SHOW(s.b = OPAQUE(-1L));
    SHOW(s.a += 7), SHOW(s.a++), SHOW(s.c *= 1L << 30), SHOW(s.d = 4);
    SHOW(s.before), SHOW(s.after), SHOW(s.a), SHOW(s.b), SHOW(s.c);
    SHOW(global.b), SHOW(--global.c), SHOW(global.d), SHOW(global.after);

    volatile struct Odd odd = {511, 8191, -16};
    odd.a++, odd.c--, odd.wide = ~(unsigned __int128)0;
    SHOW(odd.a), SHOW(odd.b), SHOW(odd.c), SHOW_WIDE((unsigned __int128)odd.wide);
}
