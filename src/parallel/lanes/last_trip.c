/* Lets lanes run a loop's last trip too, so that a count that fills whole registers needs no mask and no scalar code.
 *
 * Otherwise the scalar loop runs that trip, and so computes all that the code after it reads. Lanes can take over
 * where that code reads only what the last trip would hand to another.
 *
 * Method: once lanes have run every trip, and the loop's own test agrees, the call goes straight to the loop's exit.
 *         Each value that is read from there on becomes a phi of the two ways.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

BitSet find_values_leaving_loops(const Function *fn, const LoopForest *forest, Arena *arena)
{
    BitSet leaving = bitset_make(arena, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            ValueList operands = operands_of(fn, user);
            for (uint32_t i = 0; i < operands.count; i++) {
                const Loop *home = loop_of(forest, block_of(fn, operands.at[i]));
                if (home && !loop_contains(forest, home, block))
                    bitset_add(leaving, operands.at[i]);
            }
        }
    }
    return leaving;
}

static bool is_plainly_carried(const Carried *carried)
{
    return IS_AMONG(carried->kind, CARRY_INDUCTION, CARRY_REDUCTION, CARRY_CHOICE, CARRY_CURSOR);
}

/* The position of the carried value whose next value this is; or the count of them. */
static uint32_t carrier_of(const LaneLoop *loop, Value next)
{
    uint32_t i = 0;
    while (i < loop->carried.count && phi_input(loop->fn, loop->carried.at[i].phi, loop->exit.block) != next)
        i++;
    return i;
}

void plan_last_trip(LaneLoop *loop, const LoopForest *forest, const Loop *natural, BitSet leaving)
{
    const Function *fn = loop->fn;
    if (loop->leading_trips || loop->settled.count || loop->bound_load)
        return;
    if (natural->first_child || loop->exit.block != loop_latch(fn, forest, natural) || !loop->exit.is_after_step ||
        loop_exits(fn, forest, natural, loop->arena).count != 1 || predecessors_of(fn, loop->exit.exit).count != 1)
        return;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (!is_plainly_carried(&loop->carried.at[i]))
            return;
    }
    LastTrip last = {.is_in_lanes = true};
    for (uint32_t i = 0; i < natural->blocks.count; i++) {
        array_push(loop->arena, &last.blocks, natural->blocks.at[i]);
        for_each_value (fn, natural->blocks.at[i], value) {
            if (!bitset_has(leaving, value))
                continue;
            bool is_header_phi = i == 0 && op_of(fn, value) == OP_PHI;
            if (is_header_phi || carrier_of(loop, value) == loop->carried.count)
                return;
            array_push(loop->arena, &last.results, carrier_of(loop, value));
        }
    }
    loop->last_trip = last;
}

static void redirect_operands(const Function *fn, Value user, Value from, Value to)
{
    ValueList operands = operands_of(fn, user);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (operands.at[i] == from)
            operands.at[i] = to;
    }
}

/* There are no use lists, so the loop gets a twin of the value, and the old name passes to the phi. */
static void merge_at_exit(const LaneLoop *loop, Value value, Value from_lanes)
{
    Function *fn = loop->fn;
    Block exit = loop->exit.exit;
    Value twin = add_inst(fn, *inst_of(fn, value), operands_of(fn, value), loc_of(fn, value));
    place_value(fn, twin, block_of(fn, value), value);
    for (uint32_t i = 0; i < loop->last_trip.blocks.count; i++) {
        for_each_value (fn, loop->last_trip.blocks.at[i], user)
            redirect_operands(fn, user, value, twin);
    }
    Value merged = add_phi(fn, exit, type_of(fn, value));
    append_operand(fn, merged, twin);
    append_operand(fn, merged, from_lanes);
    replace_value(fn, value, merged);
}

void leave_after_last_trip(const LaneLoop *loop, Builder *b, Value has_run_all, const Value *finals)
{
    Function *fn = loop->fn;
    Block exit = loop->exit.exit, goes_on = add_block(fn);
    for (Value phi = first_value(fn, exit); op_of(fn, phi) == OP_PHI; phi = first_value(fn, exit))
        replace_value(fn, phi, operand(fn, phi, 0));

    /* A counter that wraps makes more trips than were counted. */
    Value counter = finals[carrier_of(loop, resolve(fn, loop->exit.counter.next))];
    Value stops = build_compare(b, predicate_negated(loop->exit.stays), counter, resolve(fn, loop->exit.bound));
    build_branch(b, build_binary(b, OP_AND, has_run_all, stops), exit, goes_on);
    for (uint32_t i = 0; i < loop->last_trip.results.count; i++) {
        uint32_t position = loop->last_trip.results.at[i];
        merge_at_exit(loop, phi_input(fn, loop->carried.at[position].phi, loop->exit.block), finals[position]);
    }
    builder_move_to_end(b, goes_on);
}
