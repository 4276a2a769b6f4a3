/* Restructuring nests: distribution, interchange, tiling, and unroll-and-jam. nest.h lists the stages.
 *
 * Needs:  loops that are neither rotated nor hoisted from.
 * Leaves: slots to promote, and marks on the loops that are to get lanes.
 * Method: the outermost loop that can be read is a nest. If it has a better plan, that is built beside it.
 * Cost:   nothing without an inner loop; else bounded for each loop.
 * Never:  a change in the order of the operations that give any one result. */
#include "opt/nests/nest.h"

#include "ir/edit/heap.h"

typedef struct Restructurer {
    Optimizer *opt;
    Function *fn;
    const LoopAnalysis *analysis;
    Aliasing aliasing;
    BitSet leaks; /* loops with a value that is used outside; found when first needed */
    bool has_changed;
} Restructurer;

static bool leaks_values(Restructurer *r, const Loop *wanted)
{
    const Function *fn = r->fn;
    const LoopForest *forest = &r->analysis->forest;
    if (r->leaks.words)
        return bitset_has(r->leaks, wanted->index);
    r->leaks = bitset_make(&r->opt->scratch, forest->loops.count);
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            ValueList operands = operands_of(fn, user);
            for (uint32_t i = 0; i < operands.count; i++) {
                const Loop *loop = loop_of(forest, block_of(fn, operands.at[i]));
                for (; loop && !loop_contains(forest, loop, block); loop = loop->parent)
                    bitset_add(r->leaks, loop->index);
            }
        }
    }
    return bitset_has(r->leaks, wanted->index);
}

/* ---- Guards ---- */

/* OpenMP puts `if (count != 0)` around a loop from 0 to `count`, which would hide the loop from the nest around it. */
static bool drop_guard(Function *fn, const LoopForest *forest, const Loop *loop)
{
    SimpleLoop simple;
    CountedExit exit;
    if (!match_simple_loop(fn, forest, loop, &simple) || !match_exit_test(&simple, loop->header, &exit) ||
        exit.is_after_step || !IS_AMONG(exit.stays, ICMP_SLT, ICMP_ULT) || !const_equals(fn, exit.counter.start, 0) ||
        !only_jumps(fn, simple.preheader) || !only_jumps(fn, exit.exit) ||
        predecessors_of(fn, simple.preheader).count != 1)
        return false;
    for_each_value (fn, loop->header, value) {
        if (!IS_AMONG(op_of(fn, value), OP_PHI, OP_LANE_LOOP, OP_ICMP, OP_BRANCH))
            return false;
    }
    Block guard = predecessors_of(fn, simple.preheader).at[0], after = successors_of(fn, exit.exit).at[0];
    Value test = match_unary(fn, terminator_of(fn, guard), OP_BRANCH), count;
    uint64_t zero;
    if (!match_with_const(fn, test, OP_ICMP, &count, &zero) || zero || count != exit.bound ||
        predicate_of(fn, test) != ICMP_NE || successors_of(fn, guard).at[1] != after ||
        op_of(fn, first_value(fn, after)) == OP_PHI)
        return false;
    keep_only_edge(fn, guard, simple.preheader);
    return true;
}

static bool drop_guards(Optimizer *opt)
{
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    bool has_changed = false;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        if (loop->parent && is_lane_loop(opt, loop))
            has_changed |= drop_guard(opt->fn, forest, loop);
    }
    if (has_changed)
        forget_analyses(opt);
    return has_changed;
}

/* ---- Remarks ---- */

static SourceLoc location_of_level(const Function *fn, const Level *level)
{
    return loc_of(fn, terminator_of(fn, level->exit.block));
}

static void remark_on_plan(const Function *fn, const Node *node)
{
    Diagnostics *diagnostics = &fn->module->context->diagnostics;
    const char *option = "-Rpass=vectorize";
    const Node *leader = node->kind == NODE_SERIES ? node->children.at[0] : node;
    SourceLoc loc = location_of_level(fn, leader->level);
    switch (node->kind) {
    case NODE_SERIES: report_remark(diagnostics, loc, option, "distributed loop into %u", node->children.count); break;
    case NODE_JAM: report_remark(diagnostics, loc, option, "unrolled and jammed loop by %u", node->row_count); break;
    case NODE_LANES: report_remark(diagnostics, loc, option, "chose this loop of the nest for lanes"); break;
    case NODE_SWEEP: report_remark(diagnostics, loc, option, "interchanged nest to sweep along this loop"); break;
    case NODE_TURNED: report_remark(diagnostics, loc, option, "interchanged nest to put this loop outside"); return;
    case NODE_TILE:
        report_remark(diagnostics, loc, option, "tiled nest (%u rows by %u iterations of this loop)", node->row_count,
                      node->lane_count);
        break;
    default: break;
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        remark_on_plan(fn, node->children.at[i]);
}

static void remark_on_obstacle(const Restructurer *r, const Nest *nest, const char *obstacle)
{
    if (obstacle && r->opt->options->remarks_missed) {
        report_remark(&r->fn->module->context->diagnostics, location_of_level(r->fn, nest->root->level),
                      "-Rpass-missed=vectorize", "nest not restructured: %s", obstacle);
    }
}

/* ---- The two versions ---- */

/* Goes to `old` if there is no memory. */
static void emit_with_panels(const Nest *nest, const Node *plan, Builder *b, Block old)
{
    Value size = build_panel_size(nest, plan, b);
    if (const_equals(b->fn, size, 0)) {
        emit_plan(nest, plan, b, NO_VALUE);
        return;
    }
    fall_back_if(b, build_lacks_heap(b), old);
    Value memory = build_allocation(b, build_binary_const(b, OP_ADD, size, PANEL_ALIGNMENT));
    fall_back_if(b, build_compare_const(b, ICMP_EQ, memory, 0), old);
    Value padding =
        build_binary_const(b, OP_AND, build_negate(b, build_reinterpret(b, TYPE_I64, memory)), PANEL_ALIGNMENT - 1);
    emit_plan(nest, plan, b, build_ptr_add(b, memory, padding, FLAG_INBOUNDS));
    build_release(b, memory);
}

/* False if the checks are sure to fail. */
static bool add_version(const Nest *nest, const Node *plan)
{
    Function *fn = nest->fn;
    const Level *root = nest->root->level;
    Block preheader = root->simple.preheader;
    Block old = split_block(fn, terminator_of(fn, preheader));
    Builder b = builder_at_end(fn, preheader);
    b.loc = location_of_level(fn, root);
    if (!emit_checks(nest, plan, &b, old))
        return false;
    emit_with_panels(nest, plan, &b, old);
    build_jump(&b, root->exit.exit);
    for_each_phi (fn, root->exit.exit, phi)
        append_operand(fn, phi, phi_input(fn, phi, root->exit.block));
    return true;
}

static void restructure_within(Restructurer *r, const Loop *loop)
{
    if (!loop->first_child)
        return;
    Nest nest = {
        .fn = r->fn, .arena = &r->opt->scratch, .analysis = r->analysis, .aliasing = &r->aliasing, .loop = loop};
    if (read_nest(&nest)) {
        const Node *plan = plan_nest(&nest);
        if (!plan) {
            remark_on_obstacle(r, &nest, nest.obstacle);
            return;
        }
        if (!leaks_values(r, loop)) {
            r->has_changed = true;
            if (!add_version(&nest, plan))
                remark_on_obstacle(r, &nest, "its loops are short, or its subscripts run from one row into the next");
            else if (r->opt->options->remarks_done)
                remark_on_plan(r->fn, plan);
            return;
        }
    }
    /* A second version of an inner nest would keep lanes out of a marked loop. */
    if (is_lane_loop(r->opt, loop))
        return;
    for (const Loop *child = loop->first_child; child; child = child->next_sibling)
        restructure_within(r, child);
}

Change restructure_nests(Optimizer *opt)
{
    Function *fn = opt->fn;
    if (function_has(fn, ATTR_STRICT_FP) || has_feature(cpu_of(fn->module, fn->global).forbidden, FEATURE_AVX2))
        return UNCHANGED;
    bool has_dropped_guards = opt->has_lane_loops && drop_guards(opt);
    Restructurer r = {.opt = opt, .fn = fn, .analysis = require_canonical_loops(opt)};
    const LoopForest *forest = &r.analysis->forest;
    for (uint32_t i = 0; i < forest->loops.count && !forest->is_irreducible; i++) {
        if (forest->loops.at[i]->parent || !forest->loops.at[i]->first_child)
            continue;
        if (!r.aliasing.fn)
            r.aliasing = analyze_aliasing(fn, &opt->scratch);
        restructure_within(&r, forest->loops.at[i]);
    }
    opt->has_lane_loops |= r.has_changed;
    return r.has_changed || has_dropped_guards ? CHANGED_FLOW : UNCHANGED;
}
