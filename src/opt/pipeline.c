/* The order of the passes.
 *
 * A module is optimized in two sweeps. The first goes up the call graph, and only simplifies and inlines. The second
 * gives the full treatment to the functions that are left, so no time goes into one that its callers swallow. A
 * function with one caller is not even simplified until it is known where its code ends up. */
#include "opt/pipeline.h"

#include "ir/edit/compact.h"
#include "ir/link.h"
#include "opt/calls/summary.h"

typedef enum {
    PROMOTE,
    CHOSEN_SLOTS,
    NUMBER,
    FLOW,
    SELECTS,
    THREAD,
    DEAD_CODE,
    DEAD_STORES,
    PARTIAL_LOADS,
    SHAPE_LOADS,
    SHAPE_STORES,
    INLINE,
    MATH_CALLS,
    QUERIES,
    FIND_SIZES,
    SETTLE_SIZES,
    SIZE_CHECKS,
    TAIL_RECURSION,
    TAIL_CALLS,
    NESTS,
    ROTATE,
    HOIST,
    FULL_UNROLL,
    PARTIAL_UNROLL,
    REPLACE_LOOPS,
    SWITCH_TABLES,
    SEARCHES,
    UNFUSE,
    WIDEN_INDICES,
    STRENGTH,
    DIVIDE,
    SINK,
    COMPACT,
    UNUSED_GLOBALS,
    SURVEY_GLOBALS,
    PASS_COUNT
} PassId;

static Change compact(Optimizer *opt)
{
    compact_function(opt->fn,
                     opt->has_dominators ? opt->analysis.dominators.order : reverse_postorder(opt->fn, &opt->scratch));
    return CHANGED_FLOW;
}

const Pass optimizer_passes[PASS_COUNT + 1] = {
    [PROMOTE] = {"promote-slots", .optimize = promote_slots},
    [CHOSEN_SLOTS] = {"chosen-slots", .optimize = access_chosen_slots},
    [NUMBER] = {"number-values", .optimize = number_values},
    [FLOW] = {"simplify-flow", .optimize = simplify_flow},
    [SELECTS] = {"convert-branches", .optimize = convert_branches},
    [THREAD] = {"thread-jumps", .optimize = thread_jumps},
    [DEAD_CODE] = {"dead-code", .optimize = remove_dead_code},
    [DEAD_STORES] = {"dead-stores", .optimize = remove_dead_stores},
    [PARTIAL_LOADS] = {"partial-loads", .optimize = eliminate_partial_loads},
    [SHAPE_LOADS] = {"shape-loads", .optimize = shape_loads},
    [SHAPE_STORES] = {"shape-stores", .optimize = shape_stores},
    [INLINE] = {"inline", .optimize = inline_calls},
    [MATH_CALLS] = {"math-calls", .optimize = shape_math_calls},
    [QUERIES] = {"constant-queries", .optimize = settle_constant_queries},
    [FIND_SIZES] = {"find-sizes", .optimize = find_object_sizes},
    [SETTLE_SIZES] = {"settle-sizes", .optimize = settle_object_sizes},
    [SIZE_CHECKS] = {"size-checks", .optimize = drop_size_checks},
    [TAIL_RECURSION] = {"tail-recursion", .optimize = loop_tail_recursion},
    [TAIL_CALLS] = {"tail-calls", .optimize = mark_tail_calls},
    [NESTS] = {"restructure-nests", .optimize = restructure_nests},
    [ROTATE] = {"rotate-loops", .optimize = rotate_loops},
    [HOIST] = {"hoist", .optimize = hoist_invariants},
    [FULL_UNROLL] = {"unroll-fully", .optimize = unroll_fully},
    [PARTIAL_UNROLL] = {"unroll-partly", .optimize = unroll_partly},
    [REPLACE_LOOPS] = {"replace-loops", .optimize = replace_loops},
    [SWITCH_TABLES] = {"switch-tables", .optimize = tabulate_switches},
    [SEARCHES] = {"prefetch-searches", .optimize = prefetch_searches},
    [UNFUSE] = {"unfuse-sums", .optimize = unfuse_sums},
    [WIDEN_INDICES] = {"widen-indices", .optimize = widen_indices},
    [STRENGTH] = {"reduce-strength", .optimize = reduce_strength},
    [DIVIDE] = {"divide", .optimize = lower_divisions},
    [SINK] = {"sink", .optimize = sink_values},
    [COMPACT] = {"compact", .optimize = compact},
    [UNUSED_GLOBALS] = {"unused-globals", .rewrite_module = remove_unused_globals},
    [SURVEY_GLOBALS] = {"survey-globals", .rewrite_module = survey_globals},
};

static bool run(Optimizer *opt, PassId pass)
{
    return run_optimizer_pass(opt, &optimizer_passes[pass]);
}

static void run_on_module(Module *module, const OptOptions *options, PassId pass)
{
    run_module_pass(options->observer, &optimizer_passes[pass], module);
}

static void simplify(Optimizer *opt)
{
    run(opt, NUMBER);
    run(opt, DEAD_CODE);
    run(opt, FLOW);
}

/* A check that goes may be all that kept a variable in memory. */
static void resolve_object_sizes(Optimizer *opt, PassId pass)
{
    if (!run(opt, pass))
        return;
    simplify(opt);
    if (run(opt, SIZE_CHECKS))
        run(opt, PROMOTE);
}

enum { INLINING_ROUNDS = 8 };

/* A callee's own calls have been weighed already, so copies of them only get another chance where calls are dear. */
static bool inline_and_promote(Optimizer *opt)
{
    if (!run(opt, INLINE))
        return false;
    for (uint32_t round = 1; round < INLINING_ROUNDS && opt->may_inline_copies && run(opt, INLINE);)
        round++;
    run(opt, FLOW);
    run(opt, PROMOTE);
    return true;
}

static Summary start_simplifying(Optimizer *opt)
{
    run(opt, FLOW);
    run(opt, PROMOTE);
    run(opt, UNFUSE);
    inline_and_promote(opt);
    return summarize(opt->fn);
}

/* Simplifying may make indirect calls direct, which calls for more inlining. */
static Summary finish_simplifying(Optimizer *opt, Summary summary)
{
    for (uint32_t round = 1;; round++) {
        uint32_t indirect_calls = summary.indirect_calls;
        simplify(opt);
        if (has_size_queries(opt->fn))
            resolve_object_sizes(opt, FIND_SIZES);
        summary = summarize(opt->fn);
        if (summary.indirect_calls >= indirect_calls || round == INLINING_ROUNDS || !inline_and_promote(opt))
            return summary;
        summary = summarize(opt->fn);
    }
}

static void simplify_and_inline(Optimizer *opt)
{
    finish_simplifying(opt, start_simplifying(opt));
}

static bool has_cycles(Optimizer *opt)
{
    return require_dominators(opt)->has_cycles;
}

/* Each round takes one level of a nest. */
enum { UNROLLING_ROUNDS = 4 };

static void unroll_nests(Optimizer *opt)
{
    for (uint32_t round = 0; round < UNROLLING_ROUNDS && run(opt, FULL_UNROLL); round++) {
        run(opt, FLOW);
        run(opt, PROMOTE);
        simplify(opt);
    }
}

static void optimize_loops(Optimizer *opt)
{
    unroll_nests(opt);
    bool wants_nests = opt->options->level >= 2 && !opt->options->prefers_size && !runs_in_lockstep(opt);
    if (wants_nests && run(opt, NESTS)) {
        run(opt, FLOW);
        run(opt, PROMOTE);
        simplify(opt);
        run(opt, SELECTS);
    }
    if (run(opt, ROTATE)) {
        run(opt, FLOW);
        if (runs_in_lockstep(opt) || opt->has_lane_loops)
            run(opt, NUMBER);
    }
    if (run(opt, HOIST))
        run(opt, PROMOTE);
    if (!opt->options->is_for_lanes)
        run(opt, REPLACE_LOOPS);
}

static void promote_chosen_slots(Optimizer *opt)
{
    if (!is_for_gpu(opt->fn) || !run(opt, CHOSEN_SLOTS))
        return;
    run(opt, DEAD_CODE);
    run(opt, PROMOTE);
    simplify(opt);
}

static void optimize_fully(Optimizer *opt)
{
    if (has_size_queries(opt->fn)) {
        simplify(opt);
        resolve_object_sizes(opt, SETTLE_SIZES);
    }
    if (run(opt, QUERIES) || summary_of(opt->summaries, opt->fn->global)->is_deferred)
        simplify(opt);
    run(opt, TAIL_RECURSION);
    run(opt, PROMOTE);
    promote_chosen_slots(opt);
    if (runs_in_lockstep(opt))
        run(opt, SELECTS);
    if (run(opt, THREAD))
        run(opt, FLOW);
    run(opt, SELECTS);
    if (has_cycles(opt)) {
        optimize_loops(opt);
        promote_chosen_slots(opt);
    }
    run(opt, PARTIAL_LOADS);
    run(opt, THREAD);
    run(opt, NUMBER);
    run(opt, DEAD_STORES);
    run(opt, DEAD_CODE);
    run(opt, FLOW);
    run(opt, SELECTS);
}

static void clean_up(Optimizer *opt)
{
    run(opt, PROMOTE);
    simplify(opt);
    if (has_cycles(opt) && run(opt, HOIST))
        run(opt, PROMOTE);
}

static void rotate_and_clean_up(Optimizer *opt)
{
    if (run(opt, ROTATE))
        run(opt, FLOW);
    clean_up(opt);
}

static void unroll_and_clean_up(Optimizer *opt)
{
    Value value_count = opt->fn->value_count;
    unroll_nests(opt);
    if (opt->fn->value_count == value_count)
        return;
    clean_up(opt);
    if (run(opt, DEAD_STORES))
        run(opt, DEAD_CODE);
}

static void finish(Optimizer *opt)
{
    bool has_changed = run(opt, SHAPE_LOADS);
    has_changed |= run(opt, SHAPE_STORES);
    run(opt, SWITCH_TABLES);
    if (has_cycles(opt)) {
        /* A GPU's addresses take no index, so there the copies of an iteration should share its pointers. */
        if (is_for_gpu(opt->fn) && run(opt, STRENGTH))
            run(opt, DEAD_CODE);
        bool has_searches = !is_for_gpu(opt->fn) && !opt->options->prefers_size && run(opt, SEARCHES);
        if (run(opt, PARTIAL_UNROLL) || has_searches)
            simplify(opt);
        has_changed |= run(opt, WIDEN_INDICES);
        has_changed |= !is_for_gpu(opt->fn) && run(opt, STRENGTH);
    }
    has_changed |= run(opt, DIVIDE);
    if (has_changed)
        run(opt, DEAD_CODE);
    run(opt, SINK);
    if (!is_for_gpu(opt->fn)) {
        run(opt, MATH_CALLS);
        run(opt, TAIL_CALLS);
    }
}

static void inline_where_forced(Optimizer *opt)
{
    for (uint32_t round = 0; round < INLINING_ROUNDS && run(opt, INLINE); round++)
        remove_unreachable_blocks(opt->fn);
}

static void settle_unoptimized(Optimizer *opt)
{
    if (has_size_queries(opt->fn))
        run(opt, SETTLE_SIZES);
    if (run(opt, QUERIES))
        simplify(opt);
}

static bool has_lane_marker(const Function *fn)
{
    for (Value value = 0; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_LANE_LOOP)
            return true;
    }
    return false;
}

static Optimizer optimizer_make(Function *fn, const OptOptions *options, Summaries *summaries)
{
    return (Optimizer){.fn = fn,
                       .options = options,
                       .summaries = summaries,
                       .scratch = scratch_arena(fn),
                       .analysis_arena = scratch_arena(fn),
                       .has_lane_loops = has_lane_marker(fn)};
}

/* A GPU's code is not affected, since its back ends rely on the passes. */
static uint32_t level_of(const Function *fn, const OptOptions *options)
{
    return function_has(fn, ATTR_UNOPTIMIZED) && !is_for_gpu(fn) ? 0 : options->level;
}

static void prepare_for_callers(Function *fn, const OptOptions *options, Summaries *summaries)
{
    OptOptions own = *options;
    own.level = level_of(fn, options);
    Optimizer opt = optimizer_make(fn, &own, summaries);
    if (!own.level) {
        inline_where_forced(&opt);
        forget_analyses(&opt);
        return;
    }
    Summary summary = start_simplifying(&opt);
    summary.references = summary_of(summaries, fn->global)->references;
    if (has_only_one_use(fn->global, &summary) && !summary.indirect_calls) {
        summary.is_deferred = true;
    } else {
        summary = finish_simplifying(&opt, summary);
    }
    summary.needs_restrict = needs_restrict(&opt);
    summary.references = summary_of(summaries, fn->global)->references;
    *summary_of(summaries, fn->global) = summary;
    infer_attributes(&opt);
    run(&opt, COMPACT);
}

static void optimize_remaining(Function *fn, const OptOptions *options, Summaries *summaries)
{
    Optimizer opt = optimizer_make(fn, options, summaries);
    if (level_of(fn, options)) {
        optimize_fully(&opt);
        run(&opt, COMPACT);
    } else {
        settle_unoptimized(&opt);
        forget_analyses(&opt);
    }
}

static void run_alone(Function *fn, const OptOptions *options, void (*sequence)(Optimizer *opt))
{
    Arena arena = scratch_arena(fn);
    Summaries summaries = {.arena = &arena, .is_on_demand = true};
    Optimizer opt = optimizer_make(fn, options, &summaries);
    sequence(&opt);
    forget_analyses(&opt);
    arena_release(&arena);
}

void optimize_module(Module *module, const OptOptions *options)
{
    Arena arena = arena_make(module->arena->pool);
    Summaries summaries = {.arena = &arena};
    run_on_module(module, options, UNUSED_GLOBALS);
    for_each_global (module, global)
        count_references(&summaries, global, 1);
    GlobalArray order = order_callees_first(module, &arena);
    for (uint32_t i = 0; i < order.count; i++)
        prepare_for_callers(order.at[i]->body, options, &summaries);

    run_on_module(module, options, UNUSED_GLOBALS);
    if (options->level)
        run_on_module(module, options, SURVEY_GLOBALS);
    for_each_function (module, fn)
        optimize_remaining(fn, options, &summaries);
    for_each_global (module, global)
        global->has_hidden_address = false; /* outlining a loop passes addresses on */
    run_on_module(module, options, UNUSED_GLOBALS);
    arena_release(&arena);
}

void optimize_function(Function *fn, const OptOptions *options)
{
    if (!options->level)
        return;
    run_alone(fn, options, simplify_and_inline);
    run_alone(fn, options, optimize_fully);
}

void clean_up_function(Function *fn, const OptOptions *options)
{
    if (level_of(fn, options))
        run_alone(fn, options, clean_up);
    else
        remove_unreachable_blocks(fn);
}

void rotate_again(Function *fn, const OptOptions *options)
{
    run_alone(fn, options, rotate_and_clean_up);
}

void unroll_again(Function *fn, const OptOptions *options)
{
    run_alone(fn, options, unroll_and_clean_up);
}

void finish_function(Function *fn, const OptOptions *options)
{
    if (level_of(fn, options))
        run_alone(fn, options, finish);
}

void optimize_with_pass(Module *module, const Pass *pass, const OptOptions *options)
{
    Arena arena = arena_make(module->arena->pool);
    Summaries summaries = {.arena = &arena, .is_on_demand = true};
    for_each_function (module, fn) {
        Optimizer opt = optimizer_make(fn, options, &summaries);
        run_optimizer_pass(&opt, pass);
        forget_analyses(&opt);
    }
    arena_release(&arena);
}
