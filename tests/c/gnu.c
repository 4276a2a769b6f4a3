// RUN: %same_as_gcc
#include <stdio.h>

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
#define SAY(format, rest...) printf(format "\n", ##rest)
#define LARGER(a, b) ({ __auto_type x = (a); __typeof__(b) y = (b); x > y ? x : y; })
#define FIND(array, wanted) ({ __label__ found; int i = 0; for (;; i++) if (array[i] == wanted) goto found; found: i; })

struct Empty {};
struct Header { int count; char data[0]; };
union Number { int whole; float real; };
static struct { int count, items[]; } flexible = {3, {4, 5, 6}};
static int ranges[] = {[1 ... 3] = 7, [2] = 8, [5 ... 6] = 9};
static struct { int a, b; } old_designators = {b: 2, a: 1};
static __thread int per_thread = 3;
int renamed __asm__("other_name") = 11;
extern int other_name;
int with$dollar = '\e';

static int kind(int c)
{
    switch (c) {
    case '0' ... '9': return 1;
    case 'a' ... 'z': return 2;
    }
    return 0;
}

static int interpret(const char *program)
{
    static const int offsets[] = {0, &&twice - &&more, &&end - &&more};
    int value = 0;
#define NEXT goto *(&&more + offsets[*program++])
    NEXT;
more: value++; NEXT;
twice: value *= 2; NEXT;
end: return value;
}

static void say(int *value) { SHOW(*value); }

int main(void)
{
    int calls = 0;
    __attribute__((cleanup(say))) int last = 1;
    SAY("alone");
    SAY("%d %d", LARGER(2, 3), FIND(ranges, 8) + FIND(ranges, 9));
    SHOW(++calls ?: 9);
    SHOW(calls);
    SHOW(sizeof(struct Empty) + sizeof(struct Header) + sizeof(void) + sizeof ranges);
    SHOW(((union Number)1.0f).whole);
    SHOW((void *)&ranges[2] + 1 - (void *)ranges);
    SHOW(flexible.items[2] + old_designators.b + per_thread + other_name + with$dollar);
    SHOW(kind('5') * 100 + kind('q') * 10 + kind('!'));
    SHOW(interpret("\0\1\0\1\2"));
    SHOW(((unsigned __int128)1 << 100) / 3 >> 64);
    SHOW((_Float16)2049.0f);
    _Complex double z = 1 + 2i;
    __real__ z = 5;
    SHOW(__real__ z * __imag__ z);
    _Complex int whole = 3 + 4i;
    SHOW(__imag__(whole * whole));
    SHOW(__extension__ 0b11 + __COUNTER__ + __COUNTER__);
    last = 2;
}
