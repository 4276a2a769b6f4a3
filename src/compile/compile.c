/* The entry to the pipelines, and the watch that is kept on their stages. */
#include "compile/job.h"
#include "ir/link.h"
#include "ir/text/text.h"
#include "ir/verify.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t tick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void charge_time(Job *job, const char *pass)
{
    uint64_t spent = tick() - job->last_tick;
    uint32_t i = 0;
    while (i < job->times.count && strcmp(job->times.at[i].pass, pass) != 0)
        i++;
    if (i == job->times.count)
        array_push(job->module->arena, &job->times, (PassTime){pass, 0});
    job->times.at[i].nanoseconds += spent;
}

static void observe_pass(void *context, const char *pass, Module *module, Function *fn)
{
    Job *job = context;
    const CompileOptions *options = job->options;
    if (options->reports_time)
        charge_time(job, pass);
    bool is_valid = !options->verifies || (fn ? verify_function(fn, pass) : verify_module(module, pass));
    if (options->print_after && (strcmp(options->print_after, "all") == 0 || strcmp(options->print_after, pass) == 0)) {
        buffer_printf(options->log, "; after %s\n", pass);
        if (fn)
            print_function(fn, options->log);
        else
            print_module(module, options->log);
    }
    if (!is_valid)
        pool_escape(&module->context->pool, ESCAPE_FATAL_ERROR);
    job->last_tick = tick();
}

bool finish_stage(Job *job, const char *stage)
{
    if (job->module->context->diagnostics.error_count)
        return false;
    if (job->optimizer.observer.after_pass)
        observe_pass(job, stage, job->module, NULL);
    return true;
}

static int longer_first(const void *a, const void *b)
{
    uint64_t left = ((const PassTime *)a)->nanoseconds, right = ((const PassTime *)b)->nanoseconds;
    return (left < right) - (left > right);
}

static void report_times(Job *job)
{
    qsort(job->times.at, job->times.count, sizeof(PassTime), longer_first);
    for (uint32_t i = 0; i < job->times.count; i++)
        buffer_printf(job->options->log, "%10.3f ms  %s\n", (double)job->times.at[i].nanoseconds / 1e6,
                      job->times.at[i].pass);
}

Global *link_bundled(Job *job, const char *name, Global *declaration)
{
    if (!bundled_library().size)
        return NULL;
    if (!job->library)
        job->library = open_stored_image(job->module, bundled_library(), false);
    return link_stored_global(job->library, name, declaration);
}

static bool run_passes(Job *job, const char *list)
{
    Module *module = job->module;
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        const char *name = intern(&module->context->names, list, length)->text;
        if (!run_named_pass(module, name, &job->optimizer)) {
            report_error(&module->context->diagnostics, 0, "there is no pass named '%s'", name);
            return false;
        }
    }
    return true;
}

static bool draw_function(Job *job, const char *name, Buffer *out)
{
    CompileOptions options = *job->options;
    Buffer text = buffer_make(job->module->arena);
    options.drawn_function = NULL;
    options.output = OUTPUT_LLVM;
    if (!compile_module(job->module, &options, &text))
        return false;
    const Global *global = module_find(job->module, intern_string(&job->module->context->names, name));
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
    if (job->options->passes) {
        bool has_run = run_passes(job, job->options->passes);
        print_module(module, out);
        return has_run;
    }
    if (job->options->output != OUTPUT_STORED_IR)
        return target_is_gpu(module->target) ? compile_for_gpu(job, out) : compile_for_host(job, out);
    remove_unused_globals(module);
    if (!job->options->has_line_tables)
        forget_positions(module);
    write_stored_module(module, out);
    return true;
}

bool compile_module(Module *module, const CompileOptions *options, Buffer *out)
{
    Job job = {.module = module,
               .options = options,
               .optimizer = {.level = options->opt_level,
                             .prefers_size = options->prefers_size,
                             .keeps_call_frames = options->keeps_call_frames}};
    if (options->verifies || options->print_after || options->reports_time) {
        job.optimizer.observer = (PassObserver){observe_pass, &job};
        job.last_tick = tick();
    }
    bool is_compiled = finish_stage(&job, "input") && run_pipeline(&job, out);
    if (options->reports_time && job.times.count)
        report_times(&job);
    return is_compiled;
}
