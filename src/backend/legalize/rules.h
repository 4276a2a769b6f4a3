/* Operations in terms of simpler ones: one rule for each, for every target that lacks it. A target only chooses.
 *
 * A rule takes one step, for scalars and vectors alike, and returns what replaces `value`. What it builds may need
 * another rule in turn. The rules that the IR's reader or lowering need too are in ir/edit/expand.h. */
#ifndef HEDDLE_BACKEND_LEGALIZE_RULES_H
#define HEDDLE_BACKEND_LEGALIZE_RULES_H

#include "ir/edit/expand.h"

static inline bool converts_to_integer(Opcode op)
{
    return op == OP_FPTOSI || op == OP_FPTOUI;
}

static inline bool converts_from_integer(Opcode op)
{
    return op == OP_SITOFP || op == OP_UITOFP;
}

/* As opposed to one that gives the same bits, or the same address, another type. */
static inline bool is_numeric_conversion(Opcode op)
{
    return opcode_has(op, TRAIT_CONVERSION) && op != OP_BITCAST && op != OP_PTRTOINT && op != OP_INTTOPTR &&
           op != OP_SPACE_CAST;
}

static inline bool is_atomic_update(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_ATOMIC_RMW || op_of(fn, value) == OP_CMPXCHG;
}

/* ---- promote.c ---- */

/* Extends or truncates integer elements, and keeps a constant or a splat recognizable. */
Value build_resized_elements(Builder *b, Type element, Value x, bool is_signed);
/* The same operation with narrower integers extended to `word`, and 16-bit floats to f32. */
Value build_promoted(Builder *b, Value value, Type word);

/* ---- integers.c ---- */

/* An overflow test, high product, funnel shift, minimum, maximum, magnitude, bit count or reversal. */
Value build_expanded(Builder *b, Value value);

/* ---- support.c ---- */

/* A call to lib/support, for a division of i128, arithmetic on f128, or a conversion. Takes only scalars. */
Value build_support_call(Builder *b, Opcode op, Type result, ValueList operands);

/* ---- atomics.c ---- */

/* What an atomic update or store leaves in memory that held `old`. */
Value build_updated(Builder *b, Value atomic, Value old);
/* A loop around an OP_CMPXCHG that is no narrower than `narrowest`. Splits the block, and gives the old value. */
Value build_atomic_loop(Builder *b, Value atomic, Type narrowest);

#endif
