// RUN: %same_as_gcc
#include "Inputs/show.h"

typedef struct {
    long a, b, c;
} Big;
typedef struct {
    char text[3];
} Small;

static Big global = {1, 2, 3};

static Big rotate(const Big *p)
{
    return (Big){p->b, p->c, p->a};
}

static Big from_global(void)
{
    Big result = {global.c};
    result.b = global.a;
    return result;
}

static long change(Big copy)
{
    copy.a += 100;
    return copy.a + global.a;
}

static Small small(int c)
{
    return (Small){{c, c + 1, c + 2}};
}

int main(void)
{
    /* The callee sees the old value throughout. */
    Big s = {4, 5, 6};
    s = rotate(&s), s = (Big){s.c, s.a, s.b}, s = rotate(&s);
    SHOW(s.a), SHOW(s.b), SHOW(s.c);
    global = from_global();
    SHOW(global.a), SHOW(global.b), SHOW(global.c), SHOW(change(global)), SHOW(global.a);

    struct __attribute__((packed)) {
        char pad;
        Big big;
    } packed = {1, s};
    SHOW(change(packed.big)), SHOW(small(7).text[2]), SHOW((OPAQUE(0) ? s : global).b);
    SHOW(({ Big t = s; t.c++; t; }).c);

    int table[40] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, [30] = 5, [2] = 0};
    int sparse[9] = {[2 ... 5] = OPAQUE(3), [4] = 0};
    struct {
        char name[6];
        union {
            int i;
            char c;
        };
    } named[2] = {{"ab"}, {"abcdef", .c = 3}};
    for (int i = 0; i < 40; i++)
        SHOW(table[i] * 1000 + sparse[i % 9] * 100 + named[i % 2].name[i / 2 % 6]);
    SHOW(named[0].i), SHOW(named[1].c);
}
