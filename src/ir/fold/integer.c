/* Folding rules for integer arithmetic, bitwise operations and shifts. */
#include "ir/fold/rules.h"

#include <assert.h>

enum { NO_WRAP = FLAG_NSW | FLAG_NUW };

static bool is_zero(const Function *fn, Value value)
{
    if (op_of(fn, value) != OP_WIDE_CONST)
        return const_equals(fn, value, 0);
    Bytes bytes = wide_const_bytes(fn, value);
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.at[i])
            return false;
    }
    return true;
}

static Value zero_of(Builder *b, const Inst *inst)
{
    return const_bits(b->fn, inst->type, 0);
}

/* Those of `flags` that still hold when two constants are joined by `op` before they are applied. */
static uint8_t flags_after_joining(Opcode op, uint8_t flags, uint64_t x, uint64_t y, uint32_t bits)
{
    assert((op == OP_ADD || op == OP_MUL) && bits <= 64);
    int64_t exact;
    uint64_t natural;
    bool overflows = op == OP_ADD ? __builtin_add_overflow(sign_extend(x, bits), sign_extend(y, bits), &exact)
                                  : __builtin_mul_overflow(sign_extend(x, bits), sign_extend(y, bits), &exact);
    bool carries = op == OP_ADD ? __builtin_add_overflow(x, y, &natural) : __builtin_mul_overflow(x, y, &natural);
    if (overflows || !fits_signed(exact, bits))
        flags &= (uint8_t)~FLAG_NSW;
    if (carries || natural > low_bits_mask(bits))
        flags &= (uint8_t)~FLAG_NUW;
    return flags & NO_WRAP;
}

/* `x * factor`, written as a product or a shift. */
static bool match_multiple(const Function *fn, Value value, Value *x, uint64_t *factor)
{
    if (match_with_const(fn, value, OP_MUL, x, factor))
        return true;
    if (!match_with_const(fn, value, OP_SHL, x, factor) || *factor + 1 >= element_bits(type_of(fn, value)))
        return false;
    *factor = (uint64_t)1 << *factor;
    return true;
}

/* Whether `count` is the width less `other`, so that opposite shifts by the two make a rotation. */
static bool is_opposite_count(const Function *fn, Value count, Value other, uint32_t bits)
{
    while (is_extension(fn, count) && is_extension(fn, other)) {
        count = left_of(fn, count);
        other = left_of(fn, other);
    }
    uint64_t mask, total;
    Value inner;
    if (match_with_const(fn, count, OP_AND, &inner, &mask) && mask == bits - 1)
        count = inner;
    if (op_of(fn, count) != OP_SUB || !match_const(fn, left_of(fn, count), &total) || total % bits)
        return false;
    return right_of(fn, count) == other ||
           (match_with_const(fn, other, OP_AND, &inner, &mask) && mask == bits - 1 && right_of(fn, count) == inner);
}

static Value fold_rotation(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    bool is_swapped = op_of(fn, inst->args[0]) == OP_LSHR;
    Value up = inst->args[is_swapped], down = inst->args[!is_swapped];
    uint32_t bits = element_bits(inst->type);
    if (op_of(fn, up) != OP_SHL || op_of(fn, down) != OP_LSHR || left_of(fn, up) != left_of(fn, down) || bits > 64)
        return NO_VALUE;
    Value x = left_of(fn, up), left = right_of(fn, up), right = right_of(fn, down);
    bool are_constant = is_const(fn, left) && is_const(fn, right);
    if (are_constant ? immediate_of(fn, left) + immediate_of(fn, right) == bits
                     : inst->op == OP_OR && is_opposite_count(fn, right, left, bits))
        *inst = (Inst){.op = OP_FSHL, .type = inst->type, .args = {x, x, left}};
    else if (inst->op == OP_OR && is_opposite_count(fn, left, right, bits))
        *inst = (Inst){.op = OP_FSHR, .type = inst->type, .args = {x, x, right}};
    else
        return NO_VALUE;
    return fold_shift(b, inst);
}

static Value fold_add(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner;
    uint64_t c, earlier;
    if (is_zero(fn, y))
        return x;
    if (match_const(fn, y, &c)) {
        if (match_with_const(fn, x, OP_ADD, &inner, &earlier)) {
            uint8_t flags =
                flags_after_joining(OP_ADD, inst->flags & flags_of(fn, x), c, earlier, element_bits(inst->type));
            return become_with_const(b, inst, OP_ADD, flags, inner, c + earlier);
        }
        if (op_of(fn, x) == OP_SUB && match_const(fn, left_of(fn, x), &earlier)) {
            uint8_t flags = flags_after_joining(OP_ADD, inst->flags & flags_of(fn, x) & FLAG_NSW, c, earlier,
                                                element_bits(inst->type));
            return become(b, inst, OP_SUB, flags, const_bits(fn, inst->type, c + earlier), right_of(fn, x));
        }
        if (match_not(fn, x))
            return become(b, inst, OP_SUB, 0, const_bits(fn, inst->type, c - 1), match_not(fn, x));
        return NO_VALUE;
    }
    if (x == y)
        return become_with_const(b, inst, OP_SHL, inst->flags, x, 1);
    for (uint32_t i = 0; i < 2; i++) {
        x = inst->args[i];
        y = inst->args[!i];
        if (op_of(fn, y) == OP_SUB && right_of(fn, y) == x)
            return left_of(fn, y);
        if (match_negation(fn, y))
            return become(b, inst, OP_SUB, inst->flags & flags_of(fn, y) & FLAG_NSW, x, right_of(fn, y));
        if (match_with_const(fn, y, OP_MUL, &inner, &c) && inner == x)
            return become_with_const(b, inst, OP_MUL, 0, x, c + 1);
    }
    return fold_rotation(b, inst);
}

/* The distance between two addresses that have one base. */
static Value fold_pointer_difference(Builder *b, Inst *inst, Value p, Value q)
{
    Function *fn = b->fn;
    if (op_of(fn, p) == OP_GLOBAL && op_of(fn, q) == OP_GLOBAL && global_of(fn, p) == global_of(fn, q))
        return const_bits(fn, inst->type, immediate_of(fn, p) - immediate_of(fn, q));
    Value p_base = match_unary(fn, p, OP_PTR_ADD), q_base = match_unary(fn, q, OP_PTR_ADD);
    if (p_base == q)
        return right_of(fn, p);
    if (q_base == p)
        return become(b, inst, OP_SUB, 0, zero_of(b, inst), right_of(fn, q));
    if (p_base && p_base == q_base)
        return become(b, inst, OP_SUB, 0, right_of(fn, p), right_of(fn, q));
    return NO_VALUE;
}

static bool is_least_number(Type type, uint64_t bits)
{
    return bits == (uint64_t)1 << (element_bits(type) - 1);
}

static Value fold_sub(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner;
    uint64_t c, other;
    if (is_zero(fn, y))
        return x;
    if (x == y)
        return zero_of(b, inst);
    if (match_const(fn, y, &c))
        return become_with_const(b, inst, OP_ADD, is_least_number(inst->type, c) ? 0 : inst->flags & FLAG_NSW, x, -c);
    if (match_const(fn, x, &c)) {
        if (match_with_const(fn, y, OP_ADD, &inner, &other)) {
            uint8_t kept = is_least_number(inst->type, other) ? 0 : inst->flags & flags_of(fn, y) & FLAG_NSW;
            uint8_t flags = flags_after_joining(OP_ADD, kept, c, -other, element_bits(inst->type));
            return become(b, inst, OP_SUB, flags, const_bits(fn, inst->type, c - other), inner);
        }
        if (op_of(fn, y) == OP_SUB && match_const(fn, left_of(fn, y), &other))
            return become_with_const(b, inst, OP_ADD, 0, right_of(fn, y), c - other);
        if (is_all_ones(fn, x))
            return become(b, inst, OP_XOR, 0, y, x);
        if (!c && op_of(fn, y) == OP_SUB)
            return become(b, inst, OP_SUB, 0, right_of(fn, y), left_of(fn, y));
        if (!c && op_of(fn, y) == OP_ZEXT && type_kind(type_of(fn, left_of(fn, y))) == TYPE_I1)
            return become(b, inst, OP_SEXT, 0, left_of(fn, y), NO_VALUE);
        return NO_VALUE;
    }
    if ((inner = match_partner(fn, x, OP_ADD, y)))
        return inner;
    if ((inner = match_partner(fn, y, OP_ADD, x)))
        return become(b, inst, OP_SUB, 0, zero_of(b, inst), inner);
    if (op_of(fn, y) == OP_SUB && left_of(fn, y) == x)
        return right_of(fn, y);
    if (match_negation(fn, y))
        return become(b, inst, OP_ADD, 0, x, right_of(fn, y));
    if (op_of(fn, y) == OP_ADD && (inner = match_partner(fn, x, OP_ADD, left_of(fn, y))))
        return become(b, inst, OP_SUB, 0, inner, right_of(fn, y));
    if (op_of(fn, x) == OP_PTRTOINT && op_of(fn, y) == OP_PTRTOINT)
        return fold_pointer_difference(b, inst, left_of(fn, x), left_of(fn, y));
    return NO_VALUE;
}

static Value fold_mul(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner;
    uint32_t bits = element_bits(inst->type);
    uint64_t c, earlier;
    if (is_zero(fn, y))
        return y;
    if (!match_const(fn, y, &c))
        return NO_VALUE;
    if (is_power_of_two(c))
        return become_with_const(b, inst, OP_SHL, log2_floor(c) + 1 < bits ? inst->flags : 0, x, log2_floor(c));
    if (is_all_ones(fn, y))
        return become(b, inst, OP_SUB, inst->flags & FLAG_NSW, zero_of(b, inst), x);
    if (match_multiple(fn, x, &inner, &earlier))
        return become_with_const(b, inst, OP_MUL,
                                 flags_after_joining(OP_MUL, inst->flags & flags_of(fn, x), c, earlier, bits), inner,
                                 c * earlier);
    if (match_with_const(fn, x, OP_SDIV, &inner, &earlier) && earlier == c && flags_of(fn, x) & FLAG_EXACT)
        return inner;
    return NO_VALUE;
}

/* Division of zero-extended values needs no more than their own width, though 32 bits is the least that pays. */
static Value narrow_division(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(inst->op == OP_UDIV || inst->op == OP_UREM);
    Value x = inst->args[0], y = inst->args[1];
    if (type_kind(inst->type) != TYPE_I64 || (known_bits(fn, x).zeros & known_bits(fn, y).zeros) >> 32 != UINT32_MAX)
        return NO_VALUE;
    Type narrow = with_element(inst->type, TYPE_I32);
    x = build_convert(b, OP_TRUNC, narrow, x);
    y = build_convert(b, OP_TRUNC, narrow, y);
    return become(b, inst, OP_ZEXT, 0, build_binary(b, (Opcode)inst->op, x, y), NO_VALUE);
}

static Value fold_division(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner;
    bool is_signed = inst->op == OP_SDIV || inst->op == OP_SREM;
    bool is_quotient = inst->op == OP_SDIV || inst->op == OP_UDIV;
    uint64_t c, factor;
    if (const_equals(fn, y, 1))
        return is_quotient ? x : zero_of(b, inst);
    if (is_signed && is_all_ones(fn, y))
        return is_quotient ? become(b, inst, OP_SUB, 0, zero_of(b, inst), x) : zero_of(b, inst);
    if (is_signed && is_known_nonnegative(fn, y) && is_known_nonnegative(fn, x))
        return become(b, inst, is_quotient ? OP_UDIV : OP_UREM, inst->flags, x, y);
    if (!is_signed && op_of(fn, y) == OP_SHL && const_equals(fn, left_of(fn, y), 1))
        return is_quotient ? become(b, inst, OP_LSHR, inst->flags, x, right_of(fn, y))
                           : become(b, inst, OP_AND, 0, x, build_binary_const(b, OP_ADD, y, -1));
    if (match_const(fn, y, &c) && (is_signed ? signed_const(fn, y) > 0 : c > 0)) {
        uint8_t no_wrap = is_signed ? FLAG_NSW : FLAG_NUW;
        if (match_multiple(fn, x, &inner, &factor) && flags_of(fn, x) & no_wrap && factor % c == 0 &&
            sign_extend(factor, element_bits(inst->type)) > 0)
            return is_quotient ? become_with_const(b, inst, OP_MUL, no_wrap, inner, factor / c) : zero_of(b, inst);
        if (is_power_of_two(c) && !is_signed)
            return is_quotient ? become_with_const(b, inst, OP_LSHR, inst->flags, x, log2_floor(c))
                               : become_with_const(b, inst, OP_AND, 0, x, c - 1);
        if (is_power_of_two(c) && is_quotient && inst->flags & FLAG_EXACT)
            return become_with_const(b, inst, OP_ASHR, FLAG_EXACT, x, log2_floor(c));
        if (!is_signed && range_unsigned_max(known_range(fn, x)) < c)
            return is_quotient ? zero_of(b, inst) : x;
    }
    return is_signed ? NO_VALUE : narrow_division(b, inst);
}

static Value fold_min_max(Builder *b, const Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1];
    if (x == y || match_partner(fn, x, (Opcode)inst->op, y))
        return x;
    if (!is_const(fn, y))
        return NO_VALUE;
    Truth truth = compare_ranges(min_max_predicate((Opcode)inst->op), known_range(fn, x), known_range(fn, y));
    return truth == UNKNOWN ? NO_VALUE : truth == KNOWN_TRUE ? x : y;
}

Value fold_arithmetic(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1];
    bool is_bit = type_kind(inst->type) == TYPE_I1;
    switch ((Opcode)inst->op) {
    case OP_ADD: return is_bit ? become(b, inst, OP_XOR, 0, x, y) : fold_add(b, inst);
    case OP_SUB: return is_bit ? become(b, inst, OP_XOR, 0, x, y) : fold_sub(b, inst);
    case OP_MUL: return is_bit ? become(b, inst, OP_AND, 0, x, y) : fold_mul(b, inst);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return fold_division(b, inst);
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return fold_min_max(b, inst);
    case OP_ABS: return op_of(fn, x) == OP_ABS || is_known_nonnegative(fn, x) ? x : NO_VALUE;
    case OP_BSWAP:
    case OP_BITREVERSE: return match_unary(fn, x, (Opcode)inst->op);
    case OP_SMULH:
    case OP_UMULH:
    case OP_SADD_OVERFLOWS:
    case OP_UADD_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SMUL_OVERFLOWS:
    case OP_UMUL_OVERFLOWS: return is_zero(fn, y) ? zero_of(b, inst) : NO_VALUE;
    default: return NO_VALUE;
    }
}

static Value fold_and_const(Builder *b, Inst *inst, uint64_t c)
{
    Function *fn = b->fn;
    assert(c <= low_bits_mask(element_bits(inst->type)));
    Value x = inst->args[0], inner;
    uint64_t earlier;
    KnownBits known = known_bits(fn, x);
    if ((c | known.zeros) == low_bits_mask(element_bits(inst->type)))
        return x;
    if (!(c & ~(known.zeros | known.ones)))
        return const_bits(fn, inst->type, c & known.ones);
    if (match_with_const(fn, x, OP_AND, &inner, &earlier))
        return become_with_const(b, inst, OP_AND, 0, inner, c & earlier);
    if (op_of(fn, x) == OP_OR || op_of(fn, x) == OP_XOR || op_of(fn, x) == OP_ADD) {
        /* An operand that is zero in all the bits that count can go. In a sum, the bits below them count too. */
        uint64_t counted = op_of(fn, x) == OP_ADD ? low_bits_mask(log2_floor(c) + 1) : c;
        for (uint32_t i = 0; i < 2; i++) {
            if (!(counted & ~known_bits(fn, operand(fn, x, i)).zeros))
                return become(b, inst, OP_AND, 0, operand(fn, x, !i), inst->args[1]);
        }
    }
    if (op_of(fn, x) == OP_SEXT) {
        uint64_t narrow = low_bits_mask(element_bits(type_of(fn, left_of(fn, x))));
        if (c == narrow)
            return become(b, inst, OP_ZEXT, 0, left_of(fn, x), NO_VALUE);
    }
    return NO_VALUE;
}

static Value fold_and(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1];
    if (x == y || is_zero(fn, y))
        return y;
    if (is_const(fn, y))
        return fold_and_const(b, inst, immediate_of(fn, y));
    for (uint32_t i = 0; i < 2; i++) {
        x = inst->args[i];
        y = inst->args[!i];
        if (match_not(fn, y) == x)
            return zero_of(b, inst);
        if (match_partner(fn, y, OP_OR, x))
            return x;
        if (match_partner(fn, y, OP_AND, x))
            return y;
    }
    return NO_VALUE;
}

static Value fold_or(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner, other;
    uint64_t c, earlier;
    if (x == y || is_zero(fn, y))
        return x;
    if (match_const(fn, y, &c)) {
        KnownBits known = known_bits(fn, x);
        if (!(c & ~known.ones))
            return x;
        if ((c | known.zeros | known.ones) == low_bits_mask(element_bits(inst->type)))
            return const_bits(fn, inst->type, c | known.ones);
        if (match_with_const(fn, x, OP_OR, &inner, &earlier))
            return become_with_const(b, inst, OP_OR, 0, inner, c | earlier);
        return NO_VALUE;
    }
    if (match_with_const(fn, x, OP_AND, &inner, &c) && match_with_const(fn, y, OP_AND, &other, &earlier) &&
        inner == other)
        return become_with_const(b, inst, OP_AND, 0, inner, c | earlier);
    for (uint32_t i = 0; i < 2; i++) {
        x = inst->args[i];
        y = inst->args[!i];
        if (match_not(fn, y) == x)
            return const_int(fn, inst->type, -1);
        if (match_partner(fn, y, OP_AND, x))
            return x;
        if (match_partner(fn, y, OP_OR, x))
            return y;
    }
    return fold_rotation(b, inst);
}

static Value fold_xor(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Value x = inst->args[0], y = inst->args[1], inner;
    uint64_t c, earlier;
    if (is_zero(fn, y))
        return x;
    if (x == y)
        return zero_of(b, inst);
    if (match_const(fn, y, &c)) {
        if (match_with_const(fn, x, OP_XOR, &inner, &earlier))
            return become_with_const(b, inst, OP_XOR, 0, inner, c ^ earlier);
        if (op_of(fn, x) == OP_ICMP || (op_of(fn, x) == OP_FCMP && !function_has(fn, ATTR_STRICT_FP)))
            return become_compare(b, inst, predicate_negated(predicate_of(fn, x)), left_of(fn, x), right_of(fn, x));
        if (c == 1 && op_of(fn, x) == OP_ZEXT && op_of(fn, left_of(fn, x)) == OP_ICMP)
            return become(b, inst, OP_ZEXT, 0, build_not(b, left_of(fn, x)), NO_VALUE);
        return NO_VALUE;
    }
    if ((inner = match_partner(fn, x, OP_XOR, y)) || (inner = match_partner(fn, y, OP_XOR, x)))
        return inner;
    return fold_rotation(b, inst);
}

Value fold_bitwise(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    assert(opcode_has((Opcode)inst->op, TRAIT_BITWISE));
    Opcode op = (Opcode)inst->op;
    Value x = inst->args[0], y = inst->args[1];
    if (op_of(fn, x) == op_of(fn, y) && x != y && (op_of(fn, x) == OP_ICMP || op_of(fn, x) == OP_FCMP))
        return fold_joined_conditions(b, inst);
    if (op_of(fn, x) == OP_ZEXT && op_of(fn, y) == OP_ZEXT && type_kind(type_of(fn, left_of(fn, x))) == TYPE_I1 &&
        type_kind(type_of(fn, left_of(fn, y))) == TYPE_I1)
        return become(b, inst, OP_ZEXT, 0, build_binary(b, op, left_of(fn, x), left_of(fn, y)), NO_VALUE);
    return op == OP_AND ? fold_and(b, inst) : op == OP_OR ? fold_or(b, inst) : fold_xor(b, inst);
}

static Value fold_shift_of_shift(Builder *b, Inst *inst, Value x, uint32_t earlier, uint32_t count)
{
    Function *fn = b->fn;
    assert(earlier < element_bits(inst->type) && count < element_bits(inst->type));
    Opcode op = (Opcode)inst->op, first = op_of(fn, inst->args[0]);
    uint8_t first_flags = flags_of(fn, inst->args[0]);
    uint32_t bits = element_bits(inst->type);
    uint64_t mask = low_bits_mask(bits);
    if (op == first) {
        if (earlier + count < bits)
            return become_with_const(b, inst, op, inst->flags & first_flags, x, earlier + count);
        return op == OP_ASHR ? become_with_const(b, inst, op, 0, x, bits - 1) : zero_of(b, inst);
    }
    if (op != OP_SHL && first != OP_SHL)
        return op == OP_LSHR && count == bits - 1 ? become_with_const(b, inst, op, 0, x, count) : NO_VALUE;

    bool loses_nothing = first_flags & (op == OP_SHL ? FLAG_EXACT : op == OP_LSHR ? FLAG_NUW : FLAG_NSW);
    if (loses_nothing || (op == OP_ASHR && known_sign_bits(fn, x) > earlier))
        return count >= earlier ? become_with_const(b, inst, op, 0, x, count - earlier)
                                : become_with_const(b, inst, first, first_flags, x, earlier - count);
    if (count != earlier)
        return NO_VALUE;
    if (op != OP_ASHR)
        return become_with_const(b, inst, OP_AND, 0, x, op == OP_SHL ? mask << count : mask >> count);
    if (bits - count < 8 || !is_power_of_two(bits - count))
        return NO_VALUE;
    Type narrow = with_element(inst->type, integer_type(bits - count));
    return become(b, inst, OP_SEXT, 0, build_convert(b, OP_TRUNC, narrow, x), NO_VALUE);
}

static Value fold_funnel_shift(Function *fn, Inst *inst)
{
    uint64_t bits = element_bits(inst->type), mask;
    Value count;
    if (match_with_const(fn, inst->args[2], OP_AND, &count, &mask) && mask == bits - 1)
        inst->args[2] = count;
    if (is_const(fn, inst->args[2]) && immediate_of(fn, inst->args[2]) % bits == 0)
        return inst->args[inst->op == OP_FSHR];
    return NO_VALUE;
}

Value fold_shift(Builder *b, Inst *inst)
{
    Function *fn = b->fn;
    Opcode op = (Opcode)inst->op;
    Value x = inst->args[0], y = inst->args[1];
    uint32_t bits = element_bits(inst->type);
    uint64_t count, earlier;
    if (op == OP_FSHL || op == OP_FSHR)
        return fold_funnel_shift(fn, inst);
    if (is_zero(fn, y) || is_zero(fn, x) || bits == 1 || (op == OP_ASHR && is_all_ones(fn, x)))
        return x;
    if (op == OP_ASHR && is_known_nonnegative(fn, x))
        return become(b, inst, OP_LSHR, inst->flags, x, y);
    if (!match_const(fn, y, &count) || count >= bits)
        return NO_VALUE;
    if (opcode_has(op_of(fn, x), TRAIT_SHIFT) && match_const(fn, right_of(fn, x), &earlier) && earlier < bits)
        return fold_shift_of_shift(b, inst, left_of(fn, x), (uint32_t)earlier, (uint32_t)count);
    if (op != OP_LSHR)
        return NO_VALUE;
    uint64_t kept = low_bits_mask(bits) >> count << count;
    if (!(kept & ~known_bits(fn, x).zeros))
        return zero_of(b, inst);
    for (uint32_t i = 0; i < 2 && op_of(fn, x) == OP_OR; i++) {
        if (!(kept & ~known_bits(fn, operand(fn, x, i)).zeros))
            return become(b, inst, OP_LSHR, 0, operand(fn, x, !i), y);
    }
    return NO_VALUE;
}
