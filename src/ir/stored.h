/* The stored form of the IR: what objects embed, and later releases must read. docs/stored-ir.md specifies it. */
#ifndef HEDDLE_IR_STORED_H
#define HEDDLE_IR_STORED_H

#include "ir/ir.h"

enum { STORED_IR_VERSION = 1 };

void write_stored_module(const Module *module, Buffer *out);

/* Reads a whole image. Null after an error: the image is cut off, corrupt or newer than this release. */
Module *read_stored_module(Context *context, Target target, Bytes image);

/* Defines each function and variable that `module` only declares and the image defines, with all that they reach,
 * decoding nothing else. What it adds is internal. Returns false after an error. */
bool link_stored_library(Module *module, Bytes image);

#endif
