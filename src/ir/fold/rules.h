/* What the files of the folder share. Each rule set has the contract of `fold_inst`.
 *
 * Nothing here knows how often a value is used, so a rule may not make the code worse when the instructions that
 * it looks through stay. Canonical form: a constant is the right operand, `x - c` is `x + -c`, powers of two are
 * shifts, comparisons with a constant are strict, and an address adds its constant offset last. */
#ifndef HEDDLE_IR_FOLD_RULES_H
#define HEDDLE_IR_FOLD_RULES_H

#include "ir/analysis/known_bits.h"
#include "ir/fold/fold.h"
#include "ir/match.h"

/* False for NaN, and for types wider than a double. */
bool match_float(const Function *fn, Value value, double *number);

Value fold_arithmetic(Builder *b, Inst *inst);
Value fold_bitwise(Builder *b, Inst *inst);
Value fold_shift(Builder *b, Inst *inst);
Value fold_integer_compare(Builder *b, Inst *inst);
/* An and, an or or an exclusive or of two conditions. */
Value fold_joined_conditions(Builder *b, Inst *inst);
Value fold_select(Builder *b, Inst *inst);
Value fold_conversion(Builder *b, Inst *inst);
Value fold_float(Builder *b, Inst *inst);
Value fold_ptr_add(Builder *b, Inst *inst);

/* Turns `inst` into another instruction of its type, and folds that. */
static inline Value become(Builder *b, Inst *inst, Opcode op, uint8_t flags, Value x, Value y)
{
    *inst = (Inst){.op = (uint8_t)op, .flags = flags, .type = inst->type, .args = {x, y}};
    return fold_inst(b, inst);
}

static inline Value become_with_const(Builder *b, Inst *inst, Opcode op, uint8_t flags, Value x, uint64_t bits)
{
    return become(b, inst, op, flags, x, const_bits(b->fn, inst->type, bits));
}

static inline Value become_compare(Builder *b, Inst *inst, Predicate predicate, Value x, Value y)
{
    *inst =
        (Inst){.op = predicate < ICMP_EQ ? OP_FCMP : OP_ICMP, .type = inst->type, .args = {x, y}, .detail = predicate};
    return fold_inst(b, inst);
}

#endif
