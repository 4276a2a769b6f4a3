/* Kernels for the CPU device. For ARCH_BLOCKS, `compile_module` makes a loadable image: the linked module, as stored
 * IR. The device then compiles that in parts, each an x86-64 object. All of this runs under the context's pool guard,
 * and gives false after an error. Results are in the context's memory. */
#ifndef HEDDLE_COMPILE_BLOCKS_H
#define HEDDLE_COMPILE_BLOCKS_H

#include "abi/blocks.h"
#include "compile/compile.h"

typedef struct BlockSource {
    Bytes image;
    Cpu cpu;
    const CompileOptions *options; /* null for a device's */
} BlockSource;

typedef struct BlockKernel {
    const char *name;
    uint32_t max_threads;  /* as its launch bounds allow, or 0 */
    uint32_t shared_bytes; /* static, rounded up to where the dynamic ones start */
    uint32_t argument_bytes;
} BlockKernel;

typedef struct BlockVariable {
    const char *name;
    uint64_t size;
} BlockVariable;

typedef struct BlockModule {
    Bytes object; /* defines the variables, and the functions that are called by pointer. Kernels' objects use it */
    Array(BlockKernel) kernels;
    Array(BlockVariable) variables; /* in global and constant memory */
} BlockModule;

bool compile_block_module(Context *context, const BlockSource *source, BlockModule *result);

typedef struct BlockCode {
    Bytes object; /* defines BLOCK_ENTRY_NAME, and has line tables */
    bool runs_in_fibers;
    bool likes_long_runs;    /* each call of its entry costs some microseconds, however few blocks it runs */
    const char *description; /* such as "in 32 lanes", or why not */
    uint64_t frame_bytes;    /* for BlockThread.frames */
    uint64_t stack_bytes;    /* that the entry needs, apart from recursion, calls by pointer and alloca */
} BlockCode;

bool compile_block_kernel(Context *context, const BlockSource *source, const char *name, const LaunchForm *form,
                          BlockCode *result);

#endif
