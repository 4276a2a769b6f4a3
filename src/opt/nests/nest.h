/* A nest of counted loops as a tree, and what the stages that restructure it hand to each other.
 *
 *   read.c         reads the loops, their bounds and their references
 *   subscripts.c   takes addresses apart into the subscripts of arrays
 *   dependence.c   says whether two references may meet
 *   plan.c         rearranges the tree
 *   checks.c       tests at run time what the others assumed
 *   emit.c         builds the new tree's code, with copy.c and cells.c
 *   restructure.c  puts that code beside the old nest, which runs if a check fails */
#ifndef HEDDLE_OPT_NESTS_NEST_H
#define HEDDLE_OPT_NESTS_NEST_H

#include "ir/affine/nest.h"
#include "ir/analysis/alias.h"
#include "opt/pass.h"

enum { MOST_LEVELS = 6, MOST_PARAMETERS = 16, MOST_DIMENSIONS = 5 };

/* A constant, plus multiples of the counters around some place in the nest, and of the nest's parameters. */
typedef struct Linear {
    int64_t constant;
    int64_t counters[MOST_LEVELS]; /* by depth */
    int64_t parameters[MOST_PARAMETERS];
} Linear;

/* A loop as it was written. It tests its counter at the top, and has no other way out. */
typedef struct Level {
    SimpleLoop simple;
    CountedExit exit;
    struct Level *around[MOST_LEVELS]; /* by depth, ending with itself */
    uint32_t depth;                    /* 0 for the nest's outermost loop */
    int64_t step;
    Linear lowest, highest; /* the counter's values in the body lie between these */
    bool is_signed;
    bool carries_values; /* it has phis other than its counter */
    bool must_run;       /* a steady load inside it is safe only if it does */
    bool is_marked;      /* for lanes, by a pragma */
    bool needs_proof;    /* even so, since a thread may be alone */
} Level;

/* The memory that a nest reaches from one pointer. Its first dimension counts bytes. */
typedef struct NestArray {
    Value base;
    bool is_written;
    bool has_row_pointers; /* then `base` is their table, and the second subscript counts bytes in that */
    uint32_t dimension_count;
    AffineTerm strides[MOST_DIMENSIONS]; /* ascending, as the checks make sure */
} NestArray;

/* A load or a store. */
typedef struct Reference {
    Value access;
    const Level *level;
    NestArray *array; /* null for a load whose address is not affine; no store of the nest can reach it */
    Linear subscripts[MOST_DIMENSIONS];
    uint32_t size;
    bool is_store, is_conditional;
} Reference;

typedef enum {
    NODE_CODE,   /* blocks with no cycle */
    NODE_LOOP,   /* a loop as it was */
    NODE_JAM,    /* a few iterations at a time share the loops inside */
    NODE_LANES,  /* its iterations run in lanes */
    NODE_SWEEP,  /* the same, over a few iterations of its only inner loop at a time, to go through memory in order */
    NODE_TILE,   /* strips of its iterations run in lanes, for a few iterations of `rows` at a time */
    NODE_TURNED, /* it was inside its only inner loop, and its bounds may depend on that one's counter */
    NODE_SERIES, /* its children, in order */
} NodeKind;

typedef struct Node Node;
typedef Array(Node *) NodeArray;

struct Node {
    NodeKind kind;
    const Level *level, *rows;
    NodeArray children;
    BlockArray blocks;    /* as it was written */
    uint32_t first, end;  /* its references */
    uint32_t row_count;   /* of a jam or a tile */
    uint32_t lane_count;  /* of a tile's strip */
    uint32_t fewest_rows; /* that repay a tile's panels */
    bool is_free;         /* code whose values are all free */
};

/* A free value can be computed wherever it is needed, from counters and from memory that the nest does not write.
 * A steady one is free, the same everywhere, and safe to compute before the nest, once the checks have begun. */
typedef enum { VALUE_BOUND, VALUE_FREE, VALUE_STEADY } Freedom;

typedef struct Nest {
    Function *fn;
    Arena *arena;
    const LoopAnalysis *analysis;
    const Aliasing *aliasing;
    const Loop *loop;
    Node *root;
    Array(const Level *) levels;
    Array(Reference) references; /* in the order of the text */
    Array(NestArray *) arrays;
    Array(AffineTerm) parameters; /* products of steady values */
    Map facts;                    /* by value of the nest; see read.c */
    const char *obstacle;         /* what kept a promising plan from being made, or null */
} Nest;

/* ---- read.c ---- */

bool read_nest(Nest *nest);
Freedom freedom_of(const Nest *nest, Value value);
/* Whether the block, which is in the level's own code, runs in all iterations of a box. The checks will then make sure
 * that the box is not empty. */
bool demand_to_run(const Nest *nest, const Level *level, Block block);

/* ---- subscripts.c ---- */

/* Sets the level's `lowest` and `highest`. */
bool read_bounds(Nest *nest, Level *level);
/* Sets the arrays and the subscripts of all references. */
bool read_subscripts(Nest *nest);
/* What stands for all the offsets from one object. */
Value array_base(Function *fn, Value address);

bool is_constant_form(const Linear *form);
void add_linear(Linear *sum, const Linear *other, int64_t scale);
/* A bound, in the parameters alone, on a form in the body of `level`. */
Linear extreme_of(const Linear *form, const Level *level, bool is_highest);

typedef enum { STRIDE_NONE, STRIDE_UNIT, STRIDE_FAR } Stride;
Stride stride_in(const Reference *reference, const Level *level);
bool have_same_address(const Reference *a, const Reference *b);

static inline bool is_within(const Level *inner, const Level *outer)
{
    return inner->depth >= outer->depth && inner->around[outer->depth] == outer;
}

static inline bool has_bound_in(const Level *inner, const Level *outer)
{
    return is_within(inner, outer) && (inner->lowest.counters[outer->depth] || inner->highest.counters[outer->depth]);
}

/* ---- dependence.c ---- */

/* When one reference runs in a loop around both, compared with the other. */
typedef enum { AT_ANY_TIME, IN_SAME_ITERATION, EARLIER, LATER } Timing;

typedef struct Timings {
    Timing at[MOST_LEVELS]; /* by depth */
    /* If set, a reference in this loop runs only in the iterations that the loop also has for the other one. */
    const Level *shared;
} Timings;

/* The same iteration of each loop around `level`, and any of the others. */
Timings within_one_run(const Level *level);
/* Whether the two may touch the same byte, one of them writing it, with `a` timed so against `b`. */
bool may_depend(const Reference *a, const Reference *b, Timings timings);
/* The same for any two references of the node. */
bool may_depend_within(const Nest *nest, const Node *node, Timings timings);

/* ---- plan.c ---- */

/* A better tree for the nest, or null. */
Node *plan_nest(Nest *nest);
/* Whether a tile copies what this load reads into a panel, in the order in which its lanes want it. */
bool is_packed(const Nest *nest, const Node *tile, const Reference *reference);
/* Its first child that is a loop, or null. */
Node *inner_loop_of(const Node *node);

/* ---- checks.c ---- */

/* Goes to `old` unless the plan is right and worth its while. False if it never is: all ways then lead to `old`. */
bool emit_checks(const Nest *nest, const Node *plan, Builder *b, Block old);
void fall_back_if(Builder *b, Value condition, Block old);
Value build_steady_value(const Nest *nest, Builder *b, Value value);
/* As an i64. `counters` has an i64 for each depth that the form uses. */
Value build_linear(const Nest *nest, Builder *b, const Linear *form, const Value *counters);
/* An i64 that is at least the number of iterations in any run of the loop. */
Value build_most_trips(const Nest *nest, Builder *b, const Level *level);

/* ---- cells.c ---- */

/* References of an innermost loop to one place, which can stay in a register while the loop runs. */
typedef struct Cell {
    const Reference *leader;
    bool is_written, is_always_written;
    const Reference *source; /* if set, the place moves: this store wrote it in the iteration before */
} Cell;

typedef Array(Cell) CellArray;

/* `rows` is the loop whose iterations are jammed into this one, or null. */
CellArray find_cells(const Nest *nest, const Node *loop, const Level *rows);

/* ---- emit.c ---- */

enum { PANEL_ALIGNMENT = 64 };

/* The bytes that the plan's tiles need for their panels, as an i64. */
Value build_panel_size(const Nest *nest, const Node *plan, Builder *b);
/* Keeps values in new slots, which are left for promotion. */
void emit_plan(const Nest *nest, const Node *plan, Builder *b, Value panels);

#endif
