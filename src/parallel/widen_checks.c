/* Run-time tests, made once before a loop, that its accesses keep out of each other's way. */
#include "parallel/widen.h"

Value build_room_before(Widener *w, Value access, Value trips, Value address)
{
    Builder *b = &w->b;
    Bounds bounds = build_bounds(w->loop, b, access, trips);
    Value room = build_binary(b, OP_SUB, build_binary(b, OP_SMAX, bounds.low, address), address);
    return build_select(b, build_compare(b, ICMP_SLT, bounds.high, address), const_int(w->into, TYPE_I64, INT64_MAX),
                        room);
}

static Value build_range_test(Widener *w, OverlapCheck check, Value trips)
{
    Builder *b = &w->b;
    Bounds first = build_bounds(w->loop, b, check.first, trips), second = build_bounds(w->loop, b, check.second, trips);
    Value starts_below = build_compare(b, ICMP_SLE, second.low, first.high);
    return build_binary(b, OP_AND, starts_below, build_compare(b, ICMP_SGE, second.high, first.low));
}

/* With equal strides, only the distance matters: `first`, one to `width - 1` iterations later, must miss `second`. */
static Value build_distance_test(Widener *w, OverlapCheck check, int64_t stride)
{
    Builder *b = &w->b;
    int64_t far = stride * (w->width - 1);
    int64_t lowest = min_i64(stride, far) - type_size(accessed_type(w->from, check.second)) + 1;
    int64_t highest = max_i64(stride, far) + type_size(accessed_type(w->from, check.first)) - 1;
    Value one = const_int(w->into, TYPE_I64, 1), first = build_bounds(w->loop, b, check.first, one).low;
    Value distance = build_binary(b, OP_SUB, build_bounds(w->loop, b, check.second, one).low, first);
    return build_compare_const(b, ICMP_ULE, build_binary_const(b, OP_ADD, distance, -lowest), highest - lowest);
}

/* 0 unless the access has one address in each iteration, at a fixed distance from the one before. */
static int64_t steady_stride(const Widener *w, Value access)
{
    Value address = operand(w->from, access, 0);
    return is_known_in_advance(w->from, address) ? shape_of(w->divergence, address).stride : 0;
}

Value build_overlap_test(Widener *w, Value trips)
{
    Value overlaps = const_bits(w->into, TYPE_I1, 0);
    for (uint32_t i = 0; w->loop->permission == LANES_IF_PROVEN && i < w->loop->checks.count; i++) {
        OverlapCheck check = w->loop->checks.at[i];
        int64_t stride = steady_stride(w, check.first);
        Value meet = stride && stride == steady_stride(w, check.second) ? build_distance_test(w, check, stride)
                                                                        : build_range_test(w, check, trips);
        overlaps = build_binary(&w->b, OP_OR, overlaps, meet);
    }
    return overlaps;
}
