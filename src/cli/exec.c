/* `heddle exec`: becomes a command, with Heddle's toolkit folder first on its search paths. */
#include "base/text.h"
#include "cli/subcommands.h"
#include "runtime/device/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As in a shell. */
enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

static const char usage[] = "usage: heddle exec [--device D] COMMAND [ARGUMENT...]\n"
                            "Runs the command with Heddle as its CUDA and HIP toolkit.\n";

typedef struct Exec {
    Command command;
    char **words; /* what is left of the command line, which ends with null */
    bool is_ready;
} Exec;

const char *find_toolkit(Command *command)
{
    const char *own_folder = find_own_folder(command);
    return own_folder ? arena_printf(command_arena(command), "%s/toolkit", own_folder) : NULL;
}

static void set_variable(Command *command, const char *name, const char *value)
{
    if (setenv(name, value, true) != 0)
        command_error(command, "cannot set %s: %s", name, strerror(errno));
}

static void put_first(Command *command, const char *variable, const char *toolkit, const char *folder)
{
    const char *rest = getenv(variable);
    Arena *arena = command_arena(command);
    /* An empty entry would stand for the working directory. */
    if (rest && *rest)
        set_variable(command, variable, arena_printf(arena, "%s/%s:%s", toolkit, folder, rest));
    else
        set_variable(command, variable, arena_printf(arena, "%s/%s", toolkit, folder));
}

static bool read_options(Exec *exec)
{
    Command *command = &exec->command;
    while (*exec->words && **exec->words == '-') {
        const char *option = *exec->words++;
        if (strcmp(option, "--") == 0)
            break;
        if (starts_with(option, "--device="))
            set_variable(command, "HEDDLE_DEVICE", option + strlen("--device="));
        else if (strcmp(option, "--device") != 0)
            command_error(command, "unknown argument: '%s'", option);
        else if (*exec->words)
            set_variable(command, "HEDDLE_DEVICE", *exec->words++);
    }
    if (!*exec->words)
        command_error(command, "'heddle exec' needs a command to run");
    return !command->context->diagnostics.error_count;
}

/* A card's own driver serves it best. A device that is named must exist; but a build must not fail for a broken driver
 * that it never asked for. */
static bool runs_on_nvidia_card(Command *command)
{
    const char *request = getenv("HEDDLE_DEVICE");
    DeviceList chosen = {0};
    DeviceError error;
    bool is_listed = device_list_chosen(request, &chosen, &error);
    bool is_nvidia = !is_listed || chosen.at[0].kind == DEVICE_CUDA;
    if (!is_listed && request && *request)
        command_error(command, "%s", error.message);
    device_list_release(&chosen);
    return is_nvidia;
}

static void prepare_environment(void *data)
{
    static const char *const roots[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "HIP_PATH"};
    Exec *exec = data;
    Command *command = &exec->command;
    const char *toolkit = read_options(exec) ? find_toolkit(command) : NULL;
    if (!toolkit)
        return;
    if (strchr(toolkit, ':'))
        command_error(command, "'%s' cannot go on a search path, since it has a colon", toolkit);
    if (!runs_on_nvidia_card(command))
        put_first(command, "LD_LIBRARY_PATH", toolkit, "compat");
    put_first(command, "LD_LIBRARY_PATH", toolkit, "lib64");
    put_first(command, "LIBRARY_PATH", toolkit, "lib64/stubs");
    put_first(command, "LIBRARY_PATH", toolkit, "lib64");
    put_first(command, "CPATH", toolkit, "include");
    put_first(command, "PATH", toolkit, "bin");
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        set_variable(command, roots[i], toolkit);
    set_variable(command, "CUDACXX", arena_printf(command_arena(command), "%s/bin/nvcc", toolkit));
    exec->is_ready = !command->context->diagnostics.error_count;
}

int run_exec_command(int count, char **arguments)
{
    if (!count || strcmp(arguments[0], "--help") == 0)
        return fputs(usage, count ? stdout : stderr) == EOF || !count;
    Exec exec = {.words = arguments};
    with_command(&exec.command, prepare_environment, &exec);
    if (!exec.is_ready)
        return 1;
    execvp(*exec.words, exec.words);
    int error = errno;
    fprintf(stderr, "heddle: error: cannot run '%s': %s\n", *exec.words, strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
}
