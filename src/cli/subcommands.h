/* The subcommands. `arguments` follow the subcommand's name; the result is the exit status. */
#ifndef HEDDLE_CLI_SUBCOMMANDS_H
#define HEDDLE_CLI_SUBCOMMANDS_H

#include "cli/driver.h"

int run_program_command(int count, char **arguments);
int run_exec_command(int count, char **arguments);
int run_refs_command(int count, char **arguments);
int run_inspect_command(int count, char **arguments);
int run_nvcc_command(int count, char **arguments);
int run_hipcc_command(int count, char **arguments);

/* Prints what a compiler command line asks, or builds it. */
bool answer_or_run(Command *command);
/* Gives `command` a context, runs `work` with it, prints the diagnostics, and removes the temporary files. */
void with_command(Command *command, void (*work)(void *data), void *data);

#endif
