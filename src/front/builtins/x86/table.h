/* The table of x86 intrinsics. One row stands for all of an operation's lane types, widths and masked forms.
 *
 *     _mm256_mask_add_round_ps
 *     ^^^^^^ ^^^^    ^^^^^^
 *     width  masking rounding      and the rest, "add_ps", is a row's name with one of its lanes for '#'
 *
 * A signature lists the result's type, and then the types of the parameters, which are called a, b, c and so on.
 *
 *     V X H      a vector of the lanes: of the name's width, of 16 bytes, of half the width but 16 bytes at least
 *     E          one lane
 *     I U        V with signed or unsigned integers for lanes
 *     K          a bit for each lane. As a parameter it is called k, and is the instruction's write mask
 *     i8 to f64  a scalar. Followed by v, x, y or h, a vector of those: as wide as V, X, 32 bytes, or H
 *     =V         a parameter with no letter, which disabled lanes are taken from
 *     from, to   a pointer that is read or written through
 *     imm        an integer constant; `scale` is one of 1, 2, 4 and 8
 *     ZF to OF   an int that is 1 if the instruction sets the flag. NF is neither ZF nor CF
 *
 * Programs see each vector as the __m128, __m128d or __m128i of its width, and a body sees it as it is declared.
 *
 * An instruction takes the parameters in order, unless a list of its sources follows it. In its mnemonic '#' is the
 * lane's letters, as in addps and paddw, '%' is the letter of an integer of that size, and '$' is its bits.
 *
 * A body is a C expression, which the optimizer can fold. It may use the types above, also with an m after them for
 * unaligned memory, and the constants BITS, LANES, LEAST and MOST. In it '@' is the name's width, as in _mm256, and '#'
 * is its lane. A scalar fills a vector result. A row that has both uses its instruction only to mask, to round, and for
 * the lanes ss and sd. */
#ifndef HEDDLE_FRONT_BUILTINS_X86_TABLE_H
#define HEDDLE_FRONT_BUILTINS_X86_TABLE_H

#include "ir/cpu.h"

enum {
    W128 = 1 << 0,
    W256 = 1 << 1,
    W512 = 1 << 2,
    /* Also has mask_(kept, k, ...) and maskz_(k, ...). With a mask as its result, it has mask_(k, ...). */
    MASKS = 1 << 3,
    ONLY_MASKED = 1 << 4 | MASKS,
    /* Its first parameter is the destination, so it has mask_(a, k, ...). So has a store. */
    UPDATES = 1 << 5 | MASKS,
    ROUNDING = 1 << 6,     /* also has _round forms, which end with one more constant */
    IN_FIRST_AVX = 1 << 7, /* works on 32 bytes of integers without AVX2 */
    /* Its one parameter repeats for each lane, and the result is those lanes. */
    LANES_RISING = 1 << 8,
    LANES_FALLING = 1 << 9,
};

typedef struct X86Intrinsic {
    const char *names; /* each ends with a space or the string. One that starts with '_' is whole */
    const char *lanes; /* likewise. "si" is si128, si256 or si512 */
    uint32_t forms;
    const char *signature;
    const char *instruction, *body; /* one may be null */
} X86Intrinsic;

/* Wider and masked forms also need AVX, AVX2 or AVX-512. */
typedef struct X86Family {
    Feature feature;
    const X86Intrinsic *rows;
    uint32_t count;
} X86Family;

extern const X86Family x86_families[]; /* ends with one that has no rows */

typedef struct X86Lane {
    const char *name, *letters;
    char kind; /* i, u or f */
    uint8_t bits;
    bool is_scalar;
} X86Lane;

typedef enum { UNMASKED, MERGE_MASKED, ZERO_MASKED } Masking;

/* What one name means. */
typedef struct X86Form {
    const X86Intrinsic *row;
    const X86Lane *lane;
    uint32_t width; /* in bits */
    Masking masking;
    bool is_rounded;
    FeatureSet needs;
} X86Form;

/* In name.c. */
bool find_x86_intrinsic(const char *name, X86Form *form);
/* Why a name that is not in the table is not, if it looks like an intrinsic's; else null. */
const char *explain_missing_intrinsic(const char *name);

#endif
