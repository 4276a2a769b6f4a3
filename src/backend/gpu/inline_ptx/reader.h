/* The state of reading inline PTX into IR.
 *
 * The text has no branches, so each register is simply its latest value, as an integer of the register's width. After
 * a fault, reading goes on with zeros to the end of the statement. */
#ifndef HEDDLE_BACKEND_GPU_INLINE_PTX_READER_H
#define HEDDLE_BACKEND_GPU_INLINE_PTX_READER_H

#include "ir/fold/builder.h"

typedef struct InlineRegister {
    const char *name;
    uint32_t numbered; /* the N of `name<N>`, which stands for those that are yet to be used; or 0 */
    uint32_t depth;    /* of its scope */
    Value value;
} InlineRegister;

/* Pairs of halves are vectors. */
typedef struct InlineType {
    Type type;
    bool is_signed;
} InlineType;

#define INLINE_WORD ((InlineType){.type = TYPE_I32})
#define INLINE_FLAG ((InlineType){.type = TYPE_I1})

enum { INLINE_WARP_SIZE = 32 };

typedef struct InlineReader {
    Builder b;
    Arena *arena;
    const char *next;
    const char *token;               /* empty at the end */
    Array(InlineRegister) registers; /* the statement's operands come first */
    uint32_t depth;
    Value carry; /* an i1, which outlives one `asm`; or none */
    const char *fault;

    /* The instruction being read. */
    const char *mnemonic;
    StringArray modifiers;
    Value guard; /* or none */
    bool flushes;
} InlineReader;

/* A register's position, or this for `_`. */
enum { INLINE_SINK = -1 };

/* ---- operands.c ---- */

void inline_fail(InlineReader *r, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *inline_advance(InlineReader *r);
bool inline_accept(InlineReader *r, const char *token);
void inline_expect(InlineReader *r, const char *token);

/* Removes a modifier of the instruction, if it is there. Any that are left in the end are a fault. */
bool inline_take(InlineReader *r, const char *modifier);
/* The index of the first of `choices` that is taken, or -1. */
int inline_take_choice(InlineReader *r, const char *const *choices);
/* The same, where none is a fault. */
int inline_require_choice(InlineReader *r, const char *const *choices);
#define INLINE_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
bool inline_type_named(const char *name, InlineType *type);
InlineType inline_take_type(InlineReader *r);

int inline_read_result(InlineReader *r);
Value inline_read_source(InlineReader *r, InlineType type);
/* After a comma. */
Value inline_next_source(InlineReader *r, InlineType type);
/* Where the guard holds. */
void inline_set(InlineReader *r, int result, Value value, bool is_signed);
/* The lane within its 32. */
Value inline_lane(InlineReader *r);

/* ---- arithmetic.c, effects.c ---- */

/* Each reads the operands and returns true, if the mnemonic is one of its own. */
bool inline_read_arithmetic(InlineReader *r);
bool inline_read_effect(InlineReader *r);

#endif
