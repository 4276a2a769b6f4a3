// The heap serves thousands of threads at once, reuses memory for any size, and is whole again once all is freed.
// RUN: env HEDDLE_HEAP=1 %check_on_every_device
#include "../Inputs/check.h"

#include <stdint.h>

enum { HEAP_SIZE = 1 << 20, THREADS = 2048, SLOTS = 2, ROUNDS = 3 };

typedef struct Block {
    unsigned *words, count;
} Block;

static unsigned draw(unsigned *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 12;
}

/* Blocks that overlap would have each other's marks. */
static int release(Block *block, unsigned mark)
{
    int faults = 0;
    for (unsigned i = 0; block->words && i < block->count; i += 4)
        faults += block->words[i] != mark;
    free(block->words);
    block->words = NULL;
    return faults;
}

static int replace(Block *block, unsigned mark, unsigned most_words, unsigned *state)
{
    int faults = release(block, mark);
    size_t align = draw(state) % 8 ? 16 : 64;
    block->count = (1 + draw(state) % most_words + align / 4 - 1) & -(align / 4);
    block->words = aligned_alloc(align, block->count * sizeof(unsigned));
    for (unsigned i = 0; block->words && i < block->count; i += 4)
        block->words[i] = mark;
    return faults + ((uintptr_t)block->words % align != 0);
}

/* Each round has other sizes, and frees what other threads allocated. Together they need several heaps. */
static void churn(void)
{
    static Block blocks[THREADS * SLOTS];
    int faults = 0, refusals = 0;
#pragma omp target data map(blocks)
    for (int round = 0; round <= ROUNDS; round++) {
#pragma omp target teams distribute parallel for num_teams(8) thread_limit(256) reduction(+ : faults, refusals)
        for (int thread = 0; thread < THREADS; thread++) {
            unsigned state = thread * 7919 + round;
            for (int k = 0; k < SLOTS; k++) {
                unsigned slot = (thread * SLOTS + k + round * 333) % (THREADS * SLOTS);
                unsigned most_words = thread % 64 == round ? 1500 : 24 + 24 * round;
                faults += round < ROUNDS ? replace(&blocks[slot], slot, most_words, &state) : release(&blocks[slot], slot);
                refusals += round < ROUNDS && !blocks[slot].words;
            }
        }
    }
    CHECK_EQUAL(faults, 0);
    CHECK(refusals < THREADS / 8);
}

/* Far more is asked for than there is. Exactly as many fit as the heap has room for. */
static void exhaust(size_t size, int expected)
{
    enum { ASKERS = 256 };
    void *blocks[ASKERS];
    int count = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128)
    for (int i = 0; i < ASKERS; i++)
        blocks[i] = malloc(size);
    for (int i = 0; i < ASKERS; i++)
        count += blocks[i] != NULL;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < ASKERS; i++)
        free(blocks[i]);
    CHECK_EQUAL(count, has_own_memory() ? expected : ASKERS);
}

int main(void)
{
    exhaust(128 << 10, 7);
    churn();
    exhaust(8 << 10, 127);
    exhaust(HEAP_SIZE / 16 * 15, 1);
    exhaust(HEAP_SIZE, 0);
}
