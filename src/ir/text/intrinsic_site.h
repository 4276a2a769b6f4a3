/* A call to one of LLVM's intrinsics, while it is being translated. */
#ifndef HEDDLE_IR_TEXT_INTRINSIC_SITE_H
#define HEDDLE_IR_TEXT_INTRINSIC_SITE_H

#include "ir/text/reader.h"

typedef struct Site {
    Reader *r;
    Builder *b;
    const CallText *call;
    const char *suffix; /* what follows the matched name */
    Type type;          /* of the result, unless that is an aggregate */
    uint32_t choice;    /* from the matched row */
} Site;

typedef struct Translation {
    const char *name;
    Value (*build)(const Site *s);
    uint32_t choice;
} Translation;

/* read_intrinsic.c */
_Noreturn void refuse_intrinsic(const Site *s, const char *reason);
Operand intrinsic_operand(const Site *s, uint32_t i);
Value intrinsic_argument(const Site *s, uint32_t i); /* refuses an integer of odd width */
uint64_t intrinsic_immediate(const Site *s, uint32_t i);
Value intrinsic_constant(const Site *s, int64_t number); /* of the result's type */
Operand intrinsic_result(const Site *s, Value value);
/* Whether the callee is `prefix`, `name`, and then nothing or a dotted suffix. */
bool match_intrinsic(Site *s, const char *prefix, const char *name);
/* These are false if the callee is not among theirs. */
bool translate_intrinsic(Site *s, const Translation *rows, uint32_t count, Operand *result);

/* read_numeric.c */
bool translate_numeric_intrinsic(Site *s, Operand *result);
/* The operation that the suffix names, as in ".smax.v4i32". */
Opcode named_combiner(const Site *s);

#endif
