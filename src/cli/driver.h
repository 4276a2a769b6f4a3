/* The parts of the compiler command. */
#ifndef HEDDLE_CLI_DRIVER_H
#define HEDDLE_CLI_DRIVER_H

#include "driver/command.h"

/* arguments.c: `parse_command`, with response files and the environment's search paths. */
bool parse_process_command(Command *command, int count, char **arguments);
/* Quotes and backslashes work as in a shell. */
StringArray split_words(Arena *arena, const char *text);
/* Those of a response file. */
StringArray read_words(Command *command, const char *path);
/* Appends Heddle's own words, which have only spaces between them. */
void add_words(Arena *arena, StringArray *arguments, const char *words);

/* build.c: runs each step. False after an error. */
bool run_command(Command *command);
/* The same, with another last step than the link. It takes inputs that are all objects and linker flags. */
typedef bool Joiner(Command *command, const char *output);
bool run_command_with(Command *command, Joiner *join);
/* The path of an output that the command does not name. */
const char *place_output(Command *command, const char *name);
/* Prints the diagnostics of a context, and forgets them. */
void print_diagnostics(const Command *command, Context *context);

/* In Heddle's folder: the names by which libraries that a program opens later reach its runtime. */
#define RUNTIME_EXPORTS "libheddle-offload.exports"

/* link.c: links the inputs, which are all objects and linker flags by now. */
bool link_inputs(Command *command, const char *output);
/* Where Heddle's libraries and CUDA headers are. Null after an error. */
const char *find_own_folder(Command *command);
/* exec.c: the toolkit folder within it. */
const char *find_toolkit(Command *command);

/* link_needs.c: whether an object, archive or library of the link was built from CUDA or HIP. */
bool links_cuda_objects(Command *command);
bool links_python_module(const Command *command);
/* NVRTC or hipRTC, which the program must then be told where to find. */
bool links_runtime_compiler(const Command *command);

/* precompiled.c */
void write_precompiled_header(const Command *command, const char *header, Buffer *out);
/* Puts what `Command.precompiled_header` stands for before the other forced includes. False after an error. */
bool include_precompiled_header(Command *command);

/* dependencies.c: a rule for make. `object` is its target unless the command names others. */
void write_dependency_rule(const DependencyOptions *options, const CSource *source, const char *object, Buffer *out);

#endif
