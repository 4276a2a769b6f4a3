/* Rules for make, as -M and its kin write them. */
#include "cli/command.h"

const char *quote_for_make(Arena *arena, const char *path)
{
    Buffer quoted = buffer_make(arena);
    size_t backslashes = 0;
    for (; *path; path++) {
        if (*path == ' ' || *path == '\t' || *path == '#')
            buffer_fill(&quoted, '\\', backslashes + 1);
        else if (*path == '$')
            buffer_u8(&quoted, '$');
        buffer_u8(&quoted, (uint8_t)*path);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
    return buffer_string(&quoted);
}

static void write_files(const DependencyOptions *options, const CSource *source, bool as_targets, Buffer *out)
{
    for (uint32_t i = as_targets; i < source->dependencies.count; i++) {
        Dependency file = source->dependencies.at[i];
        if (!file.is_system || !options->skips_system_headers)
            buffer_printf(out,
                          as_targets ? "\n%s:\n"
                          : i        ? " \\\n  %s"
                                     : " %s",
                          quote_for_make(out->arena, file.path->text));
    }
}

void write_dependency_rule(const DependencyOptions *options, const CSource *source, const char *object, Buffer *out)
{
    for (uint32_t i = 0; i < options->targets.count; i++)
        buffer_printf(out, i ? " %s" : "%s", options->targets.at[i]);
    buffer_printf(out, "%s:", options->targets.count ? "" : quote_for_make(out->arena, object));
    write_files(options, source, false, out);
    buffer_u8(out, '\n');
    if (options->adds_phony_targets)
        write_files(options, source, true, out);
}
