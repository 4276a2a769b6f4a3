/* 128-bit integers, as pairs of general registers. */
#include "backend/x86/select/selector.h"

static Pair use_pair(Selector *s, Value value)
{
    Virtual low = x86_use_part(s, value, 0);
    return (Pair){low, x86_use_part(s, value, 1)};
}

static Virtual sign_of(Selector *s, Virtual x)
{
    return x86_emit_immediate(s, X86_SAR_IMM, SIZE_64, x, 63);
}

static Pair combine(Selector *s, X86Opcode low_opcode, X86Opcode high_opcode, Pair x, Pair y)
{
    Virtual low = EMIT(s, low_opcode, .size = SIZE_64, .sets_flags = low_opcode != high_opcode, .in = {x.low},
                       .rm = in_register(y.low));
    return (Pair){low, x86_emit_binary(s, high_opcode, SIZE_64, x.high, y.high)};
}

static bool has_zero_high_half(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_ZEXT || op_of(fn, value) == OP_CONST;
}

static Pair multiply(Selector *s, Value x, Value y)
{
    const Function *fn = s->fn;
    bool is_signed = op_of(fn, x) == OP_SEXT && op_of(fn, y) == OP_SEXT;
    Virtual lows[] = {x86_use_part(s, x, 0), x86_use_part(s, y, 0)};
    Pair product =
        x86_emit_wide_multiply(s, is_signed ? X86_IMUL_WIDE : X86_MUL_WIDE, SIZE_64, lows[0], in_register(lows[1]));
    for (uint32_t side = 0; side < 2 && !is_signed; side++) {
        if (has_zero_high_half(fn, side ? y : x))
            continue;
        Virtual cross = x86_emit_binary(s, X86_IMUL, SIZE_64, x86_use_part(s, side ? y : x, 1), lows[!side]);
        product.high = x86_emit_binary(s, X86_ADD, SIZE_64, product.high, cross);
    }
    return product;
}

/* Bits move from the `leading` half into the `trailing` one: from low to high in a left shift. */
static Pair shift(Selector *s, Opcode op, Pair x, Value count)
{
    bool is_left = op == OP_SHL;
    X86Opcode single = is_left ? X86_SHL : op == OP_LSHR ? X86_SHR : X86_SAR, twin = is_left ? X86_SHLD : X86_SHRD;
    Virtual leading = is_left ? x.low : x.high, trailing = is_left ? x.high : x.low;
    Virtual fill = op == OP_ASHR ? sign_of(s, leading) : x86_constant_register(s, 0);
    if (!is_const(s->fn, count)) {
        Virtual bits = x86_use_part(s, count, 0);
        trailing = EMIT(s, twin, .size = SIZE_64, .in = {leading, bits}, .rm = in_register(trailing));
        leading = EMIT(s, single, .size = SIZE_64, .in = {bits}, .rm = in_register(leading));
        x86_emit_immediate(s, X86_TEST_IMM, SIZE_8, bits, 64);
        trailing = EMIT(s, X86_CMOV, .size = SIZE_64, .condition = CC_NE, .in = {trailing}, .rm = in_register(leading));
        leading = EMIT(s, X86_CMOV, .size = SIZE_64, .condition = CC_NE, .in = {leading}, .rm = in_register(fill));
    } else if (immediate_of(s->fn, count) >= 64) {
        int64_t bits = immediate_of(s->fn, count) % 64;
        trailing = bits ? x86_emit_immediate(s, single + X86_FORM_SHIFT_IMM, SIZE_64, leading, bits) : leading;
        leading = fill;
    } else {
        int64_t bits = (int64_t)immediate_of(s->fn, count);
        trailing = EMIT(s, twin + X86_FORM_SHIFT_IMM, .size = SIZE_64, .in = {leading}, .rm = in_register(trailing),
                        .immediate = bits);
        leading = x86_emit_immediate(s, single + X86_FORM_SHIFT_IMM, SIZE_64, leading, bits);
    }
    return is_left ? (Pair){leading, trailing} : (Pair){trailing, leading};
}

static Pair compute_int128(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    Value x = operand(s->fn, value, 0);
    if (op == OP_ZEXT || op == OP_SEXT) {
        Virtual low = x86_use_extended(s, x, op == OP_SEXT, SIZE_64);
        return (Pair){low, op == OP_SEXT ? sign_of(s, low) : x86_constant_register(s, 0)};
    }
    Value y = operand(s->fn, value, 1);
    if (op == OP_MUL)
        return multiply(s, x, y);
    Pair first = use_pair(s, x);
    if (op == OP_SHL || op == OP_LSHR || op == OP_ASHR)
        return shift(s, op, first, y);
    X86Opcode opcode = x86_arithmetic_opcode(op);
    assert(opcode);
    return combine(s, opcode, op == OP_ADD ? X86_ADC : op == OP_SUB ? X86_SBB : opcode, first, use_pair(s, y));
}

void x86_select_int128(Selector *s, Value value)
{
    Pair result = compute_int128(s, value);
    x86_define_part(s, value, 0, result.low);
    x86_define_part(s, value, 1, result.high);
}

X86Condition x86_compare_int128(Selector *s, Predicate predicate, Value x, Value y)
{
    if (predicate == ICMP_UGT || predicate == ICMP_ULE || predicate == ICMP_SGT || predicate == ICMP_SLE)
        return x86_compare_int128(s, predicate_swapped(predicate), y, x);
    Pair first = use_pair(s, x), second = use_pair(s, y);
    if (predicate == ICMP_EQ || predicate == ICMP_NE) {
        Pair difference = combine(s, X86_XOR, X86_XOR, first, second);
        EMIT(s, X86_OR, .size = SIZE_64, .sets_flags = true, .in = {difference.low},
             .rm = in_register(difference.high));
        return predicate == ICMP_EQ ? CC_E : CC_NE;
    }
    x86_emit_binary(s, X86_CMP, SIZE_64, first.low, second.low);
    EMIT(s, X86_SBB, .size = SIZE_64, .sets_flags = true, .in = {first.high}, .rm = in_register(second.high));
    return (predicate_is_signed(predicate) ? CC_L : CC_B) ^ (predicate == ICMP_UGE || predicate == ICMP_SGE);
}
