/* Divergence analysis: the shape of each value, and where lanes wait for each other.
 *
 * Needs:  what `prepare_for_masks` leaves.
 * Method: shapes and control decide each other, so one optimistic sweep over the steps finds both. Control follows
 *         Moll and Hack, "Partial Control-Flow Linearization": a step passes on the list of steps that lanes wait
 *         at, and the earliest of them runs next. A block is a join if an edge reaches it while it is on that list.
 *         In a divergent loop, exits and the back edge all lead to the loop's last step, which branches for them.
 * Cost:   a sweep is linear but for the lists, whose length is the nesting of divergent branches. Sweeps repeat while
 *         back edges bring news; past a budget, whatever they carry is taken to vary. */
#include "parallel/lockstep/divergence.h"

#include "ir/cfg.h"
#include "ir/intrinsics/intrinsic.h"

#include <assert.h>

enum { SWEEP_BUDGET = 24, LARGEST_STRIDE = 1 << 20 };

typedef struct Analysis {
    const Function *fn;
    const LoopForest *forest;
    Divergence result;
    DivergenceSource *source;
    void *context;
    Arena *arena;
    bool has_changed, is_over_budget;
} Analysis;

/* ---- Shapes ---- */

LaneShape strided_shape(int64_t stride, uint8_t no_wrap)
{
    if (stride < -LARGEST_STRIDE || stride > LARGEST_STRIDE)
        return VARYING_SHAPE;
    return stride ? (LaneShape){SHAPE_STRIDED, no_wrap, (int32_t)stride} : UNIFORM_SHAPE;
}

LaneShape gpu_divergence_source(void *context, const Function *fn, Value value)
{
    (void)context;
    switch (op_of(fn, value)) {
    case OP_PARAM: return function_has(fn, ATTR_KERNEL) ? UNIFORM_SHAPE : VARYING_SHAPE;
    /* The CPU has one address space, in which each thread's slots have addresses of their own. */
    case OP_SLOT: return fn->module->target.arch == ARCH_BLOCKS ? VARYING_SHAPE : (LaneShape){0};
    case OP_LOAD:
    case OP_MASKED_LOAD:
    case OP_GATHER: {
        if (fn->module->target.arch == ARCH_BLOCKS)
            return (LaneShape){0};
        AddressSpace space = type_space(type_of(fn, operand(fn, value, 0)));
        return space == SPACE_GENERIC || space == SPACE_PRIVATE ? VARYING_SHAPE : (LaneShape){0};
    }
    case OP_INTRINSIC: {
        uint32_t traits = intrinsic_info((Intrinsic)inst_of(fn, value)->detail)->traits;
        return traits & INTRINSIC_UNIFORM ? UNIFORM_SHAPE : traits & INTRINSIC_VARIES ? VARYING_SHAPE : (LaneShape){0};
    }
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG:
    case OP_ALLOCA:
    case OP_VA_ARG:
    case OP_CALL:
    case OP_ASM: return VARYING_SHAPE;
    default: return (LaneShape){0};
    }
}

/* The shape of a value that is either `a` in all lanes or `b` in all lanes. */
static LaneShape either_shape(LaneShape a, LaneShape b)
{
    if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_UNKNOWN)
        return a.kind == SHAPE_UNKNOWN ? b : a;
    if (a.kind != b.kind || a.stride != b.stride)
        return VARYING_SHAPE;
    a.no_wrap &= b.no_wrap;
    return a;
}

static LaneShape operand_shape(const Analysis *a, Value value, uint32_t i)
{
    return a->result.shapes[operand(a->fn, value, i)];
}

static LaneShape product_shape(const Analysis *a, Value value)
{
    const Inst *inst = inst_of(a->fn, value);
    Value amount = operand(a->fn, value, 1);
    if (!is_const(a->fn, amount))
        return VARYING_SHAPE;
    int64_t factor = signed_const(a->fn, amount);
    if (inst->op == OP_SHL)
        factor = (uint64_t)factor < 32 ? (int64_t)1 << factor : INT64_MAX;
    if (!fits_signed(factor, 32))
        return VARYING_SHAPE;
    LaneShape x = operand_shape(a, value, 0);
    return strided_shape(x.stride * factor, x.no_wrap & inst->flags & (factor < 0 ? FLAG_NSW : FLAG_NSW | FLAG_NUW));
}

/* For an operation with a strided operand and no varying one. */
static LaneShape affine_shape(const Analysis *a, Value value)
{
    const Inst *inst = inst_of(a->fn, value);
    if (is_vector(inst->type) || inst->type == TYPE_I1 || !operand_count(a->fn, value))
        return VARYING_SHAPE;
    LaneShape x = operand_shape(a, value, 0), y = operand_count(a->fn, value) > 1 ? operand_shape(a, value, 1) : x;
    switch (inst->op) {
    case OP_ADD: return strided_shape((int64_t)x.stride + y.stride, x.no_wrap & y.no_wrap & inst->flags);
    case OP_SUB: return strided_shape((int64_t)x.stride - y.stride, x.no_wrap & y.no_wrap & inst->flags);
    case OP_PTR_ADD: return strided_shape((int64_t)x.stride + y.stride, 0);
    case OP_MUL:
    case OP_SHL: return product_shape(a, value);
    case OP_XOR: {
        Value other = operand(a->fn, value, 1);
        bool inverts = is_const(a->fn, other) && signed_const(a->fn, other) == -1;
        return inverts ? strided_shape(-(int64_t)x.stride, x.no_wrap) : VARYING_SHAPE;
    }
    case OP_SEXT: return x.no_wrap & FLAG_NSW ? strided_shape(x.stride, FLAG_NSW) : VARYING_SHAPE;
    case OP_ZEXT: return x.no_wrap & FLAG_NUW ? strided_shape(x.stride, FLAG_NSW | FLAG_NUW) : VARYING_SHAPE;
    case OP_TRUNC:
    case OP_PTRTOINT:
    case OP_INTTOPTR: return strided_shape(x.stride, 0);
    case OP_SELECT: return either_shape(y, operand_shape(a, value, 2));
    default: return VARYING_SHAPE;
    }
}

static LaneShape phi_shape(const Analysis *a, Value phi)
{
    Block block = block_of(a->fn, phi);
    if (a->result.steps[a->result.step_of[block]].is_join || (a->is_over_budget && is_loop_header(a->forest, block)))
        return VARYING_SHAPE;
    LaneShape shape = {0};
    for (uint32_t i = 0; i < operand_count(a->fn, phi); i++)
        shape = either_shape(shape, operand_shape(a, phi, i));
    return shape;
}

static LaneShape compute_shape(const Analysis *a, Value value)
{
    if (op_of(a->fn, value) == OP_PHI)
        return phi_shape(a, value);
    LaneShape given = a->source(a->context, a->fn, value);
    if (given.kind != SHAPE_UNKNOWN)
        return given;
    LaneShapeKind widest = SHAPE_UNIFORM;
    for (uint32_t i = 0; i < operand_count(a->fn, value); i++)
        widest = max_u32(widest, operand_shape(a, value, i).kind);
    if (widest == SHAPE_STRIDED)
        return affine_shape(a, value);
    return widest == SHAPE_UNIFORM ? UNIFORM_SHAPE : VARYING_SHAPE;
}

static void update_shape(Analysis *a, Value value)
{
    LaneShape old = a->result.shapes[value];
    if (old.kind == SHAPE_VARYING)
        return;
    LaneShape shape = either_shape(old, compute_shape(a, value));
    a->has_changed |= shape.kind != old.kind || shape.no_wrap != old.no_wrap;
    a->result.shapes[value] = shape;
}

/* ---- Control ---- */

static const StepList *prepend(Analysis *a, PlanStep step, const StepList *rest)
{
    StepList *list = arena_new(a->arena, StepList);
    *list = (StepList){step, rest};
    return list;
}

static const StepList *merge_lists(Analysis *a, const StepList *x, const StepList *y)
{
    StepList head = {0}, *last = &head;
    while (x && y && x != y) {
        StepList *added = arena_new(a->arena, StepList);
        added->step = min_u32(x->step, y->step);
        x = x->step == added->step ? x->rest : x;
        y = y->step == added->step ? y->rest : y;
        last->rest = added;
        last = added;
    }
    last->rest = x ? x : y;
    return head.rest;
}

static void set_flag(Analysis *a, bool *flag)
{
    a->has_changed |= !*flag;
    *flag = true;
}

/* The step at which lanes next stop on their way from `from`, inside `loop`, to a block. */
static PlanStep follow_edge(Analysis *a, const StepInfo *from, const Loop *loop, Block to, bool lanes_part)
{
    for (; loop && !loop_contains(a->forest, loop, to); loop = loop->parent) {
        LoopDivergence *left = &a->result.loops[loop->index];
        if (lanes_part || a->is_over_budget || (from->waiting && from->waiting->step <= left->end))
            set_flag(a, &left->is_divergent);
        if (left->is_divergent)
            return left->end;
    }
    if (loop && to == loop->header && a->result.loops[loop->index].is_divergent)
        return a->result.loops[loop->index].end;

    PlanStep target = a->result.step_of[to];
    const StepList *waiting = from->waiting;
    while (waiting && waiting->step < target)
        waiting = waiting->rest;
    if (!from->block || (waiting && waiting->step == target))
        set_flag(a, &a->result.steps[target].is_join);
    return target;
}

/* Runs the earliest of `targets` and of what waits at `from`, and returns it. The others wait there. */
static PlanStep choose_next(Analysis *a, PlanStep from, const StepList *targets)
{
    if (targets->step <= from)
        return targets->step;
    const StepList *all = merge_lists(a, a->result.steps[from].waiting, targets);
    StepInfo *next = &a->result.steps[all->step];
    next->waiting = merge_lists(a, next->waiting, all->rest);
    return all->step;
}

static PlanStep choose_among(Analysis *a, PlanStep from, const Loop *loop, BlockArray blocks)
{
    const StepList *targets = NULL;
    for (uint32_t i = 0; i < blocks.count; i++) {
        PlanStep target = follow_edge(a, &a->result.steps[from], loop, blocks.at[i], blocks.count > 1);
        targets = merge_lists(a, targets, prepend(a, target, NULL));
    }
    return targets ? choose_next(a, from, targets) : NO_STEP;
}

static void visit_block(Analysis *a, PlanStep step)
{
    StepInfo *info = &a->result.steps[step];
    for_each_value (a->fn, info->block, value)
        update_shape(a, value);

    BlockArray successors = successors_of(a->fn, info->block);
    assert(successors.count <= 2);
    if (successors.count == 2 && !ends_in_divergent_branch(a->fn, &a->result, info->block)) {
        for (uint32_t i = 0; i < 2; i++)
            info->next[i] = choose_among(a, step, info->loop, (BlockArray){.at = &successors.at[i], .count = 1});
    } else {
        info->next[0] = choose_among(a, step, info->loop, successors);
    }
}

static void sweep(Analysis *a)
{
    for (PlanStep step = FIRST_STEP; step < a->result.step_count; step++) {
        StepInfo *info = &a->result.steps[step];
        info->waiting = NULL;
        info->next[0] = info->next[1] = NO_STEP;
    }
    for (PlanStep step = FIRST_STEP; step < a->result.step_count; step++) {
        StepInfo *info = &a->result.steps[step];
        if (info->block) {
            visit_block(a, step);
        } else if (a->result.loops[info->loop->index].is_divergent) {
            info->next[0] = a->result.step_of[info->loop->header];
            info->next[1] = choose_among(a, step, info->loop->parent, a->result.loops[info->loop->index].exits);
        }
    }
}

/* ---- Numbering the steps ---- */

/* The immediate dominator, or the header of the outermost loop that holds it but not `block`. */
static Block dominator_outside_loops(const LoopAnalysis *analysis, Block block)
{
    Block dominator = immediate_dominator(&analysis->dominators, block);
    for (const Loop *loop = loop_of(&analysis->forest, dominator);
         loop && !loop_contains(&analysis->forest, loop, block); loop = loop->parent)
        dominator = loop->header;
    return dominator;
}

/* A preorder walk of the tree of those dominators, with siblings in the forest's order. Sizes stand in for a stack. */
static void number_steps(Analysis *a, const LoopAnalysis *analysis)
{
    const LoopForest *forest = a->forest;
    Block *parent = arena_zeroed(a->arena, Block, a->fn->blocks.count);
    uint32_t *size = arena_zeroed(a->arena, uint32_t, a->fn->blocks.count);
    PlanStep *next_free = arena_zeroed(a->arena, PlanStep, a->fn->blocks.count);
    for (uint32_t i = forest->order.count; i--;) {
        Block block = forest->order.at[i];
        parent[block] = dominator_outside_loops(analysis, block);
        size[block] += 1 + is_loop_header(forest, block);
        size[parent[block]] += size[block];
    }

    uint32_t *inner_loops = arena_zeroed(a->arena, uint32_t, forest->loops.count);
    for (uint32_t i = forest->loops.count; i--;) {
        if (forest->loops.at[i]->parent)
            inner_loops[forest->loops.at[i]->parent->index] += 1 + inner_loops[i];
    }

    next_free[NO_BLOCK] = FIRST_STEP;
    for (uint32_t i = 0; i < forest->order.count; i++) {
        Block block = forest->order.at[i], above = parent[block];
        if (is_loop_header(forest, above) && next_free[above] == a->result.loops[loop_of(forest, above)->index].end)
            next_free[above]++;
        PlanStep step = a->result.step_of[block] = next_free[above];
        next_free[above] += size[block];
        next_free[block] = step + 1;
        const Loop *loop = loop_of(forest, block);
        a->result.steps[step] = (StepInfo){.block = block,
                                           .loop = loop,
                                           .dominator = a->result.step_of[above],
                                           .last_dominated = step + size[block] - 1};
        if (is_loop_header(forest, block)) {
            PlanStep end = step + loop->blocks.count + inner_loops[loop->index];
            a->result.loops[loop->index].end = end;
            a->result.steps[end] = (StepInfo){.loop = loop, .dominator = step, .last_dominated = end};
        }
    }
}

static void list_exits(Analysis *a)
{
    uint32_t *listed_by = arena_zeroed(a->arena, uint32_t, a->fn->blocks.count);
    for (uint32_t i = 0; i < a->forest->loops.count; i++) {
        EdgeArray edges = loop_exits(a->fn, a->forest, a->forest->loops.at[i], a->arena);
        for (uint32_t e = 0; e < edges.count; e++) {
            if (listed_by[edges.at[e].to] != i + 1)
                array_push(a->arena, &a->result.loops[i].exits, edges.at[e].to);
            listed_by[edges.at[e].to] = i + 1;
        }
    }
}

Divergence analyze_divergence(const Function *fn, const LoopAnalysis *analysis, DivergenceSource *source, void *context,
                              Arena *arena)
{
    const LoopForest *forest = &analysis->forest;
    assert(!forest->is_irreducible);
    uint32_t step_count = FIRST_STEP + forest->order.count + forest->loops.count;
    Analysis a = {.fn = fn, .forest = forest, .source = source, .context = context, .arena = arena};
    a.result = (Divergence){
        .shapes = arena_zeroed(arena, LaneShape, fn->value_count),
        .value_count = fn->value_count,
        .steps = arena_zeroed(arena, StepInfo, step_count),
        .step_count = step_count,
        .step_of = arena_zeroed(arena, PlanStep, fn->blocks.count),
        .loops = arena_zeroed(arena, LoopDivergence, forest->loops.count),
    };
    number_steps(&a, analysis);
    list_exits(&a);

    for (Value value = 1; value < fn->value_count; value++) {
        if (is_floating(fn, value))
            a.result.shapes[value] = compute_shape(&a, value);
    }
    for (uint32_t sweeps = 0; !sweeps || (a.has_changed && forest->loops.count); sweeps++) {
        a.has_changed = false;
        a.is_over_budget = sweeps > SWEEP_BUDGET;
        sweep(&a);
    }
    return a.result;
}
