/* Folding rules for conversions. */
#include "ir/fold/rules.h"

#include <assert.h>

static Value become_conversion(Builder *b, Inst *inst, Opcode op, Value x)
{
    return type_of(b->fn, x) == inst->type ? x : become(b, inst, op, 0, x, NO_VALUE);
}

static uint32_t bits_of(const Function *fn, Value value)
{
    return element_bits(type_of(fn, value));
}

/* What `value` extends, if that is of `type` or a constant that fits it. */
static Value match_narrow(Builder *b, Value value, Opcode extension, Type type)
{
    Function *fn = b->fn;
    assert(IS_AMONG(extension, OP_ZEXT, OP_SEXT, OP_FPEXT));
    if (!is_literal(fn, value))
        return op_of(fn, value) == extension && type_of(fn, left_of(fn, value)) == type ? left_of(fn, value) : NO_VALUE;
    Inst narrowing = {.op = extension == OP_FPEXT ? OP_FPTRUNC : OP_TRUNC, .type = type, .args = {value}};
    Inst widening = {.op = (uint8_t)extension, .type = type_of(fn, value), .args = {evaluate_constant(fn, &narrowing)}};
    return widening.args[0] && evaluate_constant(fn, &widening) == value ? widening.args[0] : NO_VALUE;
}

/* The high half of a 128-bit product of 64-bit factors. */
static Value fold_high_product(Builder *b, Inst *inst, Value shift)
{
    Function *fn = b->fn;
    Value product = left_of(fn, shift);
    if (op_of(fn, product) != OP_MUL || right_of(fn, shift) != const_bits(fn, TYPE_I128, 64))
        return NO_VALUE;
    Opcode extension = op_of(fn, left_of(fn, product));
    if (extension != OP_ZEXT && extension != OP_SEXT)
        return NO_VALUE;
    Value x = match_narrow(b, left_of(fn, product), extension, TYPE_I64);
    Value y = match_narrow(b, right_of(fn, product), extension, TYPE_I64);
    return x && y ? become(b, inst, extension == OP_ZEXT ? OP_UMULH : OP_SMULH, 0, x, y) : NO_VALUE;
}

/* A word of two that were joined and then shifted, as CUDA's funnel shifts are written. */
static Value fold_joined_words(Builder *b, Value shift)
{
    Function *fn = b->fn;
    bool goes_left = const_equals(fn, right_of(fn, shift), 32) && op_of(fn, left_of(fn, shift)) == OP_SHL;
    Value moved = goes_left ? left_of(fn, shift) : shift, joined = left_of(fn, moved), count = right_of(fn, moved);
    if (op_of(fn, joined) != OP_OR || range_unsigned_max(known_range(fn, count)) >= 32)
        return NO_VALUE;
    for (uint32_t i = 0; i < 2; i++) {
        Value high, low = match_narrow(b, operand(fn, joined, !i), OP_ZEXT, TYPE_I32);
        uint64_t places;
        if (!low || !match_with_const(fn, operand(fn, joined, i), OP_SHL, &high, &places) || places != 32)
            continue;
        Value operands[] = {build_convert(b, OP_TRUNC, TYPE_I32, high), low,
                            build_convert(b, OP_TRUNC, TYPE_I32, count)};
        return build_ternary(b, goes_left ? OP_FSHL : OP_FSHR, operands[0], operands[1], operands[2]);
    }
    return NO_VALUE;
}

static Value fold_trunc(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(bits_of(fn, inst->args[0]) > element_bits(inst->type));
    Value x = inst->args[0];
    Opcode op = op_of(fn, x);
    uint32_t bits = element_bits(inst->type);
    if (op == OP_TRUNC || is_extension(fn, x))
        return become_conversion(b, inst, bits_of(fn, left_of(fn, x)) > bits ? OP_TRUNC : op, left_of(fn, x));
    if (type_of(fn, x) == TYPE_I128 && bits == 64 && (op == OP_LSHR || op == OP_ASHR))
        return fold_high_product(b, inst, x);
    if (type_of(fn, x) == TYPE_I64 && bits == 32 && op == OP_LSHR)
        return fold_joined_words(b, x);
    if (op != OP_AND && op != OP_OR && op != OP_XOR && op != OP_ADD && op != OP_SHL)
        return NO_VALUE;

    uint64_t kept = low_bits_mask(bits);
    if (op == OP_SHL)
        return kept & ~known_bits(fn, x).zeros ? NO_VALUE : const_bits(fn, inst->type, 0);
    for (uint32_t i = 0; i < 2; i++) {
        KnownBits known = known_bits(fn, operand(fn, x, i));
        if (!(kept & ~(op == OP_AND ? known.ones : known.zeros)))
            return become_conversion(b, inst, OP_TRUNC, operand(fn, x, !i));
    }
    return NO_VALUE;
}

static Value fold_extension(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(bits_of(fn, inst->args[0]) < element_bits(inst->type));
    Value x = inst->args[0];
    if (op_of(fn, x) == OP_ZEXT || op_of(fn, x) == inst->op)
        return become_conversion(b, inst, op_of(fn, x), left_of(fn, x));
    Value whole = match_unary(fn, x, OP_TRUNC);
    if (whole && bits_of(fn, whole) <= 64) {
        uint32_t dropped = bits_of(fn, whole) - bits_of(fn, x);
        bool loses_nothing = inst->op == OP_SEXT
                                 ? known_sign_bits(fn, whole) > dropped
                                 : known_bits(fn, whole).zeros >> bits_of(fn, x) == low_bits_mask(dropped);
        if (loses_nothing)
            return become_conversion(b, inst, bits_of(fn, whole) > element_bits(inst->type) ? OP_TRUNC : inst->op,
                                     whole);
        if (inst->op == OP_ZEXT && type_of(fn, whole) == inst->type && bits_of(fn, x) < 32)
            return become_with_const(b, inst, OP_AND, 0, whole, low_bits_mask(bits_of(fn, x)));
    }
    /* A sum stays sign-extended: that is how its terms and a loop's counters are told apart. */
    bool is_sum = IS_AMONG(op_of(fn, x), OP_ADD, OP_SUB, OP_MUL);
    if (inst->op == OP_SEXT && !is_sum && is_known_nonnegative(fn, x))
        return become_conversion(b, inst, OP_ZEXT, x);
    return NO_VALUE;
}

/* A double has more than twice a float's digits, so these operations round the same done in either. */
static Value fold_fptrunc(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0];
    Opcode op = op_of(fn, x);
    if (op == OP_FPEXT && type_of(fn, left_of(fn, x)) == inst->type)
        return left_of(fn, x);
    bool is_binary = opcode_table[op].operand_count == 2;
    bool may_narrow = opcode_has(op, TRAIT_FLOAT_ARITHMETIC) && op != OP_FMA && op != OP_FMULADD;
    if (type_kind(inst->type) != TYPE_F32 || bits_of(fn, x) != 64 || !may_narrow)
        return NO_VALUE;
    Value left = match_narrow(b, left_of(fn, x), OP_FPEXT, inst->type);
    Value right = left && is_binary ? match_narrow(b, right_of(fn, x), OP_FPEXT, inst->type) : NO_VALUE;
    return left && (right || !is_binary) ? become(b, inst, op, flags_of(fn, x), left, right) : NO_VALUE;
}

static Value fold_int_to_float(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0];
    if (is_extension(fn, x) && bits_of(fn, left_of(fn, x)) == 32 && op_of(fn, x) == OP_SEXT && inst->op == OP_SITOFP)
        return become_conversion(b, inst, OP_SITOFP, left_of(fn, x));
    if (op_of(fn, x) == OP_ZEXT && bits_of(fn, left_of(fn, x)) == 32 && is_known_nonnegative(fn, left_of(fn, x)))
        return become_conversion(b, inst, OP_SITOFP, left_of(fn, x));
    if (inst->op == OP_UITOFP && !target_is_gpu(fn->module->target) && is_known_nonnegative(fn, x))
        return become_conversion(b, inst, OP_SITOFP, x);
    return NO_VALUE;
}

/* A float holds any integer of 16 bits exactly. */
static Value fold_float_to_int(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0];
    if (!IS_AMONG(op_of(fn, x), OP_SITOFP, OP_UITOFP) || bits_of(fn, x) < 32 || bits_of(fn, left_of(fn, x)) > 16)
        return NO_VALUE;
    return build_resize(b, inst->type, left_of(fn, x), op_of(fn, x) == OP_SITOFP);
}

Value fold_conversion(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], source;
    if (type_of(fn, x) == inst->type)
        return x;
    switch ((Opcode)inst->op) {
    case OP_TRUNC: return fold_trunc(b, inst);
    case OP_ZEXT:
    case OP_SEXT: return fold_extension(b, inst);
    case OP_FPTRUNC: return fold_fptrunc(b, inst);
    case OP_FPEXT: return op_of(fn, x) == OP_FPEXT ? become_conversion(b, inst, OP_FPEXT, left_of(fn, x)) : NO_VALUE;
    case OP_SITOFP:
    case OP_UITOFP: return fold_int_to_float(b, inst);
    case OP_FPTOSI:
    case OP_FPTOUI: return fold_float_to_int(b, inst);
    case OP_BITCAST:
        if (op_of(fn, x) == OP_UNDEF)
            return const_undef(fn, inst->type);
        return op_of(fn, x) == OP_BITCAST ? become_conversion(b, inst, OP_BITCAST, left_of(fn, x)) : NO_VALUE;
    case OP_PTRTOINT: source = match_unary(fn, x, OP_INTTOPTR); break;
    case OP_INTTOPTR: source = match_unary(fn, x, OP_PTRTOINT); break;
    case OP_SPACE_CAST: source = match_unary(fn, x, OP_SPACE_CAST); break;
    default: return NO_VALUE;
    }
    return source && type_of(fn, source) == inst->type ? source : NO_VALUE;
}
