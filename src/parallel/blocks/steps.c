/* Steps: the kernel as a function that runs several of a block's threads at once, one in each lane.
 *
 * Needs:  a specialized and optimized kernel, with all that meets other threads inlined.
 * Method: a step lies within a row of the block, so that threadIdx.x counts up along its lanes and the other two
 *         coordinates are the same in all. A row that does not fill its last step is padded with idle lanes. Only where
 *         a kernel uses its warp, or rows are tiny, do steps run across rows. The widener is that of loops.
 * Cost:   that of widening; twice, if the cost model asks for another width than the first guess. */
#include "parallel/blocks/blocks.h"

#include "ir/affine/form.h"
#include "ir/cfg.h"
#include "ir/edit/clone.h"
#include "parallel/lanes/lane_loop.h"
#include "parallel/lockstep/meetings.h"

enum { FULL_STEP_ROUNDS = 3, SHORTEST_OWN_ROW = 8 };

static const float transposing_margin = 0.6F;

/* ---- Numbering the threads ---- */

/* The first dimension that has more than one thread. */
static uint32_t row_dimension(const LaunchForm *form)
{
    uint32_t dimension = 0;
    while (dimension < 2 && form->shape[dimension] == 1)
        dimension++;
    return dimension;
}

static bool runs_across_rows(const StepOptions *options)
{
    return options->needs & NEEDS_WARP || options->form.shape[row_dimension(&options->form)] < FEWEST_LANES;
}

static LaunchForm padded_form(const StepOptions *options, uint32_t width)
{
    LaunchForm padded = options->form;
    uint32_t *row = &padded.shape[row_dimension(&padded)];
    if (!runs_across_rows(options))
        *row = (uint32_t)align_up(*row, width);
    return padded;
}

/* As LaneLoop.row_lanes. */
static uint32_t lanes_in_row(const StepOptions *options, uint32_t width)
{
    uint32_t row = options->form.shape[row_dimension(&options->form)];
    bool is_worth_it = row >= SHORTEST_OWN_ROW && row < width && row < thread_count(&options->form);
    return is_worth_it && runs_across_rows(options) && is_power_of_two(row) ? row : 0;
}

static Value build_coordinate(Builder *b, const LaunchForm *padded, Value index, uint32_t dimension)
{
    uint32_t below = 1;
    for (uint32_t i = 0; i < dimension; i++)
        below *= padded->shape[i];
    if (padded->shape[dimension] == 1)
        return const_int(b->fn, TYPE_I32, 0);
    Value rows = build_binary_const(b, OP_UDIV, index, below);
    bool is_last = below * padded->shape[dimension] == thread_count(padded);
    return is_last ? rows : build_binary_const(b, OP_UREM, rows, padded->shape[dimension]);
}

static Value build_linear_id(Builder *b, const LaunchForm *form, const Value *coordinates)
{
    Value linear = const_int(b->fn, TYPE_I32, 0);
    for (uint32_t dimension = 3; dimension--;) {
        linear = build_binary_const(b, OP_MUL, linear, form->shape[dimension]);
        linear = build_binary(b, OP_ADD, linear, coordinates[dimension]);
    }
    return linear;
}

static void skip_unless(Builder *b, Value is_thread)
{
    Function *fn = b->fn;
    Block first = b->block, rest = split_block(fn, b->before), idle = add_block(fn);
    builder_move_to_end(b, first);
    build_branch(b, is_thread, rest, idle);
    builder_move_to_end(b, idle);
    build_return(b, NO_VALUES);
}

static uint32_t dimension_in_form(const StepOptions *options, uint32_t dimension)
{
    return options->is_transposed && dimension < 2 ? 1 - dimension : dimension;
}

static void number_threads(const Step *step, const StepOptions *options)
{
    Function *fn = step->fn;
    const LaunchForm *form = &options->form, padded = padded_form(options, step->width);
    Value query_end = fn->value_count;
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    Value index = build_binary_const(&b, OP_AND, step->number, (int64_t)low_bits_mask(log2_ceil(step->count)));
    index = build_binary_flagged(&b, OP_MUL, FLAG_NSW | FLAG_NUW, index, const_int(fn, TYPE_I32, step->width));
    if (step->width > 1)
        index = build_binary_flagged(&b, OP_ADD, FLAG_NSW | FLAG_NUW, index, step->lane);
    Value coordinates[3];
    for (uint32_t dimension = 0; dimension < 3; dimension++)
        coordinates[dimension] = build_coordinate(&b, &padded, index, dimension);
    bool is_padded = thread_count(&padded) != thread_count(form);
    Value linear = is_padded ? build_linear_id(&b, form, coordinates) : index;
    Value lane_id = build_binary_const(&b, OP_AND, linear, BLOCK_WARP_SIZE - 1);

    uint32_t row = row_dimension(form);
    if (is_padded)
        skip_unless(&b, build_compare_const(&b, ICMP_ULT, coordinates[row], form->shape[row]));
    else if (thread_count(form) % step->width)
        skip_unless(&b, build_compare_const(&b, ICMP_ULT, index, thread_count(form)));
    for (Value query = 1; query < query_end; query++) {
        if (is_intrinsic(fn, query, INTRINSIC_THREAD_ID))
            replace_value(fn, query,
                          coordinates[dimension_in_form(options, (uint32_t)immediate_of(fn, operand(fn, query, 0)))]);
        else if (is_intrinsic(fn, query, INTRINSIC_LANE_ID))
            replace_value(fn, query, lane_id);
    }
}

/* ---- A copy of the kernel ---- */

static Function *declare_like(const Function *kernel, const Signature *signature)
{
    Global *global = module_add_internal(kernel->module, GLOBAL_FUNCTION, kernel->global->name->text);
    global->signature = signature;
    global->attributes = kernel->global->attributes;
    global->loc = kernel->global->loc;
    return function_create(kernel->module, global);
}

static void adopt_parameters(Step *step)
{
    const Value *end = step->fn->params.at + step->fn->params.count;
    step->number = end[-3];
    step->frame = end[-2];
    step->lane = end[-1];
}

static Step copy_kernel(const Function *kernel, const StepOptions *options, uint32_t width, Arena *arena)
{
    Signature signature = *kernel->global->signature;
    Param *params = arena_zeroed(arena, Param, signature.param_count + 3);
    for (uint32_t i = 0; i < signature.param_count; i++)
        params[i] = signature.params[i];
    params[signature.param_count++] = (Param){.type = TYPE_I32};
    params[signature.param_count++] = (Param){.type = TYPE_PTR, .attributes = PARAM_NOALIAS | PARAM_NONNULL};
    params[signature.param_count++] = (Param){.type = TYPE_I32};
    signature.params = params;

    LaunchForm padded = padded_form(options, width);
    Step step = {.fn = declare_like(kernel, intern_signature(kernel->module, signature)),
                 .width = width,
                 .count = (thread_count(&padded) + width - 1) / width};
    step.visit = step.count;
    for (uint32_t i = 0; i < kernel->slots.count; i++) {
        if (op_of(kernel, kernel->slots.at[i]) == OP_SLOT)
            step.frame_align = max_u32(step.frame_align, 1U << inst_of(kernel, kernel->slots.at[i])->detail);
    }
    adopt_parameters(&step);
    Cloner cloner = cloner_make(kernel, step.fn, arena);
    for (uint32_t i = 0; i < kernel->params.count; i++)
        set_value_image(&cloner, kernel->params.at[i], step.fn->params.at[i]);
    Block start = clone_region(&cloner, reverse_postorder(kernel, arena));
    Builder b = builder_at_end(step.fn, ENTRY_BLOCK);
    b.loc = kernel->global->loc;
    build_jump(&b, start);
    remove_unreachable_blocks(step.fn);
    return step;
}

static void discard(Function *fn)
{
    Global *global = fn->global;
    function_release(fn);
    module_remove(fn->module, global);
}

Step make_scalar_step(const Function *kernel, const StepOptions *options)
{
    Arena arena = scratch_arena(kernel);
    Step step = copy_kernel(kernel, options, 1, &arena);
    number_threads(&step, options);
    clean_up_function(step.fn, options->optimizer);
    arena_release(&arena);
    return step;
}

/* ---- Readying it for lanes ---- */

static bool fits_lanes(Type type)
{
    return fits_a_lane(type) || IS_AMONG(type, TYPE_F16, TYPE_BF16);
}

static bool check_types(LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            bool fits = fits_lanes(type_of(fn, value));
            for (uint32_t i = 0; i < operand_count(fn, value); i++)
                fits &= fits_lanes(type_of(fn, operand(fn, value, i)));
            if (!fits)
                return refuse(loop, "it has a value of a type that lanes cannot hold");
        }
    }
    return true;
}

/* A loop comes back to the same place outside its block, such as a flag by which the host stops it. */
static bool is_watched(const Function *fn, const LoopForest *forest, Value access)
{
    const Loop *loop = loop_of(forest, block_of(fn, access));
    Value address = operand(fn, access, 0);
    return loop && is_loop_invariant(fn, forest, loop, address) && !is_in_shared_memory(fn, address) &&
           op_of(fn, address_root(fn, address)) != OP_SLOT;
}

/* One core runs the whole block and no thread waits. A warp's lanes run in step, which is all that `volatile` asked
 * for elsewhere. */
static void drop_volatility(Function *fn, Arena *arena)
{
    Dominators dominators = compute_dominators(fn, arena);
    LoopForest forest = find_loops(fn, &dominators, arena);
    for (Value value = 1; value < fn->value_count; value++) {
        if (opcode_has(op_of(fn, value), TRAIT_ACCESS) && inst_of(fn, value)->access.is_volatile)
            inst_of(fn, value)->access.is_volatile = is_watched(fn, &forest, value);
    }
}

static BlockRows describe_rows(const LaunchForm *form)
{
    bool has_whole_warps = form->shape[0] % BLOCK_WARP_SIZE == 0 || form->shape[0] == thread_count(form);
    return has_whole_warps ? ROWS_OF_WHOLE_WARPS : ROWS_SHARING_WARPS;
}

typedef struct Attempt {
    LaneLoop loop;
    Step step;
} Attempt;

static LaneShape step_source(void *context, const Function *fn, Value value)
{
    const Attempt *attempt = context;
    switch (op_of(fn, value)) {
    case OP_PARAM: return value == attempt->step.lane ? strided_shape(1, FLAG_NSW | FLAG_NUW) : UNIFORM_SHAPE;
    case OP_SLOT: return strided_shape((int64_t)map_get(&attempt->loop.slot_strides, value).number, 0);
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return VARYING_SHAPE;
    case OP_CALL: return may_read_memory(fn, value) || has_effects(fn, value) ? VARYING_SHAPE : (LaneShape){0};
    case OP_INTRINSIC: {
        uint32_t traits = intrinsic_info((Intrinsic)inst_of(fn, value)->detail)->traits;
        bool is_done_once = traits & INTRINSIC_UNIFORM || type_of(fn, value) == TYPE_VOID;
        return is_done_once ? UNIFORM_SHAPE : (LaneShape){0};
    }
    default: return (LaneShape){0};
    }
}

static void analyze(Attempt *attempt)
{
    LaneLoop *loop = &attempt->loop;
    loop->analysis = prepare_for_masks(loop->iteration, false, loop->arena);
    loop->plan = plan_masks(loop->iteration, &loop->analysis, step_source, attempt, loop->arena);
}

static void weigh(Attempt *attempt)
{
    LaneLoop *loop = &attempt->loop;
    analyze(attempt);
    *loop->aliasing = (Aliasing){0};
    find_access_groups(loop);
    estimate_costs(loop);
}

static bool examine(Attempt *attempt, const Function *kernel, const StepOptions *options, uint32_t width, Arena *arena)
{
    Step *step = &attempt->step;
    *step = copy_kernel(kernel, options, width, arena);
    Function *fn = step->fn;
    LaneLoop *loop = &attempt->loop;
    *loop = (LaneLoop){.arena = arena,
                       .fn = fn,
                       .iteration = fn,
                       .inputs = fn->params,
                       .aliasing = arena_new(arena, Aliasing),
                       .loc = kernel->global->loc,
                       .permission = LANES_ASSERTED,
                       .is_in_target = true,
                       .is_kernel = true,
                       .row_lanes = lanes_in_row(options, width),
                       .slot_lanes = width};
    OptOptions for_lanes = *options->optimizer;
    for_lanes.is_for_lanes = true;
    mark_small_arithmetic(fn);
    /* In values. Widening is quadratic in it, and waits give it far more loops than shuffles do. */
    uint32_t largest_meeting_place = options->needs & NEEDS_PROGRESS ? 600 : 2500;
    uint32_t value_count = fn->value_count;
    if (options->needs & NEEDS_WARP)
        add_meeting_place(fn, describe_rows(&options->form));
    if (fn->value_count - value_count > largest_meeting_place)
        return refuse(loop, "the threads of a warp may meet or wait in too many places");
    number_threads(step, options);
    drop_member_masks(fn);
    expose_runs(fn, step->lane, width);
    clean_up_function(fn, &for_lanes);
    if (!(options->needs & NEEDS_PROGRESS))
        drop_volatility(fn, arena);
    if (!check_types(loop) || !lay_out_private_slots(loop))
        return false;
    let_leavers_go_first(fn);
    analyze(attempt);
    if (holds_leavers_back(loop))
        return refuse(loop, "some threads of a warp may pass a barrier by, and still have work to do");
    if (holds_comers_back(loop, INTRINSIC_SYNC_THREADS_UNALIGNED))
        return refuse(loop, "the threads of a warp may come to different barriers");
    narrow_arithmetic(loop);
    weigh(attempt);
    return true;
}

/* ---- The width ---- */

/* Rows are padded to a whole number of steps, which should waste little. */
static uint32_t widest_step(const Function *kernel, const StepOptions *options)
{
    if (options->needs & NEEDS_WARP)
        return BLOCK_WARP_SIZE;
    const LaunchForm *form = &options->form;
    uint32_t row = runs_across_rows(options) ? thread_count(form) : form->shape[row_dimension(form)];
    uint32_t width = min_u32(MOST_LANES, max_u32(FEWEST_LANES, 1U << log2_ceil(row)));
    while (width > 16 && 4 * align_up(row, width) > 5 * (uint64_t)row)
        width /= 2;
    return min_u32(width, shortest_own_row(kernel, SHORTEST_OWN_ROW));
}

static uint32_t wanted_width(const LaneLoop *loop, const StepOptions *options, CpuLevel level)
{
    uint32_t wanted = choose_width(loop, level);
    /* Each step costs something at each barrier. */
    if (options->needs & (NEEDS_BARRIER | NEEDS_WARP))
        wanted = max_u32(wanted, BLOCK_WARP_SIZE);
    return wanted;
}

/* The costs are for AVX2. Scalar threads also pay for their loop, which those of the kernel leave out. */
static bool is_slower_in_lanes(const LaneLoop *loop, CpuLevel level)
{
    return loop->wide_cost > (level == CPU_AVX512 ? 1.6F : 1.25F) * loop->scalar_cost;
}

/* Then the rows of neighbouring blocks are best run one after another, as the prefetcher follows them. Any other kernel
 * is likely to use again in one row what it has loaded for the last. */
static bool only_streams(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if (is_barrier(fn, value) || (op == OP_CALL && has_effects(fn, value)))
                return false;
            if (!opcode_has(op, TRAIT_ACCESS))
                continue;
            if (!IS_AMONG(op, OP_LOAD, OP_STORE) || access_pattern(loop, value) == PATTERN_STRIDED)
                return false;
        }
    }
    return !loop->analysis.forest.loops.count && !uses_shared_memory(fn);
}

static bool examine_first_guess(Attempt *attempt, const Function *kernel, const StepOptions *options, Arena *arena)
{
    return examine(attempt, kernel, options, min_u32(widest_step(kernel, options), BLOCK_WARP_SIZE), arena);
}

static bool asks_for_lane(const Function *kernel)
{
    for (Value value = 1; value < kernel->value_count; value++) {
        if (is_intrinsic(kernel, value, INTRINSIC_LANE_ID))
            return true;
    }
    return false;
}

/* Some kernels have threadIdx.y count along their arrays' rows. Lanes are then better laid along that. */
static void consider_transposing(Attempt *attempt, const Function *kernel, StepOptions *options, Arena *arena)
{
    const uint32_t *shape = options->form.shape;
    if (options->needs & NEEDS_WARP || shape[0] == 1 || shape[1] < FEWEST_LANES || !attempt->loop.access_groups.count ||
        asks_for_lane(kernel))
        return;
    StepOptions turned = *options;
    turned.is_transposed = true;
    turned.form.shape[0] = shape[1];
    turned.form.shape[1] = shape[0];
    Attempt rival;
    if (!examine_first_guess(&rival, kernel, &turned, arena) ||
        rival.loop.wide_cost > transposing_margin * attempt->loop.wide_cost) {
        discard(rival.step.fn);
        return;
    }
    discard(attempt->step.fn);
    *attempt = rival;
    *options = turned;
}

static bool lies_in_one_warp(const StepOptions *options, uint32_t width)
{
    const LaunchForm *form = &options->form;
    uint32_t row = form->shape[row_dimension(form)];
    bool starts_aligned = runs_across_rows(options) || row % width == 0 || row == thread_count(form);
    return width <= BLOCK_WARP_SIZE && starts_aligned && !options->is_transposed;
}

static const char *widen_kernel(const Function *kernel, StepOptions *options, Step *step, Arena *arena)
{
    CpuLevel level = cpu_level_of(kernel->module->target.cpu.assumed);
    const StepOptions given = *options;
    Attempt attempt;
    LaneLoop *loop = &attempt.loop;
    bool is_possible = examine_first_guess(&attempt, kernel, options, arena);
    if (is_possible)
        consider_transposing(&attempt, kernel, options, arena);
    uint32_t wanted =
        is_possible ? min_u32(widest_step(kernel, options), wanted_width(loop, options, level)) : attempt.step.width;
    if (wanted != attempt.step.width) {
        discard(attempt.step.fn);
        is_possible = examine(&attempt, kernel, options, wanted, arena);
    }
    if (is_possible && !lies_in_one_warp(options, wanted) && holds_comers_back(loop, INTRINSIC_SYNC_THREADS)) {
        discard(attempt.step.fn);
        *options = given;
        options->needs |= NEEDS_WARP;
        is_possible = examine_first_guess(&attempt, kernel, options, arena);
    }
    if (is_possible && !(options->needs & (NEEDS_BARRIER | NEEDS_WARP)) && is_slower_in_lanes(loop, level))
        is_possible = refuse(loop, "lanes would not be faster");
    if (!is_possible) {
        discard(attempt.step.fn);
        return arena_printf(kernel->module->arena, "%s", loop->refusal);
    }
    if (unroll_row_loops(loop))
        analyze(&attempt);
    Map tested = {0};
    for (uint32_t round = 0; round < FULL_STEP_ROUNDS && copy_for_full_steps(loop, &attempt.step, &tested); round++)
        analyze(&attempt);
    weigh(&attempt);

    *step = attempt.step;
    if (!runs_across_rows(options) && !options->is_transposed && only_streams(loop))
        step->visit = (options->form.shape[row_dimension(&options->form)] + step->width - 1) / step->width;
    loop->hint.wanted_lanes = step->width & 0xff;
    step->fn = declare_like(kernel, attempt.step.fn->global->signature);
    adopt_parameters(step);
    step->frame_bytes = build_wide_step(loop, level, step->fn, attempt.step.lane, step->frame);
    discard(attempt.step.fn);
    return NULL;
}

const char *make_wide_step(const Function *kernel, const StepOptions *options, Step *step)
{
    if (cpu_level_of(kernel->module->target.cpu.assumed) == CPU_BASELINE)
        return "lanes need AVX2";
    if (thread_count(&options->form) == 1 && (options->needs & NEEDS_PROGRESS || !(options->needs & NEEDS_WARP)))
        return "its blocks have one thread";
    Arena arena = scratch_arena(kernel);
    StepOptions chosen = *options;
    const char *refusal = widen_kernel(kernel, &chosen, step, &arena);
    arena_release(&arena);
    if (refusal)
        return refusal;
    report_pass(options->optimizer->observer, options->pass, (PassResult){.module = kernel->module, .fn = step->fn});
    OptOptions for_lanes = *options->optimizer;
    for_lanes.is_for_lanes = true;
    clean_up_function(step->fn, &for_lanes);
    if (cpu_level_of(kernel->module->target.cpu.assumed) == CPU_AVX512)
        share_neighbouring_loads(step->fn);
    return NULL;
}
