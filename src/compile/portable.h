/* PTX that runs on every device. Its last line is a comment with the module's stored IR:
 *
 *     // Heddle IR: FLAGS CHECKSUM BASE64
 *
 * The checksum covers all the rest, so PTX that was edited or cut short counts as foreign. All of this runs
 * under the context's pool guard. */
#ifndef HEDDLE_COMPILE_PORTABLE_H
#define HEDDLE_COMPILE_PORTABLE_H

#include "compile/cuda.h"

typedef struct PortableCode {
    Bytes image;    /* stored IR */
    uint32_t flags; /* as a CudaUnit's */
} PortableCode;

typedef struct PortableOptions {
    Target target; /* unless it is NVIDIA's, the comment is all that is written, and it only looks for errors */
    uint32_t flags;
    bool has_line_tables; /* in the text. The IR always keeps its lines */
    bool is_relocatable;  /* if the module then uses what it does not define, the comment is all that is written */
} PortableOptions;

/* `module` is the device's side of a source, and is consumed. Its external variables and all its kernels can be found
 * by name. False after an error. */
bool write_portable_ptx(Module *module, PortableOptions options, Buffer *out);

/* Whether the code ends with such a comment, which is still true of it. Needs no guard. */
bool is_portable_ptx(Bytes code);
PortableCode read_portable_ptx(Arena *arena, Bytes code);

/* Makes one of several, which together define all that they use. False after an error. */
bool link_portable_ptx(Context *context, const Bytes *codes, size_t count, Buffer *out);

#endif
