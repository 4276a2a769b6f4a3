/* Gathers one target region, and the code that it reaches, from the pieces of device code. It is in offload.c. */
#ifndef HEDDLE_COMPILE_REGION_LINKER_H
#define HEDDLE_COMPILE_REGION_LINKER_H

#include "compile/offload.h"
#include "ir/stored/stored.h"

typedef struct Linker {
    const RegionSource *source;
    Module *module;
    StoredImage **images; /* each opened when first needed */
    StoredImage *library;
    bool has_foreign_code;
    Global *region;
    const Module *host; /* the unit being compiled, if there is one */
} Linker;

/* Leaves calls by pointer, and those of the bundled library. */
Linker link_region(Context *context, const RegionSource *source);

#endif
