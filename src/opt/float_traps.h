/* What keeps the optimizer from springing a floating-point trap that the program guards against. */
#ifndef HEDDLE_OPT_FLOAT_TRAPS_H
#define HEDDLE_OPT_FLOAT_TRAPS_H

#include "opt/pass.h"

/* Whether running the value where the program would not may spring a trap, if that is enabled. GPUs have no such traps,
 * and lanes do not run while one is enabled. */
static inline bool may_spring_trap(const Optimizer *opt, Value value)
{
    const Function *fn = opt->fn;
    Opcode op = op_of(fn, value);
    if (!opcode_has(op, TRAIT_ROUNDS) || runs_in_lockstep(opt) || flags_of(fn, value) & FLAG_FINITE)
        return false;
    /* Short of a signalling NaN, these raise at most `inexact`. */
    bool is_quiet = op == OP_FCMP || op == OP_FPEXT || op == OP_SITOFP || op == OP_UITOFP || op == OP_FLOOR ||
                    op == OP_CEIL || op == OP_FTRUNC || op == OP_RINT;
    return !is_quiet;
}

#endif
