/* Vectors in place for loops of one block. They take what the widener leaves: short runs, and groups of statements.
 *
 *     if there are enough trips, and nothing overlaps:
 *         while a full step is left: do it
 *         do a half step and a quarter step, if they are left
 *     the scalar loop, if any trip is left
 *
 * Cost: a few trial steps for each loop that passes a quick look. */
#include "parallel/packs/short_loop.h"

#include "ir/cfg.h"

#include <assert.h>
#include <math.h>

enum { MOST_STAGES = 4, USUAL_TRIPS = 24 };

static const float loop_overhead = 1.5F, needed_speedup = 1.4F, check_cost = 4, light_step = 8;

typedef struct Plan {
    const Loop *natural;
    bool is_by_member;
    float cost;                                /* of a trip */
    uint32_t stage_count, widths[MOST_STAGES]; /* in trips, from the widest down */
} Plan;

/* ---- Choosing ---- */

static void start_step(Packer *p, const ShortLoop *loop, Step *step, Block setup, Block body)
{
    step->loop = &loop->simple;
    step->streams = loop->streams.at;
    step->setup = builder_at_end(p->fn, setup);
    step->body = builder_at_end(p->fn, body);
    step->setup.loc = step->body.loc = loc_of(p->fn, terminator_of(p->fn, loop->simple.latch));
    p->step = step;
    p->built.count = 0;
    p->has_failed = false;
    p->effort_left = UINT64_MAX;
}

/* For each trip; infinite if there is no such step. */
static float step_cost(Packer *p, const ShortLoop *loop, uint32_t trips, bool is_by_member)
{
    Function *fn = p->fn;
    Step step = {.trips = trips, .is_by_member = is_by_member};
    Block setup = add_block(fn), body = add_block(fn);
    start_step(p, loop, &step, setup, body);
    Value *carried = arena_zeroed(p->arena, Value, loop->phis.count);
    for (uint32_t i = 0; i < loop->phis.count; i++)
        carried[i] = loop->phis.at[i].phi;
    build_step(p, loop, carried);
    p->step = NULL;
    float cost = loop_overhead;
    for_each_value (fn, body, value) {
        Opcode op = op_of(fn, value);
        if (is_vector(type_of(fn, value)) || IS_AMONG(op, OP_LOAD, OP_STORE, OP_EXTRACT))
            cost += cost_at_level(fn, value, p->level);
    }
    build_unreachable(&step.setup);
    build_unreachable(&step.body);
    remove_block(fn, body);
    remove_block(fn, setup);
    return p->has_failed ? INFINITY : cost / (float)trips;
}

/* Without the arithmetic on addresses, most of which will go. */
static float trip_cost(Packer *p, const ShortLoop *loop)
{
    const Function *fn = p->fn;
    Map needed = {0};
    for (uint32_t i = 0; i < loop->phis.count; i++)
        map_slot(p->arena, &needed, loop->phis.at[i].next)->number = loop->phis.at[i].kind == PHI_SUM;
    float cost = loop_overhead;
    for_each_value_reversed (fn, loop->simple.latch, value) {
        Opcode op = op_of(fn, value);
        if (op != OP_STORE && !map_get(&needed, value).number)
            continue;
        cost += cost_at_level(fn, value, p->level);
        for (uint32_t i = is_load_or_store(fn, value); i < operand_count(fn, value); i++)
            map_slot(p->arena, &needed, operand(fn, value, i))->number = true;
    }
    return cost;
}

/* As an i64. */
static Value build_trips(const ShortLoop *loop, Builder *b)
{
    return build_binary_const(b, OP_ADD, build_resize(b, TYPE_I64, build_repeat_count(&loop->exit, b), false), 1);
}

/* Or 0. */
static uint64_t known_trips(Packer *p, const ShortLoop *loop)
{
    Builder b = builder_before(p->fn, terminator_of(p->fn, loop->simple.preheader));
    Trial trial = begin_trial(p);
    Value trips = build_trips(loop, &b);
    uint64_t count = is_const(p->fn, trips) ? immediate_of(p->fn, trips) : 0;
    undo_trial(p, trial);
    return count;
}

/* Of the groups of stores and the terms of each sum. */
typedef struct Largest {
    uint32_t count;
    uint32_t power_of_two; /* that divides one of them */
} Largest;

static void note_group(Largest *largest, uint32_t count)
{
    *largest = (Largest){max_u32(largest->count, count), max_u32(largest->power_of_two, count & -count)};
}

static Largest largest_group(const ShortLoop *loop)
{
    Largest largest = {1, 1};
    for (uint32_t i = 0; i < loop->groups.count; i++)
        note_group(&largest, loop->groups.at[i].count);
    for (uint32_t i = 0; i < loop->phis.count; i++)
        note_group(&largest, loop->phis.at[i].sum.terms.count);
    return largest;
}

/* Enough that the narrowest elements fill a register. */
static uint32_t full_width(const Packer *p, const ShortLoop *loop, bool is_by_member)
{
    uint32_t size = 8;
    for (uint32_t i = 1; i < p->places.count; i++)
        size = min_u32(size, p->places.at[i].size);
    /* A sum is reduced after each stage that runs, and mostly works on shorts. */
    uint32_t lanes = min_u32(vector_bits(p->level) / 8 / size, loop->groups.count ? MOST_PACKED : MOST_PACKED / 2);
    if (is_by_member)
        return min_u32(lanes, MOST_PACKED / min_u32(1U << log2_ceil(largest_group(loop).count), 8));
    return max_u32(lanes / largest_group(loop).power_of_two, 2);
}

/* Short runs of light work wait for their stores, and each of the widest would straddle two lines of the cache. */
static bool has_light_wide_stores(const Packer *p, const ShortLoop *loop, const Plan *plan)
{
    uint32_t width = plan->widths[0];
    return p->level == CPU_AVX512 && loop->groups.count && width >= 8 && width <= 16 &&
           plan->cost * (float)width < light_step;
}

/* `trips` is 0 if they are not known. */
static void add_narrower_stages(Packer *p, const ShortLoop *loop, Plan *plan, uint64_t trips, float scalar_cost)
{
    uint32_t widest = plan->widths[0], most_stages = widest > 32 ? MOST_STAGES : MOST_STAGES - 1;
    for (uint32_t stage = 1; stage < most_stages && widest >> stage > 1; stage++) {
        uint32_t width = widest >> stage;
        if (trips && !(trips & width))
            continue;
        if (needed_speedup * step_cost(p, loop, width, plan->is_by_member) >= scalar_cost)
            return;
        plan->widths[plan->stage_count++] = width;
    }
}

static bool plan_steps(Packer *p, const ShortLoop *loop, Plan *plan)
{
    uint64_t trips = known_trips(p, loop);
    uint32_t most = trips ? 1U << log2_floor(min_u64(trips, loop->most_trips)) : loop->most_trips;
    if (most < 2)
        return false;
    float scalar = trip_cost(p, loop), best = scalar / needed_speedup;
    best -= check_cost * (float)loop->checks.count / (float)(trips ? trips : USUAL_TRIPS);
    for (uint32_t by_member = 0; by_member <= (largest_group(loop).count > 1); by_member++) {
        uint32_t width = min_u32(full_width(p, loop, by_member), most);
        float cost = step_cost(p, loop, width, by_member);
        if (cost < best) {
            best = cost;
            *plan = (Plan){plan->natural, by_member, cost, 1, {width}};
        }
    }
    if (!plan->stage_count)
        return false;
    if (!trips && has_light_wide_stores(p, loop, plan))
        plan->widths[0] /= 2;
    add_narrower_stages(p, loop, plan, trips, scalar);
    return true;
}

PackedLoop estimate_packed_loop(Packer *p, const Loop *natural)
{
    ShortLoop loop;
    Plan plan = {.natural = natural};
    if (!read_short_loop(p, natural, &loop) || !plan_steps(p, &loop, &plan))
        return (PackedLoop){INFINITY, 0};
    return (PackedLoop){plan.cost, known_trips(p, &loop)};
}

/* ---- Building ---- */

typedef struct Stages {
    Packer *p;
    ShortLoop *loop;
    Builder b;
    uint32_t count; /* of phis */
    Value *carried; /* for each, and then the trips that are left */
} Stages;

/* A phi for each value that has changed, in a block whose first predecessor came before the change. */
static void merge_carried(Stages *s, Block block, const Value *before)
{
    for (uint32_t i = 0; i <= s->count; i++) {
        if (s->carried[i] == before[i])
            continue;
        Value phi = add_phi(s->b.fn, block, type_of(s->b.fn, before[i]));
        append_operand(s->b.fn, phi, before[i]);
        append_operand(s->b.fn, phi, s->carried[i]);
        s->carried[i] = phi;
    }
}

static void build_stage(Stages *s, Step step, bool may_repeat)
{
    Packer *p = s->p;
    Function *fn = p->fn;
    Value *left = &s->carried[s->count];
    const Value *before = arena_copy(p->arena, s->carried, (s->count + 1) * sizeof(Value));
    bool repeats = may_repeat && (!is_const(fn, *left) || immediate_of(fn, *left) >= 2 * (uint64_t)step.trips);
    Block setup = add_block(fn), body = add_block(fn), after = add_block(fn);
    build_branch(&s->b, build_compare_const(&s->b, ICMP_UGE, *left, step.trips), setup, after);
    start_step(p, s->loop, &step, setup, body);

    Value *phis = arena_zeroed(p->arena, Value, s->count);
    uint32_t tested = 0;
    for (uint32_t i = 0; repeats && i < s->count; i++) {
        if (s->loop->phis.at[i].kind != PHI_RELOADED)
            s->carried[i] = phis[i] = add_phi(fn, body, type_of(fn, before[i]));
        tested = s->loop->phis.at[i].phi == s->loop->exit.counter.phi ? i : tested;
    }
    build_step(p, s->loop, s->carried);
    p->step = NULL;
    assert(!p->has_failed);
    if (repeats) {
        Value covered = build_binary_const(&step.setup, OP_AND, *left, -(int64_t)step.trips);
        Value end = build_induction(&step.setup, before[tested], s->loop->exit.counter.step, covered);
        step.body.is_verbatim = true;
        Value branch =
            build_branch(&step.body, build_compare(&step.body, ICMP_NE, s->carried[tested], end), body, after);
        inst_of(fn, branch)->loop_hint.vectorize = VECTORIZE_NEVER;
    } else {
        build_jump(&step.body, after);
    }
    build_jump(&step.setup, body);
    for (uint32_t i = 0; i < s->count; i++) {
        if (phis[i]) {
            append_operand(fn, phis[i], s->carried[i]);
            append_operand(fn, phis[i], before[i]);
        }
    }
    merge_carried(s, after, before);
    builder_move_to_end(&s->b, after);
    /* A stage that cannot repeat has less than two of its steps left. */
    *left = build_binary_const(&s->b, OP_AND, *left, step.trips - 1);
}

/* What a value that is used after the loop is, if the steps do all the trips. NO_VALUE if they do not compute it. */
static Value final_value(const Stages *s, Value value)
{
    if (!varies_in(&s->loop->simple, value))
        return value;
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->loop->phis.at[i].next == value && s->loop->phis.at[i].kind != PHI_RELOADED)
            return s->carried[i];
    }
    return NO_VALUE;
}

static bool steps_may_finish(const Stages *s)
{
    for_each_phi (s->b.fn, s->loop->exit.exit, phi) {
        if (!final_value(s, phi_input(s->b.fn, phi, s->loop->simple.latch)))
            return false;
    }
    return true;
}

static void leave_if_finished(Stages *s)
{
    Function *fn = s->b.fn;
    Block rest = add_block(fn);
    build_branch(&s->b, build_compare_const(&s->b, ICMP_EQ, s->carried[s->count], 0), s->loop->exit.exit, rest);
    for_each_phi (fn, s->loop->exit.exit, phi)
        append_operand(fn, phi, final_value(s, phi_input(fn, phi, s->loop->simple.latch)));
    builder_move_to_end(&s->b, rest);
}

static void resume_scalar_loop(Stages *s, Block entry)
{
    Function *fn = s->b.fn;
    const ShortLoop *loop = s->loop;
    for (uint32_t i = 0; i < s->count; i++) {
        Value phi = loop->phis.at[i].phi, resumed = s->carried[i];
        if (loop->phis.at[i].kind == PHI_RELOADED) {
            const Place *place = place_of(s->p, phi);
            Value pointer = build_stream_pointer(loop, &s->b, &loop->streams.at[place->base], s->carried);
            resumed =
                build_load(&s->b, type_of(fn, phi), build_offset(&s->b, pointer, place->offset), aligned_access(1));
        }
        Value start = add_phi(fn, entry, type_of(fn, phi));
        for (uint32_t edge = 0; edge < predecessors_of(fn, entry).count; edge++)
            append_operand(fn, start, phi_input(fn, phi, entry));
        append_operand(fn, start, resumed);
        set_operand(fn, phi, predecessor_index(fn, loop->simple.latch, entry), start);
    }
    build_jump(&s->b, entry);
}

/* If a widened function takes the long runs, the preheader only joins the way round that call with the way from it.
 * The steps then go on the first, where the counters' starts are plain. Gives the block that chooses, or NO_BLOCK. */
static Block find_fork(const Packer *p, const ShortLoop *loop)
{
    const Function *fn = p->fn;
    Block join = loop->simple.preheader;
    if (join >= p->analysis.forest.block_count || op_of(fn, first_non_phi(fn, join)) != OP_JUMP)
        return NO_BLOCK;
    for_each_phi (fn, join, phi) {
        bool is_start = false;
        for (uint32_t i = 0; i < loop->phis.count; i++)
            is_start |= phi_input(fn, loop->phis.at[i].phi, join) == phi;
        if (!is_start || phi >= p->value_count || p->near_uses[phi] != 1 || bitset_has(p->has_far_uses, phi))
            return NO_BLOCK;
    }
    Block fork = immediate_dominator(&p->analysis.dominators, join);
    Value branch = terminator_of(fn, fork);
    bool is_bypass = op_of(fn, branch) == OP_BRANCH && flags_of(fn, branch) & FLAG_UNLIKELY &&
                     successors_of(fn, fork).at[1] == join && predecessors_of(fn, join).count > 1;
    return is_bypass ? fork : NO_BLOCK;
}

/* Builds the tests that send a run to the steps or past them, and leaves the builder on the way to the steps. Gives the
 * loop's new preheader. */
static Block enter_steps(Stages *s, const Plan *plan, Block fork, Value trips)
{
    Function *fn = s->b.fn;
    Block join = s->loop->simple.preheader;
    Block entry = split_block(fn, terminator_of(fn, join)), checks = add_block(fn), steps = add_block(fn);
    Block first = fork ? split_edge(fn, fork, join) : join, rest = fork ? split_edge(fn, first, join) : add_block(fn);
    s->loop->simple.preheader = entry;
    builder_move_to_end(&s->b, fork ? join : rest);
    build_jump(&s->b, entry);
    if (fork)
        remove_terminator(fn, first);

    builder_move_to_end(&s->b, first);
    uint32_t fewest = s->loop->checks.count ? plan->widths[plan->stage_count - 1] : 0;
    build_branch(&s->b, build_compare_const(&s->b, ICMP_UGE, s->carried[s->count], fewest), checks, rest);
    builder_move_to_end(&s->b, checks);
    build_branch(&s->b, build_overlap_checks(s->p, s->loop, &s->b, plan->widths[0], trips), steps, rest);
    builder_move_to_end(&s->b, steps);
    return entry;
}

/* The loop must be closed. */
static void build_stages(Packer *p, ShortLoop *loop, const Plan *plan)
{
    Function *fn = p->fn;
    Block join = loop->simple.preheader, fork = find_fork(p, loop);
    Value test = terminator_of(fn, loop->simple.latch);
    Stages s = {p, loop, builder_before(fn, terminator_of(fn, fork ? fork : join)), loop->phis.count,
                arena_zeroed(p->arena, Value, loop->phis.count + 1)};
    s.b.loc = loc_of(fn, test);
    for (uint32_t i = 0; i < s.count; i++) {
        Value start = phi_input(fn, loop->phis.at[i].phi, join);
        s.carried[i] = fork && block_of(fn, start) == join ? phi_input(fn, start, fork) : start;
        if (loop->phis.at[i].phi == loop->exit.counter.phi)
            loop->exit.counter.start = s.carried[i];
    }
    loop->starts = arena_copy(p->arena, s.carried, s.count * sizeof(Value));
    bool may_finish = steps_may_finish(&s);
    Value trips = build_trips(loop, &s.b);
    s.carried[s.count] = build_binary_const(&s.b, OP_ADD, trips, may_finish ? 0 : -1);

    Block entry = enter_steps(&s, plan, fork, trips);
    for (uint32_t i = 0; i < plan->stage_count; i++) {
        bool follows_double = i && plan->widths[i - 1] == 2 * plan->widths[i];
        build_stage(&s, (Step){.trips = plan->widths[i], .is_by_member = plan->is_by_member}, !follows_double);
        if (may_finish && (!i || i + 1 == plan->stage_count))
            leave_if_finished(&s);
    }
    resume_scalar_loop(&s, entry);

    LoopHint *hint = &inst_of(fn, test)->loop_hint;
    hint->vectorize = VECTORIZE_NEVER;
    if (!hint->unroll && (!is_const(fn, trips) || loop->checks.count))
        hint->unroll = UNROLL_NEVER;
    if (p->options->remarks)
        add_remark(
            p, loc_of(fn, test),
            arena_printf(fn->module->arena, "vectorized loop in place (%u iterations at once)", plan->widths[0]));
}

bool pack_loops(Packer *p)
{
    Array(Plan) plans = {0};
    ShortLoop loop;
    for (uint32_t i = 0; i < p->analysis.forest.loops.count; i++) {
        Plan plan = {.natural = p->analysis.forest.loops.at[i]};
        if (read_short_loop(p, plan.natural, &loop) && plan_steps(p, &loop, &plan))
            array_push(p->arena, &plans, plan);
    }
    if (!plans.count)
        return false;
    bool is_alone = plans.count == 1;
    close_loops(p->fn, &p->analysis, is_alone ? plans.at[0].natural : NULL);
    /* Closing renames what one loop takes from another, so each is read and planned again. */
    for (Plan *plan = plans.at; plan < plans.at + plans.count; plan++) {
        if (!is_alone)
            plan->stage_count = 0;
        if (read_short_loop(p, plan->natural, &loop) && (is_alone || plan_steps(p, &loop, plan)))
            build_stages(p, &loop, plan);
    }
    return true;
}

static bool may_pack_loop(const Function *fn, Block block)
{
    bool has_access = false;
    for (Value value = first_non_phi(fn, block); value != terminator_of(fn, block); value = next_value(fn, value)) {
        bool is_access = is_load_or_store(fn, value);
        if (is_access ? !is_packable_type(accessed_type(fn, value)) : !opcode_has(op_of(fn, value), TRAIT_PURE))
            return false;
        has_access |= is_access;
    }
    Value test = left_of(fn, terminator_of(fn, block));
    return has_access && op_of(fn, test) == OP_ICMP && op_of(fn, left_of(fn, test)) != OP_LOAD;
}

bool may_pack_loops(const Function *fn)
{
    for_each_block (fn, block) {
        const Inst *branch = inst_of(fn, terminator_of(fn, block));
        if (branch->op == OP_BRANCH && branch->loop_hint.vectorize != VECTORIZE_NEVER && has_edge(fn, block, block) &&
            may_pack_loop(fn, block))
            return true;
    }
    return false;
}
