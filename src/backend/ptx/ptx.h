/* The NVIDIA back end. PTX has any number of registers and leaves divergence to the driver's compiler, so it is
 * written straight from the IR. */
#ifndef HEDDLE_BACKEND_PTX_PTX_H
#define HEDDLE_BACKEND_PTX_PTX_H

#include "ir/ir.h"

/* Rewrites what PTX has no instruction for. Needs the passes of backend/gpu. */
void legalize_for_ptx(Function *fn);
/* Leaves `atom.add.f32` only the addends for which its flushing changes nothing. Needs legalized code. */
void keep_subnormals_in_atomics(Function *fn);
/* Appends the PTX of a legalized module. Returns false after an error. */
bool ptx_compile_module(Module *module, bool has_line_tables, Buffer *out);

enum { PTX_ESCAPE_LENGTH = 3 };

/* Any character that PTX does not allow in a name, and $ itself, becomes $ and two hex digits. `spelling` has room for
 * that many escapes and a NUL. Returns its length. */
size_t spell_for_ptx(const char *name, char *spelling);

#endif
