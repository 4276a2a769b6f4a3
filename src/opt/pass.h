/* What the passes share: the function at hand, its cached analyses, and what is known of the module. */
#ifndef HEDDLE_OPT_PASS_H
#define HEDDLE_OPT_PASS_H

#include "ir/analysis/loops.h"
#include "ir/cfg.h"
#include "ir/fold/builder.h"
#include "ir/match.h"
#include "opt/pipeline.h"

/* What the inliner needs to know of a function. */
typedef struct Summary {
    int32_t references; /* from the module's bodies and data */
    uint32_t size;      /* about its machine instructions */
    uint64_t frame_size;
    uint32_t indirect_calls;
    bool is_ready;    /* measured, and its own calls are inlined */
    bool is_deferred; /* not simplified yet, in the hope that its only caller will do that */
    bool is_copyable, is_recursive, has_calls, has_alloca, has_lane_loop;
    bool only_computes;  /* its result follows from its arguments, if it returns */
    bool needs_restrict; /* a loop of it writes memory, and it has such a parameter */
} Summary;

typedef struct Summaries {
    Arena *arena;
    Array(Summary) by_global;
    bool is_on_demand; /* callees are measured as they are, since only one function is being optimized */
} Summaries;

typedef struct Optimizer {
    Function *fn;
    const OptOptions *options;
    Summaries *summaries;
    Arena scratch;        /* released after each pass */
    Arena analysis_arena; /* released when the flow changes */
    LoopAnalysis analysis;
    bool has_dominators, has_loops, has_canonical_loops;
    bool has_lane_loops;
    bool may_inline_copies; /* the last inlining copied calls that are worth weighing again */
} Optimizer;

static inline Change larger_change(Change a, Change b)
{
    return a > b ? a : b;
}

/* These also remove unreachable blocks. */
const Dominators *require_dominators(Optimizer *opt);
const LoopAnalysis *require_loops(Optimizer *opt);
const LoopAnalysis *require_canonical_loops(Optimizer *opt);
void forget_analyses(Optimizer *opt);

static inline bool is_for_gpu(const Function *fn)
{
    return target_is_gpu(fn->module->target);
}

static inline bool runs_in_lockstep(const Optimizer *opt)
{
    return is_for_gpu(opt->fn) || opt->options->is_for_lanes;
}

bool is_lane_loop(const Optimizer *opt, const Loop *loop);
bool has_restrict_parameter(const Signature *signature);

/* About how many machine instructions it takes. */
uint32_t size_of_value(const Function *fn, Value value);
/* Whether running it where the program would not is harmless. */
bool is_speculatable(const Function *fn, Value value);
/* Whether a pass may make copies of it that run on different paths. */
bool is_duplicable(const Function *fn, Value value);
/* Whether the instruction after it is sure to run. */
bool always_continues(const Function *fn, Value value);
void move_value(Function *fn, Value value, Value before);

/* ---- The passes, one to a file ---- */

Change promote_slots(Optimizer *opt);
Change access_chosen_slots(Optimizer *opt);
Change number_values(Optimizer *opt);
Change simplify_flow(Optimizer *opt);
Change convert_branches(Optimizer *opt);
Change remove_dead_code(Optimizer *opt);
Change remove_dead_stores(Optimizer *opt);
Change eliminate_partial_loads(Optimizer *opt);
Change shape_loads(Optimizer *opt);
Change shape_stores(Optimizer *opt);
Change thread_jumps(Optimizer *opt);
Change restructure_nests(Optimizer *opt);
Change rotate_loops(Optimizer *opt);
Change hoist_invariants(Optimizer *opt);
Change unroll_fully(Optimizer *opt);
Change unroll_partly(Optimizer *opt);
Change replace_loops(Optimizer *opt);
Change tabulate_switches(Optimizer *opt);
Change prefetch_searches(Optimizer *opt);
Change unfuse_sums(Optimizer *opt);
Change widen_indices(Optimizer *opt);
Change reduce_strength(Optimizer *opt);
Change lower_divisions(Optimizer *opt);
Change sink_values(Optimizer *opt);
Change loop_tail_recursion(Optimizer *opt);
Change mark_tail_calls(Optimizer *opt);
Change inline_calls(Optimizer *opt);
Change shape_math_calls(Optimizer *opt);
Change settle_constant_queries(Optimizer *opt);

/* object_sizes.c. Finding leaves the questions that inlining may yet answer, and settling leaves none. */
bool has_size_queries(const Function *fn);
Change find_object_sizes(Optimizer *opt);
Change settle_object_sizes(Optimizer *opt);
Change drop_size_checks(Optimizer *opt);

void survey_globals(Module *module);

#endif
