/* What the ways of splitting share: one bundle, described block by block. */
#ifndef HEDDLE_BACKEND_CODEGEN_ALLOCATOR_SPLIT_H
#define HEDDLE_BACKEND_CODEGEN_ALLOCATOR_SPLIT_H

#include "backend/codegen/allocator/allocator.h"

/* A use that would cost something if the value were in memory. */
typedef struct Anchor {
    Span span;
    Register wanted; /* by a fixed operand; or none */
    uint8_t kind;
    bool defines;
} Anchor;

/* The bundle's stay in one block. */
typedef struct Visit {
    uint32_t block;
    float frequency;
    Span span;
    uint32_t first_anchor, end_anchor;
    bool is_live_in, is_live_out;

    /* For the register being tried. The head is the anchors before the first conflict, and the tail those
     * after the last; with no conflict both are all of them. */
    Position first_conflict;
    uint32_t end_of_head, start_of_tail;
    float head_worth, tail_worth;
    float demand, onward_demand; /* the loads that the register is expected to save: on entry, and on exit */
    bool enters_in_register, leaves_in_register;
} Visit;

enum { MAX_CANDIDATES = 3 };

struct Splitter {
    Allocator *allocator;
    Bundle *bundle;
    EdgeKind edges;
    bool rematerializes;
    float definition_cost; /* of storing after each definition */
    Array(Anchor) anchors;
    Array(Visit) visits;
    uint32_t *visit_of; /* by block; stale unless that visit names the block */
    Register planned;   /* whose whole region the visits describe; or none */
    SpanArray windows;  /* what a split keeps together */
    IndexArray stack;
};

static inline Visit *visit_of(const Splitter *splitter, uint32_t block)
{
    uint32_t index = splitter->visit_of[block];
    return index < splitter->visits.count && splitter->visits.at[index].block == block ? &splitter->visits.at[index]
                                                                                       : NULL;
}

/* A value can enter a register in a gap or by being defined, so not for a use that is itself in the gap. */
static inline bool can_open_window(const Anchor *anchor)
{
    return anchor->defines || anchor->kind < USE_COPIED;
}

/* What some anchors gain if the value is in `reg`, up to the one load that would serve them all. */
static inline float worth_of_anchors(const Splitter *splitter, uint32_t first, uint32_t end, Register reg)
{
    float worth = 0;
    for (const Anchor *anchor = splitter->anchors.at + first; anchor < splitter->anchors.at + end && worth < 1;
         anchor++)
        worth +=
            anchor->defines || (anchor->kind == USE_FIXED && anchor->wanted == reg) ? 1 : worth_of_use(anchor->kind);
    return worth < 1 ? worth : 1;
}

static inline void add_window(Splitter *splitter, Position from, Position to)
{
    if (splitter->windows.count && array_last(&splitter->windows).to >= from)
        array_last(&splitter->windows).to = max_u32(to, array_last(&splitter->windows).to);
    else
        array_push(splitter->allocator->arena, &splitter->windows, (Span){from, to});
}

/* region.c. The register whose free region saves the most loads and stores, if that is more than `gain`, which it
 * then raises; or NO_REGISTER. */
Register choose_region(Splitter *splitter, uint32_t candidates, float *gain);
/* Of the region in the blocks that start within `reach`. False if that saves nothing. */
bool list_region_windows(Splitter *splitter, Register reg, Span reach);
#define EVERYWHERE ((Span){0, UINT32_MAX})

#endif
