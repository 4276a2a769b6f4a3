/* The pipeline for kernels on the CPU. It starts as a GPU's, and ends as the host's. */
#include "compile/blocks.h"

#include "backend/gpu/gpu.h"
#include "compile/gpu_library.h"
#include "ir/analysis/stack_use.h"
#include "ir/link.h"
#include "parallel/blocks/blocks.h"

#include <assert.h>

enum { INLINING_BUDGET = 30000 }; /* in values */
enum { USUAL_BLOCK_SIZE = 256 };

typedef enum {
    GPU_INSTRUCTIONS,
    SPECIALIZE,
    ROUNDING,
    VECTOR_ACCESSES,
    WIDEN,
    CUT,
    FIBERS,
    ATOMICS,
    DIVISIONS,
    PLACES,
    PASS_COUNT
} PassId;

const Pass block_passes[PASS_COUNT + 1] = {
    [GPU_INSTRUCTIONS] = {"gpu-instructions", .try_rewrite = replace_gpu_instructions},
    [SPECIALIZE] = {.name = "block-shape"},
    [ROUNDING] = {"gpu-rounding", .rewrite = round_as_gpu},
    [VECTOR_ACCESSES] = {"vector-accesses", .try_rewrite = split_vector_accesses},
    [WIDEN] = {.name = "widen-step"},
    [CUT] = {.name = "cut"},
    [FIBERS] = {.name = "fibers"},
    [ATOMICS] = {"block-atomics", .rewrite = relax_block_atomics},
    [DIVISIONS] = {"guard-divisions", .rewrite = guard_divisions},
    [PLACES] = {.name = "block-places"},
};

static bool run(Job *job, Function *fn, PassId pass)
{
    return run_function_pass(job->optimizer.observer, &block_passes[pass], fn);
}

static void report(Job *job, Function *fn, PassId pass)
{
    report_pass(job->optimizer.observer, &block_passes[pass], (PassResult){.module = job->module, .fn = fn});
}

/* ---- What both parts share ---- */

static bool is_kernel(const Global *global)
{
    return global->body && global->attributes & ATTR_KERNEL;
}

/* The module's object defines these, and kernels' objects use them. Constants are copied instead, so that they fold. */
static bool is_common(const Needs *needs, const Global *global)
{
    if (global->kind == GLOBAL_FUNCTION)
        return global->id < needs->global_count && bitset_has(needs->is_address_taken, global->id);
    bool is_own_constant = global->attributes & ATTR_CONSTANT && global_is_local(global);
    return global->is_defined && global->space != SPACE_SHARED && !is_own_constant;
}

/* Leaves the common globals, and what they or `kernel` reach. That may be null. */
static void keep_common_globals(Module *module, const Needs *needs, const Global *kernel)
{
    for_each_global (module, global) {
        if (is_common(needs, global) && !is_kernel(global))
            expose_global(global);
        else if (global != kernel)
            hide_global(global);
    }
    remove_unused_globals(module);
}

/* No other core can reach shared memory. */
static void confine_shared_atomics(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        bool is_access = opcode_has(op_of(fn, value), TRAIT_ACCESS) && op_of(fn, value) != OP_FENCE;
        if (is_access && inst_of(fn, value)->access.ordering && is_in_shared_memory(fn, operand(fn, value, 0)))
            inst_of(fn, value)->access.scope = SCOPE_THREAD;
    }
}

static void ready_for_cpu(Job *job, Function *fn)
{
    run(job, fn, ROUNDING);
    confine_shared_atomics(fn);
}

static void give_places(Job *job, Function *fn, const SharedLayout *shared)
{
    run(job, fn, ATOMICS);
    run(job, fn, DIVISIONS);
    route_traps_and_sleeps(fn);
    read_geometry(fn);
    place_shared_variables(fn, shared);
}

static bool emit_object(Job *job, Bytes *object)
{
    Module *module = job->module;
    remove_unused_globals(module);
    module->target.arch = ARCH_X86_64;
    for_each_global (module, global)
        global->space = SPACE_GENERIC;
    for_each_function (module, fn) {
        fn->global->attributes &= ~(uint32_t)ATTR_KERNEL;
        report(job, fn, PLACES);
        clean_up_function(fn, &job->optimizer);
    }
    module->is_pic = true;
    Buffer out = buffer_make(&module->context->arena);
    bool is_compiled = finish_for_host(job, &out);
    report_times(job);
    *object = buffer_bytes(&out);
    return is_compiled;
}

static bool start_part(Job *job, Context *context, const BlockSource *source)
{
    static const CompileOptions usual = {.output = OUTPUT_OBJECT, .opt_level = 2, .has_line_tables = true};
    Module *module = read_stored_module(context, (Target){.arch = ARCH_BLOCKS, .cpu = source->cpu}, source->image);
    if (module)
        *job = make_job(module, source->options ? source->options : &usual);
    return module && start_passes(job);
}

/* ---- The module's part ---- */

static void describe_module(Module *module, const Needs *needs, BlockModule *result)
{
    Arena *arena = &module->context->arena;
    for_each_global (module, global) {
        if (global_is_local(global))
            continue;
        if (is_kernel(global)) {
            BlockKernel kernel = {global->name->text, global->max_threads,
                                  lay_out_shared_memory(module, needs, global, arena).static_bytes, 0};
            for (uint32_t i = 0; i < global->signature->param_count; i++)
                place_kernel_argument(&global->signature->params[i], &kernel.argument_bytes);
            array_push(arena, &result->kernels, kernel);
        } else if (global->kind == GLOBAL_VARIABLE && is_common(needs, global)) {
            array_push(arena, &result->variables, (BlockVariable){global->name->text, global->size});
        }
    }
}

bool compile_block_module(Context *context, const BlockSource *source, BlockModule *result)
{
    Job job;
    if (!start_part(&job, context, source))
        return false;
    Module *module = job.module;
    Needs needs = find_needs(module, &context->arena);
    *result = (BlockModule){0};
    describe_module(module, &needs, result);
    SharedLayout shared = lay_out_shared_memory(module, &needs, NULL, &context->arena);
    keep_common_globals(module, &needs, NULL);
    for_each_function (module, fn)
        ready_for_cpu(&job, fn);
    for_each_function (module, fn)
        mark_waits(&needs, fn);
    meet_in_fibers(module, &needs);
    for_each_function (module, fn)
        give_places(&job, fn, &shared);
    return emit_object(&job, &result->object);
}

/* ---- A kernel's part ---- */

static bool should_inline(const Function *kernel, Value call, const Needs *needs, const bool *is_recursive)
{
    if (op_of(kernel, call) != OP_CALL || !block_of(kernel, call) || !can_inline_call(kernel, call))
        return false;
    const Global *callee = direct_callee(kernel, call);
    bool is_better_called = callee->attributes & (ATTR_NOINLINE | ATTR_NORETURN | ATTR_COLD) ||
                            kernel->value_count + callee->body->value_count > INLINING_BUDGET;
    bool must_be_seen = needs_of(needs, kernel, call) & NEEDS_OTHERS && kernel->value_count < 8 * INLINING_BUDGET;
    return !is_recursive[callee->id] && (must_be_seen || !is_better_called);
}

/* A call runs one lane at a time, and cannot be cut. What this adds has higher indices, so it is visited in turn. */
static void inline_callees(Function *kernel, const Needs *needs)
{
    const bool *is_recursive = find_recursion(kernel->module, needs->arena);
    for (Value call = 1; call < kernel->value_count; call++) {
        if (should_inline(kernel, call, needs, is_recursive))
            inline_call(kernel, call);
    }
}

/* Leaves scalars, of which lanes make their own vectors. */
static void split_into_scalars(Job *job, Function *kernel)
{
    bool has_changed = expand_bulk_memory(kernel);
    has_changed |= expand_vector_memory(kernel);
    if (has_changed)
        optimize_function(kernel, &job->optimizer);
    has_changed = split_wide_values(kernel);
    if (run(job, kernel, VECTOR_ACCESSES) || has_changed)
        clean_up_function(kernel, &job->optimizer);
}

static const char *reason_for_fibers(const Function *kernel, const Needs *needs)
{
    for_each_block (kernel, block) {
        for_each_value (kernel, block, value) {
            if (op_of(kernel, value) == OP_CALL && needs_of(needs, kernel, value) & NEEDS_OTHERS)
                return "threads meet, wait or exit in a function that is recursive, or called by pointer";
            if (op_of(kernel, value) == OP_ALLOCA)
                return "it allocates on its stack";
        }
    }
    return NULL;
}

static Function *fall_to_fibers(const Job *job, const char *reason, BlockCode *result)
{
    result->runs_in_fibers = true;
    result->description = arena_printf(&job->module->context->arena, "in fibers, because %s", reason);
    return NULL;
}

/* Gives the function that runs a block, or null if that needs fibers. */
static Function *run_in_steps(Job *job, Function *kernel, const LaunchForm *form, const Needs *needs, BlockCode *result)
{
    StepOptions options = {&job->optimizer, &block_passes[WIDEN], *form, .needs = needs->by_global[kernel->global->id]};
    pass_thread_ids(kernel, needs);
    /* Lanes that wait for each other need their warp's meeting place. */
    if (options.needs & NEEDS_PROGRESS)
        options.needs |= NEEDS_WARP;
    bool has_warps = options.needs & NEEDS_WARP;
    KernelTallies tallies = has_warps ? (KernelTallies){0} : divert_to_tallies(kernel, needs->arena);
    Step step;
    const char *refusal = make_wide_step(kernel, &options, &step);
    if (refusal && has_warps)
        return fall_to_fibers(job, refusal, result);
    if (refusal)
        step = make_scalar_step(kernel, &options);
    Arena *arena = &job->module->context->arena;
    result->description = refusal ? arena_printf(arena, "as scalar code, because %s", refusal)
                                  : arena_printf(arena, "in %u lanes", step.width);
    result->frame_bytes = run_all_steps(&step);
    keep_tallies(step.fn, tallies, thread_count(form), &result->frame_bytes);
    result->likes_long_runs = tallies.count;
    report(job, step.fn, CUT);
    clean_up_function(step.fn, &job->optimizer);
    return step.fn;
}

/* The function keeps the kernel's name, for debuggers. */
static void add_entry(Module *module, const Function *body)
{
    Global *global = module_declare_function(module, BLOCK_ENTRY_NAME, body->global->signature);
    Function *entry = function_create(module, global);
    Builder b = builder_at_end(entry, ENTRY_BLOCK);
    build_call(&b, global->signature, const_global(entry, body->global, 0), VALUES(entry->params.at[0]));
    build_return(&b, NO_VALUES);
}

static void take_kernels_place(Function *body, Function *kernel)
{
    Global *global = kernel->global;
    const Name *name = global->name;
    function_release(kernel);
    module_remove(body->module, global);
    module_rename(body->module, body->global, name);
}

static void import_common_globals(Module *module, const Needs *needs)
{
    for_each_global (module, global) {
        if (!is_common(needs, global) || is_kernel(global))
            continue;
        if (global->body)
            function_release(global->body);
        global->is_defined = false;
        global->data = (Bytes){0};
        global->addresses.count = 0;
        expose_global(global);
    }
}

static Function *prepare_kernel(Job *job, Global *global, const LaunchForm *form, const Needs *needs)
{
    Function *kernel = global->body;
    keep_common_globals(job->module, needs, global);
    inline_callees(kernel, needs);
    specialize_kernel(kernel, form);
    report(job, kernel, SPECIALIZE);
    job->optimizer.is_for_lanes = true;
    optimize_function(kernel, &job->optimizer);
    split_into_scalars(job, kernel);
    job->optimizer.is_for_lanes = false;
    remove_unused_globals(job->module);
    for_each_function (job->module, fn)
        ready_for_cpu(job, fn);
    return kernel;
}

bool compile_block_kernel(Context *context, const BlockSource *source, const char *name, const LaunchForm *form,
                          BlockCode *result)
{
    Job job;
    if (!start_part(&job, context, source))
        return false;
    Module *module = job.module;
    Global *global = module_find_named(module, name);
    assert(global && is_kernel(global));
    const Signature *declared = global->signature;
    Needs needs = find_needs(module, &context->arena);
    SharedLayout shared = lay_out_shared_memory(module, &needs, global, &context->arena);
    Function *kernel = prepare_kernel(&job, global, form, &needs);

    /* Inlining shows which accesses are of shared memory, and which loops wait. */
    update_needs(&needs, kernel);
    for_each_function (module, fn)
        mark_waits(&needs, fn);
    *result = (BlockCode){0};
    const char *reason = reason_for_fibers(kernel, &needs);
    import_common_globals(module, &needs);
    Function *body = reason ? fall_to_fibers(&job, reason, result) : run_in_steps(&job, kernel, form, &needs, result);
    if (body) {
        take_kernels_place(body, kernel);
    } else {
        body = kernel;
        meet_in_fibers(module, &needs);
        report(&job, kernel, FIBERS);
    }
    body->global->linkage = LINKAGE_INTERNAL;
    body->global->attributes |= ATTR_USED | ATTR_NOINLINE;
    remove_unused_globals(module);
    for_each_function (module, fn)
        give_places(&job, fn, &shared);
    make_block_entry(body, declared, shared.static_bytes);
    add_entry(module, body);
    body->global->attributes &= ~(uint32_t)ATTR_KERNEL;
    result->stack_bytes = measure_stack_use(module).callee_bytes;
    return emit_object(&job, &result->object);
}

/* ---- The image, and text for a reader ---- */

static bool show_kernels(Job *job, Bytes image, Buffer *out)
{
    Context *context = job->module->context;
    BlockSource source = {image, job->module->target.cpu, job->options};
    const uint32_t *shape = job->options->block_shape;
    LaunchForm form = {{shape[0] ? shape[0] : USUAL_BLOCK_SIZE, max_u32(shape[1], 1), max_u32(shape[2], 1)}, false};
    for_each_global (job->module, global) {
        BlockCode code;
        if (!is_kernel(global))
            continue;
        if (!compile_block_kernel(context, &source, global->name->text, &form, &code))
            return false;
        buffer_printf(out, "%s %s: %s\n", job->options->output == OUTPUT_LLVM ? ";" : "#", global->name->text,
                      code.description);
        buffer_append(out, code.object.at, code.object.size);
    }
    return true;
}

bool emit_blocks(Job *job, Buffer *out)
{
    bool has_grown = false;
    for_each_function (job->module, fn)
        has_grown |= run(job, fn, GPU_INSTRUCTIONS);
    while (has_grown)
        has_grown = link_declarations(job);
    if (!IS_AMONG(job->options->output, OUTPUT_ASSEMBLY, OUTPUT_LLVM)) {
        write_stored_module(job->module, out);
        return true;
    }
    Buffer image = buffer_make(job->module->arena);
    write_stored_module(job->module, &image);
    return show_kernels(job, buffer_bytes(&image), out);
}
