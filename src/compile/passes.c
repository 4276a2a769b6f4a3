/* The registry of all passes, and the options that name them or watch them. */
#include "backend/amdgpu/amdgpu.h"
#include "backend/x86/x86.h"
#include "base/clock.h"
#include "compile/job.h"
#include "ir/text/text.h"
#include "ir/verify.h"

#include <stdlib.h>
#include <string.h>

static const Pass input_stage[] = {{.name = "input"}, {0}};

enum { X86 = 1 << ARCH_X86_64, NVPTX = 1 << ARCH_NVPTX, AMDGPU = 1 << ARCH_AMDGPU, BLOCKS = 1 << ARCH_BLOCKS };

static const struct {
    const Pass *passes;
    uint32_t targets;
} registry[] = {
    {input_stage, X86 | NVPTX | AMDGPU | BLOCKS},
    {optimizer_passes, X86 | NVPTX | AMDGPU | BLOCKS},
    {host_passes, X86 | BLOCKS},
    {x86_passes, X86 | BLOCKS},
    {gpu_passes, NVPTX | AMDGPU | BLOCKS},
    {block_passes, BLOCKS},
    {ptx_passes, NVPTX},
    {amdgpu_passes, AMDGPU},
};

/* Reports a name that the module's target does not know, with those that it does. */
static const Pass *find_pass(const Module *module, const char *name)
{
    Buffer names = buffer_make(module->arena);
    for (size_t i = 0; i < COUNT_OF(registry); i++) {
        if (!(registry[i].targets >> module->target.arch & 1))
            continue;
        for (const Pass *pass = registry[i].passes; pass->name; pass++) {
            if (strcmp(pass->name, name) == 0)
                return pass;
            buffer_printf(&names, "%s%s", names.size ? ", " : "", pass->name);
        }
    }
    report_error(&module->context->diagnostics, 0, "there is no pass named '%s' for this target; its passes are %s",
                 name, buffer_string(&names));
    return NULL;
}

/* ---- Watching ---- */

static void charge_time(Job *job, const Pass *pass)
{
    uint64_t spent = read_clock() - job->last_tick;
    uint32_t i = 0;
    while (i < job->times.count && job->times.at[i].pass != pass)
        i++;
    if (i == job->times.count)
        array_push(job->module->arena, &job->times, (PassTime){pass, 0});
    job->times.at[i].nanoseconds += spent;
}

static void print_result(const Pass *pass, const PassResult *result, Buffer *out)
{
    if (result->print_code) {
        buffer_printf(out, "; after %s, in %s\n", pass->name, result->fn->global->name->text);
        result->print_code(result->code, out);
        return;
    }
    buffer_printf(out, "; after %s\n", pass->name);
    if (result->fn)
        print_function(result->fn, out);
    else
        print_module(result->module, out);
}

static void observe_pass(void *context, const Pass *pass, const PassResult *result)
{
    Job *job = context;
    const CompileOptions *options = job->options;
    if (options->reports_time)
        charge_time(job, pass);
    bool is_valid = true;
    if (options->verifies && !result->print_code)
        is_valid = result->fn ? verify_function(result->fn, pass->name) : verify_module(result->module, pass->name);
    if (job->prints_all || pass == job->printed_pass)
        print_result(pass, result, options->log);
    if (pass == job->last_pass)
        print_result(pass, result, job->last_result);
    if (!is_valid)
        pool_escape(&job->module->context->pool, ESCAPE_FATAL_ERROR);
    job->last_tick = read_clock();
}

bool start_passes(Job *job)
{
    const CompileOptions *options = job->options;
    job->prints_all = options->print_after && strcmp(options->print_after, "all") == 0;
    if (options->print_after && !job->prints_all)
        job->printed_pass = find_pass(job->module, options->print_after);
    if (options->verifies || options->print_after || options->reports_time || options->passes) {
        job->optimizer.observer = (PassObserver){observe_pass, job};
        job->last_tick = read_clock();
    }
    return run_stage(job, input_stage);
}

static int longer_first(const void *a, const void *b)
{
    uint64_t left = ((const PassTime *)a)->nanoseconds, right = ((const PassTime *)b)->nanoseconds;
    return (left < right) - (left > right);
}

void report_times(Job *job)
{
    if (job->times.count)
        qsort(job->times.at, job->times.count, sizeof(PassTime), longer_first);
    for (uint32_t i = 0; i < job->times.count; i++)
        buffer_printf(job->options->log, "%10.3f ms  %s\n", (double)job->times.at[i].nanoseconds / 1e6,
                      job->times.at[i].pass->name);
}

/* ---- Running ---- */

bool run_stage(Job *job, const Pass *pass)
{
    if (pass->advance_job)
        pass->advance_job(job);
    if (job->module->context->diagnostics.error_count)
        return false;
    report_pass(job->optimizer.observer, pass, (PassResult){.module = job->module});
    return true;
}

/* Says whether it is a pass that can run by itself. */
static bool run_alone(Job *job, const Pass *pass)
{
    if (pass->optimize) {
        optimize_with_pass(job->module, pass, &job->optimizer);
    } else if (pass->rewrite || pass->try_rewrite) {
        for_each_function (job->module, fn)
            run_function_pass(job->optimizer.observer, pass, fn);
    } else if (pass->rewrite_module) {
        run_module_pass(job->optimizer.observer, pass, job->module);
    } else if (pass->advance_job) {
        run_stage(job, pass);
    } else {
        return false;
    }
    return true;
}

/* Only a back end can run its passes. It gets the module with no more done than any compilation must do. */
static bool run_back_end(Job *job, const Pass *shown, Buffer *out)
{
    Buffer code = buffer_make(job->module->arena);
    CompileOptions options = *job->options;
    const CompileOptions *given = job->options;
    options.output = OUTPUT_ASSEMBLY;
    job->options = &options;
    job->optimizer.level = 0;
    job->last_pass = shown;
    job->last_result = out;
    bool is_compiled = compile_for_target(job, &code);
    job->options = given;
    job->last_pass = NULL;
    return is_compiled;
}

bool run_listed_passes(Job *job, const char *list, Buffer *out)
{
    Context *context = job->module->context;
    for (size_t length; *list && !context->diagnostics.error_count; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        const Pass *pass = find_pass(job->module, intern(&context->names, list, length)->text);
        if (!pass || pass == input_stage || run_alone(job, pass))
            continue;
        if (!list[length])
            return run_back_end(job, pass, out);
        report_error(&context->diagnostics, 0, "'%s' is a back end's pass, so it must come last", pass->name);
    }
    print_module(job->module, out);
    return !context->diagnostics.error_count;
}
