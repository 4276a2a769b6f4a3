/* Folding rules for integer comparisons, conditions joined by and or or, and selects. */
#include "ir/fold/rules.h"

#include <assert.h>

static Value answer(Builder *b, const Inst *inst, bool holds)
{
    return const_bits(b->fn, inst->type, holds);
}

static Value become_compare_const(Builder *b, Inst *inst, Predicate predicate, Value x, uint64_t bits)
{
    return become_compare(b, inst, predicate, x, const_bits(b->fn, type_of(b->fn, x), bits));
}

uint32_t accepted_orders(Predicate predicate)
{
    static const uint8_t orders[] = {[ICMP_EQ] = FCMP_OEQ,  [ICMP_NE] = FCMP_ONE,  [ICMP_UGT] = FCMP_OGT,
                                     [ICMP_UGE] = FCMP_OGE, [ICMP_ULT] = FCMP_OLT, [ICMP_ULE] = FCMP_OLE};
    return predicate_is_integer(predicate) ? orders[predicate_as_unsigned(predicate)] : predicate;
}

/* GPUs compare nothing narrower than a register. */
static bool compares_well(const Function *fn, Type type)
{
    return !target_is_gpu(fn->module->target) || element_bits(type) >= 32 || type_kind(type) == TYPE_I1;
}

static Value fold_equality_with_const(Builder *b, Inst *inst, uint64_t c)
{
    Function *fn = b->fn;
    assert(is_equality((Predicate)inst->detail));
    Predicate predicate = (Predicate)inst->detail;
    Value x = inst->args[0], inner;
    uint64_t other;
    if (type_kind(type_of(fn, x)) == TYPE_I1)
        return c == (predicate == ICMP_EQ) ? x : become_with_const(b, inst, OP_XOR, 0, x, 1);
    if (!c && (op_of(fn, x) == OP_SUB || op_of(fn, x) == OP_XOR))
        return become_compare(b, inst, predicate, left_of(fn, x), right_of(fn, x));
    if (!c && op_of(fn, x) == OP_PTRTOINT)
        return become_compare_const(b, inst, predicate, left_of(fn, x), 0);
    if (match_with_const(fn, x, OP_XOR, &inner, &other))
        return become_compare_const(b, inst, predicate, inner, c ^ other);
    if (match_with_const(fn, x, OP_AND, &inner, &other) && other == c && is_power_of_two(c))
        return become_compare_const(b, inst, predicate_negated(predicate), x, 0);
    if (!c && match_with_const(fn, x, OP_SREM, &inner, &other) && is_power_of_two(other))
        return become_compare_const(b, inst, predicate, build_binary_const(b, OP_AND, inner, (int64_t)(other - 1)), 0);
    if (!c && (op_of(fn, x) == OP_ASHR || op_of(fn, x) == OP_LSHR || op_of(fn, x) == OP_SDIV) &&
        flags_of(fn, x) & FLAG_EXACT)
        return become_compare_const(b, inst, predicate, left_of(fn, x), 0);
    if (c && (opcode_has(op_of(fn, x), TRAIT_BITWISE) || op_of(fn, x) == OP_SHL)) {
        KnownBits known = known_bits(fn, x);
        if (c & known.zeros || ~c & known.ones)
            return answer(b, inst, predicate == ICMP_NE);
    }
    return NO_VALUE;
}

static Value fold_compare_with_const(Builder *b, Inst *inst, uint64_t c)
{
    Function *fn = b->fn;
    Predicate predicate = (Predicate)inst->detail;
    Value x = inst->args[0], y = inst->args[1];
    uint32_t bits = element_bits(type_of(fn, x));
    Range range = known_range(fn, x), constant = range_between(c, c, bits);
    Truth truth = compare_ranges(predicate, range, constant);
    if (truth != UNKNOWN)
        return answer(b, inst, truth == KNOWN_TRUE);

    if (op_of(fn, x) == OP_SELECT && is_const(fn, operand(fn, x, 1)) && is_const(fn, operand(fn, x, 2)) &&
        type_of(fn, left_of(fn, x)) == inst->type) {
        Value if_true = build_compare(b, predicate, operand(fn, x, 1), y);
        return build_select(b, left_of(fn, x), if_true, build_compare(b, predicate, operand(fn, x, 2), y));
    }
    if (is_extension(fn, x) && compares_well(fn, type_of(fn, left_of(fn, x)))) {
        uint32_t narrow = element_bits(type_of(fn, left_of(fn, x)));
        if (op_of(fn, x) == OP_ZEXT ? c <= low_bits_mask(narrow) : fits_signed(sign_extend(c, bits), narrow))
            return become_compare_const(b, inst, op_of(fn, x) == OP_ZEXT ? predicate_as_unsigned(predicate) : predicate,
                                        left_of(fn, x), c);
    }
    if (is_equality(predicate))
        return fold_equality_with_const(b, inst, c);

    uint32_t orders = accepted_orders(predicate);
    if (orders & FCMP_OEQ) /* the ranges have shown that the constant is not at the end of its type */
        return become_compare_const(b, inst, predicate - 1, x, orders & FCMP_OLT ? c + 1 : c - 1);
    Range accepted = constant;
    range_satisfying(predicate, constant, &accepted);
    if (!accepted.span)
        return become_compare_const(b, inst, ICMP_EQ, x, accepted.first);
    if (!range_complement(accepted).span)
        return become_compare_const(b, inst, ICMP_NE, x, range_complement(accepted).first);
    return NO_VALUE;
}

/* Whether the address is inside an object that shares no address with another. */
static bool is_inside_distinct_object(const Function *fn, Value pointer)
{
    if (op_of(fn, pointer) != OP_GLOBAL)
        return op_of(fn, pointer) == OP_SLOT && immediate_of(fn, pointer);
    const Global *global = global_of(fn, pointer);
    if (!definition_is_final(global) || global->linkage == LINKAGE_PRIVATE || global->kind == GLOBAL_ALIAS)
        return false;
    return immediate_of(fn, pointer) < (global->kind == GLOBAL_FUNCTION ? 1 : global->size);
}

static Value fold_pointer_compare(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Predicate predicate = (Predicate)inst->detail;
    Value x = inst->args[0], y = inst->args[1];
    Type offsets = as_integer(type_of(fn, x));
    Predicate by_offset = predicate_as_signed(predicate);
    if (op_of(fn, x) == OP_GLOBAL && op_of(fn, y) == OP_GLOBAL && global_of(fn, x) == global_of(fn, y))
        return become_compare(b, inst, by_offset, const_bits(fn, offsets, immediate_of(fn, x)),
                              const_bits(fn, offsets, immediate_of(fn, y)));
    if (is_equality(predicate) &&
        (const_equals(fn, y, 0) ? is_known_nonzero(fn, x)
                                : is_inside_distinct_object(fn, x) && is_inside_distinct_object(fn, y)))
        return answer(b, inst, predicate == ICMP_NE);
    if (op_of(fn, x) == OP_INTTOPTR && is_const(fn, y))
        return become_compare_const(b, inst, predicate, left_of(fn, x), immediate_of(fn, y));

    uint8_t needed = is_equality(predicate) ? 0 : FLAG_INBOUNDS;
    Value x_base = (flags_of(fn, x) & needed) == needed ? match_unary(fn, x, OP_PTR_ADD) : NO_VALUE;
    Value y_base = (flags_of(fn, y) & needed) == needed ? match_unary(fn, y, OP_PTR_ADD) : NO_VALUE;
    if (x_base == y)
        return become_compare_const(b, inst, by_offset, right_of(fn, x), 0);
    if (y_base == x)
        return become_compare_const(b, inst, predicate_swapped(by_offset), right_of(fn, y), 0);
    if (x_base && x_base == y_base)
        return become_compare(b, inst, by_offset, right_of(fn, x), right_of(fn, y));
    return NO_VALUE;
}

/* Whether `value` is `base` plus something that the predicate lets one cancel `base` from; gives that. */
static Value match_cancelling_sum(const Function *fn, Predicate predicate, Value value, Value base)
{
    uint8_t needed = is_equality(predicate) ? 0 : predicate_is_signed(predicate) ? FLAG_NSW : FLAG_NUW;
    return (flags_of(fn, value) & needed) == needed ? match_partner(fn, value, OP_ADD, base) : NO_VALUE;
}

Value fold_integer_compare(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(predicate_is_integer((Predicate)inst->detail));
    Predicate predicate = (Predicate)inst->detail;
    Value x = inst->args[0], y = inst->args[1], rest;
    if (x == y)
        return answer(b, inst, accepted_orders(predicate) & FCMP_OEQ);
    if (is_literal(fn, x) && !is_literal(fn, y))
        return become_compare(b, inst, predicate_swapped(predicate), y, x);
    if (is_pointer(type_of(fn, x)))
        return fold_pointer_compare(b, inst);
    if (is_const(fn, y))
        return fold_compare_with_const(b, inst, immediate_of(fn, y));
    if (type_kind(type_of(fn, x)) == TYPE_I1 && is_equality(predicate))
        return become(b, inst, OP_XOR, 0, x, predicate == ICMP_NE ? y : build_not(b, y));

    if (op_of(fn, x) == op_of(fn, y) && (is_extension(fn, x) || op_of(fn, x) == OP_PTRTOINT)) {
        Type source = type_of(fn, left_of(fn, x));
        if (source == type_of(fn, left_of(fn, y)) && compares_well(fn, source) &&
            !(is_pointer(source) && predicate_is_signed(predicate)))
            return become_compare(b, inst, op_of(fn, x) == OP_ZEXT ? predicate_as_unsigned(predicate) : predicate,
                                  left_of(fn, x), left_of(fn, y));
    }
    if ((rest = match_cancelling_sum(fn, predicate, x, y)))
        return become_compare(b, inst, predicate, rest, const_bits(fn, type_of(fn, x), 0));
    if ((rest = match_cancelling_sum(fn, predicate, y, x)))
        return become_compare(b, inst, predicate, const_bits(fn, type_of(fn, x), 0), rest);
    return NO_VALUE;
}

bool match_range_test(const Function *fn, Value condition, Value *x, Range *accepted)
{
    uint64_t c;
    if (!match_with_const(fn, condition, OP_ICMP, x, &c) ||
        !range_satisfying(predicate_of(fn, condition), range_between(c, c, element_bits(type_of(fn, *x))), accepted))
        return false;
    if (match_with_const(fn, *x, OP_ADD, x, &c))
        *accepted = range_shifted(*accepted, -c);
    return !range_is_full(*accepted);
}

static Value become_range_test(Builder *b, Inst *inst, Value x, Range range, bool is_inside)
{
    uint64_t sign = range.mask / 2 + 1, last = range_last(range);
    Predicate predicate = ICMP_ULE;
    uint64_t bound = range.span;
    if (!range.span || range.first == 0 || range.first == sign) {
        predicate = !range.span ? ICMP_EQ : range.first ? ICMP_SLE : ICMP_ULE;
        bound = last;
    } else if (last == range.mask || last == sign - 1) {
        predicate = last == range.mask ? ICMP_UGE : ICMP_SGE;
        bound = range.first;
    } else {
        x = build_binary_const(b, OP_ADD, x, (int64_t)-range.first);
    }
    return become_compare_const(b, inst, is_inside ? predicate : predicate_negated(predicate), x, bound);
}

/* Two tests of one value against constants. An or is the opposite of an and of the opposites. */
static Value join_range_tests(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    bool is_and = inst->op == OP_AND;
    Value x, other;
    Range first, second;
    if (!match_range_test(fn, inst->args[0], &x, &first) || !match_range_test(fn, inst->args[1], &other, &second) ||
        x != other || is_pointer(type_of(fn, x)))
        return NO_VALUE;
    if (!is_and) {
        first = range_complement(first);
        second = range_complement(second);
    }
    if (!ranges_overlap(first, second))
        return answer(b, inst, !is_and);
    if (range_includes(first, second) || range_includes(second, first))
        return inst->args[range_includes(first, second)];
    Range both = range_intersection(first, second);
    if (range_includes(first, both) && range_includes(second, both)) {
        bool is_mostly_inside = both.span > both.mask / 2;
        return become_range_test(b, inst, x, is_mostly_inside ? range_complement(both) : both,
                                 is_and != is_mostly_inside);
    }
    return NO_VALUE;
}

Value fold_joined_conditions(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(opcode_has((Opcode)inst->op, TRAIT_BITWISE) && op_of(fn, inst->args[0]) == op_of(fn, inst->args[1]));
    Value first = inst->args[0], second = inst->args[1], x = left_of(fn, first), y = right_of(fn, first);
    Predicate p = predicate_of(fn, first), q = predicate_of(fn, second);
    if (left_of(fn, second) == y && right_of(fn, second) == x)
        q = predicate_swapped(q);
    else if (left_of(fn, second) != x || right_of(fn, second) != y)
        return op_of(fn, first) == OP_ICMP && inst->op != OP_XOR ? join_range_tests(b, inst) : NO_VALUE;

    uint32_t left = accepted_orders(p), right = accepted_orders(q);
    uint32_t orders = inst->op == OP_AND ? left & right : inst->op == OP_OR ? left | right : left ^ right;
    if (op_of(fn, first) == OP_FCMP)
        return function_has(fn, ATTR_STRICT_FP) ? NO_VALUE : become_compare(b, inst, (Predicate)orders, x, y);
    if (!is_equality(p) && !is_equality(q) && predicate_is_signed(p) != predicate_is_signed(q))
        return NO_VALUE;
    if (orders == FCMP_FALSE || orders == FCMP_ORD)
        return answer(b, inst, orders);
    assert(orders < FCMP_ORD); /* so some integer predicate accepts just these */
    Predicate joined = ICMP_EQ;
    while (accepted_orders(joined) != orders)
        joined++;
    if (predicate_is_signed(p) || predicate_is_signed(q))
        joined = predicate_as_signed(joined);
    return become_compare(b, inst, joined, x, y);
}

/* `x < y ? x : y` and its kin. The comparison may have been made strict by moving its constant one step. */
static Opcode match_min_max(const Function *fn, Predicate predicate, Value x, Value y, Value if_true, Value if_false)
{
    assert(!is_equality(predicate));
    bool is_less = accepted_orders(predicate) & FCMP_OLT;
    Value other = if_true == x ? if_false : if_false == x ? if_true : NO_VALUE;
    if (other != y) {
        if (!is_const(fn, y) || !is_const(fn, other) || accepted_orders(predicate) & FCMP_OEQ)
            return OP_NONE;
        uint64_t stepped = immediate_of(fn, y) + (is_less ? UINT64_MAX : 1);
        if ((stepped & low_bits_mask(element_bits(type_of(fn, y)))) != immediate_of(fn, other))
            return OP_NONE;
    }
    bool is_min = is_less == (if_true == x);
    return predicate_is_signed(predicate) ? (is_min ? OP_SMIN : OP_SMAX) : (is_min ? OP_UMIN : OP_UMAX);
}

/* A choice between a constant bound and x, which may have been extended, and bounded on its other side, since it was
 * compared with that constant. */
static Value fold_clamp(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value condition = inst->args[0], x = left_of(fn, condition), y = right_of(fn, condition);
    uint32_t side = is_const(fn, inst->args[1]) ? 2 : 1;
    Value arm = inst->args[side], bound = inst->args[3 - side];
    Predicate predicate = predicate_of(fn, condition);
    bool is_signed = predicate_is_signed(predicate);
    bool is_bounded = opcode_has(op_of(fn, arm), TRAIT_MIN_MAX) && is_const(fn, right_of(fn, arm));
    Value whole = is_bounded ? left_of(fn, arm) : arm;
    if (!is_const(fn, y) || !is_const(fn, bound) ||
        (whole != x && match_unary(fn, whole, is_signed ? OP_SEXT : OP_ZEXT) != x))
        return NO_VALUE;
    Value limit = build_resize(b, inst->type, y, is_signed);
    if (!is_const(fn, limit))
        return NO_VALUE;
    Opcode op = match_min_max(fn, predicate, whole, limit, side == 1 ? whole : bound, side == 1 ? bound : whole);
    if (!op)
        return NO_VALUE;
    if (is_bounded) {
        Predicate keeps = min_max_predicate(op);
        bool is_opposite = min_max_predicate(op_of(fn, arm)) == predicate_swapped(keeps);
        if (!is_opposite || !const_equals(fn, build_compare(b, keeps, right_of(fn, arm), bound), 1))
            return NO_VALUE;
    }
    return become(b, inst, op, 0, arm, bound);
}

static Value fold_select_on_compare(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value condition = inst->args[0], if_true = inst->args[1], if_false = inst->args[2];
    Value x = left_of(fn, condition), y = right_of(fn, condition);
    Predicate predicate = predicate_of(fn, condition);
    if (is_equality(predicate)) {
        bool has_both = (if_true == x && if_false == y) || (if_true == y && if_false == x);
        return !has_both ? NO_VALUE : predicate == ICMP_EQ ? if_false : if_true;
    }
    Opcode op = match_min_max(fn, predicate, x, y, if_true, if_false);
    if (op != OP_NONE)
        return become(b, inst, op, 0, x, if_true == x ? if_false : if_true);
    bool is_sign_test = const_equals(fn, y, 0) || (predicate == ICMP_SGT ? is_all_ones(fn, y) : const_equals(fn, y, 1));
    if (is_sign_test &&
        (predicate == ICMP_SLT ? if_false == x && match_negation(fn, if_true) == x
                               : predicate == ICMP_SGT && if_true == x && match_negation(fn, if_false) == x))
        return become(b, inst, OP_ABS, 0, x, NO_VALUE);
    return fold_clamp(b, inst);
}

static Value fold_select_of_bits(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value condition = inst->args[0], if_true = inst->args[1], if_false = inst->args[2];
    if (if_true == condition || const_equals(fn, if_true, 1))
        return become(b, inst, OP_OR, 0, condition, if_false);
    if (if_false == condition || const_equals(fn, if_false, 0))
        return become(b, inst, OP_AND, 0, condition, if_true);
    if (is_const(fn, if_true))
        return become(b, inst, OP_AND, 0, build_not(b, condition), if_false);
    if (is_const(fn, if_false))
        return become(b, inst, OP_OR, 0, build_not(b, condition), if_true);
    return NO_VALUE;
}

Value fold_select(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value condition = inst->args[0];
    for (uint32_t i = 1; i <= 2; i++) {
        if (op_of(fn, inst->args[i]) == OP_SELECT && left_of(fn, inst->args[i]) == condition)
            inst->args[i] = operand(fn, inst->args[i], i);
    }
    Value if_true = inst->args[1], if_false = inst->args[2];
    if (is_const(fn, condition) || op_of(fn, condition) == OP_UNDEF)
        return const_equals(fn, condition, 1) ? if_true : if_false;
    if (if_true == if_false || op_of(fn, if_false) == OP_UNDEF)
        return if_true;
    if (op_of(fn, if_true) == OP_UNDEF)
        return if_false;
    if (match_not(fn, condition)) {
        *inst = (Inst){.op = OP_SELECT, .type = inst->type, .args = {match_not(fn, condition), if_false, if_true}};
        return fold_select(b, inst);
    }
    if (!is_integer(inst->type) || type_lanes(type_of(fn, condition)) != type_lanes(inst->type))
        return NO_VALUE;
    if (type_kind(inst->type) == TYPE_I1)
        return fold_select_of_bits(b, inst);
    for (uint32_t i = 1; i <= 2; i++) {
        Value set = inst->args[i];
        if (const_equals(fn, inst->args[3 - i], 0) && (const_equals(fn, set, 1) || is_all_ones(fn, set)))
            return become(b, inst, is_all_ones(fn, set) ? OP_SEXT : OP_ZEXT, 0,
                          i == 1 ? condition : build_not(b, condition), NO_VALUE);
    }
    return op_of(fn, condition) == OP_ICMP ? fold_select_on_compare(b, inst) : NO_VALUE;
}
