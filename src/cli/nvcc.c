/* The toolkit's `nvcc`. As with NVIDIA's, the host's compiler takes the C and C++ sources, and does the link. */
#include "cli/nvcc.h"
#include "cli/cxx.h"
#include "cli/files.h"
#include "cli/subcommands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CMake knows the compiler by the first words, and build files take the release from the last line. */
static const char version_text[] =
    "nvcc: NVIDIA (R) Cuda compiler driver compatible: heddle " HEDDLE_VERSION "\n"
    "This is Heddle, which is no product of NVIDIA's.\n"
    "Cuda compilation tools, release " CUDA_MAJOR "." CUDA_MINOR ", V" CUDA_MAJOR "." CUDA_MINOR ".0\n";

typedef struct Nvcc {
    Command command;
    NvccLine line;
    StringArray arguments;
    bool succeeded;
    int program_status; /* with -run */
} Nvcc;

static void read_environment(NvccLine *line, const char *variable)
{
    const char *text = getenv(variable);
    if (text)
        read_nvcc_arguments(line, split_words(command_arena(line->command), text));
}

static void read_line(NvccLine *line, StringArray arguments)
{
    Command *command = line->command;
    command->cuda.dialect = DIALECT_NVCC;
    command->cuda.host_compiler = getenv("NVCC_CCBIN");
    read_environment(line, "NVCC_PREPEND_FLAGS");
    read_nvcc_arguments(line, arguments);
    read_environment(line, "NVCC_APPEND_FLAGS");
    for (uint32_t i = 0; i < line->unknown.count; i++) {
        if (line->forwards_unknown)
            add_host_compiler_flag(command, line->unknown.at[i]);
        else
            command_error(command, "unknown argument: '%s'", line->unknown.at[i]);
    }
}

/* ---- Answers ---- */

static void list_gpus(Buffer *out, const char *prefix)
{
    StringArray names = split_words(out->arena, target_gpu_names(out->arena, ARCH_NVPTX));
    for (uint32_t i = 0; i < names.count; i++)
        buffer_printf(out, "%s%s\n", prefix, names.at[i] + strlen("sm_"));
}

static bool answer(Command *command, NvccGoal goal)
{
    Buffer text = buffer_make(command_arena(command));
    if (goal == GOAL_VERSION) {
        buffer_puts(&text, version_text);
    } else if (goal == GOAL_HELP) {
        buffer_puts(&text, "Usage: nvcc [OPTION]... FILE...\nThis is Heddle. Options mean what they mean to nvcc:\n");
        list_nvcc_options(&text);
    } else {
        list_gpus(&text, goal == GOAL_REAL_GPUS ? "sm_" : "compute_");
    }
    return write_output(command, "-", buffer_bytes(&text));
}

/* CMake reads these lines. It links by itself, with the compiler and the libraries of the last. */
static bool describe_toolkit(Command *command)
{
    const char *toolkit = find_toolkit(command);
    if (!toolkit)
        return false;
    const char *folders = arena_printf(command_arena(command), "\"-L%s/lib64/stubs\" \"-L%s/lib64\"", toolkit, toolkit);
    fprintf(stderr, "#$ TOP=%s\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=%s\n", toolkit, toolkit, folders);
    fprintf(stderr, "#$ device code -arch compute_%u\n", cuda_capability(command));
    fprintf(stderr, "#$ \"%s\" %s -lcudadevrt -lcudart_static\n", host_compiler(command), folders);
    return true;
}

/* ---- What is made of the objects ---- */

static bool link_program(Command *command, const char *output)
{
    Arena *arena = command_arena(command);
    const char *toolkit = find_toolkit(command);
    if (!toolkit)
        return false;
    StringArray arguments = host_compiler_arguments(command, toolkit, INPUT_OBJECT);
    if (command->link.is_shared)
        array_push(arena, &arguments, "-shared");
    /* These come first, since a makefile may name the folder of NVIDIA's libraries. */
    array_push(arena, &arguments, arena_printf(arena, "-L%s/lib64/stubs", toolkit));
    array_push(arena, &arguments, arena_printf(arena, "-L%s/lib64", toolkit));
    if (links_runtime_compiler(command)) {
        array_push(arena, &arguments, "-Xlinker");
        array_push(arena, &arguments, arena_printf(arena, "-rpath=%s/lib64", toolkit));
    }
    for (uint32_t i = 0; i < command->link.folders.count; i++)
        array_push(arena, &arguments, arena_printf(arena, "-L%s", command->link.folders.at[i]));
    /* With nvcc, a library may come before the objects that use it. */
    StringArray libraries = {0};
    array_push(arena, &arguments, "-Wl,--start-group");
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input input = command->inputs.at[i];
        if (strcmp(input.text, "-l") == 0 && i + 1 < command->inputs.count) {
            array_push(arena, &libraries, arena_printf(arena, "-l%s", command->inputs.at[++i].text));
            continue;
        }
        array_push(arena, &arguments, "-Xlinker");
        array_push(arena, &arguments, input.text);
    }
    for (uint32_t i = 0; i < libraries.count; i++)
        array_push(arena, &arguments, libraries.at[i]);
    add_words(arena, &arguments, "-lcudart_static -lstdc++ -Wl,--end-group");
    if (!command->link.is_shared) {
        array_push(arena, &arguments, "-Xlinker");
        array_push(arena, &arguments, arena_printf(arena, "--dynamic-list=%s/../" RUNTIME_EXPORTS, toolkit));
    }
    return run_tool(command, "linker", arguments, output);
}

static bool make_archive(Command *command, const char *output)
{
    Arena *arena = command_arena(command);
    StringArray arguments = {0};
    add_words(arena, &arguments, "ar qcs");
    array_push(arena, &arguments, output);
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        if (command->inputs.at[i].kind == INPUT_OBJECT)
            array_push(arena, &arguments, command->inputs.at[i].text);
    }
    Buffer printed = buffer_make(arena);
    remove_output(output);
    return capture_tool(command, "archiver", arguments, &printed);
}

/* Device code is linked when the program runs, so this step's object is empty. */
static bool link_device_code(Command *command, const char *output)
{
    Command empty = {.context = command->context};
    const char *words[] = {"-c", "-fcf-protection", "-xc", "/dev/null", "-o", output};
    return parse_command(&empty, (int)COUNT_OF(words), (char **)words) && run_command(&empty);
}

static int run_program(const NvccLine *line)
{
    Command *command = line->command;
    Arena *arena = command_arena(command);
    StringArray arguments = {0};
    array_push(arena, &arguments, arena_printf(arena, *command->output == '/' ? "%s" : "./%s", command->output));
    for (uint32_t i = 0; i < line->program_arguments.count; i++)
        array_push(arena, &arguments, line->program_arguments.at[i]);
    return run_in_foreground(command, "program", arguments);
}

static bool build(const NvccLine *line)
{
    static const struct {
        Joiner *join;
        const char *output;
    } results[] = {
        [GOAL_USUAL] = {link_program, "a.out"}, [GOAL_RUN] = {link_program, "a.out"},
        [GOAL_ARCHIVE] = {make_archive, "a.a"}, [GOAL_DEVICE_LINK] = {link_device_code, "a_dlink.o"},
        [GOAL_DEVICE_CODE] = {.join = NULL},
    };
    Command *command = line->command;
    if (command->step == STEP_LINK && !command->output)
        command->output = place_output(command, results[line->goal].output);
    return run_command_with(command, results[line->goal].join);
}

static void run_nvcc(void *data)
{
    Nvcc *nvcc = data;
    NvccLine *line = &nvcc->line;
    Command *command = line->command = &nvcc->command;
    Arena *arena = command_arena(command);
    read_line(line, nvcc->arguments);
    if (command->context->diagnostics.error_count)
        return;
    if (IS_AMONG(line->goal, GOAL_VERSION, GOAL_HELP, GOAL_REAL_GPUS, GOAL_VIRTUAL_GPUS)) {
        nvcc->succeeded = answer(command, line->goal);
        return;
    }
    StringArray words = {0};
    add_words(arena, &words, line->goal == GOAL_DEVICE_CODE ? "-S" : "");
    add_words(arena, &words, line->language ? arena_printf(arena, "-x%s", line->language) : "");
    for (uint32_t i = 0; i < line->words.count; i++)
        array_push(arena, &words, line->words.at[i]);
    nvcc->succeeded = parse_process_command(command, (int)words.count, (char **)words.at) &&
                      (!line->is_verbose || describe_toolkit(command)) && build(line);
    if (nvcc->succeeded && line->goal == GOAL_RUN && command->step == STEP_LINK)
        nvcc->program_status = run_program(line);
}

int run_nvcc_command(int count, char **arguments)
{
    Nvcc nvcc = {.arguments = {(const char **)arguments, .count = (uint32_t)count}};
    with_command(&nvcc.command, run_nvcc, &nvcc);
    return nvcc.succeeded ? nvcc.program_status : 1;
}
