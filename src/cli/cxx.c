/* Runs the C++ compiler around the split of a CUDA or HIP source.
 *
 * The host's side is compiled first, because its symbols tell which instances of kernel templates the program uses. */
#include "cli/cxx.h"
#include "abi/cuda.h"
#include "base/text.h"
#include "cli/files.h"
#include "compile/portable.h"
#include "driver/cuda_unit.h"
#include "front/cuda/cuda.h"
#include "ir/stored/stored.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A build that uses one compiler for everything may have Heddle, nvcc or hipcc in CXX too. */
const char *host_compiler(const Command *command)
{
    const char *named = command->cuda.host_compiler;
    struct stat status;
    if (named && stat(named, &status) == 0 && S_ISDIR(status.st_mode))
        return arena_printf(command_arena(command), "%s/g++", named);
    if (!named && command->cuda.dialect == DIALECT_HEDDLE)
        named = getenv("CXX");
    return named && named[strspn(named, " ")] && !strstr(path_file_name(named), "heddle") ? named : "g++";
}

static bool has_file(Arena *arena, const char *folder, const char *name)
{
    return access(arena_printf(arena, "%s/%s", folder, name), R_OK) == 0;
}

static void demote_if_toolkit(Arena *arena, const char *folder, StringArray *arguments)
{
    if (has_file(arena, folder, "cuda_runtime.h") || has_file(arena, folder, "hip/hip_runtime.h"))
        array_push(arena, arguments, arena_printf(arena, "-isystem%s", folder));
}

/* Heddle's headers must win over a toolkit's that -I names. As a system folder, that one is searched later. */
static void add_header_folders(const Command *command, const char *toolkit, StringArray *arguments)
{
    Arena *arena = command_arena(command);
    StringArray folders = command->c.folders, flags = command->cuda.host_flags;
    array_push(arena, arguments, arena_printf(arena, "-isystem%s/include", toolkit));
    for (uint32_t i = 0; i < folders.count; i++)
        demote_if_toolkit(arena, folders.at[i], arguments);
    for (uint32_t i = 0; i < flags.count; i++) {
        if (strcmp(flags.at[i], "-I") == 0 && i + 1 < flags.count)
            demote_if_toolkit(arena, flags.at[++i], arguments);
        else if (starts_with(flags.at[i], "-I"))
            demote_if_toolkit(arena, flags.at[i] + strlen("-I"), arguments);
    }
}

StringArray host_compiler_arguments(const Command *command, const char *toolkit, InputKind kind)
{
    Arena *arena = command_arena(command);
    StringArray arguments = {0};
    const char *compiler = host_compiler(command);
    if (access(compiler, X_OK) == 0)
        array_push(arena, &arguments, compiler);
    else
        add_words(arena, &arguments, compiler);
    add_header_folders(command, toolkit, &arguments);
    for (uint32_t i = 0; i < command->cuda.host_flags.count; i++) {
        const char *flag = command->cuda.host_flags.at[i];
        bool is_for_other_language = kind == INPUT_HOST_C && strstr(flag, "-std=c++");
        bool would_hide_files = strcmp(flag, "-P") == 0 && command->step != STEP_PREPROCESS;
        if (!is_for_other_language && !would_hide_files)
            array_push(arena, &arguments, flag);
    }
    add_words(arena, &arguments, command->c.openmp ? "-fopenmp" : "");
    add_words(arena, &arguments, command->link.is_shared ? "-fPIC" : "");
    return arguments;
}

static StringArray begin_arguments(const CxxSource *source, const char *words)
{
    Arena *arena = command_arena(source->command);
    const char *toolkit = arena_printf(arena, "%s/toolkit", source->own_folder);
    StringArray arguments = host_compiler_arguments(source->command, toolkit, source->input.kind);
    if (source->input.kind == INPUT_CUDA || source->command->cuda.dialect == DIALECT_NVCC)
        add_words(arena, &arguments,
                  "-D__NVCC__ -D__CUDACC_VER_MAJOR__=" CUDA_MAJOR " -D__CUDACC_VER_MINOR__=" CUDA_MINOR
                  " -D__CUDACC_VER_BUILD__=0");
    add_words(arena, &arguments, source->input.kind == INPUT_HOST_C ? "-x c" : "-x c++");
    add_words(arena, &arguments, words);
    return arguments;
}

/* A source is read more than once, but a pipe gives its text only once. */
static bool rewind_standard_input(CxxSource *source)
{
    Command *command = source->command;
    if (!source->piped.arena) {
        source->piped = buffer_make(&source->context->arena);
        if (!read_input(command, "-", &source->piped))
            return false;
    }
    const char *path = scratch_file(command, "input", "");
    if (!path || !write_scratch_file(command, path, buffer_bytes(&source->piped)))
        return false;
    if (freopen(path, "r", stdin))
        return true;
    command_error(command, "cannot read '%s': %s", path, strerror(errno));
    return false;
}

static bool run_host_compiler(CxxSource *source, StringArray arguments, const char *path, Buffer *out)
{
    if (strcmp(path, "-") == 0 && !rewind_standard_input(source))
        return false;
    array_push(command_arena(source->command), &arguments, path);
    return capture_tool(source->command, "C++ compiler", arguments, out);
}

/* ---- Preprocessing ---- */

/* hipcc takes all C++ for HIP, and so declares nothing of HIP's unasked. */
static const char *first_header(const CxxSource *source)
{
    if (source->command->cuda.dialect == DIALECT_HIPCC)
        return "heddle/hipcc.h";
    return source->input.kind == INPUT_HIP ? "hip/hip_runtime.h" : "cuda_runtime.h";
}

static bool run_preprocessor(CxxSource *source, const char *flags, Buffer *out)
{
    Arena *arena = command_arena(source->command);
    InputKind kind = source->input.kind;
    StringArray arguments = begin_arguments(source, flags);
    if (kind == INPUT_CUDA)
        add_words(arena, &arguments, "-D__CUDACC__");
    if (kind == INPUT_HIP)
        add_words(arena, &arguments, "-D__HIPCC__ -D__HIP__ -D__HIP_PLATFORM_AMD__");
    if (!IS_AMONG(kind, INPUTS_HOST_ONLY)) {
        add_words(arena, &arguments, "-D__HEDDLE_CUDA__ -include");
        add_words(arena, &arguments, first_header(source));
    }
    add_words(arena, &arguments, "-E");
    bool succeeded = run_host_compiler(source, arguments, source->input.text, out);
    list_included_files(source->context, buffer_bytes(out), &source->files);
    return succeeded;
}

static const uint8_t *find_text(const Buffer *text, const char *wanted)
{
    return text->size ? memmem(text->at, text->size, wanted, strlen(wanted)) : NULL;
}

/* Whether the preprocessor may have tested the macro. The text for the host has the definitions that flags made. */
static bool may_test_macro(const CxxSource *source, const char *macro)
{
    for (uint32_t i = 0; i < source->files.dependencies.count; i++) {
        if (file_mentions(source->files.dependencies.at[i].path->text, macro))
            return true;
    }
    return find_text(&source->piped, macro) || find_text(&source->text, macro);
}

/* Where one of the program's own files first has this text; or 0. */
static SourceLoc find_mention(CxxSource *source, const char *wanted)
{
    for (uint32_t i = 0; i < source->files.dependencies.count; i++) {
        Dependency file = source->files.dependencies.at[i];
        Buffer text = buffer_make(&source->context->arena);
        if (file.is_system || access(file.path->text, R_OK) != 0 ||
            !read_input(source->command, file.path->text, &text))
            continue;
        const uint8_t *found = find_text(&text, wanted);
        if (found)
            return sources_add_text(source->context->sources, file.path, buffer_bytes(&text), 0) +
                   (SourceLoc)(found - text.at);
    }
    return 0;
}

static bool has_included(const CxxSource *source, const char *part_of_path)
{
    for (uint32_t i = 0; i < source->files.dependencies.count; i++) {
        if (strstr(source->files.dependencies.at[i].path->text, part_of_path))
            return true;
    }
    return false;
}

/* Their headers are usually missing. If a toolkit has put them on the path, they are of no use either. */
static void refuse_libraries(CxxSource *source, bool is_preprocessed)
{
    static const char *const libraries[] = {"thrust", "cub/device", "hipcub/device", "rocprim"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        bool is_included = has_included(source, arena_printf(&source->context->arena, "include/%s/", libraries[i]));
        if (is_preprocessed && !is_included)
            continue;
        SourceLoc loc = find_mention(source, arena_printf(&source->context->arena, "<%s/", libraries[i]));
        if (loc || is_included)
            report_error(&source->context->diagnostics, loc, "the library %s is not supported", libraries[i]);
    }
}

bool preprocess_cxx(CxxSource *source)
{
    const Command *command = source->command;
    source->text = buffer_make(&source->context->arena);
    source->own_folder = find_own_folder(source->command);
    if (!source->own_folder)
        return false;
    if (command->step == STEP_PREPROCESS)
        return run_preprocessor(source, command->c.list_macros_only ? "-dM" : "", &source->text);
    if (IS_AMONG(source->input.kind, INPUTS_HOST_ONLY))
        return !command->dependencies.is_wanted || run_preprocessor(source, "-w", &source->text);
    bool succeeded = run_preprocessor(source, "-dD", &source->text);
    /* hipcc takes .cu files too, and so many HIP programs keep that suffix. */
    if (succeeded && source->input.kind == INPUT_CUDA && has_included(source, "/hip/hip_runtime.h")) {
        source->input.kind = INPUT_HIP;
        source->text.size = 0;
        succeeded = run_preprocessor(source, "-w -dD", &source->text);
    }
    refuse_libraries(source, succeeded);
    return succeeded && !source->context->diagnostics.error_count;
}

static bool preprocess_for_device(CxxSource *source, Bytes *text)
{
    bool is_hip = source->input.kind == INPUT_HIP;
    *text = buffer_bytes(&source->text);
    if (!may_test_macro(source, is_hip ? "__HIP_DEVICE_COMPILE__" : "__CUDA_ARCH__"))
        return true;
    Buffer again = buffer_make(&source->context->arena);
    const char *flags = is_hip
                            ? "-w -dD -D__HIP_DEVICE_COMPILE__"
                            : arena_printf(again.arena, "-w -dD -D__CUDA_ARCH__=%u0", cuda_capability(source->command));
    bool succeeded = run_preprocessor(source, flags, &again);
    *text = buffer_bytes(&again);
    return succeeded;
}

/* ---- The two sides ---- */

static bool compile_host_side(CxxSource *source, Buffer *assembly)
{
    Command *command = source->command;
    Buffer text = buffer_make(&source->context->arena);
    COptions options = preprocessed_cxx_options(command);
    options.openmp = command->c.openmp;
    Bytes needed = drop_unused_special_functions(text.arena, buffer_bytes(&source->text));
    if (!write_host_side(source->context, &options, needed, &text))
        return false;
    /* What only device code uses looks unused now. The symbols must be in the assembly, so there is no LTO. */
    StringArray arguments = begin_arguments(source, "-Wno-unused -Wno-unused-parameter -Wno-unknown-pragmas "
                                                    "-Wno-attributes -fno-lto -masm=att -S -o - -x c++-cpp-output");
    bool is_only_for_symbols = command->cuda.is_device_only || command->cuda.portable_suffix;
    add_words(command_arena(command), &arguments, is_only_for_symbols ? "-O0 -g0 -w" : "");
    const char *path = scratch_file(command, source->input.text, ".ii");
    return path && write_scratch_file(command, path, buffer_bytes(&text)) &&
           run_host_compiler(source, arguments, path, assembly);
}

static void remove_all(char *text, const char *part)
{
    size_t length = strlen(part);
    while ((text = strstr(text, part)))
        memmove(text, text + length, strlen(text + length) + 1);
}

/* A kernel's demangled symbol is C++ that names it. */
static bool name_kernels(CxxSource *source, KernelRequests *kernels)
{
    Command *command = source->command;
    Buffer symbols = buffer_make(&source->context->arena), names = buffer_make(&source->context->arena);
    if (!kernels->count)
        return true;
    for (uint32_t i = 0; i < kernels->count; i++)
        buffer_printf(&symbols, "%s\n", kernels->at[i].symbol);
    const char *path = scratch_file(command, "kernels", ".txt");
    StringArray arguments = {0};
    add_words(command_arena(command), &arguments, "c++filt --no-recurse-limit");
    if (!path || !write_scratch_file(command, path, buffer_bytes(&symbols)))
        return false;
    array_push(command_arena(command), &arguments, arena_printf(command_arena(command), "@%s", path));
    if (!capture_tool(command, "demangler", arguments, &names))
        return false;
    char *rest = buffer_string(&names);
    remove_all(rest, "(anonymous namespace)::");
    for (uint32_t i = 0; i < kernels->count; i++) {
        const char *text = rest ? strsep(&rest, "\n") : kernels->at[i].symbol;
        text = kernels->at[i].text = without_host_closures(&source->context->arena, text);
        if (strstr(text, "{lambda("))
            report_error(&source->context->diagnostics, 0,
                         "'%s': a lambda that is passed to a kernel must be marked '__device__', in '%s'",
                         source->input.text, text);
        else if (strstr(text, ")::") || strstr(text, "<main::") || strstr(text, " main::"))
            report_error(&source->context->diagnostics, 0,
                         "'%s': a type that is local to a host function cannot be passed to a kernel, as it is to '%s'",
                         source->input.text, text);
    }
    return !source->context->diagnostics.error_count;
}

static Module *compile_both_sides(CxxSource *source, HostSymbols *host, Buffer *assembly)
{
    DeviceSide side = {
        .path = source->input.text, .is_hip = source->input.kind == INPUT_HIP, .kernels = &host->kernels};
    if (!compile_host_side(source, assembly) || !preprocess_for_device(source, &side.text))
        return NULL;
    *host = read_host_symbols(source->context, buffer_string(assembly));
    return name_kernels(source, &host->kernels) ? translate_device_side(source->command, source->context, &side) : NULL;
}

static uint32_t unit_flags(CxxSource *source)
{
    if (source->input.kind != INPUT_HIP)
        return 0;
    return CUDA_UNIT_HIP | (may_test_macro(source, "__GFX9__") ? CUDA_UNIT_ASSUMES_WAVES_OF_32 : 0);
}

bool compile_cxx(CxxSource *source, Buffer *assembly)
{
    if (IS_AMONG(source->input.kind, INPUTS_HOST_ONLY))
        return run_host_compiler(source, begin_arguments(source, "-fno-lto -S -o -"), source->input.text, assembly);
    HostSymbols host;
    Module *module = compile_both_sides(source, &host, assembly);
    return module && write_unit_table(&host, module, unit_flags(source), assembly);
}

bool compile_portable_code(CxxSource *source, Buffer *out)
{
    Command *command = source->command;
    if (IS_AMONG(source->input.kind, INPUTS_HOST_ONLY)) {
        command_error(command, "'%s' is not CUDA or HIP, so it has no device code", source->input.text);
        return false;
    }
    HostSymbols host;
    Buffer assembly = buffer_make(&source->context->arena);
    Module *module = compile_both_sides(source, &host, &assembly);
    PortableOptions options = {device_code_target(command), unit_flags(source), .has_line_tables = true,
                               .is_relocatable = command->cuda.is_relocatable};
    if (!module || !write_portable_ptx(module, options, out))
        return false;
    /* A program that expects a binary passes the file's bytes to the driver, which needs the end of a text marked. */
    if (strcmp(command->cuda.portable_suffix, ".ptx") != 0)
        buffer_u8(out, '\0');
    return true;
}

Module *read_device_module(CxxSource *source)
{
    HostSymbols host;
    Buffer assembly = buffer_make(&source->context->arena), image = buffer_make(&source->context->arena);
    Module *module = compile_both_sides(source, &host, &assembly);
    if (!module)
        return NULL;
    /* As when a program loads it, only the kernels are called from outside. */
    for_each_global (module, global) {
        if (global->body)
            global->linkage = global->attributes & ATTR_KERNEL ? LINKAGE_EXTERNAL : LINKAGE_INTERNAL;
    }
    write_stored_module(module, &image);
    return read_stored_module(source->context, source->command->offload_targets.at[0], buffer_bytes(&image));
}
