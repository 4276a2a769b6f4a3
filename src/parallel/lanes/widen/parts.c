/* How many of the trips that are left one call may run, for a loop whose caller comes back for the rest. */
#include "parallel/lanes/widen/widen.h"

#include <assert.h>

enum { SMALLEST_PAGE = 4096, LONGEST_SEARCH = 1 << 30 };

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
    /* The marks of a search have 32 bits. */
    if (carries(loop, CARRY_CHOICE))
        trips = build_binary_const(&w->b, OP_UMIN, trips, LONGEST_SEARCH);
    return trips;
}
