/* Run-time tests, most of them made once before a loop, that lanes will do what the scalar loop would. */
#include "parallel/lanes/widen/widen.h"

enum { FEWEST_TRIPS_AROUND_CROSSING = 256 };

static void leave_if(Widener *w, Value condition, Block *way_out)
{
    if (const_equals(w->into, condition, 0))
        return;
    if (!*way_out)
        *way_out = add_block(w->into);
    Block accepted = add_block(w->into);
    Value branch = build_branch(&w->b, condition, *way_out, accepted);
    inst_of(w->into, branch)->flags = FLAG_UNLIKELY;
    builder_move_to_end(&w->b, accepted);
}

void decline_if(Widener *w, Value condition)
{
    leave_if(w, condition, &w->declined);
}

void stop_if(Widener *w, Value condition)
{
    leave_if(w, any_lane(w, build_binary(&w->b, OP_AND, w->mask, condition)), &w->abandoned);
}

/* ---- Accesses that overlap ---- */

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
    int64_t near = check.is_turned ? 0 : stride, far = stride * (w->width - 1);
    int64_t lowest = min_i64(near, far) - type_size(accessed_type(w->from, check.second)) + 1;
    int64_t highest = max_i64(near, far) + type_size(accessed_type(w->from, check.first)) - 1;
    Value one = const_int(w->into, TYPE_I64, 1), first = build_bounds(w->loop, b, check.first, one).low;
    Value distance = build_binary(b, OP_SUB, build_bounds(w->loop, b, check.second, one).low, first);
    return build_compare_const(b, ICMP_ULE, build_binary_const(b, OP_ADD, distance, -lowest), highest - lowest);
}

/* 0 unless the access has one address in each iteration, at a fixed distance from the one before. */
static int64_t steady_stride(const Widener *w, Value access)
{
    Value address = operand(w->from, access, 0);
    return is_known_to_checks(w->loop, address) ? shape_of(w->divergence, address).stride : 0;
}

/* A filter may work in place: a cursor that starts no further on than a load can only write what that has read. */
static Value build_filter_test(Widener *w, OverlapCheck check, Value meet)
{
    int64_t size = type_size(accessed_type(w->from, check.second));
    if (op_of(w->from, check.first) != OP_LOAD || !is_packed(w->loop, check.second) || check.is_turned ||
        steady_stride(w, check.first) < size)
        return meet;
    Value one = const_int(w->into, TYPE_I64, 1), read = build_bounds(w->loop, &w->b, check.first, one).low;
    Value is_ahead = build_compare(&w->b, ICMP_SGT, build_bounds(w->loop, &w->b, check.second, one).low, read);
    return build_binary(&w->b, OP_AND, meet, is_ahead);
}

/* Whether `width` iterations at a time would change the order of two accesses to one place. A width of 0 stands for
 * any order of iterations. */
static Value build_overlap_test(Widener *w, Value trips)
{
    const Proof *proof = &w->loop->proof;
    if (proof->overlap_test)
        return build_call(&w->b, proof->overlap_test->signature, const_global(w->into, proof->overlap_test, 0),
                          (ValueList){w->into->params.at, w->into->params.count});
    Value overlaps = const_bits(w->into, TYPE_I1, 0);
    for (uint32_t i = 0; i < proof->checks.count; i++) {
        OverlapCheck check = proof->checks.at[i];
        if (check.is_crossing)
            continue;
        int64_t stride = w->width ? steady_stride(w, check.first) : 0;
        Value meet = stride && stride == steady_stride(w, check.second) ? build_distance_test(w, check, stride)
                                                                        : build_range_test(w, check, trips);
        overlaps = build_binary(&w->b, OP_OR, overlaps, build_filter_test(w, check, meet));
    }
    return overlaps;
}

/* Halves the trips until the accesses that cross each other do not yet meet, or one is left, which is always right. */
static Value stop_before_crossing(Widener *w, Value trips)
{
    Builder *b = &w->b;
    const OverlapChecks *checks = &w->loop->proof.checks;
    Block again = add_block(w->into), halving = add_block(w->into), after = add_block(w->into);
    build_jump(b, again);
    builder_move_to_end(b, again);
    Value part = add_phi(w->into, again, TYPE_I64), meet = const_bits(w->into, TYPE_I1, 0);
    for (uint32_t i = 0; i < checks->count; i++) {
        if (checks->at[i].is_crossing)
            meet = build_binary(b, OP_OR, meet, build_range_test(w, checks->at[i], part));
    }
    build_branch(b, build_binary(b, OP_AND, meet, build_compare_const(b, ICMP_SGT, part, 1)), halving, after);
    builder_move_to_end(b, halving);
    decline_if(w, build_compare_const(b, ICMP_SLT, trips, FEWEST_TRIPS_AROUND_CROSSING));
    append_operand(w->into, part, trips);
    append_operand(w->into, part, build_binary_const(b, OP_LSHR, part, 1));
    build_jump(b, again);
    builder_move_to_end(b, after);
    return part;
}

Global *build_overlap_function(const LaneLoop *loop)
{
    Function *into = declare_for_loop(loop, "overlaps", TYPE_I1);
    Widener w = {.loop = loop,
                 .from = loop->iteration,
                 .divergence = &loop->plan.divergence,
                 .into = into,
                 .b = builder_at_end(into, ENTRY_BLOCK)};
    w.b.loc = loop->loc;
    build_return(&w.b, VALUES(build_overlap_test(&w, into->params.at[into->params.count - 2])));
    return into->global;
}

static Value is_lone_thread(Widener *w)
{
    return build_compare_const(&w->b, ICMP_EQ, build_call_named(&w->b, "omp_get_num_threads", TYPE_I32, NO_VALUES), 1);
}

static void check_order(Widener *w, Value trips)
{
    const LaneLoop *loop = w->loop;
    Value is_unproven = loop->proof.flaw ? const_bits(w->into, TYPE_I1, 1) : build_overlap_test(w, trips);
    if (loop->proof.watched_stores.count) {
        w->is_watching = is_lone_thread(w);
        decline_if(w, build_binary(&w->b, OP_AND, w->is_watching, is_unproven));
        for (uint32_t i = 0; i < loop->proof.watched_stores.count; i++)
            w->watched[i] = build_bounds(loop, &w->b, loop->proof.watched_stores.at[i], trips);
        return;
    }
    if (!may_have_lone_thread(loop) || const_equals(w->into, is_unproven, 0)) {
        decline_if(w, is_unproven);
        return;
    }
    Cases cases = begin_usual_case(w, build_not(&w->b, is_unproven));
    begin_rare_case(w, cases);
    decline_if(w, is_lone_thread(w));
    end_cases(w, cases);
}

/* Whether any running lane's bytes from `address + offset` to `size` further on reach into the bounds. */
static Value build_stray_test(Widener *w, Value address, int64_t offset, int64_t size, Bounds bounds)
{
    Builder *b = &w->b;
    Value lowest = build_binary_const(b, OP_ADD, bounds.low, -offset - (size - 1));
    Value highest = build_binary_const(b, OP_ADD, bounds.high, -offset);
    bool is_shared = is_uniform(w->divergence, address);
    Value at = is_shared ? build_reinterpret(b, TYPE_I64, scalar_of(w, address)) : vector_of(w, address);
    Value is_above = build_compare(b, ICMP_SGE, at, is_shared ? lowest : broadcast(w, lowest));
    Value is_below = build_compare(b, ICMP_SLE, at, is_shared ? highest : broadcast(w, highest));
    Value strays = build_binary(b, OP_AND, is_above, is_below);
    return is_shared ? strays : any_lane(w, build_binary(b, OP_AND, w->mask, strays));
}

void watch_load(Widener *w, Value load)
{
    const Proof *proof = &w->loop->proof;
    const AccessGroup *group = group_of(w->loop, load);
    uint64_t stores = map_get(&proof->watched_loads, load).number;
    for (uint32_t i = 0; group && i < group->members.count; i++)
        stores |= map_get(&proof->watched_loads, group->members.at[i].access).number;
    /* A group is read at its leader, which is its first load. */
    if (!stores || (group && group->leader != load))
        return;
    int64_t offset = group ? group->members.at[0].offset : 0;
    int64_t size = group ? neighbours_span(group->members.at, group->members.count) : type_size(type_of(w->from, load));

    Cases cases = begin_usual_case(w, build_not(&w->b, w->is_watching));
    begin_rare_case(w, cases);
    Value strays = const_bits(w->into, TYPE_I1, 0);
    for (uint32_t i = 0; i < proof->watched_stores.count; i++) {
        if (stores >> i & 1)
            strays = build_binary(&w->b, OP_OR, strays,
                                  build_stray_test(w, operand(w->from, load, 0), offset, size, w->watched[i]));
    }
    leave_if(w, strays, &w->abandoned);
    end_cases(w, cases);
}

/* The test of order may itself compute with floats, so it comes second. */
Value build_entry_checks(Widener *w, Value trips)
{
    check_environment(w);
    trips = limit_trips(w, trips);
    if (w->loop->proof.has_crossing)
        trips = stop_before_crossing(w, trips);
    check_order(w, trips);
    return trips;
}
