/* What a kernel that is compiled for the CPU and the device that runs it agree on. Both are made by one version of
 * Heddle, so this is no stored format.
 *
 * A kernel has one of two forms. In lanes, its entry runs whole blocks. In fibers, its entry runs one thread, on a
 * stack of its own, and calls the routines below to meet the others. A warp has 32 threads in both. */
#ifndef HEDDLE_ABI_BLOCKS_H
#define HEDDLE_ABI_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_WARP_SIZE = 32, BLOCK_MEMORY_ALIGN = 256 };

/* What a kernel is compiled for. */
typedef struct LaunchForm {
    uint32_t shape[3];  /* of a block */
    bool has_huge_grid; /* if not, no thread's index in the grid comes near the end of an int */
} LaunchForm;

enum { LARGEST_USUAL_GRID_LOG2 = 30 };

/* The number of bits that blocks' numbers have in a grid that is not huge. */
static inline uint32_t usual_grid_bits(uint32_t block_extent)
{
    return LARGEST_USUAL_GRID_LOG2 - (block_extent > 1 ? 32 - (uint32_t)__builtin_clz(block_extent - 1) : 0);
}

static inline LaunchForm form_of_launch(const uint32_t grid[3], const uint32_t block[3])
{
    LaunchForm form = {{block[0], block[1], block[2]}, false};
    for (uint32_t i = 0; i < 3; i++)
        form.has_huge_grid |= grid[i] >> usual_grid_bits(block[i]) != 0;
    return form;
}

typedef struct BlockThread {
    const void *arguments; /* the launch's, aligned to 64 bytes. Nothing writes them */
    void *shared;          /* the block's static shared memory, and after it the dynamic */
    void *frames;          /* in lanes: what the threads keep to themselves. Any contents will do */
    uint32_t shared_bytes; /* of both kinds */
    uint32_t static_bytes; /* of them. The kernel sets this itself */
    uint32_t block_id[3], block_size[3], grid_size[3];
    uint32_t block_count;  /* in lanes: how many to run, from that one on along x. The kernel moves `block_id` on */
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
/* Whether the address is on the caller's stack, or in its frames. */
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
