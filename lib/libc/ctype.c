/* <ctype.h>, with the tables that glibc's macros read. */
#include "libc/libc.h"

/* glibc's bits, which are also what its functions return. */
enum {
    BLANK = 0x1,
    CONTROL = 0x2,
    PUNCTUATION = 0x4,
    ALPHANUMERIC = 0x8,
    UPPER = 0x100,
    LOWER = 0x200,
    ALPHABETIC = 0x400,
    DIGIT = 0x800,
    HEXADECIMAL = 0x1000,
    SPACE = 0x2000,
    PRINTABLE = 0x4000,
    GRAPHIC = 0x8000,
};

enum {
    MARK = PUNCTUATION | GRAPHIC | PRINTABLE,
    LETTER = ALPHABETIC | ALPHANUMERIC | GRAPHIC | PRINTABLE,
    NUMERAL = DIGIT | HEXADECIMAL | ALPHANUMERIC | GRAPHIC | PRINTABLE,
};

/* A table serves signed and unsigned characters, and EOF. */
enum { ZERO = 128, TABLE_SIZE = ZERO + 256 };

#define FROM(first, last) [ZERO + (first)... ZERO + (last)]

static const uint16_t classes[TABLE_SIZE] = {
    FROM(0, '\t' - 1) = CONTROL,
    [ZERO + '\t'] = CONTROL | SPACE | BLANK,
    FROM('\n', '\r') = CONTROL | SPACE,
    FROM('\r' + 1, ' ' - 1) = CONTROL,
    [ZERO + ' '] = SPACE | BLANK | PRINTABLE,
    FROM('!', '/') = MARK,
    FROM('0', '9') = NUMERAL,
    FROM(':', '@') = MARK,
    FROM('A', 'F') = LETTER | UPPER | HEXADECIMAL,
    FROM('G', 'Z') = LETTER | UPPER,
    FROM('[', '`') = MARK,
    FROM('a', 'f') = LETTER | LOWER | HEXADECIMAL,
    FROM('g', 'z') = LETTER | LOWER,
    FROM('{', '~') = MARK,
    [ZERO + 127] = CONTROL,
};

/* A negative character other than EOF becomes its unsigned value. */
#define SAME(c) ((c) < -1 && (c) >= -ZERO ? (c) + 256 : (c))
#define LOWERED(c) ((c) >= 'A' && (c) <= 'Z' ? (c) + ('a' - 'A') : SAME(c))
#define RAISED(c) ((c) >= 'a' && (c) <= 'z' ? (c) - ('a' - 'A') : SAME(c))

#define MAP_4(F, c) F(c), F((c) + 1), F((c) + 2), F((c) + 3)
#define MAP_16(F, c) MAP_4(F, c), MAP_4(F, (c) + 4), MAP_4(F, (c) + 8), MAP_4(F, (c) + 12)
#define MAP_64(F, c) MAP_16(F, c), MAP_16(F, (c) + 16), MAP_16(F, (c) + 32), MAP_16(F, (c) + 48)
#define MAP_ALL(F) MAP_64(F, -128), MAP_64(F, -64), MAP_64(F, 0), MAP_64(F, 64), MAP_64(F, 128), MAP_64(F, 192)

const uint16_t *const *LIBC(__ctype_b_loc)(void)
{
    static const uint16_t *const zero = classes + ZERO;
    return &zero;
}

const int32_t *const *LIBC(__ctype_tolower_loc)(void)
{
    static const int32_t table[TABLE_SIZE] = {MAP_ALL(LOWERED)}, *const zero = table + ZERO;
    return &zero;
}

const int32_t *const *LIBC(__ctype_toupper_loc)(void)
{
    static const int32_t table[TABLE_SIZE] = {MAP_ALL(RAISED)}, *const zero = table + ZERO;
    return &zero;
}

#define DEFINE_TEST(name, bit)                 \
    int LIBC(name)(int letter)                 \
    {                                          \
        return classes[ZERO + letter] & (bit); \
    }

DEFINE_TEST(isalnum, ALPHANUMERIC)
DEFINE_TEST(isalpha, ALPHABETIC)
DEFINE_TEST(isblank, BLANK)
DEFINE_TEST(iscntrl, CONTROL)
DEFINE_TEST(isdigit, DIGIT)
DEFINE_TEST(isgraph, GRAPHIC)
DEFINE_TEST(islower, LOWER)
DEFINE_TEST(isprint, PRINTABLE)
DEFINE_TEST(ispunct, PUNCTUATION)
DEFINE_TEST(isspace, SPACE)
DEFINE_TEST(isupper, UPPER)
DEFINE_TEST(isxdigit, HEXADECIMAL)

int LIBC(tolower)(int letter)
{
    return LOWERED(letter);
}

int LIBC(toupper)(int letter)
{
    return RAISED(letter);
}

int LIBC(isascii)(int letter)
{
    return (unsigned)letter < 128;
}

int LIBC(toascii)(int letter)
{
    return letter & 127;
}
