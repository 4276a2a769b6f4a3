/* The stored form of the IR: what objects embed, and later releases must read. docs/stored-ir.md specifies it. */
#ifndef HEDDLE_IR_STORED_STORED_H
#define HEDDLE_IR_STORED_STORED_H

#include "ir/ir.h"

enum { STORED_IR_VERSION = 1 };

/* Pointers are stored as generic ones, so that the image serves every target. */
void write_stored_module(const Module *module, Buffer *out);

/* An image that is being read into one module, a global at a time. */
typedef struct StoredImage StoredImage;

/* Reading an image that is cut off, corrupt or newer than this release is a fatal error. The bytes must outlive the
 * module. Without positions, errors and line tables name the callers of the image's functions instead. */
StoredImage *open_stored_image(Module *module, Bytes bytes, bool keeps_positions);

bool stored_image_defines(StoredImage *image, const char *name);

/* Adds the image's external definition of `name` and all that it reaches, decoding nothing else; null if it has none.
 * If `declaration` is given, that global becomes the definition. What is added is internal, but later images that name
 * it still find it. */
Global *link_stored_global(StoredImage *image, const char *name, Global *declaration);

/* Adds the image's declaration of `name`; null if it has none. */
Global *declare_stored_global(StoredImage *image, const char *name);

/* Reads a whole image, keeping its linkages. Null after an error. */
Module *read_stored_module(Context *context, Target target, Bytes bytes);

#endif
