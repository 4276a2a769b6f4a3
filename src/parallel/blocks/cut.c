/* Cutting a step's function at its barriers, so that it runs all the steps of a block in turn.
 *
 *     do {  for each step:  go on from where it stopped, up to its next barrier or its end  } while (any stopped)
 *
 * Each step keeps its own place, so steps need not agree on which barrier comes next, and one that has ended counts as
 * having reached them all.
 *
 * Method: a value that lives across a barrier is computed again after it, if it follows cheaply from the step's number
 *         and the arguments. Any other goes through the step's frame. Nothing is copied but those computations.
 * Cost:   the sum of the live ranges, in blocks. */
#include "parallel/blocks/blocks.h"

#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "ir/match.h"

enum { LONGEST_RECOMPUTATION = 12, CACHE_LINE = 64 };

/* A step's place. The barriers follow. */
enum { AT_START, AT_END, AT_FIRST_BARRIER };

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
    Array(Survivor) survivors;
    uint64_t place_offset;
} Cutter;

static uint64_t reserve(Step *step, uint64_t size, uint32_t align)
{
    uint64_t offset = align_up(step->frame_bytes, align);
    step->frame_bytes = offset + size;
    return offset;
}

/* ---- What lives across barriers ---- */

static void split_at_barriers(Cutter *c)
{
    Function *fn = c->fn;
    for (Value value = fn->value_count; --value;) {
        if (!block_of(fn, value) || !is_barrier(fn, value))
            continue;
        if (c->step->count > 1) {
            Builder b = builder_before(fn, value);
            Block before = b.block, rest = split_block(fn, value);
            builder_move_to_end(&b, before);
            build_jump(&b, rest);
            Block stop = split_edge(fn, before, rest);
            array_push(c->arena, &c->barriers, (Barrier){stop, split_edge(fn, stop, rest), {0}});
        }
        remove_value(fn, value);
    }
}

/* By value: the blocks at whose start it is needed, apart from its own. */
static BlockArray *list_distant_uses(const Cutter *c)
{
    const Function *fn = c->fn;
    BlockArray *uses = arena_zeroed(c->arena, BlockArray, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            for (uint32_t i = 0; i < operand_count(fn, user); i++) {
                Value used = operand(fn, user, i);
                Block where = op_of(fn, user) == OP_PHI ? predecessors_of(fn, block).at[i] : block;
                if (block_of(fn, used) && block_of(fn, used) != where)
                    array_push(c->arena, &uses[used], where);
            }
        }
    }
    return uses;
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
    uint32_t *barrier_at = arena_zeroed(c->arena, uint32_t, fn->blocks.count); /* its index, plus 1 */
    for (uint32_t i = 0; i < c->barriers.count; i++)
        barrier_at[c->barriers.at[i].after] = i + 1;
    BlockArray *uses = list_distant_uses(c);
    Value *live = arena_zeroed(c->arena, Value, fn->blocks.count); /* the latest value that is live at its start */
    for (Value value = 1; value < fn->value_count; value++) {
        Survivor survivor = {.value = value, .is_saved_at_once = true};
        const Loop *loop = loop_of(&forest, block_of(fn, value));
        for (BlockArray pending = uses[value]; pending.count;) {
            Block block = array_pop(&pending);
            if (live[block] == value || block == block_of(fn, value))
                continue;
            live[block] = value;
            for (uint32_t i = 0; i < predecessors_of(fn, block).count; i++)
                array_push(c->arena, &pending, predecessors_of(fn, block).at[i]);
            if (barrier_at[block]) {
                array_push(c->arena, &survivor.barriers, barrier_at[block] - 1);
                survivor.is_saved_at_once &= !loop || loop_contains(&forest, loop, block);
            }
        }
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

typedef struct StepLoop {
    Block round, header, latch;
    Value is_first_round, any_stopped, now_stopped; /* phis of those three blocks */
} StepLoop;

/* Ends the block with a jump to the next step. */
static void stop_at(Cutter *c, const StepLoop *loop, Block block, uint32_t place)
{
    Function *fn = c->fn;
    Builder b = builder_before(fn, terminator_of(fn, block));
    remove_terminator(fn, block);
    builder_move_to_end(&b, block);
    if (c->barriers.count)
        build_store(&b, in_frame(c, &b, c->place_offset), const_int(fn, TYPE_I32, place), natural_access(TYPE_I32));
    build_jump(&b, loop->latch);
    append_operand(fn, loop->now_stopped, place == AT_END ? loop->any_stopped : const_bits(fn, TYPE_I1, 1));
}

static void build_dispatch(Cutter *c, const StepLoop *loop, Block start)
{
    Function *fn = c->fn;
    Builder b = builder_at_end(fn, loop->header);
    if (!c->barriers.count) {
        build_jump(&b, start);
        return;
    }
    Block resume = add_block(fn);
    build_branch(&b, loop->is_first_round, start, resume);
    builder_move_to_end(&b, resume);
    SwitchCase *cases = arena_zeroed(c->arena, SwitchCase, c->barriers.count);
    for (uint32_t i = 0; i < c->barriers.count; i++) {
        cases[i] = (SwitchCase){AT_FIRST_BARRIER + i, c->barriers.at[i].after};
        stop_at(c, loop, c->barriers.at[i].before, AT_FIRST_BARRIER + i);
    }
    Value place = build_load(&b, TYPE_I32, in_frame(c, &b, c->place_offset), natural_access(TYPE_I32));
    build_switch(&b, place, loop->latch, c->barriers.count, cases);
    append_operand(fn, loop->now_stopped, loop->any_stopped);
}

static void close_step_loop(Cutter *c, const StepLoop *loop, Value number)
{
    Function *fn = c->fn;
    Block round_end = add_block(fn), end = add_block(fn);
    Builder b = builder_at_end(fn, loop->latch);
    Value next = build_binary_flagged(&b, OP_ADD, FLAG_NSW | FLAG_NUW, number, const_int(fn, TYPE_I32, 1));
    build_branch(&b, build_compare_const(&b, ICMP_ULT, next, c->step->count), loop->header, round_end);
    append_operand(fn, number, next);
    append_operand(fn, loop->any_stopped, loop->now_stopped);
    builder_move_to_end(&b, round_end);
    build_branch(&b, c->barriers.count ? loop->now_stopped : const_bits(fn, TYPE_I1, 0), loop->round, end);
    append_operand(fn, loop->is_first_round, const_bits(fn, TYPE_I1, 0));
    builder_move_to_end(&b, end);
    build_return(&b, NO_VALUES);
}

static Value start_phi(Function *fn, Block block, Type type, uint64_t first)
{
    Value phi = add_phi(fn, block, type);
    append_operand(fn, phi, const_bits(fn, type, first));
    return phi;
}

/* Gives the phi that numbers the steps. */
static Value build_loops(Cutter *c, Block start)
{
    Function *fn = c->fn;
    BlockArray returning = {0};
    for_each_block (fn, block) {
        if (op_of(fn, terminator_of(fn, block)) == OP_RETURN)
            array_push(c->arena, &returning, block);
    }
    StepLoop loop = {.round = add_block(fn), .header = add_block(fn), .latch = add_block(fn)};
    remove_terminator(fn, ENTRY_BLOCK);
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    build_jump(&b, loop.round);
    builder_move_to_end(&b, loop.round);
    build_jump(&b, loop.header);
    loop.is_first_round = start_phi(fn, loop.round, TYPE_I1, 1);
    loop.any_stopped = start_phi(fn, loop.header, TYPE_I1, 0);
    loop.now_stopped = add_phi(fn, loop.latch, TYPE_I1);
    Value number = start_phi(fn, loop.header, TYPE_I32, 0);

    build_dispatch(c, &loop, start);
    for (uint32_t i = 0; i < returning.count; i++)
        stop_at(c, &loop, returning.at[i], AT_END);
    close_step_loop(c, &loop, number);
    return number;
}

uint64_t run_all_steps(Step *step)
{
    Function *fn = step->fn;
    Arena arena = scratch_arena(fn);
    Cutter c = {.step = step, .fn = fn, .arena = &arena};
    remove_unreachable_blocks(fn);
    split_at_barriers(&c);
    if (c.barriers.count && step->width == 1)
        move_slots_to_frame(&c);
    Block start = split_block(fn, first_value(fn, ENTRY_BLOCK));
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    build_jump(&b, start);
    if (c.barriers.count) {
        find_survivors(&c);
        lay_out_frame(&c);
    }
    Value original_count = fn->value_count;
    restore_survivors(&c);
    Value number = build_loops(&c, start);
    redirect_uses(&c, original_count);
    save_survivors(&c);

    uint64_t frame_bytes = align_up(step->frame_bytes, CACHE_LINE);
    b = builder_before(fn, first_non_phi(fn, block_of(fn, number)));
    Value frames = build_thread_field(&b, TYPE_PTR, offsetof(BlockThread, frames));
    Value offset = build_binary_const(&b, OP_MUL, build_resize(&b, TYPE_I64, number, false),
                                      c.barriers.count ? (int64_t)frame_bytes : 0);
    replace_value(fn, step->frame, build_ptr_add(&b, frames, offset, FLAG_INBOUNDS));
    replace_value(fn, step->number, number);
    arena_release(&arena);
    return c.barriers.count ? frame_bytes * step->count : frame_bytes;
}
