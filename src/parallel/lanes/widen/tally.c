/* Atomic additions to a table of integers, as in a histogram.
 *
 * Method: relaxed updates whose results are unused may be delayed and merged. Updates to the start of the table go to
 *         private counters, which are added to it when the loop ends. There are no more counters than the loop
 *         has iterations, so clearing and flushing them costs at most in proportion. */
#include "parallel/lanes/widen/widen.h"

static uint32_t counter_size(const Widener *w, Value update)
{
    return type_size(type_of(w->from, update));
}

static Value first_iteration_value(Widener *w, Value value)
{
    return build_first_value(w->loop, &w->b, value);
}

static Tally open_tally(Widener *w, Value update, Value trips)
{
    Builder *b = &w->b;
    LaneAddress address = split_address(w->loop, operand(w->from, update, 0));
    uint32_t size = counter_size(w, update), most = address.index ? TALLY_BYTES / size : 1;
    Tally tally = {update, shared_address(w, &address, first_iteration_value),
                   reserve_memory(w, (uint64_t)most * size, 16), build_binary_const(b, OP_UMIN, trips, most)};

    /* The counters stop short of whatever else the loop may touch. */
    Value low = build_reinterpret(b, TYPE_I64, tally.table);
    for (uint32_t i = 0; i < w->loop->tally_checks.count; i++) {
        if (w->loop->tally_checks.at[i].first == update) {
            Value room = build_room_before(w, w->loop->tally_checks.at[i].second, trips, low);
            tally.length = build_binary(b, OP_UMIN, tally.length, build_binary_const(b, OP_UDIV, room, size));
        }
    }
    Value bytes = build_binary_const(b, OP_MUL, tally.length, size);
    build_memory(b, OP_MEMSET, TYPE_VOID, aligned_access(16),
                 VALUES(tally.counters, const_int(w->into, TYPE_I8, 0), bytes));
    return tally;
}

void open_tallies(Widener *w, Value trips)
{
    for (uint32_t i = 0; i < w->loop->tallies.count; i++)
        w->tallies[i] = open_tally(w, w->loop->tallies.at[i], trips);
}

static void add_to_counter(Widener *w, const Tally *tally, Value index, Value amount)
{
    Type type = type_of(w->from, tally->update);
    Value counter = lane_address(w, tally->counters, type, index);
    Value sum = build_binary(&w->b, OP_ADD, build_load(&w->b, type, counter, natural_access(type)), amount);
    build_store(&w->b, counter, sum, natural_access(type));
}

static void count_lanes(Widener *w, const Tally *tally, Value indices, Value counted)
{
    Value amount = operand(w->from, tally->update, 1);
    bool is_shared = is_uniform(w->divergence, amount);
    Value amounts = is_shared ? NO_VALUE : spill_lanes(w, vector_of(w, amount)), spilled = spill_lanes(w, indices);
    LaneWalk walk = begin_lane_walk(w, counted);
    Value index =
        build_resize(&w->b, TYPE_I64, read_lane(w, spilled, element_type(type_of(w->into, indices)), walk.lane), false);
    add_to_counter(w, tally, index,
                   is_shared ? scalar_of(w, amount) : read_lane(w, amounts, type_of(w->from, amount), walk.lane));
    end_lane_walk(w, walk);
}

void widen_atomic_update(Widener *w, Value update)
{
    Builder *b = &w->b;
    Value running = w->mask;
    for (uint32_t i = 0; i < w->loop->tallies.count; i++) {
        const Tally *tally = &w->tallies[i];
        if (tally->update != update)
            continue;
        LaneAddress address = split_address(w->loop, operand(w->from, update, 0));
        Value indices = address.index ? index_vector(w, &address) : const_bits(w->into, wide_type(w, TYPE_I32), 0);
        Value length = broadcast(w, build_resize(b, element_type(type_of(w->into, indices)), tally->length, false));
        Value is_counted = build_compare(b, ICMP_ULT, indices, length);
        count_lanes(w, tally, indices, build_binary(b, OP_AND, running, is_counted));
        w->mask = build_binary(b, OP_AND, running, build_not(b, is_counted));
    }
    Block some = add_block(w->into), after = add_block(w->into);
    build_branch(b, any_lane(w, w->mask), some, after);
    builder_move_to_end(b, some);
    widen_lane_by_lane(w, update);
    build_jump(b, after);
    builder_move_to_end(b, after);
    w->mask = running;
}

void flush_counters(Builder *b, Inst update, Value table, Value counters, Value length)
{
    Function *fn = b->fn;
    Block header = add_block(fn), body = add_block(fn), flush = add_block(fn), latch = add_block(fn),
          after = add_block(fn);
    build_jump(b, header);
    builder_move_to_end(b, header);
    Value index = add_phi(fn, header, TYPE_I64);
    build_branch(b, build_compare(b, ICMP_ULT, index, length), body, after);

    builder_move_to_end(b, body);
    Value offset = build_binary_const(b, OP_MUL, index, type_size(update.type));
    Value count =
        build_load(b, update.type, build_ptr_add(b, counters, offset, FLAG_INBOUNDS), natural_access(update.type));
    build_branch(b, build_compare_const(b, ICMP_NE, build_reinterpret(b, as_integer(update.type), count), 0), flush,
                 latch);
    builder_move_to_end(b, flush);
    build_inst(b, update, VALUES(build_ptr_add(b, table, offset, FLAG_INBOUNDS), count));
    build_jump(b, latch);

    builder_move_to_end(b, latch);
    Value next = build_binary_const(b, OP_ADD, index, 1);
    build_jump(b, header);
    append_operand(fn, index, const_int(fn, TYPE_I64, 0));
    append_operand(fn, index, next);
    builder_move_to_end(b, after);
}

void close_tallies(Widener *w)
{
    for (const Tally *tally = w->tallies; tally < w->tallies + w->loop->tallies.count; tally++)
        flush_counters(&w->b, *inst_of(w->from, tally->update), tally->table, tally->counters, tally->length);
}
