/* Finds the device code in a program, a shared library or an object. */
#ifndef HEDDLE_COMPILE_EMBEDDED_H
#define HEDDLE_COMPILE_EMBEDDED_H

#include "compile/offload.h"

/* For x86-64, and not cut off. */
bool is_elf_file(Bytes file);
/* `section` is OpenMP's or CUDA's. */
ImageArray find_embedded_images(Context *context, Bytes file, const char *section);

typedef struct EmbeddedRegion {
    RegionSource source; /* with no target; only a running program knows which addresses are taken, so any may be */
    SourcePosition position;
} EmbeddedRegion;

typedef Array(EmbeddedRegion) RegionArray;

/* Those of each image in turn, by line. */
RegionArray list_regions(Context *context, ImageArray images);

typedef struct EmbeddedKernel {
    const char *name;
    SourcePosition position;
} EmbeddedKernel;

typedef Array(EmbeddedKernel) EmbeddedKernels;

/* Those of a CUDA or HIP source, by line. */
EmbeddedKernels list_cuda_kernels(Context *context, Bytes image);

#endif
