/* The System V convention's numbers, and how it classifies aggregates. */
#ifndef HEDDLE_BACKEND_X86_CONVENTION_H
#define HEDDLE_BACKEND_X86_CONVENTION_H

#include "ir/fold/builder.h"

enum { GENERAL_ARGUMENT_REGISTERS = 6, VECTOR_ARGUMENT_REGISTERS = 8 };

/* A variadic function keeps its argument registers in memory, the general ones first. */
enum {
    GENERAL_SAVE_SIZE = 8 * GENERAL_ARGUMENT_REGISTERS,
    REGISTER_SAVE_SIZE = GENERAL_SAVE_SIZE + 16 * VECTOR_ARGUMENT_REGISTERS,
};

/* The members of a va_list. */
enum { VA_GENERAL_OFFSET = 0, VA_VECTOR_OFFSET = 4, VA_STACK_AREA = 8, VA_SAVE_AREA = 16 };

/* The values that carry an argument or a result. One may reach past the end of an aggregate of odd size. */
typedef struct Pieces {
    bool in_memory;
    uint32_t count;
    LayoutField at[2];
    uint32_t general, vector; /* the registers they take */
} Pieces;

/* A direct parameter's layout is that of its one value. */
Layout x86_layout_of(const Param *param, LayoutField *storage);
/* `widest_vector` is the size in bytes of the largest that can go in a register. */
Pieces x86_classify(Layout layout, uint32_t widest_vector, bool is_result);

static inline bool x86_is_general_type(Type type)
{
    return !is_vector(type) && !is_float(type);
}

void x86_expand_va_arg(Function *fn, Value va_arg);

#endif
