/* Unrolling inner loops in which each lane walks along a row of its own, as in a matrix times a vector. The loads of
 * successive trips then form a group, which takes one load for each lane.
 *
 * Needs:  the iteration, with its mask plan and closed loops. Both are stale afterwards.
 * Method: an unrolled loop goes in front, and the original does what is left, if anything is.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"

#include <assert.h>

enum { LARGEST_UNROLLED_BODY = 80 };

static bool match_unrollable(const LaneLoop *loop, const Loop *inner, SimpleLoop *simple, CountedExit *counted)
{
    if (!inner || inner->blocks.count != 1 || loop->plan.divergence.loops[inner->index].is_divergent)
        return false;
    if (hint_of_loop(loop->iteration, &loop->analysis.forest, inner).unroll == UNROLL_NEVER)
        return false;
    uint32_t size = 0;
    for_each_value (loop->iteration, inner->header, value) {
        if (may_write_memory(loop->iteration, value) || ++size > LARGEST_UNROLLED_BODY)
            return false;
    }
    return match_simple_loop(loop->iteration, &loop->analysis.forest, inner, simple) &&
           match_counted_exit(simple, counted) && element_bits(type_of(loop->iteration, counted->bound)) >= 32;
}

bool walks_along_row(const LaneLoop *loop, Value load)
{
    const Function *fn = loop->iteration;
    SimpleLoop simple;
    CountedExit counted;
    int64_t step;
    return op_of(fn, load) == OP_LOAD && group_of(loop, load) &&
           match_unrollable(loop, loop_of(&loop->analysis.forest, block_of(fn, load)), &simple, &counted) &&
           match_constant_step(&simple, operand(fn, load, 0), &step) && step == type_size(type_of(fn, load));
}

static void copy_value(LaneLoop *loop, Cloner *cloner, Builder *b, Value value)
{
    clone_value(cloner, b, value);
    uint64_t watched = map_get(&loop->proof.watched_loads, value).number;
    if (watched)
        map_slot(loop->arena, &loop->proof.watched_loads, value_image(cloner, value))->number |= watched;
}

/* Builds ROW_TRIPS trips, given the first values of the phis, and leaves their next values in the same array. */
static void copy_trips(LaneLoop *loop, Cloner *cloner, Builder *b, ValueArray phis, Value *values)
{
    Function *fn = b->fn;
    Block body = block_of(fn, phis.at[0]);
    for (uint32_t trip = 0; trip < ROW_TRIPS; trip++) {
        for (uint32_t i = 0; i < phis.count; i++)
            set_value_image(cloner, phis.at[i], values[i]);
        for (Value value = first_non_phi(fn, body); value != terminator_of(fn, body); value = next_value(fn, value))
            copy_value(loop, cloner, b, value);
        for (uint32_t i = 0; i < phis.count; i++)
            values[i] = value_image(cloner, phi_input(fn, phis.at[i], body));
    }
}

static void unroll(LaneLoop *loop, Cloner *cloner, const SimpleLoop *simple, const CountedExit *counted)
{
    assert(simple->latch == simple->loop->header && counted->is_after_step);
    Function *fn = simple->fn;
    Block body = simple->latch;
    Builder b = builder_before(fn, terminator_of(fn, simple->preheader));
    Value trips = build_binary_const(&b, OP_ADD, build_repeat_count(counted, &b), 1);
    Value groups = build_binary_const(&b, OP_UDIV, trips, ROW_TRIPS);
    Value has_rest = build_compare_const(&b, ICMP_NE, build_binary_const(&b, OP_UREM, trips, ROW_TRIPS), 0);
    Block rest = split_edge(fn, simple->preheader, body), unrolled = add_block(fn), after = add_block(fn);
    remove_terminator(fn, simple->preheader);
    builder_move_to_end(&b, simple->preheader);
    build_branch(&b, build_compare_const(&b, ICMP_NE, groups, 0), unrolled, rest);

    ValueArray phis = {0}, copies = {0};
    for_each_phi (fn, body, phi) {
        array_push(cloner->arena, &phis, phi);
        array_push(cloner->arena, &copies, add_phi(fn, unrolled, type_of(fn, phi)));
    }
    Value left = add_phi(fn, unrolled, type_of(fn, groups));
    Value *next = arena_copy(cloner->arena, copies.at, copies.count * sizeof *next);
    builder_move_to_end(&b, unrolled);
    copy_trips(loop, cloner, &b, phis, next);
    Value still_left = build_binary_const(&b, OP_ADD, left, -1);
    build_branch(&b, build_compare_const(&b, ICMP_NE, still_left, 0), unrolled, after);
    append_operand(fn, left, groups);
    append_operand(fn, left, still_left);

    builder_move_to_end(&b, after);
    build_branch(&b, has_rest, rest, counted->exit);
    for_each_phi (fn, counted->exit, phi)
        append_operand(fn, phi, value_image(cloner, phi_input(fn, phi, body)));
    for (uint32_t i = 0; i < phis.count; i++) {
        Value start = phi_input(fn, phis.at[i], rest), resumed = add_phi(fn, rest, type_of(fn, start));
        append_operand(fn, copies.at[i], start);
        append_operand(fn, copies.at[i], next[i]);
        append_operand(fn, resumed, start);
        append_operand(fn, resumed, next[i]);
        map_slot(loop->arena, &loop->resumed_from, resumed)->number = start;
        set_operand(fn, phis.at[i], predecessor_index(fn, body, rest), resumed);
    }
    forget_images(cloner, simple->loop->blocks);
}

bool unroll_row_loops(LaneLoop *loop)
{
    typedef struct {
        SimpleLoop simple;
        CountedExit counted;
    } Chosen;
    Function *fn = loop->iteration;
    Array(Chosen) all = {0};
    for (uint32_t i = 0; i < loop->analysis.forest.loops.count; i++) {
        const Loop *inner = loop->analysis.forest.loops.at[i];
        Value load = first_value(fn, inner->header);
        while (load && !walks_along_row(loop, load))
            load = next_value(fn, load);
        Chosen chosen;
        if (load && match_unrollable(loop, inner, &chosen.simple, &chosen.counted))
            array_push(loop->arena, &all, chosen);
    }
    Cloner cloner = cloner_make(fn, fn, loop->arena);
    for (uint32_t i = 0; i < all.count; i++)
        unroll(loop, &cloner, &all.at[i].simple, &all.at[i].counted);
    return all.count;
}
