#include "base/prefix_map.h"

#include "base/buffer.h"

#include <string.h>

const char *map_path_prefix(Arena *arena, StringArray maps, const char *path)
{
    for (uint32_t i = maps.count; i-- > 0;) {
        size_t length = strcspn(maps.at[i], "=");
        if (maps.at[i][length] && strncmp(path, maps.at[i], length) == 0)
            return arena_printf(arena, "%s%s", maps.at[i] + length + 1, path + length);
    }
    return path;
}
