/* The iteration counts of a target region's loop, where the host can work them out and hand them to the kernel.
 *
 * A launch of fewer than 2^31 iterations then needs only 32-bit positions, and a collapsed nest finds its counters by
 * multiplying with reciprocals (Granlund and Montgomery, "Division by Invariant Integers using Multiplication").
 * The region keeps its own counts too, and `launch_fit` chooses between the two when it is compiled. */
#include "lower/omp/omp_lowering.h"

/* After the total, each loop but the outermost has these. */
enum { AXIS_COUNT, AXIS_MULTIPLIER, AXIS_SHIFT, VALUES_PER_AXIS };

static void add_axis(FunctionLowering *fl, HostCounts *counts, const Axis *axis)
{
    enum { POSITION_BITS = 31 };
    Builder *b = &fl->b;
    Value count = build_resize(b, TYPE_I32, axis->count, false);
    Value divisor = build_resize(b, TYPE_I64, build_binary_const(b, OP_UMAX, count, 1), false);
    Value below = build_binary_const(b, OP_SUB, divisor, 1);
    Value shift = build_binary(b, OP_SUB, omp_i64(fl, POSITION_BITS + 64), build_unary(b, OP_CLZ, below));
    Value power = build_binary(b, OP_SHL, omp_i64(fl, 1), shift);
    Value multiplier = build_binary(b, OP_UDIV, build_binary(b, OP_ADD, power, below), divisor);
    array_push(&fl->arena, &counts->values, count);
    array_push(&fl->arena, &counts->values, build_resize(b, TYPE_I32, multiplier, false));
    array_push(&fl->arena, &counts->values, build_resize(b, TYPE_I32, shift, false));
}

HostCounts omp_count_on_host(FunctionLowering *fl, const LoopSpace *space)
{
    HostCounts counts = {.loop = space->directive};
    array_push(&fl->arena, &counts.values, build_resize(&fl->b, TYPE_I32, space->count, false));
    for (uint32_t i = 1; i < space->directive->nest.shared_count; i++)
        add_axis(fl, &counts, &space->axes[i]);
    return counts;
}

uint32_t omp_capture_counts(Outline *outline, const HostCounts *counts)
{
    uint32_t first = outline->captures.count;
    for (uint32_t i = 0; i < counts->values.count; i++) {
        if (!is_const(outline->outer->fn, counts->values.at[i]))
            omp_capture(outline, NULL, CAPTURE_VALUE, counts->values.at[i]);
    }
    return first;
}

void omp_receive_counts(Outline *outline, const HostCounts *counts, uint32_t position)
{
    FunctionLowering *inner = &outline->inner;
    const Function *outer = outline->outer->fn;
    HostCounts *received = &omp_region(inner)->host_counts;
    received->loop = counts->loop;
    for (uint32_t i = 0; i < counts->values.count; i++) {
        Value value = counts->values.at[i];
        if (is_const(outer, value))
            value = const_bits(inner->fn, TYPE_I32, immediate_of(outer, value));
        else
            value = omp_captured(outline, position++);
        array_push(&inner->arena, &received->values, value);
    }
}

void omp_fit_to_launch(FunctionLowering *fl, LoopSpace *space)
{
    Builder *b = &fl->b;
    const OmpDirective *loop = space->directive;
    const HostCounts *counts = &omp_region(fl)->host_counts;
    if (counts->loop != loop) {
        space->is_narrow = space->is_covered = const_int(fl->fn, TYPE_I1, 0);
        return;
    }
    /* Reductions want few teams, since each hands on a result. */
    bool has_few_teams = loop->reductions.count || loop->team_count;
    Value fit = omp_call(fl, "launch_fit", TYPE_I32,
                         VALUES(omp_i32(fl, has_few_teams ? HEDDLE_FIT_NARROW : HEDDLE_FIT_COVERED)));
    space->is_narrow = build_compare_const(b, ICMP_UGE, fit, HEDDLE_FIT_NARROW);
    space->is_covered = build_compare_const(b, ICMP_EQ, fit, HEDDLE_FIT_COVERED);
    space->count =
        build_select(b, space->is_narrow, build_resize(b, TYPE_I64, counts->values.at[0], false), space->count);
}

AxisPlace omp_place_on_axis(FunctionLowering *fl, const LoopSpace *space, uint32_t axis, Value position)
{
    Builder *b = &fl->b;
    Value count = space->axes[axis].count;
    AxisPlace place = {.above = omp_call(fl, "divide", TYPE_I64, VALUES(position, count))};
    place.index = build_binary(b, OP_SUB, position, build_binary(b, OP_MUL, place.above, count));
    if (!space->is_narrow || is_const(fl->fn, space->is_narrow))
        return place;

    const Value *given = &omp_region(fl)->host_counts.values.at[1 + (axis - 1) * VALUES_PER_AXIS];
    Value narrow = build_resize(b, TYPE_I32, position, false);
    Value product = build_binary(b, OP_MUL, build_resize(b, TYPE_I64, narrow, false),
                                 build_resize(b, TYPE_I64, given[AXIS_MULTIPLIER], false));
    Value above = build_binary(b, OP_LSHR, product, build_resize(b, TYPE_I64, given[AXIS_SHIFT], false));
    above = build_resize(b, TYPE_I32, above, false);
    Value index = build_binary(b, OP_SUB, narrow, build_binary(b, OP_MUL, above, given[AXIS_COUNT]));
    place.above = build_select(b, space->is_narrow, build_resize(b, TYPE_I64, above, false), place.above);
    place.index = build_select(b, space->is_narrow, build_resize(b, TYPE_I64, index, false), place.index);
    return place;
}
