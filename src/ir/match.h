/* Small tests for the shape of a value. */
#ifndef HEDDLE_IR_MATCH_H
#define HEDDLE_IR_MATCH_H

#include "ir/ir.h"

/* The first and second operands of an instruction with a fixed number of them. */
static inline Value left_of(const Function *fn, Value value)
{
    return resolve(fn, fn->insts[value].args[0]);
}
static inline Value right_of(const Function *fn, Value value)
{
    return resolve(fn, fn->insts[value].args[1]);
}

static inline uint8_t flags_of(const Function *fn, Value value)
{
    return fn->insts[value].flags;
}
static inline Predicate predicate_of(const Function *fn, Value compare)
{
    return (Predicate)fn->insts[compare].detail;
}
static inline bool is_equality(Predicate predicate)
{
    return predicate == ICMP_EQ || predicate == ICMP_NE;
}
static inline bool is_extension(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_ZEXT || op_of(fn, value) == OP_SEXT;
}
/* An OP_CONST or OP_WIDE_CONST. */
static inline bool is_literal(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_CONST || op_of(fn, value) == OP_WIDE_CONST;
}

static inline bool is_load_or_store(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_LOAD || op_of(fn, value) == OP_STORE;
}
/* One of those that is neither volatile nor atomic. */
static inline bool is_plain_access(const Function *fn, Value value)
{
    return is_load_or_store(fn, value) && access_is_plain(inst_of(fn, value)->access);
}
/* What an OP_LOAD or OP_STORE moves. */
static inline Type accessed_type(const Function *fn, Value access)
{
    return type_of(fn, op_of(fn, access) == OP_STORE ? right_of(fn, access) : access);
}

static inline bool match_const(const Function *fn, Value value, uint64_t *bits)
{
    if (!is_const(fn, value))
        return false;
    *bits = immediate_of(fn, value);
    return true;
}

/* `x op constant` */
static inline bool match_with_const(const Function *fn, Value value, Opcode op, Value *x, uint64_t *bits)
{
    if (op_of(fn, value) != op || !match_const(fn, right_of(fn, value), bits))
        return false;
    *x = left_of(fn, value);
    return true;
}

static inline bool is_all_ones(const Function *fn, Value value)
{
    return const_equals(fn, value, low_bits_mask(element_bits(type_of(fn, value))));
}

/* These give x, or NO_VALUE. */
static inline Value match_not(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_XOR && is_all_ones(fn, right_of(fn, value)) ? left_of(fn, value) : NO_VALUE;
}
static inline Value match_negation(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_SUB && const_equals(fn, left_of(fn, value), 0) ? right_of(fn, value) : NO_VALUE;
}
static inline Value match_unary(const Function *fn, Value value, Opcode op)
{
    return op_of(fn, value) == op ? left_of(fn, value) : NO_VALUE;
}

/* If `value` is a commuting `op` of `one` and something else, gives that. */
static inline Value match_partner(const Function *fn, Value value, Opcode op, Value one)
{
    if (op_of(fn, value) != op)
        return NO_VALUE;
    Value x = left_of(fn, value), y = right_of(fn, value);
    if (x == one)
        return y;
    return y == one ? x : NO_VALUE;
}

static inline bool only_jumps(const Function *fn, Block block)
{
    return op_of(fn, first_value(fn, block)) == OP_JUMP;
}

#endif
