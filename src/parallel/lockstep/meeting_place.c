/* The meeting place: a loop around the stops that are in doubt, whose last block has all of the lanes together.
 *
 *     x = shuffle(mask, ...)   =>   if (all of mask's lanes that are left are here) x = shuffle(mask, ...);
 *                                   else { leave a request; save what is live; goto meeting; back: restore it }
 *
 * Needs:  an optimized function, in which `inline_meetings` has been at work.
 * Method: a lane that finds others missing parks at the meeting place, so lockstep goes on to run those. When each has
 *         parked or left the loop, one shuffle and one vote serve every group that is complete. Those lanes go back, by
 *         a switch at the top of the loop, and the rest wait for another round. Parked lanes keep their values in a
 *         slot, since in registers the values of all the stops would be live at once.
 * Cost:   the number of stops, times that of the values that are live across one. */
#include "ir/analysis/live_into.h"
#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "opt/pass.h"
#include "parallel/lockstep/stops.h"

/* Offsets in the slot. */
enum { AT_MASK = 0, AT_RESULT = 8, AT_KIND = 16, AT_NUMBER = 20, AT_WORD = 24, AT_SOURCE = 28, AT_SAVED = 32 };
enum { DEEPEST_LIFT = 4, SLOT_ALIGNMENT = 16, START = 0, KEEP_WAITING = -1 };

typedef struct Parking {
    Stop stop;
    Block before, passage, after; /* the passage holds a stop that has members; else it is `after` */
    Block resume;
    ValueArray live;
} Parking;

/* The way back into a loop. */
typedef struct Gate {
    Block entry, body;
    Array(SwitchCase) ways; /* on from its header, by the number of the stop */
} Gate;

typedef struct Place {
    Function *fn;
    Arena *arena;
    Array(Parking) parkings;
    Gate *gates; /* by Loop.index */
    Block header, meeting;
    Value slot;
    Value remaining; /* the lanes that have not left the loop */
    uint32_t old_value_count;
    SsaVariable **variables; /* by old value, if it is live across a stop */
} Place;

/* ---- The slot ---- */

/* Volatile, so that the slot stays one. */
static Access slot_access(Type type)
{
    Access access = natural_access(type_in_memory(type));
    access.is_volatile = true;
    return access;
}

static void put(Builder *b, const Place *place, uint32_t offset, Value x)
{
    Type type = type_of(b->fn, x);
    build_store(b, build_offset(b, place->slot, offset), build_convert(b, OP_ZEXT, type_in_memory(type), x),
                slot_access(type));
}

static Value get(Builder *b, const Place *place, uint32_t offset, Type type)
{
    Value stored = build_load(b, type_in_memory(type), build_offset(b, place->slot, offset), slot_access(type));
    return build_convert(b, OP_TRUNC, type, stored);
}

/* Gives the offset of a value that is saved after those that end at `*end`. */
static uint32_t take_room(Type type, uint32_t *end)
{
    uint32_t offset = (uint32_t)align_up(*end, access_align(slot_access(type)));
    *end = offset + type_size(type_in_memory(type));
    return offset;
}

static Value add_parking_slot(const Place *place)
{
    uint32_t size = AT_SAVED;
    for (uint32_t i = 0; i < place->parkings.count; i++) {
        ValueArray live = place->parkings.at[i].live;
        uint32_t end = AT_SAVED;
        for (uint32_t k = 0; k < live.count; k++)
            take_room(type_of(place->fn, live.at[k]), &end);
        size = max_u32(size, end);
    }
    return add_slot(place->fn, size, SLOT_ALIGNMENT);
}

/* ---- What is live across the stops ---- */

/* Moves a value above the loop, if it can be computed there. */
static bool lift(Function *fn, Value value, BitSet is_inside, Block top, uint32_t depth)
{
    if (!bitset_has(is_inside, value))
        return true;
    if (!depth || op_of(fn, value) == OP_PHI || !is_speculatable(fn, value))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!lift(fn, operand(fn, value, i), is_inside, top, depth - 1))
            return false;
    }
    move_value(fn, value, terminator_of(fn, top));
    bitset_remove(is_inside, value);
    return true;
}

/* What is defined above the loop stays as it is. */
static void find_live_values(Place *place, BitSet is_inside, Block top)
{
    BlockArray afters = {0};
    for (uint32_t i = 0; i < place->parkings.count; i++)
        array_push(place->arena, &afters, place->parkings.at[i].after);
    const IndexArray *crossed = find_live_into(place->fn, afters, place->arena);
    for_each_bit (is_inside, value) {
        if (crossed[value].count)
            lift(place->fn, value, is_inside, top, DEEPEST_LIFT);
    }
    for_each_bit (is_inside, value) {
        for (uint32_t i = 0; i < crossed[value].count; i++)
            array_push(place->arena, &place->parkings.at[crossed[value].at[i]].live, value);
    }
}

static void redefine(Place *place, Value value, Block block, Value restored)
{
    Function *fn = place->fn;
    if (!place->variables[value]) {
        place->variables[value] = arena_new(place->arena, SsaVariable);
        *place->variables[value] = (SsaVariable){.fn = fn, .arena = place->arena, .type = type_of(fn, value)};
        ssa_define(place->variables[value], place->header, const_undef(fn, type_of(fn, value)));
        ssa_define(place->variables[value], block_of(fn, value), value);
    }
    ssa_define(place->variables[value], block, restored);
}

static void use_restored_values(Place *place)
{
    Function *fn = place->fn;
    for (Value user = 1, end = fn->value_count; user < end; user++) {
        for (uint32_t i = 0; block_of(fn, user) && i < operand_count(fn, user); i++) {
            Value used = operand(fn, user, i);
            if (used >= place->old_value_count || !place->variables[used])
                continue;
            Value reaching = ssa_value_at_end(place->variables[used], block_of_use(fn, user, i));
            set_operand(fn, user, i, reaching);
        }
    }
}

/* ---- Parking ---- */

static Value all_lanes(Builder *b)
{
    return const_int(b->fn, TYPE_I64, -1);
}

static Value active_lanes(Builder *b)
{
    return build_intrinsic(b, INTRINSIC_ACTIVE_LANES, TYPE_I64, NO_VALUES);
}

static Value lanes_where(Builder *b, Value condition)
{
    return build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64, VALUES(all_lanes(b), condition));
}

static Value without(Builder *b, Value lanes, Value others)
{
    return build_binary(b, OP_AND, lanes, build_not(b, others));
}

static Value is_empty(Builder *b, Value lanes)
{
    return build_compare_const(b, ICMP_EQ, lanes, 0);
}

static Value word_of_lane(Builder *b, Value lane, Value word)
{
    return build_intrinsic(b, INTRINSIC_SHUFFLE, TYPE_I32, VALUES(all_lanes(b), lane, word));
}

static Value first_of(Builder *b, Value lanes)
{
    return build_convert(b, OP_TRUNC, TYPE_I32, build_unary(b, OP_CTZ, lanes));
}

static Value lane_has_mask(Builder *b, Value lane, Value mask, uint32_t bits)
{
    Value is_same = const_bits(b->fn, TYPE_I1, 1);
    for (uint32_t at = 0; at < bits; at += 32) {
        Value word = build_convert(b, OP_TRUNC, TYPE_I32, build_binary_const(b, OP_LSHR, mask, at));
        is_same = build_binary(b, OP_AND, is_same, build_compare(b, ICMP_EQ, word, word_of_lane(b, lane, word)));
    }
    return is_same;
}

/* The lanes of a mask that are elsewhere, or here with another. Each lane compares with the next, in a ring. */
static Value find_missing(Builder *b, const Place *place, Value mask)
{
    Function *fn = b->fn;
    Value members = build_binary(b, OP_AND, mask, place->remaining), own = mask_within_warp(fn, mask);
    if (is_const(fn, own))
        return without(b, members, active_lanes(b));
    Value lane = build_convert(b, OP_ZEXT, TYPE_I64, build_intrinsic(b, INTRINSIC_LANE_ID, TYPE_I32, NO_VALUES));
    Value above = build_binary(b, OP_AND, members, build_binary(b, OP_SHL, const_int(fn, TYPE_I64, -2), lane));
    Value next = first_of(b, build_select(b, is_empty(b, above), members, above));
    Value agrees =
        own == mask
            ? lane_has_mask(b, next, mask, target_wave_size(fn->module->target))
            : lane_has_mask(b, next, build_binary(b, OP_OR, mask, build_binary_const(b, OP_LSHR, mask, 32)), 32);
    return without(b, members, lanes_where(b, agrees));
}

static void leave_request(Builder *b, const Place *place, Stop stop, Value mask, uint32_t number)
{
    Function *fn = place->fn;
    Value zero = const_int(fn, TYPE_I32, 0), word = zero;
    if (stop.kind == STOP_SHUFFLE)
        word = operand(fn, stop.at, 2);
    else if (stop.kind == STOP_VOTE)
        word = build_convert(b, OP_ZEXT, TYPE_I32, operand(fn, stop.at, 1));
    put(b, place, AT_WORD, word);
    put(b, place, AT_SOURCE,
        stop.kind == STOP_SHUFFLE ? operand(fn, stop.at, 1)
                                  : build_intrinsic(b, INTRINSIC_LANE_ID, TYPE_I32, NO_VALUES));
    put(b, place, AT_MASK, stop.kind == STOP_YIELD ? const_int(fn, TYPE_I64, 0) : mask);
    put(b, place, AT_KIND, const_int(fn, TYPE_I32, stop.kind));
    put(b, place, AT_NUMBER, const_int(fn, TYPE_I32, number));
}

static void add_parking(Place *place, const Parking *parking, uint32_t number)
{
    Function *fn = place->fn;
    Stop stop = parking->stop;
    Builder b = builder_at_end(fn, parking->before);
    b.loc = loc_of(fn, stop.at);
    b.is_verbatim = true; /* folding could bring in values that are not live here */
    Builder back = b;
    builder_move_to_end(&back, parking->resume);

    remove_terminator(fn, parking->before);
    Value mask = has_members(stop.kind) ? operand(fn, stop.at, 0) : all_lanes(&b);
    Value missing = find_missing(&b, place, mask);
    Block park = add_block(fn);
    build_branch(&b, is_empty(&b, missing), parking->passage, park);

    builder_move_to_end(&b, park);
    leave_request(&b, place, stop, mask, number);
    for (uint32_t i = 0, end = AT_SAVED; i < parking->live.count; i++) {
        Value value = parking->live.at[i];
        uint32_t offset = value == stop.at && has_members(stop.kind) ? AT_RESULT : take_room(type_of(fn, value), &end);
        if (offset != AT_RESULT)
            put(&b, place, offset, value);
        redefine(place, value, parking->resume, get(&back, place, offset, type_of(fn, value)));
    }
    build_jump(&b, place->meeting);
    build_jump(&back, parking->after);
}

/* ---- Meeting ---- */

/* Gives the lanes that ask for the same as this one, finding one group in each trip of a loop. */
static Value find_group(Builder *b, Value present, Value kind, Value mask)
{
    Function *fn = b->fn;
    Block loop = add_block(fn), done = add_block(fn);
    build_jump(b, loop);
    Value left = add_phi(fn, loop, TYPE_I64), so_far = add_phi(fn, loop, TYPE_I64);
    builder_move_to_end(b, loop);
    Value first = first_of(b, left), has_kind = build_compare(b, ICMP_EQ, kind, word_of_lane(b, first, kind));
    Value is_same =
        build_binary(b, OP_AND, has_kind, lane_has_mask(b, first, mask, target_wave_size(fn->module->target)));
    Value group = lanes_where(b, is_same), rest = without(b, left, group);
    Value own = build_select(b, is_same, group, so_far);
    build_branch(b, is_empty(b, rest), done, loop);
    append_operand(fn, left, present);
    append_operand(fn, left, rest);
    append_operand(fn, so_far, present);
    append_operand(fn, so_far, own);
    builder_move_to_end(b, done);
    return own;
}

/* Gives the number of the stop that the lane goes back to. */
static Value hold_meeting(Builder *b, const Place *place)
{
    Value kind = get(b, place, AT_KIND, TYPE_I32), mask = get(b, place, AT_MASK, TYPE_I64), present = active_lanes(b);
    Value group = find_group(b, present, kind, mask);
    Value is_complete = is_empty(b, build_binary(b, OP_AND, without(b, present, group), mask));
    /* If no group is complete, a call is not one that all lanes make. Failing that, the masks are wrong, and rather
     * than hang, the lanes go on without those that they name. */
    Value calls = build_compare_const(b, ICMP_EQ, kind, STOP_CALL);
    Value gives_up =
        build_select(b, is_empty(b, lanes_where(b, calls)), build_compare_const(b, ICMP_NE, kind, STOP_BARRIER), calls);
    Value goes_on = build_select(b, is_empty(b, lanes_where(b, is_complete)), gives_up, is_complete);

    build_intrinsic(b, INTRINSIC_SYNC_LANES, TYPE_VOID, VALUES(all_lanes(b)));
    Value word = get(b, place, AT_WORD, TYPE_I32), is_vote = build_compare_const(b, ICMP_EQ, kind, STOP_VOTE);
    Value read = build_convert(b, OP_ZEXT, TYPE_I64, word_of_lane(b, get(b, place, AT_SOURCE, TYPE_I32), word));
    Value votes = lanes_where(b, build_binary(b, OP_AND, is_vote, build_compare_const(b, ICMP_NE, word, 0)));
    put(b, place, AT_RESULT, build_select(b, is_vote, votes, read));
    return build_select(b, goes_on, get(b, place, AT_NUMBER, TYPE_I32), const_int(b->fn, TYPE_I32, KEEP_WAITING));
}

/* ---- Going back ---- */

/* Null for a loop around the whole span. */
static Gate *gate_of(const Place *place, const MeetingSpan *span, const Loop *loop)
{
    return loop && bitset_has(span->blocks, loop->header) ? &place->gates[loop->index] : NULL;
}

/* Leaves the header of each loop with stops nothing but its phis. */
static void make_room_for_gates(Place *place, const MeetingSpan *span)
{
    place->gates = arena_zeroed(place->arena, Gate, span->forest.loops.count);
    for (uint32_t i = 0; i < span->stops.count; i++) {
        Gate *gate;
        for (const Loop *loop = span->stops.at[i].loop; (gate = gate_of(place, span, loop)) && !gate->body;
             loop = loop->parent)
            gate->body = start_block_at(place->fn, first_non_phi(place->fn, loop->header));
    }
}

static void open_gate(Builder *b, Gate *gate, Block header, Value number)
{
    Function *fn = b->fn;
    Value returns = add_phi(fn, header, TYPE_I32);
    for (uint32_t i = 0; i < predecessors_of(fn, header).count; i++)
        append_operand(fn, returns, const_int(fn, TYPE_I32, START));
    builder_move_to_end(b, gate->entry);
    build_jump(b, header);
    for_each_phi (fn, header, phi)
        append_operand(fn, phi, phi == returns ? number : const_undef(fn, type_of(fn, phi)));
    remove_terminator(fn, header);
    builder_move_to_end(b, header);
    build_switch(b, returns, gate->body, gate->ways.count, gate->ways.at);
}

/* A lane goes to its stop through the header of each loop around it, so that no loop gets a second way in. */
static void lead_back(Builder *b, Place *place, const MeetingSpan *span, Value number, Block start)
{
    Function *fn = place->fn;
    Gate outermost = {0};
    array_push(place->arena, &outermost.ways, (SwitchCase){START, start});
    for (uint32_t i = 0; i < place->parkings.count; i++) {
        Block next = place->parkings.at[i].resume = add_block(fn);
        Gate *gate;
        for (const Loop *loop = place->parkings.at[i].stop.loop; (gate = gate_of(place, span, loop));
             loop = loop->parent) {
            array_push(place->arena, &gate->ways, (SwitchCase){i + 1, next});
            next = gate->entry = gate->entry ? gate->entry : add_block(fn);
        }
        array_push(place->arena, &outermost.ways, (SwitchCase){i + 1, next});
    }
    build_switch(b, number, place->meeting, outermost.ways.count, outermost.ways.at);
    for (uint32_t i = 0; i < span->forest.loops.count; i++) {
        if (place->gates[i].body)
            open_gate(b, &place->gates[i], span->forest.loops.at[i]->header, number);
    }
}

static void build_loop(Place *place, const MeetingSpan *span, Block start)
{
    Function *fn = place->fn;
    place->header = add_block(fn);
    Builder b = builder_at_end(fn, span->top);
    b.loc = loc_of(fn, place->parkings.at[0].stop.at);
    remove_terminator(fn, span->top);
    build_jump(&b, place->header);

    place->meeting = add_block(fn);
    builder_move_to_end(&b, place->meeting);
    Value next = hold_meeting(&b, place);
    build_jump(&b, place->header);

    Value number = add_phi(fn, place->header, TYPE_I32);
    append_operand(fn, number, const_int(fn, TYPE_I32, START));
    append_operand(fn, number, next);
    builder_move_to_end(&b, place->header);
    place->remaining = active_lanes(&b);
    lead_back(&b, place, span, number, start);
}

/* The stops of a block come in their order, so no cut moves an earlier one. */
static void cut_at_stops(Place *place, const MeetingSpan *span)
{
    Function *fn = place->fn;
    for (uint32_t i = 0; i < span->stops.count; i++) {
        Parking parking = {.stop = span->stops.at[i], .before = block_of(fn, span->stops.at[i].at)};
        parking.passage = parking.after = start_block_at(fn, parking.stop.at);
        if (has_members(parking.stop.kind))
            parking.after = start_block_at(fn, next_value(fn, parking.stop.at));
        array_push(place->arena, &place->parkings, parking);
    }
}

static void build_meeting_place(Function *fn, const MeetingSpan *span, Arena *arena)
{
    Place place = {.fn = fn, .arena = arena, .old_value_count = fn->value_count};
    place.variables = arena_zeroed(arena, SsaVariable *, place.old_value_count);
    BitSet is_inside = bitset_make(arena, place.old_value_count);
    for_each_bit (span->blocks, block) {
        for_each_value (fn, block, value)
            bitset_add(is_inside, value);
    }
    Block start = start_block_at(fn, terminator_of(fn, span->top));
    make_room_for_gates(&place, span);
    cut_at_stops(&place, span);
    find_live_values(&place, is_inside, span->top);
    place.slot = add_parking_slot(&place);
    build_loop(&place, span, start);
    for (uint32_t i = 0; i < place.parkings.count; i++)
        add_parking(&place, &place.parkings.at[i], i + 1);
    use_restored_values(&place);
}

bool add_meeting_place(Function *fn, BlockRows rows)
{
    if (!lanes_may_miss_each_other(fn, rows))
        return false;
    Arena scratch = scratch_arena(fn);
    MeetingSpan span = find_meeting_span(fn, rows, &scratch);
    if (span.top)
        build_meeting_place(fn, &span, &scratch);
    arena_release(&scratch);
    return true;
}

bool drop_member_masks(Function *fn)
{
    bool has_changed = false;
    for (Value value = 1; value < fn->value_count; value++) {
        StopKind kind = block_of(fn, value) ? intrinsic_stop(fn, value) : NO_STOP;
        if (!has_members(kind))
            continue;
        Value all = const_int(fn, TYPE_I64, -1);
        has_changed |= !is_constant(fn, operand(fn, value, 0));
        set_operand(fn, value, 0, all);
        if (kind == STOP_VOTE)
            inst_of(fn, value)->detail = INTRINSIC_BALLOT;
    }
    return has_changed;
}
