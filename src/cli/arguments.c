/* What a command line takes from outside itself: response files, the environment and the working directory. */
#include "cli/files.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_RESPONSE_FILES = 1000 };

typedef struct Arguments {
    StringArray list;
    uint32_t response_file_count;
} Arguments;

/* Reads one argument of a response file, where quotes and backslashes work as in a shell. */
static const char *read_word(Arena *arena, const char **cursor)
{
    Buffer word = buffer_make(arena);
    const char *at = *cursor;
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            buffer_u8(&word, (uint8_t)(*at == '\\' && at[1] ? *++at : *at));
    }
    *cursor = at;
    return buffer_string(&word);
}

StringArray split_words(Arena *arena, const char *text)
{
    StringArray words = {0};
    while (*(text += strspn(text, " \t\r\n\v\f")))
        array_push(arena, &words, read_word(arena, &text));
    return words;
}

StringArray read_words(Command *command, const char *path)
{
    Buffer contents = buffer_make(command_arena(command));
    const char *text = read_input(command, path, &contents) ? buffer_string(&contents) : "";
    return split_words(command_arena(command), strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text);
}

void add_words(Arena *arena, StringArray *arguments, const char *words)
{
    char *rest = arena_printf(arena, "%s", words);
    for (const char *word; (word = strsep(&rest, " "));) {
        if (*word)
            array_push(arena, arguments, word);
    }
}

static void add_argument(Command *command, Arguments *arguments, const char *argument)
{
    if (argument[0] != '@') {
        array_push(command_arena(command), &arguments->list, argument);
        return;
    }
    if (++arguments->response_file_count > MAX_RESPONSE_FILES)
        report_fatal(&command->context->diagnostics, 0, "recursive expansion of '%s'", argument);
    StringArray words = read_words(command, argument + 1);
    for (uint32_t i = 0; i < words.count; i++)
        add_argument(command, arguments, words.at[i]);
}

static void add_folders_from_environment(Arena *arena, const char *variable, StringArray *folders)
{
    const char *value = getenv(variable);
    char *rest = value && *value ? arena_printf(arena, "%s", value) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        array_push(arena, folders, *folder ? folder : ".");
}

bool parse_process_command(Command *command, int count, char **arguments)
{
    Arena *arena = command_arena(command);
    Arguments expanded = {0};
    for (int i = 0; i < count; i++)
        add_argument(command, &expanded, arguments[i]);
    if (!parse_command(command, (int)expanded.list.count, (char **)expanded.list.at))
        return false;
    add_folders_from_environment(arena, "CPATH", &command->c.folders);
    add_folders_from_environment(arena, "C_INCLUDE_PATH", &command->c.system_folders);
    add_folders_from_environment(arena, "LIBRARY_PATH", &command->link.folders);
    char directory[PATH_MAX];
    command->compile.directory = arena_printf(arena, "%s", getcwd(directory, sizeof directory) ? directory : ".");
    return !command->precompiled_header || include_precompiled_header(command);
}
