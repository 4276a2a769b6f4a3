/* The library's compiler. Each compilation has a context of its own; only copies of its results outlive the call. */
#include "driver/cuda_unit.h"
#include "heddle.h"
#include "ir/link.h"
#include "runtime/device/device.h"

#include <stdlib.h>
#include <string.h>

#define ANY_TARGET "any"

struct hd_program {
    Pool pool;
    Arena arena;
    Bytes code;
    const char *log;
    StringArray symbols;
    Array(hd_diagnostic) diagnostics;
};

typedef struct Compilation {
    const hd_file *files;
    size_t file_count, source_count;
    const char *target;
    const char *const *flags, *const *expressions;
    StringArray symbols; /* by expression */
    Command command;
    Buffer code, log;
    bool succeeded;
    SourcePosition *positions; /* of the diagnostics */
    hd_program *program;
} Compilation;

const char *hd_version(void)
{
    return HEDDLE_VERSION;
}

static Bytes file_text(const hd_file *file)
{
    const char *text = file->text ? file->text : "";
    return (Bytes){(const uint8_t *)text, file->text && file->size ? file->size : strlen(text)};
}

static bool read_flags(Compilation *c)
{
    Command *command = &c->command;
    Arena *arena = command_arena(command);
    StringArray words = {0};
    Target gpu;
    if (target_of_processor(c->target, &gpu)) {
        array_push(arena, &words, arena_printf(arena, "--target=%s", target_triple(gpu)));
        if (gpu.arch != ARCH_BLOCKS)
            array_push(arena, &words, arena_printf(arena, "-mcpu=%s", c->target));
    } else if (strcmp(c->target, ANY_TARGET) != 0) {
        array_push(arena, &words, "-fPIC");
        array_push(arena, &words,
                   arena_printf(arena, "-march=%s", strcmp(c->target, "cpu") == 0 ? "native" : c->target));
    }
    for (const char *const *flag = c->flags; flag && *flag; flag++)
        array_push(arena, &words, *flag);
    if (!parse_command(command, (int)words.count, (char **)words.at))
        return false;
    if (command->inputs.count || command->output || command->dependencies.is_wanted || command->answer ||
        command->emits_stored_ir || command->precompiled_header || command->emits_precompiled_header)
        command_error(command, "the flags may not name inputs or outputs, or ask for anything but compiling");
    return !command->context->diagnostics.error_count;
}

static InputKind source_kind(const Command *command, const char *name)
{
    static const Input suffixes[] = {{INPUT_LLVM, ".ll"}, {INPUT_CUDA, ".cu"}, {INPUT_HIP, ".hip"}};
    if (command->language != INPUT_BY_SUFFIX)
        return command->language;
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++) {
        if (strcmp(dot, suffixes[i].text) == 0)
            return suffixes[i].kind;
    }
    return INPUT_C;
}

static void compile_device_code(Compilation *c, const MemoryHeader *file, bool is_hip)
{
    Command *command = &c->command;
    if (c->source_count > 1 || command->step == STEP_ASSEMBLY)
        report_fatal(&command->context->diagnostics, 0, "a CUDA or HIP source is compiled alone, and not with '-S'");
    DeviceSource source = {.path = file->name, .text = file->text, .is_hip = is_hip};
    for (const char *const *expression = c->expressions; expression && *expression; expression++)
        array_push(command_arena(command), &source.expressions, *expression);
    c->succeeded = compile_device_source(command, &source, &c->code);
    c->symbols = source.symbols;
}

/* Gives null after an error, or after preprocessing. */
static Module *translate_file(Compilation *c, const MemoryHeader *file)
{
    Command *command = &c->command;
    CSource source = {.path = file->name, .text = file->text};
    InputKind kind = source_kind(command, source.path);
    if (kind > INPUT_LLVM)
        report_fatal(&command->context->diagnostics, 0,
                     "the library compiles only C and LLVM IR, or one CUDA or HIP source");
    if (command->step != STEP_PREPROCESS)
        return translate_source(command, command->context, kind, &source);
    c->succeeded = c_preprocess(command->context, &command->c, &source, &c->code);
    return NULL;
}

static void compile(void *argument)
{
    Compilation *c = argument;
    Command *command = &c->command;
    Context *context = command->context;
    if (!c->source_count || c->source_count > c->file_count || !c->target)
        report_fatal(&context->diagnostics, 0, "a source and a target are needed");
    if (!read_flags(c))
        return;
    configure_diagnostics(command, &context->diagnostics);

    MemoryHeader *headers = arena_uninitialized(&context->arena, MemoryHeader, c->file_count);
    for (size_t i = 0; i < c->file_count; i++)
        headers[i] = (MemoryHeader){c->files[i].name ? c->files[i].name : "<source>", file_text(&c->files[i])};
    command->c.user_headers = (MemoryHeaders){headers + c->source_count, (uint32_t)(c->file_count - c->source_count)};
    InputKind kind = source_kind(command, headers[0].name);
    if (IS_AMONG(kind, INPUT_CUDA, INPUT_HIP)) {
        compile_device_code(c, &headers[0], kind == INPUT_HIP);
        return;
    }
    if ((c->expressions && *c->expressions) || strcmp(c->target, ANY_TARGET) == 0)
        report_fatal(&context->diagnostics, 0,
                     "name expressions, and the target '" ANY_TARGET "', are for CUDA and HIP");
    Module *module = translate_file(c, &headers[0]);
    for (size_t i = 1; i < c->source_count; i++) {
        const Module *other = translate_file(c, &headers[i]);
        if (module && other)
            link_module(module, other);
    }
    if (!module || context->diagnostics.error_count)
        return;
    CompileOptions options = command->compile;
    options.output = output_kind(command);
    options.log = &c->log;
    c->succeeded = command->step == STEP_CHECK || compile_module(module, &options, &c->code);
}

/* What still needs the context's memory. */
static void finish_text(void *argument)
{
    Compilation *c = argument;
    Context *context = c->command.context;
    c->positions = arena_uninitialized(&context->arena, SourcePosition, context->diagnostics.list.count);
    for (uint32_t i = 0; i < context->diagnostics.list.count; i++)
        c->positions[i] = source_position(context->sources, context->diagnostics.list.at[i].loc);
    render_diagnostics(&context->diagnostics, c->command.colour == COLOUR_ALWAYS, &c->log);
    buffer_string(&c->log);
    buffer_string(&c->code);
}

static const char *keep_string(hd_program *program, const char *text)
{
    return text ? arena_copy(&program->arena, text, strlen(text) + 1) : NULL;
}

static void keep_results(void *argument)
{
    Compilation *c = argument;
    hd_program *program = c->program;
    Context *context = c->command.context;
    if (pool_guard(&context->pool, finish_text, c) != ESCAPE_NONE)
        pool_escape(&program->pool, ESCAPE_OUT_OF_MEMORY);

    program->log = keep_string(program, (const char *)c->log.at);
    if (c->succeeded && !context->diagnostics.error_count)
        program->code = (Bytes){arena_copy(&program->arena, c->code.at, c->code.size + 1), c->code.size};
    for (uint32_t i = 0; program->code.at && i < c->symbols.count; i++)
        array_push(&program->arena, &program->symbols, keep_string(program, c->symbols.at[i]));
    for (uint32_t i = 0; i < context->diagnostics.list.count; i++) {
        const Diagnostic *found = &context->diagnostics.list.at[i];
        SourcePosition position = c->positions[i];
        hd_diagnostic kept = {(hd_severity)min_u32(found->severity, SEVERITY_ERROR),
                              keep_string(program, position.file ? position.file->text : NULL),
                              position.line,
                              position.column,
                              keep_string(program, found->message),
                              keep_string(program, found->option)};
        array_push(&program->arena, &program->diagnostics, kept);
    }
}

static hd_status run_compilation(Compilation c, hd_program **program)
{
    Context *context = c.command.context = context_create();
    c.program = calloc(1, sizeof *c.program);
    bool has_memory = context && c.program;
    if (has_memory) {
        c.code = c.log = buffer_make(&context->arena);
        c.program->arena = arena_make(&c.program->pool);
        has_memory = context_guard(context, compile, &c) != ESCAPE_OUT_OF_MEMORY &&
                     pool_guard(&c.program->pool, keep_results, &c) == ESCAPE_NONE;
    }
    if (context)
        context_destroy(context);
    *program = has_memory ? c.program : NULL;
    if (has_memory)
        return c.program->code.at ? HD_OK : HD_ERROR;
    hd_program_free(c.program);
    return HD_OUT_OF_MEMORY;
}

hd_status hd_compile(const hd_file *files, size_t file_count, const char *target, const char *const *flags,
                     hd_program **program)
{
    return hd_compile_sources(files, file_count, 1, target, flags, program);
}

hd_status hd_compile_sources(const hd_file *files, size_t file_count, size_t source_count, const char *target,
                             const char *const *flags, hd_program **program)
{
    return run_compilation((Compilation){files, file_count, source_count, target, .flags = flags}, program);
}

hd_status hd_compile_named(const hd_file *files, size_t file_count, const char *const *expressions, const char *target,
                           const char *const *flags, hd_program **program)
{
    return run_compilation((Compilation){files, file_count, 1, target, flags, .expressions = expressions}, program);
}

const char *hd_program_symbol(const hd_program *program, size_t index)
{
    return index < program->symbols.count ? program->symbols.at[index] : NULL;
}

const void *hd_program_code(const hd_program *program, size_t *size)
{
    if (size)
        *size = program->code.size;
    return program->code.at;
}

const hd_diagnostic *hd_program_diagnostic(const hd_program *program, size_t index)
{
    return index < program->diagnostics.count ? &program->diagnostics.at[index] : NULL;
}

const char *hd_program_log(const hd_program *program)
{
    return program->log;
}

void hd_program_free(hd_program *program)
{
    if (program)
        pool_release(&program->pool);
    free(program);
}
