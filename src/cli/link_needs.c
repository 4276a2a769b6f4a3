/* Tells what a link needs from the names in its inputs: the CUDA runtime and the C++ library, or a runtime of its own.
 */
#include "cli/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that has the name for another reason only makes the link take more. */
static bool mentions(const char *path, const char *name)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    size_t size = (size_t)status.st_size;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (contents == MAP_FAILED)
        return false;
    bool is_found = memmem(contents, size, name, strlen(name)) != NULL;
    munmap(contents, size);
    return is_found;
}

/* Each CUDA object does. */
static bool registers_unit(const char *path)
{
    return mentions(path, "__heddle_register_unit");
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
        if (input.kind == INPUT_OBJECT && strcmp(path_suffix(input.text), ".o") == 0 && mentions(input.text, "PyInit_"))
            return true;
    }
    return false;
}
