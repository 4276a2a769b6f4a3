/* nvcc's options. Each has a long name after two dashes and a short one after one. A value is the next argument or
 * follows `=`; after a name of one letter it may also follow at once.
 *
 * As in Heddle's own table, an option that would change what a program means is honoured or refused. */
#include "cli/nvcc.h"

#include <string.h>

enum { MAX_FILE_DEPTH = 16 };

typedef enum { FLAG, VALUE, LIST } ValueForm;

typedef struct NvccOption NvccOption;

struct NvccOption {
    const char *long_name, *short_name;
    ValueForm form;
    /* Called for each item of a list. Null: accepted, and of no effect. */
    void (*apply)(NvccLine *line, const NvccOption *option, const char *value);
    const char *text;   /* for `apply` */
    NvccGoal goal;      /* for `apply` */
    const char *values; /* those that are accepted, each followed by a space; null for any */
};

static void add_word(NvccLine *line, const char *word)
{
    array_push(command_arena(line->command), &line->words, word);
}

/* ---- Actions ---- */

static void forward(NvccLine *line, const NvccOption *option, const char *value)
{
    add_word(line, option->text);
    if (value)
        add_word(line, value);
}

static void forward_joined(NvccLine *line, const NvccOption *option, const char *value)
{
    add_word(line, arena_printf(command_arena(line->command), "%s%s", option->text, value));
}

/* Quotes only keep its commas from parting a list. */
static void forward_path(NvccLine *line, const NvccOption *option, const char *value)
{
    size_t length = strlen(value);
    if (length > 2 && value[0] == '"' && value[length - 1] == '"')
        value = arena_printf(command_arena(line->command), "%.*s", (int)length - 2, value + 1);
    forward(line, option, value);
}

static void set_goal(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)value;
    /* An archive may ask for the device link too, and needs none. */
    if (line->goal != GOAL_ARCHIVE || option->goal != GOAL_DEVICE_LINK)
        line->goal = option->goal;
    if (option->goal == GOAL_DEVICE_CODE)
        line->command->cuda.portable_suffix = option->text;
}

static void set_relocatable(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    bool is_relocatable = strcmp(value, "true") == 0;
    line->command->cuda.is_relocatable = is_relocatable;
    add_word(line, is_relocatable ? "-D__CUDACC_RDC__" : "-U__CUDACC_RDC__");
}

static void compile_relocatable(NvccLine *line, const NvccOption *option, const char *value)
{
    forward(line, option, value);
    set_relocatable(line, option, "true");
}

static void set_language(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    line->language = value;
}

static void set_output_folder(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    line->command->output_folder = value;
}

static void set_fusing(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    line->command->cuda.never_fuses = strcmp(value, "false") == 0;
}

static void set_errors(NvccLine *line, const NvccOption *option, const char *value)
{
    if (strcmp(value, "all-warnings") == 0)
        add_word(line, option->text);
}

static void be_verbose(NvccLine *line, const NvccOption *option, const char *value)
{
    forward(line, option, value);
    line->is_verbose = true;
}

static void forward_unknown(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option, (void)value;
    line->forwards_unknown = true;
}

/* nvcc hands these to a shell, which splits them further. */
static void add_host_flags(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    StringArray flags = split_words(command_arena(line->command), value);
    for (uint32_t i = 0; i < flags.count; i++)
        add_host_compiler_flag(line->command, flags.at[i]);
}

static void forward_each_word(NvccLine *line, const NvccOption *option, const char *value)
{
    StringArray words = split_words(command_arena(line->command), value);
    for (uint32_t i = 0; i < words.count; i++)
        forward(line, option, words.at[i]);
}

static void add_program_arguments(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    array_push(command_arena(line->command), &line->program_arguments, value);
}

/* Of the front end's flags, only those on its messages are without meaning here. */
static void check_front_end_flag(NvccLine *line, const NvccOption *option, const char *value)
{
    bool is_flag = *value == '-';
    if (is_flag && !strstr(value, "--diag_") && !strstr(value, "_error_number") && !strstr(value, "warnings"))
        command_error(line->command, "unsupported argument '%s' to option '--%s'", value, option->short_name);
}

static void read_options_file(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)option;
    if (++line->file_depth > MAX_FILE_DEPTH)
        report_fatal(&line->command->context->diagnostics, 0, "recursive expansion of '%s'", value);
    read_nvcc_arguments(line, read_words(line->command, value));
    line->file_depth--;
}

static void refuse(NvccLine *line, const NvccOption *option, const char *value)
{
    (void)value;
    command_error(line->command, "unsupported option '--%s'", option->long_name);
}

/* ---- The table ---- */

#define AS(option) .apply = forward, .text = (option)
#define AS_PATH(option) .apply = forward_path, .text = (option)
#define AS_JOINED(option) .apply = forward_joined, .text = (option)
#define GOAL(name) .apply = set_goal, .goal = (name)
#define REFUSED .apply = refuse
#define IGNORED .apply = NULL
#define BOOLEAN .values = "true false "

static const NvccOption options[] = {
    {"compile", "c", FLAG, AS("-c")},
    {"device-w", "dw", FLAG, AS("-c")},
    {"device-c", "dc", FLAG, compile_relocatable, .text = "-c"},
    {"preprocess", "E", FLAG, AS("-E")},
    {"ptx", "ptx", FLAG, GOAL(GOAL_DEVICE_CODE), .text = ".ptx"},
    {"cubin", "cubin", FLAG, GOAL(GOAL_DEVICE_CODE), .text = ".cubin"},
    {"fatbin", "fatbin", FLAG, GOAL(GOAL_DEVICE_CODE), .text = ".fatbin"},
    {"device-link", "dlink", FLAG, GOAL(GOAL_DEVICE_LINK)},
    {"link", "link", FLAG, GOAL(GOAL_USUAL)},
    {"lib", "lib", FLAG, GOAL(GOAL_ARCHIVE)},
    {"run", "run", FLAG, GOAL(GOAL_RUN)},
    {"version", "V", FLAG, GOAL(GOAL_VERSION)},
    {"help", "h", FLAG, GOAL(GOAL_HELP)},
    {"list-gpu-code", "code-ls", FLAG, GOAL(GOAL_REAL_GPUS)},
    {"list-gpu-arch", "arch-ls", FLAG, GOAL(GOAL_VIRTUAL_GPUS)},
    {"run-args", "run-args", LIST, .apply = add_program_arguments},
    {"options-file", "optf", LIST, .apply = read_options_file},
    {"verbose", "v", FLAG, be_verbose, .text = "-v"},
    {"output-file", "o", VALUE, AS("-o")},
    {"output-directory", "odir", VALUE, .apply = set_output_folder},
    {"x", "x", VALUE, set_language, .values = "c c++ cu "},

    {"generate-dependencies", "M", FLAG, AS("-M")},
    {"generate-nonsystem-dependencies", "MM", FLAG, AS("-MM")},
    {"generate-dependencies-with-compile", "MD", FLAG, AS("-MD")},
    {"generate-nonsystem-dependencies-with-compile", "MMD", FLAG, AS("-MMD")},
    {"generate-dependency-targets", "MP", FLAG, AS("-MP")},
    {"dependency-output", "MF", VALUE, AS("-MF")},
    {"dependency-target-name", "MT", VALUE, AS("-MT")},

    {"define-macro", "D", LIST, AS("-D")},
    {"undefine-macro", "U", LIST, AS("-U")},
    {"include-path", "I", LIST, AS_PATH("-I")},
    {"system-include", "isystem", LIST, AS_PATH("-isystem")},
    {"pre-include", "include", LIST, AS_PATH("-include")},
    {"library", "l", LIST, AS("-l")},
    {"library-path", "L", LIST, AS_PATH("-L")},
    {"shared", "shared", FLAG, AS("-shared")},
    {"linker-options", "Xlinker", LIST, forward_each_word, .text = "-Xlinker"},

    {"compiler-bindir", "ccbin", VALUE, AS("-ccbin")},
    {"compiler-options", "Xcompiler", LIST, .apply = add_host_flags},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", FLAG, .apply = forward_unknown},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", FLAG, .apply = forward_unknown},
    {"forward-unknown-opts", "forward-unknown-opts", FLAG, .apply = forward_unknown},
    {"std", "std", VALUE, AS_JOINED("-std="), .values = "c++03 c++11 c++14 c++17 c++20 "},
    {"optimize", "O", VALUE, AS_JOINED("-O")},
    {"debug", "g", FLAG, AS("-g")},
    {"profile", "pg", FLAG, AS("-Xcompiler=-pg")},
    {"no-exceptions", "noeh", FLAG, AS("-Xcompiler=-fno-exceptions")},
    {"ftemplate-depth", "ftemplate-depth", VALUE, AS_JOINED("-Xcompiler=-ftemplate-depth=")},
    {"disable-warnings", "w", FLAG, AS("-w")},
    {"Werror", "Werror", LIST, set_errors, .text = "-Werror"},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", FLAG, AS("-Wno-deprecated-declarations")},

    {"gpu-architecture", "arch", VALUE, AS("-arch")},
    {"generate-code", "gencode", VALUE, AS("-gencode")},
    {"relocatable-device-code", "rdc", VALUE, set_relocatable, BOOLEAN},
    {"use_fast_math", "use_fast_math", FLAG, AS("--use_fast_math")},
    {"fmad", "fmad", VALUE, set_fusing, BOOLEAN},
    {"default-stream", "default-stream", VALUE, AS("--default-stream")},
    {"ptxas-options", "Xptxas", LIST, forward_each_word, .text = "-Xptxas"},
    {"Xcudafe", "Xcudafe", LIST, .apply = check_front_end_flag},

    /* Heddle always does these, so only their macros are left to define. */
    {"device-debug", "G", FLAG, AS("-D__CUDACC_DEBUG__")},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", FLAG, AS("-D__CUDACC_RELAXED_CONSTEXPR__")},
    {"extended-lambda", "extended-lambda", FLAG, AS("-D__CUDACC_EXTENDED_LAMBDA__")},
    {"expt-extended-lambda", "expt-extended-lambda", FLAG, AS("-D__CUDACC_EXTENDED_LAMBDA__")},

    /* They ask for what Heddle always does. */
    {"machine", "m", VALUE, .values = "64 "},
    {"m64", "m64", FLAG, IGNORED},
    {"generate-line-info", "lineinfo", FLAG, IGNORED},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", FLAG, IGNORED},
    {"no-device-link", "nodlink", FLAG, IGNORED},
    /* However a program and its libraries link the runtime, they share one. */
    {"cudart", "cudart", VALUE, .values = "static shared none "},
    {"cudadevrt", "cudadevrt", VALUE, .values = "static none "},

    /* They allow a liberty or make a promise, and a program is as right if it is not used. */
    {"ftz", "ftz", VALUE, BOOLEAN},
    {"prec-div", "prec-div", VALUE, BOOLEAN},
    {"prec-sqrt", "prec-sqrt", VALUE, BOOLEAN},
    {"restrict", "restrict", FLAG, IGNORED},
    {"static-global-template-stub", "static-global-template-stub", VALUE, BOOLEAN},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", VALUE, BOOLEAN},

    /* They tune or pack machine code, which is made only when the program runs. */
    {"gpu-code", "code", VALUE, IGNORED},
    {"entries", "e", VALUE, IGNORED},
    {"maxrregcount", "maxrregcount", VALUE, IGNORED},
    {"dopt", "dopt", VALUE, IGNORED},
    {"Ofast-compile", "Ofc", VALUE, IGNORED},
    {"dlink-time-opt", "dlto", FLAG, IGNORED},
    {"lto", "lto", FLAG, IGNORED},
    {"extra-device-vectorization", "extra-device-vectorization", FLAG, IGNORED},
    {"jump-table-density", "jtd", VALUE, IGNORED},
    {"no-compress", "no-compress", FLAG, IGNORED},
    {"compress-mode", "compress-mode", VALUE, IGNORED},
    {"fatbin-options", "Xfatbin", LIST, IGNORED},
    {"nvlink-options", "Xnvlink", LIST, IGNORED},

    /* They are about nvcc's own steps, reports and messages. */
    {"threads", "t", VALUE, IGNORED},
    {"split-compile", "split-compile", VALUE, IGNORED},
    {"split-compile-extended", "split-compile-extended", VALUE, IGNORED},
    {"jobserver", "jobserver", FLAG, IGNORED},
    {"keep", "keep", FLAG, IGNORED},
    {"keep-dir", "keep-dir", VALUE, IGNORED},
    {"save-temps", "save-temps", FLAG, IGNORED},
    {"objdir-as-tempdir", "objtemp", FLAG, IGNORED},
    {"frandom-seed", "frandom-seed", VALUE, IGNORED},
    {"source-in-ptx", "src-in-ptx", FLAG, IGNORED},
    {"resource-usage", "res-usage", FLAG, IGNORED},
    {"optimization-info", "opt-info", LIST, IGNORED},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", VALUE, IGNORED},
    {"brief-diagnostics", "brief-diag", VALUE, IGNORED},
    {"display-error-number", "err-no", FLAG, IGNORED},
    {"no-display-error-number", "no-err-no", FLAG, IGNORED},
    {"diag-error", "diag-error", LIST, IGNORED},
    {"diag-warn", "diag-warn", LIST, IGNORED},
    {"diag-suppress", "diag-suppress", LIST, IGNORED},
    {"Wreorder", "Wreorder", FLAG, IGNORED},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", FLAG, IGNORED},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", FLAG, IGNORED},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", FLAG, IGNORED},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", FLAG, IGNORED},

    /* These are listed so that they are never taken for the host compiler's. */
    {"cuda", "cuda", FLAG, REFUSED},
    {"optix-ir", "optix-ir", FLAG, REFUSED},
    {"ltoir", "ltoir", FLAG, REFUSED},
    {"dryrun", "dryrun", FLAG, REFUSED},
    {"clean-targets", "clean", FLAG, REFUSED},
    {"relocatable-link", "r", FLAG, REFUSED},
    {"relocatable-ptx", "reloc-ptx", FLAG, REFUSED},
    {"keep-device-functions", "keep-device-functions", FLAG, REFUSED},
    {"extensible-whole-program", "ewp", FLAG, REFUSED},
    {"archiver-binary", "arbin", VALUE, REFUSED},
    {"archive-options", "Xarchive", VALUE, REFUSED},
    {"libdevice-directory", "ldir", VALUE, REFUSED},
    {"target-directory", "target-dir", VALUE, REFUSED},
    {"time", "time", VALUE, REFUSED},
    {"sanitize", "sanitize", VALUE, REFUSED},
    {"device-stack-protector", "device-stack-protector", VALUE, .values = "false "},
};

/* ---- Reading ---- */

/* A letter that takes its value at once. nvcc's other names of one letter need `=` or a space. */
static bool is_joinable(const NvccOption *option, const char *value)
{
    const char *name = option->short_name;
    bool is_number = value[strspn(value, "0123456789")] == '\0';
    return !name[1] && (strchr("DUILlOo", *name) || (strchr("mt", *name) && is_number));
}

/* Sets `value` if the argument holds one. */
static const NvccOption *find_nvcc_option(const char *argument, const char **value)
{
    bool is_long = argument[1] == '-';
    const char *text = argument + 1 + is_long;
    const NvccOption *joined = NULL;
    for (const NvccOption *option = options; option < options + COUNT_OF(options); option++) {
        const char *name = is_long ? option->long_name : option->short_name;
        size_t length = strlen(name);
        if (strncmp(text, name, length) != 0)
            continue;
        if (!text[length] || (text[length] == '=' && option->form != FLAG)) {
            *value = text[length] ? text + length + 1 : NULL;
            return option;
        }
        if (!is_long && is_joinable(option, text + length))
            joined = option;
    }
    *value = text + 1;
    return joined;
}

/* Up to a comma that has no double quotes around it. A backslash makes a comma, a quote or a backslash plain. */
static const char *read_item(Arena *arena, const char **cursor)
{
    Buffer item = buffer_make(arena);
    const char *at = *cursor;
    for (bool is_quoted = false; *at && (is_quoted || *at != ','); at++) {
        is_quoted ^= *at == '"';
        at += at[0] == '\\' && at[1] && strchr(",\"\\", at[1]);
        buffer_u8(&item, (uint8_t)*at);
    }
    *cursor = at + (*at == ',');
    return buffer_string(&item);
}

static void apply_value(NvccLine *line, const NvccOption *option, const char *value)
{
    if (option->values && find_choice(option->values, value) < 0)
        command_error(line->command, "unsupported argument '%s' to option '--%s'", value, option->long_name);
    else if (option->apply)
        option->apply(line, option, value);
}

static void apply_option(NvccLine *line, const NvccOption *option, const char *value)
{
    if (option->form != LIST) {
        apply_value(line, option, value);
        return;
    }
    while (*value) {
        const char *item = read_item(command_arena(line->command), &value);
        if (*item)
            apply_value(line, option, item);
    }
}

void read_nvcc_arguments(NvccLine *line, StringArray arguments)
{
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.at[i], *value;
        if (argument[0] != '-' || !argument[1]) {
            add_word(line, argument);
            continue;
        }
        const NvccOption *option = find_nvcc_option(argument, &value);
        if (!option)
            array_push(command_arena(line->command), &line->unknown, argument);
        else if (option->form == FLAG || value)
            apply_option(line, option, value);
        else if (++i < arguments.count)
            apply_option(line, option, arguments.at[i]);
        else
            command_error(line->command, "argument to '%s' is missing (expected 1 value)", argument);
    }
}

void list_nvcc_options(Buffer *out)
{
    for (const NvccOption *option = options; option < options + COUNT_OF(options); option++) {
        if (option->apply == refuse)
            continue;
        buffer_printf(out, "  --%s (-%s)", option->long_name, option->short_name);
        if (option->values)
            buffer_printf(out, " { %s}", option->values);
        else if (option->form != FLAG)
            buffer_puts(out, option->form == LIST ? " VALUE,..." : " VALUE");
        buffer_puts(out, option->apply ? "\n" : ": no effect\n");
    }
}
