/* The heddle command: a subcommand, or else a compiler command line. */
#include "cli/device_commands.h"
#include "cli/files.h"
#include "cli/subcommands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
} subcommands[] = {
    {"devices", run_devices_command},
    {"exec", run_exec_command},
    {"inspect", run_inspect_command},
    {"launch", run_launch_command},
    {"refs", run_refs_command},
    {"run", run_program_command},
    {"--driver-mode=nvcc", run_nvcc_command},
    {"--driver-mode=hipcc", run_hipcc_command},
};

typedef struct Invocation {
    Command command;
    int count;
    char **arguments;
    bool succeeded;
} Invocation;

bool answer_or_run(Command *command)
{
    if (command->is_verbose)
        fputs(VERSION_TEXT "\n", stderr);
    if (command->answer)
        return write_output(command, "-", (Bytes){(const uint8_t *)command->answer, strlen(command->answer)});
    return (command->is_verbose && !command->inputs.count) || run_command(command);
}

static void run_compiler(void *data)
{
    Invocation *invocation = data;
    Command *command = &invocation->command;
    invocation->succeeded =
        parse_process_command(command, invocation->count, invocation->arguments) && answer_or_run(command);
}

void with_command(Command *command, void (*work)(void *data), void *data)
{
    Context *context = command->context = context_create();
    if (!context || pool_guard(&context->pool, work, data) == ESCAPE_OUT_OF_MEMORY)
        fputs("heddle: error: out of memory\n", stderr);
    else
        print_diagnostics(command, context);
    remove_temporary_files();
    if (context)
        context_destroy(context);
}

int main(int count, char **arguments)
{
    for (size_t i = 0; count > 1 && i < COUNT_OF(subcommands); i++) {
        if (strcmp(arguments[1], subcommands[i].name) == 0)
            return subcommands[i].run(count - 2, arguments + 2);
    }
    Invocation invocation = {.count = count - 1, .arguments = arguments + 1};
    with_command(&invocation.command, run_compiler, &invocation);
    return invocation.succeeded ? 0 : 1;
}
