/* Takes each input through the steps that the command asks for. Each source has a context of its own. */
#include "cli/cxx.h"
#include "cli/files.h"
#include "compile/embedded.h"
#include "ir/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Job {
    Command *command;
    Context *context;
    Input input;
    const char *output; /* null if there is none */
    bool is_scratch;    /* the output is only for the linker */
    bool succeeded;
} Job;

static bool terminal_wants_colour(void)
{
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0) && !(refusal && *refusal);
}

void print_diagnostics(const Command *command, Context *context)
{
    Arena arena = arena_make(&context->pool);
    Buffer text = buffer_make(&arena);
    bool colour = command->colour == COLOUR_AUTOMATIC ? terminal_wants_colour() : command->colour == COLOUR_ALWAYS;
    render_diagnostics(&context->diagnostics, colour, &text);
    fputs(buffer_string(&text), stderr);
    context->diagnostics.list.count = 0;
    arena_release(&arena);
}

/* ---- Names of outputs ---- */

const char *place_output(Command *command, const char *name)
{
    return command->output_folder ? arena_printf(command_arena(command), "%s/%s", command->output_folder, name) : name;
}

static const char *name_after_input(const Job *job, const char *suffix)
{
    Command *command = job->command;
    return place_output(command, path_with_suffix(command_arena(command), path_file_name(job->input.text), suffix));
}

static bool links_for_host(const Command *command)
{
    return command->step == STEP_LINK && !target_is_gpu(command->target) && !command->emits_stored_ir;
}

static bool precompiles(const Command *command, Input input)
{
    return input.kind == INPUT_HEADER && command->step < STEP_CHECK;
}

static const char *default_output(const Job *job)
{
    if (precompiles(job->command, job->input))
        return arena_printf(command_arena(job->command), "%s.pch", job->input.text);
    switch (job->command->step) {
    case STEP_OBJECT: return name_after_input(job, ".o");
    case STEP_ASSEMBLY:
        if (job->command->cuda.portable_suffix)
            return name_after_input(job, job->command->cuda.portable_suffix);
        if (strcmp(job->input.text, "-") != 0)
            return name_after_input(job, job->command->emits_llvm ? ".ll" : ".s");
        return "-";
    default: return "-";
    }
}

/* ---- Steps ---- */

static bool write_result(Job *job, const Buffer *result)
{
    return (job->is_scratch ? write_scratch_file : write_output)(job->command, job->output, buffer_bytes(result));
}

static bool write_dependencies(Job *job, const CSource *source)
{
    Command *command = job->command;
    const DependencyOptions *options = &command->dependencies;
    if (!options->is_wanted)
        return true;
    const char *named = command->step == STEP_PREPROCESS ? NULL : command->output;
    const char *object = named ? named : name_after_input(job, ".o"), *path = options->path;
    if (!path && options->replaces_output)
        path = job->output;
    else if (!path)
        path = path_with_suffix(command_arena(command), command->output ? command->output : object, ".d");
    Buffer rule = buffer_make(&job->context->arena);
    write_dependency_rule(options, source, object, &rule);
    return write_output(command, path, buffer_bytes(&rule));
}

/* The front end reads C files itself. */
static bool open_source(Job *job, CSource *source)
{
    bool is_piped = strcmp(job->input.text, "-") == 0;
    *source = (CSource){.path = is_piped ? "<stdin>" : job->input.text};
    if (!is_piped && job->input.kind != INPUT_LLVM)
        return true;
    Buffer text = buffer_make(&job->context->arena);
    bool is_read = read_input(job->command, job->input.text, &text);
    source->text = buffer_bytes(&text);
    return is_read;
}

static bool preprocess(Job *job, Buffer *out)
{
    CSource source;
    COptions options = options_for_input(job->command, job->input.kind);
    return open_source(job, &source) && c_preprocess(job->context, &options, &source, out) &&
           write_dependencies(job, &source);
}

static Module *read_module(Job *job)
{
    CSource source;
    Module *module =
        open_source(job, &source) ? translate_source(job->command, job->context, job->input.kind, &source) : NULL;
    return module && write_dependencies(job, &source) ? module : NULL;
}

static bool assemble(Job *job, const char *path)
{
    Command *command = job->command;
    Arena *arena = command_arena(command);
    StringArray arguments = {0};
    array_push(arena, &arguments, "as");
    array_push(arena, &arguments, "--64");
    if (command->compile.has_line_tables && IS_AMONG(job->input.kind, INPUT_ASSEMBLY, INPUT_ASSEMBLY_WITH_MACROS))
        array_push(arena, &arguments, "--gdwarf-4");
    for (uint32_t i = 0; i < command->c.folders.count; i++)
        array_push(arena, &arguments, arena_printf(arena, "-I%s", command->c.folders.at[i]));
    for (uint32_t i = 0; i < command->assembler_flags.count; i++)
        array_push(arena, &arguments, command->assembler_flags.at[i]);
    array_push(arena, &arguments, path);
    return run_tool(command, "assembler", arguments, job->output);
}

static bool assemble_text(Job *job, const Buffer *text)
{
    const char *path = scratch_file(job->command, job->input.text, ".s");
    return path && write_scratch_file(job->command, path, buffer_bytes(text)) && assemble(job, path);
}

static bool compile(Job *job, Module *module)
{
    Buffer result = buffer_make(&job->context->arena), log = buffer_make(&job->context->arena);
    bool needs_assembler = false;
    CompileOptions options = job->command->compile;
    options.output = output_kind(job->command);
    options.log = &log;
    options.needs_assembler = &needs_assembler;
    bool is_compiled = compile_module(module, &options, &result);
    fputs(buffer_string(&log), stderr);
    if (!is_compiled || job->context->diagnostics.error_count)
        return false;
    return needs_assembler ? assemble_text(job, &result) : write_result(job, &result);
}

static bool precompile(Job *job)
{
    Buffer result = buffer_make(&job->context->arena);
    write_precompiled_header(job->command, job->input.text, &result);
    return read_module(job) && write_result(job, &result);
}

static bool build_assembly(Job *job)
{
    LastStep step = job->command->step;
    Buffer text = buffer_make(&job->context->arena);
    if (step == STEP_CHECK)
        return true;
    if (target_is_gpu(job->command->target)) {
        command_error(job->command, "'%s': assembly input is supported only for x86-64", job->input.text);
        return false;
    }
    if (job->input.kind == INPUT_ASSEMBLY)
        return step == STEP_ASSEMBLY || assemble(job, job->input.text);
    return preprocess(job, &text) && (step == STEP_ASSEMBLY ? write_result(job, &text) : assemble_text(job, &text));
}

static bool build_device_side(Job *job, CxxSource *source)
{
    Module *module = read_device_module(source);
    return module && (job->command->step == STEP_CHECK || compile(job, module));
}

static bool build_cxx(Job *job)
{
    Command *command = job->command;
    CxxSource source = {.command = command, .context = job->context, .input = job->input};
    Buffer assembly = buffer_make(&job->context->arena);
    if (!preprocess_cxx(&source))
        return false;
    if (command->step == STEP_PREPROCESS)
        return write_dependencies(job, &source.files) &&
               (command->dependencies.replaces_output || write_result(job, &source.text));
    if (command->cuda.portable_suffix)
        return compile_portable_code(&source, &assembly) && write_result(job, &assembly) &&
               write_dependencies(job, &source.files);
    if (command->cuda.is_device_only && !IS_AMONG(job->input.kind, INPUTS_HOST_ONLY))
        return build_device_side(job, &source) && write_dependencies(job, &source.files);
    if (!compile_cxx(&source, &assembly) || !write_dependencies(job, &source.files))
        return false;
    if (command->step == STEP_CHECK)
        return true;
    return command->step == STEP_ASSEMBLY ? write_result(job, &assembly) : assemble_text(job, &assembly);
}

static void build_source(void *data)
{
    Job *job = data;
    const Command *command = job->command;
    if (IS_AMONG(job->input.kind, INPUTS_CXX)) {
        job->succeeded = build_cxx(job);
    } else if (command->step == STEP_PREPROCESS) {
        Buffer text = buffer_make(&job->context->arena);
        job->succeeded = command->dependencies.replaces_output ? preprocess(job, NULL)
                                                               : preprocess(job, &text) && write_result(job, &text);
    } else if (job->input.kind == INPUT_ASSEMBLY || job->input.kind == INPUT_ASSEMBLY_WITH_MACROS) {
        job->succeeded = build_assembly(job);
    } else if (precompiles(command, job->input)) {
        job->succeeded = precompile(job);
    } else {
        Module *module = read_module(job);
        job->succeeded = module && (command->step == STEP_CHECK || compile(job, module));
    }
}

/* GPU code and stored IR have no linker: the inputs become one module. */
static void build_joined(void *data)
{
    Job *job = data;
    Module *joined = NULL;
    for (uint32_t i = 0; i < job->command->inputs.count; i++) {
        job->input = job->command->inputs.at[i];
        if (job->input.kind == INPUT_LINKER_FLAG)
            continue;
        if (job->input.kind > INPUT_LLVM) {
            command_error(job->command, "'%s': only C and LLVM IR can be linked for this target", job->input.text);
            return;
        }
        Module *module = read_module(job);
        if (!module)
            return;
        Importer importer = {.into = joined, .from = module};
        for_each_global (module, global) {
            if (joined && global->is_defined && (!global_is_local(global) || global->attributes & ATTR_USED))
                import_global(&importer, global);
        }
        joined = joined ? joined : module;
    }
    job->succeeded = joined && !job->context->diagnostics.error_count && compile(job, joined);
}

static bool run_job(Job *job, void (*work)(void *job))
{
    Command *command = job->command;
    job->context = context_create();
    if (!job->context)
        pool_escape(&command->context->pool, ESCAPE_OUT_OF_MEMORY);
    configure_diagnostics(command, &job->context->diagnostics);
    if (pool_guard(&job->context->pool, work, job) == ESCAPE_OUT_OF_MEMORY)
        command_error(command, "out of memory while compiling '%s'", job->input.text);
    else
        print_diagnostics(command, job->context);
    context_destroy(job->context);
    print_diagnostics(command, command->context);
    if (!job->succeeded && command->step != STEP_CHECK)
        remove_output(job->output);
    return job->succeeded;
}

/* ---- The whole command ---- */

static bool is_source(Input input)
{
    return input.kind < INPUT_OBJECT;
}

static bool check_inputs(Command *command)
{
    uint32_t source_count = 0;
    struct stat output, status;
    bool output_exists = command->output && stat(command->output, &output) == 0 && S_ISREG(output.st_mode);
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input input = command->inputs.at[i];
        source_count += is_source(input);
        if (input.kind == INPUT_LINKER_FLAG || strcmp(input.text, "-") == 0)
            continue;
        if (stat(input.text, &status) != 0)
            command_error(command, "no such file or directory: '%s'", input.text);
        else if (output_exists && status.st_dev == output.st_dev && status.st_ino == output.st_ino)
            command_error(command, "input file '%s' is the same as the output file", input.text);
        else if (input.kind == INPUT_HEADER && command->step == STEP_LINK)
            command_error(command, "'%s': a header cannot be linked; precompile it in a command of its own",
                          input.text);
        else if (input.kind == INPUT_OBJECT && command->step != STEP_LINK)
            report_warning(&command->context->diagnostics, WARNING_UNUSED_COMMAND_LINE_ARGUMENT, 0,
                           "%s: 'linker' input unused", input.text);
    }
    if (!command->inputs.count || (!source_count && command->step == STEP_LINK && !links_for_host(command)))
        command_error(command, "no input files");
    if (command->output && source_count > 1 && command->step != STEP_LINK && command->step != STEP_CHECK)
        command_error(command, "cannot specify -o when generating multiple output files");
    return command->context->diagnostics.error_count == 0;
}

static bool check_linked_regions(Command *command, const char *program)
{
    struct stat status;
    Buffer contents = buffer_make(command_arena(command));
    if (command->c.openmp && !command->link.is_relocatable && stat(program, &status) == 0 && S_ISREG(status.st_mode) &&
        read_input(command, program, &contents) && is_elf_file(buffer_bytes(&contents)))
        check_linked_device_code(command->context, buffer_bytes(&contents), command->offload_targets.at,
                                 command->offload_targets.count);
    return !command->context->diagnostics.error_count;
}

static bool has_only_headers(const Command *command)
{
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        if (command->inputs.at[i].kind != INPUT_HEADER)
            return false;
    }
    return true;
}

static bool link_and_check(Command *command, const char *program)
{
    return link_inputs(command, program) && check_linked_regions(command, program);
}

bool run_command(Command *command)
{
    return run_command_with(command, link_and_check);
}

bool run_command_with(Command *command, Joiner *join)
{
    configure_diagnostics(command, &command->context->diagnostics);
    for (uint32_t i = 0; i < command->unserved_gpus.count; i++)
        report_warning(&command->context->diagnostics, WARNING_UNUSED_COMMAND_LINE_ARGUMENT, 0,
                       "Heddle writes no code for %s, so the program will not use such a card",
                       command->unserved_gpus.at[i]);
    if (command->step == STEP_LINK && has_only_headers(command))
        command->step = STEP_OBJECT;
    if (!check_inputs(command))
        return false;
    const char *program = command->output ? command->output : "a.out";
    if (command->step == STEP_LINK && !links_for_host(command))
        return run_job(&(Job){.command = command, .output = program}, build_joined);

    bool succeeded = true;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input *input = &command->inputs.at[i];
        if (!is_source(*input))
            continue;
        Job job = {.command = command, .input = *input, .is_scratch = command->step == STEP_LINK};
        if (job.is_scratch)
            job.output = scratch_file(command, input->text, ".o");
        else
            job.output = command->output ? command->output : default_output(&job);
        succeeded &= job.output && run_job(&job, build_source);
        *input = (Input){INPUT_OBJECT, job.output};
    }
    if (command->step != STEP_LINK)
        return succeeded;
    if (succeeded && join(command, program))
        return true;
    remove_output(program);
    return false;
}
