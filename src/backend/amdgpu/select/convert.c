/* Conversions, and the elements of vectors, which are packed into words. */
#include "backend/amdgpu/select/selector.h"

static void select_truncation(Selector *s, Value value, Value x)
{
    const Function *fn = s->fn;
    uint32_t bits = type_bits(type_of(fn, value)), from = type_bits(type_of(fn, x));
    Source word = word_of(s, x, 0);
    Value wide;
    uint64_t shift;

    if (bits == 1) {
        hold(s, value, vector_compare(s, V_CMP_NE_U32, constant_word(0), word_op(s, OP_AND, word, constant_word(1))));
        return;
    }
    if (from == 64 && can_absorb(s, x, OP_LSHR) && match_with_const(fn, x, OP_LSHR, &wide, &shift) && shift < 32 &&
        !is_scalar_value(s, wide))
        word = vector_op(s, V_ALIGNBIT_B32, 1, word_of(s, wide, 1), word_of(s, wide, 0), constant_word((int64_t)shift));

    uint32_t extension = 0;
    if (bits < 32 && (from >= 32 || word.flags & SOURCE_ZERO_EXTENDED) &&
        (known_bits(fn, x).zeros | low_bits_mask(bits)) == low_bits_mask(from))
        extension |= SOURCE_ZERO_EXTENDED;
    if (bits < 32 && (from >= 32 || word.flags & SOURCE_SIGN_EXTENDED) && known_sign_bits(fn, x) > from - bits)
        extension |= SOURCE_SIGN_EXTENDED;
    hold(s, value, flagged(unflagged(word), extension));
}

static void select_extension(Selector *s, Value value, Value x, bool is_signed)
{
    Source word = unflagged(extended(s, x, is_signed));
    if (type_of(s->fn, value) != TYPE_I64)
        hold(s, value, flagged(word, is_signed ? SOURCE_SIGN_EXTENDED : SOURCE_EXTENDED));
    else if (!is_signed || is_known_nonnegative(s->fn, x))
        hold_pair(s, value, word, constant_word(0));
    else
        hold_pair(s, value, word, word_op(s, OP_ASHR, word, constant_word(31)));
}

/* Finds the word and position of an unsigned value that is one byte of something. */
static bool match_byte(Selector *s, Value x, Source *word, uint32_t *position)
{
    const Function *fn = s->fn;
    uint64_t bits;
    Value inner;

    if (op_of(fn, x) == OP_ZEXT)
        x = left_of(fn, x);
    if (type_of(fn, x) == TYPE_I32 && match_with_const(fn, x, OP_AND, &inner, &bits) && bits == 0xff)
        x = inner;
    else if (type_of(fn, x) != TYPE_I8 &&
             !(type_of(fn, x) == TYPE_I32 && match_with_const(fn, x, OP_LSHR, &inner, &bits) && bits == 24))
        return false;
    if (op_of(fn, x) == OP_TRUNC)
        x = left_of(fn, x);

    uint64_t byte = 0;
    if (op_of(fn, x) == OP_EXTRACT && type_of(fn, x) == TYPE_I8)
        byte = immediate_of(fn, right_of(fn, x)), x = left_of(fn, x);
    else if (type_bits(type_of(fn, x)) >= 32 && match_with_const(fn, x, OP_LSHR, &inner, &bits) && bits % 8 == 0 &&
             bits < type_bits(type_of(fn, x)))
        byte = bits / 8, x = inner;
    *word = word_of(s, x, (uint32_t)byte / 4);
    *position = byte % 4;
    return true;
}

static Source integer_to_float(Selector *s, Value x, Type to, bool is_signed)
{
    static const AmdOpcode from_byte[] = {V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2, V_CVT_F32_UBYTE3};
    Source word;
    uint32_t position;

    if (to == TYPE_F64)
        return vector_unary(s, is_signed ? V_CVT_F64_I32 : V_CVT_F64_U32, 2, extended(s, x, is_signed));
    if ((!is_signed || type_of(s->fn, x) != TYPE_I8) && match_byte(s, x, &word, &position))
        return vector_unary(s, from_byte[position], 1, word);
    return vector_unary(s, is_signed ? V_CVT_F32_I32 : V_CVT_F32_U32, 1, extended(s, x, is_signed));
}

static Source float_to_integer(Selector *s, Value value, Value x, bool is_signed)
{
    AmdOpcode opcode = type_of(s->fn, x) == TYPE_F64 ? (is_signed ? V_CVT_I32_F64 : V_CVT_U32_F64)
                                                     : (is_signed ? V_CVT_I32_F32 : V_CVT_U32_F32);
    Source result = vector_unary(s, opcode, 1, float_source(s, x));
    return is_uniform(s->divergence, value) ? in_sgpr(s, result) : result;
}

static void hold_same_words(Selector *s, Value value, Value x)
{
    uint32_t count = word_count(type_of(s->fn, value));
    Source *words = arena_uninitialized(s->arena, Source, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = unflagged(word_of(s, x, i));
    hold_words(s, value, words, count);
}

/* `if_null` where `test` equals `null`, and otherwise `word`. */
static Source unless_null(Selector *s, Source test, Source null, Source if_null, Source word)
{
    if (is_vector_source(test))
        return choose_word(s, vector_compare(s, by_width(test.width, V_CMP_EQ_U32, V_CMP_EQ_U64), null, test), if_null,
                           word);

    Draft draft;
    legalize_scalar_sources(s, &test, &null);
    legalize_scalar_sources(s, &if_null, &word);
    draft_begin(&draft, s);
    draft_code(&draft, by_width(test.width, S_CMP_EQ_U32, S_CMP_EQ_U64));
    draft_read(&draft, 0, test);
    draft_read(&draft, 1, null);
    draft_code(&draft, S_CSELECT_B32);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_read(&draft, 0, if_null);
    draft_read(&draft, 1, word);
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

static bool is_address_of_object(const Function *fn, Value pointer)
{
    while (op_of(fn, pointer) == OP_SPACE_CAST || op_of(fn, pointer) == OP_PTR_ADD)
        pointer = left_of(fn, pointer);
    return op_of(fn, pointer) == OP_SLOT ||
           (op_of(fn, pointer) == OP_GLOBAL && global_of(fn, pointer)->space == SPACE_SHARED);
}

static void select_space_cast(Selector *s, Value value, Value x)
{
    const Function *fn = s->fn;
    uint32_t from = word_count(type_of(fn, x)), to = word_count(type_of(fn, value));
    bool may_be_null = !(flags_of(fn, value) & FLAG_NONNULL) && !is_address_of_object(fn, x);
    Source low = word_of(s, x, 0), zero = constant_word(0), short_null = constant_word(-1);

    if (from == to) {
        hold_same_words(s, value, x);
    } else if (to == 1) {
        hold(s, value, may_be_null ? unless_null(s, whole_of(s, x), constant_source(0, 2), short_null, low) : low);
    } else {
        Source high = aperture(s, type_space(type_of(fn, x)));
        if (may_be_null) {
            high = unless_null(s, low, short_null, zero, high);
            low = unless_null(s, low, short_null, zero, low);
        }
        hold_pair(s, value, low, high);
    }
}

void select_conversion(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value x = left_of(fn, value);
    Opcode op = op_of(fn, value);
    Type to = type_of(fn, value);

    switch (op) {
    case OP_TRUNC: select_truncation(s, value, x); break;
    case OP_ZEXT:
    case OP_SEXT: select_extension(s, value, x, op == OP_SEXT); break;
    case OP_FPTRUNC:
        hold(s, value, vector_unary(s, to == TYPE_F16 ? V_CVT_F16_F32 : V_CVT_F32_F64, 1, float_source(s, x)));
        break;
    case OP_FPEXT:
        hold(s, value,
             vector_unary(s, to == TYPE_F32 ? V_CVT_F32_F16 : V_CVT_F64_F32, word_count(to), float_source(s, x)));
        break;
    case OP_FPTOSI:
    case OP_FPTOUI: hold(s, value, float_to_integer(s, value, x, op == OP_FPTOSI)); break;
    case OP_SITOFP:
    case OP_UITOFP: hold(s, value, integer_to_float(s, x, to, op == OP_SITOFP)); break;
    case OP_SPACE_CAST: select_space_cast(s, value, x); break;
    default: hold_same_words(s, value, x);
    }
}

static void select_insert(Selector *s, Value value, uint32_t first_bit, uint32_t bits)
{
    const Function *fn = s->fn;
    Value vector = left_of(fn, value), element = right_of(fn, value);
    uint32_t count = word_count(type_of(fn, value)), at = first_bit / 32, shift = first_bit % 32;
    Source *words = arena_uninitialized(s->arena, Source, count);

    for (uint32_t i = 0; i < count; i++)
        words[i] = word_of(s, vector, i);
    if (bits >= 32) {
        for (uint32_t i = 0; i < bits / 32; i++)
            words[at + i] = word_of(s, element, i);
    } else if (bits == 16 && shift && (is_vector_source(words[at]) || !is_scalar_value(s, element))) {
        enum { LOW_HALVES = 0x05040100 };
        words[at] = vector_op(s, V_PERM_B32, 1, word_of(s, element, 0), words[at], constant_word(LOW_HALVES));
    } else {
        Source kept = word_op(s, OP_AND, words[at], constant_word(~(int64_t)(low_bits_mask(bits) << shift)));
        bool spills_over = shift + bits < 32 && !(op_of(fn, vector) == OP_UNDEF && !shift);
        words[at] = shift_and_or(s, spills_over ? extended(s, element, false) : word_of(s, element, 0), shift, kept);
    }
    words[at].flags = 0;
    hold_words(s, value, words, count);
}

void select_element(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value vector = left_of(fn, value), index = operand(fn, value, op_of(fn, value) == OP_INSERT ? 2 : 1);
    uint32_t bits = element_bits(type_of(fn, vector));

    assert(is_const(fn, index));
    uint32_t first_bit = (uint32_t)(immediate_of(fn, index) % type_lanes(type_of(fn, vector))) * bits;
    Source word = word_of(s, vector, first_bit / 32);
    if (op_of(fn, value) == OP_INSERT)
        select_insert(s, value, first_bit, bits);
    else if (bits == 64)
        hold_pair(s, value, word, word_of(s, vector, first_bit / 32 + 1));
    else if (first_bit % 32 == 0)
        hold(s, value, unflagged(word));
    else
        hold(s, value,
             flagged(extract_bits(s, word, first_bit % 32, bits, s->is_sign_extended[value]),
                     s->is_sign_extended[value] ? SOURCE_SIGN_EXTENDED : SOURCE_ZERO_EXTENDED));
}
