/* Widening: runs the iterations of host loops side by side. lane_loop.h lists the stages.
 *
 * Needs:  optimized functions whose loops are not yet unrolled or strength-reduced.
 * Method: each accepted loop gets a function for each CPU level, which its preheader calls. That runs every trip that
 *         reaches the back edge; the scalar loop then starts from where it stopped, and so computes all that the code
 *         after it reads, unless last_trip.c can spare it that. On a processor without AVX2 it runs from the beginning.
 * Cost:   linear in the loops that pass a quick first look. */
#include "parallel/lanes/lane_loop.h"
#include "parallel/lanes/versions.h"

/* An unmarked loop is left alone if it is large. */
enum { LARGEST_UNMARKED_LOOP = 400, DEEPEST_NEST = 64 };

/* An outer loop this good is taken at once. Against a worse one, an inner loop must pay for each of its calls. */
static const float good_speedup = 6;
/* Lanes that lie apart are also harder on the caches. */
static const float scattered_discount = 0.6F;
/* The wide cost is for AVX2, though the function may get twice the lanes. */
static const float in_place_margin = 0.7F;

typedef struct LanePass {
    Module *module;
    const LaneOptions *options;
    Arena arena;
    uint32_t own_globals;         /* how many the module had before this pass */
    Aliasing *aliasing;           /* of the function whose loops are being chosen */
    Packer *packer;               /* for that function too; made when first needed */
    Array(LaneLoop *) candidates; /* refused ones too, for their remarks */
} LanePass;

/* ---- Choosing loops ---- */

static LaneShape lane_source(void *context, const Function *fn, Value value)
{
    const LaneLoop *loop = context;
    switch (op_of(fn, value)) {
    case OP_PARAM: {
        if (value == loop->batch_left)
            return strided_shape(-1, FLAG_NSW);
        if (inst_of(fn, value)->detail >= loop->carried.count)
            return UNIFORM_SHAPE;
        const Carried *carried = &loop->carried.at[inst_of(fn, value)->detail];
        if (carried->kind == CARRY_CURSOR)
            return UNIFORM_SHAPE;
        bool is_strided = carried->kind == CARRY_INDUCTION && is_const(loop->fn, carried->step);
        return is_strided ? strided_shape(signed_const(loop->fn, carried->step), carried->no_wrap) : VARYING_SHAPE;
    }
    case OP_SLOT: return strided_shape((int64_t)map_get(&loop->slot_strides, value).number, 0);
    case OP_ATOMIC_RMW: return VARYING_SHAPE;
    case OP_LOAD: return is_packed(loop, value) ? VARYING_SHAPE : (LaneShape){0};
    default: return (LaneShape){0};
    }
}

static void analyze(LaneLoop *loop)
{
    loop->analysis = prepare_for_masks(loop->iteration, false, loop->arena);
    loop->plan = plan_masks(loop->iteration, &loop->analysis, lane_source, loop, loop->arena);
}

static bool examine(LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural)
{
    if (function_has(loop->fn, ATTR_STRICT_FP))
        return refuse(loop, "it may depend on the floating-point environment");
    if (!read_loop(loop, analysis, natural) || !check_partial_results(loop, analysis, natural) ||
        !extract_iteration(loop, &analysis->forest, natural) || !prepare_choices(loop) || !prepare_cursors(loop) ||
        !lay_out_private_slots(loop))
        return false;
    analyze(loop);
    if (!find_memory_sums(loop) || !order_iteration(loop) || !check_legality(loop))
        return false;
    if (narrow_arithmetic(loop))
        analyze(loop);
    find_access_groups(loop);
    estimate_costs(loop);
    return is_worth_widening(loop);
}

/* An unmarked outer loop is tried only if a sum of floats keeps lanes out of the loop inside it. */
static bool looks_promising(const Function *fn, const Loop *natural, bool may_call)
{
    uint32_t size = 0;
    bool has_ordered_sum = false;
    for (uint32_t i = 0; i < natural->blocks.count; i++) {
        for_each_value (fn, natural->blocks.at[i], value) {
            if ((op_of(fn, value) == OP_CALL && !may_call && !suits_plain_loop(fn, value)) ||
                op_of(fn, value) == OP_LANE_LOOP || ++size > LARGEST_UNMARKED_LOOP)
                return false;
            has_ordered_sum |= op_of(fn, value) == OP_PHI && is_float(type_of(fn, value));
        }
    }
    return !natural->first_child || has_ordered_sum || may_call;
}

static void discard_iteration(LaneLoop *loop)
{
    if (!loop->iteration)
        return;
    Global *global = loop->iteration->global;
    function_release(loop->iteration);
    module_remove(loop->fn->module, global);
    loop->iteration = NULL;
}

static const char *describe_versions(const LaneLoop *loop)
{
    LaneVersions versions = lane_versions(loop->fn);
    const char *first = arena_printf(loop->arena, "%u lanes with %s", choose_width(loop, versions.lowest),
                                     versions.lowest == CPU_AVX2 ? "AVX2" : "AVX-512");
    if (versions.highest == versions.lowest)
        return first;
    return arena_printf(loop->arena, "%s, %u with AVX-512", first, choose_width(loop, versions.highest));
}

static const char *describe_success(const LaneLoop *loop, Arena *arena)
{
    Buffer text = buffer_make(arena);
    buffer_printf(&text, "vectorized loop (%s)", describe_versions(loop));
    if (loop->settled.count)
        buffer_puts(&text, " between its ends");
    if (loop->assumptions.count)
        buffer_puts(&text, " for strides of 1");
    if (loop->fewest_trips > 1)
        buffer_printf(&text, " from %d iterations on",
                      (int)(loop->fewest_trips + loop->leading_trips + loop->trailing_trips));
    if (loop->proof.flaw)
        buffer_printf(&text, ", but not for a team of one thread: %s", loop->proof.flaw);
    return buffer_string(&text);
}

static void remark(const LanePass *pass, const LaneLoop *loop)
{
    if (!pass->options->remarks)
        return;
    Arena *arena = pass->module->arena;
    const char *text =
        loop->refusal ? arena_printf(arena, "loop not vectorized: %s", loop->refusal) : describe_success(loop, arena);
    array_push(arena, pass->options->remarks, (VectorRemark){loop->loc, loop->test_loc, loop->refusal != NULL, text});
}

static SourceLoc loop_location(const Function *fn, const Loop *natural, Value marker)
{
    SourceLoc loc = marker ? loc_of(fn, marker) : 0;
    for (uint32_t i = natural->blocks.count; !loc && i--;)
        loc = loc_of(fn, terminator_of(fn, natural->blocks.at[i]));
    return loc;
}

/* `marked` is the nearest marked loop around it, if any. Gives null for a loop that is no candidate at all. */
static LaneLoop *try_loop(LanePass *pass, Function *fn, const LoopAnalysis *analysis, const Loop *natural,
                          const LaneLoop *marked, Assumptions assumptions)
{
    const OptOptions *optimizer = pass->options->optimizer;
    Value marker = loop_lane_marker(fn, &analysis->forest, natural);
    Vectorize asked = hint_of_loop(fn, &analysis->forest, natural).vectorize;
    bool is_tried = asked == VECTORIZE_WANTED || (optimizer->level >= 2 && !optimizer->prefers_size);
    if (!marker && (!is_tried || !looks_promising(fn, natural, marked)))
        return NULL;
    LaneLoop *loop = arena_new(&pass->arena, LaneLoop);
    *loop = (LaneLoop){.arena = &pass->arena,
                       .options = pass->options,
                       .fn = fn,
                       .is_plain_c = !marker && !marked,
                       .is_in_target = marked && marked->is_in_target,
                       .first_bundled = pass->own_globals,
                       .slot_lanes = INTERLEAVED_LANES,
                       .aliasing = pass->aliasing,
                       .assumptions = assumptions,
                       .loc = loop_location(fn, natural, marker)};
    loop->test_loc = marker ? loc_of(fn, terminator_of(fn, natural->header)) : loop->loc;
    if (marker) {
        free_inner_reductions(fn, analysis, natural, &pass->arena);
        loop->hint = inst_of(fn, marker)->hint;
        loop->is_in_target = loop->hint.is_in_target;
        loop->permission = loop->hint.is_asserted ? LANES_ASSERTED : LANES_IF_UNTIED;
    }
    /* As in clang, `simd` outranks -fno-vectorize. */
    if (asked == VECTORIZE_NEVER && !loop->hint.is_asserted)
        refuse(loop, "a pragma or an option forbids it");
    else if (!examine(loop, analysis, natural))
        discard_iteration(loop);
    return loop;
}

/* Gives the version for strides of 1 if there is one, which takes the general one as its fallback; or else that. */
static LaneLoop *try_versions(LanePass *pass, Function *fn, const LoopAnalysis *analysis, const Loop *natural,
                              const LaneLoop *marked)
{
    LaneLoop *general = try_loop(pass, fn, analysis, natural, marked, (Assumptions){0});
    Assumptions guesses = general ? guess_unit_strides(fn, &analysis->forest, natural, &pass->arena) : (Assumptions){0};
    LaneLoop *version = guesses.count ? try_loop(pass, fn, analysis, natural, marked, guesses) : NULL;
    if (!version || version->refusal)
        return general;
    if (general->refusal)
        discard_iteration(general);
    else
        version->fallback = general;
    return version;
}

/* Drops the candidates from `first` on. */
static void drop_candidates(LanePass *pass, uint32_t first)
{
    while (pass->candidates.count > first)
        discard_iteration(array_pop(&pass->candidates));
}

static bool is_better_in_place(const LaneLoop *loop, PackedLoop packed)
{
    /* Beside SSE2 it also has several times the lanes for each test of its counter. */
    float wide_cost = in_place_margin * loop->wide_cost / (lane_versions(loop->fn).needs_check ? 1.7F : 1);
    if (packed.trips)
        wide_cost += (CALL_COST + loop->wide_cost * (float)register_lanes(loop, CPU_AVX2)) / (float)packed.trips;
    return packed.trip_cost < wide_cost;
}

/* If vectors in place are clearly better, refuses the loop and gives what they save in each iteration. */
static float leave_to_packs(LanePass *pass, LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural)
{
    if (loop->refusal || !may_be_better_in_place(loop->fallback ? loop->fallback : loop))
        return 0;
    if (!pass->packer)
        pass->packer = packer_make(loop->fn, NULL, analysis, &pass->arena);
    PackedLoop packed = estimate_packed_loop(pass->packer, natural);
    if (loop->fallback && is_better_in_place(loop->fallback, packed)) {
        discard_iteration(loop->fallback);
        loop->fallback = NULL;
    }
    if (loop->fallback || !is_better_in_place(loop, packed))
        return 0;
    refuse(loop, "vectors in place are faster");
    discard_iteration(loop);
    return loop->scalar_cost - packed.trip_cost;
}

/* Widens the loop or those inside it, whichever promises more, and returns the cost saved in each iteration. */
static float choose_in_nest(LanePass *pass, Function *fn, const LoopAnalysis *analysis, const Loop *natural,
                            const LaneLoop *marked)
{
    if (natural->depth > DEEPEST_NEST)
        return 0;
    LaneLoop *loop = try_versions(pass, fn, analysis, natural, marked);
    float inner = loop ? leave_to_packs(pass, loop, analysis, natural) : 0;
    float own = loop && !loop->refusal ? loop->scalar_cost - loop->wide_cost : 0;
    if (own && loop->access_groups.count)
        own *= scattered_discount;
    if (loop)
        array_push(&pass->arena, &pass->candidates, loop);
    if (loop && loop->fallback)
        array_push(&pass->arena, &pass->candidates, loop->fallback);
    bool is_accepted = loop && !loop->refusal;
    bool is_good = is_accepted && (loop->hint.wanted_lanes ||
                                   (loop->scalar_cost >= good_speedup * loop->wide_cost && !loop->access_groups.count));
    /* A lone thread then runs the scalar loop, and can still use lanes inside it. */
    bool keeps_inner_loops = is_accepted && loop->proof.flaw;
    if (is_good && !keeps_inner_loops)
        return own;

    uint32_t first_inner = pass->candidates.count;
    if (loop && loop->permission != LANES_IF_PROVEN)
        marked = loop;
    for (const Loop *child = natural->first_child; child; child = child->next_sibling) {
        float saved = LOOP_TRIPS * choose_in_nest(pass, fn, analysis, child, marked);
        inner += saved > CALL_COST ? saved - CALL_COST : 0;
    }
    if (own && !is_good && inner > own) {
        refuse(loop, "a loop inside it makes better use of lanes");
        discard_iteration(loop);
    } else if (own) {
        if (!keeps_inner_loops)
            drop_candidates(pass, first_inner);
        return own;
    }
    return inner;
}

static bool may_have_loops(const Function *fn)
{
    for_each_block (fn, block) {
        for (uint32_t i = 0; i < successors_of(fn, block).count; i++) {
            if (successors_of(fn, block).at[i] <= block)
                return true;
        }
    }
    return false;
}

static void choose_loops(LanePass *pass, Function *fn)
{
    if (!may_have_loops(fn))
        return;
    Arena scratch = scratch_arena(fn);
    LoopAnalysis analysis = canonicalize_loops(fn, &scratch);
    pass->aliasing = arena_new(&scratch, Aliasing);
    pass->packer = NULL;
    uint32_t first = pass->candidates.count;
    for (uint32_t i = 0; i < analysis.forest.loops.count; i++) {
        if (!analysis.forest.loops.at[i]->parent)
            choose_in_nest(pass, fn, &analysis, analysis.forest.loops.at[i], NULL);
    }
    BitSet leaving = {0};
    for (uint32_t i = first; i < pass->candidates.count; i++) {
        LaneLoop *loop = pass->candidates.at[i];
        if (loop->refusal)
            continue;
        plan_short_runs(loop);
        if (!leaving.words)
            leaving = find_values_leaving_loops(fn, &analysis.forest, &scratch);
        if (!loop->fallback)
            plan_last_trip(loop, &analysis.forest, loop_of(&analysis.forest, loop->exit.block), leaving);
        if (refill_lanes(loop) || unroll_row_loops(loop)) {
            analyze(loop);
            find_access_groups(loop);
            estimate_costs(loop);
        }
    }
    arena_release(&scratch);
}

void widen_loops(Module *module, const LaneOptions *options)
{
    LanePass pass = {.module = module,
                     .options = options,
                     .arena = arena_make(&module->context->pool),
                     .own_globals = module->globals.count};
    /* All are chosen before any is changed, so that an iteration inlines its callees as they were. */
    for (uint32_t id = 0; options->optimizer->level && id < pass.own_globals; id++) {
        const Global *global = module->globals.at[id];
        if (global->body && global->linkage != LINKAGE_INLINE_ONLY && !(global->attributes & ATTR_UNOPTIMIZED))
            choose_loops(&pass, global->body);
    }
    BitSet unrotated = bitset_make(&pass.arena, pass.own_globals);
    for (uint32_t i = 0; i < pass.candidates.count; i++) {
        LaneLoop *loop = pass.candidates.at[i];
        if (!loop->refusal)
            loop->refusal = missing_lane_features(loop->fn, loop->has_bundled_math);
        if (!loop->refusal && !call_wide_loop(loop))
            refuse(loop, "it has too few iterations");
        remark(&pass, loop);
        if (loop->has_steps_in_place && loop->permission == LANES_ASSERTED)
            bitset_add(unrotated, loop->fn->global->id);
        discard_iteration(loop);
    }
    for_each_function (module, fn) {
        remove_lane_markers(fn);
        if (fn->global->id < pass.own_globals && bitset_has(unrotated, fn->global->id))
            rotate_again(fn, options->optimizer);
    }
    arena_release(&pass.arena);
}
