// Sizes, alignments, and the bytes that initializers leave, are gcc's.
// RUN: %same_as_gcc
// RUN: %same_as_gcc -fshort-enums
#include <stdio.h>

static void show(int line, const void *object, size_t size, size_t alignment)
{
    printf("%d: size %zu, alignment %zu:", line, size, alignment);
    for (size_t i = 0; i < size; i++)
        printf(" %02x", ((const unsigned char *)object)[i]);
    puts("");
}

#define SHOW(type, ...) { static __typeof__(UNWRAP type) x = {__VA_ARGS__}; show(__LINE__, &x, sizeof x, _Alignof(__typeof__(x))); }
#define UNWRAP(...) __VA_ARGS__
#define PACKED __attribute__((packed))
#define ALIGNED(n) __attribute__((aligned(n)))

typedef int LooseInt ALIGNED(1);
typedef struct { short a, b; } Pair;
#pragma pack(push, 2)
struct ByTwo { char a; long b; int c : 20, d : 20; ALIGNED(8) char e; };
#pragma pack(push, 1)
struct ByOne { char a; int : 0; char b; Pair c; };
#pragma pack(pop)
#pragma pack(pop)
#pragma pack(2)
#pragma pack(push, outer, 4)
#pragma pack(push, inner)
#pragma pack(push, 1)
#pragma pack(pop, inner)
struct AfterInner { char a; long b; };
#pragma pack(push, 1)
#pragma pack(push, 8)
#pragma pack(pop, absent)
struct AfterAbsent { char a; long b; };
#pragma pack(pop, outer)
struct AfterOuter { char a; long b; };
#pragma pack(pop)
struct AfterExtraPop { char a; long b; };
#pragma pack()

int main(void)
{
    SHOW((struct AfterInner), 1, 2)
    SHOW((struct AfterAbsent), 1, 2)
    SHOW((struct AfterOuter), 1, 2)
    SHOW((struct AfterExtraPop), 1, 2)
    SHOW((struct { char a; double b; short c; }), 1, 2, 3)
    SHOW((struct { char a; long double b; __int128 c; _Complex float d; }), 1, 2, 3, 4)
    SHOW((union { char a[5]; int b; }), .b = -1)
    SHOW((struct { char a; int b[]; }), 1)
    SHOW((struct { char a; long b[0]; struct {} c; char d; }), 1, .d = 2)
    SHOW((struct { char a; float __attribute__((vector_size(16))) b; }), 1, {2, 3})

    SHOW((struct { int a : 3, b : 30, c : 2; }), -1, -1, 1)
    SHOW((struct { char a; int b : 9; short c : 9; long d : 40; }), 1, -1, -1, -1)
    SHOW((struct { char a; int : 0; char b; long : 3; _Bool c : 1; }), 1, 2, 1)
    SHOW((union { int a : 3; long : 20; }), -1)
    SHOW((struct { char a; __int128 b : 100; }), 1, -1)

    SHOW((struct PACKED { char a; int b; long c : 33, d : 40; }), 1, 2, -1, 5)
    SHOW((struct { char a; int b PACKED; short c; }), 1, 2, 3)
    SHOW((struct PACKED { char a; Pair b; ALIGNED(4) char c; }), 1, 2, 3, 4)
    SHOW((struct PACKED ALIGNED(4) { char a; int b; }), 1, 2)
    SHOW((struct { char a; LooseInt b; _Alignas(16) char c; int d : 3 ALIGNED(8); }), 1, 2, 3, 1)
    SHOW((struct ByTwo), 1, 2, -1, 3, 4)
    SHOW((struct ByOne), 1, 2, 3, 4)
    SHOW((enum { SMALL = 200 }), SMALL)
    SHOW((enum PACKED { SIGNED = -200 }), SIGNED)
    SHOW((enum { WIDE = 1L << 32 }), WIDE)

    SHOW((Pair[]), 1, 2, 3, [3].b = 4, 5, [0] = {6})
    SHOW((char[][3]), "ab", "cde", {'f'}, 'g')
    SHOW((struct { char a[2][2]; Pair b; }), .a[1] = 1, 2, 3, .a[0][1] = 4)
    SHOW((struct { int a; union { char b; struct { short c, d; }; }; char e; }), .b = 1, .d = 2, 3)
    SHOW((struct { char a[4]; }), .a = "abc", .a[1] = 'x')
    SHOW((unsigned short[]), u"aé")
}
