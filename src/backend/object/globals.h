/* A module's globals as an object's symbols and data. */
#ifndef HEDDLE_BACKEND_OBJECT_GLOBALS_H
#define HEDDLE_BACKEND_OBJECT_GLOBALS_H

#include "backend/object/object.h"
#include "ir/module.h"

/* With its binding, type and visibility. */
SymbolId global_symbol(Object *object, const Global *global);
/* The label of a block whose address is taken. The target defines it when it emits the function. */
SymbolId block_symbol(Object *object, const Global *function, Block block);

/* Whether it may be a variable that -mcmodel=medium puts out of the reach of a 32-bit displacement. */
bool may_be_far(const Module *module, const Global *global);

/* `is_separate`: as under -ffunction-sections. */
Section *function_section(Object *object, const Global *function, bool is_separate);

/* Defines variables and aliases, and lists constructors and destructors. Call it after the functions are
 * emitted. Shared memory is left to the target. `is_separate`: as under -fdata-sections. */
void emit_variables(Object *object, const Module *module, bool is_separate);

#endif
