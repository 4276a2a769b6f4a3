/* 64-bit integers and pointers. */
#include "backend/amdgpu/select/selector.h"

typedef struct Pair {
    Source low, high;
} Pair;

/* A 64-bit value that is a 32-bit one, extended. */
typedef struct Narrow {
    Source word;
    bool fits_unsigned, fits_signed;
} Narrow;

static Pair pair_of(Selector *s, Value value)
{
    return (Pair){word_of(s, value, 0), word_of(s, value, 1)};
}

static Pair halves(Source source)
{
    return (Pair){part_of(source, 0, 1), part_of(source, 1, 1)};
}

static bool has_vector(Pair pair)
{
    return is_vector_source(pair.low) || is_vector_source(pair.high);
}

static bool has_zero_high_word(const Function *fn, Value value)
{
    return !is_pointer(type_of(fn, value)) && known_bits(fn, value).zeros >> 32 == UINT32_MAX;
}

static Narrow narrow_of(Selector *s, Value value)
{
    Source low = word_of(s, value, 0);
    return (Narrow){low, source_equals(word_of(s, value, 1), 0) || has_zero_high_word(s->fn, value),
                    known_sign_bits(s->fn, value) > 32};
}

static Pair add_scalars(Selector *s, bool subtracts, Pair a, Pair b)
{
    Draft draft;
    legalize_scalar_sources(s, &a.low, &b.low);
    legalize_scalar_sources(s, &a.high, &b.high);
    /* The low word is written first; being even, it cannot be the high word of an aligned pair. */
    bool is_safe = (!is_register_source(a.high) || a.high.part % 2) && (!is_register_source(b.high) || b.high.part % 2);
    Source sum = fresh_register(s, SCALAR_FILE, 2);

    draft_begin(&draft, s);
    draft_operand(&draft, with_flags(def_operand(sum.value), is_safe ? 0 : OPERAND_EARLY));
    for (uint32_t i = 0; i < 2; i++) {
        draft_code(&draft, subtracts ? (i ? S_SUBB_U32 : S_SUB_U32) : (i ? S_ADDC_U32 : S_ADD_U32));
        draft_refer(&draft, FIELD_DST, 0, i, 1);
        draft_read(&draft, 0, i ? a.high : a.low);
        draft_read(&draft, 1, i ? b.high : b.low);
    }
    draft_commit(&draft, INSTRUCTION_PURE | (is_safe ? INSTRUCTION_NEEDS_TUPLES : 0));
    return halves(sum);
}

static bool is_tuple_or_constant(Pair pair)
{
    return pair.low.kind == pair.high.kind && pair.low.value == pair.high.value &&
           (pair.low.kind == SOURCE_CONSTANT || (pair.low.part % 2 == 0 && pair.high.part == pair.low.part + 1));
}

static Pair add_pairs(Selector *s, bool subtracts, Pair a, Pair b)
{
    Source carry;
    if (source_equals(b.low, 0))
        return (Pair){a.low, word_op(s, subtracts ? OP_SUB : OP_ADD, a.high, b.high)};
    if (!has_vector(a) && !has_vector(b))
        return add_scalars(s, subtracts, a, b);
    if (!subtracts && amd_has(s->processor, V_LSHL_ADD_U64) && (is_tuple_or_constant(a) || is_tuple_or_constant(b)))
        return halves(vector_op(s, V_LSHL_ADD_U64, 2, join_pair(s, a.low, a.high), constant_word(0),
                                join_pair(s, b.low, b.high)));
    Source low = vector_op_with_carry(s, subtracts ? V_SUB_CO_U32 : V_ADD_CO_U32, 1, a.low, b.low, NO_SOURCE, &carry);
    return (Pair){low,
                  vector_op_with_carry(s, subtracts ? V_SUBB_CO_U32 : V_ADDC_CO_U32, 1, a.high, b.high, carry, NULL)};
}

Source add_wide(Selector *s, Source a, Source b)
{
    Pair sum = add_pairs(s, false, halves(a), halves(b));
    return join_pair(s, sum.low, sum.high);
}

static Pair multiply_add(Selector *s, bool is_signed, Source a, Source b, Pair addend)
{
    if (is_vector_source(a) || is_vector_source(b) || has_vector(addend))
        return halves(vector_op_with_carry(s, is_signed ? V_MAD_I64_I32 : V_MAD_U64_U32, 2, a, b,
                                           join_pair(s, addend.low, addend.high), NULL));
    Pair product = {word_op(s, OP_MUL, a, b), word_op(s, is_signed ? OP_SMULH : OP_UMULH, a, b)};
    return add_pairs(s, false, product, addend);
}

static Pair multiply_values(Selector *s, Value x, Value y, Pair addend)
{
    Narrow a = narrow_of(s, x), b = narrow_of(s, y);
    if (!(a.fits_unsigned && b.fits_unsigned) && a.fits_signed && b.fits_signed)
        return multiply_add(s, true, a.word, b.word, addend);

    Pair product = multiply_add(s, false, a.word, b.word, addend);
    Source first = a.fits_unsigned ? constant_word(0) : word_op(s, OP_MUL, word_of(s, x, 1), b.word);
    Source second = b.fits_unsigned ? constant_word(0) : word_op(s, OP_MUL, a.word, word_of(s, y, 1));
    if (is_vector_source(first) && is_vector_source(second))
        product.high = vector_op(s, V_ADD3_U32, 1, product.high, first, second);
    else
        product.high = word_op(s, OP_ADD, word_op(s, OP_ADD, product.high, first), second);
    return product;
}

/* base + index * scale is one instruction when the index has 32 bits. */
static bool try_scaled_add(Selector *s, Value base, Value offset, Pair *sum)
{
    const Function *fn = s->fn;
    Value index = offset;
    uint64_t shift = 0;

    if (is_scalar_value(s, offset))
        return false;
    if (can_absorb(s, offset, OP_MUL)) {
        *sum = multiply_values(s, left_of(fn, offset), right_of(fn, offset), pair_of(s, base));
        return true;
    }
    bool is_shifted = match_with_const(fn, offset, OP_SHL, &index, &shift);
    if (shift > 30 || is_pointer(type_of(fn, index)))
        return false;
    Narrow narrow = narrow_of(s, index);
    if ((narrow.fits_unsigned && (is_shifted || is_scalar_value(s, base))) ||
        (narrow.fits_signed && !narrow.fits_unsigned))
        *sum =
            multiply_add(s, !narrow.fits_unsigned, narrow.word, constant_word((int64_t)1 << shift), pair_of(s, base));
    else if (is_shifted && shift <= 4 && amd_has(s->processor, V_LSHL_ADD_U64))
        *sum = halves(
            vector_op(s, V_LSHL_ADD_U64, 2, whole_of(s, index), constant_word((int64_t)shift), whole_of(s, base)));
    else
        return false;
    return true;
}

static Pair multiply_high(Selector *s, bool is_signed, Pair a, Pair b)
{
    Source zero = constant_word(0);
    Pair first = multiply_add(s, false, a.high, b.low, (Pair){word_op(s, OP_UMULH, a.low, b.low), zero});
    Pair second = multiply_add(s, false, a.low, b.high, (Pair){first.low, zero});
    Pair high = add_pairs(s, false, multiply_add(s, false, a.high, b.high, (Pair){first.high, zero}),
                          (Pair){second.high, zero});

    for (uint32_t i = 0; is_signed && i < 2; i++) {
        Source sign = word_op(s, OP_ASHR, i ? a.high : b.high, constant_word(31));
        Pair other = i ? b : a;
        high =
            add_pairs(s, true, high, (Pair){word_op(s, OP_AND, other.low, sign), word_op(s, OP_AND, other.high, sign)});
    }
    return high;
}

static Pair shift_pair(Selector *s, Opcode op, Pair x, Source count)
{
    Source fill = op == OP_ASHR ? word_op(s, OP_ASHR, x.high, constant_word(31)) : constant_word(0);
    if (count.kind == SOURCE_CONSTANT) {
        int64_t places = (int64_t)(count.bits % 64);
        if (!places)
            return x;
        if (places >= 32)
            return op == OP_SHL ? (Pair){fill, word_op(s, op, x.low, constant_word(places - 32))}
                                : (Pair){word_op(s, op, x.high, constant_word(places - 32)), fill};
        if (source_equals(x.high, 0) && (op != OP_SHL || has_vector(x)))
            return op == OP_SHL
                       ? (Pair){word_op(s, op, x.low, count), word_op(s, OP_LSHR, x.low, constant_word(32 - places))}
                       : (Pair){word_op(s, OP_LSHR, x.low, count), x.high};
    }
    Source whole = join_pair(s, x.low, x.high);
    if (is_vector_source(whole) || is_vector_source(count))
        return halves(vector_op(s,
                                op == OP_SHL    ? V_LSHLREV_B64
                                : op == OP_LSHR ? V_LSHRREV_B64
                                                : V_ASHRREV_I64,
                                2, count, whole, NO_SOURCE));
    return halves(scalar_op(s, op == OP_SHL ? S_LSHL_B64 : op == OP_LSHR ? S_LSHR_B64 : S_ASHR_I64, 2, whole, count));
}

static Pair combine_bits(Selector *s, Opcode op, Pair a, Pair b)
{
    if (a.low.kind == SOURCE_SCALAR && b.low.kind == SOURCE_SCALAR && is_tuple_or_constant(a) &&
        is_tuple_or_constant(b))
        return halves(scalar_op(s,
                                op == OP_AND  ? S_AND_B64
                                : op == OP_OR ? S_OR_B64
                                              : S_XOR_B64,
                                2, join_pair(s, a.low, a.high), join_pair(s, b.low, b.high)));
    return (Pair){word_op(s, op, a.low, b.low), word_op(s, op, a.high, b.high)};
}

static Source count_zeros(Selector *s, Value value, Pair x)
{
    bool is_leading = op_of(s->fn, value) == OP_CLZ;
    Source count;

    if (has_vector(x)) {
        AmdOpcode opcode = is_leading ? V_FFBH_U32 : V_FFBL_B32;
        Source near = vector_unary(s, opcode, 1, is_leading ? x.high : x.low),
               far = vector_unary(s, opcode, 1, is_leading ? x.low : x.high);
        count = word_op(s, OP_UMIN, near, word_op(s, OP_OR, far, constant_word(32)));
    } else {
        count = scalar_op(s, is_leading ? S_FLBIT_I32_B64 : S_FF1_I32_B64, 1, join_pair(s, x.low, x.high), NO_SOURCE);
    }
    return flags_of(s->fn, value) & FLAG_NONZERO ? count : word_op(s, OP_UMIN, count, constant_word(64));
}

static Pair select_unary(Selector *s, Value value, Pair x)
{
    Source zero = constant_word(0), order = constant_word(REVERSED_BYTES);
    switch (op_of(s->fn, value)) {
    case OP_POPCOUNT:
        return (Pair){count_bits(s, x.low, source_equals(x.high, 0) ? zero : count_bits(s, x.high, zero)), zero};
    case OP_BSWAP:
        return (Pair){permute_word(s, V_PERM_B32, zero, x.high, order),
                      permute_word(s, V_PERM_B32, zero, x.low, order)};
    case OP_BITREVERSE:
        return (Pair){word_unary(s, S_BREV_B32, V_BFREV_B32, x.high), word_unary(s, S_BREV_B32, V_BFREV_B32, x.low)};
    default: return (Pair){count_zeros(s, value, x), zero};
    }
}

static Pair select_binary(Selector *s, Value value, Value x, Value y)
{
    Opcode op = op_of(s->fn, value);
    Pair result, zero = {constant_word(0), constant_word(0)};

    bool needs_low_words_only = op == OP_ADD || op == OP_SUB || op == OP_MUL ||
                                (op == OP_SHL && is_const(s->fn, y) && immediate_of(s->fn, y) < 32);
    if (needs_low_words_only && has_zero_high_word(s->fn, value))
        return (Pair){word_op(s, op, word_of(s, x, 0), word_of(s, y, 0)), zero.high};

    switch (op) {
    case OP_PTR_ADD:
    case OP_ADD:
        if (try_scaled_add(s, x, y, &result) || (op == OP_ADD && try_scaled_add(s, y, x, &result)))
            return result;
        return add_pairs(s, false, pair_of(s, x), pair_of(s, y));
    case OP_SUB: return add_pairs(s, true, pair_of(s, x), pair_of(s, y));
    case OP_MUL: return multiply_values(s, x, y, zero);
    case OP_SMULH:
    case OP_UMULH: return multiply_high(s, op == OP_SMULH, pair_of(s, x), pair_of(s, y));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift_pair(s, op, pair_of(s, x), word_of(s, y, 0));
    default: return combine_bits(s, op, pair_of(s, x), pair_of(s, y));
    }
}

void select_wide_integer(Selector *s, Value value)
{
    Value x = left_of(s->fn, value);
    Pair result = operand_count(s->fn, value) == 1 ? select_unary(s, value, pair_of(s, x))
                                                   : select_binary(s, value, x, right_of(s->fn, value));
    hold_pair(s, value, result.low, result.high);
}
