/* The pipeline for GPUs, whose modules are compiled whole. */
#include "backend/gpu/gpu.h"
#include "backend/amdgpu/amdgpu.h"
#include "backend/gpu/accesses.h"
#include "backend/gpu/inline_ptx.h"
#include "backend/ptx/ptx.h"
#include "compile/gpu_check.h"
#include "compile/gpu_library.h"
#include "ir/link.h"
#include "ir/text/text.h"
#include "parallel/lockstep/meetings.h"

typedef enum {
    LINK,
    SPECIALIZE,
    KERNEL_AGGREGATES,
    VARIADICS,
    INLINE_PTX,
    CONVENTION,
    ARGUMENTS_IN_PLACE,
    BULK_MEMORY,
    VECTOR_MEMORY,
    PACK_HALVES,
    ADDRESS_SPACES,
    INLINE_MEETINGS,
    MEETINGS,
    MEMBER_MASKS,
    PRIVATE_ATOMICS,
    READ_ONLY,
    SPLIT,
    PASS_COUNT
} PassId;

static bool run(Job *job, Function *fn, PassId pass)
{
    return run_function_pass(job->optimizer.observer, &gpu_passes[pass], fn);
}

static bool holds_target_region(const Module *module)
{
    for_each_function (module, fn) {
        if (function_has(fn, ATTR_TARGET_REGION))
            return true;
    }
    return false;
}

/* Specializing a function may add declarations, and linking one adds functions. */
static void complete_module(Job *job)
{
    Module *module = job->module;
    Arena scratch = arena_make(module->arena->pool);
    Array(bool) is_specialized = {0};

    leave_formatting_to_host(module);
    if (module->target.arch != ARCH_BLOCKS)
        choose_gpu_math(module);
    remove_unused_globals(module);
    for (bool has_grown = true, is_library = false; has_grown; is_library = true) {
        array_extend_zeroed(&scratch, &is_specialized, module->globals.count);
        for (uint32_t id = 0; id < is_specialized.count; id++) {
            Function *fn = module->globals.at[id]->body;
            if (fn && !is_specialized.at[id]) {
                if (module->target.arch == ARCH_AMDGPU)
                    run_function_pass(job->optimizer.observer, &amdgpu_passes[AMDGPU_BUILTINS], fn);
                run(job, fn, SPECIALIZE);
                run(job, fn, KERNEL_AGGREGATES);
                fn->global->is_bundled = is_library;
                is_specialized.at[id] = true;
            }
        }
        for_each_global (module, global) {
            if (global->linkage == LINKAGE_INLINE_ONLY)
                global->linkage = LINKAGE_INTERNAL;
        }
        has_grown = link_declarations(job) || link_dependent_declarations(job);
    }
    arena_release(&scratch);
    bool calls_hosts_libc = module->target.arch == ARCH_BLOCKS && holds_target_region(module);
    if (!calls_hosts_libc)
        run_module_pass(job->optimizer.observer, &gpu_passes[VARIADICS], module);
}

static void inline_for_meetings(Job *job)
{
    inline_meetings(job->module, &job->optimizer);
}

static bool meet_in_any_block(Function *fn)
{
    return add_meeting_place(fn, ROWS_UNKNOWN);
}

const Pass gpu_passes[PASS_COUNT + 1] = {
    [LINK] = {"link", .advance_job = complete_module},
    [SPECIALIZE] = {"specialize", .rewrite = specialize_for_gpu},
    [KERNEL_AGGREGATES] = {"kernel-aggregates", .rewrite = copy_kernel_aggregates},
    [VARIADICS] = {"variadics", .rewrite_module = expand_variadics},
    [INLINE_PTX] = {"inline-ptx", .try_rewrite = read_inline_ptx},
    [CONVENTION] = {"gpu-convention", .try_rewrite = apply_gpu_convention},
    [ARGUMENTS_IN_PLACE] = {"arguments-in-place", .try_rewrite = read_arguments_in_place},
    [BULK_MEMORY] = {"bulk-memory", .try_rewrite = expand_bulk_memory},
    [VECTOR_MEMORY] = {"vector-memory", .try_rewrite = expand_vector_memory},
    [PACK_HALVES] = {"pack-halves", .try_rewrite = pack_halves},
    [ADDRESS_SPACES] = {"address-spaces", .try_rewrite = infer_address_spaces},
    [INLINE_MEETINGS] = {"inline-meetings", .advance_job = inline_for_meetings},
    [MEETINGS] = {"meetings", .try_rewrite = meet_in_any_block},
    [MEMBER_MASKS] = {"member-masks", .try_rewrite = drop_member_masks},
    [PRIVATE_ATOMICS] = {"private-atomics", .try_rewrite = guard_private_atomics},
    [READ_ONLY] = {"read-only", .try_rewrite = mark_read_only_loads},
    [SPLIT] = {"split", .try_rewrite = split_wide_values},
};

enum { PTX_OFFSETS, PTX_MERGE, PTX_LEGALIZE, PTX_FLOAT_ATOMICS, PTX_OUTPUT };
const Pass ptx_passes[] = {
    [PTX_OFFSETS] = {"ptx-offsets", .try_rewrite = split_address_offsets},
    [PTX_MERGE] = {"ptx-merge", .try_rewrite = merge_accesses},
    [PTX_LEGALIZE] = {"ptx-legalize", .rewrite = legalize_for_ptx},
    [PTX_FLOAT_ATOMICS] = {"ptx-float-atomics", .rewrite = keep_subnormals_in_atomics},
    [PTX_OUTPUT] = {.name = "ptx"},
    {0},
};

/* NVIDIA's driver takes the text itself. */
static bool translate_inline_ptx(Job *job)
{
    Module *module = job->module;
    if (module->target.arch == ARCH_NVPTX || !module->assemblies.count)
        return true;
    for_each_function (module, fn) {
        bool has_changed = run(job, fn, INLINE_PTX);
        if (module->context->diagnostics.error_count)
            return false;
        if (has_changed) {
            if (module->target.arch == ARCH_AMDGPU)
                run_function_pass(job->optimizer.observer, &amdgpu_passes[AMDGPU_BUILTINS], fn);
            clean_up_function(fn, &job->optimizer);
        }
    }
    return true;
}

/* NVIDIA's lanes meet by themselves, and OpenMP's library is written for lockstep. */
static bool needs_meetings(const Module *module)
{
    return module->target.arch == ARCH_AMDGPU && !holds_target_region(module);
}

static void legalize_function(Job *job, Function *fn, bool may_be_private, bool has_meetings)
{
    const OptOptions *optimizer = &job->optimizer;
    if (run(job, fn, CONVENTION))
        clean_up_function(fn, optimizer);
    /* The pointers that it holds are then seen to be arguments. */
    bool has_changed = optimizer->level && run(job, fn, ARGUMENTS_IN_PLACE) && run(job, fn, ADDRESS_SPACES);
    has_changed |= run(job, fn, BULK_MEMORY);
    has_changed |= run(job, fn, VECTOR_MEMORY);
    has_changed |= run(job, fn, PACK_HALVES);
    has_changed |= run(job, fn, ADDRESS_SPACES);
    if (has_meetings && run(job, fn, MEETINGS)) {
        run(job, fn, ADDRESS_SPACES);
        has_changed = true;
    }
    if (fn->module->target.arch == ARCH_AMDGPU)
        has_changed |= run(job, fn, MEMBER_MASKS);
    if (may_be_private && run(job, fn, PRIVATE_ATOMICS))
        has_changed |= run(job, fn, ADDRESS_SPACES);
    if (has_changed)
        clean_up_function(fn, optimizer);
    if (optimizer->level)
        run(job, fn, READ_ONLY);
    finish_function(fn, optimizer);
    /* Last, because folding may build wide values again. */
    run(job, fn, SPLIT);
}

static void improve_ptx_accesses(Job *job, Function *fn)
{
    for (int pass = PTX_OFFSETS; pass <= PTX_MERGE; pass++) {
        if (!run_function_pass(job->optimizer.observer, &ptx_passes[pass], fn))
            continue;
        clean_up_function(fn, &job->optimizer);
        run(job, fn, SPLIT);
    }
}

static bool emit_ptx(Job *job, StackUse stack_use, Buffer *out)
{
    for_each_function (job->module, fn) {
        if (job->optimizer.level)
            improve_ptx_accesses(job, fn);
        run_function_pass(job->optimizer.observer, &ptx_passes[PTX_LEGALIZE], fn);
        run_function_pass(job->optimizer.observer, &ptx_passes[PTX_FLOAT_ATOMICS], fn);
    }
    if (!stack_use.is_dynamic)
        buffer_printf(out, PTX_FIXED_STACK_NOTE);
    return ptx_compile_module(job->module, job->options->has_line_tables, out) &&
           run_stage(job, &ptx_passes[PTX_OUTPUT]);
}

static AmdgpuOutput amdgpu_output(OutputKind output)
{
    if (output == OUTPUT_ASSEMBLY)
        return AMDGPU_ASSEMBLY;
    return output == OUTPUT_OBJECT ? AMDGPU_OBJECT : AMDGPU_CODE_OBJECT;
}

static bool emit_amdgpu(Job *job, Buffer *out)
{
    const CompileOptions *options = job->options;
    AmdgpuOptions amdgpu = {
        .output = amdgpu_output(options->output),
        .opt = job->optimizer,
        .checks_allocation = options->verifies,
        .has_line_tables = options->has_line_tables,
    };
    amdgpu.opt.level = options->opt_level; /* -fpasses turns off only the optimizer */
    return amdgpu_compile(job->module, &amdgpu, out) && run_stage(job, &amdgpu_passes[AMDGPU_OUTPUT]);
}

bool compile_for_gpu(Job *job, Buffer *out)
{
    Module *module = job->module;
    const CompileOptions *options = job->options;
    if (!run_stage(job, &gpu_passes[LINK]))
        return false;
    optimize_module(module, &job->optimizer);
    define_service_variables(module);
    if (options->may_be_incomplete && lacks_definitions(module))
        return true;
    if (!translate_inline_ptx(job) || !check_gpu_module(module))
        return false;
    if (module->target.arch == ARCH_BLOCKS)
        return emit_blocks(job, out);
    bool has_meetings = needs_meetings(module);
    if (has_meetings && !run_stage(job, &gpu_passes[INLINE_MEETINGS]))
        return false;
    bool may_be_private = has_private_memory(module);
    for_each_function (module, fn)
        legalize_function(job, fn, may_be_private, has_meetings);

    if (options->output == OUTPUT_LLVM) {
        print_module(module, out);
        return true;
    }
    StackUse stack_use = measure_stack_use(module);
    if (options->stack_use)
        *options->stack_use = stack_use;
    return module->target.arch == ARCH_NVPTX ? emit_ptx(job, stack_use, out) : emit_amdgpu(job, out);
}
