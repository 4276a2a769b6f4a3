/* Run-time tests, made once before a loop, that its accesses keep out of each other's way. */
#include "parallel/widen.h"

Value first_iteration_value(Widener *w, Value value)
{
    if (op_of(w->from, value) == OP_PARAM)
        return w->into->params.at[inst_of(w->from, value)->detail];
    if (is_floating(w->from, value))
        return scalar_of(w, value);
    Inst inst = *inst_of(w->from, value);
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(w->from, value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = first_iteration_value(w, operand(w->from, value, i));
    inst.flags = 0;
    return build_inst(&w->b, inst, (ValueList){operands, count});
}

typedef struct Sweep {
    Value start; /* an i64 */
    int64_t stride, size;
} Sweep;

static Sweep sweep_of(Widener *w, Value access)
{
    Value address = operand(w->from, access, 0);
    return (Sweep){build_reinterpret(&w->b, TYPE_I64, first_iteration_value(w, address)),
                   shape_of(w->divergence, address).stride, type_size(accessed_type(w->from, access))};
}

/* The lowest address, or the one past the highest, that `trips` iterations touch. */
static Value sweep_limit(Widener *w, Sweep sweep, Value trips, bool is_upper)
{
    Builder *b = &w->b;
    Value limit = sweep.start;
    if (is_upper == (sweep.stride > 0))
        limit = build_induction(b, limit, const_int(w->into, TYPE_I64, sweep.stride),
                                build_binary_const(b, OP_ADD, trips, -1));
    return build_binary_const(b, OP_ADD, limit, is_upper ? sweep.size : 0);
}

Value build_room_before(Widener *w, Value access, Value trips, Value address)
{
    Builder *b = &w->b;
    Sweep sweep = sweep_of(w, access);
    Value room =
        build_binary(b, OP_SUB, build_binary(b, OP_UMAX, sweep_limit(w, sweep, trips, false), address), address);
    Value ends_below = build_compare(b, ICMP_ULE, sweep_limit(w, sweep, trips, true), address);
    return build_select(b, ends_below, const_int(w->into, TYPE_I64, INT64_MAX), room);
}

static Value build_range_test(Widener *w, Value access, Value trips, Value low, Value high)
{
    Sweep sweep = sweep_of(w, access);
    Value starts_below = build_compare(&w->b, ICMP_ULT, sweep_limit(w, sweep, trips, false), high);
    return build_binary(&w->b, OP_AND, starts_below,
                        build_compare(&w->b, ICMP_UGT, sweep_limit(w, sweep, trips, true), low));
}

/* With equal strides, only the distance matters: `first`, one to `width - 1` iterations later, must miss `second`. */
static Value build_distance_test(Widener *w, Sweep first, Sweep second)
{
    int64_t near = first.stride, far = first.stride * (w->width - 1);
    int64_t lowest = min_i64(near, far) - second.size + 1, highest = max_i64(near, far) + first.size - 1;
    Value distance = build_binary(&w->b, OP_SUB, second.start, first.start);
    return build_compare_const(&w->b, ICMP_ULE, build_binary_const(&w->b, OP_ADD, distance, -lowest), highest - lowest);
}

Value build_overlap_test(Widener *w, Value trips)
{
    Value overlaps = const_bits(w->into, TYPE_I1, 0);
    for (uint32_t i = 0; w->loop->permission == LANES_IF_PROVEN && i < w->loop->checks.count; i++) {
        OverlapCheck check = w->loop->checks.at[i];
        Sweep first = sweep_of(w, check.first), second = sweep_of(w, check.second);
        Value meet;
        if (first.stride == second.stride) {
            meet = build_distance_test(w, first, second);
        } else {
            Value low = sweep_limit(w, first, trips, false);
            meet = build_range_test(w, check.second, trips, low, sweep_limit(w, first, trips, true));
        }
        overlaps = build_binary(&w->b, OP_OR, overlaps, meet);
    }
    return overlaps;
}
