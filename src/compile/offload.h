/* From the pieces of device code that objects embed to a kernel. Each target region is compiled on its own, so that the
 * OpenMP library folds down to what that one kernel needs. All of this runs under the context's pool guard. */
#ifndef HEDDLE_COMPILE_OFFLOAD_H
#define HEDDLE_COMPILE_OFFLOAD_H

#include "ir/analysis/stack_use.h"
#include "parallel/omp/gpu.h"

typedef Array(Bytes) ImageArray;

typedef struct RegionSource {
    Target target;
    const char *name;
    ImageArray images;             /* the region's own, then the others in the order to search them */
    StringArray pointed_functions; /* those whose address any piece takes */
    HeddleFit fit;                 /* of the launches that it is for */
    bool wants_assembly;           /* to read, in place of code to load */
} RegionSource;

typedef struct CompiledRegion {
    Bytes code; /* what the driver loads; the kernel has the region's name */
    KernelTraits traits;
    StackUse stack_use;
    Bindings bindings;
    bool has_foreign_code; /* from an image other than the first */
} CompiledRegion;

/* False after an error. */
bool compile_region(Context *context, const RegionSource *source, CompiledRegion *result);

/* For --offload-arch: compiles each region of a module's image, as far as it can without other files. */
void check_device_code(const Module *host, Bytes image, Target target);

/* The same for a linked ELF file. With no targets, only warns of what no GPU can do. */
void check_linked_device_code(Context *context, Bytes file, const Target *targets, uint32_t target_count);

#endif
