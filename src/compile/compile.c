/* The entry to the pipelines. */
#include "compile/job.h"
#include "ir/link.h"
#include "ir/text/text.h"

Global *link_bundled(Job *job, const char *name, Global *declaration)
{
    if (!bundled_library().size)
        return NULL;
    if (!job->library)
        job->library = open_stored_image(job->module, bundled_library(), false);
    return link_stored_global(job->library, name, declaration);
}

bool compile_for_target(Job *job, Buffer *out)
{
    return target_is_gpu(job->module->target) ? compile_for_gpu(job, out) : compile_for_host(job, out);
}

static bool draw_function(Job *job, const char *name, Buffer *out)
{
    CompileOptions options = *job->options;
    Buffer text = buffer_make(job->module->arena);
    options.drawn_function = NULL;
    options.output = OUTPUT_LLVM;
    if (!compile_module(job->module, &options, &text))
        return false;
    const Global *global = module_find_named(job->module, name);
    if (global && global->body)
        draw_flow(global->body, out);
    else
        report_error(&job->module->context->diagnostics, 0, "no function '%s' is left to draw", name);
    return global && global->body;
}

/* They would be a fifth of the bundled library, whose readers do not want them. */
static void forget_positions(Module *module)
{
    for_each_function (module, fn) {
        for (Value value = 1; value < fn->value_count; value++)
            fn->placements[value].loc = 0;
    }
}

static bool run_pipeline(Job *job, Buffer *out)
{
    Module *module = job->module;
    if (job->options->drawn_function)
        return draw_function(job, job->options->drawn_function, out);
    if (job->options->passes)
        return run_listed_passes(job, job->options->passes, out);
    if (job->options->output != OUTPUT_STORED_IR)
        return compile_for_target(job, out);
    remove_unused_globals(module);
    if (!job->options->has_line_tables)
        forget_positions(module);
    write_stored_module(module, out);
    return true;
}

Job make_job(Module *module, const CompileOptions *options)
{
    return (Job){.module = module,
                 .options = options,
                 .optimizer = {.level = options->opt_level,
                               .prefers_size = options->prefers_size,
                               .remarks_done = options->remarks_widened,
                               .remarks_missed = options->remarks_not_widened,
                               .keeps_call_frames = options->keeps_call_frames}};
}

bool compile_module(Module *module, const CompileOptions *options, Buffer *out)
{
    Job job = make_job(module, options);
    bool is_compiled = start_passes(&job) && run_pipeline(&job, out);
    report_times(&job);
    return is_compiled;
}
