/* What objects compiled from CUDA or HIP sources and the runtime agree on.
 *
 * Objects keep these tables, so a change of layout needs a new version. The runtime refuses one that it does not know.
 *
 * A launch `callee<<<grid, block, shared, stream>>>(arguments)` is compiled as
 *
 *     (__heddle_push_launch(grid, block, shared, stream) ? (void)0 : callee(arguments))
 *
 * On the host, a kernel is a stub. It has a static variable, its marker, and calls __heddle_launch. */
#ifndef HEDDLE_ABI_CUDA_H
#define HEDDLE_ABI_CUDA_H

#include <stddef.h>
#include <stdint.h>

/* The release of CUDA that sources and build files are told of. */
#define CUDA_MAJOR "12"
#define CUDA_MINOR "8"

enum { CUDA_UNIT_VERSION = 1 };

/* Several units may list one instance of a template. Any of them serves. */
typedef struct CudaKernelEntry {
    const void *stub;   /* what the program passes to cudaLaunchKernel and its kin */
    const void *marker; /* what the stub passes to __heddle_launch */
    const char *symbol; /* in the unit's IR */
} CudaKernelEntry;

/* The shadow of a `__managed__` variable is its only storage, and has its initial value. */
enum { CUDA_VARIABLE_MANAGED = 1 << 0 };

typedef struct CudaVariableEntry {
    void *shadow; /* what the program passes to cudaMemcpyToSymbol and its kin */
    const char *symbol;
    uint64_t size;
    uint64_t flags;
} CudaVariableEntry;

enum {
    CUDA_UNIT_HIP = 1 << 0,
    CUDA_UNIT_ASSUMES_WAVES_OF_32 = 1 << 1, /* it asks for a macro of the 64-lane processors, and was told no */
};

/* One source file. The runtime does not write to it. */
typedef struct CudaUnit {
    uint32_t version;
    uint32_t flags;
    const void *image; /* stored IR */
    uint64_t image_size;
    const CudaKernelEntry *kernels;
    uint64_t kernel_count;
    const CudaVariableEntry *variables;
    uint64_t variable_count;
} CudaUnit;

/* From a constructor that runs before the unit's own, and from a destructor that runs after them. */
void __heddle_register_unit(const CudaUnit *table);
void __heddle_unregister_unit(const CudaUnit *table);

/* Laid out and passed as dim3 is. */
typedef struct CudaExtents {
    uint32_t x, y, z;
} CudaExtents;

/* Not 0 if the launch is to be left out. An argument may itself launch, so each thread has a stack of these. */
int __heddle_push_launch(CudaExtents grid, CudaExtents block, size_t shared_bytes, void *stream);
/* Pops it. For each of the `count` arguments, a `const void *` to it and its `size_t` size follow. */
void __heddle_launch(const void *marker, unsigned count, ...);

/* Its place among a launch's arguments. */
typedef struct KernelParameter {
    uint32_t offset, size;
} KernelParameter;

/* Holds the units' images, each after its size in 8 bytes, for `heddle inspect`. */
#define CUDA_IMAGE_SECTION ".heddle.cuda"

/* In the IR, every `extern __shared__` array is this undefined variable. */
#define CUDA_DYNAMIC_SHARED_NAME "__heddle_dynamic_shared"

#endif
