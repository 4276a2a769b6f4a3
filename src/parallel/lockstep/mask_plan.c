/* The mask plan: what divergence analysis found, plus the blocks that can be skipped or can reuse a mask.
 *
 * Needs:  what `prepare_for_masks` leaves.
 * Method: every lane of a loop's iteration is at the running step or at one that waits, so a block can be empty only
 *         while another step of its loop waits. A block has its dominator's lanes if no edge between the two leads
 *         past it.
 * Cost:   linear. */
#include "parallel/lockstep/mask_plan.h"

/* The first waiting step of the same loop, if any. */
static PlanStep first_waiting_in_loop(const Divergence *divergence, const StepInfo *info)
{
    if (!info->waiting || (info->loop && info->waiting->step > divergence->loops[info->loop->index].end))
        return NO_STEP;
    return info->waiting->step;
}

/* The last step that an edge of the block leads to. A back edge leads to the end of its loop. */
static PlanStep furthest_successor(const Function *fn, const Divergence *divergence, const StepInfo *info)
{
    BlockArray successors = successors_of(fn, info->block);
    PlanStep furthest = NO_STEP;
    for (uint32_t i = 0; i < successors.count; i++) {
        bool goes_back = info->loop && successors.at[i] == info->loop->header;
        furthest = max_u32(furthest, goes_back ? divergence->loops[info->loop->index].end
                                               : divergence->step_of[successors.at[i]]);
    }
    return furthest;
}

/* `reach` is the furthest successor of the steps from the block's dominator up to the block. */
static Block find_same_lanes(const Divergence *divergence, PlanStep step, PlanStep reach)
{
    const StepInfo *info = &divergence->steps[step], *above = &divergence->steps[info->dominator];
    if (info->loop && info->loop->header == info->block)
        return divergence->loops[info->loop->index].is_divergent ? NO_BLOCK : above->block;
    if (!first_waiting_in_loop(divergence, info))
        return info->loop ? info->loop->header : ENTRY_BLOCK;
    bool follows_loop = above->loop != info->loop;
    if (reach <= step)
        return follows_loop ? divergence->steps[above->dominator].block : above->block;
    return NO_BLOCK;
}

MaskPlan plan_masks(const Function *fn, const LoopAnalysis *analysis, DivergenceSource *source, void *context,
                    Arena *arena)
{
    MaskPlan plan = {analyze_divergence(fn, analysis, source, context, arena),
                     arena_zeroed(arena, BlockPlan, fn->blocks.count)};
    const Divergence *divergence = &plan.divergence;

    PlanStep *reach = arena_zeroed(arena, PlanStep, divergence->step_count);
    PlanStep *subtree_reach = arena_zeroed(arena, PlanStep, divergence->step_count);
    for (PlanStep step = divergence->step_count - 1; step >= FIRST_STEP; step--) {
        const StepInfo *info = &divergence->steps[step];
        reach[step] = info->block ? furthest_successor(fn, divergence, info) : NO_STEP;
        subtree_reach[step] = max_u32(subtree_reach[step], reach[step]);
        subtree_reach[info->dominator] = max_u32(subtree_reach[info->dominator], subtree_reach[step]);
    }

    for (PlanStep step = FIRST_STEP + 1; step < divergence->step_count; step++) {
        const StepInfo *info = &divergence->steps[step];
        if (info->block) {
            plan.blocks[info->block].skip_to = first_waiting_in_loop(divergence, info);
            plan.blocks[info->block].same_lanes_as = find_same_lanes(divergence, step, reach[info->dominator]);
        }
        reach[info->dominator] = max_u32(reach[info->dominator], subtree_reach[step]);
    }
    return plan;
}
