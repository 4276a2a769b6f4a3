/* The command's dealings with files and other programs. Failures are reported to the command.
 *
 * An output is written under a temporary name and renamed when it is whole, and temporary files are removed
 * when the command ends or is interrupted. So no run leaves a partial output. */
#ifndef HEDDLE_CLI_FILES_H
#define HEDDLE_CLI_FILES_H

#include "cli/driver.h"

/* From the last dot of the file's name; empty if there is none. */
const char *path_suffix(const char *path);
const char *path_file_name(const char *path);
const char *path_with_suffix(Arena *arena, const char *path, const char *suffix);

/* For both, "-" is the standard stream. */
bool read_input(Command *command, const char *path, Buffer *contents);
/* False also if it is not a file that can be read. */
bool file_mentions(const char *path, const char *text);
bool write_output(Command *command, const char *path, Bytes contents);
/* Removes what an earlier run left, so that a failed one has no output. */
void remove_output(const char *path);

/* A new, empty file in the temporary folder, named after `like`; or null. */
const char *scratch_file(Command *command, const char *like, const char *suffix);
bool write_scratch_file(Command *command, const char *path, Bytes contents);
void remove_temporary_files(void);

/* Runs a program with `-o FILE` added to its arguments, so that it makes `output`. */
bool run_tool(Command *command, const char *role, StringArray arguments, const char *output);
/* Returns the program's exit status, as a shell would give it. */
int run_in_foreground(Command *command, const char *role, StringArray arguments);
/* Runs a program, and appends what it prints, even if it fails. */
bool capture_tool(Command *command, const char *role, StringArray arguments, Buffer *out);

#endif
