/* Precompiled headers. Heddle reads a header about as fast as it could load a saved one, so its precompiled header
 * only lists the files that it stands for: a signature, then their absolute paths, each ended by a zero byte. */
#include "cli/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char signature[] = "Heddle precompiled header\n";

/* A name that is found along the search path stays as it is. */
static const char *absolute_path(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_printf(arena, "%s", resolved) : path;
}

static void append_path(Buffer *out, const char *path)
{
    path = absolute_path(out->arena, path);
    buffer_append(out, path, strlen(path) + 1);
}

void write_precompiled_header(const Command *command, const char *header, Buffer *out)
{
    buffer_append(out, signature, sizeof signature);
    for (uint32_t i = 0; i < command->c.forced_includes.count; i++)
        append_path(out, command->c.forced_includes.at[i]);
    append_path(out, header);
}

static bool has_path(StringArray paths, const char *path)
{
    for (uint32_t i = 0; i < paths.count; i++) {
        if (strcmp(paths.at[i], path) == 0)
            return true;
    }
    return false;
}

bool include_precompiled_header(Command *command)
{
    Arena *arena = command_arena(command);
    Buffer contents = buffer_make(arena);
    if (!read_input(command, command->precompiled_header, &contents))
        return false;
    const char *text = buffer_string(&contents);
    if (strcmp(text, signature) != 0) {
        command_error(command, "'%s' is not a header that Heddle precompiled", command->precompiled_header);
        return false;
    }
    StringArray includes = {0}, named = command->c.forced_includes;
    for (const char *path = text + sizeof signature; path < text + contents.size; path += strlen(path) + 1)
        array_push(arena, &includes, path);
    /* CMake names a header both ways, and it may have no guard. */
    for (uint32_t i = 0; i < named.count; i++) {
        if (!has_path(includes, absolute_path(arena, named.at[i])))
            array_push(arena, &includes, named.at[i]);
    }
    command->c.forced_includes = includes;
    return true;
}
