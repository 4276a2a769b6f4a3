// What __builtin_object_size and its dynamic kin say once calls are inlined.
// RUN: %heddle -O2 %s -o %t && %t
// RUN: %heddle -O1 -g -fstrict-flex-arrays=1 -DSTRICT=1 %s -o %t && %t
// RUN: %heddle -O3 -fstrict-flex-arrays=3 -DSTRICT=3 %s -o %t && %t
#include <assert.h>
#include <stdlib.h>

#define UNKNOWN ((size_t)-1)
#define INLINE static inline __attribute__((always_inline))
#define OPAQUE __attribute__((noinline))

INLINE size_t most(const void *p) { return __builtin_object_size(p, 0); }
INLINE size_t least(const void *p) { return __builtin_object_size(p, 2); }
INLINE size_t exact(const void *p) { return __builtin_dynamic_object_size(p, 0); }

struct record {
    int number;
    char name[8];
    char tail[4];
};

struct one {
    int count;
    char items[1];
};

struct open {
    int count;
    char items[];
};

extern struct open elsewhere __attribute__((weak));
struct open later;
struct record whole;
char table[100];
extern char **environ;
__attribute__((weak)) char replaceable[4];
volatile int three = 3;

OPAQUE __attribute__((alloc_size(2, 3))) void *grab(int tag, int count, size_t size) { return calloc(count, size); }

OPAQUE void members(struct record *r, struct one *o, int i)
{
    assert(most(r->name) == UNKNOWN && least(r->name) == 0);
    assert(__builtin_object_size(r->name, 1) == 8 && __builtin_object_size(&r->name[3], 1) == 5);
    assert(__builtin_object_size(r->name + i, 1) == 8);
    assert(__builtin_object_size((char *)&r->name + -4, 1) == UNKNOWN);
#if STRICT
    assert(__builtin_object_size(r->tail, 1) == 4);
#else
    assert(__builtin_object_size(r->tail, 1) == UNKNOWN);
#endif
#if STRICT == 3
    assert(__builtin_object_size(o->items, 1) == 1);
#else
    assert(__builtin_object_size(o->items, 1) == UNKNOWN);
#endif
}

int main(void)
{
    char small[8], large[32];
    int n = three;
    assert(most(small) == 8 && least(small + 3) == 5 && most(small + 8) == 0 && most(table + 90) == 10);
    assert(most(replaceable) == UNKNOWN && most(environ) == UNKNOWN && exact(environ) == UNKNOWN);

    char *either = n ? small + 1 : large + 2;
    assert(most(either) == 30 && least(either) == 7 && exact(either) == 7);
    assert(most(large + n) == 32 && least(large + n) == 0 && exact(large + n) == 29 && exact(small + 4 * n) == 0);
    assert(most(n ? small : environ[0]) == UNKNOWN);

    char *blocks[] = {malloc(10), calloc(n, 5), grab(0, 6, 7)}, varying[n * 4];
    assert(most(blocks[0]) == 10 && most(blocks[2]) == 42);
    assert(most(blocks[1]) == UNKNOWN && exact(blocks[1] + 1) == 14 && exact(varying + n) == 9);

    char *cursor = large;
    for (int i = 0; i < three; i++, cursor += 2)
        assert(exact(cursor) == 32 - 2 * i && most(cursor) == 32 && least(cursor) == 0);

    _Static_assert(__builtin_object_size(cursor, 0) == UNKNOWN, "a constant where one is needed");
    assert(__builtin_object_size(cursor++, 0) == UNKNOWN && cursor == large + 6);
    members(NULL, NULL, n);

    assert(__builtin_object_size(elsewhere.items, 0) == UNKNOWN && __builtin_object_size(&elsewhere, 1) == UNKNOWN);
    assert(__builtin_object_size(later.items, 0) == 8);
    assert(__builtin_object_size((char *)&whole.tail - 12, 1) == sizeof whole);
}

struct open later = {7, "abcdefg"};
