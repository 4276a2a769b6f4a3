/* Kernels for the CPU device. For ARCH_BLOCKS, `compile_module` makes a loadable image: the linked module, as stored
 * IR. The device then compiles that in parts, each an x86-64 object. All of this runs under the context's pool guard,
 * and gives false after an error. Results are in the context's memory. */
#ifndef HEDDLE_COMPILE_BLOCKS_H
#define HEDDLE_COMPILE_BLOCKS_H

#include "abi/blocks.h"
#include "ir/module.h"

typedef struct BlockKernel {
    const char *name;
    uint32_t max_threads;  /* as its launch bounds allow, or 0 */
    uint32_t shared_bytes; /* static, rounded up to where the dynamic ones start */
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

bool compile_block_module(Context *context, Cpu cpu, Bytes image, BlockModule *result);

typedef struct BlockCode {
    Bytes object;           /* defines BLOCK_ENTRY_NAME, and has line tables */
    const char *why_fibers; /* null if it runs in lanes */
    uint64_t frame_bytes;   /* for BlockThread.frames */
    uint64_t stack_bytes;   /* that the entry needs, apart from recursion, calls by pointer and alloca */
    bool has_meetings;      /* in fibers: a thread may wait for another. If not, one stack serves them all in turn */
} BlockCode;

/* For blocks of exactly that shape. */
bool compile_block_kernel(Context *context, Cpu cpu, Bytes image, const char *name, const uint32_t shape[3],
                          BlockCode *result);

#endif
