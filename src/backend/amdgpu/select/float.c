/* Floating point. Division and square root are correctly rounded, with subnormals. */
#include "backend/amdgpu/select/selector.h"

typedef struct FloatOperation {
    AmdOpcode half, single, wide;
} FloatOperation;

/* Half floats have only the first four and fma; the others are widened beforehand. */
static const FloatOperation float_operations[] = {
    [OP_FADD] = {V_ADD_F16, V_ADD_F32, V_ADD_F64},
    [OP_FMUL] = {V_MUL_F16, V_MUL_F32, V_MUL_F64},
    [OP_FMIN] = {V_MIN_F16, V_MIN_F32, V_MIN_F64},
    [OP_FMAX] = {V_MAX_F16, V_MAX_F32, V_MAX_F64},
    [OP_FMA] = {V_FMA_F16, V_FMA_F32, V_FMA_F64},
    [OP_FMULADD] = {V_FMA_F16, V_FMA_F32, V_FMA_F64},
    [OP_FLOOR] = {.single = V_FLOOR_F32, .wide = V_FLOOR_F64},
    [OP_CEIL] = {.single = V_CEIL_F32, .wide = V_CEIL_F64},
    [OP_FTRUNC] = {.single = V_TRUNC_F32, .wide = V_TRUNC_F64},
    [OP_RINT] = {.single = V_RNDNE_F32, .wide = V_RNDNE_F64},
};

enum { CLASS_ZEROS_AND_INFINITY = 0x260 };

Source plain_float_source(Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    return flagged(unflagged(whole_of(s, value)), type == TYPE_F16   ? SOURCE_HALF
                                                  : type == TYPE_F64 ? SOURCE_DOUBLE
                                                                     : 0);
}

Source float_source(Selector *s, Value value)
{
    const Function *fn = s->fn;
    uint32_t flags = 0;

    if (op_of(fn, value) == OP_FNEG && !is_constant(fn, left_of(fn, value))) {
        flags |= SOURCE_NEGATED;
        value = left_of(fn, value);
    }
    if (op_of(fn, value) == OP_FABS && !is_constant(fn, left_of(fn, value))) {
        flags |= SOURCE_ABSOLUTE;
        value = left_of(fn, value);
    }
    Source source = plain_float_source(s, value);
    if (flags & SOURCE_ABSOLUTE && is_double_literal(source))
        source.bits &= INT64_MAX;
    else
        source = flagged(source, flags & SOURCE_ABSOLUTE);
    return flags & SOURCE_NEGATED ? negated(source) : source;
}

static Source float_constant(uint32_t width, double number)
{
    union {
        float number;
        uint32_t bits;
    } single = {(float)number};
    union {
        double number;
        uint64_t bits;
    } wide = {number};
    return width == 1 ? constant_word(single.bits) : flagged(constant_source(wide.bits, 2), SOURCE_DOUBLE);
}

static Source fused(Selector *s, Source a, Source b, Source c)
{
    return vector_op(s, by_width(a.width, V_FMA_F32, V_FMA_F64), a.width, a, b, c);
}

static Source product(Selector *s, Source a, Source b)
{
    return vector_op(s, by_width(a.width, V_MUL_F32, V_MUL_F64), a.width, a, b, NO_SOURCE);
}

static Source modified_in_vgpr(Selector *s, Source source)
{
    return flagged(unflagged(in_vgpr(s, source)), source.flags);
}

Source divide_fmas(Selector *s, uint32_t width, Source a, Source b, Source c, Source flag)
{
    Draft draft;
    Source sources[] = {modified_in_vgpr(s, a), modified_in_vgpr(s, b), modified_in_vgpr(s, c)};

    flag = in_sgpr(s, flag);
    draft_begin(&draft, s);
    draft_code(&draft, by_width(width, V_DIV_FMAS_F32, V_DIV_FMAS_F64))->traits = CODE_READS_VCC;
    Source result = draft_define(&draft, FIELD_DST, VECTOR_FILE, width, 0);
    for (uint32_t i = 0; i < 3; i++)
        draft_read(&draft, i, sources[i]);
    draft_operand(&draft, fixed_to(source_operand(s, flag), AMD_VCC));
    draft_commit(&draft, arithmetic_flags(s));
    return result;
}

Source divide_scale(Selector *s, Source numerator, Source denominator, bool scales_numerator, Source *flag)
{
    /* The first source must be the very operand that one of the others is. */
    uint32_t width = numerator.width;

    if (!is_vector_source(numerator) && !is_vector_source(denominator))
        denominator = in_vgpr(s, denominator);
    if (is_cdna(s->processor) || width == 2) {
        Source *other = is_vector_source(numerator) ? &denominator : &numerator;
        if (other->kind == SOURCE_CONSTANT && inline_constant(other->bits, 32 * width) == AMD_LITERAL)
            *other = in_sgpr(s, *other);
    }
    return vector_op_with_carry(s, by_width(width, V_DIV_SCALE_F32, V_DIV_SCALE_F64), width,
                                scales_numerator ? numerator : denominator, denominator, numerator, flag);
}

/* Newton's method on operands scaled away from the ends of the range; the last two steps undo the scaling
 * and handle zeros, infinities and NaNs. */
static Source divide(Selector *s, Source a, Source b)
{
    uint32_t width = a.width;
    Source flag, denominator = divide_scale(s, a, b, false, NULL);
    Source reciprocal = vector_unary(s, by_width(width, V_RCP_F32, V_RCP_F64), width, denominator);
    Source numerator = divide_scale(s, a, b, true, &flag);

    for (uint32_t i = 0; i < width; i++)
        reciprocal =
            fused(s, fused(s, negated(denominator), reciprocal, float_constant(width, 1)), reciprocal, reciprocal);
    Source quotient = product(s, numerator, reciprocal);
    if (width == 1)
        quotient = fused(s, fused(s, negated(denominator), quotient, numerator), reciprocal, quotient);
    quotient = divide_fmas(s, width, fused(s, negated(denominator), quotient, numerator), reciprocal, quotient, flag);
    return vector_op(s, by_width(width, V_DIV_FIXUP_F32, V_DIV_FIXUP_F64), width, quotient, b, a);
}

/* The hardware's root is within one unit; the signs of two residuals say which neighbour is right. */
static Source refine_single_root(Selector *s, Source x)
{
    Source root = vector_unary(s, V_SQRT_F32, 1, x), zero = constant_word(0);
    Source below = word_op(s, OP_ADD, root, constant_word(-1)), above = word_op(s, OP_ADD, root, constant_word(1));
    Source is_high = vector_compare(s, V_CMP_GE_F32, zero, fused(s, negated(below), root, x));
    Source is_low = vector_compare(s, V_CMP_LT_F32, zero, fused(s, negated(above), root, x));
    return choose_word(s, is_low, above, choose_word(s, is_high, below, root));
}

/* Goldschmidt's iteration on the root and half its reciprocal, then two corrections. */
static Source refine_double_root(Selector *s, Source x)
{
    Source estimate = vector_unary(s, V_RSQ_F64, 2, x), half = float_constant(2, 0.5);
    Source root = product(s, x, estimate), half_reciprocal = product(s, estimate, half);
    Source error = fused(s, negated(half_reciprocal), root, half);

    root = fused(s, root, error, root);
    half_reciprocal = fused(s, half_reciprocal, error, half_reciprocal);
    for (uint32_t i = 0; i < 2; i++)
        root = fused(s, fused(s, negated(root), root, x), half_reciprocal, root);
    return root;
}

static void select_root(Selector *s, Value value, Source x)
{
    uint32_t width = x.width;
    AmdOpcode scale = by_width(width, V_LDEXP_F32, V_LDEXP_F64);
    int32_t half_exponent = width == 1 ? 16 : 128;
    Source zero = constant_word(0), words[2];

    /* The residuals of a tiny operand would be subnormal. */
    Source is_tiny = vector_compare(s, by_width(width, V_CMP_GT_F32, V_CMP_GT_F64),
                                    float_constant(width, width == 1 ? 0x1p-96 : 0x1p-767), x);
    x = vector_op(s, scale, width, x, choose_word(s, is_tiny, constant_word(2 * half_exponent), zero), NO_SOURCE);
    Source is_own_root = vector_compare(s, by_width(width, V_CMP_CLASS_F32, V_CMP_CLASS_F64), x,
                                        constant_word(CLASS_ZEROS_AND_INFINITY));
    Source root = width == 1 ? refine_single_root(s, x) : refine_double_root(s, x);
    root = vector_op(s, scale, width, root, choose_word(s, is_tiny, constant_word(-half_exponent), zero), NO_SOURCE);
    for (uint32_t i = 0; i < width; i++)
        words[i] = choose_word(s, is_own_root, part_of(x, i, 1), part_of(root, i, 1));
    hold_words(s, value, words, width);
}

static void select_sign(Selector *s, Value value)
{
    const Function *fn = s->fn;
    uint32_t last = word_count(type_of(fn, value)) - 1;
    int64_t sign = (int64_t)1 << (type_bits(type_of(fn, value)) - 1) % 32;
    Source words[] = {word_of(s, left_of(fn, value), 0), word_of(s, left_of(fn, value), last)};

    if (op_of(fn, value) == OP_FNEG)
        words[last] = word_op(s, OP_XOR, words[1], constant_word(sign));
    else if (op_of(fn, value) == OP_FABS)
        words[last] = word_op(s, OP_AND, words[1], constant_word(sign - 1));
    else
        words[last] =
            vector_op(s, V_BFI_B32, 1, constant_word(sign - 1), words[1], word_of(s, right_of(fn, value), last));
    words[0].flags = 0;
    hold_words(s, value, words, last + 1);
}

void select_float(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    uint32_t width = word_count(type);
    ValueList operands = operands_of(fn, value);
    Source sources[3] = {0};

    if (op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN) {
        select_sign(s, value);
        return;
    }
    for (uint32_t i = 0; i < operands.count; i++)
        sources[i] = op == OP_FDIV ? plain_float_source(s, operands.at[i]) : float_source(s, operands.at[i]);

    if (op == OP_SQRT && flags_of(fn, value) & FLAG_REASSOCIATE && type == TYPE_F32) {
        hold(s, value, vector_unary(s, V_SQRT_F32, 1, sources[0]));
    } else if (op == OP_SQRT) {
        select_root(s, value, sources[0]);
    } else if (op == OP_FDIV && flags_of(fn, value) & FLAG_REASSOCIATE && width == 1) {
        hold(s, value, product(s, sources[0], vector_unary(s, V_RCP_F32, 1, sources[1])));
    } else if (op == OP_FDIV) {
        hold(s, value, divide(s, sources[0], sources[1]));
    } else if (op == OP_FSUB && type == TYPE_F32) {
        hold(s, value, vector_binary(s, V_SUB_F32, sources[0], sources[1]));
    } else {
        const FloatOperation *operation = &float_operations[op == OP_FSUB ? OP_FADD : op];
        AmdOpcode opcode = type == TYPE_F16 ? operation->half : by_width(width, operation->single, operation->wide);
        hold(s, value,
             vector_op(s, opcode, width, sources[0], op == OP_FSUB ? negated(sources[1]) : sources[1], sources[2]));
    }
}
