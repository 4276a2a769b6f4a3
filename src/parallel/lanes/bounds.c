/* What can be worked out about an iteration's addresses before the loop starts.
 *
 * Method: interval arithmetic on the affine form, built as code. That redoes narrow arithmetic in 64 bits, as it must:
 *         a promise not to wrap holds only for the iterations that really make the access.
 * Cost:   bounded by a limit on depth. */
#include "parallel/lanes/lane_loop.h"

#include "ir/edit/clone.h"

#include <assert.h>

enum { DEEPEST_VALUE = 10, DEEPEST_FACTOR = 5 };

static bool is_known_within(const Function *fn, const Map *steady_loads, Value value, uint32_t depth)
{
    if (is_floating(fn, value))
        return op_of(fn, value) != OP_SLOT;
    if (op_of(fn, value) == OP_LOAD)
        return map_get(steady_loads, value).number;
    if (!depth || !opcode_has(op_of(fn, value), TRAIT_PURE) || opcode_has(op_of(fn, value), TRAIT_MAY_TRAP))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!is_known_within(fn, steady_loads, operand(fn, value, i), depth - 1))
            return false;
    }
    return true;
}

bool is_known_in_advance(const Function *fn, Value value)
{
    return is_known_within(fn, &(Map){0}, value, DEEPEST_VALUE);
}

bool is_known_to_checks(const LaneLoop *loop, Value value)
{
    return is_known_within(loop->iteration, &loop->steady_loads, value, DEEPEST_VALUE);
}

Value build_first_value(const LaneLoop *loop, Builder *b, Value value)
{
    const Function *fn = loop->iteration;
    if (op_of(fn, value) == OP_PARAM)
        return b->fn->params.at[inst_of(fn, value)->detail];
    if (is_floating(fn, value))
        return copy_constant(fn, value, b->fn);
    Inst inst = *inst_of(fn, value);
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    assert(inst.op != OP_PHI && count <= INLINE_OPERANDS);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = build_first_value(loop, b, operand(fn, value, i));
    inst.flags = 0;
    return build_inst(b, inst, (ValueList){operands, count});
}

/* ---- Which values have bounds ---- */

/* Where the bounds of a factor come from. */
typedef enum {
    BOUND_UNKNOWN,
    BOUND_LINEAR,   /* its first value and its stride */
    BOUND_COUNTER,  /* the start and the end of an inner loop */
    BOUND_OPERANDS, /* those of a product, a minimum or a maximum */
    BOUND_BY_TYPE,
} BoundKind;

static bool is_fixed(const void *context, Value value)
{
    const LaneLoop *loop = context;
    return is_uniform(&loop->plan.divergence, value) && is_known_to_checks(loop, value);
}

static bool is_linear(const LaneLoop *loop, AffineFactor factor)
{
    LaneShape shape = shape_of(&loop->plan.divergence, factor.value);
    bool stays_in_line = !factor.extension || shape.no_wrap & no_wrap_flag(factor.extension);
    return shape.kind != SHAPE_VARYING && stays_in_line && is_known_to_checks(loop, factor.value);
}

/* A byte has bounds whatever it is made of. But a linear one needs exact bounds, since checks measure distances. */
static bool is_any_byte(const LaneLoop *loop, AffineFactor part)
{
    return element_bits(type_of(loop->iteration, part.value)) <= 8 && !is_linear(loop, part);
}

static bool is_fixed_or_byte(const void *loop, AffineFactor part)
{
    return is_fixed(loop, part.value) || is_any_byte(loop, part);
}

static void read_terms(const LaneLoop *loop, AffineFactor whole, Affine *form)
{
    AffineRules rules = {.context = loop, .keeps_whole = is_fixed_or_byte, .is_stride = is_fixed};
    read_extended_affine(loop->iteration, whole, &rules, form);
}

/* Whether the factor counts up in an inner loop, from `ends[0]` to just below `ends[1]`. */
static bool match_inner_counter(const LaneLoop *loop, AffineFactor factor, AffineFactor ends[2])
{
    Function *fn = loop->iteration;
    const Loop *inner = loop_of(&loop->analysis.forest, block_of(fn, factor.value));
    SimpleLoop simple;
    CountedExit counted;
    if (op_of(fn, factor.value) != OP_PHI || !inner || !match_simple_loop(fn, &loop->analysis.forest, inner, &simple) ||
        !match_counted_exit(&simple, &counted))
        return false;
    Counter counter = counted.counter;
    bool counts_up =
        counted.stays == ICMP_SLT && op_of(fn, counter.next) == OP_ADD && flags_of(fn, counter.next) & FLAG_NSW;
    if (counter.phi != factor.value || !counts_up)
        return false;

    Value start = (Value)map_get(&loop->resumed_from, counter.start).number;
    if (!start)
        start = counter.start;
    Opcode extension = factor.extension ? OP_SEXT : OP_NONE;
    ends[0] = (AffineFactor){start, extension};
    ends[1] = (AffineFactor){counted.bound, extension};
    return factor.extension != OP_ZEXT || (is_const(fn, start) && signed_const(fn, start) >= 0);
}

/* Whether the factor is a product, a minimum or a maximum of the two operands. */
static bool match_operands(const Function *fn, AffineFactor factor, AffineFactor operands[2])
{
    Opcode op = op_of(fn, factor.value);
    bool is_product = op == OP_MUL && commutes_with_extension(fn, factor.value, factor.extension);
    bool is_clamp = (op == OP_SMIN || op == OP_SMAX) && factor.extension == OP_SEXT;
    if (!is_product && !is_clamp)
        return false;
    operands[0] = (AffineFactor){left_of(fn, factor.value), factor.extension};
    operands[1] = (AffineFactor){right_of(fn, factor.value), factor.extension};
    return true;
}

static bool has_bounds(const LaneLoop *loop, AffineFactor whole, uint32_t depth);

/* Sets `parts` for a counter or an operation. */
static BoundKind bound_kind(const LaneLoop *loop, AffineFactor factor, AffineFactor parts[2], uint32_t depth)
{
    if (is_fixed(loop, factor.value))
        return BOUND_LINEAR;
    bool is_counter = match_inner_counter(loop, factor, parts);
    bool has_parts = is_counter || match_operands(loop->iteration, factor, parts);
    if (depth && has_parts && has_bounds(loop, parts[0], depth - 1) && has_bounds(loop, parts[1], depth - 1))
        return is_counter ? BOUND_COUNTER : BOUND_OPERANDS;
    if (is_linear(loop, factor))
        return BOUND_LINEAR;
    return is_any_byte(loop, factor) ? BOUND_BY_TYPE : BOUND_UNKNOWN;
}

static bool has_bounds(const LaneLoop *loop, AffineFactor whole, uint32_t depth)
{
    Affine form;
    read_terms(loop, whole, &form);
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++) {
        for (uint32_t i = 0; i < term->factor_count; i++) {
            AffineFactor parts[2];
            if (bound_kind(loop, term->factors[i], parts, depth) == BOUND_UNKNOWN)
                return false;
        }
    }
    return true;
}

static AffineFactor address_of(const LaneLoop *loop, Value access)
{
    return (AffineFactor){operand(loop->iteration, access, 0), OP_NONE};
}

bool has_known_bounds(const LaneLoop *loop, Value access)
{
    return has_bounds(loop, address_of(loop, access), DEEPEST_FACTOR);
}

/* ---- Building bounds ---- */

typedef struct Bounder {
    const LaneLoop *loop;
    Builder *b;
    Value last_trip;
} Bounder;

static Bounds constant_bounds(Builder *b, int64_t low, int64_t high)
{
    return (Bounds){const_int(b->fn, TYPE_I64, low), const_int(b->fn, TYPE_I64, high)};
}

/* For an operation that does not fall when an operand rises. */
static Bounds combine_bounds(Builder *b, Opcode op, Bounds x, Bounds y)
{
    Value low = build_binary(b, op, x.low, y.low);
    bool is_point = x.low == x.high && y.low == y.high;
    return (Bounds){low, is_point ? low : build_binary(b, op, x.high, y.high)};
}

static Bounds enclose(Builder *b, Bounds x, Bounds y)
{
    Value low = build_binary(b, OP_SMIN, x.low, y.low);
    return (Bounds){low, build_binary(b, OP_SMAX, x.high, y.high)};
}

static Bounds scale_bounds(Builder *b, Bounds x, Value factor)
{
    Bounds scaled = combine_bounds(b, OP_MUL, x, (Bounds){factor, factor}), turned = {scaled.high, scaled.low};
    if (is_const(b->fn, factor))
        return signed_const(b->fn, factor) >= 0 ? scaled : turned;
    return enclose(b, scaled, turned);
}

static Bounds multiply_bounds(Builder *b, Bounds x, Bounds y)
{
    if (y.low == y.high)
        return scale_bounds(b, x, y.low);
    if (x.low == x.high)
        return scale_bounds(b, y, x.low);
    Bounds by_low = scale_bounds(b, x, y.low);
    return enclose(b, by_low, scale_bounds(b, x, y.high));
}

static Bounds bound_linear(const Bounder *bounder, AffineFactor factor)
{
    Builder *b = bounder->b;
    Value first = build_first_value(bounder->loop, b, factor.value);
    first =
        factor.extension ? build_convert(b, factor.extension, TYPE_I64, first) : build_reinterpret(b, TYPE_I64, first);
    int32_t stride = shape_of(&bounder->loop->plan.divergence, factor.value).stride;
    Value last = build_induction(b, first, const_int(b->fn, TYPE_I64, stride), bounder->last_trip);
    return stride < 0 ? (Bounds){last, first} : (Bounds){first, last};
}

static Bounds bound(const Bounder *bounder, AffineFactor whole, uint32_t depth);

static Bounds bound_factor(const Bounder *bounder, AffineFactor factor, uint32_t depth)
{
    Builder *b = bounder->b;
    AffineFactor parts[2];
    BoundKind kind = bound_kind(bounder->loop, factor, parts, depth);
    assert(kind != BOUND_UNKNOWN);
    if (kind == BOUND_LINEAR)
        return bound_linear(bounder, factor);
    if (kind == BOUND_BY_TYPE)
        return factor.extension == OP_SEXT ? constant_bounds(b, INT8_MIN, INT8_MAX) : constant_bounds(b, 0, UINT8_MAX);

    Bounds x = bound(bounder, parts[0], depth - 1), y = bound(bounder, parts[1], depth - 1);
    /* The first trip is made even if it starts past the end. */
    if (kind == BOUND_COUNTER)
        return (Bounds){x.low, build_binary(b, OP_SMAX, x.high, build_binary_const(b, OP_ADD, y.high, -1))};
    Opcode op = op_of(bounder->loop->iteration, factor.value);
    return op == OP_MUL ? multiply_bounds(b, x, y) : combine_bounds(b, op, x, y);
}

static Bounds bound(const Bounder *bounder, AffineFactor whole, uint32_t depth)
{
    Builder *b = bounder->b;
    Affine form;
    read_terms(bounder->loop, whole, &form);
    Bounds sum = constant_bounds(b, 0, 0);
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++) {
        Bounds product = constant_bounds(b, term->scale, term->scale);
        for (uint32_t i = 0; i < term->factor_count; i++)
            product = multiply_bounds(b, bound_factor(bounder, term->factors[i], depth), product);
        sum = combine_bounds(b, OP_ADD, sum, product);
    }
    return combine_bounds(b, OP_ADD, sum, constant_bounds(b, form.constant, form.constant));
}

Bounds build_bounds(const LaneLoop *loop, Builder *b, Value access, Value trips)
{
    assert(type_of(b->fn, trips) == TYPE_I64);
    Bounder bounder = {loop, b, build_binary_const(b, OP_ADD, trips, -1)};
    Bounds bounds = bound(&bounder, address_of(loop, access), DEEPEST_FACTOR);
    int64_t size = type_size(accessed_type(loop->iteration, access));
    if (is_packed(loop, access))
        bounds.high = build_induction(b, bounds.high, const_int(b->fn, TYPE_I64, size), bounder.last_trip);
    bounds.high = build_binary_const(b, OP_ADD, bounds.high, size - 1);
    return bounds;
}
