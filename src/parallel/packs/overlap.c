/* Whether several trips of a loop may do all their loads first, and then their stores in any order.
 *
 * Method: within a stream, offsets and the stride decide. Two streams that may be one object are compared before the
 *         loop: by their distance if they move alike, and otherwise by all that they touch. */
#include "parallel/packs/short_loop.h"

enum { MOST_CHECKS = 40 };

/* The first trip, counting from the store's own, in which the other access meets the store too soon; or MOST_PACKED. */
static uint32_t first_conflict(const Packer *p, const Place *store, const Place *other, int64_t distance,
                               int64_t stride)
{
    bool is_store = op_of(p->fn, other->access) == OP_STORE;
    bool is_harmless_in_own_trip = other == store || (!is_store && other < store);
    for (uint32_t trip = is_harmless_in_own_trip; trip < MOST_PACKED; trip++) {
        int64_t start = distance + other->offset + trip * stride;
        if (start < store->offset + store->size && store->offset < start + other->size)
            return trip;
        if (stride >= 0 ? start > store->offset : start < store->offset)
            break;
    }
    return MOST_PACKED;
}

/* For two streams with one stride and a known distance. A step ends where a conflict begins, so that a load finds all
 * of its lanes in one earlier store. */
static uint32_t safe_trips(const Packer *p, StreamPair pair, int64_t distance, int64_t stride)
{
    uint32_t most = MOST_PACKED;
    const Place *end = p->places.at + p->places.count;
    for (const Place *store = p->places.at + 1; store < end; store++) {
        if (op_of(p->fn, store->access) != OP_STORE || (store->base != pair.written && store->base != pair.other))
            continue;
        bool is_first = store->base == pair.written;
        for (const Place *other = p->places.at + 1; other < end; other++) {
            if (other->base != (is_first ? pair.other : pair.written))
                continue;
            uint32_t trip = first_conflict(p, store, other, is_first ? distance : -distance, stride);
            most = min_u32(most, trip & -trip);
        }
    }
    return most;
}

/* A phi that is reloaded has the same object and type as a load of its stream. */
static bool may_meet(const Packer *p, StreamPair pair)
{
    const Place *end = p->places.at + p->places.count;
    for (const Place *x = p->places.at + 1; x < end; x++) {
        if (x->base != pair.written || op_of(p->fn, x->access) == OP_PHI)
            continue;
        for (const Place *y = p->places.at + 1; y < end; y++) {
            bool writes = op_of(p->fn, x->access) == OP_STORE || op_of(p->fn, y->access) == OP_STORE;
            if (y->base == pair.other && op_of(p->fn, y->access) != OP_PHI && writes &&
                may_share_object(&p->aliasing, x->access, y->access))
                return true;
        }
    }
    return false;
}

/* If all that a trip does to the stream is one store of a vector, those come in order, and so they may overlap. */
static bool is_stored_in_order(const Packer *p, const ShortLoop *loop, uint32_t index)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < p->places.count; i++)
        count += p->places.at[i].base == index;
    for (const StoreGroup *group = loop->groups.at; group < loop->groups.at + loop->groups.count; group++) {
        if (group->members[0]->base == index && group->count == count)
            return is_power_of_two(count) && count <= LONGEST_ROW;
    }
    return false;
}

bool find_overlaps(Packer *p, ShortLoop *loop)
{
    loop->most_trips = MOST_PACKED;
    for (uint32_t written = 0; written < loop->streams.count; written++) {
        const Stream *stream = &loop->streams.at[written];
        if (!stream->is_written)
            continue;
        if (stream->is_reloaded)
            return false;
        /* The check of a variable stride keeps the trips at least this far apart. */
        int64_t stride = stream->stride.count ? stream->high - stream->low : stream->stride.constant;
        bool may_meet_itself = !is_stored_in_order(p, loop, written);
        if (may_meet_itself)
            loop->most_trips = min_u32(loop->most_trips, safe_trips(p, (StreamPair){written, written}, 0, stride));
        for (uint32_t other = 0; other < loop->streams.count; other++) {
            StreamPair pair = {written, other};
            bool is_seen = other < written && loop->streams.at[other].is_written;
            if (other == written ? may_meet_itself && stream->stride.count : !is_seen && may_meet(p, pair))
                array_push(p->arena, &loop->checks, pair);
        }
    }
    return loop->most_trips > 1 && loop->checks.count <= MOST_CHECKS;
}

/* ---- At run time ---- */

static Value build_start(const ShortLoop *loop, Builder *b, const Stream *stream)
{
    return build_reinterpret(b, TYPE_I64, build_stream_pointer(loop, b, stream, loop->starts));
}

/* The pointers often cancel. */
static Value build_distance(const ShortLoop *loop, Builder *b, const Stream *from, const Stream *to)
{
    Affine start, distance;
    find_stream_pointer(loop, from, loop->starts, &start);
    find_stream_pointer(loop, to, loop->starts, &distance);
    bool has_pointer = !add_affine(&distance, &start, -1);
    for (uint32_t i = 0; i < distance.count; i++)
        has_pointer |= is_pointer(type_of(b->fn, distance.terms[i].factors[0].value));
    if (has_pointer) {
        Value end = build_start(loop, b, to);
        return build_binary(b, OP_SUB, end, build_start(loop, b, from));
    }
    distance.type = TYPE_I64;
    return build_affine(b, &distance);
}

static Value check_distance(const Packer *p, const ShortLoop *loop, Builder *b, StreamPair pair, uint32_t width)
{
    const Stream *x = &loop->streams.at[pair.written], *y = &loop->streams.at[pair.other];
    int64_t stride = x->stride.constant, travel = max_i64(stride, -stride) * (width - 1);
    int64_t nearest_below = x->low - y->high - travel, nearest_above = x->high - y->low + travel;
    Value distance = build_distance(loop, b, x, y);
    Value from_below = build_binary_const(b, OP_ADD, distance, -nearest_below - 1);
    Value are_apart = build_compare_const(b, ICMP_UGE, from_below, nearest_above - nearest_below - 1);
    if (safe_trips(p, pair, 0, stride) < width)
        return are_apart;
    return build_binary(b, OP_OR, are_apart, build_compare_const(b, ICMP_EQ, distance, 0));
}

typedef struct Extent {
    Value low, high;
} Extent;

static Extent build_extent(const ShortLoop *loop, Builder *b, const Stream *stream, Value trips)
{
    Value start = build_start(loop, b, stream), stride = build_affine(b, &stream->stride);
    Value end = build_induction(b, start, stride, build_binary_const(b, OP_ADD, trips, -1));
    Value goes_down = build_compare_const(b, ICMP_SLT, stride, 0);
    Value low = build_binary_const(b, OP_ADD, build_select(b, goes_down, end, start), stream->low);
    return (Extent){low, build_binary_const(b, OP_ADD, build_select(b, goes_down, start, end), stream->high)};
}

static Value check_pair(const Packer *p, const ShortLoop *loop, Builder *b, StreamPair pair, uint32_t width,
                        Value trips)
{
    const Stream *x = &loop->streams.at[pair.written], *y = &loop->streams.at[pair.other];
    if (x == y)
        return build_compare_const(b, ICMP_UGE, build_unary(b, OP_ABS, build_affine(b, &x->stride)), x->high - x->low);
    if (!x->stride.count && !y->stride.count && x->stride.constant == y->stride.constant && !y->is_reloaded)
        return check_distance(p, loop, b, pair, width);
    Extent first = build_extent(loop, b, x, trips), second = build_extent(loop, b, y, trips);
    Value is_below = build_compare(b, ICMP_ULE, first.high, second.low);
    return build_binary(b, OP_OR, is_below, build_compare(b, ICMP_ULE, second.high, first.low));
}

Value build_overlap_checks(Packer *p, const ShortLoop *loop, Builder *b, uint32_t width, Value trips)
{
    Value is_safe = const_bits(p->fn, TYPE_I1, 1);
    for (uint32_t i = 0; i < loop->checks.count; i++)
        is_safe = build_binary(b, OP_AND, is_safe, check_pair(p, loop, b, loop->checks.at[i], width, trips));
    return is_safe;
}
