/* Splits a CUDA or HIP source, as the C++ compiler has preprocessed it, into the host's side and the device's.
 *
 * The text must keep its line markers and its `#define` lines. */
#ifndef HEDDLE_FRONT_CUDA_CUDA_H
#define HEDDLE_FRONT_CUDA_CUDA_H

#include "front/frontend.h"

/* In the host's side, each kernel has a static variable of this name. */
#define KERNEL_MARKER "__heddle_kernel"
/* A variable whose name starts so holds the address of a `__managed__` one. */
#define MANAGED_MARKER "__heddle_managed_"

/* host_side.c: appends plain C++, with every line where it was. False after an error. */
bool write_host_side(Context *context, const COptions *options, Bytes text, Buffer *out);

/* lambda.c: a demangled name with a number in place of each closure, whose type only the host knows. */
const char *without_host_closures(Arena *arena, const char *name);

/* preprocessed.c */

/* Appends what device code can see: all but the C++ library, for which the prelude stands in. */
void write_device_side(Context *context, Bytes text, Buffer *out);
/* A copy with spaces in place of the C++ library and of the definitions of macros. */
Bytes blank_library(Arena *arena, Bytes text);
/* The text without the C++ library's special mathematical functions, unless it may use one. */
Bytes drop_unused_special_functions(Arena *arena, Bytes text);
/* Adds the files that the text came from, unless the source lists them already. */
void list_included_files(Context *context, Bytes text, CSource *source);

#endif
