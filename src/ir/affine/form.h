/* The affine form: an integer or an address as a constant plus a sum of terms, each a constant times some values.
 *
 *     &a[(i + 1) * n + j], with int indices   =>   a  +  4 sext(i) sext(n)  +  4 sext(n)  +  4 sext(j)
 *
 * A form is computed in the width of its type, and wraps there. Narrower arithmetic is looked into only if it cannot
 * wrap. That is often a promise of its flags, so a form equals its value wherever the value is really used. Elsewhere,
 * as before a loop or in an idle lane, the form goes on in a straight line where the value may wrap.
 *
 * What is not looked into becomes a factor, so every value has a form. Reading one builds and allocates nothing.
 * `build_affine` turns a form back into code, and nest.h relates forms to loops. */
#ifndef HEDDLE_IR_AFFINE_FORM_H
#define HEDDLE_IR_AFFINE_FORM_H

#include "ir/match.h"

enum { MOST_AFFINE_TERMS = 16, MOST_AFFINE_FACTORS = 3 };

/* A value, brought to the width of the form. A wider one is truncated. */
typedef struct AffineFactor {
    Value value;
    Opcode extension; /* OP_SEXT or OP_ZEXT; OP_NONE only if the value is not narrower */
} AffineFactor;

typedef struct AffineTerm {
    int64_t scale;
    uint32_t factor_count;
    AffineFactor factors[MOST_AFFINE_FACTORS];
} AffineTerm;

/* No scale is zero, and no two terms have the same factors. In an address, one term is a pointer times 1. */
typedef struct Affine {
    Type type; /* at most 64 bits wide */
    uint32_t count;
    int64_t constant;
    AffineTerm terms[MOST_AFFINE_TERMS];
} Affine;

/* How far to take a value apart. With all zero, that is as far as sums and constant multiples go. */
typedef struct AffineRules {
    const void *context;
    /* Whether to make this a factor, though it could be looked into. */
    bool (*keeps_whole)(const void *context, AffineFactor part);
    /* Whether a product with this value is multiplied out, as it is with a constant. */
    bool (*is_stride)(const void *context, Value value);
    bool seeks_constant;  /* keep whole whatever adds nothing to the constant */
    bool uses_known_bits; /* to find more sums that cannot wrap; slower */
} AffineRules;

void read_affine(const Function *fn, Value value, const AffineRules *rules, Affine *form);
/* The same for an extended value, as a form of type i64. */
void read_extended_affine(const Function *fn, AffineFactor whole, const AffineRules *rules, Affine *form);

/* Adds `scale` times `other`. False, with `sum` spoilt, if there is no room. */
bool add_affine(Affine *sum, const Affine *other, int64_t scale);
/* Replaces a factor with another value of its type. A constant goes into the scale. `tidy_affine` must follow. */
void substitute_factor(const Function *fn, AffineTerm *term, uint32_t position, Value value);
/* Joins like terms, and drops those that are zero. */
void tidy_affine(Affine *form);

/* Whether two values of one type differ by a constant; if so, sets `*distance` to `to - from`. */
bool constant_distance(const Function *fn, Value from, Value to, int64_t *distance);

/* The flag with which arithmetic promises that the extension of its result is the same arithmetic on extensions. */
static inline uint8_t no_wrap_flag(Opcode extension)
{
    if (!extension)
        return 0;
    return extension == OP_SEXT ? FLAG_NSW : FLAG_NUW;
}

static inline bool commutes_with_extension(const Function *fn, Value arithmetic, Opcode extension)
{
    return !extension || flags_of(fn, arithmetic) & no_wrap_flag(extension);
}

/* The pointer that an address is computed from by adding offsets. */
static inline Value address_root(const Function *fn, Value address)
{
    while (op_of(fn, address) == OP_PTR_ADD)
        address = left_of(fn, address);
    return address;
}

#endif
