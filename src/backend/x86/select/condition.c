/* Conditions: computed into the flags right before the branch, move or set that reads them. */
#include "backend/x86/select/selector.h"

#include <assert.h>

static X86Condition integer_condition(Predicate predicate)
{
    static const uint8_t conditions[] = {
        [ICMP_EQ] = CC_E,   [ICMP_NE] = CC_NE, [ICMP_UGT] = CC_A,  [ICMP_UGE] = CC_AE, [ICMP_ULT] = CC_B,
        [ICMP_ULE] = CC_BE, [ICMP_SGT] = CC_G, [ICMP_SGE] = CC_GE, [ICMP_SLT] = CC_L,  [ICMP_SLE] = CC_LE,
    };
    return conditions[predicate];
}

void x86_compare_with_constant(Selector *s, Source x, X86Size size, int64_t y, X86Condition condition)
{
    y = sign_extend((uint64_t)y, 8U << size);
    if (fits_signed(y, 32))
        EMIT(s, X86_CMP_IMM, .size = size, .condition = condition, .rm = x, .immediate = y);
    else
        EMIT(s, X86_CMP_TO, .size = size, .in = {x86_constant_register(s, y)}, .rm = x);
}

/* Sets the flags for `x & bits`, looking at as few bytes as it can. Returns the condition for a nonzero result. */
static X86Condition test_constant_bits(Selector *s, Value x, uint64_t bits)
{
    X86Size size = element_size(type_of(s->fn, x));
    uint32_t first_byte = bits ? trailing_zeros(bits) / 8 : 0;
    if (x86_is_foldable_load(s, x) && bits >> 8 * first_byte <= UINT8_MAX) {
        Address byte = address_plus(x86_match_address(s, operand(s->fn, x, 0)), first_byte);
        EMIT(s, X86_TEST_IMM, .size = SIZE_8, .rm = in_memory(byte), .immediate = (int8_t)(bits >> 8 * first_byte));
        return CC_NE;
    }
    if (bits <= UINT32_MAX)
        size = bits <= UINT8_MAX ? SIZE_8 : SIZE_32;
    Source source = x86_source_of(s, x, size);
    if (size < SIZE_64 || fits_signed((int64_t)bits, 32)) {
        EMIT(s, X86_TEST_IMM, .size = size, .rm = source, .immediate = sign_extend(bits, 8U << size));
    } else if (is_power_of_two(bits)) {
        EMIT(s, X86_BT_IMM, .size = size, .rm = source, .immediate = trailing_zeros(bits));
        return CC_B;
    } else {
        EMIT(s, X86_TEST, .size = size, .in = {x86_constant_register(s, (int64_t)bits)}, .rm = source);
    }
    return CC_NE;
}

static X86Condition test_one_bit(Selector *s, Value x, Value position)
{
    EMIT(s, X86_BT, .size = working_size(type_of(s->fn, x)), .in = {use(s, position)}, .rm = in_register(use(s, x)));
    return CC_B;
}

/* Returns the condition for a nonzero conjunction. */
static X86Condition test_bits(Selector *s, Value conjunction)
{
    const Function *fn = s->fn;
    Value x = operand(fn, conjunction, 0), y = operand(fn, conjunction, 1);
    if (const_equals(fn, y, 1) && is_absorbable(s, x, OP_LSHR) && !is_const(fn, operand(fn, x, 1)))
        return test_one_bit(s, operand(fn, x, 0), operand(fn, x, 1));
    if (is_const(fn, y))
        return test_constant_bits(s, x, immediate_of(fn, y));
    for (uint32_t side = 0; side < 2; side++) {
        Value bit = operand(fn, conjunction, side);
        if (is_absorbable(s, bit, OP_SHL) && const_equals(fn, operand(fn, bit, 0), 1))
            return test_one_bit(s, operand(fn, conjunction, !side), operand(fn, bit, 1));
    }
    bool swaps = x86_is_foldable_load(s, y);
    X86Size size = element_size(type_of(fn, x));
    Virtual other = use(s, swaps ? x : y);
    EMIT(s, X86_TEST, .size = size, .in = {other}, .rm = x86_source_of(s, swaps ? y : x, size));
    return CC_NE;
}

static X86Condition compare_to_immediate(Selector *s, Predicate predicate, Value x, int64_t y)
{
    const Function *fn = s->fn;
    X86Size size = element_size(type_of(fn, x));
    X86Condition condition = integer_condition(predicate);
    bool is_equality = predicate == ICMP_EQ || predicate == ICMP_NE;
    if (is_equality && (y == 0 || y == -1) && op_of(fn, x) == OP_BITCAST && is_mask(type_of(fn, operand(fn, x, 0))))
        return x86_test_mask(s, operand(fn, x, 0), y) ^ ((predicate == ICMP_EQ) == (y == 0));
    if (is_equality && y == 0 && is_absorbable(s, x, OP_AND))
        return test_bits(s, x) ^ (predicate == ICMP_EQ);
    if ((predicate == ICMP_SLT && y == 0) || (predicate == ICMP_SGT && y == -1)) {
        condition = y ? CC_NS : CC_S;
        y = 0;
    } else if (y == 1 && (predicate == ICMP_SLT || predicate == ICMP_SGE)) {
        condition = predicate == ICMP_SLT ? CC_LE : CC_G;
        y = 0;
    }
    if (size == SIZE_16 && !fits_signed(y, 8)) { /* a 16-bit immediate stalls the decoder */
        bool is_signed = predicate_is_signed(predicate);
        Virtual wide = x86_use_extended(s, x, is_signed, SIZE_32);
        x86_compare_with_constant(s, in_register(wide), SIZE_32, is_signed ? y : y & UINT16_MAX, condition);
    } else {
        x86_compare_with_constant(s, x86_source_of(s, x, size), size, y, condition);
    }
    return condition;
}

static X86Condition compare_integers(Selector *s, Predicate predicate, Value x, Value y)
{
    const Function *fn = s->fn;
    if (type_of(fn, x) == TYPE_I128)
        return x86_compare_int128(s, predicate, x, y);
    if (!is_const(fn, y) && (is_const(fn, x) || (x86_is_foldable_load(s, x) && !x86_is_foldable_load(s, y))))
        return compare_integers(s, predicate_swapped(predicate), y, x);
    int64_t immediate;
    if (x86_is_immediate(s, y, &immediate))
        return compare_to_immediate(s, predicate, x, immediate);
    X86Size size = element_size(type_of(fn, x));
    Virtual first = use(s, x);
    EMIT(s, X86_CMP, .size = size, .in = {first}, .rm = x86_source_of(s, y, size));
    return integer_condition(predicate);
}

static X86Condition compare_floats(Selector *s, Predicate predicate, Value x, Value y)
{
    /* Unordered operands set the zero, parity and carry flags. */
    static const uint8_t conditions[] = {
        [FCMP_OEQ] = CC_E_AND_NP, [FCMP_OGT] = CC_A, [FCMP_OGE] = CC_AE, [FCMP_ONE] = CC_NE, [FCMP_ORD] = CC_NP,
        [FCMP_UNO] = CC_P,        [FCMP_UEQ] = CC_E, [FCMP_ULT] = CC_B,  [FCMP_ULE] = CC_BE, [FCMP_UNE] = CC_NE_OR_P,
    };
    if (predicate == FCMP_OLT || predicate == FCMP_OLE || predicate == FCMP_UGT || predicate == FCMP_UGE)
        return compare_floats(s, predicate_swapped(predicate), y, x);
    Type type = type_of(s->fn, x);
    X86Condition condition = conditions[predicate];
    if (type == TYPE_F80) {
        x86_push_x87(s, y);
        x86_push_x87(s, x);
        EMIT(s, X86_FUCOMIP);
        EMIT(s, X86_FPOP);
        return condition;
    }
    bool signals = function_has(s->fn, ATTR_STRICT_FP) && ((condition & ~1) == CC_B || (condition & ~1) == CC_BE);
    Virtual first = use(s, x);
    EMIT(s, (signals ? X86_COMISS : X86_UCOMISS) + (type == TYPE_F64), .in = {first},
         .rm = x86_source_of(s, y, element_size(type)));
    return condition;
}

static X86Condition test_overflow(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    Virtual x = use(s, operand(s->fn, value, 0)), y = use(s, operand(s->fn, value, 1));
    X86Size size = element_size(type_of(s->fn, operand(s->fn, value, 0)));
    X86Opcode opcode = op == OP_SMUL_OVERFLOWS ? X86_IMUL : overflow_tested_operation(op) == OP_ADD ? X86_ADD : X86_CMP;
    if (op == OP_UMUL_OVERFLOWS)
        x86_emit_wide_multiply(s, X86_MUL_WIDE, size, x, in_register(y));
    else
        EMIT(s, opcode, .size = size, .sets_flags = true, .in = {x}, .rm = in_register(y));
    return op == OP_UADD_OVERFLOWS || op == OP_USUB_OVERFLOWS ? CC_B : CC_O;
}

static X86Condition compute_condition(Selector *s, Value value)
{
    const Function *fn = s->fn;
    uint32_t detail = inst_of(fn, value)->detail;
    switch (op_of(fn, value)) {
    case OP_ICMP: return compare_integers(s, detail, operand(fn, value, 0), operand(fn, value, 1));
    case OP_FCMP: return compare_floats(s, detail, operand(fn, value, 0), operand(fn, value, 1));
    case OP_TRUNC: return test_constant_bits(s, operand(fn, value, 0), 1);
    case OP_REDUCE: return x86_test_mask(s, operand(fn, value, 0), detail == OP_AND);
    default: assert(opcode_has(op_of(s->fn, value), TRAIT_OVERFLOW_TEST)); return test_overflow(s, value);
    }
}

/* Whether it is better to compute a condition again here than to keep its result in a register. */
static bool is_worth_repeating(const Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    bool sets_flags = op == OP_ICMP || op == OP_TRUNC || op == OP_REDUCE || opcode_has(op, TRAIT_OVERFLOW_TEST) ||
                      (op == OP_FCMP && !function_has(fn, ATTR_STRICT_FP));
    if (!sets_flags)
        return false;
    Block block = block_of(fn, value);
    if (block == s->block)
        return true;
    if (op == OP_ICMP && is_const(fn, operand(fn, value, 1)) && op_of(fn, operand(fn, value, 0)) != OP_BITCAST)
        return true;
    return s->uses[value] == 1 && loop_of(&s->loops, block) == loop_of(&s->loops, s->block);
}

X86Condition x86_emit_condition(Selector *s, Value value)
{
    const Function *fn = s->fn;
    if (is_absorbable(s, value, OP_XOR) && x86_complemented(s, value))
        return x86_emit_condition(s, x86_complemented(s, value)) ^ 1;
    if (!is_worth_repeating(s, value)) {
        x86_compare_with_constant(s, in_register(use(s, value)), SIZE_32, 0, CC_NE);
        return CC_NE;
    }
    /* A comparison that is made several times must not take a load with it. */
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count && s->uses[value] > 1; i++)
        s->uses[operands.at[i]]++;
    return compute_condition(s, value);
}

/* Returns a register whose low byte is 0 or 1, and leaves the flags set for that if it took two conditions. */
static Virtual read_flags(Selector *s, X86Condition condition)
{
    if (condition < CC_E_AND_NP)
        return EMIT(s, X86_SET, .condition = condition);
    bool is_equal = condition == CC_E_AND_NP;
    Virtual first = read_flags(s, is_equal ? CC_E : CC_NE), second = read_flags(s, is_equal ? CC_NP : CC_P);
    return EMIT(s, is_equal ? X86_AND : X86_OR, .size = SIZE_8, .sets_flags = true, .in = {first},
                .rm = in_register(second));
}

Virtual x86_read_flags(Selector *s, X86Condition condition)
{
    return x86_emit_unary(s, X86_MOVZB, SIZE_32, read_flags(s, condition));
}

/* Never gives a condition that takes two instructions to read. */
static X86Condition emit_simple_condition(Selector *s, Value value)
{
    X86Condition condition = x86_emit_condition(s, value);
    if (condition < CC_E_AND_NP)
        return condition;
    read_flags(s, condition);
    return CC_NE;
}

void x86_select_boolean(Selector *s, Value value)
{
    x86_define(s, value, x86_read_flags(s, compute_condition(s, value)));
}

static Virtual choose_register(Selector *s, Value value, X86Condition condition, Virtual if_true, Virtual if_false)
{
    Type type = type_of(s->fn, value);
    if (is_general(type))
        return EMIT(s, X86_CMOV, .size = working_size(type), .condition = condition, .in = {if_false},
                    .rm = in_register(if_true));
    X86Size length = x86_shape_of(s, value).part;
    Virtual result = x86_new_register(s, x86_file_of(s, type), length);
    x86_emit_raw(s, PSEUDO_CHOOSE, (X86Modifiers){.length = length, .condition = condition},
                 OPERAND_LIST(tied_def_operand(result, 1), with_role(use_operand(if_false), ROLE_TIED),
                              with_role(use_operand(if_true), 1)),
                 NULL);
    return result;
}

/* Whether this is the last use of a value, as far as is cheap to tell. */
static bool dies_here(const Selector *s, Value value)
{
    return is_floating(s->fn, value) ? op_of(s->fn, value) != OP_PARAM : !is_needed(s, value);
}

void x86_select_choice(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    if (is_float(type) && x86_select_float_choice(s, value))
        return;
    /* The move overwrites one side, which should be one that is not needed afterwards. */
    bool swaps = dies_here(s, operand(fn, value, 1)) && !dies_here(s, operand(fn, value, 2));
    VectorShape shape = x86_shape_of(s, value);
    Virtual *sides = arena_uninitialized(s->scratch, Virtual, 2 * shape.count);
    for (uint32_t i = 0; i < 2 * shape.count; i++) {
        Value side = operand(fn, value, 1 + (i % 2 ^ swaps));
        sides[i] = is_mask(type) ? x86_use_mask_part(s, side, shape.lane, i / 2) : x86_use_part(s, side, i / 2);
    }
    X86Condition condition = emit_simple_condition(s, operand(fn, value, 0)) ^ swaps;
    for (uint32_t part = 0; part < shape.count; part++)
        x86_define_part(s, value, part, choose_register(s, value, condition, sides[2 * part], sides[2 * part + 1]));
}
