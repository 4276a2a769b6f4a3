/* Finds the device code in a program, a shared library or an object. */
#ifndef HEDDLE_COMPILE_EMBEDDED_H
#define HEDDLE_COMPILE_EMBEDDED_H

#include "compile/offload.h"

/* For x86-64, and not cut off. */
bool is_elf_file(Bytes file);
ImageArray find_embedded_images(Context *context, Bytes file);

typedef struct EmbeddedRegion {
    RegionSource source; /* with no target; only a running program knows which addresses are taken, so any may be */
    SourcePosition position;
} EmbeddedRegion;

typedef Array(EmbeddedRegion) RegionArray;

/* Those of each image in turn, by line. */
RegionArray list_regions(Context *context, ImageArray images);

#endif
