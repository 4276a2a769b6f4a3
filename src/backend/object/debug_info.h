/* DWARF 4 for an object whose functions are all finished. */
#ifndef HEDDLE_BACKEND_OBJECT_DEBUG_INFO_H
#define HEDDLE_BACKEND_OBJECT_DEBUG_INFO_H

#include "backend/object/object.h"
#include "ir/module.h"

/* Writes the line table (unless an assembler will), each function's name and extent, and the module's debug records if
 * it has any. Relative source paths start from `directory`, which may be null. */
void emit_debug_info(Object *object, const Module *module, const char *directory);

#endif
