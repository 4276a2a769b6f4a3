#include "parallel/packs/spans.h"

#include "base/bits.h"

#define ANY_INT ((Span){INT32_MIN, INT32_MAX})

enum { DEEPEST_OPERATION = 64 };

static Span product_span(Span x, Span y)
{
    int64_t a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    return (Span){min_i64(min_i64(a, b), min_i64(c, d)), max_i64(max_i64(a, b), max_i64(c, d))};
}

static Span binary_span(Opcode op, Span x, Span y)
{
    bool is_natural = x.low >= 0 && y.low >= 0, is_count = y.low == y.high && y.low >= 0 && y.low < 32;
    switch (op) {
    case OP_ADD: return (Span){x.low + y.low, x.high + y.high};
    case OP_SUB: return (Span){x.low - y.high, x.high - y.low};
    case OP_MUL: return product_span(x, y);
    case OP_SHL: return is_count ? product_span(x, (Span){(int64_t)1 << y.low, (int64_t)1 << y.low}) : ANY_INT;
    case OP_LSHR:
    case OP_ASHR: return is_count && (is_natural || op == OP_ASHR) ? (Span){x.low >> y.low, x.high >> y.low} : ANY_INT;
    case OP_SDIV:
    case OP_UDIV: return is_natural && y.low ? (Span){x.low / y.high, x.high / y.low} : ANY_INT;
    case OP_AND: return y.low >= 0 ? (Span){0, y.high} : ANY_INT;
    case OP_OR:
    case OP_XOR: return is_natural ? (Span){0, x.high + y.high} : ANY_INT;
    case OP_SMIN:
    case OP_UMIN: return is_natural || op == OP_SMIN ? (Span){min_i64(x.low, y.low), min_i64(x.high, y.high)} : ANY_INT;
    case OP_SMAX:
    case OP_UMAX: return is_natural || op == OP_SMAX ? (Span){max_i64(x.low, y.low), max_i64(x.high, y.high)} : ANY_INT;
    default: return ANY_INT;
    }
}

static Span find_span(Spans *spans, Value value, uint32_t depth);

/* In `x * a + y * (whole - a)` the weights are never both large. */
static bool is_blend(Spans *spans, Value sum, uint32_t depth, Span *span)
{
    const Function *fn = spans->fn;
    for (uint32_t choice = 0; choice < 4; choice++) {
        Value first = operand(fn, sum, choice / 2), second = operand(fn, sum, !(choice / 2));
        if (op_of(fn, first) != OP_MUL || op_of(fn, second) != OP_MUL)
            return false;
        Value rest = operand(fn, second, choice % 2);
        if (op_of(fn, rest) != OP_SUB || !is_const(fn, left_of(fn, rest)))
            continue;
        Value partner = match_partner(fn, first, OP_MUL, right_of(fn, rest));
        int64_t whole = signed_const(fn, left_of(fn, rest));
        Span weight = find_span(spans, right_of(fn, rest), depth);
        if (!partner || weight.low < 0 || weight.high > whole)
            continue;
        Span x = find_span(spans, partner, depth), y = find_span(spans, operand(fn, second, !(choice % 2)), depth);
        *span = (Span){min_i64(x.low, y.low) * whole, max_i64(x.high, y.high) * whole};
        return true;
    }
    return false;
}

static Span compute_span(Spans *spans, Value value, uint32_t depth)
{
    const Function *fn = spans->fn;
    Opcode op = op_of(fn, value);
    if (is_extension(fn, value)) {
        int64_t count = (int64_t)1 << element_bits(type_of(fn, left_of(fn, value)));
        return op == OP_ZEXT ? (Span){0, count - 1} : (Span){-count / 2, count / 2 - 1};
    }
    if (op == OP_SELECT) {
        Span x = find_span(spans, operand(fn, value, 1), depth), y = find_span(spans, operand(fn, value, 2), depth);
        return (Span){min_i64(x.low, y.low), max_i64(x.high, y.high)};
    }
    Span blend;
    if (op == OP_ADD && is_blend(spans, value, depth, &blend))
        return blend;
    if (op == OP_ABS) {
        Span x = find_span(spans, left_of(fn, value), depth);
        return (Span){0, max_i64(-x.low, x.high)};
    }
    if (!opcode_has(op, TRAIT_INTEGER_ARITHMETIC) || opcode_table[op].operand_count != 2)
        return ANY_INT;
    Span x = find_span(spans, left_of(fn, value), depth);
    return binary_span(op, x, find_span(spans, right_of(fn, value), depth));
}

static Span find_span(Spans *spans, Value value, uint32_t depth)
{
    if (is_const(spans->fn, value))
        return (Span){signed_const(spans->fn, value), signed_const(spans->fn, value)};
    const Span *known = map_get(&spans->known, value).pointer;
    if (known)
        return *known;
    Span span = depth ? compute_span(spans, value, depth - 1) : ANY_INT;
    if (span.low < INT32_MIN || span.high > INT32_MAX)
        span = ANY_INT;
    map_slot(spans->arena, &spans->known, value)->pointer = arena_copy(spans->arena, &span, sizeof span);
    return span;
}

Span span_of(Spans *spans, Value value)
{
    return type_of(spans->fn, value) == TYPE_I32 ? find_span(spans, value, DEEPEST_OPERATION) : ANY_INT;
}

Opcode unsigned_form(Opcode op)
{
    switch (op) {
    case OP_ASHR: return OP_LSHR;
    case OP_SMIN: return OP_UMIN;
    case OP_SMAX: return OP_UMAX;
    case OP_SDIV: return OP_UDIV;
    case OP_SREM: return OP_UREM;
    default: return op;
    }
}
