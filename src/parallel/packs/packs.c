/* The order of packing: loops first, since several trips fill more lanes than one, and then what is left.
 *
 * Needs:  an optimized function whose loops are rotated, and not yet unrolled in part or strength-reduced.
 * Cost:   a quick look at each instruction, for a function with nothing to pack. */
#include "parallel/packs/packer.h"

#include "ir/cfg.h"

enum { EFFORT_PER_VALUE = 24 };

void add_remark(const Packer *p, SourceLoc loc, const char *text)
{
    VectorRemarks *remarks = p->options->remarks;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < remarks->count; i++) {
        if (!remarks->at[i].is_missed || remarks->at[i].test_loc != loc)
            remarks->at[kept++] = remarks->at[i];
    }
    remarks->count = kept;
    array_push(p->fn->module->arena, remarks, (VectorRemark){loc, loc, false, text});
}

Trial begin_trial(Packer *p)
{
    p->has_failed = false;
    return (Trial){p->fn->value_count, p->built.count, p->covered.count, p->penalty};
}

void undo_trial(Packer *p, Trial trial)
{
    for (Value value = p->fn->value_count; value-- > trial.first_value;) {
        if (block_of(p->fn, value))
            remove_value(p->fn, value);
    }
    p->built.count = trial.first_built;
    p->covered.count = trial.first_covered;
    p->penalty = trial.penalty;
    p->has_failed = false;
}

static void survey_values(Packer *p)
{
    const Function *fn = p->fn;
    const LoopForest *forest = &p->analysis.forest;
    uint32_t position = 0;
    for (uint32_t i = 0; i < forest->order.count; i++) {
        for_each_value (fn, forest->order.at[i], user) {
            p->order[user] = ++position;
            ValueList operands = operands_of(fn, user);
            for (uint32_t j = 0; j < operands.count; j++) {
                if (is_near_use(p, operands.at[j], user))
                    p->near_uses[operands.at[j]]++;
                else
                    bitset_add(p->has_far_uses, operands.at[j]);
            }
        }
    }
}

Packer *packer_make(Function *fn, const PackOptions *options, const LoopAnalysis *analysis, Arena *arena)
{
    uint32_t count = fn->value_count;
    Packer *p = arena_new(arena, Packer);
    *p = (Packer){.fn = fn,
                  .options = options,
                  .arena = arena,
                  .level = cpu_level_of(cpu_of(fn->module, fn->global).assumed),
                  .analysis = *analysis,
                  .aliasing = analyze_aliasing(fn, arena),
                  .spans = {fn, arena, {0}},
                  .value_count = count,
                  .order = arena_zeroed(arena, uint32_t, count),
                  .near_uses = arena_zeroed(arena, uint32_t, count),
                  .has_far_uses = bitset_make(arena, count),
                  .place_of = arena_zeroed(arena, uint32_t, count),
                  .effort_left = (uint64_t)EFFORT_PER_VALUE * count};
    array_push(arena, &p->places, (Place){0});
    survey_values(p);
    return p;
}

static LoopAnalysis analyze_as_it_is(Function *fn, Arena *arena)
{
    remove_unreachable_blocks(fn);
    LoopAnalysis analysis = {.dominators = compute_dominators(fn, arena)};
    analysis.forest = find_loops(fn, &analysis.dominators, arena);
    return analysis;
}

static bool run_packer(Function *fn, const PackOptions *options, LoopAnalysis (*analyze)(Function *, Arena *),
                       bool (*pack)(Packer *p))
{
    Arena arena = scratch_arena(fn);
    LoopAnalysis analysis = analyze(fn, &arena);
    bool has_changed = pack(packer_make(fn, options, &analysis, &arena));
    arena_release(&arena);
    if (has_changed) {
        report_pass(options->optimizer->observer, options->pass, (PassResult){.module = fn->module, .fn = fn});
        clean_up_function(fn, options->optimizer);
    }
    return has_changed;
}

static bool try_blocks(Function *fn, const PackOptions *options)
{
    return !options->keeps_statements_scalar && may_pack_blocks(fn) &&
           run_packer(fn, options, analyze_as_it_is, pack_blocks);
}

/* The optimizer may have left it rolled for the packer's sake. */
static bool has_short_loop(const Function *fn)
{
    enum { MOST_UNROLLED_TRIPS = 64 };
    for_each_block (fn, block) {
        Value test = match_unary(fn, terminator_of(fn, block), OP_BRANCH);
        if (op_of(fn, test) == OP_ICMP && is_const(fn, right_of(fn, test)) && op_of(fn, left_of(fn, test)) == OP_ADD &&
            has_edge(fn, block, block) &&
            immediate_of(fn, right_of(fn, test)) <= MOST_UNROLLED_TRIPS * MOST_UNROLLED_TRIPS)
            return true;
    }
    return false;
}

void pack_function(Function *fn, const PackOptions *options)
{
    if (!may_pack(options->optimizer) || function_has(fn, ATTR_UNOPTIMIZED | ATTR_STRICT_FP))
        return;
    bool has_loops = may_pack_loops(fn);
    bool has_changed = has_loops && run_packer(fn, options, canonicalize_loops, pack_loops);
    has_changed |= try_blocks(fn, options);
    if (has_changed) {
        Arena arena = scratch_arena(fn);
        keep_sums_in_lanes(fn, &arena);
        arena_release(&arena);
    }
    /* Vectors make loops small, and unrolling those may turn an array into registers. */
    Value value_count = fn->value_count;
    if ((has_changed || has_loops) && has_short_loop(fn))
        unroll_again(fn, options->optimizer);
    if (fn->value_count != value_count)
        try_blocks(fn, options);
}
