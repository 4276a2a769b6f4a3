/* Rules for make, as -M and its kin write them. */
#include "cli/driver.h"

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
