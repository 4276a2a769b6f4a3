/* Compares, lane masks and selects. A mask's bits for inactive lanes are garbage unless it is flagged
 * SOURCE_WITHIN_EXEC and still in its own block. A uniform compare is redone wherever SCC is wanted. */
#include "backend/amdgpu/select/selector.h"

#define INTEGER_COMPARES(prefix, equal, unequal, unsigned_type, signed_type)                                          \
    {                                                                                                                 \
        prefix##equal##unsigned_type, prefix##unequal##unsigned_type, prefix##GT##unsigned_type,                      \
            prefix##GE##unsigned_type, prefix##LT##unsigned_type, prefix##LE##unsigned_type, prefix##GT##signed_type, \
            prefix##GE##signed_type, prefix##LT##signed_type, prefix##LE##signed_type                                 \
    }

#define FLOAT_COMPARES(type)                                                                      \
    {                                                                                             \
        [FCMP_OEQ] = V_CMP_EQ##type, [FCMP_OGT] = V_CMP_GT##type, [FCMP_OGE] = V_CMP_GE##type,    \
        [FCMP_OLT] = V_CMP_LT##type, [FCMP_OLE] = V_CMP_LE##type, [FCMP_ONE] = V_CMP_LG##type,    \
        [FCMP_ORD] = V_CMP_O##type, [FCMP_UNO] = V_CMP_U##type, [FCMP_UEQ] = V_CMP_NLG##type,     \
        [FCMP_UGT] = V_CMP_NLE##type, [FCMP_UGE] = V_CMP_NLT##type, [FCMP_ULT] = V_CMP_NGE##type, \
        [FCMP_ULE] = V_CMP_NGT##type, [FCMP_UNE] = V_CMP_NEQ##type                                \
    }

/* From ICMP_EQ on. */
static const AmdOpcode scalar_compares[] = INTEGER_COMPARES(S_CMP_, EQ, LG, _U32, _I32);
static const AmdOpcode word_compares[] = INTEGER_COMPARES(V_CMP_, EQ, NE, _U32, _I32);
static const AmdOpcode pair_compares[] = INTEGER_COMPARES(V_CMP_, EQ, NE, _U64, _I64);
static const AmdOpcode half_compares[] = FLOAT_COMPARES(_F16);
static const AmdOpcode float_compares[] = FLOAT_COMPARES(_F32);
static const AmdOpcode double_compares[] = FLOAT_COMPARES(_F64);

typedef struct Comparison {
    Predicate predicate;
    Source a, b;
} Comparison;

static Source all_lanes(const Selector *s)
{
    return constant_source(UINT64_MAX, s->mask_width);
}

Source mask_op(Selector *s, Opcode op, Source a, Source b)
{
    uint32_t width = s->mask_width;
    for (uint32_t side = 0; side < 2; side++) {
        Source one = side ? a : b, other = side ? b : a;
        if (source_equals(one, 0))
            return op == OP_AND ? one : other;
        if (op != OP_XOR && same_source(one, all_lanes(s)))
            return op == OP_OR ? one : other.kind == SOURCE_FIXED ? in_sgpr(s, other) : other;
    }
    AmdOpcode opcode = op == OP_AND  ? by_width(width, S_AND_B32, S_AND_B64)
                       : op == OP_OR ? by_width(width, S_OR_B32, S_OR_B64)
                                     : by_width(width, S_XOR_B32, S_XOR_B64);
    return flagged(scalar_op(s, opcode, width, a, b),
                   (op == OP_AND ? a.flags | b.flags : a.flags & b.flags) & SOURCE_WITHIN_EXEC);
}

Source mask_without(Selector *s, Source a, Source b)
{
    return flagged(scalar_op(s, by_width(s->mask_width, S_ANDN2_B32, S_ANDN2_B64), s->mask_width, a, b),
                   a.flags & SOURCE_WITHIN_EXEC);
}

static Source active_lanes(const Selector *s)
{
    return flagged(exec_source(s), SOURCE_WITHIN_EXEC);
}

static Source mask_of(Selector *s, Value condition)
{
    Source mask = whole_of(s, condition);
    return block_of(s->fn, condition) == s->divergence->steps[s->step].block ? mask : unflagged(mask);
}

Source active_mask(Selector *s, Value condition)
{
    Source mask = mask_of(s, condition);
    return mask.flags & SOURCE_WITHIN_EXEC ? mask : mask_op(s, OP_AND, mask, active_lanes(s));
}

/* `x < 65` needs a literal, and `x <= 64` does not. */
static Comparison prefer_inline_constant(Comparison comparison)
{
    Predicate predicate = comparison.predicate;
    uint32_t bits = 32U * comparison.b.width;
    if (comparison.b.kind != SOURCE_CONSTANT || is_equality(predicate) ||
        inline_constant(comparison.b.bits, bits) != AMD_LITERAL)
        return comparison;

    int64_t bound = sign_extend(comparison.b.bits, bits);
    Predicate base = predicate_is_signed(predicate) ? ICMP_SGT : ICMP_UGT;
    enum { GREATER, AT_LEAST, LESS, AT_MOST };
    uint32_t relation = predicate - base;
    int64_t step = relation == GREATER || relation == AT_MOST ? 1 : -1;
    if (bound != (step > 0 ? -17 : 65))
        return comparison;
    return (Comparison){base + (relation ^ 1), comparison.a,
                        constant_source((uint64_t)(bound + step), comparison.b.width)};
}

static Comparison integer_comparison(Selector *s, Predicate predicate, Value x, Value y)
{
    const Function *fn = s->fn;
    if (type_bits(type_of(fn, x)) <= 32) {
        bool is_signed = predicate_is_signed(predicate) || (is_equality(predicate) && type_of(fn, x) != TYPE_I1 &&
                                                            word_of(s, x, 0).flags & SOURCE_SIGN_EXTENDED);
        Source a = extended(s, x, is_signed);
        return prefer_inline_constant((Comparison){predicate, unflagged(a), unflagged(extended(s, y, is_signed))});
    }
    Source x_high = word_of(s, x, 1), y_high = word_of(s, y, 1);
    if ((predicate == ICMP_SLT && const_equals(fn, y, 0)) || (predicate == ICMP_SGT && is_all_ones(fn, y)))
        return (Comparison){predicate, x_high, y_high};
    if (source_equals(x_high, 0) && source_equals(y_high, 0))
        return prefer_inline_constant(
            (Comparison){predicate_is_signed(predicate) ? predicate - (ICMP_SGT - ICMP_UGT) : predicate,
                         word_of(s, x, 0), word_of(s, y, 0)});
    Source a = whole_of(s, x);
    return prefer_inline_constant((Comparison){predicate, a, whole_of(s, y)});
}

/* The short form wants a VGPR second. */
static Source emit_comparison(Selector *s, Comparison comparison, const AmdOpcode *opcodes, Predicate first)
{
    if (is_vector_source(comparison.a) && !is_vector_source(comparison.b))
        comparison = (Comparison){predicate_swapped(comparison.predicate), comparison.b, comparison.a};
    return vector_compare(s, opcodes[comparison.predicate - first], comparison.a, comparison.b);
}

static Source compare_lanes(Selector *s, Predicate predicate, Value x, Value y)
{
    if (predicate >= ICMP_EQ) {
        Comparison comparison = integer_comparison(s, predicate, x, y);
        return emit_comparison(s, comparison, comparison.a.width == 1 ? word_compares : pair_compares, ICMP_EQ);
    }
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return predicate == FCMP_TRUE ? in_sgpr(s, exec_source(s)) : constant_source(0, s->mask_width);
    Type type = type_of(s->fn, x);
    Source a = float_source(s, x);
    return emit_comparison(s, (Comparison){predicate, a, float_source(s, y)},
                           type == TYPE_F16   ? half_compares
                           : type == TYPE_F32 ? float_compares
                                              : double_compares,
                           FCMP_FALSE);
}

static bool is_scalar_compare(Selector *s, Value value)
{
    const Function *fn = s->fn;
    return op_of(fn, value) == OP_ICMP && type_of(fn, left_of(fn, value)) != TYPE_I1 &&
           is_scalar_value(s, left_of(fn, value)) && is_scalar_value(s, right_of(fn, value));
}

static void draft_pair(Draft *draft, AmdOpcode opcode, Source a, Source b)
{
    draft_code(draft, opcode);
    draft_read(draft, 0, a);
    draft_read(draft, 1, b);
}

/* The scalar unit orders 64-bit numbers by a subtraction's borrow, which gives `a < b` without sign. */
static void draft_wide_order(Draft *draft, Selector *s, Comparison comparison)
{
    enum { GREATER, AT_LEAST, LESS, AT_MOST };
    bool is_signed = predicate_is_signed(comparison.predicate);
    uint32_t relation = comparison.predicate - (is_signed ? ICMP_SGT : ICMP_UGT);
    bool is_swapped = relation == GREATER || relation == AT_LEAST;
    Source a = is_swapped ? comparison.b : comparison.a, b = is_swapped ? comparison.a : comparison.b;
    Source a_low = part_of(a, 0, 1), b_low = part_of(b, 0, 1), a_high = part_of(a, 1, 1), b_high = part_of(b, 1, 1);

    if (is_signed) {
        a_high = word_op(s, OP_ADD, a_high, constant_word(INT32_MIN));
        b_high = word_op(s, OP_ADD, b_high, constant_word(INT32_MIN));
    }
    legalize_scalar_sources(s, &a_low, &b_low);
    legalize_scalar_sources(s, &a_high, &b_high);
    draft_begin(draft, s);
    draft_pair(draft, relation == GREATER || relation == LESS ? S_CMP_LT_U32 : S_CMP_LE_U32, a_low, b_low);
    draft_pair(draft, S_SUBB_U32, a_high, b_high);
    draft_define(draft, FIELD_DST, SCALAR_FILE, 1, OPERAND_EARLY);
}

void draft_test(Draft *draft, Selector *s, Value condition)
{
    const Function *fn = s->fn;
    if (!is_scalar_compare(s, condition)) {
        Source mask = whole_of(s, condition), lanes = exec_source(s);
        legalize_scalar_sources(s, &mask, &lanes);
        draft_begin(draft, s);
        draft_pair(draft, by_width(s->mask_width, S_AND_B32, S_AND_B64), mask, lanes);
        draft_define(draft, FIELD_DST, SCALAR_FILE, s->mask_width, OPERAND_EARLY);
        return;
    }
    Comparison comparison =
        integer_comparison(s, predicate_of(fn, condition), left_of(fn, condition), right_of(fn, condition));
    if (comparison.a.width == 2 && !is_equality(comparison.predicate)) {
        draft_wide_order(draft, s, comparison);
        return;
    }
    legalize_scalar_sources(s, &comparison.a, &comparison.b);
    draft_begin(draft, s);
    draft_pair(draft,
               comparison.a.width == 1           ? scalar_compares[comparison.predicate - ICMP_EQ]
               : comparison.predicate == ICMP_EQ ? S_CMP_EQ_U64
                                                 : S_CMP_LG_U64,
               comparison.a, comparison.b);
}

static Source choose_scalar(Selector *s, Value condition, Source if_true, Source if_false)
{
    Draft draft;
    legalize_scalar_sources(s, &if_true, &if_false);
    draft_test(&draft, s, condition);
    draft_pair(&draft, by_width(if_true.width, S_CSELECT_B32, S_CSELECT_B64), if_true, if_false);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, if_true.width, 0);
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

void select_compare(Selector *s, Value value)
{
    if (is_scalar_compare(s, value))
        hold(s, value, choose_scalar(s, value, all_lanes(s), constant_source(0, s->mask_width)));
    else
        hold(s, value, compare_lanes(s, predicate_of(s->fn, value), left_of(s->fn, value), right_of(s->fn, value)));
}

Source choose_word(Selector *s, Source mask, Source if_true, Source if_false)
{
    if (same_source(if_true, if_false))
        return unflagged(if_true);
    return vector_op(s, V_CNDMASK_B32, 1, unflagged(if_false), unflagged(if_true), flagged(mask, SOURCE_MASK));
}

static Source choose_mask(Selector *s, Value condition, Value x, Value y)
{
    Source mask = mask_of(s, condition), a = mask_of(s, x), b = mask_of(s, y);
    if (is_scalar_compare(s, condition))
        return choose_scalar(s, condition, a, b);
    if (same_source(a, all_lanes(s)))
        return mask_op(s, OP_OR, mask, b);
    a = mask_op(s, OP_AND, a, mask);
    return source_equals(b, 0) ? a : mask_op(s, OP_OR, a, mask_without(s, b, mask));
}

void select_choice(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value condition = operand(fn, value, 0), x = operand(fn, value, 1), y = operand(fn, value, 2);
    uint32_t count = word_count(type_of(fn, value));
    Source words[MAX_WORDS];

    if (type_of(fn, value) == TYPE_I1) {
        hold(s, value, choose_mask(s, condition, x, y));
        return;
    }
    bool is_scalar = is_uniform(s->divergence, condition) && is_scalar_value(s, x) && is_scalar_value(s, y);
    if (is_scalar && count == 2) {
        Source a = whole_of(s, x);
        hold(s, value, choose_scalar(s, condition, a, whole_of(s, y)));
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        Source a = word_of(s, x, i), b = word_of(s, y, i);
        words[i] = is_scalar ? choose_scalar(s, condition, a, b) : choose_word(s, whole_of(s, condition), a, b);
        words[i].flags = a.flags & b.flags & SOURCE_EXTENDED;
    }
    hold_words(s, value, words, count);
}

void select_mask_logic(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value x = left_of(fn, value), y = right_of(fn, value);
    Opcode op = op_of(fn, value);

    if (match_not(fn, value))
        hold(s, value, mask_without(s, active_lanes(s), whole_of(s, x)));
    else if (op == OP_AND && match_not(fn, y))
        hold(s, value, mask_without(s, mask_of(s, x), whole_of(s, match_not(fn, y))));
    else if (op == OP_AND && match_not(fn, x))
        hold(s, value, mask_without(s, mask_of(s, y), whole_of(s, match_not(fn, x))));
    else
        hold(s, value, mask_op(s, op, mask_of(s, x), mask_of(s, y)));
}
