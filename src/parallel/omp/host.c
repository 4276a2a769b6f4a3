/* Expands OpenMP for the host: each operation becomes the bundled library's wrapper over libgomp, and the device
 * routines of <omp.h> become the offload runtime's.
 *
 * Needs:  the calls that lowering left, unoptimized.
 * Method: libgomp runs teams one after another. So a teams region that cannot tell teams from threads, because
 *         nothing it reaches asks or synchronizes, runs as one parallel region over all cores instead.
 * Cost:   one walk over the module, and for each region that starts teams one over the calls that it reaches. */
#include "parallel/omp/omp.h"

#include "ir/link.h"
#include "opt/pass.h"
#include "parallel/omp/calls.h"

#include <string.h>

enum {
    ASKS = 1,  /* may ask for its team, thread or level, or depends on the thread that it runs on */
    BINDS = 2, /* works together with the other threads of a region that it did not start */
};

typedef struct Survey {
    Module *module;
    Arena arena;
    uint32_t *visits, visit; /* by global, twice: for code in the region itself, and in regions that it starts */
    unsigned found;
} Survey;

static unsigned survey_declaration(const Survey *survey, const Global *global, bool is_in_body)
{
    OmpTraits traits = omp_traits_of(global);
    /* The host has one copy of what each team of a GPU has its own of, so its teams must take turns. */
    if (global->kind == GLOBAL_VARIABLE)
        return global->attributes & ATTR_THREAD_LOCAL || global->space == SPACE_SHARED ? ASKS : 0;
    if (traits.asks_of_teams)
        return is_in_body ? 0 : ASKS;
    if (omp_operation_of(global))
        return traits.binds ? BINDS : 0;
    if (omp_is_routine(global))
        return traits.is_same_for_all ? 0 : ASKS;
    /* The C library knows nothing of OpenMP. A function with no place in the source is one that lowering called. */
    return !global->loc || source_is_system(survey->module->context->sources, global->loc) ? 0 : ASKS;
}

static void survey_global(Survey *survey, const Global *global, bool is_nested, bool is_in_body);

static void survey_body(Survey *survey, const Function *fn, bool is_nested, bool is_body)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            bool is_call = op_of(fn, value) == OP_CALL, forks = is_call && omp_fork_of(fn, value) != NOT_A_FORK;
            if (is_call && op_of(fn, operand(fn, value, 0)) != OP_GLOBAL)
                survey->found |= ASKS;
            for (uint32_t i = 0; i < operand_count(fn, value) && !(survey->found & ASKS); i++) {
                if (op_of(fn, operand(fn, value, i)) == OP_GLOBAL)
                    survey_global(survey, global_of(fn, operand(fn, value, i)), is_nested || forks, is_body);
            }
        }
    }
}

static void survey_global(Survey *survey, const Global *global, bool is_nested, bool is_in_body)
{
    if (!global->body || !definition_is_final(global)) {
        survey->found |= survey_declaration(survey, global, is_in_body) & (is_nested ? ASKS : ASKS | BINDS);
    } else if (survey->visits[2 * global->id + is_nested] != survey->visit) {
        survey->visits[2 * global->id + is_nested] = survey->visit;
        survey_body(survey, global->body, is_nested, false);
    }
}

static unsigned survey_region(Survey *survey, const Function *body)
{
    survey->visit++;
    survey->found = 0;
    survey_body(survey, body, false, true);
    return survey->found;
}

/* The threads are the teams; or, in a league, they are one team. */
static void renumber_teams(Function *body, bool is_league)
{
    for_each_block (body, block) {
        for_each_value (body, block, value) {
            if (!omp_traits_of_call(body, value).asks_of_teams)
                continue;
            bool is_count = omp_is_operation(body, value, "teams");
            Builder b = builder_before(body, value);
            replace_value(body, value,
                          is_league ? const_int(body, TYPE_I32, is_count)
                                    : omp_build_operation(&b, is_count ? "threads" : "thread", TYPE_I32, NO_VALUES));
        }
    }
}

static bool can_run_as_threads(Survey *survey, const Function *fn, Value fork)
{
    bool is_league = omp_fork_of(fn, fork) == FORK_LEAGUE, is_loop = omp_fork_flags(fn, fork) & HEDDLE_FORK_IS_LOOP;
    if (!is_loop && !const_equals(fn, operand(fn, fork, FORK_TEAMS_OPERAND), 0))
        return false;
    unsigned found = survey_region(survey, omp_body_of_entry(omp_fork_entry(fn, fork)));
    return !(found & (is_league ? ASKS : ASKS | BINDS));
}

/* Inlining would lose what `restrict` says. */
static void keep_restrict(Function *body)
{
    if (has_restrict_parameter(body->global->signature))
        body->global->attributes = (body->global->attributes & ~(uint32_t)ATTR_ALWAYS_INLINE) | ATTR_NOINLINE;
}

/* ---- Parallel regions inside teams that fill the cores already. A team of one needs nothing of libgomp. ---- */

static const struct {
    const char *operation;
    int answer;
} lone_answers[] = {{"thread", 0},          {"threads", 1},         {"single", 1},
                    {"enter_reduction", 1}, {"leave_reduction", 0}, {"barrier", 0}};

/* -1 if there is none. */
static int lone_answer(const char *operation)
{
    for (size_t i = 0; operation && i < COUNT_OF(lone_answers); i++) {
        if (strcmp(operation, lone_answers[i].operation) == 0)
            return lone_answers[i].answer;
    }
    return -1;
}

static bool can_run_alone(Survey *survey, const Function *body)
{
    survey->visit++;
    survey->found = 0;
    for_each_block (body, block) {
        for_each_value (body, block, value) {
            const char *operation = omp_called_operation(body, value);
            if (operation && lone_answer(operation) < 0 && !omp_traits_of_call(body, value).needs_no_team)
                return false;
            if (!operation && op_of(body, value) == OP_CALL && direct_callee(body, value))
                survey_global(survey, direct_callee(body, value), false, false);
        }
    }
    return !survey->found;
}

static void answer_as_lone_thread(Function *body)
{
    for_each_block (body, block) {
        for_each_value (body, block, value) {
            int answer = lone_answer(omp_called_operation(body, value));
            if (answer >= 0 && type_of(body, value))
                replace_value(body, value, const_int(body, TYPE_I32, answer));
            else if (answer >= 0)
                remove_value(body, value);
        }
    }
}

static void run_inner_regions_alone(Survey *survey, Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Function *body =
                omp_fork_of(fn, value) == FORK_THREADS ? omp_body_of_entry(omp_fork_entry(fn, value)) : NULL;
            if (body && can_run_alone(survey, body)) {
                answer_as_lone_thread(body);
                keep_restrict(body);
                omp_call_entry_instead(fn, value);
            }
        }
    }
}

/* ---- The whole module ---- */

static void expand_fork(Survey *survey, Function *fn, Value fork)
{
    Function *body = omp_body_of_entry(omp_fork_entry(fn, fork));
    keep_restrict(body);
    ForkKind kind = omp_fork_of(fn, fork);
    if (kind == FORK_THREADS || !can_run_as_threads(survey, fn, fork))
        return;
    renumber_teams(body, kind == FORK_LEAGUE);
    if (kind == FORK_TEAMS && !const_equals(fn, operand(fn, fork, FORK_TEAMS_OPERAND), 1))
        run_inner_regions_alone(survey, body);
    const char *name = kind == FORK_LEAGUE ? OMP_OPERATION_PREFIX "fork_league_as_threads"
                                           : OMP_OPERATION_PREFIX "fork_teams_as_threads";
    set_operand(fn, fork, 0, const_global(fn, module_declare_function(fn->module, name, signature_of(fn, fork)), 0));
}

static bool is_light_loop(const Function *fn, const Loop *loop)
{
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        for_each_value (fn, loop->blocks.at[i], value) {
            const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
            if (op_of(fn, value) == OP_CALL && !(callee && callee->sets_only_errno))
                return false;
        }
    }
    return !loop->first_child;
}

static bool has_light_iterations(Function *body, Arena *arena)
{
    Dominators dominators = compute_dominators(body, arena);
    LoopForest forest = find_loops(body, &dominators, arena);
    for (uint32_t i = 0; i < forest.loops.count && !forest.is_irreducible; i++) {
        Value marker = loop_lane_marker(body, &forest, forest.loops.at[i]);
        if (marker)
            return inst_of(body, marker)->hint.is_in_teams && is_light_loop(body, forest.loops.at[i]);
    }
    return false;
}

/* Whether a target region is only a distributed loop, whose iterations are short and whose threads could be any. */
static bool is_light_region(Survey *survey, const Function *region)
{
    bool is_light = false;
    for_each_block (region, block) {
        for_each_value (region, block, value) {
            if (op_of(region, value) != OP_CALL)
                continue;
            if (omp_fork_of(region, value) != FORK_LEAGUE || !(omp_fork_flags(region, value) & HEDDLE_FORK_IS_LOOP) ||
                !can_run_as_threads(survey, region, value) ||
                !has_light_iterations(omp_body_of_entry(omp_fork_entry(region, value)), &survey->arena))
                return false;
            is_light = true;
        }
    }
    return is_light;
}

/* Whether any thread of the host can run a target region as it is, which saves handing it to a fresh one. */
static void mark_site(Survey *survey, Global *site)
{
    const Global *entry = omp_site_entry(site);
    if (!entry)
        return;
    HeddleSite *fixed = arena_copy(survey->module->arena, site->data.at, sizeof *fixed);
    fixed->flags |= survey_region(survey, omp_body_of_entry(entry)) ? 0 : HEDDLE_SITE_SELF_CONTAINED;
    fixed->flags |= is_light_region(survey, omp_body_of_entry(entry)) ? HEDDLE_SITE_IS_LIGHT : 0;
    site->data.at = (const uint8_t *)fixed;
    keep_restrict(omp_body_of_entry(entry));
}

static void expand_calls(Survey *survey, Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (omp_is_operation(fn, value, "architecture"))
                replace_value(fn, value, const_int(fn, TYPE_I32, ARCH_X86_64));
            else if (omp_is_operation(fn, value, "launch_fit"))
                replace_value(fn, value, const_int(fn, TYPE_I32, HEDDLE_FIT_NONE));
            else if (omp_fork_of(fn, value) != NOT_A_FORK)
                expand_fork(survey, fn, value);
            else if (omp_traits_of_call(fn, value).starts_task)
                keep_restrict(omp_body_of_entry(omp_fork_entry(fn, value)));
        }
    }
}

/* Null if the function keeps its name. */
static const char *host_prefix_for(const Global *function)
{
    OmpTraits traits = omp_traits_of(function);
    if (omp_operation_of(function) || traits.is_own_on_host)
        return HOST_LIBRARY_PREFIX;
    return traits.knows_devices ? OFFLOAD_ENTRY_PREFIX : NULL;
}

static bool rename_routines(Module *module)
{
    bool needs_library = false;
    for_each_global (module, global) {
        if (global->is_defined || global->kind != GLOBAL_FUNCTION)
            continue;
        const char *operation = omp_operation_of(global), *name = operation ? operation : global->name->text;
        const char *prefix = host_prefix_for(global);
        if (!prefix)
            continue;
        needs_library |= strcmp(prefix, HOST_LIBRARY_PREFIX) == 0;
        module_rename(module, global, intern_format(&module->context->names, "%s%s", prefix, name));
    }
    return needs_library;
}

static bool has_constructs(const Module *module)
{
    for_each_global (module, global) {
        if (omp_operation_of(global) || global->attributes & ATTR_TARGET_REGION)
            return true;
    }
    return false;
}

bool omp_expand_for_host(Module *module)
{
    if (has_constructs(module)) {
        Survey survey = {.module = module, .arena = arena_make(module->arena->pool)};
        survey.visits = arena_zeroed(&survey.arena, uint32_t, 2 * (size_t)module->globals.count);
        for_each_global (module, global) {
            if (omp_is_site(global))
                mark_site(&survey, global);
        }
        for_each_function (module, fn)
            expand_calls(&survey, fn);
        arena_release(&survey.arena);
    }
    return rename_routines(module);
}
