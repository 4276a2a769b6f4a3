/* How the lanes of a memory access lie: the part of its address that they share, and the part that differs. */
#include "parallel/lanes/lane_loop.h"

#include <assert.h>

/* Lanes share what is uniform, and keep one index. It stays narrow, so only what is added to it comes out of it. */
static bool is_shared_or_index(const void *context, AffineFactor part)
{
    const LaneLoop *loop = context;
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    if (is_uniform(divergence, part.value))
        return true;
    Opcode op = op_of(fn, part.value);
    if (op == OP_ADD || op == OP_PTR_ADD)
        return !is_uniform(divergence, left_of(fn, part.value)) && !is_uniform(divergence, right_of(fn, part.value));
    return part.extension || op == OP_SUB || op == OP_XOR || op == OP_TRUNC;
}

LaneAddress split_address(const LaneLoop *loop, Value address)
{
    LaneAddress parts = {0};
    read_affine(loop->iteration, address, &(AffineRules){.context = loop, .keeps_whole = is_shared_or_index},
                &parts.shared);
    for (AffineTerm *term = parts.shared.terms; term < parts.shared.terms + parts.shared.count; term++) {
        if (is_uniform(&loop->plan.divergence, term->factors[0].value))
            continue;
        assert(!parts.index);
        parts.index = term->factors[0].value;
        parts.extension = term->factors[0].extension;
        parts.scale = term->scale;
        term->scale = 0;
    }
    tidy_affine(&parts.shared);
    return parts;
}

enum { NO_STRIDE = INT32_MIN, DEEPEST_INDEX = 7, SHORTEST_PERIOD = 128, LARGEST_FACTOR = 8 };

static bool may_be_long_period(const LaneLoop *loop, Value value)
{
    int64_t shortest = loop->row_lanes ? loop->row_lanes : SHORTEST_PERIOD;
    return is_const(loop->iteration, value) ? signed_const(loop->iteration, value) >= shortest - 1
                                            : is_uniform(&loop->plan.divergence, value);
}

/* Of a choice between two values. At a boundary, the uniform one is the exception. */
static int64_t either_stride(int64_t x, int64_t y)
{
    if (!x || !y)
        return x + y;
    return x == y ? x : NO_STRIDE;
}

/* The stride that an index probably has, away from the places where it is clamped or wraps around. */
static int64_t usual_stride(const LaneLoop *loop, Value value, uint32_t depth)
{
    const Function *fn = loop->iteration;
    if (!is_varying(&loop->plan.divergence, value))
        return shape_of(&loop->plan.divergence, value).stride;
    const Carried *carried = carried_as(loop, value);
    if (depth && carried && carried->kind == CARRY_PREVIOUS)
        return usual_stride(loop, feed_of(loop, carried), depth - 1);
    Opcode op = op_of(fn, value);
    uint32_t first = op == OP_SELECT, count = operand_count(fn, value) - first;
    if (!depth || op == OP_LOAD || !count || count > 2)
        return NO_STRIDE;
    Value left = operand(fn, value, first), right = operand(fn, value, first + count - 1);
    int64_t x = usual_stride(loop, left, depth - 1);
    int64_t y = count == 1 || x == NO_STRIDE ? x : usual_stride(loop, right, depth - 1);
    if (y == NO_STRIDE)
        return NO_STRIDE;
    switch (op) {
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC: return x;
    case OP_PTR_ADD:
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL:
    case OP_SHL:
        if (!x && !y)
            return 0;
        if (!loop->row_lanes || !is_const(fn, right) || immediate_of(fn, right) > LARGEST_FACTOR)
            return NO_STRIDE;
        return x * (op == OP_MUL ? signed_const(fn, right) : (int64_t)1 << immediate_of(fn, right));
    case OP_LSHR: {
        bool numbers_rows =
            loop->row_lanes && x == 1 && is_const(fn, right) && immediate_of(fn, right) >= log2_floor(loop->row_lanes);
        return numbers_rows || (loop->row_lanes && !x && !y) ? 0 : NO_STRIDE;
    }
    case OP_SREM:
    case OP_UREM:
    case OP_AND: return x == 1 && may_be_long_period(loop, right) ? x : NO_STRIDE;
    case OP_SDIV:
    case OP_UDIV: return x == 1 && may_be_long_period(loop, right) ? 0 : NO_STRIDE;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SELECT:
    case OP_PHI: return x || y ? either_stride(x, y) : NO_STRIDE;
    default: return NO_STRIDE;
    }
}

AccessPattern access_pattern(const LaneLoop *loop, Value access)
{
    const Divergence *divergence = &loop->plan.divergence;
    Value address = operand(loop->iteration, access, 0);
    LaneShape shape = shape_of(divergence, address);
    int64_t size = type_size(accessed_type(loop->iteration, access));
    if (shape.kind == SHAPE_UNIFORM)
        return PATTERN_UNIFORM;
    if (shape.kind == SHAPE_STRIDED && shape.stride == size)
        return PATTERN_CONSECUTIVE;
    if (shape.kind == SHAPE_STRIDED)
        return shape.stride == -size ? PATTERN_REVERSED : PATTERN_STRIDED;
    LaneAddress parts = split_address(loop, address);
    /* A row's place in the block and in the grid takes a few more steps to compute. */
    int64_t stride = usual_stride(loop, parts.index, loop->row_lanes ? 2 * DEEPEST_INDEX : DEEPEST_INDEX);
    bool is_in_line = element_bits(type_of(loop->iteration, parts.index)) >= 8 && stride > 0 &&
                      (loop->row_lanes ? parts.scale * stride == size : parts.scale == size && stride == 1);
    return is_in_line ? PATTERN_MOSTLY_CONSECUTIVE : PATTERN_INDEXED;
}

bool runs_lane_by_lane(const LaneLoop *loop, Value value)
{
    const Function *fn = loop->iteration;
    switch (op_of(fn, value)) {
    case OP_LOAD:
    case OP_STORE: return !access_is_plain(inst_of(fn, value)->access) && !is_uniform(&loop->plan.divergence, value);
    case OP_INTRINSIC: return !is_convergent(fn, value) && !is_uniform(&loop->plan.divergence, value);
    case OP_CALL:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return !is_uniform(&loop->plan.divergence, value);
    default: return false;
    }
}
