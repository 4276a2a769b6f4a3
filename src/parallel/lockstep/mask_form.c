/* The form of control flow that masks need: two-way branches, natural loops that can all be left, and one return.
 *
 * Keeps:  the meaning, and SSA.
 * Method: a switch becomes a search tree. The entries of an irreducible cycle are put behind one new header, which
 *         branches on the entry that was meant; nothing is duplicated. Uses that their definitions then no longer
 *         dominate get phis.
 * Cost:   linear, times the number of irreducible cycles. */
#include "parallel/lockstep/mask_plan.h"

#include "ir/cfg.h"
#include "ir/edit/ssa_update.h"
#include "ir/fold/builder.h"

#include <assert.h>

/* ---- Switches ---- */

typedef struct CaseRange {
    uint64_t low, high;
    Block target;
} CaseRange;

enum { LONGEST_CHAIN = 3 };

static void search_ranges(Builder *b, Value x, const CaseRange *ranges, uint32_t count, Block otherwise)
{
    if (count > LONGEST_CHAIN) {
        Block below = add_block(b->fn), above = add_block(b->fn);
        build_branch(b, build_compare_const(b, ICMP_ULT, x, (int64_t)ranges[count / 2].low), below, above);
        builder_move_to_end(b, below);
        search_ranges(b, x, ranges, count / 2, otherwise);
        builder_move_to_end(b, above);
        search_ranges(b, x, ranges + count / 2, count - count / 2, otherwise);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        Block next = add_block(b->fn);
        int64_t low = (int64_t)ranges[i].low, span = (int64_t)(ranges[i].high - ranges[i].low);
        Value matches = span ? build_compare_const(b, ICMP_ULE, build_binary_const(b, OP_SUB, x, low), span)
                             : build_compare_const(b, ICMP_EQ, x, low);
        build_branch(b, matches, ranges[i].target, next);
        builder_move_to_end(b, next);
    }
    build_jump(b, otherwise);
}

static void expand_switch(Function *fn, Block block, Arena *arena)
{
    /* Blocks without phis can take any number of new edges. */
    for (uint32_t i = 0; i < successors_of(fn, block).count; i++)
        split_edge(fn, block, successors_of(fn, block).at[i]);

    Array(CaseRange) ranges = {0};
    for (uint32_t i = 0; i < block_info(fn, block)->cases.count; i++) {
        SwitchCase arm = block_info(fn, block)->cases.at[i];
        if (ranges.count && array_last(&ranges).target == arm.target && array_last(&ranges).high + 1 == arm.value)
            array_last(&ranges).high = arm.value;
        else
            array_push(arena, &ranges, (CaseRange){arm.value, arm.value, arm.target});
    }
    Value x = operand(fn, terminator_of(fn, block), 0);
    Block otherwise = successors_of(fn, block).at[0];
    Builder b = builder_at_end(fn, block);
    b.loc = loc_of(fn, terminator_of(fn, block));
    remove_terminator(fn, block);
    search_ranges(&b, x, ranges.at, ranges.count, otherwise);
}

/* ---- Irreducible cycles ---- */

/* The target of an edge that goes back to a block that does not dominate its source. */
static Block find_irreducible_entry(const Function *fn, const Dominators *tree)
{
    for (uint32_t i = 0; i < tree->order.count; i++) {
        BlockArray successors = successors_of(fn, tree->order.at[i]);
        for (uint32_t s = 0; s < successors.count; s++) {
            if (tree->nodes[successors.at[s]].position <= i && !dominates(tree, successors.at[s], tree->order.at[i]))
                return successors.at[s];
        }
    }
    return NO_BLOCK;
}

/* What `start` reaches, or is reached by, without the back edges of natural loops. */
static BitSet connected_blocks(const Function *fn, const Dominators *tree, Block start, bool forward, Arena *arena)
{
    BitSet found = bitset_make(arena, fn->blocks.count);
    BlockArray pending = {0};
    bitset_add(found, start);
    array_push(arena, &pending, start);
    while (pending.count) {
        Block block = array_pop(&pending);
        BlockArray others = forward ? successors_of(fn, block) : predecessors_of(fn, block);
        for (uint32_t i = 0; i < others.count; i++) {
            Block other = others.at[i];
            if (!bitset_has(found, other) &&
                !(forward ? dominates(tree, other, block) : dominates(tree, block, other))) {
                bitset_add(found, other);
                array_push(arena, &pending, other);
            }
        }
    }
    return found;
}

/* For each entry of the cycle through `member`, gathers its edges from outside in one new block and its forward edges
 * from inside in another. Returns those blocks. */
static BlockArray gather_entries(Function *fn, const Dominators *tree, Block member, Arena *arena)
{
    BitSet after = connected_blocks(fn, tree, member, true, arena);
    BitSet before = connected_blocks(fn, tree, member, false, arena);
    BlockArray gathered = {0};
    for_each_bit (after, block) {
        BlockArray predecessors = predecessors_of(fn, block), inside = {0}, outside = {0};
        for (uint32_t i = 0; bitset_has(before, block) && i < predecessors.count; i++) {
            BlockArray *side = bitset_has(after, predecessors.at[i]) ? &inside : &outside;
            if (!dominates(tree, block, predecessors.at[i]))
                array_push(arena, side, predecessors.at[i]);
        }
        if (outside.count) {
            array_push(arena, &gathered, merge_predecessors(fn, block, outside));
            array_push(arena, &gathered, merge_predecessors(fn, block, inside));
        }
    }
    return gathered;
}

static void give_one_header(Function *fn, BlockArray gathered)
{
    assert(gathered.count > 1);
    Block header = add_block(fn);
    Value meant = add_phi(fn, header, TYPE_I32);
    Builder b = builder_at_end(fn, header);
    for (uint32_t i = 0; i < gathered.count; i++) {
        Block landing = split_edge(fn, gathered.at[i], successors_of(fn, gathered.at[i]).at[0]);
        redirect_edge(fn, gathered.at[i], landing, header);
        append_operand(fn, meant, const_int(fn, TYPE_I32, i));
        if (i + 1 == gathered.count) {
            build_jump(&b, landing);
        } else {
            Block next = add_block(fn);
            b.is_verbatim = true; /* the phi is not complete yet */
            build_branch(&b, build_compare_const(&b, ICMP_EQ, meant, i), landing, next);
            builder_move_to_end(&b, next);
        }
    }
}

static void restore_dominance(Function *fn, const Dominators *tree, Arena *arena)
{
    uint32_t old_count = fn->value_count;
    SsaVariable **variables = arena_zeroed(arena, SsaVariable *, old_count);
    for (Value user = 1; user < old_count; user++) {
        Block block = block_of(fn, user);
        for (uint32_t i = 0; block && i < operand_count(fn, user); i++) {
            Value used = operand(fn, user, i);
            Block where = op_of(fn, user) == OP_PHI ? predecessors_of(fn, block).at[i] : block;
            if (!block_of(fn, used) || dominates(tree, block_of(fn, used), where))
                continue;
            if (!variables[used]) {
                variables[used] = arena_new(arena, SsaVariable);
                *variables[used] = (SsaVariable){.fn = fn, .arena = arena, .type = type_of(fn, used)};
                ssa_define(variables[used], block_of(fn, used), used);
            }
            Value reaching = ssa_value_at_end(variables[used], where);
            set_operand(fn, user, i, reaching);
        }
    }
}

static void make_reducible(Function *fn, Arena *arena)
{
    Dominators tree = compute_dominators(fn, arena);
    Block member = find_irreducible_entry(fn, &tree);
    if (!member)
        return;
    for (; member; member = find_irreducible_entry(fn, &tree)) {
        give_one_header(fn, gather_entries(fn, &tree, member, arena));
        tree = compute_dominators(fn, arena);
    }
    restore_dominance(fn, &tree, arena);
}

/* ---- Exits ---- */

/* Returns whether there were any. The new exit is never taken. */
static bool give_endless_loops_exits(Function *fn, const LoopForest *forest, Arena *arena)
{
    bool found = false;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        if (loop->parent || loop_exits(fn, forest, loop, arena).count)
            continue;
        Block back = split_edge(fn, loop_latch(fn, forest, loop), loop->header);
        Block test = split_edge(fn, predecessors_of(fn, back).at[0], back), exit = add_block(fn);
        remove_terminator(fn, test);
        Builder b = builder_at_end(fn, test);
        build_branch(&b, const_bits(fn, TYPE_I1, 1), back, exit);
        builder_move_to_end(&b, exit);
        build_unreachable(&b);
        found = true;
    }
    return found;
}

/* Returns whether the flow changed. */
static bool merge_returns(Function *fn, Arena *arena)
{
    BlockArray ends = {0};
    for_each_block (fn, block) {
        if (!successors_of(fn, block).count)
            array_push(arena, &ends, block);
    }
    if (ends.count == 1 && op_of(fn, terminator_of(fn, ends.at[0])) == OP_RETURN)
        return false;

    const Signature *signature = fn->global->signature;
    Block last = add_block(fn);
    ValueList results = {arena_zeroed(arena, Value, signature->result_count), signature->result_count};
    for (uint32_t r = 0; r < results.count; r++)
        results.at[r] = add_phi(fn, last, signature->results[r].type);
    Builder b = builder_at_end(fn, last);
    for (uint32_t i = 0; i < ends.count; i++) {
        Value end = terminator_of(fn, ends.at[i]);
        for (uint32_t r = 0; r < results.count; r++) {
            Value given =
                op_of(fn, end) == OP_RETURN ? operand(fn, end, r) : const_undef(fn, signature->results[r].type);
            append_operand(fn, results.at[r], given);
        }
        b.loc = loc_of(fn, end);
        remove_terminator(fn, ends.at[i]);
        builder_move_to_end(&b, ends.at[i]);
        build_jump(&b, last);
    }
    builder_move_to_end(&b, last);
    build_return(&b, results);
    return true;
}

static bool split_critical_edges(Function *fn)
{
    bool found = false;
    for_each_block (fn, block) {
        for (uint32_t i = 0; successors_of(fn, block).count > 1 && i < 2; i++) {
            Block successor = successors_of(fn, block).at[i];
            if (predecessors_of(fn, successor).count > 1) {
                split_edge(fn, block, successor);
                found = true;
            }
        }
    }
    return found;
}

LoopAnalysis prepare_for_masks(Function *fn, bool splits_edges, Arena *arena)
{
    for_each_block (fn, block) {
        assert(op_of(fn, terminator_of(fn, block)) != OP_INDIRECT_JUMP);
        if (op_of(fn, terminator_of(fn, block)) == OP_SWITCH)
            expand_switch(fn, block, arena);
    }
    LoopAnalysis analysis = canonicalize_loops(fn, arena);
    if (analysis.forest.is_irreducible) {
        make_reducible(fn, arena);
        analysis = canonicalize_loops(fn, arena);
    }
    bool has_changed = give_endless_loops_exits(fn, &analysis.forest, arena);
    has_changed |= merge_returns(fn, arena);
    has_changed |= splits_edges && split_critical_edges(fn);
    if (has_changed)
        analysis = canonicalize_loops(fn, arena);
    close_loops(fn, &analysis, NULL);
    return analysis;
}
