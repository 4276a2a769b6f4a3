/* Tells what a link needs from the names in its inputs: the CUDA runtime and the C++ library, or a runtime of its own.
 * A file that has such a name for another reason only makes the link take more. */
#include "cli/files.h"

#include <string.h>

/* Each CUDA object does. */
static bool registers_unit(const char *path)
{
    return file_mentions(path, "__heddle_register_unit");
}

static bool library_registers_unit(Command *command, const char *name)
{
    Arena *arena = command_arena(command);
    for (uint32_t i = 0; i < command->link.folders.count; i++) {
        const char *folder = command->link.folders.at[i];
        if (*name == ':' ? registers_unit(arena_printf(arena, "%s/%s", folder, name + 1))
                         : registers_unit(arena_printf(arena, "%s/lib%s.a", folder, name)) ||
                               registers_unit(arena_printf(arena, "%s/lib%s.so", folder, name)))
            return true;
    }
    return false;
}

bool links_cuda_objects(Command *command)
{
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input input = command->inputs.at[i];
        bool is_library = i && strcmp(command->inputs.at[i - 1].text, "-l") == 0;
        if (is_library ? library_registers_unit(command, input.text) : registers_unit(input.text))
            return true;
    }
    return false;
}

bool links_python_module(const Command *command)
{
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        Input input = command->inputs.at[i];
        if (input.kind == INPUT_OBJECT && strcmp(path_suffix(input.text), ".o") == 0 &&
            file_mentions(input.text, "PyInit_"))
            return true;
    }
    return false;
}

bool links_runtime_compiler(const Command *command)
{
    for (uint32_t i = 1; i < command->inputs.count; i++) {
        const char *name = command->inputs.at[i].text;
        bool is_library = strcmp(command->inputs.at[i - 1].text, "-l") == 0;
        if (is_library && (strcmp(name, "nvrtc") == 0 || strcmp(name, "hiprtc") == 0))
            return true;
    }
    return false;
}
