/* Paths as they are written into a program, under -ffile-prefix-map and its kin. */
#ifndef HEDDLE_BASE_PREFIX_MAP_H
#define HEDDLE_BASE_PREFIX_MAP_H

#include "base/array.h"

/* Each map is OLD=NEW. The last one that fits applies. */
const char *map_path_prefix(Arena *arena, StringArray maps, const char *path);

#endif
