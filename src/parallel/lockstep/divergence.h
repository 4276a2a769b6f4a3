/* Divergence: how values and control flow differ between lanes that run one function in lockstep.
 *
 * Lanes that part at a branch wait for each other at the earliest block that they share. Every fact
 * about a value speaks only of the lanes that run its instruction together. */
#ifndef HEDDLE_PARALLEL_LOCKSTEP_DIVERGENCE_H
#define HEDDLE_PARALLEL_LOCKSTEP_DIVERGENCE_H

#include "ir/analysis/loops.h"

typedef enum {
    SHAPE_UNKNOWN, /* only during the analysis */
    SHAPE_UNIFORM,
    SHAPE_STRIDED, /* an integer or pointer: lane n holds lane 0's value plus n strides */
    SHAPE_VARYING,
} LaneShapeKind;

typedef struct LaneShape {
    uint8_t kind;    /* LaneShapeKind */
    uint8_t no_wrap; /* FLAG_NSW, FLAG_NUW: the lanes stay in line when they are extended that way */
    int32_t stride;
} LaneShape;

#define UNIFORM_SHAPE ((LaneShape){.kind = SHAPE_UNIFORM, .no_wrap = FLAG_NSW | FLAG_NUW})
#define VARYING_SHAPE ((LaneShape){.kind = SHAPE_VARYING})

/* Uniform if the stride is zero, and varying if it is too large to matter. */
LaneShape strided_shape(int64_t stride, uint8_t no_wrap);

/* Where lanes begin to differ. Gives the shape of a parameter, slot, load, call or the like, or SHAPE_UNKNOWN if
 * that follows from its operands. */
typedef LaneShape DivergenceSource(void *context, const Function *fn, Value value);

/* For the threads of a GPU wave; needs no context. A slot's address is uniform, but what a private or
 * generic pointer loads is not. */
DivergenceSource gpu_divergence_source;

/* Lockstep execution goes through steps: the blocks, and one more at the end of each loop. Steps are numbered from 1
 * so that each loop is contiguous, as is all that a block dominates within its loop, and only back edges descend. */
typedef uint32_t PlanStep;
enum { NO_STEP = 0, FIRST_STEP = 1 };

/* An ascending list. Lists share their tails. */
typedef struct StepList {
    PlanStep step;
    const struct StepList *rest;
} StepList;

typedef struct StepInfo {
    Block block;             /* NO_BLOCK at the end of a loop */
    const Loop *loop;        /* the innermost, or null */
    PlanStep dominator;      /* the closest; a loop's header stands for all of a loop that this step is outside */
    PlanStep last_dominated; /* it dominates the steps from itself to this one */
    const StepList *waiting; /* later steps at which other lanes may be waiting while this one runs */
    PlanStep next[2];        /* see parallel/lockstep/mask_plan.h */
    bool is_join;            /* lanes may come by different edges, or in different iterations */
} StepInfo;

typedef struct LoopDivergence {
    PlanStep end;
    bool is_divergent; /* its lanes may leave at different times */
    BlockArray exits;  /* the distinct blocks that they leave to */
} LoopDivergence;

typedef struct Divergence {
    LaneShape *shapes; /* by value */
    uint32_t value_count;
    StepInfo *steps;
    uint32_t step_count;   /* includes NO_STEP */
    PlanStep *step_of;     /* by block */
    LoopDivergence *loops; /* by Loop.index */
} Divergence;

/* Needs reducible flow, closed canonical loops, no switches and one return: see `prepare_for_masks`. */
Divergence analyze_divergence(const Function *fn, const LoopAnalysis *analysis, DivergenceSource *source, void *context,
                              Arena *arena);

/* Of the values added since the analysis, only constants may be asked about. */
static inline LaneShape shape_of(const Divergence *divergence, Value value)
{
    return value < divergence->value_count ? divergence->shapes[value] : UNIFORM_SHAPE;
}

static inline bool is_uniform(const Divergence *divergence, Value value)
{
    return shape_of(divergence, value).kind == SHAPE_UNIFORM;
}

static inline bool is_varying(const Divergence *divergence, Value value)
{
    return shape_of(divergence, value).kind == SHAPE_VARYING;
}

static inline bool ends_in_divergent_branch(const Function *fn, const Divergence *divergence, Block block)
{
    Value last = terminator_of(fn, block);
    return op_of(fn, last) == OP_BRANCH && !is_uniform(divergence, operand(fn, last, 0));
}

#endif
