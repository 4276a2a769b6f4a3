/* What a kernel that is compiled for the CPU and the device that runs it agree on. Both are made by one version of
 * Heddle, so this is no stored format.
 *
 * A kernel has one of two forms. In lanes, its entry runs a whole block. In fibers, its entry runs one thread, on a
 * stack of its own, and calls the routines below to meet the others. A warp has 32 threads in both. */
#ifndef HEDDLE_ABI_BLOCKS_H
#define HEDDLE_ABI_BLOCKS_H

#include <stdint.h>

enum { BLOCK_WARP_SIZE = 32, BLOCK_MEMORY_ALIGN = 256 };

typedef struct BlockThread {
    const void *arguments; /* the launch's, aligned to 64 bytes. Nothing writes them */
    void *shared;          /* the block's static shared memory, and after it the dynamic */
    void *frames;          /* in lanes: what the threads keep to themselves. Any contents will do */
    uint32_t shared_bytes; /* of both kinds */
    uint32_t block_id[3], block_size[3], grid_size[3];
    uint32_t thread_id[3]; /* in lanes, the kernel sets this itself before a call */
} BlockThread;

/* `shared` and `frames` are aligned to BLOCK_MEMORY_ALIGN. */
typedef void BlockEntry(BlockThread *thread);
#define BLOCK_ENTRY_NAME "__heddle_block_entry"

/* The device supplies these when it loads a kernel. Code in lanes calls only the first five. */

/* What the entry was given. */
BlockThread *__heddle_block_thread(void);
/* Abandons the block, and fails the launch. */
_Noreturn void __heddle_block_trap(void);
uint64_t __heddle_block_clock(void); /* nanoseconds */
/* Whether the address is on the caller's stack. */
_Bool __heddle_block_is_private(const void *address);
/* The caller waits for another thread, which may be of any block. Every other that can run gets a turn first. */
void __heddle_block_yield(void);

/* A thread that has ended counts as having arrived at each of these. */
_Noreturn void __heddle_block_exit(void);
void __heddle_block_barrier(void);
/* Each waits until all lanes of the mask have called the same routine, from wherever. */
void __heddle_block_sync_lanes(uint32_t mask);
uint32_t __heddle_block_ballot(uint32_t mask, _Bool vote);
uint32_t __heddle_block_shuffle(uint32_t mask, uint32_t source,
                                uint32_t word); /* its own word if that lane is absent */
/* Keeps a warp in step. Waits until none of its threads can run without passing such a call; then those that wait at
 * the lowest `place` go on, and are given as a mask. Places ascend with the flow of a kernel. */
uint32_t __heddle_block_converge(uint32_t place);

#endif
