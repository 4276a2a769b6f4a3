/* Every option, with clang's spelling and meaning. One that would change what a program means is honoured or
 * refused; one that only tunes code is accepted. */
#include "driver/options.h"

#include "base/text.h"
#include "driver/cpu_options.h"
#include "front/features.h"

#include <stdlib.h>
#include <string.h>

/* ---- Actions that many options share ---- */

static void *field_of(Command *command, Use use)
{
    return (char *)command + use.option->field;
}

static void set_flag(Command *command, Use use)
{
    *(bool *)field_of(command, use) = use.is_on;
}

static void clear_flag(Command *command, Use use)
{
    *(bool *)field_of(command, use) = !use.is_on;
}

static void set_enumeration(Command *command, Use use)
{
    *(unsigned *)field_of(command, use) = use.is_on ? (unsigned)use.option->number : 0;
}

static void set_text(Command *command, Use use)
{
    *(const char **)field_of(command, use) = use.value;
}

static void append_value(Command *command, Use use)
{
    array_push(command_arena(command), (StringArray *)field_of(command, use), use.value);
}

static void append_text(Command *command, Use use)
{
    array_push(command_arena(command), (StringArray *)field_of(command, use), use.text);
}

static void refuse(Command *command, Use use)
{
    if (use.is_on)
        command_error(command, "unsupported option '%s'", use.text);
}

void refuse_value(Command *command, Use use)
{
    command_error(command, "unsupported argument '%s' to option '%s'", use.value, use.option->name);
}

/* The position of the value among the choices; else -1 and an error. */
static int choose(Command *command, Use use, const char *choices)
{
    int position = find_choice(choices, use.value);
    if (position < 0)
        refuse_value(command, use);
    return position;
}

static void set_choice(Command *command, Use use)
{
    *(unsigned *)field_of(command, use) = (unsigned)max_i64(choose(command, use, use.option->choices), 0);
}

static void check_choice(Command *command, Use use)
{
    choose(command, use, use.option->choices);
}

void for_each_item(Command *command, Use use, void (*apply)(Command *, Use))
{
    char *rest = arena_printf(command_arena(command), "%s", use.value);
    while ((use.value = strsep(&rest, ",")))
        apply(command, use);
}

/* ---- Steps and inputs ---- */

static void stop_after(Command *command, Use use)
{
    if (use.option->number > (int)command->step)
        command->step = (LastStep)use.option->number;
}

static void set_language(Command *command, Use use)
{
    if (strcmp(use.value, "cu") == 0)
        use.value = "cuda";
    int kind = choose(command, use, "none c c-header cpp-output ir assembler assembler-with-cpp c++ cuda hip ");
    command->language = kind < 0 ? INPUT_BY_SUFFIX : (InputKind)kind;
}

static void set_standard(Command *command, Use use)
{
    static const struct {
        const char *year;
        CStandard standard;
    } years[] = {{"89", STANDARD_C89},   {"90", STANDARD_C89},   {"1990", STANDARD_C89}, {"199409", STANDARD_C89},
                 {"99", STANDARD_C99},   {"9x", STANDARD_C99},   {"1999", STANDARD_C99}, {"11", STANDARD_C11},
                 {"1x", STANDARD_C11},   {"2011", STANDARD_C11}, {"17", STANDARD_C17},   {"18", STANDARD_C17},
                 {"2017", STANDARD_C17}, {"2018", STANDARD_C17}, {"23", STANDARD_C23},   {"2x", STANDARD_C23},
                 {"2024", STANDARD_C23}};
    static const char *const dialects[] = {"gnu", "c", "iso9899:"};
    const char *name = use.value ? use.value : "c89";
    if (strstr(name, "++")) {
        command->cuda.standard = name;
        return;
    }
    for (size_t d = 0; d < COUNT_OF(dialects); d++) {
        size_t length = strlen(dialects[d]);
        for (size_t y = 0; y < COUNT_OF(years); y++) {
            if (strncmp(name, dialects[d], length) == 0 && strcmp(name + length, years[y].year) == 0) {
                command->c.standard = years[y].standard;
                command->c.is_strict = d > 0;
                return;
            }
        }
    }
    refuse_value(command, use);
}

static void set_default_stream(Command *command, Use use)
{
    if (choose(command, use, "per-thread legacy null ") == 0)
        add_host_compiler_flags(command, (Use){.value = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"});
}

static void add_macro(Command *command, Use use)
{
    array_push(command_arena(command), &command->c.macros, (MacroOption){use.value, use.option->name[1] == 'U'});
}

enum { ONLY_USER_HEADERS = 1, ONLY_DEPENDENCIES = 2 };

static void want_dependencies(Command *command, Use use)
{
    command->dependencies.is_wanted = true;
    command->dependencies.skips_system_headers = use.option->number & ONLY_USER_HEADERS;
    if (use.value)
        command->dependencies.path = use.value;
    if (use.option->number & ONLY_DEPENDENCIES) {
        command->dependencies.replaces_output = true;
        command->step = STEP_PREPROCESS;
    }
}

const char *quote_for_make(Arena *arena, const char *path)
{
    Buffer quoted = buffer_make(arena);
    size_t backslashes = 0;
    for (; *path; path++) {
        if (*path == ' ' || *path == '\t' || *path == '#')
            buffer_fill(&quoted, '\\', backslashes + 1);
        else if (*path == '$')
            buffer_u8(&quoted, '$');
        buffer_u8(&quoted, (uint8_t)*path);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
    return buffer_string(&quoted);
}

static void add_quoted_target(Command *command, Use use)
{
    use.value = quote_for_make(command_arena(command), use.value);
    append_value(command, use);
}

static void apply_joined_option(Command *command, Use use)
{
    Use inner;
    if (!find_option(use.value, &inner) || inner.option->form == FORM_SEPARATE || inner.option->form == FORM_BOTH ||
        (inner.option->form == FORM_EITHER && !*inner.value))
        refuse_value(command, use);
    else if (inner.option->apply)
        inner.option->apply(command, inner);
}

static void add_preprocessor_flags(Command *command, Use use)
{
    for_each_item(command, use, apply_joined_option);
}

static void add_assembler_flags(Command *command, Use use)
{
    for_each_item(command, use, append_value);
}

static void add_linker_flag(Command *command, Use use)
{
    array_push(command_arena(command), &command->inputs, (Input){INPUT_LINKER_FLAG, use.value});
}

static void add_linker_flags(Command *command, Use use)
{
    for_each_item(command, use, add_linker_flag);
}

static void forward_to_linker(Command *command, Use use)
{
    add_linker_flag(command, (Use){.value = use.option->name});
    if (use.value)
        add_linker_flag(command, use);
}

static void export_symbols(Command *command, Use use)
{
    use.value = "--export-dynamic";
    add_linker_flag(command, use);
}

static void link_nothing_else(Command *command, Use use)
{
    command->link.no_start_files = command->link.no_default_libraries = use.is_on;
}

static void search_no_headers(Command *command, Use use)
{
    command->no_system_headers = command->no_own_headers = use.is_on;
}

/* ---- Code ---- */

enum { USUAL_PROTECTED_BUFFER = 8 };

static void set_optimization(Command *command, Use use)
{
    const char *level = use.value;
    command->c.optimize_size = strcmp(level, "s") == 0 || strcmp(level, "z") == 0;
    if (*level && !level[strspn(level, "0123456789")])
        command->compile.opt_level = (uint32_t)min_u64(strtoul(level, NULL, 10), 3);
    else if (choose(command, use, " g s z fast ") >= 0)
        command->compile.opt_level = *level && *level != 'g' ? 2 : 1;
    command->is_ofast = strcmp(level, "fast") == 0;
    if (command->is_ofast)
        array_push(command_arena(command), &command->float_flags, use.text);
}

static void set_unrolling(Command *command, Use use)
{
    command->lower.loop_hint.unroll = use.is_on ? UNROLL_UNSET : UNROLL_NEVER;
}

static void set_vectorizing(Command *command, Use use)
{
    command->lower.loop_hint.vectorize = use.is_on ? VECTORIZE_UNSET : VECTORIZE_NEVER;
}

/* gcc's other parameters are limits and costs of its optimizer. */
static void set_parameter(Command *command, Use use)
{
    static const char name[] = "ssp-buffer-size=";
    if (starts_with(use.value, name))
        command->protects_small_buffers = strtoul(use.value + strlen(name), NULL, 10) < USUAL_PROTECTED_BUFFER;
}

enum { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL };

static void set_debug_level(Command *command, Use use)
{
    command->compile.has_line_tables = use.option->number >= DEBUG_LINES;
    command->lower.debug_info = use.option->number == DEBUG_FULL;
}

static void add_prefix_map(Command *command, Use use)
{
    array_push(command_arena(command), &command->c.prefix_maps, use.value);
    array_push(command_arena(command), &command->compile.prefix_maps, use.value);
}

static void set_visibility(Command *command, Use use)
{
    int position = choose(command, use, "default hidden protected internal ");
    if (position >= 0)
        command->lower.visibility = position > VISIBILITY_PROTECTED ? VISIBILITY_HIDDEN : (Visibility)position;
}

static void set_openmp_library(Command *command, Use use)
{
    command->c.openmp = choose(command, use, "libgomp libomp libiomp5 ") >= 0;
}

static void set_check(Command *command, Use use)
{
    bool adds = use.option->number, turns_on = adds && field_of(command, use) == &command->lower.checks;
    unsigned checks = 0;
    if (!use.value || (!turns_on && (strcmp(use.value, "all") == 0 || strcmp(use.value, "undefined") == 0)))
        checks = ALL_CHECKS;
    else if (strcmp(use.value, "nonnull-attribute") == 0)
        checks = CHECK_NONNULL_ARGUMENTS;
    else if (strcmp(use.value, "returns-nonnull-attribute") == 0)
        checks = CHECK_NONNULL_RESULTS;
    else if (turns_on)
        refuse_value(command, use);
    uint8_t *set = field_of(command, use);
    *set = (uint8_t)(adds ? *set | checks : *set & ~checks);
}

static void set_checks(Command *command, Use use)
{
    if (use.value)
        for_each_item(command, use, set_check);
    else
        set_check(command, use);
}

/* ---- Messages ---- */

static void set_colour(Command *command, Use use)
{
    if (use.value)
        command->colour = (Colour)max_i64(choose(command, use, "auto never always "), 0);
    else
        command->colour = use.is_on ? COLOUR_ALWAYS : COLOUR_NEVER;
}

static void set_error_limit(Command *command, Use use)
{
    command->error_limit = use.value ? (uint32_t)strtoul(use.value, NULL, 10) : 1;
}

static void want_remarks(Command *command, Use use)
{
    if (strstr(use.value, "vector") || strcmp(use.value, ".*") == 0)
        set_flag(command, use);
}

static void answer_with_value(Command *command, Use use)
{
    command->answer = arena_printf(command_arena(command), "%s\n", use.value ? use.value : use.option->value_name);
}

static void set_pedantry(Command *command, Use use)
{
    if (use.option->number || !command->pedantry)
        command->pedantry = use.option->number ? "-pedantic-errors" : "-pedantic";
}

/* As in gcc: what C99 made errors is a warning again. */
static void be_permissive(Command *command, Use use)
{
    static const char *const flags[] = {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
                                        "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
                                        "-Wno-error=return-mismatch"};
    for (size_t i = 0; i < COUNT_OF(flags) && use.is_on; i++)
        array_push(command_arena(command), &command->warning_flags, flags[i]);
}

static void answer_with_ignored_flags(Command *command, Use use)
{
    (void)use;
    Buffer text = buffer_make(command_arena(command));
    list_ignored_flags(&text);
    list_ignored_attributes(&text);
    list_ignored_pragmas(&text);
    command->answer = buffer_string(&text);
}

static void answer_with_help(Command *command, Use use);

#define FIELD(path) .field = offsetof(Command, path)
#define SETS(path) set_flag, FIELD(path)
#define CLEARS(path) clear_flag, FIELD(path)
#define TEXT(path) set_text, FIELD(path)
#define APPENDS(path) append_value, FIELD(path)
#define CHOOSES(path, value) set_enumeration, FIELD(path), .number = (value)
#define ONE_OF(path, words) set_choice, FIELD(path), .choices = (words)
#define HELP(value, text) .value_name = (value), .help = (text)
#define FLOAT_FLAG append_text, FIELD(float_flags)
#define REFUSED .apply = refuse

static const Option options[] = {
    {"-o", FORM_EITHER, TEXT(output), HELP(" FILE", "Write the result to FILE")},
    {"-c", FORM_FLAG, stop_after, .number = STEP_OBJECT, HELP("", "Make objects, and do not link")},
    {"-S", FORM_FLAG, stop_after, .number = STEP_ASSEMBLY, HELP("", "Write assembly")},
    {"-E", FORM_FLAG, stop_after, .number = STEP_PREPROCESS, HELP("", "Only preprocess")},
    {"-fsyntax-only", FORM_FLAG, stop_after, .number = STEP_CHECK, HELP("", "Only check the source")},
    {"-emit-llvm", FORM_FLAG, SETS(emits_llvm), HELP("", "With -S: write the IR as LLVM's text")},
    {"-emit-stored-ir", FORM_FLAG, SETS(emits_stored_ir), HELP("", "Join the inputs into one image of stored IR")},
    {"-x", FORM_EITHER, .apply = set_language, HELP(" LANGUAGE", "Read the files that follow as c, cuda, hip, ir...")},
    {"-std=", FORM_JOINED, .apply = set_standard, HELP("STANDARD", "c89 to c23, or gnu89 to gnu23 (default gnu17)")},
    {"--std=", FORM_JOINED, .apply = set_standard},
    {"-ansi", FORM_FLAG, .apply = set_standard},
    {"-O", FORM_JOINED, .apply = set_optimization, HELP("LEVEL", "0 (default), 1, 2, 3, s, z, g or fast")},
    {"-g", FORM_FLAG, set_debug_level, .number = DEBUG_FULL, HELP("", "Write debug information")},
    {"-g0", FORM_FLAG, set_debug_level, .number = DEBUG_NONE},
    {"-g1", FORM_FLAG, set_debug_level, .number = DEBUG_LINES},
    {"-g2", FORM_FLAG, set_debug_level, .number = DEBUG_FULL},
    {"-g3", FORM_FLAG, set_debug_level, .number = DEBUG_FULL},
    {"-ggdb0", FORM_FLAG, set_debug_level, .number = DEBUG_NONE},
    {"-ggdb", FORM_JOINED, set_debug_level, .number = DEBUG_FULL},
    {"-glldb", FORM_FLAG, set_debug_level, .number = DEBUG_FULL},
    {"-gmlt", FORM_FLAG, set_debug_level, .number = DEBUG_LINES},
    {"-gdwarf", FORM_JOINED, set_debug_level, .number = DEBUG_FULL},
    {"-gline-tables-only", FORM_FLAG, set_debug_level, .number = DEBUG_LINES},
    {"-fdebug-prefix-map=", FORM_JOINED, APPENDS(compile.prefix_maps)},
    {"-fmacro-prefix-map=", FORM_JOINED, APPENDS(c.prefix_maps)},
    {"-ffile-prefix-map=", FORM_JOINED, .apply = add_prefix_map},

    {"-fopenmp", FORM_TOGGLE, SETS(c.openmp), HELP("", "Compile OpenMP, target regions included")},
    {"-fopenmp=", FORM_JOINED, .apply = set_openmp_library},
    {"-fopenmp-simd", FORM_TOGGLE, SETS(c.openmp_simd)},
    {"--offload-arch=", FORM_JOINED, .apply = add_offload_gpus,
     HELP("GPU,...", "Check device code for these GPUs now")},
    {"--cuda-gpu-arch=", FORM_JOINED, .apply = add_offload_gpus},
    {"-fopenmp-targets=", FORM_JOINED, .apply = check_offload_triples},
    {"--offload-targets=", FORM_JOINED, .apply = check_offload_triples},
    {"-Xopenmp-target", FORM_SEPARATE, .apply = add_device_flag},
    {"-Xopenmp-target=", FORM_BOTH, .apply = add_device_flag},
    {"-Xarch_device", FORM_SEPARATE, .apply = add_device_flag},
    {"-Xoffload-linker", FORM_BOTH, .apply = add_device_flag},
    {"-foffload=", FORM_JOINED, .apply = add_gcc_offload_flags},
    {"-foffload-options=", FORM_JOINED, .apply = add_gcc_offload_flags},
    {"--cuda-device-only", FORM_FLAG, SETS(cuda.is_device_only),
     HELP("", "With -S: write a CUDA source's device code")},
    {"--offload-device-only", FORM_FLAG, SETS(cuda.is_device_only)},
    {"-Xcompiler", FORM_SEPARATE, .apply = add_host_compiler_flags,
     HELP(" FLAG,...", "Pass flags to the C++ compiler")},
    {"-Xcompiler=", FORM_JOINED, .apply = add_host_compiler_flags},
    {"--compiler-options", FORM_SEPARATE, .apply = add_host_compiler_flags},
    {"-ccbin", FORM_SEPARATE, TEXT(cuda.host_compiler)},
    {"-ccbin=", FORM_JOINED, TEXT(cuda.host_compiler)},
    {"-arch", FORM_SEPARATE, .apply = set_cuda_architecture},
    {"-arch=", FORM_JOINED, .apply = set_cuda_architecture},
    {"--gpu-architecture=", FORM_JOINED, .apply = set_cuda_architecture},
    {"-gencode", FORM_SEPARATE, .apply = set_cuda_architecture},
    {"-gencode=", FORM_JOINED, .apply = set_cuda_architecture},
    {"-fgpu-rdc", FORM_FLAG, SETS(cuda.is_relocatable)},
    {"-fno-gpu-rdc", FORM_FLAG, CLEARS(cuda.is_relocatable)},
    {"-use_fast_math", FORM_FLAG, SETS(cuda.uses_fast_math)},
    {"--use_fast_math", FORM_FLAG, SETS(cuda.uses_fast_math)},
    {"--default-stream", FORM_SEPARATE, .apply = set_default_stream},
    {"--default-stream=", FORM_JOINED, .apply = set_default_stream},
    {"-Xptxas", FORM_SEPARATE, .apply = check_assembler_hints},
    {"-Xptxas=", FORM_JOINED, .apply = check_assembler_hints},
    {"--ptxas-options=", FORM_JOINED, .apply = check_assembler_hints},
    {"--compiler-options=", FORM_JOINED, .apply = add_host_compiler_flags},
    {"--generate-code", FORM_SEPARATE, .apply = set_cuda_architecture},
    {"--generate-code=", FORM_JOINED, .apply = set_cuda_architecture},
    {"--device-as-default-execution-space", FORM_FLAG, SETS(c.defaults_to_device)},
    {"-dc", FORM_FLAG, stop_after, .number = STEP_OBJECT},
    {"--target=", FORM_JOINED, TEXT(triple), HELP("TRIPLE", "x86_64-*, nvptx64-nvidia-cuda or amdgcn-amd-amdhsa")},
    {"-target", FORM_SEPARATE, TEXT(triple)},
    {"-march=", FORM_JOINED, TEXT(processor), HELP("PROCESSOR", "native, x86-64-v3, sm_90...")},
    {"-mcpu=", FORM_JOINED, TEXT(processor), HELP("PROCESSOR", "gfx942, gfx1100...; 'heddle devices' lists them")},
    {"-mwavefrontsize64", FORM_FLAG, SETS(wants_wave64), HELP("", "On RDNA, use waves of 64 lanes")},
    {"-mno-wavefrontsize64", FORM_FLAG, CLEARS(wants_wave64)},
    {"-m", FORM_JOINED, .apply = switch_cpu_feature, HELP("FEATURE", "Use avx2, fma...; -mno-FEATURE never does")},

    {"-D", FORM_EITHER, .apply = add_macro, HELP("NAME[=VALUE]", "Define a macro")},
    {"-U", FORM_EITHER, .apply = add_macro, HELP("NAME", "Undefine a macro")},
    {"-I", FORM_EITHER, APPENDS(c.folders), HELP("FOLDER", "Search FOLDER for headers")},
    {"-iquote", FORM_EITHER, APPENDS(c.quote_folders)},
    {"-isystem", FORM_EITHER, APPENDS(c.system_folders), HELP(" FOLDER", "The same, without warnings")},
    {"-idirafter", FORM_EITHER, APPENDS(late_folders)},
    {"-include", FORM_EITHER, APPENDS(c.forced_includes), HELP(" FILE", "Include FILE first")},
    {"-include-pch", FORM_SEPARATE, TEXT(precompiled_header)},
    {"-emit-pch", FORM_FLAG, SETS(emits_precompiled_header)},
    {"-isysroot", FORM_EITHER, TEXT(header_root)},
    {"--sysroot=", FORM_JOINED, TEXT(sysroot)},
    {"--sysroot", FORM_SEPARATE, TEXT(sysroot)},
    {"-nostdinc", FORM_FLAG, .apply = search_no_headers},
    {"-nostdlibinc", FORM_FLAG, SETS(no_system_headers)},
    {"-nobuiltininc", FORM_FLAG, SETS(no_own_headers)},
    {"-undef", FORM_FLAG, SETS(c.no_predefined_macros)},
    {"-P", FORM_FLAG, SETS(c.no_line_markers)},
    {"-dM", FORM_FLAG, SETS(c.list_macros_only)},
    {"-dD", FORM_FLAG, SETS(c.keep_defines)},
    {"-Wp,", FORM_JOINED, .apply = add_preprocessor_flags},
    {"-Xpreprocessor", FORM_SEPARATE, .apply = apply_joined_option},
    {"-M", FORM_FLAG, want_dependencies, .number = ONLY_DEPENDENCIES},
    {"-MM", FORM_FLAG, want_dependencies, .number = ONLY_DEPENDENCIES | ONLY_USER_HEADERS},
    {"-MD", FORM_FLAG, .apply = want_dependencies, HELP("", "Also write a rule for make; see -MMD, -MF, -MT, -MP")},
    {"-MMD", FORM_FLAG, want_dependencies, .number = ONLY_USER_HEADERS},
    {"-Wp,-MD,", FORM_JOINED, .apply = want_dependencies},
    {"-Wp,-MMD,", FORM_JOINED, want_dependencies, .number = ONLY_USER_HEADERS},
    {"-MF", FORM_EITHER, TEXT(dependencies.path)},
    {"-MT", FORM_EITHER, APPENDS(dependencies.targets)},
    {"-MQ", FORM_EITHER, add_quoted_target, FIELD(dependencies.targets)},
    {"-MP", FORM_FLAG, SETS(dependencies.adds_phony_targets)},
    {"-MG", FORM_FLAG, SETS(c.allow_missing_headers)},

    {"-fPIC", FORM_TOGGLE, SETS(lower.is_pic), HELP("", "Make code for a shared library")},
    {"-fpic", FORM_TOGGLE, SETS(lower.is_pic)},
    {"-fPIE", FORM_FLAG, CLEARS(lower.is_pic)},
    {"-fpie", FORM_FLAG, CLEARS(lower.is_pic)},
    {"-ffreestanding", FORM_FLAG, SETS(c.is_freestanding)},
    {"-fhosted", FORM_FLAG, CLEARS(c.is_freestanding)},
    {"-fbuiltin", FORM_TOGGLE, CLEARS(lower.no_builtins)},
    {"-fno-builtin-", FORM_JOINED, APPENDS(lower.no_builtin_names)},
    {"-fwrapv", FORM_TOGGLE, SETS(lower.wraps), HELP("", "Let signed arithmetic wrap")},
    {"-ftrapv", FORM_TOGGLE, SETS(lower.traps_on_overflow)},
    {"-fstrict-overflow", FORM_TOGGLE, CLEARS(lower.wraps)},
    {"-fstrict-aliasing", FORM_TOGGLE, CLEARS(lower.no_strict_aliasing)},
    {"-fdelete-null-pointer-checks", FORM_TOGGLE, CLEARS(lower.keeps_null_checks)},
    {"-funsigned-char", FORM_TOGGLE, SETS(c.char_is_unsigned)},
    {"-fsigned-char", FORM_TOGGLE, CLEARS(c.char_is_unsigned)},
    {"-fshort-enums", FORM_TOGGLE, SETS(c.short_enums)},
    {"-fgnu89-inline", FORM_TOGGLE, SETS(c.gnu89_inline)},
    {"-fcommon", FORM_TOGGLE, SETS(lower.common)},
    {"-finline", FORM_TOGGLE, CLEARS(lower.no_inlining)},
    {"-fvisibility=", FORM_JOINED, .apply = set_visibility},
    {"-ffast-math", FORM_FLAG, FLOAT_FLAG, HELP("", "Reassociate, and assume finite numbers")},
    {"-ffp-model=", FORM_JOINED, FLOAT_FLAG, HELP("MODEL", "precise (default), strict, fast or aggressive")},
    {"-ffp-contract=", FORM_JOINED, FLOAT_FLAG, HELP("MODE", "Fuse a * b + c: on (default) or off")},
    {"-funroll-loops", FORM_TOGGLE, .apply = set_unrolling},
    {"-funroll-all-loops", FORM_FLAG, .apply = set_unrolling},
    {"-fvectorize", FORM_TOGGLE, .apply = set_vectorizing},
    {"-ftree-vectorize", FORM_TOGGLE, .apply = set_vectorizing},
    {"-ftree-loop-vectorize", FORM_TOGGLE, .apply = set_vectorizing},
    {"-fslp-vectorize", FORM_TOGGLE, CLEARS(compile.keeps_statements_scalar)},
    {"-ftree-slp-vectorize", FORM_TOGGLE, CLEARS(compile.keeps_statements_scalar)},
    {"-ftree-loop-distribute-patterns", FORM_TOGGLE, CLEARS(lower.keeps_loops)},
    {"-foptimize-sibling-calls", FORM_TOGGLE, CLEARS(compile.keeps_call_frames)},
    {"--param", FORM_SEPARATE, .apply = set_parameter},
    {"--param=", FORM_JOINED, .apply = set_parameter},
    {"-fstack-protector", FORM_TOGGLE, CHOOSES(lower.stack_protection, PROTECT_BUFFERS)},
    {"-fstack-protector-strong", FORM_FLAG, CHOOSES(lower.stack_protection, PROTECT_STRONG)},
    {"-fstack-protector-all", FORM_FLAG, CHOOSES(lower.stack_protection, PROTECT_ALL)},
    {"-fstack-clash-protection", FORM_TOGGLE, SETS(lower.host.probes_stack)},
    {"-fcf-protection", FORM_TOGGLE, CHOOSES(lower.host.flow_protection, FLOW_FULL)},
    {"-fcf-protection=", FORM_JOINED, ONE_OF(lower.host.flow_protection, "none branch return full ")},
    {"-fstrict-flex-arrays", FORM_TOGGLE, CHOOSES(lower.host.flexible_arrays, FLEXIBLE_IF_UNSIZED)},
    {"-fstrict-flex-arrays=", FORM_JOINED, ONE_OF(lower.host.flexible_arrays, "0 1 2 3 ")},
    {"-fexceptions", FORM_TOGGLE, SETS(lower.host.has_exceptions)},
    {"-ftrivial-auto-var-init=", FORM_JOINED, ONE_OF(lower.host.local_filling, "uninitialized zero pattern ")},
    {"-fzero-call-used-regs=", FORM_JOINED,
     ONE_OF(lower.host.register_zeroing, "skip used used-gpr used-arg used-gpr-arg all all-gpr all-arg all-gpr-arg ")},
    {"-ftls-model=", FORM_JOINED,
     ONE_OF(lower.host.tls_model, "global-dynamic local-dynamic initial-exec local-exec ")},
    /* Code of the two dialects works together, on the same variables. */
    {"-mtls-dialect=", FORM_JOINED, check_choice, .choices = "gnu gnu2 "},
    {"-mcmodel=", FORM_JOINED, ONE_OF(lower.host.code_model, "small medium ")},
    {"-mred-zone", FORM_FLAG, CLEARS(lower.host.has_no_red_zone)},
    {"-mno-red-zone", FORM_FLAG, SETS(lower.host.has_no_red_zone)},
    {"-fomit-frame-pointer", FORM_TOGGLE, CLEARS(compile.keeps_frame_pointer)},
    {"-ffunction-sections", FORM_TOGGLE, SETS(compile.has_function_sections)},
    {"-fdata-sections", FORM_TOGGLE, SETS(compile.has_data_sections)},
    {"-fsanitize=", FORM_JOINED, set_checks, FIELD(lower.checks), .number = true,
     HELP("CHECK,...", "nonnull-attribute, returns-nonnull-attribute")},
    {"-fno-sanitize=", FORM_JOINED, set_checks, FIELD(lower.checks)},
    {"-fsanitize-trap", FORM_FLAG, set_checks, FIELD(lower.trapping_checks), .number = true},
    {"-fsanitize-trap=", FORM_JOINED, set_checks, FIELD(lower.trapping_checks), .number = true},
    {"-fno-sanitize-trap=", FORM_JOINED, set_checks, FIELD(lower.trapping_checks)},
    {"-fno-sanitize-recover", FORM_FLAG, set_checks, FIELD(lower.fatal_checks), .number = true},
    {"-fno-sanitize-recover=", FORM_JOINED, set_checks, FIELD(lower.fatal_checks), .number = true},
    {"-fsanitize-recover=", FORM_JOINED, set_checks, FIELD(lower.fatal_checks)},

    {"-l", FORM_EITHER, .apply = forward_to_linker, HELP("NAME", "Link a library")},
    {"-L", FORM_EITHER, APPENDS(link.folders), HELP("FOLDER", "Search FOLDER for libraries")},
    {"-shared", FORM_FLAG, SETS(link.is_shared), HELP("", "Make a shared library")},
    {"-static", FORM_FLAG, SETS(link.is_static), HELP("", "Link no shared library")},
    {"-static-pie", FORM_FLAG, SETS(link.is_static_pie)},
    {"-r", FORM_FLAG, SETS(link.is_relocatable)},
    {"-pie", FORM_FLAG, CLEARS(link.no_pie)},
    {"-no-pie", FORM_FLAG, SETS(link.no_pie)},
    {"-pthread", FORM_FLAG, SETS(c.pthread)},
    {"-rdynamic", FORM_FLAG, .apply = export_symbols},
    {"-s", FORM_FLAG, .apply = forward_to_linker},
    {"-e", FORM_SEPARATE, .apply = forward_to_linker},
    {"-T", FORM_EITHER, .apply = forward_to_linker},
    {"-u", FORM_EITHER, .apply = forward_to_linker},
    {"-z", FORM_EITHER, .apply = forward_to_linker},
    {"-rpath", FORM_SEPARATE, .apply = forward_to_linker},
    {"-nostartfiles", FORM_FLAG, SETS(link.no_start_files)},
    {"-nodefaultlibs", FORM_FLAG, SETS(link.no_default_libraries)},
    {"-nostdlib", FORM_FLAG, .apply = link_nothing_else},
    {"-fuse-ld=", FORM_JOINED, TEXT(link.linker)},
    {"--ld-path=", FORM_JOINED, TEXT(link.linker_path)},
    {"-B", FORM_EITHER, APPENDS(link.tool_folders)},
    {"--gcc-toolchain=", FORM_JOINED, TEXT(link.gcc_prefix)},
    {"-gcc-toolchain", FORM_SEPARATE, TEXT(link.gcc_prefix)},
    {"--gcc-install-dir=", FORM_JOINED, TEXT(link.gcc_folder)},
    {"-static-libheddle", FORM_FLAG, SETS(link.has_static_runtime),
     HELP("", "Put the offload runtime in a shared library")},
    {"-static-libgcc", FORM_FLAG, SETS(link.has_static_libgcc)},
    {"-Wl,", FORM_JOINED, .apply = add_linker_flags, HELP("FLAG,...", "Pass flags to the linker")},
    {"-Xlinker", FORM_SEPARATE, .apply = add_linker_flag},
    {"-Wa,", FORM_JOINED, add_assembler_flags, FIELD(assembler_flags)},
    {"-Xassembler", FORM_SEPARATE, APPENDS(assembler_flags)},

    {"-W", FORM_JOINED, append_text, FIELD(warning_flags), HELP("WARNING", "-Wall, -Wextra, -Werror, -Wno-NAME...")},
    {"-w", FORM_FLAG, append_text, FIELD(warning_flags), HELP("", "Show no warning")},
    {"-pedantic", FORM_FLAG, .apply = set_pedantry},
    {"--pedantic", FORM_FLAG, .apply = set_pedantry},
    {"-pedantic-errors", FORM_FLAG, set_pedantry, .number = true},
    {"-fpermissive", FORM_TOGGLE, .apply = be_permissive},
    {"-Wfatal-errors", FORM_FLAG, .apply = set_error_limit},
    {"-ferror-limit=", FORM_JOINED, .apply = set_error_limit},
    {"-fmax-errors=", FORM_JOINED, .apply = set_error_limit},
    {"-fcolor-diagnostics", FORM_TOGGLE, .apply = set_colour},
    {"-fdiagnostics-color", FORM_TOGGLE, .apply = set_colour},
    {"-fdiagnostics-color=", FORM_JOINED, .apply = set_colour},
    {"-Rpass=", FORM_JOINED, want_remarks, FIELD(compile.remarks_widened),
     HELP("vectorize", "Say which loops run on lanes")},
    {"-Rpass-missed=", FORM_JOINED, want_remarks, FIELD(compile.remarks_not_widened),
     HELP("vectorize", "Say which do not, and why")},
    {"-Rpass-analysis=", FORM_JOINED, want_remarks, FIELD(compile.remarks_not_widened)},
    {"-ftime-report", FORM_FLAG, SETS(compile.reports_time), HELP("", "Show where compile time goes")},
    {"-fverify", FORM_TOGGLE, SETS(compile.verifies), HELP("", "Check the IR after each pass")},
    {"-fpasses=", FORM_JOINED, TEXT(compile.passes), HELP("PASS,...", "Run only these passes")},
    {"-fprint-after=", FORM_JOINED, TEXT(compile.print_after), HELP("PASS", "Print the IR after PASS, or after all")},
    {"-fblock-shape=", FORM_JOINED, set_block_shape,
     HELP("X,Y,Z", "With --offload-arch=cpu, show kernels for such blocks")},
    {"-fdraw-flow=", FORM_JOINED, TEXT(compile.drawn_function),
     HELP("FUNCTION", "With -S, write its flow for Graphviz")},
    {"-v", FORM_FLAG, SETS(is_verbose), HELP("", "Show the programs that are run")},
    {"--verbose", FORM_FLAG, SETS(is_verbose)},
    {"--version", FORM_FLAG, answer_with_value, .value_name = VERSION_TEXT},
    {"-dumpversion", FORM_FLAG, answer_with_value, .value_name = CLANG_VERSION},
    {"-dumpfullversion", FORM_FLAG, answer_with_value, .value_name = CLANG_VERSION},
    {"-dumpmachine", FORM_FLAG, answer_with_value, .value_name = "x86_64-pc-linux-gnu"},
    {"-print-multiarch", FORM_FLAG, answer_with_value, .value_name = "x86_64-linux-gnu"},
    {"-print-prog-name=", FORM_JOINED, .apply = answer_with_value},
    {"-print-file-name=", FORM_JOINED, .apply = answer_with_value},
    {"-print-search-dirs", FORM_FLAG, answer_with_value,
     .value_name = "programs: =/usr/bin\nlibraries: =/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib"},
    {"--print-search-dirs", FORM_FLAG, answer_with_value,
     .value_name = "programs: =/usr/bin\nlibraries: =/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib"},
    {"--help", FORM_FLAG, .apply = answer_with_help},
    {"--help-ignored", FORM_FLAG, .apply = answer_with_ignored_flags,
     HELP("", "List what is accepted to no effect, and why")},
    {"-help", FORM_FLAG, .apply = answer_with_help},

    {"-fsemantic-interposition", FORM_FLAG, REFUSED},
    {"-funsigned-bitfields", FORM_FLAG, REFUSED},
    {"-fno-signed-bitfields", FORM_FLAG, REFUSED},
    {"-fexcess-precision=16", FORM_FLAG, REFUSED},
    {"-fopenacc", FORM_TOGGLE, REFUSED},
    {"-fshort-wchar", FORM_TOGGLE, REFUSED},
    {"-fpack-struct", FORM_TOGGLE, REFUSED},
    {"-fms-extensions", FORM_TOGGLE, REFUSED},
    {"-finstrument-functions", FORM_TOGGLE, REFUSED},
    {"-m32", FORM_FLAG, REFUSED},
    {"-pg", FORM_FLAG, REFUSED},
    {"--coverage", FORM_FLAG, REFUSED},
};

static void answer_with_help(Command *command, Use use)
{
    (void)use;
    Buffer text = buffer_make(command_arena(command));
    buffer_puts(&text, "Usage: heddle [OPTION]... FILE...\n"
                       "       heddle run [OPTION]... FILE... [-- ARGUMENT...]\n"
                       "       heddle exec [--device D] COMMAND [ARGUMENT...]\n"
                       "       heddle devices\n"
                       "       heddle inspect FILE [--device D]\n"
                       "       heddle refs NAME [OPTION]... FILE...\n"
                       "       heddle launch FILE KERNEL [--device D] [--grid N] [--block N] ARGUMENT...\n\n"
                       "Options mean what they mean to clang. The main ones:\n");
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        if (option->help)
            buffer_printf(&text, "  %s%-*s %s\n", option->name, 26 - (int)strlen(option->name), option->value_name,
                          option->help);
    }
    buffer_puts(&text, "  @FILE                      Read more arguments from FILE\n"
                       "  --version                  Print the version\n");
    command->answer = buffer_string(&text);
}

bool find_option(const char *text, Use *use)
{
    static const Option ignored = {"", FORM_FLAG, .apply = NULL}, float_flag = {"", FORM_FLAG, FLOAT_FLAG};
    const char *negated = negated_flag_name(text);
    size_t longest = 0;
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        if (option->name[0] != text[0] || option->name[1] != text[1])
            continue;
        size_t length = strlen(option->name);
        bool joins = option->form == FORM_JOINED || option->form == FORM_EITHER || option->form == FORM_BOTH;
        if (negated && option->form == FORM_TOGGLE && strcmp(negated, option->name + 2) == 0) {
            *use = (Use){.option = option, .text = text};
            return true;
        }
        if (length > longest && strncmp(text, option->name, length) == 0 && (joins || !text[length])) {
            *use = (Use){.option = option, .text = text, .value = joins ? text + length : NULL, .is_on = true};
            longest = length;
        }
    }
    /* The option for processor features matches all that starts with -m, so the other tables go before it. */
    if (longest && use->option->apply != switch_cpu_feature)
        return true;
    bool is_float = is_float_flag(text);
    if (!is_float && !is_ignored_flag(text))
        return longest > 0;
    *use = (Use){.option = is_float ? &float_flag : &ignored, .text = text};
    return true;
}
