/* How many of the trips that are left one call should run. The rest go to another call, or to the scalar loop. */
#include "parallel/lanes/widen/widen.h"

#include <assert.h>

enum { SMALLEST_PAGE = 4096, LONGEST_SEARCH = 1 << 30, FEWEST_GUARDED_TRIPS = 1024 };

/* The trips for which the load stays on the page that its first one ends on. */
static Value build_trips_on_page(Widener *w, Value load, int64_t stride)
{
    assert(stride);
    Builder *b = &w->b;
    Value first = build_reinterpret(b, TYPE_I64, build_first_value(w->loop, b, operand(w->from, load, 0)));
    if (stride > 0)
        first = build_not(b, build_binary_const(b, OP_ADD, first, type_size(type_of(w->from, load)) - 1));
    Value room = build_binary_const(b, OP_AND, first, SMALLEST_PAGE - 1);
    return build_binary_const(b, OP_ADD, build_binary_const(b, OP_UDIV, room, max_i64(stride, -stride)), 1);
}

Value limit_trips(Widener *w, Value trips)
{
    const LaneLoop *loop = w->loop;
    for (uint32_t i = 0; i < loop->early_loads.count; i++) {
        Value load = loop->early_loads.at[i];
        int64_t stride = shape_of(w->divergence, operand(w->from, load, 0)).stride;
        if (stride)
            trips = build_binary(&w->b, OP_UMIN, trips, build_trips_on_page(w, load, stride));
    }
    /* The marks of a search have 32 bits. Before an early exit, a count may be so large that bounds would overflow. */
    if (carries(loop, CARRY_CHOICE) || loop->early_exits.count)
        trips = build_binary_const(&w->b, OP_UMIN, trips, LONGEST_SEARCH);
    return trips;
}

static bool is_stream(const LaneLoop *loop, Value value)
{
    const Function *fn = loop->iteration;
    return IS_AMONG(op_of(fn, value), OP_LOAD, OP_STORE) && access_pattern(loop, value) == PATTERN_CONSECUTIVE &&
           is_known_in_advance(fn, operand(fn, value, 0));
}

/* Idle lanes that reach into a page that was never touched cost a thousand cycles. Short runs cannot afford to ask. */
Value limit_tail(Widener *w, Value done, Value trips, uint32_t lanes)
{
    Builder *b = &w->b;
    Cases cases = begin_usual_case(w, build_compare_const(b, ICMP_SLT, trips, FEWEST_GUARDED_TRIPS));
    begin_rare_case(w, cases);
    Value idle = build_binary_const(b, OP_AND, build_binary(b, OP_SUB, done, trips), lanes - 1);
    Value changed_bits = const_int(w->into, TYPE_I64, 0);
    for_each_value (w->from, ENTRY_BLOCK, access) {
        if (!is_stream(w->loop, access))
            continue;
        Value size = const_int(w->into, TYPE_I64, type_size(accessed_type(w->from, access)));
        Value first = build_reinterpret(b, TYPE_I64, build_first_value(w->loop, b, operand(w->from, access, 0)));
        Value last = build_binary_const(b, OP_ADD, build_induction(b, first, size, trips), -1);
        changed_bits =
            build_binary(b, OP_OR, changed_bits, build_binary(b, OP_XOR, last, build_induction(b, last, size, idle)));
    }
    Value whole = build_binary(b, OP_ADD, done,
                               build_binary_const(b, OP_AND, build_binary(b, OP_SUB, trips, done), -(int64_t)lanes));
    Value limit = build_select(b, build_compare_const(b, ICMP_UGE, changed_bits, SMALLEST_PAGE), whole, trips);
    end_cases(w, cases);
    return merge_cases(w, trips, limit);
}
