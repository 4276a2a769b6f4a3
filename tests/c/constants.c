// Each expression is worked out by the front end, as a static initializer.
// RUN: %same_as_gcc
// RUN: %same_as_gcc -funsigned-char
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

#define TYPE(e) _Generic((e), int: "int", unsigned: "unsigned", long: "long", unsigned long: "unsigned long", \
                         long long: "long long", float: "float", double: "double", default: "other")
#define SHOW(e) { static const long double value = (e); printf("%s = %La, %s\n", #e, value, TYPE(e)); }
#define PLACE(e) { static const void *const address = (e); printf("%s = %td\n", #e, (char *)address - (char *)table); }

static struct Row { char tag; short cells[3]; struct { long deep; }; } table[4];
enum { FIRST = -2, SECOND, FOURTH = SECOND + 2 };
enum Unsigned { LARGE = 0x80000000 };

int main(void)
{
    SHOW(2147483647) SHOW(2147483648) SHOW(0x80000000) SHOW(0x100000000) SHOW(0xffffffffffffffff) SHOW(017LL)
    SHOW('\377') SHOW('ab') SHOW(L'\xffff') SHOW(u'é') SHOW('\0' + '\x41' + '\101') SHOW(sizeof "a\0b" "c")
    SHOW(-1 < 0u) SHOW(-1L < 0u) SHOW(-1 < sizeof 0) SHOW(1 ? -1 : 0u) SHOW(0 ? 1 : 2.0f) SHOW(1u - 2L) SHOW(1ul - 2LL)
    SHOW(-7 / 2) SHOW(-7 % 2) SHOW(7 % -2) SHOW(-7 >> 1) SHOW(-7u >> 1) SHOW(1 << 4L) SHOW(UINT_MAX * UINT_MAX)
    SHOW((char)200) SHOW((unsigned short)-1 + 1) SHOW(~(unsigned char)1) SHOW((_Bool)256) SHOW((_Bool)0.1) SHOW(!0.0)
    SHOW(0 && 1 / 0) SHOW(2 || 1 / 0) SHOW(1 ? 2 : 1 / 0) SHOW(0 ?: 3) SHOW(FOURTH) SHOW((enum Unsigned)-1)
    SHOW(((__int128)LONG_MAX * LONG_MAX) >> 70) SHOW((unsigned __int128)-1 / 3)

    SHOW(0.1f + 0.2f) SHOW(0.1 + 0.2) SHOW(0.1L + 0.2) SHOW(1 / 3.0f) SHOW((float)0.1 == 0.1) SHOW(0x1.8p-1) SHOW(-0.0)
    SHOW(16777217.0f) SHOW(1.00000005960464477539062500001f) SHOW(9007199254740993.0) SHOW(4.9e-324) SHOW(FLT_MIN / 3)
    SHOW(1 + 0x1.002p-53) SHOW(1.0 + 0x1.0000000001p-53) SHOW((float)ULONG_MAX) SHOW((double)9007199254740993)
    SHOW((int)-1.9) SHOW((unsigned long)1e19) SHOW(DBL_MAX * 2) SHOW(LDBL_EPSILON) SHOW(__builtin_nan("") != 0)
    SHOW(__imag__((1 + 2.0i) * (3 + 4.0i))) SHOW(__real__(1 / 2.0i))

    SHOW(__builtin_popcountl(-1)) SHOW(__builtin_clz(1)) SHOW(__builtin_bswap32(0x01020304)) SHOW(__builtin_strlen("abc"))
    SHOW(__builtin_constant_p(1 + 2)) SHOW(__builtin_choose_expr(0, 1, 2.0f)) SHOW(__builtin_fabs(-2))
    SHOW(__builtin_types_compatible_p(int[], const int[3])) SHOW(__builtin_types_compatible_p(char, signed char))
    SHOW(offsetof(struct Row, cells[2])) SHOW(offsetof(struct Row, deep)) SHOW((size_t)&((struct Row *)0)->cells[1])
    SHOW(&table[3] - &table[1]) SHOW(sizeof((int[]){1, [5] = 2})) SHOW(sizeof(0, table)) SHOW("text"[1])

    PLACE(table + 2) PLACE(&table[1].cells[2]) PLACE(&table->deep) PLACE((char *)&table + 5) PLACE(&*&2[table] - 1)
    PLACE(1 ? table[3].cells : 0) PLACE(&table + 1)
}
