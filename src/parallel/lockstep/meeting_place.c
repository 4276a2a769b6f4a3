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
 * Cost:   a walk of the blocks for each value that is live across one. */
#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "ir/fold/builder.h"
#include "parallel/lockstep/mask_plan.h"
#include "parallel/lockstep/stops.h"

/* Offsets in the slot. */
enum { AT_MASK = 0, AT_RESULT = 8, AT_KIND = 16, AT_NUMBER = 20, AT_WORD = 24, AT_SOURCE = 28, AT_SAVED = 32 };
enum { SLOT_ALIGNMENT = 16, START = 0, KEEP_WAITING = -1 };

typedef struct Parking {
    Stop stop;
    Block before, passage, after; /* the passage holds a stop that has members; else it is `after` */
    Block resume;
    ValueArray live;
} Parking;

typedef struct Place {
    Function *fn;
    Arena *arena;
    Array(Parking) parkings;
    Block meeting;
    Value slot;
    Value remaining; /* the lanes that have not left the loop */
    uint32_t old_value_count;
    SsaVariable **variables; /* by old value, if it is live across a stop */
} Place;

/* ---- The slot ---- */

static Type stored_type(Type type)
{
    return element_bits(type) == 1 ? with_element(type, TYPE_I8) : type;
}

/* Volatile, so that the slot stays one. */
static Access slot_access(Type type)
{
    Access access = natural_access(stored_type(type));
    access.is_volatile = true;
    return access;
}

static void put(Builder *b, const Place *place, uint32_t offset, Value x)
{
    Type type = type_of(b->fn, x);
    build_store(b, build_offset(b, place->slot, offset), build_convert(b, OP_ZEXT, stored_type(type), x),
                slot_access(type));
}

static Value get(Builder *b, const Place *place, uint32_t offset, Type type)
{
    Value stored = build_load(b, stored_type(type), build_offset(b, place->slot, offset), slot_access(type));
    return build_convert(b, OP_TRUNC, type, stored);
}

/* Gives the offset of a value that is saved after those that end at `*end`. */
static uint32_t take_room(Type type, uint32_t *end)
{
    uint32_t offset = (uint32_t)align_up(*end, access_align(slot_access(type)));
    *end = offset + type_size(stored_type(type));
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

static Block block_of_use(const Function *fn, Value user, uint32_t i)
{
    Block block = block_of(fn, user);
    return op_of(fn, user) == OP_PHI ? predecessors_of(fn, block).at[i] : block;
}

static void mark_live(Place *place, Value value, Block used_in, BitSet live_into, BlockArray *pending)
{
    const Function *fn = place->fn;
    array_push(place->arena, pending, used_in);
    while (pending->count) {
        Block block = array_pop(pending);
        if (block == block_of(fn, value) || bitset_has(live_into, block))
            continue;
        bitset_add(live_into, block);
        for (uint32_t i = 0; i < predecessors_of(fn, block).count; i++)
            array_push(place->arena, pending, predecessors_of(fn, block).at[i]);
    }
}

/* What is defined above the loop stays as it is. */
static void find_live_values(Place *place, BitSet is_inside)
{
    Function *fn = place->fn;
    BitSet **live_into = arena_zeroed(place->arena, BitSet *, fn->value_count);
    BlockArray pending = {0};
    for (Value user = 1; user < fn->value_count; user++) {
        for (uint32_t i = 0; block_of(fn, user) && i < operand_count(fn, user); i++) {
            Value used = operand(fn, user, i);
            if (!bitset_has(is_inside, used) || block_of_use(fn, user, i) == block_of(fn, used))
                continue;
            if (!live_into[used]) {
                live_into[used] = arena_new(place->arena, BitSet);
                *live_into[used] = bitset_make(place->arena, fn->blocks.count);
            }
            mark_live(place, used, block_of_use(fn, user, i), *live_into[used], &pending);
        }
    }
    for (Value value = 1; value < fn->value_count; value++) {
        for (uint32_t i = 0; live_into[value] && i < place->parkings.count; i++) {
            if (bitset_has(*live_into[value], place->parkings.at[i].after))
                array_push(place->arena, &place->parkings.at[i].live, value);
        }
    }
}

static void redefine(Place *place, Value value, Block block, Value restored)
{
    Function *fn = place->fn;
    if (!place->variables[value]) {
        place->variables[value] = arena_new(place->arena, SsaVariable);
        *place->variables[value] = (SsaVariable){.fn = fn, .arena = place->arena, .type = type_of(fn, value)};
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
    Builder back = b;
    builder_move_to_end(&back, parking->resume);

    remove_terminator(fn, parking->before);
    Value mask = has_members(stop.kind) ? operand(fn, stop.at, 0) : all_lanes(&b);
    Value missing = build_binary(&b, OP_AND, without(&b, place->remaining, active_lanes(&b)), mask);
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

static Value word_of_lane(Builder *b, Value lane, Value word)
{
    return build_intrinsic(b, INTRINSIC_SHUFFLE, TYPE_I32, VALUES(all_lanes(b), lane, word));
}

/* Gives the lanes that ask for the same as this one, finding one group in each trip of a loop. */
static Value find_group(Builder *b, Value present, Value kind, Value mask)
{
    Function *fn = b->fn;
    Value words[] = {kind, build_convert(b, OP_TRUNC, TYPE_I32, mask),
                     build_convert(b, OP_TRUNC, TYPE_I32, build_binary_const(b, OP_LSHR, mask, 32))};
    Block loop = add_block(fn), done = add_block(fn);
    build_jump(b, loop);
    Value left = add_phi(fn, loop, TYPE_I64), so_far = add_phi(fn, loop, TYPE_I64);
    builder_move_to_end(b, loop);
    Value first = build_convert(b, OP_TRUNC, TYPE_I32, build_unary(b, OP_CTZ, left));
    Value is_same = const_bits(fn, TYPE_I1, 1);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        is_same =
            build_binary(b, OP_AND, is_same, build_compare(b, ICMP_EQ, words[i], word_of_lane(b, first, words[i])));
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
    /* Only wrong masks leave no group complete. Rather than hang, the lanes then go on without those that they name. */
    Value gives_up = build_binary(b, OP_AND, is_empty(b, lanes_where(b, is_complete)),
                                  build_compare_const(b, ICMP_NE, kind, STOP_BARRIER));
    Value goes_on = build_binary(b, OP_OR, is_complete, gives_up);

    build_intrinsic(b, INTRINSIC_SYNC_LANES, TYPE_VOID, VALUES(all_lanes(b)));
    Value word = get(b, place, AT_WORD, TYPE_I32), is_vote = build_compare_const(b, ICMP_EQ, kind, STOP_VOTE);
    Value read = build_convert(b, OP_ZEXT, TYPE_I64, word_of_lane(b, get(b, place, AT_SOURCE, TYPE_I32), word));
    Value votes = lanes_where(b, build_binary(b, OP_AND, is_vote, build_compare_const(b, ICMP_NE, word, 0)));
    put(b, place, AT_RESULT, build_select(b, is_vote, votes, read));
    return build_select(b, goes_on, get(b, place, AT_NUMBER, TYPE_I32), const_int(b->fn, TYPE_I32, KEEP_WAITING));
}

static void build_loop(Place *place, Block top, Block start)
{
    Function *fn = place->fn;
    Block header = add_block(fn);
    Builder b = builder_at_end(fn, top);
    b.loc = loc_of(fn, place->parkings.at[0].stop.at);
    remove_terminator(fn, top);
    build_jump(&b, header);

    place->meeting = add_block(fn);
    builder_move_to_end(&b, place->meeting);
    Value next = hold_meeting(&b, place);
    build_jump(&b, header);

    Value number = add_phi(fn, header, TYPE_I32);
    append_operand(fn, number, const_int(fn, TYPE_I32, START));
    append_operand(fn, number, next);
    SwitchCase *cases = arena_zeroed(place->arena, SwitchCase, place->parkings.count + 1);
    cases[START] = (SwitchCase){START, start};
    for (uint32_t i = 0; i < place->parkings.count; i++) {
        place->parkings.at[i].resume = add_block(fn);
        cases[i + 1] = (SwitchCase){i + 1, place->parkings.at[i].resume};
    }
    builder_move_to_end(&b, header);
    place->remaining = active_lanes(&b);
    build_switch(&b, number, place->meeting, place->parkings.count + 1, cases);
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
    cut_at_stops(&place, span);
    find_live_values(&place, is_inside);
    place.slot = add_parking_slot(&place);
    build_loop(&place, span->top, start);
    for (uint32_t i = 0; i < place.parkings.count; i++)
        add_parking(&place, &place.parkings.at[i], i + 1);
    use_restored_values(&place);
    /* Going back into a loop makes a second way into it. */
    prepare_for_masks(fn, false, arena);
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
