/* Folding rules for floating point. Without FLAG_REASSOCIATE or FLAG_FINITE each keeps the result exactly, except
 * for the sign and payload of a NaN. */
#include "ir/fold/rules.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static bool has_exact_reciprocal(Type type, double number)
{
    int exponent;
    return fabs(frexp(number, &exponent)) == 0.5 && abs(exponent) < (element_bits(type) == 16 ? 14 : 126);
}

static bool has_normal_reciprocal(Type type, double number)
{
    static const double least_half = 0x1p-14, greatest_half = 65504;
    double reciprocal = fabs(1 / number);
    if (type_kind(type) == TYPE_F16)
        return reciprocal >= least_half && reciprocal <= greatest_half;
    return isnormal((float)reciprocal);
}

static Value fold_sum(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1];
    bool is_add = inst->op == OP_FADD, is_loose = inst->flags & FLAG_REASSOCIATE;
    double number;
    if (match_float(fn, y, &number) && number == 0 && (is_loose || is_add == (signbit(number) != 0)))
        return x;
    if (!is_add && match_float(fn, x, &number) && number == 0 && (is_loose || signbit(number)))
        return become(b, inst, OP_FNEG, inst->flags, y, NO_VALUE);
    if (op_of(fn, y) == OP_FNEG)
        return become(b, inst, is_add ? OP_FSUB : OP_FADD, inst->flags, x, left_of(fn, y));
    if (is_add && op_of(fn, x) == OP_FNEG)
        return become(b, inst, OP_FSUB, inst->flags, y, left_of(fn, x));
    return NO_VALUE;
}

static Value fold_product(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1];
    Opcode op = (Opcode)inst->op;
    double number;
    if (op_of(fn, x) == OP_FNEG && op_of(fn, y) == OP_FNEG)
        return become(b, inst, op, inst->flags, left_of(fn, x), left_of(fn, y));
    if (!match_float(fn, y, &number))
        return NO_VALUE;
    if (fabs(number) == 1)
        return number > 0 ? x : become(b, inst, OP_FNEG, inst->flags, x, NO_VALUE);
    if (op_of(fn, x) == OP_FNEG)
        return become(b, inst, op, inst->flags, left_of(fn, x), const_float(fn, inst->type, -number));
    bool may_round = inst->flags & FLAG_REASSOCIATE && has_normal_reciprocal(inst->type, number);
    if (op == OP_FDIV && (may_round || has_exact_reciprocal(inst->type, number)))
        return become(b, inst, OP_FMUL, inst->flags, x, const_float(fn, inst->type, 1 / number));
    if (op == OP_FMUL && number == 0 && inst->flags == (FLAG_REASSOCIATE | FLAG_FINITE))
        return y;
    return NO_VALUE;
}

static Value fold_multiply_add(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], z = inst->args[2];
    double factor, other;
    if (match_float(fn, z, &other) && other == 0 && (signbit(other) || inst->flags & FLAG_REASSOCIATE))
        return become(b, inst, OP_FMUL, inst->flags, x, y);
    if (!match_float(fn, y, &factor))
        return NO_VALUE;
    if (fabs(factor) == 1)
        return become(b, inst, factor > 0 ? OP_FADD : OP_FSUB, inst->flags, z, x);
    return NO_VALUE;
}

static uint32_t possible_orders(const Function *fn, Value x, Value y)
{
    double number;
    if (!match_float(fn, y, &number))
        return is_const(fn, y) ? FCMP_UNO : FCMP_TRUE;
    bool is_magnitude = op_of(fn, x) == OP_FABS;
    if (number == -INFINITY || (is_magnitude && number <= 0))
        return is_magnitude && number < 0 ? FCMP_UGT : FCMP_UGE;
    return number == INFINITY ? FCMP_ULE : FCMP_TRUE;
}

static Value fold_float_compare(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Predicate predicate = (Predicate)inst->detail;
    Value x = inst->args[0], y = inst->args[1];
    double number;
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return const_bits(fn, inst->type, predicate == FCMP_TRUE);
    if (is_literal(fn, x) && !is_literal(fn, y))
        return become_compare(b, inst, predicate_swapped(predicate), y, x);
    if (x == y) { /* all that is left to ask is whether it is a NaN */
        Predicate reduced = (predicate & FCMP_OEQ ? FCMP_ORD : 0) | (predicate & FCMP_UNO);
        return reduced == predicate ? NO_VALUE : become_compare(b, inst, reduced, x, y);
    }
    uint32_t possible = possible_orders(fn, x, y);
    if (!(predicate & possible) || !(~predicate & possible))
        return const_bits(fn, inst->type, (predicate & possible) != 0);
    Value narrow = match_unary(fn, x, OP_FPEXT);
    if (!narrow || type_kind(type_of(fn, narrow)) != TYPE_F32)
        return NO_VALUE;
    if (op_of(fn, y) == OP_FPEXT && type_of(fn, left_of(fn, y)) == type_of(fn, narrow))
        return become_compare(b, inst, predicate, narrow, left_of(fn, y));
    if (match_float(fn, y, &number) && (float)number == number)
        return become_compare(b, inst, predicate, narrow, const_float(fn, type_of(fn, narrow), number));
    return NO_VALUE;
}

Value fold_float(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0];
    Opcode source = op_of(fn, x);
    double number;
    switch ((Opcode)inst->op) {
    case OP_FADD:
    case OP_FSUB: return fold_sum(b, inst);
    case OP_FMUL:
    case OP_FDIV: return fold_product(b, inst);
    case OP_FMA:
    case OP_FMULADD: return fold_multiply_add(b, inst);
    case OP_FCMP: return fold_float_compare(b, inst);
    case OP_FMIN:
    case OP_FMAX: return x == inst->args[1] ? x : NO_VALUE;
    case OP_FNEG: return match_unary(fn, x, OP_FNEG);
    case OP_FABS:
        if (source == OP_FNEG || source == OP_FABS || source == OP_COPYSIGN)
            return become(b, inst, OP_FABS, inst->flags, left_of(fn, x), NO_VALUE);
        return NO_VALUE;
    case OP_COPYSIGN:
        if (match_float(fn, inst->args[1], &number) && !signbit(number))
            return become(b, inst, OP_FABS, inst->flags, x, NO_VALUE);
        return NO_VALUE;
    case OP_SQRT: return NO_VALUE;
    default:
        assert(opcode_has((Opcode)inst->op, TRAIT_TO_WHOLE));
        return opcode_has(source, TRAIT_TO_WHOLE) || source == OP_SITOFP || source == OP_UITOFP ? x : NO_VALUE;
    }
}
