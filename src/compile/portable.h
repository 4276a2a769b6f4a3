/* PTX that runs on every device. Its last line is a comment with the module's stored IR:
 *
 *     // Heddle IR: FLAGS CHECKSUM BASE64
 *
 * The checksum covers the text before that line, so PTX that someone has edited counts as foreign. All of this runs
 * under the context's pool guard. */
#ifndef HEDDLE_COMPILE_PORTABLE_H
#define HEDDLE_COMPILE_PORTABLE_H

#include "compile/cuda.h"

typedef struct PortableCode {
    Bytes image;    /* stored IR */
    uint32_t flags; /* as a CudaUnit's */
} PortableCode;

/* `module` is the device's side of a source, and is consumed. Its external variables and all its kernels can be found
 * by name. Unless `target` is NVIDIA's, the comment is all that is written, and the target only looks for errors.
 * The IR keeps its lines, even if the text does not. False after an error. */
bool write_portable_ptx(Module *module, Target target, uint32_t flags, bool has_line_tables, Buffer *out);

/* Whether the code ends with such a comment, which is still true of it. Needs no guard. */
bool is_portable_ptx(Bytes code);
PortableCode read_portable_ptx(Arena *arena, Bytes code);

#endif
