/* The mask plan: how one instruction stream runs a function for many lanes, keeping its uniform branches.
 *
 * The function's own edges are the *logical* ones, which each lane follows. The plan adds *linear* edges between
 * steps (parallel/lockstep/divergence.h), which the instruction stream follows. Each block B has a set of lanes,
 * arrived[B], that is empty until lanes take an edge to it. Then:
 *
 *   A block's step      runs the block for lanes = arrived[B], and empties that set. For each logical edge to S, the
 *                       lanes that take it join arrived[S], and give S's phis their inputs. Control goes to
 *                       next[0]; but after a uniform branch only the edge taken counts, and control goes to next[0]
 *                       if the condition is true and next[1] if not. The two may be the same step.
 *   A loop's last step  is used only if the loop is divergent. If arrived[header] has a lane, control goes to next[0],
 *                       the header, else to next[1]. The sets of the loop's exits grow over its iterations.
 *
 * An edge to a block that is not a join finds its set empty, so it may assign the set and the phis outright.
 * A set is live only while its block is in a step's `waiting` list, or is the exit of a divergent loop that is running.
 *
 * Dominance among blocks holds along linear edges too, so only phis need care. A varying phi that lives in a
 * lane-wise register can follow the logical edges. A uniform phi, or a varying one that lives in a mask register,
 * is a variable along the linear edges; `ssa_update.h` shows how to rebuild SSA for it. At the exit of a divergent
 * loop, even a phi with one input varies: a uniform input must reach its lanes inside the loop, on each iteration. */
#ifndef HEDDLE_PARALLEL_LOCKSTEP_MASK_PLAN_H
#define HEDDLE_PARALLEL_LOCKSTEP_MASK_PLAN_H

#include "parallel/lockstep/divergence.h"

/* Rewrites a function so that it has no switch, no cycle with two entries and no endless loop, its loops are canonical
 * and closed, and every path ends at one return (OP_UNREACHABLE becomes a jump to it). With `splits_edges`, an edge
 * from a branch never leads to a block with another predecessor. No block may end in an indirect jump.
 * Do not clean the function up afterwards: some branches are on constants. */
LoopAnalysis prepare_for_masks(Function *fn, bool splits_edges, Arena *arena);

typedef struct BlockPlan {
    /* If set, the block may be reached with no lanes, and control may then go straight to this step. It must do so
     * before a loop, and before any uniform operation that can trap or has an effect. */
    PlanStep skip_to;
    /* If set, a dominator that last ran with exactly this block's lanes: arrived[B] need not be kept. */
    Block same_lanes_as;
} BlockPlan;

typedef struct MaskPlan {
    Divergence divergence;
    BlockPlan *blocks; /* by block */
} MaskPlan;

/* For a function that `prepare_for_masks` has left. */
MaskPlan plan_masks(const Function *fn, const LoopAnalysis *analysis, DivergenceSource *source, void *context,
                    Arena *arena);

/* The end of a loop that is not divergent is never reached. */
static inline bool step_is_used(const Divergence *divergence, PlanStep step)
{
    return divergence->steps[step].block || divergence->loops[divergence->steps[step].loop->index].is_divergent;
}

#endif
