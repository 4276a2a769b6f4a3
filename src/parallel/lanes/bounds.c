/* What can be worked out about an iteration's addresses before the loop starts.
 *
 * Method: interval arithmetic, built as code. Narrow arithmetic that promises not to wrap is done again in 64 bits,
 *         since the promise holds only for the iterations that really make the access.
 * Cost:   bounded by a limit on depth. */
#include "parallel/lanes/lane_loop.h"

#include "ir/affine/induction.h"
#include "ir/edit/clone.h"

#include <assert.h>

enum { DEEPEST_VALUE = 10 };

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
    for (uint32_t i = 0; i < count; i++)
        operands[i] = build_first_value(loop, b, operand(fn, value, i));
    inst.flags = 0;
    return build_inst(b, inst, (ValueList){operands, count});
}

typedef enum {
    BOUND_UNKNOWN,
    BOUND_LINEAR,    /* uniform or strided, and known in advance */
    BOUND_COUNTER,   /* of an inner loop */
    BOUND_EXTENSION, /* of a value with bounds */
    BOUND_OPERATION, /* on two values with bounds */
    BOUND_BY_TYPE,
} BoundKind;

static bool match_inner_counter(const LaneLoop *loop, Value phi, CountedExit *counted)
{
    Function *fn = loop->iteration;
    const Loop *inner = loop_of(&loop->analysis.forest, block_of(fn, phi));
    SimpleLoop simple;
    if (!inner || !match_simple_loop(fn, &loop->analysis.forest, inner, &simple) ||
        !match_counted_exit(&simple, counted))
        return false;
    Value first_start = (Value)map_get(&loop->resumed_from, counted->counter.start).number;
    if (first_start)
        counted->counter.start = first_start;
    return counted->counter.phi == phi && counted->stays == ICMP_SLT && op_of(fn, counted->counter.next) == OP_ADD &&
           flags_of(fn, counted->counter.next) & FLAG_NSW && is_const(fn, counted->counter.step) &&
           signed_const(fn, counted->counter.step) > 0;
}

/* `extension` is how the value becomes 64 bits wide, if it is not. */
static BoundKind bound_kind(const LaneLoop *loop, Value value, Opcode extension, uint32_t depth)
{
    const Function *fn = loop->iteration;
    Opcode op = op_of(fn, value);
    LaneShape shape = shape_of(&loop->plan.divergence, value);
    uint8_t promise = !extension ? 0 : extension == OP_SEXT ? FLAG_NSW : FLAG_NUW;
    bool is_linear =
        shape.kind != SHAPE_VARYING && (shape.no_wrap & promise) == promise && is_known_to_checks(loop, value);
    if (is_linear && (shape.kind == SHAPE_UNIFORM || op == OP_PARAM))
        return BOUND_LINEAR;
    if (!depth--)
        return BOUND_UNKNOWN;
    if ((op == OP_ZEXT || (op == OP_SEXT && extension != OP_ZEXT)) && bound_kind(loop, left_of(fn, value), op, depth))
        return BOUND_EXTENSION;
    bool is_arithmetic = op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_PTR_ADD ||
                         (op == OP_SHL && is_const(fn, right_of(fn, value)));
    bool is_exact = is_arithmetic ? (flags_of(fn, value) & promise) == promise
                                  : (op == OP_SMIN || op == OP_SMAX) && extension == OP_SEXT;
    if (is_exact && bound_kind(loop, left_of(fn, value), extension, depth) &&
        bound_kind(loop, right_of(fn, value), extension, depth))
        return BOUND_OPERATION;
    CountedExit counted;
    if (op == OP_PHI && !is_pointer(type_of(fn, value)) && match_inner_counter(loop, value, &counted) &&
        (extension != OP_ZEXT ||
         (is_const(fn, counted.counter.start) && signed_const(fn, counted.counter.start) >= 0))) {
        Opcode widening = extension ? OP_SEXT : OP_NONE;
        if (bound_kind(loop, counted.counter.start, widening, depth) &&
            bound_kind(loop, counted.bound, widening, depth))
            return BOUND_COUNTER;
    }
    if (is_linear && !extension)
        return BOUND_LINEAR;
    return element_bits(type_of(fn, value)) <= 8 ? BOUND_BY_TYPE : BOUND_UNKNOWN;
}

bool has_known_bounds(const LaneLoop *loop, Value access)
{
    return bound_kind(loop, operand(loop->iteration, access, 0), OP_NONE, DEEPEST_VALUE);
}

static Bounds bounds_between(Builder *b, Value x, Value y)
{
    return (Bounds){build_binary(b, OP_SMIN, x, y), build_binary(b, OP_SMAX, x, y)};
}

static Bounds scale_bounds(Builder *b, Bounds x, Value factor)
{
    Value low = build_binary(b, OP_MUL, x.low, factor), high = build_binary(b, OP_MUL, x.high, factor);
    return is_const(b->fn, factor) && signed_const(b->fn, factor) >= 0 ? (Bounds){low, high}
                                                                       : bounds_between(b, low, high);
}

static Bounds combine_bounds(Builder *b, Opcode op, Bounds x, Bounds y)
{
    if (op == OP_SUB)
        y = (Bounds){y.high, y.low};
    if (op != OP_MUL)
        return (Bounds){build_binary(b, op, x.low, y.low), build_binary(b, op, x.high, y.high)};
    if (x.low == x.high || y.low == y.high)
        return y.low == y.high ? scale_bounds(b, x, y.low) : scale_bounds(b, y, x.low);
    Bounds first = scale_bounds(b, x, y.low), second = scale_bounds(b, x, y.high);
    return (Bounds){build_binary(b, OP_SMIN, first.low, second.low), build_binary(b, OP_SMAX, first.high, second.high)};
}

typedef struct Bounder {
    const LaneLoop *loop;
    Builder *b;
    Value last_trip;
} Bounder;

static Bounds bound(const Bounder *bounder, Value value, Opcode extension, uint32_t depth)
{
    const LaneLoop *loop = bounder->loop;
    const Function *fn = loop->iteration;
    Builder *b = bounder->b;
    Opcode op = op_of(fn, value);
    BoundKind kind = bound_kind(loop, value, extension, depth);
    assert(kind != BOUND_UNKNOWN);
    switch (kind) {
    case BOUND_LINEAR: {
        Value first = build_first_value(loop, b, value);
        first = extension ? build_convert(b, extension, TYPE_I64, first) : build_reinterpret(b, TYPE_I64, first);
        int32_t stride = shape_of(&loop->plan.divergence, value).stride;
        Value last = build_induction(b, first, const_int(b->fn, TYPE_I64, stride), bounder->last_trip);
        return stride < 0 ? (Bounds){last, first} : (Bounds){first, last};
    }
    case BOUND_COUNTER: {
        CountedExit counted;
        match_inner_counter(loop, value, &counted);
        Bounds start = bound(bounder, counted.counter.start, extension ? OP_SEXT : OP_NONE, depth - 1);
        Value end = bound(bounder, counted.bound, extension ? OP_SEXT : OP_NONE, depth - 1).high;
        return (Bounds){start.low, build_binary(b, OP_SMAX, start.high, build_binary_const(b, OP_ADD, end, -1))};
    }
    case BOUND_EXTENSION: return bound(bounder, left_of(fn, value), op, depth - 1);
    case BOUND_OPERATION: {
        Bounds x = bound(bounder, left_of(fn, value), extension, depth - 1);
        Bounds y = bound(bounder, right_of(fn, value), extension, depth - 1);
        return combine_bounds(b, op == OP_PTR_ADD ? OP_ADD : op, x, y);
    }
    default:
        return (Bounds){const_int(b->fn, TYPE_I64, extension == OP_SEXT ? INT8_MIN : 0),
                        const_int(b->fn, TYPE_I64, extension == OP_SEXT ? INT8_MAX : UINT8_MAX)};
    }
}

Bounds build_bounds(const LaneLoop *loop, Builder *b, Value access, Value trips)
{
    Bounder bounder = {loop, b, build_binary_const(b, OP_ADD, trips, -1)};
    Bounds bounds = bound(&bounder, operand(loop->iteration, access, 0), OP_NONE, DEEPEST_VALUE);
    bounds.high = build_binary_const(b, OP_ADD, bounds.high, type_size(accessed_type(loop->iteration, access)) - 1);
    return bounds;
}
