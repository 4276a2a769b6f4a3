/* Computing in a wider type. A float holds a half's sum, product, quotient or root well enough that rounding twice
 * changes nothing. */
#include "backend/legalize/rules.h"

#include <assert.h>

Value build_resized_elements(Builder *b, Type element, Value x, bool is_signed)
{
    Function *fn = b->fn;
    Type type = with_element(type_of(fn, x), element);
    if (is_const(fn, x))
        return is_signed ? const_int(fn, type, signed_const(fn, x)) : const_bits(fn, type, immediate_of(fn, x));
    if (op_of(fn, x) == OP_SPLAT)
        return build_splat(b, type_lanes(type), build_resize(b, element, operand(fn, x, 0), is_signed));
    return build_resize(b, type, x, is_signed);
}

static Type promoted_type(Type type, Type word)
{
    Type element = is_float(type) ? TYPE_F32 : word;
    return element_bits(type) < element_bits(element) ? with_element(type, element) : type;
}

static bool reads_signed(const Inst *inst, uint32_t position)
{
    switch (inst->op) {
    /* Either extension keeps the unsigned order, and a mask's lanes are all ones already. */
    case OP_ICMP: return predicate_is_signed((Predicate)inst->detail) || is_vector(inst->type);
    case OP_ASHR: return position == 0;
    case OP_SDIV:
    case OP_SREM:
    case OP_SMULH:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_SITOFP:
    case OP_SADD_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: return true;
    default: return false;
    }
}

/* `x` holds the operands, extended from the type `narrow`. */
static Value build_on_words(Builder *b, Inst inst, ValueList x, Type narrow, Type word)
{
    Opcode op = inst.op;
    Type wide = type_of(b->fn, x.at[0]);
    uint32_t bits = element_bits(narrow), added_bits = element_bits(wide) - bits;
    if (opcode_has(op, TRAIT_OVERFLOW_TEST)) {
        assert(added_bits >= bits);
        Value exact = build_binary(b, overflow_tested_operation(op), x.at[0], x.at[1]);
        Value wrapped = build_resize(b, wide, build_resize(b, narrow, exact, false), reads_signed(&inst, 0));
        return build_compare(b, ICMP_NE, exact, wrapped);
    }
    switch (op) {
    case OP_SMULH:
    case OP_UMULH: return build_binary_const(b, OP_LSHR, build_binary(b, OP_MUL, x.at[0], x.at[1]), bits);
    case OP_CLZ: return build_binary_const(b, OP_SUB, build_unary(b, op, x.at[0]), added_bits);
    case OP_CTZ: return build_unary(b, op, build_binary_const(b, OP_OR, x.at[0], (int64_t)1 << bits));
    case OP_BSWAP:
    case OP_BITREVERSE: return build_binary_const(b, OP_LSHR, build_unary(b, op, x.at[0]), added_bits);
    case OP_FSHL:
    case OP_FSHR: {
        Value joined = build_binary(b, OP_OR, build_binary_const(b, OP_SHL, x.at[0], bits), x.at[1]);
        Value count = build_binary_const(b, OP_AND, x.at[2], bits - 1);
        if (op == OP_FSHR)
            return build_binary(b, OP_LSHR, joined, count);
        return build_binary_const(b, OP_LSHR, build_binary(b, OP_SHL, joined, count), bits);
    }
    default:
        if (!is_float(wide))
            inst.flags = 0;
        if (!opcode_has(op, TRAIT_COMPARISON))
            inst.type = promoted_type(inst.type, word);
        return build_inst(b, inst, x);
    }
}

Value build_promoted(Builder *b, Value value, Type word)
{
    Function *fn = b->fn;
    Inst inst = *inst_of(fn, value);
    assert(opcode_has(inst.op, TRAIT_LANEWISE) && inst.op != OP_SELECT);
    if (inst.op == OP_FMA)
        return build_narrow_fma(b, operand(fn, value, 0), operand(fn, value, 1), operand(fn, value, 2));
    Value x[INLINE_OPERANDS] = {0};
    Type narrow = type_of(fn, operand(fn, value, 0)), wide = promoted_type(narrow, word);
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++) {
        if (is_float(narrow))
            x[i] = build_convert(b, OP_FPEXT, wide, operand(fn, value, i));
        else
            x[i] = build_resized_elements(b, element_type(wide), operand(fn, value, i), reads_signed(&inst, i));
    }
    Value result = build_on_words(b, inst, (ValueList){x, count}, narrow, word);
    return build_convert(b, is_float(inst.type) ? OP_FPTRUNC : OP_TRUNC, inst.type, result);
}
