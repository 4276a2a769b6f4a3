// RUN: %same_as_gcc
#include "Inputs/show.h"

#include <setjmp.h>

void never_defined(void);

static void leave(int *p)
{
    SHOW(*p);
}

static int cleanups(int n)
{
    __attribute__((cleanup(leave))) int outer = 100;
    for (int i = 0; i < 4; i++) {
        __attribute__((cleanup(leave))) int inner = i;
        if (i == 1)
            continue;
        if (i == n)
            goto out;
        if (i == 3)
            break;
    }
    return outer++;
out:
    return -1;
}

static int classify(long x)
{
    switch (x) {
        int skipped[4];
    case -5 ... -1: skipped[OPAQUE(1)] = 7; return skipped[1];
    case 0:
    case 1:
        while (x < 3) {
            x++;
        case 2: x *= 2;
        }
        return x;
    case 1000 ... 1L << 40: return 9;
    default: return 0;
    }
}

static int interpret(const char *code)
{
    static void *const table[] = {&&add, &&twice, &&stop};
    static const int distance[] = {0, &&twice - &&add};
    int total = 1;
    goto *(&&add + distance[OPAQUE(1)]);
add:
    total++;
    goto *table[*code++];
twice:
    total *= 2;
    goto *table[*code++];
stop:
    return total;
}

static long matrices(int n, int rows[n][n + 1])
{
    long total = sizeof *rows + (&rows[2] - rows);
    /* This would exhaust the stack if an array outlived its round. */
    for (int round = 0; round < 20000; round++) {
        volatile char buffer[n * 1000];
        buffer[round % n] = 1;
        if (round % 2)
            continue;
        total += rows[1][1] + buffer[round % n];
    }
    return total;
}

static jmp_buf state;

int main(void)
{
    if (0)
        never_defined();
    SHOW(sizeof(int) > 1 ? 1 : (never_defined(), 2));
    SHOW(cleanups(2)), SHOW(cleanups(9));
    for (long x = -6; x < 4; x++)
        SHOW(classify(x));
    SHOW(classify(1L << 40)), SHOW(classify((1L << 40) + 1)), SHOW(interpret("\0\1\0\2"));
    int rows[3][4] = {[1][1] = 5};
    SHOW(matrices(3, rows));
    for (int i = 0; i < 8; i++)
        SHOW(((i & 1) && ((i & 2) || !(i & 4))) + 2 * ((i & 1 ? i & 2 : i & 4) ? 1 : 0) + (i ?: 40));
    volatile int rounds = 0;
    setjmp(state);
    if (++rounds < 3)
        longjmp(state, 1);
    SHOW(rounds);
}
