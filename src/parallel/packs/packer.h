/* What the parts of packing share. A pack is a list of scalars that one vector can hold.
 *
 *   pack.c      turns a list of scalars into a vector, by packing their operands in turn
 *   shapes.c    sees through the small differences between the lanes' operations
 *   narrow.c    chooses narrower lanes where they give the same bits
 *   places.c    lists the loads and stores, by their distances from each other
 *   moves.c     loads lanes and rearranges them
 *   sums.c      packs the terms of a reduction, and keeps its running value in lanes
 *   blocks.c    finds packs in straight-line code, which weigh.c judges
 *   loops.c     packs several trips of a loop, which read_loop.c and overlap.c allow
 *
 * A loop is never unrolled for this: a lane names a scalar and the trip that computes it. Code is built on trial, then
 * weighed against the scalars that it replaces, and removed again if it does not pay. Every lane does what some scalar
 * did, so none springs a trap of its own. */
#ifndef HEDDLE_PARALLEL_PACKS_PACKER_H
#define HEDDLE_PARALLEL_PACKS_PACKER_H

#include "ir/analysis/alias.h"
#include "ir/edit/induction.h"
#include "parallel/packs/costs.h"
#include "parallel/packs/packs.h"
#include "parallel/packs/spans.h"

enum { MOST_PACKED = 64 };

typedef struct Lane {
    Value value;
    uint32_t trip; /* 0 in straight-line code */
} Lane;

typedef struct Pack {
    uint32_t count; /* a power of two, from 2 on */
    Lane lanes[MOST_PACKED];
} Pack;

/* A plain load or store, or in a loop a phi that stands for a load. */
typedef struct Place {
    Value access;
    uint32_t base; /* in straight-line code a value that names it; in a loop the index of a Stream */
    int64_t offset;
    uint32_t size;
    uint32_t stretch;  /* if one access of a stretch runs, all of them do, and nothing else touches memory among them */
    uint32_t moved_to; /* of a store that is packed: the index of the place where it is done. Else 0 */
} Place;

/* The addresses of a loop that differ only by constants. */
typedef struct Stream {
    Affine form, stride; /* the first is of offset 0 */
    int64_t low, high;   /* the offsets that one trip touches; the second is just past them */
    bool is_written, is_reloaded;
    Value pointer, row_step; /* while a step is built: for its first trip, and the stride if that is no constant */
} Stream;

typedef struct BuiltPack {
    const Lane *lanes;
    uint32_t count;
    Type element;
    Value vector;
    Value last; /* if the vector does the lanes' own work: the one that it stands beside */
} BuiltPack;

/* Several trips of a loop, done at once. */
typedef struct Step {
    const SimpleLoop *loop;
    Stream *streams;
    uint32_t trips;
    bool is_by_member;   /* each scalar gets a vector of its own, and stores interleave those */
    Builder setup, body; /* before the loop, and in it */
    Map counters;        /* by phi: its value in the first trip */
    Map loads, pairs;    /* what is built already */
} Step;

struct Packer {
    Function *fn;
    const PackOptions *options;
    Arena *arena;
    CpuLevel level;
    LoopAnalysis analysis;
    Aliasing aliasing;
    Spans spans;

    /* These know only the values that were there when the packer was made. */
    uint32_t value_count;
    uint32_t *order;     /* by value: greater than that of what dominates it, and 0 if it is in no block */
    uint32_t *near_uses; /* by value: the uses inside its innermost loop, or all if it is in none */
    BitSet has_far_uses;
    uint32_t *place_of; /* by value: an index into `places`, or 0 */
    Array(Place) places;

    Step *step; /* null for straight-line code */
    Array(BuiltPack) built;
    Map built_by_hash;
    ValueArray covered; /* scalars whose work the vectors do */
    float penalty;      /* costs that the instructions do not show */
    uint32_t depth;
    uint64_t effort_left;
    bool has_failed;
};

/* ---- packs.c ---- */

static inline bool is_near_use(const Packer *p, Value value, Value user)
{
    const Loop *loop = loop_of(&p->analysis.forest, block_of(p->fn, value));
    return !loop || loop_contains(&p->analysis.forest, loop, block_of(p->fn, user));
}

/* Says that code is vectorized, and takes back any remark that it is not. */
void add_remark(const Packer *p, SourceLoc loc, const char *text);

/* A point to which building can be undone. */
typedef struct Trial {
    Value first_value;
    uint32_t first_built, first_covered;
    float penalty;
} Trial;

Trial begin_trial(Packer *p);
void undo_trial(Packer *p, Trial trial);

/* ---- pack.c ---- */

/* The lanes as a vector of `element`, which for integers may be narrower than they are: it then has their low bits.
 * In straight-line code it can be used just before `user`. After a failure it is undefined. */
Value build_pack(Packer *p, const Pack *pack, Type element, Value user);
/* Where code for `user` goes. In a loop that is the end of the step. */
Builder *builder_for(Packer *p, Value user, Builder *storage);
/* The lane that comes last. */
Value last_member(const Packer *p, const Pack *pack);
/* Puts two halves together. */
Value build_by_halves(Packer *p, const Pack *pack, Type element, Value user);

/* ---- shapes.c ---- */

/* One operation that computes every lane. */
typedef struct Shape {
    Inst inst;
    uint32_t operand_count;
    Pack operands[INLINE_OPERANDS];
} Shape;

bool find_shape(Packer *p, const Pack *pack, Shape *shape);
/* Orders the operands of each lane so that they resemble those of the lane before. */
void align_operands(const Packer *p, Pack *first, Pack *second);

/* ---- narrow.c ---- */

bool pack_fits(Packer *p, const Pack *pack, uint32_t bits, bool is_signed);
/* The elements in which to do the operation, if only `wanted` is needed of its result. May change the operation. */
Type narrow_shape(Packer *p, Shape *shape, Type wanted);
/* The instruction for an idiom on bytes or shorts whose result is `wanted`, or NO_VALUE. */
Value build_narrow_idiom(Packer *p, const Shape *shape, Type wanted, Value user);
Value build_x86_operation(Builder *b, const char *mnemonic, Type result, ValueList sources);
/* An x86 instruction on each register of two vectors. Its results, with these elements, are put together again. */
Value build_on_registers(Packer *p, Builder *b, const char *mnemonic, Type element, Value x, Value y);

/* ---- places.c ---- */

static inline const Place *place_of(const Packer *p, Value value)
{
    return value < p->value_count && p->place_of[value] ? &p->places.at[p->place_of[value]] : NULL;
}

/* In straight-line code. */
bool places_may_meet(const Packer *p, const Place *x, const Place *y);
bool have_same_terms(const Affine *x, const Affine *y);
void add_place(Packer *p, Place place);
/* For one store that does all of those. */
Access access_for_all(const Function *fn, const Place *const *places, uint32_t count);
/* Lists those of the whole function. */
void find_block_places(Packer *p);

/* ---- moves.c ---- */

Value build_slice(Builder *b, Value vector, uint32_t first, uint32_t count);
Value build_joined(Packer *p, Builder *b, Value low, Value high);
/* `picks` number the lanes of all the sources, which have one type. Spoils both lists. */
Value build_picked(Packer *p, Builder *b, ValueList sources, uint32_t count, int32_t *picks);
Value build_step_address(Packer *p, const Place *place, uint32_t trip);
Value build_loads(Packer *p, const Pack *pack, Value last);

/* ---- sums.c ---- */

/* `value`, or its product with `factor`. */
typedef struct Term {
    Value value, factor;
} Term;

/* A tree of one operation whose order is free. */
typedef struct Sum {
    Value root;
    Opcode op;
    uint8_t flags;
    Array(Term) terms;
    ValueArray links; /* its instructions */
} Sum;

Sum read_sum(Packer *p, Value root);
/* Adds some terms, in each of the step's trips if there is one, to a vector of partial results, or to none. */
Value add_terms(Packer *p, const Sum *sum, const Term *terms, uint32_t count, Value partial);
/* Gives `rest` combined with all the lanes. */
Value finish_sum(Builder *b, const Sum *sum, Value rest, Value partial);
/* Where a loop of one block adds up a vector's lanes in each trip, does that once after the loop. */
void keep_sums_in_lanes(Function *fn, Arena *arena);

/* ---- blocks.c, loops.c ---- */

/* The first of each pair is a quick look that needs no packer. The second says whether it changed the function. */
bool may_pack_blocks(const Function *fn);
bool pack_blocks(Packer *p);
bool may_pack_loops(const Function *fn);
bool pack_loops(Packer *p);

#endif
