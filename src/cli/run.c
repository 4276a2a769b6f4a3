/* `heddle run`: compiles and links a program, and becomes it. */
#include "cli/files.h"
#include "cli/subcommands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "usage: heddle run [OPTION...] FILE... [-- ARGUMENT...]\n"
                            "Compiles the files with -O2 -fopenmp -lm and the options, and runs the program.\n";

typedef struct Run {
    Command command;
    int count; /* of the compiler's arguments */
    char **arguments;
    int program; /* an open file, since its name is removed before it runs */
} Run;

static void build_program(void *data)
{
    Run *run = data;
    Command *command = &run->command;
    Arena *arena = command_arena(command);
    StringArray words = {0};
    array_push(arena, &words, "-O2");
    array_push(arena, &words, "-fopenmp");
    for (int i = 0; i < run->count; i++)
        array_push(arena, &words, run->arguments[i]);
    array_push(arena, &words, "-lm");
    if (!parse_process_command(command, (int)words.count, (char **)words.at))
        return;
    if (command->step != STEP_LINK || command->output || command->answer || command->link.is_shared ||
        target_is_gpu(command->target)) {
        command_error(command, "'heddle run' takes only options that build a program for this machine, and no '-o'");
        return;
    }
    command->output = scratch_file(command, "program", "");
    if (command->output && run_command(command) && (run->program = open(command->output, O_RDONLY | O_CLOEXEC)) < 0)
        command_error(command, "cannot open the program: %s", strerror(errno));
}

int run_program_command(int count, char **arguments)
{
    if (!count || strcmp(arguments[0], "--help") == 0)
        return fputs(usage, count ? stdout : stderr) == EOF || !count;
    Run run = {.arguments = arguments, .program = -1};
    while (run.count < count && strcmp(arguments[run.count], "--") != 0)
        run.count++;
    with_command(&run.command, build_program, &run);
    if (run.program < 0)
        return 1;
    /* The word before the program's arguments becomes its name. */
    char **own = arguments + (run.count < count ? run.count : count - 1);
    *own = arguments[run.count ? run.count - 1 : 0];
    fexecve(run.program, own, environ);
    fprintf(stderr, "heddle: error: cannot run the program: %s\n", strerror(errno));
    return 1;
}
