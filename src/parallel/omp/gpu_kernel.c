/* Turns a target region into a kernel.
 *
 * Needs:  a module with the one region, whose calls are all direct.
 * Method: a region that is nothing but one parallel region becomes a plain kernel, which every thread runs from the
 *         start. So does one whose serial code all threads can run. One with no parallel region gives each thread a
 *         team. Any other is generic: a main thread runs the serial code, and wakes the block's other threads for each
 *         parallel region, which they know by number.
 * Cost:   linear, plus one more run of the optimizer where there is serial code, so that few locals need to be shared.
 */
#include "ir/link.h"
#include "opt/pipeline.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

enum { RUN_SERIALLY = 1, RUN_BY_WORKERS = 2, MAY_FORK = 4 };

typedef struct Expansion {
    Module *module;
    Global *region;
    Arena arena;
    KernelTraits traits;
    bool may_nest;
    uint8_t *roles;           /* by global */
    Array(Global *) numbered; /* the entries that workers can be asked to run, from 1 */
} Expansion;

/* The launch itself starts the teams, and the threads of a plain kernel. Returns whether any fork is left. */
static bool expand_outer_forks(Expansion *expansion)
{
    bool has_others = false;
    for_each_function (expansion->module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                ForkKind kind = omp_fork_of(fn, value);
                uint64_t flags = kind ? omp_fork_flags(fn, value) : 0;
                bool starts_plain = kind != FORK_TEAMS && flags & HEDDLE_FORK_IS_KERNEL;
                expansion->traits.has_teams |= flags & HEDDLE_FORK_HAS_TEAMS;
                if (starts_plain)
                    expansion->traits.mode = KERNEL_PLAIN;
                if (kind == FORK_TEAMS || starts_plain)
                    omp_call_entry_instead(fn, value);
                else
                    has_others |= kind != NOT_A_FORK;
            }
        }
    }
    return has_others;
}

/* A league that is still to be forked gets its threads from the kernel, so the launch cannot count on them. */
static void answer_fit(Expansion *expansion, HeddleFit fit)
{
    const Function *region = expansion->region->body;
    for_each_block (region, block) {
        for_each_value (region, block, value) {
            if (omp_fork_of(region, value) == FORK_LEAGUE)
                fit = min_u32(fit, HEDDLE_FIT_NARROW);
        }
    }
    for_each_function (expansion->module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (!omp_is_operation(fn, value, "launch_fit"))
                    continue;
                expansion->traits.fit = min_u32(fit, (uint32_t)immediate_of(fn, operand(fn, value, 1)));
                replace_value(fn, value, const_int(fn, TYPE_I32, expansion->traits.fit));
            }
        }
    }
}

static void assign_role(Expansion *expansion, const Global *global, uint8_t role)
{
    const Function *fn = global->body;
    if (!fn || expansion->roles[global->id] & role)
        return;
    expansion->roles[global->id] |= role;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            for (uint32_t i = 0; op_of(fn, value) == OP_CALL && i < operand_count(fn, value); i++) {
                if (op_of(fn, operand(fn, value, i)) == OP_GLOBAL)
                    assign_role(expansion, global_of(fn, operand(fn, value, i)),
                                omp_fork_of(fn, value) ? RUN_BY_WORKERS : role);
            }
        }
    }
}

typedef struct ForkSearch {
    const Expansion *expansion;
    bool is_found;
} ForkSearch;

static void note_fork(void *context, Global *target, SourceLoc loc)
{
    (void)loc;
    ForkSearch *search = context;
    search->is_found |= search->expansion->roles[target->id] & MAY_FORK || omp_traits_of(target).fork;
}

/* Callees mostly come after their callers, so a round or two finds them all. */
static void find_forking_functions(Expansion *expansion)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t id = expansion->module->globals.count; id-- > 0;) {
            ForkSearch search = {expansion, false};
            if ((expansion->roles[id] & (RUN_SERIALLY | MAY_FORK)) == RUN_SERIALLY)
                visit_references(expansion->module->globals.at[id], note_fork, &search);
            expansion->roles[id] |= search.is_found ? MAY_FORK : 0;
            has_changed |= search.is_found;
        }
    }
}

static void expand_inner_fork(Expansion *expansion, Function *fn, Value fork, uint8_t role)
{
    Builder b = builder_before(fn, fork);
    Value entry = operand(fn, fork, FORK_ENTRY_OPERAND), record = operand(fn, fork, FORK_RECORD_OPERAND);
    Value threads = operand(fn, fork, operand_count(fn, fork) - 1);
    if (role & RUN_SERIALLY)
        array_push(&expansion->arena, &expansion->numbered, global_of(fn, entry));
    Value number = const_int(fn, TYPE_I32, expansion->numbered.count);
    if (!(role & RUN_SERIALLY))
        omp_build_operation(&b, "fork_alone", TYPE_VOID, VALUES(entry, record));
    else if (role & RUN_BY_WORKERS)
        omp_build_operation(&b, "fork_either_way", TYPE_VOID, VALUES(number, record, threads, entry));
    else
        omp_build_operation(&b, "fork_workers", TYPE_VOID, VALUES(number, record, threads));
    expansion->may_nest |= role & RUN_BY_WORKERS;
    remove_value(fn, fork);
}

static void globalize_locals(Expansion *expansion)
{
    Module *module = expansion->module;
    bool is_generic = expansion->traits.mode == KERNEL_GENERIC;
    uint32_t global_count = module->globals.count;
    expansion->roles = arena_zeroed(&expansion->arena, uint8_t, global_count);
    assign_role(expansion, expansion->region, is_generic ? RUN_SERIALLY : RUN_BY_WORKERS);
    find_forking_functions(expansion);
    for_each_function (module, fn) {
        uint8_t role = expansion->roles[fn->global->id];
        if (role & MAY_FORK)
            omp_globalize(fn, role & RUN_BY_WORKERS);
    }
}

static void expand_inner_forks(Expansion *expansion)
{
    for_each_function (expansion->module, fn) {
        uint8_t role = expansion->roles[fn->global->id];
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (omp_fork_of(fn, value))
                    expand_inner_fork(expansion, fn, value, role);
            }
        }
    }
}

/* ---- What the library asks of each kernel ---- */

static Builder define_operation(Module *module, const char *name, const Signature *signature)
{
    Global *global = module_declare_function(module, name, signature);
    global->attributes |= ATTR_ALWAYS_INLINE;
    return builder_at_end(function_create(module, global), ENTRY_BLOCK);
}

static void define_answer(Module *module, const char *name, int64_t answer)
{
    Builder b = define_operation(module, name, simple_signature(module, TYPE_I32, 0, NULL));
    build_return(&b, VALUES(const_int(b.fn, TYPE_I32, answer)));
}

static void define_dispatch(const Expansion *expansion)
{
    Module *module = expansion->module;
    Builder b = define_operation(module, OMP_OPERATION_PREFIX "run_region",
                                 simple_signature(module, TYPE_VOID, 2, (Type[]){TYPE_I32, TYPE_PTR}));
    Function *fn = b.fn;
    for (uint32_t i = 0; i < expansion->numbered.count; i++) {
        Global *entry = expansion->numbered.at[i];
        Block chosen = add_block(fn), other = add_block(fn);
        b.loc = entry->loc;
        build_branch(&b, build_compare_const(&b, ICMP_EQ, fn->params.at[0], i + 1), chosen, other);
        builder_move_to_end(&b, chosen);
        build_call(&b, entry->signature, const_global(fn, entry, 0), VALUES(fn->params.at[1]));
        build_return(&b, NO_VALUES);
        builder_move_to_end(&b, other);
    }
    build_return(&b, NO_VALUES);
}

/* Each argument comes as a word. */
static const Signature *kernel_signature(Expansion *expansion)
{
    const Signature *region = expansion->region->signature;
    if (region->param_count > MAX_KERNEL_ARGUMENTS)
        return simple_signature(expansion->module, TYPE_VOID, 1, (Type[]){TYPE_PTR});
    Param *params = arena_zeroed(&expansion->arena, Param, region->param_count);
    for (uint32_t i = 0; i < region->param_count; i++)
        params[i] = is_pointer(region->params[i].type) ? region->params[i] : (Param){.type = TYPE_I64};
    return intern_signature(expansion->module, (Signature){.param_count = region->param_count, .params = params});
}

static void define_kernel(Expansion *expansion)
{
    Module *module = expansion->module;
    Global *region = expansion->region;
    const Name *name = region->name;
    module_rename(module, region, intern_format(&module->context->names, "%s.body", name->text));
    Global *kernel = module_add(module, GLOBAL_FUNCTION, name);
    kernel->signature = kernel_signature(expansion);
    kernel->attributes = ATTR_KERNEL | ATTR_TARGET_REGION | (region->attributes & ATTR_STRICT_FP);
    kernel->loc = region->loc;
    Function *fn = function_create(module, kernel);
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    b.loc = region->loc;

    Block runs = add_block(fn), done = add_block(fn);
    build_branch(&b, build_compare_const(&b, ICMP_NE, omp_build_operation(&b, "start_kernel", TYPE_I32, NO_VALUES), 0),
                 runs, done);
    builder_move_to_end(&b, runs);
    ValueList arguments = {arena_zeroed(&expansion->arena, Value, region->signature->param_count),
                           region->signature->param_count};
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type type = region->signature->params[i].type;
        if (arguments.count > MAX_KERNEL_ARGUMENTS)
            arguments.at[i] =
                build_load(&b, type, build_offset(&b, fn->params.at[0], 8 * (int64_t)i), natural_access(type));
        else
            arguments.at[i] =
                is_pointer(type)
                    ? fn->params.at[i]
                    : build_reinterpret(&b, type, build_resize(&b, as_integer(type), fn->params.at[i], false));
    }
    build_call(&b, region->signature, const_global(fn, region, 0), arguments);
    omp_build_operation(&b, "finish_kernel", TYPE_VOID, NO_VALUES);
    build_jump(&b, done);
    builder_move_to_end(&b, done);
    build_return(&b, NO_VALUES);
}

static bool has_team_variables(const Module *module)
{
    for_each_global (module, global) {
        if (global->kind == GLOBAL_VARIABLE && global->space == SPACE_SHARED)
            return true;
    }
    return false;
}

/* For a region with serial code around its forks. */
static KernelMode choose_forking_mode(Expansion *expansion)
{
    enum { ROOMY_SHARED_BYTES = 16 << 10 };
    KernelTraits *traits = &expansion->traits;
    uint64_t room = has_team_variables(expansion->module) ? TEAM_STACK_BYTES : ROOMY_SHARED_BYTES;
    if (expansion->module->target.arch == ARCH_BLOCKS)
        room = CPU_TEAM_BYTES;
    optimize_module(expansion->module, &(OptOptions){.level = 2});
    traits->has_team_code = omp_share_team_code(expansion->region->body, room, &traits->region_threads);
    return traits->has_team_code ? KERNEL_PLAIN : KERNEL_GENERIC;
}

KernelTraits omp_build_kernel(Global *region, HeddleFit fit)
{
    Module *module = region->body->module;
    Expansion expansion = {.module = module, .region = region, .arena = arena_make(module->arena->pool)};
    bool has_inner_forks = expand_outer_forks(&expansion);
    answer_fit(&expansion, fit);
    /* The teams of a serial kernel share a block, and so would share its memory. */
    if (expansion.traits.mode == KERNEL_SERIAL && has_team_variables(module))
        expansion.traits.mode = KERNEL_GENERIC;
    if (has_inner_forks) {
        if (expansion.traits.mode != KERNEL_PLAIN)
            expansion.traits.mode = choose_forking_mode(&expansion);
        globalize_locals(&expansion);
    }
    expansion.traits.sizes = omp_find_sizes(region);
    if (has_inner_forks)
        expand_inner_forks(&expansion);
    define_answer(module, OMP_OPERATION_PREFIX "mode", expansion.traits.mode);
    define_answer(module, OMP_OPERATION_PREFIX "may_nest", expansion.may_nest);
    define_dispatch(&expansion);
    define_kernel(&expansion);
    arena_release(&expansion.arena);
    return expansion.traits;
}

void omp_finish_kernel(Module *module, uint32_t binding_count, KernelTraits *traits)
{
    Global *environment = omp_environment(module);
    for_each_global (module, global) {
        if (!(global->attributes & ATTR_KERNEL))
            hide_global(global);
    }
    /* The mode's answers rule out most of the library, and with it what a launch would have to provide. */
    optimize_module(module, &(OptOptions){.level = 1});
    remove_unused_globals(module);
    traits->uses_heap = module_find_named(module, KERNEL_HEAP_NAME);
    traits->has_own_locks =
        module_find_named(module, CRITICAL_LOCK_NAME) || module_find_named(module, ATOMIC_LOCK_NAME);
    traits->has_environment = !environment->is_removed;
    environment->is_defined = traits->has_environment;
    environment->size = sizeof(DeviceEnvironment) + 8 * (uint64_t)binding_count;
    environment->align = 8;
}
