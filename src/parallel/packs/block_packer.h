/* What blocks.c, which proposes packs in straight-line code, shares with weigh.c, which judges them. */
#ifndef HEDDLE_PARALLEL_PACKS_BLOCK_PACKER_H
#define HEDDLE_PARALLEL_PACKS_BLOCK_PACKER_H

#include "parallel/packs/packer.h"

/* Of a scalar. While a trial is weighed, vectors do the work of a covered one, unless it is needed all the same. */
typedef enum { UNSEEN, COVERED, NEEDED, GONE } Fate;

typedef struct Replacement {
    Value old, with;
} Replacement;

typedef struct BlockPacker {
    Packer *p;
    uint8_t *fates;       /* by value */
    uint32_t *inner_uses; /* by value, while a trial is weighed: its near uses by covered scalars */
    /* The scalar code stays as it is until all packs are chosen. */
    Array(Replacement) replacements; /* a store is replaced with nothing */
    Map sources;                     /* by scalar that is gone */
    uint32_t *first_user;            /* by value, and one more: an index into `users`. Null until it is needed */
    Value *users;
    uint32_t pack_count;
} BlockPacker;

static inline Fate fate_of(const BlockPacker *packer, Value value)
{
    return value < packer->p->value_count ? packer->fates[value] : UNSEEN;
}

/* How the scalars that others use are counted. */
typedef enum { HOPE_THEY_GO, KEEP_IF_IT_PAYS } Judgement;

/* Whether what was built since the trial began is cheaper than the scalars. `root` is one that is replaced, if any. */
bool trial_pays(BlockPacker *packer, Trial trial, Block block, Value root, Judgement judgement);
/* Once all packs are chosen. What is left unused stays, for dead-code removal. */
void remove_packed_scalars(const BlockPacker *packer);

#endif
