/* From the device code of CUDA and HIP sources to a module that a driver loads. All of this runs under the context's
 * pool guard. */
#ifndef HEDDLE_COMPILE_CUDA_H
#define HEDDLE_COMPILE_CUDA_H

#include "abi/cuda.h"
#include "compile/offload.h"

/* A kernel or variable that the host names. */
typedef struct CudaSymbol {
    uint32_t image; /* that has it */
    const char *name;
    bool is_kernel, is_left_out;
    uint64_t address; /* if not 0, the variable lives there and not in the module */

    /* Results, in the context's memory. */
    const char *loaded_name; /* null if the module does not have it */
    KernelParameter *parameters;
    uint32_t parameter_count;
    char *refusal; /* why `build_cuda` left it out, or null. The caller frees it */
} CudaSymbol;

typedef struct CudaSource {
    Target target;
    ImageArray images;
    Array(CudaSymbol) symbols;
    Arena *listing; /* if given, the first compilation lists there, as the symbols, all that a client may name */
} CudaSource;

/* In a module that a client loads: a kernel, or a variable that a source has defined. */
bool may_be_named(const Global *global);

/* Marks the images that must share a module with those that are marked: one of two uses what the other defines, or
 * both define one inline variable. */
void mark_linked_images(Context *context, Target target, ImageArray images, bool *is_marked);

typedef struct CudaBuild {
    CudaSource source;
    Context *context; /* of the latest attempt; null if memory is short. The caller destroys it */
    Bytes code;
} CudaBuild;

/* If the module does not compile, tries each kernel alone, and leaves out those that the target cannot run. False if
 * that does not help. Needs no guard. */
bool build_cuda(CudaBuild *build);

#endif
