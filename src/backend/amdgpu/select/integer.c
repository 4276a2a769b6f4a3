/* Integers of up to 32 bits. */
#include "backend/amdgpu/select/selector.h"

typedef struct WordOperation {
    AmdOpcode scalar, vector;
    bool is_reversed; /* the vector form takes its second operand first */
    bool needs_extension, is_signed;
} WordOperation;

static const WordOperation word_operations[] = {
    [OP_ADD] = {S_ADD_I32, V_ADD_U32},
    [OP_SUB] = {S_SUB_I32, V_SUB_U32},
    [OP_MUL] = {S_MUL_I32, V_MUL_LO_U32},
    [OP_SMULH] = {S_MUL_HI_I32, V_MUL_HI_I32, .needs_extension = true, .is_signed = true},
    [OP_UMULH] = {S_MUL_HI_U32, V_MUL_HI_U32, .needs_extension = true},
    [OP_AND] = {S_AND_B32, V_AND_B32},
    [OP_OR] = {S_OR_B32, V_OR_B32},
    [OP_XOR] = {S_XOR_B32, V_XOR_B32},
    [OP_SHL] = {S_LSHL_B32, V_LSHLREV_B32, .is_reversed = true},
    [OP_LSHR] = {S_LSHR_B32, V_LSHRREV_B32, .is_reversed = true, .needs_extension = true},
    [OP_ASHR] = {S_ASHR_I32, V_ASHRREV_I32, .is_reversed = true, .needs_extension = true, .is_signed = true},
    [OP_SMIN] = {S_MIN_I32, V_MIN_I32, .needs_extension = true, .is_signed = true},
    [OP_SMAX] = {S_MAX_I32, V_MAX_I32, .needs_extension = true, .is_signed = true},
    [OP_UMIN] = {S_MIN_U32, V_MIN_U32, .needs_extension = true},
    [OP_UMAX] = {S_MAX_U32, V_MAX_U32, .needs_extension = true},
};

/* outer(inner(a, b), c) in one instruction. */
typedef struct Fusion {
    Opcode outer, inner;
    AmdOpcode opcode;
} Fusion;

static const Fusion fusions[] = {
    {OP_ADD, OP_SHL, V_LSHL_ADD_U32}, {OP_ADD, OP_ADD, V_ADD3_U32},     {OP_ADD, OP_XOR, V_XAD_U32},
    {OP_OR, OP_SHL, V_LSHL_OR_B32},   {OP_OR, OP_AND, V_AND_OR_B32},    {OP_OR, OP_OR, V_OR3_B32},
    {OP_XOR, OP_XOR, V_XOR3_B32},     {OP_SHL, OP_ADD, V_ADD_LSHL_U32}, {OP_SMIN, OP_SMIN, V_MIN3_I32},
    {OP_SMAX, OP_SMAX, V_MAX3_I32},   {OP_UMIN, OP_UMIN, V_MIN3_U32},   {OP_UMAX, OP_UMAX, V_MAX3_U32},
};

/* Splitting wide values leaves constant words that the optimizer never saw. */
static bool fold_words(Opcode op, Source a, Source b, Source *result)
{
    uint32_t x = (uint32_t)a.bits, y = (uint32_t)b.bits;
    if (b.kind != SOURCE_CONSTANT)
        return false;
    if (a.kind == SOURCE_CONSTANT) {
        switch (op) {
        case OP_ADD: *result = constant_word(x + y); return true;
        case OP_SUB: *result = constant_word(x - y); return true;
        case OP_AND: *result = constant_word(x & y); return true;
        case OP_OR: *result = constant_word(x | y); return true;
        case OP_SHL: *result = constant_word(x << y % 32); return true;
        case OP_LSHR: *result = constant_word(x >> y % 32); return true;
        case OP_ASHR: *result = constant_word((int32_t)x >> y % 32); return true;
        default: break;
        }
    }
    bool absorbs = y ? op == OP_OR && y == UINT32_MAX : op == OP_AND || op == OP_MUL || op == OP_UMULH;
    bool is_identity = y ? (op == OP_AND && y == UINT32_MAX) || (op == OP_MUL && y == 1)
                         : IS_AMONG(op, OP_ADD, OP_SUB, OP_OR, OP_XOR, OP_SHL, OP_LSHR, OP_ASHR);
    *result = unflagged(absorbs ? b : a);
    return absorbs || is_identity;
}

Source word_op(Selector *s, Opcode op, Source a, Source b)
{
    const WordOperation *operation = &word_operations[op];
    Source result;

    if (fold_words(op, a, b, &result) || (opcode_has(op, TRAIT_COMMUTES) && fold_words(op, b, a, &result)))
        return result;
    if (!is_vector_source(a) && !is_vector_source(b))
        return scalar_op(s, operation->scalar, 1, a, b);
    return operation->is_reversed ? vector_binary(s, operation->vector, b, a)
                                  : vector_binary(s, operation->vector, a, b);
}

Source extract_bits(Selector *s, Source word, uint32_t first, uint32_t count, bool is_signed)
{
    if (word.kind == SOURCE_CONSTANT)
        return constant_word(is_signed ? sign_extend(word.bits >> first, count)
                                       : (int64_t)(word.bits >> first & low_bits_mask(count)));
    if (first + count >= 32)
        return word_op(s, is_signed ? OP_ASHR : OP_LSHR, word, constant_word(first));
    if (!first && !is_signed)
        return word_op(s, OP_AND, word, constant_word((int64_t)low_bits_mask(count)));
    if (is_vector_source(word))
        return vector_op(s, is_signed ? V_BFE_I32 : V_BFE_U32, 1, word, constant_word(first), constant_word(count));
    return scalar_op(s, is_signed ? S_BFE_I32 : S_BFE_U32, 1, word, constant_word(count << 16 | first));
}

Source shift_and_or(Selector *s, Source shifted, uint32_t count, Source other)
{
    if (count && is_vector_source(shifted) && !source_equals(other, 0))
        return vector_op(s, V_LSHL_OR_B32, 1, shifted, constant_word(count), other);
    return word_op(s, OP_OR, word_op(s, OP_SHL, shifted, constant_word(count)), other);
}

/* Whether three sources fit one instruction without moves that would eat the gain. */
static bool fit_together(const Selector *s, const Source sources[3])
{
    uint32_t on_bus = 0, literals = 0;
    for (uint32_t i = 0; i < 3; i++) {
        bool is_literal_word =
            sources[i].kind == SOURCE_CONSTANT && inline_constant(sources[i].bits, 32) == AMD_LITERAL;
        literals += is_literal_word;
        on_bus += is_literal_word || sources[i].kind == SOURCE_SCALAR || sources[i].kind == SOURCE_FIXED;
    }
    return is_cdna(s->processor) ? on_bus <= 1 : on_bus <= 2 && literals <= 1;
}

static bool try_ternary(Selector *s, Value value, AmdOpcode opcode, Value a, Value b, Value c)
{
    Source sources[] = {word_of(s, a, 0), word_of(s, b, 0), word_of(s, c, 0)};
    if (!amd_has(s->processor, opcode) || !fit_together(s, sources))
        return false;
    hold(s, value, vector_op(s, opcode, 1, sources[0], sources[1], sources[2]));
    return true;
}

/* A shift reads five bits of its count. */
static Value shift_count(const Function *fn, Value count)
{
    Value unmasked;
    uint64_t mask;
    return match_with_const(fn, count, OP_AND, &unmasked, &mask) && (mask & 31) == 31 ? unmasked : count;
}

typedef enum { PRODUCT_FULL, PRODUCT_UNSIGNED_24, PRODUCT_SIGNED_24 } ProductKind;

static ProductKind product_kind(const Function *fn, Value product)
{
    Value x = left_of(fn, product), y = right_of(fn, product);
    if (type_bits(type_of(fn, product)) < 32 ||
        (known_bits(fn, y).zeros >> 24 == 0xff && known_bits(fn, x).zeros >> 24 == 0xff))
        return PRODUCT_UNSIGNED_24;
    return known_sign_bits(fn, y) > 8 && known_sign_bits(fn, x) > 8 ? PRODUCT_SIGNED_24 : PRODUCT_FULL;
}

static bool try_multiply_add(Selector *s, Value value, Value product, Value addend)
{
    Value x = left_of(s->fn, product), y = right_of(s->fn, product);
    ProductKind kind = product_kind(s->fn, product);

    if (kind != PRODUCT_FULL)
        return try_ternary(s, value, kind == PRODUCT_SIGNED_24 ? V_MAD_I32_I24 : V_MAD_U32_U24, x, y, addend);
    Source sources[] = {word_of(s, x, 0), word_of(s, y, 0), word_of(s, addend, 0)};
    bool is_small = sources[2].kind == SOURCE_CONSTANT && sources[2].bits <= 64;
    /* An addend that lives long would hold the whole pair, or have to be copied into it. */
    bool is_fresh = is_vector_source(sources[2]) && s->machine->values.at[sources[2].value].width == 1 &&
                    can_absorb(s, addend, op_of(s->fn, addend)) && opcode_has(op_of(s->fn, addend), TRAIT_PURE);
    if (!fit_together(s, sources) || !(is_small || is_fresh))
        return false;
    Source wide =
        vector_op_with_carry(s, V_MAD_U64_U32, 2, sources[0], sources[1], join_pair(s, sources[2], NO_SOURCE), NULL);
    hold(s, value, part_of(wide, 0, 1));
    return true;
}

/* x + (condition ? 1 : 0) takes the condition as a carry. */
static bool try_carry(Selector *s, Value value, Opcode op, Value x, Value bit)
{
    const Function *fn = s->fn;
    if (!is_extension(fn, bit) || !can_absorb(s, bit, op_of(fn, bit)) || type_of(fn, left_of(fn, bit)) != TYPE_I1 ||
        is_scalar_value(s, bit) || is_scalar_value(s, x))
        return false;
    AmdOpcode opcode = (op == OP_ADD) == (op_of(fn, bit) == OP_ZEXT) ? V_ADDC_CO_U32 : V_SUBBREV_CO_U32;
    Source carry = flagged(unflagged(whole_of(s, left_of(fn, bit))), SOURCE_MASK);
    hold(s, value, vector_op_with_carry(s, opcode, 1, constant_word(0), word_of(s, x, 0), carry, NULL));
    return true;
}

/* (mask & x) | (~mask & y), or ((x ^ y) & mask) ^ y. */
static bool try_bit_select(Selector *s, Value value, Value inner, Value other)
{
    const Function *fn = s->fn;
    for (uint32_t i = 0; i < 2; i++) {
        Value one = operand(fn, inner, i), rest = operand(fn, inner, 1 - i), mask = match_not(fn, one), x;
        if (op_of(fn, value) == OP_XOR && (x = match_partner(fn, one, OP_XOR, other)))
            return try_ternary(s, value, V_BFI_B32, rest, x, other);
        if (op_of(fn, value) == OP_OR && mask && (x = match_partner(fn, other, OP_AND, mask)))
            return try_ternary(s, value, V_BFI_B32, mask, x, rest);
    }
    return false;
}

static bool try_clamp(Selector *s, Value value, Opcode op)
{
    const Function *fn = s->fn;
    bool is_signed = op == OP_SMIN || op == OP_SMAX, is_min = op == OP_SMIN || op == OP_UMIN;
    Value inner = left_of(fn, value), outer_bound = right_of(fn, value);

    if (!can_absorb(s, inner, is_min ? op + 1 : op - 1) || !is_const(fn, outer_bound) ||
        !is_const(fn, right_of(fn, inner)))
        return false;
    Value low = is_min ? right_of(fn, inner) : outer_bound, high = is_min ? outer_bound : right_of(fn, inner);
    if (is_signed ? signed_const(fn, low) > signed_const(fn, high) : immediate_of(fn, low) > immediate_of(fn, high))
        return false;
    return try_ternary(s, value, is_signed ? V_MED3_I32 : V_MED3_U32, left_of(fn, inner), low, high);
}

static bool try_fusion(Selector *s, Value value, Opcode op)
{
    const Function *fn = s->fn;
    Value x = left_of(fn, value), y = right_of(fn, value);
    if ((op == OP_ADD || op == OP_SUB) &&
        (try_carry(s, value, op, x, y) || (op == OP_ADD && try_carry(s, value, op, y, x))))
        return true;
    for (uint32_t side = 0; side < (op == OP_SHL ? 1U : 2U); side++) {
        Value inner = operand(fn, value, side), other = operand(fn, value, 1 - side);
        Opcode inner_op = op_of(fn, inner) == OP_PTR_ADD ? OP_ADD : op_of(fn, inner);
        if (!can_absorb(s, inner, op_of(fn, inner)) || is_scalar_value(s, inner))
            continue;
        if (op == OP_ADD && inner_op == OP_MUL && try_multiply_add(s, value, inner, other))
            return true;
        if (inner_op == OP_AND && try_bit_select(s, value, inner, other))
            return true;
        for (const Fusion *fusion = fusions; fusion < fusions + COUNT_OF(fusions); fusion++) {
            if (fusion->outer == op && fusion->inner == inner_op && !s->has_absorbed[inner] &&
                try_ternary(s, value, fusion->opcode, left_of(fn, inner), right_of(fn, inner), other))
                return true;
        }
    }
    return opcode_has(op, TRAIT_MIN_MAX) && try_clamp(s, value, op);
}

/* (x >> first) & mask, and (x << up) >> down. */
static bool try_bit_field(Selector *s, Value value, Opcode op)
{
    const Function *fn = s->fn;
    uint32_t bits = type_bits(type_of(fn, value));
    uint64_t outer, inner;
    Value x;

    if (!match_const(fn, right_of(fn, value), &outer))
        return false;
    if (op == OP_AND && is_power_of_two(outer + 1) && match_with_const(fn, left_of(fn, value), OP_LSHR, &x, &inner) &&
        inner + count_ones(outer) <= bits)
        hold(s, value,
             flagged(extract_bits(s, word_of(s, x, 0), (uint32_t)inner, count_ones(outer), false),
                     SOURCE_ZERO_EXTENDED));
    else if ((op != OP_LSHR && op != OP_ASHR) || outer >= bits)
        return false;
    else {
        if (!match_with_const(fn, left_of(fn, value), OP_SHL, &x, &inner) || inner > outer)
            x = left_of(fn, value), inner = 0;
        Source field =
            extract_bits(s, word_of(s, x, 0), (uint32_t)(outer - inner), bits - (uint32_t)outer, op == OP_ASHR);
        hold(s, value, flagged(unflagged(field), op == OP_ASHR ? SOURCE_SIGN_EXTENDED : SOURCE_ZERO_EXTENDED));
    }
    return true;
}

static bool try_inverted(Selector *s, Value value, Opcode op)
{
    const Function *fn = s->fn;
    for (uint32_t side = 0; op == OP_AND && side < 2; side++) {
        Value inverted = match_not(fn, operand(fn, value, side));
        if (!inverted)
            continue;
        Source x = word_of(s, operand(fn, value, 1 - side), 0), y = word_of(s, inverted, 0);
        hold(s, value,
             is_vector_source(x) || is_vector_source(y) ? vector_op(s, V_BFI_B32, 1, y, constant_word(0), x)
                                                        : scalar_op(s, S_ANDN2_B32, 1, x, y));
        return true;
    }
    return false;
}

static void select_binary(Selector *s, Value value, Opcode op)
{
    const Function *fn = s->fn;
    const WordOperation *operation = &word_operations[op];
    Value x = left_of(fn, value), y = right_of(fn, value);
    uint32_t bits = type_bits(type_of(fn, value));
    bool is_shift = operation->is_reversed, is_per_lane = !is_scalar_value(s, x) || !is_scalar_value(s, y);
    bool extends = operation->needs_extension && bits < 32;

    if (try_bit_field(s, value, op) || try_inverted(s, value, op) ||
        (is_per_lane && !extends && try_fusion(s, value, op))) {
        s->has_absorbed[value] = op != OP_AND && op != OP_LSHR;
        return;
    }
    Source a = extends ? extended(s, x, operation->is_signed) : word_of(s, x, 0);
    Source b = is_shift  ? word_of(s, shift_count(fn, y), 0)
               : extends ? extended(s, y, operation->is_signed)
                         : word_of(s, y, 0);
    uint32_t extension = extends ? (operation->is_signed ? SOURCE_SIGN_EXTENDED : SOURCE_ZERO_EXTENDED) : 0;
    Source result;

    if (op == OP_AND && is_const(fn, y) && signed_const(fn, y) >= 0)
        b = flagged(b, SOURCE_ZERO_EXTENDED);
    if (opcode_has(op, TRAIT_BITWISE))
        extension =
            (a.flags & b.flags & SOURCE_EXTENDED) | (op == OP_AND ? (a.flags | b.flags) & SOURCE_ZERO_EXTENDED : 0);
    if (op == OP_MUL && is_per_lane && product_kind(fn, value) != PRODUCT_FULL)
        result = vector_binary(s, product_kind(fn, value) == PRODUCT_SIGNED_24 ? V_MUL_I32_I24 : V_MUL_U32_U24, a, b);
    else if (op == OP_MUL && is_per_lane && b.kind == SOURCE_CONSTANT && is_power_of_two(b.bits - 1))
        result = vector_op(s, V_LSHL_ADD_U32, 1, a, constant_word(log2_floor(b.bits - 1)), a);
    else if ((op == OP_SMULH || op == OP_UMULH) && bits < 32)
        result = word_op(s, op == OP_SMULH ? OP_ASHR : OP_LSHR, word_op(s, OP_MUL, a, b), constant_word(bits));
    else
        result = word_op(s, op, a, b);
    hold(s, value, flagged(unflagged(result), extension));
}

Source word_unary(Selector *s, AmdOpcode scalar, AmdOpcode vector, Source x)
{
    return is_vector_source(x) ? vector_unary(s, vector, 1, x) : scalar_op(s, scalar, 1, x, NO_SOURCE);
}

Source count_bits(Selector *s, Source word, Source addend)
{
    if (is_vector_source(word))
        return vector_binary(s, V_BCNT_U32_B32, word, addend);
    return word_op(s, OP_ADD, scalar_op(s, S_BCNT1_I32_B32, 1, word, NO_SOURCE), addend);
}

/* For a uniform value the result goes back to the scalar unit, where what follows it likely runs. */
Source permute_word(Selector *s, AmdOpcode opcode, Source a, Source b, Source c)
{
    Source result = vector_op(s, opcode, 1, a, b, c);
    return is_vector_source(a) || is_vector_source(b) || is_vector_source(c) ? result : in_sgpr(s, result);
}

static Source funnel_shift(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Source high = word_of(s, operand(fn, value, 0), 0), low = word_of(s, operand(fn, value, 1), 0);
    Source count = word_of(s, shift_count(fn, operand(fn, value, 2)), 0);

    if (count.kind == SOURCE_CONSTANT) /* RDNA's assembler takes no 32-bit literal here */
        count = constant_word((int64_t)(count.bits % 32));
    if (op_of(fn, value) == OP_FSHR)
        return permute_word(s, V_ALIGNBIT_B32, high, low, count);
    if (count.kind == SOURCE_CONSTANT && count.bits)
        return permute_word(s, V_ALIGNBIT_B32, high, low, constant_word(32 - (int64_t)count.bits));
    if (same_source(high, low))
        return permute_word(s, V_ALIGNBIT_B32, high, low, word_op(s, OP_SUB, constant_word(0), count));
    /* One bit first, since a shift by 32 cannot be said. */
    low = permute_word(s, V_ALIGNBIT_B32, high, low, constant_word(1));
    high = word_op(s, OP_LSHR, high, constant_word(1));
    return permute_word(s, V_ALIGNBIT_B32, high, low, word_op(s, OP_XOR, count, constant_word(-1)));
}

/* Narrow ones are widened beforehand. */
static Source select_bit_operation(Selector *s, Value value)
{
    Source x = word_of(s, left_of(s->fn, value), 0), count;
    switch (op_of(s->fn, value)) {
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(s, value);
    case OP_ABS:
        x = extended(s, left_of(s->fn, value), true);
        return is_vector_source(x) ? word_op(s, OP_SMAX, x, word_op(s, OP_SUB, constant_word(0), x))
                                   : scalar_op(s, S_ABS_I32, 1, x, NO_SOURCE);
    case OP_POPCOUNT: return count_bits(s, extended(s, left_of(s->fn, value), false), constant_word(0));
    case OP_BSWAP: return permute_word(s, V_PERM_B32, constant_word(0), x, constant_word(REVERSED_BYTES));
    case OP_BITREVERSE: return word_unary(s, S_BREV_B32, V_BFREV_B32, x);
    case OP_CLZ: count = word_unary(s, S_FLBIT_I32_B32, V_FFBH_U32, x); break;
    default: count = word_unary(s, S_FF1_I32_B32, V_FFBL_B32, x);
    }
    return flags_of(s->fn, value) & FLAG_NONZERO ? count : word_op(s, OP_UMIN, count, constant_word(32));
}

void select_integer(Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    if (op == OP_PTR_ADD || (opcode_has(op, TRAIT_INTEGER_ARITHMETIC) && opcode_table[op].operand_count == 2))
        select_binary(s, value, op == OP_PTR_ADD ? OP_ADD : op);
    else
        hold(s, value, unflagged(select_bit_operation(s, value)));
}
