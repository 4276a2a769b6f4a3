/* Tells whether a link needs the CUDA runtime and the C++ library, although it compiles nothing. */
#include "cli/driver.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each CUDA object refers to this. A file that has the name for another reason only makes the link look further. */
static bool registers_unit(const char *path)
{
    static const char entry[] = "__heddle_register_unit";
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    size_t size = (size_t)status.st_size;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (contents == MAP_FAILED)
        return false;
    bool is_found = memmem(contents, size, entry, sizeof entry) != NULL;
    munmap(contents, size);
    return is_found;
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
