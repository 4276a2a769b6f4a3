/* Cutting a step's function at its barriers, so that it runs all the steps of several blocks in turn.
 *
 *     for each block:
 *         do {  for each step:  go on from where it stopped, up to its next barrier or its end  } while (any stopped)
 *
 * Each step keeps its own place, so steps need not agree on which barrier comes next, and one that has ended counts as
 * having reached them all. A kernel that only streams through memory visits each block once for each of its rows.
 *
 * A step also stops at a sleep, which marks a wait for another thread. Then other blocks get a turn after the round,
 * and in the next one the steps at barriers stay where they are.
 *
 * Method: a value that lives across a barrier is computed again after it, if it follows cheaply from the step's number
 *         and the arguments. Any other goes through the step's frame. Nothing is copied but those computations.
 * Cost:   the sum of the live ranges, in blocks. */
#include "parallel/blocks/blocks.h"

#include "ir/analysis/live_into.h"
#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "ir/match.h"

#include <assert.h>

enum { LONGEST_RECOMPUTATION = 12, CACHE_LINE = 64 };

/* A step's place. The barriers follow. */
enum { AT_END, AT_FIRST_BARRIER };

/* What steps have stopped at in a round. */
enum { STOPPED_AT_BARRIER = 1, STOPPED_TO_WAIT = 2 };

/* Or a sleep. */
typedef struct Barrier {
    Block before, after; /* the second has only what restores values */
    Map restored;        /* by value */
} Barrier;

typedef struct Survivor {
    Value value;
    IndexArray barriers; /* that it lives across */
    bool is_recomputed, is_saved_at_once;
    uint64_t offset; /* in the frame */
    SsaVariable variable;
} Survivor;

typedef struct Cutter {
    Step *step;
    Function *fn;
    Arena *arena;
    Array(Barrier) barriers;
    uint32_t sleep_count; /* they come first */
    Array(Survivor) survivors;
    uint64_t place_offset;
    Block start;
    BlockArray returning;
} Cutter;

static uint64_t reserve(Step *step, uint64_t size, uint32_t align)
{
    uint64_t offset = align_up(step->frame_bytes, align);
    step->frame_bytes = offset + size;
    return offset;
}

/* Steps that never stop can all use one frame. */
static uint64_t frame_stride(const Cutter *c)
{
    return c->barriers.count ? align_up(c->step->frame_bytes, max_u32(c->step->frame_align, CACHE_LINE)) : 0;
}

/* ---- What lives across barriers ---- */

static bool is_sleep(const Function *fn, Value value)
{
    return is_intrinsic(fn, value, INTRINSIC_SLEEP);
}

static void split_at(Cutter *c, bool (*is_stop)(const Function *, Value))
{
    Function *fn = c->fn;
    for (Value value = fn->value_count; --value;) {
        if (!block_of(fn, value) || !is_stop(fn, value))
            continue;
        if (c->step->count > 1) {
            Block before = block_of(fn, value), rest = start_block_at(fn, value);
            Block stop = split_edge(fn, before, rest);
            array_push(c->arena, &c->barriers, (Barrier){stop, split_edge(fn, stop, rest), {0}});
        }
        remove_value(fn, value);
    }
}

/* Takes what it costs from the budget. */
static bool can_recompute(const Function *fn, Value value, int32_t *budget)
{
    Opcode op = op_of(fn, value);
    if (is_floating(fn, value))
        return true;
    bool is_query = op == OP_INTRINSIC && !has_effects(fn, value) && !may_read_memory(fn, value);
    bool is_slow =
        op == OP_FDIV || op == OP_SQRT || (opcode_has(op, TRAIT_DIVISION) && !is_const(fn, right_of(fn, value)));
    bool is_argument = op == OP_LOAD && flags_of(fn, value) & FLAG_INVARIANT;
    if (!(opcode_has(op, TRAIT_PURE) || is_query || is_argument) || is_slow || --*budget < 0)
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!can_recompute(fn, operand(fn, value, i), budget))
            return false;
    }
    return true;
}

/* AVX2's masks are as wide as what they were made from, so they are kept as bits where there is an integer for that. */
static Type kept_type(Type type)
{
    if (element_type(type) != TYPE_I1)
        return type;
    return type_lanes(type) >= 8 ? integer_type(type_lanes(type)) : with_element(type, TYPE_I8);
}

static uint32_t kept_align(Type type)
{
    return min_u32(1U << log2_ceil(type_size(kept_type(type))), CACHE_LINE);
}

static void find_survivors(Cutter *c)
{
    Function *fn = c->fn;
    Dominators dominators = compute_dominators(fn, c->arena);
    LoopForest forest = find_loops(fn, &dominators, c->arena);
    BlockArray afters = {0};
    for (uint32_t i = 0; i < c->barriers.count; i++)
        array_push(c->arena, &afters, c->barriers.at[i].after);
    const IndexArray *crossed = find_live_into(fn, afters, c->arena);
    for (Value value = 1; value < fn->value_count; value++) {
        Survivor survivor = {.value = value, .barriers = crossed[value], .is_saved_at_once = true};
        const Loop *loop = loop_of(&forest, block_of(fn, value));
        for (uint32_t i = 0; loop && i < survivor.barriers.count; i++)
            survivor.is_saved_at_once &= loop_contains(&forest, loop, afters.at[survivor.barriers.at[i]]);
        survivor.is_recomputed = survivor.barriers.count && can_recompute(fn, value, &(int32_t){LONGEST_RECOMPUTATION});
        if (survivor.barriers.count)
            array_push(c->arena, &c->survivors, survivor);
    }
}

/* The widest go first, which leaves no gaps. */
static void lay_out_frame(Cutter *c)
{
    for (uint32_t align = CACHE_LINE; align; align /= 2) {
        for (Survivor *s = c->survivors.at; s < c->survivors.at + c->survivors.count; s++) {
            Type type = type_of(c->fn, s->value);
            if (!s->is_recomputed && kept_align(type) == align)
                s->offset = reserve(c->step, type_size(kept_type(type)), align);
        }
    }
    c->place_offset = reserve(c->step, sizeof(uint32_t), sizeof(uint32_t));
}

static void move_slots_to_frame(Cutter *c)
{
    Function *fn = c->fn;
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT)
            continue;
        uint64_t offset = reserve(c->step, immediate_of(fn, slot), 1U << inst_of(fn, slot)->detail);
        replace_value(fn, slot, build_offset(&b, c->step->frame, (int64_t)offset));
    }
    for (Value value = fn->value_count; --value;) {
        if (block_of(fn, value) && IS_AMONG(op_of(fn, value), OP_SLOT_BEGIN, OP_SLOT_END))
            remove_value(fn, value);
    }
}

/* ---- Saving and restoring ---- */

static Value in_frame(const Cutter *c, Builder *b, uint64_t offset)
{
    return build_offset(b, c->step->frame, (int64_t)offset);
}

static void save(const Cutter *c, const Survivor *survivor, Value value, Value before)
{
    Builder b = builder_before(c->fn, before);
    Type type = type_of(c->fn, value), kept = kept_type(type);
    Value bits = build_convert(&b, type_bits(kept) == type_bits(type) ? OP_BITCAST : OP_ZEXT, kept, value);
    build_store(&b, in_frame(c, &b, survivor->offset), bits, aligned_access(kept_align(type)));
}

static Value recompute(Cutter *c, Builder *b, Barrier *barrier, Value value)
{
    Value known = is_floating(c->fn, value) ? value : (Value)map_get(&barrier->restored, value).number;
    if (known)
        return known;
    ValueList operands = {arena_zeroed(c->arena, Value, operand_count(c->fn, value)), operand_count(c->fn, value)};
    for (uint32_t i = 0; i < operands.count; i++)
        operands.at[i] = recompute(c, b, barrier, operand(c->fn, value, i));
    Value copy = build_inst(b, *inst_of(c->fn, value), operands);
    map_slot(c->arena, &barrier->restored, value)->number = copy;
    return copy;
}

static Value restore(Cutter *c, const Survivor *survivor, Barrier *barrier)
{
    Builder b = builder_before(c->fn, terminator_of(c->fn, barrier->after));
    if (survivor->is_recomputed)
        return recompute(c, &b, barrier, survivor->value);
    Type type = type_of(c->fn, survivor->value), kept = kept_type(type);
    Value bits = build_load(&b, kept, in_frame(c, &b, survivor->offset), aligned_access(kept_align(type)));
    return build_convert(&b, type_bits(kept) == type_bits(type) ? OP_BITCAST : OP_TRUNC, type, bits);
}

static void restore_survivors(Cutter *c)
{
    Function *fn = c->fn;
    for (Survivor *s = c->survivors.at; s < c->survivors.at + c->survivors.count; s++) {
        s->variable = (SsaVariable){.fn = fn, .arena = c->arena, .type = type_of(fn, s->value)};
        ssa_define(&s->variable, block_of(fn, s->value), s->value);
        for (uint32_t i = 0; i < s->barriers.count; i++) {
            Barrier *barrier = &c->barriers.at[s->barriers.at[i]];
            ssa_define(&s->variable, barrier->after, restore(c, s, barrier));
        }
    }
}

/* Of the instructions before `end`. */
static void redirect_uses(Cutter *c, Value end)
{
    Function *fn = c->fn;
    SsaVariable **variables = arena_zeroed(c->arena, SsaVariable *, end);
    for (Survivor *s = c->survivors.at; s < c->survivors.at + c->survivors.count; s++)
        variables[s->value] = &s->variable;
    for (Value user = 1; user < end; user++) {
        Block block = block_of(fn, user);
        for (uint32_t i = 0; block && i < operand_count(fn, user); i++) {
            Value used = operand(fn, user, i);
            if (!variables[used] || (op_of(fn, user) != OP_PHI && block == block_of(fn, used)))
                continue;
            Value reaching = op_of(fn, user) == OP_PHI
                                 ? ssa_value_at_end(variables[used], predecessors_of(fn, block).at[i])
                                 : ssa_value_at_start(variables[used], block);
            set_operand(fn, user, i, reaching);
        }
    }
}

static void save_survivors(Cutter *c)
{
    Function *fn = c->fn;
    for (Survivor *s = c->survivors.at; s < c->survivors.at + c->survivors.count; s++) {
        if (s->is_recomputed)
            continue;
        if (s->is_saved_at_once) {
            bool is_phi = op_of(fn, s->value) == OP_PHI;
            save(c, s, s->value, is_phi ? first_non_phi(fn, block_of(fn, s->value)) : next_value(fn, s->value));
        }
        for (uint32_t i = 0; !s->is_saved_at_once && i < s->barriers.count; i++) {
            Block before = c->barriers.at[s->barriers.at[i]].before;
            save(c, s, ssa_value_at_end(&s->variable, before), terminator_of(fn, before));
        }
    }
}

/* ---- The loops ---- */

/* A loop that runs at least once. Between its two calls, the builder is in the body. */
typedef struct Count {
    Block header;
    Value index; /* an i32, from 0 */
} Count;

static Value start_phi(Function *fn, Block block, Type type, uint64_t first)
{
    Value phi = add_phi(fn, block, type);
    append_operand(fn, phi, const_bits(fn, type, first));
    return phi;
}

static Count begin_count(Builder *b)
{
    Block header = add_block(b->fn);
    build_jump(b, header);
    builder_move_to_end(b, header);
    return (Count){header, start_phi(b->fn, header, TYPE_I32, 0)};
}

/* `next` is the index for the next trip. */
static void repeat_if(Builder *b, Count count, Value condition, Value next)
{
    Block after = add_block(b->fn);
    append_operand(b->fn, count.index, next);
    build_branch(b, condition, count.header, after);
    builder_move_to_end(b, after);
}

static void end_count(Builder *b, Count count, Value limit)
{
    Value next = build_binary_flagged(b, OP_ADD, FLAG_NSW | FLAG_NUW, count.index, const_int(b->fn, TYPE_I32, 1));
    bool runs_once = const_equals(b->fn, limit, 1);
    repeat_if(b, count, runs_once ? const_bits(b->fn, TYPE_I1, 0) : build_compare(b, ICMP_ULT, next, limit), next);
}

typedef struct Turn {
    Block end;
    Value any_stopped, now_stopped; /* in this round: phis of its start and its end */
} Turn;

/* Ends the builder's block with a jump to the next step. */
static void end_turn(Builder *b, const Turn *turn, uint32_t stopped)
{
    Value now = stopped ? build_binary_const(b, OP_OR, turn->any_stopped, stopped) : turn->any_stopped;
    build_jump(b, turn->end);
    append_operand(b->fn, turn->now_stopped, now);
}

static Value has_any_waited(Builder *b, Value stopped)
{
    return build_compare_const(b, ICMP_UGE, stopped, STOPPED_TO_WAIT);
}

static void stop_at(Cutter *c, const Turn *turn, Block block, uint32_t place)
{
    Function *fn = c->fn;
    Builder b = builder_before(fn, terminator_of(fn, block));
    remove_terminator(fn, block);
    builder_move_to_end(&b, block);
    if (c->barriers.count)
        build_store(&b, in_frame(c, &b, c->place_offset), const_int(fn, TYPE_I32, place), natural_access(TYPE_I32));
    b.is_verbatim = true;
    if (place == AT_END)
        end_turn(&b, turn, 0);
    else
        end_turn(&b, turn, place < AT_FIRST_BARRIER + c->sleep_count ? STOPPED_TO_WAIT : STOPPED_AT_BARRIER);
}

/* A tree of tests is predicted better than a jump through a table, most of all in a virtual machine. */
static void search_barriers(Builder *b, Value place, const Barrier *barriers, uint32_t first, uint32_t end)
{
    if (end - first == 1) {
        build_jump(b, barriers[first].after);
        return;
    }
    uint32_t middle = (first + end) / 2;
    Block below = add_block(b->fn), above = add_block(b->fn);
    build_branch(b, build_compare_const(b, ICMP_ULT, place, AT_FIRST_BARRIER + middle), below, above);
    builder_move_to_end(b, below);
    search_barriers(b, place, barriers, first, middle);
    builder_move_to_end(b, above);
    search_barriers(b, place, barriers, middle, end);
}

static void hold_at_barriers(const Cutter *c, Builder *b, const Turn *turn, Value place, Value stopped_before)
{
    Block stay = add_block(c->fn), go_on = add_block(c->fn);
    Value is_at_barrier = build_compare_const(b, ICMP_UGE, place, AT_FIRST_BARRIER + c->sleep_count);
    build_branch(b, build_binary(b, OP_AND, is_at_barrier, has_any_waited(b, stopped_before)), stay, go_on);
    builder_move_to_end(b, stay);
    end_turn(b, turn, STOPPED_AT_BARRIER);
    builder_move_to_end(b, go_on);
}

static void sleep_if(Builder *b, Value condition)
{
    Block asleep = add_block(b->fn), awake = add_block(b->fn);
    build_branch(b, condition, asleep, awake);
    builder_move_to_end(b, asleep);
    build_intrinsic(b, INTRINSIC_SLEEP, TYPE_VOID, NO_VALUES);
    build_jump(b, awake);
    builder_move_to_end(b, awake);
}

/* `stopped_before` is of the last round, and 0 in the first. */
static void build_dispatch(Cutter *c, Builder *b, const Turn *turn, Value stopped_before)
{
    Function *fn = c->fn;
    if (!c->barriers.count) {
        build_jump(b, c->start);
        return;
    }
    Block resume = add_block(fn), search = add_block(fn);
    build_branch(b, build_compare_const(b, ICMP_NE, stopped_before, 0), resume, c->start);
    builder_move_to_end(b, resume);
    Value place = build_load(b, TYPE_I32, in_frame(c, b, c->place_offset), natural_access(TYPE_I32));
    build_branch(b, build_compare_const(b, ICMP_EQ, place, AT_END), turn->end, search);
    append_operand(fn, turn->now_stopped, turn->any_stopped);
    for (uint32_t i = 0; i < c->barriers.count; i++)
        stop_at(c, turn, c->barriers.at[i].before, AT_FIRST_BARRIER + i);
    builder_move_to_end(b, search);
    if (c->sleep_count)
        hold_at_barriers(c, b, turn, place, stopped_before);
    search_barriers(b, place, c->barriers.at, 0, c->barriers.count);
}

/* What stands for a step's parameters, and for the block's first coordinate. */
typedef struct Whereabouts {
    Value number, frame, block_id;
} Whereabouts;

/* One visit of a block: rounds of turns, of the steps from `first` on. */
static void build_visit(Cutter *c, Builder *b, Value first, Value frames, Whereabouts *where)
{
    Function *fn = c->fn;
    Count round = begin_count(b), step = begin_count(b);
    Turn turn = {add_block(fn), start_phi(fn, step.header, TYPE_I32, 0), NO_VALUE};
    turn.now_stopped = add_phi(fn, turn.end, TYPE_I32);
    b->is_verbatim = true; /* the phis are not complete yet */
    where->number = build_binary_flagged(b, OP_ADD, FLAG_NSW | FLAG_NUW, first, step.index);
    Value offset =
        build_binary_const(b, OP_MUL, build_resize(b, TYPE_I64, step.index, false), (int64_t)frame_stride(c));
    where->frame = build_ptr_add(b, frames, offset, FLAG_INBOUNDS);
    build_dispatch(c, b, &turn, round.index);
    for (uint32_t i = 0; i < c->returning.count; i++)
        stop_at(c, &turn, c->returning.at[i], AT_END);

    builder_move_to_end(b, turn.end);
    append_operand(fn, turn.any_stopped, turn.now_stopped);
    end_count(b, step, const_int(fn, TYPE_I32, c->step->visit));
    if (c->sleep_count)
        sleep_if(b, has_any_waited(b, turn.now_stopped));
    Value goes_on =
        c->barriers.count ? build_compare_const(b, ICMP_NE, turn.now_stopped, 0) : const_bits(fn, TYPE_I1, 0);
    repeat_if(b, round, goes_on, turn.now_stopped);
}

static Whereabouts build_loops(Cutter *c)
{
    Function *fn = c->fn;
    Builder b = builder_before(fn, terminator_of(fn, ENTRY_BLOCK));
    Value frames = build_thread_field(&b, TYPE_PTR, offsetof(BlockThread, frames));
    Value first_block = build_thread_field(&b, TYPE_I32, offsetof(BlockThread, block_id));
    Value block_count = build_thread_field(&b, TYPE_I32, offsetof(BlockThread, block_count));
    remove_terminator(fn, ENTRY_BLOCK);
    builder_move_to_end(&b, ENTRY_BLOCK);

    Whereabouts where;
    Count visit = begin_count(&b);
    Value first_step = build_binary_const(&b, OP_MUL, visit.index, c->step->visit);
    Count block = begin_count(&b);
    where.block_id = build_binary_flagged(&b, OP_ADD, FLAG_NSW | FLAG_NUW, first_block, block.index);
    build_store(&b, build_offset(&b, thread_of(fn), offsetof(BlockThread, block_id)), where.block_id,
                natural_access(TYPE_I32));
    build_visit(c, &b, first_step, frames, &where);
    end_count(&b, block, block_count);
    end_count(&b, visit, const_int(fn, TYPE_I32, c->step->count / c->step->visit));
    build_return(&b, NO_VALUES);
    return where;
}

static void give_whereabouts(const Step *step, Whereabouts where)
{
    Function *fn = step->fn;
    replace_value(fn, step->frame, where.frame);
    replace_value(fn, step->number, where.number);
    for (Value query = 1; query < fn->value_count; query++) {
        if (is_intrinsic(fn, query, INTRINSIC_BLOCK_ID) && const_equals(fn, operand(fn, query, 0), 0))
            replace_value(fn, query, where.block_id);
    }
}

uint64_t run_all_steps(Step *step)
{
    Function *fn = step->fn;
    Arena arena = scratch_arena(fn);
    Cutter c = {.step = step, .fn = fn, .arena = &arena};
    assert(step->count % step->visit == 0);
    remove_unreachable_blocks(fn);
    if (step->count > 1)
        split_at(&c, is_sleep);
    c.sleep_count = c.barriers.count;
    split_at(&c, is_barrier);
    if (c.barriers.count && step->width == 1)
        move_slots_to_frame(&c);
    c.start = start_block_at(fn, first_value(fn, ENTRY_BLOCK));
    for_each_block (fn, block) {
        if (op_of(fn, terminator_of(fn, block)) == OP_RETURN)
            array_push(&arena, &c.returning, block);
    }
    if (c.barriers.count) {
        find_survivors(&c);
        lay_out_frame(&c);
    }
    Value original_count = fn->value_count;
    restore_survivors(&c);
    Whereabouts where = build_loops(&c);
    redirect_uses(&c, original_count);
    save_survivors(&c);
    give_whereabouts(step, where);
    arena_release(&arena);
    return frame_stride(&c) * (step->count - 1) + align_up(step->frame_bytes, CACHE_LINE);
}
