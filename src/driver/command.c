/* From arguments to a Command: options, and what follows from them together. */
#include "driver/cpu_options.h"

#include <string.h>

enum { DEFAULT_ERROR_LIMIT = 20 };

static InputKind kind_of_file(Command *command, const char *path)
{
    static const Input suffixes[] = {
        {INPUT_C, ".c"},     {INPUT_HEADER, ".h"},   {INPUT_PREPROCESSED, ".i"},
        {INPUT_LLVM, ".ll"}, {INPUT_ASSEMBLY, ".s"}, {INPUT_ASSEMBLY_WITH_MACROS, ".S"},
        {INPUT_CXX, ".cc"},  {INPUT_CXX, ".cpp"},    {INPUT_CXX, ".cxx"},
        {INPUT_CXX, ".C"},   {INPUT_CUDA, ".cu"},    {INPUT_HIP, ".hip"},
    };
    static const char *const other_languages[] = {".m", ".f90", ".bc"};
    const char *dot = strrchr(path, '.'), *suffix = dot ? dot : "";
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strcmp(suffix, suffixes[i].text) != 0)
            continue;
        bool is_hip = command->cuda.dialect == DIALECT_HIPCC && IS_AMONG(suffixes[i].kind, INPUTS_CXX);
        return is_hip ? INPUT_HIP : suffixes[i].kind;
    }
    for (size_t i = 0; i < COUNT_OF(other_languages); i++) {
        if (strcmp(suffix, other_languages[i]) == 0)
            command_error(command, "'%s' is not C, CUDA, HIP or LLVM IR text, which are what Heddle compiles", path);
    }
    if (strcmp(path, "-") != 0)
        return INPUT_OBJECT;
    if (command->step != STEP_PREPROCESS)
        command_error(command, "-E or -x required when input is from standard input");
    return INPUT_C;
}

/* Heddle has no separate front end, so a flag for clang's is taken as any other. */
static StringArray without_xclang(Command *command, StringArray arguments)
{
    StringArray kept = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        i += strcmp(arguments.at[i], "-Xclang") == 0 && i + 1 < arguments.count;
        array_push(command_arena(command), &kept, arguments.at[i]);
    }
    return kept;
}

/* Makefiles for nvcc and hipcc give their links the flags of their compilations, so `-x hip` must spare objects. */
static InputKind language_for(const Command *command, const char *path)
{
    const char *dot = strrchr(path, '.');
    bool is_built = dot && (strcmp(dot, ".o") == 0 || strcmp(dot, ".a") == 0 || strcmp(dot, ".so") == 0);
    bool is_vendors = command->cuda.dialect != DIALECT_HEDDLE || IS_AMONG(command->language, INPUT_CUDA, INPUT_HIP);
    return is_built && is_vendors ? INPUT_OBJECT : command->language;
}

int find_choice(const char *choices, const char *value)
{
    size_t length = strlen(value);
    for (int position = 0; *choices; position++, choices = strchr(choices, ' ') + 1) {
        if (strncmp(choices, value, length) == 0 && choices[length] == ' ')
            return position;
    }
    return -1;
}

static void apply_arguments(Command *command, StringArray arguments)
{
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *text = arguments.at[i];
        Use use;
        if (text[0] != '-' || !text[1]) {
            array_push(command_arena(command), &command->inputs, (Input){language_for(command, text), text});
            continue;
        }
        if (!find_option(text, &use)) {
            command_error(command, "unknown argument: '%s'", text);
            continue;
        }
        OptionForm form = use.option->form;
        uint32_t first = i;
        if (form == FORM_SEPARATE || form == FORM_BOTH || (form == FORM_EITHER && !*use.value)) {
            if (++i == arguments.count) {
                command_error(command, "argument to '%s' is missing (expected 1 value)", text);
                return;
            }
            use.value = arguments.at[i];
        }
        share_with_host_compiler(command, arguments.at + first, i + 1 - first);
        if (use.option->apply)
            use.option->apply(command, use);
    }
}

static void choose_target(Command *command)
{
    Target *target = &command->target;
    if (command->triple && !target_from_triple(command->triple, target)) {
        command_error(command, "unknown target triple '%s'", command->triple);
        return;
    }
    Arch arch = target->arch;
    const char *name = command->processor;
    bool names_gpu = IS_AMONG(arch, ARCH_NVPTX, ARCH_AMDGPU);
    bool is_known =
        names_gpu ? !name || (target_from_gpu_name(name, target) && target->arch == arch) : choose_cpu(command);
    if (!is_known && names_gpu)
        command_error(command, "unknown target CPU '%s' for %s; Heddle knows%s", name,
                      target_triple((Target){.arch = arch}), target_gpu_names(command_arena(command), arch));
    else if (!is_known)
        command_error(command, "unknown target CPU '%s' for %s", name, target_triple((Target){.arch = arch}));
    else if (command->wants_wave64 && arch == ARCH_AMDGPU)
        target->processor = amd_in_wave64(target->processor);
    else if (command->wants_wave64)
        command_error(
            command,
            "'-mwavefrontsize64' needs --target=amdgcn-amd-amdhsa; target regions use the card's default wave size");
}

typedef Array(MemoryHeader) HeaderArray;

/* Those in the folder gpu take the place of the C library's. */
static void add_bundled_headers(Arena *arena, HeaderArray *headers, bool from_gpu_folder)
{
    const size_t length = strlen("gpu/");
    for (const BundledHeader *header = bundled_headers; header->name; header++) {
        Bytes text = {header->start, (size_t)(header->end - header->start)};
        if ((strncmp(header->name, "gpu/", length) == 0) == from_gpu_folder)
            array_push(arena, headers, (MemoryHeader){header->name + (from_gpu_folder ? length : 0), text});
    }
}

MemoryHeaders bundled_headers_for(Arena *arena, Target target)
{
    HeaderArray own = {0};
    if (target_is_gpu(target))
        add_bundled_headers(arena, &own, true);
    add_bundled_headers(arena, &own, false);
    return (MemoryHeaders){own.at, own.count};
}

static void choose_headers(Command *command)
{
    static const char *const system_folders[] = {"/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"};
    Arena *arena = command_arena(command);
    COptions *c = &command->c;
    const char *root = command->header_root ? command->header_root : command->sysroot;
    if (!command->no_own_headers)
        c->own_headers = bundled_headers_for(arena, command->target);
    for (size_t i = 0; i < COUNT_OF(system_folders) && !command->no_system_headers; i++)
        array_push(arena, &c->default_folders, arena_printf(arena, "%s%s", root, system_folders[i]));
    for (uint32_t i = 0; i < command->late_folders.count; i++)
        array_push(arena, &c->default_folders, command->late_folders.at[i]);
}

/* Several stages need to know of one option. */
static void share_settings(Command *command)
{
    COptions *c = &command->c;
    LowerOptions *lower = &command->lower;
    c->target = &command->target;
    lower->target = command->target;
    c->optimize = lower->optimize = command->compile.opt_level > 0;
    c->no_builtins = lower->no_builtins |= c->is_freestanding;
    lower->no_math_errno |= c->is_freestanding || target_is_gpu(command->target);
    c->no_math_errno = lower->no_math_errno;
    c->fast_math = lower->reassociates && lower->finite_math && lower->no_math_errno;
    c->finite_math = lower->finite_math;
    lower->keeps_loops |= lower->no_builtins;
    for (uint32_t i = 0; i < lower->no_builtin_names.count; i++)
        lower->keeps_loops |= strncmp(lower->no_builtin_names.at[i], "mem", 3) == 0;
    if (lower->stack_protection == PROTECT_BUFFERS && command->protects_small_buffers)
        lower->stack_protection = PROTECT_STRONG;
    c->stack_protection = (uint8_t)lower->stack_protection;
    if (target_is_gpu(command->target))
        lower->host = (HostRules){.local_filling = lower->host.local_filling};
    c->host = lower->host;
    command->compile.prefers_size = c->optimize_size;
    c->is_pic = true;
    c->is_pie = !lower->is_pic;
    for (Target *target = command->offload_targets.at;
         target < command->offload_targets.at + command->offload_targets.count; target++) {
        if (target->arch != ARCH_BLOCKS)
            continue;
        target->cpu = command->target.cpu;
        if (!command->cuda.is_device_only || command->step != STEP_ASSEMBLY)
            command_error(command, "'--offload-arch=cpu' needs '--cuda-device-only -S'");
    }
    command->compile.offload_targets = command->offload_targets.at;
    command->compile.offload_target_count = command->offload_targets.count;
}

bool parse_command(Command *command, int count, char **arguments)
{
    command->error_limit = DEFAULT_ERROR_LIMIT;
    command->sysroot = "";
    apply_arguments(command,
                    without_xclang(command, (StringArray){(const char **)arguments, .count = (uint32_t)count}));
    apply_float_flags(command);
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input *input = &command->inputs.at[i];
        if (input->kind == INPUT_BY_SUFFIX)
            input->kind = kind_of_file(command, input->text);
        if (input->kind == INPUT_C && command->emits_precompiled_header)
            input->kind = INPUT_HEADER;
    }
    if (command->emits_llvm && command->step < STEP_ASSEMBLY)
        command_error(command, "-emit-llvm needs -S: Heddle writes LLVM IR only as text");
    choose_target(command);
    settle_cuda_options(command);
    choose_headers(command);
    share_settings(command);
    return command->context->diagnostics.error_count == 0;
}
