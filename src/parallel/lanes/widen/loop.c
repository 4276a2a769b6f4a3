/* The function that runs a loop's iterations in lanes.
 *
 *     if lanes would not do what the scalar loop does: return 0
 *     in a long and light loop:    the iteration, under a mask, up to where its first store is aligned
 *     while a full step is left:   the iteration, for all of several registers' lanes
 *     while any iteration is left: the iteration, for one register's lanes under a mask
 *
 * A large iteration is built only once, in the masked form. AVX2 has no masked access to bytes and shorts, so with
 * those the scalar loop does the last iterations, if it gives the same results. Each lane keeps its own part of a
 * reduction. */
#include "parallel/lanes/widen/widen.h"

#include "ir/cfg.h"

#include <assert.h>

enum {
    LARGEST_REPEATED_ITERATION = 1500, /* in values */
    LARGEST_ALIGNED_ITERATION = 64,    /* a heavier one hides its accesses that straddle two lines of the cache */
    FEWEST_ALIGNED_REGISTERS = 16,     /* of stores, to repay the step that aligns them */
    REFILLED_BATCH = 1 << 20,
};

typedef struct Progress {
    Value done;     /* an i64 */
    Value *carried; /* scalars; an induction keeps its first value */
} Progress;

/* What one step hands to the next of a carried value. Of an induction or a cursor, that is lane 0's. */
typedef struct Lanes {
    Value value;
    Value marks; /* of a choice that leads */
} Lanes;

/* The number of iterations that a step covers. */
static uint32_t step_span(const Widener *w)
{
    return w->loop->batch_left ? REFILLED_BATCH : w->width;
}

static Value value_before_steps(Widener *w, const Progress *progress, uint32_t i)
{
    const Carried *carried = &w->loop->carried.at[i];
    Value scalar = progress->carried[i];
    if (carried->kind == CARRY_INDUCTION)
        return build_induction(&w->b, scalar, induction_step(w->loop, carried, w->into), progress->done);
    if (carried->kind == CARRY_CURSOR)
        return scalar;
    Value everywhere = broadcast(w, scalar);
    if (carried->kind != CARRY_REDUCTION || carried->must_be_exact)
        return everywhere;
    Value is_first = build_compare_const(&w->b, ICMP_EQ, lane_numbers(w, TYPE_I32, 1), 0);
    return blend(w, is_first, everywhere, reduction_identity(w->into, carried->combine, type_of(w->into, everywhere)));
}

static Value image_of_carried(Widener *w, uint32_t i, Value phi)
{
    const Carried *carried = &w->loop->carried.at[i];
    if (carried->kind != CARRY_INDUCTION || !is_varying(w->divergence, w->from->params.at[i]))
        return phi;
    Value step = induction_step(w->loop, carried, w->into);
    Value offsets = build_binary(&w->b, OP_MUL, lane_numbers(w, type_of(w->into, step), 1), broadcast(w, step));
    return build_binary(&w->b, OP_ADD, broadcast(w, phi), offsets);
}

static Value value_after_step(Widener *w, uint32_t i, Value phi, const Value *results)
{
    const Carried *carried = &w->loop->carried.at[i];
    Value result = results[carried->result];
    if (carried->kind == CARRY_CURSOR) {
        Value moves = build_binary(&w->b, OP_AND, w->entry_mask, results[carried->helper]);
        moves = build_unary(&w->b, OP_POPCOUNT, mask_bits(w, moves));
        return build_induction(&w->b, phi, const_int(w->into, as_integer(type_of(w->into, phi)), carried->pace), moves);
    }
    if (carried->kind != CARRY_INDUCTION)
        return IS_AMONG(carried->kind, CARRY_REDUCTION, CARRY_CHOICE) ? blend(w, w->entry_mask, result, phi) : result;
    Value stride = build_binary_const(&w->b, OP_MUL, induction_step(w->loop, carried, w->into), step_span(w));
    if (is_pointer(type_of(w->into, phi)))
        return build_ptr_add(&w->b, phi, stride, 0);
    /* Only the step after the last can wrap, and nothing reads that. */
    bool is_small = is_const(w->into, stride) && !w->loop->batch_left && element_bits(type_of(w->into, phi)) >= 32 &&
                    !is_varying(w->divergence, w->from->params.at[i]);
    uint8_t flags = is_small ? carried->no_wrap : 0;
    if (is_small && signed_const(w->into, stride) <= 0)
        flags &= FLAG_NSW;
    return build_binary_flagged(&w->b, OP_ADD, flags, phi, stride);
}

static Value value_after_steps(Widener *w, uint32_t i, Value vector, Value last_lane)
{
    const Carried *carried = &w->loop->carried.at[i];
    Type type = type_of(w->from, w->from->params.at[i]);
    if (carried->kind == CARRY_CURSOR)
        return vector;
    if (carried->kind != CARRY_REDUCTION)
        return read_lane(w, spill_lanes(w, vector), type, last_lane);
    if (type != TYPE_I1)
        return from_lane_type(w, type, build_reduce(&w->b, carried->combine, vector));
    Value bytes = build_convert(&w->b, carried->combine == OP_SMIN || carried->combine == OP_SMAX ? OP_SEXT : OP_ZEXT,
                                wide_type(w, TYPE_I8), vector);
    return build_convert(&w->b, OP_TRUNC, TYPE_I1, build_reduce(&w->b, carried->combine, bytes));
}

static bool is_leader(const LaneLoop *loop, uint32_t i)
{
    return loop->carried.at[i].kind == CARRY_CHOICE && loop->carried.at[i].leader == i;
}

/* Turns the lanes of all but the inductions back into scalars. */
static void collect_carried(Widener *w, const Lanes *lanes, Value last_lane, Value *scalars)
{
    const LaneLoop *loop = w->loop;
    Value *winners = arena_zeroed(w->arena, Value, loop->carried.count);
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (is_leader(loop, i))
            winners[i] = winning_lane(w, &loop->carried.at[i], lanes[i].value, lanes[i].marks);
    }
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried *carried = &loop->carried.at[i];
        Value lane = carried->kind == CARRY_CHOICE ? winners[carried->leader] : last_lane;
        if (carried->kind != CARRY_INDUCTION)
            scalars[i] = value_after_steps(w, i, lanes[i].value, lane);
    }
}

static Value lanes_below(Widener *w, Value count)
{
    Builder *b = &w->b;
    Type type = integer_type(min_u32(w->loop->lanes_bits, 32));
    Value limit = build_resize(b, type, build_binary_const(b, OP_UMIN, count, w->width), false);
    return build_compare(b, ICMP_SLT, lane_numbers(w, type, 1), broadcast(w, limit));
}

static void clear_images(Widener *w)
{
    for (Value value = 1; value < w->from->value_count; value++) {
        if (op_of(w->from, value) != OP_SLOT)
            w->images[value] = NO_VALUE;
    }
    for (uint32_t i = w->loop->carried.count; i < w->loop->carried.count + w->loop->inputs.count; i++)
        w->images[w->from->params.at[i]] = w->into->params.at[i];
}

static void return_results(Widener *w, const Progress *progress)
{
    Value cells = array_last(&w->into->params);
    for (uint32_t i = 0; i < w->loop->carried.count; i++) {
        if (w->loop->carried.at[i].kind == CARRY_INDUCTION)
            continue;
        Value result = progress->carried[i];
        result = build_convert(&w->b, OP_ZEXT, type_in_memory(type_of(w->into, result)), result);
        build_store(&w->b, build_offset(&w->b, cells, (int64_t)i * RESULT_CELL), result, aligned_access(RESULT_CELL));
    }
    build_return(&w->b, VALUES(progress->done));
}

static void finish(Widener *w, const Progress *progress)
{
    close_tallies(w);
    release_memory(w);
    return_results(w, progress);
}

/* Finishes with what the steps before this one have left in the phis. All their lanes ran. */
static void abandon_step(Widener *w, const Progress *progress, Value end, Value left, const Lanes *phis)
{
    builder_move_to_end(&w->b, w->abandoned);
    w->abandoned = NO_BLOCK;
    uint32_t count = w->loop->carried.count;
    Progress reached = {build_binary(&w->b, OP_SUB, end, left),
                        arena_copy(w->arena, progress->carried, count * sizeof(Value))};
    collect_carried(w, phis, const_int(w->into, TYPE_I64, w->width - 1), reached.carried);
    finish(w, &reached);
}

static Value start_phi(Widener *w, Value first)
{
    Value phi = add_phi(w->into, w->b.block, type_of(w->into, first));
    append_operand(w->into, phi, first);
    return phi;
}

/* Gives the iteration's parameters their images, with `left` trips to go. */
static void begin_step(Widener *w, const Lanes *phis, Value left, bool is_masked)
{
    const LaneLoop *loop = w->loop;
    clear_images(w);
    w->prefetched.count = 0;
    for (uint32_t i = 0; i < loop->carried.count; i++)
        w->images[w->from->params.at[i]] = image_of_carried(w, i, phis[i].value);
    if (loop->batch_left) {
        w->images[loop->batch_left] =
            build_resize(&w->b, TYPE_I32, build_binary_const(&w->b, OP_UMIN, left, REFILLED_BATCH), false);
        w->images[loop->batch_width] = const_int(w->into, TYPE_I32, w->width);
    }
    w->mask = w->entry_mask = is_masked ? lanes_below(w, left) : const_bits(w->into, wide_type(w, TYPE_I1), 1);
    feed_from_inductions(w);
}

/* Runs the iterations from `progress->done` up to `end`, which is further on. Leaves the carried values in `finals`. */
static void build_steps(Widener *w, const Progress *progress, Value end, bool is_masked, Value *finals)
{
    Builder *b = &w->b;
    const LaneLoop *loop = w->loop;
    uint32_t count = loop->carried.count;
    Lanes *phis = arena_zeroed(w->arena, Lanes, count), *next = arena_zeroed(w->arena, Lanes, count);
    for (uint32_t i = 0; i < count; i++)
        next[i].value = value_before_steps(w, progress, i);
    Value total = build_binary(b, OP_SUB, end, progress->done);
    Block header = add_block(w->into), after = add_block(w->into);
    build_jump(b, header);

    builder_move_to_end(b, header);
    Value left = start_phi(w, total);
    for (uint32_t i = 0; i < count; i++)
        phis[i] = (Lanes){start_phi(w, next[i].value), is_leader(loop, i) ? start_phi(w, first_marks(w)) : NO_VALUE};
    begin_step(w, phis, left, is_masked);
    Value *results = arena_zeroed(w->arena, Value, w->from->global->signature->result_count + 1);
    widen_iteration(w, results);

    b->loc = loop->loc;
    Value still_left = build_binary_const(b, OP_ADD, left, -(int64_t)step_span(w));
    append_operand(w->into, left, still_left);
    for (uint32_t i = 0; i < count; i++) {
        const Carried *carried = &loop->carried.at[i];
        next[i].value = value_after_step(w, i, phis[i].value, results);
        append_operand(w->into, phis[i].value, next[i].value);
        if (!phis[i].marks)
            continue;
        next[i].marks =
            next_marks(w, phis[i].marks, results[carried->helper], build_binary(b, OP_SUB, total, still_left));
        append_operand(w->into, phis[i].marks, next[i].marks);
    }
    build_branch(b, build_compare_const(b, is_masked ? ICMP_SGT : ICMP_NE, still_left, 0), header, after);
    if (w->abandoned)
        abandon_step(w, progress, end, left, phis);

    builder_move_to_end(b, after);
    collect_carried(w, next, build_binary_const(b, OP_AND, build_binary_const(b, OP_ADD, total, -1), w->width - 1),
                    finals);
}

static void build_phase(Widener *w, Progress *progress, Value trips, uint32_t width, bool is_masked)
{
    Builder *b = &w->b;
    uint32_t count = w->loop->carried.count;
    w->width = width;
    Value end = trips;
    if (!is_masked) {
        Value whole = build_binary_const(b, OP_AND, build_binary(b, OP_SUB, trips, progress->done), -(int64_t)width);
        end = build_binary(b, OP_ADD, progress->done, whole);
    }
    Block some = add_block(w->into), after = add_block(w->into);
    build_branch(b, build_compare(b, ICMP_NE, progress->done, end), some, after);
    builder_move_to_end(b, some);
    Value *finals = arena_copy(w->arena, progress->carried, count * sizeof(Value));
    build_steps(w, progress, end, is_masked, finals);
    build_jump(b, after);

    builder_move_to_end(b, after);
    progress->done = end;
    for (uint32_t i = 0; i < count; i++) {
        if (finals[i] == progress->carried[i])
            continue;
        Value phi = add_phi(w->into, after, type_of(w->into, finals[i]));
        append_operand(w->into, phi, progress->carried[i]);
        append_operand(w->into, phi, finals[i]);
        progress->carried[i] = phi;
    }
}

Function *declare_for_loop(const LaneLoop *loop, const char *suffix, Type result)
{
    Module *module = loop->fn->module;
    uint32_t count = loop->carried.count + loop->inputs.count;
    Type *params = arena_zeroed(loop->arena, Type, count + 2);
    for (uint32_t i = 0; i < count; i++)
        params[i] = type_of(loop->iteration, loop->iteration->params.at[i]);
    params[count] = TYPE_I64;
    params[count + 1] = TYPE_PTR;
    const char *name = arena_printf(loop->arena, "%s.%s", loop->fn->global->name->text, suffix);
    Global *global = module_add_internal(module, GLOBAL_FUNCTION, name);
    global->signature = simple_signature(module, result, count + 2, params);
    global->attributes |= ATTR_NOINLINE | (loop->fn->global->attributes & ATTR_STACK_PROTECTOR);
    global->cpu = loop->fn->global->cpu;
    global->loc = loop->loc;
    return function_create(module, global);
}

static bool leaves_tail_to_scalar_loop(const LaneLoop *loop, CpuLevel level)
{
    const Function *fn = loop->iteration;
    bool has_small_access = false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_FMULADD && !loop->is_plain_c)
                return false;
            if (op_of(fn, value) == OP_LOAD || op_of(fn, value) == OP_STORE)
                has_small_access |= type_size(accessed_type(fn, value)) < 4 &&
                                    access_pattern(loop, value) != PATTERN_UNIFORM &&
                                    (level == CPU_AVX2 || access_pattern(loop, value) >= PATTERN_STRIDED);
        }
    }
    bool is_called_again = loop->early_exits.count || loop->proof.has_crossing;
    return has_small_access && !is_called_again && !loop->has_bundled_math && !loop->analysis.forest.loops.count;
}

static uint32_t count_values(const Function *fn)
{
    uint32_t count = 0;
    for_each_block (fn, block) {
        for_each_value (fn, block, value)
            count++;
    }
    return count;
}

/* The store to align, or none. A sum must not depend on where its arrays lie, so the loop may carry none. */
static Value store_to_align(const Widener *w)
{
    const LaneLoop *loop = w->loop;
    const Function *fn = loop->iteration;
    bool is_plain = !runs_in_parts(loop) && !loop->access_groups.count && !loop->analysis.forest.loops.count &&
                    !loop->has_private_slots;
    for (uint32_t i = 0; i < loop->carried.count; i++)
        is_plain &= loop->carried.at[i].kind == CARRY_INDUCTION;
    if (w->level != CPU_AVX512 || !is_plain || count_values(fn) > LARGEST_ALIGNED_ITERATION)
        return NO_VALUE;
    for_each_value (fn, ENTRY_BLOCK, value) {
        if (op_of(fn, value) == OP_STORE && access_pattern(loop, value) == PATTERN_CONSECUTIVE &&
            type_size(accessed_type(fn, value)) * 8 * register_lanes(loop, w->level) == vector_bits(w->level) &&
            is_known_in_advance(fn, left_of(fn, value)))
            return value;
    }
    return NO_VALUE;
}

/* Neighbouring arrays from `malloc` mostly lie alike, so this tends to align the loads too. */
static void align_store(Widener *w, Progress *progress, Value store, Value trips)
{
    Builder *b = &w->b;
    uint32_t lanes = register_lanes(w->loop, w->level), size = type_size(accessed_type(w->from, store));
    Value address = build_reinterpret(b, TYPE_I64, build_first_value(w->loop, b, left_of(w->from, store)));
    Value gap = build_binary_const(b, OP_AND, build_negate(b, address), lanes * size - 1);
    Value is_long = build_compare_const(b, ICMP_SGE, trips, (int64_t)FEWEST_ALIGNED_REGISTERS * lanes);
    Value first_trips = build_binary_const(b, OP_LSHR, gap, log2_floor(size));
    w->is_tail = true;
    build_phase(w, progress, build_select(b, is_long, first_trips, const_int(w->into, TYPE_I64, 0)), lanes, true);
    w->is_tail = false;
}

static bool is_update(const Function *fn, Value store)
{
    for_each_value (fn, block_of(fn, store), value) {
        if (match_unary(fn, value, OP_LOAD) == left_of(fn, store))
            return true;
    }
    return false;
}

static void build_phases(Widener *w, Progress *progress, Value trips)
{
    const LaneLoop *loop = w->loop;
    uint32_t width = w->width, narrow = register_lanes(loop, w->level);
    bool is_repeated = !loop->batch_left && count_values(loop->iteration) <= LARGEST_REPEATED_ITERATION;
    Value aligned = is_repeated ? store_to_align(w) : NO_VALUE;
    if (aligned)
        align_store(w, progress, aligned, trips);
    if (is_repeated)
        build_phase(w, progress, trips, width, false);
    if (is_repeated && leaves_tail_to_scalar_loop(loop, w->level)) {
        if (width > 2 * narrow)
            build_phase(w, progress, trips, narrow, false);
        return;
    }
    /* The next call may update the next row, and its load would wait for idle lanes that had reached into that. */
    if (aligned && is_update(w->from, aligned)) {
        build_phase(w, progress, trips, narrow, false);
        narrow = max_u32(narrow / 4, FEWEST_LANES);
    }
    /* An inner loop is bound by latency, so a narrower step would take just as long. */
    w->is_tail = is_repeated && !loop->analysis.forest.loops.count;
    if (w->is_tail && loop->is_plain_c && !runs_in_parts(loop))
        trips = limit_tail(w, progress->done, trips, narrow);
    build_phase(w, progress, trips, w->is_tail ? narrow : width, true);
}

Function *build_wide_loop(const LaneLoop *loop, CpuLevel level)
{
    Function *into = declare_for_loop(loop, level == CPU_AVX512 ? "avx512" : "avx2", TYPE_I64);
    Widener w = make_widener(loop, level, into);
    Value trips = into->params.at[into->params.count - 2];
    const Progress start = {const_int(into, TYPE_I64, 0), into->params.at};
    Progress progress = {start.done, arena_copy(loop->arena, start.carried, loop->carried.count * sizeof(Value))};

    trips = build_entry_checks(&w, trips);
    reserve_private_slots(&w);
    open_tallies(&w, trips);
    build_phases(&w, &progress, trips);
    finish(&w, &progress);
    if (w.declined) {
        builder_move_to_end(&w.b, w.declined);
        return_results(&w, &start);
    }
    return into;
}
