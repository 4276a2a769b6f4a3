/* Control-flow simplification: folds branches, joins straight chains of blocks, and bypasses empty ones.
 *
 * Keeps:  blocks whose address is taken.
 * Method: local rules, applied in reverse postorder, and again if edges have gone.
 * Cost:   linear in each of a bounded number of rounds. */
#include "ir/fold/fold.h"
#include "opt/pass.h"

enum { MOST_ROUNDS = 4, LARGEST_SWITCH_REDIRECTED = 512 };

static void swap_branch(Function *fn, Block block, Value condition)
{
    Block *successors = successors_of(fn, block).at, first = successors[0];
    Inst *branch = inst_of(fn, terminator_of(fn, block));
    successors[0] = successors[1];
    successors[1] = first;
    branch->args[0] = condition;
    branch->flags = branch->flags ? branch->flags ^ (FLAG_LIKELY | FLAG_UNLIKELY) : 0;
}

/* Drops the cases that go where the default does. A switch with one case, or one run of cases, is a branch. */
static bool simplify_switch(Function *fn, Block block)
{
    BlockInfo *info = block_info(fn, block);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < info->cases.count; i++) {
        if (info->cases.at[i].target != info->successors.at[0])
            info->cases.at[kept++] = info->cases.at[i];
    }
    info->cases.count = kept;
    if (info->successors.count != 2 || !kept || info->cases.at[kept - 1].value - info->cases.at[0].value != kept - 1)
        return false;
    Value terminator = info->last;
    Builder b = builder_before(fn, terminator);
    Value tested = left_of(fn, terminator);
    int64_t first = (int64_t)info->cases.at[0].value;
    info->cases.count = 0;
    Value matches = kept == 1
                        ? build_compare_const(&b, ICMP_EQ, tested, first)
                        : build_compare_const(&b, ICMP_ULE, build_binary_const(&b, OP_SUB, tested, first), kept - 1);
    *inst_of(fn, terminator) = (Inst){.op = OP_BRANCH};
    swap_branch(fn, block, matches);
    return true;
}

static bool is_dead_end(const Function *fn, Block block)
{
    return op_of(fn, terminator_of(fn, block)) == OP_UNREACHABLE &&
           first_non_phi(fn, block) == terminator_of(fn, block);
}

static bool simplify_terminator(Function *fn, Block block, bool *has_cut_edge)
{
    Value terminator = terminator_of(fn, block);
    Opcode op = op_of(fn, terminator);
    if (op != OP_BRANCH && op != OP_SWITCH && op != OP_INDIRECT_JUMP)
        return false;
    Value tested = left_of(fn, terminator);
    BlockArray successors = successors_of(fn, block);
    Block only = NO_BLOCK;
    if (op == OP_INDIRECT_JUMP)
        only = op_of(fn, tested) == OP_BLOCK_ADDRESS && has_edge(fn, block, inst_of(fn, tested)->detail)
                   ? inst_of(fn, tested)->detail
                   : NO_BLOCK;
    else if (is_const(fn, tested) || op_of(fn, tested) == OP_UNDEF)
        only = successor_for(fn, block, is_const(fn, tested) ? immediate_of(fn, tested) : 0);
    else if (successors.count == 2 && (is_dead_end(fn, successors.at[0]) || is_dead_end(fn, successors.at[1])))
        only = successors.at[is_dead_end(fn, successors.at[0])];
    if (only) {
        keep_only_edge(fn, block, only);
        *has_cut_edge = true;
        return true;
    }
    if (op == OP_BRANCH && match_not(fn, tested)) {
        swap_branch(fn, block, match_not(fn, tested));
        return true;
    }
    return op == OP_SWITCH && simplify_switch(fn, block);
}

static bool absorb_successors(Function *fn, Block block, bool *has_cut_edge)
{
    bool changed = simplify_terminator(fn, block, has_cut_edge);
    while (op_of(fn, terminator_of(fn, block)) == OP_JUMP) {
        Block next = successors_of(fn, block).at[0];
        if (next == block || predecessors_of(fn, next).count != 1 || block_info(fn, next)->is_address_taken)
            break;
        merge_with_successor(fn, block);
        simplify_terminator(fn, block, has_cut_edge);
        changed = true;
    }
    return changed;
}

/* What `phi` of the target gets when control comes through the empty block from its predecessor at `position`. */
static Value input_through(const Function *fn, Value phi, uint32_t target_position, Block empty, uint32_t position)
{
    Value input = operand(fn, phi, target_position);
    return block_of(fn, input) == empty ? operand(fn, input, position) : input;
}

static bool bypass_from(Function *fn, Block empty, uint32_t position, Block target, uint32_t target_position)
{
    Block from = predecessors_of(fn, empty).at[position];
    if (op_of(fn, terminator_of(fn, from)) == OP_INDIRECT_JUMP ||
        block_info(fn, from)->cases.count > LARGEST_SWITCH_REDIRECTED)
        return false;
    if (has_edge(fn, from, target)) {
        for_each_phi (fn, target, phi) {
            if (phi_input(fn, phi, from) != input_through(fn, phi, target_position, empty, position))
                return false;
        }
    } else {
        for_each_phi (fn, target, phi)
            append_operand(fn, phi, input_through(fn, phi, target_position, empty, position));
    }
    redirect_edge(fn, from, empty, target);
    return true;
}

typedef struct Simplifier {
    Function *fn;
    Arena *arena;
    uint32_t *uses;     /* counted when first needed in a round */
    uint32_t *position; /* by block, in this round's order */
    bool has_joined_edges;
} Simplifier;

/* Whether only the target's phis use the block's, so that they can be dissolved into those. */
static bool has_only_passing_phis(Simplifier *simplifier, Block block, Block target, uint32_t target_position)
{
    Function *fn = simplifier->fn;
    uint32_t uses = 0;
    for_each_phi (fn, block, phi) {
        if (!simplifier->uses)
            simplifier->uses = count_uses(fn, simplifier->arena);
        uses += simplifier->uses[phi];
    }
    for_each_phi (fn, target, phi)
        uses -= block_of(fn, operand(fn, phi, target_position)) == block;
    return uses == 0;
}

static bool is_loop_entry_or_latch(const Simplifier *simplifier, Block target)
{
    BlockArray predecessors = predecessors_of(simplifier->fn, target);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (simplifier->position[predecessors.at[i]] >= simplifier->position[target])
            return true;
    }
    return false;
}

static bool bypass_empty_block(Simplifier *simplifier, Block block)
{
    Function *fn = simplifier->fn;
    Value jump = terminator_of(fn, block), last = previous_value(fn, jump);
    if (block == ENTRY_BLOCK || op_of(fn, jump) != OP_JUMP || (last && op_of(fn, last) != OP_PHI) ||
        block_info(fn, block)->is_address_taken)
        return false;
    Block target = successors_of(fn, block).at[0];
    BlockArray predecessors = predecessors_of(fn, block);
    if (target == block || !predecessors.count ||
        (predecessors.count == 1 && block_info(fn, predecessors.at[0])->cases.count > LARGEST_SWITCH_REDIRECTED))
        return false;
    /* Preheaders and single latches would only be put back. */
    if (predecessors_of(fn, target).count == 2 && is_loop_entry_or_latch(simplifier, target) &&
        (predecessors.count > 1 || simplifier->position[block] < simplifier->position[target]))
        return false;
    uint32_t target_position = predecessor_index(fn, target, block);
    if (op_of(fn, first_value(fn, block)) == OP_PHI &&
        !has_only_passing_phis(simplifier, block, target, target_position))
        return false;

    bool changed = false;
    for (uint32_t i = predecessors.count; i--;) {
        Block from = predecessors.at[i];
        uint32_t ways = successors_of(fn, from).count;
        changed |= bypass_from(fn, block, i, target, target_position);
        simplifier->has_joined_edges |= successors_of(fn, from).count != ways;
    }
    if (!predecessors_of(fn, block).count)
        remove_block(fn, block);
    return changed;
}

Change simplify_flow(Optimizer *opt)
{
    Function *fn = opt->fn;
    bool changed = false, has_cut_edge = true;
    for (uint32_t round = 0; has_cut_edge && round < MOST_ROUNDS; round++) {
        BlockArray order =
            opt->has_dominators && !changed ? opt->analysis.dominators.order : reverse_postorder(fn, &opt->scratch);
        Simplifier simplifier = {
            .fn = fn, .arena = &opt->scratch, .position = arena_zeroed(&opt->scratch, uint32_t, fn->blocks.count)};
        for (uint32_t i = 0; i < order.count; i++)
            simplifier.position[order.at[i]] = i + 1;
        for_each_block (fn, block) {
            if (!simplifier.position[block])
                remove_block(fn, block);
        }
        has_cut_edge = false;
        for (uint32_t i = 0; i < order.count; i++) {
            if (!block_info(fn, order.at[i])->is_removed)
                changed |= absorb_successors(fn, order.at[i], &has_cut_edge);
        }
        for (uint32_t i = 0; i < order.count; i++) {
            if (!block_info(fn, order.at[i])->is_removed)
                changed |= bypass_empty_block(&simplifier, order.at[i]);
        }
        /* A branch whose ways have all become one is now a jump. */
        has_cut_edge |= simplifier.has_joined_edges;
    }
    if (has_cut_edge)
        remove_unreachable_blocks(fn);
    return changed ? CHANGED_FLOW : UNCHANGED;
}
