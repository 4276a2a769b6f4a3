/* The NVIDIA back end. PTX has any number of registers and leaves divergence to the driver's compiler, so it is
 * written straight from the IR. */
#ifndef HEDDLE_BACKEND_PTX_PTX_H
#define HEDDLE_BACKEND_PTX_PTX_H

#include "ir/ir.h"

/* Appends the PTX of a module that has been through the passes of opt/gpu. Returns false after an error. */
bool ptx_compile_module(Module *module, bool has_line_tables, Buffer *out);

#endif
