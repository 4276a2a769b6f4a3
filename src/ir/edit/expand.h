/* Operations in terms of simpler ones: one rule for each, for every target that lacks it. Each rule serves scalars and
 * vectors alike. */
#ifndef HEDDLE_IR_EDIT_EXPAND_H
#define HEDDLE_IR_EDIT_EXPAND_H

#include "ir/fold/builder.h"

/* The same lanewise operation as `value`, one lane at a time. */
Value build_lane_by_lane(Builder *b, Value value);

/* ---- Floating point ---- */

/* Narrows to `element` toward zero, and sets the last bit if that was inexact. Rounding the result again, to at least
 * two bits fewer, gives what a single rounding would. */
Value build_narrowed_to_odd(Builder *b, Type element, Value x);
/* The i16 bits of the bfloat nearest to an integer, or to a float of any other type. */
Value build_bfloat_bits(Builder *b, Value x, bool is_signed);
/* The float that equals a bfloat, whose bits may have any 16-bit type. */
Value build_float_from_bfloat(Builder *b, Value x);
/* A conversion to or from bfloat, without one. NO_VALUE if `value` is something else. */
Value build_bfloat_conversion(Builder *b, Value value);
/* A fused multiply-add of halves or bfloats, in doubles. */
Value build_narrow_fma(Builder *b, Value x, Value y, Value z);

/* IEEE 754's minimum and maximum, for which -0 is less than +0. `op` is OP_FMIN or OP_FMAX. */
typedef enum { NAN_WINS, NUMBER_WINS } NanRule;
Value build_ordered_extreme(Builder *b, Opcode op, NanRule rule, Value x, Value y);
/* Converts to the nearest integer of `bits` bits, extended to `to`. A NaN gives zero. */
Value build_saturating_conversion(Builder *b, Type to, uint32_t bits, Value x, bool is_signed);

/* ---- Memory ---- */

/* What an OP_ATOMIC_RMW stores. */
Value build_atomic_operation(Builder *b, AtomicOperation operation, Value old, Value x);

/* A plain or masked load or store, a gather or a scatter. */
typedef struct VectorAccess {
    Type type;
    Access access;
    Value base;
    Value indices, stored, mask; /* each may be absent */
} VectorAccess;

VectorAccess vector_access_of(const Function *fn, Value value);
Value build_lane_address(Builder *b, const VectorAccess *access, uint32_t lane);

#endif
