/* The target-independent optimizer. It serves the host and the GPUs, and takes its costs from Module.target. */
#ifndef HEDDLE_OPT_PIPELINE_H
#define HEDDLE_OPT_PIPELINE_H

#include "opt/runner.h"

typedef struct OptOptions {
    uint32_t level; /* 0 to 3 */
    bool prefers_size;
    bool keeps_call_frames;            /* no call becomes a jump, unless it must */
    bool keeps_short_loops;            /* those that vectors in place may take are not unrolled yet */
    bool is_for_lanes;                 /* the function runs in lanes, or soon will, so both sides of its branches run */
    bool remarks_done, remarks_missed; /* -Rpass and -Rpass-missed */
    PassObserver observer;             /* may be zero */
} OptOptions;

/* At every level: inlines always_inline functions, folds INTRINSIC_IS_CONSTANT, and removes unreachable blocks and
 * unused globals. Above level 0, also optimizes each function, callees first. Loops stay in the form that widening
 * likes: see `finish_function`. */
void optimize_module(Module *module, const OptOptions *options);

/* All the passes over one function, inlining included. Nothing at level 0. */
void optimize_function(Function *fn, const OptOptions *options);

/* The cheap passes, for after a transformation such as widening or applying a calling convention: slots to values,
 * folding, value numbering, hoisting, dead code and simpler control flow. Only unreachable blocks at level 0. */
void clean_up_function(Function *fn, const OptOptions *options);

/* The same, after rotating loops that have lost their markers, or unrolling those that vectors made small. */
void rotate_again(Function *fn, const OptOptions *options);
void unroll_again(Function *fn, const OptOptions *options);

/* The last step before a back end, after any widening. It does what would hide facts from the other passes: partial
 * unrolling, strength reduction, division by constants, sinking and marking tail calls. Nothing at level 0. */
void finish_function(Function *fn, const OptOptions *options);

extern const Pass optimizer_passes[];
/* Runs one of those that take an Optimizer over each function. */
void optimize_with_pass(Module *module, const Pass *pass, const OptOptions *options);

/* Whether the call is direct, and the callee has a body that can be copied into this caller. Ignores ATTR_NOINLINE. */
bool can_inline_call(const Function *fn, Value call);
/* Replaces such a call with the callee's body. Adds blocks, and may leave unreachable ones. */
void inline_call(Function *fn, Value call);

#endif
