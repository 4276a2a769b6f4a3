/* Register allocation by priority, with eviction and live-range splitting.
 *
 * Needs:  machine IR in SSA form, with block frequencies.
 * Keeps:  the order of instructions and the blocks' numbers. Splits a critical edge only if it needs a move.
 * Method: liveness.c   numbers the instructions, and finds each value's uses and live segments
 *         coalesce.c   joins values related by phis, ties and copies into webs
 *         assign.c     gives bundles (at first, whole webs) a register, longest first; a bundle that is
 *                      used more densely evicts those used less
 *         split.c      cuts what is left: along the regions where one register is free, around hot loops,
 *         region.c     and at last around single uses. What no bundle covers lives in the web's slot
 *         resolve.c    finds the moves between pieces, and stores a value where that is cheapest
 *         moves.c      orders each parallel move and rebuilds the blocks
 *         The scheme follows Chow and Hennessy's priority-based colouring and Olesen's greedy allocator.
 * Cost:   linear in instructions, plus the blocks that values live through. Occupancy is a bit per position,
 *         so a long range is tested 32 instructions at a time. Splits and evictions have budgets.
 *
 * Positions. Each block opens with a label, at which its phis are defined; the label and every other
 * instruction take two positions. Uses are read at the even one and results written at the odd one. All
 * moves before an instruction form one parallel move, in the "gap" just ahead of its even position. Copies,
 * ties and fixed operands are moves in that gap, so they never constrain where the value itself lives. */
#ifndef HEDDLE_BACKEND_CODEGEN_ALLOCATOR_ALLOCATOR_H
#define HEDDLE_BACKEND_CODEGEN_ALLOCATOR_ALLOCATOR_H

#include "backend/codegen/machine.h"
#include "base/map.h"

typedef uint32_t Position;

typedef struct Span {
    Position from, to; /* half open */
} Span;

typedef Array(Span) SpanArray;

typedef enum {
    USE_REGISTER, /* by the instruction itself */
    USE_FOLDABLE, /* the same, but a slot would do */
    USE_COPIED,   /* to or from another value, in a gap */
    USE_FIXED,    /* to or from a fixed register, in a gap */
    USE_INTERNAL, /* a copy within the web, which costs nothing wherever the web is */
} UseKind;

/* What a register saves at a use, in loads. A move from memory is little worse than a move from a register. */
static inline float worth_of_use(UseKind kind)
{
    return kind == USE_REGISTER ? 1 : kind == USE_FOLDABLE ? 0.6F : 0.4F;
}

/* A definition counts as a use. */
typedef struct Use {
    MachineOperand *operand;
    Position from;
    VirtualRegister partner; /* a value best kept in the same register; or none */
    float frequency;
    int8_t shift; /* this value's first register, less the partner's */
    uint8_t length, kind;
} Use;

typedef struct Segment {
    Position from, to;
    VirtualRegister value;
    uint32_t first_use, end_use;
} Segment;

typedef Array(Segment) SegmentArray;

enum { MAX_EVICTIONS = 4, MAX_LOCAL_SPLITS = 4 };

/* Segments that get one register, or one tuple. */
typedef struct Bundle {
    SegmentArray segments; /* in order; they overlap only if `has_parts` */
    float cost;            /* the frequency of its uses */
    uint32_t length;       /* in positions */
    float weight;          /* a heavier bundle may evict a lighter one */
    Register reg;
    uint8_t file, width;
    bool stays_low;       /* one of its values does */
    uint8_t budget;       /* for further splits */
    uint8_t evictions;    /* suffered; at MAX_EVICTIONS it evicts no others */
    uint8_t local_splits; /* that led to it; at MAX_LOCAL_SPLITS only minimal pieces are cut */
    bool has_parts;       /* its values differ in width */
    bool is_minimal;
    bool is_split; /* its pieces, if any, stand in for it */
    bool is_leaving;
    bool is_hopeless;    /* a long web that far too many heavier ones compete with: it lives in its slot */
    float eager_saving;  /* of a web: the stores that are saved if its slot is written at every definition */
    uint32_t first_cell; /* of a web: where its slot starts among the locations; 0 if it has none yet */
} Bundle;

typedef struct LiveValue {
    Bundle *web;
    const MachineInstruction *recipe; /* that rematerializes it; or null */
    uint32_t first_use, end_use;
    uint32_t first_segment, end_segment;
    Position defined_at;
    Register fixed_definition; /* where it is at `defined_at`, just before its first segment; or none */
    Register recent;           /* the register last given to a piece of it */
    uint8_t offset;            /* within the web's tuple */
} LiveValue;

/* A wish that `value` should start `shift` registers after `partner` does. */
typedef struct Affinity {
    VirtualRegister value, partner;
    int32_t shift;
    float frequency;
} Affinity;

/* 64 positions of one register. */
typedef struct Occupancy {
    uint64_t busy;
    uint32_t first_occupant;
} Occupancy;

typedef struct Occupant {
    uint64_t positions;
    Bundle *bundle;
    uint32_t next;
} Occupant;

/* The positions that a bundle needs in one word of one register of its tuple. */
typedef struct Claim {
    uint64_t positions;
    uint32_t cell; /* in `occupancy`, for a bundle at register 0 */
} Claim;

typedef Array(Bundle *) BundleArray;

typedef struct Splitter Splitter;

typedef struct Allocator {
    MachineFunction *fn;
    const RegisterInfo *registers;
    Arena *arena;

    uint32_t block_count;  /* before any edge is split */
    Position *block_start; /* and, last, the end of the function */
    uint32_t *block_at;    /* by half a position */
    LiveValue *values;
    Use *uses;
    SegmentArray segments;
    Array(Affinity) affinities;

    RegisterSet allocatable[MAX_REGISTER_FILES];
    Occupancy *occupancy; /* by word, then register; busy without an occupant means reserved */
    Array(Occupant) occupants;
    Array(Claim) claims; /* of the bundle at hand */

    BundleArray webs, pieces;
    BundleArray pending;  /* evicted or newly cut: try these next */
    BundleArray deferred; /* a heap of bundles to split, the costliest on top */
    Splitter *splitter;
    BitSet has_folded;  /* by half a position */
    Position failed_at; /* 0: all is well */
} Allocator;

static inline uint32_t block_at(const Allocator *allocator, Position position)
{
    return allocator->block_at[position / 2];
}
static inline float block_frequency(const Allocator *allocator, uint32_t block)
{
    return allocator->fn->blocks.at[block].frequency;
}
static inline EdgeKind edges_of_file(const Allocator *allocator, uint32_t file)
{
    return allocator->registers->files[file].edges;
}
static inline Position gap_of(Position position)
{
    return position & ~1U;
}

static inline Occupancy *occupancy_at(const Allocator *allocator, Position position, uint32_t reg)
{
    return &allocator->occupancy[(size_t)(position / 64) * allocator->registers->register_count + reg];
}

/* The part of a span that lies in the word of `span.from`. */
static inline uint64_t word_positions(Span span)
{
    return low_bits_mask(span.to - span.from) << (span.from % 64);
}

static inline Position next_word(Position position)
{
    return (position | 63) + 1;
}

static inline uint32_t count_phis(const MachineBlock *block)
{
    uint32_t count = 0;
    while (block->instructions.at[count].opcode == MACHINE_PHI)
        count++;
    return count;
}

/* Whether a use is read from the register of this tied definition. */
static inline bool is_tied_to(const MachineInstruction *instruction, const MachineOperand *use,
                              const MachineOperand *def)
{
    const MachineOperand *partner = &instruction->operands[def->partner];
    return use == partner || (!(def->flags & OPERAND_EARLY) && !(use->flags & (OPERAND_DEFINES | OPERAND_FIXED)) &&
                              use->kind == OPERAND_REGISTER && use->value == partner->value &&
                              use->part == partner->part && use->width == partner->width);
}

/* liveness.c */
void analyse_liveness(Allocator *allocator);

/* coalesce.c */
void build_webs(Allocator *allocator);
/* The index of the first segment that ends after `position`. */
uint32_t first_ending_after(const Segment *segments, uint32_t count, Position position);
/* Makes each value of a web with parts a web of its own, and queues them. */
void dissolve_web(Allocator *allocator, Bundle *web);
void weigh_bundle(const Allocator *allocator, Bundle *bundle);
bool is_candidate(const Allocator *allocator, const Bundle *bundle, uint32_t reg);
/* Whether using the register would add a save and a restore to the function. */
bool needs_saving(const Allocator *allocator, uint32_t reg);
void assign_bundle(Allocator *allocator, Bundle *bundle, Register reg);
/* Finds a register that the bundle could take, by evicting lighter ones if need be; or NO_REGISTER. */
Register make_room(Allocator *allocator, const Bundle *bundle);
void defer_bundle(Allocator *allocator, Bundle *bundle);
/* The first busy position of any of `width` registers, or `span.to`; and the one after the last, or `span.from`. */
Position first_conflict(const Allocator *allocator, uint32_t reg, uint32_t width, Span span);
Position after_last_conflict(const Allocator *allocator, uint32_t reg, uint32_t width, Span span);

/* split.c */
void split_bundle(Allocator *allocator, Bundle *bundle);
/* Cuts a bundle where the frame is built, and queues both sides. False if it lies on one side only. */
bool split_at_frame(Allocator *allocator, Bundle *bundle);

/* resolve.c */
void rewrite_function(Allocator *allocator);

#endif
