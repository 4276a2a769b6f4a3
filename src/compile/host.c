/* The pipeline for x86-64. */
#include "compile/job.h"
#include "compile/offload.h"

#include "backend/x86/x86.h"
#include "base/text.h"
#include "ir/link.h"
#include "ir/text/text.h"
#include "parallel/lanes/lanes.h"
#include "parallel/omp/omp.h"
#include "parallel/packs/packs.h"

typedef enum { OPENMP, WIDEN, CONVENTION, PACK, OUTPUT, PASS_COUNT } PassId;

static void expand_openmp(Job *job)
{
    Module *module = job->module;
    omp_limit_restrict(module);
    if (job->optimizer.level)
        omp_carry_facts(module);
    Bytes image = omp_embed_device_code(module);
    for (uint32_t i = 0; image.size && i < job->options->offload_target_count; i++)
        check_device_code(module, image, job->options->offload_targets[i]);
    omp_confine_queued_jobs(module);
    if (omp_expand_for_host(module)) {
        for_each_global (module, global) {
            if (!global->is_defined && starts_with(global->name->text, HOST_LIBRARY_PREFIX))
                link_bundled(job, global->name->text, global);
        }
    }
}

static Global *link_for_lanes(void *job, const char *name)
{
    return link_bundled(job, name, NULL);
}

static VectorRemarks *wanted_remarks(Job *job)
{
    return job->options->remarks_widened || job->options->remarks_not_widened ? &job->remarks : NULL;
}

static void report_remarks(Job *job)
{
    for (uint32_t i = 0; i < job->remarks.count; i++) {
        VectorRemark said = job->remarks.at[i];
        if (said.is_missed ? job->options->remarks_not_widened : job->options->remarks_widened)
            report_remark(&job->module->context->diagnostics, said.loc,
                          said.is_missed ? "-Rpass-missed=vectorize" : "-Rpass=vectorize", "%s", said.text);
    }
    job->remarks.count = 0;
}

static void widen(Job *job)
{
    uint32_t global_count = job->module->globals.count;
    widen_loops(job->module, &(LaneOptions){.optimizer = &job->optimizer,
                                            .pass = &host_passes[WIDEN],
                                            .remarks = wanted_remarks(job),
                                            .link_bundled = link_for_lanes,
                                            .context = job});
    if (job->module->globals.count != global_count)
        remove_unused_globals(job->module);
}

static void apply_convention(Job *job)
{
    Module *module = job->module;
    IndexArray changed = x86_apply_convention(module, module->arena);
    for (uint32_t i = 0; i < changed.count && !module->context->diagnostics.error_count; i++)
        clean_up_function(module->globals.at[changed.at[i]]->body, &job->optimizer);
}

static void pack(Job *job)
{
    PackOptions options = {&job->optimizer, &host_passes[PACK], wanted_remarks(job),
                           job->options->keeps_statements_scalar};
    for_each_function (job->module, fn)
        pack_function(fn, &options);
    report_remarks(job);
}

const Pass host_passes[PASS_COUNT + 1] = {
    [OPENMP] = {"openmp", .advance_job = expand_openmp},
    [WIDEN] = {"widen", .advance_job = widen},
    [CONVENTION] = {"convention", .advance_job = apply_convention},
    [PACK] = {"pack", .advance_job = pack},
    [OUTPUT] = {.name = "x86-64"},
};

static bool run(Job *job, PassId pass)
{
    return run_stage(job, &host_passes[pass]);
}

static bool emit(Job *job, Buffer *out)
{
    const CompileOptions *options = job->options;
    Module *module = job->module;
    if (options->output == OUTPUT_LLVM) {
        print_module(module, out);
        return true;
    }
    bool needs_assembler = options->output != OUTPUT_ASSEMBLY && x86_needs_assembler(module);
    if (needs_assembler && !options->needs_assembler) {
        report_error(&module->context->diagnostics, 0,
                     "inline assembly needs an assembler, which only the command can run");
        return false;
    }
    if (needs_assembler)
        *options->needs_assembler = true;
    X86Options x86 = {
        .writes_assembly = needs_assembler || options->output == OUTPUT_ASSEMBLY,
        .has_line_tables = options->has_line_tables,
        .directory = options->directory,
        .prefix_maps = options->prefix_maps,
        .optimizes = options->opt_level > 0,
        .keeps_frame_pointer = options->keeps_frame_pointer,
        .has_function_sections = options->has_function_sections,
        .has_data_sections = options->has_data_sections,
        .verifies = options->verifies,
        .observer = job->optimizer.observer,
    };
    return x86_compile_module(module, &x86, out) && run(job, OUTPUT);
}

bool finish_for_host(Job *job, Buffer *out)
{
    if (!run(job, CONVENTION) || !run(job, PACK))
        return false;
    for_each_function (job->module, fn)
        finish_function(fn, &job->optimizer);
    return emit(job, out);
}

bool compile_for_host(Job *job, Buffer *out)
{
    if (!run(job, OPENMP))
        return false;
    OptOptions before_packing = job->optimizer;
    before_packing.keeps_short_loops = may_pack(&job->optimizer);
    optimize_module(job->module, &before_packing);
    return run(job, WIDEN) && finish_for_host(job, out);
}
