/* The pipeline for GPUs, whose modules are compiled whole. */
#include "backend/gpu/gpu.h"
#include "backend/amdgpu/amdgpu.h"
#include "backend/ptx/ptx.h"
#include "compile/gpu_check.h"
#include "compile/gpu_library.h"
#include "ir/link.h"
#include "ir/text/text.h"

/* Specializing a function may add declarations, and linking one adds functions. */
static bool complete_module(Job *job)
{
    Module *module = job->module;
    Arena scratch = arena_make(module->arena->pool);
    Array(bool) is_specialized = {0};

    leave_formatting_to_host(module);
    remove_unused_globals(module);
    for (bool has_grown = true; has_grown;) {
        array_extend_zeroed(&scratch, &is_specialized, module->globals.count);
        for (uint32_t id = 0; id < is_specialized.count; id++) {
            Function *fn = module->globals.at[id]->body;
            if (fn && !is_specialized.at[id]) {
                if (module->target.arch == ARCH_AMDGPU)
                    amdgpu_translate_builtins(fn);
                specialize_for_gpu(fn);
                copy_kernel_aggregates(fn);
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
    expand_variadics(module);
    return finish_stage(job, "link");
}

static bool run_pass(Job *job, Function *fn, const char *name, bool (*pass)(Function *fn))
{
    bool has_changed = pass(fn);
    PassObserver observer = job->optimizer.observer;
    if (observer.after_pass)
        observer.after_pass(observer.context, name, job->module, fn);
    return has_changed;
}

static void legalize_function(Job *job, Function *fn, bool may_be_private)
{
    const OptOptions *optimizer = &job->optimizer;
    if (run_pass(job, fn, "gpu-convention", apply_gpu_convention))
        clean_up_function(fn, optimizer);
    bool has_changed = run_pass(job, fn, "bulk-memory", expand_bulk_memory);
    has_changed |= run_pass(job, fn, "vector-memory", expand_vector_memory);
    has_changed |= run_pass(job, fn, "address-spaces", infer_address_spaces);
    if (may_be_private && run_pass(job, fn, "private-atomics", guard_private_atomics))
        has_changed |= run_pass(job, fn, "address-spaces", infer_address_spaces);
    if (has_changed)
        clean_up_function(fn, optimizer);
    if (optimizer->level)
        run_pass(job, fn, "read-only", mark_read_only_loads);
    finish_function(fn, optimizer);
    /* Last, because folding may build wide values again. */
    run_pass(job, fn, "split", split_wide_values);
}

bool compile_for_gpu(Job *job, Buffer *out)
{
    Module *module = job->module;
    const CompileOptions *options = job->options;
    if (!complete_module(job))
        return false;
    optimize_module(module, &job->optimizer);
    define_service_variables(module);
    if (!check_gpu_module(module))
        return false;
    bool may_be_private = has_private_memory(module);
    for_each_function (module, fn)
        legalize_function(job, fn, may_be_private);

    if (options->output == OUTPUT_LLVM) {
        print_module(module, out);
        return true;
    }
    StackUse stack_use = measure_stack_use(module);
    if (options->stack_use)
        *options->stack_use = stack_use;
    if (module->target.arch == ARCH_NVPTX && !stack_use.is_dynamic)
        buffer_printf(out, PTX_FIXED_STACK_NOTE);
    if (module->target.arch == ARCH_NVPTX)
        return ptx_compile_module(module, options->has_line_tables, out) && finish_stage(job, "ptx");
    AmdgpuOptions amdgpu = {
        .output = options->output == OUTPUT_ASSEMBLY ? AMDGPU_ASSEMBLY
                  : options->output == OUTPUT_OBJECT ? AMDGPU_OBJECT
                                                     : AMDGPU_CODE_OBJECT,
        .opt = job->optimizer,
        .checks_allocation = options->verifies,
        .has_line_tables = options->has_line_tables,
    };
    return amdgpu_compile(module, &amdgpu, out) && finish_stage(job, "amdgpu-output");
}
