// A `musttail` call takes no stack at any level: these chains would overflow it otherwise.
// RUN: %heddle %s -o %t && %t
// RUN: %heddle -O2 %s -o %t && %t
// RUN: %heddle -O2 -fstack-protector-all %s -o %t && %t
// RUN: not %heddle -DREFUSED -c %s -o %t.o 2>&1 | FileCheck %s

#define TAIL __attribute__((musttail)) return
#define SEPARATE __attribute__((noinline))

enum { DEPTH = 1000002 };

typedef struct Pair {
    long count, sum;
} Pair;

typedef struct Large {
    long words[5];
} Large;

static long odd(long n, long a, long b, long c, long d, long e, long f, long g);
static Pair pass_pair(Pair pair);
static Large pass_large(Large large, int n);

SEPARATE static long even(long n, long a, long b, long c, long d, long e, long f, long g)
{
    if (!n)
        return f * 10 + g;
    TAIL odd(n - 1, a, b, c, d, e, g, f);
}

SEPARATE static long odd(long n, long a, long b, long c, long d, long e, long f, long g)
{
    TAIL even(n - 1, a, b, c, d, e, f, g);
}

SEPARATE static Pair count_pair(Pair pair)
{
    if (!pair.count)
        return pair;
    TAIL pass_pair((Pair){pair.count - 1, pair.sum + 2});
}

SEPARATE static Pair pass_pair(Pair pair)
{
    TAIL count_pair(pair);
}

SEPARATE static Large count_large(Large large, int n)
{
    if (!n)
        return large;
    large.words[n % 2 * 4]++;
    TAIL pass_large(large, n - 1);
}

static Large pass_large(Large large, int n)
{
    TAIL count_large(large, n);
}

static void (*volatile next_step)(int *, int);

__attribute__((always_inline)) static inline void dispatch(int *total, int n)
{
    TAIL next_step(total, n - 1);
}

static void step(int *total, int n)
{
    volatile int scratch[4] = {1};
    *total += scratch[0];
    if (n > 1)
        TAIL dispatch(total, n);
}

/* Once inlined, the call in `dispatch` gets an address in this frame, and must be an ordinary call. */
SEPARATE static void keeps_frame(void)
{
    int total[64] = {0};
    dispatch(total, 3);
}

#ifdef REFUSED
int refused(int n)
{
    if (n)
        TAIL n + 1; // CHECK: :[[#@LINE]]:{{.*}} cannot honour 'musttail': the result must be that of a call
    int row[n];
    TAIL refused(row[0]); // CHECK: :[[#@LINE]]:{{.*}} cannot honour 'musttail': a variable-length array
}
#endif

int main(void)
{
    int total = 0;
    next_step = step;
    step(&total, DEPTH);
    keeps_frame();
    Large large = count_large((Large){{0, 7}}, DEPTH);
    return total != DEPTH || even(DEPTH, 1, 2, 3, 4, 5, 6, 7) != 76 || count_pair((Pair){DEPTH, 0}).sum != 2 * DEPTH ||
           large.words[0] != DEPTH / 2 || large.words[1] != 7 || large.words[4] != DEPTH / 2;
}
